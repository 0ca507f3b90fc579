#include "world/diff/side.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "strew/drawing.hpp"
#include "strew/io/layouts.hpp"
#include "world/digest.hpp"

namespace strew::world {
namespace {

// Zero has one spelling.
template <std::size_t N>
std::uint64_t hash_floats(std::array<float, N> values, std::uint64_t seed) {
  for (float& value : values) {
    value += 0.0F;
  }
  return quick_hash(bytes_of(std::span<const float>(values)), seed);
}

}  // namespace

Side::Side(const std::filesystem::path& path, Warnings& warnings) : name_(path_text(path)) {
  std::error_code ignored;
  if (is_world(path) || std::filesystem::is_directory(path, ignored)) {
    world_ = read_world(path);
  } else if (!std::filesystem::exists(path, ignored)) {
    throw Error(ErrorKind::input, name_, "there is no such layout or world",
                "check the path and its spelling");
  } else {
    layout_ = read_layout(path, warnings);
    is_gltf_ = extension_of(path) == ".glb" || extension_of(path) == ".gltf";
  }
}

bool Side::has_ids(const LayerInfo& layer) const { return !is_gltf_ || layer.fingerprint != 0; }

void Side::compare_with(const Side& other, std::vector<std::uint32_t> numbers, bool by_place) {
  numbers_ = std::move(numbers);
  by_place_ = by_place;
  const std::vector<AttributeInfo>& theirs = other.info().attributes;
  for (const AttributeInfo& own : info().attributes) {
    const auto same = [&](const AttributeInfo& one) { return one.name == own.name; };
    attributes_.push_back(
        {Digest(own.name).value(), std::any_of(theirs.begin(), theirs.end(), same)});
  }
}

// A sum, since the sides can list attributes in other orders. One that the other side lacks counts
// only where it is set.
std::uint64_t Side::attributes_hash(const Instances& instances, std::size_t row) const {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < attributes_.size(); ++i) {
    const AttributeInfo& attribute = info().attributes[i];
    if (attribute.name == kLightmapAttribute) {
      continue;  // A place in the cluster's atlas, which shifts when a neighbour comes or goes.
    }
    const std::size_t width = attribute.components;
    std::array<float, 4> values{};
    bool counts = attributes_[i].on_both_sides;
    for (std::size_t part = 0; part < width; ++part) {
      values[part] = instances.attributes[i][row * width + part];
      counts = counts || values[part] != attribute.fallback;
    }
    sum += counts ? hash_floats(values, attributes_[i].name) : 0;
  }
  return sum;
}

void Side::add_rows(const Instances& instances, Rows& rows) const {
  for (const Cluster& cluster : instances.clusters) {
    const std::uint64_t asset =
        Digest(info().layers[cluster.layer].assets[cluster.asset].name).value();
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(instances, cluster, i);
      const Quat& q = instances.rotations[i];
      const Vec3& s = instances.scales[i];
      rows.push_back({by_place_ ? Digest(at.x + 0.0, at.z + 0.0).value() : instances.ids[i],
                      hash_floats(std::array{q.x, q.y, q.z, q.w, s.x, s.y, s.z}, asset) +
                          attributes_hash(instances, i),
                      at, numbers_[cluster.layer]});
    }
  }
}

Rows Side::rows_of(const WorldCell& cell, Warnings& warnings) const {
  Rows rows;
  add_rows(read_cell(*world_, cell, warnings), rows);
  return rows;
}

Rows Side::take_rows(Warnings& warnings) {
  Rows rows;
  rows.reserve(layout_.instances.ids.size());
  add_rows(std::exchange(layout_.instances, {}), rows);
  if (world_) {
    for (const WorldCell& cell : world_->cells) {
      add_rows(read_cell(*world_, cell, warnings), rows);
    }
  }
  return rows;
}

}  // namespace strew::world
