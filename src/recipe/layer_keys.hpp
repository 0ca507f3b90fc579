// The keys of layers and their assets.
#pragma once

#include <algorithm>
#include "recipe/describe.hpp"
#include "recipe/given_keys.hpp"
#include "recipe/wind_keys.hpp"
#include "strew/layer.hpp"

namespace strew {

// How instances stand and are drawn.

inline constexpr std::size_t kMostLods = 16;               ///< Of one asset.
inline constexpr Limits kTexelLimits = between(1, 65536);  ///< Along one side of a light map.

template <>
inline constexpr bool kIsList<NodeNames> = true;

inline constexpr Limits kUnitScaleLimits = between(1e-6, 1e6);

constexpr std::array<std::string_view, 3> names_of(UpAxis /*tag*/) { return {"y", "z", "-z"}; }

constexpr std::array<std::string_view, 3> names_of(LodSource /*tag*/) {
  return {"file", "auto", "none"};
}

constexpr std::array<std::string_view, 3> names_of(ImpostorKind /*tag*/) {
  return {"octahedral", "cards", "none"};
}

/// The CollisionShapes that follow the two which are written as false and true.
inline constexpr std::array<std::string_view, 5> kCollisionWords{"capsule", "cylinder", "hull",
                                                                 "mesh", "file"};
inline constexpr std::size_t kFirstCollisionWord = 2;

constexpr Topic topic_of(const Lod& /*tag*/) {
  return {"lod", "A coarser mesh, which moves as its asset's model does, and takes its wind."};
}

void describe(auto& visit, Is<Lod> auto& lod) {
  visit("mesh", lod.mesh,
        {"A glTF or GLB file, or a stand-in.", "the asset's file", {}, Spelling::path});
  visit(
      "node", lod.node,
      {"Takes these nodes of the file, without the first's horizontal offset.", "the whole scene"});
  visit("distance", lod.distance,
        {.doc = "The distance from the camera at which it takes over.",
         .limits = positive(kFarthestPosition),
         .required = true});
  visit("unit_scale", lod.unit_scale,
        {"Metres in one of its units.", "what makes it as large as the asset", kUnitScaleLimits});
  visit("up", lod.up, {"The axis of its file that points up.", "what gives it the asset's shape"});
}

constexpr Topic topic_of(const EngineAssets& /*tag*/) {
  return {"engine", "What importers use in the place of an asset's `mesh`."};
}

void describe(auto& visit, Is<EngineAssets> auto& engine) {
  visit("unreal", engine.unreal, {"A static mesh or a foliage type: `/Game/Trees/Pine`."});
  visit("unity", engine.unity, {"A prefab or a mesh: `Assets/Trees/Pine.prefab`."});
  visit("godot", engine.godot, {"A Mesh resource or a scene: `res://trees/pine.res`."});
  visit("blender", engine.blender, {"The name of a collection or an object in the open file."});
  visit("usd", engine.usd, {"A layer to reference, from the output's folder: `./trees/pine.usd`."});
}

inline constexpr Limits kScaleLimits = between(1e-4, 1e4);

constexpr Topic topic_of(const Scale& /*tag*/) {
  return {"scale", "A random factor for each axis of the model."};
}

void describe(auto& visit, Is<Scale> auto& scale) {
  visit("x", scale.x, {"Width.", "`1`", kScaleLimits});
  visit("y", scale.y, {"Height.", "`1`", kScaleLimits});
  visit("z", scale.z, {"Depth.", "`1`", kScaleLimits});
}

constexpr Topic topic_of(const ClusterLimits& /*tag*/) {
  return {"cluster", "Nearby instances of one asset, which an engine draws and culls together."};
}

void describe(auto& visit, Is<ClusterLimits> auto& cluster) {
  visit("max_instances", cluster.max_instances,
        {"The most instances in one cluster.", "`4096`", between(1, 1e9)});
  visit("max_radius", cluster.max_radius,
        {"Bounds the origins of a cluster's instances.", "grows to hold about 256",
         between(0.01, 2048)});
}

void describe(auto& visit, Is<Style> auto& style) {
  visit("scale", style.scale,
        {"One random factor for all three axes, or one for each.", "`1`", kScaleLimits});
  visit("yaw", style.yaw, {"A random turn about the up axis.", "`[0, 360]`", within(720)});
  visit("tilt", style.tilt, {"A random extra lean of up to this.", "`0`", between(0, 180)});
  visit(
      "align", style.align,
      {"The share of the way from upright to the ground's normal.",
       "1 if only `align_max` is given; else 0, or more for a [low, wide model](models.md#seating)",
       between(0, 1)});
  visit("align_max", style.align_max, {"Caps the lean that `align` gives.", "", between(0, 90)});
  visit("y_offset", style.y_offset, {"A random lift; below zero it buries.", "`0`", within(1000)});
  visit("footprint", style.footprint,
        {"The radius of the base at scale 1, for sinking and avoiding.", "measured from the mesh",
         between(0, 1000)});
  visit("crown", style.crown,
        {"The radius of the crown at scale 1, for `avoid` and `cover()`. It has no effect on "
         "sinking.",
         "the mesh's widest reach", between(0, 1000)});
  visit("sink", style.sink,
        {"Lowers an instance until its base circle is nowhere above the ground.", "`true`"});
  visit("max_sink", style.max_sink,
        {"Rejects an instance that would sink further.",
         "half its height or footprint, whichever is more; less for a [model that "
         "lies](models.md#seating)",
         between(0, kFarthestHeight)});
  visit("cluster", style.cluster, {"Limits on each cluster."});
  visit("cull", style.cull,
        {"The distances from the camera at which instances start to fade, and are gone.", "never",
         between(0, kFarthestPosition)});
  visit("lightmap_resolution", style.lightmap_resolution,
        {"Gives each instance a tile of this many texels a side in its cluster's light-map atlas.",
         "no light map", kTexelLimits});
  visit("lightmap_max_atlas", style.lightmap_max_atlas,
        {"The side of the largest atlas, in texels. Clusters are capped to fit it.", "`4096`",
         kTexelLimits});
  visit("collision", style.collision,
        {"Makes instances solid in the engine. `true` picks the [shape that fits](far-field.md).",
         "`true` if its file has a shape"});
  visit("shadows", style.shadows, {"Whether instances cast shadows in the engine.", "`true`"});
  visit("lod_error", style.lod_error,
        {"The pixels by which a [generated level](far-field.md) may stray where it takes over, in "
         "a 60 degree view that is 1080 high.",
         "`1`", between(0.05, 100)});
  visit("impostor", style.impostor,
        {"The last level that `\"lods\": \"auto\"` makes.", "`\"octahedral\"`"});
  visit("impostor_size", style.impostor_size,
        {"The side of an impostor's atlas, in texels.", "1024, or 512 after a light mesh",
         between(256, 4096)});
}

// How a layer meets shapes and surfaces.

constexpr Topic topic_of(const ShapeUse& /*tag*/) {
  return {"border", "A shape that a layer includes or excludes, and how the layer meets its edge."};
}

void describe(auto& visit, Is<ShapeUse> auto& use) {
  visit("shape", use.shape, {.doc = "The shape's name.", .required = true, .shorthand = true});
  visit("margin", use.margin,
        {"The gap that footprints keep from the edge. Below zero, they may cross it.", "`0`",
         within(10000)});
  visit("falloff", use.falloff,
        {"The width of a soft edge beyond the margin, over which the density becomes full.", "`0`",
         between(0, 10000)});
}

constexpr std::array<std::string_view, 2> names_of(Cover /*tag*/) { return {"above", "whole"}; }

constexpr std::array<std::string_view, 4> names_of(ColorChannel /*tag*/) {
  return {"r", "g", "b", "a"};
}

constexpr Topic topic_of(const VertexColorMask& /*tag*/) {
  return {"vertex_color", "One channel of the surfaces' vertex colours, read as stored."};
}

void describe(auto& visit, Is<VertexColorMask> auto& mask) {
  visit("channel", mask.channel, {.doc = "Which one.", .required = true, .shorthand = true});
  visit("invert", mask.invert, {"Takes each weight from 1.", "`false`"});
}

void describe(auto& visit, Is<LayerSurfaces> auto& use) {
  visit("on", use.on,
        {"Names of the surfaces that it grows on, of which `terrain` is the heightmap.",
         "the terrain; every surface if there is none, or if `cover` is `whole`"});
  visit("blocked_by", use.blocked_by,
        {"The headroom that a footprint needs under each named surface.", "",
         between(0, 2 * kFarthestHeight)});
  visit("trace", use.trace,
        {"The world Y within which ground counts. Rays pass through whatever is higher.", "",
         within(kFarthestHeight)});
  visit("cover", use.cover,
        {"`above` places on the topmost hit. `whole` covers walls and overhangs too: `density` is "
         "then a square metre of surface, and `spacing` is in three dimensions.",
         "`\"above\"`"});
  visit("facing", use.facing,
        {"With whole cover, the angle from straight up to a face's normal: `[100, 180]` is "
         "overhangs only.",
         "", between(0, 180)});
  visit("materials", use.materials,
        {"Multiplies the density on the surfaces' materials, by name. Any other weighs 0.", "",
         between(0, 1)});
  visit("vertex_color", use.vertex_color, {"Multiplies the density on surfaces."});
}

// The keys that take expressions.

/// A key whose value is an expression, for which a bare number will do.
constexpr Key expression_key(std::string_view doc, std::string_view fallback = "") {
  return {.doc = doc, .fallback = fallback, .spelling = Spelling::seed};
}

constexpr Topic topic_of(const Tint& /*tag*/) {
  return {"tint", "A colour for each instance, which multiplies its model's."};
}

void describe(auto& visit, Is<Tint> auto& tint) {
  visit("colors", tint.colors,
        {.doc = "Colours such as `\"#c8e0a0\"`, blended evenly from 0 to 1.",
         .required = true,
         .shorthand = true,
         .most_items = 256});
  visit("by", tint.by,
        expression_key("An expression from 0 to 1 that picks the colour.", "random"));
}

constexpr Topic topic_of(const Lean& /*tag*/) {
  return {"lean", "A lean that follows fields, on top of `align` and `tilt`."};
}

void describe(auto& visit, Is<Lean> auto& lean) {
  visit("by", lean.by,
        {.doc = "An expression in degrees, up to 90. Below zero it leans the other way.",
         .spelling = Spelling::seed,
         .required = true,
         .shorthand = true});
  visit("toward", lean.toward,
        expression_key("An expression for the bearing: 0 is north (-Z) and 90 is east (+X).",
                       "downhill"));
}

void describe(auto& visit, Is<LayerFields> auto& fields) {
  visit("rules", fields.rules,
        {.doc = "[Expressions](fields.md). Each is held to 0 to 1, and multiplies the density.",
         .spelling = Spelling::seed,
         .most_items = 256});
  visit("size", fields.size, expression_key("An expression that multiplies the scale.", "`1`"));
  visit("tint", fields.tint, {"Colours the instances."});
  visit("lean", fields.lean, {"Leans the instances."});
  visit("attributes", fields.attributes,
        {.doc = "Expressions to write with each instance, by the name of the attribute.",
         .spelling = Spelling::seed,
         .most_items = 32});
}

// Arrangements.

inline constexpr int kMostCompanions = 1024;  ///< Of one parent, in one layer.

constexpr std::array<std::string_view, 3> names_of(Facing /*tag*/) {
  return {"along", "inward", "outward"};
}

constexpr Topic topic_of(const Along& /*tag*/) {
  return {"along", "Rows beside a path, or round an area. See [arranging](arranging.md)."};
}

void describe(auto& visit, Is<Along> auto& along) {
  visit("shape", along.shape, {.doc = "The name of a shape.", .required = true});
  visit("interval", along.interval,
        {.doc = "The distance from one to the next, along their row.",
         .limits = between(0.01, 10000),
         .required = true});
  visit("offsets", along.offsets,
        {.doc = "A row for each: to the right of a path, or outside a rim. Below zero is the "
                "other side.",
         .fallback = "`[0]`",
         .limits = within(1000),
         .most_items = 256});
  visit("from_edge", along.from_edge,
        {"Offsets start at the edge of a path's width, not at its centre.", "`false`"});
  visit("start", along.start, {"How far along its row the first stands.", "`0`", between(0, 1e6)});
  visit("stray", along.stray, {"Moves each at random by up to this.", "`0`", between(0, 1000)});
  visit("facing", along.facing,
        {"Turns the model's +Z along the line, toward it or away. `yaw` then defaults to 0.",
         "`\"along\"`"});
}

constexpr Topic topic_of(const Around& /*tag*/) {
  return {"around", "Companions of another layer's instances."};
}

void describe(auto& visit, Is<Around> auto& around) {
  visit("layer", around.layer, {.doc = "The parents.", .required = true, .shorthand = true});
  visit("each", around.each,
        {"How many a parent has on average, before rules take any.", "`4`",
         between(0, kMostCompanions)});
  visit("distance", around.distance,
        {"From the edge of the parent's footprint.", "`[0, 2]`", between(0, 1000)});
  visit("assets", around.assets, {"The names of the parent assets that have companions.", "all"});
}

constexpr Topic topic_of(const Clumps& /*tag*/) {
  return {"clumps", "Patches with ragged edges. A `tint` without a `by` is one for each clump."};
}

void describe(auto& visit, Is<Clumps> auto& clumps) {
  visit("spacing", clumps.spacing,
        {.doc = "The mean distance between their centres.",
         .limits = between(0.05, 1e5),
         .required = true});
  visit("radius", clumps.radius,
        {"How far each reaches at most.", "a fifth to half of the spacing", between(0.01, 1e5)});
  visit("share", clumps.share,
        {"The share of the places for a clump that have one.", "`1`", between(0, 1)});
  visit("softness", clumps.softness,
        {"The outer share of the radius over which a clump thins out.", "`0.5`", between(0, 1)});
  visit("size", clumps.size,
        {"A random factor on the scale, one for each clump.", "`1`", between(0.01, 10)});
}

constexpr Topic topic_of(const Compete& /*tag*/) {
  return {"compete", "Layers of a group share one pattern, and win its places by how they suit."};
}

void describe(auto& visit, Is<Compete> auto& compete) {
  visit("group", compete.group,
        {.doc = "Any name. It seeds the pattern.", .required = true, .shorthand = true});
  visit("suits", compete.suits,
        expression_key("An expression that multiplies what the layer's rules make of a place.",
                       "`1`"));
  visit("sharpness", compete.sharpness,
        {"The power to which that is raised: higher gives purer stands.", "`1`", between(0.1, 32)});
}

constexpr Topic topic_of(const Rest& /*tag*/) {
  return {"rest", "A rectangular base that lies on the ground, for logs, slabs and patches."};
}

void describe(auto& visit, Is<Rest> auto& rest) {
  visit("max_uneven", rest.max_uneven,
        {"Rejects an instance if the ground rises further than this into its base.", "`0.25`",
         between(0, 1000)});
  visit("size", rest.size,
        {"The base at scale 1, centred on the origin.", "the model's bounds", between(0.01, 1000),
         Spelling::one_for_all});
}

constexpr std::array<std::string_view, 5> names_of(Habit /*tag*/) {
  return {"common", "pioneer", "shade-bearer", "plantation", "savanna"};
}

constexpr std::array<std::string_view, 4> names_of(LifeStage /*tag*/) {
  return {"sapling", "mature", "old", "dead"};
}

constexpr Topic topic_of(const Grow& /*tag*/) {
  return {"grow", "One species of a [grown forest](growing.md)."};
}

void describe(auto& visit, Is<Grow> auto& grow) {
  visit("group", grow.group,
        {.doc = "Any name. Layers of one group share the ground and the light.",
         .required = true,
         .shorthand = true});
  visit("habit", grow.habit, {"Its [way of life](growing.md#habits).", "`\"common\"`"});
  visit("age", grow.age,
        expression_key("The stand's age in years, which may be an expression. One layer gives it "
                       "for its whole group.",
                       "the longest lifespan; a quarter of it for a plantation"));
  visit("lifespan", grow.lifespan,
        {"The years that a tree lives if nothing shades it.", "the habit's", between(1, 10000)});
  visit("growth", grow.growth,
        {"The metres of height that a young tree gains in a year of full light.", "the habit's",
         between(0.001, 100)});
  visit("seed_distance", grow.seed_distance,
        {"The farthest that seeds fall from their parent.", "the habit's", between(0.1, 1000)});
  visit("shade_tolerance", grow.shade_tolerance,
        {"0 needs full light, and 1 lives in deep shade.", "the habit's", between(0, 1)});
  visit("diameter", grow.diameter,
        {"The diameter of a full-grown trunk.", "a thirtieth of the height", between(0.001, 100)});
  visit("parents", grow.parents,
        {"A layer whose instances are its first parents. No seed then comes from elsewhere."});
  visit("fallen", grow.fallen,
        {"The layer is no species: it places the group's fallen trees.", "`false`"});
}

void describe(auto& visit, Is<Arrangement> auto& arrangement) {
  visit("along", arrangement.along, {"Places the layer along a shape, instead of a `density`."});
  visit("around", arrangement.around, {"Places it around another, instead of a `density`."});
  visit("clumps", arrangement.clumps, {"Gathers it into clumps."});
  visit("compete", arrangement.compete, {"Makes it one of several species that share a spacing."});
  visit("grow", arrangement.grow, {"Grows it from seed, instead of a `density`."});
  visit("rest", arrangement.rest, {"Lays its instances on the ground along their whole length."});
}

// Assets and layers.

inline constexpr std::size_t kMostAssets = 1024;  ///< In one layer.

constexpr Topic topic_of(const Asset& /*tag*/) {
  return {"asset", "One model that a layer places."};
}

void describe(auto& visit, Is<Asset> auto& asset) {
  visit(
      "mesh", asset.mesh,
      {.doc = "A glTF or GLB file, or a stand-in: `builtin:pine`, `builtin:broadleaf`, "
              "`builtin:bush`, `builtin:fern`, `builtin:grass`, `builtin:rock`, `builtin:decal`, "
              "`builtin:palm`, `builtin:banana`, `builtin:flower`, `builtin:log`, `builtin:fence`, "
              "`builtin:snag`.",
       .spelling = Spelling::path,
       .required = true,
       .shorthand = true});
  visit(
      "node", asset.node,
      {"Takes these nodes of the file, without the first's horizontal offset.", "the whole scene"});
  visit("variants", asset.variants,
        {"Makes an asset of each [plant in the file](models.md#several-plants-in-one-file).",
         "only if their names say that they are variants"});
  visit("assembly", asset.assembly,
        {"The file is a [prefab](existing.md#prefabs): it is placed as one, and each member is "
         "written as an instance.",
         "`false`"});
  visit("members", asset.members, {"Settings for a prefab's members, by node or by mesh."});
  visit("vertex_colors", asset.vertex_colors,
        {"Whether `COLOR_0` tints the model.",
         "unless it holds [a game's wind data](models.md#wind-data-in-vertex-colours)"});
  visit("name", asset.name,
        {"Unique in its layer. Edits and engines know the asset by it.",
         "the first node, else the file's stem"});
  visit("seed", asset.seed,
        {"Decides which instances the asset wins. `strew rename` sets it to the old name.",
         "the name"});
  visit("weight", asset.weight,
        {"Its share of the layer, against the other assets' weights. With 0 it stands only where "
         "an edit puts it.",
         "`1`", zero_or(1e-9, 1e9)});
  visit("suits", asset.suits,
        expression_key("An [expression](fields.md) that multiplies the weight from place to place.",
                       "`1`"));
  visit("stage", asset.stage,
        {"The [stage of life](growing.md#stages) that it shows, in a layer that grows.",
         "any living one"});
  visit("unit_scale", asset.unit_scale,
        {"Metres in one of the model's units: 0.01 for centimetres.",
         "1, [unless that cannot be right](models.md#units-axes-and-origin)", kUnitScaleLimits});
  visit("up", asset.up,
        {"The axis of the file that points up.", "y, but a model that seems to lie is refused"});
  visit("recentre", asset.recentre,
        {"Moves the middle of the model's base over its origin.",
         "only if it stands away from its origin"});
  visit("rebase", asset.rebase,
        {"Moves the model so that its lowest point is at its origin.", "only if it would float"});
  visit("wind", asset.wind,
        {"Bakes wind data into the model, and gives each instance a `phase`.", "`false`"});
  // A word in the place of the list is read into the style.
  visit("lods", asset.lods,
        {.doc = "Coarser meshes, nearest first, or a word as for a layer.",
         .fallback = "the layer's",
         .most_items = kMostLods});
  visit(
      "engine", asset.engine,
      {"What each [engine's](engines.md) project already has for it. `mesh` is then a stand-in."});
  describe(visit, asset.style);
}

constexpr Topic topic_of(const Band& /*tag*/) {
  return {"band", "A range, both ends included, that may have a soft edge."};
}

void describe(auto& visit, Is<Band> auto& band) {
  visit("range", band.range,
        {.doc = "Nothing stands outside it.", .required = true, .shorthand = true});
  visit("falloff", band.falloff,
        {"The width of the soft edge, which lies inside the range.", "`0`",
         between(0, 2 * kFarthestHeight)});
}

constexpr Topic topic_of(const LayerDirection& /*tag*/) {
  return {"direction",
          "Horizontal directions that comb a layer, stretched over the terrain like a mask."};
}

void describe(auto& visit, Is<LayerDirection> auto& field) {
  visit("image", field.image,
        {.doc = "Red is along +X and green along +Z, each stored as 0.5 * d + 0.5.",
         .spelling = Spelling::path,
         .shorthand = true});
  visit("lean", field.lean, {"The lean for a direction of length 1.", "`72`", between(0, 180)});
  visit("yaw", field.yaw,
        {"Turns instances to face along it. The layer's `yaw` then defaults to 0.", "`false`"});
}

constexpr std::array<std::string_view, 2> names_of(AvoidFrom /*tag*/) { return {"base", "crown"}; }

constexpr Topic topic_of(const Avoidance& /*tag*/) {
  return {"avoid", "How far a layer keeps from another, or from itself."};
}

void describe(auto& visit, Is<Avoidance> auto& avoidance) {
  visit("gap", avoidance.gap,
        {.doc = "The least gap between two instances.",
         .fallback = "`0`",
         .limits = between(0, 1000),
         .shorthand = true});
  visit("from", avoidance.from,
        {"Measures it between their footprints, or between their crowns.",
         "`crown` if both layers give a `crown`, else `base`"});
}

/// Whether `layer` avoids `other`, which may be itself, and measures that from their crowns.
inline bool avoids_crowns(const Layer& layer, const Layer& other) {
  const auto gives_crown = [](const Layer& one) {
    return one.style.crown || std::any_of(one.assets.begin(), one.assets.end(),
                                          [](const Asset& asset) { return asset.style.crown; });
  };
  const auto found = layer.avoid.find(other.name);
  const AvoidFrom usual =
      gives_crown(layer) && gives_crown(other) ? AvoidFrom::crown : AvoidFrom::base;
  return found != layer.avoid.end() && found->second.from.value_or(usual) == AvoidFrom::crown;
}

/// Whether it is a grid that keeps its footprints apart by moving them within their cells.
inline bool is_fitted_grid(const Layer& layer) {
  return layer.grid_size && layer.avoid.contains(layer.name) && !avoids_crowns(layer, layer);
}

/// Whether it grows, and is not a layer of fallen trees.
inline bool is_species(const Layer& layer) {
  return layer.arrangement.grow && !layer.arrangement.grow->fallen;
}

/// The layers that are the species of a grown group, in the order of their names.
inline std::vector<std::size_t> species_in(const std::vector<Layer>& layers,
                                           std::string_view group) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::optional<Grow>& grow = layers[i].arrangement.grow;
    if (grow && !grow->fallen && grow->group == group) {
      found.push_back(i);
    }
  }
  std::sort(found.begin(), found.end(),
            [&](std::size_t a, std::size_t b) { return layers[a].name < layers[b].name; });
  return found;
}

/// The groups that have a species.
inline std::vector<std::string> grown_groups(const std::vector<Layer>& layers) {
  std::map<std::string, bool> groups;
  for (const Layer& layer : layers) {
    if (const std::optional<Grow>& grow = layer.arrangement.grow; grow && !grow->fallen) {
      groups[grow->group] = true;
    }
  }
  return names_in(groups);
}

constexpr std::array<std::string_view, 2> names_of(Placement /*tag*/) {
  return {"poisson", "grid"};
}

constexpr Topic topic_of(const Layer& /*tag*/) {
  return {
      "layer",
      "Instances that share a pattern and rules. A layer needs a `name` and one of `density`, "
      "`count`, `spacing`, `grid_size`, `along`, `around` or `grow`. Only the seeds, `spacing`, "
      "`grid_size`, `along`, `around` and a `compete` or `grow` group choose the "
      "pattern: no other key rearranges it."};
}

void describe(auto& visit, Is<Layer> auto& layer) {
  visit("name", layer.name, {.doc = "Unique in the recipe.", .required = true});
  visit("inherit", layer.inherit,
        {"A template, whose keys serve where the layer has none. `null` unsets one."});
  visit("seed", layer.seed,
        {"Chooses its pattern. `strew rename` sets it to the old name, so nothing moves.",
         "the name",
         {},
         Spelling::seed});
  visit("assets", layer.assets,
        {.doc = "The models to place.",
         .fallback = "`[\"builtin:pine\"]`",
         .most_items = kMostAssets});
  visit("from", layer.from, {"Takes its instances from a file, instead of a `density`."});
  visit("canopy", layer.canopy, {"Puts one at each treetop of a canopy height map instead."});
  visit("placement", layer.placement,
        {"`poisson` is random, at least `spacing` apart; `grid` has one candidate a cell.",
         "`grid` if there is a `grid_size`, else `poisson`"});
  visit("density", layer.density,
        {"Instances a square metre of map, before rules take any.",
         "as full as the spacing or the grid allows", between(0, 1e6)});
  visit("count", layer.count,
        {"Exactly this many on the whole terrain, instead of a `density`.", "", between(0, 1e12)});
  visit("coverage", layer.coverage,
        {"Multiplies the density until [strokes](painting.md) change it: 0 for a layer that is "
         "only painted.",
         "`1`", between(0, 1000)});
  visit("spacing", layer.spacing,
        {"The least horizontal distance between two instances. For one that follows their size, "
         "[`avoid` crowns](placement.md#crowns).",
         "`0`", zero_or(0.01, 1000)});
  visit("grid_size", layer.grid_size, {"The width of a grid's cells.", "", between(0.01, 10000)});
  visit("jitter", layer.jitter,
        {"How much of its cell an instance may stray over, while it keeps `spacing`.", "`1`",
         between(0, 1)});
  visit("slope", layer.slope,
        {"The slope of the ground underneath: `[40, 90]` is cliffs only.", "", between(0, 90)});
  visit("height", layer.height, {"The ground's world Y.", "", within(kFarthestHeight)});
  visit("mask", layer.mask, {"The name of a mask, which multiplies the density."});
  visit("include", layer.include, {"Shapes. The layer stays inside them."});
  visit("exclude", layer.exclude, {"Shapes. The layer stays out of them."});
  visit("avoid", layer.avoid,
        {"The gap to the footprints or the crowns of each named layer, which may be itself.", "",
         between(0, 1000)});
  describe(visit, layer.surfaces);
  visit("direction", layer.direction, {"Leans or turns instances along painted directions."});
  describe(visit, layer.fields);
  describe(visit, layer.arrangement);
  visit("runtime", layer.runtime,
        {"Leaves the layer out of builds, for a game to place around its camera.", "`false`"});
  visit("output", layer.output,
        {"With `false` it counts for other layers, but is written only if it is asked for by name.",
         "`true`"});
  visit("gameplay", layer.gameplay,
        {"The layer affects gameplay, so no quality setting thins it.", "`false`"});
  visit("lods", layer.style.lods,
        {"Its assets' levels of detail: [those in their files](models.md#levels-of-detail), "
         "[generated ones](far-field.md), or none.",
         "`\"file\"`"});
  describe(visit, layer.style);
}

}  // namespace strew
