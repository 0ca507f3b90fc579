// A heightmap as the triangles that an engine draws.

#include <algorithm>

#include "base/simd.hpp"
#include "ground/base_gap.hpp"
#include "ground/ground.hpp"
#include "ground/sample_grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ground/heightfield.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {

// Fills the gradients, and `rise`: the stored value at each point less its quad's top left.
void interpolate_heights(const Quads& quads, std::size_t count, const TerrainFrame& frame,
                         const GroundSamples& out, float* rise) {
  const F32 per_metre_x = f32(static_cast<float>(frame.height_scale / frame.spacing.x));
  const F32 per_metre_z = f32(static_cast<float>(frame.height_scale / frame.spacing.z));
  const I32 all_anti = i32(frame.triangulation == Triangulation::anti ? 1 : 0);
  const I32 odd_anti = i32(frame.triangulation == Triangulation::checker ? 1 : 0);
  const bool bilinear = frame.triangulation == Triangulation::bilinear;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const F32 across = load(&quads.across[i]);
    const F32 down = load(&quads.down[i]);
    const F32 top = load(&quads.top_right[i]) - load(&quads.top_left[i]);
    const F32 bottom = load(&quads.bottom_right[i]) - load(&quads.bottom_left[i]);
    const F32 left = load(&quads.bottom_left[i]) - load(&quads.top_left[i]);
    const F32 right = load(&quads.bottom_right[i]) - load(&quads.top_right[i]);
    F32 along_x = lerp(top, bottom, down);
    F32 along_z = lerp(left, right, across);
    F32 height = left * down + along_x * across;
    if (!bilinear) {
      const I32 parity = (load(&quads.column[i]) + load(&quads.row[i])) & odd_anti;
      const auto anti = hn::RebindMask(kF32, (parity | all_anti) != i32(0));
      const auto upper = pick(anti, f32(1) - across, across) >= down;
      along_x = pick(upper, top, bottom);
      along_z = pick(hn::Xor(upper, anti), right, left);
      // Only the lower anti triangle lacks the top left corner.
      const F32 start = pick(hn::AndNot(upper, anti), left - right, f32(0));
      height = start + along_x * across + along_z * down;
    }
    // Any corner that is a hole makes the whole quad one.
    store(height + (top + bottom) * f32(0), rise + i);
    store(along_x * per_metre_x, out.gradient_x + i);
    store(along_z * per_metre_z, out.gradient_z + i);
  }
}

// In doubles, since a float cannot hold a mountain's height to the unit.
void round_heights(const float* corner, const float* rise, std::size_t count,
                   const TerrainFrame& frame, std::int32_t* y) {
  constexpr hn::ScalableTag<double> kF64;
  constexpr hn::Rebind<std::int32_t, decltype(kF64)> kHalfI32;
  constexpr hn::Rebind<float, decltype(kF64)> kHalfF32;
  const auto scale = hn::Set(kF64, frame.height_scale * kUnitsPerMetre);
  const auto offset = hn::Set(kF64, frame.origin.y * kUnitsPerMetre + 0.5);
  const auto highest = hn::Set(kF64, kHighestUnit);
  for (std::size_t i = 0; i < count; i += hn::MaxLanes(kF64)) {
    const auto stored = hn::PromoteTo(kF64, hn::LoadU(kHalfF32, corner + i)) +
                        hn::PromoteTo(kF64, hn::LoadU(kHalfF32, rise + i));
    const auto units = stored * scale + offset;
    const auto checked = hn::IfThenElse(hn::Abs(units) < highest, units, highest);
    hn::StoreU(hn::DemoteTo(kHalfI32, hn::Floor(checked)), kHalfI32, y + i);
  }
}

void sample_heights(const Quads& quads, std::size_t count, const TerrainFrame& frame,
                    const GroundSamples& out, float* rise) {
  interpolate_heights(quads, count, frame, out, rise);
  round_heights(quads.top_left.data(), rise, count, frame, out.y);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto hole = load(out.y + i) == i32(kHighestUnit);
    store(pick(hole, f32(0), load(out.factor + i)), out.factor + i);
  }
}

}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew {

HWY_EXPORT(sample_heights);

namespace {

struct Rises : Buffer<float> {};

class Heightfield final : public Ground {
 public:
  explicit Heightfield(const Terrain& terrain)
      : frame_(frame_of(terrain)), grid_(terrain.heights, frame_.extent) {}

  [[nodiscard]] Box extent() const override { return Box::of(frame_.extent); }

  [[nodiscard]] bool may_have_holes() const override {
    return grid_.raster().traits().may_have_holes;
  }

  void sample(const Points& points, const GroundSamples& out, Scratch& scratch) const override {
    const Quads& quads = grid_.quads_under(points, scratch);
    float* rise = scratch.get<Rises>().reserve(points.count);
    STREW_DISPATCH(sample_heights)(quads, points.count, frame_, out, rise);
  }

  void measure_gaps(const Points& points, const Base* bases, float* gaps,
                    Scratch& scratch) const override {
    measure_base_gaps(grid_, frame_, points, bases, gaps, scratch);
  }

 private:
  TerrainFrame frame_;
  SampleGrid grid_;
};

}  // namespace

std::shared_ptr<const Ground> make_heightfield(const Terrain& terrain) {
  return std::make_shared<Heightfield>(terrain);
}

}  // namespace strew
#endif
