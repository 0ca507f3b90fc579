#include "scene/field_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "field/steps.hpp"
#include "math/curves.hpp"
#include "math/portable_math.hpp"
#include "recipe/style_keys.hpp"

namespace strew {
namespace {

constexpr Range kShare{0, 1};

float linear_from_srgb(unsigned byte) { return static_cast<float>(srgb_to_linear(byte / 255.0)); }

field::LinearColor parse_color(std::string_view text, const std::string& place) {
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  const char* end = digits.data() + digits.size();
  unsigned bits = 0;
  if ((digits.size() != 3 && digits.size() != 6) ||
      std::from_chars(digits.data(), end, bits, 16).ptr != end) {
    throw Error(ErrorKind::usage, place, fmt::format("\"{}\" is not a colour", text),
                "give red, green and blue in hexadecimal, such as \"#c8e0a0\"");
  }
  const auto channel = [&](unsigned from_last) {
    return linear_from_srgb(digits.size() == 3 ? (bits >> 4 * from_last & 0xFU) * 0x11
                                               : bits >> 8 * from_last & 0xFFU);
  };
  return {channel(2), channel(1), channel(0)};
}

void plan_tint(const LayerDraft& draft, const Tint& tint) {
  std::vector<field::LinearColor> colors;
  colors.reserve(tint.colors.size());
  for (const std::string& color : tint.colors) {
    colors.push_back(parse_color(color, draft.place(join_keys("tint.colors", colors.size()))));
  }
  if (colors.empty()) {
    throw Error(ErrorKind::usage, draft.place("tint.colors"), "there are none",
                "give a colour, such as \"#c8e0a0\"");
  }
  const Expression by = tint.by.empty() ? "random(seed = 9999999)" : tint.by;
  draft.add(field::make_tint_step(draft.add_attribute({"tint", 3, 1}), std::move(colors),
                                  compile_key(draft, by, "tint.by", kShare)));
}

void check_attribute_name(const LayerDraft& draft, const std::string& name) {
  constexpr std::size_t kLongestName = 64;
  // The columns of a .csv layout, and the attributes that other keys make.
  const auto taken = {"layer", "asset", "id", "x",  "y",  "z",   "qx",   "qy",
                      "qz",    "qw",    "sx", "sy", "sz", "key", "tint", "phase"};
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
  };
  const std::string place = draft.place(join_keys("attributes", name));
  if (name.empty() || name.size() > kLongestName ||
      !std::all_of(name.begin(), name.end(), is_plain)) {
    throw Error(ErrorKind::usage, place, "engines cannot take an attribute of this name",
                fmt::format("use 1 to {} of A to Z, a to z, 0 to 9 and _", kLongestName));
  }
  if (std::find(taken.begin(), taken.end(), name) != taken.end()) {
    throw Error(ErrorKind::usage, place, fmt::format("layouts have their own \"{}\"", name),
                "choose another name");
  }
}

}  // namespace

field::Scope field_scope(const CompiledScene& scene) {
  return {scene.recipe,
          scene.ground,
          scene.extent,
          scene.shapes,
          scene.flow,
          [&scene](const std::string& name, const std::string& place) {
            return scene.layers[scene.layer_index(name, place)];
          }};
}

field::Program compile_key(const LayerDraft& draft, const Expression& expression,
                           const std::string& key, const Range& limits) {
  field::Scope scope = field_scope(draft.scene);
  scope.ground = draft.plan.ground;
  scope.plan_of = [&](const std::string& name, const std::string& place) {
    return draft.planner.plan_of(name, place);
  };
  return field::compile(scope, expression, draft.place(key), limits);
}

std::vector<SharedStep> plan_field_sizing(const LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  // A grid that avoids itself moves each instance by its size, so the size cannot follow the move.
  const double cell_size = layer.avoid.contains(layer.name) ? layer.grid_size.value_or(0) : 0;
  std::vector<SharedStep> steps;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    if (const Expression& suits = layer.assets[i].suits; !suits.empty()) {
      const std::string key = join_keys("assets", i) + ".suits";
      plan.assets[i].weight_column = plan.extra_columns++;
      steps.push_back(field::make_column_step(
          {"suits " + plan.assets[i].name, key, plan.assets[i].weight_column, cell_size},
          compile_key(draft, suits, key, {0, 1e9})));
    }
  }
  if (!layer.fields.size.empty()) {
    constexpr double kLargestSize = 100;
    field::Program size =
        compile_key(draft, layer.fields.size, "size", {kScaleLimits.least, 2 * kLargestSize});
    if (size.bounds().max > kLargestSize) {
      throw Error(ErrorKind::usage, draft.place("size"),
                  fmt::format("nothing keeps it at {} or less", kLargestSize),
                  "give it limits, as in mix(0.5, 1, FIELD) or clamp(FIELD, 0.5, 2)");
    }
    plan.largest_size *= size.bounds().max;
    plan.largest_footprint *= size.bounds().max;
    steps.push_back(field::make_column_step({"size", "size", {}, cell_size}, std::move(size)));
  }
  return steps;
}

void plan_field_rules(const LayerDraft& draft) {
  const std::vector<Expression>& rules = draft.layer.fields.rules;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const std::string key = join_keys("rules", i);
    draft.add(field::make_rule(rules[i], key, compile_key(draft, rules[i], key, kShare)));
  }
}

void plan_field_looks(const LayerDraft& draft) {
  const LayerFields& fields = draft.layer.fields;
  if (const std::optional<Lean>& lean = fields.lean) {
    field::Program degrees = compile_key(draft, lean->by, "lean.by", {-90, 90});
    const Expression toward = lean->toward.empty() ? "aspect()" : lean->toward;
    draft.add(field::make_lean_step(std::move(degrees),
                                    compile_key(draft, toward, "lean.toward", field::kAnyValue)));
  }
  if (fields.tint) {
    plan_tint(draft, *fields.tint);
  }
  for (const auto& [name, expression] : fields.attributes) {
    check_attribute_name(draft, name);
    const std::string key = join_keys("attributes", name);
    draft.add(field::make_column_step({"attribute " + name, key, draft.add_attribute({name})},
                                      compile_key(draft, expression, key, field::kAnyValue)));
  }
}

}  // namespace strew
