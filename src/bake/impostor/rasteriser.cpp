// Finds the nearest triangle at each sample, and only then reads colours and normals.
#include "bake/impostor/rasteriser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "bake/impostor/visibility.hpp"
#include "base/names.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"

namespace strew::bake {
namespace {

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

// Gives the pixels of a view their colours and normals.
class PixelShader {
 public:
  PixelShader(const Triangles& mesh, const View& view)
      : mesh_(mesh), samples_(view.samples), visible_(find_visibility(mesh, view, true)) {}

  // `pixels` start empty.
  void shade_row(int row, std::span<Pixel> pixels) {
    colors_.clear();
    for (int column = 0; column < std::ssize(pixels); ++column) {
      for (int y = row * samples_; y < (row + 1) * samples_; ++y) {
        const topology::Index* seen =
            &visible_.seen[static_cast<std::size_t>(y) * visible_.columns];
        for (int x = column * samples_; x < (column + 1) * samples_; ++x) {
          if (seen[x] != topology::kNone) {
            add_sample(pixels[column], seen[x], x + 0.5F, y + 0.5F);
          }
        }
      }
    }
    // Texels are far apart in memory. In a loop of their own, the processor waits for many at once.
    const std::array<float, 256>& linear = linear_bytes();
    for (const auto& [sum, tint, texel] : colors_) {
      const auto [red, green, blue] = *texel;
      *sum = *sum + Vec3{tint.x * linear[red], tint.y * linear[green], tint.z * linear[blue]};
    }
    for (Pixel& sum : pixels) {
      const float each = sum.cover > 0 ? 1 / sum.cover : 0;
      sum = {sum.cover / static_cast<float>(samples_ * samples_),
             sum.color * each,
             sum.normal * each,
             sum.depth * each,
             sum.roughness * each,
             sum.metallic * each};
    }
  }

 private:
  static constexpr std::array<std::uint8_t, 3> kWhite{255, 255, 255};

  struct Color {
    Vec3* sum;
    Vec3 tint;
    const std::array<std::uint8_t, 3>* texel;
  };

  void add_sample(Pixel& sum, std::uint32_t index, float x, float y) {
    const Triangles::Triangle& triangle = mesh_.triangles[index];
    const auto [i, j, k] = triangle.corners;
    if (index != last_) {
      last_ = index;
      last_shares_ = Shares(visible_.places[i], visible_.places[j], visible_.places[k]);
    }
    // Rounding can put a sample of a sliver far outside it.
    const float s = std::clamp(last_shares_.second(x, y), 0.0F, 1.0F);
    const float t = std::clamp(last_shares_.third(x, y), 0.0F, 1 - s);
    const float r = 1 - s - t;
    const Triangles::Corner& a = mesh_.corners[i];
    const Triangles::Corner& b = mesh_.corners[j];
    const Triangles::Corner& c = mesh_.corners[k];
    const auto& [material, paint] = mesh_.finishes[triangle.finish];
    const float u = a.u * r + b.u * s + c.u * t;
    const float v = a.v * r + b.v * s + c.v * t;
    colors_.push_back({&sum.color, a.color * r + b.color * s + c.color * t,
                       paint.map ? &paint.map->srgb[texel_of(paint, u, v)] : &kWhite});
    Vec3 normal = a.normal * r + b.normal * s + c.normal * t;
    if (normal == Vec3()) {
      const std::vector<Vec3>& at = mesh_.positions;
      normal = cross(at[j] - at[i], at[k] - at[i]);
    }
    sum.cover += 1;
    sum.normal = sum.normal + normalized(normal) * (last_shares_.is_front() ? 1.0F : -1.0F);
    sum.depth += last_shares_.depth(s, t);
    sum.roughness += material.roughness * paint.roughness_scale;
    sum.metallic += paint.metallic;
  }

  const Triangles& mesh_;
  int samples_;
  Visibility visible_;
  std::vector<Color> colors_;  // Of a row's samples.
  std::uint32_t last_ = topology::kNone;
  Shares last_shares_;
};

void add_corners(Triangles& mesh, const Primitive& primitive, const Triangles::Finish& finish,
                 bool tinted) {
  const auto attribute = [&](const std::string& name, int fewest) {
    const VertexAttribute* found = find_named(primitive.attributes, name);
    return found != nullptr && found->components >= fewest ? found : nullptr;
  };
  const VertexAttribute* colors = tinted ? attribute("COLOR_0", 3) : nullptr;
  const VertexAttribute* uvs = attribute(fmt::format("TEXCOORD_{}", finish.paint.uv_set), 2);
  const auto [red, green, blue, alpha] = finish.material.base_color;
  const std::array<float, 6>& m = finish.paint.uv_transform;
  for (std::size_t i = 0; i < primitive.positions.size(); ++i) {
    Triangles::Corner corner{primitive.normals.empty() ? Vec3() : primitive.normals[i],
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
  PixelShader shader(*mesh_, view);
  const auto columns = static_cast<std::size_t>(view.columns);
  std::vector<Pixel> pixels(columns * view.rows);
  for (int row = 0; row < view.rows; ++row) {
    shader.shade_row(row, std::span(pixels).subspan(row * columns, columns));
  }
  return pixels;
}

double Rasteriser::cover(const View& view) const {
  const StandardArithmetic arithmetic;
  const std::vector<topology::Index> seen = find_visibility(*mesh_, view, false).seen;
  const double share = 1 - static_cast<double>(std::ranges::count(seen, topology::kNone)) /
                               static_cast<double>(seen.size());
  return share * 4 * view.half_width * view.half_height;
}

}  // namespace strew::bake
