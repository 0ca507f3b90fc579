// Makes an example's ground from fields: make_ground RECIPE GROUND.txt
//
// Each line of GROUND.txt is a word and its argument, and they are taken in order:
//   height EXPRESSION   writes the recipe's heightmap, from an expression in metres
//   image FILE          starts colour.png from a picture
//   #rrggbb EXPRESSION  paints colour.png with this colour, as strongly as the expression says

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <string>

#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace {

using Path = std::filesystem::path;

constexpr int kHeightSamples = 513;
constexpr int kPixels = 2049;

strew::Scene load_scene(const Path& recipe) {
  strew::Warnings warnings;
  return strew::Scene(strew::load_recipe(recipe, {}, warnings));
}

// The expression is read on flat ground, so it can use the recipe's shapes and noise.
void write_heights(const Path& recipe, const std::string& expression, const std::string& place) {
  const strew::Terrain terrain = strew::read_recipe(recipe).terrain;
  const Path file = recipe.parent_path() / terrain.file.path;
  strew::write_image(file, {2, 2, 1, {0, 0, 0, 0}}, {strew::SampleType::u16});
  strew::Image image =
      strew::Field(load_scene(recipe), expression, place).image({.columns = kHeightSamples});
  const auto [low, high] = terrain.height_range.value_or(strew::Range{0, 1});
  for (float& value : image.values) {
    value = static_cast<float>((value - low) / (high - low));
  }
  strew::write_image(file, image, {strew::SampleType::u16});
}

// Stretches an RGB picture over `colour`, bilinearly.
void start_from(const strew::Image& picture, strew::Image& colour) {
  const auto locate = [](int pixel, int samples) {
    const float place = static_cast<float>(pixel * (samples - 1)) / (kPixels - 1);
    const int first = std::min(static_cast<int>(place), samples - 2);
    return std::pair(first, place - static_cast<float>(first));
  };
  for (int i = 0; i < std::ssize(colour.values); ++i) {
    const auto [column, across] = locate(i / 3 % kPixels, picture.columns);
    const auto [row, down] = locate(i / 3 / kPixels, picture.rows);
    const float* top = &picture.values[(row * picture.columns + column) * picture.channels + i % 3];
    const float* bottom = top + picture.columns * picture.channels;
    colour.values[i] = (top[0] * (1 - across) + top[picture.channels] * across) * (1 - down) +
                       (bottom[0] * (1 - across) + bottom[picture.channels] * across) * down;
  }
}

void paint(const strew::Field& strength, unsigned long rgb, strew::Image& colour) {
  const strew::Image shares = strength.image({.columns = kPixels, .rows = kPixels});
  for (std::size_t i = 0; i < colour.values.size(); ++i) {
    const float code = static_cast<float>(rgb >> (16 - 8 * (i % 3)) & 0xFFU) / 255;
    colour.values[i] += (code - colour.values[i]) * std::clamp(shares.values[i / 3], 0.0F, 1.0F);
  }
}

void make_ground(const Path& recipe, const Path& steps) {
  std::ifstream file(steps);
  if (!file) {
    throw strew::Error(strew::ErrorKind::input, steps.string(), "it cannot be read",
                       "check the path");
  }
  strew::Image colour{kPixels, kPixels, 3, std::vector<float>(std::size_t{3} * kPixels * kPixels)};
  std::optional<strew::Scene> scene;
  for (std::string word, argument; file >> word && std::getline(file >> std::ws, argument);) {
    const std::string place = steps.string() + ": " + word;
    if (word == "height") {
      write_heights(recipe, argument, place);
      scene.reset();
    } else if (word == "image") {
      start_from(strew::read_image(recipe.parent_path() / argument), colour);
    } else if (word.size() == 7 && word.find_first_not_of("0123456789abcdefABCDEF", 1) > 7) {
      scene = scene ? *scene : load_scene(recipe);
      paint(strew::Field(*scene, argument, place), std::stoul(word.substr(1), nullptr, 16), colour);
    } else if (word != "//") {
      throw strew::Error(strew::ErrorKind::usage, place, "there is no such step",
                         "start the line with height, image, #rrggbb or //");
    }
  }
  strew::write_image(recipe.parent_path() / "colour.png", colour, {.srgb = true});
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) {
    std::fputs("usage: make_ground RECIPE GROUND.txt\n", stderr);
    return 2;
  }
  try {
    make_ground(words[1], words[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
