// From stored images to heights and weights, with the signs that they are not what they seem.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/raster/adaptors.hpp"
#include "io/raster/map_scale.hpp"
#include "io/raster/open.hpp"
#include "math/portable_math.hpp"
#include "recipe/terrain_keys.hpp"

namespace strew {
namespace {

using namespace raster;

struct Statistics {
  std::optional<Range> range;  // Absent if there is nothing but holes.
  std::uint64_t holes = 0;
};

void add_to(Statistics& found, const std::vector<float>& values) {
  float least = HUGE_VALF;
  float most = -HUGE_VALF;
  for (const float value : values) {
    least = value < least ? value : least;
    most = value > most ? value : most;
    found.holes += std::isnan(value) ? 1 : 0;
  }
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

// Pieces of a few rows, the first and the last among them.
std::vector<float> sparse_sample(const Raster& raster) {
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

Range sampled_range(const Raster& raster) {
  Statistics found;
  add_to(found, sparse_sample(raster));
  return found.range.value_or(Range{});
}

// The true range where that is cheap to find.
Range range_of(const Raster& raster, const StoredImage& image) {
  const bool large = std::int64_t{raster.columns()} * raster.rows() > 1100 * 1100;
  return image.mapped && large ? sampled_range(raster)
                               : statistics_of(raster).range.value_or(Range{});
}

// The step between the levels of heights that had only 8 bits, or 0.
float level_step(const Raster& heights, const StoredImage& image) {
  const float full_scale = heights.traits().full_scale;
  if (is_float(image.type) || heights.traits().holds_metres || full_scale > 65535) {
    return 0;
  }
  std::vector<float> levels = sparse_sample(heights);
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

// The encoding that the colours of `image` seem to have.
std::optional<HeightEncoding> likely_encoding(const StoredImage& image) {
  if (image.channels.size() < 3 || image.traits().full_scale != 255) {
    return std::nullopt;
  }
  // The colours are the digits of one number: red changes only when green wraps round, and blue
  // is the roughest or is not used.
  const std::vector<float> red = sparse_sample(*image.channels[0].values);
  const std::vector<float> green = sparse_sample(*image.channels[1].values);
  const std::size_t run = std::min(image.traits().columns, 2048);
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

// Warns of voids that nothing marks as holes, in `heights` taken from `image`.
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

// Warns if `heights`, which are to be taken as metres, look like shares of a range.
void check_normalised(const Raster& heights, const StoredImage& image, Warnings& warnings) {
  const auto within_one = [](Range range) { return range.min > -0.05 && range.max < 1.05; };
  if (!is_float(image.type) || image.is_elevation || !within_one(sampled_range(heights))) {
    return;
  }
  if (const Range range = range_of(heights, image); within_one(range) && range.min < range.max) {
    warnings.push_back({image.place,
                        "its heights run only from about 0 to 1, and were taken as metres",
                        "add \"height_range\": [lowest, highest], the heights of 0 and of 1"});
  }
}

// Warns if heights have so few levels that gentle ground becomes stairs.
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

// Warns if `values` do not look like weights from 0 to full scale.
void check_weights(const Raster& values, const StoredImage& image, Warnings& warnings) {
  const double full_scale = values.traits().full_scale;
  const auto faint = [&](Range range) {
    return !is_float(image.type) && range.max < full_scale / 20;
  };
  Range range = sampled_range(values);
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

struct Heightmap {
  StoredImage stored;
  StoredImage image;      // The one channel that holds the heights, as stored, with its holes.
  bool coloured = false;  // No channel was chosen, and they differ.
  std::optional<HeightEncoding> likely_encoding;

  [[nodiscard]] const SharedRaster& values() const { return image.channels[0].values; }
};

Heightmap open_heightmap(const HeightmapFile& file, const std::filesystem::path& folder,
                         Warnings& warnings) {
  Heightmap map{open_raster(resolve_path(folder, file.path), file.storage, warnings)};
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
  image.channels = {{"", with_no_data(values, image, file.storage)}};
  check_voids(*map.values(), image, warnings);
  return map;
}

Message colour_message(const Heightmap& map) {
  if (!map.likely_encoding) {
    return {map.image.place,
            "it is a colour picture or a splat map, so as heights only its first channel is used",
            R"(choose a "channel", or an "encoding" if it is a map tile)"};
  }
  return {
      map.image.place, "its colours look like the encoded heights of a map tile",
      fmt::format(R"(add "encoding": "{}", or "channel" if one colour holds the heights)",
                  map.likely_encoding == HeightEncoding::terrarium ? "terrarium" : "terrain-rgb")};
}

// A stored value v is offset + scale * v metres high.
struct HeightScale {
  double scale = 1, offset = 0;
};

std::optional<HeightScale> own_scale(const StoredImage& image, const HeightmapFile& file,
                                     Warnings& warnings) {
  if (!image.is_elevation && !is_float(image.type) && !file.height_units) {
    return std::nullopt;
  }
  const double metres = metres_in(height_units_of(image, file, warnings));
  return HeightScale{image.scale * metres, image.offset * metres};
}

// Fills in what the preset, the file and its sidecar know, in that order. Returns the scale of the
// heights if that is left to the file.
std::optional<HeightScale> fill_settings(Terrain& terrain, const StoredImage& image,
                                         Warnings& warnings) {
  const auto lacks_spacing = [&] { return !terrain.size && !terrain.sample_spacing; };
  apply_preset(terrain, image);
  if (lacks_spacing()) {
    terrain.sample_spacing = spacing_of(image, terrain.file, warnings);
  }
  if (!image.is_elevation && (lacks_spacing() || !terrain.height_range)) {
    if (const std::optional<GaeaDefinition> gaea = read_gaea_sidecar(image, warnings)) {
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
  check_normalised(*image.channels[0].values, image, warnings);
  return own_scale(image, terrain.file, warnings);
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

// A raster that is NaN wherever the mask of holes says so.
SharedRaster load_cuts(const HeightmapFile& terrain, const std::filesystem::path& folder,
                       Warnings& warnings) {
  Mask mask{.file = terrain.holes->file};
  load_mask(mask, folder, warnings, terrain);
  const double threshold = terrain.holes->threshold.value_or(terrain.unreal ? 2.0 / 3 : 0.5);
  const double full_scale = mask.weights->traits().full_scale;
  return map_values(mask.weights, mask.weights->traits(),
                    [=, invert = terrain.holes->invert](float value) {
                      const double weight = (invert ? full_scale - value : value) / full_scale;
                      return weight >= threshold ? kHole : 0.0F;
                    });
}

// The only channel that could be meant. An alpha that is opaque everywhere says nothing.
SharedRaster sole_channel(const StoredImage& image, bool had_palette) {
  std::vector<SharedRaster> channels = colours_of(image);
  if (channels.size() < image.channels.size()) {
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
  return channels[0];
}

SharedRaster values_of(const StoredImage& stored, const MaskFile& file) {
  const bool by_value = !file.classes.empty() || file.value_range;
  if (file.channel.empty() && stored.channels.size() == 1 && (by_value || stored.palette.empty())) {
    return with_no_data(stored.channels[0].values, stored, file.storage);
  }
  const StoredImage image = direct_colour(stored);
  return with_no_data(file.channel.empty() ? sole_channel(image, !stored.palette.empty())
                                           : named_channel(image, file.channel),
                      image, file.storage);
}

SharedRaster weights_of(const StoredImage& image, const MaskFile& file, Warnings& warnings) {
  SharedRaster values = values_of(image, file);
  Raster::Traits traits = values->traits();
  const Range range = file.value_range.value_or(Range{0, traits.full_scale});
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
  if (range.min == range.max) {
    throw Error(ErrorKind::usage, image.place, "the ends of \"value_range\" are equal",
                "give the values that weigh 0 and 1");
  }
  if (!file.value_range) {
    check_weights(*values, image, warnings);
    if (image.type == SampleType::u8 || image.type == SampleType::u16) {
      return values;
    }
  }
  return map_values(values, traits, [range](float value) {
    return static_cast<float>(std::clamp((value - range.min) / (range.max - range.min), 0.0, 1.0));
  });
}

}  // namespace

std::string_view name_of(SampleType type) {
  return names_of(type).at(static_cast<std::size_t>(type));
}

void load_terrain(Terrain& terrain, const std::filesystem::path& folder, Warnings& warnings) {
  const HeightmapFile& file = terrain.file;
  Heightmap map = open_heightmap(file, folder, warnings);
  if (map.likely_encoding) {
    throw Error(ErrorKind::usage, colour_message(map));
  }
  if (map.coloured) {
    warnings.push_back(colour_message(map));
  }
  const std::optional<HeightScale> scale = fill_settings(terrain, map.image, warnings);

  SharedRaster heights = flipped(map.values(), flips_for(map.image, file.storage, file));
  const Raster::Traits traits = heights->traits();
  if (file.smooth > 0) {
    // Eight bits were rounded by at most half a level, so anything more would wear down cliffs.
    heights = smoothed(heights, file.smooth, map.image.type == SampleType::u8 ? 0.5F : HUGE_VALF);
  } else if (terrain.height_range && traits.columns > 1 && traits.rows > 1) {
    const TerrainFrame frame =
        frame_of({heights, terrain.size, terrain.sample_spacing, terrain.height_range});
    check_terraces(*heights, frame.height_scale, frame.spacing, map.image, warnings);
  }
  if (scale) {
    heights = in_metres(heights, *scale);
  }
  terrain.heights = file.holes ? with_holes(heights, load_cuts(file, folder, warnings)) : heights;
}

RasterInfo inspect_raster(const HeightmapFile& file, const std::filesystem::path& folder,
                          Warnings& warnings) {
  Heightmap map = open_heightmap(file, folder, warnings);
  if (map.coloured) {
    warnings.push_back(colour_message(map));
  }
  Terrain terrain{.file = file};
  const std::optional<HeightScale> scale = fill_settings(terrain, map.image, warnings);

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
                  .likely_encoding = map.likely_encoding};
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
  const bool surveyed = stored.channels.size() == 1 && !info.has_palette;
  for (const Channel& channel : stored.channels) {
    info.channels.push_back(
        {info.has_palette ? "index" : channel.name,
         surveyed ? found.range
                  : statistics_of(*with_no_data(channel.values, stored, file.storage)).range});
  }
  if (info.has_palette && map.coloured) {  // It is a map of classes, and no terrain.
    info.range = info.channels[0].range;
  }
  return info;
}

void load_mask(Mask& mask, const std::filesystem::path& folder, Warnings& warnings,
               const HeightmapFile& terrain) {
  const MaskFile& file = mask.file;
  const StoredImage image = open_raster(resolve_path(folder, file.path), file.storage, warnings);
  mask.weights =
      flipped(weights_of(image, file, warnings), flips_for(image, file.storage, terrain));
}

}  // namespace strew
