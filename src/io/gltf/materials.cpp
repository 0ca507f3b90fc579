#include "io/gltf/materials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/gltf/meshes.hpp"
#include "io/gltf/scene.hpp"
#include "math/portable_math.hpp"

namespace strew::gltf {
namespace {

float share(double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); }

// Leaves `numbers` alone unless `list` is an array of as many.
void read_numbers(const tinygltf::Value& list, std::span<double> numbers) {
  for (std::size_t i = 0; list.ArrayLen() == numbers.size() && i < numbers.size(); ++i) {
    numbers[i] = number_or(list.Get(static_cast<int>(i)), numbers[i]);
  }
}

// `info` is one of tinygltf's three kinds of textureInfo.
UvMapping mapping_of(const auto& info) {
  const tinygltf::Value& transform = lookup(info.extensions, "KHR_texture_transform");
  UvMapping mapping{.set = index_or(lookup(transform, "texCoord"), info.texCoord),
                    .radians = number_or(lookup(transform, "rotation"), 0)};
  read_numbers(lookup(transform, "offset"), mapping.offset);
  read_numbers(lookup(transform, "scale"), mapping.scale);
  return mapping;
}

Wrap wrap_of(int mode) {
  return mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? Wrap::clamp
         : mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror
                                                         : Wrap::repeat;
}

// Prefers the PNG or JPEG to an extension's image.
std::optional<Texture> read_texture(const Document& document, const tinygltf::Texture& texture) {
  std::optional<FileBytes> image = document.image(texture.source);
  for (const auto& extension : texture.extensions) {
    image = image ? image : document.image(index_or(lookup(extension.second, "source")));
  }
  if (!image) {
    return std::nullopt;
  }
  const auto sampler =
      texture.sampler < 0 ? tinygltf::Sampler() : document.model.samplers[texture.sampler];
  return Texture{*image, {wrap_of(sampler.wrapS), wrap_of(sampler.wrapT)}};
}

void read_maps(const Document& document, const tinygltf::Material& material, PbrMaterial& pbr) {
  bool mapped = false;
  const auto read_map = [&](std::string_view name, const auto& info) -> std::optional<Texture> {
    if (info.index < 0) {
      return std::nullopt;
    }
    if (std::exchange(mapped, true) && mapping_of(info) != pbr.mapping) {
      pbr.left_out.push_back(name);
      return std::nullopt;
    }
    pbr.mapping = mapping_of(info);
    return read_texture(document, document.model.textures[info.index]);
  };
  const tinygltf::PbrMetallicRoughness& core = material.pbrMetallicRoughness;
  pbr.color_map = read_map("colour", core.baseColorTexture);
  pbr.color_map_is_missing = core.baseColorTexture.index >= 0 && !pbr.color_map;
  pbr.normal_map = read_map("normal", material.normalTexture);
  pbr.surface_map = read_map("metallic-roughness", core.metallicRoughnessTexture);
  pbr.emission_map = read_map("emission", material.emissiveTexture);
  pbr.occlusion_map = read_map("occlusion", material.occlusionTexture);
  pbr.normal_scale = static_cast<float>(material.normalTexture.scale);
  // Without its map, a factor would make the whole part metal, or make it all glow.
  if (pbr.surface_map || core.metallicRoughnessTexture.index < 0) {
    pbr.metallic = share(core.metallicFactor);
  }
  if (pbr.emission_map || material.emissiveTexture.index < 0) {
    std::transform(material.emissiveFactor.begin(), material.emissiveFactor.end(),
                   pbr.emission.begin(), share);
  }
}

class MaterialCopier {
 public:
  MaterialCopier(FileWriter& file, const Document& source) : file_(file), source_(source) {}

  /// A part of a material, with each texture renumbered, or left out if it has no image.
  Json copy(const Json& object) {
    Json copied = Json::object();
    for (const auto& [key, member] : object.items()) {
      if (key == "extensions") {
        copy_extensions(member, copied, [&](const Json& extension) { return copy(extension); });
      } else if (is_texture_info(key, member)) {
        if (const auto texture =
                copy_texture(source_.json["textures"][member["index"].get<int>()])) {
          Json info = member;
          info["index"] = *texture;
          info.erase("extensions");
          copy_extensions(lookup(member, "extensions"), info, std::identity());
          copied[key] = std::move(info);
        }
      } else if (!member.is_null()) {
        copied[key] = member.is_object() && key != "extras" ? copy(member) : member;
      }
    }
    return copied;
  }

 private:
  // `copy_one` gives null to leave an extension out.
  void copy_extensions(const Json& extensions, Json& to, const auto& copy_one) {
    const std::vector<std::string>& required = source_.model.extensionsRequired;
    for (const auto& [name, extension] : extensions.items()) {
      // These point into top-level tables of the source, which stay behind.
      if (!extensions.is_object() || !extension.is_object() || name.starts_with("KHR_xmp") ||
          name.starts_with("KHR_techniques")) {
        continue;
      }
      if (Json copied = copy_one(extension); !copied.is_null()) {
        to["extensions"][name] = std::move(copied);
        file_.declare_extension(name, std::count(required.begin(), required.end(), name) > 0);
      }
    }
  }

  // A texture, one of its extensions, a sampler or an image, without anything that is an index.
  static Json without_indices(Json object) {
    for (const char* key : {"extensions", "source", "sampler", "uri", "bufferView"}) {
      object.erase(key);
    }
    return object;
  }

  // Gives `to` the "source" of `from`, if that image is there.
  bool copy_image(const Json& from, Json& to) {
    const int index = from.value("source", -1);
    const std::optional<FileBytes> bytes = source_.image(index);
    if (!bytes) {
      return false;
    }
    Json image = without_indices(source_.json["images"][index]);
    SharedFiles* shared = file_.shared();
    const Json place =
        shared != nullptr ? Json(shared->image(*bytes)) : Json(file_.add_view_once(bytes->bytes));
    image[shared != nullptr ? "uri" : "bufferView"] = place;
    to["source"] = file_.add_once("images", verbatim(image), place.dump());
    return true;
  }

  std::optional<std::size_t> copy_texture(const Json& texture) {
    Json copied = without_indices(texture);
    bool has_image = copy_image(texture, copied);
    copy_extensions(lookup(texture, "extensions"), copied, [&](const Json& extension) {
      Json one = without_indices(extension);
      const bool found = copy_image(extension, one);
      has_image = has_image || found;
      return found || !extension.contains("source") ? one : Json();
    });
    if (!has_image) {
      return std::nullopt;
    }
    if (const int sampler = texture.value("sampler", -1); sampler >= 0) {
      copied["sampler"] =
          file_.add_once("samplers", verbatim(without_indices(source_.json["samplers"][sampler])));
    }
    return file_.add_once("textures", verbatim(copied));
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

Material read_material(const tinygltf::Material& material) {
  const std::vector<double>& color = material.pbrMetallicRoughness.baseColorFactor;
  return {.name = material.name,
          .base_color = {share(color[0]), share(color[1]), share(color[2]), share(color[3])},
          .roughness = share(material.pbrMetallicRoughness.roughnessFactor),
          .alpha_mode = material.alphaMode == "MASK"    ? AlphaMode::mask
                        : material.alphaMode == "BLEND" ? AlphaMode::blend
                                                        : AlphaMode::opaque,
          .alpha_cutoff = share(material.alphaCutoff),
          .double_sided = material.doubleSided};
}

PbrMaterial pbr_material(const Model& model, int index) {
  PbrMaterial pbr{index < 0 ? Material() : model.materials.at(index)};
  if (index >= 0 && model.source && index < std::ssize(model.source->materials)) {
    const Document& document = *model.source->document;
    read_maps(document, document.model.materials[model.source->materials[index]], pbr);
  }
  return pbr;
}

const VertexAttribute* find_attribute(const Primitive& primitive, std::string_view name) {
  const auto found = std::find_if(primitive.attributes.begin(), primitive.attributes.end(),
                                  [&](const VertexAttribute& one) { return one.name == name; });
  return found == primitive.attributes.end() ? nullptr : &*found;
}

std::vector<float> mapped_uv(const Primitive& primitive, const UvMapping& mapping) {
  const VertexAttribute* set = find_attribute(primitive, fmt::format("TEXCOORD_{}", mapping.set));
  if (set == nullptr || set->components != 2) {
    return {};
  }
  const double sine = portable::sin_degrees(mapping.radians / portable::kRadiansPerDegree);
  const double cosine = portable::cos_degrees(mapping.radians / portable::kRadiansPerDegree);
  std::vector<float> uv = set->values;
  for (std::size_t i = 0; i < uv.size(); i += 2) {
    const double u = uv[i] * mapping.scale[0];
    const double v = uv[i + 1] * mapping.scale[1];
    uv[i] = static_cast<float>(cosine * u + sine * v + mapping.offset[0]);
    uv[i + 1] = static_cast<float>(cosine * v - sine * u + mapping.offset[1]);
  }
  return uv;
}

std::optional<Texture> read_ground_picture(const std::filesystem::path& path) {
  if (path.empty()) {
    return std::nullopt;
  }
  const FileBytes picture = read_file(path);
  if (const std::string type = media_type(picture.bytes);
      type != "image/png" && type != "image/jpeg") {
    throw Error(ErrorKind::input, path_text(path), "a scene cannot hold this kind of picture",
                "save it as a PNG or a JPEG");
  }
  return Texture{picture, {Wrap::clamp, Wrap::clamp}};
}

std::size_t write_material(FileWriter& file, const Model& model, std::size_t index) {
  Json json;
  Material was;
  if (model.source && index < model.source->materials.size()) {
    const Document& source = *model.source->document;
    json =
        MaterialCopier(file, source).copy(source.json["materials"][model.source->materials[index]]);
    was = read_material(source.model.materials[model.source->materials[index]]);
  } else {
    json["pbrMetallicRoughness"]["metallicFactor"] = 0;
  }
  apply_changes(json, was, model.materials[index]);
  return file.add_once("materials", verbatim(json));
}

bool has_baked_wind(const Model& model) {
  return model.source && !lookup(model.source->document->json, "extras", kWindExtras).is_null();
}

std::string credit_of(const Model& model) {
  Json credit;
  for (const char* key : {"copyright", "extras"}) {
    if (model.source && !lookup(model.source->document->json, "asset", key).is_null()) {
      credit[key] = model.source->document->json["asset"][key];
    }
  }
  return credit.is_null() ? "" : verbatim(credit);
}

}  // namespace strew::gltf
