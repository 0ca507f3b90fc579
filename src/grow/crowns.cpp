#include "grow/crowns.hpp"

#include "base/simd.hpp"
#include "place/shade.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grow/crowns.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Adds `amount(item, squared, inside)` to the sums of the items in a disc. `inside` falls from 1 at
// its middle to 0 at its rim, and `squared` is the squared distance in units.
template <class Amount>
HWY_INLINE void add_over_disc(const grow::SiteMap& sites, const grow::Disc& disc,
                              std::int32_t* sums, const Amount& amount) {
  const float radius = disc.radius * static_cast<float>(kUnitsPerMetre) + 1;
  const F32 falloff = f32(1 / (radius * radius));
  const I32 disc_x = i32(disc.x);
  const I32 disc_z = i32(disc.z);
  const std::int32_t* xs = sites.index.item_x();
  const std::int32_t* zs = sites.index.item_z();
  sites.index.for_each_run(
      sites.box.x0 + disc.x, sites.box.z0 + disc.z, static_cast<std::int64_t>(radius) + 1,
      [&](std::uint32_t first, std::uint32_t end) HWY_ATTR {
        for (std::uint32_t i = first; i < end; i += kLanes) {
          const F32 x = to_float(load(xs + i) - disc_x);
          const F32 z = to_float(load(zs + i) - disc_z);
          const F32 squared = x * x + z * z;
          const F32 inside = hn::Max(f32(1) - squared * falloff, f32(0));
          const auto in_run = count_from(0) < i32(static_cast<std::int32_t>(end - i));
          const F32 added = pick(in_run, amount(i, squared, inside), f32(0));
          store(load(sums + i) + hn::ConvertTo(kI32, added), sums + i);
        }
      });
}

void add_shade(const grow::SiteMap& sites, const grow::Disc* discs, std::size_t count,
               const float* heights, std::int32_t* depths) {
  constexpr float kOnEquals = 0.3F;
  constexpr float kSteepness = 4;  // For each of the caster's heights by which the other is lower.
  for (std::size_t i = 0; i < count; ++i) {
    const F32 slope = f32(kSteepness / discs[i].value);
    add_over_disc(sites, discs[i], depths,
                  [&](std::uint32_t item, F32 squared, F32 inside) HWY_ATTR {
                    const F32 over = f32(kOnEquals + kSteepness) - load(heights + item) * slope;
                    const F32 depth = f32(kCrownDepth) * inside * inside;
                    return pick(squared > f32(0), depth * hn::Clamp(over, f32(0), f32(1)), f32(0));
                  });
  }
}

void add_seeds(const grow::SiteMap& sites, const grow::Disc* discs, std::size_t count,
               std::int32_t* seeds) {
  for (std::size_t i = 0; i < count; ++i) {
    const F32 peak = f32(discs[i].value);
    add_over_disc(sites, discs[i], seeds,
                  [&](std::uint32_t /*item*/, F32 /*squared*/, F32 inside)
                      HWY_ATTR { return peak * inside; });
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(add_shade);
HWY_EXPORT(add_seeds);

void grow::cast_shade(const SiteMap& sites, const Disc* discs, std::size_t count,
                      const float* heights, std::int32_t* depths) {
  STREW_DISPATCH(add_shade)(sites, discs, count, heights, depths);
}

void grow::cast_seeds(const SiteMap& sites, const Disc* discs, std::size_t count,
                      std::int32_t* seeds) {
  STREW_DISPATCH(add_seeds)(sites, discs, count, seeds);
}

}  // namespace strew
#endif
