#include "bake/ground/silhouettes.hpp"

#include <algorithm>
#include <cmath>

#include "bake/impostor/texels.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

constexpr int kSilhouetteSize = 32;

void measure_spread(Silhouette& view) {
  double cover = 0;
  double x_sum = 0;
  double y_sum = 0;
  double squares = 0;
  for (int i = 0; i < kSilhouetteSize * kSilhouetteSize; ++i) {
    const int row = i / kSilhouetteSize;
    const double x = (2 * (i % kSilhouetteSize) + 1.0) / kSilhouetteSize - 1;
    const double y = 1 - (2 * row + 1.0) / kSilhouetteSize;
    const double weight = view.mips[0][i].cover;
    cover += weight;
    x_sum += weight * x;
    y_sum += weight * y;
    squares += weight * (x * x + y * y);
  }
  if (cover > 0) {
    const double x = x_sum / cover;
    const double y = y_sum / cover;
    view.middle_x = static_cast<float>(x);
    view.middle_y = static_cast<float>(y);
    view.spread = static_cast<float>(std::sqrt(2 * std::max(squares / cover - x * x - y * y, 0.0)));
  }
}

}  // namespace

Pixel Silhouette::at(float x, float y, float width) const {
  std::size_t mip = 0;
  int size = kSilhouetteSize;
  for (; size > 1 && width * size > 2.8F; size /= 2) {
    ++mip;
  }
  // Bilinear, with nothing beyond the edge, which keeps the total cover at any width.
  const float column = (0.5F + 0.5F * x) * size + 0.5F;
  const float row = (0.5F - 0.5F * y) * size + 0.5F;
  Pixel sum;
  if (!(column > 0 && row > 0 && column < size + 1.0F && row < size + 1.0F)) {
    return sum;
  }
  const int last_column = static_cast<int>(column);
  const int last_row = static_cast<int>(row);
  for (int j = std::max(last_row - 1, 0); j <= std::min(last_row, size - 1); ++j) {
    for (int i = std::max(last_column - 1, 0); i <= std::min(last_column, size - 1); ++i) {
      const Pixel& pixel = mips[mip][j * size + i];
      const float cover =
          pixel.cover * (1 - std::abs(column - 1 - i)) * (1 - std::abs(row - 1 - j));
      sum.cover += cover;
      sum.color = sum.color + pixel.color * cover;
      sum.depth += pixel.depth * cover;
    }
  }
  const float each = sum.cover > 1e-9F ? 1 / sum.cover : 0;
  return {std::min(sum.cover, 1.0F), sum.color * each, {}, sum.depth * each};
}

Silhouettes::Silhouettes(const Model& model, const Paints& paints)
    : extent_(extent_of(model)), rasteriser_(model, paints) {}

const Silhouette& Silhouettes::seen_from(Vec3 toward) const {
  const auto [u, v] = frame_place(toward, kFrames);
  const int column = std::clamp(static_cast<int>(2 * u + 1) / 2, 0, kFrames - 1);
  const int row = std::clamp(static_cast<int>(2 * v + 1) / 2, 0, kFrames - 1);
  Silhouette& silhouette = views_[row * kFrames + column];
  std::call_once(drawn_[row * kFrames + column], [&] {
    const View view{extent_.centre,
                    frame_direction(column, row, kFrames),
                    extent_.radius,
                    extent_.radius,
                    kSilhouetteSize,
                    kSilhouetteSize,
                    8};
    silhouette = {view.toward, view.right(), view.up(), {rasteriser_.draw(view)}};
    for (int size = kSilhouetteSize; size > 1; size /= 2) {
      silhouette.mips.push_back(halved(silhouette.mips.back(), size, size));
    }
    measure_spread(silhouette);
  });
  return silhouette;
}

}  // namespace strew::bake
