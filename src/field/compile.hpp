// From an expression's text to a Program.
#pragma once

#include <functional>
#include <string>

#include "field/program.hpp"
#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {
struct ShapeLibrary;
}

namespace strew::field {

/// What the names in an expression can mean.
struct Scope {
  const Recipe& recipe;
  std::shared_ptr<const Ground> ground;
  Region extent;  ///< Over which masks are stretched.
  std::shared_ptr<const ShapeLibrary> shapes;
  SharedRaster flow;  ///< From make_flow_raster.
  /// The finished plan of a layer. It throws at `place` if there can be none.
  std::function<std::shared_ptr<const LayerPlan>(const std::string& name, const std::string& place)>
      plan_of;
};

/// The program's values are held to `limits`. A fault is a usage error at `place`, or at the named
/// field that it lies in, followed by its column.
Program compile(const Scope& scope, const Expression& expression, const std::string& place,
                const Range& limits = kAnyValue);

/// Throws at the first fault in the recipe's named fields, used or not.
void check_fields(const Scope& scope);

}  // namespace strew::field
