#include <cmath>

#include "field/functions.hpp"

namespace strew::field {
namespace {

template <Op kOp>
Value plain(const Call& call) {
  const std::size_t count = call.arguments.size();
  return call.graph.operation(kOp, call[0], count > 1 ? call[1] : 0, count > 2 ? call[2] : 0);
}

template <Op kOp>
Value folded(const Call& call) {
  Value result = call[0];
  for (const Argument& argument : std::span(call.arguments).subspan(1)) {
    result = call.graph.operation(kOp, result, argument.value);
  }
  return result;
}

Value rising(Graph& graph, Value value, Value limit, Value soft) {
  soft = graph.operation(Op::max, soft, 0);
  return graph.operation(Op::ramp, value, limit, graph.operation(Op::add, limit, soft));
}

Value falling(Graph& graph, Value value, Value limit, Value soft) {
  return rising(graph, graph.operation(Op::subtract, 0, value),
                graph.operation(Op::subtract, 0, limit), soft);
}

Value above(const Call& call) { return rising(call.graph, call[0], call[1], call[2]); }
Value below(const Call& call) { return falling(call.graph, call[0], call[1], call[2]); }

// As in a layer's "slope", an end that the value can never pass has no soft edge.
Value in_band(const Call& call) {
  Graph& graph = call.graph;
  if (graph.bounds(call[1]).min > graph.bounds(call[2]).max) {
    call.refuse(1, "the range runs backwards", "put the smaller number first");
  }
  const Range range = graph.bounds(call[0]);
  const Value low =
      rising(graph, call[0], call[1], graph.bounds(call[1]).max <= range.min ? 0 : call[3]);
  const Value high =
      falling(graph, call[0], call[2], graph.bounds(call[2]).min >= range.max ? 0 : call[3]);
  return graph.operation(Op::min, low, high);
}

Value smooth(const Call& call) {
  Graph& graph = call.graph;
  const Value share = plain<Op::ramp>(call);
  const Value rest =
      graph.operation(Op::subtract, graph.number(3), graph.operation(Op::add, share, share));
  return clamped(graph, graph.operation(Op::multiply, power(graph, share, graph.number(2)), rest),
                 0, 1);
}

Value curve(const Call& call) {
  Graph& graph = call.graph;
  if (call.arguments.size() < 5) {
    call.refuse(call.arguments.size() - 1, "a curve needs two points or more",
                "write them as in curve(height, 100: 1, 400: 0)");
  }
  Value result = call[2];
  for (std::size_t i = 3; i < call.arguments.size(); i += 2) {
    if (graph.bounds(call[i]).max < graph.bounds(call[i - 2]).min) {
      call.refuse(i, "the curve runs backwards here", "list its points from the least value up");
    }
    result = graph.operation(Op::mix, result, call[i + 1],
                             graph.operation(Op::ramp, call[0], call[i - 2], call[i]));
  }
  return result;
}

Value clamp(const Call& call) {
  return call.graph.operation(Op::min, call.graph.operation(Op::max, call[0], call[1]), call[2]);
}

Value choose(const Call& call) { return call.graph.operation(Op::mix, call[2], call[1], call[0]); }
Value cos(const Call& call) { return cosine(call.graph, call[0]); }

}  // namespace

void Call::refuse(std::size_t index, std::string problem, std::string fix) const {
  throw Error(ErrorKind::usage, arguments[index].place, std::move(problem), std::move(fix));
}

Value clamped(Graph& graph, Value value, double least, double most) {
  if (graph.bounds(value).min < least) {
    value = graph.operation(Op::max, value, graph.number(least));
  }
  return graph.bounds(value).max > most ? graph.operation(Op::min, value, graph.number(most))
                                        : value;
}

Value opposite(Graph& graph, Value share) {
  return graph.operation(Op::subtract, graph.number(1), clamped(graph, share, 0, 1));
}

Value power(Graph& graph, Value base, Value exponent) {
  const double times = graph.bounds(exponent).min;
  if (graph.is_number(exponent) && times == std::floor(times) && std::abs(times) <= 16) {
    Value product = times == 0 ? graph.number(1) : base;
    for (int i = 1; i < std::abs(times); ++i) {
      product = graph.operation(Op::multiply, product, base);
    }
    return times < 0 ? graph.operation(Op::divide, graph.number(1), product) : product;
  }
  const Value logarithm = graph.operation(Op::multiply, graph.operation(Op::log, base), exponent);
  return graph.operation(Op::multiply, graph.operation(Op::exp, logarithm),
                         graph.operation(Op::less, 0, base));
}

Value cosine(Graph& graph, Value degrees) {
  return graph.operation(Op::sine, graph.operation(Op::add, degrees, graph.number(90)));
}

std::span<const Function> maths_functions() {
  constexpr Parameter kValue{"value"};
  constexpr Parameter kSoft{.name = "soft", .fallback = 0};
  static const std::vector<Function> functions{
      {"above", {kValue, {"limit"}, kSoft}, above},
      {"below", {kValue, {"limit"}, kSoft}, below},
      {"between", {kValue, {"low"}, {"high"}, kSoft}, in_band},
      {"ramp", {kValue, {"from"}, {"to"}}, plain<Op::ramp>},
      {"smooth", {kValue, {"from"}, {"to"}}, smooth},
      {"curve", {kValue}, curve, Function::Rest::pairs},
      {"mix", {{"a"}, {"b"}, {"share"}}, plain<Op::mix>},
      {"if", {{"test"}, {"then"}, {"else"}}, choose},
      {"clamp", {kValue, {.name = "low", .fallback = 0}, {.name = "high", .fallback = 1}}, clamp},
      {"min", {{"a"}, {"b"}}, folded<Op::min>, Function::Rest::fields},
      {"max", {{"a"}, {"b"}}, folded<Op::max>, Function::Rest::fields},
      {"abs", {kValue}, plain<Op::abs>},
      {"floor", {kValue}, plain<Op::floor>},
      {"sqrt", {kValue}, plain<Op::sqrt>},
      {"log", {kValue}, plain<Op::log>},
      {"exp", {kValue}, plain<Op::exp>},
      {"sin", {{"degrees"}}, plain<Op::sine>},
      {"cos", {{"degrees"}}, cos}};
  return functions;
}

}  // namespace strew::field
