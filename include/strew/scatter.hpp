// From a recipe to instances. Nothing here touches a file.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/layout.hpp"
#include "strew/recipe.hpp"

namespace strew {

/// How a long call runs. None of it affects results.
struct Control {
  int threads = 0;  ///< 0 uses every core.
  /// Told the share done, from 0 to 1, by one thread at a time. Return false to cancel.
  std::function<bool(double)> progress;
  /// A run estimated to place more than this is refused before it starts.
  double max_instances = 2e9;
};

struct GroundPoint {
  double height = 0;
  Vec3 normal;
};

struct CompiledScene;

/// A checked recipe, ready to run. It never changes, is cheap to copy, and threads can share it.
class Scene {
 public:
  /// Throws if the recipe is wrong. A layer with a `count` costs a few passes over the terrain.
  explicit Scene(Recipe recipe, const Control& control = {});

  [[nodiscard]] const Recipe& recipe() const;
  /// The layers and assets of its layouts; the region holds all that they can grow on.
  [[nodiscard]] const LayoutInfo& info() const;
  /// What looks wrong in the recipe, though it can run.
  [[nodiscard]] const Warnings& warnings() const;
  /// On the heightmap, or without one on the topmost surface. Nothing off it or in a hole.
  [[nodiscard]] std::optional<GroundPoint> ground_at(MapPoint point) const;
  /// The topmost of the heightmap and every surface.
  [[nodiscard]] std::optional<GroundPoint> top_at(MapPoint point) const;

 private:
  friend struct CompiledScene;
  explicit Scene(std::shared_ptr<const CompiledScene> compiled);

  std::shared_ptr<const CompiledScene> compiled_;
};

struct ScatterOptions {
  std::optional<Region> region;     ///< The whole terrain when absent.
  std::vector<std::string> layers;  ///< The layers to give out; all when empty.
  /// Tests candidates even where a rule leaves no ground, so that the report counts them all.
  bool full_report = false;
  Control control;
};

struct RuleReport {
  std::string rule;         ///< Such as "slope", "mask forest" or "avoid rocks".
  std::string reason;       ///< Why it takes a candidate.
  std::uint64_t taken = 0;  ///< Each candidate counts for the first rule that takes it.
};

struct LayerReport {
  std::string name;
  double density_asked = 0;    ///< A square metre; for a `count`, the density that gives it.
  double density_reached = 0;  ///< Instances over the area of the region.
  double density_limit = 0;    ///< The most that the spacing or the grid allows.
  /// Metres beyond a changed height or mask quad within which this layer can change.
  double reach = 0;
  std::uint64_t candidates = 0;
  std::uint64_t instances = 0;
  std::uint64_t clusters = 0;
  std::vector<RuleReport> rules;  ///< In the order that they run.
};

struct Report {
  Region region;  ///< What was asked for, cut to the terrain.
  std::vector<LayerReport> layers;
  Warnings warnings;  ///< Of this run, such as why a layer is empty; see also Scene::warnings.
};

/// Streams the instances to `sink`, in memory that does not grow with their number.
Report scatter(const Scene& scene, Sink& sink, const ScatterOptions& options = {});

/// Streams the instances to a callback, under the contract of Sink::write.
template <std::invocable<const Instances&> OnBatch>
Report scatter(const Scene& scene, OnBatch&& on_batch, const ScatterOptions& options = {}) {
  struct CallbackSink final : Sink {
    explicit CallbackSink(OnBatch& to_call) : call(to_call) {}
    void write(const Instances& batch) override { call(batch); }
    OnBatch& call;
  } sink(on_batch);
  return scatter(scene, sink, options);
}

/// Gathers the instances in memory.
Layout scatter(const Scene& scene, const ScatterOptions& options = {}, Report* report = nullptr);

/// The library's version, such as "0.1.0".
const char* version();

/// The SIMD target in use: "scalar", "sse4", "avx2", "avx512" or "neon". The environment variable
/// STREW_SIMD caps it; an unknown name there is an error.
const char* simd_target();

// A field's values, at points or as an image. docs/fields.md explains the expressions.

struct FieldImageOptions {
  std::optional<Region> region;  ///< The whole terrain when absent.
  /// At least 2. Left at 0, a side follows the other's spacing, or else the heightmap's.
  int columns = 0, rows = 0;
  Control control;
};

/// An expression, compiled against a scene. It never changes, and threads can share it.
/// Its values are those that layers see, and NaN where there is no ground.
class Field {
 public:
  /// A fault is a usage error that names `place` and the column.
  Field(const Scene& scene, const Expression& expression, const std::string& place = "expression");

  /// No value lies outside it. An end that the expression does not limit is infinite.
  [[nodiscard]] Range bounds() const;

  /// One call for many points is much faster than many calls.
  [[nodiscard]] std::vector<float> at(std::span<const MapPoint> points) const;

  /// One channel, laid out like a mask: the first and last samples lie on the region's edges.
  [[nodiscard]] Image image(const FieldImageOptions& options = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace strew
