// Plants whose parts are known, for the tests and the benchmark.
#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "math/vector.hpp"
#include "strew/model.hpp"

namespace strew::synthetic {

inline constexpr float kTurn = 2 * std::numbers::pi_v<float>;

inline float norm(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 perpendicular(Vec3 a, Vec3 b) {
  const Vec3 c{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  return c * (1 / norm(c));
}
inline Vec3 compass(float turns) { return {std::cos(kTurn * turns), 0, std::sin(kTurn * turns)}; }

/// A grid of quads over (u, v) from 0 to 1. No vertex is shared with anything else.
inline void add_grid(Primitive& to, unsigned across, unsigned along,
                     const std::function<Vec3(float, float)>& at) {
  const auto first = static_cast<unsigned>(to.positions.size());
  for (unsigned v = 0; v <= along; ++v) {
    for (unsigned u = 0; u <= across; ++u) {
      const unsigned i = first + v * (across + 1) + u;
      to.positions.push_back(at(static_cast<float>(u) / across, static_cast<float>(v) / along));
      if (u < across && v < along) {
        to.indices.insert(to.indices.end(),
                          {i, i + across + 1, i + 1, i + 1, i + across + 1, i + across + 2});
      }
    }
  }
}

/// Open at both ends, with a seam down its side.
inline void add_tube(Primitive& to, Vec3 from, Vec3 tip, float radius, float tip_radius,
                     unsigned sides = 6, unsigned rings = 6) {
  const Vec3 x = perpendicular(tip - from, {0.01F, 0.02F, 1});
  const Vec3 z = perpendicular(x, tip - from);
  add_grid(to, sides, rings, [&](float u, float v) {
    const Vec3 round = compass(u < 1 ? u : 0);
    return from + (tip - from) * v +
           (x * round.x + z * round.z) * (radius + (tip_radius - radius) * v);
  });
}

/// A strip that comes to a point at `from`, arches by `rise`, and ends `drop` below its start.
inline void add_frond(Primitive& to, Vec3 from, float turns, float reach, float rise, float drop,
                      unsigned rings = 10) {
  add_grid(to, 2, rings, [&](float u, float v) {
    return from + compass(turns) * (reach * v) + Vec3{0, 4 * rise * v * (1 - v) - drop * v * v, 0} +
           compass(turns + 0.25F) * ((u - 0.5F) * 0.3F * reach * v * (1.1F - v));
  });
}

/// A square card, held by the middle of one edge.
inline void add_card(Primitive& to, Vec3 from, Vec3 tip) {
  const Vec3 side = perpendicular(tip - from, {0.3F, 1, 0.1F}) * norm(tip - from);
  add_grid(to, 1, 1, [&](float u, float v) { return from + (tip - from) * v + side * (u - 0.5F); });
}

/// A part as it was built.
struct Known {
  int parent = -1;
  Vec3 pivot, tip;
  std::size_t primitive = 0, vertex = 0;  ///< One that is at its tip.
};

struct Specimen {
  Model model;
  std::vector<Known> parts;

  int note(int parent, Vec3 pivot, Vec3 tip, std::size_t primitive) {
    parts.push_back(
        {parent, pivot, tip, primitive, model.primitives[primitive].positions.size() - 1});
    return static_cast<int>(parts.size()) - 1;
  }
};

/// A trunk 6 m tall, its branches, two twigs on each, and a card at the tip of every twig. It has
/// no names, and every part is a piece of its own.
inline Specimen tree(int branches = 5, unsigned sides = 6, unsigned rings = 6) {
  Specimen s;
  s.model.primitives.resize(2);
  Primitive& wood = s.model.primitives[0];
  add_tube(wood, {}, {0, 6, 0}, 0.2F, 0.04F, sides, 2 * rings);
  const int trunk = s.note(-1, {}, {0, 6, 0}, 0);
  for (int i = 0; i < branches; ++i) {
    const Vec3 base{0, 2 + 3.0F * i / branches, 0};
    const Vec3 reach = compass(0.382F * i) * 2 + Vec3{0, 0.5F - 0.3F * (i % 3), 0};
    add_tube(wood, base, base + reach, 0.06F, 0.01F, sides, rings);
    const int branch = s.note(trunk, base, base + reach, 0);
    for (const float side : {-1.0F, 1.0F}) {
      const Vec3 fork = base + reach * (0.55F + 0.12F * side);
      const Vec3 tip = fork + compass(0.382F * i + 0.2F * side) * 0.6F;
      add_tube(wood, fork, tip, 0.02F, 0.005F, sides, rings);
      const int twig = s.note(branch, fork, tip, 0);
      add_card(s.model.primitives[1], tip, tip + (tip - fork) * 0.4F);
      s.note(twig, tip, tip + (tip - fork) * 0.4F, 1);
    }
  }
  return s;
}

/// Fronds whose tips droop below their bases. With no `spread` they weld into one piece.
inline Specimen fern(Vec3 centre, float spread, unsigned rings = 10) {
  Specimen s;
  s.model.primitives.resize(1);
  for (int i = 0; i < 7; ++i) {
    const Vec3 base = centre + compass(i / 7.0F) * spread;
    const float drop = i % 2 == 0 ? 0.04F : -0.2F;
    add_frond(s.model.primitives[0], base, i / 7.0F, 1, 0.4F, drop, rings);
    s.note(-1, base, base + compass(i / 7.0F) - Vec3{0, drop, 0}, 0);
  }
  return s;
}

/// A leaning trunk of stacked tubes, with a welded crown that hangs far down.
inline Specimen palm() {
  Specimen s;
  s.model.primitives.resize(2);
  const auto axis = [](int i) { return Vec3{0.01F * i * i, 0.8F * i, 0}; };
  for (int i = 0; i < 6; ++i) {
    add_tube(s.model.primitives[0], axis(i), axis(i + 1), 0.15F, 0.14F, 8, 2);
  }
  const int trunk = s.note(-1, {}, axis(6), 0);
  for (int i = 0; i < 6; ++i) {
    add_frond(s.model.primitives[1], axis(6), i / 6.0F, 2, 0.5F, 1.2F);
    s.note(trunk, axis(6), axis(6) + compass(i / 6.0F) * 2 - Vec3{0, 1.2F, 0}, 1);
  }
  return s;
}

}  // namespace strew::synthetic
