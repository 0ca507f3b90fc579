#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/raster/channels.hpp"
#include "io/raster/checks.hpp"
#include "io/raster/map_scale.hpp"
#include "io/raster/open.hpp"
#include "io/raster/presets.hpp"
#include "io/raster/sidecars.hpp"

namespace strew {
namespace raster {
namespace {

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
  if (image.clear.size() == 1) {
    image.no_data = image.clear[0];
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

}  // namespace
}  // namespace raster

void load_terrain(Terrain& terrain, const std::filesystem::path& folder, Warnings& warnings) {
  using namespace raster;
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
  using namespace raster;
  Heightmap map = open_heightmap(file, folder, warnings);
  if (map.coloured) {
    warnings.push_back(colour_message(map));
  }
  Terrain terrain{.file = file};
  const std::optional<HeightScale> scale = fill_settings(terrain, map.image, warnings);

  const StoredImage& stored = map.stored;
  const Survey found = survey(*map.values());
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
                  : survey(*with_no_data(channel.values, stored, file.storage)).range});
  }
  if (info.has_palette && map.coloured) {  // It is a map of classes, and no terrain.
    info.range = info.channels[0].range;
  }
  return info;
}

}  // namespace strew
