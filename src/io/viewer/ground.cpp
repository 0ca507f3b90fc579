// The page's terrain.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/viewer/page.hpp"

namespace strew::viewer {
namespace {

constexpr int kTileQuads = 256;
constexpr int kMostCoarseQuads = 512;  // Along the longer side.

/// A run of samples along one axis, both ends included.
struct Span {
  int first = 0, last = 0;
};

Span covering(double from, double to, double origin, double spacing, int samples) {
  const double first = std::clamp(std::floor((from - origin) / spacing), 0.0, samples - 2.0);
  const double last = std::clamp(std::ceil((to - origin) / spacing), first + 1, samples - 1.0);
  return {static_cast<int>(first), static_cast<int>(last)};
}

// Every `stride`th sample and the last, with one more at each end for the normals.
std::vector<int> pick(Span span, int stride, int samples) {
  std::vector<int> picked{std::max(span.first - stride, 0)};
  for (int i = span.first; i < span.last; i += stride) {
    picked.push_back(i);
  }
  picked.insert(picked.end(), {span.last, std::min(span.last + stride, samples - 1)});
  return picked;
}

// Floats: the numbers of columns and rows, each column's and row's index, then the heights.
void add_grid(const Raster& heights, double scale, Span across, Span down, int stride,
              std::vector<float>& out) {
  const std::vector<int> columns = pick(across, stride, heights.columns());
  const std::vector<int> rows = pick(down, stride, heights.rows());
  out.insert(out.end(), {static_cast<float>(columns.size()), static_cast<float>(rows.size())});
  out.insert(out.end(), columns.begin(), columns.end());
  out.insert(out.end(), rows.begin(), rows.end());
  std::vector<float> line(columns.back() - columns.front() + 1);
  for (const int row : rows) {
    heights.read({columns.front(), row, static_cast<int>(line.size()), 1}, line.data());
    for (const int column : columns) {
      out.push_back(static_cast<float>(line[column - columns.front()] * scale));
    }
  }
}

// Calls `visit(index, share)` for the four samples around a place given from 0 to 1.
template <class Visit>
void for_corners(int side, double u, double v, const Visit& visit) {
  const double x = std::clamp(u, 0.0, 1.0) * (side - 1);
  const double z = std::clamp(v, 0.0, 1.0) * (side - 1);
  const int column = std::min(static_cast<int>(x), side - 2);
  const int row = std::min(static_cast<int>(z), side - 2);
  for (int corner = 0; corner < 4; ++corner) {
    const int right = column + corner % 2;
    const int below = row + corner / 2;
    visit(below * side + right, (1 - std::abs(x - right)) * (1 - std::abs(z - below)));
  }
}

}  // namespace

Json write_ground(const Terrain& terrain, const Region& region, Draft& draft) {
  const TerrainFrame frame = frame_of(terrain);
  const Raster& heights = *terrain.heights;
  const Span across =
      covering(region.x0, region.x1, frame.origin.x, frame.spacing.x, heights.columns());
  const Span down = covering(region.z0, region.z1, frame.origin.z, frame.spacing.z, heights.rows());
  const int stride =
      (std::max(across.last - across.first, down.last - down.first) - 1) / kMostCoarseQuads + 1;
  constexpr std::array kTriangulations{"main", "anti", "checker", "main"};

  std::vector<float> coarse;
  std::vector<std::string> tiles;
  for (int row = down.first; row < down.last; row += kTileQuads) {
    for (int column = across.first; column < across.last; column += kTileQuads) {
      const Span columns{column, std::min(column + kTileQuads, across.last)};
      const Span rows{row, std::min(row + kTileQuads, down.last)};
      add_grid(heights, frame.height_scale, columns, rows, stride, coarse);
      if (stride > 1) {
        std::vector<float> fine;
        add_grid(heights, frame.height_scale, columns, rows, 1, fine);
        tiles.push_back(fmt::format("ground/{}_{}.f32", column, row));
        draft.write(tiles.back(), bytes_of(std::span(fine)));
      }
    }
  }
  draft.write("ground/all.f32", bytes_of(std::span(coarse)));
  return {{"origin", {frame.origin.x, frame.origin.y, frame.origin.z}},
          {"spacing", {frame.spacing.x, frame.spacing.z}},
          {"quads", {heights.columns() - 1, heights.rows() - 1}},
          {"triangulation", kTriangulations.at(static_cast<std::size_t>(frame.triangulation))},
          {"fine", tiles},
          {"coarse", "ground/all.f32"}};
}

// Multilevel interpolation of scattered points: each grid, twice as fine as the last, fits what the
// coarser ones missed. After Lee, Wolberg and Shin (1997), with bilinear patches for B-splines.
Terrain guess_ground(const std::vector<Point>& places, const Region& region) {
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  constexpr double kDamping = 0.05;  // Lets a correction die away from its place.
  std::vector<float> heights(4, places.empty() ? 0.0F : static_cast<float>(places[0].y));
  int side = 2;
  const auto height_at = [&](double u, double v) {
    double height = 0;
    for_corners(side, u, v, [&](int index, double share) { height += heights[index] * share; });
    return height;
  };
  while (side <= kMostCoarseQuads) {
    const int finer = 2 * side - 1;
    std::vector<float> next(static_cast<std::size_t>(finer) * finer);
    std::vector<double> error(next.size());
    std::vector<double> weight(next.size(), kDamping);
    for (const Point& place : places) {
      const double u = (place.x - region.x0) / size.x;
      const double v = (place.z - region.z0) / size.z;
      const double miss = place.y - height_at(u, v);
      for_corners(finer, u, v, [&](int index, double share) {
        error[index] += miss * share;
        weight[index] += share;
      });
    }
    for (int i = 0; i < finer * finer; ++i) {
      const int row = i / finer;
      next[i] = static_cast<float>(height_at((i % finer) / (finer - 1.0), row / (finer - 1.0)) +
                                   error[i] / weight[i]);
    }
    heights = std::move(next);
    side = finer;
  }
  Terrain terrain;
  terrain.heights = make_raster(std::move(heights), side, side);
  terrain.size = size;
  terrain.origin = {region.x0, 0, region.z0};
  return terrain;
}

}  // namespace strew::viewer
