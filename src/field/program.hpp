// A compiled expression: a list of operations over columns, and the graph that it is built in.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "field/operators.hpp"
#include "field/source.hpp"

namespace strew::field {

/// The index of a node. Node 0 is the number 0, which stands for the operands that are not used.
using Value = std::uint32_t;

struct Node {
  enum class Kind : std::uint8_t { number, source, operation };

  Kind kind = Kind::number;
  Op op = Op::add;
  std::array<Value, 3> operands{};  ///< Earlier nodes.
  SharedSource source;
  Range bounds;            ///< Both are the value of a number.
  std::size_t column = 0;  ///< Where a Program keeps its values.
};

/// Immutable, and shared by threads.
class Program {
 public:
  /// The last node is the result, which is then held to `limits`.
  Program(std::vector<Node> nodes, const Range& limits, StepInputs inputs);

  [[nodiscard]] const StepInputs& inputs() const { return inputs_; }
  /// Holds every value. An end that nothing limits is near kHuge.
  [[nodiscard]] Range bounds() const { return limited(nodes_.back().bounds); }
  /// Holds every value in the box, in which about `points` will be wanted.
  [[nodiscard]] Range range_in(const Box& box, double points, Scratch& scratch) const;

  /// `out` is a Buffer's data.
  void evaluate(const Site& site, float* out) const;

 private:
  [[nodiscard]] Range limited(const Range& range) const;
  void assign_columns();

  std::vector<Node> nodes_;
  Range limits_;
  StepInputs inputs_;
  std::size_t columns_ = 0;
};

/// Works out numbers at once, and makes each repeated part once.
class Graph {
 public:
  /// Makes a source, given the range outside which its values make no difference.
  using MakeSource = std::function<SharedSource(const Range& matters)>;

  Graph() { number(0); }

  Value number(double value);
  Value operation(Op op, Value a, Value b = 0, Value c = 0);
  /// Sources with the same `key` give the same values.
  Value source(const std::string& key, const Range& bounds, MakeSource make);
  Value source(const std::string& key, const SharedSource& made);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool is_number(Value value) const {
    return nodes_[value].kind == Node::Kind::number;
  }
  [[nodiscard]] const Range& bounds(Value value) const { return nodes_[value].bounds; }

  /// Keeps only what `result` needs. `fields` are the named ones that it was made from.
  [[nodiscard]] Program finish(Value result, const Range& limits,
                               std::vector<std::string> fields) const;

 private:
  std::vector<Node> nodes_;
  std::map<Value, MakeSource> makers_;
  std::map<float, Value> numbers_;
  std::map<std::string, Value> sources_;
  std::map<std::tuple<Op, Value, Value, Value>, Value> operations_;
};

}  // namespace strew::field
