// The stand-in models, and the tools that they are made with.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/hash.hpp"
#include "base/lists.hpp"
#include "base/names.hpp"
#include "builtin/sculpt.hpp"
#include "math/portable_math.hpp"
#include "strew/error.hpp"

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
  // Each side has its own vertices, since Blender keeps one of two triangles that share all three.
  for (std::size_t i = 0; i < strip.size(); ++i) {
    const std::uint32_t front = add_vertex(strip[i], normal);
    const std::uint32_t back = add_vertex(strip[i], normal);
    if (i >= 2) {
      primitive_.indices.insert(primitive_.indices.end(),
                                {front - 4, front - 2, front, back, back - 2, back - 4});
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

// The built-in stand-ins. Their heights and the corners in their lowest 5% decide footprints, and
// so where instances stand: recipe version 1 pins those.
namespace {

Model model_of(std::initializer_list<Part*> parts) {
  Model model;
  for (Part* part : parts) {
    std::move(*part).add_to(model);
  }
  return model;
}

// One skirt of boughs, whose tips reach out and droop.
void add_skirt(Part& foliage, float base, float radius, float rise, const Dice& dice) {
  constexpr int kCorners = 12;
  const float turn = dice.between(0, 360, "turn");
  Ring rim;
  for (int i = 0; i < kCorners; ++i) {
    const Dice bough = dice.piece(i);
    const bool tip = i % 2 == 0;
    const float reach = radius * (tip ? bough.between(0.88F, 1.1F, "reach") : 0.64F);
    const float lift = radius * (tip ? bough.between(-0.16F, 0, "droop") : 0.12F);
    rim.push_back({heading(turn + 360.0F * i / kCorners) * reach + up(base + lift),
                   mix(kShadedLeaf, kSunlitLeaf, (tip ? 0.7F : 0.3F) + base * 0.03F)});
  }
  foliage.fan(rim, {up(base + rise), mix(kShadedLeaf, kSunlitLeaf, base * base * 0.009F)});
  foliage.fan({rim.rbegin(), rim.rend()}, {up(base + rise * 0.25F), kShadedLeaf});
}

Model pine() {
  Part wood("trunk", matte("pine bark", {0.2F, 0.105F, 0.055F}));
  wood.limb({ring({}, 0.32F, 6, kDamp), ring(up(0.9F), 0.23F, 6, kDry)}, {up(10.5F), kDry});

  Part foliage("foliage", matte("pine needles", {0.085F, 0.21F, 0.07F}));
  const Dice dice("pine");
  for (int tier = 0; tier < 6; ++tier) {
    const float base = 2.2F + tier * (1.75F - 0.05F * tier);
    add_skirt(foliage, base, 2.75F - 0.39F * tier, 3.5F - 0.24F * tier, dice.piece(tier));
  }
  return model_of({&wood, &foliage});
}

// A dead tree of the pine's girth, with its top broken off.
Model snag() {
  Part wood("trunk", matte("dead wood", {0.36F, 0.33F, 0.29F}));
  wood.limb(
      {ring({}, 0.32F, 6, kDamp), ring(up(0.9F), 0.23F, 6, kDry), ring(up(7.6F), 0.1F, 6, kDry)},
      {{0.08F, 8.5F, 0}, kDry});
  const Dice dice("snag");
  for (int i = 0; i < 9; ++i) {
    const Vec3 root = up(2.8F + 0.55F * i);
    const float reach = (1.7F - 0.11F * i) * dice.piece(i).between(0.6F, 1, "reach");
    const Vec3 stub = (heading(kGoldenAngle * i) + up(0.8F)) * reach;
    wood.limb({ring(root, 0.11F, 4, kDamp), ring(root + stub * 0.4F, 0.08F, 4, kDry),
               ring(root + stub * 0.8F, 0.05F, 4, kDry)},
              {root + stub, kDry});
  }
  return model_of({&wood});
}

struct Clump {
  Vec3 centre;
  float radius = 0;
};

// A lumpy mass of leaves, lighter towards its own top and towards `top`, the plant's.
void add_clump(Part& foliage, const Clump& clump, bool fine, float top, const Dice& dice) {
  const Vec3 lean = heading(dice.between(0, 360, "lean")) * 0.2F;
  foliage.ball(fine, dice, [&](Vec3 out, const Dice& corner) {
    const float reach = clump.radius * corner.between(0.88F, 1.12F, "reach");
    const Vec3 squashed{out.x, out.y * (out.y < 0 ? 0.68F : 0.86F), out.z};
    const Vec3 position = clump.centre + (squashed + lean * out.y) * reach;
    const float light =
        0.3F * out.y + 0.75F * position.y / top + corner.between(-0.1F, 0.1F, "sun");
    return Corner{position, mix(kShadedLeaf, kSunlitLeaf, light)};
  });
}

Model broadleaf() {
  constexpr Vec3 kFork{0.12F, 2.5F, 0.05F};
  constexpr Clump kCrown{{0.1F, 6.7F, 0}, 2.55F};
  Part wood("trunk", matte("broadleaf bark", {0.23F, 0.155F, 0.095F}));
  wood.limb({ring({}, 0.4F, 6, kDamp), ring(up(0.7F), 0.28F, 6, kDry), ring(kFork, 0.23F, 6, kDry)},
            {kCrown.centre, kDamp});

  Part foliage("foliage", matte("broadleaf leaves", {0.24F, 0.38F, 0.065F}));
  const Dice dice("broadleaf");
  add_clump(foliage, kCrown, true, 9, dice);
  for (int i = 0; i < 6; ++i) {
    const Dice bough = dice.piece(-1 - i);
    const Vec3 out = heading(kGoldenAngle * i);
    const Clump clump{out * (2.35F - 0.09F * i) + up(4.3F + 0.36F * i),
                      bough.between(1.5F, 1.9F, "radius")};
    add_clump(foliage, clump, false, 9, bough);
    if (i < 3) {
      wood.limb({ring(kFork + up(0.25F * i - 0.3F), 0.17F, 4, kDry)}, {clump.centre, kDamp});
    }
  }
  return model_of({&wood, &foliage});
}

Model bush() {
  Part wood("stems", matte("bush bark", {0.18F, 0.115F, 0.065F}));
  Part foliage("foliage", matte("bush leaves", {0.17F, 0.31F, 0.075F}));
  const Dice dice("bush");
  add_clump(foliage, {up(0.88F), 0.62F}, false, 1.4F, dice);
  for (int i = 0; i < 5; ++i) {
    const Dice stem = dice.piece(-1 - i);
    const Vec3 out = heading(kGoldenAngle * i);
    const Clump clump{out * (0.62F - 0.04F * i) + up(0.48F + 0.05F * i),
                      stem.between(0.42F, 0.52F, "radius")};
    add_clump(foliage, clump, false, 1.4F, stem);
    wood.limb({ring(out * 0.2F, 0.05F, 3, kDamp)}, {clump.centre, kDry});
  }
  return model_of({&wood, &foliage});
}

// An arching stalk, with a pair of leaflets on each of its joints.
void add_frond(Part& fronds, float turn, float reach, float height) {
  constexpr int kJoints = 9;
  const Vec3 out = heading(turn);
  const Vec3 side = heading(turn + 90);
  const auto stalk = [&](float along) {
    return Corner{out * (0.04F + reach * along * (0.45F + 0.55F * along)) +
                      up(height * along * (2.7F - 1.82F * along)),
                  mix(kShadedLeaf, kSunlitLeaf, 0.15F + 0.6F * along)};
  };
  const Corner first = stalk(2.0F / (kJoints + 2));
  fronds.triangle({out * 0.04F + side * 0.012F, kShadedLeaf},
                  {out * 0.04F - side * 0.012F, kShadedLeaf}, first);
  for (int joint = 2; joint < kJoints + 2; ++joint) {
    const float along = static_cast<float>(joint) / (kJoints + 2);
    const Corner from = stalk(along);
    const Corner to = stalk(static_cast<float>(joint + 1) / (kJoints + 2));
    const float width = 0.95F * (along + 0.05F) * (1 - along) * (1.25F - 0.8F * along);
    const Vec3 middle = mix(from.position, to.position, 0.9F) + up(-0.2F * width);
    const Vec3 shade = mix(from.shade, kSunlitLeaf, 0.6F);
    fronds.triangle(from, to, {middle + side * width, shade});
    fronds.triangle(to, from, {middle - side * width, shade});
  }
}

Model fern() {
  Material material = matte("fern leaves", {0.2F, 0.44F, 0.06F});
  material.double_sided = true;
  Part fronds("fronds", material);
  const Dice dice("fern");
  for (int i = 0; i < 9; ++i) {
    const float young = i / 8.0F;
    add_frond(fronds, kGoldenAngle * i, 0.9F - 0.4F * young + dice.piece(i).between(0, 0.1F, "out"),
              0.36F + 0.38F * young);
  }
  return model_of({&fronds});
}

Model grass() {
  constexpr int kBlades = 12;
  constexpr Vec3 kRoot{0.18F, 0.32F, 0.3F};
  Part blades("blades", matte("grass blades", {0.34F, 0.42F, 0.045F}));
  const Dice dice("grass");
  for (int i = 0; i < kBlades; ++i) {
    const Dice blade = dice.piece(i);
    const float spread = std::sqrt((i + 0.5F) / kBlades);
    const Vec3 root = heading(kGoldenAngle * i) * (0.16F * spread);
    const float turn = kGoldenAngle * i + blade.between(-50, 50, "turn");
    const Vec3 lean = heading(turn) * (0.06F + spread * blade.between(0.1F, 0.26F, "lean"));
    const Vec3 side = heading(turn + 90) * 0.024F;
    const float height = blade.between(0.42F, 0.62F, "height") - 0.12F * spread;
    const Vec3 tip{blade.between(0.65F, 1, "dry"), 1, 0.9F};
    const Vec3 knee = root + lean * 0.3F + up(height * 0.58F);
    blades.sheet({{root - side, kRoot},
                  {root + side, kRoot},
                  {knee - side * 0.85F, mix(kRoot, tip, 0.6F)},
                  {knee + side * 0.85F, mix(kRoot, tip, 0.6F)},
                  {root + lean + up(height), tip}},
                 normalized(lean + up(0.6F)));
  }
  return model_of({&blades});
}

// Widest where it meets the ground, and running on below it so that no slope shows its underside.
Model rock() {
  struct Course {
    float height, radius, roughness;
    Vec3 shade;
  };
  constexpr std::array<Course, 4> kCourses{{{-0.25F, 0.78F, 0, {0.4F, 0.42F, 0.36F}},
                                            {0, 1, 0, {0.48F, 0.53F, 0.42F}},
                                            {0.48F, 0.86F, 0.13F, {0.8F, 0.8F, 0.8F}},
                                            {0.92F, 0.5F, 0.13F, {1, 1, 0.96F}}}};
  constexpr int kSides = 8;
  const Dice dice("rock");
  std::vector<Ring> rings;
  for (const Course& course : kCourses) {
    const auto level = static_cast<int>(rings.size());
    Ring& corners =
        rings.emplace_back(ring({}, course.radius, kSides, course.shade, -20.0F * level));
    for (int i = 0; i < kSides; ++i) {
      const Dice corner = dice.piece(level).piece(i);
      const Vec3 out = corners[i].position * corner.between(0.82F, 1, "reach");
      const float rise = course.roughness * (corner.between(-1, 1, "rise") + out.x);
      corners[i] = {{out.x + 0.12F * course.height, course.height + rise, out.z * 0.84F},
                    course.shade * corner.between(0.82F, 1, "tone")};
    }
  }
  Part stone("stone", matte("rock", {0.36F, 0.345F, 0.32F}));
  stone.limb(rings, {{0.2F, 1.08F, 0.05F}});
  stone.fan({rings[0].rbegin(), rings[0].rend()}, {up(-0.3F), kCourses[0].shade});
  return model_of({&stone});
}

// A ragged patch of leaf litter, domed a little so that it does not fight the ground for depth.
Model decal() {
  constexpr int kSides = 14;
  constexpr Vec3 kEarth{0.42F, 0.5F, 0.6F};
  const Dice dice("decal");
  Ring rim = ring({}, 1, kSides, {0.4F, 0.62F, 0.6F});
  Ring inner = ring(up(0.035F), 0.6F, kSides, kEarth);
  for (int i = 0; i < kSides; ++i) {
    rim[i].position = rim[i].position * dice.piece(i).between(0.7F, 1, "reach");
  }
  Part litter("patch", matte("leaf litter", {0.42F, 0.25F, 0.075F}));
  litter.limb({rim, inner}, {up(0.045F), kEarth * 0.8F});
  for (int i = 0; i < 14; ++i) {
    const Dice leaf = dice.piece(-1 - i);
    const Vec3 centre = heading(kGoldenAngle * i) * (0.18F * std::sqrt(i + 0.5F)) + up(0.055F);
    const float turn = leaf.between(0, 360, "turn");
    const Vec3 shade{leaf.between(0.75F, 1, "red"), leaf.between(0.45F, 1, "green"), 0.6F};
    const Vec3 along = heading(turn) * 0.1F;
    const Vec3 across = heading(turn + 90) * 0.05F + up(0.012F);
    const Corner stem{centre - along, shade};
    const Corner point{centre + along, shade};
    litter.triangle(stem, point, {centre + across, shade});
    litter.triangle(point, stem, {centre - across + up(0.024F), shade});
  }
  return model_of({&litter});
}

// A leaf that rises and droops, folded along its rib.
struct Leaf {
  Vec3 root;
  float turn, reach, rise, droop, width;
  bool toothed;
};

void add_leaf(Part& leaves, const Leaf& leaf, int joints) {
  const Vec3 out = heading(leaf.turn);
  const auto rib = [&](float joint) {
    const float along = joint / static_cast<float>(joints);
    return Corner{
        leaf.root + out * (leaf.reach * along) + up(along * (leaf.rise - leaf.droop * along)),
        mix(kShadedLeaf, kSunlitLeaf, 0.25F + 0.6F * along)};
  };
  for (const float turn : {90.0F, -90.0F}) {
    const Vec3 side = heading(leaf.turn + turn) + up(-0.4F);
    Corner last = rib(0);
    for (int i = 0; i < joints; ++i) {
      const auto joint = static_cast<float>(i);
      const float along = (joint + 0.7F) / static_cast<float>(joints);
      const float width = 4 * leaf.width * along * (1.1F - along);
      const Corner edge{rib(joint + 0.7F).position + side * width,
                        mix(rib(joint).shade, kSunlitLeaf, 0.4F)};
      leaves.triangle(rib(joint), rib(joint + 1), edge);
      if (i > 0 && !leaf.toothed) {
        leaves.triangle(last, rib(joint), edge);
      }
      last = edge;
    }
  }
}

Material two_sided(Material material) {
  material.double_sided = true;
  return material;
}

// A ring that stands upright across Z.
Ring hoop(Vec3 centre, float radius, int sides, Vec3 shade) {
  Ring corners = ring({}, radius, sides, shade, 90 + 180.0F / static_cast<float>(sides));
  for (Corner& corner : corners) {
    corner.position = centre + Vec3{corner.position.x, -corner.position.z, 0};
  }
  return corners;
}

// A closed tube through hoops, in the order of their Z.
void add_beam(Part& part, const std::vector<Ring>& hoops, const Corner& start, const Corner& end) {
  part.limb(hoops, end);
  part.fan({hoops.front().rbegin(), hoops.front().rend()}, start);
}

Model palm() {
  constexpr Vec3 kCrown{1.1F, 9, 0};
  Part wood("trunk", matte("palm bark", {0.3F, 0.23F, 0.15F}));
  wood.limb({ring({}, 0.26F, 5, kDamp), ring({0.1F, 1.2F, 0}, 0.17F, 5, kDry),
             ring({0.65F, 5, 0}, 0.14F, 5, kDry), ring(kCrown, 0.13F, 5, kDamp)},
            {kCrown + up(0.5F), kDamp});
  Part fronds("foliage", two_sided(matte("palm fronds", {0.17F, 0.36F, 0.05F})));
  for (int i = 0; i < 15; ++i) {
    const float young = static_cast<float>(i) / 14;
    add_leaf(fronds,
             {kCrown, kGoldenAngle * i, 3.7F - 1.5F * young, 0.8F + 4 * young, 2.7F, 0.6F, true},
             7);
  }
  return model_of({&wood, &fronds});
}

Model banana() {
  Part stem("stem", matte("banana stem", {0.2F, 0.28F, 0.07F}));
  stem.limb({ring({}, 0.09F, 4, kDamp)}, {up(1.9F), kDry});
  Part leaves("foliage", two_sided(matte("banana leaves", {0.16F, 0.42F, 0.06F})));
  for (int i = 0; i < 8; ++i) {
    const float young = static_cast<float>(i) / 7;
    add_leaf(leaves,
             {up(0.7F + 0.7F * young), kGoldenAngle * i, 1.7F - 0.8F * young, 1.4F + 1.2F * young,
              1.4F - 0.3F * young, 0.26F, false},
             5);
  }
  return model_of({&stem, &leaves});
}

// The petals are white, for a layer's tint to colour.
Model flower() {
  Part stems("stems", matte("flower stems", {0.16F, 0.34F, 0.06F}));
  Part heads("flowers", two_sided(matte("petals", {0.95F, 0.95F, 0.95F})));
  for (int i = 0; i < 4; ++i) {
    const Vec3 out = heading(kGoldenAngle * i);
    const Vec3 side = heading(kGoldenAngle * i + 90) * 0.007F;
    const Vec3 top = out * (0.18F - 0.04F * i) + up(0.4F + 0.07F * i);
    stems.sheet({{out * 0.03F - side, kDamp}, {out * 0.03F + side, kDamp}, {top + up(0.02F), kDry}},
                up(1));
    Ring rim = ring(top, 0.045F, 5, {1, 1, 1});
    for (Corner& corner : rim) {
      const Vec3 spoke = corner.position - top;
      corner.position.y -= 0.7F * (spoke.x * out.x + spoke.z * out.z);
    }
    heads.fan(rim, {top + up(0.02F), {1, 0.85F, 0.45F}});
  }
  return model_of({&stems, &heads});
}

// Lies along Z.
Model fallen_log() {
  constexpr Vec3 kMossy{0.55F, 0.85F, 0.4F};
  Part wood("trunk", matte("dead wood", {0.24F, 0.165F, 0.1F}));
  add_beam(wood,
           {hoop({0, 0.24F, -2.4F}, 0.31F, 7, kDry), hoop({0.03F, 0.21F, -1}, 0.27F, 7, kDamp),
            hoop({-0.03F, 0.19F, 0.8F}, 0.25F, 7, kMossy), hoop({0, 0.16F, 2.3F}, 0.2F, 7, kDry)},
           {{0, 0.24F, -2.5F}, {1, 1, 1}}, {{0, 0.2F, 2.5F}, {1, 1, 1}});
  wood.limb({ring({0, 0.35F, 0.2F}, 0.08F, 4, kDamp)}, {{0.25F, 0.95F, 0.5F}, kDry});
  return model_of({&wood});
}

// One post and 2.5 m of rails, along Z.
Model fence() {
  Part wood("timber", matte("weathered wood", {0.36F, 0.28F, 0.19F}));
  wood.limb({ring({}, 0.075F, 4, kDamp, 45), ring(up(1.1F), 0.075F, 4, kDry, 45)},
            {up(1.15F), kDry});
  for (const float height : {0.45F, 0.9F}) {
    add_beam(wood,
             {hoop({0, height, -1.24F}, 0.05F, 4, kDry), hoop({0, height, 1.24F}, 0.05F, 4, kDry)},
             {{0, height, -1.25F}, kDry}, {{0, height, 1.25F}, kDry});
  }
  return model_of({&wood});
}

struct Builtin {
  const char* name;
  Model (*make)();
};

constexpr std::array<Builtin, 13> kBuiltins{{{"pine", pine},
                                             {"broadleaf", broadleaf},
                                             {"bush", bush},
                                             {"fern", fern},
                                             {"grass", grass},
                                             {"rock", rock},
                                             {"decal", decal},
                                             {"palm", palm},
                                             {"banana", banana},
                                             {"flower", flower},
                                             {"log", fallen_log},
                                             {"fence", fence},
                                             {"snag", snag}}};

}  // namespace
}  // namespace strew::sculpt

namespace strew {

SharedModel builtin_model(std::string_view name) {
  for (const sculpt::Builtin& builtin : sculpt::kBuiltins) {
    if (name == builtin.name) {
      return std::make_shared<const Model>(builtin.make());
    }
  }
  throw Error(ErrorKind::usage, "builtin:" + std::string(name), "there is no such built-in model",
              suggest_name(name, builtin_model_names()));
}

std::vector<std::string> builtin_model_names() {
  return list_from<std::string>(sculpt::kBuiltins,
                                [&](const sculpt::Builtin& builtin) { return builtin.name; });
}

}  // namespace strew
