#include "audit/walk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

constexpr int kHeadings = 24;
constexpr double kUsualStops = 1000;
constexpr double kMostStops = 1e6;

// What a view is measured by.
enum Expense : std::size_t { kTriangles, kCalls };
constexpr std::array kExpenses{kTriangles, kCalls};
using Draw = std::array<std::uint64_t, 2>;

Draw draw_of(const Model& model) {
  Draw draw{};
  for (const Primitive& primitive : model.primitives) {
    draw[kTriangles] += primitive.indices.size() / 3;
    draw[kCalls] += primitive.indices.empty() ? 0 : 1;
  }
  return draw;
}

struct Stop {
  Point eye;
  Draw worst{};                  // Over all headings.
  std::array<int, 2> heading{};  // At which each is so.
};

class Walker {
 public:
  Walker(const Scene& scene, Scenery scenery, const CheckOptions& options, Warnings& warnings)
      : scene_(scene), options_(options), walk_(*options.walk), info_(std::move(scenery.info)) {
    all_.clusters = std::move(scenery.clusters);
    std::erase_if(all_.clusters, [&](const Cluster& cluster) {
      return !options.layers.empty() &&
             std::ranges::count(options.layers, info_.layers[cluster.layer].name) == 0;
    });
    for (LayerInfo& layer : info_.layers) {
      auto& draws = draws_.emplace_back();
      for (AssetInfo& asset : layer.assets) {
        draws.push_back(draws_of(layer, asset, warnings));
      }
    }
  }

  void walk() {
    if (!walk_.path.empty()) {
      visit(along_path());
      return;
    }
    const Region area = options_.region.value_or(scene_.info().region);
    const MapPoint size{area.x1 - area.x0, area.z1 - area.z0};
    const double step =
        walk_.step.value_or(std::max({std::sqrt(size.x * size.z / kUsualStops),
                                      size.x / kUsualStops, size.z / kUsualStops, 1.0}));
    const MapPoint counts{std::max(std::ceil(size.x / step), 1.0),
                          std::max(std::ceil(size.z / step), 1.0)};
    refuse_too_many_stops((counts.x + 1) * (counts.z + 1));
    // The edges too: a corner sees the most of what is never culled.
    std::vector<MapPoint> places;
    for (int row = 0; row <= counts.z; ++row) {
      for (int column = 0; column <= counts.x; ++column) {
        places.push_back({area.x0 + size.x * column / counts.x, area.z0 + size.z * row / counts.z});
      }
    }
    visit(places);
    for (double finer = step / 2; !walk_.step && finer >= std::max(step / 16, 0.5); finer /= 2) {
      visit(around_the_worst(finer, area));
    }
  }

  [[nodiscard]] const std::vector<Stop>& stops() const { return stops_; }

  // The worst first.
  [[nodiscard]] std::vector<const Stop*> ranked(Expense expense) const {
    std::vector<const Stop*> order;
    order.reserve(stops_.size());
    for (const Stop& stop : stops_) {
      order.push_back(&stop);
    }
    std::ranges::stable_sort(order, std::greater{},
                             [&](const Stop* stop) { return stop->worst[expense]; });
    return order;
  }

  [[nodiscard]] ViewCost cost_of(const Stop& stop, Expense expense) const {
    const Camera camera = camera_at(stop.eye, stop.heading[expense]);
    std::vector<VisibleCluster> visible;
    visible_clusters(info_, all_, view_of(camera), visible);
    ViewCost cost{camera.position, camera.forward};
    std::map<std::pair<std::uint32_t, std::uint32_t>, AssetCost> assets;
    for (const VisibleCluster& seen : visible) {
      const Cluster& cluster = all_.clusters[seen.cluster];
      const Draw draw = draw_for(cluster, seen);
      AssetCost& own = assets[{cluster.layer, cluster.asset}];
      own.instances += seen.count;
      own.triangles += draw[kTriangles];
      own.calls += draw[kCalls];
    }
    for (auto& [key, own] : assets) {
      own.layer = info_.layers[key.first].name;
      own.asset = info_.layers[key.first].assets[key.second].name;
      cost.instances += own.instances;
      cost.triangles += own.triangles;
      cost.calls += own.calls;
      cost.assets.push_back(std::move(own));
    }
    std::ranges::stable_sort(cost.assets, std::greater{}, &AssetCost::triangles);
    return cost;
  }

 private:
  // By level. A file that holds no models takes the recipe's, with their levels and cull.
  std::vector<Draw> draws_of(const LayerInfo& layer, AssetInfo& asset, Warnings& warnings) const {
    const LayerInfo* own_layer = find_named(scene_.info().layers, layer.name);
    const AssetInfo* own =
        own_layer == nullptr ? nullptr : find_named(own_layer->assets, asset.name);
    if (!asset.model && own != nullptr) {
      asset = *own;
    }
    if (!asset.model) {
      warnings.push_back(
          {fmt::format("the layout's layer \"{}\"", layer.name),
           fmt::format("\"{}\" has no model, so views count no triangles of it", asset.name),
           "give the recipe's layer an asset of that name"});
    }
    std::vector<Draw> draws{asset.model ? draw_of(*asset.model) : Draw{0, 1}};
    for (const LodInfo& lod : asset.lods) {
      draws.push_back(lod.model ? draw_of(*lod.model) : draws.back());
    }
    return draws;
  }

  [[nodiscard]] Draw draw_for(const Cluster& cluster, const VisibleCluster& seen) const {
    const Draw& one = draws_[cluster.layer][cluster.asset][seen.lod];
    return {one[kTriangles] * seen.count, one[kCalls]};
  }

  [[nodiscard]] Camera camera_at(const Point& eye, int heading) const {
    const double degrees = 360.0 * heading / kHeadings;
    return {.position = eye,
            .forward = {portable::sin_degrees(degrees), 0, -portable::cos_degrees(degrees)},
            .field_of_view = walk_.field_of_view,
            .aspect = walk_.aspect,
            .depth = {0, walk_.far_plane}};
  }

  static void refuse_too_many_stops(double count) {
    if (!(count <= kMostStops)) {
      throw Error(ErrorKind::usage, "step",
                  fmt::format("the camera would stop {:.3g} times, past the limit of {:.0f}", count,
                              kMostStops),
                  "give a longer step, or a smaller region");
    }
  }

  [[nodiscard]] std::vector<MapPoint> along_path() const {
    const std::vector<MapPoint>& path = walk_.path;
    double whole = 0;
    for (std::size_t i = 1; i < path.size(); ++i) {
      whole += length(path[i] - path[i - 1]);
    }
    const double step = walk_.step.value_or(std::max(whole / kUsualStops, 1.0));
    refuse_too_many_stops(whole / step);
    std::vector<MapPoint> places{path[0]};
    for (std::size_t i = 1; i < path.size(); ++i) {
      const double count = std::ceil(length(path[i] - path[i - 1]) / step);
      for (int k = 1; k <= count; ++k) {
        places.push_back(path[i - 1] + (path[i] - path[i - 1]) * (k / count));
      }
    }
    return places;
  }

  [[nodiscard]] std::vector<MapPoint> around_the_worst(double step, const Region& area) const {
    constexpr std::size_t kFollowed = 4;
    std::vector<MapPoint> places;
    for (const Expense expense : kExpenses) {
      std::vector<const Stop*> order = ranked(expense);
      order.resize(std::min(order.size(), kFollowed));
      for (const Stop* stop : order) {
        for (const double z : {-step, 0.0, step}) {
          for (const double x : {-step, 0.0, step}) {
            places.push_back({std::clamp(stop->eye.x + x, area.x0, area.x1),
                              std::clamp(stop->eye.z + z, area.z0, area.z1)});
          }
        }
      }
    }
    return places;
  }

  // Those of the places that are new, and have ground.
  void visit(const std::vector<MapPoint>& places) {
    const std::size_t first = stops_.size();
    const Region& map = scene_.info().region;
    for (const MapPoint& place : places) {
      // The far edges of the map are not part of it.
      const MapPoint at{place.x == map.x1 ? place.x - kPositionStep : place.x,
                        place.z == map.z1 ? place.z - kPositionStep : place.z};
      std::optional<GroundPoint> ground = scene_.ground_at(at);
      ground = ground ? ground : scene_.top_at(at);
      // To the millimetre, since a finer grid meets a coarser one only within rounding.
      if (ground && seen_.emplace(std::round(place.x * 1000), std::round(place.z * 1000)).second) {
        stops_.push_back({{place.x, ground->height + walk_.eye_height, place.z}});
      }
    }
    parallel_for(
        stops_.size() - first, options_.control,
        [&](std::size_t index, std::size_t /*worker*/) { look_round(stops_[first + index]); });
  }

  void look_round(Stop& stop) const {
    // A view with no sides leaves the clusters that are not culled, which are often few.
    std::vector<VisibleCluster> visible;
    visible_clusters(info_, all_, View{stop.eye}, visible);
    Instances in_range;
    in_range.clusters.reserve(visible.size());
    for (const VisibleCluster& seen : visible) {
      in_range.clusters.push_back(all_.clusters[seen.cluster]);
    }
    for (int heading = 0; heading < kHeadings; ++heading) {
      visible_clusters(info_, in_range, view_of(camera_at(stop.eye, heading)), visible);
      Draw sum{};
      for (const VisibleCluster& seen : visible) {
        const Draw draw = draw_for(in_range.clusters[seen.cluster], seen);
        sum = {sum[kTriangles] + draw[kTriangles], sum[kCalls] + draw[kCalls]};
      }
      for (const Expense expense : kExpenses) {
        if (sum[expense] > stop.worst[expense]) {
          stop.worst[expense] = sum[expense];
          stop.heading[expense] = heading;
        }
      }
    }
  }

  const Scene& scene_;
  const CheckOptions& options_;
  const WalkOptions& walk_;
  LayoutInfo info_;
  Instances all_;                                      // Clusters alone.
  std::vector<std::vector<std::vector<Draw>>> draws_;  // By layer, asset and level.
  std::vector<Stop> stops_;
  std::set<std::pair<double, double>> seen_;
};

// Where the camera can be; nothing for anywhere.
std::optional<Region> ground_walked(const CheckOptions& options) {
  std::optional<Region> area;
  for (const auto [x, z] : options.walk->path) {
    area = hull(area.value_or(Region{x, z, x, z}), {x, z, x, z});
  }
  return area ? area : options.region;
}

}  // namespace

void check_walk_options(const WalkOptions& walk) {
  const auto require = [](const char* name, double value, double least, double most) {
    if (!(value >= least && value <= most)) {
      throw Error(ErrorKind::usage, name, fmt::format("{} is out of range", value),
                  fmt::format("give {} to {}", least, most));
    }
  };
  require("step", walk.step.value_or(1), 0.01, 1e8);
  require("eye_height", walk.eye_height, 0, 1e5);
  require("fov", walk.field_of_view, 1, 179);
  require("aspect", walk.aspect, 0.01, 100);
  require("far", walk.far_plane, 0.01, 1e8);
  for (const auto [x, z] : walk.path) {
    require("path", x, -1e8, 1e8);
    require("path", z, -1e8, 1e8);
  }
}

Scenery scenery_of(const Scene& scene, const std::vector<std::string>& layers,
                   const CheckOptions& options) {
  struct ClusterSink final : Sink {
    void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
      scenery.info = info;
    }
    void write(const Instances& batch) override {
      scenery.clusters.insert(scenery.clusters.end(), batch.clusters.begin(), batch.clusters.end());
    }
    Scenery scenery;
  } sink;
  const std::optional<Region> walked = ground_walked(options);
  if (!walked) {
    scatter(scene, sink, {.layers = layers, .control = options.control});
    return std::move(sink.scenery);
  }
  // Each layer only as far as it is seen, so that run-time grass need not cover the world.
  Scenery all;
  for (const LayerInfo& layer : scene.info().layers) {
    double reach = 0;
    for (const AssetInfo& asset : layer.assets) {
      reach = std::max(reach, asset.cull ? asset.cull->max : 1e8);
    }
    // Clusters that are in range go on past it, and so do a view's corners past its far plane.
    constexpr double kSlack = 256;
    const Region seen = grown(*walked, std::min(reach, 4 * options.walk->far_plane) + kSlack);
    const Region& map = scene.info().region;
    if ((!layers.empty() && std::ranges::count(layers, layer.name) == 0) ||
        !touch(grown(seen, -1), map) || !find_named(scene.recipe().layers, layer.name)->output) {
      continue;
    }
    const Region cut{std::max(seen.x0, map.x0), std::max(seen.z0, map.z0),
                     std::min(seen.x1, map.x1), std::min(seen.z1, map.z1)};
    sink.scenery = {};
    scatter(scene, sink, {.region = cut, .layers = {layer.name}, .control = options.control});
    for (Cluster cluster : sink.scenery.clusters) {
      const LayerInfo& own = sink.scenery.info.layers[cluster.layer];
      cluster.layer = static_cast<std::uint32_t>(index_named(all.info.layers, own.name));
      if (cluster.layer == all.info.layers.size()) {
        all.info.layers.push_back(own);
      }
      all.clusters.push_back(cluster);
    }
  }
  return all;
}

void walk_over(const Scene& scene, Scenery scenery, const CheckOptions& options,
               CheckReport& report) {
  for (const LayerInfo& layer : scene.info().layers) {
    if (layer.runtime && options.layers.empty() && !options.region &&
        find_named(scenery.info.layers, layer.name) == nullptr) {
      report.warnings.push_back({fmt::format("layer \"{}\"", layer.name),
                                 "it is placed at run time, so the views lack it",
                                 "to count it, check the recipe alone with a --region"});
    }
  }
  Walker walker(scene, std::move(scenery), options, report.warnings);
  walker.walk();
  if (walker.stops().empty()) {
    throw Error(ErrorKind::usage, options.walk->path.empty() ? "region" : "path",
                "the camera finds no ground to stand on there",
                "give places on the terrain, or a shorter step");
  }
  WalkReport& walk = report.walk.emplace();
  walk.stops = walker.stops().size();
  walk.views = walk.stops * kHeadings;
  for (const Expense expense : kExpenses) {
    const std::vector<const Stop*> order = walker.ranked(expense);
    (expense == kTriangles ? walk.most_triangles : walk.most_calls) =
        walker.cost_of(*order[0], expense);
    const std::optional<std::uint64_t> budget =
        expense == kTriangles ? options.walk->triangle_budget : options.walk->call_budget;
    if (!budget || std::ranges::count(options.skip, Fault::over_budget) > 0) {
      continue;
    }
    for (std::size_t i = 0; i < order.size() && order[i]->worst[expense] > *budget; ++i) {
      const std::uint64_t used = order[i]->worst[expense];
      ++report.counts[static_cast<std::size_t>(Fault::over_budget)];
      if (i < options.list) {
        report.findings.push_back(
            {.fault = Fault::over_budget,
             .problem = fmt::format("{} {} in view, over the budget of {}", used,
                                    expense == kTriangles ? "triangles" : "draw calls", *budget),
             .excess = static_cast<double>(used - *budget),
             .view = walker.cost_of(*order[i], expense)});
      }
    }
  }
}

}  // namespace strew
