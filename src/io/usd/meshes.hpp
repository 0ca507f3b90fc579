// Models as Mesh prims with UsdPreviewSurface materials.
#pragma once

#include <string>

#include "io/engine/parts.hpp"
#include "io/engine/side_files.hpp"

namespace strew::usd {

/// Where a layer's textures go, and the way from the layer to their folder.
struct Textures {
  engine::SideFiles& files;
  std::string folder;
};

/// The children by which the prim at the path `parent` draws `parts`.
std::string mesh_prims(const std::string& parent, const engine::Parts& parts, bool collision,
                       const Textures& textures);

/// An Xform at `path` that draws an asset, with a variant for each of its levels.
std::string asset_prim(const std::string& path, const AssetInfo& asset, const Textures& textures);

}  // namespace strew::usd
