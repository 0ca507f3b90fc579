#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "strew/model.hpp"
#include "support/errors.hpp"

namespace strew {
namespace {

Vec3 face_normal(const Primitive& primitive, std::size_t first) {
  const Vec3 a = primitive.positions.at(primitive.indices[first]);
  const Vec3 b = primitive.positions.at(primitive.indices[first + 1]);
  const Vec3 c = primitive.positions.at(primitive.indices[first + 2]);
  return {(b.y - a.y) * (c.z - a.z) - (b.z - a.z) * (c.y - a.y),
          (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z),
          (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)};
}

// The farthest that a corner between these heights is from the axis.
float reach(const Model& model, float low, float high) {
  float farthest = 0;
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& p : primitive.positions) {
      farthest = p.y >= low && p.y <= high ? std::max(farthest, std::hypot(p.x, p.z)) : farthest;
    }
  }
  return farthest;
}

void expect_sound(const Primitive& primitive) {
  ASSERT_EQ(primitive.normals.size(), primitive.positions.size());
  for (const Vec3& normal : primitive.normals) {
    EXPECT_NEAR(std::hypot(normal.x, normal.y, normal.z), 1, 1e-5);
  }
  for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
    const Vec3 normal = face_normal(primitive, first);
    EXPECT_GT(std::hypot(normal.x, normal.y, normal.z), 1e-5);
  }
  const VertexAttribute& colours = primitive.attributes.at(0);
  EXPECT_EQ(colours.name, "COLOR_0");
  ASSERT_EQ(colours.values.size(), colours.components * primitive.positions.size());
  const auto [darkest, lightest] =
      std::minmax_element(colours.values.begin(), colours.values.end());
  EXPECT_GT(*darkest, 0);
  EXPECT_GT(*lightest, *darkest + 0.2);
  EXPECT_LE(*lightest, 1);
}

TEST(Builtin, EveryModelIsSoundShadedAndLight) {
  for (const std::string& name : builtin_model_names()) {
    SCOPED_TRACE(name);
    const SharedModel model = builtin_model(name);
    std::size_t triangles = 0;
    std::set<std::string> names;
    for (const Primitive& primitive : model->primitives) {
      expect_sound(primitive);
      triangles += primitive.indices.size() / 3;
      names.insert({primitive.node, model->materials.at(primitive.material).name});
    }
    EXPECT_EQ(names.size(), 2 * model->primitives.size());
    EXPECT_LE(triangles, 250U);
  }
}

// Blender keeps only one of them.
TEST(Builtin, NoTwoTrianglesShareAllTheirVertices) {
  for (const std::string& name : builtin_model_names()) {
    const SharedModel model = builtin_model(name);
    for (const Primitive& primitive : model->primitives) {
      std::set<std::set<std::uint32_t>> triangles;
      for (auto corner = primitive.indices.begin(); corner != primitive.indices.end();
           corner += 3) {
        triangles.emplace(corner, corner + 3);
      }
      EXPECT_EQ(3 * triangles.size(), primitive.indices.size()) << name;
    }
  }
}

// Layouts depend on these, so they may change only with the recipe version.
TEST(Builtin, HeightsAndBasesArePinned) {
  const std::map<std::string, std::array<float, 3>> bottom_top_base{
      {"pine", {0, 12, 0.32F}},
      {"broadleaf", {0, 8.7798195F, 0.4F}},
      {"bush", {0, 1.4173386F, 0.25F}},
      {"fern", {0, 0.7407339F, 0.0417612F}},
      {"grass", {0, 0.5841507F, 0.1714789F}},
      {"rock", {-0.3F, 1.08F, 0.9403828F}},
      {"decal", {0, 0.067F, 0.9882779F}},
      {"palm", {0, 11.130612F, 0.26F}},
      {"banana", {0, 2.9F, 0.09F}},
      {"flower", {0, 0.6401992F, 0.0308058F}},
      {"log", {-0.07F, 0.95F, 2.4122069F}},
      {"fence", {0, 1.15F, 0.075F}},
      {"snag", {0, 8.5F, 0.32F}}};
  ASSERT_EQ(builtin_model_names().size(), bottom_top_base.size());
  for (const auto& [name, pinned] : bottom_top_base) {
    SCOPED_TRACE(name);
    const SharedModel model = builtin_model(name);
    const Bounds bounds = bounds_of(*model);
    EXPECT_NEAR(bounds.min.y, pinned[0], 1e-6);
    EXPECT_NEAR(bounds.max.y, pinned[1], 1e-6);
    EXPECT_NEAR(reach(*model, -1, bounds.max.y / 20), pinned[2], 1e-6);
  }
}

TEST(Builtin, TheRockIsWidestAtTheGround) {
  const SharedModel rock = builtin_model("rock");
  EXPECT_EQ(reach(*rock, 0, 0), reach(*rock, -9, 9));
}

// By the divergence theorem, a solid whose faces look outward has a positive volume.
TEST(Builtin, SolidsFaceOutward) {
  for (const char* name : {"pine", "broadleaf", "bush", "rock", "decal"}) {
    const SharedModel model = builtin_model(name);
    for (const Primitive& primitive : model->primitives) {
      double volume = 0;
      for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
        const Vec3 n = face_normal(primitive, first);
        const Vec3 p = primitive.positions[primitive.indices[first]];
        volume += (n.x * p.x + n.y * p.y + n.z * p.z) / 6;
      }
      EXPECT_GT(volume, 0) << name << " " << primitive.node;
    }
  }
}

TEST(Builtin, AMisspeltNameGetsTheNearest) {
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"builtin:pien", "\"pine\""},
                               [] { builtin_model("pien"); }));
}

}  // namespace
}  // namespace strew
