#include "given/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "strew/io.hpp"

namespace strew::test {

Recipe Site::load(const std::string& layers) {
  Recipe recipe =
      parse_recipe(R"({"terrain": {"heightmap": "none.png"}, "layers": [)" + layers + "]}");
  recipe.terrain = terrain;
  warnings.clear();
  load_recipe_files(recipe, folder.path(), {}, warnings);
  const Scene scene(recipe);
  warnings.insert(warnings.end(), scene.warnings().begin(), scene.warnings().end());
  return recipe;
}

Items Site::from_table(const std::string& text, const std::string& keys) {
  folder.write("t.csv", text);
  return scatter(R"({"name": "t", "assets": ["builtin:pine", "builtin:rock"], "sink": false,
                     "from": {"file": "t.csv", )" +
                 keys + "}}");
}

void Site::write_boxes(const std::string& name, const std::vector<BoxNode>& nodes) const {
  std::string bytes{0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                    2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
  std::map<std::string, std::size_t> indices;
  std::string listed;
  std::string meshes;
  std::string accessors =
      R"({"bufferView": 0, "componentType": 5121, "count": 36, "type": "SCALAR"})";
  for (const auto& [node, mesh, at, size, yaw] : nodes) {
    if (!mesh.empty() && indices.emplace(mesh, indices.size()).second) {
      meshes += fmt::format(
          R"(,{{"name": "{}", "primitives": [{{"attributes": {{"POSITION": {}}}, "indices": 0}}]}})",
          mesh, indices.size());
      accessors += fmt::format(
          R"(,{{"bufferView": 0, "byteOffset": {}, "componentType": 5126, "count": 8, "type": "VEC3"}})",
          bytes.size());
      for (unsigned corner = 0; corner < 8; ++corner) {
        for (const double part : {((corner & 1U) - 0.5) * size.x, (corner >> 1U & 1U) * size.y,
                                  ((corner >> 2U) - 0.5) * size.z}) {
          const auto value = static_cast<float>(part);
          bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
        }
      }
    }
    const double half = yaw * std::numbers::pi / 360;
    listed += fmt::format(
        R"(,{{"name": "{}", "translation": [{}, {}, {}], "rotation": [0, {}, 0, {}]{}}})", node,
        at.x, at.y, at.z, std::sin(half), std::cos(half),
        mesh.empty() ? "" : fmt::format(R"(, "mesh": {})", indices[mesh]));
  }
  folder.write(name + ".bin", bytes);
  folder.write(name + ".gltf",
               fmt::format(R"({{"asset": {{"version": "2.0"}}, "nodes": [{0}], "meshes": [{1}],
    "accessors": [{2}], "bufferViews": [{{"buffer": 0, "byteLength": {3}}}],
    "buffers": [{{"uri": "{4}.bin", "byteLength": {3}}}]}})",
                           listed.substr(1), meshes.substr(1), accessors, bytes.size(), name));
}

void Site::write_camp(double floor) const {
  write_boxes("camp", {{"Lamp", "lamp", {3.3, floor + 1.25, 1}, {0.2, 0.4, 0.2}},
                       {"Tent", "tent", {-2, floor, -2}, {2, 1.5, 3}, 30},
                       {"Log", "log", {0, floor, 2}, {1.5, 0.4, 0.4}},
                       {"Log.001", "log", {-2, floor, 2}, {}, 90},
                       {"Table", "table", {3, floor, 1}, {1.6, 0.75, 0.8}},
                       {"Crate", "crate", {3.25, floor + 0.75, 1}, {0.5, 0.5, 0.5}, 45}});
}

Items of_asset(const Items& items, const std::string& asset) {
  return only(items, [&](const Item& item) { return item.asset == asset; });
}

double gap_under(const Terrain& terrain, const Item& item) {
  const std::map<std::string, MapPoint> sizes{
      {"Tent", {2, 3}}, {"Table", {1.6, 0.8}}, {"Log", {1.5, 0.4}}};
  const auto size = sizes.find(item.asset);
  if (size == sizes.end()) {
    return highest_gap(terrain, item);
  }
  double highest = -HUGE_VAL;
  for (int x = -8; x <= 8; ++x) {
    for (int z = -8; z <= 8; ++z) {
      const Point at = place_point(item, {size->second.x * x / 16, 0, size->second.z * z / 16});
      highest = std::max(highest, at.y - ground_height(terrain, at.x, at.z));
    }
  }
  return highest;
}

double yaw_of(const Item& item) {
  const Point x = place_point(item, {1, 0, 0});
  return std::atan2(item.position.z - x.z, x.x - item.position.x) * 180 / std::numbers::pi;
}

}  // namespace strew::test
