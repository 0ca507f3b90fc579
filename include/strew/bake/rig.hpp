// Plants that bend when something pushes them: their skeletons, and when to swap them in.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "strew/bake/wind.hpp"
#include "strew/layout.hpp"

namespace strew::bake {

/// A rigid body on a sprung ball joint at its head. Lengths are in the model's space.
struct Bone {
  int parent = -1;  ///< An earlier bone. The first has none, is fixed and holds the base.
  int part = -1;    ///< An index into Plant::parts; -1 for the first bone.
  Vec3 head, tail;  ///< The ends of its capsule's axis.
  float radius = 0;
  float mass = 0;         ///< Kilograms, with the leaves that it carries.
  float swing_limit = 0;  ///< Degrees from rest, in any direction.
  float twist_limit = 0;  ///< Degrees either way about its own axis.
  float stiffness = 0;    ///< Newton metres a radian.
  float damping = 0;      ///< Newton metre seconds a radian.
};

struct SkinVertex {
  std::array<std::uint16_t, 4> bones{};
  std::array<float, 4> weights{};  ///< Largest first; they sum to exactly 1.
};

struct Rig {
  std::vector<Bone> bones;
  std::vector<std::vector<SkinVertex>> vertices;  ///< By primitive, then by position.
  std::size_t left_out = 0;  ///< Stems and fronds that the budget gave no bone.
};

struct RigOptions {
  int max_bones = 64;  ///< With the fixed one: 2 to 65,535.
  int max_chain = 4;   ///< Bones along one stem or frond.
  double unit_scale = 1;
  double frequency = 1.5;      ///< Hertz at which a pushed frond swings. Wood is stiffer.
  double damping_ratio = 0.4;  ///< 1 returns to rest without overshoot.
};

/// Throws ErrorKind::usage for options out of range.
Rig make_rig(const Model& model, const Plant& plant, const RigOptions& options = {});

struct SwapOptions {
  double radius = 3;  ///< Metres from an actor within which an instance is swapped in.
  /// Metres. One that is in stays until it is this much beyond the radius, and yields its place
  /// only to one that is this much nearer.
  double hysteresis = 1;
  std::size_t budget = 32;  ///< No more than this many are ever in.
};

/// Indices of instances. Apply `out` first.
struct SwapChanges {
  std::vector<std::size_t> in;  ///< Nearest first.
  std::vector<std::size_t> out;
};

/// Decides, frame by frame, which instances a game replaces with their rigs.
class SwapSet {
 public:
  /// Throws ErrorKind::usage for options out of range, or a position that is not finite.
  explicit SwapSet(std::vector<Point> positions, const SwapOptions& options = {});
  /// Of the instances whose clusters pass `wanted`, or of all. Indices are those of the columns.
  explicit SwapSet(const Instances& instances, const SwapOptions& options = {},
                   const std::function<bool(const Cluster&)>& wanted = {});

  /// Asks `at_rest` about each instance that is in, and keeps those that are not.
  SwapChanges update(std::span<const Point> actors,
                     const std::function<bool(std::size_t)>& at_rest);

  /// The instances that are in, in rising order.
  [[nodiscard]] const std::vector<std::size_t>& active() const { return active_; }

 private:
  struct Tree;
  void build_tree(const std::vector<std::size_t>& indices);

  SwapOptions options_;
  std::vector<Point> positions_;
  std::shared_ptr<const Tree> tree_;
  std::vector<std::size_t> active_;
};

}  // namespace strew::bake
