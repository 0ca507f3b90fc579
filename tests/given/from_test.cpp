// Layers from tables, GeoJSON, scenes and layouts.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "given/site.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

double pine_height(const Item& item) {
  return bounds_of(*builtin_model("pine")).max.y * item.scale.y;
}

// Its first sample is at 9 degrees east and 45.153477 north.
Terrain on_the_map() {
  Terrain terrain = hills(1, 129, 129);
  terrain.georeference = {"EPSG:32632", 500000, 5000000, 1, -1};
  return terrain;
}

TEST(From, RowsGiveWhatTheyHaveAndTheLayerTheRest) {
  Site site;
  site.folder.write("t.csv",
                    "ID,Species,X,Y,Z,Height,Yaw,Scale,dbh\n1,Pine,10,,20,12.5,90,,0.4\n"
                    "2,rock,30.25,50,40,,,3,\n3,pine,128,,128,0,NA,,\n");
  const Items items = site.scatter(R"({"name": "t", "assets": ["builtin:pine", "builtin:rock"],
      "sink": false, "scale": 0.5, "yaw": 20, "y_offset": -1,
      "from": {"file": "t.csv", "space": "gltf", "attributes": {"trunk": "DBH"}}})");
  ASSERT_EQ(items.size(), 3);
  EXPECT_TRUE(site.warnings.empty());
  EXPECT_EQ(items[0].id, 1);
  EXPECT_NEAR(items[0].position.y, ground_height(site.terrain, 10, 20) - 1, 1e-3);
  EXPECT_NEAR(pine_height(items[0]), 12.5, 1e-4);
  EXPECT_NEAR(yaw_of(items[0]), 90, 1e-3);
  EXPECT_EQ(items[0].attributes, std::vector{0.4F});
  EXPECT_EQ(items[1].asset, "rock");
  EXPECT_EQ(items[1].position, (Point{30.25, 50, 40}));
  EXPECT_EQ(items[1].scale, (Vec3{3, 3, 3}));
  EXPECT_NEAR(yaw_of(items[1]), 20, 1e-3);
  EXPECT_EQ(items[2].scale.y, 0.5F);
  EXPECT_NEAR(items[2].position.x, 128, 1e-3);
}

TEST(From, ALayoutComesBackWithTheSamePoses) {
  Site site;
  const std::string look = R"("name": "t", "assets": ["builtin:pine", "builtin:rock"], "tilt": 9,
      "align": 0.5, "y_offset": [-0.3, 0], "scale": {"x": [0.5, 2], "y": [1, 3], "z": 1}, )";
  const Layout layout =
      scatter(Scene(site.load("{" + look + R"("spacing": 6, "tint": ["#fff", "#482"]})")));
  ASSERT_GT(layout.instances.ids.size(), 150);
  for (const auto& [file, space] : {std::pair{"a.csv", Space::gltf},
                                    {"b.csv", Space::unreal},
                                    {"c.csv", Space::unity},
                                    {"d.csv", Space::blender},
                                    {"e.strew", Space::gltf},
                                    {"f.glb", Space::gltf}}) {
    replay(layout, *open_layout(site.folder / file, {.ids = true, .space = space}));
    const Items back = site.scatter(fmt::format(
        R"({{{}"from": {{"file": "{}", "attributes": {{"tint": "tint"}}}}}})", look, file));
    EXPECT_EQ(differences(back, items_of(layout)), Items{}) << file;
  }
  EXPECT_EQ(site.scatter(R"({"name": "other", "from": "a.csv"})").size(),
            layout.instances.ids.size());
}

TEST(From, ReadsTablesAsSpreadsheetsSaveThem) {
  Site site;
  const Items right = site.from_table("x,z,asset,height\n10.5,20,pine,12.5\n30,40.25,rock,\n");
  ASSERT_EQ(right.size(), 2);
  for (const char* text :
       {"\xEF\xBB\xBFx;z;asset;height\r\n10,5;20;pine;12,5\r\n30;40,25;rock;\r\n;;;\r\n",
        "Survey, 2020\n\n Z \t X \tSpecies\tHeight (cm)\n40.25\t30\tROCK\tn/a\n20\t10.5\t Pine "
        "\t1250",
        "x,z,asset,height,note\r\"10,5\",20,pine,12.5 m,\"two\rlines\"\r3e1,+40.25,rock,-,5\" "
        "wide\r"}) {
    EXPECT_EQ(site.from_table(text), right) << text;
  }
}

TEST(From, ALongTableIsCutBetweenRowsAndKeepsItsLineNumbers) {
  Site site;
  std::string text = "x,z,note\r\n";
  const std::string note = "\"a \"\"b\"\"\r\n1,1," + std::string(300, 'c') + "\"";
  for (int i = 0; i < 4000; ++i) {
    text += fmt::format("{},{},{}\r\n", i % 100, i / 100, i % 7 == 0 ? "5\" wide" : note);
  }
  EXPECT_EQ(site.from_table(text).size(), 4000);
  const std::string line = fmt::format("t.csv:{}:", std::ranges::count(text, '\n') + 1);
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {line, "no number"}, [&] { site.from_table(text + "1,a"); }));
}

TEST(From, MapsNamesValuesUnitsAndSpaces) {
  Site site;
  const Items items = site.from_table(
      "kind,px,py,tall,yaw,state\nPinus "
      "nigra,1000,2000,40,30,ok\nQuercus,3000,500,1,0,ok\nPinus,1,1,1,1,felled\n",
      R"("columns": {"asset": "kind", "x": "px", "y": "py", "height": "tall"}, "space": "unreal",
         "assets": {"pinus*": "pine", "*": "rock"}, "height_scale": 0.3048, "where": {"state": "ok"})");
  ASSERT_EQ(items.size(), 2);
  const Item pine = of_asset(items, "pine").at(0);
  EXPECT_EQ(map_distance(pine.position, {10, 0, 20}), 0);
  EXPECT_NEAR(pine_height(pine), 12.192, 1e-3);
  EXPECT_NEAR(yaw_of(pine), -30, 1e-3);
}

TEST(From, LaysMapCoordinatesOnTheTerrain) {
  Site site(on_the_map());
  const auto is_there = [](const Items& items) {
    return items.size() == 1 && map_distance(items[0].position, {39.307, 0, 53.009}) < 0.02;
  };
  for (const char* text : {"lat,lon\n45.153,9.0005\n", "Easting,Northing\n500039.307,4999946.991\n",
                           "X,Y\n9.0005,45.153\n", "x,y,z\n9.0005,45.153,80\n",
                           "x,y,z\n500039.307,4999946.991,300\n", "x,z\n39.307,53.009\n"}) {
    EXPECT_TRUE(is_there(site.from_table(text))) << text;
  }
  site.folder.write("t.geojson", R"({"type": "FeatureCollection", "features": [
    {"type": "Feature", "id": 7, "properties": {"species": "pine", "height": "9 m"},
     "geometry": {"type": "Point", "coordinates": [9.0005, 45.153, 300]}}]})");
  const Items items = site.scatter(R"({"name": "t", "from": "t.geojson"})");
  ASSERT_TRUE(is_there(items));
  EXPECT_EQ(items[0].id, 7);
  EXPECT_NEAR(pine_height(items[0]), 9, 1e-4);

  const std::string swapped = "lon,lat\n45.153,9.0005\n";
  const std::string key = R"("columns": {"longitude": "lat", "latitude": "lon"})";
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, {"t.csv:2", "swapped", key}, [&] { site.from_table(swapped); }));
  EXPECT_TRUE(is_there(site.from_table(swapped, key)));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"t.csv:2", "swapped"},
                         [&] { site.from_table(swapped + "9.0005,45.153\n"); }));
}

TEST(From, StopsOnAGuessAndGoesOnWithItsKey) {
  struct Case {
    const char *text, *phrase, *key;
    std::size_t count;
  };
  Site site;
  for (const auto& [text, phrase, key, count] :
       {Case{"x,z,asset\n1,1,pine\n2,2,Tilia\n", R"(t.csv:3: "Tilia" is no asset)",
             R"("assets": {"Tilia": ""})", 2},
        {"x,z,asset\n1,1,pine\n2,2,Tilia\n", R"("allow": "unknown")", R"("allow": "unknown")", 1},
        {"x,z\n1,1\n\n2,two\n", "t.csv:4", R"("allow": "invalid")", 1},
        {"id,x,z\n1,1,1\nTotal,1,2\n", "totals", R"("allow": "invalid")", 1},
        {"x,z\n1,1\n2,2,5\n", "3 fields", R"("allow": "invalid")", 1},
        {"x,z\n\"1,250\",1\n", "decimal_comma", R"("decimal_comma": true)", 1},
        {"x,z,height\n1,1,1200\n", "height_scale", R"("height_scale": 0.01)", 1},
        {"x,y\n1,1\n", R"({"z": "y"})", R"("columns": {"z": "y"})", 1},
        {"x,y,z\n9,100,9\n", "above the ground", R"("columns": {"y": ""})", 1},
        {"x,z\n1000,2000\n", "every row lies off", R"("unit_scale": 0.01)", 1},
        {"x,z,id\n1,1,a\n2,2,a\n", "t.csv:2 too", R"("allow": "repeated")", 2},
        {"a,b\n1,2\n", R"(it has "a", "b")", R"("columns": {"x": "a", "z": "b"})", 1}}) {
    try {
      site.from_table(text);
      ADD_FAILURE() << text;
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(phrase), std::string::npos) << error.what();
    }
    EXPECT_EQ(site.from_table(text, key).size(), count) << text;
    EXPECT_TRUE(site.warnings.empty()) << text;
  }
}

TEST(From, WarnsOnceOfRowsThatAreLeftOut) {
  Site site(terrain_of([](double x, double /*z*/) { return x > 40 ? NAN : 0; }, 65, 65));
  for (const auto& [rows, fault] : {std::pair{"900,1\n901,1\n", "outside"},
                                    {"50,1\n51,1\n", "outside"},
                                    {"1,1\n1,1\n", "repeated"}}) {
    const std::string text = std::string("x,z\n1,1\n") + rows;
    EXPECT_EQ(site.from_table(text).size(), 1);
    ASSERT_EQ(site.warnings.size(), 1) << rows;
    EXPECT_TRUE(site.warnings[0].place.ends_with("t.csv:3")) << site.warnings[0].text();
    EXPECT_NE(site.warnings[0].problem.find("(2 "), std::string::npos);
    site.from_table(text, fmt::format(R"("allow": "{}")", fault));
    EXPECT_TRUE(site.warnings.empty());
  }
  EXPECT_EQ(site.from_table("x,y,z\n50,3,1\n").size(), 1);
  const Items twins = site.from_table("x,z,asset\n1,1,pine\n1,1,rock\n1,1,rock\n");
  ASSERT_EQ(twins.size(), 2);
  EXPECT_NE(twins[0].id, twins[1].id);
}

TEST(From, RowsStayOnCliffsUnlessTheLayerHasRules) {
  Site site(terrain_of([](double x, double /*z*/) { return 4 * std::max(x - 30, 0.0); }, 65, 65));
  site.folder.write("t.csv", "x,z\n10,10\n10.1,10\n40,10\n");
  const auto with = [&](const std::string& keys) {
    return site.scatter(R"({"name": "t", "assets": "builtin:rock", "from": "t.csv", )" + keys +
                        "}");
  };
  ASSERT_EQ(with("").size(), 3);
  for (const Item& item : with("")) {
    EXPECT_LE(highest_gap(site.terrain, item), 0.002);
  }
  for (const char* rule :
       {R"("slope": [0, 30])", R"("max_sink": 0.5)", R"("spacing": 1)", R"("count": 2)"}) {
    EXPECT_EQ(with(rule).size(), 2) << rule;
  }
}

TEST(From, TakesTheNodesOfAScene) {
  Site site(flat_terrain(64));
  site.write_boxes("level", {{"Rock.001", "Cube", {5, 0, 6}, {1, 1, 1}, 40},
                             {"UCX_Rock_01", "hull", {5, 0, 6}},
                             {"Rock.002", "Cube", {9, 0.5, 6}},
                             {"Pine (3)", "", {20, 0, 20}},
                             {"Camera", "", {1, 1, 1}}});
  const Items named = site.scatter(
      R"({"name": "t", "from": "level.gltf", "assets": ["builtin:pine", "builtin:rock"]})");
  EXPECT_EQ(of_asset(named, "rock").size(), 2);
  EXPECT_EQ(of_asset(named, "pine").at(0).position, (Point{20, 0, 20}));
  Items own = site.scatter(R"({"name": "t", "from": "level.gltf"})");
  ASSERT_EQ(of_asset(own, "Cube").size(), 2);
  std::ranges::sort(own, {}, [](const Item& item) { return item.position.x; });
  EXPECT_NEAR(yaw_of(own[0]), 40, 1e-3);
  EXPECT_EQ(own[1].position, (Point{9, 0.5, 6}));
}

TEST(From, ANodeThatStandsItsMeshUpDoesNotDoSoTwice) {
  Site site(flat_terrain(64));
  for (const auto& [file, x] : {std::pair{"post", 0.0}, {"level", 20.0}}) {
    site.write_boxes(file, {{"Post", "post", {x, 0, x}, {0.01, 0.01, 0.04}}});
    const std::string name = file + std::string(".gltf");
    std::string text = read_text(site.folder / name);
    const std::string level = "[0, 0, 0, 1]";
    text.replace(text.find(level), level.size(),
                 R"([-0.70710678, 0, 0, 0.70710678], "scale": [100, 100, 100])");
    site.folder.write(name, text);
  }
  for (const std::string assets : {R"(, "assets": {"mesh": "post.gltf", "up": "y"})", ""}) {
    const Item post = site.scatter(R"({"name": "t", "from": "level.gltf")" + assets + "}").at(0);
    EXPECT_NEAR(post.scale.y, 1, 1e-5) << assets;
    EXPECT_NEAR(tilt_of(post), 0, 0.01) << assets;
    EXPECT_LT(post.footprint, 1.2) << assets;
  }
}

TEST(From, TakesAnotherProgramsInstancedGltf) {
  Site site(flat_terrain(64));
  site.write_boxes("level", {{"Rock", "Cube", {20, 0, 20}, {4, 1, 2}}});
  // The corners of the box serve as translations.
  std::string text = read_text(site.folder / "level.gltf");
  text.insert(text.find(R"("mesh":)"),
              R"("extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}, )");
  site.folder.write("level.gltf", text);
  const Items items = site.scatter(R"({"name": "t", "from": "level.gltf"})");
  ASSERT_EQ(items.size(), 8);
  EXPECT_EQ(std::ranges::count(items, Point{22, 1, 19}, &Item::position), 1);
}

TEST(From, ALayerThatIsNotWrittenStillCounts) {
  Site site;
  site.folder.write("t.csv", "x,z,scale\n40,40,9\n");
  const auto layers = [](const char* output) {
    return fmt::format(R"({{"name": "t", "from": "t.csv", "output": {}}},
        {{"name": "g", "assets": "builtin:grass", "density": 0.1, "avoid": {{"t": 9}}}})",
                       output);
  };
  const Items shown = site.scatter(layers("true"));
  const Recipe hidden = site.load(layers("false"));
  EXPECT_EQ(scatter_items(hidden), of_layer(shown, "g"));
  EXPECT_EQ(scatter_items(hidden, {.layers = {"t"}}), of_layer(shown, "t"));
  EXPECT_GE(least_gap(of_layer(shown, "t"), of_layer(shown, "g")), 9 - 1e-4);
}

TEST(From, ALayerThatIsNotWrittenBringsNoModelToAnyOutput) {
  const TempFolder folder;
  folder.write("flat.r32", std::string(4 * 33 * 33, '\0'));
  folder.write("t.csv", "x,z\n9,9\n");
  const auto strew = [&](const std::vector<std::string>& words) {
    const CliResult result = run_cli(folder.path(), words);
    EXPECT_EQ(result.status, 0) << words.back() << result.err;
  };
  for (const char* other : {"", R"(, {"name": "g", "assets": "builtin:grass", "spacing": 5})"}) {
    folder.write("r.json", fmt::format(R"({{"terrain": {{"heightmap": "flat.r32", "size": 32}},
        "layers": [{{"name": "t", "from": "t.csv", "output": false, "assets": "builtin:palm"}}{}]}})",
                                       other));
    for (const char* file : {"o.csv", "o.glb", "o.gltf", "o.strew", "o.usda", "o.tscn"}) {
      strew({"scatter", "r.json", "--ids", "-o", file});
      EXPECT_EQ(read_text(folder / file).find("palm"), std::string::npos) << file;
    }
    strew({"build", "r.json", "-o", "world"});
    EXPECT_EQ(read_text(folder / "world/manifest.json").find("palm"), std::string::npos);
    for (const char* layout : {"o.glb", "o.gltf", "o.strew", "world"}) {
      strew({"diff", "o.csv", layout});
      strew({"check", "r.json", layout});
    }
  }
}

}  // namespace
}  // namespace strew::test
