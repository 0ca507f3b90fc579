#include "given/given_pose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/names.hpp"
#include "place/outline.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

// Null if the part is not given, or the rows are not the source's, as one added by hand is not.
const std::uint32_t* words_of(Candidates& rows, std::optional<std::size_t> column,
                              std::size_t part = 0) {
  return column && rows.extra(*column).live()
             ? static_cast<const std::uint32_t*>(rows.extra(*column + part).bytes())
             : nullptr;
}

bool gives(const std::uint32_t* words, std::size_t row) {
  return words != nullptr && words[row] != kLeftOut;
}

bool gives_all(const std::uint32_t* words, std::size_t count) {
  return words != nullptr && std::find(words, words + count, kLeftOut) == words + count;
}

template <class Tag, class T>
const T* saved(const Work& work, const Column<T>& column) {
  struct Copy : Buffer<T> {};
  T* copy = work.scratch.get<Copy>().reserve(work.rows.count());
  std::copy_n(column.data(), work.rows.count(), copy);
  return copy;
}

struct Before {};

std::array<Column<float>*, 4> rotation_columns(Candidates& rows) {
  return {&rows.rotation_x, &rows.rotation_y, &rows.rotation_z, &rows.rotation_w};
}

// Runs `body(work, own)` in the place of the stage's last step, `own`, if it has one.
template <class Body>
void wrap_stage(LayerDraft& draft, Stage stage, Body body) {
  struct Wrapped final : Step {
    Wrapped(SharedStep step, Body&& around)
        : Step(step->traits()), own(std::move(step)), run(std::move(around)) {}
    [[nodiscard]] DensityBound density_bound(const Box& box) const override {
      return own->density_bound(box);
    }
    void apply(Work& work) const override { run(work, *own); }
    SharedStep own;
    Body run;
  };
  Steps& steps = draft.plan.steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const SharedStep& step) {
    return step->traits().stage == stage;
  });
  if (last != steps.rend()) {
    *last = std::make_shared<Wrapped>(*last, std::move(body));
  }
}

// What has its own height needs no ground, as on a bridge over a hole.
void stand_given(const GivenColumns& given, Work& work, const Step& own) {
  Candidates& rows = work.rows;
  const float* factors = saved<Before>(work, rows.factor);
  own.apply(work);
  const std::uint32_t* y = words_of(rows, given.y);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (rows.factor[i] == 0 && gives(y, i)) {
      rows.factor[i] = factors[i];
      rows.y[i] = static_cast<std::int32_t>(y[i]);
      rows.gradient_x[i] = rows.gradient_z[i] = 0;
    }
  }
}

void choose_given(const GivenColumns& given, Work& work, const Step& own) {
  Candidates& rows = work.rows;
  const float* factors = saved<Before>(work, rows.factor);
  own.apply(work);
  const std::uint32_t* assets = words_of(rows, given.asset);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (gives(assets, i)) {
      rows.asset[i] = rows.style[i] = assets[i];
      rows.factor[i] = factors[i];
    }
  }
}

void scale_given(const GivenColumns& given, Work& work, const Step& own) {
  Candidates& rows = work.rows;
  own.apply(work);
  const std::uint32_t* heights = words_of(rows, given.height);
  const std::uint32_t* x = words_of(rows, given.scale);
  const std::uint32_t* y = words_of(rows, given.scale, 1);
  const std::uint32_t* z = words_of(rows, given.scale, 2);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (gives(x, i)) {
      rows.scale_x[i] = std::bit_cast<float>(x[i]);
      rows.scale_y[i] = std::bit_cast<float>(y[i]);
      rows.scale_z[i] = std::bit_cast<float>(z[i]);
    } else if (const auto scale = gives(heights, i)
                                      ? scale_for_height(work.layer.assets[rows.asset[i]],
                                                         std::bit_cast<float>(heights[i]))
                                      : std::nullopt) {
      rows.scale_x[i] = rows.scale_y[i] = rows.scale_z[i] = static_cast<float>(*scale);
    } else {
      continue;
    }
    rows.footprint[i] = static_cast<float>(work.layer.styles[rows.style[i]].footprint) *
                        std::max(rows.scale_x[i], rows.scale_z[i]);
  }
}

void copy_given_rotation(const GivenColumns& given, Candidates& rows, std::size_t row) {
  for (std::size_t part = 0; part < 4; ++part) {
    (*rotation_columns(rows)[part])[row] =
        std::bit_cast<float>(words_of(rows, given.rotation, part)[row]);
  }
}

// `unturned` is the layer's rotation step with no yaw of its own, so a row's leans as others do.
void turn_given(const GivenColumns& given, const Step& unturned, Work& work, const Step& own) {
  struct Drawn : std::array<Buffer<float>, 4> {};
  Candidates& rows = work.rows;
  const std::size_t count = rows.count();
  const std::uint32_t* yaws = words_of(rows, given.yaw);
  if (!gives_all(yaws, count)) {
    own.apply(work);
  }
  if (yaws != nullptr) {
    auto& drawn = work.scratch.get<Drawn>();
    const auto columns = rotation_columns(rows);
    for (std::size_t part = 0; part < 4; ++part) {
      std::copy_n(rows.write(*columns[part]), count, drawn[part].reserve(count));
    }
    const bool headed = rows.heading.live();
    float* headings = rows.write(rows.heading);
    for (std::size_t i = 0; i < count; ++i) {
      headings[i] = gives(yaws, i) ? std::bit_cast<float>(yaws[i]) : headed ? headings[i] : 0;
    }
    unturned.apply(work);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t part = 0; part < 4 && !gives(yaws, i); ++part) {
        (*columns[part])[i] = drawn[part][i];
      }
      headings[i] = gives(yaws, i) ? 0 : headings[i];
    }
  }
  const std::uint32_t* rotations = words_of(rows, given.rotation);
  for (std::size_t i = 0; rotations != nullptr && i < count; ++i) {
    if (gives(rotations, i)) {
      copy_given_rotation(given, rows, i);
    }
  }
}

void raise_to_given(const GivenColumns& given, Candidates& rows) {
  const std::uint32_t* y = words_of(rows, given.y);
  for (std::size_t i = 0; y != nullptr && i < rows.count(); ++i) {
    rows.y[i] = gives(y, i) ? static_cast<std::int32_t>(y[i]) : rows.y[i];
  }
}

// Only a limit that the recipe sets takes a row away.
void seat_given(const GivenColumns& given, Work& work, const Step& own) {
  Candidates& rows = work.rows;
  const std::uint32_t* y = words_of(rows, given.y);
  if (!gives_all(y, rows.count())) {
    const float* factors = saved<Before>(work, rows.factor);
    own.apply(work);
    const bool resting = rests(work.layer);
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (gives(y, i) ||
          (!resting && work.layer.styles[rows.style[i]].max_sink == kFarthestHeight)) {
        rows.factor[i] = factors[i];
      }
      if ((!resting || gives(y, i)) && gives(words_of(rows, given.rotation), i)) {
        copy_given_rotation(given, rows, i);
      }
    }
  }
  raise_to_given(given, rows);
}

// Rounded up to a power of two, so that a change to one row seldom changes the layer's reach.
void allow_given_sizes(const GivenColumns& given, LayerPlan& plan) {
  double size = 0;
  for (std::size_t i = 0; i < given.largest_scales.size(); ++i) {
    const PoseStyle& style = plan.styles[i];
    size = std::max(size, given.largest_scales[i] /
                              std::min({style.scale_x.max, style.scale_y.max, style.scale_z.max}));
  }
  if (size > plan.largest_size) {
    size = std::ldexp(1.0, std::ilogb(size * (1 + 1e-6)) + 1);
    plan.largest_footprint *= size / plan.largest_size;
    plan.largest_size = size;
  }
}

}  // namespace

std::optional<double> scale_for_height(const AssetPlan& asset, double height) {
  constexpr double kFlat = 0.005;  // Metres.
  if (asset.top < kFlat) {
    return std::nullopt;
  }
  return std::clamp(height / asset.top, kScaleLimits.least, kScaleLimits.most);
}

std::uint32_t given_asset(const LayerDraft& draft, const std::string& name,
                          const std::string& key) {
  std::vector<std::string> names;
  for (const AssetPlan& asset : draft.plan.assets) {
    if (asset.name == name) {
      return static_cast<std::uint32_t>(names.size());
    }
    names.push_back(asset.name);
  }
  throw Error(ErrorKind::usage, draft.place(key),
              fmt::format("the layer has lost the asset \"{}\" since its files were read", name),
              suggest_name(name, names));
}

void plan_given_pose(LayerDraft& draft) {
  const std::shared_ptr<const GivenColumns> given = draft.given;
  if (!given) {
    return;
  }
  LayerPlan& plan = draft.plan;
  allow_given_sizes(*given, plan);
  for (PoseStyle& style : plan.styles) {
    style.max_sink = style.max_sink.value_or(kFarthestHeight);
  }
  const auto wrap = [&](bool wanted, Stage stage, auto* body) {
    if (wanted) {
      wrap_stage(draft, stage,
                 [given, body](Work& work, const Step& own) { body(*given, work, own); });
    }
  };
  wrap(given->y.has_value(), Stage::ground, stand_given);
  wrap(given->asset.has_value(), Stage::asset, choose_given);
  wrap(given->scale || given->height, Stage::scale, scale_given);
  if (given->yaw || given->rotation) {
    LayerPlan fixed{.styles = plan.styles};
    for (PoseStyle& style : fixed.styles) {
      style.yaw = {};
    }
    wrap_stage(draft, Stage::rotation,
               [given, unturned = make_rotation_step(fixed)](Work& work, const Step& own) {
                 turn_given(*given, *unturned, work, own);
               });
  }
  wrap_stage(draft, Stage::offset, [given](Work& work, const Step& own) {
    own.apply(work);
    raise_to_given(*given, work.rows);
  });
}

void plan_given_seat(LayerDraft& draft) {
  const std::shared_ptr<const GivenColumns> given = draft.given;
  if (!given) {
    return;
  }
  if (draft.plan.steps_in({Stage::seat}).empty()) {
    draft.add(make_step({.stage = Stage::seat, .kind = Kind::assign, .name = "y"}, [](Work&) {}));
  }
  wrap_stage(draft, Stage::seat,
             [given](Work& work, const Step& own) { seat_given(*given, work, own); });
}

}  // namespace strew
