// inspect: describes a file of any kind that Strew reads.

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <system_error>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/layout/parts.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

// A layout's instances and clusters, by layer and asset.

struct Tally {
  std::size_t instances = 0, clusters = 0;

  [[nodiscard]] Json json(Json item) const {
    item.update({{"instances", instances}, {"clusters", clusters}});
    return item;
  }
  [[nodiscard]] Names row(const std::string& name) const {
    return {name, std::to_string(instances), std::to_string(clusters)};
  }
};

struct LayoutTally {
  explicit LayoutTally(const LayoutInfo& info) : layers(info.layers.size()) {
    for (const LayerInfo& layer : info.layers) {
      assets.emplace_back(layer.assets.size());
    }
  }

  void add(const Instances& instances) {
    for (const Cluster& cluster : instances.clusters) {
      for (Tally* sum : {&total, &layers[cluster.layer], &assets[cluster.layer][cluster.asset]}) {
        sum->instances += cluster.count;
        ++sum->clusters;
      }
    }
  }

  Tally total;
  std::vector<Tally> layers;
  std::vector<std::vector<Tally>> assets;  // By layer.
};

Json layout_json(const LayoutInfo& info, const LayoutTally& tally, const Axes& axes) {
  Json json = tally.total.json({{"kind", "layout"}});
  json["region"] = axes.json(info.region);
  if (info.georeference) {
    json["crs"] = info.georeference->crs;
  }
  json.update({{"attributes", Json::array()}, {"layers", Json::array()}});
  for (const AttributeInfo& attribute : info.attributes) {
    json["attributes"].push_back(attribute.name);
  }
  for (std::size_t i = 0; i < info.layers.size(); ++i) {
    const LayerInfo& layer = info.layers[i];
    Json& item = json["layers"].emplace_back(tally.layers[i].json({{"name", layer.name}}));
    item.update({{"runtime", layer.runtime},
                 {"gameplay", layer.gameplay},
                 {"fingerprint", std::to_string(layer.fingerprint)},
                 {"assets", Json::array()}});
    for (std::size_t j = 0; j < layer.assets.size(); ++j) {
      const AssetInfo& asset = layer.assets[j];
      Json lods = Json::array();
      for (const LodInfo& lod : asset.lods) {
        lods.push_back({{"mesh", lod.mesh}, {"distance", lod.distance}});
        if (lod.impostor) {
          lods.back()["impostor"] = true;
        }
      }
      item["assets"].push_back(
          tally.assets[i][j].json({{"name", asset.name},
                                   {"mesh", asset.mesh},
                                   {"lods", lods},
                                   {"lightmap_resolution", asset.lightmap_resolution}}));
    }
  }
  return json;
}

std::string drawing_text(const LayerInfo& layer) {
  std::string text = layer.gameplay ? "affects gameplay: " + printable(layer.name) + "\n" : "";
  text += layer.runtime ? "placed at run time: " + printable(layer.name) + "\n" : "";
  for (const AssetInfo& asset : layer.assets) {
    const std::string name = printable(layer.name + "/" + asset.name);
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      const LodInfo& lod = asset.lods[i];
      text += fmt::format("LOD {} of {}: {} from {:g} m{}\n", i + 1, name, printable(lod.mesh),
                          lod.distance, lod.impostor ? ", as an impostor" : "");
    }
    if (asset.lightmap_resolution > 0) {
      text += fmt::format("light map of {}: tiles of {} texels\n", name, asset.lightmap_resolution);
    }
  }
  return text;
}

std::string layout_text(const LayoutInfo& info, const LayoutTally& tally, const Axes& axes) {
  std::vector<Names> rows{{"layer, asset", "instances", "clusters"}};
  std::string notes;
  for (const AttributeInfo& attribute : info.attributes) {
    notes += fmt::format("attribute: {} ({})\n", printable(attribute.name), attribute.components);
  }
  for (std::size_t i = 0; i < info.layers.size(); ++i) {
    rows.push_back(tally.layers[i].row(info.layers[i].name));
    for (std::size_t j = 0; j < info.layers[i].assets.size(); ++j) {
      rows.push_back(tally.assets[i][j].row("  " + info.layers[i].assets[j].name));
    }
    notes += drawing_text(info.layers[i]);
  }
  rows.push_back(tally.total.row("total"));
  return fmt::format("a layout over {}\n{}{}", axes.text(info.region), table(rows, {11, 8}), notes);
}

// A model's size and nodes, and what makes it slow to draw.

constexpr std::array<const char*, 3> kAlphaModes{"opaque", "masked", "blended"};

const char* alpha_of(const MaterialCost& material) {
  return kAlphaModes.at(static_cast<std::size_t>(material.alpha_mode));
}

std::array<std::size_t, 3> triangles_by_alpha(const ModelCost& cost) {
  std::array<std::size_t, 3> counts{};
  for (const MaterialCost& material : cost.materials) {
    counts.at(static_cast<std::size_t>(material.alpha_mode)) += material.triangles;
  }
  return counts;
}

Json share_json(const std::optional<double>& share) {
  return share ? Json(json_float(static_cast<float>(*share))) : Json();
}

Json model_json(const ModelCost& cost) {
  const auto& [low, high] = cost.bounds;
  Json json{{"kind", "model"},
            {"size", {high.x - low.x, high.y - low.y, high.z - low.z}},
            {"bounds", {{"min", {low.x, low.y, low.z}}, {"max", {high.x, high.y, high.z}}}},
            {"vertices", cost.vertices},
            {"triangles", cost.triangles}};
  for (std::size_t mode = 0; mode < kAlphaModes.size(); ++mode) {
    json[fmt::format("{}_triangles", kAlphaModes[mode])] = triangles_by_alpha(cost)[mode];
  }
  json.update({{"draw_calls", cost.draw_calls},
               {"transparent_share", share_json(cost.transparent_share)},
               {"wind", cost.has_wind},
               {"skinned", cost.skinned},
               {"decisions", Json::array()},
               {"nodes", Json::array()},
               {"materials", Json::array()}});
  for (const auto& [topic, choice, reason] : cost.decisions) {
    json["decisions"].push_back({{"topic", topic}, {"choice", choice}, {"reason", reason}});
  }
  for (const NodeCost& node : cost.nodes) {
    json["nodes"].push_back(
        {{"name", node.name}, {"triangles", node.triangles}, {"draw_calls", node.draw_calls}});
  }
  for (const MaterialCost& material : cost.materials) {
    json["materials"].push_back({{"name", material.name},
                                 {"alpha", alpha_of(material)},
                                 {"double_sided", material.double_sided},
                                 {"triangles", material.triangles},
                                 {"area", json_float(static_cast<float>(material.area))},
                                 {"transparent_share", share_json(material.transparent_share)}});
  }
  return json;
}

std::string model_text(const ModelCost& cost) {
  constexpr std::size_t kMostNodes = 40;
  const auto shown = [](const std::string& name) {
    return name.empty() ? "(unnamed)" : printable(name);
  };
  const auto& [low, high] = cost.bounds;
  const std::array<std::size_t, 3> by_alpha = triangles_by_alpha(cost);
  std::string text = fmt::format(
      "a {}model{}\n"
      "size         {:.4g} x {:.4g} x {:.4g}, from y = {:.4g}\n"
      "vertices     {}\n"
      "triangles    {} ({} opaque, {} masked, {} blended)\n"
      "draw calls   {}\n",
      cost.skinned ? "skinned " : "", cost.has_wind ? " with wind data" : "", high.x - low.x,
      high.y - low.y, high.z - low.z, low.y, cost.vertices, cost.triangles, by_alpha[0],
      by_alpha[1], by_alpha[2], cost.draw_calls);
  if (cost.transparent_share) {
    text += fmt::format("transparent  {:.1f}% of the masked and blended area is pure overdraw\n",
                        100 * *cost.transparent_share);
  }
  text += "\nwith no keys in a recipe\n";
  for (const auto& [topic, choice, reason] : cost.decisions) {
    text += fmt::format("{:<12} {}: {}\n", topic, printable(choice), printable(reason));
  }
  text += "\ntriangles  draw calls  node\n";
  for (const NodeCost& node :
       std::span(cost.nodes).first(std::min(cost.nodes.size(), kMostNodes))) {
    text += fmt::format("{:>9}  {:>10}  {}\n", node.triangles, node.draw_calls, shown(node.name));
  }
  if (cost.nodes.size() > kMostNodes) {
    text += fmt::format("and {} more, which --json lists\n", cost.nodes.size() - kMostNodes);
  }
  text += "\ntriangles  alpha    sides  transparent  material\n";
  for (const MaterialCost& material : cost.materials) {
    const auto& share = material.transparent_share;
    text += fmt::format("{:>9}  {:<7}  {:>5}  {:>11}  {}\n", material.triangles, alpha_of(material),
                        material.double_sided ? 2 : 1,
                        share ? fmt::format("{:.1f}%", 100 * *share) : "-", shown(material.name));
  }
  return text;
}

bool is_model_file(const Path& path) {
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return extension_of(path) == ".glb" || extension_of(path) == ".gltf" || magic == "glTF";
}

// A heightmap or a mask: its size, range, holes and scale.

Json with_range(Json json, const std::optional<Range>& range) {
  json["min"] = range ? Json(range->min) : Json();
  json["max"] = range ? Json(range->max) : Json();
  return json;
}

MapPoint raster_size(const RasterInfo& info) {
  return {info.sample_spacing->x * (info.columns - 1), info.sample_spacing->z * (info.rows - 1)};
}

Json raster_json(const RasterInfo& info, const Warnings& warnings) {
  Json json = with_range({{"kind", "raster"},
                          {"format", info.format},
                          {"columns", info.columns},
                          {"rows", info.rows},
                          {"sample_type", name_of(info.sample_type)}},
                         info.range);
  json.update({{"holes", info.holes}, {"channels", Json::array()}});
  for (const RasterChannel& channel : info.channels) {
    json["channels"].push_back(with_range({{"name", channel.name}}, channel.range));
  }
  if (info.sample_spacing) {
    json["sample_spacing"] = {info.sample_spacing->x, info.sample_spacing->z};
    json["size"] = {raster_size(info).x, raster_size(info).z};
  }
  if (info.heights) {
    json["heights"] = {info.heights->min, info.heights->max};
  }
  if (const auto& earth = info.georeference) {
    json["georeference"] = {{"crs", earth->crs},
                            {"east", earth->east},
                            {"east_step", earth->east_step},
                            {"north", earth->north},
                            {"north_step", earth->north_step}};
    if (earth->east_per_row != 0 || earth->north_per_column != 0) {
      json["georeference"].update(
          {{"east_per_row", earth->east_per_row}, {"north_per_column", earth->north_per_column}});
    }
  }
  json["decisions"] = info.decisions;
  json["warnings"] = warnings_json(warnings);
  return json;
}

std::string raster_text(const RasterInfo& info) {
  std::string text = fmt::format("{}, {} by {} samples of {}\n", info.format, info.columns,
                                 info.rows, name_of(info.sample_type));
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:<10} {}\n", printable(label), printable(value));
  };
  const auto range_text = [](const std::optional<Range>& range) {
    return range ? fmt::format("{:.7g} to {:.7g}", range->min, range->max) : "nothing but holes";
  };
  for (const RasterChannel& channel : info.channels) {
    line(channel.name == "grey" ? "stored" : channel.name, range_text(channel.range));
  }
  line("holes", std::to_string(info.holes));
  line("heights", info.heights ? range_text(info.heights) + " m"
                               : "not given; as a terrain, it needs \"height_range\"");
  if (const auto& spacing = info.sample_spacing) {
    line("spacing", fmt::format("{:.6g} by {:.6g} m", spacing->x, spacing->z));
    line("size", fmt::format("{:.7g} by {:.7g} m", raster_size(info).x, raster_size(info).z));
  } else {
    line("spacing", R"(not given; 1 m without "size" or "sample_spacing")");
  }
  if (const auto& earth = info.georeference) {
    line("starts at", fmt::format("east {:.10g}, north {:.10g}{}", earth->east, earth->north,
                                  earth->crs.empty() ? "" : " in " + info.crs_name));
  }
  for (const std::string& decision : info.decisions) {
    line("decided", decision);
  }
  return text;
}

// A recipe as Strew read it.

std::string recipe_text(const Recipe& recipe, const Axes& axes) {
  std::string text =
      fmt::format("a recipe over {}, with seed {}\nterrain: {}\n", axes.text(extent_of(recipe)),
                  recipe.seed, recipe.terrain.heights ? recipe_json(recipe.terrain) : "none");
  for (const auto& [name, surface] : recipe.surfaces) {
    text += fmt::format("surface {}: {}\n", printable(name), printable(surface.mesh));
  }
  for (const auto& [name, mask] : recipe.masks) {
    text += fmt::format("mask {}: {}\n", printable(name), recipe_json(mask));
  }
  text += fmt::format("shapes: {}\n", recipe.shapes.size());
  for (const Layer& layer : recipe.layers) {
    text += fmt::format("layer: {}\n", recipe_json(layer));
  }
  return text;
}

class InspectCommand final : public HeightmapHandler {
  void declare(OptionList& visit) override {
    visit("file", file_, {"The file to describe"}, {.use = Use::argument});
    declare_outside_files(visit);
    declare_heightmap(visit);
  }

  // The first kind that accepts the file has it: an instanced GLB is a layout.
  void run() override {
    refuse_builtin(file_);
    std::error_code failure;
    // A raster's name may be a pattern of tiles, and its loader reports one that is missing.
    if (!std::filesystem::exists(std::filesystem::status(file_, failure)) &&
        !is_raster_file(file_)) {
      throw Error(ErrorKind::input, path_text(file_), "cannot read it: " + failure.message(),
                  "check the path and its spelling");
    }
    const bool is_recipe = extension_of(file_) == ".json" || extension_of(file_) == ".jsonc";
    const auto show = is_world(file_)         ? &InspectCommand::show_world
                      : holds_layout(file_)   ? &InspectCommand::show_layout
                      : is_model_file(file_)  ? &InspectCommand::show_model
                      : is_recipe             ? &InspectCommand::show_recipe
                      : is_raster_file(file_) ? &InspectCommand::show_raster
                                              : nullptr;
    if (show == nullptr) {
      refuse_foreign_format(file_);
      throw Error(ErrorKind::input, path_text(file_), "it is of no kind that Strew reads",
                  "give a heightmap, a mask, a glTF model, a recipe, a layout or a world");
    }
    if (show != &InspectCommand::show_raster) {
      refuse_heightmap_flags(path_text(file_));
    }
    (this->*show)();
  }

  void show_named(const Json& json, const std::string& text) const {
    warn(warnings_);
    report(json, printable(path_text(file_)) + ": " + text);
  }

  void show_world() {
    const World world = read_world(file_);
    for (const WorldFile& file : world.assets) {
      verify_world_file(world, file);
    }
    for (const WorldCell& cell : world.cells) {
      for (const WorldFile& file : cell.files) {
        verify_world_file(world, file);
      }
    }
    report(world_json(world, axes_), world_text(world, axes_));
  }

  void show_layout() {
    const std::optional<LayoutParts> parts = open_layout_parts(file_, warnings_);
    const Layout layout = parts ? Layout{parts->info} : read_layout(file_, warnings_);
    LayoutTally tally(layout.info);
    tally.add(layout.instances);
    for (std::size_t part = 0; parts && part < parts->parts.size(); ++part) {
      tally.add(parts->read(part));
    }
    show_named(layout_json(layout.info, tally, axes_), layout_text(layout.info, tally, axes_));
  }

  void show_model() {
    const ModelCost cost = inspect_model(file_, allow_outside_files_, warnings_);
    show_named(model_json(cost), model_text(cost));
  }

  void show_recipe() {
    Recipe recipe;
    cancellably([&] { recipe = load_recipe(file_, {allow_outside_files_}, warnings_); });
    const SharedRaster& heights = recipe.terrain.heights;
    show_named(
        {{"kind", "recipe"},
         {"region", axes_.json(extent_of(recipe))},
         {"terrain_samples", heights ? std::int64_t{heights->columns()} * heights->rows() : 0},
         {"recipe", Json::parse(recipe_json(recipe))}},
        recipe_text(recipe, axes_));
  }

  void show_raster() {
    const RasterInfo info = inspect_raster(terrain_at(file_).file, {}, warnings_);
    warn(warnings_);
    report(raster_json(info, warnings_), raster_text(info));
  }

  Path file_;
  Warnings warnings_;
};

}  // namespace

void add_inspect_commands(Registry& registry) {
  add<InspectCommand>(registry, "inspect",
                      "Describe a heightmap, a mask, a model, a recipe, a layout or a world");
}

}  // namespace strew::command
