#include "io/gltf/writing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "io/gltf/compression.hpp"
#include "io/gltf/document.hpp"
#include "io/gltf/units.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"

namespace strew::gltf {
namespace {

constexpr const char* kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";

// From 0 to 1, and 0 for what is not a number.
float share(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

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
std::optional<Texture> read_texture(const Document& document, const tinygltf::Texture& texture,
                                    const TextureHost& host) {
  std::vector sources{texture.source};
  for (const auto& extension : texture.extensions) {
    sources.push_back(index_or(lookup(extension.second, "source")));
  }
  std::erase_if(sources, [&](int source) { return !document.image(source); });
  if (sources.empty()) {
    return std::nullopt;
  }
  const auto type_of = [&](int source) { return media_type(document.image(source)->bytes); };
  const auto source = std::ranges::find_if(sources, [&](int one) {
    return host.types.empty() ||
           (!type_of(one).empty() && host.types.find(type_of(one)) != std::string_view::npos);
  });
  if (source == sources.end()) {
    const std::string type = type_of(sources[0]);
    document.fail(
        "",
        fmt::format("its texture {} is {}, which {} cannot read",
                    json_string(document.model.images[sources[0]].uri),
                    type.empty() ? "of an unknown type" : type, host.name),
        R"(export the model with PNG or JPEG textures, or name the project's own asset under "engine")");
  }
  const std::optional<FileBytes> image = document.image(*source);
  const auto sampler =
      texture.sampler < 0 ? tinygltf::Sampler() : document.model.samplers[texture.sampler];
  return Texture{*image, {wrap_of(sampler.wrapS), wrap_of(sampler.wrapT)}};
}

// KHR_materials_pbrSpecularGlossiness, unless the material has a textured core to fall back on.
const tinygltf::Value* specular_glossiness(const tinygltf::Material& material) {
  const tinygltf::Value& extension = lookup(material.extensions, kSpecularGlossiness);
  return extension.IsObject() && material.pbrMetallicRoughness.baseColorTexture.index < 0
             ? &extension
             : nullptr;
}

tinygltf::TextureInfo texture_info(const tinygltf::Value& value) {
  tinygltf::TextureInfo info;
  info.index = index_or(lookup(value, "index"));
  info.texCoord = index_or(lookup(value, "texCoord"), 0);
  info.extensions = lookup(value, "extensions").Get<tinygltf::Value::Object>();
  return info;
}

// The material's core, or the nearest to its specular-glossiness. Plain colours follow the
// conversion in the extension's own examples. What has textures is taken for no metal: its factors
// are then mostly left at 1, which alone would make a mirror.
tinygltf::PbrMetallicRoughness core_of(const tinygltf::Material& material) {
  const tinygltf::Value* given = specular_glossiness(material);
  if (given == nullptr) {
    return material.pbrMetallicRoughness;
  }
  tinygltf::PbrMetallicRoughness core;
  std::vector<double>& color = core.baseColorFactor;
  std::array<double, 3> specular{1, 1, 1};
  read_numbers(lookup(*given, "diffuseFactor"), color);
  read_numbers(lookup(*given, "specularFactor"), specular);
  core.baseColorTexture = texture_info(lookup(*given, "diffuseTexture"));
  const bool mapped = lookup(*given, "specularGlossinessTexture").IsObject();
  // Where its map cannot be used, the middle of the map's range stands for it.
  core.roughnessFactor = 1 - number_or(lookup(*given, "glossinessFactor"), 1) * (mapped ? 0.5 : 1);
  core.metallicFactor = 0;
  constexpr double kDielectric = 0.04;
  const auto brightness = [](const auto& c) {
    return std::sqrt(0.299 * c[0] * c[0] + 0.587 * c[1] * c[1] + 0.114 * c[2] * c[2]);
  };
  if (mapped || core.baseColorTexture.index >= 0 || brightness(specular) <= kDielectric) {
    return core;
  }
  const double diffused = (1 - std::ranges::max(specular)) / (1 - kDielectric);
  const double b = brightness(color) * diffused + brightness(specular) - 2 * kDielectric;
  const double c = kDielectric - brightness(specular);
  const double metal = core.metallicFactor =
      share((std::sqrt(b * b - 4 * kDielectric * c) - b) / (2 * kDielectric));
  for (std::size_t i = 0; i < 3; ++i) {
    color[i] =
        std::lerp(color[i] * diffused / std::max(1 - metal, 1e-6),
                  (specular[i] - kDielectric * (1 - metal)) / std::max(metal, 1e-6), metal * metal);
  }
  return core;
}

void read_maps(const Document& document, const tinygltf::Material& material,
               const TextureHost& host, PbrMaterial& pbr) {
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
    return read_texture(document, document.model.textures[info.index], host);
  };
  const tinygltf::PbrMetallicRoughness core = core_of(material);
  pbr.color_map = read_map("colour", core.baseColorTexture);
  pbr.color_map_is_missing = core.baseColorTexture.index >= 0 && !pbr.color_map;
  pbr.normal_map = read_map("normal", material.normalTexture);
  pbr.surface_map = read_map("metallic-roughness", core.metallicRoughnessTexture);
  if (const tinygltf::Value* given = specular_glossiness(material)) {
    pbr.gloss_map =
        read_map("glossiness", texture_info(lookup(*given, "specularGlossinessTexture")));
    pbr.glossiness = share(number_or(lookup(*given, "glossinessFactor"), 1));
  }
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
          name.starts_with("KHR_techniques") || name == "MSFT_lod") {
        continue;
      }
      if (Json copied = copy_one(extension); !copied.is_null()) {
        to["extensions"][name] = std::move(copied);
        file_.declare_extension(name, name != kSpecularGlossiness &&
                                          std::count(required.begin(), required.end(), name) > 0);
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
    // So that an importer which cannot read it can say which it is.
    if (const std::string type = media_type(bytes->bytes);
        type != "image/png" && type != "image/jpeg") {
      image.emplace("name", source_.model.images[index].uri);
    }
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
  const tinygltf::PbrMetallicRoughness core = core_of(material);
  const std::vector<double>& color = core.baseColorFactor;
  return {.name = material.name,
          .base_color = {share(color[0]), share(color[1]), share(color[2]), share(color[3])},
          .roughness = share(core.roughnessFactor),
          .alpha_mode = material.alphaMode == "MASK"    ? AlphaMode::mask
                        : material.alphaMode == "BLEND" ? AlphaMode::blend
                                                        : AlphaMode::opaque,
          .alpha_cutoff = share(material.alphaCutoff),
          .double_sided = material.doubleSided};
}

PbrMaterial pbr_material(const Model& model, int index, const TextureHost& host) {
  PbrMaterial pbr{index < 0 ? Material() : model.materials.at(index)};
  if (index >= 0 && model.source && index < std::ssize(model.source->materials)) {
    const Document& document = *model.source->document;
    read_maps(document, document.model.materials[model.source->materials[index]], host, pbr);
  }
  return pbr;
}

std::vector<float> mapped_uv(const Primitive& primitive, const UvMapping& mapping) {
  const VertexAttribute* set =
      find_named(primitive.attributes, fmt::format("TEXCOORD_{}", mapping.set));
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
    const tinygltf::Material& material = source.model.materials[model.source->materials[index]];
    was = read_material(material);
    // three.js and others have dropped specular-glossiness, and would draw white metal.
    if (specular_glossiness(material) != nullptr) {
      Json core{{"baseColorFactor", was.base_color},
                {"metallicFactor", core_of(material).metallicFactor},
                {"roughnessFactor", was.roughness}};
      if (const Json& map = lookup(json, "extensions", kSpecularGlossiness, "diffuseTexture");
          map.is_object()) {
        core["baseColorTexture"] = map;
      }
      json["pbrMetallicRoughness"] = std::move(core);
    }
  } else {
    json["pbrMetallicRoughness"]["metallicFactor"] = 0;
  }
  apply_changes(json, was, model.materials[index]);
  return file.add_once("materials", verbatim(json));
}

// The credit that Strew wrote on every mesh of a baked model; null for any other file.
Json baked_credit(const Document& document) {
  const Json& meshes = lookup(document.json, "meshes");
  if (!document.model.asset.generator.starts_with("Strew ") || !meshes.is_array() ||
      meshes.empty()) {
    return {};
  }
  const Json& first = lookup(meshes[0], "extras", "source");
  const auto has_it = [&](const Json& mesh) { return lookup(mesh, "extras", "source") == first; };
  return std::all_of(meshes.begin(), meshes.end(), has_it) ? first : Json();
}

std::string credit_of(const Model& model) {
  Json credit;
  for (const char* key : {"copyright", "extras"}) {
    if (model.source && !lookup(model.source->document->json, "asset", key).is_null()) {
      credit[key] = model.source->document->json["asset"][key];
    }
  }
  if (credit.is_null() && model.source) {
    credit = baked_credit(*model.source->document);
  }
  return credit.is_null() ? "" : verbatim(credit);
}

}  // namespace strew::gltf

namespace strew {
namespace gltf {
namespace {

// A model made in memory has had no other check.
void check_primitive(const Primitive& primitive, const Model& model, const std::string& name) {
  const std::size_t vertices = primitive.positions.size();
  const auto require = [&](bool holds, const char* fix) {
    if (!holds) {
      throw Error(ErrorKind::usage, "model " + json_string(name), "a primitive is malformed", fix);
    }
  };
  require(primitive.indices.size() % 3 == 0 &&
              *std::max_element(primitive.indices.begin(), primitive.indices.end()) < vertices,
          "give three indices a triangle, each below the number of positions");
  require(primitive.normals.empty() || primitive.normals.size() == vertices,
          "give one normal for each position, or none");
  require(primitive.material < static_cast<int>(model.materials.size()),
          "name one of the model's materials, or -1");
  require(std::all_of(primitive.positions.begin(), primitive.positions.end(),
                      [](const Vec3& p) { return std::isfinite(double{p.x} + p.y + p.z); }),
          "give finite positions");
  for (const VertexAttribute& attribute : primitive.attributes) {
    require(!type_name(attribute.components).empty() &&
                attribute.values.size() == vertices * attribute.components,
            "give each attribute 1 to 4 values for each position");
  }
}

PrimitiveArray vertex_array(const std::string& attribute, Bytes bytes, int components,
                            bool compress) {
  const std::size_t size = sizeof(float) * components;
  const std::size_t count = bytes.size() / size;
  const std::string extent = attribute == "POSITION" ? extent_members(bytes) : "";
  if (!compress) {
    return {attribute,
            {bytes, nullptr},
            size,
            accessor_members({Component::f32, components}, count) + extent};
  }
  const auto [data, packing, format] = pack_vertices(
      attribute, {reinterpret_cast<const float*>(bytes.data()), count * components}, components);
  return {attribute, data, packing.stride, accessor_members(format, count) + extent, 0, packing};
}

PrimitiveArray index_array(const Primitive& primitive, bool compress) {
  const std::vector<std::uint32_t>& indices = primitive.indices;
  const Format format = index_format(primitive.positions.size());
  PrimitiveArray array{.members = accessor_members(format, indices.size())};
  if (compress) {
    const Packed packed = pack_triangles(indices, primitive.positions.size());
    array.data = packed.data;
    array.packing = packed.packing;
  } else {
    array.data = format.component == Component::u16
                     ? own_bytes(std::vector<std::uint16_t>(indices.begin(), indices.end()))
                     : FileBytes{bytes_of(std::span(indices)), nullptr};
  }
  return array;
}

// The attributes and then the indices; none for a primitive that has no triangles.
std::vector<PrimitiveArray> arrays_of(const Primitive& primitive, bool compress) {
  if (primitive.indices.empty()) {
    return {};
  }
  std::vector arrays{
      vertex_array("POSITION", bytes_of(std::span(primitive.positions)), 3, compress)};
  if (!primitive.normals.empty()) {
    arrays.push_back(vertex_array("NORMAL", bytes_of(std::span(primitive.normals)), 3, compress));
  }
  for (const VertexAttribute& attribute : primitive.attributes) {
    arrays.push_back(vertex_array(attribute.name, bytes_of(std::span(attribute.values)),
                                  attribute.components, compress));
  }
  arrays.push_back(index_array(primitive, compress));
  return arrays;
}

// The arrays are in the file's own buffer, or in the one that `shared_buffer` describes.
std::string primitive_json(FileWriter& file, const std::vector<PrimitiveArray>& arrays,
                           std::optional<std::size_t> material, const std::string& shared_buffer) {
  Json json;
  for (const auto& [attribute, data, stride, members, offset, packing] : arrays) {
    if (packing.mode != nullptr && (attribute == "NORMAL" || attribute == "TANGENT")) {
      file.declare_extension("KHR_mesh_quantization", true);
    }
    const Target target = attribute.empty() ? Target::indices : Target::vertices;
    const std::size_t view =
        shared_buffer.empty()
            ? file.add_view_once(data.bytes, target, stride, packing)
            : file.add_view_of(shared_buffer, offset, data.bytes.size(), target, stride, packing);
    (attribute.empty() ? json["indices"] : json["attributes"][attribute]) =
        file.add_once("accessors", fmt::format(R"({{"bufferView":{},{}}})", view, members));
  }
  if (material) {
    json["material"] = *material;
  }
  return json_text(json);
}

// `write_one(index, material)` writes a primitive and returns its JSON.
template <class WriteOne>
std::size_t write_primitives(FileWriter& file, const Model& model, const std::string& name,
                             const WriteOne& write_one) {
  std::vector<std::optional<std::size_t>> materials(model.materials.size());
  std::string primitives;
  for (std::size_t index = 0; index < model.primitives.size(); ++index) {
    if (model.primitives[index].indices.empty()) {
      continue;
    }
    const int own = model.primitives[index].material;
    if (own >= 0 && !materials[own]) {
      materials[own] = write_material(file, model, own);
    }
    primitives += primitives.empty() ? "" : ",";
    primitives += write_one(index, own >= 0 ? materials[own] : std::nullopt);
  }
  const std::string credit = credit_of(model);
  return file.add_once(
      "meshes",
      fmt::format(R"({{"name":{},"primitives":[{}]{}}})", json_string(name), primitives,
                  credit.empty() ? "" : R"(,"extras":{"source":)" + credit + "}"),
      primitives);
}

}  // namespace

void check_model(const Model& model, const std::string& name) {
  for (const Primitive& primitive : model.primitives) {
    if (!primitive.indices.empty()) {
      check_primitive(primitive, model, name);
    }
  }
}

Model box_model(const Bounds& box) {
  Primitive faces;
  for (unsigned index = 0; index < 8; ++index) {
    faces.positions.push_back(corner(box, index));
  }
  faces.indices = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                   2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  faces.material = 0;
  return {{faces}, {{.name = "stand-in", .base_color = {0.4F, 0.4F, 0.4F, 1}}}};
}

bool has_triangles(const Model& model) {
  return std::any_of(model.primitives.begin(), model.primitives.end(),
                     [](const Primitive& primitive) { return !primitive.indices.empty(); });
}

std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material) {
  return primitive_json(file, arrays_of(primitive, file.compresses()), material, "");
}

std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name) {
  check_model(model, name);
  return write_primitives(file, model, name, [&](std::size_t index, auto material) {
    return write_primitive(file, model.primitives[index], material);
  });
}

std::size_t write_mesh(FileWriter& file, const SharedModel& model, const std::string& name) {
  if (file.shared() == nullptr) {
    return write_mesh(file, *model, name);
  }
  const auto& geometry = file.shared()->geometry(model, name, file.compresses());
  return write_primitives(file, *model, name, [&](std::size_t index, auto material) {
    return primitive_json(file, geometry.primitives[index], material, geometry.buffer);
  });
}

double json_guess(const Model& model) {
  double arrays = 0;
  for (const Primitive& primitive : model.primitives) {
    arrays += 4.0 + static_cast<double>(primitive.attributes.size());
  }
  return 1000 + 200 * arrays + 2000 * static_cast<double>(model.materials.size());
}

const SharedFiles::Geometry& SharedFiles::geometry(const SharedModel& model,
                                                   const std::string& name, bool compress) {
  const std::lock_guard lock(mutex_);
  if (const auto known = models_.find({model, compress}); known != models_.end()) {
    return known->second;
  }
  check_model(*model, name);
  Geometry geometry;
  geometry.primitives.reserve(model->primitives.size());
  std::vector<PrimitiveArray*> arrays;
  for (const Primitive& primitive : model->primitives) {
    for (PrimitiveArray& array : geometry.primitives.emplace_back(arrays_of(primitive, compress))) {
      arrays.push_back(&array);
    }
  }
  if (compress) {
    share_views(arrays);
  }
  std::string buffer;
  std::map<std::string_view, std::size_t> offsets;
  for (PrimitiveArray* array : arrays) {
    const auto [entry, is_new] = offsets.emplace(text_of(array->data.bytes), buffer.size());
    if (is_new) {
      buffer.append(entry->first).resize(padded(buffer.size()));
    }
    array->offset = entry->second;
  }
  const FileBytes file = own_bytes(std::move(buffer));
  geometry.buffer = fmt::format(R"({{"byteLength":{},"uri":"{}/{}"}})", file.bytes.size(), folder(),
                                add(file, "bin"));
  return models_[{model, compress}] = std::move(geometry);
}

const std::string& SharedFiles::image(const FileBytes& image) {
  const std::lock_guard lock(mutex_);
  auto& [uri, kept] = images_[{image.bytes.data(), image.bytes.size()}];
  if (uri.empty()) {
    const std::string type = media_type(image.bytes);
    kept = image;  // So that nothing else takes its address.
    uri = folder() + "/" +
          add(image, type.empty() ? "bin" : type.substr(type.find_last_of("/.") + 1));
  }
  return uri;
}

}  // namespace gltf

static void write_model_to(const std::filesystem::path& path, const Model& model,
                           std::string* memory) {
  gltf::FileWriter file(path, nullptr, memory);
  if (gltf::has_triangles(model)) {
    const std::string name = path_text(path.stem());
    file.add_root(fmt::format(R"({{"name":{},"mesh":{}}})", json_string(name),
                              gltf::write_mesh(file, model, name)));
  }
  file.finish(gltf::extras_with_unit(model, {}));
}

void write_model(const std::filesystem::path& path, const Model& model) {
  write_model_to(path, model, nullptr);
}

std::string gltf::model_bytes(const Model& model) {
  std::string bytes;
  write_model_to("model.glb", model, &bytes);
  return bytes;
}

}  // namespace strew
