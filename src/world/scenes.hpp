// Worlds whose cells are an engine's own scenes.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/engine/side_files.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/worlds.hpp"

namespace strew::world {

struct SceneFormat {
  std::string_view extension;  ///< Without its dot.
  std::unique_ptr<Sink> (*open)(const std::filesystem::path&, const WriteOptions&,
                                engine::SideFiles*);
  std::string (*cells_text)(const World&);
  std::string (*root_text)(const std::string& cells);

  /// The scene that holds every cell, which builds replace.
  [[nodiscard]] std::string cells_name() const { return "cells." + std::string(extension); }
  /// The scene to open, which holds that one.
  [[nodiscard]] std::string root_name() const { return "world." + std::string(extension); }
};

std::span<const SceneFormat> scene_formats();

/// Null for a format that is no engine's.
const SceneFormat* scene_format(std::string_view extension);

/// Whether it is any format's cells_name.
bool is_cells_scene(std::string_view name);

/// Writes the scene, and beside it the same instances as a .strew file for Strew to read.
std::unique_ptr<Sink> open_scene_cell(const SceneFormat& format, const std::filesystem::path& path,
                                      engine::SideFiles& shared);

}  // namespace strew::world
