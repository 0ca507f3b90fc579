// strew select: lists ids, for strew edit.

#include <fmt/core.h>

#include <set>
#include <utility>

#include "console.hpp"
#include "coordinates.hpp"
#include "edit_options.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"

namespace strew::cli::select_command {
namespace {

// `prefix` is "--" or "--subtract-".
std::vector<Picker> pickers_from(const Arguments& arguments, const std::string& prefix) {
  const Coordinates coordinates(arguments);
  std::vector<Picker> pickers;
  for (const std::string& text : arguments.texts(prefix + "nearest")) {
    const std::vector<double> point = parse_numbers(prefix + "nearest", text, 2, 2);
    pickers.emplace_back(coordinates.map_point(point[0], point[1]));
  }
  for (const std::string& text : arguments.texts(prefix + "at")) {
    pickers.emplace_back(brush_at(arguments, prefix + "at", text));
  }
  for (const std::string& text : arguments.texts(prefix + "region")) {
    pickers.emplace_back(coordinates.region(prefix + "region", text));
  }
  return pickers;
}

Selection selection_from(const Arguments& arguments) {
  Selection selection{arguments.texts("--layer"), arguments.texts("--asset"),
                      pickers_from(arguments, "--"), pickers_from(arguments, "--subtract-")};
  if (arguments.has("--path")) {
    selection.add.emplace_back(brush_along_path(arguments));
  }

  if (arguments.has("--radius") && !arguments.has("--at") && !arguments.has("--path") &&
      !arguments.has("--subtract-at")) {
    throw Error(ErrorKind::usage, "--radius", "there is no brush", "give --at or --path");
  }
  return selection;
}

// Prints each id as it comes, and once.
class Printer {
 public:
  Printer(const Arguments& arguments, std::string only_layer)
      : coordinates_(arguments),
        json_(arguments.has("--json")),
        only_layer_(std::move(only_layer)) {
    for (const std::string& file : arguments.texts("--subtract")) {
      for (const ListedId& listed : read_ids(file)) {
        skipped_.emplace(listed.id, listed.layer);
      }
    }
    for (const std::string& file : arguments.texts("--add")) {
      const std::vector<ListedId> listed = read_ids(file);
      added_.insert(added_.end(), listed.begin(), listed.end());
    }
  }

  void begin() {
    fmt::print("{}", json_ ? "{\"instances\": [" : "");
    for (const ListedId& listed : added_) {
      print({.layer = listed.layer.empty() ? only_layer_ : listed.layer, .id = listed.id});
      skipped_.emplace(listed.id, listed.layer);
    }
  }

  void print(const Instance& one) {
    if (skipped_.contains({one.id, ""}) || skipped_.contains({one.id, one.layer})) {
      return;
    }
    if (json_) {
      JsonWriter json;
      json.begin_object().member("layer", one.layer).member("id", std::to_string(one.id));
      if (!one.asset.empty()) {
        json.member("asset", one.asset);
        coordinates_.write(json, "position", one.position);
      }
      fmt::print("{}\n  {}", count_ > 0 ? "," : "", json.end_object().text());
    } else {
      const bool bare = one.layer == only_layer_;
      fmt::print("{}{}{}\n", one.id, bare ? "" : "\t", bare ? "" : printable(one.layer));
    }
    ++count_;
  }

  void finish() const {
    if (json_) {
      fmt::print("\n], \"count\": {}}}\n", count_);
    }
    if (count_ == 0) {
      print_warnings(
          {{"strew select", "nothing is selected", "`strew preview` shows what is there"}});
    }
  }

 private:
  Coordinates coordinates_;
  bool json_;
  std::string only_layer_;  // Empty if ids may be of several.
  std::vector<ListedId> added_;
  std::set<std::pair<std::uint64_t, std::string>> skipped_;
  std::uint64_t count_ = 0;
};

int run(const Arguments& arguments) {
  const Selection selection = selection_from(arguments);
  Job job("selecting", arguments);
  const Scene scene(recipe_from(arguments), job.control());
  job.clear();
  print_warnings(scene.warnings());
  const std::vector<LayerInfo>& layers = scene.info().layers;
  Printer printer(arguments, selection.layers.size() == 1 ? selection.layers[0]
                             : layers.size() == 1         ? layers[0].name
                                                          : "");
  // Nothing is printed until the selection is known to be sound.
  bool begun = false;
  const auto begin = [&] {
    if (!std::exchange(begun, true)) {
      printer.begin();
    }
  };
  // A list with no place or asset beside it stands alone.
  if (!arguments.has("--add") || !selection.add.empty() || !selection.assets.empty() ||
      !selection.subtract.empty()) {
    select_instances(
        scene, selection,
        [&](const Instance& instance) {
          job.clear();
          begin();
          printer.print(instance);
        },
        job.control());
  }
  job.clear();
  begin();
  printer.finish();
  return kDone;
}

const Registration registration(
    {"select", "List the ids of instances, by place, layer or asset",
     with_recipe_options(with_brush_options({
         {"--layer", "NAME", "Only this layer; may be repeated", Use::repeated},
         {"--asset", "NAME", "Only this asset; may be repeated", Use::repeated},
         {"--nearest", "X,Z", "Add the instance nearest to a point", Use::repeated},
         {"--at", "X,Z", "Add those under a brush; X,Y,Z makes it a sphere", Use::repeated},
         {"--region", "X0,Z0,X1,Z1", "Add those in a rectangle", Use::repeated},
         {"--add", "FILE", "Add an earlier selection; - is standard input", Use::repeated},
         {"--subtract-nearest", "X,Z", "Leave out the instance nearest to a point", Use::repeated},
         {"--subtract-at", "X,Z", "Leave out those under a brush", Use::repeated},
         {"--subtract-region", "X0,Z0,X1,Z1", "Leave out those in a rectangle", Use::repeated},
         {"--subtract", "FILE", "Leave out an earlier selection", Use::repeated},
         {"--json", "", "Print them as JSON, with assets and positions"},
         threads_option(),
         max_instances_option(),
     })),
     run});

}  // namespace
}  // namespace strew::cli::select_command
