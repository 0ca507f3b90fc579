// The functions that an expression can call.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/hash.hpp"
#include "base/names.hpp"
#include "field/compile.hpp"
#include "field/source.hpp"
#include "ground/sample_grid.hpp"
#include "math/portable_math.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"
#include "shape/shape_set.hpp"
#include "strew/layer.hpp"

namespace strew::field {
namespace {

template <Op kOp>
Value plain(const Call& call) {
  const std::size_t count = call.arguments.size();
  return call.graph.operation(kOp, call[0], count > 1 ? call[1] : 0, count > 2 ? call[2] : 0);
}

template <Op kOp>
Value folded(const Call& call) {
  Value result = call[0];
  for (const Argument& argument : std::span(call.arguments).subspan(1)) {
    result = call.graph.operation(kOp, result, argument.value);
  }
  return result;
}

Value rising(Graph& graph, Value value, Value limit, Value soft) {
  soft = graph.operation(Op::max, soft, 0);
  return graph.operation(Op::ramp, value, limit, graph.operation(Op::add, limit, soft));
}

Value falling(Graph& graph, Value value, Value limit, Value soft) {
  return rising(graph, graph.operation(Op::subtract, 0, value),
                graph.operation(Op::subtract, 0, limit), soft);
}

Value above(const Call& call) { return rising(call.graph, call[0], call[1], call[2]); }
Value below(const Call& call) { return falling(call.graph, call[0], call[1], call[2]); }

// As in a layer's "slope", an end that the value can never pass has no soft edge.
Value in_band(const Call& call) {
  Graph& graph = call.graph;
  if (graph.bounds(call[1]).min > graph.bounds(call[2]).max) {
    call.refuse(1, "the range runs backwards", "put the smaller number first");
  }
  const Range range = graph.bounds(call[0]);
  const Value low =
      rising(graph, call[0], call[1], graph.bounds(call[1]).max <= range.min ? 0 : call[3]);
  const Value high =
      falling(graph, call[0], call[2], graph.bounds(call[2]).min >= range.max ? 0 : call[3]);
  return graph.operation(Op::min, low, high);
}

Value smooth(const Call& call) {
  Graph& graph = call.graph;
  const Value share = plain<Op::ramp>(call);
  const Value rest =
      graph.operation(Op::subtract, graph.number(3), graph.operation(Op::add, share, share));
  return clamped(graph, graph.operation(Op::multiply, power(graph, share, graph.number(2)), rest),
                 0, 1);
}

Value curve(const Call& call) {
  Graph& graph = call.graph;
  if (call.arguments.size() < 5) {
    call.refuse(call.arguments.size() - 1, "a curve needs two points or more",
                "write them as in curve(height, 100: 1, 400: 0)");
  }
  Value result = call[2];
  for (std::size_t i = 3; i < call.arguments.size(); i += 2) {
    if (graph.bounds(call[i]).max < graph.bounds(call[i - 2]).min) {
      call.refuse(i, "the curve runs backwards here", "list its points from the least value up");
    }
    result = graph.operation(Op::mix, result, call[i + 1],
                             graph.operation(Op::ramp, call[0], call[i - 2], call[i]));
  }
  return result;
}

Value clamp(const Call& call) {
  return call.graph.operation(Op::min, call.graph.operation(Op::max, call[0], call[1]), call[2]);
}

Value choose(const Call& call) { return call.graph.operation(Op::mix, call[2], call[1], call[0]); }
Value cos(const Call& call) { return cosine(call.graph, call[0]); }

}  // namespace

void Call::refuse(std::size_t index, std::string problem, std::string fix) const {
  throw Error(ErrorKind::usage, arguments[index].place, std::move(problem), std::move(fix));
}

Value clamped(Graph& graph, Value value, double least, double most) {
  if (graph.bounds(value).min < least) {
    value = graph.operation(Op::max, value, graph.number(least));
  }
  return graph.bounds(value).max > most ? graph.operation(Op::min, value, graph.number(most))
                                        : value;
}

Value opposite(Graph& graph, Value share) {
  return graph.operation(Op::subtract, graph.number(1), clamped(graph, share, 0, 1));
}

Value power(Graph& graph, Value base, Value exponent) {
  const double times = graph.bounds(exponent).min;
  if (graph.is_number(exponent) && times == std::floor(times) && std::abs(times) <= 16) {
    Value product = times == 0 ? graph.number(1) : base;
    for (int i = 1; i < std::abs(times); ++i) {
      product = graph.operation(Op::multiply, product, base);
    }
    return times < 0 ? graph.operation(Op::divide, graph.number(1), product) : product;
  }
  const Value logarithm = graph.operation(Op::multiply, graph.operation(Op::log, base), exponent);
  return graph.operation(Op::multiply, graph.operation(Op::exp, logarithm),
                         graph.operation(Op::less, 0, base));
}

Value cosine(Graph& graph, Value degrees) {
  return graph.operation(Op::sine, graph.operation(Op::add, degrees, graph.number(90)));
}

std::span<const Function> maths_functions() {
  constexpr Parameter kValue{"value"};
  constexpr Parameter kSoft{.name = "soft", .fallback = 0};
  static const std::vector<Function> functions{
      {"above", {kValue, {"limit"}, kSoft}, above},
      {"below", {kValue, {"limit"}, kSoft}, below},
      {"between", {kValue, {"low"}, {"high"}, kSoft}, in_band},
      {"ramp", {kValue, {"from"}, {"to"}}, plain<Op::ramp>},
      {"smooth", {kValue, {"from"}, {"to"}}, smooth},
      {"curve", {kValue}, curve, Function::Rest::pairs},
      {"mix", {{"a"}, {"b"}, {"share"}}, plain<Op::mix>},
      {"if", {{"test"}, {"then"}, {"else"}}, choose},
      {"clamp", {kValue, {.name = "low", .fallback = 0}, {.name = "high", .fallback = 1}}, clamp},
      {"min", {{"a"}, {"b"}}, folded<Op::min>, Function::Rest::fields},
      {"max", {{"a"}, {"b"}}, folded<Op::max>, Function::Rest::fields},
      {"abs", {kValue}, plain<Op::abs>},
      {"floor", {kValue}, plain<Op::floor>},
      {"sqrt", {kValue}, plain<Op::sqrt>},
      {"log", {kValue}, plain<Op::log>},
      {"exp", {kValue}, plain<Op::exp>},
      {"sin", {{"degrees"}}, plain<Op::sine>},
      {"cos", {{"degrees"}}, cos}};
  return functions;
}

// The functions that give values, and the sources behind those that read the map.
namespace {

enum class Axis { x, z };

class Position final : public Source {
 public:
  explicit Position(Axis axis) : Source(kAnyValue), axis_(axis) {}

  [[nodiscard]] Range range_in(const Box& box, double /*points*/,
                               Scratch& /*scratch*/) const override {
    const Region region = box.region();
    return axis_ == Axis::x ? Range{region.x0, region.x1} : Range{region.z0, region.z1};
  }

  void evaluate(const Site& site, float* out) const override {
    for (std::size_t i = 0; i < site.points.count; ++i) {
      out[i] = static_cast<float>(axis_ == Axis::x ? site.points[i].x : site.points[i].z);
    }
  }

 private:
  Axis axis_;
};

// In [0, 1), and unrelated from one position to the next.
class Random final : public Source {
 public:
  explicit Random(std::uint64_t key) : Source({0, 1}), key_(key) {}

  [[nodiscard]] bool reads_rows() const override { return true; }

  void evaluate(const Site& site, float* out) const override {
    const Points& points = site.points;
    const Candidates* rows = site.grounded;
    const bool moved = rows != nullptr && rows->moved_x.live();
    for (std::size_t i = 0; i < points.count; ++i) {
      const auto x =
          static_cast<std::uint64_t>(points.box.x0 + points.x[i] - (moved ? rows->moved_x[i] : 0));
      const auto z =
          static_cast<std::uint64_t>(points.box.z0 + points.z[i] - (moved ? rows->moved_z[i] : 0));
      out[i] = unit_float(static_cast<std::uint32_t>(mix64(mix64(key_ + x) + z)));
    }
  }

 private:
  std::uint64_t key_;
};

struct GroundColumns {
  Buffer<std::int32_t> y;
  Buffer<float> gradient_x, gradient_z, factor;
};

struct UnsteppedGradients {
  Buffer<float> x, z;
};

// The height, or the gradient along an axis.
class GroundValue final : public Source {
 public:
  GroundValue(std::shared_ptr<const Ground> ground, std::optional<Axis> axis)
      : Source(kAnyValue, {.ground = true, .reach = axis ? ground->unstep_reach() : 0}),
        ground_(std::move(ground)),
        axis_(axis) {}

  [[nodiscard]] bool reads_rows() const override { return true; }

  [[nodiscard]] Range range_at(const Site& site) const override {
    if (axis_ || site.grounded == nullptr) {
      return bounds();
    }
    std::int32_t least = site.grounded->y[0];
    std::int32_t most = least;
    for (const std::int32_t y : std::span(site.grounded->y.data(), site.points.count)) {
      least = std::min(least, y);
      most = std::max(most, y);
    }
    return {metres(least), metres(most)};
  }

  void evaluate(const Site& site, float* out) const override {
    const std::size_t count = site.points.count;
    GroundSamples ground = sample(site);
    if (inputs().reach > 0) {
      // On copies, since the rows keep their triangles' own.
      auto& own = site.space.scratch().get<UnsteppedGradients>();
      std::copy_n(ground.gradient_x, count, own.x.reserve(count));
      std::copy_n(ground.gradient_z, count, own.z.reserve(count));
      ground = {ground.y, own.x.data(), own.z.data(), nullptr};
      ground_->unstep(site.points, ground.y, own.x.data(), own.z.data(), site.space.scratch());
    }
    if (axis_) {
      std::copy_n(*axis_ == Axis::x ? ground.gradient_x : ground.gradient_z, count, out);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<float>(ground.y[i]) * static_cast<float>(kPositionStep);
    }
  }

 private:
  [[nodiscard]] GroundSamples sample(const Site& site) const {
    if (const Candidates* rows = site.grounded) {
      return {rows->y.data(), rows->gradient_x.data(), rows->gradient_z.data(), nullptr};
    }
    const std::size_t count = site.points.count;
    auto& own = site.space.scratch().get<GroundColumns>();
    const GroundSamples samples{own.y.reserve(count), own.gradient_x.reserve(count),
                                own.gradient_z.reserve(count), own.factor.reserve(count)};
    std::fill_n(samples.factor, count, 1.0F);
    ground_->sample(site.points, samples, site.space.scratch());
    return samples;
  }

  std::shared_ptr<const Ground> ground_;
  std::optional<Axis> axis_;
};

// Stretched over `extent`. A `costly` raster computes its samples as they are read.
class RasterSource final : public Source {
 public:
  RasterSource(const SharedRaster& raster, const Region& extent, const Range& bounds,
               StepInputs inputs, bool costly)
      : Source(bounds, std::move(inputs)), raster_(raster, extent), costly_(costly) {}

  [[nodiscard]] Range range_in(const Box& box, double points, Scratch& scratch) const override {
    const auto range = raster_.range_in(box, costly_ ? points / 8 : 8 * points + 64, scratch);
    if (!range) {
      return bounds();
    }
    // Blending equal samples is exact.
    const double rounding =
        range->min == range->max ? 0 : 1e-6 * std::max(std::abs(range->min), std::abs(range->max));
    return {range->min - rounding, range->max + rounding};
  }

  void evaluate(const Site& site, float* out) const override {
    raster_.sample(site.points, out, site.space.scratch());
  }

 private:
  StretchedRaster raster_;
  bool costly_;
};

struct Distances : Buffer<double> {};

class ShapeDistance final : public Source {
 public:
  ShapeDistance(const std::string& name, ShapeSet shapes, const Range& wanted)
      : Source(wanted, {.shapes = {name}, .reach = std::max(wanted.max, -wanted.min)}),
        shapes_(std::move(shapes)) {}

  [[nodiscard]] Range range_in(const Box& box, double /*points*/, Scratch& scratch) const override {
    return shapes_.range_in(box, bounds(), scratch);
  }

  void evaluate(const Site& site, float* out) const override {
    Scratch& scratch = site.space.scratch();
    double* distances = scratch.get<Distances>().reserve(site.points.count);
    shapes_.measure(site.points, bounds(), distances, scratch);
    std::transform(distances, distances + site.points.count, out,
                   [](double distance) { return static_cast<float>(distance); });
  }

 private:
  ShapeSet shapes_;
};

// How the distance, held to `reach`, rises along an axis.
class ShapeGradient final : public Source {
 public:
  ShapeGradient(const std::string& name, ShapeSet shapes, double reach, Axis axis)
      : Source({-1, 1}, {.shapes = {name}, .reach = reach + metres(kStep)}),
        shapes_(std::move(shapes)),
        wanted_{-reach, reach},
        axis_(axis) {}

  void evaluate(const Site& site, float* out) const override {
    Scratch& scratch = site.space.scratch();
    const std::size_t count = site.points.count;
    double* before = scratch.get<Distances>().reserve(2 * count);
    double* after = before + count;
    shapes_.measure(moved(site.points, -kStep), wanted_, before, scratch);
    shapes_.measure(moved(site.points, kStep), wanted_, after, scratch);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = static_cast<float>((after[i] - before[i]) / metres(2 * kStep));
    }
  }

 private:
  static constexpr std::int64_t kStep = 256;

  [[nodiscard]] Points moved(Points points, std::int64_t units) const {
    const std::int64_t x = axis_ == Axis::x ? units : 0;
    const std::int64_t z = units - x;
    points.box = {points.box.x0 + x, points.box.z0 + z, points.box.x1 + x, points.box.z1 + z};
    return points;
  }

  ShapeSet shapes_;
  Range wanted_;
  Axis axis_;
};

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
  const bool is_layer = find_named(call.scene.layers, name) != nullptr;
  call.refuse(0, fmt::format("there is no {} named \"{}\"", kind, name),
              is_layer ? fmt::format("it is a layer, so write nearest({0}) or cover({0})", name)
                       : suggest_name(name, names_in(defined)));
}

// Position, images and noise.

template <Axis kAxis>
Value position(const Call& call) {
  return call.graph.source(kAxis == Axis::x ? "x" : "z", std::make_shared<Position>(kAxis));
}

Value stored_values(Graph& graph, const SceneInputs& scene, const std::string& name) {
  return graph.source("image " + name, std::make_shared<RasterSource>(
                                           scene.masks.at(name).weights, scene.extent, kAnyValue,
                                           StepInputs{.masks = {name}}, false));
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
  return call.graph.source(fmt::format("random {}", key), std::make_shared<Random>(key));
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

Value terrain_map(const Call& call, const std::string& key, const TerrainMap& made,
                  const Range& bounds) {
  const TerrainMap map = call.scene.terrain_maps.named(key, made);
  return call.graph.source(
      key, std::make_shared<RasterSource>(map.raster, frame_of(terrain_of(call)).extent, bounds,
                                          StepInputs{.ground = true, .reach = map.reach}, true));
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
  return {
      call.graph.source("gradient x", std::make_shared<GroundValue>(call.scene.ground, Axis::x)),
      call.graph.source("gradient z", std::make_shared<GroundValue>(call.scene.ground, Axis::z))};
}

Value height(const Call& call) {
  return call.graph.source("height",
                           std::make_shared<GroundValue>(call.scene.ground, std::nullopt));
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
  return call.graph.source("flow",
                           std::make_shared<RasterSource>(
                               call.scene.flow, frame_of(terrain_of(call)).extent, Range{0, kHuge},
                               StepInputs{.ground = true, .whole_terrain = true}, false));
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
        return std::make_shared<ShapeDistance>(name, shapes, distances_for(matters, reach));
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
                             std::make_shared<ShapeGradient>(name, shapes, reach, axis));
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

// Whether it is one of the plants of a file, or of an asset, called `name`.
bool is_variant_of(const Asset& asset, const std::string& name) {
  return !asset.node.empty() &&
         (asset_name({.mesh = asset.mesh}) == name || asset.name.starts_with(name + "_"));
}

// For each of the layer's assets, whether the argument names it. All count if it names none.
std::vector<bool> named_assets(const Call& call, std::size_t argument, const LayerPlan& plan) {
  const auto known = list_from<std::string>(plan.assets, [](auto& asset) { return asset.name; });
  const Layer* layer = find_named(call.scene.layers, plan.name);
  std::vector<bool> named(known.size(), call.arguments[argument].names.empty());
  for (const std::string& name : call.arguments[argument].names) {
    const bool exact = std::ranges::count(known, name) > 0;
    bool found = false;
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (exact ? known[i] == name
                : layer != nullptr && i < layer->assets.size() &&
                      is_variant_of(layer->assets[i], name)) {
        named[i] = found = true;
      }
    }
    if (!found) {
      call.refuse(argument, fmt::format(R"(the layer "{}" has no asset "{}")", plan.name, name),
                  suggest_name(name, known));
    }
  }
  return named;
}

Value cover(const Call& call) {
  if (const std::string& name = call.arguments[0].name;
      find_named(call.scene.layers, name) == nullptr) {
    if (std::string advice = advice_on_asset(call.scene, name); !advice.empty()) {
      const std::string likely = suggest_name(
          name,
          list_from<std::string>(call.scene.layers, [](const Layer& one) { return one.name; }));
      if (likely.ends_with('?')) {
        advice = fmt::format("{} Otherwise {}", likely, advice);
      }
      call.refuse(0, fmt::format("there is no layer \"{}\"", name), std::move(advice));
    }
  }
  const std::shared_ptr<const LayerPlan> layer = layer_of(call);
  std::vector<bool> assets = named_assets(call, 3, *layer);
  std::string key = fmt::format("cover {} {} ", call.setting(1), call.setting(2));
  for (const bool counts : assets) {
    key += counts ? '1' : '0';
  }
  return call.graph.source(fmt::format("{} {}", key, call.arguments[0].name),
                           make_cover(layer, call.setting(1), call.setting(2), std::move(assets)));
}

// Of the group's layers as they stand, edits and all, and of their first parents.
Value floor_light(const Call& call) {
  const std::vector<Layer>& layers = call.scene.layers;
  const std::string& group = call.arguments[0].name;
  const std::string& place = call.arguments[0].place;
  std::set<std::string> names;
  for (const std::size_t species : species_in(layers, group)) {
    names.insert({layers[species].name, layers[species].arrangement.grow.value_or(Grow{}).parents});
  }
  names.erase("");
  if (names.empty()) {
    call.refuse(0, fmt::format("no layer grows in a group named \"{}\"", group),
                suggest_name(group, grown_groups(layers)));
  }
  std::vector<Canopy> canopies;
  for (const std::string& name : names) {
    Canopy& canopy = canopies.emplace_back(Canopy{call.scene.plan_of(name, place)});
    for (const Asset& asset : layers[index_of_layer(layers, name, place)].assets) {
      canopy.bare.push_back(asset.stage == LifeStage::dead);
    }
  }
  return call.graph.source("floor light " + group, make_floor_light(std::move(canopies)));
}

Value count(const Call& call) {
  return call.graph.source(fmt::format("count {} {}", call.setting(1), call.arguments[0].name),
                           make_count(layer_of(call), call.setting(1)));
}

constexpr Parameter setting(std::string_view name, std::optional<double> fallback, Limits limits) {
  return {name, Parameter::Kind::setting, fallback, limits};
}

}  // namespace

std::string advice_on_asset(const SceneInputs& scene, const std::string& name) {
  for (const Layer& layer : scene.layers) {
    if (std::ranges::count(layer.assets, name, asset_name) > 0) {
      return fmt::format("it is an asset, so write cover('{}', assets = '{}')", layer.name, name);
    }
  }
  return "";
}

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
       {kLayer,
        setting("spread", 1, positive(100)),
        setting("soft", 0.5, between(0, 1)),
        {"assets", Parameter::Kind::names}},
       cover},
      {"floor_light", {{"group", Parameter::Kind::name}}, floor_light},
      {"count", {kLayer, setting("radius", {}, positive(1000))}, count},
      {"x", {}, position<Axis::x>},
      {"z", {}, position<Axis::z>}};
  return functions;
}

}  // namespace strew::field
