#include "field/program.hpp"

#include <algorithm>
#include <optional>

namespace strew::field {
namespace {

struct Columns : std::vector<Buffer<float>> {};
struct NodeRanges : std::vector<Range> {};

template <class RangeOf>
Ranges ranges_of(const Node& node, const RangeOf& range_of) {
  return {range_of(node.operands[0]), range_of(node.operands[1]), range_of(node.operands[2])};
}

// As floats, which is what the values are.
Range held_to(const Range& range, const Range& limits) {
  return {static_cast<float>(std::clamp(range.min, limits.min, limits.max)),
          static_cast<float>(std::clamp(range.max, limits.min, limits.max))};
}

}  // namespace

Program::Program(std::vector<Node> nodes, const Range& limits, StepInputs inputs)
    : nodes_(std::move(nodes)), limits_(limits), inputs_(std::move(inputs)) {
  assign_columns();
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
  ranges.clear();
  for (const Node& node : nodes_) {
    Range range = node.bounds;
    if (node.kind == Node::Kind::source) {
      range = held_to(node.source->range_in(box, points, scratch), node.bounds);
    } else if (node.kind == Node::Kind::operation) {
      range = range_of(node.op, ranges_of(node, [&](Value value) { return ranges[value]; }));
    }
    ranges.push_back(range);
  }
  return limited(ranges.back());
}

void Program::evaluate(const Site& site, float* out) const {
  const std::size_t count = site.points.count;
  if (count == 0) {
    return;
  }
  auto& columns = site.space.scratch().get<Columns>();
  columns.resize(std::max(columns.size(), columns_));
  // The result's column is the caller's.
  const auto column_of = [&](const Node& node) {
    return node.column == nodes_.back().column ? out : columns[node.column].reserve(count);
  };
  const auto operand_of = [&](const Node& node) {
    return node.kind == Node::Kind::number ? Operand{.number = static_cast<float>(node.bounds.min)}
                                           : Operand{column_of(node)};
  };
  for (const Node& node : nodes_) {
    if (node.kind == Node::Kind::source) {
      node.source->evaluate(site, column_of(node));
      hold(operand_of(node), node.bounds, count, column_of(node));
    } else if (node.kind == Node::Kind::operation) {
      const auto& [a, b, c] = node.operands;
      apply(node.op, {operand_of(nodes_[a]), operand_of(nodes_[b]), operand_of(nodes_[c])}, count,
            column_of(node));
    }
  }
  hold(operand_of(nodes_.back()), limits_, count, out);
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

}  // namespace strew::field
