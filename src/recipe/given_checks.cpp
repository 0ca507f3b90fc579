// The checks on a layer that starts from a file, a canopy or a prefab.

#include <fmt/core.h>

#include <utility>

#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {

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
