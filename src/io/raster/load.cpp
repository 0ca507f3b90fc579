// From stored images to heights and weights, with the signs that they are not what they seem.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/raster/open.hpp"
#include "io/raster/stored.hpp"
#include "recipe/terrain_keys.hpp"

namespace strew {
namespace {

using namespace raster;

struct Statistics {
  std::optional<Range> range;  // Absent if there is nothing but holes.
  std::uint64_t holes = 0;
};

void add_to(Statistics& found, const std::vector<float>& values) {
  constexpr std::size_t kAtOnce = 32;  // In this form, it is vectorised.
  std::array<float, kAtOnce> lows, highs;
  lows.fill(HUGE_VALF);
  highs.fill(-HUGE_VALF);
  std::uint32_t holes = 0;
  for (std::size_t first = 0; first < values.size(); first += kAtOnce) {
    for (std::size_t i = 0, count = std::min(kAtOnce, values.size() - first); i < count; ++i) {
      const float value = values[first + i];
      lows[i] = value < lows[i] ? value : lows[i];
      highs[i] = value > highs[i] ? value : highs[i];
      holes += std::isnan(value) ? 1 : 0;
    }
  }
  found.holes += holes;
  const float least = std::ranges::min(lows);
  const float most = std::ranges::max(highs);
  if (least <= most) {
    const Range before = found.range.value_or(Range{least, most});
    found.range = {std::min<double>(before.min, least), std::max<double>(before.max, most)};
  }
}

// Reads every sample.
Statistics statistics_of(const Raster& raster) {
  Statistics found;
  for (int row = 0; row < raster.rows(); ++row) {
    add_to(found, read_row(raster, row));
  }
  return found;
}

constexpr int kSampledRun = 1024;

// Pieces of a few rows, the first and the last among them.
std::vector<float> sparse_sample(const Raster& raster) {
  constexpr int kRuns = 16;
  const int run = std::min(raster.columns(), kSampledRun);
  std::vector<float> values(static_cast<std::size_t>(kRuns) * run);
  for (int index = 0; index < kRuns; ++index) {
    raster.read({(raster.columns() - run) * (7 * index % kRuns) / (kRuns - 1),
                 (raster.rows() - 1) * index / (kRuns - 1), run, 1},
                &values[static_cast<std::size_t>(index) * run]);
  }
  return values;
}

Range sampled_range(const Raster& raster) {
  Statistics found;
  add_to(found, sparse_sample(raster));
  return found.range.value_or(Range{});
}

bool is_large(const StoredImage& image) {
  return image.mapped && std::int64_t{image.traits().columns} * image.traits().rows > 1100 * 1100;
}

// The true range where that is cheap to find.
Range range_of(const Raster& raster, const StoredImage& image) {
  return is_large(image) ? sampled_range(raster) : statistics_of(raster).range.value_or(Range{});
}

// The step between the levels to which stored heights were rounded, or 0: those of 8 bits, even if
// they were widened to 16, and whole units of a survey.
float level_step(const Raster& heights, const StoredImage& image) {
  std::vector<float> levels = sparse_sample(heights);
  std::erase_if(levels, [](float level) { return std::isnan(level); });
  const auto all_multiples_of = [&](float step) {
    return std::all_of(levels.begin(), levels.end(),
                       [&](float level) { return std::floor(level / step) * step == level; });
  };
  const auto [least, most] = std::minmax_element(levels.begin(), levels.end());
  if (std::none_of(levels.begin(), levels.end(), [low = least, high = most](float level) {
        return level != *low && level != *high;
      })) {
    return 0;  // A plain, or one cliff.
  }
  for (const float widened : {257.0F, 256.0F}) {
    if (image.type == SampleType::u16 && all_multiples_of(widened)) {
      return widened;
    }
  }
  return all_multiples_of(1) ? 1 : 0;
}

// The encoding that the colours of `image` seem to have.
std::optional<HeightEncoding> likely_encoding(const StoredImage& image) {
  if (image.channels.size() < 3 || image.traits().full_scale != 255) {
    return std::nullopt;
  }
  // The colours are the digits of one number: red changes only when green wraps round, and blue
  // is the roughest or is not used.
  const std::vector<float> red = sparse_sample(*image.channels[0].values);
  const std::vector<float> green = sparse_sample(*image.channels[1].values);
  const std::size_t run = std::min(image.traits().columns, kSampledRun);
  int carries = 0;
  int other_changes = 0;
  for (std::size_t at = 1; at < red.size(); ++at) {
    if (at % run > 0 && red[at] != red[at - 1]) {
      ++((red[at] - red[at - 1]) * (green[at] - green[at - 1]) < -32 ? carries : other_changes);
    }
  }
  const Range reds = sampled_range(*image.channels[0].values);
  const Range greens = sampled_range(*image.channels[1].values);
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

// The mean difference between neighbours, leaving out holes.
double usual_step(const Raster& heights) {
  const std::vector<float> sample = sparse_sample(heights);
  const std::size_t run = std::min(heights.columns(), kSampledRun);
  double sum = 0;
  double count = 0;
  for (std::size_t at = 1; at < sample.size(); ++at) {
    if (const double step = std::abs(sample[at] - sample[at - 1]);
        at % run > 0 && !std::isnan(step)) {
      sum += step;
      ++count;
    }
  }
  return sum / std::max(count, 1.0);
}

// Doubts a whole number that a cliff parts from all other heights, such as the 0 that gdalwarp puts
// around a map. It may be a void, or the sea.
void check_outlying(const SharedRaster& values, Range all, const StoredImage& image,
                    Findings& findings) {
  constexpr double kLeastCliff = 20;  // Metres, or stored units.
  for (const double end : {all.min, all.max}) {
    const bool nines = std::abs(end) == 999 || std::abs(end) == 9999;
    if (end != std::floor(end) || !(image.is_elevation || nines)) {
      continue;
    }
    const SharedRaster rest = without_value(values, end);
    const Range ground = range_of(*rest, image);
    const double cliff = std::max(ground.min - end, end - ground.max);
    if (ground.min < ground.max && cliff * std::abs(image.scale) > kLeastCliff &&
        cliff > 8 * usual_step(*rest) && (end <= 0 || cliff > ground.max - ground.min)) {
      findings.doubts.push_back(
          {image.place,
           fmt::format("some samples are {}, far from the others, which run from {:g} to {:g}", end,
                       ground.min, ground.max),
           fmt::format(R"(add "no_data": {} if they are voids, or a value that it does not hold )"
                       "if they are ground",
                       end)});
    }
  }
}

// Makes holes of the values that mark voids by convention, where they lie far from every height.
// `as_stored` means that no range scales the values, so that the largest cannot be the top of one.
SharedRaster without_voids(const SharedRaster& values, const StoredImage& image, bool as_stored,
                           Findings& findings) {
  if (!image.is_elevation && !is_float(image.type) && image.type != SampleType::i16) {
    return values;
  }
  std::vector<float> markers{-9999, -32767, -32768, -99999, -999999};
  if (as_stored && image.is_elevation && image.scale == 1) {
    markers.insert(markers.end(), {32767, 65535, 99999});
  }
  const float absurd = as_stored || is_float(image.type) ? 1e9F : HUGE_VALF;
  const auto is_void = [absurd](const std::vector<float>& voids, float value) {
    return std::abs(value) >= 9999 && (std::abs(value) > absurd ||
                                       std::find(voids.begin(), voids.end(), value) != voids.end());
  };
  Raster::Traits traits = values->traits();
  traits.may_have_holes = true;
  const auto without = [&](const std::vector<float>& voids) {
    return map_values(values, traits,
                      [=](float value) { return is_void(voids, value) ? kHole : value; });
  };
  const Range all = range_of(*values, image);
  const auto void_end = [&]() -> std::optional<float> {
    const auto end =
        static_cast<float>(is_void(markers, static_cast<float>(all.min)) ? all.min : all.max);
    return is_void(markers, end) ? std::optional(end) : std::nullopt;
  };
  const std::optional<float> marked = void_end();
  const Range ground = marked ? range_of(*without(markers), image) : all;
  std::erase_if(markers, [&](float marker) {
    return marker > ground.min - 1000 && marker < ground.max + 1000;
  });
  const std::optional<float> seen = void_end();
  if (seen) {
    findings.warnings.push_back(
        {image.place, fmt::format("some samples are {}, which were taken as voids", *seen),
         fmt::format("add \"no_data\": {} to confirm it, or another value if they are heights",
                     *seen)});
  } else if (marked && *marked < 0 && image.is_elevation && as_stored) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("its heights fall to {}, as if voids were blended into the ground", *marked),
         fmt::format(R"(resample its source again with 'gdalwarp -srcnodata {0}', or add )"
                     R"("no_data": {0} to keep all that lies above)",
                     *marked)});
  }
  // A large file was only sampled.
  SharedRaster heights = seen || is_large(image) ? without(markers) : values;
  check_outlying(heights, seen ? ground : all, image, findings);
  return heights;
}

// Doubts `heights`, which are to be taken as metres, if they look like shares of a range.
void check_normalised(const Raster& heights, const StoredImage& image, Findings& findings) {
  const auto within_one = [](Range range) { return range.min > -0.05 && range.max < 1.05; };
  if (!is_float(image.type) || !within_one(sampled_range(heights))) {
    return;
  }
  if (const Range range = range_of(heights, image); within_one(range) && range.min < range.max) {
    findings.doubts.push_back(
        {image.place, "its heights run only from about 0 to 1, so they are hardly metres",
         R"(add "height_range": [0, 300], with the true heights of 0 and of 1)"});
  }
}

// Doubts a map's `heights`, in units of `metres`, if they look like the levels of a picture.
// gdal_translate -scale and QGIS's rendered images keep the georeference, and lose the heights.
void check_rescaled(const Raster& heights, const StoredImage& image, double metres,
                    Findings& findings) {
  constexpr Range kEarth{-11100, 9000};
  const Range range = range_of(heights, image);
  const bool fills_bytes = image.type == SampleType::u8 && range.min <= 1 && range.max >= 254;
  const bool unearthly = !image.crs.definition.empty() && image.crs.globe_scale == 1 &&
                         (range.min * metres < kEarth.min || range.max * metres > kEarth.max);
  if (fills_bytes || unearthly) {
    findings.doubts.push_back(
        {image.place,
         fmt::format("its values run from {:g} to {:g}, so they are hardly heights in metres",
                     range.min, range.max),
         fmt::format(R"(add "height_range": [0, 300], with the true heights of 0 and of {:g}, or )"
                     R"("height_units": "feet" or "metres" if they are heights)",
                     heights.traits().full_scale)});
  }
}

// The stored values that weigh 0 and 1, where the recipe does not say.
Range weight_range(const Raster& values, const StoredImage& image, Findings& findings) {
  const double full_scale = values.traits().full_scale;
  const bool alone =
      image.channels.size() - (image.has_alpha ? 1 : 0) == 1 && image.palette.empty();
  if (image.scale != 1 || image.offset != 0) {  // The file says what its values stand for.
    const Range stored = range_of(values, image);
    const auto is_weight = [&](double value) {
      return std::abs(image.offset + image.scale * value - 0.5) <= 0.6;
    };
    if (is_weight(stored.min) && is_weight(stored.max)) {
      return {-image.offset / image.scale, (1 - image.offset) / image.scale};
    }
  }
  // A map that stops at 100, or a survey's that stops short of white, holds classes or amounts.
  const double most_faint = alone && image.grid && full_scale >= 127
                                ? std::max(100.5, full_scale * (image.is_elevation ? 0.9 : 0.05))
                                : full_scale / 20;
  const auto is_faint = [&](Range range) {
    return !is_float(image.type) && range.max < most_faint;
  };
  Range range = sampled_range(values);
  if (is_faint(range) || is_float(image.type)) {
    range =
        is_faint(range) ? statistics_of(values).range.value_or(Range{}) : range_of(values, image);
  }
  const bool faint = is_faint(range) && range.max > 0;
  if (faint && alone && image.grid && range.min >= 0 && range.max == 1) {
    return {0, 1};  // As GIS programs write yes and no.
  }
  if (faint || range.max > 1.1 * full_scale || range.min < -0.1 * full_scale) {
    // One channel of a splat map may well be faint.
    (faint && !alone && differ(colours_of(direct_colour(image))) ? findings.warnings
                                                                 : findings.doubts)
        .push_back(
            {image.place,
             fmt::format("its values run from {:g} to {:g}, where weights run from 0 to {:g}",
                         range.min, range.max, full_scale),
             fmt::format(R"(add "value_range": [{:g}, {:g}], or [0, {:g}] if they are right, )"
                         R"(or "classes" if they name kinds of ground)",
                         std::min(range.min, 0.0), range.max, full_scale)});
  }
  return {0, full_scale};
}

SharedRaster negative_of(const SharedRaster& values) {
  const float white = values->traits().full_scale;
  return map_values(values, values->traits(), [white](float value) { return white - value; });
}

struct Heightmap {
  StoredImage stored;
  StoredImage image;      // The one channel that holds the heights, as stored, with its holes.
  bool coloured = false;  // No channel was chosen, and they differ.
  std::optional<HeightEncoding> likely_encoding;

  [[nodiscard]] const SharedRaster& values() const { return image.channels[0].values; }
};

// A picture whose channel has to be chosen, or whose alpha is 0 all over, does not use it for
// holes.
bool alpha_marks_holes(const StoredImage& image, const HeightmapFile& file) {
  if (!image.has_alpha || image.grid) {
    return image.has_alpha;
  }
  const Range alpha = file.channel.empty()
                          ? statistics_of(*named_channel(image, "a")).range.value_or(Range{})
                          : Range{};
  return alpha.min <= 0 && alpha.max > 0;
}

Heightmap open_heightmap(const Terrain& terrain, const std::filesystem::path& folder,
                         Findings& findings) {
  const HeightmapFile& file = terrain.file;
  Heightmap map{open_raster(folder, file.path, file.storage, findings)};
  StoredImage& image = map.image = map.stored;
  if (image.colour_key.size() == 1) {
    image.no_data = image.colour_key[0];
  } else if (!image.is_elevation || !file.channel.empty() || file.encoding) {
    image = direct_colour(image);  // In a survey, a palette only tints the heights.
  }

  SharedRaster values;
  if (file.encoding) {
    values = decode_heights(image, *file.encoding);
    image.type = SampleType::f32;
    image.is_elevation = true;
    image.no_data.reset();
  } else if (!file.channel.empty()) {
    values = named_channel(image, file.channel);
  } else {
    const std::vector<SharedRaster> colours = colours_of(image);
    values = colours[0];
    // Lossy compression tints a grey picture a little.
    map.coloured = differ(colours, is_float(image.type) ? 0 : image.traits().full_scale / 64);
    map.likely_encoding = map.coloured ? likely_encoding(image) : std::nullopt;
  }
  values = with_no_data(values, image, file.storage);
  if (!file.encoding && alpha_marks_holes(image, file)) {
    values = masked(values, named_channel(image, "a"));
  }
  const bool scaled = terrain.height_range || file.unreal || file.unity || file.terrain3d;
  if (image.min_is_white && (scaled || !image.is_elevation) &&
      (image.type == SampleType::u8 || image.type == SampleType::u16)) {
    values = negative_of(values);
  }
  if (!file.storage.no_data) {
    values = without_voids(values, image, !scaled, findings);
  }
  image.channels = {{"", values}};

  if (map.likely_encoding) {
    findings.doubts.push_back(
        {image.place, "its colours look like the encoded heights of a map tile",
         fmt::format(
             R"(add "encoding": "{}", or "channel" if one colour holds the heights)",
             map.likely_encoding == HeightEncoding::terrarium ? "terrarium" : "terrain-rgb")});
  } else if (map.coloured) {
    findings.doubts.push_back(
        {image.place, "it is a colour picture or a splat map, and not one channel of heights",
         R"(add "channel": "r", or the one that holds them, or an "encoding" if it is a map tile)"});
  } else if (image.broken_seam) {
    findings.doubts.push_back(*image.broken_seam);
  }
  return map;
}

// A stored value v is offset + scale * v metres high.
struct HeightScale {
  double scale = 1, offset = 0;
};

std::optional<HeightScale> own_scale(const StoredImage& image, const HeightmapFile& file,
                                     Findings& findings) {
  if (!image.is_elevation && !is_float(image.type) && !file.height_units) {
    return std::nullopt;
  }
  const double metres = height_unit_of(image, file, findings);
  return HeightScale{image.scale * metres, image.offset * metres};
}

// Fills in what the preset, the file and its sidecar know, in that order. Returns the scale of the
// heights if that is left to the file.
std::optional<HeightScale> fill_settings(Terrain& terrain, const StoredImage& image,
                                         Findings& findings) {
  const auto lacks_spacing = [&] { return !terrain.size && !terrain.sample_spacing; };
  apply_preset(terrain, image);
  if (lacks_spacing()) {
    terrain.sample_spacing = spacing_of(image, terrain.file, findings);
  }
  if (!image.is_elevation && (lacks_spacing() || !terrain.height_range)) {
    if (const std::optional<GaeaDefinition> gaea = read_gaea_sidecar(image, findings)) {
      terrain.sample_spacing = lacks_spacing() ? gaea->sample_spacing : terrain.sample_spacing;
      terrain.height_range = terrain.height_range.value_or(Range{0, gaea->height});
    }
  }
  if (!terrain.georeference) {
    terrain.georeference =
        georeference_of(image, flips_for(image, terrain.file.storage, terrain.file));
  }
  if (terrain.height_range) {
    return std::nullopt;
  }
  const std::optional<HeightScale> scale = own_scale(image, terrain.file, findings);
  if (!terrain.file.height_units && image.scale == 1 && image.offset == 0) {
    check_normalised(*image.channels[0].values, image, findings);
    if (scale && image.grid) {
      check_rescaled(*image.channels[0].values, image, scale->scale, findings);
    }
  }
  return scale;
}

SharedRaster in_metres(const SharedRaster& values, HeightScale scale) {
  Raster::Traits traits = values->traits();
  if (traits.holds_metres && scale.scale == 1 && scale.offset == 0) {
    return values;
  }
  traits.holds_metres = true;
  return map_values(values, traits, [scale](float value) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(scale.offset + scale.scale * value, -kLargest, kLargest));
  });
}

// The only channel that could be meant. An alpha that is opaque everywhere says nothing.
SharedRaster sole_channel(const StoredImage& image, bool had_palette) {
  std::vector<SharedRaster> channels = colours_of(image);
  // In a map, alpha says where there is data.
  const bool marks_holes = image.grid && image.has_alpha;
  if (channels.size() < image.channels.size() && !marks_holes) {
    const SharedRaster alpha = named_channel(image, "a");
    if (statistics_of(*alpha).range.value_or(Range{}).min < image.traits().full_scale) {
      channels.push_back(alpha);
    }
  }
  if (differ(channels)) {
    std::string names;
    for (const Channel& channel : image.channels) {
      names += (names.empty() ? "\"" : ", \"") + channel.name + '"';
    }
    throw Error(ErrorKind::usage, image.place, "its channels differ, so one has to be chosen",
                "add \"channel\", one of " + names +
                    (had_palette ? ", or \"classes\" to choose by palette index" : ""));
  }
  return marks_holes ? masked(channels[0], named_channel(image, "a")) : channels[0];
}

SharedRaster values_of(const StoredImage& stored, const MaskFile& file) {
  const bool by_value = !file.classes.empty() || file.value_range;
  if (file.channel.empty() && (stored.palette.empty() ? stored.channels.size() == 1 : by_value)) {
    return with_no_data(sole_channel(stored, false), stored, file.storage);
  }
  const StoredImage image = direct_colour(stored);
  return with_no_data(file.channel.empty() ? sole_channel(image, !stored.palette.empty())
                                           : named_channel(image, file.channel),
                      image, file.storage);
}

SharedRaster weights_of(const StoredImage& image, const MaskFile& file, Findings& findings) {
  SharedRaster values = values_of(image, file);
  Raster::Traits traits = values->traits();
  traits.full_scale = 1;
  if (!file.classes.empty()) {
    if (file.value_range) {
      throw Error(ErrorKind::usage, image.place, R"("classes" leaves "value_range" nothing to do)",
                  "keep one of the two");
    }
    std::vector<float> classes(file.classes.begin(), file.classes.end());
    return map_values(values, traits, [classes](float value) {
      const bool listed = std::find(classes.begin(), classes.end(), value) != classes.end();
      return std::isnan(value) ? value : static_cast<float>(listed);
    });
  }
  if (image.min_is_white && !file.value_range) {
    values = negative_of(values);
  }
  const Range range = file.value_range ? *file.value_range : weight_range(*values, image, findings);
  if (range.min == range.max) {
    throw Error(ErrorKind::usage, image.place, "the ends of \"value_range\" are equal",
                "give the values that weigh 0 and 1");
  }
  if (!file.value_range && range.max == values->traits().full_scale &&
      (image.type == SampleType::u8 || image.type == SampleType::u16)) {
    return values;
  }
  return map_values(values, traits, [range](float value) {
    return static_cast<float>(std::clamp((value - range.min) / (range.max - range.min), 0.0, 1.0));
  });
}

// Doubts a map that would be stretched only because the terrain has no place on the Earth. One of
// the heightmap's size was made for it, and one at the origin of no system has no place either.
void check_stretched(const StoredImage& image, const MaskFile& file, const Terrain& terrain,
                     Findings& findings) {
  if (!image.grid || terrain.georeference || file.stretch) {
    return;
  }
  const Georeference& grid = *image.grid;
  const Raster::Traits& size = image.traits();
  const bool fits = terrain.heights && terrain.heights->columns() == size.columns &&
                    terrain.heights->rows() == size.rows;
  const bool unplaced = grid.crs.empty() && std::abs(grid.east) <= std::abs(grid.east_step);
  if (!fits && !unplaced) {
    findings.doubts.push_back(
        {image.place, "it is a map, but the terrain does not say where on the Earth it lies",
         R"(use a georeferenced heightmap, or add "stretch": true if it is of the same ground)"});
  }
}

// The weights, as they are to be stretched over the terrain.
SharedRaster open_mask(const MaskFile& file, const Terrain& terrain,
                       const std::filesystem::path& folder, Findings& findings) {
  const StoredImage image = open_raster(folder, file.path, file.storage, findings);
  const SharedRaster weights = weights_of(image, file, findings);
  check_stretched(image, file, terrain, findings);
  if (terrain.heights && terrain.georeference && !file.stretch) {
    if (image.grid) {
      // A terrain's flip takes its georeference along, so only the mask's own turns it over.
      const bool upside_down = file.storage.flip_rows && !terrain.file.storage.flip_rows;
      return warped_onto(terrain, flipped(weights, {.rows = upside_down}), *image.grid,
                         image.place);
    }
    if (image.has_control_points) {
      findings.doubts.push_back(
          {image.place, "it is placed by control points, and has no grid",
           R"(give it one with 'gdalwarp OLD NEW.tif', or add "stretch": true)"});
    }
  }
  return flipped(weights, flips_for(image, file.storage, terrain.file));
}

// A raster that is NaN wherever the mask of holes says so.
SharedRaster load_cuts(const Terrain& terrain, const std::filesystem::path& folder,
                       Findings& findings) {
  const HoleMask& holes = *terrain.file.holes;
  const SharedRaster weights = open_mask(holes.file, terrain, folder, findings);
  const double threshold = holes.threshold.value_or(terrain.file.unreal ? 2.0 / 3 : 0.5);
  const double full_scale = weights->traits().full_scale;
  return map_values(weights, weights->traits(), [=, invert = holes.invert](float value) {
    const double weight = (invert ? full_scale - value : value) / full_scale;
    return weight >= threshold ? kHole : 0.0F;
  });
}

void stop_on_doubt(const Findings& findings) {
  if (!findings.doubts.empty()) {
    throw Error(ErrorKind::usage, findings.doubts[0]);
  }
}

}  // namespace

std::string_view name_of(SampleType type) {
  return names_of(type).at(static_cast<std::size_t>(type));
}

void load_terrain(Terrain& terrain, const std::filesystem::path& folder, Warnings& warnings) {
  const HeightmapFile& file = terrain.file;
  Findings findings{warnings};
  const Heightmap map = open_heightmap(terrain, folder, findings);
  stop_on_doubt(findings);
  const std::optional<HeightScale> scale = fill_settings(terrain, map.image, findings);
  stop_on_doubt(findings);

  SharedRaster heights = flipped(map.values(), flips_for(map.image, file.storage, file));
  if (file.smooth > 0) {
    // Eight bits were rounded by at most half a level, so anything more would wear down cliffs.
    heights = smoothed(heights, file.smooth, map.image.type == SampleType::u8 ? 0.5F : HUGE_VALF);
  }
  if (!terrain.height_step) {
    const Range ends = terrain.height_range.value_or(Range{});
    const double metres =
        scale ? scale->scale : (ends.max - ends.min) / heights->traits().full_scale;
    terrain.height_step = file.smooth > 0 ? 0 : std::abs(metres) * level_step(*heights, map.image);
  }
  if (scale) {
    heights = in_metres(heights, *scale);
  }
  if (file.holes) {
    Terrain whole = terrain;
    whole.heights = heights;
    heights = with_holes(heights, load_cuts(whole, folder, findings));
    stop_on_doubt(findings);
  }
  terrain.heights = heights;
}

RasterInfo inspect_raster(const HeightmapFile& file, const std::filesystem::path& folder,
                          Warnings& warnings) {
  Findings findings{warnings};
  Terrain terrain{.file = file};
  const Heightmap map = open_heightmap(terrain, folder, findings);
  const std::optional<HeightScale> scale = fill_settings(terrain, map.image, findings);
  warnings.insert(warnings.end(), findings.doubts.begin(), findings.doubts.end());

  const StoredImage& stored = map.stored;
  const Statistics found = statistics_of(*map.values());
  RasterInfo info{.format = stored.format,
                  .columns = stored.traits().columns,
                  .rows = stored.traits().rows,
                  .sample_type = stored.type,
                  .has_palette = !stored.palette.empty(),
                  .range = found.range,
                  .holes = found.holes,
                  .full_scale = map.image.traits().full_scale,
                  .height_range = terrain.height_range,
                  .sample_spacing = terrain.sample_spacing,
                  .georeference = terrain.georeference,
                  .likely_encoding = map.likely_encoding,
                  .crs_name = stored.crs.name,
                  .decisions = findings.decisions};
  if (scale) {
    info.height_range = {scale->offset, scale->offset + scale->scale * info.full_scale};
  }
  if (info.range && info.height_range) {
    const auto metres = [&](double value) {
      const Range& ends = *info.height_range;
      return ends.min + (ends.max - ends.min) / info.full_scale * value;
    };
    const auto [low, high] = std::minmax({metres(info.range->min), metres(info.range->max)});
    info.heights = {low, high};
  }
  const bool measured = stored.channels.size() == 1 && !info.has_palette && !stored.min_is_white;
  for (const Channel& channel : stored.channels) {
    info.channels.push_back(
        {info.has_palette ? "index" : channel.name,
         measured ? found.range
                  : statistics_of(*with_no_data(channel.values, stored, file.storage)).range});
  }
  if (info.has_palette && map.coloured) {  // It is a map of classes, and no terrain.
    info.range = info.channels[0].range;
  }
  return info;
}

raster::CanopyMap raster::open_canopy(const MaskFile& file, std::optional<double> scale,
                                      const Terrain& terrain, const std::filesystem::path& folder,
                                      Warnings& warnings) {
  Findings findings{warnings};
  const StoredImage image = open_raster(folder, file.path, file.storage, findings);
  const bool placed = terrain.heights && terrain.georeference && image.grid && !file.stretch;
  if (!scale && !image.height_unit && !image.crs.geographic && image.crs.unit.value_or(1) != 1) {
    findings.doubts.push_back(
        {image.place, "its cells are not in metres, and it does not say what its heights are in",
         R"(add "height_scale": 0.3048 if they are feet, or "height_scale": 1 if metres)"});
  }
  check_stretched(image, file, terrain, findings);
  stop_on_doubt(findings);
  const double unit = image.height_unit.value_or(1);
  const SharedRaster heights =
      in_metres(values_of(image, file),
                scale ? HeightScale{*scale} : HeightScale{image.scale * unit, image.offset * unit});
  if (placed) {
    return {flipped(heights, {.rows = file.storage.flip_rows}), image.grid};
  }
  return {flipped(heights, flips_for(image, file.storage, terrain.file))};
}

void load_mask(Mask& mask, const Terrain& terrain, const std::filesystem::path& folder,
               Warnings& warnings) {
  Findings findings{warnings};
  const SharedRaster weights = open_mask(mask.file, terrain, folder, findings);
  stop_on_doubt(findings);
  mask.weights = weights;
}

void load_mask(Mask& mask, const std::filesystem::path& folder, Warnings& warnings) {
  Findings findings{warnings};
  MaskFile file = mask.file;
  file.stretch = true;  // There is no terrain to lay it on.
  mask.weights = open_mask(file, {}, folder, findings);
  warnings.insert(warnings.end(), findings.doubts.begin(), findings.doubts.end());
}

}  // namespace strew
