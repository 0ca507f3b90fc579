#include "io/gltf/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/gltf/accessor.hpp"

namespace strew::gltf {
namespace {

// These we decode, or they change nothing but the look of a material and are copied with it.
constexpr std::array<std::string_view, 10> kReadable{kInstancing,
                                                     kDraco,
                                                     kMeshopt,
                                                     "KHR_mesh_quantization",
                                                     "KHR_lights_punctual",
                                                     "KHR_texture_transform",
                                                     "KHR_texture_basisu",
                                                     "EXT_texture_webp",
                                                     "EXT_texture_avif",
                                                     "MSFT_texture_dds"};

// Where the indices into an array are: "#" is each item of an array, "*" each member of an object.
struct Reference {
  std::string_view path, array;
};
constexpr std::array<Reference, 21> kReferences{{
    {"scene", "scenes"},
    {"scenes/#/nodes/#", "nodes"},
    {"nodes/#/children/#", "nodes"},
    {"nodes/#/mesh", "meshes"},
    {"nodes/#/skin", "skins"},
    {"nodes/#/camera", "cameras"},
    {"nodes/#/extensions/EXT_mesh_gpu_instancing/attributes/*", "accessors"},
    {"meshes/#/primitives/#/attributes/*", "accessors"},
    {"meshes/#/primitives/#/targets/#/*", "accessors"},
    {"meshes/#/primitives/#/indices", "accessors"},
    {"meshes/#/primitives/#/material", "materials"},
    {"skins/#/joints/#", "nodes"},
    {"skins/#/skeleton", "nodes"},
    {"skins/#/inverseBindMatrices", "accessors"},
    {"animations/#/channels/#/target/node", "nodes"},
    {"animations/#/samplers/#/input", "accessors"},
    {"animations/#/samplers/#/output", "accessors"},
    {"textures/#/source", "images"},
    {"textures/#/extensions/*/source", "images"},
    {"textures/#/sampler", "samplers"},
    {"images/#/bufferView", "bufferViews"},
}};

void check_path(const Value& value, std::string_view path, std::string_view array) {
  if (!value) {
    return;
  }
  if (path.empty()) {
    static_cast<void>(value.follow(array).keys());
    return;
  }
  const std::string_view step = path.substr(0, path.find('/'));
  const std::string_view rest = path.substr(std::min(path.size(), step.size() + 1));
  if (step == "#") {
    for (std::size_t i = 0; i < value.size(); ++i) {
      check_path(value.at(i), rest, array);
    }
  } else if (step == "*") {
    for (const std::string& key : value.keys()) {
      check_path(value[key], rest, array);
    }
  } else {
    check_path(value[step], rest, array);
  }
}

// All the accessors that `attributes` names must be of one length.
void check_counts(const Value& attributes, std::optional<std::uint64_t>& count) {
  for (const std::string& name : attributes.keys()) {
    const std::uint64_t own = attributes[name].follow("accessors")["count"].whole();
    if (own != count.value_or(own)) {
      attributes[name].fail(fmt::format("it has {} elements where others have {}", own, *count));
    }
    count = own;
  }
}

}  // namespace

bool is_texture_use(std::string_view key, const Value& member) {
  return key.find("Texture") != std::string_view::npos && member.find("index");
}

std::vector<Value> texture_uses(const Value& material) {
  std::vector<Value> uses;
  for (const std::string& key : material.keys()) {
    const Value member = material[key];
    if (key == "extras" || !member.is_object()) {
      continue;
    }
    if (is_texture_use(key, member)) {
      uses.push_back(member);
    } else {
      const std::vector<Value> inner = texture_uses(member);
      uses.insert(uses.end(), inner.begin(), inner.end());
    }
  }
  return uses;
}

void check_readable(const Document& document) {
  const Value root = document.root();
  if (!root["asset"]) {
    root.fail("it is not a glTF file", "export the model as glTF 2.0 (.glb or .gltf)");
  }
  if (const Value version = root["asset"]["version"];
      !version.is_text() || !version.text().starts_with("2")) {
    version.fail("only glTF 2 can be read", "export the model as glTF 2.0");
  }
  for (const Value& required : root["extensionsRequired"].items()) {
    const std::string name = required.text();
    if (!name.starts_with("KHR_materials_") &&
        std::find(kReadable.begin(), kReadable.end(), name) == kReadable.end()) {
      root.fail(
          fmt::format("it needs the extension {}, which Strew cannot read", json_string(name)),
          name == "KHR_meshopt_compression"
              ? fmt::format("export it uncompressed, or with {} or Draco", kMeshopt)
              : "export it without that extension");
    }
  }
}

void check_references(const Document& document) {
  const Value root = document.root();
  for (const Reference& reference : kReferences) {
    check_path(root, reference.path, reference.array);
  }
  for (const Value& material : root["materials"].items()) {
    for (const Value& use : texture_uses(material)) {
      check_path(use, "index", "textures");
    }
  }
  for (const Value& accessor : root["accessors"].items()) {
    check_accessor(accessor);
  }
  for (const Value& mesh : root["meshes"].items()) {
    for (const Value& primitive : mesh["primitives"].items()) {
      std::optional<std::uint64_t> vertices;
      check_counts(primitive["attributes"], vertices);
      for (const Value& target : primitive["targets"].items()) {
        check_counts(target, vertices);
      }
    }
  }
  for (const Value& node : root["nodes"].items()) {
    std::optional<std::uint64_t> instances;
    check_counts(node["extensions"][kInstancing]["attributes"], instances);
  }
}

}  // namespace strew::gltf
