// Direction fields over the map: the trails of moving actors, permanent fields for a terrain, and
// the bending of vertices by either. docs/trails.md explains them. Times are seconds.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "strew/bake/brush.hpp"
#include "strew/scatter.hpp"

namespace strew::bake {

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

}  // namespace strew::bake
