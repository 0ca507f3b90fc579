#include "io/layout/info_json.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

Json asset_json(const AssetInfo& asset) {
  const auto& [min, max] = asset.bounds;
  Json json{{"name", asset.name},
            {"mesh", asset.mesh},
            {"bounds", {min.x, min.y, min.z, max.x, max.y, max.z}},
            {"footprint", asset.footprint}};
  if (asset.cull) {
    json["cull"] = {asset.cull->min, asset.cull->max};
  }
  for (const LodInfo& lod : asset.lods) {
    json["lods"].push_back({{"mesh", lod.mesh}, {"distance", lod.distance}});
  }
  if (asset.lightmap_resolution > 0) {
    json["lightmap_resolution"] = asset.lightmap_resolution;
  }
  auto write = [&](std::string_view name, const std::string& path, const Key& /*key*/) {
    if (!path.empty()) {
      json["engine"][std::string(name)] = path;
    }
  };
  describe(write, asset.engine);
  if (asset.collision) {
    json["collision"] = true;
  }
  if (!asset.shadows) {
    json["shadows"] = false;
  }
  return json;
}

Json layer_json(const LayerInfo& layer) {
  Json json{{"name", layer.name}, {"fingerprint", std::to_string(layer.fingerprint)}};
  if (layer.runtime) {
    json["runtime"] = true;
  }
  if (layer.gameplay) {
    json["gameplay"] = true;
  }
  json["assets"] = Json::array();
  for (const AssetInfo& asset : layer.assets) {
    json["assets"].push_back(asset_json(asset));
  }
  json["attributes"] = layer.attributes;
  return json;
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
  LayerInfo layer{.name = composed(json.at("name").text()),
                  .fingerprint = json.at("fingerprint").whole()};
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

Json layout_info_json(const LayoutInfo& info) {
  const Region& region = info.region;
  Json json{{"layers", Json::array()},
            {"attributes", Json::array()},
            {"region", {region.x0, region.z0, region.x1, region.z1}}};
  for (const LayerInfo& layer : info.layers) {
    json["layers"].push_back(layer_json(layer));
  }
  for (const AttributeInfo& attribute : info.attributes) {
    json["attributes"].push_back({{"name", attribute.name},
                                  {"components", attribute.components},
                                  {"fallback", attribute.fallback}});
  }
  if (const auto& earth = info.georeference) {
    json["georeference"] = {{"crs", earth->crs},
                            {"east", earth->east},
                            {"north", earth->north},
                            {"east_step", earth->east_step},
                            {"north_step", earth->north_step}};
    if (earth->east_per_row != 0 || earth->north_per_column != 0) {
      json["georeference"]["east_per_row"] = earth->east_per_row;
      json["georeference"]["north_per_column"] = earth->north_per_column;
    }
  }
  return json;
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
    if (earth->find("east_per_row")) {
      info.georeference->east_per_row = earth->at("east_per_row").number();
      info.georeference->north_per_column = earth->at("north_per_column").number();
    }
  }
  return info;
}

}  // namespace strew
