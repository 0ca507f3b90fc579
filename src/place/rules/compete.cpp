// `compete`: decides which of several layers gets each candidate of the pattern that they share.
//
// An exponential race at each candidate: a species' share of the wins is its share of the
// suitability there, and a change to one species moves only the places that it wins or loses.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>

#include "math/portable_math.hpp"
#include "place/place.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

// When a species reaches a candidate, for the draw u and the suitability w: -log(u) / w^sharpness.
struct Arrival {
  double draw;
  float suitability;
  Range time;  // Holds it, and costs no logarithm.
};

// For the rows that the first species has not yet lost.
struct Race {
  Buffer<std::uint32_t> row;
  Buffer<Arrival> own;
  Buffer<std::int32_t> goes_on;
};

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
    auto& race = work.scratch.get<Race>();
    std::uint32_t* row_of = race.row.reserve(rows.count());
    Arrival* own = race.own.reserve(rows.count());
    std::int32_t* goes_on = race.goes_on.reserve(rows.count());
    std::iota(row_of, row_of + rows.count(), 0U);
    for (const Species& species : species_) {
      const float* suitability = suit(species, trial);
      const bool is_own = &species == &species_.front();
      std::size_t left = 0;
      for (std::size_t i = 0; i < trial.rows.count(); ++i) {
        const std::uint32_t row = row_of[i];
        const bool suits = suitability[i] > 0;
        const Arrival arrival =
            suits ? arrival_of(species, rows.id(row), suitability[i]) : Arrival{};
        const bool stays = is_own ? suits && rows.factor[row] != 0
                                  : !(suits && is_sooner(species, arrival, own[i]));
        const std::array outcomes{0.0F, rows.factor[row]};
        goes_on[i] = stays ? 1 : 0;
        rows.factor[row] = outcomes[goes_on[i]];
        row_of[left] = row;
        own[left] = is_own ? arrival : own[i];
        left += goes_on[i];
      }
      if (left == 0) {
        return;
      }
      // Each rival takes its share, so few rows are left for the last ones to judge.
      if (left < trial.rows.count()) {
        trial.rows.keep(goes_on);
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

  static Arrival arrival_of(const Species& species, std::uint64_t id, float suitability) {
    constexpr double kSlack = 1e-6;  // Far more than any C library's error.
    const double u = draw_of(species.seed, id) + 0x1p-25;
    const double rate = species.sharpness == 1 || suitability == 1
                            ? suitability
                            : std::pow(double{suitability}, species.sharpness);
    if (!(rate > 1e-200 && rate < 1e200)) {
      return {u, suitability, {0, HUGE_VAL}};
    }
    // The logarithmic mean of u and 1 lies between their geometric and arithmetic means.
    const double rest = (1 - u) / rate;
    return {u, suitability, {rest * (2 - kSlack) / (1 + u), rest * (1 + kSlack) / std::sqrt(u)}};
  }

  [[nodiscard]] bool is_sooner(const Species& rival, const Arrival& theirs,
                               const Arrival& own) const {
    const bool surely = theirs.time.max < own.time.min;
    if (surely != (theirs.time.min > own.time.max)) {
      return surely;
    }
    const Species& first = species_.front();
    return std::pair(log_time(rival, theirs), std::string_view(rival.name)) <
           std::pair(log_time(first, own), std::string_view(first.name));
  }

  // As a logarithm, so that no power overflows.
  static double log_time(const Species& species, const Arrival& arrival) {
    return portable::log(-portable::log(arrival.draw)) -
           species.sharpness * portable::log(arrival.suitability);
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
