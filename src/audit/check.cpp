#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "audit/survey.hpp"
#include "audit/suspects.hpp"
#include "audit/walk.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

void check_options(const CheckOptions& options) {
  if (!(options.tolerance >= 0 && options.tolerance <= 1e6)) {
    throw Error(ErrorKind::usage, "tolerance", fmt::format("{} is out of range", options.tolerance),
                "give a length from 0 to 1000000 metres");
  }
  if (!(options.budget_cell >= 1 && options.budget_cell <= 1e9)) {
    throw Error(ErrorKind::usage, "budget cell",
                fmt::format("{} is out of range", options.budget_cell),
                "give a width from 1 to 1000000000 metres");
  }
  if (options.walk) {
    check_walk_options(*options.walk);
  }
}

// Nothing can be measured on such a pose. The slack allows for rotations kept in eight bits.
void refuse_absurd_poses(const Layout& layout) {
  const Instances& all = layout.instances;
  for (const Cluster& cluster : all.clusters) {
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Quat& q = all.rotations[i];
      const Vec3& s = all.scales[i];
      const bool turns = std::abs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.05F;
      if (!turns || !(std::abs(s.x) + std::abs(s.y) + std::abs(s.z) < 1e9F)) {
        throw Error(ErrorKind::input,
                    fmt::format("the layout: instance {} of \"{}\"", all.ids[i],
                                layout.info.layers[cluster.layer].name),
                    turns ? fmt::format("its scale is {}, {}, {}", s.x, s.y, s.z)
                          : fmt::format("its rotation is {}, {}, {}, {}", q.x, q.y, q.z, q.w),
                    "write a quaternion of length 1, and a scale under 1e9");
      }
    }
  }
}

bool wants(const CheckOptions& options, Fault fault) {
  return std::count(options.skip.begin(), options.skip.end(), fault) == 0;
}

// Counts a finding, and says whether the list has room for it.
bool tally(CheckReport& report, Fault fault, const CheckOptions& options) {
  return wants(options, fault) && report.counts[static_cast<std::size_t>(fault)]++ < options.list;
}

// Which of its layer's shapes shuts an instance out, as a clause; empty if it is not a shape.
std::string shape_clause(const Survey& survey, const Flaw& flaw, const Subject& instance) {
  const std::optional<std::size_t> layer = find_layer(survey.scene.recipe, instance.layer);
  if (!layer || flaw.rule->traits().kind != Kind::exclude) {
    return "";
  }
  Finder finder;
  const Box place = box_at(flaw.member->x, flaw.member->z);
  const std::string shape =
      Suspects({survey.scene, *layer}).culprit(*flaw.rule, place, finder.space()).shape;
  return shape.empty() ? "" : fmt::format("; the shape \"{}\" is in the way", shape);
}

Finding finding_of(const Survey& survey, const Flaw& flaw) {
  Finding finding{flaw.fault, flaw.phrase, flaw.excess, survey.subject_of(*flaw.member)};
  if (flaw.rule != nullptr) {
    finding.problem = fmt::format("{}: {}{}", flaw.rule->traits().name, flaw.rule->traits().reason,
                                  shape_clause(survey, flaw, survey.subject_of(*flaw.member)));
  } else if (flaw.excess > 0) {
    finding.problem = fmt::format("{:.3f} m {}", flaw.excess, flaw.phrase);
  }
  if (flaw.member->excused && flaw.fault == Fault::floating) {
    finding.problem +=
        "; it is edited or locked: `strew edit --snap` seats it, and --pin keeps its lift";
  }
  if (flaw.other != nullptr) {
    finding.other = survey.subject_of(*flaw.other);
  }
  return finding;
}

// Leaves the worst flaw of each fault of each instance, by fault and the worst first.
void rank_flaws(Flaws& flaws) {
  const auto owner = [](const Flaw& flaw) { return std::pair(flaw.fault, flaw.member->index); };
  std::stable_sort(flaws.begin(), flaws.end(), [&](const Flaw& a, const Flaw& b) {
    return std::pair(owner(a), b.excess) < std::pair(owner(b), a.excess);
  });
  flaws.erase(std::unique(flaws.begin(), flaws.end(),
                          [&](const Flaw& a, const Flaw& b) { return owner(a) == owner(b); }),
              flaws.end());
  std::stable_sort(flaws.begin(), flaws.end(), [](const Flaw& a, const Flaw& b) {
    return std::tie(a.fault, b.excess) < std::tie(b.fault, a.excess);
  });
}

void keep_worst(std::vector<Finding>& findings, std::size_t most_of_a_fault) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.fault, b.excess) < std::tie(b.fault, a.excess);
  });
  std::array<std::size_t, kFaults.size()> listed{};
  for (Finding& finding : std::exchange(findings, {})) {
    if (listed[static_cast<std::size_t>(finding.fault)]++ < most_of_a_fault) {
      findings.push_back(std::move(finding));
    }
  }
}

// Returns how many float only as far as an artist meant them to.
std::uint64_t check_instances(const Survey& survey, CheckReport& report) {
  const CheckOptions& options = survey.options;
  Flaws flaws;
  const auto job = [&](std::size_t index, Workspace& space, Flaws& found) {
    if (wants(options, Fault::floating) || wants(options, Fault::buried)) {
      check_standing(survey, survey.batches()[index], space, found);
    }
    if (wants(options, Fault::excluded)) {
      check_exclusion(survey, survey.batches()[index], space, found);
    }
  };
  survey.run(survey.batches().size(), job, flaws);
  if (wants(options, Fault::overlapping)) {
    check_overlaps(survey, flaws);
  }
  std::erase_if(flaws, [&](const Flaw& flaw) { return !survey.judges(*flaw.member); });
  std::erase_if(
      flaws, [](const Flaw& flaw) { return flaw.member->excused && flaw.fault == Fault::buried; });
  rank_flaws(flaws);
  const std::uint64_t lifted = std::erase_if(flaws, [&](const Flaw& flaw) {
    return flaw.fault == Fault::floating && flaw.member->meant_lift > 0 &&
           flaw.excess <= flaw.member->meant_lift + options.tolerance;
  });
  CheckReport piece;
  for (const Flaw& flaw : flaws) {
    if (tally(piece, flaw.fault, options)) {
      report.findings.push_back(finding_of(survey, flaw));
    }
  }
  for (std::size_t fault = 0; fault < piece.counts.size(); ++fault) {
    report.counts[fault] += piece.counts[fault];
  }
  keep_worst(report.findings, options.list);
  return lifted;
}

void check_edits(const Scene& scene, const CheckOptions& options, CheckReport& report) {
  for (const Orphan& orphan : find_orphans(CompiledScene::of(scene))) {
    const Fault fault = orphan.against ? Fault::conflict : Fault::orphaned;
    if (!tally(report, fault, options)) {
      continue;
    }
    Finding& finding = report.findings.emplace_back();
    finding.fault = fault;
    finding.problem = fmt::format("{}; {}", orphan.problem, orphan.fix);
    finding.edit = scene.recipe().edit_log->place_of(orphan.index);
    if (const std::optional<Orphan::Target>& target = orphan.target) {
      const double y = scene.ground_at(target->at).value_or(GroundPoint{}).height;
      finding.instance = Subject{target->layer, "", target->id, {target->at.x, y, target->at.z}};
    }
  }
}

constexpr std::int64_t kFarthest = std::int64_t{1} << 60U;
constexpr Box kEverywhere{-kFarthest, -kFarthest, kFarthest, kFarthest};

void warn_of_uncounted(const Survey& survey, Warnings& warnings) {
  for (std::size_t layer = 0; layer < survey.groups().size(); ++layer) {
    const Group& group = survey.groups()[layer];
    const LayerInfo& info = survey.layout.info.layers[layer];
    for (std::size_t asset = 0; asset < group.kinds.size() && !group.members.empty(); ++asset) {
      if (!group.kinds[asset].asset && !info.assets[asset].model) {
        warnings.push_back({fmt::format("the layout's layer \"{}\"", info.name),
                            fmt::format("\"{}\" has no model, so its triangles are not counted",
                                        info.assets[asset].name),
                            "give the recipe's layer an asset of that name"});
      }
    }
  }
}

// What stands in each square of the budgets' grid, over any number of surveys.
class Budgets {
 public:
  void add(const Survey& survey, Warnings& warnings) {
    const CheckOptions& options = survey.options;
    if (!options.instance_budget && !options.triangle_budget) {
      return;
    }
    if (options.triangle_budget) {
      warn_of_uncounted(survey, warnings);
    }
    const double side = options.budget_cell;
    for (const Group& group : survey.groups()) {
      for (const Member& member : group.members) {
        if (survey.judges(member)) {
          Load& load =
              loads_[{std::floor(metres(member.z) / side), std::floor(metres(member.x) / side)}];
          ++load.instances;
          load.triangles += survey.kind_of(member).triangles;
        }
      }
    }
  }

  // Every square that is over a budget.
  [[nodiscard]] std::vector<Finding> findings(const CheckOptions& options) const {
    std::vector<Finding> findings;
    std::vector<std::pair<double, Finding>> by_share;
    const double side = options.budget_cell;
    for (const auto& [cell, load] : loads_) {
      const Region area{cell.second * side, cell.first * side, (cell.second + 1) * side,
                        (cell.first + 1) * side};
      const auto test = [&](std::uint64_t used, std::optional<std::uint64_t> most,
                            const char* what) {
        if (most && used > *most) {
          by_share.emplace_back(
              static_cast<double>(used) / (static_cast<double>(*most) + 1),
              Finding{.fault = Fault::over_budget,
                      .problem = fmt::format("{} {}, over the budget of {}", used, what, *most),
                      .excess = static_cast<double>(used - *most),
                      .area = area});
        }
      };
      test(load.instances, options.instance_budget, "instances");
      test(load.triangles, options.triangle_budget, "triangles");
    }
    std::stable_sort(by_share.begin(), by_share.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    for (auto& entry : by_share) {
      findings.push_back(std::move(entry.second));
    }
    return findings;
  }

 private:
  struct Load {
    std::uint64_t instances = 0, triangles = 0;
  };
  std::map<std::pair<double, double>, Load> loads_;  // By row and then column.
};

// Gathers one report from any number of pieces.
class Checker {
 public:
  Checker(const Scene& scene, const CheckOptions& options) : scene_(scene), options_(options) {
    check_options(options);
  }

  void add(const Layout& layout, const Box& piece, const Control& control) {
    refuse_absurd_poses(layout);
    CheckOptions options = options_;
    options.control = control;
    Warnings warnings;
    const Survey survey(CompiledScene::of(scene_), layout, options, piece, warnings);
    for (const Group& group : survey.groups()) {
      for (const Member& member : group.members) {
        report_.instances += survey.judges(member) ? 1 : 0;
        report_.by_hand += survey.judges(member) && member.excused ? 1 : 0;
      }
    }
    lifted_ += check_instances(survey, report_);
    budgets_.add(survey, warnings);
    for (Message& warning : warnings) {
      if (warned_.insert(warning.text()).second) {
        report_.warnings.push_back(std::move(warning));
      }
    }
  }

  CheckReport finish() {
    if (report_.instances == 0) {
      report_.warnings.push_back({"the layout", "it has no instances to check", ""});
    }
    if (lifted_ > 0) {
      report_.warnings.push_back(
          {"the layout",
           fmt::format("{} of its instances are floating because an edit lifted or leant them",
                       lifted_),
           "--strict lists them, and `strew edit --snap` stands one on the ground"});
    }
    check_edits(scene_, options_, report_);
    for (Finding& finding : budgets_.findings(options_)) {
      if (tally(report_, finding.fault, options_)) {
        report_.findings.push_back(std::move(finding));
      }
    }
    return std::move(report_);
  }

 private:
  const Scene& scene_;
  const CheckOptions& options_;
  CheckReport report_;
  std::uint64_t lifted_ = 0;
  Budgets budgets_;
  std::set<std::string> warned_;
};

// How far apart, in metres, the origins of two instances that overlap can be.
double farthest_overlap(const CompiledScene& scene) {
  double gap = 0;
  double outline = 0;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.recipe.layers[i];
    gap = std::max(gap, layer.spacing.value_or(0));
    for (const auto& avoided : layer.avoid) {
      gap = std::max(gap, avoided.second.gap);
    }
    outline = std::max(outline, outline_reach(*scene.layers[i]));
    for (const SharedStep& step : scene.layers[i]->steps) {
      outline = std::max(outline, step->traits().from_crowns ? step->traits().inputs.reach / 2 : 0);
    }
  }
  return gap + 2 * outline;
}

// Empty for all of them.
std::vector<std::string> layers_to_check(const CompiledScene& scene, Warnings& warnings) {
  std::vector<std::string> baked;
  Warnings left_out;
  for (const LayerInfo& layer : scene.info.layers) {
    if (layer.runtime) {
      left_out.push_back({fmt::format("layer \"{}\"", layer.name),
                          "it is placed at run time, so it is not checked",
                          "give a --region, or name it with --layer"});
    } else {
      baked.push_back(layer.name);
    }
  }
  if (!baked.empty()) {
    warnings = std::move(left_out);
  }
  return baked;
}

// The outer pieces go on without end, so that they judge whatever stands off the extent.
void cut_into_pieces(const PieceSource& source, const Box& piece, const Box& area,
                     std::int64_t margin, std::vector<Box>& pieces) {
  const Box box = piece.cut_to(area);
  const bool across = box.x1 - box.x0 >= box.z1 - box.z0;
  const auto [low, high] = across ? std::pair(box.x0, box.x1) : std::pair(box.z0, box.z1);
  const std::int64_t middle = floor_div(low + high + source.grain, 2 * source.grain) * source.grain;
  if (box.empty() || middle <= low || middle >= high || high - low < 4 * margin ||
      source.estimate(box) <= source.most_in_a_piece) {
    pieces.push_back(piece);
    return;
  }
  Box first = piece;
  Box second = piece;
  (across ? first.x1 : first.z1) = (across ? second.x0 : second.z0) = middle;
  cut_into_pieces(source, first, area, margin, pieces);
  cut_into_pieces(source, second, area, margin, pieces);
}

}  // namespace

std::string_view name_of(Fault fault) {
  constexpr std::array kNames{"floating", "buried",      "overlapping", "excluded",
                              "orphaned", "over_budget", "conflict"};
  return kNames[static_cast<std::size_t>(fault)];
}

std::uint64_t CheckReport::total() const {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

CheckReport check(const Scene& scene, const Layout& layout, const CheckOptions& options) {
  Checker checker(scene, options);
  checker.add(layout, kEverywhere, options.control);
  CheckReport report = checker.finish();
  if (options.walk) {
    walk_over(scene, {layout.info, layout.instances.clusters}, options, report);
  }
  return report;
}

CheckReport check_in_pieces(const Scene& scene, const PieceSource& source,
                            const CheckOptions& options) {
  Checker checker(scene, options);
  // A foot can be a mesh's length from its origin, and a footprint as wide.
  const std::int64_t margin =
      units_up(farthest_overlap(CompiledScene::of(scene)) + 3 * source.overhang) + 1;
  const Box wanted = options.region ? Box::of(*options.region) : kEverywhere;
  std::vector<Box> pieces;
  cut_into_pieces(source, kEverywhere, source.extent.cut_to(wanted), margin, pieces);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Control control = options.control;
    if (control.progress && pieces.size() > 1) {
      control.progress = [&](double /*share*/) {
        return options.control.progress(static_cast<double>(i) /
                                        static_cast<double>(pieces.size()));
      };
    }
    checker.add(source.read(pieces[i].cut_to(wanted).grown(margin), control), pieces[i], control);
  }
  return checker.finish();
}

CheckReport check(const Scene& scene, const CheckOptions& options) {
  const CompiledScene& compiled = CompiledScene::of(scene);
  const Box extent = Box::of(compiled.info.region);
  Warnings left_out;
  const std::vector<std::string> names = options.layers.empty() && !options.region
                                             ? layers_to_check(compiled, left_out)
                                             : options.layers;
  const auto estimate = [&](const Box& box) {
    double sum = 0;
    for (const auto& plan : compiled.layers) {
      const bool named = std::count(names.begin(), names.end(), plan->name) > 0;
      sum += names.empty() || named ? estimate_candidates(*plan, box) : 0;
    }
    return sum;
  };
  const Scene as_it_is = in_spite_of_edits(scene);  // They are among the findings.
  const auto read = [&](const Box& box, const Control& control) {
    const Box area = options.region ? box.cut_to(Box::of(*options.region)) : box;
    // Scattering says what is wrong with a region that has no area.
    return scatter(as_it_is, {.region = area.empty() ? options.region : area.region(),
                              .layers = names,
                              .control = control});
  };
  refuse_too_many(estimate(options.region ? Box::of(*options.region) : extent), options.control,
                  compiled.recipe.origin.file);
  CheckReport report = check_in_pieces(scene, {extent, estimate, read}, options);
  report.warnings.insert(report.warnings.end(), left_out.begin(), left_out.end());
  if (options.walk) {
    walk_over(scene, scenery_of(as_it_is, names, options), options, report);
  }
  return report;
}

// An instance is excluded where one of its layer's own rules leaves no density at all.
namespace {

// For each member, the first of the layer's `wanted` rules that shuts it out, or null.
template <class Wanted>
std::vector<const Step*> refusals(const Survey& survey, std::size_t layer, const Judged& judged,
                                  Workspace& space, const Wanted& wanted) {
  const LayerPlan& plan = *survey.scene.layers[layer];
  const std::size_t count = judged.on_terrain.size();
  std::vector<const Step*> refused(count);
  Steps steps = plan.steps;
  std::erase_if(steps, [&](const SharedStep& step) { return !wanted(step->traits()); });
  if (steps.empty()) {
    return refused;
  }
  Work work = space.work(plan, judged.box);
  Candidates& rows = work.rows;
  load_rows(survey, judged.on_terrain, work);
  const std::vector<float> grounded(rows.factor.data(), rows.factor.data() + count);
  for (std::size_t i = 0; i < count; ++i) {
    rows.footprint[i] =
        std::max(rows.footprint[i] - static_cast<float>(survey.options.tolerance), 0.0F);
  }
  // Strokes may name assets and surfaces, and a layout tells neither what a replaced asset was
  // nor what a whole cover is on.
  const bool unsure = plan.covers_whole || !edits_of(survey.scene, layer)->assets.empty();
  reset_factors(rows);
  run_steps(work, steps, [&](std::size_t index) {
    const Step::Traits& rule = steps[index]->traits();
    for (std::size_t i = 0; i < count; ++i) {
      const bool excused = rule.paint_can_override()
                               ? rows.least_factor.live() && (unsure || rows.least_factor[i] > 0)
                               : unsure && rule.kind == Kind::coverage;
      if (rows.factor[i] == 0 && refused[i] == nullptr && !excused &&
          (grounded[i] > 0 || rule.tests_shapes())) {
        refused[i] = steps[index].get();
      }
    }
    reset_factors(rows);
    return true;
  });
  return refused;
}

// What is of no layer is shut out of the places that every layer with an `exclude` keeps clear.
std::vector<const Step*> common_refusals(const Survey& survey, const Judged& judged,
                                         Workspace& space) {
  std::vector<const Step*> common;
  for (std::size_t layer = 0; layer < survey.scene.layers.size(); ++layer) {
    if (survey.scene.recipe.layers[layer].exclude.empty()) {
      continue;
    }
    std::vector<const Step*> own =
        refusals(survey, layer, judged, space,
                 [](const Step::Traits& step) { return step.kind == Kind::exclude; });
    for (std::size_t i = 0; i < common.size(); ++i) {
      own[i] = own[i] != nullptr ? common[i] : nullptr;
    }
    common = std::move(own);
  }
  return common;
}

}  // namespace

void check_exclusion(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws) {
  const std::optional<std::size_t> layer = batch.group->layer;
  const Judged judged(batch, layer ? *survey.scene.layers[*layer]->ground : *survey.scene.ground);
  if (judged.on_terrain.empty()) {
    return;
  }
  // A layout does not say which face an instance of a whole cover is on.
  const bool faceless = layer && survey.scene.layers[*layer]->covers_whole;
  const auto wanted = [&](const Step::Traits& step) {
    return step.kind == Kind::coverage ||
           ((step.paint_can_override() || step.kind == Kind::blocker) &&
            !(faceless && step.inputs.ground));
  };
  const std::vector<const Step*> refused = layer ? refusals(survey, *layer, judged, space, wanted)
                                                 : common_refusals(survey, judged, space);
  for (std::size_t i = 0; i < refused.size(); ++i) {
    if (refused[i] != nullptr) {
      flaws.push_back(
          {.fault = Fault::excluded, .member = judged.on_terrain[i], .rule = refused[i]});
    }
  }
}

}  // namespace strew
