// Why a place is as it is, and what is wrong with a layout. docs/checking.md gives the rules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/scatter.hpp"

namespace strew {

/// An instance, or a candidate for one.
struct Subject {
  std::string layer;
  std::string asset;  ///< Empty for a candidate that was taken before it had one.
  std::uint64_t id = 0;
  Point position;
};

struct RuleValue {
  std::string rule, reason;        ///< As in RuleReport.
  double value = 1;                ///< What it multiplies the density by.
  double density_left = 0;         ///< A square metre, after this rule and those before it.
  std::optional<double> measured;  ///< The slope in degrees, or the height, that it tested.
  std::optional<Subject> blocker;  ///< What is in the way, where that is one instance.
  std::string shape;               ///< The same, where it is one of the recipe's shapes.
};

struct CandidateFate {
  Subject candidate;
  double distance = 0;       ///< From the point, on the map.
  std::string rule, reason;  ///< What took it; both are empty if it stands.
  std::optional<Subject> blocker;
  std::string shape;  ///< As in RuleValue.
};

struct LayerExplanation {
  std::string name;
  /// Such as `along "road"` or `around "rocks"`, for a layer whose candidates are not spread over
  /// the map. Its densities are then the share that stays of the candidates that it asks for.
  std::string arranged;
  double density_asked = 0, density_left = 0;  ///< A square metre.
  /// In the order that they run. Where there is no ground, none follows the rule that says so.
  std::vector<RuleValue> rules;
  std::vector<CandidateFate> nearest;  ///< The nearest first.
};

struct Explanation {
  MapPoint at;
  std::optional<GroundPoint> ground;
  double slope = 0;  ///< In degrees, if there is ground.
  std::vector<LayerExplanation> layers;
};

struct ExplainOptions {
  std::vector<std::string> layers;  ///< All when empty.
  std::size_t nearest = 5;          ///< How many candidates to list for each layer.
};

/// A rule that depends on an instance's asset, size or luck gives its mean over many.
/// Throws a usage error for a point that is off the terrain.
Explanation explain(const Scene& scene, MapPoint at, const ExplainOptions& options = {});

enum class Fault { floating, buried, overlapping, excluded, orphaned, over_budget, conflict };

inline constexpr std::array kFaults{Fault::floating, Fault::buried,   Fault::overlapping,
                                    Fault::excluded, Fault::orphaned, Fault::over_budget,
                                    Fault::conflict};

/// The enumerator's own name.
std::string_view name_of(Fault fault);

struct AssetCost {
  std::string layer, asset;
  std::uint64_t instances = 0, triangles = 0, calls = 0;
};

/// What one view draws, with levels of detail and culling applied.
struct ViewCost {
  Point eye;
  Point forward;  ///< A unit vector.
  std::uint64_t instances = 0, triangles = 0, calls = 0;
  std::vector<AssetCost> assets;  ///< Those with the most triangles first.
};

struct Finding {
  Fault fault = Fault::floating;
  std::string problem;  ///< One clause.
  /// Metres past what is allowed, or for a budget, instances, triangles or calls past it; else 0.
  double excess = 0;
  std::optional<Subject> instance;
  std::optional<Subject> other;  ///< What it overlaps.
  std::optional<Region> area;    ///< That is over budget.
  std::string edit;              ///< Where an orphaned or conflicting edit stands in the log.
  std::optional<ViewCost> view;  ///< That is over budget.
};

/// Where a camera goes, and what it may draw. It turns all the way round at each stop.
struct WalkOptions {
  /// Metres between stops. When absent, about 1,000 cover the map, and more follow near the worst.
  std::optional<double> step;
  std::vector<MapPoint> path;  ///< A line to follow. When empty, the stops are a grid.
  double eye_height = 1.7;     ///< Over the ground.
  double field_of_view = 60;   ///< From the bottom of the picture to its top, in degrees.
  double aspect = 16.0 / 9;
  double far_plane = 1e5;
  std::optional<std::uint64_t> triangle_budget, call_budget;
};

struct WalkReport {
  std::uint64_t stops = 0, views = 0;
  ViewCost most_triangles, most_calls;
};

struct CheckOptions {
  std::vector<Fault> skip;
  std::vector<std::string> layers;  ///< The layout's layers to check; all when empty.
  std::optional<Region> region;     ///< Instances outside it are passed over.
  /// The recipe's layer whose rules hold for the layout's layers that the recipe lacks.
  std::string as_layer;
  double tolerance = 0.02;  ///< Metres by which an instance may float, sink or overlap.
  bool strict = false;      ///< Judges instances that were edited by hand or locked, too.
  /// The most in any one square of a grid, `budget_cell` metres wide, through world zero.
  std::optional<std::uint64_t> instance_budget, triangle_budget;
  double budget_cell = 100;
  std::size_t list = 20;  ///< The most findings to list of each fault.
  Control control;
  std::optional<WalkOptions> walk;
};

struct CheckReport {
  std::uint64_t instances = 0;  ///< That were checked.
  std::uint64_t by_hand = 0;    ///< Those of them that an edit or a lock excuses.
  /// By Fault, and never capped. An instance counts once for each fault that it has.
  std::array<std::uint64_t, kFaults.size()> counts{};
  std::vector<Finding> findings;  ///< By fault, and the worst first.
  Warnings warnings;              ///< Of what could not be checked.
  std::optional<WalkReport> walk;

  [[nodiscard]] std::uint64_t count(Fault fault) const {
    return counts[static_cast<std::size_t>(fault)];
  }
  [[nodiscard]] std::uint64_t total() const;
};

/// Checks any layout against the scene's ground, rules and edits. Layers and assets match by name.
CheckReport check(const Scene& scene, const Layout& layout, const CheckOptions& options = {});

/// Checks the scene's own result, a piece of the map at a time. With no `layers` and no `region`,
/// it passes over layers marked `runtime`.
CheckReport check(const Scene& scene, const CheckOptions& options = {});

}  // namespace strew
