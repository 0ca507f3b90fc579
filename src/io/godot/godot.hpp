// Layouts as Godot 4 scenes. docs/engines/godot.md describes the files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "io/engine/side_files.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/worlds.hpp"

namespace strew::godot {

/// With `shared`, the scene is a world's cell, and its meshes and textures go there.
std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 engine::SideFiles* shared);

/// A scene with an instance of each cell.
std::string cells_text(const World& world);

/// A scene for the artist's own work, with an instance of the one at `cells`.
std::string root_text(const std::string& cells);

}  // namespace strew::godot
