// The steps by which fields drive a layer.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "field/program.hpp"

namespace strew::field {

/// A filter that multiplies `factor` by the program, whose values lie from 0 to 1.
SharedStep make_rule(const std::string& expression, std::string key, Program program);

/// Where a step puts a program's values.
struct Target {
  std::string name, key;              ///< As in Step::Traits.
  std::optional<std::size_t> column;  ///< An extra column; Candidates::size when absent.
  /// If above 0, each row takes the value at the centre of its cell in a grid of this many metres.
  double cell_size = 0;
};

/// It overwrites the column. It samples the ground itself if no step before it has, so it can run
/// on any rows up to the step that sinks them.
SharedStep make_column_step(const Target& target, Program program);

using LinearColor = std::array<float, 3>;

/// Blends `colors`, spread evenly from 0 to 1, into three extra columns.
SharedStep make_tint_step(std::size_t first_column, std::vector<LinearColor> colors, Program by);

/// Adds to the rows' lean.
SharedStep make_lean_step(Program degrees, Program bearing);

}  // namespace strew::field
