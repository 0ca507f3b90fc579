// A forest as the simulation sees it: its species, the sites where they can root, and its age.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "field/program.hpp"
#include "pattern/pattern.hpp"
#include "place/layer_plan.hpp"

namespace strew::grow {

/// Any history is cut into this many, so that a forest's reach does not grow with its age.
inline constexpr int kGenerations = 12;

/// A tree is a sapling until it has this share of the height that it can reach.
inline constexpr float kSaplingSize = 0.35F;

/// How a species lives. A "growing time" is the years in which a tree in full light gains about two
/// thirds of the height that it still lacks.
struct Ways {
  float lifespan = 0;       ///< Years.
  float pace = 0;           ///< Growing times in a lifespan.
  float seed_distance = 0;  ///< Metres.
  float tolerance = 0;      ///< Of shade, from 0 to 1.
  float accidents = 0;      ///< The hazard, over a lifespan, of dying neither old nor shaded.
  float fire = 0;           ///< A further hazard for saplings, over a growing time.
  float seedlings = 0;      ///< That a full-grown tree gives in a growing time, on open ground.
  float mast = 1;           ///< The share of generations in which it bears seed.
  float patch = 0.5F;       ///< The radius of the patch where a crop falls, over `seed_distance`.
  float founders = 0;       ///< Seedlings on bare ground at the start, in the area of one crown.
  bool planted = false;     ///< It starts on every site at once.
};

struct Species {
  std::string name;  ///< Its layer's.
  std::uint64_t seed = 0;
  Ways ways;
  /// Of a full-grown tree, in metres. The crown and the footprint are radii.
  float height = 0, crown = 0, footprint = 0, diameter = 0;
  float sapling_footprint = 0;  ///< That of its saplings' models, were they as tall as that.
  Steps filters;                ///< Their product is how well a place suits it.
  std::shared_ptr<const LayerPlan> parents;  ///< May be null.

  /// Growing times a year.
  [[nodiscard]] float rate() const { return ways.pace / ways.lifespan; }
  /// How far its shade or its seed falls, in metres.
  [[nodiscard]] double stride() const;
  /// Of the trunk of a tree that has this share of the full height.
  [[nodiscard]] float diameter_at(float size) const;
};

/// How far its parents' shade, seed and trunks reach, in metres. It has some.
double parent_reach(const Species& species);

struct Forest {
  std::string group;
  std::uint64_t seed = 0;
  std::shared_ptr<const Ground> ground;
  Steps grounding;  ///< They stand rows on that ground.
  std::shared_ptr<const Pattern> pattern;
  float site_density = 0;  ///< The pattern's candidates up to this rank are the sites.
  double spacing = 0;      ///< No two sites are nearer.
  std::vector<Species> species;
  std::shared_ptr<const field::Program> age;  ///< The stand's, in years.
  StepInputs inputs;                          ///< What all of those read to judge one site.

  /// How far a tree can act on another in one generation, in metres.
  [[nodiscard]] double stride() const;
  /// How far apart two trunks can touch.
  [[nodiscard]] double trunk_reach() const;
  /// How far one site can bear on another over the whole history.
  [[nodiscard]] double reach() const { return (kGenerations - 1) * stride() + trunk_reach(); }
};

/// The first four are in the order of LifeStage.
enum class Life : std::uint8_t { sapling, mature, old, dead, fallen };

struct Tree {
  std::int64_t x = 0, z = 0;  ///< World units.
  std::uint64_t id = 0;       ///< Its site's.
  std::uint32_t species = 0;
  Life life = Life::mature;
  float size = 1;  ///< Its height over its species' full height.
  float age = 0;   ///< Years; at its death, if it is dead.
};

/// Sets `trees` to those that the forest has in the work's box, in the order of the pattern. They
/// are the same for any box. It overwrites the work's rows.
void simulate(const Forest& forest, Work& work, std::vector<Tree>& trees);

}  // namespace strew::grow
