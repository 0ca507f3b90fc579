// `compete`: decides which of several layers gets each candidate of the pattern that they share.
//
// An exponential race at each candidate: a species' share of the wins is its share of the
// suitability there, and a change to one species moves only the places that it wins or loses.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "math/portable_math.hpp"
#include "place/place.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

struct OwnTimes : Buffer<double> {};

struct Species {
  std::string name;
  std::uint64_t seed = 0;
  double sharpness = 1;
  Steps filters;                        // Their product is how well a place suits it.
  std::optional<field::Program> suits;  // A further factor, which may be above 1.
};

Species species_of(const LayerDraft& own, std::size_t index) {
  const Layer& layer = own.scene.layers[index];
  const Compete compete = layer.arrangement.compete.value_or(Compete{});
  LayerPlan plan{.name = layer.name, .ground = own.plan.ground};
  LayerDraft draft{own.planner, own.scene, index, layer, plan};
  plan_filters(draft);
  Species species{layer.name, hash_text(seed_of(own.scene.seed, layer), "compete"),
                  compete.sharpness, std::move(plan.steps)};
  if (!compete.suits.empty()) {
    species.suits = draft.compile(compete.suits, "compete.suits", {0, 1e9});
  }
  return species;
}

StepInputs inputs_of(const std::vector<Species>& all) {
  StepInputs inputs;
  for (const Species& species : all) {
    inputs.rivals.push_back(species.name);
    for (const SharedStep& step : species.filters) {
      inputs.add(step->traits().inputs);
    }
    if (species.suits) {
      inputs.add(species.suits->inputs());
    }
  }
  return inputs;
}

// Copies the rows as points on the ground, without footprints.
void copy_places(const Candidates& from, Candidates& to) {
  const std::size_t count = from.count();
  to.clear();
  to.resize(count);
  std::copy_n(from.x.data(), count, to.x.data());
  std::copy_n(from.z.data(), count, to.z.data());
  std::copy_n(from.y.data(), count, to.write(to.y));
  std::copy_n(from.gradient_x.data(), count, to.write(to.gradient_x));
  std::copy_n(from.gradient_z.data(), count, to.write(to.gradient_z));
  std::fill_n(to.write(to.footprint), count, 0.0F);
}

// Takes the candidates that any of the others wins from the first species.
class CompetitionRule final : public Step {
 public:
  CompetitionRule(const std::string& group, std::vector<Species> species)
      : Step(
            {.stage = Stage::compete,
             .kind = Kind::compete,
             .name = "compete " + group,
             .reason = fmt::format("it does not suit the place, or another layer of \"{}\" won it",
                                   group),
             .key = "compete",
             .remedy =
                 R"(raise its "suits", or loosen its own rules and shapes, which count towards that)",
             .inputs = inputs_of(species)}),
        species_(std::move(species)) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    Candidates& rows = work.rows;
    Work trial = work.space.deeper().work(work.layer, work.box);
    copy_places(rows, trial.rows);
    double* own = work.scratch.get<OwnTimes>().reserve(rows.count());
    for (const Species& species : species_) {
      const float* suitability = suit(species, trial);
      const bool is_own = &species == &species_.front();
      const bool wins_ties = species.name < species_.front().name;
      for (std::size_t i = 0; i < rows.count(); ++i) {
        if (rows.factor[i] == 0) {
          continue;
        }
        const double time = time_of(species, rows.id(i), suitability[i]);
        own[i] = is_own ? time : own[i];
        if (is_own ? time == HUGE_VAL : time < own[i] || (time == own[i] && wins_ties)) {
          rows.factor[i] = 0;
        }
      }
    }
  }

 private:
  static const float* suit(const Species& species, Work& trial) {
    Candidates& rows = trial.rows;
    reset_factors(rows);
    run_steps(trial, species.filters);
    float* factor = rows.factor.data();
    if (species.suits) {
      float* suits = rows.write(rows.extra(0));
      species.suits->evaluate({trial.points(), trial.space, &rows}, suits);
      for (std::size_t i = 0; i < rows.count(); ++i) {
        factor[i] *= suits[i];
      }
    }
    return factor;
  }

  // As a logarithm, so that no power overflows.
  static double time_of(const Species& species, std::uint64_t id, float suitability) {
    if (!(suitability > 0)) {
      return HUGE_VAL;
    }
    return portable::log(-portable::log(draw_of(species.seed, id) + 0x1p-25)) -
           species.sharpness * portable::log(suitability);
  }

  std::vector<Species> species_;
};

}  // namespace

void plan_compete(LayerDraft& draft) {
  if (const std::optional<Compete>& compete = draft.layer.arrangement.compete) {
    std::vector<Species> species{species_of(draft, draft.index)};
    for (const std::size_t rival : rivals_of(draft.scene.layers, draft.index)) {
      species.push_back(species_of(draft, rival));
    }
    draft.add(std::make_shared<CompetitionRule>(compete->group, std::move(species)));
  }
}

}  // namespace strew
