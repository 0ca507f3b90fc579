// Compares two layouts or worlds, instance by instance. See docs/worlds.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew {

enum class Change {
  added,
  removed,
  moved,   ///< Its position differs, whatever else does.
  changed  ///< Its asset, rotation, scale or an attribute differs.
};

struct ChangeCounts {
  std::uint64_t added = 0, removed = 0, moved = 0, changed = 0;

  [[nodiscard]] std::uint64_t total() const { return added + removed + moved + changed; }
  friend bool operator==(const ChangeCounts&, const ChangeCounts&) = default;
};

struct LayerDiff {
  std::string name;
  ChangeCounts counts;
  std::uint64_t unchanged = 0;
};

/// An instance counts where it is now or, if it was removed, where it was.
struct CellDiff {
  std::int64_t x = 0, z = 0;
  ChangeCounts counts;
  std::vector<ChangeCounts> layers;  ///< One for each of Diff::layers.
};

struct InstanceDiff {
  Change change = Change::added;
  std::uint32_t layer = 0;          ///< An index into Diff::layers.
  std::optional<std::uint64_t> id;  ///< Absent with DiffOptions::by_place.
  std::optional<Point> before, after;
};

struct DiffOptions {
  std::optional<int> cell_size;  ///< Metres; when absent, that of a world that is compared, or 256.
  bool by_place = false;  ///< Matches instances by their x and z, for files that have no ids.
  std::size_t list = 0;   ///< The most entries of Diff::instances.
  std::optional<int> picture_width;      ///< Draws Diff::picture, this many pixels wide.
  std::optional<Region> picture_region;  ///< All that either side covers when absent.
  Control control;
};

struct Diff {
  int cell_size = 0;
  ChangeCounts counts;
  std::uint64_t unchanged = 0;
  std::vector<LayerDiff> layers;  ///< The first side's, then those that only the second has.
  std::vector<CellDiff> cells;    ///< Those with a difference, by z and then x.
  std::vector<InstanceDiff> instances;
  Image picture;  ///< RGB in sRGB: a map with a legend under it.
  Warnings warnings;
};

/// Each path is a layout file or a world's folder. Two worlds with cells of one size are compared
/// cell by cell, in memory that grows only with the instances added and removed.
Diff diff(const std::filesystem::path& before, const std::filesystem::path& after,
          const DiffOptions& options = {});

}  // namespace strew
