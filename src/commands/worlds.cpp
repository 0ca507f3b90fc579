// build, merge and diff.

#include <fmt/core.h>

#include <array>
#include <chrono>

#include "commands/recipes.hpp"
#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::command {
namespace {

constexpr const char* kDropEdits =
    "Go on though the world was built with edits that are no longer read";

struct WorldTotals {
  explicit WorldTotals(const World& world) : layers(world.info.layers.size()) {
    for (const WorldFile& file : world.assets) {
      bytes += file.bytes;
    }
    for (const WorldCell& cell : world.cells) {
      for (std::size_t i = 0; i < cell.layers.size(); ++i) {
        layers[i].instances += cell.layers[i];
        layers[i].cells += cell.layers[i] > 0 ? 1 : 0;
      }
      instances += cell.instances;
      clusters += cell.clusters;
      for (const WorldFile& file : cell.files) {
        bytes += file.bytes;
      }
    }
  }

  struct OfLayer {
    std::uint64_t instances = 0, cells = 0;
  };
  std::vector<OfLayer> layers;
  std::uint64_t instances = 0, clusters = 0, bytes = 0;
};

Json build_json(const BuildReport& built, const Axes& axes) {
  Json json = world_json(built.world, axes);
  json.update({{"cells_covered", built.cells_covered},
               {"cells_computed", built.cells_computed},
               {"files_written", built.files_written},
               {"files_removed", built.files_removed}});
  return json;
}

std::string build_text(const BuildReport& built, const Axes& axes) {
  return world_text(built.world, axes) +
         fmt::format("cells: {} of {} computed; files: {} written, {} removed\n",
                     built.cells_computed, built.cells_covered, built.files_written,
                     built.files_removed);
}

class BuildCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("output", output_, {"The world's folder"}, {"DIR", Use::required});
    visit("cell", options_.cell_size,
          {"The side of a cell, in whole metres", "the world's, or 256", {.least = 1}}, {"METRES"});
    visit("format", options_.format,
          {"The cells' format: glb, gltf, strew, csv, usda or tscn", "the world's, or glb"});
    visit("shard", shard_, {"Only share I, from 0, of N; strew merge joins them"},
          {.placeholder = "I/N", .separators = "/"});
    visit("ignore_cache", options_.ignore_cache, {"Read every input and compute every cell again"});
    visit("drop_edits", options_.drop_edits, {kDropEdits});
  }

  void run() override {
    if (shard_) {
      options_.shard = Shard{(*shard_)[0], (*shard_)[1]};
    }
    if (auto& format = options_.format) {
      format = lower_case(*format).substr(format->starts_with('.') ? 1 : 0);
    }
    if (axes_.space != Space::gltf && options_.format == "csv") {
      refuse("--space", "a world's cells are always in Strew's own space",
             "leave it out, or write one table with `strew scatter`");
    }
    if (!host_->scene) {
      options_.files = {is_raster_file(recipe_) ? Path() : recipe_.parent_path(),
                        std::chrono::system_clock::now()};
    }
    options_.control = control_;
    check_build_options(options_);
    const BuildReport built = build_world(load_scene(output_), output_, options_);
    warn(built.warnings);
    report(build_json(built, axes_), build_text(built, axes_));
  }

  Path output_;
  BuildOptions options_;
  std::optional<std::array<int, 2>> shard_;
};

class MergeCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("shards", shards_, {"Every shard's folder, in any order"},
          {"DIR", Use::optional_argument});
    visit("output", output_, {"The world's folder"}, {"DIR", Use::required});
    visit("drop_edits", drop_edits_, {kDropEdits});
    declare_space(visit);
  }

  void run() override {
    poll();
    const BuildReport built = merge_shards(shards_, output_, control_, drop_edits_);
    warn(built.warnings);
    report(build_json(built, axes_), build_text(built, axes_));
  }

  std::vector<Path> shards_;
  Path output_;
  bool drop_edits_ = false;
};

const char* change_name(Change change) {
  return std::array{"added", "removed", "moved", "changed"}.at(static_cast<std::size_t>(change));
}

Json with_counts(Json json, const ChangeCounts& counts) {
  json.update({{"added", counts.added},
               {"removed", counts.removed},
               {"moved", counts.moved},
               {"changed", counts.changed}});
  return json;
}

Json diff_json(const Diff& found, const Axes& axes) {
  Json json = with_counts({{"same", found.counts.total() == 0}}, found.counts);
  json.update({{"unchanged", found.unchanged},
               {"cell_size", found.cell_size},
               {"layers", Json::array()},
               {"cells", Json::array()},
               {"instances", Json::array()}});
  for (const LayerDiff& layer : found.layers) {
    json["layers"].emplace_back(with_counts({{"name", layer.name}}, layer.counts))["unchanged"] =
        layer.unchanged;
  }
  for (const CellDiff& cell : found.cells) {
    Json& item =
        json["cells"].emplace_back(with_counts({{"x", cell.x}, {"z", cell.z}}, cell.counts));
    item["layers"] = Json::object();
    for (std::size_t i = 0; i < cell.layers.size(); ++i) {
      if (cell.layers[i].total() > 0) {
        item["layers"][found.layers[i].name] = with_counts(Json::object(), cell.layers[i]);
      }
    }
  }
  for (const InstanceDiff& one : found.instances) {
    Json& item = json["instances"].emplace_back(
        Json{{"change", change_name(one.change)}, {"layer", found.layers[one.layer].name}});
    if (one.id) {
      item["id"] = std::to_string(*one.id);
    }
    for (const auto& [key, at] : {std::pair("before", one.before), std::pair("after", one.after)}) {
      if (at) {
        item[key] = axes.json(*at);
      }
    }
  }
  return json;
}

Names counts_row(const std::string& name, const ChangeCounts& counts) {
  return {name, std::to_string(counts.added), std::to_string(counts.removed),
          std::to_string(counts.moved), std::to_string(counts.changed)};
}

std::string diff_text(Diff found, const Axes& axes) {
  constexpr std::size_t kMostCells = 40;
  if (found.counts.total() == 0) {
    return fmt::format("no differences in {} instances\n", found.unchanged);
  }
  std::vector<Names> layers{{"layer       ", "added", "removed", "moved", "changed", "unchanged"}};
  found.layers.push_back({"total", found.counts, found.unchanged});
  for (const LayerDiff& layer : found.layers) {
    layers.emplace_back(counts_row(layer.name, layer.counts))
        .push_back(std::to_string(layer.unchanged));
  }
  std::stable_sort(found.cells.begin(), found.cells.end(), [](const auto& a, const auto& b) {
    return a.counts.total() > b.counts.total();
  });
  std::vector<Names> cells{{fmt::format("{:12}", fmt::format("{} m cell", found.cell_size)),
                            "added", "removed", "moved", "changed"}};
  for (const CellDiff& cell :
       std::span(found.cells).first(std::min(found.cells.size(), kMostCells))) {
    cells.push_back(counts_row(fmt::format("{},{}", cell.x, cell.z), cell.counts));
  }
  std::string text = table(layers, {9, 9, 9, 9, 11}) + "\n" + table(cells, {9, 9, 9, 9});
  if (found.cells.size() > kMostCells) {
    text += fmt::format("and {} more; --json gives all\n", found.cells.size() - kMostCells);
  }
  const auto place = [&](const Point& position) {
    const Point at = axes.shown(position);
    return fmt::format("{:.3f},{:.3f},{:.3f}", at.x, at.y, at.z);
  };
  text += found.instances.empty() ? "" : "\n";
  for (const InstanceDiff& one : found.instances) {
    text += fmt::format(
        "{:7}  {}{}  {}\n", change_name(one.change), printable(found.layers[one.layer].name),
        one.id ? fmt::format(" {}", *one.id) : "",
        one.change == Change::moved ? "from " + place(*one.before) + " to " + place(*one.after)
                                    : "at " + place(one.after ? *one.after : *one.before));
  }
  return text;
}

class DiffCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("before", before_, {"A layout or a world"}, {"PATH", Use::argument});
    visit("after", after_, {"Another layout or world"}, {"PATH", Use::argument});
    visit("output", output_, {"Draw the differences on a map"}, {"MAP.png"});
    visit("width", width_, {"The map's width", "", between(kLeastPreviewWidth, kMostPreviewWidth)},
          {.placeholder = "PIXELS", .needs = {"output"}});
    visit("region", options_.picture_region, {"Draw only this part of the map"},
          {.needs = {"output"}});
    visit("cell", options_.cell_size,
          {"Count in cells of this side", "the world's, or 256", between(1, 1e6)}, {"METRES"});
    visit("by_place", options_.by_place,
          {"Match instances by their x and z, for glTF files without ids"});
    visit("list", options_.list,
          {"List up to this many instances that differ", "", between(0, 1e9)});
    declare_space(visit);
  }

  void run() override {
    if (!output_.empty()) {
      require_png(output_, "the picture");
      options_.picture_width = width_;
    }
    options_.picture_region = axes_.region(options_.picture_region);
    options_.control = control_;
    poll();
    Diff found = diff(before_, after_, options_);
    warn(found.warnings);
    if (options_.picture_width) {
      write_image(output_, found.picture, {.srgb = true});
    }
    outcome_ = found.counts.total() == 0 ? Outcome::done : Outcome::finding;
    if (host_->json) {
      report(diff_json(found, axes_), "");
    } else {
      host_->print(diff_text(std::move(found), axes_));
    }
  }

  Path before_, after_, output_;
  int width_ = 1280;
  DiffOptions options_;
};

}  // namespace

Json world_json(const World& world, const Axes& axes) {
  const WorldTotals totals(world);
  Json json{{"kind", "world"},
            {"folder", path_text(world.folder)},
            {"format", world.format},
            {"cell_size", world.cell_size}};
  if (world.seed) {
    json["seed"] = std::to_string(*world.seed);
  }
  if (world.shard) {
    json.update({{"shard", world.shard->index}, {"shards", world.shard->count}});
  }
  json.update({{"region", axes.json(world.info.region)},
               {"cells", world.cells.size()},
               {"instances", totals.instances},
               {"clusters", totals.clusters},
               {"bytes", totals.bytes},
               {"layers", Json::array()}});
  for (std::size_t i = 0; i < totals.layers.size(); ++i) {
    json["layers"].push_back({{"name", world.info.layers[i].name},
                              {"instances", totals.layers[i].instances},
                              {"cells", totals.layers[i].cells}});
  }
  return json;
}

std::string world_text(const World& world, const Axes& axes) {
  const WorldTotals totals(world);
  std::vector<Names> rows{{"layer", "instances", "cells"}};
  for (std::size_t i = 0; i < totals.layers.size(); ++i) {
    rows.push_back({world.info.layers[i].name, std::to_string(totals.layers[i].instances),
                    std::to_string(totals.layers[i].cells)});
  }
  rows.push_back({"total", std::to_string(totals.instances), std::to_string(world.cells.size())});
  const std::string what =
      world.shard ? fmt::format("shard {}/{} of a world", world.shard->index, world.shard->count)
                  : "a world";
  const std::string seed =
      world.seed != world.recipe_seed ? fmt::format(" with seed {}", *world.seed) : "";
  return fmt::format("{}: {} over {}, in {} m .{} cells, {:.1f} MB\n{}",
                     printable(path_text(world.folder.empty() ? "." : world.folder)), what + seed,
                     axes.text(world.info.region), world.cell_size, world.format,
                     static_cast<double>(totals.bytes) / 1e6, table(rows, {11, 7}));
}

void add_world_commands(Registry& registry) {
  add<BuildCommand>(registry, "build",
                    "Write a recipe as a folder of cells, or bring such a folder up to date");
  add<MergeCommand>(registry, "merge", "Join the folders of strew build --shard into one world");
  add<DiffCommand>(registry, "diff",
                   "Compare two layouts or worlds by id; the status is 1 if they differ");
}

}  // namespace strew::command
