#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "audit/survey.hpp"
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
  return wants(options, fault) &&
         report.counts[static_cast<std::size_t>(fault)]++ < options.most_listed;
}

Finding finding_of(const Survey& survey, const Flaw& flaw) {
  Finding finding{flaw.fault, flaw.phrase, flaw.excess, survey.subject_of(*flaw.member)};
  if (flaw.rule != nullptr) {
    finding.problem = fmt::format("{}: {}", flaw.rule->traits().name, flaw.rule->traits().reason);
  } else if (flaw.excess > 0) {
    finding.problem = fmt::format("{:.3f} m {}", flaw.excess, flaw.phrase);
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

void check_instances(const Survey& survey, CheckReport& report) {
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
  rank_flaws(flaws);
  for (const Flaw& flaw : flaws) {
    if (tally(report, flaw.fault, options)) {
      report.findings.push_back(finding_of(survey, flaw));
    }
  }
}

void check_edits(const Scene& scene, const CheckOptions& options, CheckReport& report) {
  for (const Orphan& orphan : find_orphans(scene.compiled())) {
    if (!tally(report, Fault::orphaned, options)) {
      continue;
    }
    Finding& finding = report.findings.emplace_back();
    finding.fault = Fault::orphaned;
    finding.problem = fmt::format("{}; {}", orphan.problem, orphan.fix);
    finding.edit = scene.recipe().edit_log->place_of(orphan.order);
    if (const std::optional<Orphan::Target>& target = orphan.target) {
      const double y = scene.ground_at(target->at).value_or(GroundPoint{}).height;
      finding.instance = Subject{target->layer, "", target->id, {target->at.x, y, target->at.z}};
    }
  }
}

}  // namespace

const char* name_of(Fault fault) {
  constexpr std::array kNames{"floating", "buried",   "overlapping",
                              "excluded", "orphaned", "over_budget"};
  return kNames[static_cast<std::size_t>(fault)];
}

std::uint64_t CheckReport::total() const {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

CheckReport check(const Scene& scene, const Layout& layout, const CheckOptions& options) {
  check_options(options);
  refuse_absurd_poses(layout);
  CheckReport report;
  const Survey survey(scene.compiled(), layout, options, report.warnings);
  for (const Group& group : survey.groups()) {
    report.instances += group.members.size();
    report.by_hand += std::count_if(group.members.begin(), group.members.end(),
                                    [](const Member& member) { return member.excused; });
  }
  if (report.instances == 0) {
    report.warnings.push_back({"the layout", "it has no instances to check", ""});
  }
  check_instances(survey, report);
  check_edits(scene, options, report);
  for (Finding& finding : check_budgets(survey, report.warnings)) {
    if (tally(report, finding.fault, options)) {
      report.findings.push_back(std::move(finding));
    }
  }
  return report;
}

CheckReport check(const Scene& scene, const CheckOptions& options) {
  check_options(options);
  const ScatterOptions wanted{
      .region = options.region, .layers = options.layers, .control = options.control};
  return check(scene, scatter(scene, wanted), options);
}

}  // namespace strew
