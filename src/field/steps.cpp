#include "field/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strew::field {
namespace {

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

class Rule final : public Step {
 public:
  Rule(const std::string& expression, std::string key, Program program)
      : Step({.name = "rule " + expression,
              .reason = fmt::format("\"{}\" is too low", expression),
              .key = std::move(key),
              .filter = true,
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

class ColumnStep final : public Step {
 public:
  ColumnStep(const Target& target, Program program)
      : Step({.name = target.name,
              .key = target.key,
              .inputs = inputs_of({&program}, target.cell_size)}),
        program_(std::move(program)),
        column_(target.column),
        cell_(target.cell_size * kUnitsPerMetre) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    program_.evaluate(cell_ > 0 ? at_cell_centres(work) : site_of(work),
                      rows.write(column_ ? rows.extra(*column_) : rows.size));
  }

 private:
  [[nodiscard]] Site at_cell_centres(const Work& work) const {
    const Points points = work.points();
    const Box box = work.box.grown(static_cast<std::int64_t>(cell_ / 2) + 2);
    const auto centre = [&](std::int64_t unit) {
      return static_cast<std::int64_t>(
          std::floor((std::floor(static_cast<double>(unit) / cell_) + 0.5) * cell_));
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

  Program program_;
  std::optional<std::size_t> column_;
  double cell_;  // Units.
};

class TintStep final : public Step {
 public:
  TintStep(std::size_t first_column, std::vector<LinearColor> colors, Program by)
      : Step({.name = "tint", .key = "tint", .inputs = by.inputs()}),
        first_column_(first_column),
        colors_(std::move(colors)),
        by_(std::move(by)) {}

  void apply(Work& work) const override {
    const std::size_t count = work.rows.count();
    const float* values = evaluated<Values>(by_, work);
    const std::size_t last = colors_.size() - 1;
    for (std::size_t channel = 0; channel < 3; ++channel) {
      float* out = work.rows.write(work.rows.extra(first_column_ + channel));
      for (std::size_t i = 0; i < count; ++i) {
        const float place = values[i] * static_cast<float>(last);
        const auto index = static_cast<std::uint32_t>(place);
        const float from = colors_[index][channel];
        const float to = colors_[std::min<std::size_t>(index + 1, last)][channel];
        out[i] = from + (to - from) * (place - static_cast<float>(index));
      }
    }
  }

 private:
  std::size_t first_column_;
  std::vector<LinearColor> colors_;
  Program by_;
};

class LeanStep final : public Step {
 public:
  LeanStep(Program degrees, Program bearing)
      : Step({.name = "lean", .key = "lean", .inputs = inputs_of({&degrees, &bearing})}),
        degrees_(std::move(degrees)),
        bearing_(std::move(bearing)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    const std::size_t count = rows.count();
    const float* degrees = evaluated<Values>(degrees_, work);
    const float* bearings = evaluated<Bearings>(bearing_, work);
    float* shares = work.scratch.get<Shares>().reserve(count);
    // A bearing's vector is (sin, -cos).
    for (const auto& [column, turn] : {std::pair{&rows.lean_x, 0.0F}, {&rows.lean_z, -90.0F}}) {
      const Operand before{column->live() ? column->data() : nullptr};
      field::apply(Op::add, {{{bearings}, {.number = turn}}}, count, shares);
      field::apply(Op::sine, {{{shares}}}, count, shares);
      field::apply(Op::multiply, {{{shares}, {degrees}}}, count, shares);
      field::apply(Op::add, {{{shares}, before}}, count, rows.write(*column));
    }
  }

 private:
  Program degrees_, bearing_;
};

}  // namespace

SharedStep make_rule(const std::string& expression, std::string key, Program program) {
  return std::make_shared<Rule>(expression, std::move(key), std::move(program));
}

SharedStep make_column_step(const Target& target, Program program) {
  return std::make_shared<ColumnStep>(target, std::move(program));
}

SharedStep make_tint_step(std::size_t first_column, std::vector<LinearColor> colors, Program by) {
  return std::make_shared<TintStep>(first_column, std::move(colors), std::move(by));
}

SharedStep make_lean_step(Program degrees, Program bearing) {
  return std::make_shared<LeanStep>(std::move(degrees), std::move(bearing));
}

}  // namespace strew::field
