// A layer as plain data. Members have the names of the JSON keys; docs/recipe.md explains each.
// Lengths are metres and angles are degrees.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "strew/geometry.hpp"
#include "strew/model.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// A shape in a layer's `include` or `exclude`. A name alone converts to one.
struct ShapeUse {
  std::string shape;
  double margin = 0;   ///< The gap that footprints keep from its edge; below 0 they may cross it.
  double falloff = 0;  ///< How far past the margin the density takes to become full.

  ShapeUse() = default;
  ShapeUse(const char* name) : shape(name) {}
  ShapeUse(std::string name, double gap = 0, double soft_edge = 0)
      : shape(std::move(name)), margin(gap), falloff(soft_edge) {}
  friend bool operator==(const ShapeUse&, const ShapeUse&) = default;
};

/// Where the gap between two instances starts.
enum class AvoidFrom { base, crown };

/// One entry of a layer's `avoid`. A gap alone converts to one, and one to its gap.
struct Avoidance {
  double gap = 0;
  std::optional<AvoidFrom> from;  ///< When absent: crowns if both layers give a `crown`.

  Avoidance(double metres = 0, std::optional<AvoidFrom> edge = {}) : gap(metres), from(edge) {}
  operator double() const { return gap; }
};

// What fields can drive in a layer. See docs/fields.md.

/// A value over the ground, such as "forest * below(slope, 30, 5)", or just a field's name.
using Expression = std::string;

/// A colour for each instance, in the attribute "tint": linear red, green and blue.
struct Tint {
  std::vector<std::string> colors;  ///< "#rrggbb" in sRGB, spread evenly from 0 to 1.
  Expression by;                    ///< Where among them an instance lies; at random when empty.
};

struct Lean {
  Expression by;      ///< Degrees.
  Expression toward;  ///< A compass bearing; downhill when empty.
};

/// A layer's keys that take expressions.
struct LayerFields {
  std::vector<Expression> rules;  ///< Each, held to 0 to 1, multiplies the density.
  Expression size;                ///< Multiplies the scale.
  std::optional<Tint> tint;
  std::optional<Lean> lean;
  std::map<std::string, Expression> attributes;
};

// How a layer is arranged against paths, other layers and the ground. See docs/arranging.md.

/// Where the model's +Z points.
enum class Facing { along, inward, outward };

/// Rows of instances beside a shape's centre line or rim.
struct Along {
  std::string shape;
  double interval = 0;
  std::vector<double> offsets{0};  ///< One row each; to the right of the way that the line runs.
  bool from_edge = false;          ///< Offsets start at the edge of a path's width.
  double start = 0;                ///< How far along the line the first stands.
  double stray = 0;                ///< Each is moved at random by up to this.
  Facing facing = Facing::along;
};

/// Companions of each instance of another layer.
struct Around {
  std::string layer;
  std::optional<double> each;       ///< On average, before rules; 4 when absent.
  Range distance{0, 2};             ///< From the edge of the parent's footprint.
  std::vector<std::string> assets;  ///< The parents that have companions; all when empty.
};

/// Gathers a layer into patches, each with its own size and tint.
struct Clumps {
  double spacing = 0;           ///< Between their centres, on average.
  std::optional<Range> radius;  ///< A fifth to half of the spacing when absent.
  double share = 1;             ///< Of the places for a clump that have one.
  double softness = 0.5;        ///< The outer share of the radius over which it thins out.
  Range size{1, 1};             ///< One factor on the scale for a whole clump.
};

/// Layers of one group share a pattern, and each candidate goes to one of them.
struct Compete {
  std::string group;
  Expression suits;      ///< Multiplies what its own rules make of the ground.
  double sharpness = 1;  ///< The power to which that is raised.
};

/// A rectangular base that lies on the ground.
struct Rest {
  double max_uneven = 0.25;      ///< The most by which the ground may rise into the base.
  std::optional<MapPoint> size;  ///< At scale 1, about the origin; the model's own when absent.
};

/// A species' way of life, which gives its other keys their defaults. See docs/growing.md.
enum class Habit { common, pioneer, shade_bearer, plantation, savanna };

/// Layers of one group are species that seed, grow, shade each other and die on the same ground.
struct Grow {
  std::string group;
  Habit habit = Habit::common;
  Expression age;                  ///< The stand's, in years. One layer gives it for its group.
  std::optional<double> lifespan;  ///< Years.
  std::optional<double> growth;    ///< Metres of height a year, when young and in full light.
  std::optional<double> seed_distance;
  std::optional<double> shade_tolerance;  ///< From 0 to 1.
  std::optional<double> diameter;         ///< Of a full-grown trunk.
  std::string parents;                    ///< A layer whose instances are the first to seed it.
  bool fallen = false;  ///< The layer is no species, and takes the group's fallen trees.
};

/// The part of a grown tree's life that an asset shows.
enum class LifeStage { sapling, mature, old, dead };

struct Arrangement {
  std::optional<Along> along;
  std::optional<Around> around;
  std::optional<Clumps> clumps;
  std::optional<Compete> compete;
  std::optional<Rest> rest;
  std::optional<Grow> grow;
};

// What a layer grows on. See docs/surfaces.md.

enum class Cover {
  above,  ///< The topmost hit of a ray from above.
  whole   ///< Every face, walls and overhangs too.
};

enum class ColorChannel { r, g, b, a };

struct VertexColorMask {
  ColorChannel channel = ColorChannel::r;
  bool invert = false;
};

/// What a layer grows on.
struct LayerSurfaces {
  std::vector<std::string> on;  ///< When empty: the terrain if it can serve, else every surface.
  std::map<std::string, double> blocked_by;  ///< The headroom needed under each named surface.
  std::optional<Range> trace;                ///< The world heights within which ground counts.
  Cover cover = Cover::above;
  std::optional<Range> facing;              ///< The angle from straight up to the face's normal.
  std::map<std::string, double> materials;  ///< Weights by name; any other material weighs 0.
  std::optional<VertexColorMask> vertex_color;
};

// Assets and layers.

/// A coarser mesh for an asset. It moves as the asset's model does, and takes its wind.
struct Lod {
  std::string mesh;                  ///< A file or "builtin:NAME"; the asset's own when empty.
  NodeNames node;                    ///< As an asset's.
  SharedModel model;                 ///< Filled by strew::io or by the caller; built-ins need none.
  double distance = 0;               ///< From the camera, at which it takes over.
  std::optional<double> unit_scale;  ///< When absent: what makes it as large as the asset.
  std::optional<UpAxis> up;          ///< When absent: the asset's, if that gives it the same shape.
};

/// Where the levels of an asset that lists none come from. See docs/far-field.md.
enum class LodSource {
  file,       ///< Those that its file has.
  automatic,  ///< strew::io makes them. "auto" in a recipe.
  none
};

/// The last of the levels that Strew makes.
enum class ImpostorKind {
  octahedral,  ///< An atlas of views, and crossed cards for hosts that lack its shader.
  cards,
  none
};

/// The options of `strew bake wind`. What is empty has its default.
struct WindSettings {
  std::string preset, into, pivot_space;
  std::optional<int> uv;
  std::vector<std::string> pivots, wood, leaves;
  bool occlusion = false, force = false;
  friend bool operator==(const WindSettings&, const WindSettings&) = default;
};

/// A bool converts to one, and one to a bool.
struct AssetWind {
  bool enabled = false;
  WindSettings settings;  ///< With none, a bake that the model already has is kept.

  AssetWind(bool on = false) : enabled(on) {}
  explicit operator bool() const { return enabled; }
  friend bool operator==(const AssetWind&, const AssetWind&) = default;
};

/// A range that may have a soft edge, which lies inside it.
struct Band {
  Range range;
  double falloff = 0;
};

/// One random factor for all three axes, or one for each.
struct Scale {
  Range x{1, 1}, y{1, 1}, z{1, 1};
  bool uniform = true;  ///< `x` serves all three.
};

struct ClusterLimits {
  std::optional<std::int64_t> max_instances;  ///< 4096 when absent.
  std::optional<double> max_radius;  ///< Bounds origins; when absent, grows to hold about 256.
};

/// A shape, or whether to have the one that suits.
struct Collision {
  Collision(bool solid = false) : shape(solid ? CollisionShape::automatic : CollisionShape::none) {}
  Collision(CollisionShape chosen) : shape(chosen) {}
  explicit operator bool() const { return shape != CollisionShape::none; }
  friend bool operator==(const Collision&, const Collision&) = default;

  CollisionShape shape;
};

/// How instances stand and are drawn. What an asset leaves unset comes from its layer.
struct Style {
  std::optional<Scale> scale;       ///< 1.
  std::optional<Range> yaw;         ///< 0 to 360.
  std::optional<double> tilt;       ///< 0.
  std::optional<double> align;      ///< 1 if only `align_max` is given; else by the model.
  std::optional<double> align_max;  ///< No cap.
  std::optional<Range> y_offset;    ///< 0.
  std::optional<double> footprint;  ///< Measured from the model.
  std::optional<double> crown;      ///< Likewise.
  std::optional<bool> sink;         ///< True.
  std::optional<double> max_sink;   ///< Half the height or the footprint, whichever is more.
  ClusterLimits cluster;
  std::optional<Range> cull;               ///< Fade from, gone at; never when absent.
  std::optional<int> lightmap_resolution;  ///< Texels along an instance's tile; no light map.
  std::optional<int> lightmap_max_atlas;   ///< 4096.
  std::optional<Collision> collision;      ///< The shape in the model's file, if any.
  std::optional<bool> shadows;             ///< True.
  std::optional<LodSource> lods;           ///< The file's.
  std::optional<double> lod_error;         ///< Pixels; 1.
  std::optional<ImpostorKind> impostor;    ///< Octahedral.
  std::optional<int> impostor_size;        ///< Texels along the atlas; by the model's size.
};

/// For some members of a prefab. What is absent is the prefab's own.
struct MemberSettings {
  double chance = 1;  ///< The share of groups that have it.
  double jitter = 0;  ///< It is moved at random by up to this.
  Range yaw;          ///< A random turn from the way that it stands.
  std::string on;     ///< The node that carries it, or "ground"; found from the file when empty.
  std::optional<double> align;
  std::optional<Range> cull;
  std::optional<Collision> collision;
  std::optional<bool> shadows;
  std::optional<AssetWind> wind;
  EngineAssets engine;
};

struct Asset {
  std::string mesh;   ///< A file relative to the recipe, or "builtin:NAME".
  NodeNames node;     ///< Takes these nodes of the file, without the first's horizontal offset.
  std::string name;   ///< When empty: the first node, else the file's stem.
  SharedModel model;  ///< Filled by strew::io or by the caller; built-ins need none.
  double weight = 1;
  Expression suits;  ///< Multiplies the weight from place to place.
  // Each of these four is decided from the model when absent. See docs/models.md.
  std::optional<double> unit_scale;  ///< Metres in one of the model's units.
  std::optional<UpAxis> up;
  std::optional<bool> recentre;  ///< Moves the middle of the model's base over its origin.
  std::optional<bool> rebase;    ///< Moves the model so that its lowest point is at its origin.
  AssetWind wind;  ///< strew::io bakes wind into the model; instances then carry a "phase".
  Style style;
  std::vector<Lod> lods;  ///< Nearest first. When empty: as Style::lods says.
  EngineAssets engine;
  bool assembly = false;  ///< The file is a prefab, whose members strew::io makes a layer of.
  std::map<std::string, MemberSettings> members;  ///< By the name of a node or a mesh.
  // For strew::io, which decides each from the file when it is absent.
  std::optional<bool> variants;       ///< Each plant in the file becomes an asset of its own.
  std::optional<bool> vertex_colors;  ///< COLOR_0 is a tint, and not a game's wind data.
  std::optional<std::string> seed;    ///< The name when absent.
  std::optional<LifeStage> stage;     ///< In a layer that grows; any living one when absent.
};

/// Horizontal directions stretched over the terrain like a mask, each stored as 0.5 * d + 0.5.
struct LayerDirection {
  std::string image;        ///< Where strew::io finds the two rasters.
  SharedRaster red, green;  ///< Along +X and along +Z.
  double lean = 72;         ///< For a direction of length 1.
  bool yaw = false;         ///< Turns instances to face along it; `yaw` then defaults to 0.
};

// Instances that exist already. See docs/existing.md.

/// Why a row of a file cannot be used as it is.
enum class RowFault { outside, unknown, invalid, repeated, mirrored };

/// A file with a row for each instance.
struct From {
  std::string file;
  std::map<std::string, std::string> columns;  ///< The file's own name for each of ours.
  std::map<std::string, std::string> assets;   ///< The asset for each value of the asset column.
  std::map<std::string, std::vector<std::string>> where;  ///< As a shape's.
  std::map<std::string, std::string> attributes;          ///< The column of each.
  std::optional<Space> space;
  std::optional<Coordinates> coordinates;
  std::string crs;
  std::optional<double> unit_scale, height_scale;  ///< Metres in a unit of positions, and heights.
  std::optional<bool> decimal_comma;
  std::vector<RowFault> allow;  ///< These neither stop a run nor warn.
};

/// A map of heights above the ground, with a tree at the top of each crown.
struct Canopy {
  MaskFile file;
  std::optional<double> height_scale;  ///< Metres in a stored unit.
  double min_height = 2;
  std::optional<double> max_height;
  /// A top at a height h is the highest point within radius + h * radius_per_height.
  double radius = 1, radius_per_height = 0.08;
};

class InstanceTable;
struct Prefabs;

enum class Placement { poisson, grid };

struct Layer {
  std::string name;
  std::string inherit;              ///< A template, which strew::io applies as it reads a recipe.
  std::optional<std::string> seed;  ///< The name when absent. A JSON number is its decimal text.
  std::vector<Asset> assets;
  std::optional<Placement> placement;  ///< When absent: grid if there is a `grid_size`.
  std::optional<double> density;       ///< Instances a square metre of map; full when absent.
  std::optional<std::int64_t> count;
  std::optional<double> coverage;  ///< Multiplies the density until strokes change it; 1.
  std::optional<double> spacing;
  std::optional<double> grid_size;
  std::optional<double> jitter;  ///< 1 when absent.
  std::optional<Band> slope;
  std::optional<Band> height;
  std::string mask;
  std::vector<ShapeUse> include, exclude;
  std::map<std::string, Avoidance> avoid;  ///< How far to keep from each named layer.
  std::optional<LayerDirection> direction;
  LayerSurfaces surfaces;
  LayerFields fields;
  Arrangement arrangement;
  Style style;
  bool runtime = false;   ///< Left out of builds: a game asks for its cells.
  bool gameplay = false;  ///< No quality setting thins it.
  bool output = true;     ///< If not, it counts for other layers but is not written.
  std::optional<From> from;
  std::optional<Canopy> canopy;
  // Filled by strew::io.
  std::shared_ptr<const InstanceTable> instances;  ///< Of `from` or `canopy`.
  std::shared_ptr<const Prefabs> prefabs;  ///< In a layer of groups, and that of their members.
};

}  // namespace strew
