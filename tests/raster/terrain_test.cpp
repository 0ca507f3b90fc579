// From files to ground: raw layouts, sidecars, tiles, scale, presets, holes and warnings.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "io/raster/open.hpp"
#include "raster/samples.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

using enum SampleType;

Point position_of(const Terrain& terrain, int column, int row) {
  const TerrainFrame frame = frame_of(terrain);
  return {frame.origin.x + column * frame.spacing.x,
          frame.origin.y + grid_of(*terrain.heights).at(column, row) * frame.height_scale,
          frame.origin.z + row * frame.spacing.z};
}

// A map of the holes, such as "..#/...".
std::string holes_in(const Terrain& terrain) {
  EXPECT_TRUE(terrain.heights->traits().may_have_holes);
  const Grid grid = grid_of(*terrain.heights);
  std::string map;
  for (std::size_t at = 0; at < grid.values.size(); ++at) {
    map += at > 0 && at % grid.columns == 0 ? "/" : "";
    map += std::isnan(grid.values[at]) ? '#' : '.';
  }
  return map;
}

// Whether loading stops and names `key`, and inspecting goes on and names it too.
testing::AssertionResult stops_for(Loader& loader, const HeightmapFile& file, const char* key) {
  loader.warnings.clear();
  inspect_raster(file, loader.folder.path(), loader.warnings);
  EXPECT_TRUE(loader.said(key)) << loader.said();
  return fails_with(ErrorKind::usage, {key}, [&] { loader.load(file); });
}

TEST(Raw, AnOblongNamesTheResolutionThatItNeeds) {
  Loader loader;
  const Grid grid = hills(120, 70);
  loader.folder.write("a.r16", raw_bytes(grid, u16));
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"\"resolution\": [120, 70]"}, [&] { loader.load({"a.r16"}); }));
  EXPECT_EQ(loader.heights({"a.r16", "", {std::array{120, 70}}}).values, grid.values);

  loader.folder.write("a.r16", raw_bytes(hills(200, 50), u16));
  EXPECT_TRUE(stops_for(loader, {"a.r16"}, "\"resolution\": [200, 50]"));
  EXPECT_EQ(loader.heights({"a.r16", "", {std::array{100, 100}}}).columns, 100);
}

TEST(Raw, ALengthThatFitsTwoTypesIsJudgedByItsSamples) {
  Loader loader;
  for (const auto& [grid, type] :
       {std::pair(hills(32, 32), f32), std::pair(hills(64, 64, 255), u8)}) {
    loader.folder.write("a.raw", raw_bytes(grid, type));
    EXPECT_EQ(loader.heights({"a.raw"}).values, grid.values);
    EXPECT_TRUE(loader.said(fmt::format("\"sample_type\": \"{}\"", name_of(type))))
        << loader.said();
    loader.load({"a.raw", "", {.sample_type = type}});
    EXPECT_EQ(loader.said(), "");
  }
}

TEST(Raw, SwappedBytesAreNoticed) {
  Loader loader;
  const Grid grid = hills(65, 65);
  for (const SampleType type : {u16, f32}) {
    const std::string name = type == u16 ? "a.r16" : "a.r32";
    loader.folder.write(name, raw_bytes(grid, type, ByteOrder::big));
    EXPECT_TRUE(stops_for(loader, {name}, "\"byte_order\": \"big\"")) << name;
    EXPECT_EQ(loader.heights({name, "", {.byte_order = ByteOrder::big}}).values, grid.values);
    EXPECT_EQ(loader.said(), "");
  }
}

TEST(Sidecars, UnrealsGivesTheLayoutAndARecipeIsNotOne) {
  Loader loader;
  const Grid grid = hills(16, 8, 255);
  loader.folder.write("a.raw", raw_bytes(grid, u8));
  loader.folder.write("a.json", "\xEF\xBB\xBF{\"width\": 16, \"height\": 8, \"bbp\": 8,}");
  EXPECT_EQ(loader.heights({"a.raw"}).values, grid.values);
  EXPECT_EQ(raster_files(loader.folder.path(), "a.raw", {}),
            (std::vector{loader.folder / "a.raw", loader.folder / "a.json"}));
  loader.folder.write("a.json", R"({"shapes": {"road": {"width": 3}}})");
  EXPECT_EQ(loader.heights({"a.raw"}).columns, 8);
  loader.folder.write("a.json", R"({"width": 16, "height": 0})");
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"a.json:1", "height"}, [&] { loader.load({"a.raw"}); }));
}

TEST(Sidecars, GaeasGivesTheScale) {
  Loader loader;
  loader.folder.write("a.r16", raw_bytes(hills(8, 8), u16));
  loader.folder.write("Definition.json",
                      R"({"Resolution": 8, "ScaleX": 80, "ScaleY": 40, "Height": 500})");
  const Terrain terrain = loader.load({"a.r16"});
  EXPECT_EQ(terrain.sample_spacing, (MapPoint{10, 5}));
  EXPECT_EQ(terrain.height_range, (Range{0, 500}));
  EXPECT_FALSE(loader.load(Terrain{.size = MapPoint{7, 7}, .file = {"a.r16"}}).sample_spacing);
}

TEST(Tiles, JoinWithOrWithoutASharedEdge) {
  for (const int overlap : {0, 1}) {
    for (const bool upward : {false, true}) {
      Loader loader;
      const int step = 16 - overlap;
      const Grid whole = hills(3 * step + overlap, 2 * step + overlap);
      for (int tile = 0; tile < 6; ++tile) {
        loader.folder.write(
            fmt::format("a_X0{}_y{}.r16", tile % 3, upward ? 1 - tile / 3 : tile / 3),
            raw_bytes(whole.part({tile % 3 * step, tile / 3 * step, 16, 16}), u16));
      }
      EXPECT_EQ(loader.heights({"a_X00_y0.r16"}).values, whole.values);
      EXPECT_EQ(raster_files(loader.folder.path(), "a_X00_y0.r16", {}).size(), 6);
      EXPECT_EQ(loader.said("at the bottom"), upward);
      EXPECT_EQ(loader.heights({"a_X01_y0.r16"}).columns, 16);
      EXPECT_EQ(loader.heights({"a_X00_y0.r16", "", {.tiles = Tiling::single}}).columns, 16);
      EXPECT_EQ(loader.heights({"a_X01_y0.r16", "", {.tiles = Tiling::abutting}}).columns, 48);

      loader.folder.write("a_X02_y1.r16", raw_bytes(hills(4, 4), u16));
      EXPECT_TRUE(fails_with(ErrorKind::input, {"a_X02_y1", "width"},
                             [&] { loader.load({"a_X00_y0.r16"}); }));
      std::filesystem::remove(loader.folder / "a_X02_y1.r16");
      EXPECT_TRUE(fails_with(ErrorKind::input, {"_x2_y1"}, [&] { loader.load({"a_X00_y0.r16"}); }));
    }
  }
}

TEST(Tiles, JoinHoweverTheyAreNumberedAndOverlap) {
  for (const int overlap : {0, 1, 2, 4, 11}) {
    for (const int first : {0, 1}) {
      Loader loader;
      const int step = 24 - overlap;
      const Grid whole = hills(3 * step + overlap, 2 * step + overlap);
      const auto name = [&](int tile) {
        return fmt::format("a_Y{}_X{}.r16", first + tile / 3, first + tile % 3);
      };
      for (int tile = 0; tile < 6; ++tile) {
        loader.folder.write(name(tile),
                            raw_bytes(whole.part({tile % 3 * step, tile / 3 * step, 24, 24}), u16));
      }
      EXPECT_EQ(loader.heights({name(0)}).values, whole.values) << overlap;
      EXPECT_EQ(loader.heights({"a_*.r16"}).values, whole.values) << overlap;
      EXPECT_EQ(loader.said(), "");
      EXPECT_EQ(loader.heights({name(1)}).columns, 24);
    }
  }
}

TEST(Tiles, GroundThatRepeatsItselfDoesNotOverlap) {
  Loader loader;
  const Grid tile = grid_from(64, 64, [](int x, int z) {
    return std::round(9000 + 8000 * std::sin(x * std::numbers::pi / 16) + z);
  });
  loader.folder.write("a_x0_y0.r16", raw_bytes(tile, u16));
  loader.folder.write("a_x1_y0.r16", raw_bytes(tile, u16));
  EXPECT_EQ(loader.heights({"a_x0_y0.r16"}).columns, 128);
}

TEST(Tiles, ASeamThatDoesNotMeetStops) {
  Loader loader;
  const Grid whole = hills(64, 32);
  loader.folder.write("a_x0_y0.r16", raw_bytes(whole.part({0, 0, 32, 32}), u16));
  loader.folder.write(
      "a_x1_y0.r16",
      raw_bytes(grid_from(32, 32, [&](int x, int z) { return whole.at(32 + x, z) + 20000; }), u16));
  EXPECT_TRUE(stops_for(loader, {"a_x0_y0.r16"}, "do not meet"));
  EXPECT_EQ(loader.heights({"a_x0_y0.r16", "", {.tile_overlap = 3}}).columns, 61);
}

TEST(Scale, MapTilesAreRecognisedAndDecoded) {
  Loader loader;
  const Grid metres = hills(64, 64, 900);
  for (const bool terrarium : {true, false}) {
    const auto digit = [&](int shift) {
      return grid_from(64, 64, [&](int x, int z) {
        const int height = static_cast<int>(metres.at(x, z)) / (terrarium ? 1 : -1);
        return (terrarium ? (height + 32768) * 256 : (height + 10000) * 10) >> shift & 255;
      });
    };
    loader.folder.write("a.png", png_of({digit(16), digit(8), digit(0)}));
    EXPECT_TRUE(fails_with(ErrorKind::usage, {terrarium ? "\"terrarium\"" : "\"terrain-rgb\""},
                           [&] { loader.load({"a.png"}); }));
    const Terrain terrain = loader.load(
        {.path = "a.png",
         .encoding = terrarium ? HeightEncoding::terrarium : HeightEncoding::terrain_rgb,
         .zoom = 12,
         .latitude = 60});
    EXPECT_EQ(position_of(terrain, 5, 7).y, metres.at(5, 7) * (terrarium ? 1 : -1));
    EXPECT_NEAR(frame_of(terrain).spacing.x, 40075016.686 * 0.5 / (64 * 4096), 1e-6);
  }
}

TEST(Scale, DegreesAndFeetBecomeMetres) {
  Loader loader;
  const Grid grid = hills(3, 3, 1000);
  loader.folder.write("a.asc", ascii_grid(grid, "xllcenter 10\nyllcenter 44.999\ncellsize 0.001"));
  const Terrain guessed = loader.load({"a.asc"});
  EXPECT_TRUE(loader.said("\"map_units\": \"degrees\""));
  EXPECT_NEAR(guessed.sample_spacing->x, 78.847, 1e-3);  // The published lengths at 45 degrees.
  EXPECT_NEAR(guessed.sample_spacing->z, 111.132, 1e-3);
  EXPECT_NEAR(guessed.georeference->north, 45.001, 1e-9);
  EXPECT_EQ(loader.load({.path = "a.asc", .map_units = Unit::metres}).sample_spacing->x, 0.001);
  EXPECT_EQ(loader.said(), "");

  loader.folder.write("scan.asc", ascii_grid(grid, "xllcorner 0\nyllcorner 0\ncellsize 0.02"));
  EXPECT_TRUE(stops_for(loader, {"scan.asc"}, "\"map_units\""));

  loader.folder.write("a.prj", R"(LOCAL_CS["site",LOCAL_DATUM["site",0],UNIT["Foot",0.3048]])");
  EXPECT_TRUE(stops_for(loader, {"a.asc"}, "\"height_units\""));
  const Terrain feet = loader.load({.path = "a.asc", .height_units = Unit::feet});
  EXPECT_DOUBLE_EQ(feet.sample_spacing->x, 0.0003048);
  EXPECT_NEAR(position_of(feet, 1, 1).y, grid.at(1, 1) * 0.3048, 1e-4);
  EXPECT_EQ(position_of(loader.load({.path = "a.asc", .height_units = Unit::metres}), 1, 1).y,
            grid.at(1, 1));
}

TEST(Scale, AnSrtmTileIsPlacedByItsName) {
  Loader loader;
  const Grid grid = grid_from(1201, 1201, [](int x, int z) { return x + z == 0 ? -32768 : x - 5; });
  loader.folder.write("S03W072.hgt", raw_bytes(grid, u16, ByteOrder::big));
  const Terrain terrain = loader.load({"S03W072.hgt"});
  EXPECT_EQ(terrain.georeference, (Georeference{"EPSG:4326", -72, -2, 1.0 / 1200, -1.0 / 1200}));
  EXPECT_TRUE(std::isnan(position_of(terrain, 0, 0).y));
  EXPECT_EQ(position_of(terrain, 1, 0).y, -4);
}

TEST(Presets, FollowEachEnginesFormula) {
  Loader loader;
  loader.folder.write("a.r16", raw_bytes({2, 2, {0, 32768, 65535, 0}}, u16));
  const auto expect_at = [](const Terrain& terrain, int column, int row, Point wanted) {
    const Point found = position_of(terrain, column, row);
    EXPECT_NEAR(std::hypot(found.x - wanted.x, found.y - wanted.y, found.z - wanted.z), 0, 1e-9);
  };
  const Terrain unreal =
      loader.load({.path = "a.r16", .unreal = {{{200, 300, 50}, {100, 200, 300}}}});
  expect_at(unreal, 0, 0, {1, 3 - 128, 2});
  expect_at(unreal, 1, 0, {3, 3, 2});
  expect_at(unreal, 0, 1, {1, 3 + 32767.0 / 256, 5});

  // Negating X gives Unity's own positions.
  HeightmapFile file{.path = "a.r16", .unity = {{{10, 600, 20}, {1, 2, 3}}}};
  const Terrain unity = loader.load(file);
  expect_at(unity, 1, 0, {-1, 2, 3});
  expect_at(unity, 0, 0, {-11, 302, 3});
  expect_at(unity, 1, 1, {-1, 2 + 600 * 65535.0 / 65536, 23});
  EXPECT_EQ(unity.triangulation, Triangulation::anti);
  file.unity->flip_vertically = true;
  expect_at(loader.load(file), 0, 1, {-11, 302, 23});
  EXPECT_EQ(loader.weights({"a.r16"}, file).at(1, 0), 1);

  const Terrain godot =
      loader.load({.path = "a.r16", .terrain3d = {{2, {512, 0}, 3, 5, {-10, 90}}}});
  expect_at(godot, 0, 0, {512, -25, 0});
  expect_at(godot, 0, 1, {512, 275, 2});
  // The position is in metres, and falls to the corner of its region.
  Terrain3dImport snapped{.vertex_spacing = 2, .import_position = {700, -1}};
  expect_at(loader.load({.path = "a.r16", .terrain3d = snapped}), 0, 0, {512, 0, -512});
  snapped.region_size = 64;
  expect_at(loader.load({.path = "a.r16", .terrain3d = snapped}), 0, 0, {640, 0, -128});

  expect_at(
      loader.load(Terrain{.height_range = Range{0, 7}, .origin = {4, 0, 0}, .file = unreal.file}),
      0, 1, {4, 7, 3});
  file.unreal.emplace();
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"several engines"}, [&] { loader.load(file); }));
}

TEST(Holes, ComeFromNanNoDataOrAMask) {
  Loader loader;
  loader.folder.write("a.r32", raw_bytes({3, 3, {NAN, 2, 2, 2, INFINITY, 2, 2, 2, -9999}}, f32));
  EXPECT_EQ(holes_in(loader.load({"a.r32"})), "#../.#./..#");
  EXPECT_TRUE(loader.said("\"no_data\": -9999"));
  EXPECT_EQ(holes_in(loader.load({"a.r32", "", {.no_data = 1e6}})), "#../.#./...");
  EXPECT_EQ(holes_in(loader.load({"a.r32", "", {.no_data = -9999}})), "#../.#./..#");
  EXPECT_EQ(loader.said(), "");

  loader.folder.write("trench.r32", raw_bytes({2, 2, {-9999, -9900, -9800, -32768}}, f32));
  EXPECT_EQ(holes_in(loader.load({"trench.r32"})), "../.#");
  const Grid grey{2, 2, {1, 2, 3, 4}};
  loader.folder.write("cut.png", png_of({grey, grey, grey, {2, 2, {255, 0, 9, 255}}}));
  EXPECT_EQ(holes_in(loader.load({"cut.png"})), ".#/..");

  loader.folder.write("a.r16", raw_bytes(hills(3, 3), u16));
  loader.folder.write("same.png", png_of({{3, 3, {0, 169, 170, 0, 0, 0, 255, 0, 0}}}));
  HeightmapFile file{.path = "a.r16", .holes = {{{"same.png"}}}};
  EXPECT_EQ(holes_in(loader.load(file)), ".##/.../#..");
  file.unreal.emplace();
  EXPECT_EQ(holes_in(loader.load(file)), "..#/.../#..");
  file.holes->invert = true;
  EXPECT_EQ(holes_in(loader.load(file)), "#../###/.##");
  // A hole that falls between the terrain's samples still counts.
  loader.folder.write(
      "fine.png",
      png_of({grid_from(21, 21, [](int x, int z) { return x == 13 && z == 2 ? 255 : 0; })}));
  file.holes = HoleMask{{"fine.png"}};
  EXPECT_EQ(holes_in(loader.load(file)), ".#./.../...");
}

TEST(Smoothing, RemovesTerracesAndKeepsCliffs) {
  Loader loader;
  const auto truth = [](int x, int) { return x / 5.0 + (x >= 40 ? 100 : 0); };
  loader.folder.write(
      "a.png", png_of({grid_from(64, 9, [&](int x, int z) { return std::round(truth(x, z)); })}));
  Terrain terrain{.height_range = Range{0, 600}, .file = {"a.png"}};
  EXPECT_EQ(loader.load(terrain).height_step, 600.0 / 255);
  terrain.file.smooth = 4;
  const Grid grid = grid_of(*loader.load(terrain).heights);
  EXPECT_EQ(loader.said(), "");
  for (int x = 4; x < 60; ++x) {
    EXPECT_NEAR(grid.at(x, 4), truth(x, 4), std::abs(x - 40) > 4 ? 1e-4 : 1) << x;
  }
  EXPECT_EQ(loader.load(terrain).height_step, 0);
}

TEST(Windows, EqualTheWholeThroughEveryAdaptor) {
  Loader loader;
  const Grid whole = hills(17, 17);
  for (int tile = 0; tile < 4; ++tile) {
    loader.folder.write(fmt::format("a_x{}_y{}.r16", tile % 2, tile / 2),
                        raw_bytes(whole.part({tile % 2 * 8, tile / 2 * 8, 9, 9}), u16));
  }
  loader.folder.write(
      "holes.png",
      png_of({grid_from(40, 7, [](int x, int z) { return x * z % 47 == 5 ? 255 : 0; })}));
  const SharedRaster heights = loader
                                   .load({.path = "a_x0_y0.r16",
                                          .storage = {.no_data = whole.at(3, 3), .flip_rows = true},
                                          .smooth = 3,
                                          .holes = {{{"holes.png"}}},
                                          .unity = UnityTerrain{}})
                                   .heights;
  const Grid all = grid_of(*heights);
  for (int corner = 0; corner < 15 * 16; ++corner) {
    const Window window{corner % 15, corner / 15, 3, 2};
    std::array<float, 6> values{};
    heights->read(window, values.data());
    for (int at = 0; at < 6; ++at) {
      const float wanted = all.part(window).values[at];
      ASSERT_TRUE(values[at] == wanted || (std::isnan(values[at]) && std::isnan(wanted)));
    }
  }
}

TEST(Windows, EqualTheWholeOfAWarpedMask) {
  Loader loader;
  loader.folder.write("a.asc",
                      ascii_grid(hills(9, 9), "xllcenter 500\nyllcenter 500\ncellsize 10"));
  loader.folder.write("m.png", png_of({hills(30, 30, 255)}));
  loader.folder.write("m.pgw", "2\r\n1\r\n1\r\n-2\r\n490,5\r\n560\r\n");
  Mask mask{.file = {"m.png"}};
  load_mask(mask, loader.load({"a.asc"}), loader.folder.path(), loader.warnings);
  const Grid all = grid_of(*mask.weights);
  int holes = 0;
  for (int corner = 0; corner < 2000; ++corner) {
    const Window window{corner * 37 % (all.columns - 2), corner * 11 % (all.rows - 1), 3, 2};
    std::array<float, 6> values{};
    mask.weights->read(window, values.data());
    holes += std::isnan(values[0]) ? 1 : 0;
    const Grid wanted = all.part(window);
    for (int at = 0; at < 6; ++at) {
      ASSERT_TRUE(values[at] == wanted.values[at] ||
                  (std::isnan(values[at]) && std::isnan(wanted.values[at])));
    }
  }
  EXPECT_TRUE(holes > 200 && holes < 1800) << holes;
}

TEST(Doubts, NameTheSettingForAPictureAndForSharesOfARange) {
  Loader loader;
  const Grid green = hills(16, 16, 255);
  loader.folder.write("a.png", png_of({hills(16, 16, 100), green, green}));
  EXPECT_TRUE(stops_for(loader, {"a.png"}, "\"channel\""));
  EXPECT_EQ(loader.heights({"a.png", "G"}).values, green.values);
  EXPECT_EQ(loader.said(), "");

  loader.folder.write("a.r32", raw_bytes({2, 2, {0, 0.5, 1, 0.25}}, f32));
  EXPECT_TRUE(stops_for(loader, {"a.r32"}, "\"height_range\""));
  EXPECT_EQ(
      position_of(loader.load(Terrain{.height_range = Range{0, 1}, .file = {"a.r32"}}), 1, 0).y,
      0.5);
}

TEST(Masks, TakeAChannelAsStored) {
  Loader loader;
  const Grid some{2, 1, {51, 255}};
  const Grid none{2, 1, {0, 0}};
  loader.folder.write("splat.png", png_of({none, some, none, none}));
  EXPECT_EQ(loader.weights({"splat.png", "g"}).values, (std::vector<float>{0.2F, 1}));
  EXPECT_EQ(loader.weights({"splat.png", "2"}).values, (std::vector<float>{0.2F, 1}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"splat.png", "\"channel\""},
                         [&] { loader.weights({"splat.png"}); }));
  loader.folder.write("grey.png", png_of({some, some, some, {2, 1, {255, 255}}}));
  EXPECT_EQ(loader.weights({"grey.png"}).values, (std::vector<float>{0.2F, 1}));
  loader.folder.write("cut.png", png_of({none, none, none, some}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"\"channel\""}, [&] { loader.weights({"cut.png"}); }));
}

TEST(Masks, TakeClassesOrARangeOfValues) {
  Loader loader;
  loader.folder.write("cover.png",
                      png_bytes(3, 1, 8, 3, {0, 1, 2}, png_chunk("PLTE", "abcdefgh\xFF")));
  EXPECT_EQ(loader.weights({"cover.png", "", {0, 2}}).values, (std::vector<float>{1, 0, 1}));
  EXPECT_EQ(loader.weights({"cover.png", "b"}).at(2, 0), 1);
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, {"\"classes\""}, [&] { loader.weights({"cover.png"}); }));

  loader.folder.write("bits.png", png_of({{2, 1, {0, 1}}}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"\"value_range\": [0, 1]"},
                         [&] { loader.weights({"bits.png"}); }));
  EXPECT_EQ(loader.weights({"bits.png", "", {}, Range{0, 1}}).at(1, 0), 1);
  loader.folder.write("wet.r32", raw_bytes({2, 2, {0, 20, 30, 90}}, f32));
  EXPECT_EQ(loader.weights({"wet.r32", "", {}, Range{10, 50}}).values,
            (std::vector<float>{0, 0.25, 0.5, 1}));
}

}  // namespace
}  // namespace strew::test
