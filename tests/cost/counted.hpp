// A terrain that counts the samples which are read of it.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "support/worlds.hpp"

namespace strew::test {

class CountedRaster final : public Raster {
 public:
  explicit CountedRaster(SharedRaster source)
      : Raster(source->traits()), source_(std::move(source)) {}

  void read(const Window& window, float* values) const override {
    reads += static_cast<std::uint64_t>(window.columns) * window.rows;
    source_->read(window, values);
  }

  mutable std::atomic<std::uint64_t> reads = 0;

 private:
  SharedRaster source_;
};

inline std::shared_ptr<std::atomic<std::uint64_t>> count_reads(Terrain& terrain) {
  const auto counted = std::make_shared<const CountedRaster>(terrain.heights);
  terrain.heights = counted;
  return {counted, &counted->reads};
}

}  // namespace strew::test
