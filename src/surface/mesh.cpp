#include "surface/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "base/buffer.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/rtree.hpp"
#include "math/transform.hpp"
#include "recipe/describe.hpp"
#include "strew/error.hpp"
#include "strew/scatter.hpp"

namespace strew {

std::array<double, 16> matrix_of(const Surface& surface) {
  const auto turn = [](double& from, double& toward, double degrees) {
    const double sine = portable::sin_degrees(degrees);
    const double cosine = portable::cos_degrees(degrees);
    const double turned = from * cosine - toward * sine;
    toward = from * sine + toward * cosine;
    from = turned;
  };
  Point x{surface.scale.x, 0, 0};
  Point y{0, surface.scale.y, 0};
  Point z{0, 0, surface.scale.z};
  for (Point* axis : {&x, &y, &z}) {
    turn(axis->x, axis->y, surface.rotation.z);
    turn(axis->y, axis->z, surface.rotation.x);
    turn(axis->z, axis->x, surface.rotation.y);
  }
  const Point& at = surface.position;
  return {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1};
}

namespace surface {
namespace {

constexpr std::size_t kMostTriangles = 1'000'000'000;

// Which vertices its triangles use: a primitive may share a larger array with others.
std::vector<std::uint8_t> used_vertices(const Primitive& primitive, const std::string& place) {
  const std::size_t count = primitive.positions.size();
  std::vector<std::uint8_t> used(count + 1);
  std::uint8_t* marks = used.data();
  for (const std::uint32_t index : primitive.indices) {
    marks[std::min<std::size_t>(index, count)] = 1;
  }
  if (used[count] != 0 || primitive.indices.size() % 3 != 0) {
    throw Error(ErrorKind::usage, place, "the model's triangles are not well formed",
                "give three indices a triangle, each below the number of positions");
  }
  return used;
}

// The model's own origin, unless it was drawn far from that.
Point origin_of(const Surface& surface, const Volume& volume) {
  constexpr double kStep = 4096;
  Point middle = (volume.min + volume.max) * 0.5;
  if (length(volume.max - volume.min) > 8 * kStep) {
    // Floats cannot hold all of it well, so a stray triangle must not draw the origin from the
    // rest.
    const Transform transform = to_transform(matrix_of(surface));
    std::vector<Point> corners;
    for (const Primitive& primitive : surface.model->primitives) {
      for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
        corners.push_back(
            transform_point(transform, to_point(primitive.positions[primitive.indices[i]])));
      }
    }
    const auto median = corners.begin() + std::ssize(corners) / 2;
    for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
      std::nth_element(corners.begin(), median, corners.end(),
                       [&](const Point& a, const Point& b) { return a.*axis < b.*axis; });
      middle.*axis = (*median).*axis;
    }
  }
  const auto near = [&](double Point::*axis) {
    const double position = surface.position.*axis;
    return std::floor(position) + std::floor((middle.*axis - position) / kStep + 0.5) * kStep;
  };
  return {near(&Point::x), near(&Point::y), near(&Point::z)};
}

}  // namespace

const VertexAttribute* colors_of(const Primitive& primitive) {
  for (const VertexAttribute& attribute : primitive.attributes) {
    if (attribute.name == "COLOR_0" && attribute.components >= 3 &&
        attribute.values.size() == primitive.positions.size() * attribute.components) {
      return &attribute;
    }
  }
  return nullptr;
}

std::string_view material_name(const Model& model, const Primitive& primitive) {
  const auto index = static_cast<std::size_t>(primitive.material);
  return index < model.materials.size() ? model.materials[index].name : std::string_view();
}

Volume volume_of(const Surface& surface, const std::string& place) {
  const Transform transform = to_transform(matrix_of(surface));
  Point low{kEndless, kEndless, kEndless};
  Point high = low * -1;
  std::size_t triangles = 0;
  for (const Primitive& primitive : surface.model->primitives) {
    triangles += primitive.indices.size() / 3;
    const std::vector<std::uint8_t> used = used_vertices(primitive, place);
    for (std::size_t i = 0; i < primitive.positions.size(); ++i) {
      if (used[i] == 0) {
        continue;
      }
      const Point p = transform_point(transform, to_point(primitive.positions[i]));
      if (!(std::abs(p.x) <= kFarthestPosition && std::abs(p.z) <= kFarthestPosition &&
            std::abs(p.y) <= kFarthestHeight)) {
        throw Error(ErrorKind::usage, place,
                    fmt::format("a vertex lies at {:g}, {:g}, {:g}", p.x, p.y, p.z),
                    fmt::format("keep it within {:g} m of zero on the map and {:g} m in height, "
                                "with \"position\" or \"scale\"",
                                kFarthestPosition, kFarthestHeight));
      }
      low = min_each(low, p);
      high = max_each(high, p);
    }
  }
  if (triangles == 0 || triangles > kMostTriangles) {
    throw Error(ErrorKind::usage, place, fmt::format("the model has {} triangles", triangles),
                fmt::format("give a mesh of 1 to {}", kMostTriangles));
  }
  return {low, high};
}

Mesh::Mesh(std::string name, const Surface& surface, const std::string& place, double lowest_trace,
           std::size_t threads)
    : name_(std::move(name)),
      blocks_all_(surface.blocks.value_or(false)),
      model_(surface.model),
      volume_(volume_of(surface, place)),
      extent_{units_nearest(volume_.min.x), units_nearest(volume_.min.z),
              units_nearest(volume_.max.x) + 1, units_nearest(volume_.max.z) + 1} {
  origin_ = origin_of(surface, volume_);
  starts_.push_back({0, 0});
  for (const Primitive& one : model_->primitives) {
    starts_.push_back({static_cast<std::uint32_t>(starts_.back().triangle + one.indices.size() / 3),
                       static_cast<std::uint32_t>(starts_.back().vertex + one.positions.size())});
  }
  triangles_.count = starts_.back().triangle;
  place_vertices(surface);
  join_indices(surface.scale.x * surface.scale.y * surface.scale.z < 0);
  tree_ = tree_of(triangles_, threads);
  if (lowest_trace < volume_.max.y) {
    find_shells();
  }
}

void Mesh::place_vertices(const Surface& surface) {
  const std::vector<Primitive>& primitives = model_->primitives;
  const std::array<double, 16> matrix = matrix_of(surface);
  if (primitives.size() == 1 && matrix == matrix_of({.position = origin_})) {
    triangles_.vertices = primitives[0].positions.data();
    return;
  }
  Transform transform = to_transform(matrix);
  transform.translation() -= to_eigen(origin_);
  placed_vertices_ = with_room_for<Vec3>(starts_.back().vertex);
  for (const Primitive& primitive : primitives) {
    for (const Vec3& position : primitive.positions) {
      placed_vertices_.push_back(to_vec3(transform_point(transform, to_point(position))));
    }
  }
  triangles_.vertices = placed_vertices_.data();
}

void Mesh::join_indices(bool mirrored) {
  const std::vector<Primitive>& primitives = model_->primitives;
  if (primitives.size() == 1 && !mirrored) {
    triangles_.indices = primitives[0].indices.data();
    return;
  }
  joined_indices_ = with_room_for<std::uint32_t>(3 * std::size_t{triangles_.count});
  joined_indices_.resize(3 * std::size_t{triangles_.count});
  std::uint32_t* index = joined_indices_.data();
  triangles_.indices = index;
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    const std::vector<std::uint32_t>& own = primitives[i].indices;
    for (std::size_t first = 0; first < own.size(); first += 3) {
      *index++ = starts_[i].vertex + own[first];
      *index++ = starts_[i].vertex + own[first + (mirrored ? 2 : 1)];
      *index++ = starts_[i].vertex + own[first + (mirrored ? 1 : 2)];
    }
  }
}

Mesh::Source Mesh::source_of(std::uint32_t triangle) const {
  const auto after = std::upper_bound(
      starts_.begin(), starts_.end(), triangle,
      [](std::uint32_t number, const Start& start) { return number < start.triangle; });
  const std::uint32_t base = (after - 1)->vertex;
  const std::uint32_t* index = triangles_.indices + 3 * std::size_t{triangle};
  return {static_cast<std::size_t>(after - starts_.begin() - 1),
          {index[0] - base, index[1] - base, index[2] - base}};
}

double Mesh::area_over(const Box& box) const {
  const auto [x0, z0, x1, z1] = box.region();
  return area_over(tree_.nodes[0],
                   {x0 - origin_.x, z0 - origin_.z, x1 - origin_.x, z1 - origin_.z});
}

double Mesh::area_over(const Node& node, const Region& local) const {
  constexpr float kSolidSide = 64;  // A node no wider than this many metres is taken to be full.
  const auto shared = [&](const Bounds& box) {
    return std::max(std::min<double>(box.max.x, local.x1) - std::max<double>(box.min.x, local.x0),
                    0.0) *
           std::max(std::min<double>(box.max.z, local.z1) - std::max<double>(box.min.z, local.z0),
                    0.0);
  };
  const double most = shared(node.bounds);
  const Vec3 size = node.bounds.max - node.bounds.min;
  if (most == 0 || std::max(size.x, size.z) <= kSolidSide) {
    return most;
  }
  double sum = 0;
  for (std::uint32_t i = 0; i < node.count && sum < most; ++i) {
    const std::uint32_t triangle = node.leaf() ? tree_.triangle_in(node, i) : kNoTriangle;
    sum += node.leaf() ? std::min(shared(triangles_.bounds_of(triangle)),
                                  std::abs(normal_of(corners(triangle, origin_)).y) / 2)
                       : area_over(tree_.nodes[node.first + i], local);
  }
  return std::min(sum, most);
}

std::uint64_t Mesh::digest(const Box& box) const {
  // In the model's order, which settles ties, and not the tree's, which a distant edit can change.
  std::vector<std::uint32_t> found;
  find(column_over(box), [&](std::uint32_t triangle) {
    found.push_back(triangle);
    return false;
  });
  std::sort(found.begin(), found.end());
  std::uint64_t hash = 0;
  const auto add = [&](double value) {
    hash = mix64(hash + std::bit_cast<std::uint64_t>(value)) + 1;
  };
  std::map<std::uint32_t, double> shells;  // Numbered as they are met: a far edit can join two.
  for (const std::uint32_t triangle : found) {
    if (!shells_.empty()) {
      add(shells.emplace(shell_of(triangle), static_cast<double>(shells.size())).first->second);
    }
    const Source source = source_of(triangle);
    const Primitive& primitive = model_->primitives[source.primitive];
    const VertexAttribute* colors = colors_of(primitive);
    hash = hash_text(hash, material_name(*model_, primitive));
    for (const Point& corner : corners(triangle, {})) {
      add(corner.x);
      add(corner.y);
      add(corner.z);
    }
    for (int channel = 0; colors != nullptr && channel < colors->components; ++channel) {
      for (const std::size_t vertex : source.vertices) {
        add(colors->values[vertex * colors->components + channel]);
      }
    }
  }
  return hash;
}

}  // namespace surface
}  // namespace strew

// Builds the quadtree over a mesh's triangles by sorting their Morton codes, after Lauterbach et
// al., "Fast BVH Construction on GPUs" (2009).
//
// Most models list neighbouring triangles together, so a run of them makes a leaf as it stands and
// only the runs need sorting. The triangles of a run that is scattered are sorted one by one, into
// a branch of their own.
namespace strew::surface {
namespace {

constexpr std::uint32_t kRunLength = 8;
constexpr unsigned kKeyBits = 11;  // Along each axis.
constexpr std::uint32_t kSide = 1U << kKeyBits;

// It holds nothing if its box is much wider or larger, on the map, than its triangles' boxes are.
Node run_from(const Triangles& triangles, std::uint32_t first) {
  const std::uint32_t count = std::min(kRunLength, triangles.count - first);
  Bounds all{triangles.vertex(first, 0), triangles.vertex(first, 0)};
  float sides = 0;
  float area = 0;
  for (std::uint32_t i = first; i < first + count; ++i) {
    const Bounds own = triangles.bounds_of(i);
    sides += (own.max.x - own.min.x) + (own.max.z - own.min.z);
    area += (own.max.x - own.min.x) * (own.max.z - own.min.z);
    all = hull(all, own);
    // Giving up early spares a shuffled model most of its waits for memory.
    if (i == first + 1 && (all.max.x - all.min.x) + (all.max.z - all.min.z) > kRunLength * sides) {
      return {all, first, 0, Node::Holds::run};
    }
  }
  const float width = all.max.x - all.min.x;
  const float length = all.max.z - all.min.z;
  const bool compact = width + length <= sides && width * length <= 2 * area;
  return {all, first, static_cast<std::uint16_t>(compact ? count : 0), Node::Holds::run};
}

// Calls `work` with each number below `count`, on several threads if there are many.
template <class Work>
void for_each_below(std::size_t count, std::size_t threads, const Work& work) {
  constexpr std::size_t kInAJob = 16384;
  const Control control{.threads = static_cast<int>(threads)};
  parallel_for((count + kInAJob - 1) / kInAJob, control, [&](std::size_t job, std::size_t) {
    for (std::size_t i = job * kInAJob, end = std::min(i + kInAJob, count); i < end; ++i) {
      work(i);
    }
  });
}

template <class T, class Make>
std::vector<T> each_made(std::size_t count, std::size_t threads, const Make& make) {
  std::vector<T> values = with_room_for<T>(count);
  values.resize(count);
  for_each_below(count, threads, [&](std::size_t i) { values[i] = make(i); });
  return values;
}

// A run or a triangle.
struct Item {
  float x, z;  // Of its centre.
  std::uint32_t number;
  std::uint32_t key = 0;
};

Item item_of(const Bounds& box, std::uint32_t number) {
  return {(box.min.x + box.max.x) / 2, (box.min.z + box.max.z) / 2, number};
}

// By Morton codes within the square around them, so that a quadrant's items come together.
void sort_by_place(std::span<Item> items) {
  float x0 = items[0].x;
  float z0 = items[0].z;
  float x1 = x0;
  float z1 = z0;
  for (const Item& item : items) {
    x0 = std::min(x0, item.x);
    z0 = std::min(z0, item.z);
    x1 = std::max(x1, item.x);
    z1 = std::max(z1, item.z);
  }
  const float cells_a_metre = kSide / std::max({x1 - x0, z1 - z0, float{kPositionStep}});
  const auto cell = [&](float offset) {
    return std::min(static_cast<std::uint32_t>(offset * cells_a_metre), kSide - 1);
  };
  for (Item& item : items) {
    item.key = static_cast<std::uint32_t>(morton_code(cell(item.x - x0), cell(item.z - z0)));
  }
  if (items.size() < kSide / 8) {
    std::stable_sort(items.begin(), items.end(),
                     [](const Item& a, const Item& b) { return a.key < b.key; });
    return;
  }
  const auto sort_by_digit = [](std::span<const Item> from, std::span<Item> to, unsigned shift) {
    std::vector<std::uint32_t> next(kSide);
    for (const Item& item : from) {
      ++next[(item.key >> shift) % kSide];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Item& item : from) {
      to[next[(item.key >> shift) % kSide]++] = item;
    }
  };
  std::vector<Item> halfway = with_room_for<Item>(items.size());
  halfway.resize(items.size());
  sort_by_digit(items, halfway, 0);
  sort_by_digit(halfway, items, kKeyBits);
}

// Adds the nodes under a new one to `nodes`, without boxes. `gather` makes one node of up to `few`
// items.
template <class Gather>
Node branch_of(std::span<Item> items, std::size_t few, const Gather& gather,
               std::vector<Node>& nodes, bool stacked = false) {
  if (items.size() <= few) {
    return gather(items);
  }
  // Items of one cell get finer cells. Those that are at one place even so are shared out evenly.
  if (!stacked && items.front().key == items.back().key) {
    sort_by_place(items);
  }
  const std::uint32_t differing = items.front().key ^ items.back().key;
  const auto shift = static_cast<unsigned>(std::bit_width(differing | 1U) - 1) & ~1U;
  std::array<std::span<Item>, 4> quarters;
  std::uint16_t count = 0;
  for (std::span<Item> left = items; !left.empty(); ++count) {
    const auto in_quarter = [&](const Item& item) {
      return item.key >> shift == left[0].key >> shift;
    };
    const std::size_t size =
        differing == 0 ? std::min(left.size(), (items.size() + 3) / 4)
                       : std::partition_point(left.begin(), left.end(), in_quarter) - left.begin();
    quarters[count] = left.first(size);
    left = left.subspan(size);
  }
  Node node{{}, static_cast<std::uint32_t>(nodes.size()), count};
  nodes.resize(nodes.size() + count);
  for (std::size_t i = 0; i < count; ++i) {
    const Node child = branch_of(quarters[i], few, gather, nodes, differing == 0);
    nodes[node.first + i] = child;
  }
  return node;
}

Node branch_of_runs(const std::vector<Node>& runs, std::span<Item> items, Tree& tree) {
  const auto gather = [&](std::span<const Item> few) {
    const Node node{
        {}, static_cast<std::uint32_t>(tree.nodes.size()), static_cast<std::uint16_t>(few.size())};
    for (const Item& item : few) {
      tree.nodes.push_back(runs[item.number]);
    }
    return node;
  };
  return branch_of(items, 6, gather, tree.nodes);
}

// The strays are the tree's entries, which this sorts.
Node branch_of_strays(const Triangles& triangles, std::size_t threads, Tree& tree) {
  std::vector<std::uint32_t>& entries = tree.entries;
  std::vector<Item> items = each_made<Item>(entries.size(), threads, [&](std::size_t i) {
    return item_of(triangles.bounds_of(entries[i]), entries[i]);
  });
  const auto gather = [&](std::span<const Item> few) {
    return Node{{},
                static_cast<std::uint32_t>(few.data() - items.data()),
                static_cast<std::uint16_t>(few.size()),
                Node::Holds::entries};
  };
  const Node branch = branch_of(items, Node::kMostHeld, gather, tree.nodes);
  for_each_below(items.size(), threads, [&](std::size_t i) { entries[i] = items[i].number; });
  return branch;
}

// Runs have theirs already.
void fit_boxes(const Triangles& triangles, std::size_t threads, Tree& tree) {
  const auto fit = [](Node& node, const auto& bounds_of) {
    Bounds all = bounds_of(node.first);
    for (std::uint32_t i = node.first + 1; i < node.first + node.count; ++i) {
      all = hull(all, bounds_of(i));
    }
    node.bounds = all;
  };
  for_each_below(tree.entries.empty() ? 0 : tree.nodes.size(), threads, [&](std::size_t index) {
    if (tree.nodes[index].holds == Node::Holds::entries) {
      fit(tree.nodes[index], [&](std::uint32_t i) { return triangles.bounds_of(tree.entries[i]); });
    }
  });
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
    if (!node->leaf()) {
      fit(*node, [&](std::uint32_t i) { return tree.nodes[i].bounds; });
    }
  }
}

}  // namespace

Tree tree_of(const Triangles& triangles, std::size_t threads) {
  assert(triangles.count > 0);
  const std::vector<Node> runs =
      each_made<Node>((triangles.count + kRunLength - 1) / kRunLength, threads, [&](std::size_t i) {
        return run_from(triangles, static_cast<std::uint32_t>(i * kRunLength));
      });
  Tree tree{with_room_for<Node>(2 * runs.size() + 3), {}};
  std::vector<Item> compact = with_room_for<Item>(runs.size());
  for (const Node& run : runs) {
    if (run.count > 0) {
      compact.push_back(item_of(run.bounds, run.first / kRunLength));
      continue;
    }
    for (std::uint32_t i = run.first; i < std::min(run.first + kRunLength, triangles.count); ++i) {
      tree.entries.push_back(i);
    }
  }
  const std::uint16_t branches = compact.empty() || tree.entries.empty() ? 1 : 2;
  tree.nodes.resize(1 + branches);
  tree.nodes[0] = {{}, 1, branches};
  // Building a branch may move the nodes, but the right side of an assignment comes first.
  if (!compact.empty()) {
    tree.nodes[1] = branch_of_runs(runs, compact, tree);
  }
  if (!tree.entries.empty()) {
    tree.nodes[branches] = branch_of_strays(triangles, threads, tree);
  }
  fit_boxes(triangles, threads, tree);
  return tree;
}

}  // namespace strew::surface
