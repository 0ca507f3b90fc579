#include "io/raster/channels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/suggest.hpp"
#include "io/raster/adaptors.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

std::vector<Channel> through_palette(const StoredImage& image) {
  const bool opaque = std::all_of(image.palette.begin(), image.palette.end(),
                                  [](const Colour& colour) { return colour[3] == 255; });
  Raster::Traits traits = image.traits();
  traits.full_scale = 255;
  std::vector<Channel> channels;
  for (int part = 0; part < (opaque ? 3 : 4); ++part) {
    const auto look_up = [part, palette = image.palette](float index) {
      const bool listed = index >= 0 && index < static_cast<float>(palette.size());
      return listed ? static_cast<float>(palette[static_cast<std::size_t>(index)][part]) : 0.0F;
    };
    channels.push_back(
        {std::string(1, "rgba"[part]), map_values(image.channels[0].values, traits, look_up)});
  }
  return channels;
}

SharedRaster alpha_from_clear(const StoredImage& image) {
  return raster_from(image.traits(), [image](const Window& window, float* alpha) {
    std::fill_n(alpha, area_of(window), 0.0F);
    for (std::size_t channel = 0; channel < image.clear.size(); ++channel) {
      const std::vector<float> values = read_window(*image.channels[channel].values, window);
      for (std::size_t at = 0; at < values.size(); ++at) {
        alpha[at] = values[at] == image.clear[channel] ? alpha[at] : image.traits().full_scale;
      }
    }
  });
}

}  // namespace

StoredImage direct_colour(StoredImage image) {
  if (!image.palette.empty()) {
    image.channels = through_palette(image);
    image.type = SampleType::u8;
    image.palette.clear();
    image.no_data.reset();  // It was an index.
  } else if (!image.clear.empty()) {
    image.channels.push_back({"a", alpha_from_clear(image)});
    image.clear.clear();
  }
  return image;
}

SharedRaster named_channel(const StoredImage& image, const std::string& name) {
  const std::string wanted = lower_case(name);
  std::vector<std::string> known;
  for (std::size_t index = 0; index < image.channels.size(); ++index) {
    const Channel& channel = image.channels[index];
    const bool as_grey = channel.name == "grey" && wanted.size() == 1 &&
                         std::string_view("rgby").find(wanted) != std::string_view::npos;
    if (wanted == channel.name || wanted == std::to_string(index + 1) || as_grey) {
      return channel.values;
    }
    known.push_back(channel.name);
  }
  throw Error(ErrorKind::usage, image.place, fmt::format("it has no \"channel\" {}", excerpt(name)),
              suggest_name(wanted, known));
}

std::vector<SharedRaster> colours_of(const StoredImage& image) {
  std::vector<SharedRaster> colours;
  for (const Channel& channel : image.channels) {
    if (channel.name != "a" || image.channels.size() == 1) {
      colours.push_back(channel.values);
    }
  }
  return colours;
}

bool differ(const std::vector<SharedRaster>& channels, float tolerance) {
  for (int row = 0; channels.size() > 1 && row < channels[0]->rows(); ++row) {
    const std::vector<float> first = read_row(*channels[0], row);
    for (std::size_t other = 1; other < channels.size(); ++other) {
      if (!std::equal(first.begin(), first.end(), read_row(*channels[other], row).begin(),
                      [&](float a, float b) { return !(std::abs(a - b) > tolerance); })) {
        return true;
      }
    }
  }
  return false;
}

SharedRaster decode_heights(const StoredImage& image, HeightEncoding encoding) {
  if (image.channels.size() < 3 || image.traits().full_scale != 255) {
    throw Error(ErrorKind::usage, image.place,
                "\"encoding\" is for 8-bit RGB tiles, and this is not one", "remove \"encoding\"");
  }
  const bool has_alpha = image.channels.size() == 4;
  const Raster::Traits traits{image.traits().columns, image.traits().rows, 1, true, has_alpha};
  return raster_from(traits, [=, channels = image.channels](const Window& window, float* heights) {
    std::array<std::vector<float>, 4> parts;
    for (std::size_t part = 0; part < (has_alpha ? 4 : 3); ++part) {
      parts[part] = read_window(*channels[part].values, window);
    }
    for (std::size_t at = 0; at < area_of(window); ++at) {
      const double code = 65536.0 * parts[0][at] + 256.0 * parts[1][at] + parts[2][at];
      const double height =
          encoding == HeightEncoding::terrarium ? code / 256 - 32768 : (code - 100000) / 10;
      heights[at] = has_alpha && parts[3][at] == 0 ? kHole : static_cast<float>(height);
    }
  });
}

SharedRaster with_no_data(SharedRaster values, const StoredImage& image,
                          const RasterStorage& storage) {
  for (const std::optional<double>& marker : {image.no_data, storage.no_data}) {
    if (marker && !std::isnan(*marker)) {
      values = without_value(values, *marker);
    }
  }
  return values;
}

}  // namespace strew::raster
