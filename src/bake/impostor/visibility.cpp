// Triangles are drawn from the front, so most of a crown's samples fail the depth test. Vectors
// list the few that pass, and only those read a texture.
#include "bake/impostor/visibility.hpp"

#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/simd.hpp"

#include <hwy/cache_control.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/impostor/visibility.cpp"
#include <hwy/foreach_target.h>

#include "math/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace strew::HWY_NAMESPACE {
namespace {

using bake::Shares;
using bake::Triangles;
using topology::Index;

// From 0 to 1: the alpha that a blended triangle needs to hide a sample.
float blend_threshold(std::uint32_t sample, std::uint32_t triangle) {
  std::uint32_t bits = sample * 0x9E3779B1U + triangle * 0x85EBCA77U;
  bits = (bits ^ (bits >> 15U)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 12U)) * 0x297A2D39U;
  return (static_cast<float>(bits >> 16U) + 0.5F) / 65536;
}

// The first sample whose centre is at or past `at`, from 0 to `count`.
HWY_INLINE I32 sample_from(F32 at, int count) {
  const F32 from = hn::Min(at - f32(0.5F), f32(static_cast<float>(count)));
  return hn::ConvertTo(kI32, hn::Ceil(hn::IfThenElseZero(at > f32(0.5F), from)));
}

HWY_INLINE F32 centres_from(int first) { return to_float(count_from(first)) + f32(0.5F); }

// A triangle's corners from the top down. An edge is always followed from its top, so two triangles
// that share it leave no gap.
struct Outline {
  Vec3 top, middle, bottom;

  HWY_INLINE static Outline of(Vec3 a, Vec3 b, Vec3 c) {
    const auto order = [](Vec3& higher, Vec3& lower) {
      if (higher.y > lower.y) {
        std::swap(higher, lower);
      }
    };
    order(a, b);
    order(b, c);
    order(a, b);
    return {a, b, c};
  }

  HWY_INLINE static F32 crossing(const Vec3& from, const Vec3& to, F32 y) {
    return f32(from.x) + f32(to.x - from.x) * ((y - f32(from.y)) / f32(to.y - from.y));
  }

  // The columns that it spans in a vector of rows.
  HWY_INLINE void spans(int row, int columns, std::int32_t* firsts, std::int32_t* ends) const {
    const F32 y = centres_from(row);
    const I32 one = sample_from(crossing(top, bottom, y), columns);
    const I32 other = sample_from(
        pick(y < f32(middle.y), crossing(top, middle, y), crossing(middle, bottom, y)), columns);
    store(hn::Min(one, other), firsts);
    store(hn::Max(one, other), ends);
  }
};

class DepthBuffer {
 public:
  DepthBuffer(const Triangles& mesh, bake::Visibility& view)
      : mesh_(mesh),
        view_(view),
        depths_(view.seen.size() + kLanes, std::numeric_limits<float>::lowest()) {
    const std::size_t most = kMostWaiting + kLanes * view.columns;
    listed_columns_.reserve(most);
    listed_rows_.reserve(most);
    samples_.reserve(most);
  }

  void draw(Index index) {
    const Triangles::Triangle& triangle = mesh_.triangles[index];
    const auto [a, b, c] = topology::corners_of(view_.places, triangle.corners);
    const int first = hn::GetLane(sample_from(least_of(f32(a.y), f32(b.y), f32(c.y)), view_.rows));
    const int end = hn::GetLane(sample_from(most_of(f32(a.y), f32(b.y), f32(c.y)), view_.rows));
    if (first == end) {
      return;
    }
    const Shares shares(a, b, c);
    if (!shares.has_area() ||
        !(shares.is_front() || mesh_.finishes[triangle.finish].material.double_sided)) {
      return;
    }
    const Outline outline = Outline::of(a, b, c);
    constexpr int kRows = kLanes;
    std::size_t count = 0;
    for (int row = first; row < end; row += kRows) {
      count = list_nearer(outline, shares, row, std::min(kRows, end - row), count);
      if (count > (row + kRows < end ? kMostWaiting : 0)) {
        cover_listed(index, shares, std::exchange(count, 0));
      }
    }
  }

 private:
  static constexpr std::size_t kMostWaiting = 256;

  struct Sample {
    std::uint32_t index;
    float depth, alpha;
    const std::uint8_t* texel;  // Multiplies the alpha.
  };

  // Adds to the `count` listed samples those in up to a vector of rows that nothing hides so far.
  HWY_INLINE std::size_t list_nearer(const Outline& outline, const Shares shares, int top, int rows,
                                     std::size_t count) {
    std::array<std::int32_t, kLanes> firsts;
    std::array<std::int32_t, kLanes> ends;
    outline.spans(top, view_.columns, firsts.data(), ends.data());
    std::int32_t* listed_columns = listed_columns_.data();
    std::int32_t* listed_rows = listed_rows_.data();
    for (int i = 0; i < rows; ++i) {
      const int row = top + i;
      const float* depths = &depths_[static_cast<std::size_t>(row) * view_.columns];
      const F32 y = f32(row + 0.5F - shares.a.y);
      int column = firsts[i];
      do {
        const F32 x = centres_from(column) - f32(shares.a.x);
        const F32 s = (x * f32(shares.ac.y) - y * f32(shares.ac.x)) * f32(shares.scale);
        const F32 t = (y * f32(shares.ab.x) - x * f32(shares.ab.y)) * f32(shares.scale);
        const F32 depth = f32(shares.a.z) + s * f32(shares.ab.z) + t * f32(shares.ac.z);
        const auto nearer = hn::And(depth > load(depths + column),
                                    hn::RebindMask(kF32, count_from(column) < i32(ends[i])));
        store_kept(count_from(column), nearer, listed_columns + count);
        store(i32(row), listed_rows + count);
        count += hn::CountTrue(kF32, nearer);
        column += kLanes;
      } while (column < ends[i]);
    }
    return count;
  }

  // Puts the triangle at those of the listed samples where its alpha is enough.
  void cover_listed(Index index, const Shares shares, std::size_t count) {
    const Triangles::Triangle& triangle = mesh_.triangles[index];
    const auto& [material, paint] = mesh_.finishes[triangle.finish];
    const AlphaMode mode = material.alpha_mode;
    const float cutoff = material.alpha_cutoff;
    const std::uint8_t* alphas = mode != AlphaMode::opaque && paint.map && !paint.map->alpha.empty()
                                     ? paint.map->alpha.data()
                                     : nullptr;
    const Triangles::Corner a = mesh_.corners[triangle.corners[0]];
    const Triangles::Corner b = mesh_.corners[triangle.corners[1]];
    const Triangles::Corner c = mesh_.corners[triangle.corners[2]];
    static constexpr std::uint8_t kSolid = 255;
    const std::span samples(samples_.data(), count);
    // Texels are far apart in memory, so all are asked for before any is read.
    for (std::size_t i = 0; i < count; ++i) {
      const int column = listed_columns_[i];
      const int row = listed_rows_[i];
      const float s = shares.second(column + 0.5F, row + 0.5F);
      const float t = shares.third(column + 0.5F, row + 0.5F);
      const std::uint8_t* texel = &kSolid;
      if (alphas != nullptr) {
        texel = alphas + texel_of(paint, a.u + s * (b.u - a.u) + t * (c.u - a.u),
                                  a.v + s * (b.v - a.v) + t * (c.v - a.v));
        hwy::Prefetch(texel);
      }
      samples[i] = {static_cast<std::uint32_t>(row * view_.columns + column), shares.depth(s, t),
                    a.alpha + s * (b.alpha - a.alpha) + t * (c.alpha - a.alpha), texel};
    }
    std::size_t kept = mode == AlphaMode::opaque ? count : 0;
    for (const Sample sample : samples.subspan(kept)) {
      const float least = mode == AlphaMode::mask ? cutoff : blend_threshold(sample.index, index);
      samples[kept] = sample;
      kept += sample.alpha * (*sample.texel / 255.0F) < least ? 0 : 1;
    }
    for (const Sample& sample : samples.first(kept)) {
      depths_[sample.index] = sample.depth;
      view_.seen[sample.index] = index;
    }
  }

  const Triangles& mesh_;
  bake::Visibility& view_;
  std::vector<float> depths_;  // By sample, and a vector more.
  Buffer<std::int32_t> listed_columns_, listed_rows_;
  Buffer<Sample> samples_;
};

void draw_in_order(const Triangles& mesh, const std::vector<Index>& order, bake::Visibility& view) {
  constexpr std::size_t kAhead = 4;
  DepthBuffer buffer(mesh, view);
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i % 65536 == 0) {
      check_cancelled();
    }
    if (i + 2 * kAhead < order.size()) {
      hwy::Prefetch(&mesh.triangles[order[i + 2 * kAhead]]);
      for (const Index corner : mesh.triangles[order[i + kAhead]].corners) {
        hwy::Prefetch(&view.places[corner]);
      }
    }
    buffer.draw(order[i]);
  }
}

}  // namespace
}  // namespace strew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace strew::bake {
namespace {

using topology::Index;

HWY_EXPORT(draw_in_order);

// Roughly, and in the model's order where depths are alike.
std::vector<Index> front_to_back(const Triangles& mesh, const std::vector<Vec3>& places) {
  constexpr float kSlices = 64;
  float front = std::numeric_limits<float>::lowest();
  float back = std::numeric_limits<float>::max();
  for (const Vec3& place : places) {
    front = std::max(front, place.z);
    back = std::min(back, place.z);
  }
  const float scale = kSlices / (front - back);
  std::vector<Index> slices;
  slices.reserve(mesh.triangles.size());
  for (const Triangles::Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = topology::corners_of(places, triangle.corners);
    const float slice = (front - (a.z + b.z + c.z) / 3) * scale;
    slices.push_back(slice > 0 ? static_cast<Index>(std::min(slice, kSlices - 1)) : 0);
  }
  return topology::group_by(slices, static_cast<std::size_t>(kSlices)).items;
}

}  // namespace

Visibility find_visibility(const Triangles& mesh, const View& view, bool nearest) {
  const int columns = view.columns * view.samples;
  const int rows = view.rows * view.samples;
  Visibility found{columns, rows};
  found.seen.assign(static_cast<std::size_t>(columns) * rows, topology::kNone);
  const Vec3 across = view.right() * (0.5F * columns / view.half_width);
  const Vec3 down = view.up() * (-0.5F * rows / view.half_height);
  found.places.reserve(mesh.positions.size());
  for (const Vec3& position : mesh.positions) {
    const Vec3 from = position - view.centre;
    found.places.push_back({dot(from, across) + 0.5F * columns, dot(from, down) + 0.5F * rows,
                            nearest ? dot(from, view.toward) : 0});
  }
  std::vector<Index> order;
  if (nearest) {
    order = front_to_back(mesh, found.places);
  } else {
    order.resize(mesh.triangles.size());
    std::iota(order.begin(), order.end(), 0);
  }
  STREW_DISPATCH(draw_in_order)(mesh, order, found);
  return found;
}

}  // namespace strew::bake
#endif
