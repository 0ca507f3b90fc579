// A world's glTF cells, whose models are also in its assets.glb.
#pragma once

#include <filesystem>

#include "strew/io.hpp"

namespace strew::gltf {

/// As read_layout, for one of ours. The models can take far longer to read than the instances.
Layout read_layout_without_models(const std::filesystem::path& path, Warnings& warnings);

}  // namespace strew::gltf
