#include "surface/mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/hash.hpp"
#include "base/pages.hpp"
#include "math/portable_math.hpp"
#include "math/transform.hpp"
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

Mesh::Mesh(std::string name, const Surface& surface, const std::string& place, std::size_t threads)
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
  starts_.push_back({0, 0});
  for (const Primitive& one : model_->primitives) {
    starts_.push_back({static_cast<std::uint32_t>(starts_.back().triangle + one.indices.size() / 3),
                       static_cast<std::uint32_t>(starts_.back().vertex + one.positions.size())});
  }
  triangles_.count = starts_.back().triangle;
  place_vertices(surface);
  join_indices(surface.scale.x * surface.scale.y * surface.scale.z < 0);
  tree_ = tree_of(triangles_, threads);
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
