// Finds a plant's parts, bakes the vertex data that moves them, and moves them. See docs/wind.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strew/error.hpp"
#include "strew/model.hpp"
#include "strew/scatter.hpp"
#include "strew/terrain.hpp"

namespace strew::bake {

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

}  // namespace strew::bake
