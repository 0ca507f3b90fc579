// An expression as it runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "field/source.hpp"
#include "strew/geometry.hpp"

namespace strew::field {

// The few operations from which all of an expression's functions are made. Each runs over columns,
// and over ranges, from which come the ceilings of rules and the reach of distances.

enum class Op : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,  ///< 0 where the divisor is.
  min,
  max,
  less,  ///< 1 or 0.
  ramp,  ///< (x, from, to): 0 at `from`, 1 at `to`; x >= from where they are equal.
  mix,   ///< (a, b, share): exactly a at 0 and below, and b at 1 and above.
  abs,
  floor,
  sqrt,  ///< 0 below zero.
  log,   ///< Of at least 1e-30.
  exp,
  sine,    ///< Of degrees.
  slope,   ///< Of the gradient (x, z), in degrees.
  bearing  ///< Down the gradient (x, z): clockwise from -Z, in [0, 360). 0 if there is none.
};

/// A column, which is a Buffer's data, or one number for every row.
struct Operand {
  const float* column = nullptr;
  float number = 0;
};

using Operands = std::array<Operand, 3>;
using Ranges = std::array<Range, 3>;

/// `out` is a Buffer's data, and may be one of the operands.
void apply(Op op, const Operands& operands, std::size_t count, float* out);

float apply(Op op, float a, float b = 0, float c = 0);

/// Turns NaN and -0 into 0, and holds the values to `bounds`. `out` may be `values`.
void hold(const Operand& values, const Range& bounds, std::size_t count, float* out);

/// Holds every result for operands in these ranges, rounding included.
Range range_of(Op op, const Ranges& operands);

/// If results outside `matters` are all alike, on each side of it: the range of which the same is
/// true for one operand.
Range what_matters(Op op, const Ranges& operands, std::size_t operand, const Range& matters);

// A compiled expression: a list of operations over columns, and the graph that it is built in.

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
  /// Unless it is 0, an earlier node: where that is zero, this one's value makes no difference.
  Value gate = 0;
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
  void find_gates();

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
