// From a model's file to what the rasteriser paints it with.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/gltf/document.hpp"
#include "io/impostor/impostors.hpp"
#include "io/raster/open.hpp"

namespace strew {
namespace {

std::shared_ptr<const bake::ColorMap> color_map_of(const Image& image) {
  auto map = std::make_shared<bake::ColorMap>(bake::ColorMap{image.columns, image.rows});
  const std::size_t channels = image.channels;
  const std::size_t step = channels >= 3 ? 1 : 0;
  map->srgb.resize(image.values.size() / channels);
  map->alpha.resize(channels % 2 == 0 ? map->srgb.size() : 0);
  const auto byte = [](float value) {
    return static_cast<std::uint8_t>(value > 0 ? (value < 1 ? value * 255 + 0.5F : 255) : 0);
  };
  const float* texel = image.values.data();
  for (std::size_t i = 0; i < map->srgb.size(); ++i, texel += channels) {
    map->srgb[i] = {byte(texel[0]), byte(texel[step]), byte(texel[2 * step])};
    if (channels % 2 == 0) {
      map->alpha[i] = byte(texel[channels - 1]);
    }
  }
  return map;
}

// Where the mapping takes the origin and the two axes.
std::array<float, 6> uv_transform_of(gltf::UvMapping mapping) {
  mapping.set = 0;
  const std::vector<float> uv =
      gltf::mapped_uv({.attributes = {{"TEXCOORD_0", 2, {0, 0, 1, 0, 0, 1}}}}, mapping);
  return {uv[2] - uv[0], uv[4] - uv[0], uv[0], uv[3] - uv[1], uv[5] - uv[1], uv[1]};
}

float channel_mean(const bake::ColorMap& map, std::size_t channel) {
  std::uint64_t sum = 0;
  for (const auto& texel : map.srgb) {
    sum += texel[channel];
  }
  return static_cast<float>(static_cast<double>(sum) / 255 / static_cast<double>(map.srgb.size()));
}

class PaintReader {
 public:
  PaintReader(const Model& model, bool plain_colors) : model_(model), plain_colors_(plain_colors) {}

  bake::Paint read(int index) {
    const gltf::PbrMaterial pbr = gltf::pbr_material(model_, index);
    bake::Paint paint{.uv_set = pbr.mapping.set,
                      .uv_transform = uv_transform_of(pbr.mapping),
                      .metallic = pbr.metallic};
    if (!model_.source || index >= std::ssize(model_.source->materials)) {
      return paint;
    }
    const gltf::Document& document = *model_.source->document;
    paint.unlit = document.model.materials[model_.source->materials[index]].extensions.contains(
        "KHR_materials_unlit");
    if (pbr.color_map) {
      paint.map = decoded(*pbr.color_map, pbr.material, !plain_colors_);
      std::ranges::transform(pbr.color_map->wrap, paint.repeat.begin(), [](gltf::Wrap wrap) {
        return wrap == gltf::Wrap::clamp    ? bake::Repeat::clamp
               : wrap == gltf::Wrap::mirror ? bake::Repeat::mirror
                                            : bake::Repeat::repeat;
      });
    }
    if (pbr.surface_map) {
      const auto map = decoded(*pbr.surface_map, pbr.material, false);
      paint.roughness_scale = map ? channel_mean(*map, 1) : 1;
      paint.metallic *= map ? channel_mean(*map, 2) : 0;
    }
    return paint;
  }

 private:
  // Null for a picture of a kind that Strew does not decode, unless it is `needed`.
  std::shared_ptr<const bake::ColorMap> decoded(const gltf::Texture& texture,
                                                const Material& material, bool needed) {
    const Bytes bytes = texture.image.bytes;
    const std::string place =
        fmt::format("{}: material {}", model_.source->document->name, json_string(material.name));
    if (const std::string type = media_type(bytes); type != "image/png" && type != "image/jpeg") {
      if (needed) {
        throw Error(ErrorKind::input, place,
                    fmt::format("its colour texture is {}, which Strew cannot decode",
                                type.empty() ? "of an unknown type" : type),
                    "export the model with PNG or JPEG textures");
      }
      return nullptr;
    }
    auto& map = maps_[bytes.data()];
    map = map ? map : color_map_of(decode_image(bytes, place));
    return map;
  }

  const Model& model_;
  bool plain_colors_;
  std::map<const void*, std::shared_ptr<const bake::ColorMap>> maps_;
};

}  // namespace

bake::Paints read_paints(const Model& model, bool plain_colors) {
  PaintReader reader(model, plain_colors);
  bake::Paints paints;
  for (int index = 0; index < std::ssize(model.materials); ++index) {
    paints.push_back(reader.read(index));
  }
  return paints;
}

}  // namespace strew
