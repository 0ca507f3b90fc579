#include "io/layout/info_json.hpp"

#include <cmath>
#include <limits>

#include "recipe/drawing_keys.hpp"

namespace strew {
namespace {

void write_asset(JsonWriter& json, const AssetInfo& asset) {
  const auto& [min, max] = asset.bounds;
  json.begin_object().member("name", asset.name).member("mesh", asset.mesh);
  json.key("bounds").numbers({min.x, min.y, min.z, max.x, max.y, max.z});
  json.member("footprint", asset.footprint);
  if (asset.cull) {
    json.key("cull").numbers({asset.cull->min, asset.cull->max});
  }
  if (!asset.lods.empty()) {
    json.key("lods").begin_array();
    for (const LodInfo& lod : asset.lods) {
      json.begin_object().member("mesh", lod.mesh).member("distance", lod.distance).end_object();
    }
    json.end_array();
  }
  if (asset.lightmap_resolution > 0) {
    json.member("lightmap_resolution", asset.lightmap_resolution);
  }
  if (asset.engine != EngineAssets{}) {
    json.key("engine").begin_object();
    auto write = [&](std::string_view name, const std::string& path, const Key& /*key*/) {
      if (!path.empty()) {
        json.member(name, path);
      }
    };
    describe(write, asset.engine);
    json.end_object();
  }
  if (asset.collision) {
    json.member("collision", true);
  }
  if (!asset.shadows) {
    json.member("shadows", false);
  }
  json.end_object();
}

void write_layer(JsonWriter& json, const LayerInfo& layer) {
  json.begin_object().member("name", layer.name);
  json.member("fingerprint", std::to_string(layer.fingerprint));
  if (layer.runtime) {
    json.member("runtime", true);
  }
  if (layer.gameplay) {
    json.member("gameplay", true);
  }
  json.key("assets").begin_array();
  for (const AssetInfo& asset : layer.assets) {
    write_asset(json, asset);
  }
  json.end_array().key("attributes").begin_array();
  for (const std::uint32_t attribute : layer.attributes) {
    json.value(attribute);
  }
  json.end_array().end_object();
}

float as_float(const JsonValue& json, double number) {
  if (std::abs(number) > std::numeric_limits<float>::max()) {
    json.refuse("numbers that a float can hold");
  }
  return static_cast<float>(number);
}

bool flag(const JsonValue& json, std::string_view key, bool fallback) {
  const auto given = json.find(key);
  return given ? given->boolean() : fallback;
}

AssetInfo read_asset(const JsonValue& json) {
  AssetInfo asset{.name = json.at("name").text(), .mesh = json.at("mesh").text()};
  const JsonValue bounds = json.at("bounds");
  const auto corner = [&, numbers = bounds.numbers(6, 6)](std::size_t first) {
    return Vec3{as_float(bounds, numbers[first]), as_float(bounds, numbers[first + 1]),
                as_float(bounds, numbers[first + 2])};
  };
  asset.bounds = {corner(0), corner(3)};
  asset.footprint = json.at("footprint").number();
  if (const auto cull = json.find("cull")) {
    const std::vector<double> distances = cull->numbers(2, 2);
    asset.cull = {distances[0], distances[1]};
  }
  if (const auto lods = json.find("lods")) {
    for (const JsonValue& lod : lods->items()) {
      asset.lods.push_back(
          {.mesh = lod.at("mesh").text(), .distance = lod.at("distance").number()});
    }
  }
  if (const auto resolution = json.find("lightmap_resolution")) {
    if (!kTexelLimits.allow(static_cast<double>(resolution->whole()))) {
      resolution->refuse("a number of texels " + kTexelLimits.text());
    }
    asset.lightmap_resolution = static_cast<int>(resolution->whole());
  }
  if (const auto engine = json.find("engine")) {
    auto read = [&](std::string_view name, std::string& path, const Key& /*key*/) {
      const auto given = engine->find(name);
      path = given ? given->text() : "";
    };
    describe(read, asset.engine);
  }
  asset.collision = flag(json, "collision", false);
  asset.shadows = flag(json, "shadows", true);
  return asset;
}

LayerInfo read_layer(const JsonValue& json, std::size_t attribute_count) {
  LayerInfo layer{.name = json.at("name").text(), .fingerprint = json.at("fingerprint").whole()};
  layer.runtime = flag(json, "runtime", false);
  layer.gameplay = flag(json, "gameplay", false);
  for (const JsonValue& asset : json.at("assets").items()) {
    layer.assets.push_back(read_asset(asset));
  }
  for (const JsonValue& attribute : json.at("attributes").items()) {
    if (attribute.whole() >= attribute_count) {
      attribute.refuse("the index of an attribute");
    }
    layer.attributes.push_back(static_cast<std::uint32_t>(attribute.whole()));
  }
  return layer;
}

AttributeInfo read_attribute(const JsonValue& json) {
  const JsonValue components = json.at("components");
  if (components.integer() < 1 || components.integer() > 4) {
    components.refuse("1 to 4");
  }
  const JsonValue fallback = json.at("fallback");
  return {json.at("name").text(), static_cast<int>(components.integer()),
          as_float(fallback, fallback.number())};
}

}  // namespace

void write_layout_info(JsonWriter& json, const LayoutInfo& info) {
  json.begin_object().key("layers").begin_array();
  for (const LayerInfo& layer : info.layers) {
    write_layer(json, layer);
  }
  json.end_array().key("attributes").begin_array();
  for (const AttributeInfo& attribute : info.attributes) {
    json.begin_object().member("name", attribute.name).member("components", attribute.components);
    json.member("fallback", static_cast<double>(attribute.fallback)).end_object();
  }
  const Region& region = info.region;
  json.end_array().key("region").numbers({region.x0, region.z0, region.x1, region.z1});
  if (const auto& earth = info.georeference) {
    json.key("georeference").begin_object().member("crs", earth->crs);
    json.member("east", earth->east).member("north", earth->north);
    json.member("east_step", earth->east_step).member("north_step", earth->north_step);
    json.end_object();
  }
  json.end_object();
}

LayoutInfo read_layout_info(const JsonValue& json) {
  LayoutInfo info;
  for (const JsonValue& attribute : json.at("attributes").items()) {
    info.attributes.push_back(read_attribute(attribute));
  }
  for (const JsonValue& layer : json.at("layers").items()) {
    info.layers.push_back(read_layer(layer, info.attributes.size()));
  }
  const std::vector<double> region = json.at("region").numbers(4, 4);
  info.region = {region[0], region[1], region[2], region[3]};
  if (const auto earth = json.find("georeference")) {
    info.georeference = {earth->at("crs").text(), earth->at("east").number(),
                         earth->at("north").number(), earth->at("east_step").number(),
                         earth->at("north_step").number()};
  }
  return info;
}

}  // namespace strew
