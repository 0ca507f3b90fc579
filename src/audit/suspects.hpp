// Finds the shape or the layer that a rule gives way to.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "editor/finder.hpp"

namespace strew {

/// An expression can do anything with what it reads. So the layer is planned again without each
/// shape or layer, to see whether the rule then lets more through.
class Suspects {
 public:
  /// One name or none is set.
  struct Culprit {
    std::string shape, layer;
  };

  explicit Suspects(const LayerView& layer) : layer_(layer) {}

  /// For one of the layer's own rules. For `include`, it is the nearest of its shapes.
  Culprit culprit(const Step& rule, const Box& point, Workspace& space);

 private:
  using Absent = std::set<std::pair<std::string, std::string>>;  // Each a shape or a layer.

  [[nodiscard]] std::string nearest_use(bool include, const Box& point, Workspace& space) const;
  const LayerPlan& plan_without(const Absent& absent);
  double value_without(const Absent& absent, const Step& rule, const Box& point, Workspace& space);

  LayerView layer_;
  std::map<Absent, std::shared_ptr<CompiledScene>> trials_;
};

}  // namespace strew
