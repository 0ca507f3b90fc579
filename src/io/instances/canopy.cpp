// Treetops are the local maxima of a canopy height map, in a window that grows with the height
// (Popescu and Wynne, "Seeing the Trees in the Forest", 2004). They are found in the map's own
// pixels, since resampling would blunt them, and over all of it, so that every piece of a world
// has the same.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/parallel.hpp"
#include "given/instance_table.hpp"
#include "io/geo/crs.hpp"
#include "io/instances/instances.hpp"
#include "io/raster/open.hpp"
#include "io/raster/stored.hpp"
#include "math/vector.hpp"

namespace strew {
namespace {

constexpr double kTallestCanopy = 120;  // Metres.
constexpr int kCanopyTile = 512;        // Pixels.

struct Treetop {
  MapPoint pixel;
  float height;
};

class TopFinder {
 public:
  // `pixel` is the metres from one column, and one row, to the next.
  TopFinder(const Canopy& keys, const Raster& map, MapPoint pixel, const Window& tile)
      : keys_(keys),
        pixel_(pixel),
        tile_(tile),
        ceiling_(keys.max_height.value_or(kTallestCanopy)) {
    const auto margin = [&](double step) {
      return static_cast<int>((2 * radius_at(ceiling_) + least_radius()) / step) + 1;
    };
    window_.column = std::max(tile.column - margin(pixel.x), 0);
    window_.row = std::max(tile.row - margin(pixel.z), 0);
    window_.columns =
        std::min(tile.column + tile.columns + margin(pixel.x), map.columns()) - window_.column;
    window_.rows = std::min(tile.row + tile.rows + margin(pixel.z), map.rows()) - window_.row;
    heights_ = raster::read_window(map, window_);
    for (float& height : heights_) {
      highest = std::max(highest, height);
      height = height <= ceiling_ ? height : 0;
    }
  }

  float highest = 0;

  [[nodiscard]] std::vector<Treetop> find() const {
    std::vector<Treetop> tops;
    for (int row = tile_.row; row < tile_.row + tile_.rows; ++row) {
      for (int column = tile_.column; column < tile_.column + tile_.columns; ++column) {
        const float height = at(column, row);
        // Nearly every pixel loses to a neighbour, which is quick to see.
        if (height >= keys_.min_height && is_top(column, row, least_radius()) &&
            is_top(column, row, radius_at(height))) {
          if (const std::optional<MapPoint> middle = middle_of_top(column, row)) {
            tops.push_back({*middle, height});
          }
        }
      }
    }
    return tops;
  }

 private:
  // It holds the eight neighbours of a square pixel.
  [[nodiscard]] double least_radius() const { return 1.5 * std::max(pixel_.x, pixel_.z); }

  [[nodiscard]] double radius_at(double height) const {
    return std::max(keys_.radius + keys_.radius_per_height * height, least_radius());
  }

  [[nodiscard]] float at(int column, int row) const {
    return heights_[static_cast<std::size_t>(row - window_.row) * window_.columns + column -
                    window_.column];
  }

  // Whether `holds(column, row)` for every pixel within `radius` metres.
  bool all_within(int column, int row, double radius, const auto& holds) const {
    const auto across = static_cast<int>(radius / pixel_.x);
    const auto down = static_cast<int>(radius / pixel_.z);
    for (int z = std::max(row - down, window_.row);
         z <= std::min(row + down, window_.row + window_.rows - 1); ++z) {
      for (int x = std::max(column - across, window_.column);
           x <= std::min(column + across, window_.column + window_.columns - 1); ++x) {
        const MapPoint apart{(x - column) * pixel_.x, (z - row) * pixel_.z};
        if (dot(apart, apart) <= radius * radius && !holds(x, z)) {
          return false;
        }
      }
    }
    return true;
  }

  // Of equal pixels, the first in reading order wins.
  [[nodiscard]] bool is_top(int column, int row, double radius) const {
    const float own = at(column, row);
    return all_within(column, row, radius, [&](int x, int z) {
      return at(x, z) < own || (at(x, z) == own && std::pair(z, x) >= std::pair(row, column));
    });
  }

  // Where heights are rounded, a top is flat. Its middle is that of the equal pixels joined to it.
  // There is none if one of them touches a higher pixel: that flat is a step on a crown's side.
  [[nodiscard]] std::optional<MapPoint> middle_of_top(int column, int row) const {
    const float own = at(column, row);
    const double reach = 2 * radius_at(own);
    std::vector<std::pair<int, int>> flat{{column, row}};
    MapPoint sum;
    for (std::size_t i = 0; i < flat.size(); ++i) {
      const std::pair<int, int> from = flat[i];
      sum = sum + MapPoint{1.0 * from.first, 1.0 * from.second};
      const bool is_highest =
          all_within(from.first, from.second, least_radius(), [&](int x, int z) {
            if (at(x, z) == own &&
                length(MapPoint{(x - column) * pixel_.x, (z - row) * pixel_.z}) <= reach &&
                std::ranges::count(flat, std::pair(x, z)) == 0) {
              flat.emplace_back(x, z);
            }
            return at(x, z) <= own;
          });
      if (!is_highest) {
        return std::nullopt;
      }
    }
    const auto count = static_cast<double>(flat.size());
    return MapPoint{sum.x / count, sum.z / count};
  }

  const Canopy& keys_;
  MapPoint pixel_;
  Window tile_, window_;
  double ceiling_;
  std::vector<float> heights_;  // 0 for a hole, and for noise.
};

// From columns and rows of the map to the recipe's x and z.
void pixels_to_world(const Terrain& terrain, const raster::CanopyMap& map,
                     std::span<MapPoint> points, const std::string& file) {
  const Region extent = frame_of(terrain).extent;
  for (MapPoint& point : points) {
    point = map.grid ? geo::position_of(*map.grid, point)
                     : MapPoint{extent.x0 + point.x * (extent.x1 - extent.x0) /
                                                std::max(map.heights->columns() - 1, 1),
                                extent.z0 + point.z * (extent.z1 - extent.z0) /
                                                std::max(map.heights->rows() - 1, 1)};
  }
  if (map.grid) {
    geo::to_world(terrain, terrain.georeference->crs.empty() ? "" : map.grid->crs, points, file);
  }
}

// The tiles of the map that may touch the ground.
std::vector<Window> tiles_over(const Terrain& terrain, const raster::CanopyMap& map,
                               const Box& ground, const std::string& file) {
  std::vector<Window> tiles;
  for (int row = 0; row < map.heights->rows(); row += kCanopyTile) {
    for (int column = 0; column < map.heights->columns(); column += kCanopyTile) {
      const Window tile{column, row, std::min(kCanopyTile, map.heights->columns() - column),
                        std::min(kCanopyTile, map.heights->rows() - row)};
      std::vector<MapPoint> corners;
      for (const int x : {column - 1, column + tile.columns}) {
        corners.insert(corners.end(), {{1.0 * x, row - 1.0}, {1.0 * x, 1.0 * row + tile.rows}});
      }
      pixels_to_world(terrain, map, corners, file);
      Box box;
      for (const MapPoint& corner : corners) {
        box = std::abs(corner.x) + std::abs(corner.z) < 1e12 ? hull(box, box_at(corner)) : box;
      }
      if (overlap(box, ground)) {
        tiles.push_back(tile);
      }
    }
  }
  if (tiles.empty()) {
    throw Error(
        ErrorKind::usage, file, "it misses the terrain",
        R"(use a map of the same ground, correct a system with "crs", or add "stretch": true)");
  }
  return tiles;
}

}  // namespace

void load_canopy(Recipe& recipe, std::size_t index, const std::filesystem::path& folder,
                 Warnings& warnings) {
  Layer& layer = recipe.layers[index];
  const Canopy& keys = *layer.canopy;
  const Terrain& terrain = recipe.terrain;
  const std::string& file = keys.file.path;
  if (!terrain.heights) {
    throw Error(ErrorKind::usage, "", "a canopy needs a heightmap to lie over",
                R"(add a "terrain")");
  }
  const raster::CanopyMap map =
      raster::open_canopy(keys.file, keys.height_scale, terrain, folder, warnings);
  InstanceTable::Contents contents{.extent = reachable_ground(recipe, layer),
                                   .place_of = [file](std::size_t /*source*/) { return file; }};
  contents.fields.height = contents.fields.add(1);
  const std::vector<Window> tiles = tiles_over(terrain, map, contents.extent, file);
  const MapPoint first{1.0 * tiles[0].column, 1.0 * tiles[0].row};
  // Over many pixels and then rounded, so that the rounding of positions does not show.
  constexpr double kSpan = 256;
  std::array steps{first, first + MapPoint{kSpan, 0}, first + MapPoint{0, kSpan}};
  pixels_to_world(terrain, map, steps, file);
  const auto step_to = [&](const MapPoint& end) {
    return std::max(std::round(length(end - steps[0]) / kSpan * 1000) / 1000, 0.01);
  };
  const MapPoint pixel{step_to(steps[1]), step_to(steps[2])};

  std::vector<std::vector<RecordBlock>> found(tiles.size());
  std::vector<float> highest(tiles.size());
  parallel_for(tiles.size(), [&](std::size_t tile) {
    const TopFinder finder(keys, *map.heights, pixel, tiles[tile]);
    highest[tile] = finder.highest;
    const std::vector<Treetop> tops = finder.find();
    std::vector<MapPoint> points;
    std::ranges::transform(tops, std::back_inserter(points), &Treetop::pixel);
    pixels_to_world(terrain, map, points, file);
    std::vector<RecordBlock>& blocks = found[tile];
    for (std::size_t i = 0; i < tops.size(); ++i) {
      const Box at = std::isfinite(points[i].x + points[i].z) ? box_at(points[i]) : Box{};
      if (!overlap(at, contents.extent)) {
        continue;
      }
      if (blocks.empty() ||
          blocks.back().words.size() == RecordBlock::kMostRecords * contents.fields.words) {
        blocks.emplace_back();
      }
      blocks.back().words.insert(blocks.back().words.end(),
                                 {static_cast<std::uint32_t>(at.x0 - contents.extent.x0),
                                  static_cast<std::uint32_t>(at.z0 - contents.extent.z0),
                                  std::bit_cast<std::uint32_t>(tops[i].height)});
    }
  });
  if (const float most = std::ranges::max(highest); most > kTallestCanopy && !keys.max_height) {
    throw Error(ErrorKind::usage, file,
                fmt::format("it reaches {:.5g} m, which is taller than any tree", most),
                R"(add the metres in its unit, as in "height_scale": 0.01, or "max_height": 60 if )"
                "that is noise; from a surface model, subtract the ground first");
  }
  for (std::vector<RecordBlock>& blocks : found) {
    std::ranges::move(blocks, std::back_inserter(contents.blocks));
  }
  layer.instances = std::make_shared<const InstanceTable>(std::move(contents));
}

}  // namespace strew
