// Recipes, rasters from memory, and scenes.

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "c/boundary.hpp"

namespace strew::c {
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
  return folder.empty() ? std::filesystem::current_path() : std::filesystem::absolute(folder);
}

}  // namespace

Recipe load(const strew_recipe& recipe, const Caller& caller, std::vector<Path>& inputs) {
  Recipe loaded = recipe.settings;
  Warnings warnings;
  load_recipe_files(loaded, recipe.folder, recipe.options, warnings);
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
                            .own_file = {std::filesystem::absolute(file)}};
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
