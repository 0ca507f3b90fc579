// A layout's models as a glTF file, for formats that hold none.
#pragma once

#include <filesystem>

#include "io/gltf/layouts.hpp"

namespace strew {

/// As write_assets, but the file refers to `shared`, unless that is null, for geometry and images.
void write_sharing_assets(const std::filesystem::path& path, const LayoutInfo& info,
                          gltf::SharedFiles* shared);

}  // namespace strew
