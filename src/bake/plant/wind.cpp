// The wind: where the baked values go, and the function that moves a vertex by them. It is main and
// detail bending, after Sousa, "Vegetation Procedural Animation and Shading in Crysis" (GPU Gems
// 3). Change bindings/shaders/strew_wind.glsl and strew_wind.hlsl with wind_offset.

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <optional>
#include "bake/plant/anatomy.hpp"
#include "base/names.hpp"
#include "math/portable_math.hpp"

namespace strew::bake {
using namespace plant;
namespace {

constexpr int kMostUvSet = 16;
constexpr std::size_t kMostPainterParts = 30720;  // The finite half floats above 1,023.

// Everything that an attribute can hold. The first eight are WindChannel's.
constexpr std::array<std::string_view, 21> kValueNames{
    "sway",     "flutter", "phase",       "stiffness",   "limb",        "occlusion", "zero",
    "one",      "pivot.x", "pivot.y",     "pivot.z",     "pivot_sway",  "anchor.x",  "anchor.y",
    "anchor.z", "lever",   "box_pivot.x", "box_pivot.y", "box_pivot.z", "texel.u",   "texel.v"};
using Values = std::array<float, kValueNames.size()>;

// As near a square as powers of two allow.
std::pair<int, int> painter_size(std::size_t parts) {
  const std::size_t texels = std::bit_ceil(parts);
  const std::size_t columns = std::size_t{1} << (std::bit_width(texels) / 2);
  return {static_cast<int>(columns), static_cast<int>(texels / columns)};
}

Values values_of(const Plant& plant, const PlantVertex& vertex) {
  const PlantPart& part = plant.parts[vertex.part];
  const Vec3 in_box = part.pivot - plant.box.min;
  const Vec3 size = plant.box.max - plant.box.min;
  const auto [columns, rows] = painter_size(plant.parts.size());
  const int column = static_cast<int>(vertex.part) % columns;
  const int row = static_cast<int>(vertex.part) / columns;
  const PlantPart* limb = &part;
  while (limb->parent >= 0 && plant.parts[limb->parent].kind != PartKind::trunk) {
    limb = &plant.parts[limb->parent];
  }
  const float along_limb =
      part.lever < 0 ? 0 : clamped_ratio(vertex.sway - limb->pivot_sway, 1 - limb->pivot_sway);
  return {vertex.sway,
          vertex.flutter,
          part.phase,
          1 - vertex.sway,
          along_limb,
          vertex.occlusion,
          0,
          1,
          part.pivot.x,
          part.pivot.y,
          part.pivot.z,
          part.pivot_sway,
          part.anchor.x,
          part.anchor.y,
          part.anchor.z,
          part.lever,
          clamped_ratio(in_box.x, size.x),
          clamped_ratio(in_box.y, size.y),
          clamped_ratio(in_box.z, size.z),
          (column + 0.5F) / columns,
          (row + 0.5F) / rows};
}

// glTF allows no gap in a numbered set. White changes no colour; UVs repeat the first set.
void fill_below(Primitive& primitive, const std::string& name) {
  const std::size_t digits = name.find('_') + 1;
  const bool color = name.starts_with("COLOR");
  for (int set = 0; set < std::stoi(name.substr(digits)); ++set) {
    VertexAttribute filler{name.substr(0, digits) + std::to_string(set), color ? 4 : 2};
    if (find_named(primitive.attributes, filler.name) != nullptr) {
      continue;
    }
    if (!color && set > 0) {
      filler.values = find_named(primitive.attributes, "TEXCOORD_0")->values;
    }
    filler.values.resize(primitive.positions.size() * filler.components, color ? 1 : 0);
    primitive.attributes.push_back(std::move(filler));
  }
}

std::vector<VertexAttribute> attributes_for(const Plant& plant, std::size_t primitive,
                                            const std::vector<WindSlot>& slots) {
  const std::vector<PlantVertex>& vertices = plant.vertices[primitive];
  std::vector<VertexAttribute> attributes;
  std::vector<std::pair<std::size_t, std::size_t>> routes;  // To an attribute, from a value.
  for (const WindSlot& slot : slots) {
    for (const std::string& name : slot.holds) {
      routes.emplace_back(
          attributes.size(),
          std::find(kValueNames.begin(), kValueNames.end(), name) - kValueNames.begin());
    }
    attributes.push_back({slot.attribute, static_cast<int>(slot.holds.size())});
    attributes.back().values.reserve(vertices.size() * slot.holds.size());
  }
  for (const PlantVertex& vertex : vertices) {
    const Values values = values_of(plant, vertex);
    for (const auto& [to, from] : routes) {
      attributes[to].values.push_back(values[from]);
    }
  }
  return attributes;
}

// The half float whose bits are `index` + 1,024.
float index_as_half(std::size_t index) {
  return std::ldexp(static_cast<float>(1024 + index % 1024), static_cast<int>(index / 1024) - 24);
}

constexpr float kRadiansPerDegree = 0.017453292F;
constexpr float kTiny = 1e-20F;

float fraction(float x) { return x - std::floor(x); }

// Like a cosine of period 1, but the same on every GPU.
float wave(float x) { return 2 * smoothstep(std::abs(2 * fraction(x) - 1)) - 1; }

// What turning `arm` about `angle`, an axis as long as the turn in radians, adds to it. Cayley's
// form needs no sine, and is a true rotation however large the angle.
Vec3 turn(Vec3 arm, Vec3 angle) {
  const Vec3 half = angle * 0.5F;
  const Vec3 across = cross(half, arm);
  return (across + cross(half, across)) * (2 / (1 + dot(half, half)));
}

Vec3 to_world(const WindInstance& instance, Vec3 v) {
  const Vec3 scaled{v.x * instance.scale.x, v.y * instance.scale.y, v.z * instance.scale.z};
  const Vec3 axis{instance.rotation.x, instance.rotation.y, instance.rotation.z};
  const Vec3 across = cross(axis, scaled);
  return scaled + (across * instance.rotation.w + cross(axis, across)) * 2;
}

// A wandering vector, no longer than 1, from three points of the wave.
Vec3 wander(const Wind& wind, float downwind, float upward, float sideways) {
  return wind.direction * (0.5F * wave(downwind)) + kUp * (0.7F * wave(upward)) +
         cross(kUp, wind.direction) * (0.5F * wave(sideways));
}

float flutter_share(const WindVertex& v, float along) { return v.flutter / (1 + 4 * along); }

}  // namespace

std::string_view name_of(WindChannel channel) {
  return kValueNames.at(static_cast<std::size_t>(channel));
}

WindLayout wind_preset(std::string_view name) {
  using enum WindChannel;
  if (name == "strew") {
    return {};
  }
  if (name == "crysis") {
    return {.color_order = {flutter, phase, stiffness, occlusion}};
  }
  if (name == "unity-tree") {
    return {.color_order = {phase, flutter, zero, occlusion},
            .uv_order = {sway, limb, phase, flutter}};
  }
  if (name == "unity-grass") {
    return {.color_order = {one, one, one, sway}, .uv_order = {sway, flutter, phase, occlusion}};
  }
  throw Error(ErrorKind::usage, std::string(name), "there is no such wind preset",
              suggest_name(name, {"strew", "crysis", "unity-tree", "unity-grass"}));
}

WindLayout wind_layout(const WindSettings& settings) {
  const auto has = [&](const char* form) { return std::ranges::count(settings.pivots, form) > 0; };
  WindLayout layout = wind_preset(settings.preset.empty() ? "strew" : settings.preset);
  layout.into = settings.into == "uv"       ? WindColors::uv_only
                : settings.into == "color0" ? WindColors::color0
                                            : WindColors::color1;
  layout.uv = settings.uv.value_or(layout.uv);
  layout.pivot_uvs = settings.pivots.empty() || has("uv");
  layout.pivot_colors = has("color");
  layout.pivot_painter = has("painter");
  layout.force = settings.force;
  return layout;
}

std::vector<WindSlot> wind_slots(const WindLayout& layout) {
  if (layout.uv < 0 || layout.uv > kMostUvSet) {
    throw Error(ErrorKind::usage, "", fmt::format("there is no UV set {}", layout.uv),
                fmt::format("choose one from 0 to {}", kMostUvSet));
  }
  std::vector<WindSlot> slots;
  int color = layout.into == WindColors::color0 ? 0 : 1;
  int uv = layout.uv;
  const auto add = [&](const char* family, int& set,
                       std::initializer_list<std::string_view> holds) {
    slots.push_back({fmt::format("{}_{}", family, set++), {holds.begin(), holds.end()}});
  };
  if (layout.into != WindColors::uv_only) {
    const WindLayout::Order& order = layout.color_order;
    add("COLOR", color,
        {name_of(order[0]), name_of(order[1]), name_of(order[2]), name_of(order[3])});
  }
  if (layout.pivot_colors) {
    add("COLOR", color, {"box_pivot.x", "box_pivot.y", "box_pivot.z", "one"});
  }
  add("TEXCOORD", uv, {name_of(layout.uv_order[0]), name_of(layout.uv_order[1])});
  add("TEXCOORD", uv, {name_of(layout.uv_order[2]), name_of(layout.uv_order[3])});
  if (layout.pivot_uvs) {
    add("TEXCOORD", uv, {"pivot.x", "pivot.y"});
    add("TEXCOORD", uv, {"pivot.z", "pivot_sway"});
    add("TEXCOORD", uv, {"anchor.x", "anchor.y"});
    add("TEXCOORD", uv, {"anchor.z", "lever"});
  }
  if (layout.pivot_painter) {
    add("TEXCOORD", uv, {"texel.u", "texel.v"});
  }
  return slots;
}

std::optional<Message> wind_clash(const Model& model, const WindLayout& layout) {
  for (const WindSlot& slot : wind_slots(layout)) {
    for (const Primitive& primitive : model.primitives) {
      if (find_named(primitive.attributes, slot.attribute) != nullptr) {
        return Message{"",
                       fmt::format(R"(node "{}" already has {})", primitive.node, slot.attribute),
                       slot.attribute.starts_with("COLOR")
                           ? "use --force to overwrite it, or --into to choose another place"
                           : "use --force to overwrite it, or --uv to start at a later set"};
      }
    }
  }
  return std::nullopt;
}

void add_wind(Model& model, const Plant& plant, const WindLayout& layout) {
  check_baked_for(model, plant);
  const std::vector<WindSlot> slots = wind_slots(layout);
  if (const std::optional<Message> clash = wind_clash(model, layout); clash && !layout.force) {
    throw Error(ErrorKind::usage, *clash);
  }
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    Primitive& primitive = model.primitives[p];
    for (VertexAttribute& attribute : attributes_for(plant, p, slots)) {
      fill_below(primitive, attribute.name);
      std::erase_if(primitive.attributes,
                    [&](const VertexAttribute& old) { return old.name == attribute.name; });
      primitive.attributes.push_back(std::move(attribute));
    }
  }
  for (const WindSlot& slot : slots) {
    model.wind_attributes.push_back(slot.attribute);
  }
  model.wind_pivots = layout.pivot_uvs ? std::optional(layout.uv + 2) : std::nullopt;
  model.sway = wind_reach(model, plant);
}

PivotPainterTextures pivot_painter_textures(const Plant& plant, double unit_scale) {
  if (plant.parts.size() > kMostPainterParts) {
    throw Error(ErrorKind::usage, "",
                fmt::format("the plant has {} parts, and Pivot Painter can number {}",
                            plant.parts.size(), kMostPainterParts),
                "keep the pivots in UV sets");
  }
  const auto [columns, rows] = painter_size(plant.parts.size());
  PivotPainterTextures textures{{columns, rows, 4}, {columns, rows, 4}};
  const auto centimetres = static_cast<float>(100 * unit_scale);
  for (std::size_t i = 0; i < plant.parts.size(); ++i) {
    const PlantPart& part = plant.parts[i];
    const Vec3 pivot = part.pivot * centimetres;
    if (!(length(pivot) <= 65504)) {
      throw Error(ErrorKind::usage, "",
                  fmt::format("a pivot is {:.0f} m from the origin, and half floats end at 655 m",
                              length(pivot) / 100),
                  "if the model is not in metres, give --unit-scale");
    }
    const Vec3 axis = part.direction * 0.5F + Vec3{0.5F, 0.5F, 0.5F};
    textures.pivots.values.insert(
        textures.pivots.values.end(),
        {pivot.x, pivot.z, pivot.y, index_as_half(part.parent < 0 ? i : part.parent)});
    textures.axes.values.insert(
        textures.axes.values.end(),
        {axis.x, axis.z, axis.y, std::clamp(part.length * centimetres / 8, 1.0F, 256.0F) / 256});
  }
  textures.pivots.values.resize(std::size_t{4} * columns * rows);
  textures.axes.values.resize(std::size_t{4} * columns * rows);
  return textures;
}

WindVertex wind_vertex(const Model& model, const Plant& plant, std::size_t primitive,
                       std::size_t vertex) {
  const PlantVertex& baked = plant.vertices.at(primitive).at(vertex);
  const PlantPart& part = plant.parts.at(baked.part);
  return {.position = model.primitives.at(primitive).positions.at(vertex),
          .pivot = part.pivot,
          .anchor = part.anchor,
          .sway = baked.sway,
          .flutter = baked.flutter,
          .phase = part.phase,
          .pivot_sway = part.pivot_sway,
          .lever = part.lever};
}

float wind_gust(const Wind& wind, Vec3 place, float time) {
  const float size = std::max(wind.gust_length, 1e-3F);
  const float along = (dot(place, wind.direction) - wind.gust_speed * time) / size;
  const float across = dot(place, cross(kUp, wind.direction)) / size;
  const float front = wave(along + 0.2F * wave(across * 0.6F));
  const float eddy = wave(along * 2.3F + across * 1.1F);
  return 0.5F + 0.35F * front + 0.15F * eddy;
}

Vec3 wind_offset(const Wind& wind, const WindInstance& instance, const WindVertex& vertex,
                 float time) {
  const float fade = smoothstep(clamped_ratio(wind.fade_to - instance.camera_distance,
                                              std::max(wind.fade_to - wind.fade_from, 1e-3F)));
  const float force =
      wind.strength * fade * (1 - wind.gustiness * (1 - wind_gust(wind, instance.origin, time)));
  if (force <= 0 || vertex.sway <= 0) {
    return {};
  }
  const float beat = time * wind.frequency + instance.phase;

  const Vec3 bend = (cross(kUp, wind.direction) * (0.68F + 0.3F * wave(beat)) +
                     wind.direction * (0.15F * wave(beat * 0.7F + instance.phase))) *
                    (force * wind.bend * kRadiansPerDegree);

  const float limb = fraction(std::floor(vertex.phase * 255 + 0.5F) / 16);
  const Vec3 swing =
      wander(wind, beat * 1.9F + limb * 3, beat * 2.3F + limb, beat * 1.5F + limb * 5) *
      (vertex.lever < 0 ? 0 : force * wind.sway);

  // No normal is used: copies of a vertex along a hard edge would part.
  const float along = std::max(vertex.sway - vertex.pivot_sway, 0.0F);
  const Vec3 own = vertex.position - vertex.pivot;
  const float ripple = vertex.phase - along + 0.3F * (own.x + own.z) / std::max(length(own), kTiny);
  const Vec3 shiver = wander(wind, beat * 6.1F + ripple, beat * 7.9F + ripple + vertex.phase,
                             beat * 4.7F + ripple - vertex.phase * 3) *
                      (force * wind.flutter * flutter_share(vertex, along));

  const Vec3 arm = to_world(instance, own);
  const float radius = length(arm);
  const Vec3 carried =
      turn(to_world(instance, vertex.pivot - vertex.anchor), bend * vertex.pivot_sway) +
      swing * (vertex.lever * std::abs(instance.scale.y));
  const Vec3 moved = arm + turn(arm, bend * vertex.sway) +
                     (swing * swing_share(along, vertex.flutter) + shiver) * radius;
  return carried + (moved * (radius / std::max(length(moved), kTiny)) - arm);
}

float wind_reach(const Model& model, const Plant& plant, const Wind& wind) {
  const float force = std::abs(wind.strength);
  const float bend = force * std::abs(wind.bend) * kRadiansPerDegree;
  float reach = 0;
  for (std::size_t p = 0; p < model.primitives.size(); ++p) {
    for (std::size_t i = 0; i < model.primitives[p].positions.size(); ++i) {
      const WindVertex v = wind_vertex(model, plant, p, i);
      const float along = std::max(v.sway - v.pivot_sway, 0.0F);
      const float swing = v.lever < 0 ? 0 : force * std::abs(wind.sway);
      const float push = swing * swing_share(along, v.flutter) +
                         force * std::abs(wind.flutter) * flutter_share(v, along);
      // A push of p radii turns the arm by at most asin p, whose chord is under p (1 + p^2).
      const float own = std::min(bend * v.sway + push * (1 + push * push), 2.0F);
      reach = std::max(reach, bend * v.pivot_sway * distance(v.pivot, v.anchor) + swing * v.lever +
                                  own * distance(v.position, v.pivot));
    }
  }
  return reach;
}

}  // namespace strew::bake
