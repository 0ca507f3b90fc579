// Water flow. A flood that rises from the edges and the holes fills every pit, and puts the samples
// in order of height. From the top down, each then shares its water among its lower neighbours.

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <queue>
#include <vector>

#include "field/terrain_maps.hpp"

namespace strew::field {
namespace {

// A larger heightmap is thinned to this, so that time and memory stay bounded.
constexpr int kMostSamplesASide = 2049;

constexpr std::array<std::array<int, 2>, 8> kAround{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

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
    // Level, then order of arrival: on a flat, the flood spreads evenly from where it came in.
    using Front = std::pair<float, std::uint32_t>;
    std::priority_queue<Front, std::vector<Front>, std::greater<>> front;
    std::vector<std::uint32_t> arrivals;
    const auto arrive = [&](std::uint32_t index, std::uint8_t way) {
      came_by_[index] = way;
      front.emplace(levels_[index], arrivals.size());
      arrivals.push_back(index);
    };
    came_by_.assign(levels_.size(), kUnreached);
    for (std::uint32_t index = 0; index < levels_.size(); ++index) {
      for (std::size_t way = 0; way < 4 && !std::isnan(levels_[index]); ++way) {
        if (came_by_[index] == kUnreached && std::isnan(levels_[beside(index, way)])) {
          arrive(index, kOutlet);
        }
      }
    }
    while (!front.empty()) {
      const std::uint32_t index = arrivals[front.top().second];
      front.pop();
      rising_.push_back(index);
      for (std::uint8_t way = 0; way < static_cast<std::uint8_t>(kAround.size()); ++way) {
        const std::uint32_t next = beside(index, way);
        if (came_by_[next] == kUnreached && !std::isnan(levels_[next])) {
          levels_[next] = std::max(levels_[next], levels_[index]);
          arrive(next, way);
        }
      }
    }
  }

  // The square of the slope toward each lower neighbour.
  [[nodiscard]] std::array<double, 8> pulls_at(std::uint32_t index) const {
    std::array<double, 8> pulls{};
    for (std::size_t way = 0; way < kAround.size(); ++way) {
      const double drop = double{levels_[index]} - levels_[beside(index, way)];
      const double x = kAround[way][0] * cell_.x;
      const double z = kAround[way][1] * cell_.z;
      pulls[way] = drop > 0 ? drop * drop / (x * x + z * z) : 0;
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
      for (std::size_t way = 0; way < kAround.size(); ++way) {
        if (pulls[way] > 0) {
          const double share = pulls[way] / total;
          flow_[beside(index, way)] += static_cast<float>(cells * share);
          step = {step.x + share * kAround[way][0] * cell_.x,
                  step.z + share * kAround[way][1] * cell_.z};
        }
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
    std::call_once(once_, [&] { drainage_.emplace(*heights_, frame_, columns(), rows()); });
    for (int row = 0; row < window.rows; ++row) {
      for (int column = 0; column < window.columns; ++column) {
        *values++ = drainage_->at(window.column + column, window.row + row);
      }
    }
  }

 private:
  SharedRaster heights_;
  TerrainFrame frame_;
  mutable std::once_flag once_;
  mutable std::optional<Drainage> drainage_;
};

}  // namespace

SharedRaster make_flow_raster(const Terrain& terrain) {
  return terrain.heights ? std::make_shared<FlowRaster>(terrain) : nullptr;
}

}  // namespace strew::field
