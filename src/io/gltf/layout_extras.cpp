#include "io/gltf/layout_extras.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "io/gltf/transform.hpp"
#include "io/layout/info_json.hpp"
#include "io/text/text.hpp"
#include "recipe/newer_version.hpp"

namespace strew::gltf {
namespace {

constexpr std::uint64_t kVersion = 1;

template <std::size_t N>
std::array<double, N> numbers_of(const Value& array) {
  std::array<double, N> numbers{};
  array.get(numbers);
  return numbers;
}

}  // namespace

std::vector<std::string> attribute_names(const std::vector<AttributeInfo>& attributes) {
  std::vector<std::string> names;
  for (const AttributeInfo& attribute : attributes) {
    std::string plain = "_";
    for (const char letter : lower_case(attribute.name)) {
      plain += letter >= 'a' && letter <= 'z'   ? static_cast<char>(letter - 'a' + 'A')
               : letter >= '0' && letter <= '9' ? letter
                                                : '_';
    }
    // The one name under which viewers colour instances.
    std::string name = attribute.name == "tint" && attribute.components == 3 ? "_COLOR_0" : plain;
    for (int number = 2; name == kIdAttribute || std::count(names.begin(), names.end(), name) > 0;
         ++number) {
      name = fmt::format("{}_{}", plain, number);
    }
    names.push_back(name);
  }
  return names;
}

std::string file_extras(const LayoutInfo& info, const LayoutNames& names) {
  JsonWriter json;
  json.begin_object().key("strew").begin_object().member("version", kVersion).key("layout");
  write_layout_info(json, info);
  json.key("attributes").begin_array();
  for (const std::string& name : names.attributes) {
    json.value(name);
  }
  json.end_array().key("meshes").begin_array();
  for (const auto& layer : names.meshes) {
    json.begin_array();
    for (const std::optional<std::size_t> mesh : layer) {
      json.raw(mesh ? std::to_string(*mesh) : "null");
    }
    json.end_array();
  }
  json.end_array();
  if (!names.lod_meshes.empty()) {
    json.member("mesh_count", names.mesh_count).key("lod_meshes").begin_array();
    for (const auto& [lod, mesh] : names.lod_meshes) {
      const auto [layer, asset, index] = lod;
      json.begin_array().value(layer).value(asset).value(index).value(mesh).end_array();
    }
    json.end_array();
  }
  return json.end_object().end_object().text();
}

bool has_layout_extras(const Value& root) {
  return static_cast<bool>(root["extras"].find("strew").find("layout"));
}

void read_file_extras(const Value& root, LayoutInfo& info, LayoutNames& names) {
  const Value ours = root["extras"]["strew"];
  if (const auto version = ours["version"].whole(); version > kVersion) {
    ours["version"].fail(newer_version_problem("layout", version, kVersion), kNewerVersionFix);
  }
  info = read_layout_info(parse_json(json_text(ours["layout"].json()),
                                     {.file = root.place() + ", extras.strew.layout"}));
  for (std::size_t i = 0; i < info.attributes.size(); ++i) {
    names.attributes.push_back(ours["attributes"].at(i).text());
  }
  for (std::size_t layer = 0; layer < info.layers.size(); ++layer) {
    names.meshes.emplace_back();
    for (std::size_t asset = 0; asset < info.layers[layer].assets.size(); ++asset) {
      const Value mesh = ours["meshes"].at(layer).at(asset);
      names.meshes.back().push_back(mesh.is_null() ? std::nullopt : std::optional(mesh.whole()));
    }
  }
  for (const Value& lod : ours["lod_meshes"].items()) {
    names.mesh_count = ours["mesh_count"].whole();
    names.lod_meshes[{lod.at(0).whole(), lod.at(1).whole(), lod.at(2).whole()}] = lod.at(3).whole();
  }
}

std::string bounds_json(const Bounds& bounds) {
  const auto corner_json = [](const Vec3& corner) {
    // JSON has no infinity.
    constexpr float kLargest = std::numeric_limits<float>::max();
    return fmt::format("[{},{},{}]", std::clamp(corner.x, -kLargest, kLargest),
                       std::clamp(corner.y, -kLargest, kLargest),
                       std::clamp(corner.z, -kLargest, kLargest));
  };
  return fmt::format(R"({{"min":{},"max":{}}})", corner_json(bounds.min), corner_json(bounds.max));
}

Bounds read_bounds(const Value& bounds) {
  const auto min = numbers_of<3>(bounds["min"]);
  const auto max = numbers_of<3>(bounds["max"]);
  return {to_vec3({min[0], min[1], min[2]}), to_vec3({max[0], max[1], max[2]})};
}

}  // namespace strew::gltf
