// strew edit: moves, pins, adds and deletes single instances, or changes an asset throughout.

#include <algorithm>

#include "console.hpp"
#include "coordinates.hpp"
#include "edit_options.hpp"

namespace strew::cli::edit_command {
namespace {

using Names = std::vector<std::string>;

const Names kTransforms{"--move", "--rotate", "--scale", "--snap", "--pin"};

// The option `chosen` rules out every one of `others`.
void refuse_beside(const Arguments& arguments, const std::string& chosen, const Names& others) {
  for (const std::string& other : others) {
    if (other != chosen && arguments.has(other)) {
      throw Error(ErrorKind::usage, other, "it does not go with " + chosen,
                  "leave one out, or make two edits");
    }
  }
}

std::vector<double> one_or_three(const Arguments& arguments, const std::string& name) {
  std::vector<double> numbers = arguments.numbers(name, 1, 3);
  if (numbers.size() == 2) {
    throw Error(ErrorKind::usage, name, "it has two numbers", "give one, or three as X,Y,Z");
  }
  return numbers;
}

HandEdit hand_edit_from(const Arguments& arguments) {
  const Coordinates coordinates(arguments);
  HandEdit how{.snap = arguments.has("--snap"), .duplicate = arguments.has("--duplicate")};
  if (arguments.has("--move")) {
    how.move = coordinates.point(arguments.numbers("--move", 3, 3));
  }
  if (arguments.has("--rotate")) {
    how.rotate = coordinates.turn(one_or_three(arguments, "--rotate"));
  }
  if (arguments.has("--scale")) {
    how.scale = coordinates.scale(one_or_three(arguments, "--scale"));
  }
  return how;
}

// Read before the log is held, since `strew select` may still be writing them.
std::vector<std::uint64_t> ids_from(const Arguments& arguments) {
  std::vector<std::uint64_t> ids;
  std::size_t others = 0;
  for (const std::string& word : arguments.has("--id") ? arguments.texts("--id") : Names{"-"}) {
    for (const ListedId& listed : word == "-" ? read_ids(word) : parse_ids(word, "--id")) {
      if (listed.layer.empty() || listed.layer == arguments.text("--layer")) {
        ids.push_back(listed.id);
      } else {
        ++others;
      }
    }
  }
  if (others > 0) {
    print_warnings({Message{"--layer " + arguments.text("--layer"),
                            "ids of other layers were passed over: " + std::to_string(others),
                            "make one edit for each layer"}});
  }
  return ids;
}

int add(const Arguments& arguments) {
  refuse_beside(arguments, "--add", {"--id", "--duplicate", "--delete", "--replace-with"});
  const std::vector<double> at = arguments.numbers("--at", 2, 3);
  if (at.empty()) {
    throw Error(ErrorKind::usage, "--add", "it needs a place", "give --at X,Z");
  }
  const Point where = Coordinates(arguments).point(at);
  HandEdit how = hand_edit_from(arguments);
  if (at.size() == 3) {
    refuse_beside(arguments, "--at X,Y,Z", {"--move", "--snap"});
  }
  return make_edit(arguments, [&](Editor& editor) {
    const auto place = [&] {
      return editor.add(arguments.text("--layer"), {where.x, where.z}, arguments.text("--asset"),
                        how);
    };
    Changes changes = place();
    if (at.size() == 3) {
      // The lift that reaches this height is known only once it has stood on the ground.
      const auto& record = std::get<Records>(editor.log()[editor.log().size() - 1]->action);
      Records lifted = record;
      lifted.instances[0].lift = where.y - editor.scene().ground_at(record.instances[0].at)->height;
      editor.undo();
      changes = editor.redo({std::move(lifted)});
    }
    return changes;
  });
}

// The name of one of the layer's assets, a stand-in, or a file.
Asset replacement_from(const Arguments& arguments, const Scene& scene) {
  const std::string text = arguments.text("--replace-with");
  for (const LayerInfo& layer : scene.info().layers) {
    if (layer.name == arguments.text("--layer") &&
        std::any_of(layer.assets.begin(), layer.assets.end(),
                    [&](const AssetInfo& asset) { return asset.name == text; })) {
      return {.name = text};
    }
  }
  const bool builtin = text.starts_with("builtin:");
  if (!builtin && !to_path(text).has_extension()) {
    return {.name = text};
  }
  Asset asset{.mesh = builtin ? text : path_for_log(arguments, to_path(text))};
  Warnings warnings;
  load_asset(asset, scene.recipe(), arguments.path("RECIPE").parent_path(),
             {arguments.has("--allow-outside-files")}, warnings);
  print_warnings(warnings);
  return asset;
}

int change_asset(const Arguments& arguments) {
  const bool replaces = arguments.has("--replace-with");
  const std::string chosen = replaces ? "--replace-with" : "--remove-asset";
  refuse_beside(arguments, chosen, kTransforms);
  refuse_beside(arguments, chosen, {"--id", "--at", "--duplicate", "--delete", "--remove-asset"});
  const std::string layer = arguments.text("--layer");
  if (!replaces) {
    refuse_beside(arguments, chosen, {"--asset"});
    return make_edit(arguments, [&](Editor& editor) {
      return editor.remove_asset(layer, arguments.text(chosen));
    });
  }
  if (!arguments.has("--asset")) {
    throw Error(ErrorKind::usage, chosen, "it needs the asset to replace", "give --asset NAME");
  }
  return make_edit(arguments, [&](Editor& editor) {
    return editor.replace_asset(layer, arguments.text("--asset"),
                                replacement_from(arguments, editor.scene()));
  });
}

int run(const Arguments& arguments) {
  if (arguments.has("--add")) {
    refuse_beside(arguments, "--add", {"--remove-asset"});
    return add(arguments);
  }
  if (arguments.has("--replace-with") || arguments.has("--remove-asset")) {
    return change_asset(arguments);
  }
  const bool deletes = arguments.has("--delete");
  if (!deletes && !arguments.has("--duplicate") &&
      std::none_of(kTransforms.begin(), kTransforms.end(),
                   [&](const std::string& name) { return arguments.has(name); })) {
    throw Error(ErrorKind::usage, "strew edit", "nothing says what to do",
                "give --move, --rotate, --scale, --snap, --pin, --duplicate, --delete, --add, "
                "--replace-with or --remove-asset");
  }
  refuse_beside(arguments, "ids, which `strew select` finds by place or asset",
                {"--at", "--asset"});
  if (deletes) {
    refuse_beside(arguments, "--delete", kTransforms);
    refuse_beside(arguments, "--delete", {"--duplicate"});
  }
  const HandEdit how = hand_edit_from(arguments);
  const std::vector<std::uint64_t> ids = ids_from(arguments);
  const std::string layer = arguments.text("--layer");
  return make_edit(arguments, [&](Editor& editor) {
    return deletes ? editor.remove(layer, ids) : editor.edit(layer, ids, how);
  });
}

const Registration registration(
    {"edit", "Move, pin, add or delete single instances, or replace an asset throughout",
     with_edit_options({
         {"--layer", "NAME", "The layer to change", Use::required},
         {"--id", "ID", "The instances (default, or -: from standard input)", Use::list},
         {"--move", "DX,DY,DZ", "Slide them over the ground, and lift them by DY"},
         {"--rotate", "DEGREES", "Turn them about the up axis, or with X,Y,Z about all three"},
         {"--scale", "FACTOR", "Multiply their scale, or with X,Y,Z each axis's"},
         {"--snap", "", "Stand them on the ground, aligned again if the layer aligns"},
         {"--pin", "", "Keep them whatever the rules later say"},
         {"--duplicate", "", "Do the rest to copies"},
         {"--delete", "", "Take them away"},
         {"--add", "", "Place a new one at --at"},
         {"--at", "X,Z", "Where to add it: on the ground, or with X,Y,Z at that height"},
         {"--asset", "NAME", "The asset to add, or to replace"},
         {"--replace-with", "ASSET", "Put this asset or mesh in --asset's place, throughout"},
         {"--remove-asset", "NAME", "Take an asset's instances away, and leave the rest"},
     }),
     run});

}  // namespace
}  // namespace strew::cli::edit_command
