#include "strew/scatter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "base/parallel.hpp"
#include "field/compile.hpp"
#include "math/portable_math.hpp"
#include "place/place.hpp"
#include "scene/compiled_scene.hpp"
#include "scene/field_bands.hpp"

namespace strew {
namespace {

constexpr float kNoGround = std::numeric_limits<float>::quiet_NaN();
constexpr double kMostSamples = 16385.0 * 16385.0;

// Points are evaluated together while they share a tile, which fits a box's 32-bit offsets.
constexpr int kTileBits = 20;

// One thread's memory.
class Evaluator {
 public:
  Evaluator(const field::Program& program, const CompiledScene& scene, PlacedCache& cache)
      : program_(program), scene_(scene), space_(cache) {}

  // Sets `out[index]`, by the next flush at the latest.
  void add(const MapPoint& point, std::size_t index) {
    const Region& extent = scene_.extent;
    if (point.x >= extent.x0 && point.x <= extent.x1 && point.z >= extent.z0 &&
        point.z <= extent.z1) {
      waiting_.push_back({units_nearest(point.x), units_nearest(point.z), index});
    }
  }

  // Leaves `out` as it is where there is no ground.
  void flush(float* out) {
    const StandardArithmetic arithmetic;
    if (!std::is_sorted(waiting_.begin(), waiting_.end())) {
      std::sort(waiting_.begin(), waiting_.end());
    }
    for (auto first = waiting_.begin(); first != waiting_.end();) {
      const auto end = std::find_if(
          first, waiting_.end(), [&](const Waiting& one) { return one.tile() != first->tile(); });
      evaluate({first, end}, out);
      first = end;
    }
    waiting_.clear();
  }

 private:
  struct Waiting {
    std::int64_t x, z;
    std::size_t index;

    [[nodiscard]] std::pair<std::int64_t, std::int64_t> tile() const {
      return {z >> kTileBits, x >> kTileBits};
    }
    bool operator<(const Waiting& other) const {
      return std::pair(tile(), index) < std::pair(other.tile(), other.index);
    }
  };

  void evaluate(std::span<const Waiting> points, float* out) {
    Box box{points[0].x, points[0].z, points[0].x, points[0].z};
    for (const Waiting& point : points) {
      box = {std::min(box.x0, point.x), std::min(box.z0, point.z), std::max(box.x1, point.x + 1),
             std::max(box.z1, point.z + 1)};
    }
    Candidates& rows = space_.rows();
    rows.clear();
    rows.resize(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      rows.x[i] = static_cast<std::int32_t>(points[i].x - box.x0);
      rows.z[i] = static_cast<std::int32_t>(points[i].z - box.z0);
    }
    reset_factors(rows);
    stand_rows(*scene_.ground, box, rows, space_.scratch());
    program_.evaluate({rows.points(box), space_, &rows}, values_.reserve(points.size()));
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (rows.factor[i] > 0) {
        out[points[i].index] = values_[i];
      }
    }
  }

  const field::Program& program_;
  const CompiledScene& scene_;
  Workspace space_;
  std::vector<Waiting> waiting_;
  Buffer<float> values_;
};

// With no values.
Image image_size(const CompiledScene& scene, const Region& region,
                 const FieldImageOptions& options) {
  const MapPoint size{region.x1 - region.x0, region.z1 - region.z0};
  if (!(size.x > 0 && size.z > 0 && std::isfinite(size.x + size.z))) {
    throw Error(ErrorKind::usage, "region", "it has no area",
                "give X0,Z0,X1,Z1 with X0 under X1 and Z0 under Z1");
  }
  constexpr double kUsualQuads = 1024;
  const Terrain& terrain = scene.recipe.terrain;
  const double even = options.columns > 1 ? size.x / (options.columns - 1)
                      : options.rows > 1  ? size.z / (options.rows - 1)
                      : terrain.heights   ? 0
                                          : std::max(size.x, size.z) / kUsualQuads;
  const MapPoint spacing = even > 0 ? MapPoint{even, even} : frame_of(terrain).spacing;
  const auto side = [](int given, double quads) {
    return given != 0 ? given : std::max(std::floor(quads + 1.5), 2.0);
  };
  const double columns = side(options.columns, size.x / spacing.x);
  const double rows = side(options.rows, size.z / spacing.z);
  if (columns < 2 || rows < 2 || columns * rows > kMostSamples) {
    throw Error(ErrorKind::usage, "image",
                fmt::format("an image of {:.0f} by {:.0f} cannot be made", columns, rows),
                "give 2 samples a side or more, and no more in all than 16385 by 16385");
  }
  return {static_cast<int>(columns), static_cast<int>(rows), 1};
}

double position_of(int sample, int samples, double first, double last) {
  return sample == samples - 1 ? last : first + (last - first) * sample / (samples - 1);
}

void draw_bands(const field::Program& program, const CompiledScene& scene,
                const FieldImageOptions& options, double most_samples,
                const std::function<void(Image&)>& visit) {
  constexpr int kBlock = 128;  // Samples a side in one job.
  const Region region = options.region.value_or(scene.extent);
  const Image whole = image_size(scene, region, options);
  const int across = (whole.columns + kBlock - 1) / kBlock;
  const auto most_rows = static_cast<int>(most_samples / whole.columns);

  PlacedCache cache;
  std::deque<Evaluator> evaluators;
  while (evaluators.size() < thread_count(options.control.threads)) {
    evaluators.emplace_back(program, scene, cache);
  }
  Image band = whole;
  for (int first = 0; first < whole.rows; first += band.rows) {
    band.rows = std::clamp(most_rows, 1, whole.rows - first);
    band.values.assign(static_cast<std::size_t>(band.columns) * band.rows, kNoGround);
    Control control = options.control;
    if (control.progress) {
      control.progress = [&](double share) {
        return options.control.progress((first + share * band.rows) / whole.rows);
      };
    }
    const int blocks = across * ((band.rows + kBlock - 1) / kBlock);
    parallel_for(blocks, control, [&](std::size_t block, std::size_t worker) {
      const int left = static_cast<int>(block) % across * kBlock;
      const int top = static_cast<int>(block) / across * kBlock;
      for (int row = top; row < std::min(top + kBlock, band.rows); ++row) {
        for (int column = left; column < std::min(left + kBlock, band.columns); ++column) {
          evaluators[worker].add({position_of(column, whole.columns, region.x0, region.x1),
                                  position_of(first + row, whole.rows, region.z0, region.z1)},
                                 static_cast<std::size_t>(row) * band.columns + column);
        }
      }
      evaluators[worker].flush(band.values.data());
    });
    visit(band);
  }
}

}  // namespace

struct Field::Compiled {
  Scene scene;
  field::Program program;
};

Field::Field(const Scene& scene, const Expression& expression, const std::string& place) {
  const StandardArithmetic arithmetic;
  compiled_ = std::make_shared<const Compiled>(
      Compiled{scene, field::compile(CompiledScene::of(scene).inputs(), expression, place)});
}

Range Field::bounds() const {
  const auto opened = [](double end) {
    return std::abs(end) < 1e20 ? end : end * std::numeric_limits<double>::infinity();
  };
  const Range bounds = compiled_->program.bounds();
  return {opened(bounds.min), opened(bounds.max)};
}

std::vector<float> Field::at(std::span<const MapPoint> points) const {
  std::vector<float> values(points.size(), kNoGround);
  PlacedCache cache;
  Evaluator evaluator(compiled_->program, CompiledScene::of(compiled_->scene), cache);
  for (std::size_t i = 0; i < points.size(); ++i) {
    evaluator.add(points[i], i);
  }
  evaluator.flush(values.data());
  return values;
}

Image Field::image(const FieldImageOptions& options) const {
  Image image;
  draw_bands(compiled_->program, CompiledScene::of(compiled_->scene), options, kMostSamples,
             [&](Image& all) { image = std::move(all); });
  return image;
}

void for_each_band(const Scene& scene, const Expression& expression, const std::string& place,
                   const FieldImageOptions& options, const std::function<void(Image&)>& visit) {
  constexpr double kSamplesInABand = 1 << 22;
  const CompiledScene& compiled = CompiledScene::of(scene);
  const StandardArithmetic arithmetic;
  draw_bands(field::compile(compiled.inputs(), expression, place), compiled, options,
             kSamplesInABand, visit);
}

}  // namespace strew
