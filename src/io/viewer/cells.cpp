#include "io/viewer/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/layout/native.hpp"

namespace strew::viewer {
namespace {

constexpr double kCellMetres = 256;
constexpr float kTallestTrodden = 2;       // Metres, as in bindings/viewer/plant.glsl.
constexpr std::size_t kFullFile = 30'000;  // Instances.
constexpr std::size_t kMostHeld = 1'000'000;
constexpr std::size_t kMostPlaces = 500'000;

Point operator+(const Point& origin, const Vec3& offset) {
  return {origin.x + offset.x, origin.y + offset.y, origin.z + offset.z};
}

MapPoint centre_of(const Cluster& cluster) {
  const auto& [min, max] = cluster.bounds;
  return {cluster.origin.x + (min.x + max.x) / 2, cluster.origin.z + (min.z + max.z) / 2};
}

Instances cluster_alone(const Instances& batch, const Cluster& cluster, const LayoutInfo& info) {
  const auto cut = [&](const auto& column, std::size_t width = 1) {
    const auto* first = column.data() + cluster.first * width;
    return std::vector(first, first + cluster.count * width);
  };
  Instances alone{{cluster},         cut(batch.positions), cut(batch.rotations),
                  cut(batch.scales), cut(batch.ids),       cut(batch.keys)};
  alone.clusters[0].first = 0;
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    alone.attributes.push_back(cut(batch.attributes[i], info.attributes[i].components));
  }
  return alone;
}

}  // namespace

void Cells::begin(const LayoutInfo& info, const Estimate& /*estimate*/) {
  info_ = info;
  meadow_ = {(info.region.x0 + info.region.x1) / 2, (info.region.z0 + info.region.z1) / 2};
}

void Cells::survey(const Instances& batch, const Cluster& cluster) {
  for (std::size_t i = 0; i < cluster.count; ++i) {
    if ((instances_ + i) % place_step_ == 0) {
      places_.push_back(world_position(batch, cluster, cluster.first + i));
    }
  }
  instances_ += cluster.count;
  if (places_.size() > kMostPlaces) {
    for (std::size_t i = 0; i < places_.size() / 2; ++i) {
      places_[i] = places_[2 * i];
    }
    places_.resize(places_.size() / 2);
    place_step_ *= 2;
  }

  // A few close instances are no meadow, so a cluster counts as at least as wide as the walk.
  constexpr double kWalk = 12;
  const auto& [min, max] = cluster.bounds;
  const double area =
      std::max<double>(max.x - min.x, kWalk) * std::max<double>(max.z - min.z, kWalk);
  const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
  const bool low = asset.bounds.max.y * batch.scales[cluster.first].y <= kTallestTrodden;
  const double score = static_cast<double>(cluster.count) / area * (low ? 1 : 1e-3);
  if (score > meadow_score_) {
    meadow_score_ = score;
    meadow_ = centre_of(cluster);
  }
}

void Cells::write(const Instances& batch) {
  for (const Cluster& cluster : batch.clusters) {
    survey(batch, cluster);
    const MapPoint centre = centre_of(cluster);
    Instances& cell = waiting_[{cluster.layer, std::floor(centre.z / kCellMetres),
                                std::floor(centre.x / kCellMetres)}];
    append(cell, cluster_alone(batch, cluster, info_));
    held_ += cluster.count;
    if (cell.positions.size() >= kFullFile) {
      flush(cell);
    }
  }
  if (held_ > kMostHeld) {
    finish();
  }
}

void Cells::finish() {
  for (auto& [place, cell] : waiting_) {
    flush(cell);
  }
  waiting_.clear();
}

void Cells::flush(Instances& cell) {
  if (cell.clusters.empty()) {
    return;
  }
  const Point inside = world_position(cell, cell.clusters[0], 0);
  File file{fmt::format("cells/{}.strew", files_.size()), cell.clusters[0].layer,
            cell.positions.size(), inside, inside};
  for (const Cluster& cluster : cell.clusters) {
    const Point min = cluster.origin + cluster.bounds.min;
    const Point max = cluster.origin + cluster.bounds.max;
    file.min = {std::min(file.min.x, min.x), std::min(file.min.y, min.y),
                std::min(file.min.z, min.z)};
    file.max = {std::max(file.max.x, max.x), std::max(file.max.y, max.y),
                std::max(file.max.z, max.z)};
  }
  const std::unique_ptr<Sink> sink = open_native_layout(draft_.add(file.name));
  sink->begin(info_, {});
  sink->write(cell);
  sink->finish();
  held_ -= file.instances;
  files_.push_back(std::move(file));
  cell = {};
}

void Cells::describe(JsonWriter& json) const {
  json.begin_array();
  for (const File& file : files_) {
    json.begin_object().member("url", file.name).member("instances", file.instances);
    json.key("layers").begin_array().value(file.layer).end_array();
    json.key("bounds").numbers(
        {file.min.x, file.min.y, file.min.z, file.max.x, file.max.y, file.max.z});
    json.end_object();
  }
  json.end_array();
}

}  // namespace strew::viewer
