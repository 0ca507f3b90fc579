// A layer is placed by a source of candidates and a list of steps, each of which reads and writes
// columns. A step that rejects is a rule: it lowers `factor`, to 0 if it rejects outright, and the
// candidates that no longer make their rank are dropped and counted against it.
//
// The runner, world builds, edits, `explain` and `check` know a step only by what it declares.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pattern/candidates.hpp"
#include "strew/terrain.hpp"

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
  /// A raster that is stretched over the terrain and is not one of the recipe's masks.
  struct Image {
    std::string name;  ///< Unique in the scene.
    SharedRaster raster;
    MaskFile file;
  };

  /// Anything else that lies on the map, such as the rows of a file.
  struct Local {
    std::string name;                                    ///< Unique in the scene.
    std::function<std::uint64_t(const Box&)> digest_in;  ///< Of its part in a box, on any thread.
  };

  bool ground = false;         ///< The terrain and the surfaces that the layer grows on.
  bool whole_terrain = false;  ///< It reads all of the heightmap, however far off.
  std::vector<std::string> masks, shapes;
  std::vector<std::string> fields;  ///< The named ones, whose own inputs are listed here too.
  std::vector<std::shared_ptr<const LayerPlan>> layers;  ///< Whose instances it reads.
  std::vector<std::string> rivals;  ///< Layers whose keys it reads, though not their instances.
  double reach = 0;                 ///< How far from a candidate it reads them, in metres.
  std::vector<std::string> surfaces;
  std::vector<Image> images;
  std::vector<Local> locals;
  /// Any part of these may change any candidate.
  std::vector<std::string> whole_shapes, whole_surfaces;
  /// Hashes of whatever else bears on the whole layer and is not in its keys, such as a file.
  std::vector<std::uint64_t> digests;
  /// How much farther than `reach` it reads one of `surfaces` that lies over a candidate.
  double roofed_reach = 0;

  /// Takes in what something else reads from up to `further` metres away. Names may then repeat.
  void add(const StepInputs& other, double further = 0);
};

/// Where a step runs in its layer. The steps of one stage run in the order that they were planned.
enum class Stage {
  ground,     ///< Gives the height and the gradient.
  coverage,   ///< Sets the factor from the layer's coverage and strokes.
  filter,     ///< Judges the place.
  compete,    ///< Judges the place against other layers' liking for it.
  asset,      ///< Chooses the asset and asks for a size.
  scale,      ///< Gives the scale and the footprint.
  clearance,  ///< Keeps footprints clear of surfaces, shapes and instances.
  replace,    ///< Swaps the assets that edits replaced.
  attribute,  ///< Writes the values that layouts carry for each instance.
  lean,       ///< Asks for a lean or a heading.
  rotation,   ///< Gives the rotation.
  seat,       ///< Lowers the base onto the ground. From here `y` is no longer the ground's.
  outline,    ///< As `clearance`, for rectangular bases, which need the rotation.
  offset,     ///< Adds `y_offset`.
  count,      ///< Cuts the layer to its `count`.
  pinned      ///< Applies locks and hand edits.
};

/// What a step does to candidates. Every kind but the first and the last is a rule.
enum class Kind {
  assign,      ///< Only writes columns.
  reject,      ///< Takes those that cannot stand, for a reason that has no kind of its own.
  coverage,    ///< Sets the factor.
  filter,      ///< Multiplies the factor by how well the place suits the layer.
  include,     ///< A filter that keeps footprints inside shapes.
  exclude,     ///< A filter that keeps footprints out of shapes.
  blocker,     ///< Takes those that a surface leaves no room for.
  avoid,       ///< Takes those too near an instance of `inputs.layers`.
  avoid_self,  ///< Takes those too near an earlier candidate of their own layer.
  compete,     ///< Takes those that one of `inputs.rivals` wins.
  make_room,   ///< Takes those that were edited by hand, or are in the way of a pinned instance.
  add          ///< Adds rows.
};

/// The most that steps can add to a box, over the candidates of the layer's own density.
struct DensityBound {
  float gain = 1;                  ///< The most that they set `factor` to.
  bool overrides_filters = false;  ///< They may set `least_factor`.
  std::size_t added = 0;           ///< The most rows that they add.
};

class Step {
 public:
  struct Traits {
    Stage stage;
    Kind kind;
    // Text for reports and messages, on which no result may depend.
    std::string name;    ///< Such as "slope" or "mask forest".
    std::string reason;  ///< Why a rule takes a candidate.
    std::string key;     ///< The key of the layer to change if it takes too many.
    std::string remedy;  ///< What to do then, if it is not to loosen that key.
    StepInputs inputs;
    bool from_crowns = false;  ///< A rule that avoids measures from crowns, not footprints.

    [[nodiscard]] bool rejects() const { return kind != Kind::assign && kind != Kind::add; }
    [[nodiscard]] bool avoids() const { return kind == Kind::avoid || kind == Kind::avoid_self; }
    [[nodiscard]] bool tests_shapes() const {
      return kind == Kind::include || kind == Kind::exclude;
    }
    /// Strokes with `ignore_rules` bypass it, through `least_factor`.
    [[nodiscard]] bool paint_can_override() const { return kind == Kind::filter || tests_shapes(); }
  };

  explicit Step(Traits traits) : traits_(std::move(traits)) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Must be cheap for a box of any size, since it decides how the map is cut into boxes.
  [[nodiscard]] virtual DensityBound density_bound(const Box& /*box*/) const { return {}; }

  /// For a filter: no less than the most that it multiplies `factor` by in the box. It spares
  /// making candidates that cannot stay. `candidates` is how many are at stake.
  [[nodiscard]] virtual float ceiling(const Box& /*box*/, double /*candidates*/,
                                      Scratch& /*scratch*/) const {
    return 1;
  }

  /// For `explain`: the quantity that the rule judges at the first row, in the unit of its key.
  [[nodiscard]] virtual std::optional<double> measure(Work& /*work*/) const { return std::nullopt; }

  /// What it does to a row must not depend on the box, or on the other rows in it.
  virtual void apply(Work& work) const = 0;

 private:
  Traits traits_;
};

using SharedStep = std::shared_ptr<const Step>;

using Steps = std::vector<SharedStep>;

/// The light at a point of a grown stand's floor.
struct Shade {
  /// The tree that takes the most of it.
  struct Caster {
    std::string layer;
    std::uint64_t id = 0;
    std::int64_t x = 0, z = 0;
  };

  float light = 1;  ///< The share that arrives.
  std::optional<Caster> caster;
};

/// Where a layer's candidates come from.
class CandidateSource {
 public:
  /// Text for a source that follows something, and so has a density only in name.
  struct Arranged {
    std::string name;               ///< Such as `along "road"`.
    std::string key;                ///< The key of the layer that asks for it.
    std::string why_empty, remedy;  ///< For a region in which it has no candidate.
  };

  struct Traits {
    std::optional<Arranged> arranged;
    bool keeps_order = false;  ///< Any two candidates come in the same order, whatever the box.
    /// A candidate can move any distance and keep its id, as a row of a file can.
    bool ids_travel = false;
    StepInputs inputs;
  };

  explicit CandidateSource(Traits traits) : traits_(std::move(traits)) {}
  CandidateSource(const CandidateSource&) = delete;
  CandidateSource& operator=(const CandidateSource&) = delete;
  virtual ~CandidateSource() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] const StepInputs& inputs() const { return traits_.inputs; }
  /// As in Pattern.
  [[nodiscard]] virtual double full_density() const = 0;
  /// The square metres in a box that its densities refer to, or an estimate.
  [[nodiscard]] virtual double area_in(const Box& box) const { return box.area(); }
  /// Sets the rows to the candidates in the box whose rank is at most `max_rank`.
  virtual void generate(Work& work, float max_rank) const = 0;
  /// Nothing if ids do not tell, so that the whole layer must be searched.
  [[nodiscard]] virtual std::optional<Home> home_of(std::uint64_t /*id*/,
                                                    const Box& /*extent*/) const {
    return std::nullopt;
  }
  /// For `explain`, if light decides where its candidates are. The position is in world units.
  [[nodiscard]] virtual std::optional<Shade> shade_at(std::int64_t /*x*/, std::int64_t /*z*/,
                                                      Workspace& /*space*/) const {
    return std::nullopt;
  }

 private:
  Traits traits_;
};

}  // namespace strew
