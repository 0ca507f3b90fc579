// The names in a world's folder, and manifest.json.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "io/file/files.hpp"
#include "io/text/json.hpp"
#include "strew/io.hpp"

namespace strew::world {

inline constexpr const char* kManifest = "manifest.json";
inline constexpr const char* kAssets = "assets.glb";
inline constexpr const char* kSharedFolder = "assets";
inline constexpr const char* kCacheFolder = ".cache/strew";
inline constexpr int kLargestCell = 1'000'000;
inline constexpr int kMostShards = 100'000;

using Names = std::set<std::string>;

/// Such as "cell_3_-2".
std::string cell_stem(std::int64_t x, std::int64_t z);

/// Whether a build could give a file this name. No other name is ever read, replaced or removed.
bool is_world_file_name(std::string_view name);

/// Whether the file starts as our manifests do, however it goes on.
bool looks_like_manifest(const std::filesystem::path& path);

/// The assets, then the cells' files.
std::vector<WorldFile> files_of(const World& world);

std::string manifest_text(const World& world);

/// What stands in the manifest's place while files are being swapped. It names all that may be
/// there.
std::string unfinished_text(const Names& files);

/// Throws unless the file is JSON, and a manifest of a version that we know. A build replaces a
/// damaged manifest but never a newer one, so the caller says what kind of error that is.
JsonValue open_manifest(const std::filesystem::path& path, ErrorKind if_newer);

/// The files that an unfinished manifest names; nothing if it is finished.
std::optional<Names> unfinished_files(const JsonValue& manifest);

World world_of(const JsonValue& manifest, const std::filesystem::path& folder);

/// For worlds whose cells are an engine's own scenes.
struct SceneFormat {
  std::string_view extension;  ///< Without its dot.
  std::unique_ptr<Sink> (*open)(const std::filesystem::path&, const WriteOptions&, SideFiles*);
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

}  // namespace strew::world
