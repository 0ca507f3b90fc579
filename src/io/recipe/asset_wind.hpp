// Gives a recipe's assets their wind as it is loaded.
#pragma once

#include <string>
#include <vector>

#include "strew/error.hpp"
#include "strew/recipe.hpp"

namespace strew {

class AssetWindBaker {
 public:
  /// Replaces the asset's model and levels of detail with ones that are fitted and have wind.
  /// `place` is the asset's, for messages. Assets that are alike share one bake.
  void bake(Asset& asset, const Layer& layer, const std::string& place, Warnings& warnings);

 private:
  struct Bake {
    SharedModel stored;
    std::string mesh;
    std::optional<ModelFit> fit;
    WindSettings settings;
    SharedModel baked;
  };
  std::vector<Bake> bakes_;
};

}  // namespace strew
