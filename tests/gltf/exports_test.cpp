// Files as exporters write them: several plants, levels of detail, collision shapes, hidden nodes,
// wind data in colours, and materials that not every host reads.
#include <gtest/gtest.h>

#include "gltf/fixtures.hpp"
#include "io/raster/open.hpp"
#include "strew/io/edits.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/models.hpp"
#include "strew/io/plants.hpp"
#include "strew/io/recipes.hpp"
#include "strew/scatter.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

using Names = std::vector<std::string>;

// In a binary scene, a property's name ends with a zero, and four bytes then give its type.
float godot_number(const std::string& scene, const std::string& property) {
  float number = 0;
  scene.copy(reinterpret_cast<char*>(&number), sizeof(number),
             scene.find(property + '\0') + property.size() + 5);
  return number;
}

class Exports : public testing::Test {
 protected:
  Exports() { file.json["scenes"] = {{{"nodes", Json::array()}}}; }

  // A node that draws two crossed cards, from `bottom` to `top` and `radius` wide, at `x`.
  int add(const std::string& name, float bottom, float top, float radius, double x = 0) {
    const std::vector<Vec3> corners{{-radius, bottom, 0}, {radius, bottom, 0}, {0, top, 0},
                                    {0, bottom, -radius}, {0, bottom, radius}, {0, top, 0}};
    file.json["meshes"].push_back(
        {{"primitives", {{{"attributes", {{"POSITION", file.add(corners, "VEC3")}}}}}}});
    file.json["nodes"].push_back(
        {{"name", name}, {"mesh", file.json["meshes"].size() - 1}, {"translation", {x, 0, 0}}});
    const int index = static_cast<int>(file.json["nodes"].size()) - 1;
    file.json["scenes"][0]["nodes"].push_back(index);
    return index;
  }
  int tree(const std::string& name, double x = 0) { return add(name, 0, 8, 0.4F, x); }
  void group(const std::string& name, const std::vector<int>& children) {
    file.json["nodes"].push_back({{"name", name}, {"children", children}});
    file.json["scenes"][0]["nodes"].push_back(file.json["nodes"].size() - 1);
  }
  void restart() {
    file = {};
    file.json["scenes"] = {{{"nodes", Json::array()}}};
  }

  SharedModel load(const ModelOptions& options = {}) {
    warnings.clear();
    return load_model(folder.write("in.glb", file.glb()), options, warnings);
  }

  // `keys` are further members of the asset, and `layers` further layers.
  Recipe recipe(const std::string& keys = "", const std::string& layers = "") {
    warnings.clear();
    folder.write("in.glb", file.glb());
    folder.write("flat.r32", std::string(4 * 33 * 33, '\0'));
    return load_recipe(
        folder.write("r.json", R"({"terrain": {"heightmap": "flat.r32", "size": 32}, "layers": [)"
                               R"({"name": "t", "spacing": 10, "assets": [{"mesh": "in.glb")" +
                                   keys + "}]}" + layers + "]}"),
        {}, warnings);
  }
  std::string written(const std::string& name, const std::string& keys = "") {
    replay({Scene(recipe(keys)).info(),
            {.clusters = {{.count = 1}},
             .positions = {{}},
             .rotations = {{}},
             .scales = {{1, 1, 1}},
             .ids = {1},
             .keys = {0}}},
           *open_layout(folder / name));
    std::filesystem::path path = folder / name;
    return read_text(name.ends_with(".tscn") ? path.replace_extension(".instances.scn") : path);
  }

  // Each level's nodes, with spaces between them.
  static Names levels(const SharedModel& model) {
    Names all;
    std::vector models{model};
    models.insert(models.end(), model->lods.begin(), model->lods.end());
    for (const SharedModel& level : models) {
      all.emplace_back();
      for (const Primitive& primitive : level->primitives) {
        all.back() += (all.back().empty() ? "" : " ") + primitive.node;
      }
    }
    return all;
  }
  static Names assets(const Recipe& loaded) {
    Names all;
    for (const Asset& asset : loaded.layers[0].assets) {
      all.push_back(asset.name + ":");
      for (const std::string& level : levels(asset.model)) {
        all.back() += " [" + level + "]";
      }
    }
    return all;
  }

  void paint(const std::vector<float>& foot, const std::vector<float>& tip) {
    std::vector<float> values;
    for (int vertex = 0; vertex < 6; ++vertex) {
      const std::vector<float>& color = vertex % 3 == 2 ? tip : foot;
      values.insert(values.end(), color.begin(), color.end());
    }
    first()["attributes"]["COLOR_0"] = file.add(values, foot.size() == 3 ? "VEC3" : "VEC4");
  }
  void give_material(const char* json) {
    file.json["materials"] = Json::array({Json::parse(json)});
    first()["material"] = 0;
  }
  Json& first() { return file.json["meshes"][0]["primitives"][0]; }
  static bool has(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  }

  TempFolder folder;
  RawGltf file;
  Warnings warnings;
};

TEST_F(Exports, LevelsOfDetailAreKnownByTheirUsualNames) {
  for (const Names& names : std::vector<Names>{{"Tree_LOD0", "Tree_LOD1", "Tree_LOD2"},
                                               {"Tree", "Tree_LOD1", "Tree_Billboard"},
                                               {"Tree_LOD0.001", "Tree_LOD1.001"},
                                               {"tree_lod_0", "tree_lod_1"},
                                               {"SM_OakLOD1", "SM_OakLOD2", "SM_OakImpostor"},
                                               {"LOD0", "LOD1"},
                                               {"Fern", "Fern_billboard"}}) {
    restart();
    std::for_each(names.rbegin(), names.rend(), [&](const std::string& name) { tree(name); });
    EXPECT_EQ(levels(load()), names);
    EXPECT_TRUE(warnings.empty());
    EXPECT_EQ(levels(load({.node = names[1]})), Names{names[1]});
  }
}

TEST_F(Exports, TrunkAndLeavesMakeUpEachLevel) {
  for (const std::string level : {"0", "1"}) {
    add("trunk_LOD" + level, 0, 5, 0.3F);
    add("leaves_LOD" + level, 4, 8, 2);
  }
  EXPECT_EQ(levels(load()), (Names{"trunk_LOD0 leaves_LOD0", "trunk_LOD1 leaves_LOD1"}));
  EXPECT_EQ(levels(load({.node = {"trunk_LOD1", "leaves_LOD1"}})), Names{"trunk_LOD1 leaves_LOD1"});

  restart();
  add("Trunk", 0, 5, 0.3F);
  add("Leaves", 4, 8, 2);
  add("Leaves_LOD1", 4, 8, 2);
  add("Tree_LOD2", 0, 8, 2);
  EXPECT_EQ(levels(load()), (Names{"Trunk Leaves", "Trunk Leaves_LOD1", "Tree_LOD2"}));

  restart();
  group("LOD0", {add("a", 0, 5, 0.3F), add("b", 4, 8, 2)});
  group("LOD1", {tree("c")});
  EXPECT_EQ(levels(load()), (Names{"a b", "c"}));
}

TEST_F(Exports, WhatOnlySoundsLikeARoleIsDrawn) {
  add("Trunk", 0, 5, 0.3F);
  add("Leaves_Billboard", 0.5F, 8, 2);
  add("Clod2", 0, 0.2F, 0.3F);
  add("Moss_NoCollision", 0, 1, 0.3F);
  add("Vine_col", 0, 4, 0.3F);
  EXPECT_EQ(levels(load()), Names{"Trunk Leaves_Billboard Clod2 Moss_NoCollision Vine_col"});
  EXPECT_FALSE(load()->collision);
}

TEST_F(Exports, LevelsLaidOutInARowOrByMsftLodStandInTheFinestsPlace) {
  tree("Tree_LOD0");
  tree("Tree_LOD1", 5);
  EXPECT_EQ(bounds_of(*load()->lods.at(0)), bounds_of(*load()));

  restart();
  tree("fine");
  tree("coarse");
  file.json["scenes"][0]["nodes"] = {0};
  file.json["nodes"][0]["extensions"]["MSFT_lod"]["ids"] = {1};
  EXPECT_EQ(levels(load()), (Names{"fine", "coarse"}));
}

TEST_F(Exports, AFilesLevelsBecomeTheAssetsUnlessItHasItsOwn) {
  for (const char* name : {"Tree_LOD0", "Tree_LOD1", "Tree_LOD2"}) {
    add(name, 0, 800, 40);
  }
  for (const std::string wind : {"", R"(, "wind": true)"}) {
    const Recipe loaded = recipe(R"(, "unit_scale": 0.01)" + wind);
    const AssetInfo asset = Scene(loaded).info().layers[0].assets[0];
    ASSERT_EQ(asset.lods.size(), 2U);
    EXPECT_EQ(asset.lods[0].distance, 48);
    EXPECT_EQ(asset.lods[1].distance, 96);
    EXPECT_EQ(bounds_of(*asset.lods[1].model).max.y, 8);
    EXPECT_EQ(asset.lods[1].model->sway > 0, !wind.empty());
    // An edit log stores the asset's keys, and finds these levels in the file again.
    EXPECT_TRUE(loaded.layers[0].assets[0].lods.empty());
  }
  const Scene own(
      recipe(R"(, "unit_scale": 0.01, "lods": [{"node": "Tree_LOD2", "distance": 7}])"));
  ASSERT_EQ(own.info().layers[0].assets[0].lods.size(), 1U);
  EXPECT_EQ(levels(own.info().layers[0].assets[0].lods[0].model), Names{"Tree_LOD2"});
}

TEST_F(Exports, CollisionNodesAreNotDrawnAndAreKept) {
  for (const char* name : {"UCX_Tree_01", "UBX_Tree", "Tree-colonly", "Tree-convcolonly",
                           "Tree_collider", "TreeCollision.001", "Tree_col"}) {
    restart();
    tree("Tree");
    add(name, 0, 3, 1.5F);
    const SharedModel model = load();
    EXPECT_EQ(levels(model), Names{"Tree"}) << name;
    ASSERT_TRUE(model->collision) << name;
    EXPECT_EQ(levels(model->collision), Names{name});
    EXPECT_EQ(levels(load({.node = name})), Names{name});
  }
  const std::array<float, 12> corners{-1.5F, 0, 0, 0, 3, 0, 1.5F, 0, 0, 0, 0, -1.5F};
  EXPECT_NE(written("a.tscn").find(text_of(bytes_of(std::span<const float>(corners)))),
            std::string::npos);
  const std::string usd = written("a.usda");
  EXPECT_TRUE(has(usd, "purpose = \"guide\""));
  EXPECT_EQ(usd.find("PhysicsCollisionAPI"), usd.rfind("PhysicsCollisionAPI"));
  EXPECT_LT(usd.find("def Scope \"Collision\""), usd.find("PhysicsCollisionAPI"));
  written("a.glb");
  EXPECT_EQ(RawGltf::read(folder / "a.glb").json["nodes"].size(), 1U);
  EXPECT_EQ(
      bounds_of(*read_layout(folder / "a.glb", warnings).info.layers[0].assets[0].collision_mesh)
          .max,
      (Vec3{1.5F, 3, 1.5F}));
  EXPECT_FALSE(has(written("a.tscn", R"(, "collision": false)"), "Shape3D"));

  restart();
  tree("Tree-col");
  EXPECT_EQ(levels(load()), Names{"Tree-col"});
  EXPECT_TRUE(load()->collision);
}

TEST_F(Exports, HiddenNodesAreLeftOutUnlessNamed) {
  tree("Tree");
  group("Spares", {tree("Old", 9)});
  tree("Guide-noimp");
  file.json["nodes"][2]["extensions"]["KHR_node_visibility"]["visible"] = false;
  file.json["extensionsRequired"] = {"KHR_node_visibility"};
  EXPECT_EQ(levels(load()), Names{"Tree"});
  EXPECT_EQ(levels(load({.in_place = true})), Names{"Tree"});
  EXPECT_EQ(levels(load({.node = "Old"})), Names{"Old"});
  EXPECT_EQ(load()->decisions.at(0).topic, "hidden");
}

TEST_F(Exports, ASeriesOfPlantsBecomesVariantsWithTheirLevelsAndShapes) {
  for (const auto& [letter, x] : {std::pair("A", 0), std::pair("B", 6)}) {
    const std::string name = std::string("Oak_") + letter;
    add(name + "_trunk_LOD0", 0, 5, 0.3F, x);
    add(name + "_leaves_LOD0", 4, 8, 2, x);
    tree(name + "_LOD1", x);
    add("UCX_" + name + "_01", 0, 3, 0.5F, x);
  }
  const Recipe loaded = recipe(
      R"(, "weight": 3)",
      R"(, {"name": "c", "assets": ["builtin:fern"], "around": {"layer": "t", "assets": ["in"], "each": 1, "distance": [1, 2]}})");
  EXPECT_EQ(assets(loaded), (Names{"Oak_A: [Oak_A_trunk_LOD0 Oak_A_leaves_LOD0] [Oak_A_LOD1]",
                                   "Oak_B: [Oak_B_trunk_LOD0 Oak_B_leaves_LOD0] [Oak_B_LOD1]"}));
  const Asset& second = loaded.layers[0].assets[1];
  EXPECT_EQ(second.weight, 1.5);
  EXPECT_EQ(bounds_of(*second.model), (Bounds{{-2, 0, -2}, {2, 8, 2}}));
  EXPECT_EQ(bounds_of(*second.model->collision).max.x, 0.5F);
  EXPECT_EQ(loaded.layers[1].arrangement.around->assets, (Names{"Oak_A", "Oak_B"}));
  EXPECT_EQ(levels(load({.node = second.node})), levels(second.model));
  EXPECT_EQ(recipe(R"(, "variants": false)").layers[0].assets.size(), 1U);

  Asset replacement{.mesh = "in.glb"};
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"2 plants", "Oak_B"},
                         [&] { load_asset(replacement, loaded, folder / "", {}, warnings); }));
}

TEST_F(Exports, PlantsThatMayBeAGroupStopTheRunUntilAKeySettlesIt) {
  const auto expect_doubt = [&](const Names& plants) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, {"assets[0].mesh", "2 plants", R"("variants": true)"},
                           [&] { recipe(); }));
    EXPECT_EQ(assets(recipe(R"(, "variants": true)")), plants);
    EXPECT_EQ(recipe(R"(, "variants": false)").layers[0].assets.size(), 1U);
    EXPECT_TRUE(warnings.empty());
  };
  tree("Birch");
  tree("Pine", 6);
  expect_doubt({"Birch: [Birch]", "Pine: [Pine]"});
  restart();
  tree("Pine_01");
  tree("Pine_02");
  expect_doubt({"Pine_01: [Pine_01]", "Pine_02: [Pine_02]"});
  restart();
  tree("");
  tree("", 6);
  expect_doubt({"plant_1: []", "plant_2: []"});
  EXPECT_EQ(recipe(R"(, "variants": true)").layers[0].assets[1].node, NodeNames("#1"));

  restart();
  tree("Var1");
  tree("Var2");
  EXPECT_EQ(assets(recipe()), (Names{"Var1: [Var1]", "Var2: [Var2]"}));
}

TEST_F(Exports, ThePartsOfOnePlantStayTogether) {
  for (int i = 0; i < 5; ++i) {
    add("Blade_" + std::to_string(i), 0, 0.5F, 0.02F, 0.1 * i - 0.2);
  }
  EXPECT_EQ(recipe().layers[0].assets.size(), 1U);
  restart();
  add("Birch_1", 0, 6, 0.2F, -0.5);
  add("Birch_2", 0, 6, 0.2F, 0.5);
  add("Crown", 4, 9, 3);
  EXPECT_EQ(recipe().layers[0].assets.size(), 1U);
}

TEST_F(Exports, WindDataInColoursTintsNothing) {
  const auto attribute = [&](const char* keys = "") {
    return recipe(keys).layers[0].assets[0].model->primitives[0].attributes.at(0).name;
  };
  tree("Tree");
  paint({0, 0, 0}, {1, 0, 0});
  EXPECT_EQ(attribute(), "_WIND_COLOR");
  EXPECT_EQ(warnings.size(), 1U);
  EXPECT_EQ(attribute(R"(, "vertex_colors": false)"), "_WIND_COLOR");
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(attribute(R"(, "vertex_colors": true)"), "COLOR_0");
  paint({0, 0, 0}, {0, 1, 0});
  EXPECT_EQ(attribute(), "COLOR_0");
  give_material(
      R"({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.4, 0.1, 1]}})");
  EXPECT_EQ(attribute(), "_WIND_COLOR");
  paint({1, 1, 1, 0}, {1, 1, 1, 1});
  EXPECT_EQ(attribute(), "_WIND_COLOR");
  paint({0, 0, 0}, {1, 1, 1});  // Occlusion.
  EXPECT_EQ(attribute(), "COLOR_0");
  paint({0, 0.2F, 0}, {0.3F, 0.2F, 1});
  EXPECT_TRUE(fails_with(ErrorKind::usage, {R"("vertex_colors": false)"}, [&] { attribute(); }));
}

TEST_F(Exports, BakedPivotsFollowTheirNodes) {
  add("Trunk", 0, 4, 0.2F);
  file.json["nodes"][0].update({{"translation", {3, 0, 0}}, {"scale", {2, 2, 2}}});
  for (const bool in_model_space : {false, true}) {
    const BakedPlant baked =
        bake_wind_file(folder.write("in.glb", file.glb()), folder / "baked.gltf", {},
                       {.pivots_in_model_space = in_model_space}, warnings);
    const SharedModel model = load_model(folder / "baked.gltf", {.node = "Trunk"}, warnings);
    EXPECT_FLOAT_EQ(model->sway, baked.model.sway);
    ASSERT_EQ(model->wind_pivots, 4);
    const auto& attributes = model->primitives[0].attributes;
    EXPECT_NEAR(std::ranges::find(attributes, "TEXCOORD_4", &VertexAttribute::name)->values[0],
                baked.plant.parts[0].pivot.x - 3, 1e-5);
  }
}

TEST_F(Exports, TheBakerSeesOnlyThePlant) {
  tree("Tree");
  const auto bake = [&] {
    return bake_wind_file(folder.write("in.glb", file.glb()), folder / "baked.glb", {}, {},
                          warnings)
        .plant.parts.size();
  };
  const std::size_t parts = bake();
  add("UCX_Tree_01", 0, 3, 1.5F);
  add("Tree_Billboard", 0, 8, 2);
  EXPECT_EQ(bake(), parts);
  const SharedModel baked = load_model(folder / "baked.glb", {}, warnings);
  EXPECT_TRUE(baked->sway > 0 && baked->lods.at(0)->sway > 0 && baked->collision);
}

TEST_F(Exports, SpecularGlossinessBecomesItsNearestMetallicRoughness) {
  file = leaf_file();
  give_material(
      R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}, "diffuseFactor": [0.25, 0.5, 0, 1], "glossinessFactor": 0.25}}})");
  const std::string godot = written("a.tscn");
  EXPECT_NEAR(godot_number(godot, "albedo_color"), 0.537, 1e-3);
  EXPECT_TRUE(godot_number(godot, "metallic") == 0 && godot_number(godot, "roughness") == 0.75F &&
              has(godot, "albedo_texture"));
  const std::string usd = written("a.usda");
  EXPECT_TRUE(has(usd, "scale = (0.25, 0.5, 0, 1)") && has(usd, "metallic = 0\n") &&
              has(usd, "roughness = 0.75\n"));
  written("a.glb");
  EXPECT_EQ(
      RawGltf::read(folder / "a.glb").json["materials"][0]["pbrMetallicRoughness"],
      Json::parse(
          R"({"baseColorFactor": [0.25, 0.5, 0, 1], "baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.75})"));

  const auto gloss = encode_image("g.png", {2, 1, 4, {0, 0, 0, 1, 0, 0, 0, 0}}, {SampleType::u8});
  file.json["images"][0]["bufferView"] = file.add_view(text_of(gloss));
  give_material(
      R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"specularGlossinessTexture": {"index": 0}, "glossinessFactor": 0.8}}})");
  const std::string mapped = written("a.tscn");
  EXPECT_TRUE(godot_number(mapped, "metallic") == 0 && godot_number(mapped, "roughness") == 1 &&
              has(mapped, "roughness_texture"));
  const Image roughness = read_image(folder / mapped.substr(mapped.find("strew_textures/"), 35));
  EXPECT_NEAR(roughness.values.at(0), 0.2, 0.003);
  EXPECT_EQ(roughness.values.at(1), 1);

  give_material(
      R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.766, 0.336]}}})");
  EXPECT_TRUE(has(written("gold.usda"), "metallic = 1\n"));
  EXPECT_NEAR(load()->materials[0].base_color[1], 0.766, 1e-3);
}

TEST_F(Exports, ATextureThatAHostCannotReadIsNamed) {
  struct Kind {
    const char *name, *extension;
    std::string bytes;
    bool godot, usd;
  };
  for (const Kind& kind : {Kind{"t.webp", "EXT_texture_webp", "RIFF....WEBP", true, false},
                           Kind{"t.ktx2", "KHR_texture_basisu", "\xABKTX 20\xBB", true, false},
                           Kind{"t.avif", "EXT_texture_avif", "....ftypavif", false, true}}) {
    file = leaf_file();
    folder.write(kind.name, kind.bytes);
    file.json["images"].push_back({{"uri", kind.name}});
    file.json["textures"][0]["extensions"][kind.extension]["source"] = 1;
    EXPECT_TRUE(has(written("a.tscn"), ".png") && has(written("a.usda"), ".png"));
    file.json["textures"][0].erase("source");
    EXPECT_TRUE(has(written("a.glb"), kind.bytes.c_str()));
    for (const auto& host : {std::pair("b.tscn", kind.godot), std::pair("b.usda", kind.usd)}) {
      std::filesystem::remove(folder / host.first);
      if (host.second) {
        EXPECT_TRUE(has(written(host.first), kind.name + 1));
      } else {
        EXPECT_TRUE(fails_with(ErrorKind::input, {"in.glb", kind.name, "PNG or JPEG"},
                               [&] { written(host.first); }));
        EXPECT_FALSE(std::filesystem::exists(folder / host.first));
      }
    }
  }
}

TEST_F(Exports, AMaterialsOwnLevelsStayBehind) {
  tree("Tree");
  give_material(R"({"name": "fine", "extensions": {"MSFT_lod": {"ids": [1]}}})");
  EXPECT_FALSE(has(written("a.glb"), "MSFT_lod"));
}

}  // namespace
}  // namespace strew::test
