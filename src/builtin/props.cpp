#include "builtin/props.hpp"

#include <array>

#include "builtin/sculpt.hpp"

namespace strew::sculpt {
namespace {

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

Model model_of(std::initializer_list<Part*> parts) {
  Model model;
  for (Part* part : parts) {
    std::move(*part).add_to(model);
  }
  return model;
}

}  // namespace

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

Model log() {
  constexpr Vec3 kMossy{0.55F, 0.85F, 0.4F};
  Part wood("trunk", matte("dead wood", {0.24F, 0.165F, 0.1F}));
  add_beam(wood,
           {hoop({0, 0.24F, -2.4F}, 0.31F, 7, kDry), hoop({0.03F, 0.21F, -1}, 0.27F, 7, kDamp),
            hoop({-0.03F, 0.19F, 0.8F}, 0.25F, 7, kMossy), hoop({0, 0.16F, 2.3F}, 0.2F, 7, kDry)},
           {{0, 0.24F, -2.5F}, {1, 1, 1}}, {{0, 0.2F, 2.5F}, {1, 1, 1}});
  wood.limb({ring({0, 0.35F, 0.2F}, 0.08F, 4, kDamp)}, {{0.25F, 0.95F, 0.5F}, kDry});
  return model_of({&wood});
}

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

}  // namespace strew::sculpt
