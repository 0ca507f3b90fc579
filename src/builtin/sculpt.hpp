// The tools that the built-in models are made with. All of them give the same bits everywhere.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "math/vector.hpp"
#include "strew/model.hpp"

namespace strew::sculpt {

constexpr Vec3 up(float height) { return {0, height, 0}; }

/// `share` is held between 0 and 1.
Vec3 mix(Vec3 from, Vec3 to, float share);
/// The horizontal unit vector at this many degrees from +X, anticlockwise seen from above.
Vec3 heading(float degrees);

inline constexpr Vec3 kDamp{0.45F, 0.45F, 0.42F};
inline constexpr Vec3 kDry{0.9F, 0.9F, 0.9F};
inline constexpr Vec3 kShadedLeaf{0.22F, 0.36F, 0.42F};
inline constexpr Vec3 kSunlitLeaf{1, 1, 0.8F};

inline Material matte(const char* name, Vec3 colour) {
  return {.name = name, .base_color = {colour.x, colour.y, colour.z, 1}};
}

/// Headings this many degrees apart never line up.
inline constexpr float kGoldenAngle = 137.5078F;

/// Random numbers addressed by a purpose and an index.
class Dice {
 public:
  explicit Dice(std::string_view seed);
  /// Other dice, for a numbered piece of the model.
  [[nodiscard]] Dice piece(int index) const;
  [[nodiscard]] float between(float least, float most, std::string_view purpose) const;

 private:
  std::uint64_t key_;
};

struct Corner {
  Vec3 position;
  Vec3 shade{1, 1, 1};  ///< Linear RGB, 0 to 1, which multiplies the material's colour.
};

/// A closed loop, anticlockwise seen from above.
using Ring = std::vector<Corner>;

/// A level ring whose first corner is at `turn` degrees.
Ring ring(Vec3 centre, float radius, int sides, Vec3 shade, float turn = 0);

/// One primitive in the making. Faces are flat, and anticlockwise from the front.
class Part {
 public:
  Part(std::string node, Material material);

  void triangle(const Corner& a, const Corner& b, const Corner& c);
  /// Seen from both sides and lit as the ground is, so that thin blades do not sparkle.
  void sheet(const std::vector<Corner>& strip, Vec3 normal);
  /// Joins two rings with as many corners.
  void band(const Ring& lower, const Ring& upper);
  /// Faces up, or out.
  void fan(const Ring& rim, const Corner& apex);
  /// A tapering tube through the given rings, closed at `tip`.
  void limb(const std::vector<Ring>& rings, const Corner& tip);
  /// A ball of 20 faces, or 80 if `fine`. `place` maps a unit vector and its dice to a corner.
  void ball(bool fine, const Dice& dice, const std::function<Corner(Vec3, const Dice&)>& place);

  /// Moves the primitive and its material into `model`.
  void add_to(Model& model) &&;

 private:
  std::uint32_t add_vertex(const Corner& corner, Vec3 normal);

  Primitive primitive_;
  Material material_;
  std::vector<float> shades_;
};

}  // namespace strew::sculpt
