#include "pattern/candidates.hpp"

#include <algorithm>
#include <cassert>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pattern/candidates.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Which rows stay is kept as a bit each, in this many bytes for each vector.
constexpr std::size_t kMarkBytes = (kLanes + 7) / 8;

// Marks the rows for which `stays` gives true, and returns how many they are.
template <class Stays>
HWY_INLINE std::size_t mark(std::size_t count, RawBuffer& marks, const Stays& stays) {
  marks.reserve_bytes((count / kLanes + 1) * kMarkBytes);
  auto* bits = static_cast<std::uint8_t*>(marks.bytes());
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; i += kLanes, bits += kMarkBytes) {
    const auto mask = hn::And(hn::FirstN(kI32, std::min(kLanes, count - i)), stays(i));
    hn::StoreMaskBits(kI32, mask, bits);
    kept += hn::CountTrue(kI32, mask);
  }
  return kept;
}

std::size_t mark_flagged(const std::int32_t* flags, std::size_t count, RawBuffer& marks) {
  return mark(count, marks, [&](std::size_t i) HWY_ATTR { return load(flags + i) != i32(0); });
}

std::size_t mark_up_to(const Candidates& rows, float limit, RawBuffer& marks) {
  const float* rank = rows.rank.data();
  const float* factor = rows.factor.data();
  return mark(rows.count(), marks, [&](std::size_t i) HWY_ATTR {
    return hn::RebindMask(kI32, load(rank + i) / load(factor + i) <= f32(limit));
  });
}

void compact(const RawBuffer& marks, std::size_t count, AnyColumn& column) {
  const auto* bits = static_cast<const std::uint8_t*>(marks.bytes());
  auto* values = static_cast<std::int32_t*>(column.bytes());
  std::int32_t* to = values;
  for (std::size_t i = 0; i < count; i += kLanes, bits += kMarkBytes) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
    const std::uint8_t kept = *bits;  // It need not become a mask, only to be turned back.
    const auto lanes = hn::SetTableIndices(kI32, kKeptLanes[kept].data());
    store(hn::TableLookupLanes(load(values + i), lanes), to);
    to += hwy::PopCount(kept);
#else
    const auto kept = hn::LoadMaskBits(kI32, bits);
    store_kept(load(values + i), kept, to);
    to += hn::CountTrue(kI32, kept);
#endif
  }
}

void flag_inside(Candidates& rows, const Box& from, const Box& to, std::int32_t* flags) {
  const I32 shift_x = i32(static_cast<std::int32_t>(from.x0 - to.x0));
  const I32 shift_z = i32(static_cast<std::int32_t>(from.z0 - to.z0));
  const I32 last_x = i32(static_cast<std::int32_t>(to.x1 - to.x0 - 1));
  const I32 last_z = i32(static_cast<std::int32_t>(to.z1 - to.z0 - 1));
  for (std::size_t i = 0; i < rows.count(); i += kLanes) {
    const I32 x = load(&rows.x[i]) + shift_x;
    const I32 z = load(&rows.z[i]) + shift_z;
    store(x, &rows.x[i]);
    store(z, &rows.z[i]);
    store(pick((x | z | (last_x - x) | (last_z - z)) < i32(0), i32(0), i32(1)), flags + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(mark_flagged);
HWY_EXPORT(compact);
HWY_EXPORT(mark_up_to);
HWY_EXPORT(flag_inside);

template <class Visit>
void Candidates::for_each_live(const Visit& visit) {
  for (AnyColumn* column : std::initializer_list<AnyColumn*>{
           &x,          &z,          &id_low,     &id_high,    &rank,    &factor,   &least_factor,
           &y,          &gradient_x, &gradient_z, &size,       &heading, &lean_x,   &lean_z,
           &noise,      &asset,      &style,      &scale_x,    &scale_y, &scale_z,  &footprint,
           &rotation_x, &rotation_y, &rotation_z, &rotation_w, &surface, &triangle, &underside,
           &moved_x,    &moved_z}) {
    if (column->live_) {
      visit(*column);
    }
  }
  for (AnyColumn& column : extras_) {
    if (column.live_) {
      visit(column);
    }
  }
}

Column<float>& Candidates::extra(std::size_t index) {
  if (index >= extras_.size()) {
    extras_.resize(index + 1);
  }
  return extras_[index];
}

void Candidates::clear() {
  for_each_live([](AnyColumn& column) { column.live_ = false; });
  count_ = 0;
  write(x);
  write(z);
  write(id_low);
  write(id_high);
  write(rank);
}

void Candidates::resize(std::size_t count) {
  count_ = count;
  for_each_live([&](AnyColumn& column) { column.reserve_bytes(4 * count); });
}

void Candidates::keep(const std::int32_t* flags) {
  if (const std::size_t kept = STREW_DISPATCH(mark_flagged)(flags, count_, marks_); kept < count_) {
    for_each_live([&](AnyColumn& column) { STREW_DISPATCH(compact)(marks_, count_, column); });
    count_ = kept;
  }
}

void Candidates::keep_up_to(float limit) {
  assert(rank.live() && factor.live());
  if (const std::size_t kept = STREW_DISPATCH(mark_up_to)(*this, limit, marks_); kept < count_) {
    for_each_live([&](AnyColumn& column) { STREW_DISPATCH(compact)(marks_, count_, column); });
    count_ = kept;
  }
}

void Candidates::keep_inside(const Box& from, const Box& to) {
  STREW_DISPATCH(flag_inside)(*this, from, to, flags_.reserve(count_));
  keep(flags_.data());
}

}  // namespace strew
#endif
