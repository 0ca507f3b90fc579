// A layout's instances and clusters, by layer and asset.

#include <fmt/core.h>

#include <algorithm>

#include "console.hpp"
#include "coordinates.hpp"
#include "inspect/inspect.hpp"
#include "io/text/json_writer.hpp"
#include "strew/io/layouts.hpp"

namespace strew::cli::layout_inspector {
namespace {

struct Count {
  std::size_t instances = 0, clusters = 0;
};

struct Counts {
  Count total;
  std::vector<Count> layers;
  std::vector<std::vector<Count>> assets;  // By layer.
};

Counts count(const Layout& layout) {
  Counts counts;
  for (const LayerInfo& layer : layout.info.layers) {
    counts.layers.emplace_back();
    counts.assets.emplace_back(layer.assets.size());
  }
  for (const Cluster& cluster : layout.instances.clusters) {
    for (Count* sum : {&counts.total, &counts.layers[cluster.layer],
                       &counts.assets[cluster.layer][cluster.asset]}) {
      sum->instances += cluster.count;
      ++sum->clusters;
    }
  }
  return counts;
}

JsonWriter& write_count(JsonWriter& json, const Count& sum) {
  return json.member("instances", sum.instances).member("clusters", sum.clusters);
}

void write_drawing(JsonWriter& json, const AssetInfo& asset) {
  json.key("lods").begin_array();
  for (const LodInfo& lod : asset.lods) {
    json.begin_object().member("mesh", lod.mesh).member("distance", lod.distance).end_object();
  }
  json.end_array().member("lightmap_resolution", asset.lightmap_resolution);
}

void print_drawing(const LayerInfo& layer) {
  if (layer.gameplay) {
    fmt::print("affects gameplay: {}\n", printable(layer.name));
  }
  if (layer.runtime) {
    fmt::print("placed at run time: {}\n", printable(layer.name));
  }
  for (const AssetInfo& asset : layer.assets) {
    const std::string name = printable(layer.name + "/" + asset.name);
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      fmt::print("LOD {} of {}: {} from {:g} m\n", i + 1, name, printable(asset.lods[i].mesh),
                 asset.lods[i].distance);
    }
    if (asset.lightmap_resolution > 0) {
      fmt::print("light map of {}: tiles of {} texels\n", name, asset.lightmap_resolution);
    }
  }
}

void print_json(const LayoutInfo& info, const Counts& counts, const Coordinates& coordinates) {
  JsonWriter json(JsonWriter::Spacing::indented);
  write_count(json.begin_object().member("kind", "layout"), counts.total);
  coordinates.write(json, "region", info.region);
  if (info.georeference) {
    json.member("crs", info.georeference->crs);
  }
  json.key("attributes").begin_array();
  for (const AttributeInfo& attribute : info.attributes) {
    json.value(attribute.name);
  }
  json.end_array().key("layers").begin_array();
  for (std::size_t i = 0; i < info.layers.size(); ++i) {
    const LayerInfo& layer = info.layers[i];
    write_count(json.begin_object().member("name", layer.name), counts.layers[i]);
    json.member("runtime", layer.runtime).member("gameplay", layer.gameplay);
    json.member("fingerprint", std::to_string(layer.fingerprint)).key("assets").begin_array();
    for (std::size_t j = 0; j < layer.assets.size(); ++j) {
      json.begin_object().member("name", layer.assets[j].name).member("mesh", layer.assets[j].mesh);
      write_drawing(json, layer.assets[j]);
      write_count(json, counts.assets[i][j]).end_object();
    }
    json.end_array().end_object();
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

void print_table(const LayoutInfo& info, const Counts& counts) {
  std::vector<std::pair<std::string, Count>> rows;
  for (std::size_t i = 0; i < info.layers.size(); ++i) {
    rows.emplace_back(printable(info.layers[i].name), counts.layers[i]);
    for (std::size_t j = 0; j < info.layers[i].assets.size(); ++j) {
      rows.emplace_back("  " + printable(info.layers[i].assets[j].name), counts.assets[i][j]);
    }
  }
  rows.emplace_back("total", counts.total);
  const std::string_view heading = "layer, asset";
  std::size_t width = heading.size();
  for (const auto& row : rows) {
    width = std::max(width, row.first.size());
  }
  fmt::print("{:{}}  {:>11}  {:>8}\n", heading, width, "instances", "clusters");
  for (const auto& [name, sum] : rows) {
    fmt::print("{:{}}  {:>11}  {:>8}\n", name, width, sum.instances, sum.clusters);
  }
  for (const AttributeInfo& attribute : info.attributes) {
    fmt::print("attribute: {} ({})\n", printable(attribute.name), attribute.components);
  }
  std::for_each(info.layers.begin(), info.layers.end(), print_drawing);
}

void print(const std::filesystem::path& path, const Arguments& arguments) {
  Warnings warnings;
  const Layout layout = read_layout(path, warnings);
  print_warnings(warnings);
  if (arguments.has("--json")) {
    print_json(layout.info, count(layout), Coordinates(arguments));
    return;
  }

  fmt::print("{}: a layout over {}\n", printable(to_text(path)),
             Coordinates(arguments).text(layout.info.region));
  print_table(layout.info, count(layout));
}

const InspectorRegistration registration({FileKind::layout, holds_layout, print});

}  // namespace
}  // namespace strew::cli::layout_inspector
