#include "io/raster/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/raster/adaptors.hpp"
#include "math/portable_math.hpp"

namespace strew::raster {
namespace {

void add_to(Survey& survey, const std::vector<float>& values) {
  float least = HUGE_VALF;
  float most = -HUGE_VALF;
  for (const float value : values) {
    least = value < least ? value : least;
    most = value > most ? value : most;
    survey.holes += std::isnan(value) ? 1 : 0;
  }
  if (least <= most) {
    const Range before = survey.range.value_or(Range{least, most});
    survey.range = {std::min<double>(before.min, least), std::max<double>(before.max, most)};
  }
}

// Pieces of a few rows, the first and the last among them.
std::vector<float> glimpse(const Raster& raster) {
  constexpr int kRuns = 16;
  const int run = std::min(raster.columns(), 2048);
  std::vector<float> values(static_cast<std::size_t>(kRuns) * run);
  for (int index = 0; index < kRuns; ++index) {
    raster.read({(raster.columns() - run) * (7 * index % kRuns) / (kRuns - 1),
                 (raster.rows() - 1) * index / (kRuns - 1), run, 1},
                &values[static_cast<std::size_t>(index) * run]);
  }
  return values;
}

Range glimpsed_range(const Raster& raster) {
  Survey found;
  add_to(found, glimpse(raster));
  return found.range.value_or(Range{});
}

// The true range where that is cheap to find.
Range range_of(const Raster& raster, const StoredImage& image) {
  const bool large = std::int64_t{raster.columns()} * raster.rows() > 1100 * 1100;
  return image.mapped && large ? glimpsed_range(raster) : survey(raster).range.value_or(Range{});
}

// The step between the levels of heights that had only 8 bits, or 0.
float level_step(const Raster& heights, const StoredImage& image) {
  const float full_scale = heights.traits().full_scale;
  if (is_float(image.type) || heights.traits().holds_metres || full_scale > 65535) {
    return 0;
  }
  std::vector<float> levels = glimpse(heights);
  std::erase_if(levels, [](float level) { return std::isnan(level); });
  const auto all_multiples_of = [&](int step) {
    return std::all_of(levels.begin(), levels.end(),
                       [&](float level) { return static_cast<int>(level) % step == 0; });
  };
  const auto [least, most] = std::minmax_element(levels.begin(), levels.end());
  if (std::none_of(levels.begin(), levels.end(), [&, low = least, high = most](float level) {
        return level != *low && level != *high;
      })) {
    return 0;  // A plain, or one cliff.
  }
  if (full_scale <= 255) {
    return 1;
  }
  if (all_multiples_of(257)) {
    return 257;
  }
  return all_multiples_of(256) ? 256 : 0;
}

}  // namespace

Survey survey(const Raster& raster) {
  Survey found;
  for (int row = 0; row < raster.rows(); ++row) {
    add_to(found, read_row(raster, row));
  }
  return found;
}

std::optional<HeightEncoding> likely_encoding(const StoredImage& image) {
  if (image.channels.size() < 3 || image.traits().full_scale != 255) {
    return std::nullopt;
  }
  // The colours are the digits of one number: red changes only when green wraps round, and blue
  // is the roughest or is not used.
  const std::vector<float> red = glimpse(*image.channels[0].values);
  const std::vector<float> green = glimpse(*image.channels[1].values);
  const std::size_t run = std::min(image.traits().columns, 2048);
  int carries = 0;
  int other_changes = 0;
  for (std::size_t at = 1; at < red.size(); ++at) {
    if (at % run > 0 && red[at] != red[at - 1]) {
      ++((red[at] - red[at - 1]) * (green[at] - green[at - 1]) < -32 ? carries : other_changes);
    }
  }
  const Range reds = glimpsed_range(*image.channels[0].values);
  const Range greens = glimpsed_range(*image.channels[1].values);
  const bool digits = other_changes <= carries / 8 && (carries > 0 || reds.min == reds.max);
  if (digits && reds.max >= 1 && reds.max <= 2 && greens.max > 2) {
    return HeightEncoding::terrain_rgb;
  }
  // From the deepest trench to the highest peak.
  if (digits && reds.min >= 84 && reds.max <= 163 && greens.min < greens.max) {
    return HeightEncoding::terrarium;
  }
  return std::nullopt;
}

void check_voids(const Raster& heights, const StoredImage& image, Warnings& warnings) {
  if (!image.is_elevation && !is_float(image.type) && image.type != SampleType::i16) {
    return;
  }
  const Range range = range_of(heights, image);
  for (const double value : {range.min, range.max}) {
    constexpr std::array<double, 8> kMarkers = {-9999,   -32767, -32768, -99999,
                                                -999999, 32767,  65535,  99999};
    // A high marker could be the top of a range, unless the values are known to be heights.
    const bool marker = (value < 0 || (image.is_elevation && image.scale == 1)) &&
                        std::find(kMarkers.begin(), kMarkers.end(), value) != kMarkers.end();
    if (marker || std::abs(value) > 1e9) {
      const auto spelt = static_cast<float>(value);
      warnings.push_back(
          {image.place,
           fmt::format("some samples are {}, which looks like a void and not a height", spelt),
           fmt::format("add \"no_data\": {} to make holes of them", spelt)});
      return;
    }
  }
}

void check_normalised(const Raster& heights, const StoredImage& image, Warnings& warnings) {
  const auto within_one = [](Range range) { return range.min > -0.05 && range.max < 1.05; };
  if (!is_float(image.type) || image.is_elevation || !within_one(glimpsed_range(heights))) {
    return;
  }
  if (const Range range = range_of(heights, image); within_one(range) && range.min < range.max) {
    warnings.push_back({image.place,
                        "its heights run only from about 0 to 1, and were taken as metres",
                        "add \"height_range\": [lowest, highest], the heights of 0 and of 1"});
  }
}

void check_terraces(const Raster& heights, double metres_per_value, MapPoint spacing,
                    const StoredImage& image, Warnings& warnings) {
  constexpr double kNoticeableDegrees = 3;
  const double step = std::abs(metres_per_value) * level_step(heights, image);
  const double slope = portable::atan2_degrees(step, std::min(spacing.x, spacing.z));
  if (slope >= kNoticeableDegrees) {
    warnings.push_back(
        {image.place,
         fmt::format("8-bit heights make terraces {:.2g} m high, whose edges are false slopes of "
                     "{:.0f} degrees",
                     step, slope),
         "export it with 16 bits, or add \"smooth\": 2"});
  }
}

void check_weights(const Raster& values, const StoredImage& image, Warnings& warnings) {
  const double full_scale = values.traits().full_scale;
  const auto faint = [&](Range range) {
    return !is_float(image.type) && range.max < full_scale / 20;
  };
  Range range = glimpsed_range(values);
  range = faint(range) || is_float(image.type) ? range_of(values, image) : range;
  if ((faint(range) && range.max > 0) || range.max > 1.1 * full_scale ||
      range.min < -0.1 * full_scale) {
    warnings.push_back(
        {image.place,
         fmt::format("its values run from {:g} to {:g}, where weights run from 0 to {:g}",
                     range.min, range.max, full_scale),
         fmt::format(
             R"(add "value_range": [{:g}, {:g}], or "classes" if the values name kinds of ground)",
             std::min(range.min, 0.0), range.max)});
  }
}

}  // namespace strew::raster
