// Wind, rigs and direction brushes, from file to file.

#include <fmt/core.h>

#include "c/boundary.hpp"
#include "io/file/files.hpp"
#include "strew/bake/brush.hpp"
#include "strew/io/models.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/plants.hpp"
#include "strew/io/rasters.hpp"

namespace strew::c {
namespace {

template <class Number>
Number or_default(Number given, Number fallback) {
  return given != 0 ? given : fallback;
}

int within(int number, int least, int most, std::string_view name) {
  if (number < least || number > most) {
    refuse(name, fmt::format("it is {}", number), fmt::format("give {} to {}", least, most));
  }
  return number;
}

struct PlantJob {
  PlantJob(const char* input_path, const char* output_path, const strew_plant_options* plant)
      : input(path_from(input_path, "input")), output(path_from(output_path, "output")) {
    const strew_plant_options given = sized(plant, "plant");
    options.plant.wood = texts_from(given.wood, given.wood_count, "wood");
    options.plant.leaves = texts_from(given.leaves, given.leaves_count, "leaves");
    options.finest = given.finest != nullptr ? path_from(given.finest, "finest") : Path();
    options.allow_outside_files = given.allow_outside_files != 0;
    unit_scale = or_default(finite_number(given.unit_scale, "unit_scale"), 1.0);
    if (unit_scale < 0) {
      refuse("unit_scale", "it is negative", "give the metres in one of the model's units");
    }
    refuse_overwriting(output, model_files(input));
    refuse_overwriting(output, model_files(options.finest));
  }

  Path input, output;
  PlantFileOptions options;
  double unit_scale = 1;
};

WindFileOptions wind_from(const strew_wind_options& given) {
  WindFileOptions wind{bake::wind_preset(given.preset != nullptr ? given.preset : "strew")};
  bake::WindLayout& layout = wind.layout;
  layout.into =
      static_cast<bake::WindColors>(choice_of(given.into, {"color1", "color0", "uv"}, "into"));
  layout.uv = within(optional_of(given.uv).value_or(layout.uv), 0, 16, "uv");
  layout.force = given.force != 0;
  layout.pivot_uvs = given.pivot_count == 0;
  for (const std::string& name : texts_from(given.pivots, given.pivot_count, "pivots")) {
    const std::size_t form = choice_of(name.c_str(), {"uv", "color", "painter", "none"}, "pivots");
    layout.pivot_uvs = layout.pivot_uvs || form == 0;
    layout.pivot_colors = layout.pivot_colors || form == 1;
    layout.pivot_painter = layout.pivot_painter || form == 2;
  }
  wind.pivots_in_model_space = choice_of(given.pivot_space, {"mesh", "model"}, "pivot_space") == 1;
  return wind;
}

SampleType sample_type_for(const Path& output, int bits) {
  const bool exr = extension_of(output) == ".exr";
  if (bits == 16) {
    return exr ? SampleType::f16 : SampleType::u16;
  }
  if (bits != 0 && bits != (exr ? 32 : 8)) {
    refuse("bits", fmt::format("it is {}", bits), "give 8 or 16 for PNG, and 32 or 16 for EXR");
  }
  return exr ? SampleType::f32 : SampleType::u8;
}

}  // namespace
}  // namespace strew::c

using namespace strew;
using namespace strew::c;

strew_error* strew_bake_wind(const char* input, const char* output,
                             const strew_plant_options* plant, const strew_wind_options* options,
                             const strew_control* control) {
  return guarded([&] {
    const Caller caller(control);
    PlantJob job(input, output, plant);
    const strew_wind_options given = sized(options, "options");
    WindFileOptions wind = wind_from(given);
    wind.unit_scale = job.unit_scale;
    job.options.plant.occlusion = given.occlusion != 0;
    Warnings warnings;
    bake_wind_file(job.input, job.output, job.options, wind, warnings);
    caller.warn(warnings);
  });
}

strew_error* strew_bake_rig(const char* input, const char* output, const strew_plant_options* plant,
                            const strew_rig_options* options, const strew_control* control) {
  return guarded([&] {
    const Caller caller(control);
    const PlantJob job(input, output, plant);
    const strew_rig_options given = sized(options, "options");
    bake::RigOptions rig{.unit_scale = job.unit_scale};
    rig.max_bones = within(or_default(given.max_bones, rig.max_bones), 2, 65535, "max_bones");
    rig.max_chain = within(or_default(given.max_chain, rig.max_chain), 1, 64, "max_chain");
    rig.frequency = or_default(finite_number(given.frequency, "frequency"), rig.frequency);
    rig.damping_ratio = finite_number(optional_of(given.damping_ratio).value_or(rig.damping_ratio),
                                      "damping_ratio");
    Warnings warnings;
    bake_rig_file(job.input, job.output, job.options, rig, warnings);
    caller.warn(warnings);
  });
}

strew_error* strew_bake_brush(const char* output, const strew_brush_options* options) {
  return guarded([&] {
    const Path path = path_from(output, "output");
    const strew_brush_options given = sized(options, "options");
    bake::Brush brush;
    brush.shape =
        static_cast<bake::BrushShape>(choice_of(given.shape, bake::brush_shape_names(), "shape"));
    brush.radius = or_default(given.radius, brush.radius);
    brush.hardness = or_default(given.hardness, brush.hardness);
    brush.rotation = given.rotation;
    brush.strength = optional_of(given.strength).value_or(brush.strength);
    const Space space = space_from(given.space);
    const int texels = within(or_default(given.brush_size, 256), 1, 8192, "brush_size");
    const ImageOptions format{sample_type_for(path, given.bits)};
    write_image(path, bake::brush_in(space, bake::draw_brush(brush, texels)), format);
  });
}
