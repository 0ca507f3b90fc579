// From an expression's text to a Program.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "field/program.hpp"
#include "place/layer_plan.hpp"
#include "recipe/describe.hpp"

namespace strew::field {

// The words of an expression, and where each stands.

struct Token {
  enum class Kind { end, number, word, quoted, sign };

  Kind kind = Kind::end;
  std::string_view text;  ///< Without its quotes.
  std::size_t offset = 0;
  double number = 0;

  /// Whether it is this sign or bare word.
  [[nodiscard]] bool is(std::string_view wanted) const {
    return kind != Kind::quoted && text == wanted;
  }
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted; }
};

class Tokens {
 public:
  /// The text must outlive it. Messages call it `place`.
  Tokens(std::string_view text, std::string place);

  [[nodiscard]] const Token& next() const { return next_; }
  [[nodiscard]] Token after_next() const { return read(end_).first; }
  Token take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view wanted);

  /// "PLACE: column N", counting characters from 1.
  [[nodiscard]] std::string place_of(const Token& token) const;
  [[noreturn]] void refuse(const Token& token, std::string problem, std::string fix) const;
  /// Says that `wanted` belongs where the next token is.
  [[noreturn]] void refuse_next(std::string_view wanted, std::string fix) const;

 private:
  /// The first token from `offset` on, and where it ends.
  [[nodiscard]] std::pair<Token, std::size_t> read(std::size_t offset) const;

  std::string_view text_;
  std::string place_;
  Token next_;
  std::size_t end_ = 0;
};

// From an expression's text, or from calls that build its graph, to a Program.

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

// The functions that an expression can call.

struct Parameter {
  enum class Kind {
    field,    ///< Any expression.
    setting,  ///< One that comes to a number.
    whole,    ///< A setting without a fraction.
    name,     ///< Of a mask, a shape or a layer.
    names     ///< One name, or several in square brackets. It may be left out.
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
  std::vector<std::string> names;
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

/// How to ask for the cover of the asset called `name`; empty if no layer has one.
std::string advice_on_asset(const SceneInputs& scene, const std::string& name);

/// A mask's weights, as a layer's `mask` reads them.
Value mask_weights(Graph& graph, const SceneInputs& scene, const std::string& name);

// Shorthands for building.
Value clamped(Graph& graph, Value value, double least, double most);
Value opposite(Graph& graph, Value share);
Value power(Graph& graph, Value base, Value exponent);
Value cosine(Graph& graph, Value degrees);

}  // namespace strew::field
