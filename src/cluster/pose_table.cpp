#include "cluster/pose_table.hpp"

#include <algorithm>
#include <cstring>

#include "base/simd.hpp"
#include "cluster/clusters.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/pose_table.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// A row's four numbers are one vector, except on the scalar target.
constexpr hn::CappedTag<std::int32_t, 4> kRowI32;
constexpr hn::CappedTag<float, 4> kRowF32;
constexpr std::size_t kRowLanes = hn::MaxLanes(kRowI32);

void fill_poses(const Candidates& rows, const std::uint32_t* keys, PoseTable& table) {
  const std::size_t count = rows.count();
  std::int32_t* places = table.places.reserve(4 * count);
  float* rotations = table.rotations.reserve(4 * count);
  float* scales = table.scales.reserve(4 * count);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 x = load(&rows.rotation_x[i]);
    const F32 z = load(&rows.rotation_z[i]);
    hn::StoreInterleaved4(x, load(&rows.rotation_y[i]), z, load(&rows.rotation_w[i]), kF32,
                          rotations + 4 * i);
    hn::StoreInterleaved4(load(&rows.scale_x[i]), load(&rows.scale_y[i]), load(&rows.scale_z[i]),
                          x * x + z * z, kF32, scales + 4 * i);
    hn::StoreInterleaved4(load(&rows.x[i]), load(&rows.y[i]), load(&rows.z[i]),
                          as_signed(load(keys + i)), kI32, places + 4 * i);
  }
}

Extent measure_places(const PoseTable& table, std::span<const std::uint32_t> group) {
  std::array<std::int32_t, 4> least{};
  std::array<std::int32_t, 4> most{};
  for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
    const std::int32_t* places = &table.places[lane];
    auto low = hn::LoadU(kRowI32, places + 4 * std::size_t{group[0]});
    auto high = low;
    for (const std::size_t row : group) {
      const auto place = hn::LoadU(kRowI32, places + 4 * row);
      low = hn::Min(low, place);
      high = hn::Max(high, place);
    }
    hn::StoreU(low, kRowI32, &least[lane]);
    hn::StoreU(high, kRowI32, &most[lane]);
  }
  return {{least[0], least[1], least[2]}, {most[0], most[1], most[2]}};
}

void copy_places(const PoseTable& table, std::span<const std::uint32_t> group, const Units& origin,
                 Vec3* positions, float* keys) {
  constexpr auto kStep = static_cast<float>(kPositionStep);
  const std::array steps{kStep, kStep, kStep, 1.0F / kKeySteps};
  const std::array zero{static_cast<std::int32_t>(origin[0]), static_cast<std::int32_t>(origin[1]),
                        static_cast<std::int32_t>(origin[2]), 0};
  const std::int32_t* places = table.places.data();
  for (const std::size_t row : group) {
    std::array<float, 4> place{};
    for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
      const auto units =
          hn::LoadU(kRowI32, places + 4 * row + lane) - hn::LoadU(kRowI32, &zero[lane]);
      hn::StoreU(hn::ConvertTo(kRowF32, units) * hn::LoadU(kRowF32, &steps[lane]), kRowF32,
                 &place[lane]);
    }
    *positions++ = {place[0], place[1], place[2]};
    *keys++ = place[3];
  }
}

Extremes copy_turns_and_sizes(const PoseTable& table, std::span<const std::uint32_t> group,
                              Quat* rotations, Vec3* scales) {
  const float* from_rotations = table.rotations.data();
  const float* from_scales = table.scales.data();
  std::array<float, 4> most{};
  for (const std::size_t row : group) {
    std::memcpy(static_cast<void*>(rotations++), from_rotations + 4 * row, sizeof(Quat));
    std::memcpy(static_cast<void*>(scales++), from_scales + 4 * row, sizeof(Vec3));
    for (std::size_t lane = 0; lane < 4; lane += kRowLanes) {
      hn::StoreU(hn::Max(hn::LoadU(kRowF32, from_scales + 4 * row + lane),
                         hn::LoadU(kRowF32, &most[lane])),
                 kRowF32, &most[lane]);
    }
  }
  return {std::max(most[0], most[2]), most[1], most[3]};
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(fill_poses);
HWY_EXPORT(measure_places);
HWY_EXPORT(copy_places);
HWY_EXPORT(copy_turns_and_sizes);

void PoseTable::fill(const Candidates& rows, const std::uint32_t* keys) {
  STREW_DISPATCH(fill_poses)(rows, keys, *this);
}

Extent PoseTable::extent_of(std::span<const std::uint32_t> group) const {
  return STREW_DISPATCH(measure_places)(*this, group);
}

Extremes PoseTable::copy(std::span<const std::uint32_t> group, const Units& origin,
                         std::size_t first, Instances& out) const {
  STREW_DISPATCH(copy_places)(*this, group, origin, &out.positions[first], &out.keys[first]);
  return STREW_DISPATCH(copy_turns_and_sizes)(*this, group, &out.rotations[first],
                                              &out.scales[first]);
}

}  // namespace strew
#endif
