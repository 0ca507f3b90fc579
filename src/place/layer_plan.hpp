// A layer, compiled: immutable, and shared by threads and by the layers that refer to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ground/ground.hpp"
#include "place/step.hpp"
#include "strew/error.hpp"
#include "strew/layout.hpp"

namespace strew {

/// Burial of no more than this, in metres, is not seen, and `check` lets it pass.
inline constexpr double kUnseenDepth = 0.02;

/// How a log, a stump or a stone lies across bumps when no key says how it stands. A disc as wide
/// as a log is long would sink far deeper.
struct Lying {
  Region base;         ///< On the model's X and Z.
  double reach = 0;    ///< To the base's furthest corner, in footprints.
  double depth = 0;    ///< At scale 1, the sinking that would bury it.
  bool spans = false;  ///< It is long, so the bumps bear it over the dips between them.

  [[nodiscard]] double depth_at(double scale) const {
    return std::max(depth * scale, kUnseenDepth);
  }
  /// The most by which the ground under it may depart from a plane, from lowest to highest.
  [[nodiscard]] double uneven_at(double scale) const { return (spans ? 5 : 2) * depth_at(scale); }
};

/// A Style with every default filled in.
struct PoseStyle {
  Range scale_x{1, 1}, scale_y{1, 1}, scale_z{1, 1};
  bool uniform_scale = true;
  Range yaw{0, 360};
  double tilt = 0;
  double align = 0;
  bool align_is_measured = false;  ///< The model's shape, and no key, made it above 0.
  /// At scale 1, the sinking that would bury a model that lies. It lowers the default `max_sink`.
  std::optional<double> burying_depth;
  std::optional<Lying> lying;  ///< In a layer that rests, only what spans has one.
  double align_max = 90;
  Range y_offset;
  double footprint = 0;
  bool sink = true;
  std::optional<double> max_sink;

  [[nodiscard]] double largest_footprint() const {
    return footprint * std::max(scale_x.max, scale_z.max);
  }
};

/// Upright, about a model's origin, which it holds.
struct Cylinder {
  double radius = 0, bottom = 0, top = 0;
};

struct AssetPlan {
  std::string name;
  double weight = 1;
  /// An extra column that multiplies the weight, if a step before the choice writes one.
  std::optional<std::size_t> weight_column;
  /// The upright cylinder about the origin that holds the model and the origin.
  double radius = 0, bottom = 0, top = 0;
  Cylinder drawn;  ///< Holds its levels of detail too. Only cluster bounds may depend on it.
  double sway = 0;
  bool may_be_carried = false;  ///< A prefab holds some of its instances off the ground.
  std::optional<Region> base;   ///< On the model's X and Z, if its layer rests.
  std::size_t max_instances = 0;
  double max_radius = 0;
  double crown = 0;  ///< Its radius at scale 1: as given, or else `radius`.
  std::string seed;  ///< Decides which candidates it wins.
};

/// A per-instance attribute, held in consecutive extra columns.
struct AttributePlan {
  AttributeInfo info;
  std::size_t first_column = 0;
  bool intrinsic =
      false;  ///< It is the instance's own, like its scale, so edits and locks keep it.
};

/// What each random number of an instance is for. Recipe version 1 pins the values.
enum class Purpose : std::uint32_t {
  scale_x = 1,
  scale_y,
  scale_z,
  yaw,
  tilt,
  tilt_direction,
  y_offset,
  phase,
  heading
};

constexpr std::uint32_t salt_of(Purpose purpose) {
  return static_cast<std::uint32_t>(purpose) * 0x9E3779B9U;
}

struct LayerPlan {
  std::string name;
  std::uint64_t seed = 0;  ///< The recipe's and the layer's together.
  std::uint64_t fingerprint = 0;
  std::shared_ptr<const Ground> ground;
  bool covers_whole = false;  ///< It grows on every face, so its distances count height too.

  std::vector<AssetPlan> assets;
  std::vector<PoseStyle> styles;  ///< One for each asset.
  std::vector<AttributePlan> attributes;
  std::size_t extra_columns = 0;  ///< How many of Candidates::extra its steps have claimed.
  double largest_footprint = 0;   ///< Of any instance, in metres.
  double largest_size = 1;        ///< Of Candidates::size.

  std::shared_ptr<const CandidateSource> source;
  Steps steps;  ///< In the order of their stages.
  /// What the source and each step read. The surfaces under those that read the ground are named.
  std::vector<StepInputs> inputs;

  /// A candidate stays while rank / factor is at most this.
  float density = 0;

  /// How far a change to the ground or a mask can reach into this layer, in metres.
  double reach = 0;

  [[nodiscard]] Steps steps_in(std::initializer_list<Stage> stages) const;
};

// The recipe that runs. A Recipe also holds what only its file needs: templates, biomes, the names
// of logs and the positions of keys. Rules and fields see none of that, only this view.

struct Layer;
struct Shape;
struct ShapeLibrary;

namespace field {
class TerrainMaps;
}

namespace surface {
class Mesh;
}

/// Checked and loaded. It lasts as long as its scene.
struct SceneInputs {
  std::uint64_t seed;
  const Terrain& terrain;
  const std::map<std::string, Mask>& masks;
  const std::map<std::string, Shape>& shapes;
  const std::map<std::string, std::string>& fields;  ///< Expressions by name.
  const std::vector<Layer>& layers;

  std::shared_ptr<const Ground> ground;  ///< The terrain, or without one the top of every surface.
  Region extent;                         ///< Over which masks are stretched.
  const std::map<std::string, std::shared_ptr<const surface::Mesh>>& surfaces;
  const ShapeLibrary& shape_library;
  SharedRaster flow;  ///< From field::make_flow_raster.
  field::TerrainMaps& terrain_maps;

  /// Where a key such as "layers[1].density" stands, for a message.
  std::function<std::string(std::string_view key_path)> place_of;
  /// The finished plan of a layer. It throws at `place` if there can be none.
  std::function<std::shared_ptr<const LayerPlan>(const std::string& name, const std::string& place)>
      plan_of;
};

}  // namespace strew
