// A raster laid over the map: finds the quads under batches of points.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/buffer.hpp"
#include "math/box.hpp"
#include "strew/terrain.hpp"

namespace strew {

/// Where one axis of the samples lies. A position's quad depends on nothing but the position.
struct SampleAxis {
  double first = 0;     ///< The first sample, in units.
  double per_unit = 0;  ///< Quads a unit.
  int last_quad = 0;

  /// In quads from the first sample.
  [[nodiscard]] double coordinate(std::int64_t unit) const {
    return (static_cast<double>(unit) - first) * per_unit;
  }
  /// Beyond the edge, the quad at the edge.
  [[nodiscard]] int quad(double coordinate) const {
    return static_cast<int>(std::clamp<double>(coordinate, 0, last_quad));
  }
};

/// For each of some points: its quad, its place in that quad from 0 to 1, and the stored corner
/// values. They are few enough to stay in the nearest cache.
struct Quads {
  static constexpr std::size_t kMost = 256;

  std::size_t count = 0;
  alignas(64) std::array<std::int32_t, kMost> column{}, row{};
  alignas(64) std::array<float, kMost> across{}, down{};
  alignas(64) std::array<float, 2 * kMost> top{}, bottom{};  ///< Left and right by turns.
};

/// Stored values in memory, from sample (column, row) on.
struct Patch {
  const float* values = nullptr;
  std::size_t stride = 0;
};

class PatchReader;

class SampleGrid {
 public:
  /// The first and last samples lie on the edges of `extent`. The raster is at least 2 by 2.
  SampleGrid(SharedRaster raster, const Region& extent);

  [[nodiscard]] const Raster& raster() const { return *raster_; }
  [[nodiscard]] const SharedRaster& shared_raster() const { return raster_; }
  [[nodiscard]] const SampleAxis& x() const { return x_; }
  [[nodiscard]] const SampleAxis& z() const { return z_; }

  /// The samples at the corners of the quads that `box` touches.
  [[nodiscard]] Window window_of(const Box& box) const;

  /// Calls `visit(first, quads)` for the points from `first` on, until all have had their turn.
  /// They must lie in their box.
  template <class Visit>
  void for_each_quads(const Points& points, Scratch& scratch, const Visit& visit) const;

 private:
  void find_quads(const Points& points, std::size_t first, PatchReader& reader, Quads& quads) const;

  SharedRaster raster_;
  SampleAxis x_, z_;
};

/// Reads small patches within one window. Dense points share one read of the whole window, and
/// sparse ones read their own few samples, so the cost follows the number of points. The last few
/// windows are kept, since every layer of a cell asks for the same ones.
class PatchReader {
 public:
  PatchReader(const SampleGrid& grid, const Window& window, std::size_t points, Scratch& scratch);

  /// Lasts until the next call.
  Patch read(const Window& patch) {
    return whole_ == nullptr ? read_alone(patch) : within(whole_, window_, patch);
  }

  /// Calls `use` with a function that does as `read` does, for a loop that must be tight.
  template <class Use>
  void with_source(const Use& use) {
    if (whole_ == nullptr) {
      use([&](const Window& patch) { return read_alone(patch); });
      return;
    }
    use([whole = whole_, window = window_](const Window& patch) {
      return within(whole, window, patch);
    });
  }

 private:
  static Patch within(const float* whole, const Window& window, const Window& patch) {
    const auto stride = static_cast<std::size_t>(window.columns);
    return {&whole[(patch.row - window.row) * stride + (patch.column - window.column)], stride};
  }
  Patch read_alone(const Window& patch);

  const Raster& raster_;
  Window window_;
  const float* whole_ = nullptr;
  Buffer<float>& patch_;
};

template <class Visit>
void SampleGrid::for_each_quads(const Points& points, Scratch& scratch, const Visit& visit) const {
  auto& quads = scratch.get<Quads>();
  PatchReader reader(*this, window_of(points.box), points.count, scratch);
  for (std::size_t first = 0; first < points.count; first += Quads::kMost) {
    find_quads(points, first, reader, quads);
    visit(first, quads);
  }
}

/// An image stretched over the terrain and read bilinearly.
class StretchedRaster {
 public:
  /// The first and last samples lie on the edges of `extent`. Holes read as `hole_value`.
  StretchedRaster(const SharedRaster& raster, const Region& extent, float hole_value = 0);

  /// Values as shares of full scale. The points lie in their box; `out` is a Buffer's data.
  void sample(const Points& points, float* out, Scratch& scratch) const;

  /// The least and the most that `sample` can give in `box`, to within rounding. Nothing if that
  /// would mean reading more than `budget` samples.
  [[nodiscard]] std::optional<Range> range_in(const Box& box, double budget,
                                              Scratch& scratch) const;

 private:
  SampleGrid grid_;
  float stored_hole_;
};

}  // namespace strew
