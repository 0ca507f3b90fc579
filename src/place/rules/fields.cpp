// The keys of a layer that take expressions: `rules`, `size`, `suits`, `tint`, `lean` and
// `attributes`.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

using field::Op;
using field::Operand;
using field::Program;
using field::Site;
using LinearColor = std::array<float, 3>;

constexpr Range kShare{0, 1};

struct Values : Buffer<float> {};
struct Bearings : Buffer<float> {};
struct Shares : Buffer<float> {};
struct Centres {
  Buffer<std::int32_t> x, z;
};

Site site_of(const Work& work) {
  return {work.points(), work.space, work.rows.y.live() ? &work.rows : nullptr};
}

template <class Tag>
float* evaluated(const Program& program, const Work& work) {
  float* values = work.scratch.get<Tag>().reserve(work.rows.count());
  program.evaluate(site_of(work), values);
  return values;
}

StepInputs inputs_of(std::initializer_list<const Program*> programs, double further = 0) {
  StepInputs all;
  for (const Program* program : programs) {
    all.add(program->inputs(), further);
  }
  return all;
}

class FieldRule final : public Step {
 public:
  FieldRule(const std::string& expression, std::string key, Program program)
      : Step({.stage = Stage::filter,
              .kind = Kind::filter,
              .name = "rule " + expression,
              .reason = fmt::format("\"{}\" is too low", expression),
              .key = std::move(key),
              .inputs = program.inputs()}),
        program_(std::move(program)) {}

  [[nodiscard]] float ceiling(const Box& box, double candidates, Scratch& scratch) const override {
    return static_cast<float>(program_.range_in(box, candidates, scratch).max);
  }

  void apply(Work& work) const override {
    float* factor = work.rows.factor.data();
    field::apply(Op::multiply, {{{factor}, {evaluated<Values>(program_, work)}}}, work.rows.count(),
                 factor);
  }

 private:
  Program program_;
};

// Where a step puts a program's values.
struct Target {
  Stage stage;
  std::string name, key;              // As in Step::Traits.
  std::optional<std::size_t> column;  // An extra column; Candidates::size when absent.
  // If above 0, each row takes the value at the centre of its cell in a grid of this many metres.
  double cell_size = 0;
};

// `cell` is in units.
Site at_cell_centres(const Work& work, double cell) {
  const Points points = work.points();
  const Box box = work.box.grown(static_cast<std::int64_t>(cell / 2) + 2);
  const auto centre = [&](std::int64_t unit) {
    return static_cast<std::int64_t>(
        std::floor((std::floor(static_cast<double>(unit) / cell) + 0.5) * cell));
  };
  auto& centres = work.scratch.get<Centres>();
  std::int32_t* x = centres.x.reserve(points.count);
  std::int32_t* z = centres.z.reserve(points.count);
  for (std::size_t i = 0; i < points.count; ++i) {
    x[i] = static_cast<std::int32_t>(centre(points.box.x0 + points.x[i]) - box.x0);
    z[i] = static_cast<std::int32_t>(centre(points.box.z0 + points.z[i]) - box.z0);
  }
  return {{box, x, z, points.count}, work.space};
}

// It samples the ground itself if no step before it has.
SharedStep make_column_step(const Target& target, const Program& program) {
  const auto write = [program, column = target.column,
                      cell = target.cell_size * kUnitsPerMetre](Work& work) {
    Candidates& rows = work.rows;
    program.evaluate(cell > 0 ? at_cell_centres(work, cell) : site_of(work),
                     rows.write(column ? rows.extra(*column) : rows.size));
  };
  return make_step({.stage = target.stage,
                    .kind = Kind::assign,
                    .name = target.name,
                    .key = target.key,
                    .inputs = inputs_of({&program}, target.cell_size)},
                   write);
}

// Blends `colors`, spread evenly from 0 to 1, into three extra columns.
SharedStep make_tint_step(std::size_t first_column, const std::vector<LinearColor>& colors,
                          const Program& by) {
  const auto blend = [first_column, colors, by](Work& work) {
    const std::size_t count = work.rows.count();
    const float* values = evaluated<Values>(by, work);
    const std::size_t last = colors.size() - 1;
    for (std::size_t channel = 0; channel < 3; ++channel) {
      float* out = work.rows.write(work.rows.extra(first_column + channel));
      for (std::size_t i = 0; i < count; ++i) {
        const float place = values[i] * static_cast<float>(last);
        const auto index = static_cast<std::uint32_t>(place);
        const float from = colors[index][channel];
        const float to = colors[std::min<std::size_t>(index + 1, last)][channel];
        out[i] = from + (to - from) * (place - static_cast<float>(index));
      }
    }
  };
  return make_step(
      {.stage = Stage::attribute, .kind = Kind::assign, .name = "tint", .inputs = by.inputs()},
      blend);
}

SharedStep make_lean_step(const Program& by, const Program& toward) {
  const auto add_lean = [by, toward](Work& work) {
    Candidates& rows = work.rows;
    const std::size_t count = rows.count();
    const float* degrees = evaluated<Values>(by, work);
    const float* bearings = evaluated<Bearings>(toward, work);
    float* shares = work.scratch.get<Shares>().reserve(count);
    // A bearing's vector is (sin, -cos).
    for (const auto& [column, turn] : {std::pair{&rows.lean_x, 0.0F}, {&rows.lean_z, -90.0F}}) {
      const Operand before{column->live() ? column->data() : nullptr};
      field::apply(Op::add, {{{bearings}, {.number = turn}}}, count, shares);
      field::apply(Op::sine, {{{shares}}}, count, shares);
      field::apply(Op::multiply, {{{shares}, {degrees}}}, count, shares);
      field::apply(Op::add, {{{shares}, before}}, count, rows.write(*column));
    }
  };
  return make_step({.stage = Stage::lean,
                    .kind = Kind::assign,
                    .name = "lean",
                    .inputs = inputs_of({&by, &toward})},
                   add_lean);
}

float linear_from_srgb(unsigned byte) { return static_cast<float>(srgb_to_linear(byte / 255.0)); }

LinearColor parse_color(std::string_view text, const std::string& place) {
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

void plan_tint(LayerDraft& draft, const Tint& tint) {
  std::vector<LinearColor> colors;
  colors.reserve(tint.colors.size());
  for (const std::string& color : tint.colors) {
    colors.push_back(parse_color(color, draft.place(join_keys("tint.colors", colors.size()))));
  }
  if (colors.empty()) {
    throw Error(ErrorKind::usage, draft.place("tint.colors"), "there are none",
                "give a colour, such as \"#c8e0a0\"");
  }
  constexpr double kTintSeed = 9999999;
  field::Compiler compiler = draft.compiler();
  const field::Value by = !tint.by.empty() ? compiler.parse(tint.by, draft.place("tint.by"))
                          : draft.tint_by
                              ? draft.tint_by(compiler)
                              : compiler.call("random", {compiler.graph().number(kTintSeed)});
  draft.add(
      make_tint_step(draft.add_attribute({"tint", 3, 1}), colors, compiler.finish(by, kShare)));
}

}  // namespace

void check_attribute_name(const std::string& name, const std::string& place) {
  constexpr std::size_t kLongestName = 64;
  // The columns of a .csv layout, and the attributes that other keys make.
  const auto taken = {"layer", "asset", "id", "x",  "y",  "z",   "qx",   "qy",
                      "qz",    "qw",    "sx", "sy", "sz", "key", "tint", "phase"};
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
  };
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

SharedStep make_field_rule(const std::string& text, std::string key, Program program) {
  return std::make_shared<FieldRule>(text, std::move(key), std::move(program));
}

void plan_field_rules(LayerDraft& draft) {
  const std::vector<Expression>& rules = draft.layer.fields.rules;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const std::string key = join_keys("rules", i);
    draft.add(make_field_rule(rules[i], key, draft.compile(rules[i], key, kShare)));
  }
}

// Sets the plan's largest size and footprint, and the assets' weight columns.
void plan_field_sizes(LayerDraft& draft) {
  constexpr double kLargestSize = 100;
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  // A fitted grid moves each instance by its size, so the size cannot follow the move.
  const double cell_size = is_fitted_grid(layer) ? layer.grid_size.value_or(0) : 0;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    if (const Expression& suits = layer.assets[i].suits; !suits.empty()) {
      const std::string key = join_keys("assets", i) + ".suits";
      AssetPlan& asset = plan.assets[i];
      asset.weight_column = plan.extra_columns++;
      draft.add(make_column_step(
          {Stage::asset, "suits " + asset.name, key, asset.weight_column, cell_size},
          draft.compile(suits, key, {0, 1e9})));
    }
  }
  field::Compiler compiler = draft.compiler();
  std::optional<field::Value> product;
  if (!layer.fields.size.empty()) {
    product = compiler.parse(layer.fields.size, draft.place("size"));
  }
  for (const LayerDraft::BuildField& build : draft.size_factors) {
    const field::Value factor = build(compiler);
    product = product ? compiler.graph().operation(Op::multiply, *product, factor) : factor;
  }
  if (!product) {
    return;
  }
  const Program size = compiler.finish(*product, {kScaleLimits.least, 2 * kLargestSize});
  if (size.bounds().max > kLargestSize) {
    throw Error(ErrorKind::usage, draft.place("size"),
                fmt::format("nothing keeps it at {} or less", kLargestSize),
                "give it limits, as in mix(0.5, 1, FIELD) or clamp(FIELD, 0.5, 2)");
  }
  plan.largest_size *= size.bounds().max;
  plan.largest_footprint *= size.bounds().max;
  draft.add(make_column_step({Stage::asset, "size", "size", {}, cell_size}, size));
}

void plan_field_looks(LayerDraft& draft) {
  const LayerFields& fields = draft.layer.fields;
  if (const std::optional<Lean>& lean = fields.lean) {
    const Program degrees = draft.compile(lean->by, "lean.by", {-90, 90});
    const Expression toward = lean->toward.empty() ? "aspect()" : lean->toward;
    draft.add(make_lean_step(degrees, draft.compile(toward, "lean.toward")));
  }
  if (fields.tint) {
    plan_tint(draft, *fields.tint);
  }
  for (const auto& [name, expression] : fields.attributes) {
    const std::string key = join_keys("attributes", name);
    check_attribute_name(name, draft.place(key));
    draft.add(
        make_column_step({Stage::attribute, "attribute " + name, key, draft.add_attribute({name})},
                         draft.compile(expression, key)));
  }
}

}  // namespace strew
