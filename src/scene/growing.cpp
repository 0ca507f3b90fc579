// `grow`: makes one forest of a group's layers, and joins each layer to it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "grow/layer.hpp"
#include "place/shade.hpp"
#include "recipe/layer_keys.hpp"
#include "scene/planner.hpp"

namespace strew {

void plan_ground(LayerDraft& draft);
void plan_face_rules(LayerDraft& draft);

namespace {

using grow::GrownLayer;
using grow::Life;

constexpr Range kYears{0, 1e6};

const grow::Ways& ways_of(Habit habit) {
  // clang-format off
  static constexpr std::array<grow::Ways, 5> kWays{{
    // lifespan, pace, seed distance, tolerance, accidents, fire, seedlings, mast, patch, founders
    {220, 4,    15, 0.5F,  1.8F, 0, 70, 0.5F,  0.4F,  1.2F},      // common
    {100, 4,    18, 0.18F, 1.5F, 0, 45, 0.5F,  0.35F, 2.5F},       // pioneer
    {300, 4,    12, 0.72F, 1.9F, 0, 80, 0.55F, 0.4F,  1.2F},      // shade-bearer
    {240, 5.7F, 15, 0.45F, 1.2F, 0, 0,  0.5F,  0.4F,  0, true},   // plantation
    {250, 3.5F, 18, 0,     1,    3, 50, 0.15F, 0.3F,  2.5F}}};    // savanna
  // clang-format on
  return kWays.at(static_cast<std::size_t>(habit));
}

double middle_of(const Range& range) { return (range.min + range.max) / 2; }

// In metres, at the middle of the asset's scale.
double drawn_height(const LayerPlan& plan, std::size_t asset) {
  return std::max(plan.assets[asset].top * middle_of(plan.styles[asset].scale_y), 0.01);
}

// Which stages each asset shows. A living stage that has no asset of its own takes those without a
// stage, or else those of the nearest stage.
std::vector<GrownLayer::Asset> cast_assets(const Layer& layer) {
  using Choices = std::array<std::optional<LifeStage>, 4>;
  constexpr auto kSapling = LifeStage::sapling;
  constexpr auto kMature = LifeStage::mature;
  constexpr auto kOld = LifeStage::old;
  constexpr auto kDead = LifeStage::dead;
  std::vector<GrownLayer::Asset> cast(layer.assets.size());
  for (const Choices& choices : {Choices{kSapling, {}, kMature, kOld},
                                 {kMature, {}, kOld, kSapling},
                                 {kOld, {}, kMature, kSapling},
                                 {kDead, kDead, kDead, kDead}}) {
    const auto life = static_cast<std::size_t>(choices.front().value_or(kMature));
    bool found = false;
    for (auto choice = choices.begin(); choice != choices.end() && !found; ++choice) {
      for (std::size_t i = 0; i < cast.size(); ++i) {
        if (layer.assets[i].stage == *choice && layer.assets[i].weight > 0) {
          cast[i].shows[life] = found = true;
        }
      }
    }
  }
  return cast;
}

bool shows(const GrownLayer::Asset& asset, Life life) {
  return asset.shows[static_cast<std::size_t>(life)];
}

// Gives the species the size of its mature models, and returns how its assets show it.
std::vector<GrownLayer::Asset> measure_species(const Layer& layer, const LayerPlan& plan,
                                               grow::Species& species) {
  std::vector<GrownLayer::Asset> cast = cast_assets(layer);
  // Summed in the order of their names, so that the recipe's order changes no bit.
  std::map<std::string, std::size_t> mature;
  for (std::size_t i = 0; i < cast.size(); ++i) {
    if (shows(cast[i], Life::mature)) {
      mature[plan.assets[i].name] = i;
    }
  }
  double weights = 0;
  double height = 0;
  double crown = 0;
  for (const auto& [name, i] : mature) {
    const AssetPlan& asset = plan.assets[i];
    const PoseStyle& style = plan.styles[i];
    weights += asset.weight;
    height += asset.weight * drawn_height(plan, i);
    crown +=
        asset.weight * asset.crown * std::max(middle_of(style.scale_x), middle_of(style.scale_z));
  }
  species.height = static_cast<float>(height / weights);
  species.crown = static_cast<float>(std::max(crown / weights, 0.01));
  for (std::size_t i = 0; i < cast.size(); ++i) {
    if (layer.assets[i].stage == LifeStage::sapling && !shows(cast[i], Life::mature)) {
      cast[i].enlargement = static_cast<float>(species.height / drawn_height(plan, i));
    }
    const auto footprint =
        static_cast<float>(plan.styles[i].largest_footprint()) * cast[i].enlargement.value_or(1);
    if (shows(cast[i], Life::sapling)) {
      species.sapling_footprint = std::max(species.sapling_footprint, footprint);
    }
    if (cast[i].shows.any() && !cast[i].enlargement) {
      species.footprint = std::max(species.footprint, footprint);
    }
  }
  return cast;
}

// By its keys alone, so that no edit changes it.
float widest_crown(const LayerPlan& layer) {
  double widest = 0;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    if (layer.assets[i].weight > 0) {
      widest = std::max(widest, layer.assets[i].crown * middle_of(layer.styles[i].scale_x));
    }
  }
  return static_cast<float>(widest);
}

grow::Species make_species(const LayerDraft& own, std::size_t index, grow::Forest& forest) {
  const Layer& layer = own.scene.layers[index];
  const Grow keys = layer.arrangement.grow.value_or(Grow{});
  grow::Species species{
      .name = layer.name, .seed = seed_of(own.scene.seed, layer), .ways = ways_of(keys.habit)};
  LayerPlan measured;
  plan_assets(own.planner.scene(), index, measured);
  measure_species(layer, measured, species);
  if (!keys.parents.empty()) {
    species.parents =
        own.scene.plan_of(keys.parents, own.planner.scene().place_of_layer(index, "grow.parents"));
  }
  grow::Ways& ways = species.ways;
  // Seeds fall nearer to a shrub, and always get out from under the crown that bore them.
  const float usual_distance =
      std::max({std::min(ways.seed_distance, 1.5F * species.height), 2 * species.crown,
                species.parents ? 3 * widest_crown(*species.parents) : 0});
  ways.seed_distance = static_cast<float>(keys.seed_distance.value_or(usual_distance));
  ways.lifespan = static_cast<float>(keys.lifespan.value_or(ways.lifespan));
  ways.tolerance = static_cast<float>(keys.shade_tolerance.value_or(ways.tolerance));
  // Asking how far a plantation seeds lets it seed.
  if (keys.seed_distance || !keys.parents.empty()) {
    ways.seedlings = ways.seedlings > 0 ? ways.seedlings : ways_of(Habit::common).seedlings;
  }
  if (keys.growth) {
    ways.pace = static_cast<float>(*keys.growth) / species.height * ways.lifespan;
  }
  species.diameter = static_cast<float>(keys.diameter.value_or(species.height / 30));

  LayerPlan plan{.name = layer.name, .ground = forest.ground};
  LayerDraft draft{own.planner, own.scene, index, layer, plan};
  plan_ground(draft);
  forest.grounding = std::exchange(plan.steps, {});
  plan_filters(draft);
  plan_face_rules(draft);
  species.filters = std::move(plan.steps);
  forest.inputs.add({.ground = true, .rivals = {layer.name}});
  for (const SharedStep& step : species.filters) {
    forest.inputs.add(step->traits().inputs);
  }
  if (species.parents) {
    forest.inputs.add({.layers = {species.parents}, .reach = grow::parent_reach(species)});
  }
  if (!keys.age.empty()) {
    forest.age = std::make_shared<field::Program>(draft.compile(keys.age, "grow.age", kYears));
    forest.inputs.add(forest.age->inputs());
  }
  return species;
}

// The forest has its species.
void lay_out_sites(const Layer& layer, grow::Forest& forest) {
  constexpr double kUsualSpacing = 0.5;
  // Sites as sparse as this, for their spacing, are close to random.
  constexpr double kSitesInASquaredSpacing = 0.082;
  constexpr double kFewestSites = 0.128;  // A square metre.
  // With fewer, sites would limit a stand before light did.
  constexpr double kSitesInASquaredCrown = 4.3;
  if (layer.grid_size) {
    forest.spacing = layer.spacing.value_or(0);
    forest.pattern =
        make_grid_pattern(forest.seed, *layer.grid_size, forest.spacing, layer.jitter.value_or(1));
    forest.site_density = static_cast<float>(forest.pattern->full_density());
    return;
  }
  forest.spacing = layer.spacing.value_or(kUsualSpacing);
  forest.pattern = make_poisson_pattern(forest.seed, forest.spacing);
  double density = kSitesInASquaredSpacing / (forest.spacing * forest.spacing);
  if (!layer.spacing) {
    const double crown = std::ranges::min(forest.species, {}, &grow::Species::crown).crown;
    density = std::min(density, kSitesInASquaredCrown / (crown * crown));
  }
  forest.site_density =
      static_cast<float>(std::min(std::max(density, kFewestSites), forest.pattern->full_density()));
}

void refuse_long_reach(const CompiledScene& scene, const grow::Forest& forest) {
  constexpr double kLongestReach = 500;
  constexpr double kMostSitesInReach = 2e5;
  const double reach = forest.reach();
  const double longest =
      std::min(kLongestReach, std::sqrt(kMostSitesInReach / forest.site_density) / 2);
  if (reach <= longest) {
    return;
  }
  const auto stride_of = [](const grow::Species& species) { return species.stride(); };
  const grow::Species& widest = std::ranges::max(forest.species, {}, stride_of);
  const double allowed = (longest - forest.trunk_reach()) / (grow::kGenerations - 1);
  const bool by_crown = kShadeSpread * widest.crown > allowed;
  const std::string fix =
      by_crown
          ? fmt::format(R"(lower the "scale" or the "crown": its crown's radius is {:.3g} m)",
                        widest.crown)
          : fmt::format(R"(give a "seed_distance" of {:g} or less)", std::floor(allowed * 10) / 10);
  throw Error(ErrorKind::usage,
              scene.place_of_layer(scene.layer_index(widest.name, ""),
                                   by_crown ? "grow" : "grow.seed_distance"),
              fmt::format("over {} generations, each tree of \"{}\" would depend on all within "
                          "{:.0f} m; the limit is {:.0f} m",
                          grow::kGenerations, forest.group, reach, longest),
              fix + (longest < kLongestReach ? R"(, or raise the group's "spacing")" : ""));
}

std::shared_ptr<const grow::Stand> make_stand(const LayerDraft& draft, const std::string& group) {
  const std::vector<std::size_t> layers = species_in(draft.scene.layers, group);
  const Layer& first = draft.scene.layers[layers.front()];
  grow::Forest forest{.group = group,
                      .seed = pattern_seed_of(draft.scene.seed, first),
                      .ground = draft.planner.scene().grounds[layers.front()]};
  float usual_age = 0;
  for (const std::size_t layer : layers) {
    const grow::Ways& ways = forest.species.emplace_back(make_species(draft, layer, forest)).ways;
    usual_age = std::max(usual_age, ways.lifespan / (ways.planted ? 4 : 1));
  }
  // A layer that is renamed keeps its seed, and so its place here.
  std::ranges::stable_sort(forest.species, {}, &grow::Species::seed);
  if (!forest.age) {
    field::Compiler compiler = draft.compiler();
    forest.age = std::make_shared<field::Program>(
        compiler.finish(compiler.graph().number(usual_age), kYears));
  }
  lay_out_sites(first, forest);
  refuse_long_reach(draft.planner.scene(), forest);
  return std::make_shared<const grow::Stand>(std::move(forest));
}

// A stand outlasts edits, but for those to a layer that it reads.
std::shared_ptr<const grow::Stand> stand_of(const LayerDraft& draft, const std::string& group) {
  const auto is_current = [&](const std::shared_ptr<const LayerPlan>& read) {
    return draft.scene.plan_of(read->name, draft.place("grow")) == read;
  };
  std::shared_ptr<const grow::Stand> stand = draft.planner.stand(group);
  if (!stand || !std::ranges::all_of(stand->forest().inputs.layers, is_current)) {
    stand = draft.planner.stand(group) = make_stand(draft, group);
  }
  return stand;
}

void claim_columns(LayerDraft& draft, GrownLayer& grown) {
  LayerPlan& plan = draft.plan;
  for (const char* name : {"age", "diameter"}) {
    if (draft.layer.fields.attributes.contains(name)) {
      throw Error(ErrorKind::usage, draft.place(join_keys("attributes", name)),
                  fmt::format("a layer that grows has its own \"{}\"", name),
                  "choose another name");
    }
  }
  grown.columns = {.age = draft.add_attribute({"age"}),
                   .diameter = draft.add_attribute({"diameter"}),
                   .size = plan.extra_columns++,
                   .life = plan.extra_columns++,
                   .origin = plan.extra_columns++};
  plan.attributes.end()[-1].intrinsic = plan.attributes.end()[-2].intrinsic = true;
  const bool by_stage = std::ranges::any_of(draft.layer.assets,
                                            [](const Asset& one) { return one.stage.has_value(); });
  for (std::size_t i = 0; i < plan.assets.size() && by_stage; ++i) {
    std::optional<std::size_t>& column = plan.assets[i].weight_column;
    grown.assets[i].weighted_already = column.has_value();
    grown.assets[i].weight_column = column = column ? *column : plan.extra_columns++;
  }
}

}  // namespace

void plan_grow(LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  if (!layer.arrangement.grow) {
    return;
  }
  const auto grown = std::make_shared<GrownLayer>();
  grown->stand = stand_of(draft, layer.arrangement.grow->group);
  grown->assets.resize(plan.assets.size(), {.shows = 1U << static_cast<unsigned>(Life::fallen)});
  const std::vector<grow::Species>& all = grown->stand->forest().species;
  if (const auto own = std::ranges::find(all, layer.name, &grow::Species::name); own != all.end()) {
    grow::Species measured;
    grown->species = static_cast<std::uint32_t>(own - all.begin());
    grown->assets = measure_species(layer, plan, measured);
  }
  claim_columns(draft, *grown);
  float largest = 1;
  for (const GrownLayer::Asset& asset : grown->assets) {
    largest = std::max(largest, grow::kSaplingSize * asset.enlargement.value_or(0));
  }
  plan.largest_size *= largest;
  plan.largest_footprint *= largest;
  plan.source = grow::make_source(grown);
  draft.density = grown->density();
  draft.grown = grown;
  draft.add(grow::make_stage_step(grown));
}

void plan_grown_steps(LayerDraft& draft) {
  const grow::SharedGrownLayer& grown = draft.grown;
  if (!grown) {
    return;
  }
  draft.add(
      grow::make_size_step(grown, !draft.layer.fields.size.empty() || !draft.size_factors.empty()));
  if (!grown->species) {
    return;
  }
  Steps& steps = draft.plan.steps;
  for (SharedStep& step : steps) {
    if (step->traits().paint_can_override()) {
      step = grow::make_spent_filter(grown, step);
    }
  }
  const auto is_past_coverage = [](const SharedStep& step) {
    return step->traits().stage > Stage::coverage;
  };
  steps.insert(std::ranges::find_if(steps, is_past_coverage), grow::make_planting_rule(grown));
}

}  // namespace strew
