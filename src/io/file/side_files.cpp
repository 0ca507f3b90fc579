#include "io/file/side_files.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>

namespace strew {

std::string media_type(Bytes bytes) {
  struct Signature {
    std::size_t offset;
    std::string_view mark, type;
  };
  constexpr std::array<Signature, 6> kSignatures{{{0, "\x89PNG", "image/png"},
                                                  {0, "\xFF\xD8\xFF", "image/jpeg"},
                                                  {8, "WEBP", "image/webp"},
                                                  {0, "\xABKTX 20", "image/ktx2"},
                                                  {4, "ftypavi", "image/avif"},
                                                  {0, "DDS ", "image/vnd-ms.dds"}}};
  for (const Signature& signature : kSignatures) {
    if (bytes.size() > signature.offset &&
        text_of(bytes).substr(signature.offset).starts_with(signature.mark)) {
      return std::string(signature.type);
    }
  }
  return {};
}

std::string SideFiles::add(const FileBytes& file, std::string_view extension) {
  std::string name =
      fmt::format("{:016x}.{}", XXH64(file.bytes.data(), file.bytes.size(), 0), extension);
  const std::lock_guard lock(mutex_);
  files_.emplace(folder_ + "/" + name, file);
  return name;
}

std::string SideFiles::add_image(const FileBytes& image) {
  const std::string type = media_type(image.bytes);
  const std::string extension = type.empty() ? "bin" : type.substr(type.find_last_of("/.") + 1);
  return add(image, extension == "jpeg" ? "jpg" : extension);
}

const SideFiles::Names& SideFiles::once(const std::string& key,
                                        const std::function<Names()>& make) {
  const std::lock_guard lock(mutex_);
  const auto known = made_.find(key);
  return known != made_.end() ? known->second : made_.emplace(key, make()).first->second;
}

void SideFiles::write_beside(const std::filesystem::path& scene) const {
  for (const auto& [name, file] : files_) {
    const std::filesystem::path path = resolve_path(scene.parent_path(), name);
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored) ||
        text_of(read_file(path).bytes) != text_of(file.bytes)) {
      write_file(path, file.bytes);
    }
  }
}

}  // namespace strew
