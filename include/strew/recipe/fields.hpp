// What fields can drive in a layer. docs/fields.md explains the expressions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace strew {

/// A value over the ground, such as "forest * below(slope, 30, 5)", or just a field's name.
using Expression = std::string;

/// A colour for each instance, in the attribute "tint": linear red, green and blue.
struct Tint {
  std::vector<std::string> colors;  ///< "#rrggbb" in sRGB, spread evenly from 0 to 1.
  Expression by;                    ///< Where among them an instance lies; at random when empty.
};

struct Lean {
  Expression by;      ///< Degrees.
  Expression toward;  ///< A compass bearing; downhill when empty.
};

/// A layer's keys that take expressions.
struct LayerFields {
  std::vector<Expression> rules;  ///< Each, held to 0 to 1, multiplies the density.
  Expression size;                ///< Multiplies the scale.
  std::optional<Tint> tint;
  std::optional<Lean> lean;
  std::map<std::string, Expression> attributes;
};

}  // namespace strew
