// Each rule that keeps two sets of instances apart is checked on a grid whose cells are as wide as
// its reach. An instance is blamed for the first one that it is found too near, so a heap costs no
// more than a row. Most are near nothing, which a quicker index shows first.

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "audit/survey.hpp"
#include "place/row_index.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {
namespace {

using Members = std::vector<const Member*>;

enum class Measure { origins, footprints, crowns, twins };

struct Separation {
  Measure measure;
  double least;  // Metres.
  const char* phrase;
  /// If distances count height too: how far instances may have sunk or risen since they were
  /// judged.
  std::optional<double> drift;
};

class Grid {
 public:
  Grid(const Members& members, double reach) : side_(units_up(reach) + 1) {
    entries_.reserve(members.size());
    for (const Member* member : members) {
      entries_.push_back({floor_div(member->z, side_), floor_div(member->x, side_), member});
    }
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
      return a.cell() != b.cell() ? a.cell() < b.cell() : a.member->index < b.member->index;
    });
  }

  // Stops at the first in the nine cells round `member` for which `test` holds.
  template <class Test>
  void find_near(const Member& member, const Test& test) const {
    const std::int64_t column = floor_div(member.x, side_);
    for (std::int64_t down = -1; down <= 1; ++down) {
      const std::int64_t row = floor_div(member.z, side_) + down;
      auto entry = std::partition_point(entries_.begin(), entries_.end(), [&](const Entry& one) {
        return one.cell() < std::pair(row, column - 1);
      });
      for (; entry != entries_.end() && entry->cell() <= std::pair(row, column + 1); ++entry) {
        if (test(*entry->member)) {
          return;
        }
      }
    }
  }

 private:
  struct Entry {
    std::int64_t row, column;
    const Member* member;
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> cell() const { return {row, column}; }
  };

  std::int64_t side_;
  std::vector<Entry> entries_;
};

class Screen {
 public:
  Screen(const Members& members, double reach) : members_(members), reach_(units_up(reach) + 2) {
    constexpr std::int64_t kWidest = std::int64_t{1} << 30U;
    for (const Member* member : members) {
      box_ = hull(box_, box_at(member->x, member->z));
    }
    usable_ = std::max({box_.x1 - box_.x0, box_.z1 - box_.z0, reach_}) < kWidest;
    if (usable_) {
      Buffer<std::int32_t> x, z;
      x.reserve(members.size());
      z.reserve(members.size());
      for (std::size_t i = 0; i < members.size(); ++i) {
        x[i] = static_cast<std::int32_t>(members[i]->x - box_.x0);
        z[i] = static_cast<std::int32_t>(members[i]->z - box_.z0);
      }
      index_.build({box_, x.data(), z.data(), members.size()});
    }
  }

  // False promises that `test` holds for no other within the reach of `member`.
  template <class Test>
  [[nodiscard]] bool suspects(const Member& member, const Test& test) const {
    constexpr std::uint32_t kLongestRun = 256;
    if (!usable_) {
      return true;
    }
    const auto x = static_cast<double>(member.x - box_.x0);
    const auto z = static_cast<double>(member.z - box_.z0);
    const auto squared = static_cast<double>(reach_ * reach_);
    bool found = false;
    index_.for_each_run(member.x, member.z, reach_, [&](std::uint32_t first, std::uint32_t end) {
      found = found || end - first > kLongestRun;
      for (std::uint32_t i = first; i < end && !found; ++i) {
        const double dx = index_.item_x()[i] - x;
        const double dz = index_.item_z()[i] - z;
        if (dx * dx + dz * dz <= squared) {
          const Member* other = members_[index_.item_rows()[i]];
          found = other != &member && test(*other);
        }
      }
    });
    return found;
  }

 private:
  const Members& members_;
  std::int64_t reach_;
  Box box_;
  bool usable_ = false;
  RowIndex index_;
};

double crown_of(const Survey& survey, const Member& member) {
  return survey.kind_of(member).crown * survey.scale_of(member);
}

// How far what is measured reaches from any of their origins, or a little more.
double widest(const Survey& survey, const Members& members, Measure measure) {
  double most = 0;
  for (const Member* member : members) {
    if (measure == Measure::crowns) {
      most = std::max(most, crown_of(survey, *member));
    } else if (measure == Measure::footprints) {
      const Outline outline = survey.outline_of(*member);
      most = std::max(most, std::abs(outline.centre.x) + std::abs(outline.centre.z) +
                                outline.half_length + outline.half_width + outline.rounding);
    }
  }
  return most;
}

class OverlapFinder {
 public:
  OverlapFinder(const Survey& survey, Flaws& flaws) : survey_(survey), flaws_(flaws) {}

  // Blames those of `yielding`. If both are the one set, the later of a pair is blamed.
  void keep_apart(const Members& yielding, const Members& standing, const Separation& rule) {
    constexpr std::size_t kInAJob = 16384;
    if (yielding.empty() || standing.empty()) {
      return;
    }
    const bool same = &yielding == &standing;
    const double reach = rule.least + widest(survey_, yielding, rule.measure) +
                         widest(survey_, standing, rule.measure);
    const Screen screen(standing, reach);
    std::optional<Grid> grid;
    std::once_flag gridded;
    const auto job = [&](std::size_t index, Workspace& /*space*/, Flaws& found) {
      const std::size_t end = std::min((index + 1) * kInAJob, yielding.size());
      for (std::size_t i = index * kInAJob; i < end; ++i) {
        const Member& member = *yielding[i];
        const auto excess_over = [&](const Member& other) {
          return same && !survey_.is_earlier(other, member) ? std::nullopt
                                                            : excess_of(member, other, rule);
        };
        if (!screen.suspects(member, excess_over)) {
          continue;
        }
        check_cancelled();
        std::call_once(gridded, [&] { grid.emplace(standing, reach); });
        grid->find_near(member, [&](const Member& other) {
          const std::optional<double> excess = excess_over(other);
          if (excess) {
            found.push_back(
                {Fault::overlapping, static_cast<float>(*excess), &member, &other, rule.phrase});
          }
          return excess.has_value();
        });
      }
    };
    survey_.run((yielding.size() + kInAJob - 1) / kInAJob, job, flaws_);
  }

  void find_twins(const Members& members) {
    keep_apart(members, members, {Measure::twins, 0, "it is drawn twice"});
  }

 private:
  [[nodiscard]] std::optional<double> excess_of(const Member& a, const Member& b,
                                                const Separation& rule) const {
    if (rule.measure == Measure::twins) {
      const Instances& all = survey_.layout.instances;
      const bool twins = a.x == b.x && a.z == b.z && &survey_.kind_of(a) == &survey_.kind_of(b) &&
                         all.rotations[a.index] == all.rotations[b.index] &&
                         all.scales[a.index] == all.scales[b.index] &&
                         survey_.place(a, {}) == survey_.place(b, {});
      return twins ? std::optional(0.0) : std::nullopt;
    }
    const double x = metres(a.x - b.x);
    const double z = metres(a.z - b.z);
    if (rule.measure == Measure::footprints &&
        (survey_.kind_of(a).base || survey_.kind_of(b).base)) {
      return are_within(inset(b), inset(a), {x, z}, rule.least) ? std::optional(0.0) : std::nullopt;
    }
    const double rooms = rule.measure == Measure::footprints ? double{a.room} + b.room
                         : rule.measure == Measure::crowns
                             ? crown_of(survey_, a) + crown_of(survey_, b)
                             : 0;
    const double y =
        rule.drift ? std::abs(survey_.place(a, {}).y - survey_.place(b, {}).y) + *rule.drift : 0;
    const double excess = rule.least + rooms - std::sqrt(x * x + y * y + z * z);
    return excess > survey_.options.tolerance + 2 * kPositionStep ? std::optional(excess)
                                                                  : std::nullopt;
  }

  // Less its half of the tolerance.
  [[nodiscard]] Outline inset(const Member& member) const {
    Outline outline = survey_.outline_of(member);
    for (double* size : {&outline.half_length, &outline.half_width, &outline.rounding}) {
      *size = std::max(*size - survey_.options.tolerance / 2 - kPositionStep, 0.0);
    }
    return outline;
  }

  const Survey& survey_;
  Flaws& flaws_;
};

// Where nothing varies the yaw, two candidates of a dense layer can be alike by chance.
bool turns_at_random(const LayerPlan& plan) {
  return std::all_of(plan.styles.begin(), plan.styles.end(),
                     [](const PoseStyle& style) { return style.yaw.min < style.yaw.max; });
}

bool compete(const Layer& a, const Layer& b) {
  return a.arrangement.compete && b.arrangement.compete &&
         a.arrangement.compete->group == b.arrangement.compete->group;
}

// A layer gives way before its instances sink and take their offsets.
std::optional<double> drift_between(const LayerPlan& yielding, const LayerPlan& standing) {
  if (yielding.covers_whole) {
    return 0;
  }
  if (!standing.covers_whole) {
    return std::nullopt;
  }
  double most = 0;
  for (const PoseStyle& style : yielding.styles) {
    most = std::max(most,
                    std::max(-style.y_offset.min, style.y_offset.max) +
                        (style.sink ? style.max_sink.value_or(2 * yielding.largest_footprint) : 0));
  }
  return most;
}

// By powers of two of their size, so that one giant does not widen the search for all.
void check_strangers(const Members& strangers, OverlapFinder& finder) {
  std::map<int, Members> by_size;
  for (const Member* member : strangers) {
    by_size[std::ilogb(std::clamp(member->room, 0.01F, 1e6F))].push_back(member);
  }
  for (auto small = by_size.begin(); small != by_size.end(); ++small) {
    for (auto large = small; large != by_size.end(); ++large) {
      finder.keep_apart(small->second, large->second,
                        {Measure::footprints, 0, "inside the other's footprint"});
    }
  }
  finder.find_twins(strangers);
}

}  // namespace

void check_overlaps(const Survey& survey, Flaws& flaws) {
  const CompiledScene& scene = survey.scene;
  std::vector<Members> layers(scene.layers.size());
  Members strangers;
  for (const Group& group : survey.groups()) {
    Members& members = group.layer ? layers[*group.layer] : strangers;
    for (const Member& member : group.members) {
      if (!member.excused) {
        members.push_back(&member);
      }
    }
  }
  OverlapFinder finder(survey, flaws);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Layer& layer = scene.recipe.layers[index];
    const double spacing = layer.spacing.value_or(0);
    if (spacing > 0) {
      finder.keep_apart(layers[index], layers[index],
                        {Measure::origins, spacing, "nearer than its layer's spacing",
                         drift_between(*scene.layers[index], *scene.layers[index])});
    }
    for (std::size_t earlier = 0; earlier < index && spacing > 0; ++earlier) {
      if (compete(layer, scene.recipe.layers[earlier])) {
        finder.keep_apart(
            layers[index], layers[earlier],
            {Measure::origins, spacing, "nearer than the spacing that its group shares"});
      }
    }
    if (spacing <= 2 * survey.options.tolerance + 0.001 && turns_at_random(*scene.layers[index])) {
      finder.find_twins(layers[index]);
    }
    for (const auto& [name, avoidance] : layer.avoid) {
      const std::size_t other = scene.layer_index(name, "avoid");
      const bool crowns = avoids_crowns(layer, scene.recipe.layers[other]);
      finder.keep_apart(layers[index], layers[other],
                        {crowns ? Measure::crowns : Measure::footprints, avoidance.gap,
                         "nearer than its layer's \"avoid\" allows",
                         drift_between(*scene.layers[index], *scene.layers[other])});
    }
  }
  check_strangers(strangers, finder);
}

}  // namespace strew
