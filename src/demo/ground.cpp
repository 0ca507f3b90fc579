// An example's ground, from the fields of its recipe.

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "demo/demo.hpp"
#include "io/file/files.hpp"
#include "strew/io.hpp"

namespace strew::demo {
namespace {

constexpr int kHeightSamples = 513;
constexpr int kPixels = 2049;

// The expression is read on flat ground, so it can use the recipe's shapes and noise.
void write_heights(const fs::path& path, const std::string& expression, const std::string& place,
                   const Control& control) {
  Recipe recipe = read_recipe(path);
  const fs::path file = resolve_path(path.parent_path(), recipe.terrain.file.path);
  if (is_taken(file)) {
    return;
  }
  const auto [low, high] = recipe.terrain.height_range.value_or(Range{0, 1});
  recipe.terrain.heights = make_raster(std::vector<std::uint16_t>(4), 2, 2);
  Warnings warnings;
  load_recipe_files(recipe, path.parent_path(), {}, warnings);
  Image image = Field(Scene(std::move(recipe), control), expression, place)
                    .image({.columns = kHeightSamples, .control = control});
  for (float& value : image.values) {
    value = static_cast<float>((value - low) / (high - low));
  }
  write_image(file, image, {SampleType::u16});
}

// Stretches an RGB picture over `colour`, bilinearly.
void start_from(const Image& picture, Image& colour) {
  const auto locate = [](int pixel, int samples) {
    const float place = static_cast<float>(pixel * (samples - 1)) / (kPixels - 1);
    const int first = std::min(static_cast<int>(place), samples - 2);
    return std::pair(first, place - static_cast<float>(first));
  };
  for (int i = 0; i < std::ssize(colour.values); ++i) {
    const auto [column, across] = locate(i / 3 % kPixels, picture.columns);
    const auto [row, down] = locate(i / 3 / kPixels, picture.rows);
    const float* top = &picture.values[(row * picture.columns + column) * picture.channels];
    top += std::min(i % 3, picture.channels - 1);
    const float* bottom = top + picture.columns * picture.channels;
    colour.values[i] = (top[0] * (1 - across) + top[picture.channels] * across) * (1 - down) +
                       (bottom[0] * (1 - across) + bottom[picture.channels] * across) * down;
  }
}

void paint_over(const Image& shares, unsigned long rgb, Image& colour) {
  for (std::size_t i = 0; i < colour.values.size(); ++i) {
    const float code = static_cast<float>(rgb >> (16 - 8 * (i % 3)) & 0xFFU) / 255;
    colour.values[i] += (code - colour.values[i]) * std::clamp(shares.values[i / 3], 0.0F, 1.0F);
  }
}

}  // namespace

void write_ground(const fs::path& recipe, const Control& control) {
  const fs::path folder = recipe.parent_path();
  const fs::path steps = folder / "ground.txt";
  const fs::path picture = folder / "colour.png";
  std::optional<Image> colour;
  if (!is_taken(picture)) {
    colour = {kPixels, kPixels, 3, std::vector<float>(std::size_t{3} * kPixels * kPixels)};
  }
  std::optional<Scene> scene;
  std::istringstream lines(std::string(text_of(read_file(steps).bytes)));
  for (std::string word, argument; lines >> word && std::getline(lines >> std::ws, argument);) {
    argument.erase(argument.find_last_not_of(" \r") + 1);
    const std::string place = fmt::format("{}: {}", path_text(steps), word);
    const bool paints = word.size() == 7 &&
                        word.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string::npos;
    if (word == "height") {
      write_heights(recipe, argument, place, control);
    } else if (word != "image" && word != "//" && !paints) {
      throw Error(ErrorKind::usage, place, "there is no such step",
                  "start the line with height, image, #rrggbb or //");
    } else if (colour && word == "image") {
      start_from(read_image(resolve_path(folder, argument)), *colour);
    } else if (colour && paints) {
      if (Warnings warnings; !scene) {
        scene.emplace(load_recipe(recipe, {}, warnings), control);
      }
      paint_over(Field(*scene, argument, place)
                     .image({.columns = kPixels, .rows = kPixels, .control = control}),
                 std::stoul(word.substr(1), nullptr, 16), *colour);
    }
  }
  if (colour) {
    write_image(picture, *colour, {.srgb = true});
  }
}

}  // namespace strew::demo
