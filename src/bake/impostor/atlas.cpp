// The hemi-octahedral atlas, and the alpha tests that keep its cover.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "bake/impostor/impostor.hpp"
#include "bake/impostor/texels.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/error.hpp"

namespace strew::bake {
namespace {

constexpr int kSmallestFrame = 16;
constexpr int kLargestFrame = 512;
constexpr int kLargestAtlas = 4096;
constexpr int kLastMipSize = 4;  // The shaders read no smaller frame.
constexpr float kMargin = 1.03F;
constexpr std::size_t kAlphaSteps = 1024;

struct FrameSums {
  double cover = 0, roughness = 0, metallic = 0;
};

FrameSums draw_frame(const Rasteriser& model, Impostor& atlas, int column, int row) {
  const Extent& extent = atlas.layout.extent;
  const int size = atlas.layout.frame_size;
  std::vector<Pixel> pixels =
      model.draw({extent.centre, frame_direction(column, row, atlas.layout.frames), extent.radius,
                  extent.radius, size, size, kBakeSamples});
  pad(pixels, size, size);
  FrameSums sums;
  const Pixel* pixel = pixels.data();
  for (int y = row * size; y < (row + 1) * size; ++y) {
    for (int x = column * size; x < (column + 1) * size; ++x, ++pixel) {
      set_texel(atlas.color, x, y, srgb_texel(pixel->color), pixel->cover);
      set_texel(atlas.normal, x, y, pixel->normal * 0.5F + Vec3{0.5F, 0.5F, 0.5F},
                0.5F + 0.5F * pixel->depth / extent.radius);
      sums.cover += pixel->cover;
      sums.roughness += pixel->cover * pixel->roughness;
      sums.metallic += pixel->cover * pixel->metallic;
    }
  }
  return sums;
}

// One of the three frames that a view blends, as strew_impostor.glsl reads it. Lengths are in
// radii.
class BlendedFrame {
 public:
  BlendedFrame(const Impostor& atlas, int column, int row, float weight)
      : weight_(weight),
        toward_(frame_direction(column, row, atlas.layout.frames)),
        right_(View{.toward = toward_}.right()),
        up_(cross(toward_, right_)),
        cover_(fourth_channel(atlas.color, column, row, atlas.layout.frame_size)),
        depth_(fourth_channel(atlas.normal, column, row, atlas.layout.frame_size)) {}

  void next_mip() {
    cover_ = cover_.halved();
    depth_ = depth_.halved();
  }

  [[nodiscard]] float weighted_cover(Vec3 point, Vec3 ray) const {
    const float facing = std::max(dot(ray, toward_), 0.05F);
    const auto read = [&](const Channel& channel, float depth) {
      const Vec3 hit = point + ray * ((depth - dot(point, toward_)) / facing);
      return channel.sample(0.5F + 0.5F * dot(hit, right_), 0.5F - 0.5F * dot(hit, up_));
    };
    return weight_ * read(cover_, 2 * read(depth_, 0) - 1);
  }

 private:
  static Channel fourth_channel(const Image& image, int column, int row, int size) {
    Channel channel{size, size};
    for (int y = row * size; y < (row + 1) * size; ++y) {
      for (int x = column * size; x < (column + 1) * size; ++x) {
        channel.values.push_back(
            image.values[(static_cast<std::size_t>(y) * image.columns + x) * 4 + 3]);
      }
    }
    return channel;
  }

  float weight_;
  Vec3 toward_, right_, up_;
  Channel cover_, depth_;
};

std::array<BlendedFrame, 3> frames_toward(const Impostor& atlas, Vec3 toward) {
  const int last = atlas.layout.frames - 1;
  const auto [u, v] = frame_place(toward, atlas.layout.frames);
  const int column = std::clamp(static_cast<int>(u), 0, last - 1);
  const int row = std::clamp(static_cast<int>(v), 0, last - 1);
  const float a = u - column;
  const float b = v - row;
  return {BlendedFrame(atlas, column, row, 1 - std::max(a, b)),
          BlendedFrame(atlas, column + 1, row + 1, std::min(a, b)),
          BlendedFrame(atlas, column + (a > b ? 1 : 0), row + (a > b ? 0 : 1), std::abs(a - b))};
}

// For each mip, how much of a view has each alpha, as a share of the view's cover.
using AlphaCounts = std::vector<std::array<double, kAlphaSteps + 1>>;

AlphaCounts count_alphas(const Impostor& atlas, const View& view, double model_cover,
                         int last_size = kLastMipSize) {
  std::array frames = frames_toward(atlas, view.toward);
  const Vec3 right = view.right();
  const Vec3 up = view.up();
  const double square = 4.0 * view.half_width * view.half_height;
  AlphaCounts counts;
  for (int size = atlas.layout.frame_size; size >= last_size; size /= 2) {
    const int steps = std::clamp(2 * size, 48, 128) - 1;  // Odd, to fall between texels.
    const double each = model_cover > 0 ? square / (steps * steps) / model_cover : 0;
    auto& count = counts.emplace_back();
    for (int y = 0; y < steps; ++y) {
      for (int x = 0; x < steps; ++x) {
        const Vec3 point = right * ((2 * x + 1.0F) / steps - 1) + up * ((2 * y + 1.0F) / steps - 1);
        float alpha = 0;
        for (const BlendedFrame& frame : frames) {
          alpha += frame.weighted_cover(point, view.toward);
        }
        count[static_cast<std::size_t>(std::clamp(alpha, 0.0F, 1.0F) * kAlphaSteps)] += each;
      }
    }
    for (BlendedFrame& frame : frames) {
      frame.next_mip();
    }
  }
  return counts;
}

// Mips and the blend of three frames both blur alpha, which thins out sparse leaves under a fixed
// test. So each mip gets the test that strays least from the model's cover, over many views.
std::array<float, 8> find_cutoffs(const Rasteriser& model, const Impostor& atlas, int threads) {
  constexpr int kViews = 24;
  const Extent& extent = atlas.layout.extent;
  std::vector<AlphaCounts> views(kViews);
  parallel_for(kViews, {.threads = threads}, [&](std::size_t i, std::size_t /*worker*/) {
    const StandardArithmetic arithmetic;
    const double share = (static_cast<double>(i) + 0.5) / kViews;  // Most far views are low ones.
    const Vec3 toward = direction_at(137.5 * static_cast<double>(i), 85 * share * share);
    const View view{extent.centre, toward, extent.radius, extent.radius, 384, 384};
    views[i] = count_alphas(atlas, view, model.cover(view));
  });
  std::array<float, 8> cutoffs{};
  for (std::size_t mip = 0; mip < cutoffs.size(); ++mip) {
    std::array<double, kViews> passed{};
    std::optional<double> least;
    for (std::size_t step = kAlphaSteps; step >= kAlphaSteps / 128; --step) {
      double error = 0;
      for (std::size_t i = 0; i < views.size(); ++i) {
        passed[i] += views[i][std::min(mip, views[i].size() - 1)][step];
        error += std::min((passed[i] - 1) * (passed[i] - 1), 1.0);
      }
      if (!least || error < *least) {
        least = error;
        cutoffs[mip] = static_cast<float>(step) / kAlphaSteps;
      }
    }
  }
  return cutoffs;
}

// The test nearest to the atlas's own that keeps the cover in one square of the grid of frames.
float cutoff_in_square(const Impostor& atlas, const std::vector<FrameSums>& sums, int column,
                       int row) {
  constexpr double kTolerance = 0.02;
  const auto& [extent, frames, size, cutoffs] = atlas.layout;
  Vec3 toward;
  double texels = 0;
  for (const auto& [x, y, weight] :
       {std::tuple(column, row, 0.55F), {column + 1, row, 0.2F}, {column + 1, row + 1, 0.25F}}) {
    toward = toward + frame_direction(x, y, frames) * weight;
    texels += weight * sums[y * frames + x].cover;
  }
  const double texel = 2.0 * extent.radius / size;
  const View view{extent.centre, normalized(toward, kUp), extent.radius, extent.radius};
  const AlphaCounts counts = count_alphas(atlas, view, texels * texel * texel, size);
  const auto& count = counts[0];
  auto step = static_cast<std::size_t>(cutoffs[0] * kAlphaSteps);
  const std::size_t least = step / 2;
  const std::size_t most = (step + kAlphaSteps) / 2;
  double passed = std::accumulate(count.begin() + step, count.end(), 0.0);
  while (step < most && passed > 1 + kTolerance) {
    passed -= count[step++];
  }
  while (step > least && passed > 0 && passed < 1 - kTolerance) {
    passed += count[--step];
  }
  return static_cast<float>(step) / kAlphaSteps;
}

// No one test suits every side of a thin plant, whose twigs crowd together when they are seen end
// on. So each frame's partial alphas are bent until the test that it needs is the atlas's own.
void balance_frames(Impostor& atlas, const std::vector<FrameSums>& sums, int threads) {
  const int frames = atlas.layout.frames;
  const int size = atlas.layout.frame_size;
  const int squares = frames - 1;
  std::vector<float> needed(static_cast<std::size_t>(squares) * squares);
  parallel_for(needed.size(), {.threads = threads}, [&](std::size_t i, std::size_t /*worker*/) {
    const StandardArithmetic arithmetic;
    needed[i] =
        cutoff_in_square(atlas, sums, static_cast<int>(i) % squares, static_cast<int>(i) / squares);
  });
  const auto odds = [](float share) { return share / std::max(1 - share, 0.01F); };
  std::vector<float> gains;
  for (int i = 0; i < frames * frames; ++i) {
    float sum = 0;
    for (const int y : {i / frames - 1, i / frames}) {
      for (const int x : {i % frames - 1, i % frames}) {
        sum += needed[std::clamp(y, 0, squares - 1) * squares + std::clamp(x, 0, squares - 1)];
      }
    }
    gains.push_back(odds(atlas.layout.cutoffs[0]) / odds(sum / 4));
  }
  float* alpha = &atlas.color.values[3];
  for (int y = 0; y < atlas.color.rows; ++y) {
    for (int x = 0; x < atlas.color.columns; ++x) {
      float& own = alpha[4 * (static_cast<std::size_t>(y) * atlas.color.columns + x)];
      if (own > 0 && own < 1) {
        const float gain = gains[y / size * frames + x / size];
        own = gain * own / (gain * own + (1 - own));
      }
    }
  }
}

}  // namespace

void check_impostor_options(const ImpostorOptions& options) {
  if (options.frames < 2 || options.frames > 32) {
    throw Error(ErrorKind::usage, "frames", fmt::format("{} is out of range", options.frames),
                "give a number from 2 to 32");
  }
  std::string sizes;
  for (int frame = kSmallestFrame;
       frame <= kLargestFrame && frame * options.frames <= kLargestAtlas; frame *= 2) {
    if (frame * options.frames == options.size) {
      return;
    }
    sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", frame * options.frames);
  }
  throw Error(ErrorKind::usage, "size",
              fmt::format("with {} frames in {} pixels, mips would mix one frame with the next",
                          options.frames, options.size),
              fmt::format("give one of {}", sizes));
}

Extent extent_of(const Model& model) {
  const StandardArithmetic arithmetic;
  const Bounds box = bounds_of(model);
  Extent extent{box.min * 0.5F + box.max * 0.5F};
  for (const Primitive& primitive : model.primitives) {
    for (const Vec3& position : primitive.positions) {
      const Vec3 from = position - extent.centre;
      extent.half_width = std::max(extent.half_width, length(Vec3{from.x, 0, from.z}));
      extent.half_height = std::max(extent.half_height, std::abs(from.y));
      extent.radius = std::max(extent.radius, length(from));
    }
  }
  if (!(extent.radius > 1e-9F && extent.radius < 1e9F)) {
    throw Error(ErrorKind::input, "", "it has no triangles, or none of a size that can be drawn",
                "give a model with a mesh");
  }
  extent.half_width = std::max(extent.half_width, extent.radius / 1000);
  extent.half_height = std::max(extent.half_height, extent.radius / 1000);
  extent.radius *= kMargin;
  return extent;
}

Vec3 frame_direction(int column, int row, int frames) {
  const int x = column - row;
  const int z = column + row - (frames - 1);
  const int y = frames - 1 - std::abs(x) - std::abs(z);
  return normalized(Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
}

std::array<float, 2> frame_place(Vec3 toward, int frames) {
  const float sum = std::abs(toward.x) + std::max(toward.y, 0.0F) + std::abs(toward.z);
  const Vec3 on = sum > 1e-6F ? toward * (1 / sum) : Vec3();
  const float half = 0.5F * static_cast<float>(frames - 1);
  return {(on.z + on.x + 1) * half, (on.z - on.x + 1) * half};
}

Impostor bake_impostor(const Rasteriser& model, const Extent& extent,
                       const ImpostorOptions& options) {
  check_impostor_options(options);
  const StandardArithmetic arithmetic;
  const int frames = options.frames;
  Impostor atlas{{extent, frames, options.size / frames},
                 blank_image(options.size, 4),
                 blank_image(options.size, 4)};
  std::vector<FrameSums> sums(static_cast<std::size_t>(frames) * frames);
  parallel_for(sums.size(), options.control, [&](std::size_t i, std::size_t /*worker*/) {
    const StandardArithmetic workers;
    sums[i] = draw_frame(model, atlas, static_cast<int>(i) % frames, static_cast<int>(i) / frames);
  });
  FrameSums all;
  for (const FrameSums& sum : sums) {
    all = {all.cover + sum.cover, all.roughness + sum.roughness, all.metallic + sum.metallic};
  }
  if (all.cover == 0) {
    throw Error(ErrorKind::input, "", "nothing of it shows from the sides or from above",
                "check its materials' alpha, and which way its faces point");
  }
  atlas.roughness = std::min(static_cast<float>(all.roughness / all.cover), 1.0F);
  atlas.metallic = std::min(static_cast<float>(all.metallic / all.cover), 1.0F);
  atlas.layout.cutoffs = find_cutoffs(model, atlas, options.control.threads);
  balance_frames(atlas, sums, options.control.threads);
  atlas.layout.cutoffs = find_cutoffs(model, atlas, options.control.threads);
  return atlas;
}

}  // namespace strew::bake
