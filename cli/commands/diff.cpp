// strew diff: what differs between two layouts or worlds.

#include "strew/io/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/io/preview.hpp"
#include "strew/io/rasters.hpp"

namespace strew::cli::diff_command {
namespace {

constexpr int kUsualWidth = 1280;
constexpr std::size_t kCellsInText = 40;

std::string_view name_of(Change change) {
  return std::array{"added", "removed", "moved", "changed"}[static_cast<std::size_t>(change)];
}

JsonWriter& write_counts(JsonWriter& json, const ChangeCounts& counts) {
  json.member("added", counts.added).member("removed", counts.removed);
  return json.member("moved", counts.moved).member("changed", counts.changed);
}

std::string cell_json(const Diff& diff, const CellDiff& cell) {
  JsonWriter json;
  write_counts(json.begin_object().member("x", cell.x).member("z", cell.z), cell.counts);
  json.key("layers").begin_object();
  for (std::size_t layer = 0; layer < cell.layers.size(); ++layer) {
    if (cell.layers[layer].total() > 0) {
      write_counts(json.key(diff.layers[layer].name).begin_object(), cell.layers[layer]);
      json.end_object();
    }
  }
  return json.end_object().end_object().text();
}

std::string instance_json(const Diff& diff, const InstanceDiff& one) {
  JsonWriter json;
  json.begin_object().member("change", name_of(one.change));
  json.member("layer", diff.layers[one.layer].name);
  if (one.id) {
    json.member("id", std::to_string(*one.id));
  }
  for (const auto& [key, at] : {std::pair("before", one.before), std::pair("after", one.after)}) {
    if (at) {
      json.key(key).numbers({at->x, at->y, at->z});
    }
  }
  return json.end_object().text();
}

void print_json(const Diff& diff) {
  JsonWriter json(JsonWriter::Spacing::indented);
  write_counts(json.begin_object().member("same", diff.counts.total() == 0), diff.counts);
  json.member("unchanged", diff.unchanged).member("cell_size", diff.cell_size);
  json.key("layers").begin_array();
  for (const LayerDiff& layer : diff.layers) {
    write_counts(json.begin_object().member("name", layer.name), layer.counts);
    json.member("unchanged", layer.unchanged).end_object();
  }
  json.end_array().key("cells").begin_array();
  for (const CellDiff& cell : diff.cells) {
    json.raw(cell_json(diff, cell));
  }
  json.end_array().key("instances").begin_array();
  for (const InstanceDiff& one : diff.instances) {
    json.raw(instance_json(diff, one));
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

void print_instances(const Diff& diff) {
  const auto place = [](const Point& at) {
    return fmt::format("{:.3f},{:.3f},{:.3f}", at.x, at.y, at.z);
  };
  for (const InstanceDiff& one : diff.instances) {
    const std::string where = one.change == Change::moved
                                  ? "from " + place(*one.before) + " to " + place(*one.after)
                                  : "at " + place(one.after ? *one.after : *one.before);
    fmt::print("{}{:7}  {}{}  {}\n", &one == diff.instances.data() ? "\n" : "", name_of(one.change),
               printable(diff.layers[one.layer].name), one.id ? fmt::format(" {}", *one.id) : "",
               where);
  }
}

void print_text(const Diff& diff) {
  if (diff.counts.total() == 0) {
    fmt::print("no differences in {} instances\n", diff.unchanged);
    return;
  }
  std::size_t width = 12;
  for (const LayerDiff& layer : diff.layers) {
    width = std::max(width, printable(layer.name).size());
  }
  const auto row = [&](const std::string& name, const ChangeCounts& counts) {
    return fmt::format("{:{}}  {:>9}  {:>9}  {:>9}  {:>9}", printable(name), width, counts.added,
                       counts.removed, counts.moved, counts.changed);
  };
  const char* heading = "      added    removed      moved    changed";
  fmt::print("{:{}}{}    unchanged\n", "layer", width, heading);
  for (const LayerDiff& layer : diff.layers) {
    fmt::print("{}  {:>11}\n", row(layer.name, layer.counts), layer.unchanged);
  }
  fmt::print("{}  {:>11}\n\n", row("total", diff.counts), diff.unchanged);

  std::vector<CellDiff> cells = diff.cells;
  std::stable_sort(cells.begin(), cells.end(), [](const CellDiff& a, const CellDiff& b) {
    return a.counts.total() > b.counts.total();
  });
  cells.resize(std::min(cells.size(), kCellsInText));
  fmt::print("{:{}}{}\n", fmt::format("{} m cell", diff.cell_size), width, heading);
  for (const CellDiff& cell : cells) {
    fmt::print("{}\n", row(fmt::format("{},{}", cell.x, cell.z), cell.counts));
  }
  if (cells.size() < diff.cells.size()) {
    fmt::print("and {} more; --json gives all\n", diff.cells.size() - cells.size());
  }
  print_instances(diff);
}

void check_picture_options(const Arguments& arguments) {
  if (!arguments.has("--output")) {
    for (const char* option : {"--width", "--region"}) {
      if (arguments.has(option)) {
        throw Error(ErrorKind::usage, option, "it goes with a picture", "add -o MAP.png");
      }
    }
  } else if (lower_extension(arguments.path("--output")) != ".png") {
    throw Error(ErrorKind::usage, arguments.text("--output"), "the picture is a PNG",
                "end its name with .png; text and JSON go to stdout");
  }
}

int run(const Arguments& arguments) {
  check_picture_options(arguments);
  const Coordinates coordinates(arguments);
  Job job("comparing", arguments);
  DiffOptions options{.cell_size = arguments.whole("--cell", 1, 1'000'000),
                      .by_place = arguments.has("--by-place"),
                      .list = arguments.whole("--list", 0, 1'000'000'000).value_or(0),
                      .picture_region = region_from(arguments),
                      .control = job.control()};
  if (arguments.has("--output")) {
    options.picture_width =
        arguments.whole("--width", kLeastPreviewWidth, kMostPreviewWidth).value_or(kUsualWidth);
  }
  Diff found = diff(arguments.path("A"), arguments.path("B"), options);
  job.clear();
  print_warnings(found.warnings);
  if (options.picture_width) {
    write_image(arguments.path("--output"), found.picture, {.srgb = true});
  }
  for (InstanceDiff& one : found.instances) {
    for (std::optional<Point>* at : {&one.before, &one.after}) {
      if (*at) {
        *at = coordinates.shown(**at);
      }
    }
  }
  (arguments.has("--json") ? print_json : print_text)(found);
  return found.counts.total() == 0 ? kDone : kFinding;
}

const Registration registration(
    {"diff",
     "Compare two layouts or worlds by id; the status is 1 if they differ",
     {
         {"A", "PATH", "A layout or a world, before", Use::required},
         {"B", "PATH", "A layout or a world, after", Use::required},
         {"-o,--output", "MAP.png", "Draw the differences on a map"},
         {"--width", "PIXELS", "The map's width (default 1280)"},
         {"--region", "X0,Z0,X1,Z1", "Draw only this part of the map"},
         {"--cell", "METRES", "Count in cells of this side (default: the world's, or 256)"},
         {"--by-place", "", "Match instances by their x and z, for glTF files without ids"},
         {"--list", "N", "List up to this many instances that differ"},
         {"--json", "", "Print JSON"},
         space_option(),
         threads_option(),
     },
     run});

}  // namespace
}  // namespace strew::cli::diff_command
