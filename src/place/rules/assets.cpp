// Gives rows their `noise`, `asset` and `style`. Each asset draws a score from its own seed and
// weight and the best wins, so adding an asset changes only the instances that it wins. This is
// weighted rendezvous hashing (Thaler and Ravishankar, "Using name-based mappings to increase hit
// rates", 1998). A row for which every weight is 0 is rejected.

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>

#include "base/simd.hpp"
#include "place/rules/draft.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "place/rules/assets.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

void draw_noise(std::uint64_t key, Candidates& rows) {
  std::uint32_t* noise = rows.write(rows.noise);
  const U32 key_low = u32(static_cast<std::uint32_t>(key));
  const U32 key_high = u32(static_cast<std::uint32_t>(key >> 32U));
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    store(mix(mix(load(&rows.id_low[i]) ^ key_low) + mix(load(&rows.id_high[i]) ^ key_high)),
          noise + i);
  }
}

// An exponential race: the share of wins is the share of the weight. `weights` may be null.
void race(std::uint32_t asset, std::uint32_t name_key, float weight, const float* weights,
          Candidates& rows, float* best) {
  assert(weight >= 0);
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const F32 draw = unit(mix(load(&rows.noise[i]) ^ u32(name_key)) | u32(1U << 8U));
    const F32 speed = weights != nullptr ? load(weights + i) * f32(weight) : f32(weight);
    const F32 time = hn::Neg(logarithm(draw)) / speed;
    const auto wins = hn::And(time<load(best + i), speed> f32(0));
    store(pick(wins, time, load(best + i)), best + i);
    store(pick(wins, u32(asset), load(&rows.asset[i])), &rows.asset[i]);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(draw_noise);
HWY_EXPORT(race);

namespace {

struct BestTimes : Buffer<float> {};

bool can_all_lose(const LayerPlan& layer) {
  return std::all_of(layer.assets.begin(), layer.assets.end(), [](const AssetPlan& asset) {
    return asset.weight_column || asset.weight == 0;
  });
}

class AssetStep final : public Step {
 public:
  explicit AssetStep(const LayerPlan& layer)
      : Step({.stage = Stage::asset,
              .kind = can_all_lose(layer) ? Kind::reject : Kind::assign,
              .name = "assets",
              .reason = "no asset has any weight",
              .key = "assets"}),
        by_name_(layer.assets.size()) {
    // Ties then go the same way however the recipe orders its assets.
    std::iota(by_name_.begin(), by_name_.end(), 0);
    std::sort(by_name_.begin(), by_name_.end(), [&](std::uint32_t a, std::uint32_t b) {
      return layer.assets[a].seed < layer.assets[b].seed;
    });
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    STREW_DISPATCH(draw_noise)(hash_text(work.layer.seed, "noise"), rows);
    std::fill_n(rows.write(rows.asset), rows.count(), by_name_.front());
    if (by_name_.size() > 1 || traits().rejects()) {
      choose(work);
    }
    std::copy_n(rows.asset.data(), rows.count(), rows.write(rows.style));
  }

 private:
  void choose(Work& work) const {
    constexpr float kNever = std::numeric_limits<float>::infinity();
    Candidates& rows = work.rows;
    float* best = work.scratch.get<BestTimes>().reserve(rows.count());
    std::fill_n(best, rows.count(), kNever);
    for (const std::uint32_t index : by_name_) {
      const AssetPlan& asset = work.layer.assets[index];
      const auto key = static_cast<std::uint32_t>(hash_text(work.layer.seed, asset.seed));
      const float* weights =
          asset.weight_column ? rows.extra(*asset.weight_column).data() : nullptr;
      STREW_DISPATCH(race)(index, key, static_cast<float>(asset.weight), weights, rows, best);
    }
    for (std::size_t i = 0; i < rows.count() && traits().rejects(); ++i) {
      rows.factor[i] = best[i] < kNever ? rows.factor[i] : 0;
    }
  }

  std::vector<std::uint32_t> by_name_;
};

}  // namespace

void plan_asset_choice(LayerDraft& draft) { draft.add(std::make_shared<AssetStep>(draft.plan)); }

}  // namespace strew
#endif
