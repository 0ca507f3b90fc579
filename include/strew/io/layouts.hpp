// Layouts as files. The extension picks the format; docs/formats.md describes each.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/layout.hpp"
#include "strew/recipe.hpp"
#include "strew/terrain.hpp"

namespace strew {

struct WriteOptions {
  bool ids = false;    ///< Adds each instance's id, in formats that do not always hold it.
  bool nodes = false;  ///< glTF: a plain node an instance, for readers that lack instancing.
  std::optional<Terrain> terrain;  ///< Adds the ground as a mesh, in formats that hold scenes.
  /// A PNG or a JPEG to colour that ground, stretched over the whole terrain as a mask is.
  std::filesystem::path terrain_image;
  std::map<std::string, Surface> surfaces;  ///< Added likewise, with their models loaded.
  Space space = Space::gltf;  ///< Of a CSV. Every other format has a space of its own.
};

/// Whether the extension is that of a layout format.
bool is_layout_path(const std::filesystem::path& path);

/// Tells a layout from a model: a glTF file counts if it has instancing or Strew wrote it as one.
bool holds_layout(const std::filesystem::path& path);

/// Throws a usage error for an unknown extension, or for an option that the format cannot honour.
/// It touches no file, so it suits a check before any work.
void check_layout_output(const std::filesystem::path& path, const WriteOptions& options = {});

/// A sink that streams to `path`. The file takes its name in Sink::finish; until then, and if that
/// never comes, an earlier file is untouched.
std::unique_ptr<Sink> open_layout(const std::filesystem::path& path,
                                  const WriteOptions& options = {});

/// Writes a .glb or .gltf with each asset once at the origin, as a world's assets.glb has them.
/// The engine importers look for the models of NAME.strew in NAME.assets.glb.
void write_assets(const std::filesystem::path& path, const LayoutInfo& info);

/// Reads a whole layout. A damaged file is an input error, never a partial result.
Layout read_layout(const std::filesystem::path& path, Warnings& warnings);

}  // namespace strew
