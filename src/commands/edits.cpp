// The commands that change a recipe's edit log, and select, which lists ids for them.

#include "strew/io.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <functional>
#include <set>
#include <system_error>
#include <utility>

#include "base/lists.hpp"
#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/recipe/edits/focus.hpp"
#include "io/recipe/reading.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/editor.hpp"

namespace strew::command {
namespace {

// Of a file, or of the host's input for "-". A pipe counts as a file.
std::vector<ListedId> read_ids(const Host& host, const Path& file) {
  if (file == "-") {
    if (!host.read_input) {
      refuse("ids", "there is no standard input to read them from", "list them, or name a file");
    }
    return parse_ids(host.read_input(), "standard input");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream || is_folder(file)) {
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
    loaded.mask.file.path = path_from_recipe(recipe, stamp);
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
  std::set<std::pair<std::string, std::uint64_t>> ids;
  if (const auto* records = std::get_if<Records>(&edit.action)) {
    for (const InstanceRecord& record : records->instances) {
      ids.emplace(records->layer.name, record.name.id);
    }
  }
  std::erase_if(changes.added, [&](const Instance& one) {
    return !ids.contains({one.layer, one.id});
  });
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
  // `within`, if it is known, holds all that the edit names.
  void make_edit(const std::function<Changes(Editor&)>& change,
                 const std::optional<Region>& within = std::nullopt) {
    const auto make = [&](Editor& editor) {
      Changes changes = change(editor);
      const Edit& edit = *editor.log()[editor.log().size() - 1];
      if (log_) {
        log_->append(edit);
      }
      keep_new_instances(changes, edit);
      return changes;
    };
    if (host_->edit) {
      report_changes(host_->edit(make));
      return;
    }
    hold_log();
    Editor editor = open_editor(false, within);
    std::optional<Changes> changes;
    try {
      cancellably([&] { changes = make(editor); });
    } catch (const Error&) {
      if (!changes) {  // Once the edit is in the log, it is too late to cancel.
        throw;
      }
    }
    report_changes(*changes);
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

  [[nodiscard]] Editor open_editor(bool lists_unsettled = false,
                                   const std::optional<Region>& within = std::nullopt) const {
    Recipe recipe = settings_;
    FocusedLoader loader(within, recipe_.parent_path(), {allow_outside_files_});
    std::optional<Editor> editor;
    cancellably([&] {
      Warnings warnings;
      loader.load(recipe, warnings, [this](const Message& message) { note(message); });
      warn(warnings);
      do {
        editor.emplace(recipe, EditorOptions{control_, false});
      } while (loader.widen(editor->scene(), recipe));
    });
    warn(lists_unsettled ? Warnings{} : editor->scene().warnings());
    return std::move(*editor);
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

  Recipe settings_;
  bool dry_run_ = false;
};

class UndoCommand final : public LogHandler {
  void run() override {
    hold_log();
    Changes changes;
    std::string undone;
    std::optional<Rename> rename;
    try {
      Editor editor = open_editor(true);
      const EditLog before = editor.log();
      changes = editor.undo();
      undone = before.place_of(before.size() - 1);
      changes.added.clear();
      if (const auto* last = std::get_if<Rename>(&before[before.size() - 1]->action)) {
        rename = *last;
      }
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
      if (rename) {
        undo_rename_in_recipe(recipe_, *rename);
      }
    }
    report_changes(changes, "took back " + printable(undone) + "\n");
  }
};

class SettleCommand final : public LogHandler {
  void declare_own(OptionList& visit) override {
    const auto alone = [](std::string_view placeholder, Use use, std::string_view own) {
      Usage usage{.placeholder = placeholder,
                  .use = use,
                  .excludes = {"keep", "drop", "carry", "carry_log", "drop_log"}};
      std::erase(usage.excludes, own);
      return usage;
    };
    visit("keep", keep_,
          {"Take these lines' side in their conflicts, or with `all`, keep the instances whose "
           "asset is gone, and locked ones whose layer is"},
          alone("LINE", Use::list, "keep"));
    visit("drop", drop_,
          {"Drop the edits on these lines, or with `all`, whatever no longer applies"},
          alone("LINE", Use::list, "drop"));
    visit("carry", carry_,
          {"OLD NEW: hand the edits of a layer, asset, surface or mask that is gone to another"},
          alone("NAME", Use::list, "carry"));
    visit("carry_log", carried_log_,
          {"Move the edits of a log that was left behind into the recipe's"},
          alone("FILE", Use::optional, "carry_log"));
    visit("drop_log", dropped_log_, {"Set such a log aside"},
          alone("FILE", Use::optional, "drop_log"));
  }

  void run() override {
    if (!carried_log_.empty() || !dropped_log_.empty()) {
      move_log();
    } else if (!carry_.empty()) {
      if (carry_.size() != 2) {
        refuse("--carry", "it takes two names", "give the old name and then the new");
      }
      settle(
          [&](Editor& editor) { return editor.carry(composed(carry_[0]), composed(carry_[1])); });
    } else if (!keep_.empty()) {
      settle(
          [&](Editor& editor) { return editor.keep(indexes_of(keep_, editor.log(), "--keep")); });
    } else if (!drop_.empty()) {
      settle(
          [&](Editor& editor) { return editor.drop(indexes_of(drop_, editor.log(), "--drop")); });
    } else {
      list();
    }
  }

  // None for all.
  [[nodiscard]] std::vector<std::size_t> indexes_of(const Names& lines, const EditLog& log,
                                                    const std::string& flag) const {
    std::vector<std::size_t> indexes;
    for (const std::string& line : lines == Names{"all"} ? Names{} : lines) {
      std::size_t index = 0;
      while (index < log.size() && std::to_string(log[index]->line) != line) {
        ++index;
      }
      if (index == log.size()) {
        refuse(flag, fmt::format("{} has no edit on line {}", log_name(), line),
               "give the numbers that `strew settle` lists, or all");
      }
      indexes.push_back(index);
    }
    return indexes;
  }

  void settle(const std::function<Changes(Editor&)>& decide) {
    hold_log();
    Editor editor = open_editor(true);
    Changes changes = decide(editor);
    if (log_) {
      log_->append(*editor.log()[editor.log().size() - 1]);
    }
    changes.added.clear();
    for (const UnsettledEdit& left : editor.unsettled()) {
      changes.warnings.push_back(left.message);
    }
    report_changes(changes, "`strew undo` takes this back\n");
  }

  void list() {
    dry_run_ = true;
    hold_log();
    const Editor editor = open_editor(true);
    Json all = Json::array();
    std::string text;
    for (const auto& [edit, against, message] : editor.unsettled()) {
      all.push_back({{"line", editor.log()[edit]->line},
                     {"against", against ? Json(editor.log()[*against]->line) : Json()},
                     {"problem", message.problem},
                     {"fix", message.fix}});
      text += printable(message.text()) + "\n";
    }
    report({{"log", log_name()}, {"unsettled", all}}, all.empty() ? "every edit applies\n" : text);
  }

  void move_log() {
    Recipe recipe = read_recipe(recipe_);
    const Path own = edit_log_path(recipe, recipe_.parent_path());
    const Path& from = carried_log_.empty() ? dropped_log_ : carried_log_;
    Path to = own;
    if (dry_run_) {
      static_cast<void>(read_file(from));
    } else if (carried_log_.empty()) {
      to = drop_log(from);
    } else {
      // The log that the recipe names need not be there yet.
      recipe.origin.default_edits =
          recipe.edits.empty() ? recipe.origin.default_edits : std::exchange(recipe.edits, "");
      EditLogFile(recipe, recipe_.parent_path()).take_in(from);
    }
    const std::string said =
        dry_run_ ? fmt::format("dry run: {} is as it was", path_text(from))
        : carried_log_.empty()
            ? fmt::format("{} is now {}, which --carry-log brings back", path_text(from),
                          path_text(to))
            : fmt::format("the edits of {} are now in {}", path_text(from), path_text(to));
    report({{"from", path_text(from)},
            {"log", dry_run_ ? Json() : Json(path_text(to))},
            {"dry_run", dry_run_}},
           printable(said) + "\n");
  }

  Names keep_, drop_, carry_;
  Path carried_log_, dropped_log_;
};

class RenameCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("recipe", recipe_, {"The recipe, which is changed together with its log"},
          {.use = Use::argument});
    visit("layer", layers_, {"OLD NEW: rename a layer. With --asset, the layers to look in"},
          {"LAYER", Use::list});
    visit("asset", assets_,
          {"OLD NEW: rename an asset, or if NEW is a model's file, draw it from that"},
          {"NAME", Use::list});
    visit("dry_run", dry_run_, {"Say what would change, and write nothing"});
    declare_outside_files(visit);
  }

  void run() override {
    const Names& names = assets_.empty() ? layers_ : assets_;
    if (names.size() != 2) {
      refuse(assets_.empty() ? "--layer" : "--asset", "it takes two names",
             "give --layer OLD NEW or --asset OLD NEW");
    }
    poll();
    Rename rename{Rename::Kind::layer, names[0], names[1]};
    if (!assets_.empty()) {
      rename = {Rename::Kind::asset, as_in_recipe(names[0]), as_in_recipe(names[1])};
      for (const std::string& layer : layers_) {
        rename.layers.push_back({layer});
      }
    }
    const Names done =
        rename_in_recipe(recipe_, rename, {allow_outside_files_}, dry_run_, control_);
    std::string text;
    for (const std::string& clause : done) {
      text += printable(clause) + "\n";
    }
    report({{"done", done}, {"dry_run", dry_run_}},
           text + (dry_run_ ? "dry run: nothing was written\n" : ""));
  }

  // A file may be named from the current folder, or as the recipe names it.
  [[nodiscard]] std::string as_in_recipe(const std::string& word) const {
    const Path file = to_path(word);
    return file.has_extension() && is_file(file) ? path_from_recipe(recipe_, file) : word;
  }

  Path recipe_;
  Names layers_, assets_;
  bool dry_run_ = false;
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
    // What is reapplied may be larger than the scene yet knows.
    make_edit([&](Editor& editor) { return editor.apply(stroke_); },
              kTool == Tool::reapply ? std::nullopt : std::optional(region_of(stroke_.brush)));
  }

  static Region region_of(const PaintBrush& brush) {
    Region all{brush.path[0].x, brush.path[0].z, brush.path[0].x, brush.path[0].z};
    for (const Point& point : brush.path) {
      all = hull(all, Region{point.x, point.z, point.x, point.z});
    }
    return grown(all, 1.5 * brush.radius);  // A stamp is a square, and can be turned.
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
      others.insert(others.end(), {"move", "rotate", "scale", "snap", "pin", "duplicate", "set"});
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
    visit("set", attributes_,
          {"Give an attribute a value of their own, as in tint=#80a040; `layer` makes it follow "
           "the layer again"},
          {"NAME=VALUE"});
    visit("duplicate", how_.duplicate, {"Do the rest to copies"});
    visit("delete", delete_, {"Take them away"}, {.excludes = no_transform({})});
    visit("add", add_, {"Place a new one at --at"},
          {.needs = {"at"},
           .excludes = {"id", "duplicate", "delete", "replace_with", "remove_asset"}});
    visit("at", at_, {"Where to add it: on the ground, or with X,Y,Z at that height"},
          {.placeholder = "X,Z", .counts = {2, 3}});
    visit("asset", asset_, {"The asset to add, or to replace"});
    visit("replace_with", replacement_,
          {"Put this asset, mesh or JSON asset in --asset's place, throughout"},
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
    std::for_each(attributes_.begin(), attributes_.end(),
                  [this](const auto& one) { set_attribute(one); });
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

  void set_attribute(const std::string& setting) {
    const std::size_t equals = std::min(setting.find('='), setting.size());
    const std::string value = setting.substr(std::min(equals + 1, setting.size()));
    std::vector<float>& values = how_.attributes[setting.substr(0, equals)];
    std::uint32_t color = 0;
    if (value.size() == 7 && value[0] == '#' &&
        std::from_chars(&value[1], &value[1] + 6, color, 16).ptr == &value[1] + 6) {
      for (const unsigned shift : {16U, 8U, 0U}) {
        values.push_back(static_cast<float>(srgb_to_linear((color >> shift & 255U) / 255.0)));
      }
      return;
    }
    for (std::size_t start = 0, end = 0; value != "layer" && start <= value.size();
         start = end + 1) {
      end = std::min(value.find(',', start), value.size());
      const std::optional<double> number = parse_number(value.substr(start, end - start));
      if (!number) {
        refuse("--set " + setting, "it has no value that can be read",
               "write NAME=NUMBER, NAME=R,G,B, NAME=#rrggbb or NAME=layer");
      }
      values.push_back(static_cast<float>(std::clamp(*number, -3e38, 3e38)));
    }
  }

  void add_one() {
    if (at_.size() == 3 && (how_.move || how_.snap)) {
      refuse(how_.move ? "--move" : "--snap", "it does not go with --at X,Y,Z",
             "leave one out, or make two edits");
    }
    const Point where = axes_.point(at_);
    how_.height = at_.size() == 3 ? std::optional(where.y) : std::nullopt;
    make_edit([&](Editor& editor) { return editor.add(layer_, {where.x, where.z}, asset_, how_); });
  }

  Changes replace(Editor& editor) const {
    const std::string& text = *replacement_;
    const std::string mesh = text.empty() ? text : path_from_recipe(recipe_, to_path(text));
    Warnings warnings;
    Asset asset = replacement_asset(editor.scene(), layer_, text, mesh, recipe_.parent_path(),
                                    {allow_outside_files_}, warnings);
    warn(warnings);
    return editor.replace_asset(layer_, asset_, std::move(asset));
  }

  void edit_by_id() {
    if (!(delete_ || pin_ || how_.duplicate || how_.snap || how_.move || how_.rotate ||
          how_.scale || !attributes_.empty())) {
      refuse("strew edit", "nothing says what to do",
             "give --move, --rotate, --scale, --snap, --pin, --set, --duplicate, --delete, --add, "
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
  Names ids_, attributes_;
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
    auto found = list_from<Picker>(places.nearest,
                                   [&](const MapPoint& place) { return axes_.map_point(place); });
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
      extend(listed_, read_ids(*host_, file));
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
    // A list of ids does not keep the spaces round a name.
    if (skipped_.contains({one.id, ""}) ||
        skipped_.contains({one.id, std::string(trimmed(one.layer))})) {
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
  if (text.starts_with('{')) {
    Asset asset = read_setting<Asset>(parse_json(text, {"replace_with", ErrorKind::usage}));
    load_asset(asset, scene.recipe(), folder, options, warnings);
    return asset;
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
  add<UndoCommand>(registry, "undo", "Take back the last edit of the log");
  add<RenameCommand>(registry, "rename",
                     "Rename a layer or an asset, or swap a model, and move nothing");
  add<SettleCommand>(registry, "settle",
                     "List or settle the edits that no longer apply or are in conflict");
  add<SelectCommand>(registry, "select", "List the ids of instances, by place, layer or asset");
}

}  // namespace strew::command
