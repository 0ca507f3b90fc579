// A map resampled onto a terrain, so that placement can read it as it reads any other mask.
//
// As in gdalwarp, only a coarse mesh of points is transformed, and the rest is interpolated. On a
// terrain of 100 km that is good to a few centimetres.

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "io/raster/open.hpp"
#include "math/vector.hpp"

namespace strew::raster {
namespace {

constexpr int kMeshQuads = 64;
constexpr int kPixelSteps = 4096;  // Places in the map are rounded to this part of a pixel.

// For each vertex of a mesh over the terrain, its column and row in the map.
class WarpMesh {
 public:
  WarpMesh(const Terrain& terrain, const Raster& map, const Georeference& grid,
           const std::string& place)
      : pixels_{-0.5, -0.5, map.columns() - 0.5, map.rows() - 0.5} {
    const MapPoint step{(terrain.heights->columns() - 1.0) / kMeshQuads,
                        (terrain.heights->rows() - 1.0) / kMeshQuads};
    for (int row = 0; row <= kMeshQuads; ++row) {
      for (int column = 0; column <= kMeshQuads; ++column) {
        points_.push_back(geo::position_of(*terrain.georeference, {column * step.x, row * step.z}));
      }
    }
    geo::to_samples(grid, map.columns(), terrain.georeference->crs, points_, place);
    for (MapPoint& point : points_) {
      point = MapPoint{std::round(point.x * kPixelSteps), std::round(point.z * kPixelSteps)} *
              (1.0 / kPixelSteps);
    }
  }

  [[nodiscard]] MapPoint vertex(int column, int row) const {
    return points_[row * (kMeshQuads + 1) + column];
  }

  // `place` is in quads of the mesh.
  [[nodiscard]] MapPoint at(MapPoint place) const {
    const int column = std::min(static_cast<int>(place.x), kMeshQuads - 1);
    const int row = std::min(static_cast<int>(place.z), kMeshQuads - 1);
    const auto along = [&](int line) {
      return vertex(column, line) +
             (vertex(column + 1, line) - vertex(column, line)) * (place.x - column);
    };
    return along(row) + (along(row + 1) - along(row)) * (place.z - row);
  }

  [[nodiscard]] bool is_on_map(MapPoint point) const {
    return point.x >= pixels_.x0 && point.x <= pixels_.x1 && point.z >= pixels_.z0 &&
           point.z <= pixels_.z1;
  }

  [[nodiscard]] bool lies_on_map() const {
    return std::all_of(points_.begin(), points_.end(),
                       [&](MapPoint point) { return is_on_map(point); });
  }

  // The columns and rows of the map that the terrain would span at the scale of a quad that
  // touches the map. Nothing if none does.
  [[nodiscard]] std::optional<MapPoint> pixels_spanned() const {
    std::vector<MapPoint> spans;
    for (int row = 0; row < kMeshQuads; ++row) {
      for (int column = 0; column < kMeshQuads; ++column) {
        const MapPoint a = vertex(column, row);
        const MapPoint b = vertex(column + 1, row);
        const MapPoint c = vertex(column, row + 1);
        const MapPoint d = vertex(column + 1, row + 1);
        const auto [x0, x1] = std::minmax({a.x, b.x, c.x, d.x});
        const auto [z0, z1] = std::minmax({a.z, b.z, c.z, d.z});
        if (!std::isnan(a.x + b.x + c.x + d.x) && touch({x0, z0, x1, z1}, grown(pixels_, -1e-3))) {
          spans.push_back(MapPoint{length(b - a), length(c - a)} * kMeshQuads);
        }
      }
    }
    return spans.empty() ? std::nullopt : std::optional(spans[spans.size() / 2]);
  }

  // Whether the terrain's edges run through the centres of pixels.
  [[nodiscard]] bool is_aligned() const {
    const MapPoint first = vertex(0, 0);
    const MapPoint last = vertex(kMeshQuads, kMeshQuads);
    const auto whole = [](MapPoint point) {
      return point == MapPoint{std::round(point.x), std::round(point.z)};
    };
    return whole(first) && whole(last) && vertex(kMeshQuads, 0) == MapPoint{last.x, first.z} &&
           vertex(0, kMeshQuads) == MapPoint{first.x, last.z};
  }

 private:
  Region pixels_;
  std::vector<MapPoint> points_;
};

class Warped final : public Raster {
 public:
  Warped(const Traits& traits, SharedRaster map, WarpMesh mesh)
      : Raster(traits),
        map_(std::move(map)),
        mesh_(std::move(mesh)),
        margin_(mesh_.lies_on_map() ? 0 : 1),
        step_{1.0 * kMeshQuads / (columns() - 1), 1.0 * kMeshQuads / (rows() - 1)} {}

  // In squares, since a long row of a turned map would need a large window of it.
  void read(const Window& window, float* values) const override {
    constexpr int kSide = 64;
    for (int row = 0; row < window.rows; row += kSide) {
      for (int column = 0; column < window.columns; column += kSide) {
        read_square({window.column + column, window.row + row,
                     std::min(kSide, window.columns - column), std::min(kSide, window.rows - row)},
                    values + static_cast<std::size_t>(row) * window.columns + column,
                    window.columns);
      }
    }
  }

 private:
  // In kPixelSteps from the first pixel's centre.
  struct Place {
    int x = -1, z = -1;  // Negative off the map.
  };

  [[nodiscard]] Place place_of(int column, int row) const {
    const MapPoint point = mesh_.at(
        {std::clamp(column, 0, columns() - 1) * step_.x, std::clamp(row, 0, rows() - 1) * step_.z});
    const auto steps = [](double pixel, int count) {
      return (static_cast<std::int64_t>(std::clamp(pixel, 0.0, count - 1.0) * 2 * kPixelSteps) +
              1) /
             2;
    };
    return margin_ == 0 || mesh_.is_on_map(point)
               ? Place{static_cast<int>(steps(point.x, map_->columns())),
                       static_cast<int>(steps(point.z, map_->rows()))}
               : Place{};
  }

  void read_square(const Window& square, float* values, std::size_t stride) const {
    const int width = square.columns + 2 * margin_;
    std::vector<Place> places;
    places.reserve(static_cast<std::size_t>(width) * (square.rows + 2 * margin_));
    Place least{std::numeric_limits<int>::max(), std::numeric_limits<int>::max()};
    Place most;
    for (int row = -margin_; row < square.rows + margin_; ++row) {
      for (int column = -margin_; column < square.columns + margin_; ++column) {
        const Place place = places.emplace_back(place_of(square.column + column, square.row + row));
        if (place.x >= 0) {
          least = {std::min(least.x, place.x), std::min(least.z, place.z)};
          most = {std::max(most.x, place.x), std::max(most.z, place.z)};
        }
      }
    }
    Window under{least.x / kPixelSteps, least.z / kPixelSteps};
    under.columns = (most.x + kPixelSteps - 1) / kPixelSteps - under.column + 1;
    under.rows = (most.z + kPixelSteps - 1) / kPixelSteps - under.row + 1;
    const std::vector<float> pixels = most.x < 0 ? std::vector<float>() : read_window(*map_, under);
    for (int row = 0; row < square.rows; ++row, values += stride) {
      for (int column = 0; column < square.columns; ++column) {
        // A sample beside one that is off the map is a hole too, so that no weight spills over.
        const Place* place = &places[(row + margin_) * width + column + margin_];
        bool inside = true;
        for (int near = 0; near < 9 * margin_; ++near) {
          inside = inside && place[(near / 3 - 1) * width + near % 3 - 1].x >= 0;
        }
        values[column] = inside ? interpolate(pixels, under, *place) : kHole;
      }
    }
  }

  // Bilinear over the pixels that have data, and a hole where the nearest has none.
  static float interpolate(const std::vector<float>& pixels, const Window& under, Place place) {
    const float* first =
        &pixels[static_cast<std::size_t>(place.z / kPixelSteps - under.row) * under.columns +
                (place.x / kPixelSteps - under.column)];
    const std::array<int, 2> across{kPixelSteps - place.x % kPixelSteps, place.x % kPixelSteps};
    const std::array<int, 2> down{kPixelSteps - place.z % kPixelSteps, place.z % kPixelSteps};
    if (std::isnan(
            first[(down[1] > down[0] ? under.columns : 0) + (across[1] > across[0] ? 1 : 0)])) {
      return kHole;
    }
    double sum = 0;
    double total = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const int weight = across[corner % 2] * down[corner / 2];
      if (const float value = weight > 0 ? first[corner / 2 * under.columns + corner % 2] : kHole;
          !std::isnan(value)) {
        sum += static_cast<double>(value) * weight;
        total += weight;
      }
    }
    return static_cast<float>(sum / total);
  }

  SharedRaster map_;
  WarpMesh mesh_;
  int margin_;  // 1 where the map ends inside the terrain.
  MapPoint step_;
};

[[noreturn]] void throw_miss(const Terrain& terrain, const Raster& map, const Georeference& grid,
                             const std::string& place) {
  const auto middle = [&](const Georeference& at, const Raster& raster) {
    const MapPoint point =
        geo::position_of(at, {(raster.columns() - 1) / 2.0, (raster.rows() - 1) / 2.0});
    const std::string system = at.crs.starts_with("EPSG:") ? at.crs
                               : at.crs.empty()            ? "no named system"
                                                           : geo::parse_crs(at.crs, place).name;
    return fmt::format("{:.8g}, {:.8g} in {}", point.x, point.z, system);
  };
  throw Error(
      ErrorKind::usage, place,
      fmt::format("it misses the terrain: its middle is at {}, and the terrain's at {}",
                  middle(grid, map), middle(*terrain.georeference, *terrain.heights)),
      R"(use a map of the same ground, correct a system with "crs", or add "stretch": true)");
}

}  // namespace

SharedRaster warped_onto(const Terrain& terrain, const SharedRaster& values,
                         const Georeference& grid, const std::string& place) {
  assert(terrain.heights && terrain.georeference);
  WarpMesh mesh(terrain, *values, grid, place);
  const std::optional<MapPoint> spanned = mesh.pixels_spanned();
  if (!spanned) {
    throw_miss(terrain, *values, grid, place);
  }
  const MapPoint first = mesh.vertex(0, 0);
  const MapPoint last = mesh.vertex(kMeshQuads, kMeshQuads);
  const bool is_crop = mesh.is_aligned() && mesh.lies_on_map();
  if (is_crop && first == MapPoint{} &&
      last == MapPoint{values->columns() - 1.0, values->rows() - 1.0}) {
    return values;
  }
  // Placement interpolates again, which blurs less the finer this is. A large map makes do with
  // its own resolution.
  const auto samples = [&](double pixels, int terrain_samples) {
    const double fine = std::max(pixels * std::clamp(4096 / pixels, 1.0, 4.0),
                                 std::min(terrain_samples - 1.0, 1024.0));
    const double most = std::max({16384, values->columns(), values->rows()});
    return static_cast<int>(std::lround(std::clamp(fine, 16.0, most))) + 1;
  };
  Raster::Traits traits = values->traits();
  traits.may_have_holes |= !mesh.lies_on_map();
  traits.columns = is_crop ? std::max(static_cast<int>(std::abs(last.x - first.x)), 1) + 1
                           : samples(spanned->x, terrain.heights->columns());
  traits.rows = is_crop ? std::max(static_cast<int>(std::abs(last.z - first.z)), 1) + 1
                        : samples(spanned->z, terrain.heights->rows());
  return std::make_shared<Warped>(traits, values, std::move(mesh));
}

}  // namespace strew::raster
