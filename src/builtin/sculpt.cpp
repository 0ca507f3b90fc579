#include "builtin/sculpt.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/hash.hpp"
#include "math/portable_math.hpp"

namespace strew::sculpt {
namespace {

struct Polyhedron {
  std::vector<Vec3> corners;
  std::vector<std::array<int, 3>> faces;
};

// Two poles, and between them two rings of five that are half a step apart.
Polyhedron icosahedron() {
  Polyhedron shape{{up(1), up(-1)}, {}};
  for (int i = 0; i < 10; ++i) {
    const bool upper = i % 2 == 0;
    shape.corners.push_back(normalized(heading(36.0F * i) + up(upper ? 0.5F : -0.5F)));
    const int here = 2 + i;
    const int next = 2 + (i + 1) % 10;
    const int after = 2 + (i + 2) % 10;
    shape.faces.push_back(upper ? std::array{here, after, 0} : std::array{after, here, 1});
    shape.faces.push_back(upper ? std::array{here, next, after} : std::array{here, after, next});
  }
  return shape;
}

Polyhedron subdivided(const Polyhedron& coarse) {
  Polyhedron fine{coarse.corners, {}};
  const auto middle = [&](int a, int b) {
    const Vec3 point = normalized(coarse.corners[a] + coarse.corners[b]);
    const auto index = static_cast<int>(std::find(fine.corners.begin(), fine.corners.end(), point) -
                                        fine.corners.begin());
    if (index == std::ssize(fine.corners)) {
      fine.corners.push_back(point);
    }
    return index;
  };
  for (const auto& [a, b, c] : coarse.faces) {
    const int ab = middle(a, b);
    const int bc = middle(b, c);
    const int ca = middle(c, a);
    fine.faces.insert(fine.faces.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
  return fine;
}

}  // namespace

Vec3 mix(Vec3 from, Vec3 to, float share) {
  return from + (to - from) * std::clamp(share, 0.0F, 1.0F);
}

Vec3 heading(float degrees) {
  return {static_cast<float>(portable::cos_degrees(degrees)), 0,
          static_cast<float>(-portable::sin_degrees(degrees))};
}

Dice::Dice(std::string_view seed) : key_(hash_text(0, seed)) {}

Dice Dice::piece(int index) const {
  Dice dice = *this;
  dice.key_ = hash_combine(key_, index);
  return dice;
}

float Dice::between(float least, float most, std::string_view purpose) const {
  return least + (most - least) * unit_float(static_cast<std::uint32_t>(hash_text(key_, purpose)));
}

Ring ring(Vec3 centre, float radius, int sides, Vec3 shade, float turn) {
  Ring corners(sides);
  for (int i = 0; i < sides; ++i) {
    corners[i] = {centre + heading(turn + 360.0F * i / sides) * radius, shade};
  }
  return corners;
}

Part::Part(std::string node, Material material) : material_(std::move(material)) {
  primitive_.node = std::move(node);
}

std::uint32_t Part::add_vertex(const Corner& corner, Vec3 normal) {
  primitive_.positions.push_back(corner.position);
  primitive_.normals.push_back(normal);
  for (const float channel : {corner.shade.x, corner.shade.y, corner.shade.z}) {
    shades_.push_back(std::clamp(channel, 0.0F, 1.0F));
  }
  return static_cast<std::uint32_t>(primitive_.positions.size() - 1);
}

void Part::triangle(const Corner& a, const Corner& b, const Corner& c) {
  const Vec3 normal = normalized(cross(b.position - a.position, c.position - a.position));
  for (const Corner& corner : {a, b, c}) {
    primitive_.indices.push_back(add_vertex(corner, normal));
  }
}

void Part::sheet(const std::vector<Corner>& strip, Vec3 normal) {
  for (std::size_t i = 0; i < strip.size(); ++i) {
    const std::uint32_t last = add_vertex(strip[i], normal);
    if (i >= 2) {
      primitive_.indices.insert(primitive_.indices.end(),
                                {last - 2, last - 1, last, last, last - 1, last - 2});
    }
  }
}

void Part::band(const Ring& lower, const Ring& upper) {
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const std::size_t next = (i + 1) % lower.size();
    triangle(lower[i], lower[next], upper[next]);
    triangle(lower[i], upper[next], upper[i]);
  }
}

void Part::fan(const Ring& rim, const Corner& apex) {
  for (std::size_t i = 0; i < rim.size(); ++i) {
    triangle(rim[i], rim[(i + 1) % rim.size()], apex);
  }
}

void Part::limb(const std::vector<Ring>& rings, const Corner& tip) {
  for (std::size_t i = 1; i < rings.size(); ++i) {
    band(rings[i - 1], rings[i]);
  }
  fan(rings.back(), tip);
}

void Part::ball(bool fine, const Dice& dice,
                const std::function<Corner(Vec3, const Dice&)>& place) {
  const Polyhedron shape = fine ? subdivided(icosahedron()) : icosahedron();
  std::vector<Corner> corners(shape.corners.size());
  for (int i = 0; i < std::ssize(corners); ++i) {
    corners[i] = place(shape.corners[i], dice.piece(i));
  }
  for (const auto& [a, b, c] : shape.faces) {
    triangle(corners[a], corners[b], corners[c]);
  }
}

void Part::add_to(Model& model) && {
  primitive_.material = static_cast<int>(model.materials.size());
  primitive_.attributes.push_back({"COLOR_0", 3, std::move(shades_)});
  model.materials.push_back(std::move(material_));
  model.primitives.push_back(std::move(primitive_));
}

}  // namespace strew::sculpt
