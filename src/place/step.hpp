// A layer is placed by a source of candidates and a list of steps, each of which reads and writes
// columns. A step that rejects is a rule: it lowers `factor`, to 0 if it rejects outright, and the
// candidates that no longer make their rank are dropped and counted against it.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pattern/candidates.hpp"

namespace strew {

struct LayerPlan;
class Workspace;

/// One layer in one box, on one thread.
struct Work {
  const LayerPlan& layer;
  Box box;
  Candidates& rows;
  Workspace& space;
  Scratch& scratch;

  [[nodiscard]] Points points() const { return rows.points(box); }
};

/// What a step reads, so that a change can be traced to the layers and places that it reaches.
struct StepInputs {
  bool ground = false;
  bool whole_terrain = false;  ///< It reads all of the ground, however far off.
  std::vector<std::string> masks, shapes;
  std::vector<std::string> fields;  ///< The named ones, whose own inputs are listed here too.
  std::vector<std::shared_ptr<const LayerPlan>> layers;
  std::vector<std::string> rivals;  ///< Layers whose keys it reads, though not their instances.
  double reach = 0;                 ///< How far from a candidate it reads them, in metres.
  /// `ground` covers those that the layer grows on, but a step may name them too.
  std::vector<std::string> surfaces;

  /// Takes in what something else reads from up to `further` metres away. Names may then repeat.
  void add(const StepInputs& other, double further = 0) {
    ground = ground || other.ground;
    whole_terrain = whole_terrain || other.whole_terrain;
    masks.insert(masks.end(), other.masks.begin(), other.masks.end());
    shapes.insert(shapes.end(), other.shapes.begin(), other.shapes.end());
    fields.insert(fields.end(), other.fields.begin(), other.fields.end());
    surfaces.insert(surfaces.end(), other.surfaces.begin(), other.surfaces.end());
    layers.insert(layers.end(), other.layers.begin(), other.layers.end());
    rivals.insert(rivals.end(), other.rivals.begin(), other.rivals.end());
    reach = std::max(reach, other.reach + further);
  }
};

/// What a step could do in a box that goes beyond thinning it.
struct Outlook {
  float gain = 1;                  ///< The most that it sets `factor` to.
  bool overrides_filters = false;  ///< It may set `least_factor`.
  std::size_t added = 0;           ///< The most rows that it adds.
};

class Step {
 public:
  struct Traits {
    std::string name;     ///< Such as "slope" or "mask forest".
    std::string reason;   ///< Why it takes a candidate; empty unless it is a rule.
    std::string key;      ///< The key of the layer to change if it takes too many.
    bool filter = false;  ///< A matter of taste, which `least_factor` overrides.
    StepInputs inputs;
  };

  explicit Step(Traits traits) : traits_(std::move(traits)) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Must be cheap for a box of any size, since it decides how the map is cut into boxes.
  [[nodiscard]] virtual Outlook outlook(const Box& /*box*/) const { return {}; }

  /// For a filter: no less than the most that it multiplies `factor` by in the box. It spares
  /// making candidates that cannot stay. `candidates` is how many are at stake.
  [[nodiscard]] virtual float ceiling(const Box& /*box*/, double /*candidates*/,
                                      Scratch& /*scratch*/) const {
    return 1;
  }

  /// What it does to a row must not depend on the box, or on the other rows in it.
  virtual void apply(Work& work) const = 0;

 private:
  Traits traits_;
};

using SharedStep = std::shared_ptr<const Step>;

/// Where a layer's candidates come from.
class Source {
 public:
  explicit Source(StepInputs inputs = {}) : inputs_(std::move(inputs)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] const StepInputs& inputs() const { return inputs_; }
  /// As in Pattern.
  [[nodiscard]] virtual double full_density() const = 0;
  /// The square metres in a box that its densities refer to, or an estimate.
  [[nodiscard]] virtual double area_in(const Box& box) const { return box.area(); }
  virtual void generate(Work& work, float max_rank) const = 0;
  /// Nothing if ids do not tell, so that the whole layer must be searched.
  [[nodiscard]] virtual std::optional<Home> home_of(std::uint64_t /*id*/,
                                                    const Box& /*extent*/) const {
    return std::nullopt;
  }

 private:
  StepInputs inputs_;
};

}  // namespace strew
