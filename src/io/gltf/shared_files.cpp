#include "io/gltf/shared_files.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "io/gltf/uri.hpp"

namespace strew::gltf {

std::string SharedFiles::add_file(const FileBytes& file, std::string_view extension) {
  std::string uri = fmt::format("{}/{:016x}.{}", folder_,
                                XXH64(file.bytes.data(), file.bytes.size(), 0), extension);
  files_.emplace(uri, file);
  return uri;
}

const SharedFiles::Geometry& SharedFiles::geometry(const SharedModel& model,
                                                   const std::function<void()>& check) {
  const std::lock_guard lock(mutex_);
  if (const auto known = models_.find(model); known != models_.end()) {
    return known->second;
  }
  check();
  Geometry geometry;
  std::string buffer;
  std::map<std::string_view, std::size_t> offsets;
  for (const Primitive& primitive : model->primitives) {
    std::vector<Array>& arrays = geometry.primitives.emplace_back();
    for (PrimitiveArray& array : arrays_of(primitive)) {
      const auto [entry, is_new] = offsets.emplace(text_of(array.data.bytes), buffer.size());
      if (is_new) {
        buffer.append(entry->first).resize(padded(buffer.size()));
      }
      arrays.push_back({std::move(array), entry->second});
    }
  }
  const FileBytes file = own_bytes(std::move(buffer));
  geometry.buffer =
      fmt::format(R"({{"byteLength":{},"uri":"{}"}})", file.bytes.size(), add_file(file, "bin"));
  return models_[model] = std::move(geometry);
}

const std::string& SharedFiles::image(const FileBytes& image) {
  const std::lock_guard lock(mutex_);
  auto& [uri, kept] = images_[{image.bytes.data(), image.bytes.size()}];
  if (uri.empty()) {
    const std::string type = media_type(image.bytes);
    kept = image;  // So that nothing else takes its address.
    uri = add_file(image, type.empty() ? "bin" : type.substr(type.find_last_of("/.") + 1));
  }
  return uri;
}

}  // namespace strew::gltf
