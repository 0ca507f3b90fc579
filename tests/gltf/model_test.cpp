// What load_model makes of a file, and what write_model and Document::save keep of it.
#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include <cmath>

#include "gltf/fixtures.hpp"
#include "io/gltf/document.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

class GltfModel : public testing::Test {
 protected:
  SharedModel load(const ModelOptions& options = {}) {
    warnings.clear();
    return load_model(folder.write("in.glb", file.glb()), options, warnings);
  }
  RawGltf written(const Model& model) {
    write_model(folder / "out.glb", model);
    return RawGltf::read(folder / "out.glb");
  }
  Json& primitive() { return file.json["meshes"][0]["primitives"][0]; }
  bool warned(std::string_view phrase) const {
    return warnings.size() == 1 && warnings[0].text().find(phrase) != std::string::npos;
  }

  TempFolder folder;
  RawGltf file = leaf_file();
  Warnings warnings;
};

using Vectors = std::vector<Vec3>;
using Indices = std::vector<std::uint32_t>;

TEST_F(GltfModel, AMirroredNodeStillFacesOutward) {
  file.json["nodes"][0]["scale"] = {-2, 1, 1};
  const Primitive leaf = load()->primitives.at(0);
  EXPECT_TRUE(leaf.positions == (Vectors{{0, 0, 0}, {-2, 0, 0}, {0, 1, 0}}));
  EXPECT_TRUE(leaf.normals == Vectors(3, {0, 0, 1}));
  EXPECT_EQ(leaf.indices, (Indices{0, 2, 1}));
  EXPECT_EQ(leaf.attributes.at(0).values,
            (std::vector<float>{-1, 0, 0, -1, -1, 0, 0, -1, -1, 0, 0, -1}));
}

TEST_F(GltfModel, NormalsStayAtRightAnglesUnderAnUnevenScale) {
  file.json["nodes"] = Json::parse(R"([{"scale": [3, 1, 1], "children": [1]},
                                       {"mesh": 0, "rotation": [0, 0.38268343, 0, 0.92387953]}])");
  const Primitive leaf = load()->primitives.at(0);
  EXPECT_NEAR(leaf.positions[1].x, 3 / std::sqrt(2), 1e-6);
  EXPECT_NEAR(leaf.normals[0].x, 1 / std::sqrt(10), 1e-6);
  EXPECT_NEAR(leaf.normals[0].z, 3 / std::sqrt(10), 1e-6);
}

// A model's positions decide its footprint, and so a layout. The hash is that of release 1.0.
TEST_F(GltfModel, GoldenRotatedNodesKeepEveryBit) {
  file.json["nodes"] = Json::parse(R"([
    {"rotation": [0.1, 0.7, -0.3, 0.64], "scale": [1.3, 0.9, -2.1], "children": [1]},
    {"matrix": [0.36, 0.48, -0.8, 0, -0.8, 0.6, 0, 0, 0.48, 0.64, 0.6, 0, 0.3, 1.7, -0.1, 1],
     "children": [2], "mesh": 0},
    {"rotation": [-0.7071068, 0, 0.2, 0.7071068], "translation": [0.11, 0.23, 0.37], "mesh": 0}])");
  const RawGltf out = written(*load());
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a.
  for (const Json& part : out.json["meshes"][0]["primitives"]) {
    for (const char* name : {"POSITION", "NORMAL", "TANGENT"}) {
      for (const std::uint8_t byte : out.values<std::uint8_t>(part["attributes"][name])) {
        hash = (hash ^ byte) * 0x100000001B3;
      }
    }
  }
  EXPECT_EQ(hash, 0x924B694753490B1AU);
}

TEST_F(GltfModel, StripsAndFansKeepTheirWindingAndUnusedVerticesGo) {
  primitive() = {
      {"attributes", {{"POSITION", file.add(Vectors{{}, {}, {}, {}, {9, 9, 9}}, "VEC3")}}},
      {"indices", file.add<std::uint8_t>({0, 1, 2, 3, 3}, "SCALAR", 5121)},
      {"mode", 5}};
  EXPECT_EQ(load()->primitives.at(0).indices, (Indices{0, 1, 2, 1, 3, 2}));
  primitive()["mode"] = 6;
  EXPECT_EQ(load()->primitives.at(0).indices, (Indices{1, 2, 0, 2, 3, 0}));
  EXPECT_EQ(bounds_of(*load()), Bounds());
  primitive()["mode"] = 1;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"in.glb", "no triangles"}, [&] { load(); }));
}

TEST_F(GltfModel, ANamedNodeKeepsItsHeightAndChildrenButNotItsOffset) {
  file.json["nodes"] = Json::parse(R"([{"translation": [5, 1, 0], "children": [1, 2]},
    {"name": "a", "mesh": 0}, {"name": "b", "translation": [4, 0, 0], "children": [3]},
    {"mesh": 0, "translation": [1, 0, 0]}, {"name": "outside the scene", "mesh": 0}])");
  EXPECT_EQ(bounds_of(*load({.node = "b"})), (Bounds{{1, 1, 0}, {2, 2, 0}}));
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(load({.node = "outside the scene"})->primitives.size(), 1U);
  EXPECT_EQ(load()->primitives.size(), 2U);
  EXPECT_TRUE(warned(R"(side by side: "a", "b")"));
}

TEST_F(GltfModel, ARootThatIsAlsoAChildIsDrawnOnce) {
  file.json["nodes"].push_back({{"children", {0}}, {"translation", {0, 3, 0}}});
  EXPECT_EQ(bounds_of(*load()).min.y, 0);
  file.json["scenes"][0]["nodes"] = {0, 1};
  EXPECT_EQ(bounds_of(*load()), (Bounds{{0, 3, 0}, {1, 4, 0}}));
}

TEST_F(GltfModel, SkinsAndMorphsAreAtRest) {
  primitive()["targets"] = {{{"POSITION", file.add(Vectors{{}, {}, {0, 4, 0}}, "VEC3")}}};
  file.json["meshes"][0]["weights"] = {0.25};
  primitive()["attributes"]["JOINTS_0"] =
      file.add<std::uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, "VEC4", 5121);
  primitive()["attributes"]["WEIGHTS_0"] =
      file.add<float>({1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 1, 0, 0}, "VEC4");
  file.json["skins"] = {{{"joints", {1, 2}}}};
  file.json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
    {"children": [2], "translation": [0, 0, 1]}, {"translation": [0, 0, 2]}])");
  const Primitive leaf = load()->primitives.at(0);
  EXPECT_TRUE(leaf.positions == (Vectors{{0, 0, 1}, {1, 0, 2}, {0, 2, 3}}));
  EXPECT_EQ(leaf.attributes.size(), 2U);
  EXPECT_TRUE(warned("resting pose"));
}

TEST_F(GltfModel, MeshoptIsDecoded) {
  // The exponential filter's 24-bit mantissas, with an exponent of -1 on the last vertex.
  const std::vector<std::uint32_t> positions{0, 0, 0, 3, 0, 0, 0, 0xFF000005, 0};
  const Indices indices{0, 1, 2};
  std::vector<unsigned char> packed(2000);
  const auto compress = [&](int view, std::size_t size, const char* mode, int stride) {
    Json extension =
        file.json["bufferViews"][file.add_view({reinterpret_cast<char*>(packed.data()), size})];
    extension.update({{"mode", mode}, {"byteStride", stride}, {"count", 3}});
    file.json["bufferViews"][view]["buffer"] = 1;
    file.json["bufferViews"][view]["extensions"]["EXT_meshopt_compression"] = extension;
  };
  compress(0, meshopt_encodeVertexBuffer(packed.data(), 2000, positions.data(), 3, 12),
           "ATTRIBUTES", 12);
  compress(4, meshopt_encodeIndexBuffer(packed.data(), 2000, indices.data(), 3), "TRIANGLES", 2);
  Json& vertices = file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"];
  vertices["filter"] = "EXPONENTIAL";
  file.json["buffers"][1] = Json::parse(
      R"({"byteLength": 999, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})");
  file.json["extensionsUsed"] = file.json["extensionsRequired"] = {"EXT_meshopt_compression"};
  EXPECT_TRUE(load()->primitives.at(0).positions == (Vectors{{0, 0, 0}, {3, 0, 0}, {0, 2.5, 0}}));
  gltf::read_document(folder / "in.glb").save(folder / "plain.glb");
  EXPECT_EQ(RawGltf::read(folder / "plain.glb").json.dump().find("meshopt"), std::string::npos);
  std::string khronos = file.glb();
  for (auto at = khronos.find("EXT_mesho"); at != std::string::npos;
       at = khronos.find("EXT_mesho")) {
    khronos.replace(at, 3, "KHR");
  }
  EXPECT_EQ(bounds_of(*load_model(folder.write("khr.glb", khronos), {}, warnings)).max,
            (Vec3{3, 2.5, 0}));
  vertices["count"] = 1e9;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"count", "cannot hold"}, [&] { load(); }));
}

TEST_F(GltfModel, WholeMaterialsAreCopiedWithTheirTexturesRenumbered) {
  file.json["asset"]["copyright"] = "CC-BY someone";
  file.json["textures"] =
      Json::parse(R"([{"source": 0}, {"source": 0, "sampler": 0, "name": "t"}])");
  file.json["extensionsUsed"] = {"KHR_materials_sheen", "KHR_texture_transform",
                                 "KHR_lights_punctual"};
  file.json["extensionsRequired"] = {"KHR_texture_transform"};
  Json material =
      Json::parse(R"({"name": "m", "extras": {"big": 5000000000, "aTexture": {"index": 9}},
    "extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 1,
      "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}}}})");
  file.json["materials"][0] = material;
  Model model = *load();
  model.materials[0].double_sided = true;
  const RawGltf out = written(model);
  material["extensions"]["KHR_materials_sheen"]["sheenColorTexture"]["index"] = 0;
  material["doubleSided"] = true;
  EXPECT_EQ(out.json["materials"], Json::array({material}));
  EXPECT_EQ(out.json["textures"], Json::array({file.json["textures"][1]}));
  EXPECT_EQ(out.json["samplers"], file.json["samplers"]);
  EXPECT_EQ(out.view(out.json["images"][0]["bufferView"]), kPicture);
  EXPECT_EQ(out.json["extensionsUsed"].size(), 2U);
  EXPECT_EQ(out.json["extensionsRequired"], file.json["extensionsRequired"]);
  EXPECT_EQ(out.json["meshes"][0]["extras"]["source"]["copyright"], "CC-BY someone");
}

TEST_F(GltfModel, AssetsFromOneFileShareItsTextures) {
  file.json["nodes"].push_back({{"name", "big"}, {"mesh", 0}, {"scale", {2, 2, 2}}});
  Layout layout;
  layout.info.layers = {
      {"a", 0, {{"a", "", load({.node = "leaf"})}, {"b", "", load({.node = "big"})}}}};
  replay(layout, *open_layout(folder / "out.glb"));
  const RawGltf out = RawGltf::read(folder / "out.glb");
  EXPECT_EQ(out.json["meshes"].size(), 2U);
  for (const char* array : {"materials", "textures", "images", "samplers"}) {
    EXPECT_EQ(out.json[array].size(), 1U) << array;
  }
  EXPECT_EQ(out.bin.find(kPicture), out.bin.rfind(kPicture));
}

TEST_F(GltfModel, AMissingTextureIsLeftOutWithAWarning) {
  folder.write("notes.txt", "no picture");
  for (const char* uri : {"gone.png", "notes.txt", ".", "C:\\art\\gone.png"}) {
    file.json["images"][0] = {{"uri", uri}};
    const RawGltf out = written(*load());
    EXPECT_TRUE(warned("is missing or is not an image")) << uri;
    EXPECT_EQ(out.json.dump().find("exture"), std::string::npos);
    EXPECT_FALSE(out.json.contains("images"));
  }
}

TEST_F(GltfModel, AMalformedModelInMemoryIsRefused) {
  Model model = *load();
  model.primitives[0].indices[2] = 3;
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"indices"}, [&] { written(model); }));
}

TEST_F(GltfModel, SavingADocumentLosesNothing) {
  const Json odd = Json::parse(R"({"extras": {"id": 18446744073709551615, "none": null, "list": []},
                                   "extensions": {"ACME_thing": {"x": 0.1}}})");
  file.json["nodes"].push_back(Json::object());
  for (const char* array : {"accessors", "bufferViews", "buffers", "images", "nodes", "samplers"}) {
    file.json[array][0].update(odd);
  }
  file.json.update(odd);
  gltf::Document document = gltf::read_document(folder.write("in.glb", file.glb()));
  document.save(folder / "same.glb");
  EXPECT_EQ(RawGltf::read(folder / "same.glb").json, file.json);
  EXPECT_EQ(RawGltf::read(folder / "same.glb").bin, file.bin);

  const std::vector<std::uint8_t> colours{0, 51, 255, 255, 0, 0};
  const int added =
      document.add_accessor(colours, {gltf::Component::u8, 3, true}, gltf::Target::vertices);
  document.save(folder / "in.glb");
  const RawGltf grown = RawGltf::read(folder / "in.glb");
  EXPECT_EQ(grown.bin, file.bin + std::string("\0\x33\xFF\0\xFF\0\0\0", 8));
  document = gltf::read_document(folder / "in.glb");
  EXPECT_EQ(read_floats(document, added), (std::vector<float>{0, 0.2F, 1, 1, 0, 0}));
}

}  // namespace
}  // namespace strew::test
