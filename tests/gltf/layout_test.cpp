#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <set>

#include "gltf/fixtures.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";

// Three clusters, 5,000 km from zero. Only the second layer sets the attribute.
Layout sample_layout(std::size_t per_cluster = 5) {
  Layout layout;
  const SharedModel rock = builtin_model("rock");
  const Bounds box{{-1, 0, -1}, {1, 2.5F, 1}};
  layout.info = {
      {{"rocks \"<&>\" é", 0xFEDCBA9876543210, {{"stone", "builtin:rock", rock, box, 0.5}}},
       {"trees",
        7,
        {{"pine", "builtin:pine", builtin_model("pine"), box, 0.25, Range{300, 400}},
         {"boulder", "builtin:rock", rock, box, 1}},
        {0}}},
      {{"wind phase", 2, 0.5F}},
      {500000, 5000000, 500064, 5000064},
      Georeference{"EPSG:32632", 1.5, 2.5, 30, -30}};
  Instances& all = layout.instances;
  all.attributes.resize(1);
  for (std::uint32_t c = 0; c < 3; ++c) {
    all.clusters.push_back({std::min(c, 1U),
                            c / 2,
                            all.ids.size(),
                            per_cluster + c,
                            {500000.0 + 16 * c, 812, 5000000},
                            {{-9.1F, -1, -9}, {4096, 8, 9}}});
    for (std::size_t i = 0; i < per_cluster + c; ++i) {
      const auto n = static_cast<float>(all.ids.size() % 1000);
      all.positions.push_back({4096 - n / 4096, n / 8, -n * 3});
      all.rotations.push_back({0, std::sin(n), 0, std::cos(n)});
      all.scales.push_back({1 + n / 7, 1, 0.3F});
      all.ids.push_back(0x7123456789ABCDEF - all.ids.size());
      all.keys.push_back(0);
      all.attributes[0].insert(all.attributes[0].end(), {c == 0 ? 0.5F : n / 3, 0.5F});
    }
  }
  return layout;
}

fs::path save(const fs::path& path, const Layout& layout, const WriteOptions& options = {}) {
  replay(layout, *open_layout(path, options));
  return path;
}

template <class T>
std::vector<T> slice(const std::vector<T>& column, const Cluster& cluster) {
  return {column.data() + cluster.first, column.data() + cluster.first + cluster.count};
}

// The rules of the extension, which the Khronos validator does not check, and then the values.
void expect_instanced(const RawGltf& file, const Layout& layout) {
  const Instances& all = layout.instances;
  EXPECT_EQ(file.json["extensionsUsed"], Json::array({kInstancing}));
  EXPECT_EQ(file.json["extensionsRequired"], Json::array({kInstancing}));
  ASSERT_EQ(file.json["scenes"][0]["nodes"].size(), all.clusters.size());
  for (std::size_t i = 0; i < all.clusters.size(); ++i) {
    const Cluster& cluster = all.clusters[i];
    const Json& node = file.json["nodes"][i];
    EXPECT_LT(node.at("mesh"), file.json["meshes"].size());
    EXPECT_EQ(node.at("translation"), Json({cluster.origin.x, cluster.origin.y, cluster.origin.z}));
    const Json& attributes = node.at("extensions").at(kInstancing).at("attributes");
    for (const auto& [name, index] : attributes.items()) {
      const Json& accessor = file.json["accessors"].at(index.get<std::size_t>());
      const Json& view = file.json["bufferViews"].at(accessor.at("bufferView").get<std::size_t>());
      EXPECT_EQ(accessor.at("count"), cluster.count);
      EXPECT_FALSE(view.contains("byteStride") || view.contains("target"));
      EXPECT_EQ(accessor.at("componentType"), name == "_ID" ? 5123 : 5126);
      const std::map<std::string, std::string> types{{"TRANSLATION", "VEC3"},
                                                     {"ROTATION", "VEC4"},
                                                     {"SCALE", "VEC3"},
                                                     {"_ID", "VEC4"},
                                                     {"_WIND_PHASE", "VEC2"}};
      EXPECT_EQ(accessor.at("type"), types.at(name));
    }
    EXPECT_EQ(attributes.contains("_WIND_PHASE"), cluster.layer == 1);
    EXPECT_TRUE(file.values<Vec3>(attributes.at("TRANSLATION")) == slice(all.positions, cluster));
    EXPECT_TRUE(file.values<Quat>(attributes.at("ROTATION")) == slice(all.rotations, cluster));
    EXPECT_TRUE(file.values<Vec3>(attributes.at("SCALE")) == slice(all.scales, cluster));
    if (attributes.contains("_ID")) {
      EXPECT_TRUE(file.values<std::uint64_t>(attributes["_ID"]) == slice(all.ids, cluster));
    }
  }
}

TEST(GltfLayout, KeepsTheRulesOfInstancing) {
  const TempFolder folder;
  const Layout layout = sample_layout();
  for (const char* name : {"a.glb", "a.gltf", "B.GLB"}) {
    const RawGltf file = RawGltf::read(save(folder / name, layout, {.ids = true}));
    expect_instanced(file, layout);
    EXPECT_EQ(file.json["meshes"].size(), 2U) << "the rock is written once";
    EXPECT_EQ(file.json["nodes"][1]["extras"], Json::parse(R"({"layer": "trees", "asset": "pine",
      "cull": [300, 400], "bounds": {"min": [-9.1, -1, -9], "max": [4096, 8, 9]}})"));
    EXPECT_TRUE(file.json["nodes"][1]["extensions"][kInstancing]["attributes"].contains("_ID"));
  }
}

TEST(GltfLayout, ReadsBackExactly) {
  const TempFolder folder;
  const Layout layout = sample_layout();
  for (const auto& [name, nodes] :
       {std::pair{"a.glb", false}, {"a b%20é.gltf", false}, {"n.glb", true}}) {
    SCOPED_TRACE(name);
    Warnings warnings;
    const fs::path path = save(folder / name, layout, {.ids = true, .nodes = nodes});
    const Layout read = read_layout(path, warnings);
    EXPECT_TRUE(holds_layout(path));
    EXPECT_TRUE(warnings.empty());
    EXPECT_TRUE(read.instances.positions == layout.instances.positions);
    EXPECT_TRUE(read.instances.rotations == layout.instances.rotations);
    EXPECT_TRUE(read.instances.scales == layout.instances.scales);
    EXPECT_EQ(read.instances.ids, layout.instances.ids);
    EXPECT_EQ(read.instances.attributes, layout.instances.attributes);
    // Writing it again shows that the clusters, the models and all the extras came back too.
    const RawGltf first = RawGltf::read(save(folder / "first.glb", layout));
    const RawGltf second = RawGltf::read(save(folder / "second.glb", read));
    EXPECT_EQ(first.json["nodes"].size(), 3U);
    for (const char* key : {"extras", "materials"}) {
      EXPECT_EQ(first.json[key], second.json[key]);
    }
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_EQ(first.json["nodes"][i], second.json["nodes"][i]);
    }
  }
}

TEST(GltfLayout, WithoutIdsInstancesAreNumberedAndMatchNoPattern) {
  const TempFolder folder;
  Warnings warnings;
  const Layout read = read_layout(save(folder / "a.glb", sample_layout(1)), warnings);
  EXPECT_EQ(read.instances.ids, (std::vector<std::uint64_t>{0, 0, 1, 2, 3, 4}));
  EXPECT_EQ(read.info.layers[0].fingerprint, 0U);
}

TEST(GltfLayout, PlainNodesNeedNoExtensionAndMayOutgrowMemory) {
  const TempFolder folder;
  const Layout layout = sample_layout(12000);
  const RawGltf file = RawGltf::read(save(folder / "a.glb", layout, {.nodes = true}));
  EXPECT_GT(fs::file_size(folder / "a.glb"), 5U << 20U) << "too small to overflow";
  EXPECT_FALSE(file.json.contains("extensionsUsed"));
  std::size_t index = 0;
  for (const std::size_t root : file.json["scenes"][0]["nodes"]) {
    for (const std::size_t child : file.json["nodes"][root].at("children")) {
      const Vec3& p = layout.instances.positions.at(index++);
      ASSERT_EQ(file.json["nodes"][child].at("translation"), Json({p.x, p.y, p.z}));
    }
  }
  EXPECT_EQ(index, layout.instances.ids.size());
}

TEST(GltfLayout, AnyEstimateGivesAWholeFileWithLittleWaste) {
  const TempFolder folder;
  for (const std::size_t size : {5, 150000}) {
    const Layout layout = sample_layout(size);
    for (const double clusters : {-1e6, 500.0, 1e12}) {
      const auto sink = open_layout(folder / "a.glb");
      sink->begin(layout.info, {.clusters = clusters});
      sink->write({});
      sink->write(layout.instances);
      sink->finish();
      const RawGltf file = RawGltf::read(folder / "a.glb");
      expect_instanced(file, layout);
      const std::size_t content = file.bin.size() + file.json.dump().size();
      EXPECT_LT(fs::file_size(folder / "a.glb"), content + content / 20);
    }
  }
}

TEST(GltfLayout, AnEmptyLayoutHasNoEmptyArrayOrBuffer) {
  const TempFolder folder;
  for (const Layout& layout : {Layout(), Layout{sample_layout().info}}) {
    for (const char* name : {"a.glb", "a.gltf"}) {
      const RawGltf file = RawGltf::read(save(folder / name, layout));
      for (const auto& [key, value] : file.json.items()) {
        EXPECT_FALSE(value.empty()) << key;
      }
      EXPECT_EQ(file.json["scenes"], Json::parse("[{}]"));
      Warnings warnings;
      const Layout read = read_layout(folder / name, warnings);
      EXPECT_EQ(read.info.layers.size(), layout.info.layers.size());
      EXPECT_TRUE(read.instances.clusters.empty());
    }
  }
}

TEST(GltfLayout, AnAssetWithoutAModelIsDrawnAsItsBounds) {
  const TempFolder folder;
  Layout layout = sample_layout();
  layout.info.layers[0].assets[0].model = nullptr;
  const RawGltf file = RawGltf::read(save(folder / "a.glb", layout));
  expect_instanced(file, layout);
  EXPECT_EQ(file.json["accessors"][0]["max"], Json({1, 2.5, 1}));
  Warnings warnings;
  EXPECT_EQ(read_layout(folder / "a.glb", warnings).info.layers[0].assets[0].model, nullptr);
}

std::map<std::string, std::string> contents_of(const TempFolder& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    files[entry.path().filename().string()] = read_text(entry.path());
  }
  return files;
}

// No file of this process can pass `bytes` while it lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_);
    const rlimit limit{bytes, old_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit old_{};
};

TEST(GltfLayout, AFailedRunLeavesEarlierFilesAlone) {
  for (const char* name : {"a.glb", "a.gltf"}) {
    const TempFolder folder;
    save(folder / name, sample_layout(1));
    const auto before = contents_of(folder);
    const Layout layout = sample_layout(5000);
    // With instancing the buffer fails; with plain nodes the JSON does, after the buffer is whole.
    for (const bool nodes : {false, true}) {
      EXPECT_TRUE(fails_with(ErrorKind::output, {"free some space"}, [&] {
        const FileSizeLimit limit(500000);
        save(folder / name, layout, {.nodes = nodes});
      }));
      EXPECT_TRUE(contents_of(folder) == before);
    }
    expect_instanced(RawGltf::read(save(folder / name, layout)), layout);
    EXPECT_EQ(contents_of(folder).size(), before.size());
  }
}

// The heights are a formula, so the raster can be of any size.
class Saddle : public Raster {
 public:
  Saddle(int side, bool holed) : Raster({side, side, 1, true, holed}) {}
  static float height(int column, int row) { return static_cast<float>(column * row % 7); }
  void read(const Window& window, float* values) const override {
    for (int row = window.row; row < window.row + window.rows; ++row) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        *values++ = traits().may_have_holes && row == 3 && column == 3 ? NAN : height(column, row);
      }
    }
  }
};

TEST(GltfLayout, AGlbPastFourGibibytesIsRefusedAtOnce) {
  const TempFolder folder;
  const Layout layout{{.region = {0, 0, 20000, 20000}}};
  EXPECT_TRUE(fails_with(ErrorKind::output, {"4 GiB", ".gltf", "--region"}, [&] {
    const FileSizeLimit limit(0);
    save(folder / "a.glb", layout, {.terrain = Terrain{std::make_shared<Saddle>(20001, false)}});
  }));
}

// The columns and rows of a triangle.
using Corners = std::set<std::pair<int, int>>;

std::multiset<Corners> ground_triangles(const RawGltf& file) {
  std::multiset<Corners> triangles;
  for (const Json& node : file.json["nodes"]) {
    const Json& primitive = file.json["meshes"][node["mesh"].get<int>()]["primitives"][0];
    const auto positions = file.values<Vec3>(primitive["attributes"]["POSITION"]);
    const auto indices = file.values<std::uint16_t>(primitive["indices"]);
    const std::vector<double> origin = node["translation"];
    for (std::size_t i = 0; i < indices.size(); i += 3) {
      std::vector<std::pair<int, int>> c;
      for (std::size_t k = i; k < i + 3; ++k) {
        const Vec3& p = positions.at(indices[k]);
        c.emplace_back((origin[0] + p.x - 5e6) / 0.25, (origin[2] + p.z) / 2);
        EXPECT_EQ(origin[1] + p.y, 100 + Saddle::height(c.back().first, c.back().second));
      }
      EXPECT_EQ((c[1].second - c[0].second) * (c[2].first - c[0].first) -
                    (c[1].first - c[0].first) * (c[2].second - c[0].second),
                1)
          << "it faces up";
      triangles.emplace(c.begin(), c.end());
    }
  }
  return triangles;
}

TEST(GltfLayout, TheGroundHasItsOwnTrianglesInTheRegionAndNoneInHoles) {
  const TempFolder folder;
  for (const auto split : {Triangulation::main, Triangulation::anti, Triangulation::checker}) {
    const Terrain terrain{.heights = std::make_shared<Saddle>(400, true),
                          .sample_spacing = MapPoint{0.25, 2},
                          .origin = {5e6, 100, 0},
                          .triangulation = split};
    const Layout layout{{.region = {5e6 + 0.3, 2, 5e6 + 75, 11}}};
    const RawGltf file = RawGltf::read(save(folder / "a.glb", layout, {.terrain = terrain}));
    EXPECT_EQ(file.json["nodes"].size(), 2U);
    std::multiset<Corners> expected;
    for (int z = 1; z < 6; ++z) {
      for (int x = 1; x < 300; ++x) {
        const int flip =
            split == Triangulation::checker ? (x + z) % 2 : split == Triangulation::anti;
        if (x / 2 != 1 || z / 2 != 1) {
          expected.insert(Corners{{x + flip, z}, {x + 1 - flip, z + 1}, {x + 1 - flip, z}});
          expected.insert(Corners{{x + flip, z}, {x + 1 - flip, z + 1}, {x + flip, z + 1}});
        }
      }
    }
    EXPECT_TRUE(ground_triangles(file) == expected);
    Warnings warnings;
    EXPECT_TRUE(read_layout(folder / "a.glb", warnings).instances.ids.empty());
  }
}

TEST(GltfLayout, APictureIsStretchedOverTheWholeTerrain) {
  const TempFolder folder;
  const Layout layout{{.region = {2, 4, 3, 5}}};
  WriteOptions options{.terrain = Terrain{std::make_shared<Saddle>(9, false)},
                       .terrain_image = folder.write("map.png", kPicture)};
  const RawGltf file = RawGltf::read(save(folder / "a.glb", layout, options));
  EXPECT_EQ(file.view(file.json["images"][0]["bufferView"]), kPicture);
  const Json& attributes = file.json["meshes"][0]["primitives"][0]["attributes"];
  EXPECT_FALSE(attributes.contains("COLOR_0"));
  EXPECT_EQ(file.values<float>(attributes["TEXCOORD_0"]),
            (std::vector<float>{0.25, 0.5, 0.25, 0.625, 0.375, 0.625, 0.375, 0.5}));
  for (const bool upwards : {false, true}) {
    options.terrain->file.unity.emplace().flip_vertically = upwards;
    const RawGltf turned = RawGltf::read(save(folder / "a.glb", layout, options));
    const float far = upwards ? 0.375F : 0.625F;
    EXPECT_EQ(turned.values<float>(attributes["TEXCOORD_0"]),
              (std::vector<float>{0.75, 0.5, 0.75, far, 0.625, far, 0.625, 0.5}));
  }
  options.terrain_image = folder.write("map.tga", "other");
  EXPECT_TRUE(fails_with(ErrorKind::input, {"map.tga", "PNG"},
                         [&] { save(folder / "a.glb", layout, options); }));
}

TEST(GltfLayout, OtherFilesAreReadAsTheInstancesOfTheirMeshes) {
  const TempFolder folder;
  RawGltf file = leaf_file();
  EXPECT_FALSE(holds_layout(folder.write("a.glb", file.glb())));
  file.json["nodes"] = Json::parse(R"([
    {"translation": [100, 0, 0], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2], "children": [1, 2]},
    {"mesh": 0, "translation": [1, 0, 0]}, {"mesh": 0}])");
  file.json["nodes"][2]["extensions"][kInstancing]["attributes"] = {
      {"TRANSLATION", file.add<float>({0, 1, 3, 50000, 0, 0}, "VEC3")},
      {"ROTATION", file.add<std::int16_t>({0, 0, 0, 32767, 0, 32767, 0, 0}, "VEC4", 5122)},
      {"_AGE", file.add<float>({4, 5}, "SCALAR")}};
  file.json["accessors"][6]["normalized"] = true;
  Warnings warnings;
  EXPECT_TRUE(holds_layout(folder.write("a.glb", file.glb())));
  const Layout read = read_layout(folder / "a.glb", warnings);
  const Instances& all = read.instances;
  ASSERT_EQ(all.clusters.size(), 3U) << "the far instance needs an origin of its own";
  EXPECT_EQ(world_position(all, all.clusters[0], 0), (Point{98, 0, 0}));
  EXPECT_EQ(world_position(all, all.clusters[1], 1), (Point{100, 2, -6}));
  EXPECT_EQ(world_position(all, all.clusters[2], 2), (Point{-99900, 0, 0}));
  EXPECT_TRUE(all.rotations == (std::vector<Quat>{{0, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}}));
  EXPECT_TRUE(all.scales == std::vector<Vec3>(3, {2, 2, 2}));
  EXPECT_EQ(all.attributes.at(0), (std::vector<float>{0, 4, 5}));
  EXPECT_EQ(all.clusters[0].bounds, (Bounds{{96, 0, 0}, {98, 2, 0}}));
  EXPECT_EQ(read.info.layers.at(1).assets.at(0).model->primitives.size(), 1U);
  EXPECT_TRUE(warnings.empty());

  file.json["nodes"][0]["scale"] = {1, 3, 1};
  file.json["nodes"][1]["rotation"] = {0, 0, 0.6, 0.8};
  read_layout(folder.write("sheared.glb", file.glb()), warnings);
  EXPECT_NE(warnings.at(0).problem.find("sheared"), std::string::npos);
}

}  // namespace
}  // namespace strew::test
