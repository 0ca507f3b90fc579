#include "surface/mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/hash.hpp"
#include "core/portable_math.hpp"
#include "recipe/describe.hpp"
#include "strew/error.hpp"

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
constexpr std::size_t kLeafSize = 16;
constexpr unsigned kKeyBits = 11;  // Along each axis.

// Without the translation.
Point turned(const std::array<double, 16>& m, const Vec3& p) {
  return {m[0] * p.x + m[4] * p.y + m[8] * p.z, m[1] * p.x + m[5] * p.y + m[9] * p.z,
          m[2] * p.x + m[6] * p.y + m[10] * p.z};
}

Bounds merged(const Bounds& a, const Bounds& b) {
  return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y), std::min(a.min.z, b.min.z)},
          {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y), std::max(a.max.z, b.max.z)}};
}

// Puts a zero before each of the low 16 bits.
std::uint32_t spread(std::uint32_t bits) {
  bits = (bits | bits << 8U) & 0x00FF00FFU;
  bits = (bits | bits << 4U) & 0x0F0F0F0FU;
  bits = (bits | bits << 2U) & 0x33333333U;
  return (bits | bits << 1U) & 0x55555555U;
}

// Which vertices its triangles use: a primitive may share a larger array with others.
std::vector<std::uint8_t> used_vertices(const Primitive& primitive, const std::string& place) {
  const std::size_t count = primitive.positions.size();
  std::vector<std::uint8_t> used(count + 1);
  for (const std::uint32_t index : primitive.indices) {
    used[std::min<std::size_t>(index, count)] = 1;
  }
  if (used[count] != 0 || primitive.indices.size() % 3 != 0) {
    throw Error(ErrorKind::usage, place, "the model's triangles are not well formed",
                "give three indices a triangle, each below the number of positions");
  }
  return used;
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
  const std::array<double, 16> matrix = matrix_of(surface);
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
      const Point p = turned(matrix, primitive.positions[i]) + surface.position;
      if (!(std::abs(p.x) <= kFarthestPosition && std::abs(p.z) <= kFarthestPosition &&
            std::abs(p.y) <= kFarthestHeight)) {
        throw Error(ErrorKind::usage, place,
                    fmt::format("a vertex lies at {:g}, {:g}, {:g}", p.x, p.y, p.z),
                    fmt::format("keep it within {:g} m of zero on the map and {:g} m in height, "
                                "with \"position\" or \"scale\"",
                                kFarthestPosition, kFarthestHeight));
      }
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
  }
  if (triangles == 0 || triangles > kMostTriangles) {
    throw Error(ErrorKind::usage, place, fmt::format("the model has {} triangles", triangles),
                fmt::format("give a mesh of 1 to {}", kMostTriangles));
  }
  return {low, high};
}

Mesh::Mesh(std::string name, const Surface& surface, const std::string& place)
    : name_(std::move(name)),
      model_(surface.model),
      volume_(volume_of(surface, place)),
      extent_{units_nearest(volume_.min.x), units_nearest(volume_.min.z),
              units_nearest(volume_.max.x) + 1, units_nearest(volume_.max.z) + 1} {
  // The model's own origin, unless it was drawn far from that.
  const auto near = [](double position, double low, double high) {
    constexpr double kStep = 4096;
    return std::floor(position) + std::floor(((low + high) / 2 - position) / kStep + 0.5) * kStep;
  };
  origin_ = {near(surface.position.x, volume_.min.x, volume_.max.x),
             near(surface.position.y, volume_.min.y, volume_.max.y),
             near(surface.position.z, volume_.min.z, volume_.max.z)};
  place_triangles(surface);
  build_tree();
}

void Mesh::place_triangles(const Surface& surface) {
  const std::vector<Primitive>& primitives = model_->primitives;
  starts_.push_back({0, 0});
  for (const Primitive& one : primitives) {
    starts_.push_back({static_cast<std::uint32_t>(starts_.back().triangle + one.indices.size() / 3),
                       static_cast<std::uint32_t>(starts_.back().vertex + one.positions.size())});
  }
  const std::array<double, 16> matrix = matrix_of(surface);
  const Point shift = surface.position - origin_;
  Vec3* vertex = vertices_.reserve(starts_.back().vertex);
  for (const Primitive& primitive : primitives) {
    for (const Vec3& position : primitive.positions) {
      const Point p = turned(matrix, position) + shift;
      *vertex++ = {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
    }
  }
  const bool mirrored = surface.scale.x * surface.scale.y * surface.scale.z < 0;
  if (primitives.size() == 1 && !mirrored) {
    indices_ = primitives[0].indices.data();
    return;
  }
  std::uint32_t* index = joined_indices_.reserve(3 * std::size_t{starts_.back().triangle});
  indices_ = index;
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    const std::vector<std::uint32_t>& own = primitives[i].indices;
    for (std::size_t first = 0; first < own.size(); first += 3) {
      *index++ = starts_[i].vertex + own[first];
      *index++ = starts_[i].vertex + own[first + (mirrored ? 2 : 1)];
      *index++ = starts_[i].vertex + own[first + (mirrored ? 1 : 2)];
    }
  }
}

// Sorts the triangles by the Morton codes of their centres, so that a quadrant is a run of them.
void Mesh::build_tree() {
  constexpr std::uint32_t kSide = 1U << kKeyBits;
  const std::uint32_t count = starts_.back().triangle;
  const Point low = volume_.min - origin_;
  const Point size = volume_.max - volume_.min;
  const double cells_a_metre = kSide / std::max({size.x, size.z, kPositionStep});
  const auto cell = [&](double sum, double least) {
    return spread(static_cast<std::uint32_t>(
        std::clamp((sum * (1.0 / 3) - least) * cells_a_metre, 0.0, kSide - 1.0)));
  };
  Buffer<std::uint32_t> keys;
  keys.reserve(count);
  std::vector<std::uint32_t> ends(kSide);  // Of the runs that share the top half of a key.
  for (std::uint32_t i = 0; i < count; ++i) {
    const Vec3& a = vertex(i, 0);
    const Vec3& b = vertex(i, 1);
    const Vec3& c = vertex(i, 2);
    keys[i] = cell(a.x + b.x + c.x, low.x) | cell(a.z + b.z + c.z, low.z) << 1U;
    ++ends[keys[i] >> kKeyBits];
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  Buffer<std::uint32_t> sorted_keys;
  sorted_keys.reserve(count);
  entries_.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t to = ends[keys[i] >> kKeyBits]++;
    entries_[to] = i;
    sorted_keys[to] = keys[i];
  }
  std::vector<std::uint32_t> next(kSide);
  std::vector<std::uint32_t> run;
  std::uint32_t begin = 0;
  for (const std::uint32_t end : ends) {
    if (end - begin > 1) {
      run.assign(&entries_[begin], &entries_[end]);
      std::copy(&sorted_keys[begin], &sorted_keys[end], keys.data());
      std::fill(next.begin(), next.end(), 0);
      for (std::size_t i = 0; i < run.size(); ++i) {
        ++next[keys[i] % kSide];
      }
      std::exclusive_scan(next.begin(), next.end(), next.begin(), begin);
      for (std::size_t i = 0; i < run.size(); ++i) {
        const std::uint32_t to = next[keys[i] % kSide]++;
        entries_[to] = run[i];
        sorted_keys[to] = keys[i];
      }
    }
    begin = end;
  }
  nodes_.reserve(count / 4 + 1);
  nodes_.resize(1);
  const Node root = build_node(sorted_keys.data(), 0, count);
  nodes_[0] = root;
}

Mesh::Node Mesh::build_node(const std::uint32_t* keys, std::size_t begin, std::size_t end) {
  if (end - begin <= kLeafSize) {
    Bounds bounds = bounds_of(entries_[begin]);
    for (std::size_t i = begin + 1; i < end; ++i) {
      bounds = merged(bounds, bounds_of(entries_[i]));
    }
    return {bounds, static_cast<std::uint32_t>(begin), static_cast<std::uint16_t>(end - begin),
            true};
  }
  // Where each child's run begins. Triangles of one cell are shared out in the model's order.
  std::array<std::size_t, 5> cuts{begin};
  std::uint16_t count = 0;
  const std::uint32_t differing = keys[begin] ^ keys[end - 1];
  const auto shift = static_cast<unsigned>(std::bit_width(differing | 1U) - 1) & ~1U;
  for (; cuts[count] < end; ++count) {
    const std::size_t from = cuts[count];
    cuts[count + 1] =
        differing == 0
            ? begin + (end - begin) * (count + 1) / 4
            : std::upper_bound(keys + from, keys + end, keys[from] | ((1U << shift) - 1)) - keys;
  }
  Node node{{}, static_cast<std::uint32_t>(nodes_.size()), count, false};
  nodes_.resize(nodes_.size() + count);
  for (std::size_t i = 0; i < count; ++i) {
    const Node child = build_node(keys, cuts[i], cuts[i + 1]);
    nodes_[node.first + i] = child;
    node.bounds = i == 0 ? child.bounds : merged(node.bounds, child.bounds);
  }
  return node;
}

Mesh::Source Mesh::source_of(std::uint32_t triangle) const {
  const auto after = std::upper_bound(
      starts_.begin(), starts_.end(), triangle,
      [](std::uint32_t number, const Start& start) { return number < start.triangle; });
  const std::uint32_t base = (after - 1)->vertex;
  const std::uint32_t* index = indices_ + 3 * std::size_t{triangle};
  return {static_cast<std::size_t>(after - starts_.begin() - 1),
          {index[0] - base, index[1] - base, index[2] - base}};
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
  for (const std::uint32_t triangle : found) {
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
