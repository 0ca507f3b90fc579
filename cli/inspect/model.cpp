// A model's size and nodes, and what makes it slow to draw.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "console.hpp"
#include "inspect/inspect.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/plants.hpp"

namespace strew::cli::model_inspector {
namespace {

constexpr std::array<const char*, 3> kModes{"opaque", "masked", "blended"};
constexpr std::size_t kMostNodesListed = 40;

const char* mode_of(const MaterialCost& material) {
  return kModes.at(static_cast<std::size_t>(material.alpha_mode));
}

std::array<std::size_t, 3> triangles_by_mode(const ModelCost& cost) {
  std::array<std::size_t, 3> counts{};
  for (const MaterialCost& material : cost.materials) {
    counts.at(static_cast<std::size_t>(material.alpha_mode)) += material.triangles;
  }
  return counts;
}

void write_share(JsonWriter& json, const std::optional<double>& share) {
  json.key("transparent_share").raw(share ? json_number(static_cast<float>(*share)) : "null");
}

void print_json(const ModelCost& cost) {
  const auto& [low, high] = cost.bounds;
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("kind", "model");
  json.key("size").numbers({high.x - low.x, high.y - low.y, high.z - low.z});
  json.key("bounds").begin_object().key("min").numbers({low.x, low.y, low.z});
  json.key("max").numbers({high.x, high.y, high.z}).end_object();
  json.member("vertices", cost.vertices).member("triangles", cost.triangles);
  for (std::size_t mode = 0; mode < kModes.size(); ++mode) {
    json.member(fmt::format("{}_triangles", kModes[mode]), triangles_by_mode(cost)[mode]);
  }
  write_share(json.member("draw_calls", cost.draw_calls), cost.transparent_share);
  json.member("wind", cost.has_wind).member("skinned", cost.skinned).key("nodes").begin_array();
  for (const NodeCost& node : cost.nodes) {
    json.begin_object().member("name", node.name).member("triangles", node.triangles);
    json.member("draw_calls", node.draw_calls).end_object();
  }
  json.end_array().key("materials").begin_array();
  for (const MaterialCost& material : cost.materials) {
    json.begin_object().member("name", material.name).member("alpha", mode_of(material));
    json.member("double_sided", material.double_sided).member("triangles", material.triangles);
    write_share(json.member("area", static_cast<float>(material.area)), material.transparent_share);
    json.end_object();
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

std::string shown(const std::string& name) { return name.empty() ? "(unnamed)" : printable(name); }

void print_text(const ModelCost& cost) {
  const auto& [low, high] = cost.bounds;
  const std::array<std::size_t, 3> by_mode = triangles_by_mode(cost);
  fmt::print("size         {:.4g} x {:.4g} x {:.4g}, from y = {:.4g}\n", high.x - low.x,
             high.y - low.y, high.z - low.z, low.y);
  fmt::print("vertices     {}\n", cost.vertices);
  fmt::print("triangles    {} ({} opaque, {} masked, {} blended)\n", cost.triangles, by_mode[0],
             by_mode[1], by_mode[2]);
  fmt::print("draw calls   {}\n", cost.draw_calls);
  if (cost.transparent_share) {
    fmt::print("transparent  {:.1f}% of the masked and blended area is pure overdraw\n",
               100 * *cost.transparent_share);
  }
  fmt::print("\n{:>9}  {:>10}  node\n", "triangles", "draw calls");
  for (std::size_t i = 0; i < std::min(cost.nodes.size(), kMostNodesListed); ++i) {
    const NodeCost& node = cost.nodes[i];
    fmt::print("{:>9}  {:>10}  {}\n", node.triangles, node.draw_calls, shown(node.name));
  }
  if (cost.nodes.size() > kMostNodesListed) {
    fmt::print("and {} more, which --json lists\n", cost.nodes.size() - kMostNodesListed);
  }
  fmt::print("\n{:>9}  {:<7}  {:>5}  {:>11}  material\n", "triangles", "alpha", "sides",
             "transparent");
  for (const MaterialCost& material : cost.materials) {
    const auto& share = material.transparent_share;
    fmt::print("{:>9}  {:<7}  {:>5}  {:>11}  {}\n", material.triangles, mode_of(material),
               material.double_sided ? 2 : 1, share ? fmt::format("{:.1f}%", 100 * *share) : "-",
               shown(material.name));
  }
}

bool is_model(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return extension == ".glb" || extension == ".gltf" || magic == "glTF";
}

void print(const std::filesystem::path& path, const Arguments& arguments) {
  Warnings warnings;
  const ModelCost cost = inspect_model(path, arguments.has("--allow-outside-files"), warnings);
  print_warnings(warnings);
  if (arguments.has("--json")) {
    print_json(cost);
    return;
  }
  fmt::print("{}: a {}model{}\n", printable(to_text(path)), cost.skinned ? "skinned " : "",
             cost.has_wind ? " with wind data" : "");
  print_text(cost);
}

const InspectorRegistration registration({FileKind::model, is_model, print});

}  // namespace
}  // namespace strew::cli::model_inspector
