#include "scene/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "collide/collide.hpp"
#include "math/models.hpp"
#include "math/topology.hpp"
#include "math/vector.hpp"
#include "recipe/layer_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

double longest_side(const Bounds& box) {
  const Vec3 size = box.max - box.min;
  return std::max({size.x, size.y, size.z});
}

// The same box, for a file in which `up` points to the sky.
Bounds upright_box(const Bounds& box, UpAxis up) {
  const Vec3 corner = upright(box.min, up);
  return hull(Bounds{corner, corner}, upright(box.max, up));
}

// How a model would meet the ground if `up` pointed to the sky.
class Stance {
 public:
  Stance(const Model& model, UpAxis up)
      : model_(model),
        up_(up),
        box_(upright_box(bounds_of(model), up)),
        height_(box_.max.y - box_.min.y) {}

  // Artists put the origin at the bottom, or sink the model a little past it.
  [[nodiscard]] bool starts_at_origin() const {
    return box_.min.y >= -0.2F * height_ && box_.min.y <= 0.02F * height_;
  }

  // The share of its height that is below the origin.
  [[nodiscard]] float sunk() const { return -box_.min.y / height_; }

  [[nodiscard]] bool is_tall() const { return height_ > 1.2F * width_below(1); }

  // 0 if the origin is under the middle of the model's foot, and about 0.5 at the foot's edge.
  [[nodiscard]] double off_centre() const {
    const Bounds foot = below(std::max(box_.min.y, 0.0F) + height_ / 20);
    const auto off = [&](float low, float high) {
      return std::abs(low + high) / 2 / (high - low + 0.05 * longest_side(box_));
    };
    return std::max(off(foot.min.x, foot.max.x), off(foot.min.z, foot.max.z));
  }

  // Its lowest part is slim and does not flare, under something much wider.
  [[nodiscard]] bool has_stem() const {
    const float stem = width_below(0.1F);
    return stem <= 1.5F * width_below(0.02F) && 3 * stem <= width_below(1) && 2 * stem < height_;
  }

  // A log lies along an axis with its origin at one end as readily as a post stands on it.
  [[nodiscard]] bool is_bar() const {
    return height_ > 2 * width_below(1) && width_below(0.02F) > 0.3F * width_below(1);
  }

 private:
  [[nodiscard]] Bounds below(float level) const {
    std::optional<Bounds> box;
    const auto add = [&](Vec3 point) { box = hull(box.value_or(Bounds{point, point}), point); };
    topology::for_each_triangle(model_, {}, [&](std::uint32_t p, const topology::Face& face) {
      for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 a = upright(model_.primitives[p].positions[face[k]], up_);
        const Vec3 b = upright(model_.primitives[p].positions[face[(k + 1) % 3]], up_);
        if (a.y <= level) {
          add(a);
        }
        if ((a.y <= level) != (b.y <= level)) {
          add(a + (b - a) * ((level - a.y) / (b.y - a.y)));
        }
      }
    });
    return box.value_or(Bounds{});
  }

  [[nodiscard]] float width_below(float share) const {
    const Bounds box = below(box_.min.y + share * height_);
    return std::max(box.max.x - box.min.x, box.max.z - box.min.z);
  }

  const Model& model_;
  UpAxis up_;
  Bounds box_;
  float height_;
};

bool has_leaves(const Model& model) {
  return std::ranges::any_of(model.primitives, [&](const Primitive& primitive) {
    return tissue_by_name(model, primitive) == Tissue::leaves;
  });
}

bool seems_to_grow_along(const Model& model, UpAxis up, bool is_plant) {
  const Stance as_is(model, UpAxis::y);
  const Stance turned(model, up);
  if (!turned.starts_at_origin()) {
    return false;
  }
  if (as_is.starts_at_origin()) {
    const bool centred = turned.off_centre() + 0.15 < std::min(as_is.off_centre(), 0.75);
    // A clump has no middle to go by, but its stems end at the origin only when it is upright.
    const bool flush = as_is.sunk() > 0.1F && turned.sunk() < 0.03F && turned.is_tall() &&
                       turned.off_centre() < 0.6;
    return (centred || flush) && (is_plant || !turned.is_bar());
  }
  return turned.has_stem() || (turned.off_centre() < 0.6 && (is_plant || !turned.is_bar()));
}

// The bottom of its wood, unless leaves reach so far below that they must be what it stands on.
float lowest_stem(const Model& model, const Bounds& box) {
  float lowest = box.max.y;
  for (const Primitive& primitive : model.primitives) {
    if (tissue_by_name(model, primitive) != Tissue::leaves) {
      for (const Vec3& position : primitive.positions) {
        lowest = std::min(lowest, position.y);
      }
    }
  }
  return lowest - box.min.y < (box.max.y - box.min.y) / 7 ? lowest : box.min.y;
}

constexpr std::array<std::string_view, 18> kHerbs{
    "grass",  "tuft",  "fern",      "flower", "weed",   "herb",     "clover", "mushroom", "reed",
    "nettle", "daisy", "dandelion", "lily",   "sprout", "seedling", "pebble", "wheat",    "corn"};
constexpr std::array<std::string_view, 4> kShrubs{"bush", "shrub", "sapling", "cactus"};
constexpr std::array<std::string_view, 6> kDebris{"stump", "log",     "rock",
                                                  "stone", "boulder", "pebble"};
constexpr std::array<std::string_view, 18> kLarge{
    "tree",  "palm", "pine",   "oak",      "spruce", "fir",   "birch", "billboard", "impost",
    "cliff", "rock", "corner", "building", "house",  "tower", "wall",  "mountain",  "cloud"};

class Fitter {
 public:
  Fitter(const Asset& asset, const Layer& layer)
      : asset_(asset), layer_(layer), name_(asset_name(asset)) {}

  FitChoice choose(const Model& stored) && {
    choose_up(stored);
    std::optional<Model> turned;
    if (choice_.fit.up != UpAxis::y) {
      turned = fit_model(stored, {.up = choice_.fit.up});
    }
    const Model& model = turned ? *turned : stored;
    box_ = bounds_of(model);
    const double ground = box_.max.y < 0 ? box_.min.y : std::max(box_.min.y, 0.0F);
    ModelBase base = find_base(model, ground);
    choose_units(model, base);
    choose_height(model);
    if (const double moved = choice_.fit.origin.y; moved != 0 && moved != ground) {
      base = find_base(model, moved);
    }
    choose_centre(model, base);
    return std::move(choice_);
  }

 private:
  void decide(const char* topic, std::string choice, std::string reason) {
    choice_.decisions.push_back({topic, std::move(choice), std::move(reason)});
  }

  void doubt(const char* topic, const std::string& reason, std::string fix) {
    decide(topic, "undecided", fmt::format("{}, so a scatter stops until you {}", reason, fix));
    choice_.doubts.push_back({"", fmt::format("\"{}\": {}", name_, reason), std::move(fix)});
  }

  void choose_up(const Model& model) {
    choice_.fit.up = asset_.up.value_or(UpAxis::y);
    if (asset_.up) {
      return;
    }
    for (const auto& [up, key] : {std::pair{UpAxis::z, "z"}, std::pair{UpAxis::minus_z, "-z"}}) {
      if (seems_to_grow_along(model, up, is_plant(model))) {
        doubt("up", "it seems to be Z-up, and would lie on its side",
              fmt::format(
                  R"(give the asset "up": "{}" to stand it up, or "up": "y" if it is meant to lie)",
                  key));
        choice_.fit.up = up;  // So that any other doubt is about the upright model.
        return;
      }
    }
    decide("up", "+Y", "glTF says so, and its shape does not disagree");
  }

  // Whether the asset's name, or those of all its parts, have one of the words.
  [[nodiscard]] bool is_called(const Model& model, std::span<const std::string_view> words) const {
    const auto has = [&](const std::string& text) { return find_last_word(text, words) >= 0; };
    return has(name_) || has(asset_name({.mesh = asset_.mesh})) ||
           std::ranges::all_of(model.primitives, [&](const Primitive& primitive) {
             return has(primitive.node) || has(material_name(model, primitive));
           });
  }

  [[nodiscard]] bool is_plant(const Model& model) const {
    return has_leaves(model) || is_called(model, kHerbs) || is_called(model, kShrubs);
  }

  // What a model cannot be if a unit of it is `metres` long as placed; null if it may be so.
  [[nodiscard]] const char* too_large_for(const Model& model, const ModelBase& base,
                                          double metres) const {
    const double height = (box_.max.y - box_.min.y) * metres;
    if (longest_side(box_) * metres > 150 || height > 120) {
      return "any plant";
    }
    if (longest_side(box_) * metres > 40 &&
        (is_called(model, kShrubs) || is_called(model, kDebris))) {
      return "the shrub, log or stone that its name says it is";
    }
    if (height <= 6 || is_called(model, kLarge)) {
      return nullptr;
    }
    if (is_called(model, kHerbs)) {
      return "the small plant that its name says it is";
    }
    const double across = std::max(base.box.x1 - base.box.x0, base.box.z1 - base.box.z0) * metres;
    if (height > 12 && base.only_sheets && across > height / 8) {
      return "a tuft of blades with no trunk";
    }
    // Only trees grow so large, and a tree is much taller than its trunk is wide.
    if (longest_side(box_) * metres > 40 && across > height / 8 && !is_generated(asset_)) {
      return "a plant or a stone that stands on no trunk";
    }
    const double apart = layer_.spacing.value_or(layer_.grid_size.value_or(
        layer_.density.value_or(0) > 0 ? 1 / std::sqrt(*layer_.density) : HUGE_VAL));
    return height > 12 && apart < height / 100 && !is_generated(asset_)
               ? "something that its layer packs so closely"
               : nullptr;
  }

  void choose_units(const Model& model, const ModelBase& base) {
    constexpr double kSmallestPlant = 0.002;
    choice_.fit.unit_scale = asset_.unit_scale.value_or(1);
    if (asset_.unit_scale) {
      return;
    }
    const Scale scale = setting(asset_, layer_, &Style::scale).value_or(Scale{});
    const Range factor = scale.uniform ? scale.x : scale.y;
    const double size = longest_side(box_);
    // A `scale` may stand in for the units, and a large one is meant.
    const char* too_large = too_large_for(model, base, std::min(factor.min, 1.0));
    if (too_large != nullptr && model.exporter_unit > 0 &&
        too_large_for(model, base, *model.exporter_unit) == nullptr) {
      choice_.fit.unit_scale = *model.exporter_unit;
      decide("units", fmt::format("{:g} m", *model.exporter_unit),
             fmt::format("{:.4g} m is too large for {}, and the tool that wrote the file leaves "
                         "that unit in it",
                         size, too_large));
    } else if (too_large != nullptr) {
      choice_.fit.unit_scale = size > 15000 ? 0.001 : 0.01;
      doubt(
          "units", fmt::format("it measures {:.4g} m, which is too large for {}", size, too_large),
          fmt::format(
              R"(give the asset "unit_scale": {:g} if it is in {}metres, or "unit_scale": 1 if it is meant to be so large)",
              choice_.fit.unit_scale, size > 15000 ? "milli" : "centi"));
    } else if (size > 0 && size * std::max(factor.max, 1.0) < kSmallestPlant) {
      doubt(
          "units", fmt::format("it measures {:.4g} m, which is too small to see", size),
          R"(give the asset "unit_scale": 100 if it was scaled down twice, or "unit_scale": 1 if it is meant to be so small)");
    } else if (const double height = (box_.max.y - box_.min.y) * std::min(factor.min, 1.0);
               height > (is_called(model, kShrubs) || model.exporter_unit == 0 ? 12 : 60) &&
               !is_generated(asset_)) {
      const double usual = is_called(model, kShrubs) ? 2 : 15;
      choice_.fit.unit_scale = std::ceil(100 * usual / height) / 100;
      doubt("units",
            fmt::format("it is {:.3g} m tall, {}", height,
                        model.exporter_unit == 0 ? "and the tool that made it has units of its own"
                                                 : "as few of its kind are"),
            fmt::format(R"(give the asset "unit_scale": {:g} to make it {:.2g} m tall, or )"
                        R"("unit_scale": 1 if it is meant to be so large)",
                        choice_.fit.unit_scale, height * choice_.fit.unit_scale));
    } else {
      decide("units", "metres",
             fmt::format("glTF says so, and it may well measure {:.3g} m", size));
    }
  }

  // Why the model cannot stay at its height over the origin; null if it can.
  [[nodiscard]] const char* misplacement(const Model& model) const {
    const double height = box_.max.y - box_.min.y;
    const double size = longest_side(box_);
    // A decal is lifted a little on purpose, so that it does not flicker.
    const bool lifted = height < size / 10 || is_seated_by_hand(asset_, layer_);
    if (box_.min.y > (lifted ? size / 10 : std::min(0.01 / choice_.fit.unit_scale, size / 50))) {
      return "it would float";
    }
    if (box_.max.y < 0) {
      return "all of it would be underground";
    }
    if (is_seated_by_hand(asset_, layer_)) {
      return nullptr;
    }
    // A rock may be bedded up to its middle, but foliage never is.
    if (-box_.min.y > 0.35 * height) {
      if (Stance(model, UpAxis::y).has_stem()) {
        return "its stem would be underground";
      }
      if (is_plant(model) && !is_called(model, kDebris)) {
        return "much of its foliage would be underground";
      }
    }
    // Such as a lily pad, whose origin is at the water line.
    const bool shallow = box_.min.y < 0 && -box_.min.y < size / 10;
    return shallow && buried_share(surface_samples(model, 256), 0, 0) > 0.6
               ? "most of its surface would be just under the ground"
               : nullptr;
  }

  void choose_height(const Model& model) {
    const double low = box_.min.y * choice_.fit.unit_scale;
    if (asset_.rebase || setting(asset_, layer_, &Style::y_offset).value_or(Range{}) != Range{}) {
      choice_.fit.origin.y = asset_.rebase.value_or(false) ? box_.min.y : 0;
    } else if (const char* reason = misplacement(model)) {
      choice_.fit.origin.y = lowest_stem(model, box_);
      const double drop = choice_.fit.origin.y * choice_.fit.unit_scale;
      decide("height",
             fmt::format("{} by {:.3g} m", drop > 0 ? "lowered" : "raised", std::abs(drop)),
             reason);
    } else if (const double height = box_.max.y - box_.min.y;
               - box_.min.y > 0.35 * height && height > 0.1 * longest_side(box_)) {
      decide("height", "kept",
             fmt::format("{:.3g} m of it is below its origin, as a bedded rock's may be", -low));
      choice_.warnings.push_back(
          {"",
           fmt::format("the lowest point of \"{}\" is {:.3g} m below its origin, so it stands deep "
                       "in the ground",
                       name_, -low),
           R"(give it "rebase": true or a "y_offset", or "rebase": false if that is meant)"});
    } else if (const double share = buried_share(surface_samples(model, 256), 0, 0); share > 0.6) {
      const std::string sunk =
          fmt::format("{:.0f}% of its surface is below its origin", 100 * share);
      decide("height", "kept", sunk + ", as a bedded rock's may be");
      choice_.warnings.push_back(
          {"", fmt::format("\"{}\": {}, and so under the ground", name_, sunk),
           R"(give it "rebase": true or a "y_offset", or "rebase": false if that is meant)"});
    } else {
      decide("height", "kept", "it meets the ground at its origin");
    }
  }

  // An origin at the rim of the base, such as the end of a fence, is where the artist wants it.
  void choose_centre(const Model& model, const ModelBase& base) {
    // A boulder's lowest corner, unlike a trunk, says nothing of where its middle is.
    const Region all{box_.min.x, box_.min.z, box_.max.x, box_.max.z};
    const Region& box = base.blunt || Stance(model, UpAxis::y).has_stem() ? base.box : all;
    const MapPoint centre{(box.x0 + box.x1) / 2, (box.z0 + box.z1) / 2};
    const double reach = length(MapPoint{box.x1, box.z1} - centre);
    const double margin = 0.05 * longest_side(box_);
    const bool beside_base =
        length(centre) > reach + margin && box_.max.y - box_.min.y > length(centre);
    const bool beside_all = !touch(grown(all, margin), {});
    const bool by_hand = is_seated_by_hand(asset_, layer_) || layer_.arrangement.rest;
    if (asset_.recentre.value_or(beside_all || (beside_base && !by_hand))) {
      choice_.fit.origin = {centre.x, choice_.fit.origin.y, centre.z};
      decide("origin", "moved under its base",
             fmt::format("it stands {:.3g} m from the file's origin",
                         length(centre) * choice_.fit.unit_scale));
    } else {
      decide("origin", "kept", "its base is over it");
    }
  }

  const Asset& asset_;
  const Layer& layer_;
  std::string name_;
  Bounds box_;  // Upright, in the model's units.
  FitChoice choice_;
};

// `asset` is an Asset or a Lod.
SharedModel stored_model(const auto& asset, const std::string& place) {
  SharedModel model =
      asset.model ? asset.model : builtin_model(asset.mesh.substr(kBuiltinPrefix.size()));
  for (const Primitive& primitive : model->primitives) {
    const auto stray = [&](std::uint32_t index) { return index >= primitive.positions.size(); };
    const auto wild = [](const Vec3& p) {
      return !(std::abs(p.x) + std::abs(p.y) + std::abs(p.z) < 1e9F);
    };
    if (primitive.indices.size() % 3 != 0 || std::ranges::any_of(primitive.indices, stray) ||
        std::ranges::any_of(primitive.positions, wild)) {
      throw Error(ErrorKind::usage, place, "the model's triangles are not well formed",
                  "give finite positions, and three indices of them for each triangle");
    }
  }
  return model;
}

SharedModel with_fit(const SharedModel& model, const ModelFit& fit) {
  return fit == ModelFit{} ? model : std::make_shared<const Model>(fit_model(*model, fit));
}

// A level from another file may have other units, axes or origin than its asset's, which show in
// how badly its box then matches the asset's fitted one, `goal`.
ModelFit fit_of_lod(const Lod& lod, const Model& model, const ModelFit& finest, const Bounds& goal,
                    bool own_file) {
  ModelFit fit{lod.unit_scale.value_or(finest.unit_scale), lod.up.value_or(finest.up),
               finest.origin};
  const Bounds stored = bounds_of(model);
  const double size = longest_side(goal);
  if (own_file || longest_side(stored) == 0 || size == 0) {
    return fit;
  }
  const auto misfit = [&](double unit) {
    const double ratio = longest_side(stored) * unit / size;
    return std::max(ratio, 1 / ratio);
  };
  if (!lod.unit_scale && misfit(fit.unit_scale) > 4) {
    for (const double unit : {1.0, 0.01, 0.001}) {
      fit.unit_scale = misfit(unit) < misfit(fit.unit_scale) ? unit : fit.unit_scale;
    }
  }
  if (fit.unit_scale != finest.unit_scale) {
    fit.origin = finest.origin * (finest.unit_scale / fit.unit_scale);
  }
  const auto gap = [&](const ModelFit& tried) {
    const Bounds box = upright_box(stored, tried.up);
    return length((to_point(box.min) - tried.origin) * tried.unit_scale - to_point(goal.min)) +
           length((to_point(box.max) - tried.origin) * tried.unit_scale - to_point(goal.max));
  };
  ModelFit best = fit;
  for (const UpAxis up : {fit.up, lod.up.value_or(UpAxis::y), lod.up.value_or(UpAxis::z)}) {
    for (const Point& origin : {fit.origin, Point{}}) {
      const ModelFit tried{fit.unit_scale, up, origin};
      best = gap(tried) + size / 3 < gap(fit) && gap(tried) < gap(best) ? tried : best;
    }
  }
  return best;
}

// For a level that came with the asset's model. Those before it have their distances.
double lod_distance(const Asset& fitted, const Layer& layer, std::size_t level) {
  constexpr double kPixelsAtOneMetre = 935;  // A metre's, in a 60 degree view that is 1080 high.
  const Scale scale = setting(fitted, layer, &Style::scale).value_or(Scale{});
  const double size = longest_side(bounds_of(*fitted.model)) * scale.x.max;
  const double before = level > 0 ? fitted.lods[level - 1].distance : 0;
  const double error = fitted.lods[level].model->lod_error;
  if (error == 0) {
    // The first takes over where the model fills a seventh of the height of that view.
    return std::max({std::round(6 * size), 10.0, 2 * before});
  }
  const double largest =
      scale.uniform ? scale.x.max : std::max({scale.x.max, scale.y.max, scale.z.max});
  const double pixels = setting(fitted, layer, &Style::lod_error).value_or(1);
  return std::ceil(std::max(error * largest * kPixelsAtOneMetre / pixels, 1.1 * before));
}

}  // namespace

bool is_builtin(const Asset& asset) { return asset.mesh.starts_with(kBuiltinPrefix); }

bool is_generated(const Asset& asset) {
  return is_builtin(asset) || (asset.mesh.empty() && asset.model && !asset.model->source);
}

bool is_seated_by_hand(const Asset& asset, const Layer& layer) {
  return setting(asset, layer, &Style::footprint) ||
         !setting(asset, layer, &Style::sink).value_or(true);
}

FitChoice choose_fit(const Model& model, const Asset& asset, const Layer& layer) {
  if (!is_builtin(asset)) {
    return Fitter(asset, layer).choose(model);
  }
  const UpAxis up = asset.up.value_or(UpAxis::y);
  const float lowest = asset.rebase.value_or(false) ? upright_box(bounds_of(model), up).min.y : 0;
  return {{asset.unit_scale.value_or(1), up, {0, lowest, 0}}};
}

Asset fitted_asset(const Asset& asset, const Layer& layer, const std::string& place,
                   Warnings& warnings) {
  Asset fitted = asset;
  fitted.model = stored_model(asset, place);
  if (!fitted.model->fit) {
    const FitChoice choice = choose_fit(*fitted.model, asset, layer);
    if (!choice.doubts.empty()) {
      Message all = choice.doubts.front();
      for (const Message& doubt : std::span(choice.doubts).subspan(1)) {
        all = {"", all.problem + "; " + doubt.problem, all.fix + "; and " + doubt.fix};
      }
      throw Error(ErrorKind::usage, place, all.problem, all.fix);
    }
    for (const Message& warning : choice.warnings) {
      warnings.push_back({place, warning.problem, warning.fix});
    }
    fitted.model = with_fit(fitted.model, choice.fit);
  }
  const bool takes_own =
      asset.lods.empty() && setting(asset, layer, &Style::lods) != LodSource::none;
  for (std::size_t i = 0; takes_own && i < std::min(fitted.model->lods.size(), kMostLods); ++i) {
    fitted.lods.push_back({.model = fitted.model->lods[i]});
  }
  for (std::size_t i = 0; i < fitted.lods.size(); ++i) {
    Lod& lod = fitted.lods[i];
    const bool own_file = lod.mesh.empty() || lod.mesh == asset.mesh;
    lod.model = stored_model(lod, fmt::format("{}.lods[{}]", place, i));
    if (!lod.model->fit) {
      lod.model =
          with_fit(lod.model, fit_of_lod(lod, *lod.model, fitted.model->fit.value_or(ModelFit{}),
                                         bounds_of(*fitted.model), own_file));
    }
    if (takes_own) {
      lod.distance = lod_distance(fitted, layer, i);
    }
  }
  return fitted;
}

Error with_other_doubts(const Error& error, const Recipe& recipe) {
  Message all = error.message();
  std::set<std::string> places{all.place};  // The variants of a file share one.
  bool is_doubt = false;
  for (std::size_t i = 0; i < recipe.layers.size() && error.kind() == ErrorKind::usage; ++i) {
    const Layer& layer = recipe.layers[i];
    for (std::size_t j = 0; j < layer.assets.size(); ++j) {
      try {
        Warnings unheard;
        if (layer.assets[j].model) {
          fitted_asset(layer.assets[j], layer,
                       place_of(recipe, fmt::format("layers[{}].assets[{}]", i, j)), unheard);
        }
      } catch (const Error& other) {
        is_doubt = is_doubt || other.message().text() == error.message().text();
        if (other.kind() == ErrorKind::usage && places.insert(other.message().place).second) {
          all.fix += fmt::format(". Also {}", other.message().text());
        }
      }
    }
  }
  return is_doubt ? Error(error.kind(), all) : error;
}

std::vector<Decision> default_decisions(const Model& model, const std::string& mesh) {
  const FitChoice choice = choose_fit(model, {.mesh = mesh}, {});
  const Model fitted = fit_model(model, choice.fit);
  const ModelBase base = find_base(fitted, std::max(bounds_of(fitted).min.y, 0.0F));
  const SlopeSeat seat = choose_align(fitted, base.radius);
  std::vector<Decision> decisions = model.decisions;
  decisions.insert(decisions.end(), choice.decisions.begin(), choice.decisions.end());
  decisions.push_back({"footprint", fmt::format("{:.3g} m", base.radius),
                       base.overhung ? "that holds what it stands on; the leaves or branches that "
                                       "hang low beside it are no base"
                                     : "that holds all of it that is near the ground"});
  const std::string loss = fmt::format(
      "upright on a slope of {:g} degrees, a further {:.0f}% of its surface would be underground",
      kSteepestSeat, 100 * seat.loss_upright);
  decisions.push_back({"align", fmt::format("{:g}", seat.align),
                       seat.align == 1
                           ? "it lies along the slope, since it is low and wide: " + loss
                       : seat.align > 0 ? "it leans with the slope: " + loss
                                        : "it stands straight: " + loss});
  if (!fitted.collision) {
    Decision solid =
        collide::fit_collision(fitted, CollisionShape::automatic, {asset_name({.mesh = mesh})})
            .decision;
    solid.choice = fmt::format("if asked for, {}", solid.choice);
    decisions.push_back(std::move(solid));
  }
  return decisions;
}

}  // namespace strew
