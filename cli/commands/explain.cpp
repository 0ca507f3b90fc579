// strew explain: why a place holds what it does.

#include <fmt/core.h>

#include <algorithm>

#include "audit_text.hpp"
#include "console.hpp"
#include "recipe_options.hpp"

namespace strew::cli::explain_command {
namespace {

std::string rule_note(const RuleValue& rule) {
  std::string note;
  const auto add = [&](const std::string& part) { note += (note.empty() ? "" : "; ") + part; };
  if (rule.measured) {
    add(fmt::format("it is {:.2f}", *rule.measured));
  }
  if (rule.value < 1) {
    add(printable(rule.reason));
  }
  if (rule.blocker) {
    add(subject_text(*rule.blocker));
  }
  return note.empty() ? "" : "  " + note;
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

std::string summary_of(const LayerExplanation& layer) {
  const RuleValue* stop = cause_of_nothing(layer.rules);
  if (layer.density_left == 0 && stop != nullptr) {
    return "nothing is scattered here: " + stop->reason;
  }
  return layer.arranged.empty()
             ? fmt::format("{:.3g} a square metre here, of {:.3g} asked", layer.density_left,
                           layer.density_asked)
             : fmt::format("it stands only {}; {:.0f}% of its candidates would stay here",
                           layer.arranged, 100 * layer.density_left);
}

void print_layer(const LayerExplanation& layer) {
  fmt::print("\n{}: {}\n", printable(layer.name), printable(summary_of(layer)));
  std::size_t width = 4;
  for (const RuleValue& rule : layer.rules) {
    width = std::max(width, std::min<std::size_t>(printable(rule.rule).size(), 40));
  }
  fmt::print("  {:{}}  {:>6}  {:>12}\n", "rule", width, "value",
             layer.arranged.empty() ? "density left" : "share left");
  for (const RuleValue& rule : layer.rules) {
    fmt::print("  {:{}}  {:>6.3f}  {:>12.3g}{}\n", printable(rule.rule), width, rule.value,
               rule.density_left, rule_note(rule));
  }
  if (!layer.nearest.empty()) {
    fmt::print("  nearest candidates\n");
  }
  for (const CandidateFate& fate : layer.nearest) {
    fmt::print("  {:>7.2f} m  {}: {}{}\n", fate.distance, subject_text(fate.candidate),
               fate.rule.empty() ? "stands" : "taken by " + printable(fate.rule),
               fate.blocker ? ", for " + subject_text(*fate.blocker) : "");
  }
}

void convert(Explanation& explanation, const Coordinates& coordinates) {
  explanation.at = coordinates.shown(explanation.at);
  if (explanation.ground) {
    explanation.ground->height = coordinates.shown(explanation.ground->height);
  }
  for (LayerExplanation& layer : explanation.layers) {
    for (RuleValue& rule : layer.rules) {
      convert_subject(rule.blocker, coordinates);
    }
    for (CandidateFate& fate : layer.nearest) {
      fate.candidate.position = coordinates.shown(fate.candidate.position);
      convert_subject(fate.blocker, coordinates);
    }
  }
}

void print_text(const Explanation& explanation, const char* unit) {
  fmt::print("at {},{}: {}\n", explanation.at.x, explanation.at.z,
             explanation.ground ? fmt::format("height {:.2f} {}, slope {:.1f} degrees",
                                              explanation.ground->height, unit, explanation.slope)
                                : "no ground");
  for (const LayerExplanation& layer : explanation.layers) {
    print_layer(layer);
  }
}

void write_layer(JsonWriter& json, const LayerExplanation& layer) {
  json.begin_object().member("name", layer.name).member("density_asked", layer.density_asked);
  if (!layer.arranged.empty()) {
    json.member("arranged", layer.arranged);
  }
  json.member("density_left", layer.density_left).key("rules").begin_array();
  for (const RuleValue& rule : layer.rules) {
    json.begin_object().member("rule", rule.rule).member("reason", rule.reason);
    json.member("value", rule.value).member("density_left", rule.density_left);
    if (rule.measured) {
      json.member("measured", *rule.measured);
    }
    write_subject(json, "blocker", rule.blocker);
    json.end_object();
  }
  json.end_array().key("nearest").begin_array();
  for (const CandidateFate& fate : layer.nearest) {
    write_subject(json.begin_object(), "candidate", fate.candidate);
    json.member("distance", fate.distance).member("stands", fate.rule.empty());
    if (!fate.rule.empty()) {
      json.member("rule", fate.rule).member("reason", fate.reason);
    }
    write_subject(json, "blocker", fate.blocker);
    json.end_object();
  }
  json.end_array().end_object();
}

void print_json(const Explanation& explanation) {
  JsonWriter json(JsonWriter::Spacing::indented);
  json.begin_object().key("at").numbers({explanation.at.x, explanation.at.z}).key("ground");
  if (explanation.ground) {
    json.begin_object().member("height", explanation.ground->height);
    json.member("slope", explanation.slope).end_object();
  } else {
    json.null();
  }
  json.key("layers").begin_array();
  for (const LayerExplanation& layer : explanation.layers) {
    write_layer(json, layer);
  }
  fmt::print("{}\n", json.end_array().end_object().text());
}

int run(const Arguments& arguments) {
  const std::vector<double> at = arguments.numbers("--at", 2, 2);
  const Coordinates coordinates(arguments);
  ExplainOptions options{.layers = arguments.texts("--layer")};
  options.nearest = arguments.whole("--nearest", 0, 1000).value_or(options.nearest);
  Job job("planning", arguments);
  const Scene scene(recipe_from(arguments), job.control());
  job.clear();
  print_warnings(scene.warnings());
  Explanation explanation = explain(scene, coordinates.map_point(at[0], at[1]), options);
  convert(explanation, coordinates);
  if (arguments.has("--json")) {
    print_json(explanation);
  } else {
    print_text(explanation, coordinates.unit());
  }
  return kDone;
}

const Registration registration(
    {"explain", "Say what each layer's rules make of a point, and what took the candidates near it",
     with_recipe_options({
         {"--at", "X,Z", "The point", Use::required},
         {"--layer", "NAME", "Only this layer; may be repeated", Use::repeated},
         {"--nearest", "N", "How many candidates to list for each layer (default 5)"},
         {"--json", "", "Print it as JSON"},
         threads_option(),
         max_instances_option(),
     }),
     run});

}  // namespace
}  // namespace strew::cli::explain_command
