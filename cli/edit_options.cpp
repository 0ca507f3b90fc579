#include "edit_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>
#include <utility>

#include "console.hpp"
#include "coordinates.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/io/rasters.hpp"
#include "strew/io/recipes.hpp"

namespace strew::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Option> joined(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void add_point(PaintBrush& brush, const Arguments& arguments, const std::string& name,
               const std::vector<double>& numbers) {
  const bool sphere = numbers.size() == 3;
  if (!brush.path.empty() && sphere != brush.sphere) {
    throw Error(ErrorKind::usage, name, "some of its points have a height and some have none",
                "give them all as X,Z or all as X,Y,Z");
  }
  brush.sphere = sphere;
  brush.path.push_back(Coordinates(arguments).point(numbers));
}

std::shared_ptr<const Stamp> stamp_from(const Arguments& arguments) {
  if (!arguments.has("--stamp")) {
    if (arguments.has("--stamp-channel") || arguments.has("--stamp-angle")) {
      throw Error(ErrorKind::usage, "--stamp", "it is missing", "name the image to stamp");
    }
    return nullptr;
  }
  const double angle = arguments.number("--stamp-angle").value_or(0);
  Stamp stamp{.angle = Coordinates(arguments).turn({angle}).y};
  stamp.mask.file = {arguments.text("--stamp"), arguments.text("--stamp-channel")};
  Warnings warnings;
  try {
    load_mask(stamp.mask, {}, warnings);
  } catch (const Error& error) {
    // A mask's advice names a recipe's key.
    constexpr std::string_view kKey = "add \"channel\"";
    const auto& [place, problem, fix] = error.message();
    if (!fix.starts_with(kKey)) {
      throw;
    }
    throw Error(error.kind(), place, problem,
                "give --stamp-channel" + fix.substr(kKey.size(), fix.find(", or ") - kKey.size()));
  }
  print_warnings(warnings);
  stamp.mask.file.path = path_for_log(arguments, arguments.path("--stamp"));
  return std::make_shared<const Stamp>(std::move(stamp));
}

PaintBrush pathless_brush(const Arguments& arguments) {
  if (!arguments.has("--radius")) {
    throw Error(ErrorKind::usage, "--radius", "the brush has no size", "give its radius");
  }
  const Coordinates coordinates(arguments);
  return {.radius = coordinates.metres(*arguments.number("--radius")),
          .falloff = coordinates.metres(arguments.number("--falloff").value_or(0)),
          .pressure = arguments.number("--pressure").value_or(1),
          .stamp = stamp_from(arguments)};
}

void print_json(const Changes& changes, const LayerChanges& all, const fs::path& log, bool dry) {
  JsonWriter json(JsonWriter::Spacing::indented);
  const auto counts = [&](const LayerChanges& layer) {
    json.member("added", layer.added).member("removed", layer.removed);
    json.member("changed", layer.changed);
  };
  json.begin_object();
  counts(all);
  json.key("layers").begin_array();
  for (const LayerChanges& layer : changes.layers) {
    json.begin_object().member("name", layer.layer);
    counts(layer);
    json.end_object();
  }
  json.end_array().key("new_ids").begin_array();
  for (const Instance& instance : changes.added) {
    json.value(std::to_string(instance.id));
  }
  json.end_array();
  if (changes.layers.empty()) {
    json.member("why_none", changes.why_none);
  }
  json.member("log", to_text(log)).member("dry_run", dry);
  fmt::print("{}\n", json.end_object().text());
}

void print_changes(const Arguments& arguments, const Changes& changes, const fs::path& log) {
  print_warnings(changes.warnings);
  LayerChanges all;
  for (const LayerChanges& layer : changes.layers) {
    all = {"", all.added + layer.added, all.removed + layer.removed, all.changed + layer.changed};
  }
  if (arguments.has("--json")) {
    print_json(changes, all, log, arguments.has("--dry-run"));
    return;
  }
  for (const LayerChanges& layer : changes.layers) {
    fmt::print("{}: {} added, {} removed, {} changed\n", printable(layer.layer), layer.added,
               layer.removed, layer.changed);
  }
  if (changes.layers.empty()) {
    fmt::print("0 added, 0 removed, 0 changed: {}\n", printable(changes.why_none));
  }
  for (const Instance& instance : changes.added) {
    fmt::print("new id {}\n", instance.id);
  }
  if (arguments.has("--dry-run")) {
    fmt::print("dry run: {} is as it was\n", printable(to_text(log)));
  }
}

// One command's hold on a recipe and its log.
class LogUser {
 public:
  explicit LogUser(const Arguments& arguments)
      : arguments_(arguments), job_("editing", arguments), path_(arguments.path("RECIPE")) {
    if (is_raster_file(path_)) {
      throw Error(ErrorKind::usage, to_text(path_), "a heightmap has nowhere to keep edits",
                  "make a recipe for it with `strew init`");
    }
    recipe_ = read_recipe(path_);
    if (!arguments.has("--dry-run")) {
      file.emplace(recipe_, path_.parent_path());
    }
  }

  [[nodiscard]] fs::path log_path() const { return edit_log_path(recipe_, path_.parent_path()); }

  Editor open() {
    Recipe recipe = recipe_;
    Warnings warnings;
    load_recipe_files(recipe, path_.parent_path(), {arguments_.has("--allow-outside-files")},
                      warnings);
    print_warnings(warnings);
    Editor editor(std::move(recipe), {job_.control(), false});
    job_.clear();
    print_warnings(editor.scene().warnings());
    return editor;
  }

  void print(const Changes& changes) {
    job_.clear();
    print_changes(arguments_, changes, log_path());
  }

  std::optional<EditLogFile> file;  // Absent in a dry run.

 private:
  const Arguments& arguments_;
  Job job_;
  fs::path path_;
  Recipe recipe_;
};

// Leaves in `added` only what the edit itself made, and not what came back around it.
void keep_new_instances(Changes& changes, const Edit& edit) {
  std::vector<std::uint64_t> ids;
  if (const auto* records = std::get_if<Records>(&edit.action)) {
    for (const InstanceRecord& record : records->instances) {
      ids.push_back(record.name.id);
    }
  }
  std::sort(ids.begin(), ids.end());
  std::erase_if(changes.added, [&](const Instance& instance) {
    return !std::binary_search(ids.begin(), ids.end(), instance.id);
  });
}

}  // namespace

std::vector<Option> with_brush_options(std::vector<Option> options) {
  return joined(
      std::move(options),
      {{"--path", "X,Z", "The brush follows these points; X,Y,Z makes it a sphere", Use::list},
       {"--radius", "LENGTH", "Of the brush, in metres or the unit of --space"},
       {"--falloff", "LENGTH", "The width of its soft edge, inside the radius (default: 0)"},
       {"--pressure", "SHARE", "Scales its effect, from 0 to 1 (default: 1)"},
       {"--stamp", "IMAGE", "Shapes the brush: white acts, and its longer side spans two radii"},
       {"--stamp-channel", "NAME", "The stamp's channel, where they differ"},
       {"--stamp-angle", "DEGREES", "Turns the stamp"}});
}

PaintBrush brush_at(const Arguments& arguments, const std::string& name, const std::string& value) {
  PaintBrush brush = pathless_brush(arguments);
  add_point(brush, arguments, name, parse_numbers(name, value, 2, 3));
  return brush;
}

PaintBrush brush_along_path(const Arguments& arguments) {
  PaintBrush brush = pathless_brush(arguments);
  for (const std::string& value : arguments.texts("--path")) {
    // One value may hold many points: "0,0;5,5", "0,0 5,5" or "0,0,5,5".
    for (std::size_t start = 0, end = 0; start < value.size(); start = end + 1) {
      end = std::min(value.find_first_of("; :", start), value.size());
      const std::string word = value.substr(start, end - start);
      const std::size_t count = std::count(word.begin(), word.end(), ',') + 1;
      if (count > 3 && count % 2 == 0) {
        const std::vector<double> numbers = parse_numbers("--path", word, count, count);
        for (std::size_t i = 0; i < count; i += 2) {
          add_point(brush, arguments, "--path", {numbers[i], numbers[i + 1]});
        }
      } else if (!word.empty()) {
        add_point(brush, arguments, "--path", parse_numbers("--path", word, 2, 3));
      }
    }
  }
  return brush;
}

std::vector<Option> with_edit_options(std::vector<Option> own) {
  own.insert(own.begin(), {"RECIPE", "FILE", "The recipe whose log is changed", Use::required});
  return joined(std::move(own), {{"--dry-run", "", "Say what would change, and write nothing"},
                                 {"--json", "", "Print the result as JSON"},
                                 space_option(),
                                 outside_files_option(),
                                 threads_option(),
                                 max_instances_option()});
}

std::vector<Option> with_stroke_options(const std::vector<Option>& own) {
  const std::vector<Option> first = with_brush_options(
      {{"--layer", "NAME", "The layer to change; may be repeated", Use::repeated},
       {"--asset", "NAME", "Only this asset; may be repeated", Use::repeated},
       {"--surface", "NAME", "Only on this surface, or on terrain; may be repeated", Use::repeated},
       {"--at", "X,Z", "The centre of a disc, or with X,Y,Z of a sphere"}});
  return with_edit_options(joined(first, own));
}

int make_edit(const Arguments& arguments, const std::function<Changes(Editor&)>& change) {
  LogUser user(arguments);
  Editor editor = user.open();
  Changes changes = change(editor);
  const Edit& edit = *editor.log()[editor.log().size() - 1];
  if (user.file) {
    user.file->append(edit);
  }
  keep_new_instances(changes, edit);
  user.print(changes);
  return kDone;
}

int make_stroke(const Arguments& arguments, Stroke stroke) {
  if (!arguments.has("--layer")) {
    throw Error(ErrorKind::usage, "--layer", "it is missing", "name the layer to change");
  }
  if (arguments.has("--at") == arguments.has("--path")) {
    throw Error(ErrorKind::usage, "--at", "the brush needs one place",
                "give either --at X,Z or --path X,Z X,Z ...");
  }
  for (const std::string& name : arguments.texts("--layer")) {
    stroke.layers.push_back({name});
  }
  stroke.assets = arguments.texts("--asset");
  stroke.surfaces = arguments.texts("--surface");
  stroke.brush = arguments.has("--at") ? brush_at(arguments, "--at", arguments.text("--at"))
                                       : brush_along_path(arguments);
  return make_edit(arguments, [&](Editor& editor) { return editor.apply(stroke); });
}

int undo_edit(const Arguments& arguments) {
  LogUser user(arguments);
  Changes changes;
  std::string undone;
  try {
    Editor editor = user.open();
    const EditLog log = editor.log();
    changes = editor.undo();
    undone = log.place_of(log.size() - 1);
    changes.added.clear();
  } catch (const Error& error) {
    // A last line that cannot be loaded can still be taken back.
    undone = fmt::format("{}:{}", to_text(user.log_path()), user.file ? user.file->last_line() : 0);
    if (error.kind() != ErrorKind::input || !error.message().place.starts_with(undone + ":")) {
      throw;
    }
    changes.why_none = "the line that was removed could not be read: " + error.message().problem;
  }
  if (user.file) {
    user.file->remove_last();
  }
  user.print(changes);
  if (user.file && !arguments.has("--json")) {
    fmt::print("took back {}\n", printable(undone));
  }
  return kDone;
}

std::string path_for_log(const Arguments& arguments, const fs::path& file) {
  const fs::path folder = fs::absolute(arguments.path("RECIPE")).parent_path();
  std::error_code ignored;
  const fs::path relative = fs::relative(fs::absolute(file).parent_path(), folder, ignored);
  const fs::path path = relative.empty() ? fs::absolute(file) : relative / file.filename();
  const std::u8string text = path.lexically_normal().generic_u8string();
  return {text.begin(), text.end()};
}

std::vector<ListedId> read_ids(const std::string& file) {
  std::ifstream opened;
  if (file != "-") {
    opened.open(to_path(file), std::ios::binary);
    std::error_code ignored;
    if (!opened || fs::is_directory(to_path(file), ignored)) {
      throw Error(ErrorKind::input, file, "cannot read it", "check the path and its spelling");
    }
  }
  std::istream& in = file == "-" ? std::cin : opened;
  const std::string text(std::istreambuf_iterator<char>(in), {});
  return parse_ids(text, file == "-" ? "standard input" : file);
}

}  // namespace strew::cli
