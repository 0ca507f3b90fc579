// From an expression's text, or from calls that build its graph, to a Program.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "field/program.hpp"
#include "place/scene_inputs.hpp"

namespace strew::field {

/// Builds one program. What it is given shares one graph with the named fields that it draws on.
class Compiler {
 public:
  /// `height` and `slope` are those of `ground`; of the scene's if that is null.
  explicit Compiler(SceneInputs scene, std::shared_ptr<const Ground> ground = nullptr);

  Graph& graph() { return graph_; }

  /// A fault is a usage error at `place`, or at the named field that it lies in, with its column.
  Value parse(const std::string& expression, const std::string& place);
  /// One of the functions that expressions call, with a valid value for each of its parameters.
  Value call(std::string_view name, std::initializer_list<Value> arguments);
  /// The program's values are held to `limits`.
  [[nodiscard]] Program finish(Value result, const Range& limits) const;

 private:
  friend class Parser;

  Value parse_text(std::string_view text, const std::string& place);
  Value named_field(const std::string& name);

  SceneInputs scene_;
  Graph graph_;
  std::map<std::string, Value> fields_;
  std::vector<std::string> in_progress_;  // Named fields, outermost first.
  int depth_ = 0;
};

Program compile(const SceneInputs& scene, const std::string& expression, const std::string& place,
                const Range& limits = kAnyValue);

/// Throws at the first fault in the recipe's named fields, used or not.
void check_fields(const SceneInputs& scene);

}  // namespace strew::field
