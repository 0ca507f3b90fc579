#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <list>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "cluster/clusters.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "recipe/describe.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/error.hpp"
#include "strew/runtime.hpp"

namespace strew {
namespace {

// Small, so that a cell that needs a new block of another layer is hardly slower than the rest.
constexpr double kCandidatesInABlock = 1024;

void check_cells(MapPoint camera, double radius, double size) {
  constexpr double kSmallestCell = 0.01;
  constexpr double kMostCellsAcross = 4096;
  if (!(size >= kSmallestCell && size <= kFarthestPosition && radius >= 0 &&
        2 * radius / size <= kMostCellsAcross)) {
    throw Error(ErrorKind::usage, "cells",
                fmt::format("cells of {} m cannot be listed within {} m", size, radius),
                fmt::format("give a size of at least {} m, and a radius of 0 to {} cells",
                            kSmallestCell, kMostCellsAcross / 2));
  }
  if (!(std::abs(camera.x) + std::abs(camera.z) <= 10 * kFarthestPosition)) {
    throw Error(ErrorKind::usage, "camera",
                fmt::format("{},{} is far outside any world", camera.x, camera.z),
                "give its x and z in metres");
  }
}

// Calls `visit(column, values an instance)` with the same column of each set.
template <class Visit, class... Sets>
void for_each_column(const LayoutInfo& info, const Visit& visit, Sets&... sets) {
  visit(1, sets.positions...);
  visit(1, sets.rotations...);
  visit(1, sets.scales...);
  visit(1, sets.ids...);
  visit(1, sets.keys...);
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    visit(info.attributes[i].components, sets.attributes[i]...);
  }
}

// The part of `region` that has ground. Throws if the layer or the region makes no sense.
Box area_to_place(const CompiledScene& scene, std::size_t layer, const Region& region) {
  if (layer >= scene.layers.size()) {
    throw Error(ErrorKind::usage, "layer",
                fmt::format("there is no layer {} among {}", layer, scene.layers.size()),
                "get its index from Runtime::layer");
  }
  if (!(region.x0 <= region.x1 && region.z0 <= region.z1)) {
    throw Error(
        ErrorKind::usage, "region",
        fmt::format("{},{},{},{} is inside out", region.x0, region.z0, region.x1, region.z1),
        "give X0,Z0,X1,Z1 with X0 under X1 and Z0 under Z1");
  }
  return Box::of(region).cut_to(Box::of(scene.info.region));
}

// Leaves no instances, and keeps the memory.
void clear(const LayoutInfo& info, Instances& instances) {
  instances.clusters.clear();
  instances.attributes.resize(info.attributes.size());
  for_each_column(
      info, [](std::size_t, auto& column) { column.clear(); }, instances);
}

// The most instances that so many candidates on average can be expected to give. Room made for
// that, rather than for what a cell happens to hold, serves every cell of its size.
std::size_t most_instances(double candidates) {
  return static_cast<std::size_t>(candidates + 8 * std::sqrt(candidates)) + 16;
}

// Lets the columns hold `count` instances. Any that must grow at least doubles.
void make_room(const LayoutInfo& info, std::size_t count, Instances& instances) {
  constexpr std::size_t kFewClusters = 32;
  const auto grow = [&](std::size_t width, auto& column) {
    if (column.capacity() < count * width) {
      column.reserve(std::max(count * width, 2 * column.capacity()));
    }
  };
  instances.clusters.reserve(kFewClusters);
  instances.attributes.resize(info.attributes.size());
  for_each_column(info, grow, instances);
}

// Adds `count` instances of one of `from`'s clusters, after the first `skipped`, as a cluster.
void add_part(const LayoutInfo& info, const Instances& from, const Cluster& cluster,
              std::size_t skipped, std::size_t count, Instances& to) {
  make_room(info, to.ids.size() + count, to);
  Cluster& part = to.clusters.emplace_back(cluster);
  part.first = to.ids.size();
  part.count = count;
  const auto copy = [&](std::size_t width, const auto& source, auto& target) {
    const auto* first = source.data() + (cluster.first + skipped) * width;
    target.insert(target.end(), first, first + count * width);
  };
  for_each_column(info, copy, from, to);
  if (count < cluster.count) {
    set_lightmap_tiles(info, part, to);
  }
}

// One thread's memory for turning squares into clusters.
struct Placer {
  explicit Placer(PlacedCache& cache) : space(cache) {}

  // Replaces `out` with the clusters of one square.
  void place(const CompiledScene& scene, std::size_t layer, const Square& square, Instances& out) {
    const LayerPlan& plan = *scene.layers[layer];
    place_box(plan, square.box, space);
    if (const std::size_t count = space.rows().count(); count > 0) {
      make_room(scene.info, std::max(count, most_instances(square.candidates)), out);
    }
    make_clusters(plan, scene.info, static_cast<std::uint32_t>(layer), square, space.rows(),
                  space.scratch(), out);
  }

  Workspace space;
  Instances batch;  // For the caller's use.
};

// A job quarters a layer's squares until the pieces suit the budget. Any piece equals the whole, so
// where the cuts fall, which depends on the clock, changes no instance.

// A piece with this many candidates is never cut: its margins would cost more than was saved.
constexpr double kSmallestPiece = 256;
constexpr std::int64_t kShortestSide = 64;  // Units.
// A piece is cut to this share of a call's time, and starts only if twice its forecast is left.
constexpr double kShareOfACall = 0.25;
constexpr double kCaution = 2;
constexpr double kFirstPace = 1;  // Microseconds a candidate: slower than any ordinary layer.

using Clock = std::chrono::steady_clock;

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

}  // namespace

struct Runtime::State {
  State(Scene to_place, std::size_t cache_bytes)
      : scene(std::move(to_place)), cache(cache_bytes, kCandidatesInABlock) {
    cache.allocate_all();
  }

  Scene scene;
  PlacedCache cache;
  std::mutex mutex;
  std::list<Placer> idle;  // The one used last comes first, since it is the warmest.
};

void cells_around(MapPoint camera, double radius, double size, std::vector<NearCell>& cells) {
  check_cells(camera, radius, size);
  const auto cell_of = [&](double at) { return static_cast<std::int64_t>(std::floor(at / size)); };
  const auto edge = [&](std::int64_t cell) { return static_cast<double>(cell) * size; };
  // As many as any position of the camera can give.
  const auto across = static_cast<std::size_t>(2 * radius / size) + 3;
  cells.clear();
  cells.reserve(across * across);
  // A further cell on each side covers the rounding of the division.
  for (auto z = cell_of(camera.z - radius) - 1; z <= cell_of(camera.z + radius) + 1; ++z) {
    for (auto x = cell_of(camera.x - radius) - 1; x <= cell_of(camera.x + radius) + 1; ++x) {
      const Region region{edge(x), edge(z), edge(x + 1), edge(z + 1)};
      const double dx = std::clamp(camera.x, region.x0, region.x1) - camera.x;
      const double dz = std::clamp(camera.z, region.z0, region.z1) - camera.z;
      if (const double distance = std::sqrt(dx * dx + dz * dz); distance <= radius) {
        cells.push_back({x, z, region, distance});
      }
    }
  }
  std::sort(cells.begin(), cells.end(), [](const NearCell& a, const NearCell& b) {
    return std::tie(a.distance, a.z, a.x) < std::tie(b.distance, b.z, b.x);
  });
}

Runtime::Runtime(Scene scene, std::size_t cache_bytes)
    : state_(std::make_shared<State>(std::move(scene), cache_bytes)) {
  CompiledScene::of(state_->scene).require_settled();
}

const Scene& Runtime::scene() const { return state_->scene; }

std::size_t Runtime::layer(const std::string& name) const {
  return CompiledScene::of(scene()).layer_index(name, scene().recipe().origin.file);
}

void Runtime::place(std::size_t layer, const Region& region, Instances& out) const {
  const CompiledScene& compiled = CompiledScene::of(scene());
  const Box area = area_to_place(compiled, layer, region);
  // A list, since moving a node between lists allocates nothing.
  std::list<Placer> borrowed;
  if (const std::lock_guard lock(state_->mutex); !state_->idle.empty()) {
    borrowed.splice(borrowed.begin(), state_->idle, state_->idle.begin());
  }
  Placer& placer = borrowed.empty() ? borrowed.emplace_back(state_->cache) : borrowed.front();

  clear(compiled.info, out);
  Squares squares = squares_to_run(*compiled.layers[layer], area);
  while (const std::optional<Square> square = squares.next()) {
    if (out.ids.empty()) {
      placer.place(compiled, layer, *square, out);
      continue;
    }
    placer.place(compiled, layer, *square, placer.batch);
    for (const Cluster& cluster : placer.batch.clusters) {
      add_part(compiled.info, placer.batch, cluster, 0, cluster.count, out);
    }
  }

  const std::lock_guard lock(state_->mutex);
  state_->idle.splice(state_->idle.begin(), borrowed);
}

class ScatterJob::State {
 public:
  explicit State(const Runtime& runtime)
      : runtime_(runtime),
        scene_(CompiledScene::of(runtime.scene())),
        placer_(runtime.state_->cache),
        paces_(scene_.layers.size(), kFirstPace) {
    constexpr std::size_t kDeepestStack = 128;
    pieces_.reserve(kDeepestStack);
  }

  void start(std::size_t layer, const Region& region) {
    const Box area = area_to_place(scene_, layer, region);
    layer_ = layer;
    squares_.emplace(plan(), area);
    pieces_.clear();
    clear(scene_.info, placer_.batch);
    next_cluster_ = given_ = 0;
    expected_ = estimate_candidates(plan(), area);
    tried_ = 0;
    refill();
  }

  void resume(const Budget& budget, Instances& out) {
    if (budget.instances == 0 || !(budget.microseconds >= 0)) {
      throw Error(ErrorKind::usage, "budget", "it allows no work, so the job would never end",
                  "allow at least one instance, and no negative time");
    }
    const Clock::time_point start = Clock::now();
    const auto allowed = static_cast<double>(budget.instances);
    clear(scene_.info, out);
    const std::size_t room = most_instances(std::min(expected_, kCandidatesInASquare));
    make_room(scene_.info, std::min(budget.instances, room), out);
    give(budget.instances, out);
    double tried = 0;
    for (bool first = true; !pieces_.empty() && out.ids.size() < budget.instances; first = false) {
      const double pace = paces_[layer_];
      cut_next(std::min(allowed, kShareOfACall * budget.microseconds / pace));
      const double candidates = pieces_.back().candidates;
      const double forecast = pace * std::max(candidates, kSmallestPiece);
      if (!first && (tried + candidates > allowed ||
                     microseconds_since(start) + kCaution * forecast > budget.microseconds)) {
        break;
      }
      // Even a piece with next to no candidates takes some work.
      tried += std::max(candidates, kSmallestPiece / 4);
      place_next(budget.instances, out);
    }
  }

  [[nodiscard]] bool done() const {
    return pieces_.empty() && next_cluster_ == placer_.batch.clusters.size();
  }

  [[nodiscard]] double progress() const {
    return pieces_.empty() || tried_ >= expected_ ? 1 : tried_ / expected_;
  }

 private:
  [[nodiscard]] const LayerPlan& plan() const { return *scene_.layers[layer_]; }

  void refill() {
    if (pieces_.empty()) {
      if (const std::optional<Square> square = squares_->next()) {
        pieces_.push_back(*square);
      }
    }
  }

  // Quarters the next piece until it has at most `most` candidates, or is as small as any.
  void cut_next(double most) {
    while (pieces_.back().candidates > std::max(most, kSmallestPiece) &&
           pieces_.back().whole.x1 - pieces_.back().whole.x0 > kShortestSide) {
      const Square piece = pieces_.back();
      pieces_.pop_back();
      const std::int64_t half = (piece.whole.x1 - piece.whole.x0) / 2;
      for (const std::int64_t z : {piece.whole.z0 + half, piece.whole.z0}) {
        for (const std::int64_t x : {piece.whole.x0 + half, piece.whole.x0}) {
          const Box whole{x, z, x + half, z + half};
          if (const Box box = whole.cut_to(piece.box); !box.empty()) {
            pieces_.push_back({whole, box, piece.candidates * box.area() / piece.box.area()});
          }
        }
      }
    }
  }

  void place_next(std::size_t most, Instances& out) {
    const Clock::time_point start = Clock::now();
    const Square piece = pieces_.back();
    placer_.place(scene_, layer_, piece, placer_.batch);
    pieces_.pop_back();
    tried_ += piece.candidates;
    next_cluster_ = given_ = 0;
    give(most, out);
    refill();
    // Bad news counts at once and good news slowly. Bare ground says nothing of the next piece.
    const double measured = microseconds_since(start) / std::max(piece.candidates, kSmallestPiece);
    double& pace = paces_[layer_];
    if (measured > pace) {
      pace = measured;
    } else if (!placer_.batch.ids.empty()) {
      pace += (measured - pace) / 4;
    }
  }

  // Moves placed instances to `out` until it holds `most`.
  void give(std::size_t most, Instances& out) {
    const Instances& placed = placer_.batch;
    while (next_cluster_ < placed.clusters.size() && out.ids.size() < most) {
      const Cluster& cluster = placed.clusters[next_cluster_];
      const std::size_t count = std::min(cluster.count - given_, most - out.ids.size());
      add_part(scene_.info, placed, cluster, given_, count, out);
      given_ += count;
      if (given_ == cluster.count) {
        ++next_cluster_;
        given_ = 0;
      }
    }
  }

  Runtime runtime_;  // Keeps the scene and the cache alive.
  const CompiledScene& scene_;
  Placer placer_;
  std::vector<double> paces_;  // Microseconds a candidate, by layer.

  std::size_t layer_ = 0;
  std::optional<Squares> squares_;
  std::vector<Square> pieces_;    // The next is last. Empty only when all are placed.
  std::size_t next_cluster_ = 0;  // The first of the placer's batch that is not all given out.
  std::size_t given_ = 0;         // Of that cluster.
  double expected_ = 0, tried_ = 0;
};

ScatterJob::ScatterJob(const Runtime& runtime) : state_(std::make_unique<State>(runtime)) {}
ScatterJob::ScatterJob(ScatterJob&&) noexcept = default;
ScatterJob& ScatterJob::operator=(ScatterJob&&) noexcept = default;
ScatterJob::~ScatterJob() = default;

void ScatterJob::start(std::size_t layer, const Region& region) { state_->start(layer, region); }

void ScatterJob::resume(const Budget& budget, Instances& out) { state_->resume(budget, out); }

bool ScatterJob::done() const { return state_->done(); }

double ScatterJob::progress() const { return state_->progress(); }

namespace {

Point unit(const Point& a) { return a * (1 / length(a)); }

// A cluster's bounds, relative to the eye.
struct Block {
  Point low, high;
};

Block block_of(const Cluster& cluster, const Point& eye) {
  const Point origin = cluster.origin - eye;
  const auto& [min, max] = cluster.bounds;
  return {origin + to_point(min), origin + to_point(max)};
}

double distance_to(const Block& block) {
  const auto gap = [](double low, double high) { return std::max({low, -high, 0.0}); };
  const Point nearest{gap(block.low.x, block.high.x), gap(block.low.y, block.high.y),
                      gap(block.low.z, block.high.z)};
  return length(nearest);
}

bool hides(const HalfSpace& side, const Block& block) {
  const Point deepest{side.normal.x > 0 ? block.high.x : block.low.x,
                      side.normal.y > 0 ? block.high.y : block.low.y,
                      side.normal.z > 0 ? block.high.z : block.low.z};
  return dot(side.normal, deepest) + side.offset < 0;
}

void require(bool holds, const char* problem, const char* fix) {
  if (!holds) {
    throw Error(ErrorKind::usage, "camera", problem, fix);
  }
}

}  // namespace

View view_of(const Camera& camera) {
  const Point forward = unit(camera.forward);
  const Point right = unit(cross(forward, camera.up));
  require(std::isfinite(dot(right, right)), "its forward and up are parallel, or have no length",
          "to look straight down, give an up such as (0, 0, -1)");
  require(camera.field_of_view > 0 && camera.field_of_view < 180 && camera.aspect > 0,
          "its picture has no area",
          "give a field of view between 0 and 180 degrees, and an aspect above 0");
  require(camera.depth.min < camera.depth.max, "its far plane is not beyond its near one",
          "give the depth as near, far");
  const Point up = cross(right, forward);
  const double half = camera.field_of_view / 2;
  const double slope = portable::sin_degrees(half) / portable::cos_degrees(half);
  const auto side = [&](const Point& inward, double spread) {
    return HalfSpace{unit(inward + forward * spread)};
  };
  return {camera.position,
          {side(right, slope * camera.aspect), side(right * -1, slope * camera.aspect),
           side(up, slope), side(up * -1, slope), HalfSpace{forward, -camera.depth.min},
           HalfSpace{forward * -1, camera.depth.max}}};
}

void visible_clusters(const LayoutInfo& info, const Instances& instances, const View& view,
                      std::vector<VisibleCluster>& visible, double quality) {
  visible.clear();
  for (std::size_t index = 0; index < instances.clusters.size(); ++index) {
    const Cluster& cluster = instances.clusters[index];
    const Block block = block_of(cluster, view.eye);
    if (std::any_of(view.sides.begin(), view.sides.end(),
                    [&](const HalfSpace& side) { return hides(side, block); })) {
      continue;
    }
    const AssetInfo& asset = info.layers.at(cluster.layer).assets.at(cluster.asset);
    const double distance = distance_to(block);
    if (fade_at(asset, distance) == 0) {
      continue;
    }
    if (const std::size_t count = count_at_quality(info, instances, cluster, quality); count > 0) {
      visible.push_back({index, count, lod_at(asset, distance), distance});
    }
  }
}

std::size_t count_at_quality(const LayoutInfo& info, const Instances& instances,
                             const Cluster& cluster, double quality) {
  if (quality >= 1 || info.layers.at(cluster.layer).gameplay) {
    return cluster.count;
  }
  const float* keys = instances.keys.data() + cluster.first;
  return static_cast<std::size_t>(std::lower_bound(keys, keys + cluster.count, quality) - keys);
}

std::size_t lod_at(const AssetInfo& asset, double distance) {
  const auto reached = [&](const LodInfo& lod) { return lod.distance <= distance; };
  return static_cast<std::size_t>(std::count_if(asset.lods.begin(), asset.lods.end(), reached));
}

float fade_at(const AssetInfo& asset, double distance) {
  if (asset.cull && distance >= asset.cull->max) {
    return 0;
  }
  if (!asset.cull || distance <= asset.cull->min) {
    return 1;
  }
  return static_cast<float>((asset.cull->max - distance) / (asset.cull->max - asset.cull->min));
}

// A k-d tree for each layer, whose nodes keep the box around their instances (Friedman, Bentley
// and Finkel, "An algorithm for finding best matches in logarithmic expected time", 1977).
namespace {

constexpr std::size_t kLeafSize = 32;

using Position = std::array<double, 3>;

struct Item {
  Position position;
  std::size_t cluster, index;
};

// A node's first child follows it.
struct Node {
  Position low, high;
  std::size_t first, end;  // Its items.
  std::size_t second = 0;  // Its other child; 0 in a leaf.
};

struct Tree {
  std::vector<Item> items;
  std::vector<Node> nodes;
};

void add_node(Tree& tree, std::size_t first, std::size_t end) {
  Item* items = tree.items.data();
  Node node{items[first].position, items[first].position, first, end};
  for (std::size_t i = first; i < end; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::min(node.low[axis], items[i].position[axis]);
      node.high[axis] = std::max(node.high[axis], items[i].position[axis]);
    }
  }
  const std::size_t own = tree.nodes.size();
  tree.nodes.push_back(node);
  if (end - first <= kLeafSize) {
    return;
  }
  const Position size{node.high[0] - node.low[0], node.high[1] - node.low[1],
                      node.high[2] - node.low[2]};
  const auto axis =
      static_cast<std::size_t>(std::max_element(size.begin(), size.end()) - size.begin());
  const std::size_t middle = first + (end - first) / 2;
  std::nth_element(items + first, items + middle, items + end, [&](const Item& a, const Item& b) {
    return a.position[axis] < b.position[axis];
  });
  add_node(tree, first, middle);
  tree.nodes[own].second = tree.nodes.size();
  add_node(tree, middle, end);
}

bool nearer(const Neighbour& a, const Neighbour& b) {
  return std::pair(a.distance, a.index) < std::pair(b.distance, b.index);
}

// Gathers the `most` nearest within `radius`. Once it has that many, they form a heap.
struct Search {
  Position centre;
  double radius;
  std::size_t most;
  const QueryOptions& options;
  std::vector<Neighbour>& found;

  [[nodiscard]] double distance_to(const Position& low, const Position& high) const {
    const auto gap = [&](std::size_t axis) {
      return std::max({low[axis] - centre[axis], centre[axis] - high[axis], 0.0});
    };
    const Position gaps{gap(0), options.on_map ? 0 : gap(1), gap(2)};
    return std::sqrt(gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2]);
  }

  void offer(const Neighbour& neighbour) {
    if (found.size() < most) {
      found.push_back(neighbour);
      if (found.size() < most) {
        return;
      }
      std::make_heap(found.begin(), found.end(), nearer);
    } else if (nearer(neighbour, found.front())) {
      std::pop_heap(found.begin(), found.end(), nearer);
      found.back() = neighbour;
      std::push_heap(found.begin(), found.end(), nearer);
    }
    radius = found.front().distance;
  }

  void visit(const Tree& tree, std::size_t index) {
    const Node& node = tree.nodes[index];
    if (node.second == 0) {
      for (std::size_t i = node.first; i < node.end; ++i) {
        const Item& item = tree.items[i];
        if (const double distance = distance_to(item.position, item.position); distance <= radius) {
          offer({item.cluster, item.index, distance});
        }
      }
      return;
    }
    const auto measured = [&](std::size_t child) {
      return std::pair(distance_to(tree.nodes[child].low, tree.nodes[child].high), child);
    };
    const auto first = measured(index + 1);
    const auto second = measured(node.second);
    for (const auto& [distance, child] : {std::min(first, second), std::max(first, second)}) {
      if (distance <= radius) {
        visit(tree, child);
      }
    }
  }

  void run(const std::map<std::size_t, Tree>& by_layer) {
    found.clear();
    for (const auto& [layer, tree] : by_layer) {
      if (most > 0 && options.layer.value_or(layer) == layer) {
        visit(tree, 0);
      }
    }
    std::sort(found.begin(), found.end(), nearer);
  }
};

}  // namespace

struct InstanceIndex::Trees {
  std::map<std::size_t, Tree> by_layer;
};

InstanceIndex::InstanceIndex(const Instances& instances) {
  auto trees = std::make_shared<Trees>();
  for (std::size_t index = 0; index < instances.clusters.size(); ++index) {
    const Cluster& cluster = instances.clusters[index];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(instances, cluster, i);
      trees->by_layer[cluster.layer].items.push_back({{at.x, at.y, at.z}, index, i});
    }
  }
  for (auto& [layer, tree] : trees->by_layer) {
    add_node(tree, 0, tree.items.size());
  }
  trees_ = std::move(trees);
}

void InstanceIndex::within(const Point& centre, double radius, std::vector<Neighbour>& found,
                           const QueryOptions& options) const {
  constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
  Search{{centre.x, centre.y, centre.z}, radius, kAll, options, found}.run(trees_->by_layer);
}

void InstanceIndex::nearest(const Point& centre, std::size_t count, std::vector<Neighbour>& found,
                            const QueryOptions& options) const {
  constexpr double kAnywhere = std::numeric_limits<double>::infinity();
  Search{{centre.x, centre.y, centre.z}, kAnywhere, count, options, found}.run(trees_->by_layer);
}

}  // namespace strew
