// Layouts as OpenUSD text and as Godot 4 scenes. docs/engines/ describes the files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::usd {

/// With `shared`, the layer is a world's cell, and its meshes and textures go there.
std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared);

/// A layer with a payload for each cell.
std::string cells_text(const World& world);

/// A layer for the artist's own work, over the one at `cells`.
std::string root_text(const std::string& cells);

}  // namespace strew::usd

namespace strew::godot {

/// With `shared`, the scene is a world's cell, and its meshes and textures go there.
std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared);

/// A scene with an instance of each cell.
std::string cells_text(const World& world);

/// A scene for the artist's own work, with an instance of the one at `cells`.
std::string root_text(const std::string& cells);

}  // namespace strew::godot
