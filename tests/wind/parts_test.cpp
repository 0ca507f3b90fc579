// Finding a plant's parts, and the values of their vertices.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <span>

#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "wind/samples.hpp"
#include "wind/synthetic.hpp"

namespace strew::synthetic {
namespace {

using namespace bake;
using test::each_vertex;
using test::real;

long count(const Plant& plant, PartKind kind) {
  return std::count_if(plant.parts.begin(), plant.parts.end(),
                       [&](const PlantPart& part) { return part.kind == kind; });
}

void expect_recovered(const Specimen& specimen, float tolerance) {
  const Plant plant = find_parts(specimen.model);
  ASSERT_EQ(plant.parts.size(), specimen.parts.size());
  const auto found = [&](int known) {
    const Known& part = specimen.parts[known];
    return static_cast<int>(plant.vertices[part.primitive][part.vertex].part);
  };
  std::set<int> distinct;
  for (int i = 0; i < static_cast<int>(specimen.parts.size()); ++i) {
    SCOPED_TRACE(i);
    const Known& known = specimen.parts[i];
    const PlantPart& part = plant.parts[found(i)];
    const float chord = norm(known.tip - known.pivot);
    distinct.insert(found(i));
    EXPECT_EQ(part.parent, known.parent < 0 ? -1 : found(known.parent));
    EXPECT_EQ(part.level, part.parent < 0 ? 0 : plant.parts[part.parent].level + 1);
    EXPECT_LT(norm(part.pivot - known.pivot), tolerance);
    EXPECT_GT(dot(part.direction, known.tip - known.pivot) / chord, 0.98);
    EXPECT_GT(part.length, 0.95 * chord);
    EXPECT_LT(part.length, 1.5 * chord);
  }
  EXPECT_EQ(distinct.size(), specimen.parts.size());
}

Specimen moved(Specimen specimen, float scale, Vec3 shift) {
  for (Primitive& primitive : specimen.model.primitives) {
    for (Vec3& p : primitive.positions) {
      p = p * scale + shift;
    }
  }
  for (Known& part : specimen.parts) {
    part.pivot = part.pivot * scale + shift;
    part.tip = part.tip * scale + shift;
  }
  return specimen;
}

TEST(Parts, FourLevelsOfATreeAreRecovered) {
  for (const unsigned sides : {3, 6, 24}) {
    expect_recovered(tree(5, sides, sides), 0.03F);
  }
  const Plant plant = find_parts(tree().model);
  EXPECT_EQ(count(plant, PartKind::trunk), 1);
  EXPECT_EQ(count(plant, PartKind::branch), 15);
  EXPECT_EQ(count(plant, PartKind::leaf), 10);
}

TEST(Parts, UnitsAndPlaceDoNotMatter) {
  expect_recovered(moved(tree(), 400, {}), 12);
  expect_recovered(moved(tree(), 0.01F, {}), 0.0003F);
  expect_recovered(moved(tree(), 1, {50, -3, -20}), 0.03F);
}

TEST(Parts, StackedTubesAreOneTrunkAndAWeldedCrownIsManyFronds) { expect_recovered(palm(), 0.1F); }

TEST(Parts, DroopingFrondsGrowFromTheirBasesAndMoveMostAtTheirTips) {
  for (const float spread : {0.0F, 0.05F}) {
    for (const Vec3 centre : {Vec3{}, Vec3{1, 0, 0}, Vec3{7, 2, -3}}) {
      const Specimen specimen = fern(centre, spread);
      expect_recovered(specimen, 0.03F);
      const Plant plant = find_parts(specimen.model);
      for (const Known& frond : specimen.parts) {
        for (std::size_t ring = 1; ring <= 10; ++ring) {
          const std::size_t midrib = frond.vertex - 1 - 3 * ring;
          EXPECT_LT(plant.vertices[0][midrib].sway, plant.vertices[0][midrib + 3].sway);
        }
      }
    }
  }
}

// A flat-sided trunk, one of whose quads is pushed out into a branch.
TEST(Parts, AWeldedForkIsSplit) {
  Specimen s;
  Primitive& wood = s.model.primitives.emplace_back();
  const std::array<Vec3, 5> square{{{1, 0, 1}, {1, 0, -1}, {-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}}};
  const auto corner = [&](float u) { return square[std::lround(4 * u)] * 0.1F; };
  add_grid(wood, 4, 20, [&](float u, float v) { return corner(u) + Vec3{0, 4 * v, 0}; });
  wood.indices.erase(wood.indices.begin() + 240, wood.indices.begin() + 246);
  const int trunk = s.note(-1, {}, {0, 4, 0}, 0);
  add_grid(wood, 4, 8, [&](float u, float v) {
    return Vec3{0.1F + 1.5F * v, 2.1F + corner(u).x, corner(u).z};
  });
  s.note(trunk, {0.1F, 2.1F, 0}, {1.6F, 2.1F, 0}, 0);
  expect_recovered(s, 0.15F);
}

TEST(Parts, LeafletsBelongToTheirFrond) {
  Model model = palm().model;
  const std::size_t fronds = find_parts(model).parts.size();
  const Vec3 on_frond = model.primitives[1].positions[19];
  Primitive& leaflet = model.primitives.emplace_back();
  add_card(leaflet, on_frond, on_frond + Vec3{0, 0.1F, 0.2F});
  const Plant plant = find_parts(model);
  ASSERT_EQ(plant.parts.size(), fronds + 1);
  const PlantPart& part = plant.parts[plant.vertices[2][3].part];
  EXPECT_EQ(part.parent, plant.vertices[1][19].part);
  EXPECT_EQ(part.phase, plant.parts[part.parent].phase);
}

TEST(Parts, UnusedCopiesOfAVertexMoveWithIt) {
  Model model = palm().model;
  model.primitives[0].positions.push_back(model.primitives[1].positions.back());
  model.primitives[0].positions.push_back({-900, -900, 0});
  const Plant plant = find_parts(model);
  EXPECT_EQ(plant.vertices[0].end()[-2].sway, plant.vertices[1].back().sway);
  EXPECT_EQ(plant.vertices[0].back().sway, 0);
  EXPECT_EQ(plant.parts.size(), 7);
}

TEST(Parts, HintsOutrankNamesAndNamesOutrankShapes) {
  Model model = tree().model;
  model.primitives[1].node = "OakBark";
  EXPECT_EQ(count(find_parts(model), PartKind::leaf), 0);
  EXPECT_EQ(count(find_parts(model, {.leaves = {"oakb"}}), PartKind::leaf), 10);
  model.primitives[1].node = "driftwood";
  EXPECT_EQ(count(find_parts(model), PartKind::leaf), 10);
  model.materials = {{.name = "Planks"}};
  model.primitives[1].material = 0;
  EXPECT_EQ(count(find_parts(model, {.wood = {"plank"}}), PartKind::leaf), 0);
  EXPECT_TRUE(test::fails_with(ErrorKind::usage, {"both wood and leaves"}, [&] {
    find_parts(model, {{"plank"}, {"drift"}});
  }));
}

TEST(Parts, RealPlants) {
  STREW_NEEDS_DATA();
  const Plant& grass = real("grass-blades-kenney.glb").plant;
  std::set<std::pair<float, float>> places;
  for (const PlantPart& blade : grass.parts) {
    EXPECT_EQ(blade.parent, -1);
    EXPECT_NEAR(blade.pivot.y, -0.05, 1e-4);
    places.emplace(blade.pivot.x, blade.pivot.z);
  }
  EXPECT_EQ(grass.parts.size(), 16);
  EXPECT_EQ(places.size(), 16);

  const Plant& ferns = real("fern-polyhaven.glb").plant;
  EXPECT_EQ(count(ferns, PartKind::frond), 53);
  for (const PlantPart& frond : ferns.parts) {
    const Vec3 own_fern{std::round(frond.pivot.x), 0, std::round(frond.pivot.z)};
    EXPECT_LT(norm(frond.pivot - own_fern), 0.08);
  }
  EXPECT_EQ(real("bush-kenney.glb").plant.parts.size(), 12);
  EXPECT_EQ(count(real("palm-kenney.glb").plant, PartKind::frond), 8);
  for (const auto& [name, leaves] : {std::pair{"pine-proton.glb", 400},
                                     {"tree-leafcards-proton.glb", 1440},
                                     {"tree-textured/scene.gltf", 107}}) {
    EXPECT_EQ(count(real(name).plant, PartKind::trunk), 1) << name;
    EXPECT_GT(count(real(name).plant, PartKind::branch), 10) << name;
    EXPECT_EQ(count(real(name).plant, PartKind::leaf), leaves) << name;
  }
}

Model real_plant(const std::string& name) {
  Warnings ignored;
  return *load_model(test::data_path("plants/" + name + ".glb"), {}, ignored);
}

TEST(Parts, FrondsAtACrownAreEachAChildOfTheTrunk) {
  STREW_NEEDS_DATA();
  for (const auto& [name, fronds] : {std::pair{"palm-bent-kenney", 6},
                                     {"quaternius-PalmTree_1", 15},
                                     {"quaternius-Corn_1", 19}}) {
    const Plant plant = find_parts(real_plant(name));
    ASSERT_EQ(plant.parts.size(), fronds + 1) << name;
    EXPECT_EQ(count(plant, PartKind::frond), fronds) << name;
    std::set<long> swings;
    for (const PlantPart& frond : std::span(plant.parts).subspan(1)) {
      EXPECT_EQ(frond.parent, 0) << name;
      swings.insert(std::lround(frond.phase * 255) % 16);
    }
    EXPECT_GE(swings.size(), std::min(fronds, 15)) << name;
  }
}

TEST(Parts, ThickFrondsAreFoliageAndRoundBranchesAreNot) {
  for (const float thickness : {0.2F, 1.0F}) {
    Model model{.primitives = {{}}};
    add_tube(model.primitives[0], {}, {0, 4, 0}, 0.15F, 0.1F);
    for (int i = 0; i < 5; ++i) {
      add_grid(model.primitives[0], 4, 8, [&](float u, float v) {
        const Vec3 out = compass(i / 5.0F);
        const Vec3 arc = compass(0.4F * v);  // It curls through 144 degrees.
        const Vec3 round = compass(u < 1 ? u : 0) * (0.6F * v * (1 - v));
        const Vec3 radial = out * -arc.x + Vec3{0, arc.z, 0};
        return Vec3{0, 3.9F, 0} + out * 1.05F + radial * (1 + thickness * round.x) +
               compass(i / 5.0F + 0.25F) * round.z;
      });
    }
    EXPECT_EQ(count(find_parts(model), PartKind::frond), thickness < 1 ? 5 : 0) << thickness;
  }
}

TEST(Parts, ThinTwigsDoNotFlutter) {
  STREW_NEEDS_DATA();
  const Model bush = real_plant("eztree-Bush_1-converted");
  ASSERT_EQ(bush.materials.at(bush.primitives[0].material).name, "branches");
  const Plant plant = find_parts(bush);
  EXPECT_EQ(std::ranges::count_if(plant.vertices[0], [](auto& v) { return v.flutter > 0; }), 0);
}

TEST(Parts, TheBakerReportsProgressAndCanBeCancelled) {
  double last = 0;
  find_parts(
      tree().model,
      {.control = {.threads = 2, .progress = [&](double done) { return (last = done) >= 0; }}});
  EXPECT_EQ(last, 1);
  EXPECT_TRUE(test::fails_with(ErrorKind::cancelled, {}, [] {
    find_parts(tree().model, {.control = {.progress = [](double /*done*/) { return false; }}});
  }));
}

TEST(Parts, ShapesAloneGiveTheSameKinds) {
  for (const test::Sample& sample : test::samples()) {
    Model nameless = sample.model;
    nameless.materials.clear();
    for (Primitive& primitive : nameless.primitives) {
      primitive.node.clear();
    }
    const Plant plant = find_parts(nameless);
    for (const PartKind kind : {PartKind::trunk, PartKind::branch, PartKind::frond}) {
      EXPECT_EQ(count(plant, kind), count(sample.plant, kind)) << sample.name;
    }
  }
}

void expect_well_formed(const Model& model, const Plant& plant) {
  for (int i = 0; i < static_cast<int>(plant.parts.size()); ++i) {
    const PlantPart& part = plant.parts[i];
    ASSERT_LT(part.parent, i);
    ASSERT_LT(part.level, kPlantLevels);
    ASSERT_NEAR(norm(part.direction), 1, 1e-4);
    ASSERT_TRUE(std::isfinite(norm(part.pivot) + norm(part.anchor) + part.lever + part.length));
  }
  float most = 0;
  each_vertex(model, [&](std::size_t p, std::size_t i) {
    const PlantVertex& vertex = plant.vertices[p][i];
    ASSERT_TRUE(vertex.sway >= 0 && vertex.sway <= 1 && vertex.flutter >= 0 && vertex.flutter <= 1);
    ASSERT_TRUE(!is_wood(plant.parts.at(vertex.part).kind) || vertex.flutter == 0);
    most = std::max(most, vertex.sway);
  });
  EXPECT_EQ(most, 1);
}

TEST(Parts, EverySampleIsWellFormed) {
  for (const test::Sample& sample : test::samples()) {
    SCOPED_TRACE(sample.name);
    expect_well_formed(sample.model, sample.plant);
  }
}

TEST(Parts, ASoupOfTrianglesIsWellFormed) {
  std::mt19937 random(4);  // NOLINT: the same cases each run.
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    Model model;
    for (const char* name : {"bark", "leaves", ""}) {
      Primitive& soup = model.primitives.emplace_back(Primitive{.node = name});
      const unsigned grid = 2 + random() % 9;
      const auto coordinate = [&] { return static_cast<float>(random() % grid); };
      for (unsigned i = 0, corners = 3 * (random() % 25); i < corners; ++i) {
        soup.positions.push_back({coordinate(), coordinate(), coordinate()});
        soup.indices.push_back(random() % 4 == 0 ? random() % (i + 1) : i);
      }
    }
    const Plant plant = find_parts(model, {.occlusion = round % 10 == 0});
    expect_well_formed(model, plant);
    EXPECT_TRUE(std::isfinite(wind_reach(model, plant)));
  }
}

TEST(Channels, FlutterRisesToTipsAndEdges) {
  const std::vector<PlantVertex> frond = find_parts(fern({}, 0.05F).model).vertices[0];
  EXPECT_EQ(frond[1].flutter, 0);
  EXPECT_GT(frond[15].flutter, frond[16].flutter + 0.1);
  EXPECT_GT(frond[25].flutter, frond[16].flutter);
  EXPECT_GT(frond[31].flutter, 0.95);
}

TEST(Channels, NeighboursHaveDifferentPhases) {
  for (const test::Sample& sample : test::samples()) {
    const std::vector<PlantPart>& parts = sample.plant.parts;
    const auto middle = [](const PlantPart& p) { return p.pivot + p.direction * (p.length / 2); };
    std::size_t alike = 0;
    for (const PlantPart& part : parts) {
      const auto gap = [&](const PlantPart& other) {
        return &other == &part ? 1e30F : norm(middle(other) - middle(part));
      };
      const auto nearest = std::min_element(parts.begin(), parts.end(),
                                            [&](auto& a, auto& b) { return gap(a) < gap(b); });
      alike += &*nearest != &part && nearest->phase == part.phase ? 1 : 0;
    }
    EXPECT_LE(alike, parts.size() / 100) << sample.name;
  }
}

TEST(Channels, OcclusionIsDarkUnderARoofAndOnlyWhenAskedFor) {
  Model model;
  Primitive& cards = model.primitives.emplace_back();
  for (const float height : {0.0F, 0.2F, 0.4F}) {
    add_grid(cards, 2, 2, [&](float u, float v) { return Vec3{4 * u, height, 4 * v}; });
  }
  EXPECT_EQ(find_parts(model).vertices[0][13].occlusion, 1);
  const std::vector<PlantVertex> baked = find_parts(model, {.occlusion = true}).vertices[0];
  EXPECT_LT(baked[13].occlusion, 0.12);          // Between two floors.
  EXPECT_NEAR(baked[22].occlusion, 0.54, 0.05);  // On top: half of all directions.
  EXPECT_GT(baked[18].occlusion, 0.8);           // At a corner.
}

TEST(LevelsOfDetail, TakeTheValuesOfTheFinest) {
  const Specimen fine = tree(5, 12, 12);
  const Specimen coarse = tree(5, 4, 3);
  const Plant plant = find_parts(fine.model);
  Model both = fine.model;
  for (Primitive primitive : coarse.model.primitives) {
    primitive.node = "Oak_LOD1";
    both.primitives.push_back(primitive);
  }
  const Plant apart = match_parts(coarse.model, fine.model, plant);
  const Plant together = find_parts(both);
  ASSERT_EQ(together.parts.size(), plant.parts.size());
  for (std::size_t i = 0; i < fine.parts.size(); ++i) {
    const Known& known = coarse.parts[i];
    const PlantVertex& wanted = plant.vertices[known.primitive][fine.parts[i].vertex];
    for (const PlantVertex& got : {apart.vertices[known.primitive][known.vertex],
                                   together.vertices[known.primitive + 2][known.vertex]}) {
      EXPECT_EQ(got.part, wanted.part) << i;
      EXPECT_NEAR(got.sway, wanted.sway, 0.01);
      EXPECT_NEAR(got.flutter, wanted.flutter, 0.01);
    }
  }
  EXPECT_EQ(apart.vertices[0][0].sway, 0);
}

TEST(LevelsOfDetail, APlantMatchesItself) {
  for (const test::Sample& sample : test::samples()) {
    const Plant again = match_parts(sample.model, sample.model, sample.plant);
    each_vertex(sample.model, [&](std::size_t p, std::size_t i) {
      ASSERT_NEAR(again.vertices[p][i].sway, sample.plant.vertices[p][i].sway, 0.003)
          << sample.name;
    });
  }
}

TEST(LevelsOfDetail, AreToldByName) {
  for (const auto& [name, number] : {std::pair{"oak_LOD2", 2},
                                     {"OakLod_10.001", 10},
                                     {"lod0", 0},
                                     {"clod2", -1},
                                     {"lodge", -1},
                                     {"oak_lod", -1},
                                     {"", -1}}) {
    EXPECT_EQ(lod_in_name(name), number) << name;
  }
}

TEST(Parts, ModelsThatAreNoSurfaceAreRefused) {
  const auto refused = [](std::vector<Vec3> positions, std::vector<std::uint32_t> indices,
                          std::string_view phrase) {
    const Model model{{{.positions = std::move(positions), .indices = std::move(indices)}}};
    return test::fails_with(ErrorKind::input, {phrase}, [&] { find_parts(model); });
  };
  EXPECT_TRUE(refused({}, {}, "empty"));
  EXPECT_TRUE(refused({{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, {0, 1, 2}, "degenerate"));
  EXPECT_TRUE(refused({{0, 0, 0}, {0, 1, 0}, {0, 2, 0}}, {0, 1, 2}, "degenerate"));
  EXPECT_TRUE(refused({{0, 0, 0}, {0, 1, 0}, {NAN, 2, 0}}, {0, 1, 2}, "not finite"));
  EXPECT_TRUE(refused({{0, 0, 0}, {0, 1, 0}}, {0, 1, 2}, "missing vertex"));
}

}  // namespace
}  // namespace strew::synthetic
