// Water flow. A flood that rises from the edges and the holes fills every pit, and puts the samples
// in order of height. From the top down, each then shares its water among its lower neighbours.
// See Barnes, Lehman and Mulla, "Priority-Flood" (2014), and Holmgren, "Multiple flow direction
// algorithms for runoff modelling in grid based elevation models" (1994).
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <mutex>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "field/flow.hpp"
#include "field/source.hpp"

namespace strew::field {
namespace {

// A larger heightmap is thinned to this, so that time and memory stay bounded.
constexpr int kMostSamplesASide = 2049;

constexpr std::array<std::array<int, 2>, 8> kAround{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

// The samples at the flood's edge, lowest first, and those of one level in their order of arrival:
// on a flat, the flood spreads evenly from where it came in. No level may be under the last that
// was taken. It is a radix heap of bytes (Ahuja, Mehlhorn, Orlin and Tarjan, 1990).
class Shore {
 public:
  struct Sample {
    std::uint32_t key, index;
  };

  void add(float level, std::uint32_t index) {
    const auto bits = std::bit_cast<std::uint32_t>(level + 0.0F);
    file({bits >> 31U != 0 ? ~bits : bits | 1U << 31U, index});
  }

  // Those of the lowest level, or none at the end. They last until the next call.
  const std::vector<Sample>& take_lowest() {
    for (taken_.clear(); words_ != 0; taken_.clear()) {
      const unsigned word = std::countr_zero(words_);
      const unsigned bucket = 64 * word + std::countr_zero(used_[word]);
      used_[word] &= used_[word] - 1;
      words_ &= words_ - (used_[word] == 0 ? 1 : 0);
      taken_.swap(buckets_[bucket]);
      if (bucket < 256) {
        break;
      }
      const unsigned shift = bucket / 256 * 8;
      floor_ = taken_.front().key >> shift << shift;
      for (const Sample& sample : taken_) {
        file(sample);
      }
    }
    return taken_;
  }

 private:
  // By the highest byte in which it differs from the floor.
  void file(const Sample& sample) {
    const unsigned byte = (std::bit_width((sample.key ^ floor_) | 1U) - 1) / 8;
    const unsigned bucket = 256 * byte + (sample.key >> 8 * byte & 0xFFU);
    buckets_[bucket].push_back(sample);
    used_[bucket / 64] |= std::uint64_t{1} << bucket % 64;
    words_ |= 1U << bucket / 64;
  }

  std::vector<std::vector<Sample>> buckets_{1024};
  std::array<std::uint64_t, 16> used_{};  // A bit for each bucket.
  std::uint32_t words_ = 0;               // A bit for each of those words.
  std::uint32_t floor_ = 0;
  std::vector<Sample> taken_;
};

class Drainage {
 public:
  Drainage(const Raster& heights, const TerrainFrame& frame, int columns, int rows)
      : stride_(columns + 2),
        cell_{(frame.extent.x1 - frame.extent.x0) / (columns - 1),
              (frame.extent.z1 - frame.extent.z0) / (rows - 1)},
        levels_(static_cast<std::size_t>(stride_) * (rows + 2), std::nanf("")) {
    const auto nearest = [](std::int64_t index, int count, int full_count) {
      return static_cast<int>((2 * index * (full_count - 1) + count - 1) / (2 * (count - 1)));
    };
    std::vector<float> line(heights.columns());
    for (int row = 0; row < rows; ++row) {
      heights.read({0, nearest(row, rows, heights.rows()), heights.columns(), 1}, line.data());
      for (int column = 0; column < columns; ++column) {
        levels_[index_of(column, row)] = static_cast<float>(
            line[nearest(column, columns, heights.columns())] * frame.height_scale);
      }
    }
    flood();
    drain();
  }

  [[nodiscard]] float at(int column, int row) const { return flow_[index_of(column, row)]; }

 private:
  static constexpr std::size_t kSamplesBetweenChecks = 1U << 16U;
  static constexpr std::uint8_t kOutlet = 8;
  static constexpr std::uint8_t kUnreached = 9;

  // A border of holes lies round the samples.
  [[nodiscard]] std::uint32_t index_of(int column, int row) const {
    return (row + 1) * stride_ + column + 1;
  }
  [[nodiscard]] std::uint32_t beside(std::uint32_t index, std::size_t way) const {
    return index + kAround[way][0] + kAround[way][1] * stride_;
  }

  void flood() {
    Shore shore;
    const auto arrive = [&](std::uint32_t index, std::uint8_t way) {
      came_by_[index] = way;
      shore.add(levels_[index], index);
    };
    rising_.reserve(levels_.size());
    came_by_.assign(levels_.size(), kUnreached);
    for (std::uint32_t index = 0; index < levels_.size(); ++index) {
      for (std::size_t way = 0; way < 4 && !std::isnan(levels_[index]); ++way) {
        if (came_by_[index] == kUnreached && std::isnan(levels_[beside(index, way)])) {
          arrive(index, kOutlet);
        }
      }
    }
    // A hole is never entered.
    for (std::uint32_t index = 0; index < levels_.size(); ++index) {
      came_by_[index] = std::isnan(levels_[index]) ? kOutlet : came_by_[index];
    }
    for (std::size_t before = 1; before != rising_.size();) {
      before = rising_.size();
      for (const auto [key, index] : shore.take_lowest()) {
        rising_.push_back(index);
        if (rising_.size() % kSamplesBetweenChecks == 0) {
          check_cancelled();
        }
        unsigned open = 0;
        for (unsigned way = 0; way < kAround.size(); ++way) {
          open |= (came_by_[beside(index, way)] == kUnreached ? 1U : 0U) << way;
        }
        for (; open != 0; open &= open - 1) {
          const auto way = static_cast<std::uint8_t>(std::countr_zero(open));
          const std::uint32_t next = beside(index, way);
          levels_[next] = std::max(levels_[next], levels_[index]);
          arrive(next, way);
        }
      }
    }
  }

  // The square of the slope toward each lower neighbour.
  [[nodiscard]] std::array<double, 8> pulls_at(std::uint32_t index) const {
    std::array<double, 8> pulls{};
    const float level = levels_[index];
    for (std::size_t way = 0; way < kAround.size(); ++way) {
      // A hole, which is NaN, leaves the level itself.
      const double drop = double{level} - std::min(level, levels_[beside(index, way)]);
      const double x = kAround[way][0] * cell_.x;
      const double z = kAround[way][1] * cell_.z;
      pulls[way] = drop * drop / (x * x + z * z);
    }
    return pulls;
  }

  void drain() {
    // In cells until a sample's turn, and from then on the result.
    flow_.assign(levels_.size(), 0);
    for (auto turn = rising_.rbegin(); turn != rising_.rend(); ++turn) {
      const std::uint32_t index = *turn;
      const double cells = flow_[index] + 1.0;
      const std::array<double, 8> pulls = pulls_at(index);
      double total = 0;
      for (const double pull : pulls) {
        total += pull;
      }
      MapPoint step;  // How far its water moves, on average.
      for (std::size_t way = 0; total > 0 && way < kAround.size(); ++way) {
        const double share = pulls[way] / total;
        flow_[beside(index, way)] += static_cast<float>(cells * share);
        step = {step.x + share * kAround[way][0] * cell_.x,
                step.z + share * kAround[way][1] * cell_.z};
      }
      if (total == 0 && came_by_[index] != kOutlet) {
        flow_[2 * index - beside(index, came_by_[index])] += static_cast<float>(cells);
      }
      const double squared = total > 0 ? step.x * step.x + step.z * step.z : cell_.x * cell_.z;
      flow_[index] = static_cast<float>(cells * std::sqrt(squared));
    }
    came_by_ = std::vector<std::uint8_t>();
    rising_ = std::vector<std::uint32_t>();
    levels_ = std::vector<float>();
  }

  int stride_;
  MapPoint cell_;
  std::vector<float> levels_;
  std::vector<std::uint8_t> came_by_;  // The way that the flood took to each sample.
  std::vector<std::uint32_t> rising_;
  std::vector<float> flow_;
};

class FlowRaster final : public Raster {
 public:
  explicit FlowRaster(const Terrain& terrain)
      : Raster({std::min(terrain.heights->columns(), kMostSamplesASide),
                std::min(terrain.heights->rows(), kMostSamplesASide)}),
        heights_(terrain.heights),
        frame_(frame_of(terrain)) {}

  void read(const Window& window, float* values) const override {
    if (!drained_.load(std::memory_order_acquire)) {
      // Not call_once, which on some systems hangs after an exception, as from cancelling.
      const std::lock_guard lock(draining_);
      if (!drained_) {
        drainage_.emplace(*heights_, frame_, columns(), rows());
        drained_.store(true, std::memory_order_release);
      }
    }
    for (int row = window.row; row < window.row + window.rows; ++row) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        *values++ = drainage_ ? drainage_->at(column, row) : adopted_[row * columns() + column];
      }
    }
  }

  void adopt(std::vector<float> samples) const {
    const std::lock_guard lock(draining_);
    if (!drained_) {
      adopted_ = std::move(samples);
      drained_.store(true, std::memory_order_release);
    }
  }

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  mutable std::mutex draining_;
  mutable std::atomic<bool> drained_ = false;
  mutable std::optional<Drainage> drainage_;
  mutable std::vector<float> adopted_;  // In its place.
};

}  // namespace

void adopt_flow(const Raster& flow, std::vector<float> samples) {
  dynamic_cast<const FlowRaster&>(flow).adopt(std::move(samples));
}

SharedRaster make_flow_raster(const Terrain& terrain) {
  return terrain.heights ? std::make_shared<FlowRaster>(terrain) : nullptr;
}

}  // namespace strew::field
