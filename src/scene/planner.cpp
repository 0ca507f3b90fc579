#include "scene/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/hash.hpp"
#include "recipe/validate.hpp"
#include "scene/compiled_scene.hpp"

namespace strew {

#define STREW_FILTER STREW_PLAN
#define STREW_PLAN(name) void name(LayerDraft&);
#include "place/rules/table.def"
#undef STREW_PLAN

namespace {

void plan_steps(LayerDraft& draft) {
#define STREW_PLAN(name) name(draft);
#include "place/rules/table.def"
#undef STREW_PLAN
#undef STREW_FILTER
}

std::uint64_t with_numbers(std::uint64_t key, std::initializer_list<double> numbers) {
  for (const double number : numbers) {
    key = hash_combine(key, std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return key;
}

double reach_of(const StepInputs& inputs, const Region& extent) {
  double beyond = inputs.whole_terrain ? extent.x1 - extent.x0 + extent.z1 - extent.z0 : 0;
  for (const auto& other : inputs.layers) {
    beyond = std::max(beyond, other->reach);
  }
  return inputs.reach + beyond;
}

// Sets the plan's inputs and reach from what its source and steps declare.
void gather_inputs(const CompiledScene& scene, const Layer& layer, LayerPlan& plan) {
  std::vector<std::string> meshes = grown_on(scene.recipe, layer);
  std::erase(meshes, kTerrainSurface);
  plan.inputs = {plan.source->inputs()};
  for (const SharedStep& step : plan.steps) {
    plan.inputs.push_back(step->traits().inputs);
  }
  for (StepInputs& inputs : plan.inputs) {
    if (inputs.ground) {
      inputs.add({.surfaces = meshes});
    }
    plan.reach = std::max(plan.reach, reach_of(inputs, scene.extent));
  }
}

}  // namespace

std::uint64_t fingerprint_of(const Recipe& recipe, const Layer& layer) {
  std::uint64_t fingerprint =
      with_numbers(pattern_seed_of(recipe.seed, layer),
                   {layer.spacing.value_or(0), layer.grid_size.value_or(0)});
  // Up through the parents. A cycle, which planning refuses, ends with the count.
  const Layer* own = &layer;
  for (std::size_t depth = 0; depth < recipe.layers.size(); ++depth) {
    if (const std::optional<Along>& along = own->arrangement.along) {
      return with_numbers(hash_text(fingerprint, "along"), {along->interval, along->start});
    }
    const std::optional<Around>& around = own->arrangement.around;
    const auto parent =
        std::find_if(recipe.layers.begin(), recipe.layers.end(),
                     [&](const Layer& other) { return around && other.name == around->layer; });
    if (!around || parent == recipe.layers.end()) {
      break;
    }
    own = &*parent;
    fingerprint = with_numbers(hash_combine(fingerprint, pattern_seed_of(recipe.seed, *own)),
                               {around->distance.min, around->distance.max,
                                own->spacing.value_or(0), own->grid_size.value_or(0)});
  }
  return fingerprint;
}

Planner::Planner(CompiledScene& scene, const Control& control)
    : scene_(scene), control_(control), inputs_(scene.inputs()) {
  inputs_.plan_of = [this](const std::string& name, const std::string& place) {
    return plan_of(name, place);
  };
}

void Planner::warn(Message warning) {
  const auto same = [text = warning.text()](const Message& old) { return old.text() == text; };
  if (std::none_of(scene_.warnings.begin(), scene_.warnings.end(), same)) {
    scene_.warnings.push_back(std::move(warning));
  }
}

void Planner::plan_all() {
  scene_.counts.resize(scene_.recipe.layers.size());
  scene_.layers.resize(scene_.recipe.layers.size());
  with_edits_.resize(scene_.layers.size());
  for (std::size_t layer = 0; layer < scene_.layers.size(); ++layer) {
    plan_layer(layer);
  }
}

std::shared_ptr<const LayerPlan> Planner::plan_of(const std::string& name,
                                                  const std::string& place) {
  const std::size_t layer = scene_.layer_index(name, place);
  auto step = std::find(in_progress_.begin(), in_progress_.end(), layer);
  if (step != in_progress_.end()) {
    std::string cycle;
    for (; step != in_progress_.end(); ++step) {
      cycle += fmt::format("\"{}\" -> ", scene_.recipe.layers[*step].name);
    }
    throw Error(ErrorKind::usage, place,
                fmt::format("layers refer to each other in a cycle: {}\"{}\"", cycle, name),
                "let one of them go first, by removing its reference to the next");
  }
  plan_layer(layer);
  return scene_.layers[layer];
}

void Planner::plan_layer(std::size_t layer) {
  if (scene_.layers[layer]) {
    return;
  }
  in_progress_.push_back(layer);
  const Layer& settings = scene_.recipe.layers[layer];
  if (settings.count && !scene_.counts[layer] && (scene_.recipe.edit_log || settings.coverage)) {
    with_edits_[layer] = false;
    make_plan(layer);  // Resolves the count.
  }
  with_edits_[layer] = true;
  scene_.layers[layer] = make_plan(layer);
  in_progress_.pop_back();
}

std::shared_ptr<const LayerPlan> Planner::make_plan(std::size_t index) {
  const Layer& layer = scene_.recipe.layers[index];
  auto plan =
      std::make_shared<LayerPlan>(LayerPlan{.name = layer.name,
                                            .seed = seed_of(scene_.recipe.seed, layer),
                                            .fingerprint = fingerprint_of(scene_.recipe, layer),
                                            .ground = scene_.grounds[index],
                                            .covers_whole = layer.surfaces.cover == Cover::whole});
  LayerDraft draft{*this, inputs_, index, layer, *plan};
  plan_assets(scene_, index, *plan);
  plan_steps(draft);
  gather_inputs(scene_, layer, *plan);
  plan_cluster_limits(layer, *plan);
  plan_drawing(draft);
  return plan;
}

// Settles the one density to which a layer's ranks are compared.
namespace {

// The density at which an instance appears, then its id, which breaks ties.
using Arrival = std::pair<float, std::uint64_t>;

// Drops the few that appear at exactly the layer's density but would pass the count.
SharedStep make_count_rule(const Arrival& last) {
  const auto reject = [last](Work& work) {
    Candidates& rows = work.rows;
    for (std::size_t i = 0; i < rows.count(); ++i) {
      if (Arrival(rows.rank[i] / rows.factor[i], rows.id(i)) > last) {
        rows.factor[i] = 0;
      }
    }
  };
  return make_step({.stage = Stage::count,
                    .kind = Kind::reject,
                    .name = "count",
                    .reason = "the count is reached",
                    .key = "count",
                    .inputs = {.digests = {last.second}}},
                   reject);
}

// Finds the count-th arrival with a histogram and one more pass, so memory stays small.
class CountSearch {
 public:
  CountSearch(LayerPlan& plan, const Control& control) : plan_(plan), runner_(control) {}

  // Places the whole layer at `density`, and returns how many it has.
  std::uint64_t try_density(double density) {
    plan_.density = static_cast<float>(density);
    histogram_.assign(kBins, 0);
    pass([&](const Arrival& arrival) { ++histogram_[bin_of(arrival)]; });
    return std::accumulate(histogram_.begin(), histogram_.end(), std::uint64_t{0});
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }

  // The last density tried gave at least `count`, which is not 0.
  Arrival find(std::uint64_t count) {
    std::uint32_t bin = 0;
    for (; histogram_[bin] < count; ++bin) {
      count -= histogram_[bin];
    }
    plan_.density = std::min(plan_.density, std::bit_cast<float>((bin + 1) << kBinShift));
    std::vector<Arrival> arrivals;
    pass([&](const Arrival& arrival) {
      if (bin_of(arrival) == bin) {
        arrivals.push_back(arrival);
      }
    });
    const auto last = arrivals.begin() + static_cast<std::ptrdiff_t>(count - 1);
    std::nth_element(arrivals.begin(), last, arrivals.end());
    return *last;
  }

 private:
  static constexpr unsigned kBinShift = 15;
  static constexpr std::size_t kBins = std::size_t{1} << (31 - kBinShift);

  // The bits of positive floats are in the order of their values.
  static std::uint32_t bin_of(const Arrival& arrival) {
    return std::bit_cast<std::uint32_t>(arrival.first) >> kBinShift;
  }

  template <class Visit>
  void pass(const Visit& visit) {
    std::vector<std::vector<Arrival>> found(runner_.slots());
    const Box area = plan_.ground->extent();
    runner_.expect(estimate_candidates(plan_, area));
    tally_ = runner_.run(
        plan_, area, true,
        [&](std::size_t slot, const Square& /*square*/, Workspace& space) {
          const Candidates& rows = space.rows();
          found[slot].clear();
          for (std::size_t i = 0; i < rows.count(); ++i) {
            found[slot].emplace_back(rows.rank[i] / rows.factor[i], rows.id(i));
          }
        },
        [&](std::size_t slot) { std::for_each(found[slot].begin(), found[slot].end(), visit); });
  }

  LayerPlan& plan_;
  LayerRunner runner_;
  std::vector<std::uint64_t> histogram_;
  Tally tally_;
};

// So high that the faintest mask lets every candidate through.
constexpr double kEndlessDensity = 1e30;

// The candidates of a source up to some rank, which are an even sample of them all.
class SampledSource final : public CandidateSource {
 public:
  SampledSource(std::shared_ptr<const CandidateSource> whole, double density)
      : CandidateSource(whole->traits()), whole_(std::move(whole)), density_(density) {}

  [[nodiscard]] double full_density() const override { return density_; }
  [[nodiscard]] double area_in(const Box& box) const override { return whole_->area_in(box); }
  void generate(Work& work, float max_rank) const override { whole_->generate(work, max_rank); }

 private:
  std::shared_ptr<const CandidateSource> whole_;
  double density_;
};

// Raises a layer's density until it has its count, or cannot have it.
class CountResolver {
 public:
  CountResolver(const LayerDraft& draft, std::uint64_t count)
      : draft_(draft),
        plan_(draft.plan),
        count_(count),
        wanted_(static_cast<double>(count)),
        area_(std::max(plan_.source->area_in(plan_.ground->extent()), 1e-9)),
        full_(plan_.source->full_density()),
        most_candidates_(std::max(3e7, 200 * wanted_)) {}

  ResolvedCount resolve() {
    refuse_too_many(std::min(wanted_, full_ * area_), draft_.planner.control(),
                    draft_.place("count"));
    if (wanted_ > kLongPass) {
      refuse_if_hopeless();
    }
    CountSearch search(plan_, draft_.planner.control());
    for (double density = (1.1 * wanted_ + 30) / area_;;) {
      // From here each pass makes the same candidates, and the last of them keeps the most.
      density = density >= full_ && full_ * area_ <= most_candidates_ ? kEndlessDensity : density;
      const std::uint64_t found = search.try_density(density);
      if (found >= count_) {
        const Arrival last = search.find(count_);
        return {last.first, last.second};
      }
      const auto candidates = static_cast<double>(search.tally().candidates);
      const bool no_ground = candidates == 0 && density * area_ > 1e7;
      const double shortfall = (1.1 * wanted_ + 30) / std::max(static_cast<double>(found), 1.0);
      const double growth = std::clamp(shortfall, 1.5, kMostGrowth);
      if (density >= kEndlessDensity || no_ground || candidates > most_candidates_ ||
          is_jammed(found, density, candidates * growth) || is_barred(found, candidates)) {
        return fall_short(found, search.tally(), density >= kEndlessDensity);
      }
      if (candidates * growth > kLongPass && (found > 0 || candidates * growth > kLongSearch)) {
        refuse_if_hopeless();
      }
      density = density > 64 * full_ ? kEndlessDensity : density * growth;
    }
  }

 private:
  // In candidates.
  static constexpr double kSample = 2e6, kLongPass = 2e7, kLongSearch = 2e8;
  static constexpr double kMostGrowth = 16;  // From one pass to the next.

  // What stays of a sample of the layer's candidates, at any density.
  struct Sample {
    double share = 1;
    double found = 0;
    Tally tally;
  };

  const Sample& sample() {
    if (!sample_) {
      const double share = std::min(kSample / (full_ * area_), 1.0);
      LayerPlan thinned = plan_;
      thinned.source = std::make_shared<SampledSource>(plan_.source, share * full_);
      CountSearch search(thinned, draft_.planner.control());
      const auto found = static_cast<double>(search.try_density(kEndlessDensity));
      sample_ = {share, found, search.tally()};
    }
    return *sample_;
  }

  // After millions of candidates in vain, one more pass could find only a few.
  bool is_barred(std::uint64_t found, double candidates) {
    return found == 0 && candidates > kLongPass / 4 && wanted_ >= 100 && sample().found == 0;
  }

  // A layer that avoids itself fills up, and a long pass after that would find no more. Call it
  // after each pass.
  bool is_jammed(std::uint64_t found, double density, double next_candidates) {
    if (std::exchange(last_found_, found) != found) {
      last_gain_ = density;
    }
    const auto avoids_self = [](const SharedStep& step) {
      return step->traits().kind == Kind::avoid_self;
    };
    return found >= 10 && density >= 8 * last_gain_ && next_candidates > kLongPass / 4 &&
           std::ranges::any_of(plan_.steps, avoids_self);
  }

  // A short search may as well run to its end, and keep what it finds.
  void refuse_if_hopeless() {
    if (std::min(most_candidates_, full_ * area_) <= kLongSearch) {
      return;
    }
    const auto& [share, found, tally] = sample();
    const auto candidates = static_cast<double>(tally.candidates);
    const double samples = std::min(1 / share, kMostGrowth * most_candidates_ / (candidates + 1));
    const double most_found = found + 5 * std::sqrt(found) + 10;
    if (std::min(most_candidates_, candidates / share) > kLongSearch &&
        1.1 * most_found * samples < wanted_) {
      const std::string blame = heaviest_loss(plan_, tally);
      throw Error(ErrorKind::usage, draft_.place("count"),
                  fmt::format("\"{}\" has room for about {:.2g} of its {} instances, by a sample "
                              "of {} candidates{}",
                              plan_.name, found * samples, count_, tally.candidates,
                              blame.empty() ? "" : ": " + blame),
                  R"(lower the count or the spacing, loosen the rules, or give a "density")");
    }
  }

  ResolvedCount fall_short(std::uint64_t found, const Tally& tally, bool is_full) {
    const std::string blame = heaviest_loss(plan_, tally);
    draft_.planner.warn(
        {draft_.place("count"),
         fmt::format("only {} of the {} instances of \"{}\" fit{}{}", found, count_, plan_.name,
                     is_full ? " at its spacing" : "", blame.empty() ? "" : ": " + blame),
         "lower the count or the spacing, or loosen the rules"});
    return {found == 0 ? static_cast<float>(wanted_ / area_) : plan_.density};
  }

  const LayerDraft& draft_;
  LayerPlan& plan_;
  std::uint64_t count_;
  double wanted_, area_, full_, most_candidates_;
  std::optional<Sample> sample_;
  std::uint64_t last_found_ = 0;
  double last_gain_ = 0;  // The density of the last pass that found more.
};

}  // namespace

// A `count` is resolved against the steps that the plan has so far, by passes over the whole
// terrain.
void plan_density(LayerDraft& draft) {
  const Layer& layer = draft.layer;
  LayerPlan& plan = draft.plan;
  if (layer.count) {
    std::optional<ResolvedCount>& count = draft.planner.resolved_count(draft.index);
    if (!count) {
      count = *layer.count > 0 ? CountResolver(draft, *layer.count).resolve() : ResolvedCount{};
    }
    plan.density = count->density;
    if (count->last_id) {
      draft.add(make_count_rule(Arrival(count->density, *count->last_id)));
    }
    return;
  }
  const double full = plan.source->full_density();
  const double density = draft.density.value_or(layer.density.value_or(full));
  // A key must be under 1.
  plan.density = std::nextafter(static_cast<float>(density), 0.0F);
  if (density > 1.002 * full) {
    const char* limit = layer.grid_size ? "grid_size" : "spacing";
    draft.planner.warn(
        {draft.place("density"),
         fmt::format("\"{}\" fills up at {:.4g} a square metre, short of the {:g} asked for",
                     plan.name, full, density),
         layer.grid_size || layer.spacing.value_or(0) > 0
             ? fmt::format("lower the density, or the \"{}\"", limit)
             : "lower the density"});
  }
}

}  // namespace strew
