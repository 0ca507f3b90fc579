// From an expression's text to a Program.
#include "field/compile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/from_chars.hpp"
#include "base/names.hpp"
#include "field/source.hpp"
#include "strew/error.hpp"
#include "strew/layer.hpp"

namespace strew::field {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

bool starts_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

}  // namespace

Tokens::Tokens(std::string_view text, std::string place) : text_(text), place_(std::move(place)) {
  take();
}

Token Tokens::take() {
  const Token taken = next_;
  std::tie(next_, end_) = read(end_);
  return taken;
}

bool Tokens::accept(std::string_view wanted) {
  const bool found = next_.is(wanted);
  if (found) {
    take();
  }
  return found;
}

std::pair<Token, std::size_t> Tokens::read(std::size_t offset) const {
  offset = std::min(text_.find_first_not_of(" \t\r\n", offset), text_.size());
  const std::string_view rest = text_.substr(offset);
  Token token{.offset = offset};
  std::size_t length = 0;
  if (rest.empty()) {
    return {token, offset};
  }
  if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
    const auto [end, fault] =
        number_from_chars(rest.data(), rest.data() + rest.size(), token.number);
    if (fault != std::errc{} || token.number > kHuge) {
      refuse(token, "the number is out of range", "keep it from 1e-30 to 1e30");
    }
    token.kind = Token::Kind::number;
    length = end - rest.data();
  } else if (is_in_word(rest[0])) {
    token.kind = Token::Kind::word;
    length = std::find_if_not(rest.begin(), rest.end(), is_in_word) - rest.begin();
  } else if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t close = rest.find(rest[0], 1);
    if (close == std::string_view::npos) {
      refuse(token, "the quote is never closed", "close it after the name");
    }
    return {{Token::Kind::quoted, rest.substr(1, close - 1), offset}, offset + close + 1};
  } else {
    token.kind = Token::Kind::sign;
    const auto pairs = {"<=", ">=", "==", "!=", "&&", "||", "**"};
    const auto starts = [&](const char* pair) { return rest.starts_with(pair); };
    length = std::any_of(pairs.begin(), pairs.end(), starts) ? 2 : 1;
  }
  token.text = rest.substr(0, length);
  return {token, offset + length};
}

std::string Tokens::place_of(const Token& token) const {
  const std::string_view before = text_.substr(0, token.offset);
  return fmt::format("{}: column {}", place_,
                     std::count_if(before.begin(), before.end(), starts_a_character) + 1);
}

void Tokens::refuse(const Token& token, std::string problem, std::string fix) const {
  throw Error(ErrorKind::usage, place_of(token), std::move(problem), std::move(fix));
}

void Tokens::refuse_next(std::string_view wanted, std::string fix) const {
  refuse(next_,
         next_.kind == Token::Kind::end
             ? fmt::format("the expression ends where {} belongs", wanted)
             : fmt::format("\"{}\" stands where {} belongs", next_.text, wanted),
         std::move(fix));
}

// A recursive-descent parser that builds the graph as it reads. From the loosest binding:
// or, and, not, comparisons, + and -, * and /, a minus sign, ^.
namespace {

constexpr int kDeepest = 100;  // Brackets and named fields inside each other.
constexpr std::size_t kMostNodes = 4096;
constexpr std::size_t kLongestText = 16384;

template <class Visit>
void for_each_function(const Visit& visit) {
  for (const std::span<const Function> functions : {source_functions(), maths_functions()}) {
    std::for_each(functions.begin(), functions.end(), visit);
  }
}

// For the names that shaders and node graphs use, which a spelling check would send astray.
std::string fix_for_unknown_function(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kOurs[] = {
      {"pow", "a ^ b"},
      {"lerp", "mix(a, b, share)"},
      {"saturate", "clamp(value)"},
      {"step", "above(value, limit)"},
      {"smoothstep", "smooth(value, from, to)"},
      {"remap", "mix(a, b, ramp(value, from, to))"},
      {"fit", "mix(a, b, ramp(value, from, to))"},
      {"perlin", "noise(size)"},
      {"fbm", "noise(size)"},
      {"voronoi", "cells(size)"},
      {"worley", "cells(size)"},
      {"rand", "random"}};
  for (const auto& [theirs, ours] : kOurs) {
    if (name == theirs) {
      return fmt::format("write {}", ours);
    }
  }
  std::vector<std::string> known;
  for_each_function([&](const Function& one) { known.emplace_back(one.name); });
  return suggest_name(name, known);
}

const Function* find_function(std::string_view name) {
  const Function* found = nullptr;
  for_each_function([&](const Function& one) { found = one.name == name ? &one : found; });
  return found;
}

// "write ramp(value, from, to)".
std::string how_to_call(const Function& function) {
  std::string list;
  for (const Parameter& parameter : function.parameters) {
    list.append(list.empty() ? "" : ", ").append(parameter.name);
    list += parameter.kind == Parameter::Kind::names ? " = [name, ...]" : "";
    list += parameter.fallback ? fmt::format(" = {:g}", *parameter.fallback) : "";
  }
  if (function.rest != Function::Rest::none) {
    list += function.rest == Function::Rest::pairs ? ", at: result, at: result, ..." : ", ...";
  }
  return fmt::format("write {}({})", function.name, list);
}

}  // namespace

class Parser {
 public:
  Parser(Compiler& compiler, std::string_view text, const std::string& place)
      : all_(compiler), graph_(compiler.graph_), text_(text), tokens_(text, place) {}

  Value whole() {
    const Value value = either();
    if (tokens_.next().is(")")) {
      tokens_.refuse(tokens_.next(), "this bracket was never opened", "remove it");
    }
    if (tokens_.next().kind != Token::Kind::end) {
      tokens_.refuse_next("an operator", "use one of + - * / ^ < <= > >= == != and or");
    }
    return value;
  }

 private:
  Value share(Value value) { return clamped(graph_, value, 0, 1); }

  Value either() {
    Value value = both();
    while (tokens_.accept("or") || tokens_.accept("||")) {
      value = share(graph_.operation(Op::max, value, both()));
    }
    return value;
  }

  Value both() {
    Value value = negation();
    while (tokens_.accept("and") || tokens_.accept("&&")) {
      value = share(graph_.operation(Op::min, value, negation()));
    }
    return value;
  }

  Value negation() {
    int times = 0;
    for (; tokens_.accept("not") || tokens_.accept("!"); ++times) {
    }
    const Value value = comparison();
    return times == 0 ? value : times % 2 == 0 ? share(value) : opposite(graph_, value);
  }

  // a < b < c holds where both comparisons do.
  Value comparison() {
    Value left = sum();
    std::optional<Value> all;
    const auto signs = {"<", ">", "<=", ">=", "==", "!="};
    while (std::any_of(signs.begin(), signs.end(),
                       [&](const char* sign) { return tokens_.next().is(sign); })) {
      const std::string_view sign = tokens_.take().text;
      const Value right = sum();
      const Value one = compare(sign, left, right);
      all = all ? graph_.operation(Op::min, *all, one) : one;
      left = right;
    }
    return all.value_or(left);
  }

  Value compare(std::string_view sign, Value left, Value right) {
    const Value less = graph_.operation(Op::less, left, right);
    const Value more = graph_.operation(Op::less, right, left);
    const Value differs = sign == "<" || sign == ">="   ? less
                          : sign == ">" || sign == "<=" ? more
                                                        : graph_.operation(Op::max, less, more);
    return sign.size() == 1 || sign == "!=" ? differs : opposite(graph_, differs);
  }

  Value sum() {
    Value value = product();
    while (tokens_.next().is("+") || tokens_.next().is("-")) {
      const Op op = tokens_.take().is("+") ? Op::add : Op::subtract;
      value = graph_.operation(op, value, product());
    }
    return value;
  }

  Value product() {
    Value value = factor();
    while (tokens_.next().is("*") || tokens_.next().is("/")) {
      const Op op = tokens_.take().is("*") ? Op::multiply : Op::divide;
      value = graph_.operation(op, value, factor());
    }
    return value;
  }

  // Every way of nesting passes through here.
  Value factor() {
    if (++all_.depth_ > kDeepest || graph_.size() > kMostNodes) {
      tokens_.refuse(tokens_.next(), "the expression is too large, with the fields that it uses",
                     fmt::format("keep to {} operations, nested {} deep", kMostNodes, kDeepest));
    }
    Value value = 0;
    if (tokens_.accept("-")) {
      value = graph_.operation(Op::subtract, 0, factor());
    } else if (tokens_.accept("+")) {
      value = factor();
    } else {
      value = primary();
      if (tokens_.accept("^") || tokens_.accept("**")) {
        value = power(graph_, value, factor());
      }
    }
    --all_.depth_;
    return value;
  }

  Value primary() {
    const Token token = tokens_.next();
    if (token.kind == Token::Kind::number) {
      return graph_.number(tokens_.take().number);
    }
    if (tokens_.accept("(")) {
      const Value value = either();
      close(token, "\")\"", "close the bracket, or add an operator");
      return value;
    }
    if (!token.is_name() || token.is("and") || token.is("or") || token.is("not")) {
      tokens_.refuse_next("a value", token.is("not") ? "put brackets round \"not\" and its value"
                                                     : "give a number, a field or a function");
    }
    tokens_.take();
    return tokens_.next().is("(") ? call(token) : named(token);
  }

  void close(const Token& opening, std::string_view wanted, std::string fix) {
    if (tokens_.next().kind == Token::Kind::end) {
      tokens_.refuse(opening, "this bracket is never closed", "add a \")\"");
    }
    if (!tokens_.accept(")")) {
      tokens_.refuse_next(wanted, std::move(fix));
    }
  }

  // A field hides a mask or a function of its name, except from itself.
  Value named(const Token& token) {
    const std::string name(token.text);
    const SceneInputs& scene = all_.scene_;
    const bool is_mask = scene.masks.contains(name);
    const bool is_function = find_function(name) != nullptr;
    const bool is_own = !all_.in_progress_.empty() && all_.in_progress_.back() == name;
    if (scene.fields.contains(name) && !(is_own && (is_mask || is_function))) {
      refuse_cycle(token);
      return all_.named_field(name);
    }
    if (is_mask) {
      return mask_weights(graph_, all_.scene_, name);
    }
    if (!is_function) {
      tokens_.refuse(token, fmt::format("there is no field or mask named \"{}\"", name),
                     advice_on(token));
    }
    return call(token);
  }

  void refuse_cycle(const Token& token) const {
    auto field = std::find(all_.in_progress_.begin(), all_.in_progress_.end(), token.text);
    std::string cycle;
    for (; field != all_.in_progress_.end(); ++field) {
      cycle += fmt::format("\"{}\" -> ", *field);
    }
    if (!cycle.empty()) {
      tokens_.refuse(
          token, fmt::format("fields refer to each other in a cycle: {}\"{}\"", cycle, token.text),
          "write one of them without the next");
    }
  }

  [[nodiscard]] std::string advice_on(const Token& token) const {
    const SceneInputs& scene = all_.scene_;
    const std::string name(token.text);
    if (scene.shapes.contains(name)) {
      return fmt::format("it is a shape, so write inside({0}) or distance({0})", name);
    }
    if (find_named(scene.layers, name) != nullptr) {
      return fmt::format("it is a layer, so write cover({0}) or nearest({0})", name);
    }
    if (std::string advice = advice_on_asset(scene, name); !advice.empty()) {
      return advice;
    }
    std::vector<std::string> known = names_in(scene.fields);
    for (const auto& mask : scene.masks) {
      known.push_back(mask.first);
    }
    for (const std::string& other : known) {
      if (other.size() > name.size() && text_.substr(token.offset).starts_with(other)) {
        return fmt::format("put the whole name in quotes: '{}'", other);
      }
    }
    for (const Function& function : source_functions()) {
      known.emplace_back(function.name);
    }
    return suggest_name(name, known);
  }

  // The brackets may be left out if nothing need be in them.
  Value call(const Token& token) {
    const Function* function = find_function(token.text);
    if (function == nullptr) {
      tokens_.refuse(token, fmt::format("there is no function \"{}\"", token.text),
                     fix_for_unknown_function(token.text));
    }
    Call call{graph_, all_.scene_, tokens_.place_of(token),
              std::vector<Argument>(function->parameters.size())};
    if (const Token opening = tokens_.next(); tokens_.accept("(") && !tokens_.accept(")")) {
      std::size_t position = 0;
      do {
        read_argument(*function, call, position);
      } while (tokens_.accept(","));
      close(opening, "\",\" or \")\"", how_to_call(*function));
    }
    for (std::size_t i = 0; i < function->parameters.size(); ++i) {
      const Parameter& parameter = function->parameters[i];
      if (!call.arguments[i].place.empty() || parameter.kind == Parameter::Kind::names) {
        continue;
      }
      if (!parameter.fallback) {
        tokens_.refuse(token, fmt::format("{} needs its \"{}\"", function->name, parameter.name),
                       how_to_call(*function));
      }
      call.arguments[i].value = graph_.number(*parameter.fallback);
    }
    return function->build(call);
  }

  void read_argument(const Function& function, Call& call, std::size_t& position) {
    const std::vector<Parameter>& parameters = function.parameters;
    const Token first = tokens_.next();
    if (first.kind == Token::Kind::word && tokens_.after_next().is("=")) {
      const auto named = [&](const Parameter& one) { return one.name == first.text; };
      position = std::find_if(parameters.begin(), parameters.end(), named) - parameters.begin();
      if (position == parameters.size() || !call.arguments[position].place.empty()) {
        tokens_.refuse(
            first,
            fmt::format("{} {} \"{}\"", function.name,
                        position == parameters.size() ? "has no" : "already has its", first.text),
            how_to_call(function));
      }
      tokens_.take();
      tokens_.take();
    }
    if (position < parameters.size() && call.arguments[position].place.empty()) {
      call.arguments[position] = argument(function, parameters[position]);
      ++position;
      return;
    }
    if (function.rest == Function::Rest::none) {
      tokens_.refuse_next("\")\"", how_to_call(function));
    }
    call.arguments.push_back(argument(function, {}));
    if (function.rest == Function::Rest::pairs) {
      if (!tokens_.accept(":")) {
        tokens_.refuse_next("\":\"", how_to_call(function));
      }
      call.arguments.push_back(argument(function, {}));
    }
  }

  std::vector<std::string> names(const Function& function) {
    std::vector<std::string> list;
    const bool several = tokens_.accept("[");
    do {
      if (!tokens_.next().is_name()) {
        tokens_.refuse_next("a name", how_to_call(function));
      }
      list.emplace_back(tokens_.take().text);
    } while (several && tokens_.accept(","));
    if (several && !tokens_.accept("]")) {
      tokens_.refuse_next("\",\" or \"]\"", "put a name with spaces or signs in single quotes");
    }
    return list;
  }

  Argument argument(const Function& function, const Parameter& parameter) {
    const Token first = tokens_.next();
    if (parameter.kind == Parameter::Kind::name) {
      if (!first.is_name()) {
        tokens_.refuse_next(fmt::format("the name of a {}", parameter.name), how_to_call(function));
      }
      return {.name = std::string(tokens_.take().text), .place = tokens_.place_of(first)};
    }
    if (parameter.kind == Parameter::Kind::names) {
      return {.place = tokens_.place_of(first), .names = names(function)};
    }
    const Value value = either();
    const double number = graph_.bounds(value).min;
    const bool whole = parameter.kind == Parameter::Kind::whole;
    if (parameter.kind != Parameter::Kind::field &&
        !(graph_.is_number(value) && parameter.limits.allow(number) &&
          (!whole || number == std::floor(number)))) {
      tokens_.refuse(
          first,
          fmt::format("the \"{}\" of {} cannot {}", parameter.name, function.name,
                      graph_.is_number(value) ? fmt::format("be {:g}", number) : "vary"),
          fmt::format("give a {}number {}", whole ? "whole " : "", parameter.limits.text()));
    }
    return {.value = value, .place = tokens_.place_of(first)};
  }

  Compiler& all_;
  Graph& graph_;
  std::string_view text_;
  Tokens tokens_;
};

Compiler::Compiler(SceneInputs scene, std::shared_ptr<const Ground> ground)
    : scene_(std::move(scene)) {
  if (ground) {
    scene_.ground = std::move(ground);
  }
}

Value Compiler::parse(const std::string& expression, const std::string& place) {
  // A name that stands alone needs no quotes, whatever is in it.
  return scene_.fields.contains(expression)  ? named_field(expression)
         : scene_.masks.contains(expression) ? mask_weights(graph_, scene_, expression)
                                             : parse_text(expression, place);
}

Value Compiler::call(std::string_view name, std::initializer_list<Value> arguments) {
  const Function* function = find_function(name);
  assert(function != nullptr && arguments.size() == function->parameters.size());
  Call made{graph_, scene_};
  for (const Value value : arguments) {
    made.arguments.push_back({.value = value});
  }
  return function->build(made);
}

Program Compiler::finish(Value result, const Range& limits) const {
  return graph_.finish(result, limits, names_in(fields_));
}

Value Compiler::parse_text(std::string_view text, const std::string& place) {
  if (text.size() > kLongestText) {
    throw Error(ErrorKind::usage, place, fmt::format("it is over {} bytes long", kLongestText),
                "split it into named fields");
  }
  return Parser(*this, text, place).whole();
}

Value Compiler::named_field(const std::string& name) {
  if (!fields_.contains(name)) {
    in_progress_.push_back(name);
    const Value value =
        parse_text(scene_.fields.at(name), scene_.place_of(join_keys("fields", name)));
    fields_.emplace(name, value);
    in_progress_.pop_back();
  }
  return fields_.at(name);
}

Program compile(const SceneInputs& scene, const std::string& expression, const std::string& place,
                const Range& limits) {
  Compiler compiler(scene);
  return compiler.finish(compiler.parse(expression, place), limits);
}

void check_fields(const SceneInputs& scene) {
  for (const auto& field : scene.fields) {
    Compiler(scene).parse(field.first, "");
  }
}

}  // namespace strew::field
