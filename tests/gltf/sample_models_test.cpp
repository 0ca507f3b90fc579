// Real exports. The expected figures were measured with other readers.
#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include "io/gltf/document.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew::test {
namespace {

struct Sample {
  const char* file;
  std::size_t triangles;
  Bounds box;
  const char* warning = nullptr;
};

// clang-format off
const std::vector<Sample> kSamples{
    {"meshes/fern-polyhaven.glb", 6232, {{-0.528, -0.031, -0.422}, {1.444, 0.397, 1.302}}, "4 plants"},
    {"meshes/grass-blades-kenney.glb", 224, {{-0.199, -0.05, -0.212}, {0.21, 0.204, 0.196}}},
    {"meshes/palm-kenney.glb", 336, {{-0.517, -0.05, -0.515}, {0.517, 1.373, 0.52}}},
    {"meshes/bush-kenney.glb", 104, {{-0.301, -0.05, -0.301}, {0.301, 0.31, 0.301}}},
    {"meshes/rock-kenney.glb", 80, {{-0.392, -0.05, -0.508}, {0.392, 0.21, 0.508}}},
    {"meshes/tree-leafcards-proton.glb", 4538, {{-3.008, -0.288, -1.874}, {1.838, 5.116, 2.075}}},
    {"meshes/pine-proton.glb", 2952, {{-0.678, -0.2, -0.788}, {0.719, 3.791, 0.704}}},
    {"meshes/bush-cards-proton.glb", 42, {{-0.479, -0.025, -0.543}, {0.742, 1.015, 0.725}}},
    {"meshes/grass-cards-proton.glb", 10, {{-0.464, -0.014, -0.5}, {0.433, 0.989, 0.25}}},
    {"meshes/rock-proton.glb", 264, {{-1.678, -0.999, -1.843}, {1.807, 0.967, 1.731}}},
    {"meshes/tree-textured/scene.gltf", 778, {{-842.152, 0, -944.366}, {910.26, 2470.55, 851.508}}},
    {"gltf-edge/interleaved.glb", 12, {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"gltf-edge/sparse.gltf", 12, {{0, 0, 0}, {6, 4, 0}}},
    {"gltf-edge/no-indices.gltf", 1, {{0, 0, 0}, {1, 1, 0}}},
    {"gltf-edge/primitive-modes.gltf", 16, {{-2.866, -4, 0}, {2.866, -2, 0}}, "points and lines"},
    {"gltf-edge/negative-scale.glb", 7724, {{-5.162, -4.454, -0.5}, {5.162, 4.454, 0.5}}, "side by side"},
    {"gltf-edge/multiple-scenes.gltf", 2, {{0, 0, 0}, {1, 1, 0}}},
    {"gltf-edge/orientation.glb", 524, {{-5.331, -5.331, -5.331}, {5.331, 5.331, 5.331}}},
    {"gltf-edge/vertex-colors.glb", 12, {{0, 0, 0}, {1, 1, 1}}},
    {"gltf-edge/skin.gltf", 8, {{-0.5, 0, 0}, {0.5, 2, 0}}, "resting pose"},
    {"gltf-edge/unicode/Unicode❤♻Test.gltf", 2, {{0, 0, 0}, {1, 1, 0}}},
    {"gltf-edge/spaces/Box With Spaces.gltf", 12, {{-1, -1, -1}, {1, 1, 1}}},
    {"gltf-edge/draco/Box.gltf", 12, {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
    {"gltf-edge/quantized/Avocado.gltf", 682, {{-0.021, 0, -0.014}, {0.021, 0.063, 0.014}}, "is missing"}};
// clang-format on

std::size_t triangles_of(const Model& model) {
  std::size_t count = 0;
  for (const Primitive& primitive : model.primitives) {
    count += primitive.indices.size() / 3;
  }
  return count;
}

void expect_like(const Sample& sample, const std::filesystem::path& path) {
  SCOPED_TRACE(path.string() + " from " + sample.file);
  Warnings warnings;
  const SharedModel model = load_model(path, {}, warnings);
  EXPECT_EQ(triangles_of(*model), sample.triangles);
  const Bounds box = bounds_of(*model);
  const double tolerance = sample.box.max.y > 100 ? 0.01 : 0.002;
  for (const auto corner : {&Bounds::min, &Bounds::max}) {
    for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
      EXPECT_NEAR(box.*corner.*axis, sample.box.*corner.*axis, tolerance);
    }
  }
  const std::string said = warnings.empty() ? "" : warnings.front().text();
  if (sample.warning == nullptr) {
    EXPECT_EQ(said, "");
  } else {
    EXPECT_NE(said.find(sample.warning), std::string::npos) << said;
  }
}

TEST(SampleModels, LoadAsOtherReadersSeeThemAndSurviveSaving) {
  STREW_NEEDS_DATA();
  const TempFolder folder;
  for (const Sample& sample : kSamples) {
    expect_like(sample, data_path(sample.file));
    for (const char* name : {"copy.glb", "a copy.gltf"}) {
      gltf::read_document(data_path(sample.file)).save(folder / name);
      expect_like(sample, folder / name);
    }
  }
}

TEST(SampleModels, AnInstancedFileBecomesOneModel) {
  STREW_NEEDS_DATA();
  Warnings warnings;
  EXPECT_EQ(triangles_of(*load_model(data_path("gltf-edge/instancing.glb"), {}, warnings)),
            125U * 12);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].problem.find("already instanced"), std::string::npos);
}

TEST(SampleModels, TheNewerMeshoptIsReadIfTheLibraryCan) {
  STREW_NEEDS_DATA();
  Warnings warnings;
  const auto load = [&] {
    return load_model(data_path("gltf-edge/meshopt/MeshoptCubeTest.gltf"), {}, warnings);
  };
  if (MESHOPTIMIZER_VERSION >= 250) {
    EXPECT_GT(triangles_of(*load()), 0U);
  } else {
    EXPECT_TRUE(fails_with(ErrorKind::input,
                           {"KHR_meshopt_compression", "needs meshoptimizer", "gltfpack -cc"},
                           load));
  }
}

TEST(SampleModels, EachFernStandsAloneOnItsOrigin) {
  STREW_NEEDS_DATA();
  const auto path = data_path("meshes/fern-polyhaven.glb");
  Warnings warnings;
  std::size_t triangles = 0;
  for (const char* node : {"fern_02_a", "fern_02_b", "fern_02_c", "fern_02_d"}) {
    const SharedModel fern = load_model(path, {.node = node}, warnings);
    const Bounds box = bounds_of(*fern);
    EXPECT_TRUE(box.min.x < 0 && box.max.x > 0 && box.min.z < 0 && box.max.z > 0) << node;
    triangles += triangles_of(*fern);
  }
  EXPECT_EQ(triangles, 6232U);
  EXPECT_TRUE(warnings.empty());
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"fern_02_e", "fern_02_a", "fern_02_d"},
                         [&] { load_model(path, {.node = "fern_02_e"}, warnings); }));
}

}  // namespace
}  // namespace strew::test
