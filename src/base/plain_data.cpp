// The functions of the plain data in strew/layout.hpp and strew/terrain.hpp.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/lists.hpp"
#include "strew/error.hpp"
#include "strew/layout.hpp"
#include "strew/terrain.hpp"

namespace strew {

Point world_position(const Instances& instances, const Cluster& cluster, std::size_t index) {
  const Vec3& offset = instances.positions[index];
  return {cluster.origin.x + offset.x, cluster.origin.y + offset.y, cluster.origin.z + offset.z};
}

void append(Instances& instances, const Instances& batch) {
  for (Cluster cluster : batch.clusters) {
    cluster.first += instances.ids.size();
    instances.clusters.push_back(cluster);
  }
  extend(instances.positions, batch.positions);
  extend(instances.rotations, batch.rotations);
  extend(instances.scales, batch.scales);
  extend(instances.ids, batch.ids);
  extend(instances.keys, batch.keys);
  instances.attributes.resize(batch.attributes.size());
  for (std::size_t i = 0; i < batch.attributes.size(); ++i) {
    extend(instances.attributes[i], batch.attributes[i]);
  }
}

void replay(const Layout& layout, Sink& sink) {
  sink.begin(layout.info, {.instances = static_cast<double>(layout.instances.ids.size()),
                           .clusters = static_cast<double>(layout.instances.clusters.size())});
  sink.write(layout.instances);
  sink.finish();
}

namespace {

template <class Sample>
class ArrayRaster final : public Raster {
 public:
  static constexpr bool kFloat = std::is_floating_point_v<Sample>;

  ArrayRaster(std::span<const Sample> samples, int columns, int rows,
              std::shared_ptr<const void> owner)
      : Raster(
            {.columns = columns,
             .rows = rows,
             .full_scale = kFloat ? 1.0F : static_cast<float>(std::numeric_limits<Sample>::max()),
             .holds_metres = kFloat,
             .may_have_holes = kFloat}),
        samples_(samples),
        owner_(std::move(owner)) {
    if (columns < 1 || rows < 1 || samples.size() != static_cast<std::size_t>(columns) * rows) {
      throw Error(ErrorKind::usage, "raster",
                  fmt::format("{} samples do not make {} columns by {} rows", samples.size(),
                              columns, rows),
                  "pass exactly columns times rows samples");
    }
  }

  void read(const Window& window, float* values) const override {
    for (int row = 0; row < window.rows; ++row, values += window.columns) {
      const Sample* from =
          &samples_[static_cast<std::size_t>(window.row + row) * columns() + window.column];
      for (int column = 0; column < window.columns; ++column) {
        const auto value = static_cast<float>(from[column]);
        values[column] =
            !kFloat || std::isfinite(value) ? value : std::numeric_limits<float>::quiet_NaN();
      }
    }
  }

 private:
  std::span<const Sample> samples_;
  std::shared_ptr<const void> owner_;
};

}  // namespace

SharedRaster view_raster(std::span<const std::uint8_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner) {
  return std::make_shared<ArrayRaster<std::uint8_t>>(samples, columns, rows, std::move(owner));
}

SharedRaster view_raster(std::span<const std::uint16_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner) {
  return std::make_shared<ArrayRaster<std::uint16_t>>(samples, columns, rows, std::move(owner));
}

SharedRaster view_raster(std::span<const float> samples, int columns, int rows,
                         std::shared_ptr<const void> owner) {
  return std::make_shared<ArrayRaster<float>>(samples, columns, rows, std::move(owner));
}

TerrainFrame frame_of(const Terrain& terrain) {
  if (!terrain.heights) {
    throw Error(ErrorKind::usage, "terrain", "it has no heights", "give it a heightmap");
  }
  const Raster::Traits& raster = terrain.heights->traits();
  if (raster.columns < 2 || raster.rows < 2) {
    throw Error(ErrorKind::input, "terrain.heightmap",
                fmt::format("{} by {} samples span no ground", raster.columns, raster.rows),
                "use a heightmap of at least 2 by 2");
  }
  if (terrain.size && terrain.sample_spacing) {
    throw Error(ErrorKind::usage, "terrain.sample_spacing", "\"size\" already sets the spacing",
                "keep one of the two");
  }
  if (!terrain.height_range && !raster.holds_metres) {
    throw Error(ErrorKind::usage, "terrain", "an integer heightmap does not say how high it is",
                "add \"height_range\": [lowest, highest] in metres");
  }

  TerrainFrame frame;
  const MapPoint quads{raster.columns - 1.0, raster.rows - 1.0};
  frame.spacing = terrain.size ? MapPoint{terrain.size->x / quads.x, terrain.size->z / quads.z}
                               : terrain.sample_spacing.value_or(MapPoint{1, 1});
  const MapPoint size =
      terrain.size.value_or(MapPoint{frame.spacing.x * quads.x, frame.spacing.z * quads.z});
  frame.origin = terrain.origin;
  if (terrain.height_range) {
    frame.origin.y += terrain.height_range->min;
    frame.height_scale =
        (terrain.height_range->max - terrain.height_range->min) / raster.full_scale;
  }
  frame.triangulation = terrain.triangulation.value_or(Triangulation::main);
  frame.extent = {frame.origin.x, frame.origin.z, frame.origin.x + size.x, frame.origin.z + size.z};
  return frame;
}

}  // namespace strew
