#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "impostor/shapes.hpp"
#include "io/impostor/impostors.hpp"
#include "strew/io.hpp"
#include "support/cli.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

bake::Impostor atlas_of(const Model& model, const bake::ImpostorOptions& options) {
  return bake::bake_impostor({model, {}}, bake::extent_of(model), options);
}

// The mean alpha of each block of `step` by `step` texels in a window: a mip.
std::vector<double> alpha_blocks(const Image& image, const Window& window, int step) {
  const int across = window.columns / step;
  std::vector<double> means(static_cast<std::size_t>(across) * (window.rows / step));
  for (int y = 0; y < window.rows; ++y) {
    for (int x = 0; x < window.columns; ++x) {
      means[y / step * across + x / step] +=
          image.values[4 * ((window.row + y) * image.columns + window.column + x) + 3] /
          static_cast<double>(step * step);
    }
  }
  return means;
}

double share_from(const std::vector<double>& alphas, double cutoff) {
  return static_cast<double>(std::ranges::count_if(alphas, [&](double a) { return a >= cutoff; })) /
         static_cast<double>(alphas.size());
}

// A square picture, read bilinearly at 16 places in each texel.
std::vector<double> magnified(const std::vector<double>& texels, int size) {
  const auto at = [&](int x, int y) { return texels[y % size * size + x % size]; };
  std::vector<double> values;
  for (int y = 0; y < 4 * size; ++y) {
    for (int x = 0; x < 4 * size; ++x) {
      const auto along = [&](int row) {
        return std::lerp(at(x / 4, row), at(x / 4 + 1, row), (x % 4 + 0.5) / 4);
      };
      values.push_back(std::lerp(along(y / 4), along(y / 4 + 1), (y % 4 + 0.5) / 4));
    }
  }
  return values;
}

TEST(Atlas, EachFrameShowsABallFromItsOwnDirection) {
  constexpr int kFrames = 5;
  constexpr int kSize = 32;
  const bake::Impostor atlas =
      atlas_of(ball({3, 2, -1}, 2, {1, 0.2F, 0, 1}), {kFrames * kSize, kFrames});
  const double radius = atlas.layout.extent.radius;
  EXPECT_NEAR(length(atlas.layout.extent.centre - Vec3{3, 2, -1}), 0, 1e-5);
  int partial = 0;
  for (int i = 0; i < atlas.color.columns * atlas.color.rows; ++i) {
    const int x = i % atlas.color.columns;
    const int y = i / atlas.color.columns;
    const int column = x / kSize;
    const int row = y / kSize;
    const double u = column / (kFrames - 1.0);
    const double v = row / (kFrames - 1.0);
    const Point toward =
        normalized(Point{u - v, 1 - std::abs(u - v) - std::abs(u + v - 1), u + v - 1});
    const Point right = normalized(cross(Point{0, 1, 0}, toward), {1, 0, 0});
    const Point place = right * (radius * ((x % kSize + 0.5) * 2 / kSize - 1)) +
                        cross(toward, right) * (radius * (1 - (y % kSize + 0.5) * 2 / kSize));
    const float* color = &atlas.color.values[4 * static_cast<std::size_t>(i)];
    const float* normal = &atlas.normal.values[4 * static_cast<std::size_t>(i)];
    // Padding gives even the empty texels its colour.
    ASSERT_NEAR(color[0], 1, 0.003);
    ASSERT_NEAR(color[1], 0.4845, 0.003);
    partial += color[3] > 0 && color[3] < 1 ? 1 : 0;
    if (length(place) > 2.1) {
      ASSERT_EQ(color[3], 0);
    } else if (length(place) < 1.8) {
      const double depth = std::sqrt(4 - dot(place, place));
      const Point stored = Point{normal[0], normal[1], normal[2]} * 2 - Point{1, 1, 1};
      ASSERT_EQ(color[3], 1);
      ASSERT_NEAR((2 * normal[3] - 1) * radius, depth, 0.03);
      ASSERT_NEAR(length(stored - (place + toward * depth) * 0.5), 0, 0.02);
    }
  }
  EXPECT_GT(partial, kFrames * kFrames * 40) << "its edges are not antialiased";
}

TEST(Atlas, CutoffsKeepTheCoverOfSparseLeavesInSmallMips) {
  const bake::Impostor atlas = atlas_of(leaf_cloud(3000, 0.04F), {512, 8});
  const Window all{0, 0, 512, 512};
  const double cover = alpha_blocks(atlas.color, all, 512)[0];
  for (const int mip : {2, 3}) {
    // Read bilinearly, a quarter of a texel from each centre.
    std::vector<double> alphas = alpha_blocks(atlas.color, all, 1 << mip);
    for (const std::size_t step : {1, 512 >> mip}) {
      for (std::size_t i = 0; i + step < alphas.size(); ++i) {
        alphas[i] = 0.75 * alphas[i] + 0.25 * alphas[i + step];
      }
    }
    EXPECT_LT(share_from(alphas, 0.5), 0.2 * cover) << "a fixed test would do as well";
    EXPECT_NEAR(share_from(alphas, atlas.layout.cutoffs[mip]) / cover, 1, 0.15) << mip;
  }
}

TEST(Cards, KeepTheirCoverInSmallMipsUnderAFixedTest) {
  const Model model = leaf_cloud(3000, 0.04F);
  const bake::Cards cards = bake::bake_cards({model, {}}, bake::extent_of(model), 256);
  ASSERT_EQ(cards.mesh.indices.size(), 3 * bake::kCardTriangles);
  // The level card is the last, and its picture is the bottom right quarter.
  const std::vector<Vec3>& corners = cards.mesh.positions;
  const std::vector<float>& uvs = cards.mesh.attributes[1].values;
  const double side = (corners[25].x - corners[24].x) / (2 * (uvs[50] - uvs[48]));
  const double cover = bake::Rasteriser(model, {}).cover({{0, 6, 0}, kUp, 4, 4, 800, 800});
  for (const int step : {1, 2, 4, 8}) {
    const std::vector<double> mip = alpha_blocks(cards.color, {128, 128, 128, 128}, step);
    EXPECT_NEAR(share_from(magnified(mip, 128 / step), bake::kCardCutoff) * side * side / cover, 1,
                0.1)
        << step;
  }
}

TEST(Cards, CrossInATrunkThatIsOffCentreAndKeepTheirBoxCentred) {
  Model model = ball({0, 7, 0}, 3);
  const Vec3 foot{1.5F, 0, -1};
  for (const Vec3 right : {Vec3{0.2F, 0, 0}, {-0.2F, 0, 0}, {0, 0, 0.2F}, {0, 0, -0.2F}}) {
    add_quad(model.primitives.emplace_back(), foot + kUp * 3, right, kUp * 3);
  }
  const bake::Extent extent = bake::extent_of(model);
  const Primitive mesh = bake::bake_cards({model, {}}, extent, 64).mesh;
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    if (mesh.normals[i].y == 0) {
      EXPECT_NEAR(dot(mesh.positions[i] - foot, mesh.normals[i]), 0, 0.03) << i;
    }
  }
  // The two sides of a card face away from each other, across a gap.
  for (std::size_t front = 0; front < 12; front += 4) {
    EXPECT_GT(dot(mesh.positions[front] - mesh.positions[front + 12], mesh.normals[front]), 0.005);
  }
  const Bounds box = bounds_of(Model{{mesh}});
  EXPECT_NEAR(length((box.min + box.max) * 0.5F - extent.centre), 0, 1e-5);
}

TEST(ImpostorModel, IsTheSameOnAnyThreadCountAndOutlastsAFileAndAFit) {
  const TempFolder folder;
  const Model model = leaf_cloud(500, 0.2F);
  const Model level = impostor_model(model, {}, {128, 4, {1}});
  write_model(folder / "one/a.glb", level);
  write_model(folder / "many/a.glb", impostor_model(model, {}, {128, 4, {5}}));
  EXPECT_TRUE(read_text(folder / "one/a.glb") == read_text(folder / "many/a.glb"));

  Warnings warnings;
  const Model fitted = fit_model(*load_model(folder / "one/a.glb", {}, warnings), 0.5, false);
  const StoredImpostor before = impostor_of(level).value();
  const StoredImpostor after = impostor_of(fitted).value();
  const bake::Extent extent = bake::extent_of(model);
  EXPECT_NEAR(after.layout.extent.radius, extent.radius / 2, 1e-5);
  EXPECT_NEAR(length(after.layout.extent.centre - extent.centre * 0.5F), 0, 1e-5);
  EXPECT_EQ(after.layout.cutoffs, before.layout.cutoffs);
  EXPECT_TRUE(text_of(after.normal.bytes) == text_of(before.normal.bytes));
  EXPECT_FALSE(impostor_of(model));
}

TEST(ImpostorModel, RefusesWhatCannotBeDrawn) {
  EXPECT_TRUE(fails_with(ErrorKind::input, {"no triangles"}, [] { impostor_model({}, {}); }));
  Model clear = ball({}, 1, {1, 1, 1, 0});
  clear.materials[0].alpha_mode = AlphaMode::mask;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"nothing of it shows"}, [&] {
    impostor_model(clear, {}, {32, 2});
  }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"size", "768, 1536"}, [&] {
    impostor_model(clear, {}, {2048, 12});
  }));
}

TEST(BakeImpostor, WritesItsFilesAndSparesOthers) {
  const TempFolder folder;
  write_model(folder / "oak.glb", ball({0, 2, 0}, 2));
  const auto bake_to = [&](const std::string& output) {
    return run_cli(folder.path(), {"bake", "impostor", "oak.glb", "-o", output, "--frames", "2"});
  };
  for (int run = 0; run < 2; ++run) {
    ASSERT_EQ(bake_to("far").status, 0);
  }
  const auto json = nlohmann::json::parse(read_text(folder / "far/oak_impostor.json"));
  EXPECT_NEAR(json["centre"][1].get<double>(), 2, 1e-5);
  EXPECT_EQ(json["frame_size"], 128);
  EXPECT_EQ(read_image(folder / "far" / json["normal"].get<std::string>()).columns, 256);

  folder.write("mine_color.png", "a painting");
  EXPECT_EQ(bake_to("mine.glb").status, 2);
  EXPECT_EQ(read_text(folder / "mine_color.png"), "a painting");
  EXPECT_EQ(bake_to("oak.glb").status, 2);
  EXPECT_NE(bake_to("oak.png").err.find("end it with .glb"), std::string::npos);
}

TEST(BakeImpostor, StopsAtATextureThatItCannotDecode) {
  const TempFolder folder;
  const Model model = ball({0, 2, 0}, 2);
  write_model(folder / "oak.gltf", model);
  auto json = nlohmann::json::parse(read_text(folder / "oak.gltf"));
  json["images"] = {{{"uri", "bark.ktx2"}}};
  json["textures"] = {{{"extensions", {{"KHR_texture_basisu", {{"source", 0}}}}}}};
  json["extensionsUsed"] = json["extensionsRequired"] = {"KHR_texture_basisu"};
  json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
  folder.write("oak.gltf", json.dump());
  folder.write("bark.ktx2", "\xABKTX 20\xBB\r\n\x1A\n" + std::string(80, '\0'));
  std::vector<std::string> words{"bake", "impostor", "oak.gltf", "-o", "a.glb", "--frames", "2"};
  const CliResult refused = run_cli(folder.path(), words);
  EXPECT_NE(refused.err.find("image/ktx2"), std::string::npos) << refused.err;
  EXPECT_NE(refused.err.find("--plain-colors"), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(folder / "a.glb"));
  words.emplace_back("--plain-colors");
  EXPECT_EQ(run_cli(folder.path(), words).status, 0);
}

TEST(BakeImpostor, TakesEachPlantOfAFile) {
  STREW_NEEDS_DATA();
  const TempFolder folder;
  const CliResult result =
      run_cli(folder.path(), {"bake", "impostor", data_path("meshes/fern-polyhaven.glb").string(),
                              "-o", "fern.glb", "--frames", "2", "--size", "32", "--json"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(nlohmann::json::parse(result.out)["impostors"].size(), 4);
}

}  // namespace
}  // namespace strew::test
