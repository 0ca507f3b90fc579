// The commands that change a recipe's edit log, and select, which lists ids for them.

#include "strew/io/edits.hpp"

#include <fmt/core.h>

#include <fstream>
#include <functional>
#include <set>
#include <system_error>
#include <utility>

#include "commands/recipes.hpp"
#include "io/file/files.hpp"
#include "strew/editor.hpp"
#include "strew/io/rasters.hpp"

namespace strew::command {
namespace {

// A file that was named from the current folder, as a log names it: from the recipe's.
std::string path_for_log(const Path& recipe, const Path& file) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const Path relative = fs::relative(
      fs::absolute(file).parent_path(),
      recipe.empty() ? fs::current_path() : fs::absolute(recipe).parent_path(), ignored);
  return path_text(
      (relative.empty() ? fs::absolute(file) : relative / file.filename()).lexically_normal());
}

// Of a file, or of the host's input for "-". A pipe counts as a file.
std::vector<ListedId> read_ids(const Host& host, const Path& file) {
  if (file == "-") {
    if (!host.read_input) {
      refuse("ids", "there is no standard input to read them from", "list them, or name a file");
    }
    return parse_ids(host.read_input(), "standard input");
  }
  std::ifstream stream(file, std::ios::binary);
  std::error_code ignored;
  if (!stream || std::filesystem::is_directory(file, ignored)) {
    throw Error(ErrorKind::input, path_text(file), "cannot read it",
                "check the path and its spelling");
  }
  return parse_ids(std::string(std::istreambuf_iterator<char>(stream), {}), path_text(file));
}

// A brush but for its place, which each command declares as --at.
struct BrushOptions {
  void declare(OptionList& visit) {
    visit("path", path, {"The brush follows these points; X,Y,Z makes it a sphere"},
          {.placeholder = "X,Z", .use = Use::list});
    visit("radius", radius, {"Of the brush, in metres or the unit of --space"}, {"LENGTH"});
    visit("falloff", falloff, {"The width of its soft edge, inside the radius"}, {"LENGTH"});
    visit("pressure", pressure, {"Scales its effect", "", between(0, 1)}, {"SHARE"});
    visit("stamp", stamp, {"Shapes the brush: white acts, and its longer side spans two radii"},
          {"IMAGE"});
    visit("stamp_channel", stamp_channel, {"The stamp's channel, where they differ"},
          {.needs = {"stamp"}});
    visit("stamp_angle", stamp_angle, {"Turns the stamp"},
          {.placeholder = "DEGREES", .needs = {"stamp"}});
  }

  // An even run of more than three numbers is several places on the map.
  PaintBrush through(const std::vector<Numbers>& points, const Axes& axes, const Path& recipe,
                     Warnings& warnings) const {
    if (!radius) {
      refuse("--radius", "the brush has no size", "give its radius");
    }
    PaintBrush brush{.sphere = points[0].size() == 3,
                     .radius = axes.metres(*radius),
                     .falloff = axes.metres(falloff),
                     .pressure = pressure,
                     .stamp = stamp.empty() ? nullptr : load_stamp(axes, recipe, warnings)};
    const std::size_t step = brush.sphere ? 3 : 2;
    for (const Numbers& numbers : points) {
      if (brush.sphere ? numbers.size() != 3 : numbers.size() % 2 != 0) {
        refuse("--path", "its points are not all of two numbers, or all of three",
               "give them all as X,Z or all as X,Y,Z");
      }
      for (std::size_t i = 0; i < numbers.size(); i += step) {
        brush.path.push_back(axes.point(Numbers(numbers.data() + i, numbers.data() + i + step)));
      }
    }
    return brush;
  }

  std::shared_ptr<const Stamp> load_stamp(const Axes& axes, const Path& recipe,
                                          Warnings& warnings) const {
    Stamp loaded{.angle = axes.turn({stamp_angle}).y};
    loaded.mask.file = {path_text(stamp), stamp_channel};
    try {
      load_mask(loaded.mask, {}, warnings);
    } catch (const Error& error) {
      // A mask's advice names a recipe's key.
      constexpr std::string_view kKey = "add \"channel\"";
      const auto& [place, problem, fix] = error.message();
      if (!fix.starts_with(kKey)) {
        throw;
      }
      throw Error(
          error.kind(), place, problem,
          "give --stamp-channel" + fix.substr(kKey.size(), fix.find(", or ") - kKey.size()));
    }
    loaded.mask.file.path = path_for_log(recipe, stamp);
    return std::make_shared<const Stamp>(std::move(loaded));
  }

  std::vector<Numbers> path;
  std::optional<double> radius;
  double falloff = 0, pressure = 1, stamp_angle = 0;
  Path stamp;
  std::string stamp_channel;
};

// Leaves in `added` only what the edit itself made, and not what came back around it.
void keep_new_instances(Changes& changes, const Edit& edit) {
  std::set<std::uint64_t> ids;
  if (const auto* records = std::get_if<Records>(&edit.action)) {
    for (const InstanceRecord& record : records->instances) {
      ids.insert(record.name.id);
    }
  }
  std::erase_if(changes.added, [&](const Instance& one) { return !ids.contains(one.id); });
}

// Makes one change to a recipe's log.
class LogHandler : public Handler {
 protected:
  void declare(OptionList& visit) override {
    visit("recipe", recipe_, {"The recipe whose log is changed"}, {.use = Use::argument});
    declare_own(visit);
    visit("dry_run", dry_run_, {"Say what would change, and write nothing"});
    declare_space(visit);
    declare_outside_files(visit);
    declare_max_instances(visit);
  }
  virtual void declare_own(OptionList& /*visit*/) {}

  // Holds the log, loads the recipe, lets `change` make one edit, appends it and reports.
  void make_edit(const std::function<Changes(Editor&)>& change) {
    hold_log();
    Editor editor = open_editor();
    Changes changes = change(editor);
    const Edit& edit = *editor.log()[editor.log().size() - 1];
    if (log_) {
      log_->append(edit);
    }
    keep_new_instances(changes, edit);
    report_changes(changes);
  }

  void hold_log() {
    poll();
    if (is_raster_file(recipe_)) {
      refuse(path_text(recipe_), "a heightmap has nowhere to keep edits",
             "make a recipe for it with `strew init`");
    }
    settings_ = read_recipe(recipe_);
    if (!dry_run_) {
      log_.emplace(settings_, recipe_.parent_path());
    }
  }

  [[nodiscard]] Editor open_editor() const {
    Recipe recipe = settings_;
    Warnings warnings;
    load_recipe_files(recipe, recipe_.parent_path(), {allow_outside_files_}, warnings);
    warn(warnings);
    Editor editor(std::move(recipe), {control_, false});
    warn(editor.scene().warnings());
    return editor;
  }

  [[nodiscard]] std::string log_name() const {
    return path_text(edit_log_path(settings_, recipe_.parent_path()));
  }

  void report_changes(const Changes& changes, const std::string& last_line = "") const {
    warn(changes.warnings);
    LayerChanges sum;
    Json layers = Json::array(), ids = Json::array();
    std::string text;
    for (const LayerChanges& layer : changes.layers) {
      sum = {"", sum.added + layer.added, sum.removed + layer.removed, sum.changed + layer.changed};
      layers.push_back({{"name", layer.layer},
                        {"added", layer.added},
                        {"removed", layer.removed},
                        {"changed", layer.changed}});
      text += fmt::format("{}: {} added, {} removed, {} changed\n", printable(layer.layer),
                          layer.added, layer.removed, layer.changed);
    }
    for (const Instance& instance : changes.added) {
      ids.push_back(std::to_string(instance.id));
      text += fmt::format("new id {}\n", instance.id);
    }
    Json json{{"added", sum.added},
              {"removed", sum.removed},
              {"changed", sum.changed},
              {"layers", layers},
              {"new_ids", ids}};
    if (changes.layers.empty()) {
      json["why_none"] = changes.why_none;
      text.insert(0, "0 added, 0 removed, 0 changed: " + printable(changes.why_none) + "\n");
    }
    json.update({{"log", log_name()}, {"dry_run", dry_run_}});
    report(json,
           text + (dry_run_ ? "dry run: " + printable(log_name()) + " is as it was\n" : last_line));
  }

  Path recipe_;
  std::optional<EditLogFile> log_;  // Absent in a dry run.

 private:
  Recipe settings_;
  bool dry_run_ = false;
};

class UndoCommand final : public LogHandler {
  void run() override {
    hold_log();
    Changes changes;
    std::string undone;
    try {
      Editor editor = open_editor();
      const EditLog before = editor.log();
      changes = editor.undo();
      undone = before.place_of(before.size() - 1);
      changes.added.clear();
    } catch (const Error& error) {
      // A last line that cannot be loaded can still be taken back.
      undone = fmt::format("{}:{}", log_name(), log_ ? log_->last_line() : 0);
      if (error.kind() != ErrorKind::input || !error.message().place.starts_with(undone + ":")) {
        throw;
      }
      changes.why_none = "the line that was removed could not be read: " + error.message().problem;
    }
    if (log_) {
      log_->remove_last();
    }
    report_changes(changes, "took back " + printable(undone) + "\n");
  }
};

template <bool kLocks>
class LockCommand final : public LogHandler {
  void declare_own(OptionList& visit) override {
    visit("region", region_, {"The area", kLocks ? "" : "everywhere"},
          {.use = kLocks ? Use::required : Use::optional});
    visit("layer", layers_, {"Only this layer"}, {"LAYER"});
  }

  void run() override {
    const std::optional<Region> area = axes_.region(region_);
    make_edit([&](Editor& editor) {
      return kLocks ? editor.lock(*area, layers_) : editor.unlock(area, layers_);
    });
  }

  std::optional<Region> region_;
  Names layers_;
};

// paint, erase and reapply.
template <Tool kTool>
class StrokeCommand final : public LogHandler {
  void declare_own(OptionList& visit) override {
    visit("layer", layers_, {"The layer to change"}, {"LAYER", Use::required});
    visit("asset", stroke_.assets, {"Only this asset"});
    visit("surface", stroke_.surfaces, {"Only on this surface, or on terrain"});
    visit("at", at_, {"The centre of a disc, or with X,Y,Z of a sphere"},
          {.placeholder = "X,Z", .counts = {2, 3}});
    brush_.declare(visit);
    if (kTool == Tool::paint) {
      visit("coverage", stroke_.coverage, {"The target, which multiplies the density", "`1`"});
      visit("ignore_rules", stroke_.ignore_rules,
            {"Let what is painted pass slope, height, masks and shapes"});
    } else if (kTool == Tool::erase) {
      visit("coverage", stroke_.coverage, {"The target: above 0 it thins", "`0`"});
    } else {
      visit("set", keys_,
            {"scale, yaw, tilt, align, align_max or y_offset; slope, height or mask, which only "
             "remove"},
            {"KEY=VALUE"});
      visit("density_adjust", reapplied_.density_adjust,
            {"2 doubles the instances, and 0.5 halves them"}, {"FACTOR"});
    }
  }

  void run() override {
    if (at_.empty() == brush_.path.empty()) {
      refuse("--at", "the brush needs one place", "give either --at X,Z or --path X,Z X,Z ...");
    }
    if (kTool == Tool::reapply) {
      std::for_each(keys_.begin(), keys_.end(), [this](const auto& key) { set_key(key); });
      stroke_.settings = std::make_shared<const Reapplied>(reapplied_);
    }
    for (const std::string& name : layers_) {
      stroke_.layers.push_back({name});
    }
    Warnings warnings;
    stroke_.brush = brush_.through(at_.empty() ? brush_.path : std::vector<Numbers>{at_}, axes_,
                                   recipe_, warnings);
    warn(warnings);
    make_edit([&](Editor& editor) { return editor.apply(stroke_); });
  }

  // A shell takes quotes away, so a mask's name needs none, and a range needs no brackets.
  void set_key(const std::string& setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      refuse("--set " + setting, "it has no value", "write KEY=VALUE, such as scale=[2,3]");
    }
    const std::string key = setting.substr(0, equals);
    std::string value = setting.substr(equals + 1);
    if (key == "mask" && !value.starts_with('"')) {
      value = json_string(value);
    } else if (value.find(',') != std::string::npos &&
               value.find_first_of("[{\"") == std::string::npos) {
      value = "[" + value + "]";
    }
    set_reapplied_key(reapplied_, key, value, "--set " + setting);
  }

  Stroke stroke_{.tool = kTool};
  Reapplied reapplied_;
  BrushOptions brush_;
  Names layers_, keys_;
  Numbers at_;
};

class EditCommand final : public LogHandler {
  void declare_own(OptionList& visit) override {
    const auto no_transform = [](std::vector<std::string_view> others) {
      others.insert(others.end(), {"move", "rotate", "scale", "snap", "pin", "duplicate"});
      return others;
    };
    visit("layer", layer_, {"The layer to change"}, {"LAYER", Use::required});
    visit("id", ids_, {"The instances", "-, which reads standard input"}, {"ID", Use::list});
    visit("move", how_.move, {"Slide them over the ground, and lift them by DY"}, {"DX,DY,DZ"});
    visit("rotate", rotate_, {"Turn them about the up axis, or with X,Y,Z about all three"},
          {.placeholder = "DEGREES", .counts = {1, 3}});
    visit("scale", scale_, {"Multiply their scale, or with X,Y,Z each axis's"},
          {.placeholder = "FACTOR", .counts = {1, 3}});
    visit("snap", how_.snap, {"Stand them on the ground, aligned again if the layer aligns"});
    visit("pin", pin_, {"Keep them whatever the rules later say"});
    visit("duplicate", how_.duplicate, {"Do the rest to copies"});
    visit("delete", delete_, {"Take them away"}, {.excludes = no_transform({})});
    visit("add", add_, {"Place a new one at --at"},
          {.needs = {"at"},
           .excludes = {"id", "duplicate", "delete", "replace_with", "remove_asset"}});
    visit("at", at_, {"Where to add it: on the ground, or with X,Y,Z at that height"},
          {.placeholder = "X,Z", .counts = {2, 3}});
    visit("asset", asset_, {"The asset to add, or to replace"});
    visit("replace_with", replacement_, {"Put this asset or mesh in --asset's place, throughout"},
          {.placeholder = "ASSET",
           .needs = {"asset"},
           .excludes = no_transform({"id", "at", "delete", "remove_asset"})});
    visit("remove_asset", removed_asset_, {"Take an asset's instances away, and leave the rest"},
          {.excludes = no_transform({"id", "at", "delete", "asset"})});
  }

  void run() override {
    how_.move = how_.move ? std::optional(position_from(axes_.space, *how_.move)) : std::nullopt;
    how_.rotate = rotate_.empty() ? std::nullopt : std::optional(axes_.turn(rotate_));
    how_.scale = scale_.empty() ? std::nullopt : std::optional(axes_.scale(scale_));
    if (add_) {
      add_one();
    } else if (replacement_) {
      make_edit([&](Editor& editor) { return replace(editor); });
    } else if (removed_asset_) {
      make_edit([&](Editor& editor) { return editor.remove_asset(layer_, *removed_asset_); });
    } else {
      edit_by_id();
    }
  }

  void add_one() {
    if (at_.size() == 3 && (how_.move || how_.snap)) {
      refuse(how_.move ? "--move" : "--snap", "it does not go with --at X,Y,Z",
             "leave one out, or make two edits");
    }
    const Point where = axes_.point(at_);
    make_edit([&](Editor& editor) {
      Changes changes = editor.add(layer_, {where.x, where.z}, asset_, how_);
      if (at_.size() == 3) {
        // The lift that reaches this height is known only once it has stood on the ground.
        Records lifted = std::get<Records>(editor.log()[editor.log().size() - 1]->action);
        InstanceRecord& record = lifted.instances[0];
        record.lift = where.y - editor.scene().ground_at(record.at)->height;
        editor.undo();
        changes = editor.redo({std::move(lifted)});
      }
      return changes;
    });
  }

  Changes replace(Editor& editor) const {
    const std::string& text = *replacement_;
    const std::string mesh = text.empty() ? text : path_for_log(recipe_, to_path(text));
    Warnings warnings;
    Asset asset = replacement_asset(editor.scene(), layer_, text, mesh, recipe_.parent_path(),
                                    {allow_outside_files_}, warnings);
    warn(warnings);
    return editor.replace_asset(layer_, asset_, std::move(asset));
  }

  void edit_by_id() {
    if (!(delete_ || pin_ || how_.duplicate || how_.snap || how_.move || how_.rotate ||
          how_.scale)) {
      refuse("strew edit", "nothing says what to do",
             "give --move, --rotate, --scale, --snap, --pin, --duplicate, --delete, --add, "
             "--replace-with or --remove-asset");
    }
    if (!at_.empty() || !asset_.empty()) {
      refuse(at_.empty() ? "--asset" : "--at",
             "it does not go with ids, which `strew select` finds by place or asset",
             "leave it out");
    }
    // Read before the log is held, since `strew select` may still be writing them.
    std::vector<std::uint64_t> ids;
    std::size_t others = 0;
    for (const std::string& word : ids_.empty() ? Names{"-"} : ids_) {
      for (const ListedId& listed : word == "-" ? read_ids(*host_, "-") : parse_ids(word, "--id")) {
        if (listed.layer.empty() || trimmed(listed.layer) == trimmed(layer_)) {
          ids.push_back(listed.id);
        } else {
          ++others;
        }
      }
    }
    if (others > 0) {
      warn({Message{"--layer " + layer_,
                    "ids of other layers were passed over: " + std::to_string(others),
                    "make one edit for each layer"}});
    }
    make_edit([&](Editor& editor) {
      return delete_ ? editor.remove(layer_, ids) : editor.edit(layer_, ids, how_);
    });
  }

  std::string layer_, asset_;
  std::optional<std::string> replacement_, removed_asset_;
  Names ids_;
  HandEdit how_;
  Numbers rotate_, scale_, at_;
  bool pin_ = false, delete_ = false, add_ = false;
};

// Prints each id as it comes, so that memory does not grow with the selection.
class SelectCommand final : public RecipeHandler {
  struct Places {
    std::vector<MapPoint> nearest;
    std::vector<Numbers> at;
    std::vector<Region> regions;
    std::vector<Path> lists;
  };

  void declare_own(OptionList& visit) override {
    const Usage point{.placeholder = "X,Z", .counts = {2, 3}};
    visit("layer", selection_.layers, {"Only this layer"}, {"LAYER"});
    visit("asset", selection_.assets, {"Only this asset"});
    visit("nearest", add_.nearest, {"Add the instance nearest to a point"});
    visit("at", add_.at, {"Add those under a brush; X,Y,Z makes it a sphere"}, point);
    visit("region", add_.regions, {"Add those in a rectangle"});
    visit("add", add_.lists, {"Add an earlier selection; - is standard input"});
    visit("subtract_nearest", subtract_.nearest, {"Leave out the instance nearest to a point"});
    visit("subtract_at", subtract_.at, {"Leave out those under a brush"}, point);
    visit("subtract_region", subtract_.regions, {"Leave out those in a rectangle"});
    visit("subtract", subtract_.lists, {"Leave out an earlier selection"});
    brush_.declare(visit);
  }

  std::vector<Picker> pickers(const Places& places, const std::string& region_flag,
                              Warnings& warnings) const {
    std::vector<Picker> found;
    for (const MapPoint& place : places.nearest) {
      found.emplace_back(axes_.map_point(place));
    }
    for (const Numbers& centre : places.at) {
      found.emplace_back(brush_.through({centre}, axes_, recipe_, warnings));
    }
    for (const Region& area : places.regions) {
      found.emplace_back(*axes_.region(area, region_flag));
    }
    return found;
  }

  void run() override {
    if (brush_.radius && add_.at.empty() && brush_.path.empty() && subtract_.at.empty()) {
      refuse("--radius", "there is no brush", "give --at or --path");
    }
    Warnings warnings;
    selection_.add = pickers(add_, "--region", warnings);
    selection_.subtract = pickers(subtract_, "--subtract-region", warnings);
    if (!brush_.path.empty()) {
      selection_.add.emplace_back(brush_.through(brush_.path, axes_, recipe_, warnings));
    }
    warn(warnings);
    const Scene scene = load_scene();
    const std::vector<LayerInfo>& layers = scene.info().layers;
    only_layer_ = selection_.layers.size() == 1 ? selection_.layers[0]
                  : layers.size() == 1          ? layers[0].name
                                                : "";
    read_lists();
    // A list with no place or asset beside it stands alone.
    if (add_.lists.empty() || !selection_.add.empty() || !selection_.assets.empty() ||
        !selection_.subtract.empty()) {
      const auto found = [&](const Instance& instance) {
        begin();
        print(instance);
      };
      select_instances(scene, selection_, found, control_);
    }
    begin();
    host_->print(host_->json ? fmt::format("\n], \"count\": {}}}\n", count_) : "");
    if (count_ == 0) {
      warn({{"strew select", "nothing is selected", "`strew preview` shows what is there"}});
    }
  }

  void read_lists() {
    for (const Path& file : subtract_.lists) {
      for (const ListedId& listed : read_ids(*host_, file)) {
        skipped_.emplace(listed.id, listed.layer);
      }
    }
    for (const Path& file : add_.lists) {
      const std::vector<ListedId> listed = read_ids(*host_, file);
      listed_.insert(listed_.end(), listed.begin(), listed.end());
    }
  }

  // Nothing is printed until the selection is known to be sound.
  void begin() {
    if (!std::exchange(begun_, true)) {
      host_->print(host_->json ? "{\"instances\": [" : "");
      for (const ListedId& listed : listed_) {
        print({.layer = listed.layer.empty() ? only_layer_ : listed.layer, .id = listed.id});
        skipped_.emplace(listed.id, listed.layer);
      }
    }
  }

  void print(const Instance& one) {
    if (skipped_.contains({one.id, ""}) || skipped_.contains({one.id, one.layer})) {
      return;
    }
    if (host_->json) {
      Json json{{"layer", one.layer}, {"id", std::to_string(one.id)}};
      if (!one.asset.empty()) {
        json["asset"] = one.asset;
        json["position"] = axes_.json(one.position);
      }
      host_->print((count_ > 0 ? ",\n  " : "\n  ") + json_text(json));
    } else {
      host_->print(fmt::format("{}{}\n", one.id,
                               one.layer == only_layer_ ? "" : "\t" + printable(one.layer)));
    }
    ++count_;
  }

  Selection selection_;
  Places add_, subtract_;
  BrushOptions brush_;
  std::string only_layer_;  // Empty if ids may be of several.
  std::vector<ListedId> listed_;
  std::set<std::pair<std::uint64_t, std::string>> skipped_;
  std::uint64_t count_ = 0;
  bool begun_ = false;
};

}  // namespace

Asset replacement_asset(const Scene& scene, const std::string& layer, const std::string& text,
                        const std::string& mesh, const Path& folder, const LoadOptions& options,
                        Warnings& warnings) {
  for (const LayerInfo& candidate : scene.info().layers) {
    for (const AssetInfo& asset : candidate.assets) {
      if (candidate.name == layer && asset.name == text) {
        return {.name = text};
      }
    }
  }
  const bool builtin = text.starts_with("builtin:");
  if (!builtin && !to_path(text).has_extension()) {
    return {.name = text};
  }
  Asset asset{.mesh = builtin ? text : mesh};
  load_asset(asset, scene.recipe(), folder, options, warnings);
  return asset;
}

void add_edit_commands(Registry& registry) {
  add<StrokeCommand<Tool::paint>>(registry, "paint", "Raise a layer's coverage under a brush");
  add<StrokeCommand<Tool::erase>>(registry, "erase", "Lower a layer's coverage under a brush");
  add<StrokeCommand<Tool::reapply>>(registry, "reapply",
                                    "Change some settings of the instances under a brush");
  add<EditCommand>(registry, "edit",
                   "Move, pin, add or delete single instances, or replace an asset throughout");
  add<LockCommand<true>>(registry, "lock",
                         "Hold an area as it stands, whatever the recipe later says");
  add<LockCommand<false>>(registry, "unlock", "Give a locked area back to the recipe");
  add<UndoCommand>(registry, "undo", "Take back the last stroke, hand edit or lock");
  add<SelectCommand>(registry, "select", "List the ids of instances, by place, layer or asset");
}

}  // namespace strew::command
