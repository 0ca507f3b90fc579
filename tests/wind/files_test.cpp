// `strew bake wind`, `strew bake rig` and `strew inspect MODEL`, as their users run them.

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "io/gltf/document.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/paths.hpp"
#include "wind/samples.hpp"
#include "wind/synthetic.hpp"

namespace strew::synthetic {
namespace {

using namespace bake;
using Words = std::vector<std::string>;

const std::vector<float>& values(const Primitive& primitive, const std::string& name) {
  static const std::vector<float> none;
  const auto found = std::find_if(primitive.attributes.begin(), primitive.attributes.end(),
                                  [&](const VertexAttribute& a) { return a.name == name; });
  return found == primitive.attributes.end() ? none : found->values;
}

class PlantFiles : public testing::Test {
 protected:
  PlantFiles() { write_model(folder_ / "tree.glb", tree().model); }

  test::CliResult run(const Words& words) { return test::run_cli(folder_.path(), words); }

  Model load(const std::string& name) {
    Warnings ignored;
    return *load_model(folder_ / name, {}, ignored);
  }

  Model bake(const std::string& input, Words words = {}) {
    words.insert(words.begin(), {"bake", "wind", input, "-o", "out.glb"});
    const test::CliResult result = run(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return load("out.glb");
  }

  Json json_in(const std::string& name) { return gltf::read_document(folder_ / name).json; }

  void edit(const std::string& name, const std::function<void(Json&)>& change) {
    gltf::Document document = gltf::read_document(folder_ / name);
    change(document.json);
    document.save(folder_ / name);
  }

  void expect_message(const Words& words, int status, const Words& phrases) {
    const test::CliResult result = run(words);
    EXPECT_EQ(result.status, status) << result.err;
    for (const std::string& phrase : phrases) {
      EXPECT_NE(result.err.find(phrase), std::string::npos) << result.err;
    }
    EXPECT_FALSE(std::filesystem::exists(folder_ / "no.glb"));
  }

  test::TempFolder folder_;
};

TEST_F(PlantFiles, ColoursGoToColor1AndToUvSetsWithNoGamma) {
  const Model source = load("tree.glb");
  const Plant plant = find_parts(source);
  const Model baked = bake("tree.glb");
  test::each_vertex(source, [&](std::size_t p, std::size_t i) {
    const WindVertex v = wind_vertex(source, plant, p, i);
    const auto read = [&](const char* name, std::size_t count) {
      const auto first = values(baked.primitives[p], name).begin() + count * i;
      return std::vector<float>(first, first + count);
    };
    using Floats = std::vector<float>;
    ASSERT_EQ(read("COLOR_0", 4), (Floats{1, 1, 1, 1}));
    ASSERT_EQ(read("COLOR_1", 4), (Floats{v.sway, v.flutter, v.phase, 1}));
    ASSERT_EQ(read("TEXCOORD_2", 2), (Floats{v.sway, v.flutter}));
    ASSERT_EQ(read("TEXCOORD_3", 2), (Floats{v.phase, 1}));
    ASSERT_EQ(read("TEXCOORD_4", 2), (Floats{v.pivot.x, v.pivot.y}));
    ASSERT_EQ(read("TEXCOORD_5", 2), (Floats{v.pivot.z, v.pivot_sway}));
    ASSERT_EQ(read("TEXCOORD_6", 2), (Floats{v.anchor.x, v.anchor.y}));
    ASSERT_EQ(read("TEXCOORD_7", 2), (Floats{v.anchor.z, v.lever}));
  });
  const Json said = json_in("out.glb")["extras"]["strew_wind"]["attributes"];
  EXPECT_EQ(said["COLOR_1"], Json({"sway", "flutter", "phase", "occlusion"}));
  EXPECT_EQ(said.size(), 7);
}

TEST_F(PlantFiles, PresetsAndPlacesMoveTheSameValues) {
  const Primitive plain = bake("tree.glb").primitives[1];
  const Primitive crysis =
      bake("tree.glb", {"--preset", "crysis", "--into", "color0"}).primitives[1];
  const Primitive grass = bake("tree.glb", {"--preset", "unity-grass", "--uv", "4"}).primitives[1];
  const Primitive unity = bake("tree.glb", {"--preset", "unity-tree", "--uv", "1"}).primitives[1];
  for (std::size_t i = 0; i < plain.positions.size(); ++i) {
    const float* c = &values(plain, "COLOR_1")[4 * i];
    EXPECT_EQ(values(crysis, "COLOR_0")[4 * i], c[1]);
    EXPECT_EQ(values(crysis, "COLOR_0")[4 * i + 1], c[2]);
    EXPECT_EQ(values(crysis, "COLOR_0")[4 * i + 2], 1 - c[0]);
    EXPECT_EQ(values(grass, "COLOR_1")[4 * i + 3], c[0]);
    EXPECT_EQ(values(unity, "COLOR_1")[4 * i], c[2]);
    EXPECT_EQ(values(unity, "TEXCOORD_1")[2 * i], c[0]);
  }
  EXPECT_TRUE(values(crysis, "COLOR_1").empty());
  EXPECT_EQ(values(grass, "TEXCOORD_6"), values(plain, "TEXCOORD_4"));

  const Primitive lean = bake("tree.glb", {"--into", "uv", "--pivots", "none"}).primitives[1];
  EXPECT_EQ(lean.attributes.size(), 4);
  const std::size_t in_trunk = tree().parts[0].vertex + 1;  // The first branch starts there.
  EXPECT_LT(values(bake("tree.glb", {"--occlusion"}).primitives[0], "COLOR_1")[4 * in_trunk + 3],
            0.1);
}

TEST_F(PlantFiles, NothingIsOverwrittenWithoutForce) {
  write_model(folder_ / "pine.glb", *builtin_model("pine"));
  const auto colours = values(load("pine.glb").primitives[0], "COLOR_0");
  EXPECT_EQ(values(bake("pine.glb").primitives[0], "COLOR_0"), colours);
  expect_message({"bake", "wind", "out.glb", "-o", "no.glb"}, 2, {"out.glb", "COLOR_1", "--force"});
  expect_message({"bake", "wind", "out.glb", "-o", "no.glb", "--into", "uv"}, 2,
                 {"TEXCOORD_2", "--uv"});
  expect_message({"bake", "wind", "pine.glb", "-o", "no.glb", "--into", "color0"}, 2,
                 {"COLOR_0", "--force"});
  expect_message({"bake", "wind", "pine.glb", "-o", "./pine.glb"}, 2, {"pine.glb"});
  EXPECT_NE(values(bake("pine.glb", {"--into", "color0", "--force"}).primitives[0], "COLOR_0"),
            colours);
}

// The bits of a positive half float.
int half_bits(float value) {
  const int exponent = std::ilogb(value);
  return (exponent + 14) * 1024 + static_cast<int>(std::ldexp(value, 10 - exponent));
}

TEST_F(PlantFiles, PivotsAsColoursAndAsPivotPainterTextures) {
  const Plant plant = find_parts(load("tree.glb"));
  const Model baked = bake("tree.glb", {"--pivots", "color,painter"});
  const Image pivots = read_image(folder_ / "out_pivots.exr");
  const Image axes = read_image(folder_ / "out_axes.png");
  const Bounds box = bounds_of(baked);
  test::each_vertex(baked, [&](std::size_t p, std::size_t i) {
    const int index = static_cast<int>(plant.vertices[p][i].part);
    const PlantPart& part = plant.parts[index];
    const float* colour = &values(baked.primitives[p], "COLOR_2")[4 * i];
    ASSERT_NEAR(box.min.x + colour[0] * (box.max.x - box.min.x), part.pivot.x, 1e-4);
    ASSERT_NEAR(box.min.y + colour[1] * (box.max.y - box.min.y), part.pivot.y, 1e-4);

    const float* uv = &values(baked.primitives[p], "TEXCOORD_4")[2 * i];
    ASSERT_EQ((uv[1] * pivots.rows - 0.5F) * pivots.columns + uv[0] * pivots.columns - 0.5F, index);
    const float* texel = &pivots.values[4 * index];
    const float* axis = &axes.values[4 * index];
    ASSERT_LT(norm(Vec3{texel[0], texel[2], texel[1]} - part.pivot * 100), 0.5);
    ASSERT_EQ(half_bits(texel[3]) - 1024, part.parent < 0 ? index : part.parent);
    ASSERT_LT(norm(Vec3{axis[0], axis[2], axis[1]} * 2 - Vec3{1, 1, 1} - part.direction), 0.01);
    ASSERT_NEAR(2048 * axis[3], 100 * part.length, 8);
  });
  Plant many{.parts = std::vector<PlantPart>(30720)};
  EXPECT_EQ(half_bits(pivot_painter_textures(many).pivots.values[4 * 30719 + 3]), 30719 + 1024);
  many.parts.emplace_back();
  EXPECT_THROW(pivot_painter_textures(many), Error);
}

TEST_F(PlantFiles, EachUseOfAMeshGetsItsOwnPivotsInItsOwnSpace) {
  write_model(folder_ / "two.glb", fern({}, 0.05F).model);
  edit("two.glb", [](Json& json) {
    json["nodes"] =
        Json::parse(R"([{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0], "scale": [-2, 2, 2]}])");
    json["scenes"][0]["nodes"] = {0, 1};
    json["extras"] = {{"mine", 1}};
  });
  const Model local = bake("two.glb");
  const gltf::Document stored = gltf::read_document(folder_ / "out.glb");
  const int pivots = stored.model.meshes[1].primitives[0].attributes.at("TEXCOORD_4");
  EXPECT_NEAR(read_floats(stored, pivots)[0], 0.05, 0.01);
  const Model whole = bake("two.glb", {"--pivot-space", "model"});
  // Loading flattens the nodes, and takes the pivots along.
  EXPECT_NEAR(values(local.primitives[1], "TEXCOORD_4")[0], 4.9, 0.02);
  EXPECT_NEAR(values(whole.primitives[0], "TEXCOORD_4")[0], 0.05, 0.01);
  EXPECT_NEAR(values(whole.primitives[1], "TEXCOORD_4")[0], 4.9, 0.02);
  EXPECT_EQ(json_in("out.glb")["extras"]["mine"], 1);
}

TEST_F(PlantFiles, LevelsOfDetailInOneFileAreOnePlant) {
  for (const char* nodes :
       {R"([{"mesh": 0, "extensions": {"MSFT_lod": {"ids": [1]}}}, {"mesh": 0}])",
        R"([{"children": [1, 2]}, {"mesh": 0}, {"name": "LOD1", "children": [3]}, {"mesh": 0}])"}) {
    write_model(folder_ / "fern.glb", fern({}, 0.05F).model);
    edit("fern.glb", [&](Json& json) {
      json["nodes"] = Json::parse(nodes);
      json["nodes"].back()["translation"] = {0, 0.001, 0};
      json["scenes"][0]["nodes"] = {0};
    });
    bake("fern.glb");
    const Json baked = json_in("out.glb");
    EXPECT_EQ(baked["extras"]["strew_wind"]["parts"], 7);
    EXPECT_TRUE(baked["meshes"][1]["primitives"][0]["attributes"].contains("COLOR_1"));
  }
}

TEST_F(PlantFiles, AFolderIsBakedWholeThoughOneModelFails) {
  write_model(folder_ / "in/oak/Oak_LOD0.GLB", tree(5, 8, 8).model);
  write_model(folder_ / "in/oak/Oak_LOD1.gltf", tree(5, 3, 2).model);
  write_model(folder_ / "in/palm.glb", palm().model);
  folder_.write("in/broken.glb", "not a model");
  for (int again = 0; again < 2; ++again) {
    const test::CliResult result =
        run({"bake", "wind", "in", "-o", "in/baked", "--preview", "pictures", "--json"});
    EXPECT_EQ(result.status, 3);
    EXPECT_NE(result.err.find("broken.glb"), std::string::npos);
    const Json plants = Json::parse(result.out)["plants"];
    ASSERT_EQ(plants.size(), 3);
    EXPECT_EQ(plants[1]["finest"], "in/oak/Oak_LOD0.GLB");
    EXPECT_EQ(plants[1]["parts"], plants[0]["parts"]);
    EXPECT_EQ(plants[2]["parts"].size(), 7);
  }
  EXPECT_FALSE(values(load("in/baked/oak/Oak_LOD1.glb").primitives[0], "COLOR_1").empty());

  // The palm's fronds are green in the panel of flutter, and nothing is green in that of sway.
  const Image picture = read_image(folder_ / "pictures/palm.png");
  std::array<int, 5> green{};
  for (int i = 0; i < picture.columns * picture.rows; ++i) {
    const float* rgb = &picture.values[3 * i];
    green.at(i % picture.columns * 5 / picture.columns) += rgb[1] > rgb[0] + 0.3 && rgb[1] > rgb[2];
  }
  EXPECT_EQ(green[2], 0);
  EXPECT_GT(green[3], 1000);
}

TEST_F(PlantFiles, OneModelKeepsItsNameInAFolder) {
  ASSERT_EQ(run({"bake", "wind", "tree.glb", "-o", "new/", "--preview", "pictures/"}).status, 0);
  EXPECT_FALSE(values(load("new/tree.glb").primitives[0], "COLOR_1").empty());
  EXPECT_EQ(read_image(folder_ / "pictures/tree.png").channels, 3);
  ASSERT_EQ(run({"bake", "rig", "tree.glb", "-o", "pictures"}).status, 0);
  EXPECT_TRUE(json_in("pictures/tree.glb").contains("skins"));

  const std::string source = test::read_text(folder_ / "tree.glb");
  EXPECT_EQ(run({"bake", "wind", "tree.glb", "-o", "."}).status, 2);
  EXPECT_TRUE(test::read_text(folder_ / "tree.glb") == source);
}

TEST_F(PlantFiles, TheSameBytesOnOneCore) {
  for (const char* kind : {"wind", "rig"}) {
    ASSERT_EQ(run({"bake", kind, "tree.glb", "-o", "a.glb"}).status, 0);
    ASSERT_EQ(test::run_cli(folder_.path(), {"bake", kind, "tree.glb", "-o", "b.glb"},
                            "$(command -v taskset >/dev/null && echo taskset 1)")
                  .status,
              0);
    EXPECT_TRUE(test::read_text(folder_ / "a.glb") == test::read_text(folder_ / "b.glb"));
  }
}

TEST_F(PlantFiles, BadModelsAndOptionsGetClearMessages) {
  ASSERT_EQ(run({"bake", "rig", "tree.glb", "-o", "rigged.glb"}).status, 0);
  folder_.write("empty.gltf", R"({"asset": {"version": "2.0"}})");
  write_model(folder_ / "flat.glb", palm().model);
  edit("flat.glb", [](Json& json) {
    for (Json& node : json["nodes"]) {
      node["scale"] = {0, 1, 0};
    }
  });
  for (const char* kind : {"wind", "rig"}) {
    expect_message({"bake", kind, "rigged.glb", "-o", "no.glb"}, 3, {"rigged.glb", "skinned"});
    expect_message({"bake", kind, "empty.gltf", "-o", "no.glb"}, 3, {"empty.gltf", "no triangles"});
    expect_message({"bake", kind, "flat.glb", "-o", "no.glb"}, 3, {"flat.glb", "degenerate"});
    expect_message({"bake", kind, "absent.glb", "-o", "no.glb"}, 3, {"absent.glb"});
    expect_message({"bake", kind, "tree.glb", "-o", "no.fbx"}, 2, {".glb or .gltf"});
    expect_message({"bake", kind, ".", "-o", "no.glb"}, 2, {"folder"});
  }
  expect_message({"bake", "wind", "tree.glb", "-o", "no.glb", "--preset", "crisis"}, 2, {"crysis"});
  expect_message({"bake", "wind", "tree.glb", "-o", "no.glb", "--pivots", "uv,paint"}, 2,
                 {"--pivots"});
  expect_message({"bake", "rig", "tree.glb", "-o", "no.glb", "--max-bones", "1"}, 2,
                 {"--max-bones"});
  expect_message({"bake", "wind", "tree.glb", "-o", "yes.glb", "--wood", "brak"}, 0, {"brak"});
}

TEST_F(PlantFiles, InspectMeasuresTransparencyByArea) {
  // The texture's left quarter is clear. A small card shows all of it, and one three times as
  // large shows only its solid half, so a sixteenth of their area is clear.
  write_image(folder_ / "leaf.png", {4, 1, 2, {1, 0, 1, 1, 1, 1, 1, 1}});
  Model model{.primitives = {{.material = 0}, {.material = 1}},
              .materials = {{.name = "leaf", .alpha_mode = AlphaMode::mask}, {.name = "bark"}}};
  add_grid(model.primitives[0], 1, 1, [](float u, float v) { return Vec3{u, v, 0}; });
  add_grid(model.primitives[0], 1, 1, [](float u, float v) { return Vec3{u, 3 * v, 1}; });
  model.primitives[0].attributes = {
      {"TEXCOORD_0", 2, {0, 0, 1, 0, 0, 1, 1, 1, 0.5F, 0, 1, 0, 0.5F, 1, 1, 1}}};
  add_tube(model.primitives[1], {}, {0, 2, 0}, 0.1F, 0.1F, 5, 1);
  write_model(folder_ / "cards.glb", model);
  const auto inspect_with = [&](const char* texture) {
    edit("cards.glb", [&](Json& json) {
      json["images"] = {{{"uri", "leaf.png"}}};
      json["textures"] = {{{"source", 0}}};
      json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = Json::parse(texture);
    });
    return Json::parse(run({"inspect", "cards.glb", "--json"}).out);
  };
  const Json report = inspect_with(R"({"index": 0})");
  EXPECT_EQ(report["kind"], "model");
  EXPECT_EQ(report["triangles"], 14);
  EXPECT_EQ(report["masked_triangles"], 4);
  EXPECT_EQ(report["opaque_triangles"], 10);
  EXPECT_EQ(report["draw_calls"], 2);
  EXPECT_EQ(report["size"][1], 3);
  EXPECT_NEAR(report["transparent_share"].get<double>(), 1 / 16.0, 0.002);
  EXPECT_NE(run({"inspect", "cards.glb"}).out.find("pure overdraw"), std::string::npos);
  const Json shifted = inspect_with(
      R"({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}})");
  EXPECT_NEAR(shifted["transparent_share"].get<double>(), 7 / 16.0, 0.002);
}

TEST_F(PlantFiles, ARecipeWarnsOfABakedAssetThatDoesNotAskForWind) {
  bake("tree.glb");
  write_image(folder_ / "flat.png", {2, 2, 1, {0, 0, 0, 0}}, {SampleType::u16});
  folder_.write("wood.json", R"({
    "terrain": {"heightmap": "flat.png", "size": [20, 20], "height_range": [0, 1]},
    "layers": [{"name": "trees", "count": 2, "assets": ["out.glb"]}]})");
  expect_message({"scatter", "wood.json", "-o", "wood.glb"}, 0, {"assets[0]", R"("wind": true)"});
}

TEST_F(PlantFiles, ARecipeKeepsAnEarlierBakeUnlessItHasOptions) {
  write_image(folder_ / "flat.png", {2, 2, 1, {0, 0, 0, 0}}, {SampleType::u16});
  const auto scattered = [&](const std::string& keys) {
    folder_.write("wood.json", R"({
      "terrain": {"heightmap": "flat.png", "size": [20, 20], "height_range": [0, 1]},
      "layers": [{"name": "trees", "count": 2, "assets": [{"unit_scale": 0.5, )" +
                                   keys + "}]}]}");
    const test::CliResult result = run({"scatter", "wood.json", "-o", "wood.glb"});
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err.find("warning"), std::string::npos) << result.err;
    Warnings ignored;
    return read_layout(folder_ / "wood.glb", ignored).info.layers[0].assets[0].model->primitives[1];
  };
  const Primitive fresh = scattered(
      R"("mesh": "tree.glb", "wind": {"preset": "crysis", "into": "color0", "occlusion": true})");
  bake("tree.glb",
       {"--preset", "crysis", "--into", "color0", "--occlusion", "--pivots", "uv,painter"});
  const Primitive kept = scattered(R"("mesh": "out.glb", "wind": true)");
  EXPECT_FALSE(values(kept, "TEXCOORD_8").empty());
  for (const char* name :
       {"COLOR_0", "TEXCOORD_2", "TEXCOORD_4", "TEXCOORD_5", "TEXCOORD_6", "TEXCOORD_7"}) {
    ASSERT_FALSE(values(fresh, name).empty()) << name;
    ASSERT_EQ(values(kept, name).size(), values(fresh, name).size()) << name;
    for (std::size_t i = 0; i < values(kept, name).size(); ++i) {
      ASSERT_NEAR(values(kept, name)[i], values(fresh, name)[i], 1e-4) << name;
    }
  }
  const Primitive again = scattered(R"("mesh": "out.glb", "wind": {"preset": "strew"})");
  EXPECT_TRUE(values(again, "TEXCOORD_8").empty());
  EXPECT_TRUE(std::ranges::all_of(values(again, "COLOR_0"), [](float x) { return x == 1; }));
}

TEST_F(PlantFiles, InspectSaysWhatItDecidedAndWhy) {
  Model model = tree().model;
  for (Primitive& primitive : model.primitives) {
    for (Vec3& position : primitive.positions) {
      position.x += 12;
    }
  }
  write_model(folder_ / "away.glb", model);
  const std::string text = run({"inspect", "away.glb"}).out;
  for (const char* phrase :
       {"moved under its base: it stands 12 m", "footprint    0.2 m", "align        0:"}) {
    EXPECT_NE(text.find(phrase), std::string::npos) << text;
  }
}

TEST_F(PlantFiles, ARecipeWarnsOfWindOnWhatHasNoLeaves) {
  write_image(folder_ / "flat.png", {2, 2, 1, {0, 0, 0, 0}}, {SampleType::u16});
  folder_.write("wood.json", R"({
    "terrain": {"heightmap": "flat.png", "size": [20, 20], "height_range": [0, 1]},
    "layers": [{"name": "all", "count": 2, "assets": [{"mesh": "tree.glb", "wind": true},
                                                      {"mesh": "builtin:rock", "wind": true}]}]})");
  const test::CliResult result = run({"scatter", "wood.json", "-o", "wood.glb"});
  EXPECT_EQ(result.status, 0);
  EXPECT_NE(result.err.find("assets[1].wind: no leaves"), std::string::npos) << result.err;
  EXPECT_EQ(result.err.find("assets[0].wind"), std::string::npos) << result.err;
}

TEST_F(PlantFiles, ARecipeBakesItsAssetsAndBoundsAllowForSway) {
  write_image(folder_ / "flat.png", {2, 2, 1, {0, 0, 0, 0}}, {SampleType::u16});
  edit("tree.glb", [](Json& json) {
    for (Json& node : json["nodes"]) {
      node["scale"] = {100, 100, 100};
    }
  });
  folder_.write("wood.json", R"({
    "terrain": {"heightmap": "flat.png", "size": [20, 20], "height_range": [0, 1]},
    "layers": [{"name": "trees", "count": 6, "scale": [0.5, 2], "tilt": 10, "cluster": {"max_instances": 1},
                "assets": [{"mesh": "tree.glb", "unit_scale": 0.01, "wind": true}]}]})");
  const test::CliResult result = run({"scatter", "wood.json", "-o", "wood.glb"});
  ASSERT_EQ(result.status, 0) << result.err;
  Warnings ignored;
  const Layout layout = read_layout(folder_ / "wood.glb", ignored);
  const LayoutInfo& info = layout.info;
  const Instances& instances = layout.instances;
  ASSERT_EQ(info.attributes.at(0).name, "phase");
  const std::vector<float>& phases = instances.attributes[0];
  EXPECT_EQ(std::set<float>(phases.begin(), phases.end()).size(), 6);

  const Model& model = *info.layers[0].assets[0].model;
  for (const Cluster& cluster : instances.clusters) {
    const WindInstance instance{
        {}, instances.rotations[cluster.first], instances.scales[cluster.first]};
    const Vec3 q{instance.rotation.x, instance.rotation.y, instance.rotation.z};
    const auto cross = [&](Vec3 v) {
      return Vec3{q.y * v.z - q.z * v.y, q.z * v.x - q.x * v.z, q.x * v.y - q.y * v.x};
    };
    test::each_vertex(model, [&](std::size_t p, std::size_t i) {
      const auto uv = [&](int set, int k) {
        return values(model.primitives[p], "TEXCOORD_" + std::to_string(set)).at(2 * i + k);
      };
      const WindVertex v{model.primitives[p].positions[i],
                         {uv(4, 0), uv(4, 1), uv(5, 0)},
                         {uv(6, 0), uv(6, 1), uv(7, 0)},
                         uv(2, 0),
                         uv(2, 1),
                         uv(3, 0),
                         uv(5, 1),
                         uv(7, 1)};
      ASSERT_LT(norm(v.position - v.pivot), 6.1);
      const Vec3 scaled = v.position * instance.scale.x;
      for (const float turns : {0.0F, 0.25F, 0.5F, 0.75F}) {
        const Vec3 at = instances.positions[cluster.first] + scaled +
                        (cross(scaled) * instance.rotation.w + cross(cross(scaled))) * 2 +
                        wind_offset({.direction = compass(turns), .gustiness = 0}, instance, v, 0);
        const auto& [low, high] = cluster.bounds;
        ASSERT_TRUE(at.x >= low.x && at.y >= low.y && at.z >= low.z && at.x <= high.x &&
                    at.y <= high.y && at.z <= high.z);
      }
    });
  }
}

}  // namespace
}  // namespace strew::synthetic
