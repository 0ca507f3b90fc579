// Wind, rigs, direction brushes, trails and card light, all in memory. Link strew::bake.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strew/error.hpp"
#include "strew/geometry.hpp"
#include "strew/layout.hpp"
#include "strew/model.hpp"
#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

// Finds a plant's parts, bakes the vertex data that moves them, and moves them. See docs/wind.md.

enum class PartKind { trunk, branch, frond, blade, leaf };

std::string_view name_of(PartKind kind);
constexpr bool is_wood(PartKind kind) { return kind <= PartKind::branch; }

inline constexpr int kPlantLevels = 4;

/// Lengths and positions are in the model's space.
struct PlantPart {
  PartKind kind = PartKind::trunk;
  int parent = -1;  ///< An earlier part, or -1 for the ground.
  int level = 0;    ///< How many parts lie between it and the ground.
  Vec3 pivot;       ///< Where it attaches.
  Vec3 tip;
  Vec3 direction;    ///< A unit vector from the pivot to the tip.
  float length = 0;  ///< Along the surface.
  float phase = 0;   ///< A whole number of 255ths. Its low four bits are shared by a whole limb.
  float pivot_sway = 0;
  Vec3 anchor;      ///< The point about which the stems below turn the pivot.
  float lever = 0;  ///< How far its limb's own sway carries the pivot; -1 on a trunk.
};

struct PlantVertex {
  std::uint32_t part = 0;
  float sway = 0;       ///< Distance along the surface: 0 at the ground, 1 at a stem's last tip.
  float flutter = 0;    ///< Rises to 1 at a leaf's tip; 0 on wood.
  float occlusion = 1;  ///< 1 in the open.
};

struct Plant {
  std::vector<PlantPart> parts;
  std::vector<std::vector<PlantVertex>> vertices;  ///< By primitive, then by position.
  Bounds box;                                      ///< Of the finest level of detail.
};

struct PlantOptions {
  /// Materials or nodes whose names hold one of these, in any case, are wood, or are leaves.
  std::vector<std::string> wood, leaves;
  bool occlusion = false;  ///< Cast rays for PlantVertex::occlusion.
  Control control;
};

/// Nodes named like "oak_LOD1" take their values from the finest level, as match_parts gives them.
/// Throws ErrorKind::input for a model that is empty or degenerate.
Plant find_parts(const Model& model, const PlantOptions& options = {});

/// Gives another level of detail the parts of `finest`, and its values at the nearest points.
Plant match_parts(const Model& model, const Model& finest, const Plant& plant,
                  const PlantOptions& options = {});

/// The number after "LOD" in a node's or a file's name, or -1.
int lod_in_name(std::string_view name);

// The vertex data.

enum class WindChannel { sway, flutter, phase, stiffness, limb, occlusion, zero, one };
enum class WindColors { color1, color0, uv_only };

struct WindLayout {
  using Order = std::array<WindChannel, 4>;
  Order color_order{WindChannel::sway, WindChannel::flutter, WindChannel::phase,
                    WindChannel::occlusion};
  Order uv_order = color_order;
  WindColors into = WindColors::color1;
  int uv = 2;  ///< The first UV set: two of channels, four of pivots, then one of texels.
  bool pivot_uvs = true;
  bool pivot_colors = false;   ///< In the next colour set, from 0 to 1 across Plant::box.
  bool pivot_painter = false;  ///< The UV set that addresses pivot_painter_textures.
  bool force = false;          ///< Overwrite attributes that are there.
};

/// "strew", "crysis", "unity-tree" or "unity-grass". Throws for any other name.
WindLayout wind_preset(std::string_view name);
WindLayout wind_layout(const WindSettings& settings);
std::string_view name_of(WindChannel channel);

/// An attribute that a layout fills, and what each component holds, such as "pivot.x".
struct WindSlot {
  std::string attribute;
  std::vector<std::string> holds;
};
std::vector<WindSlot> wind_slots(const WindLayout& layout);

/// Adds the attributes of wind_slots, and neutral ones for any lower set that is missing. Sets
/// Model::sway. Throws ErrorKind::usage, and changes nothing, rather than overwrite an attribute.
void add_wind(Model& model, const Plant& plant, const WindLayout& layout = {});

/// The first attribute that add_wind would overwrite.
std::optional<Message> wind_clash(const Model& model, const WindLayout& layout);

/// One texel for each part, in Unreal's axes and centimetres.
struct PivotPainterTextures {
  Image pivots;  ///< Pivot and parent. Must be stored as half floats.
  Image axes;    ///< Direction and length, for 8 bits.
};
PivotPainterTextures pivot_painter_textures(const Plant& plant, double unit_scale = 1);

// The wind. bindings/shaders/strew_wind.glsl and strew_wind.hlsl do the same sums.

struct Wind {
  Vec3 direction{1, 0, 0};  ///< Where it blows to: a horizontal unit vector.
  float strength = 1;       ///< Scales all movement.
  float bend = 12;          ///< Degrees that a stem's tip turns at the height of a gust.
  float sway = 0.15F;       ///< A frond's own swing, as a share of its length.
  float flutter = 0.12F;    ///< A leaf tip's shiver, as a share of the leaf's length.
  float frequency = 0.4F;   ///< Of the bend, in hertz. Sway and flutter are faster in proportion.
  float gustiness = 0.6F;   ///< The share of the strength that comes and goes.
  float gust_length = 30;   ///< Metres from one gust to the next.
  float gust_speed = 6;     ///< Metres a second.
  float fade_from = 80;     ///< Metres from the camera.
  float fade_to = 120;      ///< From here on, plants stand exactly still.
};

struct WindVertex {
  Vec3 position, pivot, anchor;
  float sway = 0, flutter = 0, phase = 0, pivot_sway = 0, lever = 0;
};
WindVertex wind_vertex(const Model& model, const Plant& plant, std::size_t primitive,
                       std::size_t vertex);

struct WindInstance {
  Vec3 origin;  ///< In the world.
  Quat rotation;
  Vec3 scale{1, 1, 1};
  float phase = 0;
  float camera_distance = 0;
};

/// From 0 in a lull to 1 at the height of a gust. `time` is in seconds.
float wind_gust(const Wind& wind, Vec3 place, float time);

/// What to add to the vertex's world position.
Vec3 wind_offset(const Wind& wind, const WindInstance& instance, const WindVertex& vertex,
                 float time);

/// No vertex of an instance at scale 1 ever moves farther than this.
float wind_reach(const Model& model, const Plant& plant, const Wind& wind = {});

// Plants that bend when something pushes them: their skeletons, and when to swap them in.

/// A rigid body on a sprung ball joint at its head. Lengths are in the model's space.
struct Bone {
  int parent = -1;  ///< An earlier bone. The first has none, is fixed and holds the base.
  int part = -1;    ///< An index into Plant::parts; -1 for the first bone.
  Vec3 head, tail;  ///< The ends of its capsule's axis.
  float radius = 0;
  float mass = 0;         ///< Kilograms, with the leaves that it carries.
  float swing_limit = 0;  ///< Degrees from rest, in any direction.
  float twist_limit = 0;  ///< Degrees either way about its own axis.
  float stiffness = 0;    ///< Newton metres a radian.
  float damping = 0;      ///< Newton metre seconds a radian.
};

struct SkinVertex {
  std::array<std::uint16_t, 4> bones{};
  std::array<float, 4> weights{};  ///< Largest first; they sum to exactly 1.
};

struct Rig {
  std::vector<Bone> bones;
  std::vector<std::vector<SkinVertex>> vertices;  ///< By primitive, then by position.
  std::size_t left_out = 0;  ///< Stems and fronds that the budget gave no bone.
};

struct RigOptions {
  int max_bones = 64;  ///< With the fixed one: 2 to 65,535.
  int max_chain = 4;   ///< Bones along one stem or frond.
  double unit_scale = 1;
  double frequency = 1.5;      ///< Hertz at which a pushed frond swings. Wood is stiffer.
  double damping_ratio = 0.4;  ///< 1 returns to rest without overshoot.
};

/// Throws ErrorKind::usage for options out of range.
Rig make_rig(const Model& model, const Plant& plant, const RigOptions& options = {});

struct SwapOptions {
  double radius = 3;  ///< Metres from an actor within which an instance is swapped in.
  /// Metres. One that is in stays until it is this much beyond the radius, and yields its place
  /// only to one that is this much nearer.
  double hysteresis = 1;
  std::size_t budget = 32;  ///< No more than this many are ever in.
};

/// Indices of instances. Apply `out` first.
struct SwapChanges {
  std::vector<std::size_t> in;  ///< Nearest first.
  std::vector<std::size_t> out;
};

/// Decides, frame by frame, which instances a game replaces with their rigs.
class SwapSet {
 public:
  /// Throws ErrorKind::usage for options out of range, or a position that is not finite.
  explicit SwapSet(std::vector<Point> positions, const SwapOptions& options = {});
  /// Of the instances whose clusters pass `wanted`, or of all. Indices are those of the columns.
  explicit SwapSet(const Instances& instances, const SwapOptions& options = {},
                   const std::function<bool(const Cluster&)>& wanted = {});

  /// Asks `at_rest` about each instance that is in, and keeps those that are not.
  SwapChanges update(std::span<const Point> actors,
                     const std::function<bool(std::size_t)>& at_rest);

  /// The instances that are in, in rising order.
  [[nodiscard]] const std::vector<std::size_t>& active() const { return active_; }

 private:
  struct Tree;
  void build_tree(const std::vector<std::size_t>& indices);

  SwapOptions options_;
  std::vector<Point> positions_;
  std::shared_ptr<const Tree> tree_;
  std::vector<std::size_t> active_;
};

// Direction brushes: RGBA images whose red and green hold a horizontal direction d as
// 0.5 * d + 0.5. Red is +X, to the right; green is +Z, down the image; alpha is opacity, and is
// not multiplied in. Rest is (0.5, 0.5, 0). docs/trails.md shows each shape.

enum class BrushShape {
  radial,       ///< Away from the centre.
  inward,       ///< Toward the centre.
  swirl,        ///< Around the centre, clockwise in the image.
  directional,  ///< Toward +X.
  ring,         ///< Away from the centre, in a band along the rim.
  wake          ///< Forward and to both sides, as behind something that moves toward +X.
};

/// The shapes' names, in the order of BrushShape.
std::vector<std::string> brush_shape_names();

struct Brush {
  BrushShape shape = BrushShape::radial;
  double radius = 0.5;      ///< Where opacity ends, as a share of the brush's width.
  double hardness = 2.333;  ///< Opacity is 1 - exp(-(hardness * s)^2); s is 0 at the rim, 1 within.
  /// Degrees anticlockwise in the image, like a yaw. It turns the directions too.
  double rotation = 0;
  double strength = 1;  ///< Multiplies the directions: -1 to 1.
  /// A painted brush, RGB or RGBA, in place of `shape`, `radius` and `hardness`. Its longer side
  /// is the brush's width.
  std::shared_ptr<const Image> image;
};

/// Draws a brush `size` texels wide. A painted one keeps its proportions, unless it is turned by
/// other than a right angle: then it is cut to a square.
Image draw_brush(const Brush& brush, int size);

/// Which way a normal map's green points in its image.
enum class Green {
  up,   ///< OpenGL's convention, and glTF's.
  down  ///< DirectX's.
};

/// A painted brush that pushes the way a normal map's surface faces. Opacity is the map's alpha;
/// a map that is opaque all over becomes transparent where it is flat.
Image brush_from_normal_map(const Image& normal_map, Green green);

/// The direction that a texel holds. A channel within one 8-bit step of 0.5 is exactly 0.
MapPoint decode_direction(float red, float green);

/// The same picture, with its directions written for an engine. Red always points right. Green
/// points down the image, but up it for Unity and Blender.
Image brush_in(Space space, Image brush);

// Direction fields over the map: the trails of moving actors, permanent fields for a terrain, and
// the bending of vertices by either. docs/trails.md explains them. Times are seconds.

/// Directions over a part of the map, encoded as in a brush. Rest lies under everything that was
/// drawn, so alpha is 1.
struct DirectionField {
  Image image;
  Region window;  ///< To the outer edges of the outer texels.
};

/// A field in an engine's axes and units, for a layout that came through its glTF importer.
DirectionField field_in(Space space, DirectionField field);

// Trails

/// Where an actor is at one time. It goes in a straight line from one waypoint to the next.
struct Waypoint {
  double time = 0;
  MapPoint position;
  /// The yaw of its brush: 0 faces +X and 90 faces -Z. When absent, it faces the way it goes.
  std::optional<double> heading;
  bool jump = false;  ///< It leaves no trail on the way here.
};

/// A brush's opacity at the share t of its lifetime.
enum class Fade {
  linear,    ///< 1 - t.
  ease_in,   ///< 1 - t^2: the grass lies, then springs up.
  ease_out,  ///< (1 - t)^2: the grass springs up, then settles.
  curve      ///< Actor::curve.
};

struct FadePoint {
  double age = 0;  ///< As a share of the lifetime.
  double opacity = 0;
};

struct Actor {
  std::string name;
  std::vector<std::string> tags;
  Brush brush;
  double rate = 20;       ///< It drops a brush at every multiple of 1 / rate seconds.
  double diameter = 1.5;  ///< The brush's width in metres.
  double lifetime = 5;
  Fade fade = Fade::linear;
  std::vector<FadePoint> curve;  ///< By rising age, joined by straight lines.
  std::vector<Waypoint> path;    ///< By time. Empty for an actor that is moved frame by frame.
};

/// What a trail field shows: a square window on the world, snapped to whole texels.
struct TrailView {
  double size = 32;      ///< Metres along a side.
  int resolution = 512;  ///< Texels along a side.
  MapPoint centre;
  std::string follow;             ///< An actor to keep at the centre instead.
  std::vector<std::string> tags;  ///< Draws the actors that have one of these; all when empty.
};

/// Actors and the brushes that they have dropped. One thread may use it at a time. An error's
/// place is the name of the member at fault.
class TrailField {
 public:
  explicit TrailField(const TrailView& view = {});
  TrailField(TrailField&& other) noexcept;
  TrailField& operator=(TrailField&& other) noexcept;
  ~TrailField();

  /// Of two brushes dropped at one time, that of the actor added later lies on top.
  void add(Actor actor);
  /// Extends an actor's path. From then on, the part older than its lifetime is forgotten.
  void move(const std::string& name, const Waypoint& waypoint);
  /// Frees the name at once. The trail stays until it has faded.
  void remove(const std::string& name);
  void set_view(const TrailView& view);

  /// The field at `time`, whatever times were asked for before. Valid until the next call.
  const DirectionField& update(double time);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Permanent fields

/// Grass pressed flat in the direction of travel.
struct PressedPath {
  std::vector<MapPoint> points;
  double width = 1.5;
  double spread = 45;  ///< Degrees by which the grass at its edges turns outward.
};

/// Grass pushed away from each instance of a layer.
struct Clearing {
  std::string layer;
  double reach = 1.5;  ///< Metres beyond the footprint.
};

struct PrevailingWind {
  MapPoint direction{1, 0};  ///< The way it blows over level ground; any length but 0.
  double strength = 0.3;     ///< The field's length there, from 0 to 1.
  double steer = 1;          ///< How far slopes turn, speed and shelter it; 0 for not at all.
  double smoothing = 8;      ///< Slopes are measured across this many metres.
};

/// Paths lie over clearings, which lie over the wind.
struct PermanentField {
  std::optional<PrevailingWind> wind;
  std::vector<Clearing> clearings;
  std::vector<PressedPath> paths;
  double hardness = 2.333;  ///< Of the edges of paths and clearings, as in a Brush.
  /// Texels along the terrain's longer side. When absent, enough for the narrowest feature, up to
  /// 4,097.
  std::optional<int> resolution;
};

/// A field stretched over the terrain like a mask: the centres of its first and last texels lie on
/// the terrain's edges. `warnings` hears of features that it cannot show.
DirectionField bake_direction(const Scene& scene, const PermanentField& wanted, Warnings& warnings,
                              const Control& control = {});

// Bending. bindings/shaders/strew_bend.glsl and strew_bend.hlsl do the same.

/// What says how far a vertex follows the field: its baked sway, or a channel of its colour.
enum class BendWeight { sway, red, green, blue, alpha };

struct BendSettings {
  double max_angle = 72;    ///< Degrees, at a direction of length 1 and a weight of 1.
  double pivot_drop = 0.8;  ///< Metres from a vertex down to its pivot, where none was baked.
  double edge_fade = 0.1;   ///< The share of the window, at each edge, over which bending ends.
  BendWeight weight = BendWeight::sway;
};

/// All in the world's space.
struct BendVertex {
  Point position;
  Vec3 normal{0, 1, 0};
  std::optional<Point> pivot;
  float sway = 1;
  std::array<float, 4> color{1, 1, 1, 1};
};

/// The direction at a point, read bilinearly; rest outside the window.
MapPoint sample_field(const DirectionField& field, MapPoint point);

/// The vertex with its position and normal turned about its pivot, by the field at that pivot.
BendVertex bend(const DirectionField& field, BendVertex vertex, const BendSettings& settings = {});

// Ray-marched light for alpha cards, such as smoke, mist and leaves: alpha is density.
// Directions are in the image's axes: +X is right, +Y is down and +Z is toward the viewer.
// bindings/shaders/strew_light.glsl and strew_light.hlsl do the same; see docs/trails.md.

struct March {
  double distance = 0.25;  ///< As a share of a frame's longer side.
  int steps = 32;
  double density = 2;  ///< A whole march through alpha 1 leaves about exp(-density).
  /// A flipbook's frames across and down. Each is lit as if it were alone.
  int flipbook_columns = 1, flipbook_rows = 1;
};

struct CardLight {
  Vec3 to_light{0, -1, 0};                ///< Any length but 0.
  std::array<float, 3> color{1, 1, 1};    ///< Linear.
  std::array<float, 3> ambient{0, 0, 0};  ///< Linear; reaches every texel.
  Vec3 view{0, 0, -1};                    ///< The way the camera looks.
  /// The light is 1 + backlight * max(0, view . to_light)^backlight_sharpness times as bright.
  double backlight = 2;
  double backlight_sharpness = 4;
};

/// The share of the light that reaches each texel: one channel. A sprite without alpha is opaque.
Image transmittance(const Image& sprite, Vec3 to_light, const March& march = {});

/// The sprite lit, with its own alpha: RGBA. Both are linear and not multiplied by alpha; values
/// may pass 1.
Image light_card(const Image& sprite, const CardLight& light, const March& march = {});

/// The transmittance toward each of six lights, packed for engines to blend.
struct SixWayMaps {
  Image positive;  ///< Right, top, back, and the sprite's alpha.
  Image negative;  ///< Left, bottom, front, and 1.
};

SixWayMaps six_way_maps(const Image& sprite, const March& march = {});

/// From the sRGB of most colour images to linear values, and back. Alpha is left alone.
Image srgb_to_linear(Image image);
Image linear_to_srgb(Image image);

}  // namespace strew::bake
