// Scattering, and layouts and worlds as files.

#include "strew/io/layouts.hpp"

#include "c/handles.hpp"
#include "strew/io/overwriting.hpp"
#include "strew/io/worlds.hpp"

namespace strew::c {
namespace {

// `source` is null for a layout that came from a file.
std::unique_ptr<Sink> open_output(const char* path, const strew_write_options* given,
                                  const strew_scene* source) {
  const Path output = path_from(path, "path");
  const strew_write_options options = sized(given, "write options");
  WriteOptions writing{
      .ids = options.ids != 0, .nodes = options.nodes != 0, .space = space_from(options.space)};
  if (options.terrain != 0) {
    if (source == nullptr) {
      refuse("terrain", "a layout that was read from a file has no ground", "leave it out");
    }
    const Recipe& recipe = source->scene.recipe();
    if (recipe.terrain.heights) {
      writing.terrain = recipe.terrain;
    }
    writing.surfaces = recipe.surfaces;
  }
  if (source != nullptr) {
    refuse_overwriting(output, source->inputs);
  }
  return open_layout(output, writing);
}

Layout read_whole_world(const Path& path, const Control& control, Warnings& warnings) {
  World world = read_world(path);
  load_world_models(world, warnings);
  Layout layout{.info = world.info};
  for (std::size_t i = 0; i < world.cells.size(); ++i) {
    append(layout.instances, read_cell(world, world.cells[i], warnings));
    const double share = static_cast<double>(i + 1) / static_cast<double>(world.cells.size());
    if (control.progress && !control.progress(share)) {
      throw Error(ErrorKind::cancelled, "", "reading the world was cancelled", "");
    }
  }
  return layout;
}

}  // namespace
}  // namespace strew::c

using namespace strew;
using namespace strew::c;

strew_layout::strew_layout(Layout made, std::optional<strew_scene> made_from)
    : layout(std::move(made)), source(std::move(made_from)) {
  layout.instances.attributes.resize(layout.info.attributes.size());
  for (const AttributeInfo& attribute : layout.info.attributes) {
    attribute_names.push_back(attribute.name.c_str());
  }
}

strew_error* strew_scatter(const strew_scene* scene, const strew_scatter_options* options,
                           const strew_control* control, strew_layout** layout) {
  return guarded([&] {
    strew_layout*& result = cleared(layout, "layout");
    const strew_scene& source = handle(scene, "scene");
    const Caller caller(control);
    ScatterOptions wanted = scatter_options_from(options);
    wanted.control = caller.control();
    Report report;
    Layout made = scatter(source.scene, wanted, &report);
    caller.warn(report.warnings);
    result = new strew_layout(std::move(made), source);
  });
}

strew_error* strew_layout_read(const char* path, const strew_control* control,
                               strew_layout** layout) {
  return guarded([&] {
    strew_layout*& result = cleared(layout, "layout");
    const Path input = path_from(path, "path");
    const Caller caller(control);
    Warnings warnings;
    Layout read = is_world(input) ? read_whole_world(input, caller.control(), warnings)
                                  : read_layout(input, warnings);
    caller.warn(warnings);
    result = new strew_layout(std::move(read));
  });
}

void strew_layout_free(strew_layout* layout) { free_handle(layout); }

strew_error* strew_layout_write(const strew_layout* layout, const char* path,
                                const strew_write_options* options) {
  return guarded([&] {
    const strew_layout& held = handle(layout, "layout");
    replay(held.layout, *open_output(path, options, held.source ? &*held.source : nullptr));
  });
}

strew_error* strew_scatter_to_file(const strew_scene* scene, const char* path,
                                   const strew_scatter_options* options,
                                   const strew_write_options* writing, const strew_control* control,
                                   uint64_t* instances) {
  return guarded([&] {
    const strew_scene& source = handle(scene, "scene");
    const Caller caller(control);
    ScatterOptions wanted = scatter_options_from(options);
    wanted.control = caller.control();
    const Report report = scatter(source.scene, *open_output(path, writing, &source), wanted);
    caller.warn(report.warnings);
    if (instances != nullptr) {
      *instances = 0;
      for (const LayerReport& layer : report.layers) {
        *instances += layer.instances;
      }
    }
  });
}

strew_error* strew_build_world(const strew_scene* scene, const char* folder,
                               const strew_build_options* options, const strew_control* control,
                               strew_build_report* report) {
  return guarded([&] {
    const Caller caller(control);
    const strew_build_options given = sized(options, "options");
    strew_build_report unwanted{sizeof(strew_build_report)};
    strew_build_report& result = sized_result(report != nullptr ? report : &unwanted, "report");
    BuildOptions wanted{.ignore_cache = given.ignore_cache != 0, .control = caller.control()};
    wanted.cell_size = given.cell_size != 0 ? given.cell_size : wanted.cell_size;
    wanted.format = given.format != nullptr ? given.format : wanted.format;
    check_build_options(wanted);
    const BuildReport built =
        build_world(handle(scene, "scene").scene, path_from(folder, "folder"), wanted);
    caller.warn(built.warnings);
    result = {result.size,
              0,
              built.world.cells.size(),
              built.cells_covered,
              built.cells_computed,
              built.files_written,
              built.files_removed};
    for (const WorldCell& cell : built.world.cells) {
      result.instances += cell.instances;
    }
  });
}
