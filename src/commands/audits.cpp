// explain and check.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "math/vector.hpp"
#include "strew/audit.hpp"
#include "strew/io.hpp"
#include "world/pieces.hpp"

namespace strew::command {
namespace {

// Such as "trees/pine 1234 at 10.25,3.50,7.00".
std::string subject_text(const Subject& subject, const Axes& axes) {
  const auto [x, y, z] = axes.shown(subject.position);
  return printable(fmt::format("{}{}{} {} at {:.2f},{:.2f},{:.2f}", subject.layer,
                               subject.asset.empty() ? "" : "/", subject.asset, subject.id, x, y,
                               z));
}

void add_subject(Json& json, const char* key, const std::optional<Subject>& subject,
                 const Axes& axes) {
  if (!subject) {
    return;
  }
  Json& item = json[key] = {{"layer", subject->layer}};
  if (!subject->asset.empty()) {
    item["asset"] = subject->asset;
  }
  item.update({{"id", std::to_string(subject->id)}, {"position", axes.json(subject->position)}});
}

void add_obstacle(Json& json, const auto& told, const Axes& axes) {
  add_subject(json, "blocker", told.blocker, axes);
  if (!told.shape.empty()) {
    json["shape"] = told.shape;
  }
}

// Of a RuleValue or a CandidateFate; empty if it has nothing in its way.
std::string obstacle_text(const auto& told, const Axes& axes) {
  if (!told.shape.empty()) {
    return fmt::format(told.rule == "include" ? fmt::runtime("\"{}\" is the nearest of them")
                                              : fmt::runtime("the shape \"{}\" is in the way"),
                       printable(told.shape));
  }
  return told.blocker ? subject_text(*told.blocker, axes) + " is in the way" : "";
}

std::string with_obstacle(const std::string& text, const auto& told, const Axes& axes) {
  const std::string obstacle = obstacle_text(told, axes);
  return obstacle.empty() ? text : fmt::format("{}; {}", text, obstacle);
}

std::string rule_note(const RuleValue& rule, const Axes& axes) {
  Names parts;
  if (rule.measured) {
    parts.push_back(fmt::format("it is {:.2f}", *rule.measured));
  }
  if (rule.value < 1) {
    parts.push_back(with_obstacle(printable(rule.reason), rule, axes));
  }
  return parts.empty() ? "" : fmt::format("  {}", fmt::join(parts, "; "));
}

// The first rule that leaves nothing. A species also loses every place that its later rules forbid,
// and then those are the cause.
const RuleValue* cause_of_nothing(const std::vector<RuleValue>& rules) {
  const auto stop = std::find_if(rules.begin(), rules.end(),
                                 [](const RuleValue& rule) { return rule.density_left == 0; });
  if (stop == rules.end()) {
    return nullptr;
  }
  const auto later =
      std::find_if(stop + 1, rules.end(), [](const RuleValue& rule) { return rule.value == 0; });
  return stop->rule.starts_with("compete ") && later != rules.end() ? &*later : &*stop;
}

bool names_an_obstacle(const RuleValue& rule) { return rule.blocker || !rule.shape.empty(); }

std::string density_text(const LayerExplanation& layer) {
  return layer.arranged.empty()
             ? fmt::format("{:.3g} a square metre here, of {:.3g} asked", layer.density_left,
                           layer.density_asked)
             : fmt::format("it stands only {}; {:.0f}% of its candidates would stay here",
                           layer.arranged, 100 * layer.density_left);
}

// Why the place is as it is, in one sentence.
std::string explanation_summary(const LayerExplanation& layer, const Axes& axes) {
  const RuleValue* cause = layer.density_left == 0 ? cause_of_nothing(layer.rules) : nullptr;
  std::string text =
      cause != nullptr ? with_obstacle("nothing is scattered here: " + cause->reason, *cause, axes)
                       : density_text(layer);
  if (cause != nullptr && names_an_obstacle(*cause)) {
    return text;
  }
  // What takes the most, of the rules that can point at something.
  const RuleValue* worst = nullptr;
  for (const RuleValue& rule : layer.rules) {
    const bool counts = names_an_obstacle(rule) && (cause == nullptr || rule.value == 0);
    worst = counts && (worst == nullptr || rule.value < worst->value) ? &rule : worst;
  }
  if (worst != nullptr) {
    return with_obstacle(fmt::format("{}; {} {}", text,
                                     cause != nullptr ? "also," : "some are lost:", worst->reason),
                         *worst, axes);
  }
  if (cause != nullptr || layer.nearest.empty()) {
    return text;
  }
  const CandidateFate& fate = layer.nearest.front();
  return fate.rule.empty()
             ? fmt::format("{}; the nearest is {}, {:.2f} m away", text,
                           subject_text(fate.candidate, axes), fate.distance)
             : with_obstacle(fmt::format("{}; the nearest candidate, {:.2f} m away, is lost: {}",
                                         text, fate.distance, fate.reason),
                             fate, axes);
}

std::string explanation_text(const LayerExplanation& layer, const Axes& axes) {
  std::size_t width = 4;
  for (const RuleValue& rule : layer.rules) {
    width = std::max(width, std::min<std::size_t>(printable(rule.rule).size(), 40));
  }
  std::string text = fmt::format("\n{}: {}\n  {:{}}  {:>6}  {:>12}\n", printable(layer.name),
                                 printable(explanation_summary(layer, axes)), "rule", width,
                                 "value", layer.arranged.empty() ? "density left" : "share left");
  for (const RuleValue& rule : layer.rules) {
    text += fmt::format("  {:{}}  {:>6.3f}  {:>12.3g}{}\n", printable(rule.rule), width, rule.value,
                        rule.density_left, rule_note(rule, axes));
  }
  text += layer.nearest.empty() ? "" : "  nearest candidates\n";
  for (const CandidateFate& fate : layer.nearest) {
    text += fmt::format("  {:>7.2f} m  {}: {}\n", fate.distance, subject_text(fate.candidate, axes),
                        fate.rule.empty()
                            ? "stands"
                            : with_obstacle("taken by " + printable(fate.rule), fate, axes));
  }
  return text;
}

Json explanation_json(const LayerExplanation& layer, const Axes& axes) {
  Json json{{"name", layer.name},
            {"summary", explanation_summary(layer, axes)},
            {"density_asked", layer.density_asked}};
  if (!layer.arranged.empty()) {
    json["arranged"] = layer.arranged;
  }
  json.update(
      {{"density_left", layer.density_left}, {"rules", Json::array()}, {"nearest", Json::array()}});
  for (const RuleValue& rule : layer.rules) {
    Json& item = json["rules"].emplace_back(Json{{"rule", rule.rule},
                                                 {"reason", rule.reason},
                                                 {"value", rule.value},
                                                 {"density_left", rule.density_left}});
    if (rule.measured) {
      item["measured"] = *rule.measured;
    }
    add_obstacle(item, rule, axes);
  }
  for (const CandidateFate& fate : layer.nearest) {
    Json& item = json["nearest"].emplace_back();
    add_subject(item, "candidate", fate.candidate, axes);
    item.update({{"distance", fate.distance}, {"stands", fate.rule.empty()}});
    if (!fate.rule.empty()) {
      item.update({{"rule", fate.rule}, {"reason", fate.reason}});
    }
    add_obstacle(item, fate, axes);
  }
  return json;
}

class ExplainCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("at", at_, {"The point"}, {.use = Use::required});
    visit("layer", options_.layers, {"Only this layer"}, {"LAYER"});
    visit("nearest", options_.nearest,
          {"How many candidates to list for each layer", "", between(0, 1000)});
  }

  void run() override {
    const Explanation found = explain(load_scene(), axes_.map_point(at_), options_);
    const MapPoint at = axes_.shown(found.at);
    Json json{{"at", {at.x, at.z}}, {"ground", nullptr}, {"layers", Json::array()}};
    std::string ground = "no ground";
    if (found.ground) {
      const double height = axes_.shown(found.ground->height);
      json["ground"] = {{"height", height}, {"slope", found.slope}};
      ground =
          fmt::format("height {:.2f} {}, slope {:.1f} degrees", height, axes_.unit(), found.slope);
    }
    std::string text = fmt::format("at {},{}: {}\n", at.x, at.z, ground);
    for (const LayerExplanation& layer : found.layers) {
      json["layers"].push_back(explanation_json(layer, axes_));
      text += explanation_text(layer, axes_);
    }
    report(json, text);
  }

  MapPoint at_;
  ExplainOptions options_;
};

// In another program's glTF, the plain nodes beside the instanced ones are its ground and props.
void pass_over_scenery(const Scene& scene, const LayoutInfo& layout, CheckOptions& options,
                       Warnings& warnings) {
  const auto scenery = [](const LayerInfo& layer) { return layer.name == "nodes"; };
  const std::vector<LayerInfo>& layers = layout.layers;
  if (!options.layers.empty() || layers.size() < 2 ||
      std::none_of(layers.begin(), layers.end(), scenery) ||
      std::any_of(scene.info().layers.begin(), scene.info().layers.end(), scenery)) {
    return;
  }
  for (const LayerInfo& layer : layers) {
    if (!scenery(layer)) {
      options.layers.push_back(layer.name);
    }
  }
  warnings.push_back({"the layout", "its plain nodes are taken for scenery, and not checked",
                      "check them with --layer nodes"});
}

CheckReport check_file(const Scene& scene, const Path& path, CheckOptions options) {
  if (is_world(path)) {
    return check(scene, read_world(path), options);
  }
  Warnings warnings;
  const std::optional<LayoutParts> parts = open_layout_parts(path, warnings);
  const Layout layout = parts ? Layout{parts->info} : read_layout(path, warnings);
  pass_over_scenery(scene, layout.info, options, warnings);
  CheckReport checked = parts ? check_parts(scene, *parts, options) : check(scene, layout, options);
  const auto numbered = [](const LayerInfo& layer) { return layer.fingerprint == 0; };
  if (checked.total() > 0 && extension_of(path).starts_with(".gl") &&
      std::any_of(layout.info.layers.begin(), layout.info.layers.end(), numbered)) {
    warnings.push_back({"the layout", "it holds no ids, so instances are numbered in its order",
                        "if Strew wrote it, scatter with --ids"});
  }
  checked.warnings.insert(checked.warnings.begin(), warnings.begin(), warnings.end());
  return checked;
}

// "from 10,20,30 facing 0.5,-0.87"
std::string view_text(const ViewCost& view, const Axes& axes) {
  const Point eye = axes.shown(view.eye);
  const MapPoint way = axes.shown(MapPoint{view.forward.x, view.forward.z});
  const double unit = units_per_metre(axes.space);
  return fmt::format("from {:.1f},{:.1f},{:.1f} facing {:.2f},{:.2f}", eye.x, eye.y, eye.z,
                     way.x / unit + 0.0, way.z / unit + 0.0);
}

Json view_json(const ViewCost& view, const Axes& axes) {
  Json json{{"eye", axes.json(view.eye)},
            {"forward", axes.json(view.forward * (1 / units_per_metre(axes.space)))},
            {"instances", view.instances},
            {"triangles", view.triangles},
            {"calls", view.calls},
            {"assets", Json::array()}};
  for (const AssetCost& asset : view.assets) {
    json["assets"].push_back({{"layer", asset.layer},
                              {"asset", asset.asset},
                              {"instances", asset.instances},
                              {"triangles", asset.triangles},
                              {"calls", asset.calls}});
  }
  return json;
}

std::string walk_text(const WalkReport& walk, const Axes& axes) {
  const auto worst = [&](const char* what, const ViewCost& view) {
    std::vector<Names> rows{{"  asset", "instances", "triangles", "calls"}};
    const auto add = [&](const std::string& name, const auto& cost) {
      rows.push_back({fmt::format("  {}", name), std::to_string(cost.instances),
                      std::to_string(cost.triangles), std::to_string(cost.calls)});
    };
    for (const AssetCost& asset : view.assets) {
      add(fmt::format("{}/{}", asset.layer, asset.asset), asset);
    }
    add("total", view);
    return fmt::format("the most {}, {}:\n{}", what, view_text(view, axes),
                       table(rows, {11, 13, 8}));
  };
  const ViewCost& fullest = walk.most_triangles;
  return fmt::format("walked {} views at {} stops\n{}", walk.views, walk.stops,
                     fullest.calls == walk.most_calls.calls
                         ? worst("triangles and draw calls", fullest)
                         : worst("triangles", fullest) + worst("draw calls", walk.most_calls));
}

std::string finding_text(const Finding& finding, const Axes& axes) {
  Names parts{std::string(name_of(finding.fault))};
  if (!finding.edit.empty()) {
    parts.push_back(printable(finding.edit));
  }
  if (finding.instance) {
    parts.push_back(subject_text(*finding.instance, axes));
  }
  if (finding.area) {
    const auto [x0, z0, x1, z1] = region_in(axes.space, *finding.area);
    parts.push_back(fmt::format("{},{},{},{}", x0, z0, x1, z1));
  }
  if (finding.view) {
    parts.push_back(view_text(*finding.view, axes));
  }
  parts.push_back(printable(finding.problem));
  if (finding.other) {
    parts.push_back(subject_text(*finding.other, axes));
  }
  return fmt::format("{}\n", fmt::join(parts, ": "));
}

std::string check_text(const CheckReport& checked, const Axes& axes) {
  std::string text = checked.walk ? walk_text(*checked.walk, axes) : "";
  for (const Finding& finding : checked.findings) {
    text += finding_text(finding, axes);
  }
  if (const std::uint64_t more = checked.total() - checked.findings.size(); more > 0) {
    text += fmt::format("and {} more; --list shows more of each\n", more);
  }
  Names counts;
  for (const Fault fault : kFaults) {
    if (checked.count(fault) > 0) {
      counts.push_back(fmt::format("{} {}", checked.count(fault), name_of(fault)));
    }
  }
  return fmt::format(
      "{}checked {} instances{}: {}{}\n", text, checked.instances,
      checked.by_hand > 0 ? fmt::format(" ({} edited or locked)", checked.by_hand) : "",
      counts.empty() ? "no findings" : "", fmt::join(counts, ", "));
}

Json check_json(const CheckReport& checked, const Axes& axes) {
  Json json{{"instances", checked.instances}, {"by_hand", checked.by_hand},
            {"total", checked.total()},       {"counts", Json::object()},
            {"findings", Json::array()},      {"warnings", warnings_json(checked.warnings)}};
  for (const Fault fault : kFaults) {
    json["counts"][std::string(name_of(fault))] = checked.count(fault);
  }
  for (const Finding& finding : checked.findings) {
    Json& item = json["findings"].emplace_back(Json{{"fault", name_of(finding.fault)},
                                                    {"problem", finding.problem},
                                                    {"excess", finding.excess}});
    add_subject(item, "instance", finding.instance, axes);
    add_subject(item, "other", finding.other, axes);
    if (finding.area) {
      item["area"] = axes.json(*finding.area);
    }
    if (!finding.edit.empty()) {
      item["edit"] = finding.edit;
    }
    if (finding.view) {
      item["view"] = view_json(*finding.view, axes);
    }
  }
  if (const auto& walk = checked.walk) {
    json["walk"] = {{"stops", walk->stops},
                    {"views", walk->views},
                    {"most_triangles", view_json(walk->most_triangles, axes)},
                    {"most_calls", view_json(walk->most_calls, axes)}};
  }
  return json;
}

class CheckCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    Names faults;
    for (const Fault fault : kFaults) {
      faults.emplace_back(name_of(fault));
    }
    visit("layout", layout_, {"A layout, a world or any instanced glTF", "the recipe's result"},
          {.use = Use::optional_argument});
    declare_region(visit);
    visit("layer", options_.layers, {"Only this layer of the layout"}, {"LAYER"});
    visit("as", options_.as_layer, {"Hold layers that the recipe lacks to the rules of this one"},
          {"LAYER"});
    visit("tolerance", options_.tolerance, {"How far an instance may float, sink or overlap"},
          {"METRES"});
    visit("strict", options_.strict, {"Judge instances that were edited by hand or locked, too"});
    visit("skip", options_.skip, {"Do not look for this fault"},
          {.placeholder = "FAULT", .choices = faults});
    visit("instance_budget", options_.instance_budget, {"The most instances in a square"});
    visit("triangle_budget", options_.triangle_budget, {"The most triangles in a square"});
    visit("budget_cell", options_.budget_cell, {"The width of those squares"},
          {.placeholder = "METRES", .needs = {"instance_budget", "triangle_budget"}});
    declare_walk(visit);
    visit("list", options_.list, {"How many findings of each fault to list; all are counted"});
  }

  void declare_walk(OptionList& visit) {
    const auto of_walk = [](std::string_view placeholder) {
      return Usage{.placeholder = placeholder, .needs = {"walk", "view_triangles", "view_calls"}};
    };
    visit("walk", walks_, {"Walk a camera over the map, and report the views that draw the most"});
    visit("view_triangles", walk_.triangle_budget,
          {"The most triangles in a view; it implies --walk"});
    visit("view_calls", walk_.call_budget, {"The most draw calls in a view; it implies --walk"});
    visit("path", path_, {"Follow a line through these places; one alone is a viewpoint"},
          of_walk("X,Z,X,Z..."));
    visit("step", walk_.step,
          {"How far apart the camera stops", "about 1,000 stops, and more near the worst"},
          of_walk("METRES"));
    visit("eye_height", walk_.eye_height, {"The camera's height over the ground"},
          of_walk("METRES"));
    visit("fov", walk_.field_of_view, {"Its field of view, from bottom to top"},
          of_walk("DEGREES"));
    visit("aspect", aspect_, {"Its picture's width over its height", "16/9"}, of_walk("RATIO"));
    visit("far", walk_.far_plane, {"Its far plane"}, of_walk("METRES"));
  }

  [[nodiscard]] std::optional<WalkOptions> walk() const {
    if (path_.size() % 2 != 0) {
      refuse("--path", fmt::format("it has {} numbers", path_.size()), "give two for each place");
    }
    WalkOptions walk = walk_;
    walk.aspect = aspect_.value_or(walk.aspect);
    for (std::size_t i = 0; i < path_.size(); i += 2) {
      walk.path.push_back(axes_.map_point({path_[i], path_[i + 1]}));
    }
    return walks_ || walk.triangle_budget || walk.call_budget ? std::optional(walk) : std::nullopt;
  }

  void run() override {
    options_.region = region();
    options_.walk = walk();
    if (options_.walk && !layout_.empty() &&
        (is_world(layout_) ? read_world(layout_).format == "csv"
                           : extension_of(layout_) == ".csv")) {
      refuse(path_text(layout_), "a table has no clusters, so what a view draws of it is unknown",
             "walk over the recipe alone, or over a .strew or glTF layout");
    }
    options_.control = control_;
    reports_edits_ = true;
    const Scene scene = load_scene(layout_, options_.walk ? std::nullopt : region());
    CheckReport checked;
    cancellably([&] {
      checked = layout_.empty() ? check(scene, options_) : check_file(scene, layout_, options_);
    });
    warn(checked.warnings);
    outcome_ = checked.total() > 0 ? Outcome::finding : Outcome::done;
    report(check_json(checked, axes_), check_text(checked, axes_));
  }

  Path layout_;
  CheckOptions options_;
  bool walks_ = false;
  WalkOptions walk_;
  std::optional<double> aspect_;
  Numbers path_;
};

}  // namespace

void add_audit_commands(Registry& registry) {
  add<ExplainCommand>(
      registry, "explain",
      "Say what each layer's rules make of a point, and what took the candidates near it");
  add<CheckCommand>(registry, "check",
                    "Find floating, buried, overlapping and excluded instances, orphaned edits and "
                    "overspent budgets");
}

}  // namespace strew::command
