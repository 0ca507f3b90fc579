// strew bake brush: a direction brush, from a shape or from a normal map.

#include <algorithm>

#include "strew/bake/brush.hpp"
#include "strew/io/overwriting.hpp"
#include "texture_options.hpp"

namespace strew::cli::bake_brush_command {
namespace {

constexpr std::uint64_t kLargestBrush = 8192;

Image painted_brush(const Arguments& arguments) {
  for (const char* option : {"--shape", "--radius", "--hardness"}) {
    if (arguments.has(option)) {
      throw Error(ErrorKind::usage, option, "a normal map holds its own shape",
                  "leave out either this or --from-normal-map");
    }
  }
  const std::size_t green =
      arguments.choice("--green", {"up", "down", "opengl", "directx"}).value_or(0);
  refuse_overwriting(arguments.path("--output"), {arguments.path("--from-normal-map")});
  const Image normal_map = read_image(arguments.path("--from-normal-map"));
  if (normal_map.channels < 3) {
    throw Error(ErrorKind::input, arguments.text("--from-normal-map"),
                "it is grey, so it is not a normal map",
                "give a tangent-space normal map, which is mostly light blue");
  }
  return bake::brush_from_normal_map(normal_map,
                                     green % 2 == 0 ? bake::Green::up : bake::Green::down);
}

int run(const Arguments& arguments) {
  const ImageOptions format = image_options_from(arguments);
  const Space space = Coordinates(arguments).space();
  bake::Brush brush;
  brush.shape = static_cast<bake::BrushShape>(
      arguments.choice("--shape", bake::brush_shape_names()).value_or(0));
  read_option(arguments, "--radius", brush.radius);
  read_option(arguments, "--hardness", brush.hardness);
  read_option(arguments, "--rotation", brush.rotation);
  read_option(arguments, "--strength", brush.strength);
  std::uint64_t size = 256;
  if (arguments.has("--from-normal-map")) {
    brush.image = std::make_shared<const Image>(painted_brush(arguments));
    size = std::max(brush.image->columns, brush.image->rows);
  } else if (arguments.has("--green")) {
    throw Error(ErrorKind::usage, "--green", "it describes a normal map, and there is none",
                "add --from-normal-map, or use --space for the output's own green");
  }
  size = arguments.whole("--size", 1, kLargestBrush).value_or(size);
  write_image(arguments.path("--output"),
              bake::brush_in(space, bake::draw_brush(brush, static_cast<int>(size))), format);
  return kDone;
}

const Registration kBakeBrush(
    {"bake brush",
     "Draw a direction brush for bending grass",
     {texture_output_option(),
      {"--shape", "NAME", "radial (default), inward, swirl, directional, ring or wake"},
      {"--size", "N", "Texels across; default 256, or the normal map's"},
      {"--radius", "SHARE", "Where opacity ends, as a share of the width; default 0.5"},
      {"--hardness", "N", "How quickly opacity rises from there; default 2.333"},
      {"--rotation", "DEGREES", "Turn the brush and its directions anticlockwise"},
      {"--strength", "N", "Multiply the directions: -1 to 1"},
      {"--from-normal-map", "FILE", "Take the shape from a tangent-space normal map"},
      {"--green", "WAY", "Where that map's green points: up or opengl (default); down or directx"},
      bits_option(),
      space_option()},
     [](const Arguments& arguments) { return run_naming_options(run, arguments); }});

}  // namespace
}  // namespace strew::cli::bake_brush_command
