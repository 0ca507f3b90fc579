// Files as people save them, and files that are damaged.
#include <gtest/gtest.h>

#include <random>

#include "gltf/fixtures.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;

SharedModel load(const fs::path& path, const ModelOptions& options = {}) {
  Warnings warnings;
  SharedModel model = load_model(path, options, warnings);
  EXPECT_TRUE(warnings.empty()) << warnings.front().text();
  return model;
}

// What a model comes to, textures and all.
std::string digest(const TempFolder& folder, const SharedModel& model) {
  write_model(folder / "digest.glb", *model);
  return read_text(folder / "digest.glb");
}

TEST(GltfInput, TextIsReadHoweverItWasSaved) {
  const TempFolder folder;
  const fs::path clean = leaf_file().write_pair(folder, "leaf");
  const std::string text = "\r\n" + Json::parse(read_text(clean)).dump(1, '\t') + "\r\n";
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : text) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  RawGltf zero_padded = leaf_file();
  zero_padded.json["z"] = "PAD";
  std::string glb = zero_padded.glb();
  glb.replace(glb.find(R"(,"z":"PAD"})"), 11, "}" + std::string(10, '\0'));
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, glb}) {
    EXPECT_TRUE(digest(folder, load(folder.write("saved.GLTF", saved))) ==
                digest(folder, load(clean)));
  }
  for (const std::string& wide : {little, big}) {
    EXPECT_TRUE(fails_with(ErrorKind::input, {"wide.gltf", "save it as UTF-8"},
                           [&] { load(folder.write("wide.gltf", wide)); }));
  }
}

TEST(GltfInput, UrisAreFoundHoweverTheyAreSpelt) {
  const TempFolder folder;
  RawGltf file = leaf_file();
  const std::string expected = digest(folder, load(file.write_pair(folder, "leaf")));
  fs::create_directory(folder / "my maps");
  folder.write("my maps/é.png", kPicture);
  folder.write("50%25.png", kPicture);
  for (const std::string& uri : std::vector<std::string>{
           "my%20maps/%C3%A9.png", "my maps\\é.png", "./my maps/../my maps/é.png", "50%25.png",
           "file://" + (folder / "my maps/é.png").string(),
           "data:image/png," + kPicture.substr(1).insert(0, "%89")}) {
    file.json["images"][0] = {{"uri", uri}};
    EXPECT_TRUE(digest(folder, load(file.write_pair(folder, "leaf"))) == expected) << uri;
  }
}

// Each of these is refused, or read as something else, by tinygltf alone.
TEST(GltfInput, WhatOtherReadersForgiveIsRead) {
  const TempFolder folder;
  const std::string expected = digest(folder, load(leaf_file().write_pair(folder, "leaf")));
  folder.write("a+b.png", kPicture);
  folder.write("100%.png", kPicture);
  for (const auto& [pointer, value] : std::vector<std::pair<const char*, const char*>>{
           {"/bufferViews/1/byteOffset", "36.0"},
           {"/accessors/0/count", "3.0"},
           {"/accessors/0/sparse", "null"},
           {"/bufferViews/4/byteStride", "2"},
           {"/buffers/0/byteLength", "8"},
           {"/buffers/1", R"({"byteLength": 4, "uri": "unused.bin"})"},
           {"/cameras", R"([{"type": "perspective"}])"},
           {"/images/0/uri", R"("also.png")"},
           {"/images/0", R"({"uri": "a+b.png"})"},
           {"/images/0", R"({"uri": "100%.png"})"},
           {"/images/0", R"({"uri": "data:image/webp;base64,iVBORw0KGgogbm90IHJlYWxseSwg\n)"
                         R"(YnV0IG5vdGhpbmcgZGVjb2RlcyBpdA=="})"}}) {
    RawGltf file = leaf_file();
    file.json[Json::json_pointer(pointer)] = Json::parse(value);
    EXPECT_TRUE(digest(folder, load(file.write_pair(folder, "leaf"))) == expected)
        << pointer << " = " << value;
  }
  RawGltf file = leaf_file();
  file.json["images"][0] = {{"uri", "a+b%20c.png"}};
  const std::vector<fs::path> files = model_files(file.write_pair(folder, "leaf"));
  EXPECT_EQ(files, (std::vector{folder / "leaf.gltf", folder / "leaf.bin", folder / "a+b c.png",
                                folder / "a+b%20c.png"}));
}

TEST(GltfInput, FilesOutsideTheModelsFolderNeedLeave) {
  const TempFolder folder;
  fs::create_directories(folder / "model");
  fs::create_directories(folder / "model2");
  const fs::path outside = folder.write("model2/a.png", kPicture);
  fs::create_symlink(outside, folder / "model/link.png");
  fs::create_directory_symlink(folder / "model2", folder / "model/maps");
  RawGltf file = leaf_file();
  for (const std::string& uri : std::vector<std::string>{
           "../model2/a.png", "..\\model2\\a.png", "%2E%2E%2Fmodel2/a.png", outside.string(),
           "file://" + outside.string(), "link.png", "maps/a.png"}) {
    file.json["images"][0] = {{"uri", uri}};
    const fs::path path = file.write_pair(folder, "model/leaf");
    EXPECT_TRUE(fails_with(ErrorKind::input, {"images[0].uri", "outside", "--allow-outside-files"},
                           [&] { load(path); }))
        << uri;
    EXPECT_NE(digest(folder, load(path, {.allow_outside_files = true})).find(kPicture),
              std::string::npos);
  }
  // A link behind a folder that does not exist is not followed either.
  file.json["images"][0] = {{"uri", "gone/../link.png"}};
  Warnings warnings;
  EXPECT_EQ(digest(folder, load_model(file.write_pair(folder, "model/leaf"), {}, warnings))
                .find(kPicture),
            std::string::npos);

  file = leaf_file();
  file.json["buffers"][0]["uri"] = "../" + folder.write("far.bin", file.bin).filename().string();
  EXPECT_TRUE(fails_with(ErrorKind::input, {"buffers[0].uri", "outside"},
                         [&] { load(file.write_pair(folder, "model/leaf")); }));
}

TEST(GltfInput, EachFaultIsNamedWithItsPlace) {
  struct Fault {
    const char *pointer, *value, *message;
  };
  const TempFolder folder;
  for (const Fault& fault : std::vector<Fault>{
           {"/asset/version", R"("1.0")", "asset.version: only glTF 2"},
           {"/extensionsRequired", R"(["ACME_magic"])", R"(extension "ACME_magic")"},
           {"/nodes/0/mesh", "1", "nodes[0].mesh: it refers to meshes[1]"},
           {"/nodes/0/mesh", "-1", "nodes[0].mesh: it must be a whole number"},
           {"/nodes/0/children", "[0]", "nodes[0]: it is part of a hierarchy that contains itself"},
           {"/nodes/0/scale", "[1e300, 1, 1]",
            "primitives[0]: a vertex's position is not a number"},
           {"/nodes/0/matrix", "[1]", "nodes[0].matrix: it must hold 16"},
           {"/nodes/0/translation", R"("up")", "nodes[0].translation: it must be an array"},
           {"/images/0", R"({"uri": "data:image/png;base64,no*t"})",
            "images[0].uri: its data is not base64"},
           {"/accessors/0/count", "4", "accessors[0]: its 4 elements run past"},
           {"/accessors/0/count", "null", "accessors[0].count: it is missing"},
           {"/accessors/1/count", "2", "it has 3 elements where others have 2"},
           {"/accessors/0/type", R"("VEC2")", "accessors[0].type: it must be VEC3"},
           {"/accessors/0", R"({"type": "VEC3", "componentType": 5126, "count": 4e9})", "at most"},
           {"/accessors/4/bufferView", "5", "indices: an index is past"},
           {"/bufferViews/0/byteOffset", "4e9", "bufferViews[0]: it runs past"},
           {"/bufferViews/0/byteStride", "4", "byteStride: it must be from 12"},
           {"/buffers/0/uri", R"("gone.bin")", R"(cannot find "gone.bin")"},
           {"/buffers/0/byteLength", "9999", "buffers[0]: it is cut short"},
           {"/materials/0/normalTexture", R"({"index": 3})",
            "normalTexture.index: it refers to"}}) {
    RawGltf file = leaf_file();
    file.json[Json::json_pointer(fault.pointer)] = Json::parse(fault.value);
    EXPECT_TRUE(fails_with(ErrorKind::input, {"a.glb: ", fault.message},
                           [&] { load(folder.write("a.glb", file.glb())); }));
  }
  for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
           {"", "not a glTF file"},
           {"{}", "not a glTF file"},
           {"Kaydara FBX", "not a glTF file"},
           {"version https://git-lfs.github.com/spec/v1", "git lfs pull"},
           {"{\n\"a\": tru}", "line 2"},
           {"{\"a\":" + std::string(200000, '['), "nested deeper"}}) {
    const fs::path path = folder.write("a.gltf", text);
    EXPECT_TRUE(fails_with(ErrorKind::input, {message}, [&] { load(path); }));
  }
}

TEST(GltfInput, HugeHierarchiesAreRefusedBeforeTheyAreBuilt) {
  const TempFolder folder;
  const auto chain = [&](int length, int ways) {
    RawGltf file = leaf_file();
    for (int i = 0; i < length; ++i) {
      file.json["nodes"][i] = {{"children", std::vector<int>(ways, i + 1)}};
    }
    file.json["nodes"][length] = {{"mesh", 0}};
    return folder.write("a.glb", file.glb());
  };
  EXPECT_EQ(load(chain(900, 1))->primitives.size(), 1U);
  EXPECT_TRUE(fails_with(ErrorKind::input, {"limit of 1000"}, [&] { load(chain(5000, 1)); }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"several parents"}, [&] { load(chain(60, 2)); }));
  RawGltf file = leaf_file();
  file.json["accessors"].push_back({{"type", "VEC3"}, {"componentType", 5126}, {"count", 4e7}});
  file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] = 5;
  const fs::path path = folder.write("a.glb", file.glb());
  Warnings warnings;
  EXPECT_TRUE(fails_with(ErrorKind::input, {"limit"}, [&] { load(path); }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"far more"}, [&] { read_layout(path, warnings); }));
}

// One of our layouts, with a textured model, ids and an attribute.
std::string layout_bytes(const TempFolder& folder, bool nodes) {
  const Layout layout{
      {{{"layer", 1, {{"leaf", "", load(folder.write("leaf.glb", leaf_file().glb()))}}, {0}}},
       {{"age"}}},
      {{{.count = 2}},
       {{}, {1, 2, 3}},
       {{}, {}},
       {{1, 1, 1}, {2, 2, 2}},
       {5, 6},
       {0, 0},
       {{1, 2}}}};
  replay(layout, *open_layout(folder / "layout.glb", {.ids = true, .nodes = nodes}));
  return read_text(folder / "layout.glb");
}

// Some file systems flush a file that is overwritten, which would slow a sweep.
fs::path rewrite(const TempFolder& folder, const char* name, const std::string& bytes) {
  fs::remove(folder / name);
  return folder.write(name, bytes);
}

// Each reader either refuses the file, or gives what can be written and read again.
// Returns how many of the two refused.
int read_both_ways(const fs::path& path) {
  const fs::path again = path.parent_path() / "again.glb";
  Warnings warnings;
  int refused = 0;
  for (const bool as_layout : {false, true}) {
    try {
      if (as_layout) {
        replay(read_layout(path, warnings), *open_layout(again));
      } else {
        write_model(again, *load_model(path, {}, warnings));
      }
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::input) << error.what();
      ++refused;
      continue;
    }
    EXPECT_NO_THROW(read_layout(again, warnings)) << read_text(path).substr(20, 3000).c_str();
    fs::remove(again);
  }
  return refused;
}

TEST(GltfInput, EveryTruncationIsRefused) {
  const TempFolder folder;
  const std::string bytes = layout_bytes(folder, false);
  for (std::size_t size = 0; size < bytes.size(); size += size < 40 ? 1 : 7) {
    ASSERT_EQ(read_both_ways(rewrite(folder, "cut.glb", bytes.substr(0, size))), 2) << size;
  }
}

TEST(GltfInput, AnyValueInAnyPlaceIsReadOrRefused) {
  const TempFolder folder;
  const Json values = Json::parse(R"([null, -1, 0, 1, 2, 4e9, 1e300, "x", [], [0], {}, true])");
  std::mt19937 random(1);
  for (const bool nodes : {false, true}) {
    const RawGltf whole = RawGltf::read(folder.write("a.glb", layout_bytes(folder, nodes)));
    const Json leaves = whole.json.flatten();
    for (const auto& leaf : leaves.items()) {
      for (Json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
        RawGltf file = whole;
        file.json[place] = values[random() % values.size()];
        SCOPED_TRACE(place.to_string() + " = " + file.json[place].dump());
        read_both_ways(rewrite(folder, "a.glb", file.glb()));
      }
    }
  }
}

void change_bytes(const TempFolder& folder, const std::string& bytes, const char* changed,
                  const char* read) {
  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string damaged = bytes;
    damaged[random() % bytes.size()] ^= static_cast<char>(1U << (random() % 8));
    rewrite(folder, changed, damaged);
    refused += read_both_ways(folder / read);
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 600);
}

TEST(GltfInput, ChangedBytesAreReadOrRefused) {
  const TempFolder folder;
  change_bytes(folder, layout_bytes(folder, false), "a.glb", "a.glb");
}

TEST(GltfInput, ChangedDracoIsReadOrRefused) {
  STREW_NEEDS_DATA();
  const TempFolder folder;
  folder.write("Box.gltf", read_text(data_path("gltf-edge/draco/Box.gltf")));
  change_bytes(folder, read_text(data_path("gltf-edge/draco/Box.bin")), "Box.bin", "Box.gltf");
}

}  // namespace
}  // namespace strew::test
