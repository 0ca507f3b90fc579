#include "io/gltf/writing.hpp"
#include "io/raster/open.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::gltf {
namespace {

constexpr double kMostChunkQuads = 250;
constexpr double kWidestChunk = 4000;  // Metres.
constexpr std::uint32_t kUnused = std::numeric_limits<std::uint32_t>::max();

// The world positions where chosen columns and rows cross. Holes have a y of NaN.
class Lattice {
 public:
  Lattice(const Raster& raster, const TerrainFrame& frame, const Window& window, int step)
      : columns(ground_lines(window.column, window.columns, step, raster.columns())),
        rows(ground_lines(window.row, window.rows, step, raster.rows())) {
    const int width = columns.back() - columns.front() + 1;
    std::vector<float> stored(width);
    points_.reserve(columns.size() * rows.size());
    for (const int row : rows) {
      raster.read({columns.front(), row, width, 1}, stored.data());
      for (const int column : columns) {
        points_.push_back({frame.origin.x + column * frame.spacing.x,
                           frame.origin.y + stored[column - columns.front()] * frame.height_scale,
                           frame.origin.z + row * frame.spacing.z});
      }
    }
  }

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

  // From the neighbours on both sides, or on one beside a hole or an edge.
  [[nodiscard]] Point normal(std::size_t at) const {
    const auto rise = [&](std::size_t apart, double Point::*axis) {
      const Point& a = points_[std::isnan(points_[at - apart].y) ? at : at - apart];
      const Point& b = points_[std::isnan(points_[at + apart].y) ? at : at + apart];
      return b.*axis > a.*axis ? (b.y - a.y) / (b.*axis - a.*axis) : 0;
    };
    return normalized(Point{-rise(1, &Point::x), 1, -rise(columns.size(), &Point::z)});
  }

  std::vector<int> columns, rows;

 private:
  std::vector<Point> points_;
};

// Indices into the lattice's points. A quad with a corner in a hole is a hole.
std::vector<std::uint32_t> triangles_of(const Lattice& lattice, Triangulation triangulation) {
  const auto width = static_cast<std::uint32_t>(lattice.columns.size());
  std::vector<std::uint32_t> corners;
  for (std::uint32_t j = 1; j + 2 < lattice.rows.size(); ++j) {
    for (std::uint32_t i = 1; i + 2 < width; ++i) {
      const std::uint32_t a = j * width + i;
      const std::uint32_t b = a + 1;
      const std::uint32_t c = a + width;
      const std::uint32_t d = c + 1;
      const std::vector<Point>& p = lattice.points();
      if (std::isnan(p[a].y + p[b].y + p[c].y + p[d].y)) {
        continue;
      }
      const bool odd = (lattice.columns[i] + lattice.rows[j]) % 2 != 0;
      if (triangulation == Triangulation::anti ||
          (triangulation == Triangulation::checker && odd)) {
        corners.insert(corners.end(), {a, c, b, b, c, d});
      } else {
        corners.insert(corners.end(), {a, c, d, a, d, b});
      }
    }
  }
  return corners;
}

double ramp(double value, double from, double to) {
  return smoothstep((value - from) / (to - from));
}

// Meadow that dries with height, and gives way to earth and then rock as it steepens. Linear RGB.
std::array<float, 3> colour_of(const Point& p, const Point& normal, double altitude, double grain) {
  using Colour = std::array<double, 3>;
  constexpr Colour kMeadow{0.085, 0.17, 0.04};
  constexpr Colour kUpland{0.2, 0.215, 0.075};
  constexpr Colour kEarth{0.185, 0.145, 0.085};
  constexpr Colour kRock{0.235, 0.225, 0.21};
  const double broad = value_noise({p.x, p.z}, 37 * grain);
  const double fine = value_noise({p.x, p.z}, 5 * grain);
  const double steepness = 1 - normal.y + 0.02 * broad + 0.015 * fine;
  const double dryness = ramp(altitude + 0.18 * broad, 0.1, 1.1);
  const double bareness = ramp(steepness, 0.12, 0.22);   // 28 to 39 degrees.
  const double rockiness = ramp(steepness, 0.19, 0.29);  // 36 to 45 degrees.
  std::array<float, 3> colour{};
  for (std::size_t i = 0; i < 3; ++i) {
    double value = kMeadow[i] + (kUpland[i] - kMeadow[i]) * dryness;
    value += (kEarth[i] - value) * bareness;
    value += (kRock[i] - value) * rockiness;
    colour[i] = static_cast<float>(value * (1 + 0.08 * fine));
  }
  return colour;
}

// On the lattice of world positions, so that pieces with different origins meet exactly.
float snapped(double offset) {
  return static_cast<float>(std::floor(offset / kPositionStep + 0.5) * kPositionStep);
}

}  // namespace

std::vector<int> ground_lines(int first, int count, int step, int total) {
  const int last = first + count - 1;
  std::vector<int> lines{std::max(first - step, 0)};
  for (int line = first; line < last; line += step) {
    lines.push_back(line);
  }
  lines.insert(lines.end(), {last, std::min(last + step, total - 1)});
  return lines;
}

GroundMesher::GroundMesher(const Terrain& terrain)
    : heights_(terrain.heights), frame_(frame_of(terrain)), pictured_(frame_.extent) {
  const raster::Flips flips = raster::preset_flips(terrain.file);
  if (flips.columns) {
    std::swap(pictured_.x0, pictured_.x1);
  }
  if (flips.rows) {
    std::swap(pictured_.z0, pictured_.z1);
  }
  constexpr int kProbes = 32;
  const int step = std::max(heights_->columns(), heights_->rows()) / kProbes + 1;
  relief_ = {std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (int row = 0; row < heights_->rows(); row += step) {
    for (int column = 0; column < heights_->columns(); column += step) {
      float stored = 0;
      heights_->read({column, row, 1, 1}, &stored);
      const double y = frame_.origin.y + stored * frame_.height_scale;
      relief_ = {std::fmin(relief_.min, y), std::fmax(relief_.max, y)};
    }
  }
  // Level ground should not run through every colour.
  constexpr double kLeastRelief = 50;
  relief_.min = relief_.min > relief_.max ? frame_.origin.y : relief_.min;
  relief_.max = std::max(relief_.max, relief_.min + kLeastRelief);
}

Window GroundMesher::window_of(const Region& region) const {
  const auto span = [](double from, double to, double origin, double spacing, int samples) {
    const auto sample = [&](double at) {
      return std::clamp((at - origin) / spacing, 0.0, samples - 1.0);
    };
    return std::array{static_cast<int>(std::floor(sample(from))),
                      static_cast<int>(std::ceil(sample(to)))};
  };
  const auto x = span(region.x0, region.x1, frame_.origin.x, frame_.spacing.x, heights_->columns());
  const auto z = span(region.z0, region.z1, frame_.origin.z, frame_.spacing.z, heights_->rows());
  return x[1] > x[0] && z[1] > z[0] ? Window{x[0], z[0], x[1] - x[0] + 1, z[1] - z[0] + 1}
                                    : Window{};
}

std::vector<Window> GroundMesher::chunks(const Window& window) const {
  const auto quads = static_cast<int>(std::clamp(
      kWidestChunk / std::max(frame_.spacing.x, frame_.spacing.z), 1.0, kMostChunkQuads));
  std::vector<Window> pieces;
  for (int row = 0; row + 1 < window.rows; row += quads) {
    for (int column = 0; column + 1 < window.columns; column += quads) {
      pieces.push_back({window.column + column, window.row + row,
                        std::min(quads + 1, window.columns - column),
                        std::min(quads + 1, window.rows - row)});
    }
  }
  return pieces;
}

GroundPiece GroundMesher::mesh(const Window& window, GroundLook look, int step) const {
  if (window.columns < 2 || window.rows < 2) {
    return {};
  }
  const Lattice lattice(*heights_, frame_, window, step);
  GroundPiece piece;
  Primitive& out = piece.primitive;
  out.indices = triangles_of(lattice, frame_.triangulation);
  if (out.indices.empty()) {
    return piece;
  }
  const Point& first = lattice.points()[out.indices.front()];
  const Point& last = lattice.points()[out.indices.back()];
  piece.origin = {std::floor((lattice.points().front().x + lattice.points().back().x) / 2),
                  std::floor((first.y + last.y) / 2), std::floor((first.z + last.z) / 2)};
  const bool coloured = look == GroundLook::colours;
  out.attributes.push_back({coloured ? "COLOR_0" : "TEXCOORD_0", coloured ? 3 : 2});
  std::vector<float>& values = out.attributes.back().values;
  const Region& whole = pictured_;
  std::vector<std::uint32_t> numbers(lattice.points().size(), kUnused);
  for (std::uint32_t& index : out.indices) {
    if (numbers[index] == kUnused) {
      numbers[index] = static_cast<std::uint32_t>(out.positions.size());
      const Point& p = lattice.points()[index];
      const Point normal = lattice.normal(index);
      out.positions.push_back({snapped(p.x - piece.origin.x), snapped(p.y - piece.origin.y),
                               snapped(p.z - piece.origin.z)});
      out.normals.push_back(to_vec3(normal));
      if (coloured) {
        const auto colour = colour_of(p, normal, (p.y - relief_.min) / (relief_.max - relief_.min),
                                      std::max({frame_.spacing.x, frame_.spacing.z, 0.5}));
        values.insert(values.end(), colour.begin(), colour.end());
      } else {
        values.push_back(static_cast<float>((p.x - whole.x0) / (whole.x1 - whole.x0)));
        values.push_back(static_cast<float>((p.z - whole.z0) / (whole.z1 - whole.z0)));
      }
    }
    index = numbers[index];
  }
  return piece;
}

}  // namespace strew::gltf
