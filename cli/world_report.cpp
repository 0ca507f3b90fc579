#include "world_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"

namespace strew::cli {
namespace {

struct Count {
  std::string name;
  std::uint64_t instances = 0, cells = 0;
};

struct Totals {
  std::vector<Count> layers;
  Count all{"total"};
  std::uint64_t clusters = 0, bytes = 0;
};

Totals totals_of(const World& world) {
  Totals totals;
  const auto add_files = [&](const std::vector<WorldFile>& files) {
    for (const WorldFile& file : files) {
      totals.bytes += file.bytes;
    }
  };
  add_files(world.assets);
  for (const LayerInfo& layer : world.info.layers) {
    totals.layers.push_back({layer.name});
  }
  for (const WorldCell& cell : world.cells) {
    for (std::size_t layer = 0; layer < cell.layers.size(); ++layer) {
      totals.layers[layer].instances += cell.layers[layer];
      totals.layers[layer].cells += cell.layers[layer] > 0 ? 1 : 0;
    }
    totals.all.instances += cell.instances;
    totals.clusters += cell.clusters;
    add_files(cell.files);
  }
  totals.all.cells = world.cells.size();
  return totals;
}

// Leaves the object open.
JsonWriter world_json(const World& world, const Coordinates& coordinates) {
  const Totals totals = totals_of(world);

  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("kind", "world").member("folder", to_text(world.folder));
  json.member("format", world.format).member("cell_size", world.cell_size);
  if (world.shard) {
    json.member("shard", world.shard->index).member("shards", world.shard->count);
  }
  coordinates.write(json, "region", world.info.region);
  json.member("cells", totals.all.cells).member("instances", totals.all.instances);
  json.member("clusters", totals.clusters).member("bytes", totals.bytes);
  json.key("layers").begin_array();
  for (const Count& layer : totals.layers) {
    json.begin_object().member("name", layer.name).member("instances", layer.instances);
    json.member("cells", layer.cells).end_object();
  }
  json.end_array();
  return json;
}

void print_table(const World& world, const Coordinates& coordinates) {
  Totals totals = totals_of(world);

  fmt::print("{}: {} over {}, in {} m .{} cells, {:.1f} MB\n",
             printable(to_text(world.folder.empty() ? "." : world.folder)),
             world.shard
                 ? fmt::format("shard {}/{} of a world", world.shard->index, world.shard->count)
                 : "a world",
             coordinates.text(world.info.region), world.cell_size, world.format,
             static_cast<double>(totals.bytes) / 1e6);
  totals.layers.push_back(totals.all);
  std::size_t width = 0;
  for (Count& row : totals.layers) {
    row.name = printable(row.name);
    width = std::max(width, row.name.size());
  }
  fmt::print("{:{}}  {:>11}  {:>7}\n", "layer", width, "instances", "cells");
  for (const Count& row : totals.layers) {
    fmt::print("{:{}}  {:>11}  {:>7}\n", row.name, width, row.instances, row.cells);
  }
}

}  // namespace

void print_world(const World& world, const Arguments& arguments) {
  if (arguments.has("--json")) {
    fmt::print("{}\n", world_json(world, Coordinates(arguments)).end_object().text());
  } else {
    print_table(world, Coordinates(arguments));
  }
}

void print_build(const BuildReport& report, const Arguments& arguments) {
  print_warnings(report.warnings);
  if (arguments.has("--json")) {
    JsonWriter json = world_json(report.world, Coordinates(arguments));
    json.member("cells_covered", report.cells_covered)
        .member("cells_computed", report.cells_computed);
    json.member("files_written", report.files_written)
        .member("files_removed", report.files_removed);
    fmt::print("{}\n", json.end_object().text());
    return;
  }
  print_table(report.world, Coordinates(arguments));
  fmt::print("cells: {} of {} computed; files: {} written, {} removed\n", report.cells_computed,
             report.cells_covered, report.files_written, report.files_removed);
}

}  // namespace strew::cli
