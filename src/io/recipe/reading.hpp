// The stages between a recipe's JSON and a Recipe that is ready to plan.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/text/json.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"
#include "strew/recipe.hpp"

namespace strew {

// Turns a recipe's templates and biomes into plain layers.

/// The keys of a recipe or a biome as they are written, unchecked. Defined in parse.cpp.
Recipe read_keys(const JsonValue& json, const std::string& file);

/// `recipe` is what read_keys made of `json`, whose paths are relative to `folder`. It is left with
/// no `templates`, `inherit` or `biomes`, and its origin tells where each key came from.
void expand_recipe(Recipe& recipe, const JsonValue& json, const std::filesystem::path& folder);

/// One Asset, Scale or Band as a recipe has it, which is how the edit log has it too.
template <class T>
T read_setting(const JsonValue& json);
template <class T>
std::string setting_json(const T& value);

// A layer's name is its seed, so two names that look the same must be the same bytes. Layer names,
// and every reference to one, are put in Unicode's composed form as they are read.

void compose_layer_names(Layer& layer);
void compose_layer_names(Biome& biome);
void compose_layer_names(auto& /*other*/) {}

/// An expression with the layers that it names composed. Any other text comes back as it is.
std::string with_composed_layers(const std::string& expression);

/// Release 1.0 seeded a layer by its name as it was typed. Where the log's fingerprints show that
/// it was made under another spelling, that becomes the seed, so the edits still find their
/// instances.
void keep_logged_seeds(Recipe& recipe, const std::filesystem::path& log);

// Loads the models of a recipe's assets.

/// Fills each model that names a file and was not handed in. An asset whose file holds several
/// plants becomes one asset for each. Throws ErrorKind::usage, with the key that settles it, where
/// the right reading of a file is a guess.
void load_asset_models(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings);

// Gives a recipe's assets their wind as it is loaded.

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
