// A plant's glTF file, open for adding to.
#pragma once

#include "io/gltf/scene.hpp"
#include "strew/io.hpp"

namespace strew::gltf {

inline constexpr const char* kRigExtras = "strew_rig";

/// Where a primitive of the Model is in the document.
struct Origin {
  int node = 0;
  std::size_t primitive = 0;
  Transform world;
};

/// Every node that draws has a mesh of its own. The model's attributes have names but no values.
struct PlantFile {
  Document document;
  Model model;
  std::vector<Origin> origins;
  bake::Plant plant;

  /// The `attributes` of one of the model's primitives, until the document grows.
  Json& attributes(std::size_t primitive);
  /// Sets a key of the file's `extras`.
  void describe(const char* key, Json description);
};

/// Reads the file and finds its parts.
PlantFile open_plant(const std::filesystem::path& path, const PlantFileOptions& options,
                     Warnings& warnings);

/// Throws unless the name is a glTF file's.
void check_plant_output(const std::filesystem::path& output);

/// Runs `work`, and names the file in any error that names no place.
template <class Work>
auto naming(const Document& document, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Message message = error.message();
    message.place = message.place.empty() ? document.name : message.place;
    throw Error(error.kind(), message);
  }
}

}  // namespace strew::gltf
