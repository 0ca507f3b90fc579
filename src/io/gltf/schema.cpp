// What is checked before tinygltf reads a file. It takes a value of the wrong type as absent,
// follows no index, and ignores required extensions, so a damaged file would load as another model.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/gltf/document.hpp"

namespace strew::gltf {
namespace {

// These we decode, or they change nothing but the look of a material and are copied with it.
constexpr std::array<std::string_view, 12> kReadable{kInstancing,
                                                     kDraco,
                                                     kMeshopt,
                                                     kKhronosMeshopt,
                                                     "KHR_node_visibility",
                                                     "KHR_mesh_quantization",
                                                     "KHR_lights_punctual",
                                                     "KHR_texture_transform",
                                                     "KHR_texture_basisu",
                                                     "EXT_texture_webp",
                                                     "EXT_texture_avif",
                                                     "MSFT_texture_dds"};

enum class Kind { index, integer, size, number, numbers, text };

// In a path, "#" is each item of an array and "*" each member of an object; "|" parts keys that
// are alike, and a key that ends in "!" is required.
struct Rule {
  std::string_view path;
  Kind kind = Kind::index;
  const char* array = nullptr;  // That an index points into.
  std::size_t count = 0;        // Of numbers; 0 for any.
};

constexpr Rule index_rule(std::string_view path, const char* array) {
  return {path, Kind::index, array};
}

constexpr std::array kRules{
    Rule{"extensionsUsed|extensionsRequired/#", Kind::text},
    Rule{"buffers|images/#/uri", Kind::text},
    Rule{"buffers/#/byteLength", Kind::size},
    index_rule("bufferViews/#/buffer!", "buffers"),
    Rule{"bufferViews/#/byteOffset|byteLength!", Kind::size},
    Rule{"bufferViews/#/byteStride", Kind::integer},
    index_rule("bufferViews/#/extensions/EXT_meshopt_compression|KHR_meshopt_compression/"
               "buffer!",
               "buffers"),
    Rule{"bufferViews/#/extensions/EXT_meshopt_compression|KHR_meshopt_compression/"
         "byteOffset|byteLength!",
         Kind::size},
    Rule{"bufferViews/#/extensions/EXT_meshopt_compression|KHR_meshopt_compression/"
         "byteStride!|count!",
         Kind::integer},
    index_rule("accessors|images/#/bufferView", "bufferViews"),
    Rule{"accessors/#/byteOffset|count!|componentType!", Kind::size},
    Rule{"accessors/#/type!", Kind::text},
    Rule{"accessors/#/sparse/count!", Kind::integer},
    index_rule("accessors/#/sparse/indices!|values!/bufferView!", "bufferViews"),
    Rule{"accessors/#/sparse/indices|values/byteOffset|componentType", Kind::integer},
    index_rule("scene", "scenes"),
    index_rule("scenes/#/nodes/#", "nodes"),
    index_rule("nodes/#/children/#", "nodes"),
    index_rule("nodes/#/mesh", "meshes"),
    index_rule("nodes/#/skin", "skins"),
    index_rule("nodes/#/camera", "cameras"),
    index_rule("nodes/#/extensions/MSFT_lod/ids/#", "nodes"),
    index_rule("nodes/#/extensions/EXT_mesh_gpu_instancing/attributes/*", "accessors"),
    Rule{"nodes/#/matrix", Kind::numbers, nullptr, 16},
    Rule{"nodes/#/rotation", Kind::numbers, nullptr, 4},
    Rule{"nodes/#/translation|scale", Kind::numbers, nullptr, 3},
    Rule{"nodes|meshes/#/weights", Kind::numbers},
    index_rule("meshes/#/primitives/#/attributes/*", "accessors"),
    index_rule("meshes/#/primitives/#/targets/#/*", "accessors"),
    index_rule("meshes/#/primitives/#/indices", "accessors"),
    index_rule("meshes/#/primitives/#/material", "materials"),
    Rule{"meshes/#/primitives/#/mode", Kind::integer},
    index_rule("meshes/#/primitives/#/extensions/KHR_draco_mesh_compression/bufferView!",
               "bufferViews"),
    Rule{"meshes/#/primitives/#/extensions/KHR_draco_mesh_compression/attributes/*", Kind::integer},
    index_rule("skins/#/joints!/#", "nodes"),
    index_rule("skins/#/skeleton", "nodes"),
    index_rule("skins/#/inverseBindMatrices", "accessors"),
    index_rule("animations/#/channels/#/target/node", "nodes"),
    index_rule("animations/#/samplers/#/input|output", "accessors"),
    Rule{"materials/#/alphaCutoff", Kind::number},
    Rule{"materials/#/pbrMetallicRoughness/metallicFactor|roughnessFactor", Kind::number},
    Rule{"materials/#/pbrMetallicRoughness/baseColorFactor", Kind::numbers, nullptr, 4},
    Rule{"materials/#/emissiveFactor", Kind::numbers, nullptr, 3},
    index_rule("textures/#/source", "images"),
    index_rule("textures/#/extensions/*/source", "images"),
    index_rule("textures/#/sampler", "samplers"),
    Rule{"samplers/#/wrapS|wrapT", Kind::integer},
};

class SchemaCheck {
 public:
  explicit SchemaCheck(Document& document) : document_(document) {}

  void follow(Json& value, std::string_view path, const Rule& rule) {
    if (path.empty()) {
      check(value, rule);
      return;
    }
    std::string_view step = take(path, '/');
    if (step == "#") {
      require(value.is_array(), "it must be an array");
      for (std::size_t i = 0; i < value.size(); ++i) {
        at(fmt::format("[{}]", i), [&] { follow(value[i], path, rule); });
      }
      return;
    }
    require(value.is_object(), "it must be an object");
    for (auto item = value.begin(); step == "*" && item != value.end(); ++item) {
      at("." + item.key(), [&] { follow(*item, path, rule); });
    }
    while (!step.empty() && step != "*") {
      const std::string_view given = take(step, '|');
      const std::string key(given.substr(0, given.find('!')));
      if (!lookup(value, key.c_str()).is_null()) {
        at("." + key, [&] { follow(value[key], path, rule); });
      } else if (value.erase(key); given.ends_with('!')) {
        at("." + key, [&] { fail("it is missing"); });
      }
    }
  }

  /// A textureInfo may be anywhere in a material, since each extension brings its own.
  void check_textures(Json& object) {
    for (auto item = object.begin(); item != object.end(); ++item) {
      at("." + item.key(), [&] {
        if (is_texture_info(item.key(), *item)) {
          follow(*item, "index", index_rule("", "textures"));
          follow(*item, "texCoord", {"", Kind::integer});
        } else if (item->is_object() && item.key() != "extras") {
          check_textures(*item);
        }
      });
    }
  }

  /// Runs `work` one step further into the file.
  void at(const std::string& step, const auto& work) {
    place_ += step;
    work();
    place_.resize(place_.size() - step.size());
  }

 private:
  // Removes and returns what comes before the first `mark`.
  static std::string_view take(std::string_view& text, char mark) {
    const std::string_view first = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), first.size() + 1));
    return first;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    document_.fail(place_.substr(place_.empty() ? 0 : 1), problem);
  }

  void require(bool holds, const char* problem) const {
    if (!holds) {
      fail(problem);
    }
  }

  void check(Json& value, const Rule& rule) const {
    const auto is_number = [](const Json& one) { return one.is_number(); };
    if (rule.kind == Kind::text) {
      require(value.is_string(), "it must be a string");
    } else if (rule.kind == Kind::number) {
      require(value.is_number(), "it must be a number");
    } else if (rule.kind == Kind::numbers) {
      require(value.is_array() && std::all_of(value.begin(), value.end(), is_number),
              "it must be an array of numbers");
      if (rule.count != 0 && value.size() != rule.count) {
        fail(fmt::format("it must hold {} numbers", rule.count));
      }
    } else {
      const double number = value.is_number() ? value.get<double>() : -1;
      require(number >= 0 && number == std::floor(number), "it must be a whole number, 0 or more");
      require(number < (rule.kind == Kind::integer ? 0x1p31 : 0x1p53), "it is too large");
      const auto whole = static_cast<std::uint64_t>(number);
      value = whole;
      if (rule.kind == Kind::index) {
        const Json& items = lookup(document_.json, rule.array);
        const std::size_t count = items.is_array() ? items.size() : 0;
        if (whole >= count) {
          fail(fmt::format("it refers to {}[{}], and the file has {}", rule.array, whole, count));
        }
      }
    }
  }

  Document& document_;
  std::string place_;  // Such as ".nodes[3].mesh".
};

}  // namespace

bool is_texture_info(std::string_view key, const Json& member) {
  return key.find("Texture") != std::string_view::npos && !lookup(member, "index").is_null();
}

void check_schema(Document& document) {
  Json& json = document.json;
  if (lookup(json, "asset").is_null()) {
    document.fail("", "it is not a glTF file", "export the model as glTF 2.0 (.glb or .gltf)");
  }
  if (const Json& version = lookup(json, "asset", "version");
      !version.is_string() || !version.get<std::string>().starts_with("2")) {
    document.fail("asset.version", "only glTF 2 can be read", "export the model as glTF 2.0");
  }
  SchemaCheck check(document);
  for (const Rule& rule : kRules) {
    check.follow(json, rule.path, rule);
  }
  for (std::size_t i = 0; i < lookup(json, "materials").size(); ++i) {
    check.at(fmt::format(".materials[{}]", i), [&] { check.check_textures(json["materials"][i]); });
  }
  for (const Json& required : lookup(json, "extensionsRequired")) {
    const auto& name = required.get_ref<const std::string&>();
    if (!name.starts_with("KHR_materials_") &&
        std::find(kReadable.begin(), kReadable.end(), name) == kReadable.end()) {
      document.fail(
          "", fmt::format("it needs the extension {}, which Strew cannot read", json_string(name)),
          "export it without that extension");
    }
  }
}

}  // namespace strew::gltf
