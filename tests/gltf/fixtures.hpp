// Small glTF files made by hand, and a reader that shares nothing with the library's.
#pragma once

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "strew/model.hpp"
#include "support/paths.hpp"

namespace strew::test {

using Json = nlohmann::json;

inline const std::string kPicture = "\x89PNG\r\n\x1A\n not really, but nothing decodes it";

struct RawGltf {
  Json json = {{"asset", {{"version", "2.0"}}}};
  std::string bin;

  /// A .glb, or a .gltf with the .bin that it names.
  static RawGltf read(const std::filesystem::path& path);
  [[nodiscard]] std::string glb() const;
  /// Writes `stem`.gltf and `stem`.bin.
  [[nodiscard]] std::filesystem::path write_pair(const TempFolder& folder,
                                                 const std::string& stem) const;

  std::size_t add_view(std::string_view bytes);
  [[nodiscard]] std::string view(std::size_t index) const;

  template <class T>
  std::size_t add(const std::vector<T>& values, const char* type, int component = 5126) {
    const std::size_t view =
        add_view({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    json["accessors"].push_back({{"bufferView", view},
                                 {"componentType", component},
                                 {"type", type},
                                 {"count", values.size() * sizeof(T) / size_of(type, component)}});
    return json["accessors"].size() - 1;
  }

  /// The values of a tightly packed accessor. Throws if they leave their view.
  template <class T>
  [[nodiscard]] std::vector<T> values(std::size_t accessor) const {
    const std::string bytes = accessor_bytes(accessor);
    std::vector<T> read(bytes.size() / sizeof(T));
    std::memcpy(read.data(), bytes.data(), bytes.size());
    return read;
  }

 private:
  static std::size_t size_of(const std::string& type, int component);
  [[nodiscard]] std::string accessor_bytes(std::size_t index) const;
};

/// One node, "leaf", with one textured triangle that faces +Z, and has normals, tangents and UVs.
RawGltf leaf_file();

}  // namespace strew::test
