// The keys of a layer that take expressions.
#pragma once

#include "recipe/describe.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// A key whose value is an expression, for which a bare number will do.
constexpr Key expression_key(std::string_view doc, std::string_view fallback = "") {
  return {.doc = doc, .fallback = fallback, .spelling = Spelling::seed};
}

constexpr Topic topic_of(const Tint& /*tag*/) {
  return {"tint", "A colour for each instance, which multiplies its model's."};
}

void describe(auto& visit, Is<Tint> auto& tint) {
  visit("colors", tint.colors,
        {.doc = "Colours such as `\"#c8e0a0\"`, blended evenly from 0 to 1.",
         .required = true,
         .shorthand = true,
         .most_items = 256});
  visit("by", tint.by,
        expression_key("An expression from 0 to 1 that picks the colour.", "random"));
}

constexpr Topic topic_of(const Lean& /*tag*/) {
  return {"lean", "A lean that follows fields, on top of `align` and `tilt`."};
}

void describe(auto& visit, Is<Lean> auto& lean) {
  visit("by", lean.by,
        {.doc = "An expression in degrees, up to 90. Below zero it leans the other way.",
         .spelling = Spelling::seed,
         .required = true,
         .shorthand = true});
  visit("toward", lean.toward,
        expression_key("An expression for the bearing: 0 is north (-Z) and 90 is east (+X).",
                       "downhill"));
}

void describe(auto& visit, Is<LayerFields> auto& fields) {
  visit("rules", fields.rules,
        {.doc = "[Expressions](fields.md). Each is held to 0 to 1, and multiplies the density.",
         .spelling = Spelling::seed,
         .most_items = 256});
  visit("size", fields.size, expression_key("An expression that multiplies the scale.", "`1`"));
  visit("tint", fields.tint, {"Colours the instances."});
  visit("lean", fields.lean, {"Leans the instances."});
  visit("attributes", fields.attributes,
        {.doc = "Expressions to write with each instance, by the name of the attribute.",
         .spelling = Spelling::seed,
         .most_items = 32});
}

}  // namespace strew
