#include "io/gltf/units.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <string>

#include "base/names.hpp"

namespace strew::gltf {
namespace {

constexpr const char* kUnitExtras = "strew_exporter_unit";

}  // namespace

// Sketchfab's and Assimp's converters leave an FBX file's centimetres as they are.
std::optional<double> exporter_unit(const Document& document) {
  if (const Json& kept = lookup(document.json, "extras", kUnitExtras);
      kept.is_number() && kept.get<double>() >= 0 && kept.get<double>() <= 1) {
    return kept.get<double>();
  }
  const tinygltf::Model& model = document.model;
  const std::string generator = lower_case(model.asset.generator);
  const bool from_fbx = std::ranges::any_of(model.nodes, [](const tinygltf::Node& node) {
    return node.name == "RootNode" || lower_case(node.name).ends_with(".fbx");
  });
  // EZ-Tree's presets are 30 to 65 units tall, whether bush or oak.
  const auto has = [&](const char* name) {
    return std::ranges::count(model.materials, name, &tinygltf::Material::name) == 1;
  };
  if (generator.starts_with("three.gltfexporter") && has("branches") && has("leaves")) {
    return 0;
  }
  const bool keeps_units =
      generator.starts_with("sketchfab") || generator.find("assimp") != std::string::npos;
  return from_fbx && keeps_units ? std::optional(0.01) : std::nullopt;
}

std::string extras_with_unit(const Model& model, Json extras) {
  if (model.exporter_unit && !model.fit) {
    extras[kUnitExtras] = *model.exporter_unit;
  }
  return extras.is_null() ? "" : json_text(extras);
}

}  // namespace strew::gltf
