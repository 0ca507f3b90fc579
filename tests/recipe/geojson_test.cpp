// Shapes from GeoJSON. tests/outside/test_shapes.py compares their places with GDAL's.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <random>

#include "io/shapes/shapes.hpp"
#include "shape/shape_set.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

std::string feature(std::string_view properties, std::string_view type, std::string_view points) {
  return fmt::format(
      R"({{"type": "Feature", "properties": {{{}}}, "geometry": {{"type": "{}", "coordinates": {}}}}},)",
      properties, type, points);
}

std::string collection(const std::string& features) {
  return R"({"type": "FeatureCollection", "features": [)" + features + "]}";
}

std::string rectangle(double x0, double z0, double x1, double z1, std::string_view tags = "") {
  return feature(tags, "Polygon",
                 fmt::format("[[[{0}, {1}], [{2}, {1}], [{2}, {3}], [{0}, {3}], [{0}, {1}]]]", x0,
                             z0, x1, z1));
}

std::string road(std::string_view tags) {
  return feature(tags, "LineString", "[[0, 50], [100, 50]]");
}

class GeoJson : public testing::Test {
 protected:
  Recipe load_text(const std::string& text) {
    Recipe recipe = parse_recipe(text, "recipe", folder_.path());
    recipe.terrain = terrain_;
    warnings_.clear();
    load_recipe_files(recipe, folder_.path(), {}, warnings_);
    return recipe;
  }

  Recipe load(const std::string& file, const std::string& keys = "",
              const std::string& layer = "") {
    folder_.write("map.geojson", file);
    return load_text(R"({"layers": [{"name": "a", "density": 1, )" + layer +
                     R"(}], "shapes": {"s": {"geojson": "map.geojson", )" + keys + "}}}");
  }

  static float distance(const Recipe& recipe, MapPoint point) {
    return Field(Scene(recipe), "distance(s)").at(std::vector{point})[0];
  }

  testing::AssertionResult stops(std::initializer_list<std::string_view> phrases,
                                 const std::string& file, const std::string& keys = "",
                                 const std::string& layer = "") {
    return fails_with(ErrorKind::usage, phrases, [&] { load(file, keys, layer); });
  }

  [[nodiscard]] bool warned_of(const char* phrase) const {
    return warnings_.size() == 1 && warnings_[0].text().find(phrase) != std::string::npos;
  }

  TempFolder folder_;
  Terrain terrain_ = flat_terrain(100);
  Warnings warnings_;
};

constexpr const char* kFeatures = R"({"type": "FeatureCollection", "features": [
  {"type": "Feature", "properties": {"kind": "road", "w": "8 m", "lanes": 2.0},
   "geometry": {"type": "MultiLineString", "coordinates": [[[0, 10, 555], [100, 10, 556]], []]}},
  {"type": "Feature", "properties": {"kind": "road"},
   "geometry": {"type": "LineString", "coordinates": [[0, 90], [100, 90]]}},
  {"type": "Feature", "id": 7, "properties": null, "geometry": {"type": "GeometryCollection",
   "geometries": [{"type": "MultiPolygon", "coordinates": [[
     [[30, 30], [70, 30], [70, 70], [30, 70], [30, 30]], [[45, 45], [45, 55], [55, 55], [55, 45], [45, 45]]]]}]}},
  {"type": "Feature", "properties": {"kind": "well"}, "geometry": {"type": "Point", "coordinates": [10, 50]}},
  {"type": "Feature", "properties": {}, "geometry": null}]})";

TEST_F(GeoJson, ReadsEveryKindOfGeometry) {
  const Recipe recipe = load(kFeatures, R"("width": 2, "width_property": "w", "radius": 3)");
  EXPECT_TRUE(warnings_.empty());
  const std::vector<MapPoint> points{{5, 11}, {5, 93}, {35, 50}, {50, 51}, {10, 51}};
  EXPECT_EQ(Field(Scene(recipe), "distance(s)").at(points), (std::vector<float>{-3, 2, -5, 4, -2}));
  EXPECT_EQ(recipe_files(recipe, folder_.path()), std::vector{folder_ / "map.geojson"});
}

TEST_F(GeoJson, ChoosesFeatures) {
  const auto parts = [&](const char* keys) {
    return load(kFeatures, keys).shapes["s"].parts->size();
  };
  EXPECT_EQ(parts(R"("where": {"kind": "road"})"), 2);
  EXPECT_EQ(parts(R"("where": {"kind": "road", "lanes": 2})"), 1);
  EXPECT_EQ(parts(R"("where": {"kind": ["river", "road", "well"]}, "radius": 1)"), 3);
  EXPECT_EQ(parts(R"("where": {"lanes": "*"})"), 1);
  EXPECT_EQ(parts(R"("where": {"id": 7})"), 1);
  EXPECT_TRUE(parts("") == 3 && warned_of("\"radius\""));
  EXPECT_TRUE(parts(R"("where": {"$type": ["LineString", "Polygon"]})") == 3 && warnings_.empty());
  EXPECT_EQ(parts(R"("where": {"kind": "river"}, "optional": true)"), 0);
}

TEST_F(GeoJson, ADoubtfulShapeStopsTheRunUntilAKeySettlesIt) {
  EXPECT_TRUE(
      stops({"did you mean \"road\"", "optional"}, kFeatures, R"("where": {"kind": "raod"})"));
  EXPECT_TRUE(stops({"did you mean \"kind\""}, kFeatures, R"("where": {"kynd": "road"})"));
  EXPECT_TRUE(stops({"only points", "radius"}, kFeatures, R"("where": {"kind": "well"})"));
  const std::string roads = collection(road(R"("k": "primary")") + road(R"("k": "secondary")"));
  EXPECT_TRUE(stops({"\"secondary\""}, roads, R"("where": {"k": ["primary", "secundary"]})"));
  EXPECT_NO_THROW(load(roads, R"("where": {"k": ["primary", "secondary_link"]})"));

  const std::string far = R"({"type": "LineString", "coordinates": [[5000, 10], [6000, 10]]})";
  EXPECT_TRUE(stops({"off the terrain", R"("optional": true)"}, far));
  EXPECT_NO_THROW(load(far, R"("optional": true)"));
  const std::string tiny = R"({"type": "LineString", "coordinates": [[8.5, 47.3], [8.6, 47.4]]})";
  EXPECT_TRUE(stops({"degrees", R"("coordinates": "world")"}, tiny));
  EXPECT_NO_THROW(load(tiny, R"("coordinates": "world")"));
}

TEST(OsmWidths, AreReadAsMappersTypeThem) {
  for (const auto& [text, metres] :
       std::vector<std::pair<const char*, double>>{{"6", 6},
                                                   {"2,5", 2.5},
                                                   {" 4 m", 4},
                                                   {"3.5M", 3.5},
                                                   {"12'", 3.6576},
                                                   {"40 ft", 12.192},
                                                   {"12'6\"", 3.81},
                                                   {"80 cm", 0.8},
                                                   {"10-14", 14},
                                                   {"12;6", 12},
                                                   {"~3", 3},
                                                   {"10 - 20 ft", 6.096},
                                                   {"2 metres", 2},
                                                   {"5 ft 6 in", 1.6764}}) {
    EXPECT_NEAR(parse_width(text).value_or(-1), metres, 1e-9) << text;
  }
  for (const char* text : {"", "narrow", "1,500", "2 lanes", "3 mi", "4-", "1,2,3", "m", "6 7"}) {
    EXPECT_FALSE(parse_width(text)) << text;
  }
}

TEST_F(GeoJson, ALineHasItsOwnWidthOrTheShapes) {
  const auto width = [&](const char* tags, const char* keys) {
    return -2 * distance(load(collection(road(tags)), keys), {50, 50});
  };
  constexpr const char* kBoth = R"("width": 4, "width_property": "width")";
  EXPECT_EQ(width(R"("width": "8")", ""), 8);
  EXPECT_EQ(width(R"("width": "8")", R"("width": 4)"), 4);
  EXPECT_EQ(width(R"("tags": {"width": 7})", kBoth), 7);
  EXPECT_EQ(width(R"("other_tags": "\"a\"=>\"\\\"\",\"width\"=>\"2,5\"")", kBoth), 2.5);
  EXPECT_TRUE(width(R"("width": "")", kBoth) == 4 && warnings_.empty());
  EXPECT_TRUE(width(R"("width": "narrow")", kBoth) == 4 && warned_of("\"narrow\""));

  const std::string bare = collection(road(""));
  EXPECT_TRUE(stops({"features[0]", "no width", R"("width": 6)"}, bare, "", R"("exclude": "s")"));
  EXPECT_TRUE(stops({"no width"}, bare, "", R"("include": "s")"));
  EXPECT_NO_THROW(load(bare, R"("width": 0)", R"("exclude": "s")"));
  EXPECT_NO_THROW(load(bare, "", R"("exclude": {"shape": "s", "margin": 3})"));
}

TEST_F(GeoJson, ARingRoadIsALineAndASquareIsAnArea) {
  const auto middle = [&](const char* tags, const std::string& keys = "") {
    return distance(load(collection(rectangle(20, 20, 80, 80, tags)), R"("width": 8,)" + keys),
                    {50, 50});
  };
  EXPECT_EQ(middle(R"("highway": "residential")"), 26);
  EXPECT_EQ(middle(R"("highway": "pedestrian", "area": "yes")"), -30);
  EXPECT_EQ(middle(R"("landuse": "forest", "barrier": "fence")"), -30);
  EXPECT_EQ(middle("", R"("polygons": "outlines")"), 26);
  EXPECT_EQ(middle(R"("highway": "residential")", R"("polygons": "areas")"), -30);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"\"outlines\"", "\"areas\""}, [&] { middle(""); }));
}

TEST_F(GeoJson, ParcelsThatTouchAreOneArea) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> anywhere(0, 100);
  const Field whole(Scene(load(collection(rectangle(10, 10, 90, 90)))), "distance(s)");
  // They meet exactly, across a sliver, and with an overlap; two of them meet one side of a third.
  for (const double gap : {0.0, 0.04, -0.5}) {
    const double x = 30 + anywhere(random) / 3;
    const double z = 30 + anywhere(random) / 3;
    const Recipe recipe = load(collection(rectangle(10, 10, x, 90) + rectangle(90, 10, x + gap, z) +
                                          rectangle(x + gap, z + gap, 90, 90)));
    std::vector<MapPoint> points{{x + gap / 2, z}};
    std::generate_n(std::back_inserter(points), 300, [&] {
      return MapPoint{anywhere(random), anywhere(random)};
    });
    const std::vector<float> expected = whole.at(points);
    const std::vector<float> found = Field(Scene(recipe), "distance(s)").at(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(found[i], expected[i], 0.002)
          << gap << " at " << points[i].x << ", " << points[i].z;
    }
    EXPECT_EQ(lines_of(recipe.shapes.at("s")).size(), 3) << "rows still follow each parcel";
  }
}

TEST_F(GeoJson, AClearingBetweenParcelsAndALaneBesideThemStay) {
  const Recipe recipe = load(collection(rectangle(0, 0, 60, 20) + rectangle(0, 40, 60, 60) +
                                        rectangle(0, 20, 20, 40) + rectangle(40, 20, 60, 40) +
                                        rectangle(61, 0, 90, 60)));
  EXPECT_EQ(distance(recipe, {30, 30}), 10);
  EXPECT_EQ(distance(recipe, {60.5, 30}), 0.5);
  EXPECT_NEAR(distance(recipe, {10, 20}), -10, 0.002);
}

TEST_F(GeoJson, IncludedShapesThatShareABorderHaveNoLaneBetweenThem) {
  const auto count = [&](const char* names) {
    Recipe recipe = load_text(fmt::format(R"({{
        "shapes": {{"west": {{"box": [0, 0, 50, 100]}}, "all": {{"box": [0, 0, 100, 100]}},
                    "east": {{"polygon": [[50, 0], [100, 0], [100, 100], [50, 100]]}}}},
        "layers": [{{"name": "a", "density": 0.1, "footprint": 3, "include": [{}]}}]}})",
                                          names));
    const std::string once = recipe_json(recipe);
    load_recipe_files(recipe, folder_.path(), {}, warnings_);
    EXPECT_EQ(recipe_json(recipe), once);
    return scatter(Scene(recipe)).instances.ids.size();
  };
  EXPECT_EQ(count(R"("west", "east")"), count(R"("all")"));
  EXPECT_GT(count(R"("all")"), count(R"("west")") + count(R"("east")"));
}

TEST_F(GeoJson, ABiomesChoiceOfFeaturesIsNoExpression) {
  folder_.write("map.geojson", collection(rectangle(0, 0, 9, 9, R"("landuse": "forest")")));
  folder_.write("wood.json", R"({"fields": {"forest": 1}, "layers": [{"name": "a", "density": 1}],
      "shapes": {"s": {"geojson": "map.geojson", "where": {"landuse": "forest"}}}})");
  EXPECT_EQ(load_text(R"({"biomes": {"b": "wood.json"}})").shapes.at("b.s").parts->size(), 1);
}

TEST_F(GeoJson, HeedsTheTerrainsGeoreference) {
  terrain_.origin = {-50, 0, 1000};
  terrain_.georeference = {"EPSG:2056", 2600000, 1200000, 100, -100};
  const auto place = [&](const std::string& start, const char* position) {
    const std::string point = fmt::format(R"("type": "Point", "coordinates": {}}})", position);
    return *load(start + point, R"("radius": 1)").shapes["s"].parts->at(0).circle;
  };
  EXPECT_EQ(place("{", "[2600010, 1199970]"), (MapPoint{-40, 1030}));
  // The older Swiss grid lacks the leading digits, and differs by no more than 2 m besides.
  const MapPoint older = place(
      R"({"crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::21781"}}, )", "[600010, 199970]");
  EXPECT_NEAR(older.x, -40, 2);
  EXPECT_NEAR(older.z, 1030, 2);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"off the terrain", "\"crs\""},
                         [&] { place("{", "[600010, 199970]"); }));
}

TEST_F(GeoJson, AFaultNamesItsPlaceInTheFile) {
  for (const auto& [text, phrase] : std::vector<std::pair<std::string, std::string>>{
           {R"({"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [0, 0]]]})", "coordinates[0]"},
           {R"({"type": "LineString", "coordinates": [[0, 0], [1]]})", "coordinates[1]"},
           {R"({"type": "LineString", "coordinates": [[0, 0], [1, 1e300]]})", "beyond any world"},
           {R"({"type": "Linestring", "coordinates": []})", "LineString"},
           {R"({"type": "FeatureCollection")", ":1:"},
           {R"({"version": 0.6, "elements": []})", "Overpass"},
           {R"({"type": "Topology", "arcs": []})", "ogr2ogr"},
           {R"({"layers": []})", "type"}}) {
    const std::string& file = text;
    EXPECT_TRUE(fails_with(ErrorKind::input, {"map.geojson", phrase}, [&] { load(file); }));
  }
}

TEST_F(GeoJson, APathInTheRecipeNeedsAWidthToo) {
  const auto load_path = [&](const std::string& keys, const std::string& use) {
    return load_text(R"({"shapes": {"s": {"path": [[0, 50], [100, 50]])" + keys +
                     R"(}}, "layers": [{"name": "a", "density": 1, "exclude": [)" + use + "]}]}");
  };
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"shapes.s.path", "\"width\""},
                         [&] { load_path("", R"("s")"); }));
  EXPECT_NEAR(distance(load_path(R"(, "width": 0)", R"("s")"), {50, 53}), 3, 1e-3);
  EXPECT_NEAR(distance(load_path("", R"({"shape": "s", "margin": 2})"), {50, 53}), 3, 1e-3);
}

}  // namespace
}  // namespace strew::test
