// strew check: audits a layout against a recipe, so that a build can gate on it.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "audit_text.hpp"
#include "console.hpp"
#include "recipe_options.hpp"
#include "strew/io/layouts.hpp"
#include "strew/io/worlds.hpp"

namespace strew::cli::check_command {
namespace {

Fault fault_named(const std::string& name) {
  std::vector<std::string> names;
  names.reserve(kFaults.size());
  for (const Fault fault : kFaults) {
    names.emplace_back(name_of(fault));
  }
  const Arguments one({{"--skip", {name}}});
  return kFaults[one.choice("--skip", names).value_or(0)];
}

CheckOptions options_from(const Arguments& arguments) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
  CheckOptions options{.layers = arguments.texts("--layer"),
                       .region = region_from(arguments),
                       .as_layer = arguments.text("--as"),
                       .strict = arguments.has("--strict"),
                       .instance_budget = arguments.whole("--instance-budget", 0, kMost),
                       .triangle_budget = arguments.whole("--triangle-budget", 0, kMost)};
  options.tolerance = arguments.number("--tolerance").value_or(options.tolerance);
  options.budget_cell = arguments.number("--budget-cell").value_or(options.budget_cell);
  options.list = arguments.whole("--list", 0, kMost).value_or(options.list);
  for (const std::string& name : arguments.texts("--skip")) {
    options.skip.push_back(fault_named(name));
  }
  if (arguments.has("--budget-cell") && !options.instance_budget && !options.triangle_budget) {
    throw Error(ErrorKind::usage, "--budget-cell", "there is no budget to apply to it",
                "add --instance-budget or --triangle-budget");
  }
  return options;
}

// In another program's glTF, the plain nodes beside the instanced ones are its ground and props.
void pass_over_scenery(const Scene& scene, const Layout& layout, CheckOptions& options,
                       Warnings& warnings) {
  const auto scenery = [](const LayerInfo& layer) { return layer.name == "nodes"; };
  const std::vector<LayerInfo>& layers = layout.info.layers;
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

CheckReport check_file(const Scene& scene, const std::filesystem::path& path,
                       CheckOptions options) {
  if (is_world(path)) {
    return check(scene, read_world(path), options);
  }
  Warnings warnings;
  const Layout layout = read_layout(path, warnings);
  pass_over_scenery(scene, layout, options, warnings);
  CheckReport report = check(scene, layout, options);
  const auto numbered = [](const LayerInfo& layer) { return layer.fingerprint == 0; };
  if (report.total() > 0 && lower_extension(path).starts_with(".gl") &&
      std::any_of(layout.info.layers.begin(), layout.info.layers.end(), numbered)) {
    warnings.push_back({"the layout", "it holds no ids, so instances are numbered in its order",
                        "if Strew wrote it, scatter with --ids"});
  }
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  return report;
}

void convert(CheckReport& report, const Coordinates& coordinates) {
  for (Finding& finding : report.findings) {
    convert_subject(finding.instance, coordinates);
    convert_subject(finding.other, coordinates);
    if (finding.area) {
      finding.area = coordinates.shown(*finding.area);
    }
  }
}

std::string finding_text(const Finding& finding) {
  std::string text = fmt::format("{}: ", name_of(finding.fault));
  if (!finding.edit.empty()) {
    text += printable(finding.edit) + ": ";
  }
  if (finding.instance) {
    text += subject_text(*finding.instance) + ": ";
  }
  if (const std::optional<Region>& area = finding.area) {
    text += fmt::format("{},{},{},{}: ", area->x0, area->z0, area->x1, area->z1);
  }
  text += printable(finding.problem);
  return finding.other ? text + ": " + subject_text(*finding.other) : text;
}

void print_text(const CheckReport& report) {
  for (const Finding& finding : report.findings) {
    fmt::print("{}\n", finding_text(finding));
  }
  if (report.total() > report.findings.size()) {
    fmt::print("and {} more; --list shows more of each\n", report.total() - report.findings.size());
  }
  std::string counts;
  for (const Fault fault : kFaults) {
    if (report.count(fault) > 0) {
      counts +=
          fmt::format("{}{} {}", counts.empty() ? "" : ", ", report.count(fault), name_of(fault));
    }
  }
  fmt::print("checked {} instances{}: {}\n", report.instances,
             report.by_hand > 0 ? fmt::format(" ({} edited or locked)", report.by_hand) : "",
             counts.empty() ? "no findings" : counts);
}

void print_json(const CheckReport& report) {
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().member("instances", report.instances).member("by_hand", report.by_hand);
  json.member("total", report.total()).key("counts").begin_object();
  for (const Fault fault : kFaults) {
    json.member(name_of(fault), report.count(fault));
  }
  json.end_object().key("findings").begin_array();
  for (const Finding& finding : report.findings) {
    json.begin_object().member("fault", name_of(finding.fault)).member("problem", finding.problem);
    json.member("excess", finding.excess);
    write_subject(json, "instance", finding.instance);
    write_subject(json, "other", finding.other);
    if (const std::optional<Region>& area = finding.area) {
      json.key("area").numbers({area->x0, area->z0, area->x1, area->z1});
    }
    if (!finding.edit.empty()) {
      json.member("edit", finding.edit);
    }
    json.end_object();
  }
  json.end_array().key("warnings").begin_array();
  for (const Message& warning : report.warnings) {
    json.value(warning.text());
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

int run(const Arguments& arguments) {
  CheckOptions options = options_from(arguments);
  Job job("checking", arguments);
  options.control = job.control();
  const Scene scene(recipe_from(arguments), options.control);
  job.clear();
  print_warnings(scene.warnings());
  CheckReport report = arguments.has("LAYOUT")
                           ? check_file(scene, arguments.path("LAYOUT"), options)
                           : check(scene, options);
  job.clear();
  print_warnings(report.warnings);
  convert(report, Coordinates(arguments));
  (arguments.has("--json") ? print_json : print_text)(report);
  return report.total() > 0 ? kFinding : kDone;
}

const Registration registration(
    {"check",
     "Find floating, buried, overlapping and excluded instances, orphaned edits and "
     "overspent budgets",
     with_recipe_options({
         {"LAYOUT", "FILE",
          "A layout, a world or any instanced glTF (default: the recipe's result)"},
         region_option(),
         {"--layer", "NAME", "Only this layer of the layout; may be repeated", Use::repeated},
         {"--as", "NAME", "Hold layers that the recipe lacks to the rules of this one"},
         {"--tolerance", "METRES", "How far an instance may float, sink or overlap (default 0.02)"},
         {"--strict", "", "Judge instances that were edited by hand or locked, too"},
         {"--skip", "FAULT",
          "floating, buried, overlapping, excluded, orphaned or over_budget; may be repeated",
          Use::repeated},
         {"--instance-budget", "N", "The most instances in a square"},
         {"--triangle-budget", "N", "The most triangles in a square"},
         {"--budget-cell", "METRES", "The width of those squares (default 100)"},
         {"--list", "N", "How many findings of each fault to list (default 20); all are counted"},
         {"--json", "", "Print the findings as JSON"},
         threads_option(),
         max_instances_option(),
     }),
     run});

}  // namespace
}  // namespace strew::cli::check_command
