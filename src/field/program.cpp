#include "field/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <set>

#include "math/vector.hpp"

namespace strew::field {
namespace {

struct Columns : std::vector<Buffer<float>> {};
struct NodeRanges : std::vector<Range> {};
struct NeededNodes : std::vector<bool> {};

// The points of a site at which a gate is not zero.
class OpenPoints {
 public:
  // Evaluates a source only at those, if they are few enough, and gives the rest 0.
  void evaluate(const Source& source, const Site& site, Value gate, const float* gates,
                float* out) {
    const Points& all = site.points;
    if (std::exchange(gate_, gate) != gate) {
      list(all, gates);
    }
    if (count_ > all.count / 4 * 3) {
      return source.evaluate(site, out);
    }
    float* values = values_.reserve(count_);
    if (count_ > 0) {
      source.evaluate({{all.box, x_.data(), z_.data(), count_}, site.space}, values);
    }
    std::fill_n(out, all.count, 0.0F);
    for (std::size_t i = 0; i < count_; ++i) {
      out[rows_[i]] = values[i];
    }
  }

  void forget() { gate_ = 0; }

 private:
  void list(const Points& all, const float* gates) {
    std::uint32_t* rows = rows_.reserve(all.count);
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < all.count; ++row) {
      rows[count] = row;
      count += std::bit_cast<std::uint32_t>(gates[row]) << 1U != 0 ? 1 : 0;
    }
    count_ = count;
    std::transform(rows, rows + count, x_.reserve(count), [&](auto row) { return all.x[row]; });
    std::transform(rows, rows + count, z_.reserve(count), [&](auto row) { return all.z[row]; });
  }

  Value gate_ = 0;
  std::size_t count_ = 0;
  Buffer<std::uint32_t> rows_;
  Buffer<std::int32_t> x_, z_;
  Buffer<float> values_;
};

template <class RangeOf>
Ranges ranges_of(const Node& node, const RangeOf& range_of) {
  return {range_of(node.operands[0]), range_of(node.operands[1]), range_of(node.operands[2])};
}

// As floats, which is what the values are.
Range held_to(const Range& range, const Range& limits) {
  return {static_cast<float>(std::clamp(range.min, limits.min, limits.max)),
          static_cast<float>(std::clamp(range.max, limits.min, limits.max))};
}

template <class RangeOf>
void find_ranges(const std::vector<Node>& nodes, NodeRanges& ranges, const RangeOf& of_source) {
  ranges.clear();
  for (const Node& node : nodes) {
    Range range = node.bounds;
    if (node.kind == Node::Kind::source) {
      range = held_to(of_source(*node.source), node.bounds);
    } else if (node.kind == Node::Kind::operation) {
      range = range_of(node.op, ranges_of(node, [&](Value value) { return ranges[value]; }));
    }
    ranges.push_back(range);
  }
}

// The operations over ranges, as in Moore's "Interval Analysis" (1966). Rounding never changes the
// order of two results, so running the real operation at the corners of its operands' ranges gives
// true bounds.

bool holds_zero(const Range& range) { return range.min <= 0 && range.max >= 0; }
bool is_number(const Range& range) { return range.min == range.max; }

// For an operation that only rises or only falls with each of its first two operands.
Range at_corners(Op op, const Ranges& operands) {
  Range all{kHuge, -kHuge};
  for (const double a : {operands[0].min, operands[0].max}) {
    for (const double b : {operands[1].min, operands[1].max}) {
      const double result = apply(op, static_cast<float>(a), static_cast<float>(b),
                                  static_cast<float>(operands[2].min));
      all = hull(all, {result, result});
    }
  }
  return all;
}

// For an approximation, which may wobble in its last digits.
Range loosened(const Range& range) {
  constexpr double kWobble = 1e-5;
  return {static_cast<float>(range.min - kWobble * std::abs(range.min)),
          static_cast<float>(range.max + kWobble * std::abs(range.max))};
}

Range scaled(const Range& range, double factor) {
  return hull(Range{range.min * factor, range.min * factor},
              {range.max * factor, range.max * factor});
}

bool is_open(const Range& range) { return range.min <= -kHuge / 2 || range.max >= kHuge / 2; }

}  // namespace

Program::Program(std::vector<Node> nodes, const Range& limits, StepInputs inputs)
    : nodes_(std::move(nodes)), limits_(limits), inputs_(std::move(inputs)) {
  assign_columns();
  find_gates();
}

// The first factor of a product is a gate for whatever only the second reads.
void Program::find_gates() {
  std::vector<std::optional<std::set<Value>>> gates(nodes_.size());
  gates.back().emplace();
  for (Value value = nodes_.size() - 1; value > 0; --value) {
    Node& node = nodes_[value];
    std::set<Value> own = gates[value].value_or(std::set<Value>());
    own.erase(own.lower_bound(value), own.end());
    node.gate = own.empty() ? 0 : *own.rbegin();
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      std::set<Value> passed = own;
      if (i == 1 && node.op == Op::multiply) {
        passed.insert(node.operands[0]);
      }
      std::optional<std::set<Value>>& shared = gates[node.operands[i]];
      std::erase_if(passed, [&](Value gate) { return shared && !shared->contains(gate); });
      shared = std::move(passed);
    }
  }
}

// A column is used again once its last reader has run, so that few stay in the cache.
void Program::assign_columns() {
  std::vector<std::size_t> readers(nodes_.size());
  for (const Node& node : nodes_) {
    for (const Value operand : node.operands) {
      ++readers[operand];
    }
  }
  std::vector<std::size_t> spare;
  for (Node& node : nodes_) {
    if (node.kind == Node::Kind::number) {
      continue;
    }
    for (const Value operand : node.operands) {
      if (--readers[operand] == 0 && nodes_[operand].kind != Node::Kind::number) {
        spare.push_back(nodes_[operand].column);
      }
    }
    if (spare.empty()) {
      spare.push_back(columns_++);
    }
    node.column = spare.back();
    spare.pop_back();
  }
}

Range Program::limited(const Range& range) const { return held_to(range, limits_); }

Range Program::range_in(const Box& box, double points, Scratch& scratch) const {
  auto& ranges = scratch.get<NodeRanges>();
  find_ranges(nodes_, ranges,
              [&](const Source& source) { return source.range_in(box, points, scratch); });
  return limited(ranges.back());
}

void Program::evaluate(const Site& site, float* out) const {
  // Fewer points cost less than their ranges would.
  constexpr std::size_t kWorthRanges = 512;
  const std::size_t count = site.points.count;
  if (count == 0) {
    return;
  }
  Scratch& scratch = site.space.scratch();
  // A part that has one value over the whole site is a number there, and needs no operands.
  auto& ranges = scratch.get<NodeRanges>();
  if (count >= kWorthRanges) {
    find_ranges(nodes_, ranges, [&](const Source& source) { return source.range_at(site); });
  } else {
    ranges.resize(nodes_.size());
    std::ranges::transform(nodes_, ranges.begin(), &Node::bounds);
  }
  auto& needed = scratch.get<NeededNodes>();
  needed.assign(nodes_.size(), false);
  needed.back() = true;
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    needed[i] = needed[i] && !is_number(ranges[i]);
    for (const Value operand : nodes_[i].operands) {
      needed[operand] = needed[operand] || needed[i];
    }
  }

  auto& columns = scratch.get<Columns>();
  columns.resize(std::max(columns.size(), columns_));
  // The result's column is the caller's.
  const auto column_of = [&](const Node& node) {
    return node.column == nodes_.back().column ? out : columns[node.column].reserve(count);
  };
  const auto operand_of = [&](Value value) {
    return needed[value] ? Operand{column_of(nodes_[value])}
                         : Operand{.number = static_cast<float>(ranges[value].min)};
  };
  auto& open = scratch.get<OpenPoints>();
  open.forget();
  for (Value value = 0; value < nodes_.size(); ++value) {
    const Node& node = nodes_[value];
    if (needed[value] && node.kind == Node::Kind::source) {
      if (needed[node.gate] && !node.source->reads_rows()) {
        open.evaluate(*node.source, site, node.gate, column_of(nodes_[node.gate]), column_of(node));
      } else {
        node.source->evaluate(site, column_of(node));
      }
      hold(operand_of(value), node.bounds, count, column_of(node));
    } else if (needed[value]) {
      const auto& [a, b, c] = node.operands;
      apply(node.op, {operand_of(a), operand_of(b), operand_of(c)}, count, column_of(node));
    }
  }
  hold(operand_of(nodes_.size() - 1), limits_, count, out);
}

Value Graph::number(double value) {
  const float held = static_cast<float>(std::clamp(value, kAnyValue.min, kAnyValue.max)) + 0.0F;
  const auto [entry, fresh] = numbers_.emplace(held, nodes_.size());
  if (fresh) {
    nodes_.push_back({.bounds = {held, held}});
  }
  return entry->second;
}

Value Graph::operation(Op op, Value a, Value b, Value c) {
  const Range range = range_of(op, {bounds(a), bounds(b), bounds(c)});
  if (range.min == range.max) {
    return number(range.min);
  }
  const auto [entry, fresh] = operations_.emplace(std::tuple(op, a, b, c), nodes_.size());
  if (fresh) {
    nodes_.push_back(
        {.kind = Node::Kind::operation, .op = op, .operands = {a, b, c}, .bounds = range});
  }
  return entry->second;
}

Value Graph::source(const std::string& key, const Range& bounds, MakeSource make) {
  const auto [entry, fresh] = sources_.emplace(key, nodes_.size());
  if (fresh) {
    nodes_.push_back({.kind = Node::Kind::source, .bounds = held_to(bounds, kAnyValue)});
    makers_.emplace(entry->second, std::move(make));
  }
  return entry->second;
}

Value Graph::source(const std::string& key, const SharedSource& made) {
  return source(key, made->bounds(), [made](const Range& /*matters*/) { return made; });
}

Program Graph::finish(Value result, const Range& limits, std::vector<std::string> fields) const {
  // From the result back: a node that nothing reads gets no range.
  std::vector<std::optional<Range>> matters(result + 1);
  matters[0] = kAnyValue;
  matters[result] = limits;
  for (Value value = result; value > 0; --value) {
    const Node& node = nodes_[value];
    for (std::size_t i = 0; i < 3 && matters[value] && node.kind == Node::Kind::operation; ++i) {
      const Ranges operands = ranges_of(node, [&](Value operand) { return bounds(operand); });
      const Range own = what_matters(node.op, operands, i, *matters[value]);
      const Range others = matters[node.operands[i]].value_or(own);
      matters[node.operands[i]] = {std::min(own.min, others.min), std::max(own.max, others.max)};
    }
  }

  std::vector<Node> kept;
  std::vector<Value> renumbered(matters.size());
  StepInputs inputs{.fields = std::move(fields)};
  for (Value value = 0; value <= result; ++value) {
    if (!matters[value]) {
      continue;
    }
    Node node = nodes_[value];
    for (Value& operand : node.operands) {
      operand = renumbered[operand];
    }
    if (node.kind == Node::Kind::source) {
      node.source = makers_.at(value)(*matters[value]);
      node.bounds = held_to(node.source->bounds(), node.bounds);
      inputs.add(node.source->inputs());
    } else if (node.kind == Node::Kind::operation) {
      node.bounds = range_of(node.op, ranges_of(node, [&](Value one) { return kept[one].bounds; }));
    }
    renumbered[value] = kept.size();
    kept.push_back(std::move(node));
  }
  return {std::move(kept), limits, std::move(inputs)};
}

Range range_of(Op op, const Ranges& operands) {
  const auto& [a, b, c] = operands;
  if (is_number(a) && is_number(b) && is_number(c)) {
    return at_corners(op, operands);
  }
  switch (op) {
    case Op::divide:
      return holds_zero(b) ? kAnyValue : at_corners(op, operands);
    case Op::ramp:
      return is_number(b) && is_number(c) ? at_corners(op, operands) : Range{0, 1};
    case Op::mix:
      return c.max <= 0 ? a : c.min >= 1 ? b : hull(a, b);
    case Op::abs:
      return holds_zero(a) ? Range{0, std::max(-a.min, a.max)} : at_corners(op, operands);
    case Op::log:
    case Op::exp:
      return loosened(at_corners(op, operands));
    case Op::sine:
      return {-1, 1};
    case Op::slope:
      return {0, 90};
    case Op::bearing:
      return {0, 360};
    default:
      return at_corners(op, operands);
  }
}

Range what_matters(Op op, const Ranges& operands, std::size_t operand, const Range& matters) {
  const Range& other = operands[operand == 0 ? 1 : 0];
  const bool scales = is_number(other) && other.min != 0 && !is_open(matters);
  switch (op) {
    case Op::add:
      return {matters.min - other.max, matters.max - other.min};
    case Op::subtract:
      return operand == 0 ? Range{matters.min + other.min, matters.max + other.max}
                          : Range{other.min - matters.max, other.max - matters.min};
    case Op::multiply:
      return scales ? scaled(matters, 1 / other.min) : kAnyValue;
    case Op::divide:
      return scales && operand == 0 ? scaled(matters, other.min) : kAnyValue;
    case Op::min:
      return {std::min(matters.min, other.max), std::min(matters.max, other.max)};
    case Op::max:
      return {std::max(matters.min, other.min), std::max(matters.max, other.min)};
    case Op::less:
      return other;
    case Op::ramp:
      return operand == 0 ? hull(operands[1], operands[2]) : kAnyValue;
    case Op::mix:
      return operand == 2 ? Range{0, 1} : kAnyValue;
    case Op::abs:
      return {-std::abs(matters.max), std::abs(matters.max)};
    default:
      return kAnyValue;
  }
}

}  // namespace strew::field
