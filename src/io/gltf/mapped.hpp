// glTF files that are too large to copy.
#pragma once

#include "io/gltf/document.hpp"

namespace strew::gltf {

/// As read_document, but its buffers take no memory: they hold their files mapped, for as long as
/// anything that is made of them lives.
Document map_document(const std::filesystem::path& path);

/// The same, but it opens no image file, and so has each as missing.
Document map_document_without_images(const std::filesystem::path& path);

}  // namespace strew::gltf
