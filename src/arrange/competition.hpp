// Decides which of several layers gets each candidate of the pattern that they share.
#pragma once

#include "place/layer_plan.hpp"

namespace strew {

struct Species {
  std::string name;
  std::uint64_t seed = 0;
  double sharpness = 1;
  std::vector<SharedStep> filters;  ///< Their product is how well a place suits it.
  /// Writes a further factor, which may be above 1, to extra column 0. Null for none.
  SharedStep suits;
};

/// Takes the candidates that any of the others wins from the first. The rows have their ground.
SharedStep make_competition_rule(const std::string& group, std::vector<Species> species);

}  // namespace strew
