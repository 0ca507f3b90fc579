#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "base/suggest.hpp"
#include "field/functions.hpp"
#include "field/sources.hpp"
#include "field/terrain_maps.hpp"
#include "math/portable_math.hpp"
#include "strew/recipe.hpp"

namespace strew::field {
namespace {

constexpr double kLongestReach = 10000;

Value add(Graph& graph, Value a, Value b) { return graph.operation(Op::add, a, b); }
Value times(Graph& graph, Value value, double factor) {
  return graph.operation(Op::multiply, value, graph.number(factor));
}

template <class T>
const T& look_up(const Call& call, const std::map<std::string, T>& defined, std::string_view kind) {
  const std::string& name = call.arguments[0].name;
  if (const auto found = defined.find(name); found != defined.end()) {
    return found->second;
  }
  const std::vector<Layer>& layers = call.scene.layers;
  const bool is_layer = std::any_of(layers.begin(), layers.end(),
                                    [&](const Layer& layer) { return layer.name == name; });
  call.refuse(0, fmt::format("there is no {} named \"{}\"", kind, name),
              is_layer ? fmt::format("it is a layer, so write nearest({0}) or cover({0})", name)
                       : suggest_name(name, names_in(defined)));
}

// Position, images and noise.

template <Axis kAxis>
Value position(const Call& call) {
  return call.graph.source(kAxis == Axis::x ? "x" : "z", make_position(kAxis));
}

Value stored_values(Graph& graph, const SceneInputs& scene, const std::string& name) {
  return graph.source("image " + name,
                      make_raster_source(scene.masks.at(name).weights, scene.extent, kAnyValue,
                                         {.masks = {name}}, false));
}

// In the file's own units, where the mask says what they are.
Value image(const Call& call) {
  const Mask& mask = look_up(call, call.scene.masks, "mask");
  Graph& graph = call.graph;
  const Value value = stored_values(graph, call.scene, call.arguments[0].name);
  if (const std::optional<Range>& range = mask.file.value_range) {
    const Value least = graph.number(range->min);
    return graph.operation(Op::mix, least, graph.number(range->max), value);
  }
  return value;
}

// Noises of different sizes are unrelated, as are those of different seeds.
std::uint64_t noise_key(const Call& call, std::string_view kind, double size) {
  const double seed = call.setting(call.arguments.size() - 1);
  return hash_combine(
      hash_combine(hash_text(call.scene.seed, kind), std::bit_cast<std::uint64_t>(size)),
      static_cast<std::uint64_t>(seed));
}

Value random(const Call& call) {
  const std::uint64_t key = noise_key(call, "random", 0);
  return call.graph.source(fmt::format("random {}", key), make_random(key));
}

Value noise(const Call& call) {
  const std::uint64_t key = noise_key(call, "noise", call.setting(0));
  const auto octaves = static_cast<int>(call.setting(1));
  return call.graph.source(fmt::format("noise {} {} {}", key, octaves, call.setting(2)),
                           make_fractal_noise(key, call.setting(0), octaves, call.setting(2)));
}

template <CellMeasure kMeasure>
Value cells(const Call& call) {
  const std::uint64_t key = noise_key(call, "cells", call.setting(0));
  return call.graph.source(fmt::format("cells {} {}", key, static_cast<int>(kMeasure)),
                           make_cellular_noise(key, call.setting(0), kMeasure));
}

// The terrain.

const Terrain& terrain_of(const Call& call) {
  if (!call.scene.terrain.heights) {
    throw Error(ErrorKind::usage, call.place, "this field needs a heightmap, and there is none",
                "use height, or slope, aspect or facing without a radius");
  }
  return call.scene.terrain;
}

Value terrain_map(const Call& call, const std::string& key, const TerrainMap& map,
                  const Range& bounds) {
  return call.graph.source(key,
                           make_raster_source(map.raster, frame_of(terrain_of(call)).extent, bounds,
                                              {.ground = true, .reach = map.reach}, true));
}

Value stencil(const Call& call, Stencil kind, double radius) {
  return terrain_map(call, fmt::format("stencil {} {}", static_cast<int>(kind), radius),
                     make_stencil_map(terrain_of(call), kind, radius), kAnyValue);
}

template <Stencil kKind>
Value stencil(const Call& call) {
  return stencil(call, kKind, call.setting(0));
}

// Of the triangle underneath, for a radius of 0.
std::array<Value, 2> gradients(const Call& call, double radius) {
  if (radius > 0) {
    return {stencil(call, Stencil::gradient_x, radius), stencil(call, Stencil::gradient_z, radius)};
  }
  return {call.graph.source("gradient x", make_gradient(call.scene.ground, Axis::x)),
          call.graph.source("gradient z", make_gradient(call.scene.ground, Axis::z))};
}

Value height(const Call& call) {
  return call.graph.source("height", make_height(call.scene.ground));
}

template <Op kOp>
Value of_gradient(const Call& call) {
  const auto [x, z] = gradients(call, call.setting(0));
  return call.graph.operation(kOp, x, z);
}

// Ground flatter than ten degrees faces less and less of any way.
Value facing(const Call& call) {
  Graph& graph = call.graph;
  const auto [x, z] = gradients(call, call.setting(1));
  const Value turn = graph.operation(Op::subtract, graph.operation(Op::bearing, x, z), call[0]);
  const Value steepness =
      graph.operation(Op::ramp, graph.operation(Op::slope, x, z), 0, graph.number(10));
  const Value signed_share = graph.operation(Op::multiply, cosine(graph, turn), steepness);
  return add(graph, times(graph, signed_share, 0.5), graph.number(0.5));
}

Value occlusion(const Call& call) {
  return terrain_map(call, fmt::format("occlusion {}", call.setting(0)),
                     make_occlusion_map(terrain_of(call), call.setting(0)), {0, 1});
}

// The cosine of the angle between the ground's normal and the sun, where the sun is not hidden.
Value light_from(const Call& call, double bearing, double elevation, double reach) {
  constexpr double kOneSample = 1e-6;
  Graph& graph = call.graph;
  const auto [x, z] = gradients(call, kOneSample);
  const double level = portable::cos_degrees(elevation);
  const Value downhill = add(graph, times(graph, x, -level * portable::sin_degrees(bearing)),
                             times(graph, z, level * portable::cos_degrees(bearing)));
  const Value facing_sun = graph.operation(
      Op::multiply, add(graph, downhill, graph.number(portable::sin_degrees(elevation))),
      cosine(graph, graph.operation(Op::slope, x, z)));
  const Value unshadowed =
      terrain_map(call, fmt::format("unshadowed {} {} {}", bearing, elevation, reach),
                  make_unshadowed_map(terrain_of(call), bearing, elevation, reach), {0, 1});
  return graph.operation(Op::multiply, clamped(graph, facing_sun, 0, 1), unshadowed);
}

Value light(const Call& call) {
  return light_from(call, call.setting(0), call.setting(1), call.setting(2));
}

// Over the day of an equinox, against the slope that faces the noon sun and so gets the most.
Value sun(const Call& call) {
  const double latitude = call.setting(0);
  double most = 0;
  Value sum = 0;
  for (const double hour_angle : {-75, -45, -15, 15, 45, 75}) {
    const double toward_noon = portable::cos_degrees(hour_angle);
    const double east = -portable::sin_degrees(hour_angle);
    const double north = -toward_noon * portable::sin_degrees(latitude);
    const double up = toward_noon * portable::cos_degrees(latitude);
    const double elevation = portable::atan2_degrees(up, std::sqrt(east * east + north * north));
    const Value one =
        light_from(call, portable::atan2_degrees(east, north), elevation, call.setting(1));
    sum = add(call.graph, sum, one);
    most += toward_noon;
  }
  return clamped(call.graph, times(call.graph, sum, 1 / most), 0, 1);
}

Value flow(const Call& call) {
  return call.graph.source(
      "flow", make_raster_source(call.scene.flow, frame_of(terrain_of(call)).extent, {0, kHuge},
                                 {.ground = true, .whole_terrain = true}, false));
}

// Shapes and layers.

// The distances to measure: those that matter and a little more, within any reach that was given.
Range distances_for(const Range& matters, double reach) {
  const auto slack = [](double end) { return 0.01 + 1e-4 * std::abs(end); };
  const double limit = reach > 0 ? reach : kLongestReach;
  const double low = std::clamp(matters.min - slack(matters.min), -limit, limit);
  return {low, std::clamp(matters.max + slack(matters.max), low, limit)};
}

Value distance_within(const Call& call, double reach) {
  const ShapeSet& shapes = look_up(call, call.scene.shape_library.sets, "shape");
  const std::string& name = call.arguments[0].name;
  return call.graph.source(
      fmt::format("distance {} {}", reach, name), reach > 0 ? Range{-reach, reach} : kAnyValue,
      [&shapes, name, reach](const Range& matters) {
        return make_shape_distance(name, shapes, distances_for(matters, reach));
      });
}

Value distance(const Call& call) { return distance_within(call, call.setting(1)); }

Value inside(const Call& call) {
  Graph& graph = call.graph;
  return graph.operation(Op::ramp, graph.operation(Op::subtract, 0, distance_within(call, 0)), 0,
                         call[1]);
}

Value toward(const Call& call) {
  const ShapeSet& shapes = look_up(call, call.scene.shape_library.sets, "shape");
  const std::string& name = call.arguments[0].name;
  const double reach = call.setting(1);
  const auto gradient = [&](Axis axis) {
    return call.graph.source(fmt::format("toward {} {} {}", static_cast<int>(axis), reach, name),
                             make_shape_gradient(name, shapes, reach, axis));
  };
  const Value x = gradient(Axis::x);
  return call.graph.operation(Op::bearing, x, gradient(Axis::z));
}

std::shared_ptr<const LayerPlan> layer_of(const Call& call) {
  return call.scene.plan_of(call.arguments[0].name, call.arguments[0].place);
}

Value nearest(const Call& call) {
  const double reach = call.setting(1);
  return call.graph.source(
      fmt::format("nearest {} {}", reach, call.arguments[0].name), {0, reach > 0 ? reach : kHuge},
      [layer = layer_of(call), reach, place = call.place](const Range& matters) {
        if (reach == 0 && matters.max > kLongestReach) {
          throw Error(ErrorKind::usage, place, "nothing limits how far to look for an instance",
                      "give it a reach in metres, as in nearest(LAYER, 50)");
        }
        return make_nearest(layer, std::max(distances_for(matters, reach).max, kPositionStep));
      });
}

Value cover(const Call& call) {
  return call.graph.source(
      fmt::format("cover {} {} {}", call.setting(1), call.setting(2), call.arguments[0].name),
      make_cover(layer_of(call), call.setting(1), call.setting(2)));
}

Value count(const Call& call) {
  return call.graph.source(fmt::format("count {} {}", call.setting(1), call.arguments[0].name),
                           make_count(layer_of(call), call.setting(1)));
}

constexpr Parameter setting(std::string_view name, std::optional<double> fallback, Limits limits) {
  return {name, Parameter::Kind::setting, fallback, limits};
}

}  // namespace

Value mask_weights(Graph& graph, const SceneInputs& scene, const std::string& name) {
  const Mask& mask = scene.masks.at(name);
  Value weight = clamped(graph, stored_values(graph, scene, name), 0, 1);
  weight = mask.invert ? opposite(graph, weight) : weight;
  const Value cut = graph.number(mask.threshold.value_or(0));
  return mask.threshold ? graph.operation(Op::ramp, weight, cut, cut) : weight;
}

std::span<const Function> source_functions() {
  constexpr Limits kReach = between(0, kLongestReach);
  constexpr Parameter kShape{"shape", Parameter::Kind::name};
  constexpr Parameter kLayer{"layer", Parameter::Kind::name};
  constexpr Parameter kSeed{"seed", Parameter::Kind::whole, 0, between(0, 1e7)};
  constexpr Parameter kOctaves{"octaves", Parameter::Kind::whole, 3, between(1, 12)};
  constexpr Parameter kSize = setting("size", {}, between(0.001, 1e6));
  static const std::vector<Function> functions{
      {"height", {}, height},
      {"slope", {setting("radius", 0, kReach)}, of_gradient<Op::slope>},
      {"aspect", {setting("radius", 0, kReach)}, of_gradient<Op::bearing>},
      {"facing", {{"bearing"}, setting("radius", 0, kReach)}, facing},
      {"curvature", {setting("radius", 10, kReach)}, stencil<Stencil::curvature>},
      {"relief", {setting("radius", 30, kReach)}, stencil<Stencil::relief>},
      {"occlusion", {setting("radius", 100, kReach)}, occlusion},
      {"sun", {setting("latitude", 45, within(89)), setting("reach", 300, kReach)}, sun},
      {"light",
       {setting("bearing", {}, within(720)), setting("elevation", {}, between(0, 90)),
        setting("reach", 300, kReach)},
       light},
      {"flow", {}, flow},
      {"noise", {kSize, kOctaves, setting("roughness", 0.5, between(0, 1)), kSeed}, noise},
      {"cells", {kSize, kSeed}, cells<CellMeasure::to_centre>},
      {"cell_border", {kSize, kSeed}, cells<CellMeasure::to_border>},
      {"cell_value", {kSize, kSeed}, cells<CellMeasure::value>},
      {"random", {kSeed}, random},
      {"image", {{"mask", Parameter::Kind::name}}, image},
      {"distance", {kShape, setting("reach", 0, kReach)}, distance},
      {"inside", {kShape, setting("soft", 0, kReach)}, inside},
      {"toward", {kShape, setting("reach", 100, kReach)}, toward},
      {"nearest", {kLayer, setting("reach", 0, kReach)}, nearest},
      {"cover",
       {kLayer, setting("spread", 1, positive(100)), setting("soft", 0.5, between(0, 1))},
       cover},
      {"count", {kLayer, setting("radius", {}, positive(1000))}, count},
      {"x", {}, position<Axis::x>},
      {"z", {}, position<Axis::z>}};
  return functions;
}

}  // namespace strew::field
