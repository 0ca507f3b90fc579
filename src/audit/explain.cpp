// Nothing here knows what a rule does: it runs a layer's steps and watches the rows.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "audit/suspects.hpp"
#include "base/hash.hpp"
#include "edit/probe.hpp"
#include "editor/finder.hpp"
#include "math/portable_math.hpp"
#include "scene/edit_index.hpp"
#include "strew/audit.hpp"

namespace strew {
namespace {

// A candidate as a rule saw it.
struct Blocked {
  std::int64_t x = 0, z = 0;
  std::uint64_t id = 0;
  float rank = 0, footprint = 0;
};

// A row of `box`, with whatever it has so far of an asset and a height.
Subject subject_of(const LayerView& layer, const Box& box, const Candidates& rows,
                   std::size_t row) {
  return {layer.info().name,
          rows.asset.live() ? layer.info().assets[rows.asset[row]].name : "",
          rows.id(row),
          {metres(box.x0 + rows.x[row]), rows.y.live() ? metres(rows.y[row]) : 0,
           metres(box.z0 + rows.z[row])}};
}

// Keeps the instance whose footprint or crown comes nearest to a candidate.
class Nearest {
 public:
  explicit Nearest(const Blocked& blocked) : blocked_(blocked) {}

  void offer(Subject subject, const Outline& outline) {
    const double x = metres(blocked_.x) - subject.position.x - outline.centre.x;
    const double z = metres(blocked_.z) - subject.position.z - outline.centre.z;
    const MapPoint& axis = outline.axis;
    const double along = std::max(std::abs(x * axis.x + z * axis.z) - outline.half_length, 0.0);
    const double across = std::max(std::abs(z * axis.x - x * axis.z) - outline.half_width, 0.0);
    const std::pair score(std::sqrt(along * along + across * across) - outline.rounding,
                          subject.id);
    if (score < best_) {
      best_ = score;
      found_ = std::move(subject);
    }
  }

  [[nodiscard]] const std::optional<Subject>& found() const { return found_; }

 private:
  Blocked blocked_;
  std::pair<double, std::uint64_t> best_{HUGE_VAL, 0};
  std::optional<Subject> found_;
};

void offer_placed(const std::shared_ptr<const LayerPlan>& other, const Box& around, bool crowns,
                  Workspace& space, Nearest& nearest) {
  for_each_outline(
      other, around, space,
      [&](std::int64_t x, std::int64_t z, const Placed& placed, const Outline& outline) {
        nearest.offer({other->name,
                       other->assets[placed.asset].name,
                       placed.id,
                       {metres(x), metres(placed.y), metres(z)}},
                      crowns ? Outline{.rounding = placed.crown(*other)} : outline);
      });
}

// A layer that avoids itself yields to earlier candidates, whether or not they stand.
void offer_rivals(const LayerView& layer, const Blocked& blocked, const Box& around, bool crowns,
                  Workspace& space, Nearest& nearest) {
  Work work = space.work(layer.plan(), around);
  Candidates& rows = work.rows;
  rows.clear();
  layer.plan().source->generate(work, blocked.rank);
  reset_factors(rows);
  pose_rows(work, nullptr);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (std::pair(rows.rank[i], rows.id(i)) < std::pair(blocked.rank, blocked.id)) {
      nearest.offer(subject_of(layer, around, rows, i),
                    crowns ? Outline{.rounding = crown_of(work.layer, rows, i)}
                           : outline_of(work.layer, rows, i));
    }
  }
}

void offer_pinned(const LayerView& layer, const Blocked& blocked, const Box& around,
                  Nearest& nearest) {
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  bool edited_itself = false;
  edits->pinned->taken.for_each(around, [&](const InstanceName& name) {
    edited_itself = edited_itself || name.id == blocked.id;
  });
  edits->pinned->instances.for_each(around, [&](const Pinned& pinned) {
    if (!edited_itself || pinned.id == blocked.id) {
      nearest.offer({layer.info().name,
                     layer.info().assets[pinned.asset].name,
                     pinned.id,
                     {metres(pinned.x), metres(pinned.y), metres(pinned.z)}},
                    {.rounding = pinned.footprint});
    }
  });
}

// Tells `told` the shape or the instance that a rule made a candidate give way to, if any.
void find_blocker(const LayerView& layer, const Step& rule, const Blocked& blocked,
                  Suspects& suspects, Workspace& space, auto& told) {
  const Step::Traits& traits = rule.traits();
  const Box around = box_at(blocked.x, blocked.z)
                         .grown(units_up(traits.inputs.reach) + 1)
                         .cut_to(layer.plan().ground->extent());
  Nearest nearest(blocked);
  const Suspects::Culprit culprit =
      suspects.culprit(rule, box_at(blocked.x, blocked.z), space.deeper());
  if (!culprit.layer.empty()) {
    offer_placed(layer.scene.layers[layer.scene.layer_index(culprit.layer, "")], around, true,
                 space, nearest);
  } else if (traits.kind == Kind::avoid_self) {
    offer_rivals(layer, blocked, around, traits.from_crowns, space.deeper(), nearest);
  } else if (traits.kind == Kind::avoid) {
    for (const auto& other : traits.inputs.layers) {
      offer_placed(other, around, traits.from_crowns, space, nearest);
    }
  } else if (traits.kind == Kind::compete) {
    for (const std::string& rival : traits.inputs.rivals) {
      offer_placed(layer.scene.layers[layer.scene.layer_index(rival, "compete")],
                   box_at(blocked.x, blocked.z), false, space, nearest);
    }
  } else if (traits.kind == Kind::make_room) {
    offer_pinned(layer, blocked, around, nearest);
  }
  told.blocker = nearest.found();
  told.shape = culprit.shape;
}

// Rows at the one point, with different ids, and so different assets, sizes and luck.
constexpr std::size_t kProbes = 256;
constexpr double kFarthestSearch = 4096;  // Metres.
constexpr double kMostCandidates = 1e6;

Blocked blocked_of(const Work& work, std::size_t row) {
  const Candidates& rows = work.rows;
  return {work.box.x0 + rows.x[row], work.box.z0 + rows.z[row], rows.id(row), rows.rank[row],
          rows.footprint.live() ? rows.footprint[row] : 0};
}

// Reads what a rule has just made of factors of 1, and multiplies `shares` by it.
RuleValue read_rule(const Step& rule, Work& work, std::vector<double>& shares) {
  const Candidates& rows = work.rows;
  const bool overridden = rule.traits().paint_can_override() && rows.least_factor.live();
  double values = 0;
  double densities = 0;
  for (std::size_t i = 0; i < kProbes; ++i) {
    values += rows.factor[i];
    shares[i] = std::max<double>(shares[i] * rows.factor[i], overridden ? rows.least_factor[i] : 0);
    densities += shares[i] > 0
                     ? std::min(shares[i] * work.layer.density, work.layer.source->full_density())
                     : 0;
  }
  return {.rule = rule.traits().name,
          .reason = rule.traits().reason,
          .value = values / kProbes,
          .density_left = densities / kProbes,
          .measured = rule.measure(work)};
}

std::vector<RuleValue> probe_rules(const LayerView& layer, const Box& point, Suspects& suspects,
                                   Workspace& space) {
  const LayerPlan& plan = layer.plan();
  if (!overlap(plan.ground->extent().grown(1), point)) {
    return {{.rule = "ground", .reason = "there is no ground", .value = 0}};
  }
  Work work = space.work(plan, point);
  Candidates& rows = work.rows;
  start_rows(rows, kProbes);
  for (std::size_t i = 0; i < kProbes; ++i) {
    set_row(work, i, point.x0, point.z0, make_id(IdKind::by_hand, hash_combine(plan.seed, i)));
  }
  std::vector<double> shares(kProbes, 1);
  std::vector<RuleValue> values;
  Steps steps = plan.steps;
  std::erase_if(steps, [](const SharedStep& step) { return step->traits().kind == Kind::add; });
  run_steps(work, steps, [&](std::size_t index) {
    const Step& step = *steps[index];
    if (step.traits().rejects()) {
      RuleValue& value = values.emplace_back(read_rule(step, work, shares));
      if (value.value < 1) {
        find_blocker(layer, step, blocked_of(work, 0), suspects, space, value);
      }
      if (value.value == 0 && step.traits().stage == Stage::ground) {
        return false;
      }
    }
    reset_factors(rows);
    return true;
  });
  return values;
}

struct Seen {
  CandidateFate fate;
  Blocked blocked;
  const Step* rule = nullptr;  // That took it.
};

// Every candidate within `radius` of the point.
std::vector<Seen> watch(const LayerView& layer, const MapPoint& at, double radius, const Box& box,
                        Workspace& space) {
  const LayerPlan& plan = layer.plan();
  std::vector<Seen> seen;
  const auto note = [&](const Work& work, std::size_t row, const Step* rule) {
    const MapPoint place = work.points()[row];
    const double distance =
        std::sqrt((place.x - at.x) * (place.x - at.x) + (place.z - at.z) * (place.z - at.z));
    if (distance <= radius) {
      seen.push_back(
          {{subject_of(layer, box, work.rows, row), distance}, blocked_of(work, row), rule});
    }
  };
  const auto observe = [&](std::size_t step, const Work& work) {
    const Step& rule = *plan.steps[step];
    for (std::size_t i = 0; i < work.rows.count() && rule.traits().rejects(); ++i) {
      if (!(work.rows.rank[i] / work.rows.factor[i] <= plan.density)) {
        note(work, i, &rule);
      }
    }
  };
  place_box(plan, box, space, {.use_ceilings = false, .observe = observe});
  const Work placed = space.work(plan, box);
  for (std::size_t i = 0; i < placed.rows.count(); ++i) {
    note(placed, i, nullptr);
  }
  return seen;
}

std::vector<CandidateFate> nearest_fates(const LayerView& layer, const MapPoint& at,
                                         std::size_t wanted, Suspects& suspects, Workspace& space) {
  const LayerPlan& plan = layer.plan();
  std::vector<Seen> seen;
  for (double radius = 0.125; radius <= kFarthestSearch && seen.size() < wanted; radius *= 2) {
    const Box box = box_at(at).grown(units_up(radius) + 1).cut_to(plan.ground->extent());
    if (peak_density(plan, density_bound_of(plan, box)) * plan.source->area_in(box) >
        kMostCandidates) {
      break;
    }
    seen = watch(layer, at, radius, box, space);
  }
  std::stable_sort(seen.begin(), seen.end(), [](const Seen& a, const Seen& b) {
    return std::tie(a.fate.distance, a.blocked.id) < std::tie(b.fate.distance, b.blocked.id);
  });
  seen.resize(std::min(seen.size(), wanted));
  std::vector<CandidateFate> fates;
  for (Seen& one : seen) {
    if (one.rule != nullptr) {
      one.fate.rule = one.rule->traits().name;
      one.fate.reason = one.rule->traits().reason;
      find_blocker(layer, *one.rule, one.blocked, suspects, space, one.fate);
    }
    fates.push_back(std::move(one.fate));
  }
  return fates;
}

// Shade has already decided where trees grew, so it takes nothing more from what is left.
void note_shade(const LayerView& layer, const Box& point, Workspace& space,
                std::vector<RuleValue>& rules) {
  const std::optional<Shade> shade = layer.plan().source->shade_at(point.x0, point.z0, space);
  if (!shade) {
    return;
  }
  RuleValue value{.rule = "shade",
                  .reason = "crowns take the rest of the light",
                  .value = shade->light,
                  .density_left = rules.back().density_left};
  if (const std::optional<Shade::Caster>& caster = shade->caster) {
    Nearest standing({caster->x, caster->z});
    offer_placed(layer.scene.layers[layer.scene.layer_index(caster->layer, "")],
                 box_at(caster->x, caster->z), false, space, standing);
    value.blocker = standing.found();
    if (!value.blocker) {
      value.reason = "while the forest grew, a tree that is now gone shaded it";
    }
  }
  rules.push_back(std::move(value));
}

// Paths and companions have a density only in name.
void note_arrangement(const CandidateSource& source, LayerExplanation& told) {
  const std::optional<CandidateSource::Arranged>& arranged = source.traits().arranged;
  if (!arranged) {
    return;
  }
  told.arranged = arranged->name;
  for (RuleValue& rule : told.rules) {
    rule.density_left = told.density_asked > 0 ? rule.density_left / told.density_asked : 0;
  }
  told.density_asked = 1;
}

}  // namespace

Explanation explain(const Scene& scene, MapPoint at, const ExplainOptions& options) {
  const CompiledScene& compiled = CompiledScene::of(scene);
  const Region& extent = compiled.info.region;
  if (!(at.x >= extent.x0 && at.x <= extent.x1 && at.z >= extent.z0 && at.z <= extent.z1)) {
    throw Error(ErrorKind::usage, "at", fmt::format("{},{} is off the terrain", at.x, at.z),
                fmt::format("give an x from {} to {} and a z from {} to {}", extent.x0, extent.x1,
                            extent.z0, extent.z1));
  }
  for (const std::string& name : options.layers) {
    view_of(compiled, name);
  }
  Explanation explanation{.at = at, .ground = scene.top_at(at)};
  if (explanation.ground) {
    const auto [x, y, z] = explanation.ground->normal;
    explanation.slope = portable::atan2_degrees(std::sqrt(double{x} * x + double{z} * z), y);
  }
  Finder finder;
  for (std::size_t index = 0; index < compiled.layers.size(); ++index) {
    const LayerView layer{compiled, index};
    const LayerPlan& plan = layer.plan();
    if (!options.layers.empty() &&
        std::count(options.layers.begin(), options.layers.end(), plan.name) == 0) {
      continue;
    }
    LayerExplanation& told = explanation.layers.emplace_back();
    told.name = plan.name;
    told.density_asked = std::min<double>(plan.density, plan.source->full_density());
    Suspects suspects(layer);
    told.rules = probe_rules(layer, box_at(at), suspects, finder.space());
    note_shade(layer, box_at(at), finder.space(), told.rules);
    note_arrangement(*plan.source, told);
    told.density_left = told.rules.empty() ? told.density_asked : told.rules.back().density_left;
    told.nearest = nearest_fates(layer, at, options.nearest, suspects, finder.space());
  }
  return explanation;
}

}  // namespace strew
