// Finds the nearest triangle at each sample, and only then reads colours and normals.
#include "bake/impostor/rasteriser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

constexpr std::uint32_t kNoTriangle = std::numeric_limits<std::uint32_t>::max();

struct Finish {
  Material material;
  Paint paint;
};

struct Corner {
  Vec3 normal;  // Zero for a flat face.
  Vec3 color;   // With the material's.
  float alpha = 1, u = 0, v = 0;
};

struct Triangle {
  std::array<std::uint32_t, 3> corners{};
  std::uint32_t finish = 0;
};

struct Triangles {
  std::vector<Finish> finishes;
  std::vector<Vec3> positions;
  std::vector<Corner> corners;
  std::vector<Triangle> triangles;
};

int texel_of(float at, int size, Repeat repeat) {
  if (!(at >= 0 && at < 1) && repeat != Repeat::clamp) {
    at = repeat == Repeat::repeat ? at - std::floor(at)
                                  : 1 - std::abs(at - 2 * std::floor(at / 2) - 1);
  }
  return at > 0 ? static_cast<int>(std::min(at * size, size - 1.0F)) : 0;
}

std::size_t texel_of(const Paint& paint, float u, float v) {
  const ColorMap& map = *paint.map;
  return static_cast<std::size_t>(texel_of(v, map.rows, paint.repeat[1])) * map.columns +
         texel_of(u, map.columns, paint.repeat[0]);
}

// From 0 to 1: the alpha that a blended triangle needs to hide a sample.
float blend_threshold(std::uint32_t sample, std::uint32_t triangle) {
  std::uint32_t bits = sample * 0x9E3779B1U + triangle * 0x85EBCA77U;
  bits = (bits ^ (bits >> 15U)) * 0x2C1B3C6DU;
  bits = (bits ^ (bits >> 12U)) * 0x297A2D39U;
  return (static_cast<float>(bits >> 16U) + 0.5F) / 65536;
}

const std::array<float, 256>& linear_bytes() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(strew::srgb_to_linear(static_cast<double>(i) / 255));
    }
    return values;
  }();
  return table;
}

// The shares of a triangle's second and third corners at a place in the picture.
class Shares {
 public:
  Shares() = default;
  Shares(Vec3 a, Vec3 b, Vec3 c) : a_(a), ab_(b - a), ac_(c - a) {
    scale_ = 1 / (ab_.x * ac_.y - ab_.y * ac_.x);
  }

  [[nodiscard]] float second(float x, float y) const {
    return ((x - a_.x) * ac_.y - (y - a_.y) * ac_.x) * scale_;
  }
  [[nodiscard]] float third(float x, float y) const {
    return ((y - a_.y) * ab_.x - (x - a_.x) * ab_.y) * scale_;
  }
  [[nodiscard]] float depth(float second, float third) const {
    return a_.z + second * ab_.z + third * ac_.z;
  }
  /// Rows run down, so a face that is anticlockwise in the model has a negative area.
  [[nodiscard]] bool is_front() const { return scale_ < 0; }
  [[nodiscard]] bool has_area() const { return std::isnormal(scale_); }

 private:
  Vec3 a_, ab_, ac_;
  float scale_ = 0;
};

// The first sample whose centre is at or past `at`, from 0 to `count`.
int sample_from(float at, int count) {
  const float from = at > 0.5F ? std::min(at - 0.5F, static_cast<float>(count)) : 0;
  const int whole = static_cast<int>(from);
  return whole + (static_cast<float>(whole) < from ? 1 : 0);
}

// What each sample of one view sees.
class Visibility {
 public:
  Visibility(const Triangles& mesh, const View& view, bool nearest)
      : mesh_(mesh),
        nearest_(nearest),
        samples_(view.samples),
        columns_(view.columns * view.samples),
        rows_(view.rows * view.samples),
        depths_(static_cast<std::size_t>(columns_) * rows_, std::numeric_limits<float>::lowest()),
        seen_(depths_.size(), kNoTriangle) {
    const Vec3 across = view.right() * (0.5F * columns_ / view.half_width);
    const Vec3 down = view.up() * (-0.5F * rows_ / view.half_height);
    places_.reserve(mesh.positions.size());
    for (const Vec3& position : mesh.positions) {
      const Vec3 from = position - view.centre;
      places_.push_back({dot(from, across) + 0.5F * columns_, dot(from, down) + 0.5F * rows_,
                         dot(from, view.toward)});
    }
    for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
      if (i % 65536 == 0) {
        check_cancelled();
      }
      fill(i);
    }
  }

  [[nodiscard]] double covered_share() const {
    return 1 - static_cast<double>(std::ranges::count(seen_, kNoTriangle)) /
                   static_cast<double>(seen_.size());
  }

  [[nodiscard]] Pixel pixel(int column, int row) {
    Pixel sum;
    for (int y = row * samples_; y < (row + 1) * samples_; ++y) {
      for (int x = column * samples_; x < (column + 1) * samples_; ++x) {
        const std::size_t at = static_cast<std::size_t>(y) * columns_ + x;
        if (seen_[at] != kNoTriangle) {
          add_sample(sum, seen_[at], x + 0.5F, y + 0.5F);
        }
      }
    }
    const float each = sum.cover > 0 ? 1 / sum.cover : 0;
    return {sum.cover / static_cast<float>(samples_ * samples_),
            sum.color * each,
            sum.normal * each,
            sum.depth * each,
            sum.roughness * each,
            sum.metallic * each};
  }

 private:
  // An edge is always followed from its top, so two triangles that share it leave no gap.
  void fill(std::uint32_t index) {
    const Triangle& triangle = mesh_.triangles[index];
    Vec3 top = places_[triangle.corners[0]];
    Vec3 middle = places_[triangle.corners[1]];
    Vec3 bottom = places_[triangle.corners[2]];
    const int first = sample_from(std::min({top.y, middle.y, bottom.y}), rows_);
    const int end = sample_from(std::max({top.y, middle.y, bottom.y}), rows_);
    if (first == end) {
      return;
    }
    const Shares shares(top, middle, bottom);
    if (!shares.has_area() ||
        !(shares.is_front() || mesh_.finishes[triangle.finish].material.double_sided)) {
      return;
    }
    const auto order = [](Vec3& higher, Vec3& lower) {
      if (higher.y > lower.y) {
        std::swap(higher, lower);
      }
    };
    order(top, middle);
    order(middle, bottom);
    order(top, middle);
    const auto crossing = [&](const Vec3& from, const Vec3& to, float y) {
      return sample_from(from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)), columns_);
    };
    for (int row = first; row < end; ++row) {
      const float y = row + 0.5F;
      const int one = crossing(top, bottom, y);
      const int other = y < middle.y ? crossing(top, middle, y) : crossing(middle, bottom, y);
      if (one != other) {
        fill_span(index, shares, row, std::min(one, other), std::max(one, other));
      }
    }
  }

  void fill_span(std::uint32_t index, const Shares shares, int row, int first, int end) {
    const Triangle& triangle = mesh_.triangles[index];
    const auto& [material, paint] = mesh_.finishes[triangle.finish];
    const AlphaMode mode = material.alpha_mode;
    const std::uint8_t* alphas =
        paint.map && !paint.map->alpha.empty() ? paint.map->alpha.data() : nullptr;
    const Corner& a = mesh_.corners[triangle.corners[0]];
    const Corner& b = mesh_.corners[triangle.corners[1]];
    const Corner& c = mesh_.corners[triangle.corners[2]];
    const std::size_t start = static_cast<std::size_t>(row) * columns_;
    float* depths = &depths_[start];
    std::uint32_t* seen = &seen_[start];
    for (int column = first; column < end; ++column) {
      const float s = shares.second(column + 0.5F, row + 0.5F);
      const float t = shares.third(column + 0.5F, row + 0.5F);
      const float depth = nearest_ ? shares.depth(s, t) : 0;
      if (depth <= depths[column]) {
        continue;
      }
      if (mode != AlphaMode::opaque) {
        float alpha = a.alpha + s * (b.alpha - a.alpha) + t * (c.alpha - a.alpha);
        if (alphas != nullptr) {
          alpha *= alphas[texel_of(paint, a.u + s * (b.u - a.u) + t * (c.u - a.u),
                                   a.v + s * (b.v - a.v) + t * (c.v - a.v))] /
                   255.0F;
        }
        if (alpha < (mode == AlphaMode::mask
                         ? material.alpha_cutoff
                         : blend_threshold(static_cast<std::uint32_t>(start + column), index))) {
          continue;
        }
      }
      depths[column] = depth;
      seen[column] = index;
    }
  }

  void add_sample(Pixel& sum, std::uint32_t index, float x, float y) {
    const Triangle& triangle = mesh_.triangles[index];
    const auto [i, j, k] = triangle.corners;
    if (index != last_) {
      last_ = index;
      last_shares_ = Shares(places_[i], places_[j], places_[k]);
    }
    // Rounding can put a sample of a sliver far outside it.
    const float s = std::clamp(last_shares_.second(x, y), 0.0F, 1.0F);
    const float t = std::clamp(last_shares_.third(x, y), 0.0F, 1 - s);
    const float r = 1 - s - t;
    const Corner& a = mesh_.corners[i];
    const Corner& b = mesh_.corners[j];
    const Corner& c = mesh_.corners[k];
    const auto& [material, paint] = mesh_.finishes[triangle.finish];
    Vec3 color = a.color * r + b.color * s + c.color * t;
    if (paint.map) {
      const auto [red, green, blue] =
          paint.map
              ->srgb[texel_of(paint, a.u * r + b.u * s + c.u * t, a.v * r + b.v * s + c.v * t)];
      color = {color.x * linear_[red], color.y * linear_[green], color.z * linear_[blue]};
    }
    Vec3 normal = a.normal * r + b.normal * s + c.normal * t;
    if (normal == Vec3()) {
      const std::vector<Vec3>& at = mesh_.positions;
      normal = cross(at[j] - at[i], at[k] - at[i]);
    }
    sum.cover += 1;
    sum.color = sum.color + color;
    sum.normal = sum.normal + normalized(normal) * (last_shares_.is_front() ? 1.0F : -1.0F);
    sum.depth += last_shares_.depth(s, t);
    sum.roughness += material.roughness * paint.roughness_scale;
    sum.metallic += paint.metallic;
  }

  const Triangles& mesh_;
  const std::array<float, 256>& linear_ = linear_bytes();
  bool nearest_;  // Otherwise any triangle will do.
  int samples_, columns_, rows_;
  std::vector<Vec3> places_;  // Columns, rows and nearness.
  std::vector<float> depths_;
  std::vector<std::uint32_t> seen_;
  std::uint32_t last_ = kNoTriangle;
  Shares last_shares_;
};

void add_corners(Triangles& mesh, const Primitive& primitive, const Finish& finish, bool tinted) {
  const auto attribute = [&](const std::string& name, int fewest) {
    const VertexAttribute* found = find_named(primitive.attributes, name);
    return found != nullptr && found->components >= fewest ? found : nullptr;
  };
  const VertexAttribute* colors = tinted ? attribute("COLOR_0", 3) : nullptr;
  const VertexAttribute* uvs = attribute(fmt::format("TEXCOORD_{}", finish.paint.uv_set), 2);
  const auto [red, green, blue, alpha] = finish.material.base_color;
  const std::array<float, 6>& m = finish.paint.uv_transform;
  for (std::size_t i = 0; i < primitive.positions.size(); ++i) {
    Corner corner{primitive.normals.empty() ? Vec3() : primitive.normals[i],
                  {red, green, blue},
                  alpha,
                  m[2],
                  m[5]};
    if (colors != nullptr) {
      const float* tint = &colors->values[i * colors->components];
      corner.color = {red * tint[0], green * tint[1], blue * tint[2]};
      corner.alpha *= colors->components == 4 ? tint[3] : 1;
    }
    if (uvs != nullptr) {
      const float* uv = &uvs->values[i * uvs->components];
      corner.u += m[0] * uv[0] + m[1] * uv[1];
      corner.v += m[3] * uv[0] + m[4] * uv[1];
    }
    mesh.corners.push_back(corner);
    mesh.positions.push_back(primitive.positions[i]);
  }
}

}  // namespace

Vec3 View::right() const { return normalized(cross(kUp, toward), {1, 0, 0}); }

Vec3 View::up() const { return cross(toward, right()); }

struct Rasteriser::Mesh : Triangles {};

Rasteriser::Rasteriser(const Model& model, const Paints& paints) {
  const StandardArithmetic arithmetic;
  auto mesh = std::make_shared<Mesh>();
  for (std::size_t i = 0; i < model.materials.size(); ++i) {
    mesh->finishes.push_back({model.materials[i], i < paints.size() ? paints[i] : Paint()});
  }
  mesh->finishes.emplace_back();
  const bool tinted = std::ranges::count(model.wind_attributes, "COLOR_0") == 0;
  for (const Primitive& primitive : model.primitives) {
    const auto finish = static_cast<std::uint32_t>(
        primitive.material < 0 ? std::ssize(model.materials) : primitive.material);
    const auto base = static_cast<std::uint32_t>(mesh->positions.size());
    add_corners(*mesh, primitive, mesh->finishes.at(finish), tinted);
    const std::vector<std::uint32_t>& indices = primitive.indices;
    for (std::size_t i = 0; i + 2 < indices.size(); i += 3) {
      mesh->triangles.push_back(
          {{base + indices[i], base + indices[i + 1], base + indices[i + 2]}, finish});
    }
  }
  mesh_ = std::move(mesh);
}

std::vector<Pixel> Rasteriser::draw(const View& view) const {
  const StandardArithmetic arithmetic;
  Visibility visibility(*mesh_, view, true);
  std::vector<Pixel> pixels;
  pixels.reserve(static_cast<std::size_t>(view.columns) * view.rows);
  for (int row = 0; row < view.rows; ++row) {
    for (int column = 0; column < view.columns; ++column) {
      pixels.push_back(visibility.pixel(column, row));
    }
  }
  return pixels;
}

double Rasteriser::cover(const View& view) const {
  const StandardArithmetic arithmetic;
  return Visibility(*mesh_, view, false).covered_share() * 4 * view.half_width * view.half_height;
}

}  // namespace strew::bake
