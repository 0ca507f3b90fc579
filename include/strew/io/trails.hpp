// The trails file, which docs/trails.md describes, and the file that says where a field lies.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/bake/trails.hpp"

namespace strew {

struct Trails {
  /// A window that the file does not place is centred on the trails, and by default holds them.
  bake::TrailView view;
  std::vector<bake::Actor> actors;  ///< Each with its whole path.
  Range times;                      ///< From the first waypoint until the last brush has faded.
  std::vector<std::filesystem::path> files;  ///< All that were read: painted brushes too.
};

/// A file that cannot be read is an input error, and one that says something wrong a usage error.
Trails load_trails(const std::filesystem::path& path);

/// Throws if the view follows an actor, or draws a tag, that the trails do not have.
void check_names(const Trails& trails);

/// One field in an image file.
struct FieldFrame {
  std::filesystem::path image;
  std::optional<double> time;
  Region window;  ///< As bake::field_in gives it.
};

/// Where baked fields lie in the world.
struct FieldWindows {
  Space space = Space::gltf;
  int columns = 0, rows = 0;  ///< Texels of each frame.
  /// Frames across and down one image, in reading order.
  int flipbook_columns = 1, flipbook_rows = 1;
  std::vector<FieldFrame> frames;
};

/// As the JSON of a window file.
std::string windows_json(const FieldWindows& windows);

/// Where an image's window file goes: "trails.png" has "trails.window.json".
std::filesystem::path window_path(const std::filesystem::path& image);

void write_windows(const std::filesystem::path& path, const FieldWindows& windows);

}  // namespace strew
