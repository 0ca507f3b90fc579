#include "io/impostor/impostors.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "io/gltf/document.hpp"
#include "io/raster/open.hpp"
#include "math/vector.hpp"

namespace strew {
namespace {

// The pictures of an impostor's material, by their textures' indices.
enum ImpostorPicture { kCardColor, kCardNormal, kAtlasColor, kAtlasNormal, kImpostorPictures };

// The extension's radius is a multiple of this, so that it outlasts a change of units or origin.
float half_diagonal(const Bounds& box) { return length(box.max - box.min) / 2; }

Json texture_json(ImpostorPicture picture) { return {{"index", static_cast<int>(picture)}}; }

Json impostor_material(const bake::Impostor& atlas, const Bounds& box, bool unlit) {
  Json cutoffs;
  for (const float cutoff : atlas.layout.cutoffs) {
    cutoffs.push_back(json_float(cutoff));
  }
  Json json{{"name", "impostor"},
            {"alphaMode", "MASK"},
            {"alphaCutoff", bake::kCardCutoff},
            {"pbrMetallicRoughness",
             {{"baseColorTexture", texture_json(kCardColor)},
              {"metallicFactor", json_float(atlas.metallic)},
              {"roughnessFactor", json_float(atlas.roughness)}}},
            {"normalTexture", texture_json(kCardNormal)}};
  json["extensions"][kImpostorExtension] = {
      {"frames", atlas.layout.frames},
      {"frameSize", atlas.layout.frame_size},
      {"radius", json_float(atlas.layout.extent.radius / half_diagonal(box))},
      {"cutoffs", cutoffs},
      {"colorTexture", texture_json(kAtlasColor)},
      {"normalTexture", texture_json(kAtlasNormal)}};
  if (unlit) {
    json["extensions"]["KHR_materials_unlit"] = Json::object();
  }
  return json;
}

// As read_document would give a file that held only this material.
gltf::Document impostor_document(const Json& material, std::span<const FileBytes> pictures) {
  constexpr std::array<const char*, kImpostorPictures> kNames{"cards_color", "cards_normal",
                                                              "impostor_color", "impostor_normal"};
  gltf::Document document{"impostor"};
  tinygltf::Model& model = document.model;
  tinygltf::Sampler& sampler = model.samplers.emplace_back();
  sampler.wrapS = sampler.wrapT = TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE;
  document.add("samplers", {{"magFilter", TINYGLTF_TEXTURE_FILTER_LINEAR},
                            {"minFilter", TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR},
                            {"wrapS", sampler.wrapS},
                            {"wrapT", sampler.wrapT}});
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    tinygltf::Image& image = model.images.emplace_back();
    image.uri = kNames.at(i);
    image.bufferView = document.add_view(pictures[i]);
    tinygltf::Texture& texture = model.textures.emplace_back();
    texture.sampler = 0;
    texture.source = document.add(
        "images",
        {{"name", image.uri}, {"mimeType", "image/png"}, {"bufferView", image.bufferView}});
    document.add("textures", {{"source", texture.source}, {"sampler", 0}});
  }
  document.add("materials", material);
  tinygltf::Material& read = model.materials.emplace_back();
  read.name = material["name"];
  read.alphaMode = "MASK";
  read.alphaCutoff = bake::kCardCutoff;
  read.emissiveFactor = {0, 0, 0};
  read.normalTexture.index = kCardNormal;
  read.pbrMetallicRoughness.baseColorTexture.index = kCardColor;
  read.pbrMetallicRoughness.metallicFactor = material["pbrMetallicRoughness"]["metallicFactor"];
  read.pbrMetallicRoughness.roughnessFactor = material["pbrMetallicRoughness"]["roughnessFactor"];
  for (const auto& extension : material["extensions"].items()) {
    read.extensions[extension.key()] = tinygltf::Value(tinygltf::Value::Object());
  }
  return document;
}

std::optional<FileBytes> atlas_picture(const gltf::Document& document, const Json& info) {
  const Json& index = gltf::lookup(info, "index");
  if (!index.is_number_integer() || index < 0 || index >= document.model.textures.size()) {
    return std::nullopt;
  }
  return document.image(document.model.textures[index.get<std::size_t>()].source);
}

}  // namespace

Model impostor_model(const Model& model, const bake::Paints& paints,
                     const bake::ImpostorOptions& options) {
  const bake::Extent extent = bake::extent_of(model);
  const bake::Rasteriser rasteriser(model, paints);
  const bake::Impostor atlas = bake::bake_impostor(rasteriser, extent, options);
  const Control threads{.threads = options.control.threads};
  bake::Cards cards =
      bake::bake_cards(rasteriser, extent, std::max(4 * atlas.layout.frame_size, 128), threads);
  const std::array<const Image*, kImpostorPictures> images{&cards.color, &cards.normal,
                                                           &atlas.color, &atlas.normal};
  std::array<FileBytes, kImpostorPictures> pictures;
  parallel_for(pictures.size(), threads, [&](std::size_t i, std::size_t /*worker*/) {
    // The normals too are marked as sRGB, the one mark for which no loader converts the values.
    pictures[i] = own_bytes(encode_image("impostor.png", *images[i], {.srgb = true}));
  });

  Model level;
  level.primitives.push_back(std::move(cards.mesh));
  const bool unlit = !paints.empty() && std::ranges::all_of(paints, &bake::Paint::unlit);
  auto document = std::make_shared<gltf::Document>(
      impostor_document(impostor_material(atlas, bounds_of(level), unlit), pictures));
  level.materials.push_back(gltf::read_material(document->model.materials[0]));
  level.source = std::make_shared<const ModelSource>(ModelSource{std::move(document), {0}});
  return as_impostor_of(model, std::move(level));
}

Model as_impostor_of(const Model& model, Model cards) {
  auto document = std::make_shared<gltf::Document>(*cards.source->document);
  const std::string credit = gltf::credit_of(model);
  document->json["asset"] = credit.empty() ? Json::object() : Json::parse(credit);
  cards.source = std::make_shared<const ModelSource>(
      ModelSource{std::move(document), cards.source->materials});
  cards.fit = model.fit;
  return cards;
}

std::optional<StoredImpostor> impostor_of(const Model& model) {
  if (model.primitives.size() != 1 || !model.source || model.primitives[0].material < 0 ||
      model.primitives[0].material >= std::ssize(model.source->materials)) {
    return std::nullopt;
  }
  const gltf::Document& document = *model.source->document;
  const Json& json = gltf::lookup(
      document.json["materials"][model.source->materials[model.primitives[0].material]],
      "extensions", kImpostorExtension);
  const auto number = [](const Json& value, double most) {
    return value.is_number() && value > 0 && value <= most ? value.get<float>() : 0;
  };
  const Bounds box = bounds_of(model);
  const Vec3 half = (box.max - box.min) * 0.5F;
  bake::ImpostorLayout layout{{box.min + half, half.x, half.y,
                               number(gltf::lookup(json, "radius"), 1e3) * half_diagonal(box)},
                              static_cast<int>(number(gltf::lookup(json, "frames"), 32)),
                              static_cast<int>(number(gltf::lookup(json, "frameSize"), 512))};
  const Json& cutoffs = gltf::lookup(json, "cutoffs");
  for (std::size_t i = 0; cutoffs.is_array() && i < std::min(cutoffs.size(), layout.cutoffs.size());
       ++i) {
    layout.cutoffs[i] = number(cutoffs[i], 1);
  }
  const auto color = atlas_picture(document, gltf::lookup(json, "colorTexture"));
  const auto normal = atlas_picture(document, gltf::lookup(json, "normalTexture"));
  if (!color || !normal || layout.extent.radius == 0 || layout.frames < 2 ||
      layout.frame_size < 4 || std::ranges::min(layout.cutoffs) == 0) {
    return std::nullopt;
  }
  return StoredImpostor{layout, *color, *normal};
}

}  // namespace strew
