#include "io/gltf/scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strew::gltf {
namespace {

constexpr std::size_t kDeepestNode = 1000;
// glTF gives a node one parent. We bear with more, but each can double the size of the walk.
constexpr std::size_t kMostRepeats = 100000;

class Walker {
 public:
  explicit Walker(const Document& document)
      : document_(document), nodes_(document.model.nodes), open_(nodes_.size()) {}

  /// A root that lies under another is drawn once, in its place there.
  Walk from(const std::vector<int>& roots, const Transform& above = Transform::Identity()) {
    std::vector<bool> taken = descendants(roots);
    for (const int root : roots) {
      if (!taken[root]) {
        taken[root] = true;
        visit(root, above, std::nullopt, 0);
      }
    }
    // Only a cycle keeps a root from being reached.
    std::vector<bool> reached(nodes_.size());
    for (const PlacedNode& placed : walk_) {
      reached[placed.index] = true;
    }
    for (const int root : roots) {
      if (!reached[root]) {
        fail_cycle(nodes_[root]);
      }
    }
    return std::move(walk_);
  }

 private:
  [[noreturn]] void fail_cycle(const tinygltf::Node& node) const {
    document_.fail(document_.place_of(node), "it is part of a hierarchy that contains itself");
  }

  [[nodiscard]] std::vector<bool> descendants(std::vector<int> pending) const {
    std::vector<bool> below(nodes_.size());
    for (std::size_t i = 0; i < pending.size(); ++i) {
      for (const int child : nodes_[pending[i]].children) {
        if (!below[child]) {
          below[child] = true;
          pending.push_back(child);
        }
      }
    }
    return below;
  }

  void visit(int index, const Transform& above, std::optional<std::size_t> parent,
             std::size_t depth) {
    const tinygltf::Node& node = nodes_[index];
    if (open_[index]) {
      fail_cycle(node);
    }
    if (depth > kDeepestNode) {
      document_.fail(document_.place_of(node),
                     fmt::format("it is nested deeper than the limit of {}", kDeepestNode),
                     "flatten the hierarchy");
    }
    if (walk_.size() > nodes_.size() + kMostRepeats) {
      document_.fail(document_.place_of(node), "too many nodes have several parents");
    }
    const std::size_t place = walk_.size();
    const Transform world = compose(above, local_transform(node));
    walk_.push_back({index, &node, world, 0, parent});
    open_[index] = true;
    for (const int child : node.children) {
      visit(child, world, place, depth + 1);
    }
    open_[index] = false;
    walk_[place].end = walk_.size();
  }

  const Document& document_;
  const std::vector<tinygltf::Node>& nodes_;
  std::vector<bool> open_;  // The ancestors of the node in hand.
  Walk walk_;
};

}  // namespace

Walk scene_nodes(const Document& document) {
  const tinygltf::Model& model = document.model;
  return model.scenes.empty()
             ? all_nodes(document)
             : Walker(document).from(model.scenes[std::max(model.defaultScene, 0)].nodes);
}

Walk all_nodes(const Document& document) {
  std::vector<int> roots(document.model.nodes.size());
  std::iota(roots.begin(), roots.end(), 0);
  return Walker(document).from(roots);
}

Walk nodes_from(const Document& document, int root, const Transform& parent) {
  return Walker(document).from({root}, parent);
}

// The schema has checked the lengths here and below.
Trs stated_trs(const tinygltf::Node& node) {
  Trs trs;
  std::copy(node.translation.begin(), node.translation.end(), trs.translation.begin());
  std::copy(node.rotation.begin(), node.rotation.end(), trs.rotation.begin());
  std::copy(node.scale.begin(), node.scale.end(), trs.scale.begin());
  return trs;
}

Transform local_transform(const tinygltf::Node& node) {
  std::array<double, 16> matrix{};
  std::copy(node.matrix.begin(), node.matrix.end(), matrix.begin());
  return node.matrix.empty() ? to_transform(stated_trs(node)) : to_transform(matrix);
}

std::map<std::string, int> instance_attributes(const tinygltf::Node& node) {
  return indices_in(lookup(node.extensions, kInstancing, "attributes"));
}

std::size_t instance_count(const Document& document, const tinygltf::Node& node) {
  const auto attributes = instance_attributes(node);
  return attributes.empty() ? 1 : document.model.accessors[attributes.begin()->second].count;
}

std::vector<Trs> read_instances(const Document& document, const tinygltf::Node& node) {
  const auto attributes = instance_attributes(node);
  std::vector<Trs> instances(instance_count(document, node));
  const auto read_column = [&]<std::size_t N>(const char* name, std::array<double, N> Trs::*part) {
    const auto values = attributes.contains(name) ? read_floats(document, attributes.at(name), N)
                                                  : std::vector<float>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i])) {
        document.fail(document.place_of(node) + ", " + name,
                      "it holds a value that is not a number");
      }
      (instances[i / N].*part)[i % N] = values[i];
    }
  };
  read_column("TRANSLATION", &Trs::translation);
  read_column("ROTATION", &Trs::rotation);
  read_column("SCALE", &Trs::scale);
  return instances;
}

}  // namespace strew::gltf
