// From a recipe to a layout, in C.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/parallel.hpp"
#include "c/boundary.hpp"
#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/file/platform.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"
#include "strew/io.hpp"

namespace strew::c {
// Recipes, rasters from memory, and scenes.
namespace {

// Through memcpy, since the caller's samples need not be aligned.
template <class Given, class Kept = Given>
SharedRaster copy_samples(const strew_raster& raster, std::string_view name) {
  const auto columns = static_cast<std::size_t>(raster.columns);
  const auto rows = static_cast<std::size_t>(raster.rows);
  const std::uint64_t row = std::uint64_t{columns} * sizeof(Given);
  const std::uint64_t step = raster.row_bytes != 0 ? raster.row_bytes : row;
  if (step < row || raster.bytes < row || (raster.bytes - row) / step < rows - 1) {
    refuse(name,
           fmt::format("{} bytes do not hold {} rows of {} bytes that start {} bytes apart",
                       raster.bytes, rows, row, step),
           "check `bytes`, `type`, `columns`, `rows` and `row_bytes`");
  }
  std::vector<Kept> samples(columns * rows);
  for (std::size_t z = 0; z < rows; ++z) {
    const char* from = static_cast<const char*>(raster.samples) + z * step;
    for (std::size_t x = 0; x < columns; ++x) {
      Given sample;
      std::memcpy(&sample, from + x * sizeof(Given), sizeof(Given));
      if constexpr (!std::is_same_v<Given, Kept>) {
        const bool fits = std::abs(sample) <= std::numeric_limits<Kept>::max();
        sample = fits ? sample : std::numeric_limits<Given>::quiet_NaN();
      }
      samples[z * columns + x] = static_cast<Kept>(sample);
    }
  }
  return make_raster(std::move(samples), raster.columns, raster.rows);
}

SharedRaster raster_from(const strew_raster* given, std::string_view name) {
  constexpr int kLongestSide = 1 << 20;
  const strew_raster raster = sized(&required(given, name), name);
  required(static_cast<const char*>(raster.samples), "samples");
  if (std::min(raster.columns, raster.rows) < 1 ||
      std::max(raster.columns, raster.rows) > kLongestSide) {
    refuse(name, fmt::format("it has {} columns and {} rows", raster.columns, raster.rows),
           fmt::format("give from 1 to {} of each", kLongestSide));
  }
  switch (raster.type) {
    case STREW_U8:
      return copy_samples<std::uint8_t>(raster, name);
    case STREW_U16:
      return copy_samples<std::uint16_t>(raster, name);
    case STREW_F32:
      return copy_samples<float>(raster, name);
    case STREW_F64:
      return copy_samples<double, float>(raster, name);
    default:
      refuse(name, fmt::format("samples cannot be of type {}", raster.type),
             "use STREW_U8, STREW_U16, STREW_F32 or STREW_F64");
  }
}

// Keys that act as a file is read would otherwise be ignored in silence.
void refuse_file_keys(std::string_view place,
                      std::initializer_list<std::pair<std::string_view, bool>> keys) {
  for (const auto& [key, is_set] : keys) {
    if (is_set) {
      refuse(place, fmt::format("\"{}\" acts on a file, and not on samples from memory", key),
             "take it out of the recipe, and hand in the samples as they should be");
    }
  }
}

Path absolute_folder(const Path& folder) {
  return folder.empty() ? std::filesystem::current_path() : platform::absolute(folder);
}

}  // namespace

Recipe load(const strew_recipe& recipe, const Caller& caller, std::vector<Path>& inputs) {
  Recipe loaded = recipe.settings;
  Warnings warnings;
  with_control({.threads = caller.control().threads}, [&](std::atomic<double>& /*share*/) {
    load_recipe_files(loaded, recipe.folder, recipe.options, warnings);
  });
  caller.warn(warnings);
  inputs = recipe_files(loaded, recipe.folder);
  inputs.insert(inputs.end(), recipe.own_file.begin(), recipe.own_file.end());
  return loaded;
}

}  // namespace strew::c

using namespace strew;
using namespace strew::c;

strew_error* strew_recipe_read(const char* path, strew_recipe** recipe) {
  return created(recipe, "recipe", [&] {
    const Path file = path_from(path, "path");
    return new strew_recipe{.settings = read_recipe(file),
                            .folder = absolute_folder(file.parent_path()),
                            .own_file = {platform::absolute(file)}};
  });
}

strew_error* strew_recipe_parse(const char* text, const char* folder, strew_recipe** recipe) {
  return created(recipe, "recipe", [&] {
    const Path home =
        absolute_folder(text_or_empty(folder).empty() ? Path() : path_from(folder, "folder"));
    return new strew_recipe{.settings = parse_recipe(text_from(text, "text"), "recipe", home),
                            .folder = home};
  });
}

void strew_recipe_free(strew_recipe* recipe) { free_handle(recipe); }

strew_error* strew_recipe_set_seed(strew_recipe* recipe, uint64_t seed) {
  return guarded([&] {
    Recipe& settings = handle(recipe, "recipe").settings;
    settings.seed = seed;
    settings.origin.seed_is_chosen = true;
  });
}

strew_error* strew_recipe_allow_outside_files(strew_recipe* recipe, int32_t allow) {
  return guarded([&] { handle(recipe, "recipe").options.allow_outside_files = allow != 0; });
}

strew_error* strew_recipe_set_heights(strew_recipe* recipe, const strew_raster* heights) {
  return guarded([&] {
    Terrain& terrain = handle(recipe, "recipe").settings.terrain;
    const HeightmapFile& file = terrain.file;
    refuse_file_keys("terrain", {{"unreal", file.unreal.has_value()},
                                 {"unity", file.unity.has_value()},
                                 {"terrain3d", file.terrain3d.has_value()},
                                 {"holes", file.holes.has_value()},
                                 {"smooth", file.smooth > 0},
                                 {"zoom", file.zoom.has_value()},
                                 {"height_units", file.height_units.has_value()},
                                 {"no_data", file.storage.no_data.has_value()},
                                 {"flip_rows", file.storage.flip_rows}});
    terrain.heights = raster_from(heights, "heights");
  });
}

strew_error* strew_recipe_set_mask(strew_recipe* recipe, const char* name,
                                   const strew_raster* weights) {
  return guarded([&] {
    std::map<std::string, Mask>& masks = handle(recipe, "recipe").settings.masks;
    const std::string key = text_from(name, "name");
    const auto found = masks.find(key);
    if (found == masks.end()) {
      refuse("masks", fmt::format("the recipe has no mask \"{}\"", key),
             fmt::format(R"(add "{}": {{}} to its "masks")", key));
    }
    const MaskFile& file = found->second.file;
    refuse_file_keys("masks." + key, {{"classes", !file.classes.empty()},
                                      {"value_range", file.value_range.has_value()},
                                      {"no_data", file.storage.no_data.has_value()},
                                      {"flip_rows", file.storage.flip_rows}});
    found->second.weights = raster_from(weights, "masks." + key);
  });
}

strew_error* strew_scene_create(const strew_recipe* recipe, const strew_control* control,
                                strew_scene** scene) {
  return created(scene, "scene", [&] {
    const Caller caller(control);
    std::vector<Path> inputs;
    const Scene made(load(handle(recipe, "recipe"), caller, inputs), caller.control());
    caller.warn(made.warnings());
    return new strew_scene{.scene = made, .inputs = std::move(inputs)};
  });
}

void strew_scene_free(strew_scene* scene) { free_handle(scene); }

strew_error* strew_scene_region(const strew_scene* scene, strew_region* region) {
  return guarded([&] {
    const auto [x0, z0, x1, z1] = handle(scene, "scene").scene.info().region;
    required(region, "region") = {x0, z0, x1, z1};
  });
}

strew_error* strew_scene_height_at(const strew_scene* scene, double x, double z, double* height) {
  return guarded([&] {
    const auto ground =
        handle(scene, "scene").scene.ground_at({finite_number(x, "x"), finite_number(z, "z")});
    required(height, "height") = ground ? ground->height : std::numeric_limits<double>::quiet_NaN();
  });
}

// Scattering, layouts and worlds as files, and a layout's columns and clusters in any space.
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

class ColumnSource {
 public:
  ColumnSource(const strew_layout& held, strew_column column, Space space)
      : held_(held),
        all_(held.layout.instances),
        column_(column),
        space_(space == Space::godot ? Space::gltf : space) {}

  [[nodiscard]] strew_array array() const {
    const bool own = space_ == Space::gltf;
    const auto position = [&](const Cluster& cluster, std::size_t i) {
      const Point sum = cluster.origin + to_point(all_.positions[i]);
      return own ? sum : position_in(space_, sum);
    };
    const auto offset = [&](std::size_t i) {
      return position_in(space_, to_point(all_.positions[i]));
    };
    const auto rotation = [&](const Cluster&, std::size_t i) {
      return rotation_in(space_, all_.rotations[i]);
    };
    const auto scale = [&](const Cluster&, std::size_t i) {
      return scale_in(space_, all_.scales[i]);
    };
    switch (column_) {
      case STREW_POSITIONS:
        return of(computed(position), 3, STREW_F64);
      case STREW_OFFSETS:
        return of(own ? all_.positions.data()
                      : computed([&](const Cluster&, std::size_t i) { return to_vec3(offset(i)); }),
                  3, STREW_F32);
      case STREW_ROTATIONS:
        return of(own ? all_.rotations.data() : computed(rotation), 4, STREW_F32);
      case STREW_SCALES:
        return of(own ? all_.scales.data() : computed(scale), 3, STREW_F32);
      case STREW_MATRICES:
        return of(computed([&](const Cluster& at, std::size_t i) {
                    return instance_matrix(position(at, i), rotation(at, i), scale(at, i));
                  }),
                  16, STREW_F64);
      case STREW_OFFSET_MATRICES:
        return of(computed([&](const Cluster& at, std::size_t i) {
                    const auto exact = instance_matrix(offset(i), rotation(at, i), scale(at, i));
                    std::array<float, 16> matrix{};
                    std::copy(exact.begin(), exact.end(), matrix.begin());
                    return matrix;
                  }),
                  16, STREW_F32);
      case STREW_IDS:
        return of(all_.ids.data(), 1, STREW_U64);
      case STREW_KEYS:
        return of(all_.keys.data(), 1, STREW_F32);
      case STREW_LAYERS:
        return of(computed([](const Cluster& at, std::size_t) { return at.layer; }), 1, STREW_U32);
      case STREW_ASSETS:
        return of(computed([](const Cluster& at, std::size_t) { return at.asset; }), 1, STREW_U32);
      default:
        refuse("column", fmt::format("there is no column {}", column_),
               "use a constant such as STREW_POSITIONS");
    }
  }

 private:
  [[nodiscard]] strew_array of(const void* data, int components, strew_type type) const {
    return {sizeof(strew_array), data, all_.ids.size(), components, type};
  }

  template <class Make, class Row = std::invoke_result_t<Make, const Cluster&, std::size_t>>
  [[nodiscard]] const Row* computed(const Make& make) const {
    const std::lock_guard lock(held_.mutex);
    RawBuffer& kept = held_.columns[{column_, space_}];
    if (kept.bytes() == nullptr) {
      Buffer<Row> buffer;
      Row* rows = buffer.reserve(all_.ids.size());
      // Most of the cost is in touching new pages, so a small layout is not worth a thread.
      const Control threads{.threads = all_.ids.size() <= (1U << 17U) ? 1 : 0};
      parallel_for(all_.clusters.size(), threads, [&](std::size_t index, std::size_t /*worker*/) {
        const Cluster& cluster = all_.clusters[index];
        for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
          rows[i] = make(cluster, i);
        }
      });
      kept.swap(buffer);
    }
    return static_cast<const Row*>(kept.bytes());
  }

  const strew_layout& held_;
  const Instances& all_;
  strew_column column_;
  Space space_;
};

strew_cluster cluster_in(Space space, const Cluster& cluster, const LayoutInfo& info) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const LayerInfo& layer = info.layers[cluster.layer];
  const AssetInfo& asset = layer.assets[cluster.asset];
  const Point origin = position_in(space, cluster.origin);
  const Point a = position_in(space, to_point(cluster.bounds.min));
  const Point b = position_in(space, to_point(cluster.bounds.max));
  const double metre = units_per_metre(space);
  const Range cull = asset.cull.value_or(Range{kNever, kNever});
  return {.first = cluster.first,
          .count = cluster.count,
          .layer = cluster.layer,
          .asset = cluster.asset,
          .layer_name = layer.name.c_str(),
          .asset_name = asset.name.c_str(),
          .mesh = asset.mesh.c_str(),
          .origin = {origin.x, origin.y, origin.z},
          .min = {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)},
          .max = {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)},
          .cull = {cull.min * metre, cull.max * metre}};
}

}  // namespace
}  // namespace strew::c

strew_layout::strew_layout(Layout made, std::optional<strew_scene> made_from)
    : layout(std::move(made)), source(std::move(made_from)) {
  layout.instances.attributes.resize(layout.info.attributes.size());
  for (const AttributeInfo& attribute : layout.info.attributes) {
    attribute_names.push_back(attribute.name.c_str());
  }
}

strew_error* strew_scatter(const strew_scene* scene, const strew_scatter_options* options,
                           const strew_control* control, strew_layout** layout) {
  return created(layout, "layout", [&] {
    const strew_scene& source = handle(scene, "scene");
    const Caller caller(control);
    ScatterOptions wanted = scatter_options_from(options);
    wanted.control = caller.control();
    Report report;
    Layout made = scatter(source.scene, wanted, &report);
    caller.warn(report.warnings);
    return new strew_layout(std::move(made), source);
  });
}

strew_error* strew_layout_read(const char* path, const strew_control* control,
                               strew_layout** layout) {
  return created(layout, "layout", [&] {
    const Path input = path_from(path, "path");
    const Caller caller(control);
    Warnings warnings;
    Layout read = is_world(input) ? read_whole_world(input, caller.control(), warnings)
                                  : read_layout(input, warnings);
    caller.warn(warnings);
    return new strew_layout(std::move(read));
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
    const auto sink = command::guard_glb_size(open_output(path, writing, &source),
                                              path_from(path, "path"), source.scene, wanted);
    const Report report = scatter(source.scene, *sink, wanted);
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
    sized(report, "report");  // Checked before the work.
    BuildOptions wanted{.ignore_cache = given.ignore_cache != 0, .control = caller.control()};
    if (given.cell_size != 0) {
      wanted.cell_size = given.cell_size;
    }
    if (given.format != nullptr) {
      wanted.format = given.format;
    }
    check_build_options(wanted);
    const BuildReport built =
        build_world(handle(scene, "scene").scene, path_from(folder, "folder"), wanted);
    caller.warn(built.warnings);
    std::uint64_t instances = 0;
    for (const WorldCell& cell : built.world.cells) {
      instances += cell.instances;
    }
    if (report != nullptr) {
      give(report, "report",
           {0, instances, built.world.cells.size(), built.cells_covered, built.cells_computed,
            built.files_written, built.files_removed});
    }
  });
}

strew_error* strew_layout_info(const strew_layout* layout, strew_info* info) {
  return guarded([&] {
    const strew_layout& held = handle(layout, "layout");
    const std::lock_guard lock(held.mutex);
    if (held.json.empty()) {
      held.json = json_text(layout_info_json(held.layout.info));
    }
    give(info, "info",
         {.instances = held.layout.instances.ids.size(),
          .clusters = held.layout.instances.clusters.size(),
          .attributes = held.attribute_names.data(),
          .attribute_count = held.attribute_names.size(),
          .json = held.json.c_str()});
  });
}

strew_error* strew_layout_cluster(const strew_layout* layout, size_t index, strew_space space,
                                  strew_cluster* cluster) {
  return guarded([&] {
    const Layout& whole = handle(layout, "layout").layout;
    const std::vector<Cluster>& clusters = whole.instances.clusters;
    if (index >= clusters.size()) {
      refuse("index", fmt::format("there is no cluster {}", index),
             fmt::format("give an index under {}", clusters.size()));
    }
    give(cluster, "cluster", cluster_in(space_from(space), clusters[index], whole.info));
  });
}

strew_error* strew_layout_column(const strew_layout* layout, strew_column column, strew_space space,
                                 strew_array* array) {
  return guarded([&] {
    give(array, "array", ColumnSource(handle(layout, "layout"), column, space_from(space)).array());
  });
}

strew_error* strew_layout_attribute(const strew_layout* layout, const char* name,
                                    strew_array* array) {
  return guarded([&] {
    const Layout& whole = handle(layout, "layout").layout;
    const std::string wanted = text_from(name, "name");
    for (std::size_t i = 0; i < whole.info.attributes.size(); ++i) {
      if (whole.info.attributes[i].name == wanted) {
        give(array, "array",
             {.data = whole.instances.attributes[i].data(),
              .count = whole.instances.ids.size(),
              .components = whole.info.attributes[i].components,
              .type = STREW_F32});
        return;
      }
    }
    refuse("name", fmt::format("the layout has no attribute \"{}\"", wanted),
           "use one that strew_layout_info lists");
  });
}
