// An exponential race at each candidate: a species' share of the wins is its share of the
// suitability there, and a change to one species moves only the places that it wins or loses.

#include "arrange/competition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arrange/sources.hpp"
#include "math/portable_math.hpp"
#include "place/place.hpp"

namespace strew {
namespace {

struct OwnTimes : Buffer<double> {};

StepInputs inputs_of(const std::vector<Species>& all) {
  StepInputs inputs;
  for (const Species& species : all) {
    inputs.rivals.push_back(species.name);
    for (const SharedStep& step : species.filters) {
      inputs.add(step->traits().inputs);
    }
    if (species.suits) {
      inputs.add(species.suits->traits().inputs);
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

class CompetitionRule final : public Step {
 public:
  CompetitionRule(const std::string& group, std::vector<Species> species)
      : Step({.name = "compete " + group,
              .reason = fmt::format("it does not suit the place, or another layer of \"{}\" won it",
                                    group),
              .key = "compete",
              .inputs = inputs_of(species)}),
        species_(std::move(species)) {}

  void apply(Work& work) const override {
    if (work.rows.count() == 0) {
      return;
    }
    Candidates& rows = work.rows;
    Workspace& space = work.space.deeper();
    Work trial{work.layer, work.box, space.rows(), space, space.scratch()};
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
    float* factor = rows.write(rows.factor);
    std::fill_n(factor, rows.count(), 1.0F);
    for (const SharedStep& step : species.filters) {
      step->apply(trial);
    }
    if (species.suits) {
      species.suits->apply(trial);
      const float* suits = rows.extra(0).data();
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

SharedStep make_competition_rule(const std::string& group, std::vector<Species> species) {
  return std::make_shared<CompetitionRule>(group, std::move(species));
}

}  // namespace strew
