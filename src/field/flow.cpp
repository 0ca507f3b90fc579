// Water flow. A flood that rises from the edges and the holes fills every pit, and puts the samples
// in order of height. From the top down, each then shares its water among its lower neighbours.
// See Barnes, Lehman and Mulla, "Priority-Flood" (2014), and Holmgren, "Multiple flow direction
// algorithms for runoff modelling in grid based elevation models" (1994).
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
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

// What a sample is sorted by, over its index.
using Keyed = std::uint64_t;

constexpr Keyed keyed(std::uint32_t key, std::uint32_t index) { return Keyed{key} << 32U | index; }
constexpr std::uint32_t index_in(Keyed sample) { return static_cast<std::uint32_t>(sample); }

// The samples that are not holes, lowest first. It is a radix sort.
std::vector<Keyed> by_level(const std::vector<float>& levels) {
  constexpr unsigned kBits = 11;
  auto samples = with_room_for<Keyed>(levels.size());
  for (std::uint32_t index = 0; index < levels.size(); ++index) {
    if (!std::isnan(levels[index])) {
      const auto bits = std::bit_cast<std::uint32_t>(levels[index] + 0.0F);
      samples.push_back(keyed(bits >> 31U != 0 ? ~bits : bits | 1U << 31U, index));
    }
  }
  auto sorted = with_room_for<Keyed>(samples.size());
  sorted.resize(samples.size());
  for (unsigned shift = 32; shift < 64; shift += kBits) {
    std::array<std::uint32_t, 1U << kBits> starts{};
    for (const Keyed sample : samples) {
      ++starts[(sample >> shift) % starts.size()];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Keyed sample : samples) {
      sorted[starts[(sample >> shift) % starts.size()]++] = sample;
    }
    samples.swap(sorted);
  }
  return samples;
}

// How some samples share out their water, in columns, so that the divisions are vectorised.
struct Shares {
  static constexpr std::size_t kMost = 128;
  using Column = std::array<double, kMost>;

  std::array<Column, kAround.size()> toward;
  Column total;  // Of the squared slopes toward lower neighbours, which the shares follow.
  Column x, z;   // How far the water moves, on average.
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
  static constexpr std::uint8_t kInPit = 10;  // Unreached, and no higher than the flood.

  // A border of holes lies round the samples.
  [[nodiscard]] std::uint32_t index_of(int column, int row) const {
    return (row + 1) * stride_ + column + 1;
  }
  [[nodiscard]] std::uint32_t beside(std::uint32_t index, std::size_t way) const {
    return index + kAround[way][0] + kAround[way][1] * stride_;
  }

  // Samples have their turns by level, and within a level as the flood reached them, so that it
  // spreads evenly over a flat from where it came in.
  void flood() {
    constexpr std::size_t kAhead = 16;
    const std::vector<Keyed> samples = by_level(levels_);
    std::vector<std::uint32_t> arrivals = reach_outlets();
    auto arrived = static_cast<std::uint32_t>(levels_.size());
    std::vector<Keyed> shore;
    rising_ = with_room_for<std::uint32_t>(samples.size());
    for (std::size_t next = 0; next < samples.size(); shore.clear()) {
      for (const Keyed level = samples[next] >> 32U;
           next < samples.size() && samples[next] >> 32U == level; ++next) {
        const std::uint32_t soon = index_in(samples[std::min(next + kAhead, samples.size() - 1)]);
        for (const std::uint32_t index : {soon - stride_, soon, soon + stride_}) {
          hwy::Prefetch(&came_by_[index]);
          hwy::Prefetch(&arrivals[index]);
        }
        if (const std::uint32_t index = index_in(samples[next]); came_by_[index] == kUnreached) {
          came_by_[index] = kInPit;
        } else {
          shore.push_back(keyed(arrivals[index], index));
        }
      }
      if (shore.size() > 1) {
        std::sort(shore.begin(), shore.end());
      }
      std::size_t turn = rising_.size();
      std::ranges::transform(shore, std::back_inserter(rising_), index_in);
      for (; turn < rising_.size(); ++turn) {
        if (turn % kSamplesBetweenChecks == 0) {
          check_cancelled();
        }
        spread_from(rising_[turn], arrivals, arrived);
      }
    }
  }

  // Starts the flood beside every hole. Returns, for each sample that it has reached, when it did.
  std::vector<std::uint32_t> reach_outlets() {
    auto arrivals = with_room_for<std::uint32_t>(levels_.size());
    came_by_.resize(levels_.size());
    for (std::uint32_t index = 0; index < levels_.size(); ++index) {
      bool outlet = std::isnan(levels_[index]);  // So a hole is never entered.
      for (std::size_t way = 0; way < 4 && !outlet; ++way) {
        outlet = std::isnan(levels_[beside(index, way)]);
      }
      came_by_[index] = outlet ? kOutlet : kUnreached;
      arrivals.push_back(index);
    }
    return arrivals;
  }

  void spread_from(std::uint32_t index, std::vector<std::uint32_t>& arrivals,
                   std::uint32_t& arrived) {
    unsigned open = 0;
    for (unsigned way = 0; way < kAround.size(); ++way) {
      open |= (came_by_[beside(index, way)] >= kUnreached ? 1U : 0U) << way;
    }
    for (; open != 0; open &= open - 1) {
      const auto way = static_cast<std::uint8_t>(std::countr_zero(open));
      const std::uint32_t next = beside(index, way);
      if (std::exchange(came_by_[next], way) == kInPit) {
        levels_[next] = std::max(levels_[next], levels_[index]);
        rising_.push_back(next);
      }
      arrivals[next] = arrived++;
    }
  }

  void find_shares(std::span<const std::uint32_t> indices, Shares& shares) const {
    const auto step_of = [&](std::size_t way) {
      return MapPoint{kAround[way][0] * cell_.x, kAround[way][1] * cell_.z};
    };
    shares.total = shares.x = shares.z = {};
    std::array<float, Shares::kMost> own{};
    std::array<float, Shares::kMost> other{};
    std::ranges::transform(indices, own.begin(), [&](auto index) { return levels_[index]; });
    for (std::size_t way = 0; way < kAround.size(); ++way) {
      std::ranges::transform(indices, other.begin(),
                             [&](auto index) { return levels_[beside(index, way)]; });
      for (std::size_t i = 0; i < Shares::kMost; ++i) {
        other[i] = other[i] < own[i] ? other[i] : own[i];  // A hole, which is NaN, is no lower.
      }
      const auto [x, z] = step_of(way);
      for (std::size_t i = 0; i < Shares::kMost; ++i) {
        const double drop = double{own[i]} - other[i];
        shares.total[i] += shares.toward[way][i] = drop * drop / (x * x + z * z);
      }
    }
    for (std::size_t way = 0; way < kAround.size(); ++way) {
      const auto [x, z] = step_of(way);
      for (std::size_t i = 0; i < Shares::kMost; ++i) {
        const double share = shares.toward[way][i] /= shares.total[i];
        shares.x[i] += share * x;
        shares.z[i] += share * z;
      }
    }
  }

  void drain() {
    // In cells until a sample's turn, and from then on the result.
    flow_ = with_room_for<float>(levels_.size());
    flow_.resize(levels_.size());
    Shares shares;
    for (std::span<const std::uint32_t> left = rising_; !left.empty();) {
      const auto indices = left.last(std::min(left.size(), Shares::kMost));
      left = left.first(left.size() - indices.size());
      find_shares(indices, shares);
      for (std::size_t i = indices.size(); i-- > 0;) {
        const std::uint32_t index = indices[i];
        const double cells = flow_[index] + 1.0;
        double squared = cell_.x * cell_.z;
        if (shares.total[i] > 0) {
          for (std::size_t way = 0; way < kAround.size(); ++way) {
            flow_[beside(index, way)] += static_cast<float>(cells * shares.toward[way][i]);
          }
          squared = shares.x[i] * shares.x[i] + shares.z[i] * shares.z[i];
        } else if (came_by_[index] != kOutlet) {
          flow_[2 * index - beside(index, came_by_[index])] += static_cast<float>(cells);
        }
        flow_[index] = static_cast<float>(cells * std::sqrt(squared));
      }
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
