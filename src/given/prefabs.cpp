#include "given/prefabs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "given/given_pose.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "place/place.hpp"
#include "place/rules/steps.hpp"
#include "recipe/layer_keys.hpp"

namespace strew {

#define STREW_FILTER STREW_PLAN
#define STREW_PLAN(name) void name(LayerDraft&);
#include "place/rules/table.def"
#undef STREW_PLAN
#undef STREW_FILTER

namespace {

using Members = std::vector<PrefabMember>;

// For each asset of the layer of groups. One that an edit brought in may be no prefab.
std::vector<Members> members_by_asset(const Prefabs& prefabs, const LayerPlan& groups) {
  std::vector<Members> all;
  for (const AssetPlan& asset : groups.assets) {
    const auto found = prefabs.members.find(asset.name);
    all.push_back(found == prefabs.members.end() ? Members{} : found->second);
  }
  return all;
}

std::uint64_t digest_of(const Prefabs& prefabs) {
  Digest digest;
  for (const auto& [name, members] : prefabs.members) {
    digest.add(std::string_view(name));
    for (const PrefabMember& one : members) {
      digest.add(one.key, std::string_view(one.asset), one.at, one.yaw, to_point(one.scale),
                 one.carrier, one.chance, one.jitter, one.turn);
    }
  }
  return digest.value();
}

Point yawed(const Point& point, double degrees) {
  const double cosine = portable::cos_degrees(degrees);
  const double sine = portable::sin_degrees(degrees);
  return {point.x * cosine + point.z * sine, point.y, point.z * cosine - point.x * sine};
}

// An outline's axis is the longer of the model's X and Z.
double yaw_of(const Outline& outline, const Region& base) {
  const MapPoint& axis = outline.axis;
  return base.x1 - base.x0 >= base.z1 - base.z0 ? portable::atan2_degrees(-axis.z, axis.x)
                                                : portable::atan2_degrees(axis.x, axis.z);
}

// One member of one group.
struct Posed {
  const PrefabMember* member;
  std::uint64_t key;
  float rank;
  std::uint32_t asset;
  double size;  // The group's scale.
  // While it is pending, `at` and `yaw` are from its carrier if it has one. Metres and degrees.
  Point at;
  double yaw;
  std::optional<std::size_t> carrier;  // In the same list.
  std::uint64_t carrier_id = 0;
  bool stands = true;
  Quat rotation;
};

struct MemberScratch {
  std::vector<Posed> posed;
  std::vector<std::optional<std::size_t>> places;  // In `posed`, of the members of one group.
};

void write_size(const GivenColumns& given, const Posed& one, Candidates& rows, std::size_t row) {
  write_words(rows, *given.asset)[row] = one.asset;
  const Vec3 scale = one.member->scale * static_cast<float>(one.size);
  for (std::size_t column = *given.scale; const float factor : {scale.x, scale.y, scale.z}) {
    rows.write(rows.extra(column++))[row] = factor;
  }
}

// It poses every member of the groups near a box, since where one stands on another is known only
// once that one is seated.
class MemberSource final : public CandidateSource {
 public:
  struct Setup {
    std::shared_ptr<const LayerPlan> groups;
    std::vector<Members> members;                    // By the group's asset.
    std::vector<std::vector<std::uint32_t>> assets;  // Of each of those.
    GivenColumns given;
    LayerPlan seating;  // Seats the members that stand on the ground.
    GivenColumns seated;
    double reach = 0;  // From a group's origin to a member's.
    // Two extra columns: the halves of the id of a row's carrier, or 0.
    std::size_t carrier = 0;
    double pile_reach = 0;  // From a member to the lowest of those that carry it.
  };

  MemberSource(Traits traits, Setup setup)
      : CandidateSource(std::move(traits)), setup_(std::move(setup)) {
    const LayerPlan& groups = *setup_.groups;
    std::size_t most = 1;
    for (const Members& members : setup_.members) {
      most = std::max(most, members.size());
    }
    unit_ = rank_unit(peak_density(groups, {}) * static_cast<double>(most));
    seed_ = members_seed(setup_.seating.seed, groups.fingerprint);
  }

  [[nodiscard]] const Setup& setup() const { return setup_; }

  [[nodiscard]] double full_density() const override { return unit_; }

  [[nodiscard]] double area_in(const Box& box) const override {
    return setup_.groups->source->area_in(box.grown(units_up(setup_.reach)));
  }

  void generate(Work& work, float max_rank) const override {
    auto& scratch = work.scratch.get<MemberScratch>();
    scratch.posed.clear();
    const std::int64_t reach = units_up(setup_.reach) + 2;
    for_each_outline(
        setup_.groups, work.box.grown(reach), work.space,
        [&](std::int64_t x, std::int64_t z, const Placed& group, const Outline& outline) {
          list_members({metres(x), 0, metres(z)}, group, outline, max_rank, scratch);
        });
    Work seating = work.space.deeper().work(setup_.seating, work.box.grown(2 * reach));
    seat(seating, scratch.posed);
    std::erase_if(scratch.posed, [&](const Posed& one) {
      return !one.stands || !work.box.contains(units_nearest(one.at.x), units_nearest(one.at.z));
    });
    // Groups come in the order of the cache.
    std::ranges::sort(scratch.posed, {}, &Posed::key);
    Candidates& rows = work.rows;
    rows.clear();
    rows.resize(scratch.posed.size());
    for (std::size_t row = 0; const Posed& one : scratch.posed) {
      set_given_row(work, row, units_nearest(one.at.x), units_nearest(one.at.z),
                    make_id(IdKind::derived, one.key), one.rank);
      write_size(setup_.given, one, rows, row);
      write_words(rows, *setup_.given.y)[row] = static_cast<std::uint32_t>(
          std::clamp<std::int64_t>(units_nearest(one.at.y), -kHighestUnit, kHighestUnit));
      const auto [x, y, z, w] = one.rotation;
      for (std::size_t column = *setup_.given.rotation; const float part : {x, y, z, w}) {
        rows.write(rows.extra(column++))[row] = part;
      }
      write_words(rows, setup_.carrier)[row] = static_cast<std::uint32_t>(one.carrier_id);
      write_words(rows, setup_.carrier + 1)[row] =
          static_cast<std::uint32_t>(one.carrier_id >> 32U);
      ++row;
    }
  }

  // `ids` are sorted. They do not tell where their groups are, so all groups are listed.
  std::map<std::uint64_t, std::uint64_t> carriers(const std::vector<std::uint64_t>& ids,
                                                  Workspace& space) const {
    const auto id_of = [](const Posed& one) { return make_id(IdKind::derived, one.key); };
    const auto is_wanted = [&](const Posed& one) {
      return std::ranges::binary_search(ids, id_of(one));
    };
    std::map<std::uint64_t, std::uint64_t> found;
    MemberScratch scratch;
    for_each_outline(setup_.groups, setup_.groups->ground->extent(), space,
                     [&](std::int64_t, std::int64_t, const Placed& group, const Outline& outline) {
                       scratch.posed.clear();
                       list_members({}, group, outline, unit_, scratch);
                       if (std::ranges::none_of(scratch.posed, is_wanted)) {
                         return;
                       }
                       for (const Posed& one : scratch.posed) {
                         if (one.carrier) {
                           found[id_of(one)] = one.carrier_id;
                         }
                       }
                     });
    return found;
  }

 private:
  // A group's members share one rank, so that thinning takes it whole.
  void list_members(const Point& origin, const Placed& group, const Outline& outline,
                    float max_rank, MemberScratch& scratch) const {
    const std::uint64_t family = hash_combine(seed_, group.id);
    const float rank = given_rank(family, unit_);
    const Members& members = setup_.members[group.asset];
    const double yaw = yaw_of(outline, setup_.groups->assets[group.asset].base.value_or(Region{}));
    scratch.places.assign(members.size(), std::nullopt);
    for (std::size_t i = 0; i < members.size() && rank <= max_rank; ++i) {
      const PrefabMember& member = members[i];
      const std::uint64_t key = member_key(seed_, group.id, member);
      if (draw_of(key, 0) >= member.chance ||
          (member.carrier && !scratch.places[*member.carrier])) {
        continue;
      }
      const Point at = member.at + yawed({member.jitter * std::sqrt(draw_of(key, 1)), 0, 0},
                                         360 * draw_of(key, 2));
      const double turn =
          member.yaw + member.turn.min + (member.turn.max - member.turn.min) * draw_of(key, 3);
      Posed one{&member, key, rank, setup_.assets[group.asset][i], group.scale};
      if (member.carrier) {
        const PrefabMember& under = members[*member.carrier];
        one.at = yawed(at - under.at, -under.yaw) * one.size;
        one.yaw = turn - under.yaw;
        one.carrier = scratch.places[*member.carrier];
        one.carrier_id = make_id(IdKind::derived, scratch.posed[*one.carrier].key);
      } else {
        one.at = origin + yawed(at, yaw) * one.size;
        one.yaw = turn + yaw;
      }
      scratch.places[i] = scratch.posed.size();
      scratch.posed.push_back(one);
    }
  }

  void seat(Work& work, std::vector<Posed>& posed) const {
    Candidates& rows = work.rows;
    rows.clear();
    rows.resize(std::ranges::count_if(posed, [](const Posed& one) { return !one.carrier; }));
    if (rows.count() == 0) {
      return;
    }
    for (std::size_t row = 0; const Posed& one : posed) {
      if (!one.carrier) {
        set_given_row(work, row, units_nearest(one.at.x), units_nearest(one.at.z), one.key, 0);
        write_size(setup_.seated, one, rows, row);
        rows.write(rows.extra(*setup_.seated.yaw))[row++] = static_cast<float>(one.yaw);
      }
    }
    reset_factors(rows);
    run_steps(work, work.layer.steps);
    for (std::size_t row = 0; Posed & one : posed) {
      if (one.carrier) {
        const Posed& under = posed[*one.carrier];
        one.stands = under.stands;
        one.at = under.at + rotated(under.rotation, one.at);
        one.rotation = turned(under.rotation, rotated(under.rotation, {0, 1, 0}), one.yaw);
        continue;
      }
      const MapPoint at = work.points()[row];
      one.stands = rows.factor[row] > 0;
      one.at = {at.x, metres(rows.y[row]) + one.at.y, at.z};
      one.rotation = one.stands ? Quat{rows.rotation_x[row], rows.rotation_y[row],
                                       rows.rotation_z[row], rows.rotation_w[row]}
                                : Quat{};
      ++row;
    }
  }

  Setup setup_;
  float unit_ = 0;
  std::uint64_t seed_ = 0;
};

// The layer's own steps from the ground to the seat, for rows with an asset, a scale and a yaw.
void plan_seating(const LayerDraft& owner, MemberSource::Setup& setup) {
  LayerPlan& plan = setup.seating = owner.plan;
  plan.steps.clear();
  setup.seated = {.asset = claim_columns(plan, 1),
                  .yaw = claim_columns(plan, 1),
                  .scale = claim_columns(plan, 3),
                  .largest_scales = setup.given.largest_scales};
  LayerDraft draft{owner.planner, owner.scene, owner.index, owner.layer, plan};
  draft.given = std::make_shared<const GivenColumns>(setup.seated);
  for (const auto add : {plan_ground, plan_asset_choice, plan_scale, plan_rotation, plan_offset,
                         plan_given_pose, plan_mean_slope, plan_seat, plan_given_seat}) {
    add(draft);
  }
}

// The members that the rules and strokes leave, as those that rest on them see them.
class Carriers {
 public:
  Carriers(const MemberSource::Setup& setup, const LayerPlan& plan, Candidates& rows)
      : setup_(setup) {
    for (std::size_t row = 0; row < rows.count(); ++row) {
      const double top = plan.assets[write_words(rows, *setup.given.asset)[row]].top *
                         double{rows.extra(*setup.given.scale + 1)[row]};
      const double top_now = plan.assets[rows.asset[row]].top * double{rows.scale_y[row]};
      members_[rows.id(row)] = member_in(rows, row, top > 0 ? top_now / top : 1);
    }
  }

  // Takes a row whose carrier is gone, and keeps the others on theirs.
  void settle(Candidates& rows, std::size_t row) const {
    const std::optional<double> y = height_of(member_in(rows, row, 1));
    rows.factor[row] = y ? rows.factor[row] : 0;
    rows.y[row] = static_cast<std::int32_t>(
        std::clamp<double>(std::round(y.value_or(0)), -kHighestUnit, kHighestUnit));
  }

 private:
  struct Member {
    std::uint64_t carrier;
    double given_y, y;  // In units: as the prefab has it, and after strokes.
    double growth;      // Of its height, by a stroke or another model.
  };

  Member member_in(Candidates& rows, std::size_t row, double growth) const {
    const auto word = [&](std::size_t column) { return write_words(rows, column)[row]; };
    return {std::uint64_t{word(setup_.carrier + 1)} << 32U | word(setup_.carrier),
            static_cast<double>(static_cast<std::int32_t>(word(*setup_.given.y))),
            static_cast<double>(rows.y[row]), growth};
  }

  [[nodiscard]] std::optional<double> height_of(const Member& one) const {
    if (one.carrier == 0) {
      return one.y;
    }
    const auto under = members_.find(one.carrier);
    const std::optional<double> base =
        under == members_.end() ? std::nullopt : height_of(under->second);
    if (!base) {
      return std::nullopt;
    }
    const double y = *base + (one.given_y - under->second.given_y) * under->second.growth;
    return y == one.given_y ? one.y : y;
  }

  const MemberSource::Setup& setup_;
  std::map<std::uint64_t, Member> members_;
};

}  // namespace

std::map<std::uint64_t, std::uint64_t> carriers_of(const LayerPlan& layer,
                                                   std::vector<std::uint64_t> ids,
                                                   Workspace& space) {
  const auto* source = dynamic_cast<const MemberSource*>(layer.source.get());
  if (source == nullptr || std::ranges::none_of(layer.assets, &AssetPlan::may_be_carried)) {
    return {};
  }
  std::ranges::sort(ids);
  return source->carriers(ids, space);
}

void plan_members(LayerDraft& draft) {
  const std::shared_ptr<const Prefabs>& prefabs = draft.layer.prefabs;
  if (!prefabs || places_prefabs(draft.layer)) {
    return;
  }
  LayerPlan& plan = draft.plan;
  MemberSource::Setup setup{.groups = draft.scene.plan_of(prefabs->groups, draft.place("assets"))};
  setup.members = members_by_asset(*prefabs, *setup.groups);
  setup.given = {.asset = claim_columns(plan, 1),
                 .y = claim_columns(plan, 1),
                 .scale = claim_columns(plan, 3),
                 .rotation = claim_columns(plan, 4),
                 .largest_scales = std::vector<double>(plan.assets.size())};
  setup.carrier = claim_columns(plan, 2);
  for (const Members& members : setup.members) {
    // No group is larger than its outline lets it be.
    const Region base = setup.groups->assets[setup.assets.size()].base.value_or(Region{});
    const double size = outline_reach(*setup.groups) /
                        length(MapPoint{std::max(-base.x0, base.x1), std::max(-base.z0, base.z1)});
    std::vector<std::uint32_t>& assets = setup.assets.emplace_back();
    std::vector<double> reaches;
    std::vector<double> piles;
    for (const PrefabMember& member : members) {
      const auto under = member.carrier;
      reaches.push_back(member.jitter +
                        (under ? reaches[*under] + length(member.at - members[*under].at)
                               : length(MapPoint{member.at.x, member.at.z})));
      setup.reach = std::max(setup.reach, reaches.back() * size * (1 + 1e-5));
      piles.push_back(under ? piles[*under] + reaches.back() - reaches[*under] : 0);
      setup.pile_reach = std::max(setup.pile_reach, under ? piles.back() * size + 0.01 : 0);
      assets.push_back(given_asset(draft, member.asset, "assets"));
      double& scale = setup.given.largest_scales[assets.back()];
      scale = std::max(scale, size * std::max({member.scale.x, member.scale.y, member.scale.z}));
      plan.assets[assets.back()].may_be_carried |= under || member.at.y != 0;
    }
  }
  plan_seating(draft, setup);
  double seat_reach = setup.seating.largest_footprint;
  for (const SharedStep& step : setup.seating.steps_in({Stage::seat})) {
    seat_reach = std::max(seat_reach, step->traits().inputs.reach);
  }
  draft.given = std::make_shared<const GivenColumns>(setup.given);
  CandidateSource::Traits traits{
      .arranged = {{fmt::format("members of \"{}\"", prefabs->groups), "assets",
                    fmt::format("no group of \"{}\" stands in the region", prefabs->groups),
                    fmt::format("see why with `strew explain --layer {}`", prefabs->groups)}},
      .keeps_order = true,
      .ids_travel = true,
      .inputs = {.ground = true,
                 .layers = {setup.groups},
                 .reach = 2 * setup.reach + seat_reach,
                 .digests = {digest_of(*prefabs)}}};
  plan.source = std::make_shared<MemberSource>(std::move(traits), std::move(setup));
}

// What rests on a member goes, rises and falls with it by a stroke, a rule or an edit of assets.
void plan_riders(LayerDraft& draft) {
  const auto* source = dynamic_cast<const MemberSource*>(draft.plan.source.get());
  if (source == nullptr || source->setup().pile_reach == 0) {
    return;
  }
  const double reach = source->setup().pile_reach;
  LayerPlan ruled = draft.plan;
  std::erase_if(ruled.steps, [](auto& step) { return step->traits().stage == Stage::pinned; });
  Step::Traits traits{.stage = Stage::count,
                      .kind = Kind::reject,
                      .name = "carrier",
                      .reason = "the member on which it rests is gone"};
  traits.inputs.add(source->inputs(), reach);
  for (const SharedStep& step : ruled.steps) {
    traits.inputs.add(step->traits().inputs, reach);
  }
  // The copy of the plan keeps the source alive.
  draft.add(make_step(std::move(traits), [=, ruled = std::move(ruled)](Work& work) {
    // Rows that are placed by hand are not the source's.
    if (work.rows.count() == 0 || !work.rows.extra(source->setup().carrier).live()) {
      return;
    }
    Workspace& space = work.space.deeper();
    place_box(ruled, work.box.grown(units_up(reach) + 2), space);
    const Carriers carriers(source->setup(), ruled, space.rows());
    for (std::size_t row = 0; row < work.rows.count(); ++row) {
      carriers.settle(work.rows, row);
    }
  }));
}

// `slope` and `height` must hold under each member, and not at the group's origin alone.
void plan_member_ground(LayerDraft& draft) {
  constexpr Band kUsualSlope{{0, 35}};
  const Layer& layer = draft.layer;
  if (!layer.prefabs || !places_prefabs(layer)) {
    return;
  }
  Steps rules;
  if (layer.slope || !layer.instances) {
    rules.push_back(make_slope_rule(layer.slope.value_or(kUsualSlope), *draft.plan.ground));
  }
  if (layer.height) {
    rules.push_back(make_height_rule(*layer.height));
  }
  const double reach = outline_reach(draft.plan);
  Step::Traits traits{
      .stage = Stage::outline,
      .kind = Kind::reject,
      .name = "members",
      .reason = "the slope or the height does not suit one of its members",
      .key = "slope",
      .inputs = {.ground = true, .reach = reach, .digests = {digest_of(*layer.prefabs)}}};
  for (const SharedStep& rule : rules) {
    traits.inputs.add(rule->traits().inputs, reach);
  }
  const auto apply = [rules, reach,
                      all = members_by_asset(*layer.prefabs, draft.plan)](Work& work) {
    const Candidates& rows = work.rows;
    Work under = work.space.deeper().work(work.layer, work.box.grown(units_up(reach) + 2));
    under.rows.clear();
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const double yaw = yaw_of(outline_of(work.layer, rows, i),
                                work.layer.assets[rows.asset[i]].base.value_or(Region{}));
      for (const PrefabMember& member : all[rows.asset[i]]) {
        const Point at = yawed(member.at, yaw) * std::min(rows.scale_x[i], rows.scale_z[i]);
        add_derived_row(under, work.box.x0 + rows.x[i], work.box.z0 + rows.z[i], {at.x, at.z}, i,
                        0);
      }
    }
    reset_factors(under.rows);
    stand_rows(*work.layer.ground, under.box, under.rows, under.scratch);
    run_steps(under, rules);
    for (std::size_t probe = 0; probe < under.rows.count(); ++probe) {
      // A probe's id is the row of its group.
      rows.factor[under.rows.id_low[probe]] *= under.rows.factor[probe] > 0 ? 1.0F : 0.0F;
    }
  };
  if (!rules.empty()) {
    draft.add(make_step(std::move(traits), apply));
  }
}

}  // namespace strew
