// The functions that an expression can call.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "field/compile.hpp"
#include "recipe/describe.hpp"

namespace strew::field {

struct Parameter {
  enum class Kind {
    field,    ///< Any expression.
    setting,  ///< One that comes to a number.
    whole,    ///< A setting without a fraction.
    name      ///< Of a mask, a shape or a layer.
  };

  std::string_view name;
  Kind kind = Kind::field;
  std::optional<double> fallback;  ///< Without one, it must be given.
  Limits limits;
};

struct Argument {
  Value value = 0;
  std::string name;
  std::string place;  ///< For a message about it; empty if it was left out.
};

struct Call {
  Graph& graph;
  const SceneInputs& scene;
  std::string place;
  std::vector<Argument> arguments;  ///< One for each parameter, then any further ones.

  [[nodiscard]] Value operator[](std::size_t index) const { return arguments[index].value; }
  [[nodiscard]] double setting(std::size_t index) const { return graph.bounds((*this)[index]).min; }
  [[noreturn]] void refuse(std::size_t index, std::string problem, std::string fix) const;
};

struct Function {
  enum class Rest { none, fields, pairs };

  std::string_view name;
  std::vector<Parameter> parameters;
  Value (*build)(const Call&);
  Rest rest = Rest::none;  ///< What may follow the parameters.
};

/// Those that combine values.
std::span<const Function> maths_functions();
/// Those that give values.
std::span<const Function> source_functions();

/// A mask's weights, as a layer's `mask` reads them.
Value mask_weights(Graph& graph, const SceneInputs& scene, const std::string& name);

// Shorthands for building.
Value clamped(Graph& graph, Value value, double least, double most);
Value opposite(Graph& graph, Value share);
Value power(Graph& graph, Value base, Value exponent);
Value cosine(Graph& graph, Value degrees);

}  // namespace strew::field
