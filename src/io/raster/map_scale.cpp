// From a file's place on a map, or an engine's settings, to metres.
#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "io/raster/open.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::raster {
namespace {

// The most that distances may differ over a terrain, and the cosine of the most skewed corner.
constexpr double kMostDistortion = 0.05;
constexpr std::string_view kReproject =
    "reproject it to its UTM zone, as in 'gdalwarp -t_srs EPSG:32632 -r cubic OLD NEW.tif'";

double metres_in(Unit unit) {
  if (unit == Unit::us_survey_feet) {
    return geo::kUsSurveyFoot;
  }
  return unit == Unit::feet ? 0.3048 : 1;
}

bool is_rotated(const Georeference& grid) {
  return grid.east_per_row != 0 || grid.north_per_column != 0;
}

// `share` is of the way along the columns and the rows.
MapPoint position_in(const StoredImage& image, MapPoint share) {
  return geo::position_of(
      *image.grid, {share.x * (image.traits().columns - 1), share.z * (image.traits().rows - 1)});
}

// The steps to the next column and the next row, in metres east and north.
struct Cell {
  // `scale` is for a unit of the grid's own.
  Cell(const Georeference& grid, const geo::GroundScale& scale, double unit)
      : column((scale.x * grid.east_step + scale.z * grid.north_per_column) * unit),
        row((scale.x * grid.east_per_row + scale.z * grid.north_step) * unit) {}

  [[nodiscard]] MapPoint spacing() const { return {length(column), length(row)}; }
  [[nodiscard]] double skew() const {
    return std::abs(dot(column, row)) / length(column) / length(row);
  }
  [[nodiscard]] double departure_from(const Cell& other) const {
    return std::max(std::abs(length(column) / length(other.column) - 1),
                    std::abs(length(row) / length(other.row) - 1));
  }

  MapPoint column, row;
};

Cell cell_from_degrees(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  const double unit = image.crs.geographic ? image.crs.unit.value_or(1) : 1;
  const double latitude = file.latitude.value_or(position_in(image, {0.5, 0.5}).z * unit);
  if (!(std::abs(latitude) < 90)) {
    throw Error(ErrorKind::usage, image.place,
                fmt::format("its cells are in degrees, but {:g} is no latitude", latitude),
                R"(add "latitude", or "map_units": "metres")");
  }
  const double span = std::abs(image.grid->north_step) * unit * (image.traits().rows - 1);
  const double poleward = std::min(std::abs(latitude) + span / 2, 90.0);
  const MapPoint degree = geo::metres_per_degree(latitude);
  if (!file.latitude && geo::metres_per_degree(poleward).x < (1 - kMostDistortion) * degree.x) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("it spans {:.3g} degrees of latitude, and distances can be true only at one",
                     span),
         fmt::format(R"(crop it or reproject it, or add "latitude": {:.4g})", latitude)});
  }
  findings.decisions.push_back(fmt::format("degrees are metres as at latitude {:.5g}", latitude));
  return {*image.grid, {{degree.x, 0}, {0, degree.z}}, unit * image.crs.globe_scale};
}

// A survey's grid is within a little of true, and its metres are the ones that its users expect.
// Mercator's never are.
Cell cell_from_projection(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  constexpr double kNearlyTrue = 0.02;
  const geo::Crs& crs = image.crs;
  const double unit = file.map_units ? metres_in(*file.map_units) : crs.unit.value_or(1);
  if (!file.map_units && !crs.unit && !crs.definition.empty()) {
    findings.doubts.push_back({image.place,
                               fmt::format("PROJ does not know {} or its unit", crs.name),
                               R"(add "map_units": "metres", or "feet")"});
  }
  const Cell nominal(*image.grid, {{1, 0}, {0, 1}}, unit);
  const auto measured_at = [&](MapPoint share, std::optional<double> latitude) {
    const auto scale = !crs.geographic && crs.unit == unit
                           ? geo::ground_scale(crs, position_in(image, share), latitude)
                           : std::nullopt;
    return scale ? Cell(*image.grid, *scale, unit) : nominal;
  };
  const Cell middle = measured_at({0.5, 0.5}, file.latitude);
  const bool corrected = crs.mercator || middle.departure_from(nominal) > kNearlyTrue;
  if (corrected) {
    findings.decisions.push_back(fmt::format("a metre of its map is {:.4g} m on the ground",
                                             middle.spacing().x / nominal.spacing().x));
  }
  double most = 0;
  for (const MapPoint corner : {MapPoint{0, 0}, MapPoint{0, 1}, MapPoint{1, 0}, MapPoint{1, 1}}) {
    most = std::max(most, measured_at(corner, {}).departure_from(middle));
  }
  if (!file.latitude && most > kMostDistortion) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("its projection's scale changes by {:.0f}% across it", 100 * most),
         fmt::format(
             R"(crop it, or add "sample_spacing": [{:.6g}, {:.6g}], which is true at its middle)",
             middle.spacing().x, middle.spacing().z)});
  }
  return corrected || middle.skew() > kMostDistortion ? middle : nominal;
}

std::optional<MapPoint> tile_spacing(const StoredImage& image, const HeightmapFile& file) {
  if (!file.latitude) {
    throw Error(ErrorKind::usage, image.place, "the size of a map tile depends on where it is",
                R"(add "latitude" beside "zoom")");
  }
  const double spacing =
      std::ldexp(360 * portable::kRadiansPerDegree * geo::kEquatorialRadius, -*file.zoom) *
      portable::cos_degrees(*file.latitude) / image.tile_columns;
  return MapPoint{spacing, spacing};
}

}  // namespace

Flips flips_to_north(const StoredImage& image) {
  if (!image.grid) {
    return {};
  }
  const Georeference& grid = *image.grid;
  const bool columns = !is_rotated(grid) && grid.east_step < 0;
  const bool mirrored =
      grid.east_step * grid.north_step > grid.east_per_row * grid.north_per_column;
  return {columns, mirrored != columns};
}

std::optional<Georeference> georeference_of(const StoredImage& image, Flips flips) {
  if (!image.grid) {
    return std::nullopt;
  }
  Georeference at = *image.grid;
  const MapPoint first = position_in(image, {flips.columns ? 1.0 : 0, flips.rows ? 1.0 : 0});
  at.east = first.x;
  at.north = first.z;
  if (flips.columns) {
    at.east_step = -at.east_step;
    at.north_per_column = -at.north_per_column;
  }
  if (flips.rows) {
    at.north_step = -at.north_step;
    at.east_per_row = -at.east_per_row;
  }
  return std::isfinite(at.east + at.north) ? std::optional(at) : std::nullopt;
}

std::optional<MapPoint> spacing_of(const StoredImage& image, const HeightmapFile& file,
                                   Findings& findings) {
  if (file.zoom) {
    return tile_spacing(image, file);
  }
  if (!image.grid) {
    if (file.encoding) {
      findings.doubts.push_back({image.place, "a map tile does not say how wide it is",
                                 R"(add "zoom" and "latitude", or "size")"});
    } else if (image.has_control_points) {
      findings.doubts.push_back({image.place, "it is placed by control points, and has no grid",
                                 R"(give it one with 'gdalwarp OLD NEW.tif', or add "size")"});
    }
    return std::nullopt;
  }
  if (is_rotated(*image.grid)) {
    findings.warnings.push_back(
        {image.place, "its grid is turned on the map, so -Z is not north",
         R"(add "sample_spacing" to confirm it, or turn it with gdalwarp)"});
  }
  bool degrees = file.map_units ? file.map_units == Unit::degrees : image.crs.geographic;
  if (!file.map_units && !image.crs.unit && geo::in_degrees(*image.grid)) {
    degrees = true;
    // A scan of a small site may have cells of a few millimetres, but none finer.
    const double size = std::abs(image.grid->east_step);
    (size <= 0.001 ? findings.warnings : findings.doubts)
        .push_back({image.place,
                    fmt::format("its cell size, {:g}, has no unit and looks like degrees", size),
                    R"(add "map_units": "degrees" to confirm it, or "metres")"});
  }
  const Cell cell = (degrees ? cell_from_degrees : cell_from_projection)(image, file, findings);
  if (cell.skew() > kMostDistortion) {
    findings.doubts.push_back(
        {image.place, "its rows and columns are not at right angles on the ground",
         fmt::format(R"({}, or add "sample_spacing": [{:.6g}, {:.6g}] to leave it skewed)",
                     kReproject, cell.spacing().x, cell.spacing().z)});
  }
  return cell.spacing();
}

double height_unit_of(const StoredImage& image, const HeightmapFile& file, Findings& findings) {
  if (file.height_units == Unit::degrees) {
    throw Error(ErrorKind::usage, "terrain.height_units", "heights cannot be in degrees",
                R"(use "map_units" for the cell size)");
  }
  if (file.height_units || image.height_unit) {
    const double unit = file.height_units ? metres_in(*file.height_units) : *image.height_unit;
    if (unit != 1) {
      findings.decisions.push_back(fmt::format("a unit of its heights is {:.7g} m", unit));
    }
    return unit;
  }
  const double own = image.crs.geographic ? 1 : image.crs.unit.value_or(1);
  const double unit = file.map_units ? metres_in(*file.map_units) : own;
  if (!image.grid || std::abs(unit - 0.3048) > 1e-3) {
    return 1;
  }
  // A survey in feet has both in feet, but reprojecting a map to feet leaves its heights alone.
  findings.doubts.push_back({image.place,
                             "its cells are in feet, and it does not say what its heights are in",
                             R"(add "height_units": "feet", or "metres")"});
  return unit;
}

// How each engine turns a heightmap into ground, in Strew's space.
namespace {

struct Ground {
  MapPoint sample_spacing;
  Range height_range;
  Point origin;
  Triangulation triangulation = Triangulation::main;
};

// Unreal's Z is up and its unit is the centimetre; a height is (v - 32768) / 128 * Z scale.
Ground ground_of(const UnrealLandscape& landscape) {
  const Point& scale = landscape.scale;
  const Point& location = landscape.location;
  return {{scale.x / 100, scale.y / 100},
          {-32768.0 / 128 * scale.z / 100, 32767.0 / 128 * scale.z / 100},
          {location.x / 100, location.z / 100, location.y / 100}};
}

// Unity's importers negate X, so its terrain lies mirrored here, and so does its diagonal.
// It divides a sample by 65536 or 256, so the terrain's full height is never quite reached.
Ground ground_of(const UnityTerrain& terrain, const StoredImage& image) {
  const Raster::Traits& raster = image.traits();
  const double top = is_float(image.type) ? 1 : raster.full_scale / (raster.full_scale + 1.0);
  return {{terrain.size.x / (raster.columns - 1), terrain.size.z / (raster.rows - 1)},
          {0, terrain.size.y * top},
          {-terrain.position.x - terrain.size.x, terrain.position.y, terrain.position.z},
          Triangulation::anti};
}

// As Terrain3D 1.0 imports: the position is in metres, and is rounded down to a region's corner.
Ground ground_of(const Terrain3dImport& settings, const StoredImage& image) {
  const Range stored = is_float(image.type) ? Range{0, 1} : settings.r16_range;
  const double spacing = settings.vertex_spacing;
  const auto corner = [&](double position) {
    return std::floor(position / spacing / settings.region_size) * settings.region_size * spacing;
  };
  return {{spacing, spacing},
          {stored.min * settings.import_scale + settings.height_offset,
           stored.max * settings.import_scale + settings.height_offset},
          {corner(settings.import_position.x), 0, corner(settings.import_position.z)}};
}

}  // namespace

void apply_preset(Terrain& terrain, const StoredImage& image) {
  const HeightmapFile& file = terrain.file;
  std::vector<Ground> grounds;
  if (file.unreal) {
    grounds.push_back(ground_of(*file.unreal));
  }
  if (file.unity) {
    grounds.push_back(ground_of(*file.unity, image));
  }
  if (file.terrain3d) {
    grounds.push_back(ground_of(*file.terrain3d, image));
  }
  if (grounds.size() > 1) {
    throw Error(ErrorKind::usage, "terrain", "it has the presets of several engines",
                R"(keep one of "unreal", "unity" and "terrain3d")");
  }
  for (const Ground& ground : grounds) {
    if (!terrain.size && !terrain.sample_spacing) {
      terrain.sample_spacing = ground.sample_spacing;
    }
    terrain.height_range = terrain.height_range.value_or(ground.height_range);
    terrain.triangulation = terrain.triangulation.value_or(ground.triangulation);
    terrain.origin = terrain.origin == Point{} ? ground.origin : terrain.origin;
  }
}

Flips preset_flips(const HeightmapFile& terrain) {
  return terrain.unity ? Flips{true, terrain.unity->flip_vertically} : Flips{};
}

Flips flips_for(const StoredImage& image, const RasterStorage& storage,
                const HeightmapFile& terrain) {
  Flips flips = flips_to_north(image);
  const Flips preset = preset_flips(terrain);
  flips.columns ^= preset.columns;
  flips.rows ^= storage.flip_rows != preset.rows;
  return flips;
}

// A map resampled onto a terrain, so that placement can read it as it reads any other mask.
//
// As in gdalwarp, only a coarse mesh of points is transformed, and the rest is interpolated. On a
// terrain of 100 km that is good to a few centimetres.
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
