#include "bake/brush/checks.hpp"

#include <fmt/core.h>

#include <string>

#include "strew/error.hpp"

namespace strew::bake {

void check_within(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw Error(ErrorKind::usage, std::string(name), fmt::format("{} is out of range", value),
                fmt::format("give a number from {} to {}", least, most));
  }
}

void check_image(std::string_view name, const Image& image, int channels) {
  if (image.columns < 1 || image.rows < 1 || image.channels < 1 || image.channels > 4 ||
      image.values.size() !=
          static_cast<std::size_t>(image.columns) * image.rows * image.channels) {
    throw Error(ErrorKind::usage, std::string(name),
                fmt::format("{} values do not make {} by {} texels of {} channels",
                            image.values.size(), image.columns, image.rows, image.channels),
                "pass an image with texels, and 1 to 4 values for each");
  }
  if (image.channels < channels) {
    throw Error(ErrorKind::usage, std::string(name), "the image is grey, so it holds no directions",
                "give one with red and green channels");
  }
}

}  // namespace strew::bake
