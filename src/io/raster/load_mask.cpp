#include <algorithm>
#include <cmath>

#include "io/raster/channels.hpp"
#include "io/raster/checks.hpp"
#include "io/raster/open.hpp"
#include "io/raster/presets.hpp"

namespace strew {
namespace raster {
namespace {

// The only channel that could be meant. An alpha that is opaque everywhere says nothing.
SharedRaster sole_channel(const StoredImage& image, bool had_palette) {
  std::vector<SharedRaster> channels = colours_of(image);
  if (channels.size() < image.channels.size()) {
    const SharedRaster alpha = named_channel(image, "a");
    if (survey(*alpha).range.value_or(Range{}).min < image.traits().full_scale) {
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
}  // namespace raster

void load_mask(Mask& mask, const std::filesystem::path& folder, Warnings& warnings,
               const HeightmapFile& terrain) {
  const MaskFile& file = mask.file;
  const raster::StoredImage image =
      raster::open_raster(resolve_path(folder, file.path), file.storage, warnings);
  mask.weights = raster::flipped(raster::weights_of(image, file, warnings),
                                 raster::flips_for(image, file.storage, terrain));
}

}  // namespace strew
