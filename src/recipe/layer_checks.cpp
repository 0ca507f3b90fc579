// The checks on a layer that involve more than one key.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/names.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

constexpr std::size_t kLongestName = 256;  // Bytes.

void check_own_name(const Recipe& recipe, const std::string& owner, const std::string& name) {
  if (name.empty() || name.size() > kLongestName) {
    refuse_key(recipe, owner + ".name", name.empty() ? "it has no name" : "the name is too long",
               fmt::format("give it a \"name\" of 1 to {} bytes", kLongestName));
  }
}

class LayerChecker {
 public:
  LayerChecker(const Recipe& recipe, const std::vector<std::string>& layer_names, std::size_t index)
      : recipe_(recipe),
        layer_names_(layer_names),
        layer_(recipe.layers[index]),
        path_(join_keys("layers", index)) {}

  void check() const {
    const Arrangement& arrangement = layer_.arrangement;
    if (!layer_.inherit.empty()) {
      refuse("inherit", "templates are applied as a recipe is read",
             "in a recipe made in memory, copy the layer instead");
    }
    if (arrangement.along) {
      check_along(*arrangement.along);
    }
    if (arrangement.around) {
      check_around(*arrangement.around);
    }
    if (arrangement.compete) {
      check_compete(*arrangement.compete);
    }
    if (arrangement.grow) {
      check_grow(*arrangement.grow);
    }
    if (arrangement.rest) {
      refuse_with("rest", {{"lean", layer_.fields.lean.has_value()}});
      check_resting_style("", layer_.style);
      for (std::size_t i = 0; i < layer_.assets.size(); ++i) {
        check_resting_style(join_keys("assets", i) + ".", layer_.assets[i].style);
      }
    }
    if (!layer_.from && !layer_.canopy && (!layer_.prefabs || places_prefabs(layer_))) {
      check_pattern();
    }
    check_assets();
    check_references();
    check_surfaces();
  }

 private:
  [[noreturn]] void refuse(const std::string& key, std::string problem, std::string fix) const {
    refuse_key(recipe_, key.empty() ? path_ : join_keys(path_, key), std::move(problem),
               std::move(fix));
  }

  // Refuses the first of the keys that is given.
  void refuse_with(std::string_view owner,
                   std::initializer_list<std::pair<std::string, bool>> keys) const {
    for (const auto& [key, given] : keys) {
      if (given) {
        refuse(key, fmt::format("\"{}\" already decides that", owner),
               "remove one of the two, or set this to null if it is inherited");
      }
    }
  }

  void check_name(const std::string& key, std::string_view kind, const std::string& name,
                  const std::vector<std::string>& known) const {
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      refuse(key, fmt::format("there is no {} named \"{}\"", kind, name),
             suggest_name(name, known));
    }
  }

  void check_no_pattern(std::string_view owner) const {
    refuse_with(owner, {{"density", layer_.density.has_value()},
                        {"grid_size", layer_.grid_size.has_value()},
                        {"placement", layer_.placement.has_value()},
                        {"compete", layer_.arrangement.compete.has_value()}});
  }

  void check_along(const Along& along) const {
    check_no_pattern("along");
    refuse_with("along", {{"around", layer_.arrangement.around.has_value()},
                          {"direction.yaw", layer_.direction && layer_.direction->yaw}});
    check_name("along.shape", "shape", along.shape, names_in(recipe_.shapes));
    const std::set<double> distinct(along.offsets.begin(), along.offsets.end());
    if (distinct.empty() || distinct.size() != along.offsets.size()) {
      refuse("along.offsets", distinct.empty() ? "there are none" : "two rows are in one place",
             "give each row its own offset, such as [-4, 4]");
    }
  }

  void check_around(const Around& around) const {
    check_no_pattern("around");
    refuse_with("count", {{"around.each", around.each && layer_.count}});
    std::vector<std::string> assets;
    for (const Layer& other : recipe_.layers) {
      if (other.name == around.layer) {
        std::transform(other.assets.begin(), other.assets.end(), std::back_inserter(assets),
                       asset_name);
      }
    }
    check_name("around.layer", "layer", around.layer, layer_names_);
    for (std::size_t i = 0; i < around.assets.size(); ++i) {
      check_name(join_keys("around.assets", i), "parent asset", around.assets[i], assets);
    }
  }

  void check_compete(const Compete& compete) const {
    if (compete.group.empty()) {
      refuse("compete.group", "it has no name", "give the layers that compete the same name");
    }
    if (is_fitted_grid(layer_)) {
      refuse("avoid", "a grid that avoids itself moves its instances off the group's pattern",
             R"(give the group a "spacing" instead)");
    }
    check_shared_pattern(
        "compete", compete.group,
        *std::find_if(recipe_.layers.begin(), recipe_.layers.end(), [&](const Layer& other) {
          return other.arrangement.compete && other.arrangement.compete->group == compete.group;
        }));
  }

  // `first` is a layer of the same group.
  void check_shared_pattern(const std::string& owner, const std::string& group,
                            const Layer& first) const {
    for (const auto& [key, differs] :
         {std::pair{"spacing", first.spacing.value_or(0) != layer_.spacing.value_or(0)},
          {"grid_size", first.grid_size != layer_.grid_size},
          {"jitter", first.jitter.value_or(1) != layer_.jitter.value_or(1)}}) {
      if (differs) {
        refuse(key,
               fmt::format(R"("{}" is in the group "{}" too, with another "{}")", first.name, group,
                           key),
               "give them the same, as from one template");
      }
    }
    if (grown_on(recipe_, layer_) != grown_on(recipe_, first) ||
        layer_.surfaces.trace != first.surfaces.trace) {
      refuse(owner, fmt::format("its rival \"{}\" grows on other ground", first.name),
             R"(give both the same "on" and "trace")");
    }
  }

  void check_grow(const Grow& grow) const {
    if (grow.group.empty()) {
      refuse("grow.group", "it has no name", "give the layers that grow together the same name");
    }
    refuse_with("grow", {{"density", layer_.density.has_value()},
                         {"count", layer_.count.has_value()},
                         {"compete", layer_.arrangement.compete.has_value()},
                         {"along", layer_.arrangement.along.has_value()},
                         {"around", layer_.arrangement.around.has_value()}});
    const std::vector<std::size_t> species = species_in(recipe_.layers, grow.group);
    if (species.empty()) {
      refuse("grow.group", fmt::format("no tree grows in \"{}\", so none can fall", grow.group),
             suggest_name(grow.group, grown_groups(recipe_.layers)));
    }
    if (grow.fallen) {
      refuse_with("grow.fallen", {{"spacing", layer_.spacing.has_value()},
                                  {"grid_size", layer_.grid_size.has_value()},
                                  {"grow.habit", grow.habit != Habit::common},
                                  {"grow.age", !grow.age.empty()},
                                  {"grow.lifespan", grow.lifespan.has_value()},
                                  {"grow.growth", grow.growth.has_value()},
                                  {"grow.seed_distance", grow.seed_distance.has_value()},
                                  {"grow.shade_tolerance", grow.shade_tolerance.has_value()},
                                  {"grow.diameter", grow.diameter.has_value()},
                                  {"grow.parents", !grow.parents.empty()}});
      return;
    }
    refuse_with("grow", {{"avoid." + layer_.name, layer_.avoid.contains(layer_.name)}});
    check_shared_pattern("grow", grow.group, recipe_.layers[species.front()]);
    if (layer_.spacing == 0.0 && !layer_.grid_size) {
      refuse("spacing", "seedlings need some room", "remove it, or give one above 0");
    }
    if (!grow.parents.empty()) {
      check_name("grow.parents", "layer", grow.parents, layer_names_);
    }
    for (const std::size_t index : species) {
      const Layer& other = recipe_.layers[index];
      const Expression age = other.arrangement.grow.value_or(Grow{}).age;
      if (!grow.age.empty() && !age.empty() && age != grow.age) {
        refuse("grow.age", fmt::format(R"("{}" gives "{}" another age)", other.name, grow.group),
               "a stand has one age: give it in one layer only");
      }
    }
    if (std::none_of(layer_.assets.begin(), layer_.assets.end(), [](const Asset& asset) {
          return asset.weight > 0 && asset.stage != LifeStage::dead;
        })) {
      refuse("assets", "none shows a living tree, whose size the species would grow to",
             R"(add one with a "weight" above 0, whose "stage" is not "dead")");
    }
  }

  void check_resting_style(const std::string& owner, const Style& style) const {
    refuse_with("rest", {{owner + "tilt", style.tilt.value_or(0) != 0},
                         {owner + "align", style.align.has_value()},
                         {owner + "align_max", style.align_max.has_value()},
                         {owner + "footprint", style.footprint.has_value()},
                         {owner + "max_sink", style.max_sink.has_value()}});
  }

  void check_pattern() const {
    const double spacing = layer_.spacing.value_or(0);
    if (layer_.density && layer_.count) {
      refuse("count", "\"density\" already says how many", "keep one of the two");
    }
    if (layer_.runtime && layer_.count) {
      refuse("count",
             "a count takes passes over the whole terrain, which a run-time layer cannot make",
             R"(give a "density" instead, or remove "runtime")");
    }
    if (layer_.placement == Placement::grid && !layer_.grid_size) {
      refuse("placement", "a grid needs the width of its cells", "add \"grid_size\" in metres");
    }
    if (!layer_.density && !layer_.count && spacing == 0 && !layer_.grid_size &&
        !layer_.arrangement.along && !layer_.arrangement.around && !layer_.arrangement.grow) {
      refuse("", "nothing says how many instances to place",
             R"(add "density", "count", "grid_size" or a "spacing" above 0)");
    }
    if (layer_.placement == Placement::poisson && layer_.grid_size) {
      refuse("grid_size", "Poisson placement has no grid",
             R"(remove it, or set "placement": "grid")");
    }
    if (layer_.jitter && !layer_.grid_size) {
      refuse("jitter", "only a grid is jittered", "remove it, or add \"grid_size\"");
    }
    if (layer_.grid_size && spacing > *layer_.grid_size) {
      refuse("spacing", fmt::format("{} m cannot fit a grid of {} m", spacing, *layer_.grid_size),
             R"(lower "spacing", or raise "grid_size")");
    }
  }

  // `asset` is an Asset or a Lod.
  void check_builtin(const std::string& path, const auto& asset) const {
    const std::vector<std::string> known = builtin_model_names();
    const std::string name = asset.mesh.substr(kBuiltinPrefix.size());
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      refuse(path + ".mesh", fmt::format("there is no built-in model \"{}\"", name),
             suggest_name(name, known));
    }
    if (!asset.node.empty()) {
      refuse(path + ".node", "a built-in model has no nodes", "remove it");
    }
  }

  void check_lods(const std::string& path, const Asset& asset) const {
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      const Lod& lod = asset.lods[i];
      const std::string own = join_keys(path + ".lods", i);
      if (!lod.model && lod.mesh.empty() &&
          (lod.node.empty() || asset.mesh.empty() || asset.mesh.starts_with(kBuiltinPrefix))) {
        refuse(own, "it names no model", R"(give a "mesh", or a "node" of the asset's own file)");
      }
      if (!lod.model && lod.mesh.starts_with(kBuiltinPrefix)) {
        check_builtin(own, lod);
      }
      if (i > 0 && lod.distance <= asset.lods[i - 1].distance) {
        refuse(own + ".distance",
               fmt::format("{} m is no farther than the level before", lod.distance),
               "list the levels nearest first, each at its own distance");
      }
    }
  }

  void check_assets() const {
    if (layer_.assets.empty()) {
      refuse("assets", "the layer has nothing to place",
             "add a model, or a stand-in such as \"builtin:pine\"");
    }
    std::set<std::string> names;
    for (std::size_t i = 0; i < layer_.assets.size(); ++i) {
      const Asset& asset = layer_.assets[i];
      const std::string own = join_keys("assets", i);
      if (asset.mesh.empty() && !asset.model) {
        refuse(own + ".mesh", "it names no model",
               "give a glTF file, or a stand-in such as \"builtin:pine\"");
      }
      if (!asset.model && asset.mesh.starts_with(kBuiltinPrefix)) {
        check_builtin(own, asset);
      }
      check_lods(own, asset);
      if (asset.stage && !is_species(layer_)) {
        refuse(own + ".stage", "only a species that grows has stages",
               R"(remove it, or give the layer a "grow")");
      }
      const std::string name = asset_name(asset);
      check_own_name(recipe_, join_keys(path_, own), name);
      if (!names.insert(name).second) {
        refuse(own, fmt::format("the layer already has an asset named \"{}\"", name),
               "give one of them another \"name\"");
      }
    }
  }

  void check_whole_cover() const {
    const std::vector<std::string> on = grown_on(recipe_, layer_);
    if (on.empty() || std::find(on.begin(), on.end(), kTerrainSurface) != on.end()) {
      refuse("cover", "only mesh surfaces can be covered whole",
             R"(name only "surfaces" in "on", and give the terrain a layer of its own)");
    }
    if (layer_.grid_size) {
      refuse("grid_size", "a grid lies on the map, and cannot cover walls",
             "give a \"spacing\" instead");
    }
    const Arrangement& how = layer_.arrangement;
    for (const auto& [key, given] : {std::pair{"along", how.along.has_value()},
                                     {"around", how.around.has_value()},
                                     {"compete", how.compete.has_value()},
                                     {"grow", how.grow.has_value()},
                                     {"rest", how.rest.has_value()}}) {
      if (given) {
        refuse(key, "it works on the map, and cannot cover walls",
               "remove it, or the layer's \"cover\"");
      }
    }
    const auto lifts = [](const Style& style) {
      return style.y_offset.value_or(Range{}) != Range{};
    };
    if (lifts(layer_.style) ||
        std::any_of(layer_.assets.begin(), layer_.assets.end(),
                    [&](const Asset& asset) { return lifts(asset.style); })) {
      refuse("y_offset", "with whole cover, origins stay on the surface",
             "remove it, and move the model from its origin instead");
    }
  }

  void check_references() const {
    if (!layer_.mask.empty()) {
      check_name("mask", "mask", layer_.mask, names_in(recipe_.masks));
    }
    for (const auto& [key, uses] :
         {std::pair{"include", &layer_.include}, {"exclude", &layer_.exclude}}) {
      for (std::size_t i = 0; i < uses->size(); ++i) {
        if (const std::string& shape = (*uses)[i].shape; !recipe_.shapes.contains(shape)) {
          check_name(join_keys(key, i), "shape", shape, names_in(recipe_.shapes));
        }
      }
    }
    for (const auto& avoided : layer_.avoid) {
      check_name("avoid." + avoided.first, "layer", avoided.first, layer_names_);
    }
  }

  void check_surfaces() const {
    const LayerSurfaces& use = layer_.surfaces;
    for (std::size_t i = 0; i < use.on.size(); ++i) {
      check_surface_name(recipe_, place_of(recipe_, join_keys(path_ + ".on", i)), use.on[i]);
    }
    for (const auto& [name, headroom] : use.blocked_by) {
      check_surface_name(recipe_, place_of(recipe_, join_keys(path_ + ".blocked_by", name)), name);
    }
    if (use.cover == Cover::whole) {
      check_whole_cover();
    } else if (use.facing) {
      refuse("facing", "seen from above, every face looks up",
             R"(use "slope", or add "cover": "whole")");
    }
  }

  const Recipe& recipe_;
  const std::vector<std::string>& layer_names_;
  const Layer& layer_;
  std::string path_;
};

}  // namespace

void check_layers(const Recipe& recipe) {
  if (recipe.layers.empty()) {
    refuse_key(recipe, "layers", "there are none",
               R"(add one, such as {"name": "trees", "spacing": 4})");
  }
  std::vector<std::string> names;
  for (const Layer& layer : recipe.layers) {
    const std::string path = join_keys("layers", names.size());
    check_own_name(recipe, path, layer.name);
    if (const auto first = std::find(names.begin(), names.end(), layer.name);
        first != names.end()) {
      refuse_key(
          recipe, path + ".name",
          fmt::format("layers[{}] is already named \"{}\"", first - names.begin(), layer.name),
          "give each layer its own name");
    }
    names.push_back(layer.name);
  }
  for (const Layer& layer : recipe.layers) {
    if (places_prefabs(layer) && !layer.prefabs) {
      names.push_back(members_layer_of(layer.name));
    }
  }
  if (!recipe.biomes.empty() || !recipe.templates.empty()) {
    refuse_key(recipe, recipe.biomes.empty() ? "templates" : "biomes",
               "they are turned into layers as a recipe is read",
               "in a recipe made in memory, add the layers themselves");
  }
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    check_given(recipe, i);
    LayerChecker(recipe, names, i).check();
  }
}

// The checks on a layer that starts from a file, a canopy or a prefab.

void check_given(const Recipe& recipe, std::size_t index) {
  const Layer& layer = recipe.layers[index];
  const std::string path = join_keys("layers", index);
  const Arrangement& how = layer.arrangement;
  if (layer.from || layer.canopy) {
    for (const auto& [key, given] : {std::pair{"canopy", layer.from && layer.canopy},
                                     {"density", layer.density.has_value()},
                                     {"grid_size", layer.grid_size.has_value()},
                                     {"placement", layer.placement.has_value()},
                                     {"jitter", layer.jitter.has_value()},
                                     {"along", how.along.has_value()},
                                     {"around", how.around.has_value()},
                                     {"compete", how.compete.has_value()},
                                     {"grow", how.grow.has_value()},
                                     {"cover", layer.surfaces.cover == Cover::whole}}) {
      if (given) {
        refuse_key(recipe, join_keys(path, key),
                   fmt::format("\"{}\" already says where the instances stand",
                               layer.from ? "from" : "canopy"),
                   "remove one of the two, or set this to null if it is inherited");
      }
    }
  }
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const Asset& asset = layer.assets[i];
    const std::string own = join_keys(path + ".assets", i);
    if (!asset.assembly && !asset.members.empty()) {
      refuse_key(recipe, own + ".members", "only a prefab has members", R"(add "assembly": true)");
    }
    if (!asset.assembly && places_prefabs(layer)) {
      refuse_key(recipe, own, "the layer places prefabs, and this is none",
                 R"(give it "assembly": true, or a layer of its own)");
    }
    if (asset.assembly && asset.mesh.starts_with(kBuiltinPrefix)) {
      refuse_key(recipe, own + ".assembly", "a built-in model has no members", "remove it");
    }
    if (asset.assembly && layer.surfaces.cover == Cover::whole) {
      refuse_key(recipe, path + ".cover", "a prefab lies on the map, and cannot cover walls",
                 "remove it");
    }
  }
}

}  // namespace strew
