// strew bake mask: a field as an image.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "command.hpp"
#include "console.hpp"
#include "io/text/json_writer.hpp"
#include "recipe_options.hpp"
#include "strew/field.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/rasters.hpp"

namespace strew::cli::bake_mask_command {
namespace {

struct Survey {
  Range range{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
  double sum = 0;
  std::size_t samples = 0;  // Those with ground.
};

Survey survey_of(const Image& image) {
  Survey survey;
  for (const double value : image.values) {
    if (!std::isnan(value)) {
      survey.range = {std::min(survey.range.min, value), std::max(survey.range.max, value)};
      survey.sum += value;
      ++survey.samples;
    }
  }
  if (survey.samples == 0) {
    throw Error(ErrorKind::usage, "--region", "there is no ground in it",
                "choose a region on the terrain");
  }
  return survey;
}

FieldImageOptions image_options(const Arguments& arguments) {
  const std::vector<double> sides = arguments.numbers("--pixels", 1, 2);
  for (const double side : sides) {
    if (side < 2 || side > 1e6 || side != std::floor(side)) {
      throw Error(ErrorKind::usage, "--pixels", fmt::format("{} is no number of samples", side),
                  "give whole numbers from 2 to 1000000");
    }
  }
  return {.region = region_from(arguments),
          .columns = sides.empty() ? 0 : static_cast<int>(sides[0]),
          .rows = sides.size() < 2 ? 0 : static_cast<int>(sides[1])};
}

std::optional<Range> range_from(const Arguments& arguments) {
  const std::vector<double> ends = arguments.numbers("--range", 2, 2);
  if (!ends.empty() && ends[0] == ends[1]) {
    throw Error(ErrorKind::usage, "--range", "its ends are equal",
                "give the values for black and for white");
  }
  return ends.empty() ? std::nullopt : std::optional(Range{ends[0], ends[1]});
}

// Checked first, so that a slip costs no baking.
bool holds_floats(const std::filesystem::path& output) {
  const std::string extension = lower_extension(output);
  if (extension != ".png" && extension != ".exr") {
    throw Error(ErrorKind::usage, "--output", "a field is written as a PNG or an EXR",
                "end the name with .png or .exr");
  }
  return extension == ".exr";
}

void print_result(const Arguments& arguments, const Image& image, const Survey& survey,
                  const Range& range) {
  const double mean = survey.sum / static_cast<double>(survey.samples);
  if (!arguments.has("--json")) {
    fmt::print(
        "{} by {} samples from {:.6g} to {:.6g}, mean {:.4g}; black is {:.9g}, white {:.9g}\n",
        image.columns, image.rows, survey.range.min, survey.range.max, mean, range.min, range.max);
    return;
  }
  JsonWriter json;
  json.begin_object().member("columns", image.columns).member("rows", image.rows);
  json.member("min", survey.range.min).member("max", survey.range.max).member("mean", mean);
  json.member("black", range.min).member("white", range.max).end_object();
  fmt::print("{}\n", json.text());
}

int run(const Arguments& arguments) {
  const std::string expression = arguments.text("--field");
  const std::filesystem::path output = arguments.path("--output");
  const bool floats = holds_floats(output);
  const bool shallow = arguments.choice("--bits", {"8", "16"}) == 0U;
  if (floats && arguments.has("--bits")) {
    throw Error(ErrorKind::usage, "--bits", "an EXR holds floats", "remove it, or write a .png");
  }
  const std::optional<Range> asked = range_from(arguments);
  FieldImageOptions options = image_options(arguments);
  Recipe recipe = recipe_from(arguments);
  refuse_overwriting(output, inputs_of(arguments, recipe));

  Job job("baking", arguments);
  options.control = job.control();
  const Scene scene(std::move(recipe), job.control());
  Image image = Field(scene, expression, "--field").image(options);
  job.clear();
  print_warnings(scene.warnings());

  const Survey survey = survey_of(image);
  const bool fits = floats || (survey.range.min >= 0 && survey.range.max <= 1);
  const bool even = survey.range.min == survey.range.max;
  const Range range = asked.value_or(fits   ? Range{0, 1}
                                     : even ? Range{0, survey.range.max}
                                            : survey.range);
  for (float& value : image.values) {
    value =
        std::isnan(value) ? 0 : static_cast<float>((value - range.min) / (range.max - range.min));
  }
  write_image(output, image,
              {.sample_type = floats    ? SampleType::f32
                              : shallow ? SampleType::u8
                                        : SampleType::u16});
  print_result(arguments, image, survey, range);
  return kDone;
}

const Registration registration(
    {"bake mask", "Write a field as an image",
     with_recipe_options({{"--field", "NAME", "A field's name, or any expression", Use::required},
                          {"-o,--output", "FILE", "A .png or an .exr", Use::required},
                          {"--pixels", "COLUMNS[,ROWS]",
                           "Samples across and down (default: the heightmap's)"},
                          {"--range", "BLACK,WHITE",
                           "The values written as 0 and 1 (default: 0,1, unless a PNG needs more)"},
                          {"--bits", "8|16", "Of a PNG (default: 16)"},
                          region_option(),
                          {"--json", "", "Print the result as JSON"},
                          threads_option(),
                          max_instances_option()}),
     run});

}  // namespace
}  // namespace strew::cli::bake_mask_command
