#include "io/recipe/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "math/portable_math.hpp"

namespace strew {
namespace {

constexpr int kMostAcross = 192;

double quantile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1))];
}

std::vector<int> spread_over(int quads) {
  std::vector<int> chosen(static_cast<std::size_t>(std::min(quads, kMostAcross)));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] =
        static_cast<int>((2 * i + 1) * static_cast<std::uint64_t>(quads) / (2 * chosen.size()));
  }
  return chosen;
}

}  // namespace

double TerrainSurvey::height_at(double share) const { return quantile(heights, share); }

double TerrainSurvey::slope_at(double share) const {
  return portable::atan2_degrees(quantile(gradients, share), 1);
}

double TerrainSurvey::mean_gradient() const {
  return std::accumulate(gradients.begin(), gradients.end(), 0.0) /
         static_cast<double>(gradients.size());
}

TerrainSurvey survey(const Terrain& terrain) {
  const TerrainFrame frame = frame_of(terrain);
  TerrainSurvey found{{frame.extent.x1 - frame.extent.x0, frame.extent.z1 - frame.extent.z0}};
  const std::vector<int> columns = spread_over(terrain.heights->columns() - 1);
  for (const int row : spread_over(terrain.heights->rows() - 1)) {
    for (const int column : columns) {
      std::array<float, 4> quad{};
      terrain.heights->read({column, row, 2, 2}, quad.data());
      const double first = quad[0];
      const double along_x = (quad[1] - first) * frame.height_scale / frame.spacing.x;
      const double along_z = (quad[2] - first) * frame.height_scale / frame.spacing.z;
      if (std::isfinite(along_x + along_z)) {
        found.heights.push_back(frame.origin.y + first * frame.height_scale);
        found.gradients.push_back(std::sqrt(along_x * along_x + along_z * along_z));
      }
    }
  }
  if (found.heights.empty()) {
    found.heights = {frame.origin.y};
    found.gradients = {0};
  }
  std::sort(found.heights.begin(), found.heights.end());
  std::sort(found.gradients.begin(), found.gradients.end());
  return found;
}

}  // namespace strew
