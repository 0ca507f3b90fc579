#include "io/gltf/scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/gltf/accessor.hpp"
#include "io/gltf/check.hpp"

namespace strew::gltf {
namespace {

constexpr std::size_t kDeepestNode = 1000;
// glTF gives a node one parent. We bear with more, but each can double the size of the walk.
constexpr std::size_t kMostRepeats = 100000;

class Walk {
 public:
  explicit Walk(const Document& document)
      : nodes_(document.root()["nodes"]), open_(nodes_.size()) {}

  /// A root that lies under another is drawn once, in its place there.
  std::vector<PlacedNode> from(const std::vector<std::size_t>& roots) {
    std::vector<bool> taken = descendants(roots);
    for (const std::size_t root : roots) {
      if (!taken[root]) {
        taken[root] = true;
        visit(root, Transform(), 0);
      }
    }
    // Only a cycle keeps a root from being reached.
    std::vector<bool> reached(nodes_.size());
    for (const PlacedNode& placed : placed_) {
      reached[placed.node] = true;
    }
    for (const std::size_t root : roots) {
      if (!reached[root]) {
        fail_cycle(root);
      }
    }
    return std::move(placed_);
  }

 private:
  [[noreturn]] void fail_cycle(std::size_t index) const {
    nodes_.at(index).fail("it is part of a hierarchy that contains itself");
  }

  [[nodiscard]] std::vector<bool> descendants(std::vector<std::size_t> pending) const {
    std::vector<bool> below(nodes_.size());
    while (!pending.empty()) {
      const Value children = nodes_.at(pending.back())["children"];
      pending.pop_back();
      for (const Value& child : children.items()) {
        if (const std::size_t index = child.index_into("nodes"); !below[index]) {
          below[index] = true;
          pending.push_back(index);
        }
      }
    }
    return below;
  }

  void visit(std::size_t index, const Transform& parent, std::size_t depth) {
    const Value node = nodes_.at(index);
    if (open_[index]) {
      fail_cycle(index);
    }
    if (depth > kDeepestNode) {
      node.fail(fmt::format("it is nested deeper than the limit of {}", kDeepestNode),
                "flatten the hierarchy");
    }
    if (placed_.size() > nodes_.size() + kMostRepeats) {
      node.fail("too many nodes have several parents");
    }
    const std::size_t place = placed_.size();
    const Transform world = parent * local_transform(node);
    placed_.push_back({index, std::nullopt, world});
    if (node["mesh"]) {
      placed_.back().mesh = node["mesh"].index_into("meshes");
    }
    open_[index] = true;
    for (const Value& child : node["children"].items()) {
      visit(child.whole(), world, depth + 1);
    }
    open_[index] = false;
    placed_[place].end = placed_.size();
  }

  Value nodes_;
  std::vector<bool> open_;  // The ancestors of the node in hand.
  std::vector<PlacedNode> placed_;
};

template <std::size_t N>
std::vector<float> read_column(const Value& index, std::size_t count,
                               const std::array<double, N>& fallback) {
  if (!index) {
    std::vector<float> values(count * N);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(fallback[i % N]);
    }
    return values;
  }
  std::vector<float> values = read_floats(index.follow("accessors"), N);
  if (!std::all_of(values.begin(), values.end(), [](float v) { return std::isfinite(v); })) {
    index.fail("it holds a value that is not a number");
  }
  return values;
}

}  // namespace

std::vector<PlacedNode> scene_nodes(const Document& document) {
  const Value root = document.root();
  if (root["scenes"].size() == 0) {
    return all_nodes(document);
  }
  std::vector<std::size_t> roots;
  for (const Value& node : root["scenes"].at(root["scene"].whole(0))["nodes"].items()) {
    roots.push_back(node.index_into("nodes"));
  }
  return Walk(document).from(roots);
}

std::vector<PlacedNode> mesh_nodes(const Document& document) {
  std::vector<PlacedNode> nodes = scene_nodes(document);
  std::erase_if(nodes, [](const PlacedNode& node) { return !node.mesh; });
  return nodes;
}

std::vector<PlacedNode> all_nodes(const Document& document) {
  std::vector<std::size_t> roots(document.root()["nodes"].size());
  std::iota(roots.begin(), roots.end(), std::size_t{0});
  return Walk(document).from(roots);
}

Pose stated_pose(const Value& node) {
  Pose pose;
  node["translation"].get(pose.translation);
  node["rotation"].get(pose.rotation);
  node["scale"].get(pose.scale);
  return pose;
}

Transform local_transform(const Value& node) {
  if (!node["matrix"]) {
    return transform_of(stated_pose(node));
  }
  std::array<double, 16> matrix{};
  node["matrix"].get(matrix);
  return transform_of_matrix(matrix.data());
}

Pose InstanceColumns::pose(std::size_t index) const {
  Pose pose;
  std::copy_n(&translations[index * 3], 3, pose.translation.begin());
  std::copy_n(&rotations[index * 4], 4, pose.rotation.begin());
  std::copy_n(&scales[index * 3], 3, pose.scale.begin());
  return pose;
}

Value instance_attributes(const Value& node) {
  return node["extensions"][kInstancing]["attributes"];
}

std::uint64_t instance_count(const Value& node) {
  const Value attributes = instance_attributes(node);
  const std::vector<std::string> names = attributes.keys();
  return names.empty() ? 1 : attributes[names.front()].follow("accessors")["count"].whole();
}

InstanceColumns read_instances(const Value& node) {
  const Value attributes = instance_attributes(node);
  const std::size_t count = instance_count(node);
  const Pose rest;
  return {count, read_column(attributes["TRANSLATION"], count, rest.translation),
          read_column(attributes["ROTATION"], count, rest.rotation),
          read_column(attributes["SCALE"], count, rest.scale)};
}

}  // namespace strew::gltf
