// Grids of samples. Column is +X and row is +Z, so a top view looks like the image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace strew {

/// A rectangle of samples.
struct Window {
  int column = 0, row = 0, columns = 0, rows = 0;
};

/// One channel of heights or weights, read by window so that it need not be in memory.
/// A raster never changes, and many threads read it at once.
class Raster {
 public:
  struct Traits {
    int columns = 0, rows = 0;
    /// The stored value that means "all": the type's maximum for integer images, 1 for floats.
    float full_scale = 1;
    /// Stored values are heights as they stand, so a terrain needs no `height_range`.
    bool holds_metres = false;
    /// False promises that no sample is NaN, which spares the search for holes.
    bool may_have_holes = false;
  };

  explicit Raster(const Traits& traits) : traits_(traits) {}
  Raster(const Raster&) = delete;
  Raster& operator=(const Raster&) = delete;
  virtual ~Raster() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] int columns() const { return traits_.columns; }
  [[nodiscard]] int rows() const { return traits_.rows; }

  /// Writes the stored values of `window`, which lies inside the raster, row after row.
  /// A hole is NaN; no value is infinite. Windows as small as 2 by 2 must be cheap.
  virtual void read(const Window& window, float* values) const = 0;

 private:
  Traits traits_;
};

using SharedRaster = std::shared_ptr<const Raster>;

/// A raster over the caller's samples, row after row, without a copy. They must outlive it;
/// `owner`, if given, is kept alive for that purpose. Floats that are not finite are holes.
SharedRaster view_raster(std::span<const std::uint8_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});
SharedRaster view_raster(std::span<const std::uint16_t> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});
SharedRaster view_raster(std::span<const float> samples, int columns, int rows,
                         std::shared_ptr<const void> owner = {});

/// A raster that owns its samples.
template <class Sample>
SharedRaster make_raster(std::vector<Sample> samples, int columns, int rows) {
  auto owner = std::make_shared<const std::vector<Sample>>(std::move(samples));
  return view_raster(std::span<const Sample>(*owner), columns, rows, owner);
}

/// A picture or a data texture in memory: top row first, channels interleaved, 1 is full scale.
struct Image {
  int columns = 0, rows = 0;
  int channels = 0;  ///< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
  std::vector<float> values;
};

}  // namespace strew
