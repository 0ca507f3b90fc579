#include "io/gltf/materials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/gltf/check.hpp"
#include "io/gltf/model_builder.hpp"
#include "io/gltf/shared_files.hpp"
#include "io/gltf/uri.hpp"

namespace strew::gltf {
namespace {

class MaterialCopier {
 public:
  MaterialCopier(FileWriter& file, const Document& source) : file_(file), source_(source) {}

  /// A part of a material, with each texture renumbered, or left out if it has no image.
  Json copy(const Value& object) {
    Json copied = Json::object();
    for (const std::string& key : object.keys()) {
      const Value member = object[key];
      if (key == "extensions") {
        copy_extensions(member, copied, [&](const Value& extension) { return copy(extension); });
      } else if (is_texture_use(key, member)) {
        if (const auto texture = copy_texture(member["index"].follow("textures"))) {
          copied[key] = copy(member);
          copied[key]["index"] = *texture;
        }
      } else if (member) {
        copied[key] = member.is_object() && key != "extras" ? copy(member) : member.json();
      }
    }
    return copied;
  }

 private:
  // `copy_one` gives null to leave an extension out.
  template <class Copy>
  void copy_extensions(const Value& extensions, Json& to, const Copy& copy_one) {
    const std::vector<Value> required = source_.root()["extensionsRequired"].items();
    for (const std::string& name : extensions.keys()) {
      // These point into top-level tables of the source, which stay behind.
      if (name.starts_with("KHR_xmp") || name.starts_with("KHR_techniques")) {
        continue;
      }
      if (Json copied = copy_one(extensions[name]); !copied.is_null()) {
        to["extensions"][name] = std::move(copied);
        file_.declare_extension(name, std::any_of(required.begin(), required.end(),
                                                  [&](auto& one) { return one.text() == name; }));
      }
    }
  }

  // An object with no index but, perhaps, "source": a texture's extension, a sampler or an image.
  Json copy_without(const Value& object, std::initializer_list<const char*> left_out) {
    Json copied = Json::object();
    for (const std::string& key : object.keys()) {
      if (key != "extensions" && object[key] &&
          std::find(left_out.begin(), left_out.end(), key) == left_out.end()) {
        copied[key] = object[key].json();
      }
    }
    return copied;
  }

  // Sets the "source" of `to`, if the image is there.
  bool copy_image(const Value& index, Json& to) {
    const std::optional<FileBytes> bytes = index ? source_.image(index.whole()) : std::nullopt;
    if (!bytes || bytes->bytes.empty()) {
      return false;
    }
    Json image = copy_without(index.follow("images"), {"uri", "bufferView"});
    SharedFiles* shared = file_.shared();
    const Json place =
        shared != nullptr ? Json(shared->image(*bytes)) : Json(file_.add_view_once(bytes->bytes));
    image[shared != nullptr ? "uri" : "bufferView"] = place;
    to["source"] = file_.add_once("images", json_text(image), place.dump());
    return true;
  }

  std::optional<std::size_t> copy_texture(const Value& texture) {
    Json copied = copy_without(texture, {"source", "sampler"});
    bool has_image = copy_image(texture["source"], copied);
    copy_extensions(texture["extensions"], copied, [&](const Value& extension) {
      Json one = copy_without(extension, {"source"});
      const bool found = copy_image(extension["source"], one);
      has_image = has_image || found;
      return found || !extension["source"] ? one : Json();
    });
    if (!has_image) {
      return std::nullopt;
    }
    if (const Value sampler = texture["sampler"]) {
      copied["sampler"] =
          file_.add_once("samplers", json_text(copy_without(sampler.follow("samplers"), {})));
    }
    return file_.add_once("textures", json_text(copied));
  }

  FileWriter& file_;
  const Document& source_;
};

// Writes into `json`, which says what `was` says, wherever `now` differs.
void apply_changes(Json& json, const Material& was, const Material& now) {
  if (now.name != was.name) {
    json["name"] = now.name;
  }
  if (now.base_color != was.base_color) {
    json["pbrMetallicRoughness"]["baseColorFactor"] = now.base_color;
  }
  if (now.roughness != was.roughness) {
    json["pbrMetallicRoughness"]["roughnessFactor"] = now.roughness;
  }
  if (now.alpha_mode != was.alpha_mode) {
    json["alphaMode"] = now.alpha_mode == AlphaMode::mask    ? "MASK"
                        : now.alpha_mode == AlphaMode::blend ? "BLEND"
                                                             : "OPAQUE";
  }
  if (now.alpha_cutoff != was.alpha_cutoff && now.alpha_mode == AlphaMode::mask) {
    json["alphaCutoff"] = now.alpha_cutoff;
  }
  if (now.double_sided != was.double_sided) {
    json["doubleSided"] = now.double_sided;
  }
}

}  // namespace

std::size_t write_material(FileWriter& file, const Model& model, std::size_t index) {
  Json json;
  Material was;
  if (model.source && index < model.source->materials.size()) {
    const Document& source = *model.source->document;
    const Value material = source.root()["materials"].at(model.source->materials[index]);
    json = MaterialCopier(file, source).copy(material);
    was = read_material(material);
  } else {
    json["pbrMetallicRoughness"]["metallicFactor"] = 0;
  }
  apply_changes(json, was, model.materials[index]);
  return file.add_once("materials", json_text(json));
}

std::size_t write_picture_material(FileWriter& file, const std::string& name, Bytes picture) {
  const std::size_t image =
      file.add("images", fmt::format(R"({{"mimeType":"{}","bufferView":{}}})", media_type(picture),
                                     file.add_view(picture)));
  const std::size_t sampler = file.add_once(
      "samplers", R"({"magFilter":9729,"minFilter":9987,"wrapS":33071,"wrapT":33071})");
  const std::size_t texture =
      file.add("textures", fmt::format(R"({{"source":{},"sampler":{}}})", image, sampler));
  return file.add("materials",
                  fmt::format(R"({{"name":{},"pbrMetallicRoughness":{{"metallicFactor":0,)"
                              R"("baseColorTexture":{{"index":{}}}}}}})",
                              json_string(name), texture));
}

std::string credit_of(const Model& model) {
  Json credit;
  for (const char* key : {"copyright", "extras"}) {
    if (model.source && model.source->document->root()["asset"][key]) {
      credit[key] = model.source->document->root()["asset"][key].json();
    }
  }
  return credit.is_null() ? "" : json_text(credit);
}

}  // namespace strew::gltf
