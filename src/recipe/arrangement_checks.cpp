#include "recipe/arrangement_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/suggest.hpp"
#include "recipe/describe.hpp"
#include "recipe/key_limits.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

class LayerChecker {
 public:
  LayerChecker(const Recipe& recipe, std::size_t index)
      : recipe_(recipe), layer_(recipe.layers[index]), path_(join_keys("layers", index)) {}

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
    if (arrangement.rest) {
      refuse_with("rest", {{"lean", layer_.fields.lean.has_value()}});
      check_resting_style("", layer_.style);
      for (std::size_t i = 0; i < layer_.assets.size(); ++i) {
        check_resting_style(join_keys("assets", i) + ".", layer_.assets[i].style);
      }
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& key, std::string problem, std::string fix) const {
    refuse_key(recipe_, join_keys(path_, key), std::move(problem), std::move(fix));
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
    std::vector<std::string> shapes;
    shapes.reserve(recipe_.shapes.size());
    for (const auto& shape : recipe_.shapes) {
      shapes.push_back(shape.first);
    }
    check_name("along.shape", "shape", along.shape, shapes);
    const std::set<double> distinct(along.offsets.begin(), along.offsets.end());
    if (distinct.empty() || distinct.size() != along.offsets.size()) {
      refuse("along.offsets", distinct.empty() ? "there are none" : "two rows are in one place",
             "give each row its own offset, such as [-4, 4]");
    }
  }

  void check_around(const Around& around) const {
    check_no_pattern("around");
    refuse_with("count", {{"around.each", around.each && layer_.count}});
    std::vector<std::string> layers;
    std::vector<std::string> assets;
    for (const Layer& other : recipe_.layers) {
      layers.push_back(other.name);
      if (other.name == around.layer) {
        std::transform(other.assets.begin(), other.assets.end(), std::back_inserter(assets),
                       asset_name);
      }
    }
    check_name("around.layer", "layer", around.layer, layers);
    for (std::size_t i = 0; i < around.assets.size(); ++i) {
      check_name(join_keys("around.assets", i), "parent asset", around.assets[i], assets);
    }
  }

  void check_compete(const Compete& compete) const {
    if (compete.group.empty()) {
      refuse("compete.group", "it has no name", "give the layers that compete the same name");
    }
    if (layer_.grid_size && layer_.avoid.contains(layer_.name)) {
      refuse("avoid", "a grid that avoids itself moves its instances off the group's pattern",
             R"(give the group a "spacing" instead)");
    }
    const Layer& first =
        *std::find_if(recipe_.layers.begin(), recipe_.layers.end(), [&](const Layer& other) {
          return other.arrangement.compete && other.arrangement.compete->group == compete.group;
        });
    for (const auto& [key, differs] :
         {std::pair{"spacing", first.spacing.value_or(0) != layer_.spacing.value_or(0)},
          {"grid_size", first.grid_size != layer_.grid_size},
          {"jitter", first.jitter.value_or(1) != layer_.jitter.value_or(1)}}) {
      if (differs) {
        refuse(key,
               fmt::format(R"("{}" is in the group "{}" too, with another "{}")", first.name,
                           compete.group, key),
               "give them the same, as from one template");
      }
    }
  }

  void check_resting_style(const std::string& owner, const Style& style) const {
    refuse_with("rest", {{owner + "tilt", style.tilt.value_or(0) != 0},
                         {owner + "align", style.align.has_value()},
                         {owner + "align_max", style.align_max.has_value()},
                         {owner + "footprint", style.footprint.has_value()},
                         {owner + "max_sink", style.max_sink.has_value()}});
  }

  const Recipe& recipe_;
  const Layer& layer_;
  std::string path_;
};

}  // namespace

void check_arrangements(const Recipe& recipe) {
  if (!recipe.biomes.empty() || !recipe.templates.empty()) {
    refuse_key(recipe, recipe.biomes.empty() ? "templates" : "biomes",
               "they are turned into layers as a recipe is read",
               "in a recipe made in memory, add the layers themselves");
  }
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    LayerChecker(recipe, i).check();
  }
}

}  // namespace strew
