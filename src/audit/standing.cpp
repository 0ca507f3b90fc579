// Each instance may stand within a range of heights over the ground at its foot.
#include <algorithm>
#include <cmath>

#include "audit/survey.hpp"
#include "base/lists.hpp"
#include "edit/brush.hpp"
#include "edit/probe.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "place/outline.hpp"
#include "scene/edit_index.hpp"
#include "scene/fitting.hpp"
#include "surface/ground.hpp"

namespace strew {
namespace {

constexpr float kWidestBase = 1000;  // Metres; the ground is not asked about more.

// For those of a member's `points` that have ground under them.
std::vector<double> heights_over_ground(const Member& member, std::vector<Point> points,
                                        const LayerPlan& plan, Workspace& space) {
  const Box box =
      box_at(member.x, member.z).grown(units_up(kWidestBase)).cut_to(plan.ground->extent());
  std::erase_if(points, [&](const Point& point) {
    return !overlap(box_at({point.x, point.z}), box);
  });
  Box around;
  for (const Point& point : points) {
    around = hull(around, box_at({point.x, point.z}));
  }
  std::vector<double> heights;
  if (points.empty()) {
    return heights;
  }
  const Work work = space.work(plan, around);
  start_rows(work.rows, points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    set_row(work, i, units_nearest(points[i].x), units_nearest(points[i].z), 0);
  }
  sample_ground(work);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (work.rows.factor[i] > 0) {
      heights.push_back(points[i].y - metres(work.rows.y[i]));
    }
  }
  return heights;
}

class HeightTest {
 public:
  HeightTest(const Survey& survey, const Batch& batch, Flaws& flaws)
      : survey_(survey), layer_(batch.group->layer), flaws_(flaws) {
    if (layer_) {
      edits_ = edits_of(survey.scene, *layer_);
      edits_->posing.find(batch.box, strokes_);
      std::erase_if(strokes_, [](auto* planned) { return !planned->stroke->settings->y_offset; });
    }
  }

  // `ground` is the height at its foot; `gap` is as Ground::measure_gaps gives it.
  void judge(const Member& member, double ground, double gap) {
    const AuditedAsset& kind = survey_.kind_of(member);
    const double lift = survey_.place(member, kind.foot).y - ground;
    const Range allowed = layer_ && kind.asset ? by_recipe(member, *layer_, *kind.asset, gap)
                                               : by_model(member, kind, gap);
    judge(member, lift, allowed);
  }

  // For what rests on a rectangle, by the part of that which is highest above the ground.
  void judge_resting(const Member& member, const Region& base, std::size_t layer,
                     Workspace& space) {
    const LayerPlan& plan = *survey_.scene.layers[layer];
    const std::optional<double> clearance = clearance_of(member, base, plan, false, space);
    if (!clearance) {
      flaws_.push_back({Fault::floating, 0, &member, nullptr, "there is no ground under it"});
      return;
    }
    const double uneven =
        survey_.scene.recipe.layers[layer].arrangement.rest.value_or(Rest{}).max_uneven;
    judge(
        member, *clearance,
        in_any_style(plan, survey_.kind_of(member).asset.value_or(0), [&](const PoseStyle& style) {
          const Range offset = offset_of(member, style);
          return Range{offset.min - uneven, offset.max + (style.sink && !style.lying ? 0 : uneven)};
        }));
  }

  // Whether it is a log, a stump or a stone that lies across bumps as its layer lays it.
  // By a hole, all of its base must have ground under it.
  [[nodiscard]] bool lies_well(const Member& member, bool by_hole, Workspace& space) const {
    const std::optional<std::uint32_t> asset = survey_.kind_of(member).asset;
    if (!layer_ || !asset || !survey_.scene.layers[*layer_]->styles[*asset].lying) {
      return false;
    }
    const LayerPlan& plan = *survey_.scene.layers[*layer_];
    const Lying& lying = *plan.styles[*asset].lying;
    const double uneven = lying.uneven_at(survey_.layout.instances.scales[member.index].y);
    const Range allowed = in_any_style(plan, *asset, [&](const PoseStyle& style) {
      const Range offset = offset_of(member, style);
      return Range{offset.min - uneven, offset.max + (lying.spans ? uneven : 0)};
    });
    const std::optional<double> clearance = clearance_of(member, lying.base, plan, by_hole, space);
    const double tolerance = survey_.options.tolerance + 2 * kPositionStep;
    return clearance && *clearance >= allowed.min - tolerance &&
           *clearance <= allowed.max + tolerance;
  }

 private:
  void judge(const Member& member, double lift, const Range& allowed) {
    const double tolerance = survey_.options.tolerance + 2 * kPositionStep;
    if (lift > allowed.max + tolerance) {
      flaws_.push_back({Fault::floating, static_cast<float>(lift - allowed.max), &member, nullptr,
                        "too high for its base to be on the ground"});
    } else if (lift < allowed.min - tolerance) {
      flaws_.push_back({Fault::buried, static_cast<float>(allowed.min - lift), &member, nullptr,
                        "deeper than it may sink"});
    }
  }

  // The most over a grid of points of the base; nothing if none has ground, or if one lacks it
  // and `all` must have it.
  [[nodiscard]] std::optional<double> clearance_of(const Member& member, const Region& base,
                                                   const LayerPlan& plan, bool all,
                                                   Workspace& space) const {
    constexpr int kSide = 5;
    std::vector<Point> points;
    for (int i = 0; i < kSide * kSide; ++i) {
      const int row = i / kSide;
      points.push_back(
          survey_.place(member, to_vec3({base.x0 + (base.x1 - base.x0) * (i % kSide) / (kSide - 1),
                                         0, base.z0 + (base.z1 - base.z0) * row / (kSide - 1)})));
    }
    const std::vector<double> heights = heights_over_ground(member, std::move(points), plan, space);
    return heights.size() < (all ? kSide * kSide : 1U) ? std::nullopt
                                                       : std::optional(std::ranges::max(heights));
  }

  // A replaced asset keeps the style of the one that it replaced.
  template <class Allow>
  [[nodiscard]] Range in_any_style(const LayerPlan& plan, std::uint32_t asset,
                                   const Allow& allow) const {
    Range allowed = allow(plan.styles[asset]);
    for (std::size_t old = 0; old < edits_->assets.size(); ++old) {
      if (edits_->assets[old] == asset) {
        allowed = hull(allowed, hull(allow(plan.styles[old]), plan.styles[old].y_offset));
      }
    }
    return allowed;
  }

  [[nodiscard]] Range by_recipe(const Member& member, std::size_t layer, std::uint32_t asset,
                                double gap) const {
    const LayerPlan& plan = *survey_.scene.layers[layer];
    const double height = plan.assets[asset].top * survey_.layout.instances.scales[member.index].y;
    const double footprint = survey_.kind_of(member).footprint * survey_.scale_of(member);
    const auto in_style = [&](const PoseStyle& style) {
      const Range offset = offset_of(member, style);
      const double most = style.max_sink.value_or(std::max(height, footprint) / 2);
      return style.sink ? Range{offset.min - std::min(gap, most), offset.max - gap} : offset;
    };
    return in_any_style(plan, asset, in_style);
  }

  // With any offset that a stroke may have given it.
  [[nodiscard]] Range offset_of(const Member& member, const PoseStyle& style) const {
    Range offset = style.y_offset;
    for (const PlannedStroke* planned : strokes_) {
      if (!touched_part(planned->stroke->brush, box_at(member.x, member.z)).empty()) {
        offset = hull(offset, planned->stroke->settings->y_offset.value_or(offset));
      }
    }
    return offset;
  }

  // Its lowest point must reach the ground all round, and it may sink by half of its height.
  [[nodiscard]] Range by_model(const Member& member, const AuditedAsset& kind, double gap) const {
    if (!kind.bounds) {
      return {-HUGE_VAL, 0};
    }
    const auto [low, high] = *kind.bounds;
    const double foot = survey_.place(member, kind.foot).y;
    Range reach{0, 0};  // Of the model's box, up and down from the foot.
    for (unsigned corner = 0; corner < 8; ++corner) {
      const Vec3 local{(corner & 1U) != 0 ? high.x : low.x, (corner & 2U) != 0 ? high.y : low.y,
                       (corner & 4U) != 0 ? high.z : low.z};
      const double y = survey_.place(member, local).y - foot;
      reach = hull(reach, {y, y});
    }
    const double deepest = std::max<double>(reach.max, member.room) / 2;
    const Point up = rotated(survey_.layout.instances.rotations[member.index], {0, 1, 0});
    if (up.y < 0.5) {
      return {-deepest, -reach.min};  // It lies on its side or its head, and not on its base.
    }
    const double roots = foot - survey_.place(member, {kind.foot.x, low.y, kind.foot.z}).y;
    return {-deepest, roots - gap};
  }

  const Survey& survey_;
  std::optional<std::size_t> layer_;
  Flaws& flaws_;
  SharedLayerEdits edits_;
  std::vector<const PlannedStroke*> strokes_;
};

// For each member, the share of its kind's few samples that is underground. The ground is asked
// about hundreds of members at once.
class BuriedShares {
 public:
  BuriedShares(const Survey& survey, const Batch& batch, const LayerPlan& plan, Workspace& space)
      : survey_(survey), members_(batch.members), shares_(members_.size()) {
    constexpr std::size_t kAtOnce = 256;
    double reach = -1;
    for (const Member& member : members_) {
      if (const AuditedAsset& kind = survey.kind_of(member); !kind.few_samples.empty()) {
        const Vec3& scale = survey.layout.instances.scales[member.index];
        const auto& [low, high] = *kind.bounds;
        reach = std::max<double>(reach, (length(low) + length(high)) * length(scale));
      }
    }
    const Box box = batch.box.grown(units_up(std::min<double>(reach, kWidestBase)))
                        .cut_to(plan.ground->extent());
    for (std::size_t first = 0; first < members_.size() && reach >= 0 && !box.empty();
         first += kAtOnce) {
      measure(first, std::min(first + kAtOnce, members_.size()), space.work(plan, box));
    }
  }

  [[nodiscard]] double of(const Member& member) const { return shares_[&member - members_.data()]; }

 private:
  void measure(std::size_t first, std::size_t end, const Work& work) {
    std::size_t count = 0;
    for (std::size_t i = first; i < end; ++i) {
      count += survey_.kind_of(members_[i]).few_samples.size();
    }
    if (count == 0) {
      return;
    }
    start_rows(work.rows, count);
    heights_.resize(count);
    for (std::size_t i = first, row = 0; i < end; ++i) {
      row = set_rows(members_[i], work, row);
    }
    sample_ground(work);
    const std::int32_t* ground = work.rows.y.data();
    const float* factor = work.rows.factor.data();
    const double tolerance = survey_.options.tolerance * kUnitsPerMetre;
    for (std::size_t i = first, row = 0; i < end; ++i) {
      const std::size_t samples = survey_.kind_of(members_[i]).few_samples.size();
      int buried = 0;
      for (const std::size_t last = row + samples; row < last; ++row) {
        buried += int{factor[row] > 0} & int{ground[row] - heights_[row] > tolerance};
      }
      shares_[i] = buried / std::max(static_cast<double>(samples), 1.0);
    }
  }

  // Returns the next row. A sample that is outside the box is never under the ground.
  std::size_t set_rows(const Member& member, const Work& work, std::size_t row) {
    const Instances& all = survey_.layout.instances;
    const Point corner{metres(work.box.x0), 0, metres(work.box.z0)};
    std::array<double, 16> m = instance_matrix(
        survey_.place(member, {}) - corner, all.rotations[member.index], all.scales[member.index]);
    for (double& entry : m) {
      entry *= kUnitsPerMetre;
    }
    const auto width = static_cast<double>(work.box.x1 - work.box.x0);
    const auto depth = static_cast<double>(work.box.z1 - work.box.z0);
    std::int32_t* row_x = work.rows.x.data();
    std::int32_t* row_z = work.rows.z.data();
    for (const Vec3& p : survey_.kind_of(member).few_samples) {
      const double x = m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12] + 0.5;
      const double z = m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14] + 0.5;
      const bool inside = x >= 0 && x < width && z >= 0 && z < depth;
      row_x[row] = static_cast<std::int32_t>(inside ? x : 0);
      row_z[row] = static_cast<std::int32_t>(inside ? z : 0);
      heights_[row++] = inside ? m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13] : HUGE_VAL;
    }
    return row;
  }

  const Survey& survey_;
  std::span<const Member> members_;
  std::vector<double> shares_;
  std::vector<double> heights_;  // Of the rows, in units.
};

// Judges burial by points on the model's own triangles, whatever its footprint says.
class BurialTest {
 public:
  BurialTest(const Survey& survey, const Batch& batch, Workspace& space)
      : survey_(survey),
        layer_(*batch.group->layer),
        plan_(*survey.scene.layers[layer_]),
        space_(space),
        edits_(edits_of(survey.scene, layer_)),
        rough_shares_(survey, batch, plan_, space) {
    edits_->posing.find(batch.box, strokes_);
  }

  // `gradient` is the ground's at its foot.
  void judge(const Member& member, double gradient, Flaws& flaws) const {
    constexpr double kMostLoss = 0.2;
    const AuditedAsset& kind = survey_.kind_of(member);
    if (rough_shares_.of(member) <= kMostLoss / 2 || is_posed_by_hand(member)) {
      return;
    }
    // On a cliff nothing can stay clear, so the limit rises to all of the model at 75 degrees.
    const double steeper = std::max(portable::atan2_degrees(gradient, 1) - kSteepestSeat, 0.0);
    const double limit = kMostLoss + (1 - kMostLoss) * steeper / (75 - kSteepestSeat);
    if (rough_shares_.of(member) - buried_share(kind.few_samples, 0, 0) <= limit / 2) {
      return;
    }
    const Burial burial = measure(member, kind.samples);
    if (burial.share - share_on_flat(member, kind) > limit) {
      flaws.push_back(
          {Fault::buried, static_cast<float>(burial.depth), &member, nullptr,
           "deep in places: over a fifth more of its surface is underground than on flat ground"});
    }
  }

 private:
  struct Burial {
    double share = 0, depth = 0;
  };

  [[nodiscard]] bool is_posed_by_hand(const Member& member) const {
    const Layer& layer = survey_.scene.recipe.layers[layer_];
    // A `rest` that lets the ground rise over half of it asks for that.
    const double height =
        survey_.kind_of(member).bounds->max.y * survey_.layout.instances.scales[member.index].y;
    return layer.fields.lean || layer.direction ||
           (layer.arrangement.rest && 2 * layer.arrangement.rest->max_uneven > height) ||
           std::ranges::any_of(strokes_, [&](const PlannedStroke* planned) {
             const Reapplied& set = *planned->stroke->settings;
             return (set.y_offset || set.tilt || set.align) &&
                    !touched_part(planned->stroke->brush, box_at(member.x, member.z)).empty();
           });
  }

  // With the deepest `y_offset` and the worst `tilt` that the recipe asks for.
  [[nodiscard]] double share_on_flat(const Member& member, const AuditedAsset& kind) const {
    const double height = std::abs(survey_.layout.instances.scales[member.index].y);
    double most = 0;
    for (std::size_t i = 0; i < plan_.styles.size(); ++i) {
      if (i == kind.asset || (i < edits_->assets.size() && edits_->assets[i] == kind.asset)) {
        const PoseStyle& style = plan_.styles[i];
        const double tilt = std::min(style.tilt, 89.0);
        const double gradient = portable::sin_degrees(tilt) / portable::cos_degrees(tilt) *
                                survey_.scale_of(member) / height;
        most = std::max(most, buried_share(kind.samples, gradient, kind.footprint,
                                           std::max(-style.y_offset.min, 0.0) / height +
                                               kUndersideShare * kind.bounds->max.y));
      }
    }
    return most;
  }

  [[nodiscard]] Burial measure(const Member& member, const std::vector<Vec3>& samples) const {
    auto points = list_from<Point>(
        samples, [&](const Vec3& sample) { return survey_.place(member, sample); });
    Burial burial;
    for (const double height : heights_over_ground(member, std::move(points), plan_, space_)) {
      burial.share +=
          -height > survey_.options.tolerance ? 1.0 / static_cast<double>(samples.size()) : 0;
      burial.depth = std::max(burial.depth, -height);
    }
    return burial;
  }

  const Survey& survey_;
  std::size_t layer_;
  const LayerPlan& plan_;
  Workspace& space_;
  SharedLayerEdits edits_;
  BuriedShares rough_shares_;
  std::vector<const PlannedStroke*> strokes_;
};

void check_on(const LayerPlan& plan, const Survey& survey, const Batch& batch, Workspace& space,
              Flaws& flaws) {
  const auto groundless = [&](const Member* member, const char* phrase) {
    flaws.push_back({Fault::floating, 0, member, nullptr, phrase});
  };
  const Judged judged(batch, *plan.ground, true);
  for (const Member* member : judged.off_terrain) {
    groundless(member, "it is off the terrain");
  }
  const std::vector<const Member*>& members = judged.on_terrain;
  if (members.empty()) {
    return;
  }

  const Work work = space.work(plan, judged.box);
  load_rows(survey, members, work);
  Buffer<Base> base_buffer;
  Buffer<float> gap_buffer;
  Base* bases = base_buffer.reserve(members.size());
  float* gaps = gap_buffer.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const float radius = survey.kind_of(*members[i]).footprint * survey.scale_of(*members[i]);
    bases[i] = base_of(survey.layout.instances.rotations[members[i]->index],
                       work.rows.factor[i] > 0 ? std::min(radius, kWidestBase) : 0);
  }
  plan.ground->measure_gaps(work.points(), bases, gaps, work.scratch);
  HeightTest height_test(survey, batch, flaws);
  std::optional<BurialTest> burial;
  if (batch.group->layer) {
    burial.emplace(survey, batch, space.deeper());
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::optional<Region>& base = survey.kind_of(*members[i]).base;
    if (const auto asset = survey.kind_of(*members[i]).asset;
        asset && batch.group->layer && plan.assets[*asset].may_be_carried) {
      continue;
    }
    const std::size_t found = flaws.size();
    if (base && batch.group->layer) {
      height_test.judge_resting(*members[i], *base, *batch.group->layer, space.deeper());
    } else if (work.rows.factor[i] == 0) {
      groundless(members[i], "there is no ground under it");
    } else if (!height_test.lies_well(*members[i], std::isnan(gaps[i]), space.deeper())) {
      std::isnan(gaps[i]) ? groundless(members[i], "its base overhangs a hole")
                          : height_test.judge(*members[i], metres(work.rows.y[i]), gaps[i]);
    }
    if (burial && flaws.size() == found) {
      burial->judge(*members[i], length(MapPoint{work.rows.gradient_x[i], work.rows.gradient_z[i]}),
                    flaws);
    }
  }
}

// What is of no layer may stand on the topmost surface, or on the terrain under that.
void check_strangers(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws) {
  Flaws on_top;
  check_on({.ground = survey.scene.top}, survey, batch, space, on_top);
  Flaws below = on_top;
  if (survey.scene.top != survey.scene.ground && !on_top.empty()) {
    below.clear();
    check_on({.ground = survey.scene.ground}, survey, batch, space, below);
  }
  std::vector<const Flaw*> by_member(batch.members.size());
  for (const Flaw& flaw : below) {
    by_member[flaw.member - batch.members.data()] = &flaw;
  }
  for (const Flaw& flaw : on_top) {
    if (const Flaw* other = by_member[flaw.member - batch.members.data()]) {
      flaws.push_back(other->excess > 0 && other->excess < flaw.excess ? *other : flaw);
    }
  }
}

}  // namespace

void check_standing(const Survey& survey, const Batch& batch, Workspace& space, Flaws& flaws) {
  if (!batch.group->layer) {
    check_strangers(survey, batch, space, flaws);
    return;
  }
  const LayerPlan& plan = *survey.scene.layers[*batch.group->layer];
  if (plan.covers_whole) {
    check_clinging(survey, batch, *plan.ground, flaws);
  } else {
    check_on(plan, survey, batch, space, flaws);
  }
}

// What covers walls and ceilings too has no ground under it: its origin must lie on a face.
namespace surface {
namespace {

// Of a triangle from the point (0, 0, 0); negative if that lies behind it.
double signed_distance(const Triangle& t) {
  const Point normal = normal_of(t);
  const double side = -dot(normal, t[0]);
  bool over_face = dot(normal, normal) > 0;
  double nearest = kEndless;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point edge = t[(i + 1) % 3] - t[i];
    const double squared = dot(edge, edge);
    const double along = squared > 0 ? std::clamp(-dot(t[i], edge) / squared, 0.0, 1.0) : 0;
    nearest = std::min(nearest, length(t[i] + edge * along));
    over_face = over_face && dot(cross(t[i], edge), normal) >= 0;
  }
  return over_face ? side / length(normal) : side < 0 ? -nearest : nearest;
}

// Nothing if no face is within `reach`.
std::optional<double> distance_within(const SurfaceGround& ground, const Point& at, double reach) {
  std::optional<double> nearest;
  const Point corner{reach, reach, reach};
  for (const Part& part : ground.parts()) {
    part.mesh->find({at - corner, at + corner}, [&](std::uint32_t triangle) {
      const double distance = signed_distance(part.mesh->corners(triangle, at));
      if (std::abs(distance) <= std::abs(nearest.value_or(reach))) {
        nearest = distance;
      }
      return false;
    });
  }
  return nearest;
}

}  // namespace
}  // namespace surface

void check_clinging(const Survey& survey, const Batch& batch, const Ground& ground, Flaws& flaws) {
  constexpr double kFarthestFace = 64;
  const auto& faces = dynamic_cast<const surface::SurfaceGround&>(ground);
  const double tolerance = survey.options.tolerance + 4 * kPositionStep;
  for (const Member& member : batch.members) {
    const Point foot = survey.place(member, survey.kind_of(member).foot);
    if (surface::distance_within(faces, foot, tolerance)) {
      continue;
    }
    std::optional<double> distance;
    for (double reach = 0.125; reach <= kFarthestFace && !distance; reach *= 2) {
      distance = surface::distance_within(faces, foot, reach);
    }
    const double off = distance.value_or(0);
    flaws.push_back({off < 0 ? Fault::buried : Fault::floating, static_cast<float>(std::abs(off)),
                     &member, nullptr,
                     !distance ? "it is far from every surface that it may cover"
                     : off < 0 ? "behind the nearest face"
                               : "off the nearest face"});
  }
}

}  // namespace strew
