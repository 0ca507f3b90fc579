// Generated levels of detail, on their way into recipes and files.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "io/lods/lods.hpp"

namespace strew::lods {

inline constexpr int kMostMeshes = 15;

std::size_t triangle_count(const Model& model);

/// bake_lods, with the threads of the run that this thread is working for.
BakedLods make_levels(const Model& model, const LodOptions& options, std::atomic<double>& done);

/// Gives a coarser mesh the materials, wind layout and fit of the model that it was made from.
SharedModel as_level_of(const Model& model, Model level);

/// What to tell a user whose model got fewer levels than was asked; with no places.
Warnings shortfalls(const BakedLods& baked);

/// Stands for all that decides a bake.
std::uint64_t bake_key(const Model& model, const LodOptions& options);

/// bake_lods through the user's cache folder. What cannot be read there is baked again, after
/// a call of `before_baking`.
BakedLods cached_lods(const Model& model, const LodOptions& options, Warnings& warnings,
                      const std::function<void()>& before_baking);

class AssetLodBaker {
 public:
  /// Unless it is empty, `herald` hears of each bake that the cache does not spare.
  explicit AssetLodBaker(std::function<void(const Message&)> herald = {})
      : herald_(std::move(herald)) {}

  /// If the asset has "lods": "auto", replaces its model with one that is fitted and has those
  /// levels. `place` is the asset's, for messages.
  void bake(Asset& asset, const Layer& layer, const std::string& place, Warnings& warnings);

 private:
  std::function<void(const Message&)> herald_;
  std::map<std::uint64_t, BakedLods> bakes_;  // Assets that are alike share one.
};

}  // namespace strew::lods
