// strew bake light: a sprite lit by a march through its alpha, or its six-way light maps.

#include <utility>

#include "console.hpp"
#include "strew/bake/light.hpp"
#include "strew/io/file_set.hpp"
#include "strew/io/overwriting.hpp"
#include "texture_options.hpp"

namespace strew::cli::bake_light_command {
namespace {

// Images by what their names have after the output's stem.
using Outputs = std::vector<std::pair<std::string, Image>>;

void read_direction(const Arguments& arguments, const std::string& name, Vec3& direction) {
  if (std::vector<double> given = arguments.numbers(name, 2, 3); !given.empty()) {
    given.resize(3);
    direction = {static_cast<float>(given[0]), static_cast<float>(given[1]),
                 static_cast<float>(given[2])};
  }
}

void read_colour(const Arguments& arguments, const std::string& name,
                 std::array<float, 3>& colour) {
  const bool is_grey = arguments.text(name).find(',') == std::string::npos;
  const std::vector<double> given = arguments.numbers(name, is_grey ? 1 : 3, 3);
  for (std::size_t i = 0; i < colour.size() && !given.empty(); ++i) {
    colour[i] = static_cast<float>(given[is_grey ? 0 : i]);
  }
}

bake::CardLight light_from(const Arguments& arguments) {
  bake::CardLight light;
  read_direction(arguments, "--light", light.to_light);
  read_direction(arguments, "--view", light.view);
  read_colour(arguments, "--color", light.color);
  read_colour(arguments, "--ambient", light.ambient);
  read_option(arguments, "--backlight", light.backlight);
  read_option(arguments, "--backlight-sharpness", light.backlight_sharpness);
  return light;
}

bake::March march_from(const Arguments& arguments) {
  bake::March march;
  read_option(arguments, "--distance", march.distance);
  read_option(arguments, "--density", march.density);
  march.steps = static_cast<int>(arguments.whole("--steps", 1, 4096).value_or(march.steps));
  const std::array<int, 2> frames = flipbook_from(arguments);
  march.flipbook_columns = frames[0];
  march.flipbook_rows = frames[1];
  return march;
}

// Refuses options that the chosen output would ignore.
void check_mode(const Arguments& arguments) {
  const bool six_way = arguments.has("--six-way");
  if (six_way == arguments.has("--light")) {
    throw Error(ErrorKind::usage, "--light",
                six_way ? "six-way maps have their own lights" : "there is no light",
                "give either --light X,Y (0,-1 is from above) or --six-way");
  }
  if (arguments.has(six_way ? "--transmittance" : "--separate")) {
    throw Error(ErrorKind::usage, six_way ? "--transmittance" : "--separate",
                six_way ? "it needs --light" : "it needs --six-way", "leave it out");
  }
  for (const char* option :
       {"--color", "--ambient", "--view", "--backlight", "--backlight-sharpness"}) {
    if (arguments.has(option) && (six_way || arguments.has("--transmittance"))) {
      throw Error(ErrorKind::usage, option, "light maps hold only the share of the light left",
                  "leave it out, and apply it in the shader");
    }
  }
}

Image channel_of(const Image& image, std::size_t channel) {
  Image grey{image.columns, image.rows, 1};
  for (std::size_t i = channel; i < image.values.size(); i += image.channels) {
    grey.values.push_back(image.values[i]);
  }
  return grey;
}

Outputs six_way_outputs(bake::SixWayMaps maps, bool separate) {
  Outputs outputs;
  if (separate) {
    constexpr std::array kNames{"_right", "_top", "_back", "_left", "_bottom", "_front"};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      outputs.emplace_back(kNames[i], channel_of(i < 3 ? maps.positive : maps.negative, i % 3));
    }
  } else {
    outputs.emplace_back("_positive", std::move(maps.positive));
    outputs.emplace_back("_negative", std::move(maps.negative));
  }
  return outputs;
}

int run(const Arguments& arguments) {
  check_mode(arguments);
  ImageOptions format = image_options_from(arguments);
  const bake::March march = march_from(arguments);
  const bake::CardLight light = light_from(arguments);
  const std::filesystem::path input = arguments.path("SPRITE");
  const std::filesystem::path output = arguments.path("--output");
  Image sprite = read_image(input);
  if (sprite.channels % 2 != 0) {
    print_warnings({{arguments.text("SPRITE"), "it has no alpha, so it is lit as a solid slab",
                     "save it with its density in the alpha channel"}});
  }

  Outputs outputs;
  if (arguments.has("--six-way")) {
    outputs = six_way_outputs(bake::six_way_maps(sprite, march), arguments.has("--separate"));
  } else if (arguments.has("--transmittance")) {
    outputs.emplace_back("", bake::transmittance(sprite, light.to_light, march));
  } else {
    if (!arguments.has("--linear") && !is_exr(input)) {
      sprite = bake::srgb_to_linear(std::move(sprite));
    }
    Image lit = bake::light_card(sprite, light, march);
    format.srgb = !arguments.has("--linear") && !is_exr(output);
    outputs.emplace_back("", format.srgb ? bake::linear_to_srgb(std::move(lit)) : std::move(lit));
  }
  for (const auto& [suffix, image] : outputs) {
    refuse_overwriting(with_suffix(output, suffix), {input});
  }
  FileSet files;
  for (const auto& [suffix, image] : outputs) {
    files.add_image(with_suffix(output, suffix), image, format);
  }
  files.commit();
  return kDone;
}

const Registration kBakeLight(
    {"bake light",
     "Light a smoke, mist or leaf card by marching through its alpha",
     {{"SPRITE", "FILE", "An image whose alpha is density", Use::required},
      texture_output_option(),
      {"--light", "X,Y[,Z]", "Toward the light: +X is right, +Y down and +Z toward the viewer"},
      {"--six-way", "", "Instead, write six light maps, packed in FILE_positive and FILE_negative"},
      {"--separate", "", "With --six-way: write six grey images, FILE_right to FILE_front"},
      {"--transmittance", "", "With --light: write the share of the light left, as a grey image"},
      {"--distance", "SHARE",
       "How far to march, as a share of a frame's longer side; default 0.25"},
      {"--steps", "N", "Samples along the march; default 32"},
      {"--density", "N", "How much light an alpha of 1 takes over the march; default 2"},
      {"--flipbook", "COLUMNS,ROWS", "Light each of these frames alone"},
      {"--color", "R,G,B", "Of the light, linear; default 1"},
      {"--ambient", "R,G,B", "Light that reaches every texel; default 0"},
      {"--view", "X,Y[,Z]", "The way the camera looks; default 0,0,-1"},
      {"--backlight", "N", "Extra glow when looking straight at the light; default 2"},
      {"--backlight-sharpness", "N", "How narrow that glow is; default 4"},
      {"--linear", "", "The colours of both files are linear, not sRGB; an EXR's always are"},
      bits_option()},
     [](const Arguments& arguments) { return run_naming_options(run, arguments); }});

}  // namespace
}  // namespace strew::cli::bake_light_command
