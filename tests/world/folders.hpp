// Folders as plain bytes, to compare builds with no help from the code under test.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "strew/io.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {

using Files = std::map<std::string, std::string>;

/// Every file and folder outside .cache.
inline Files files_in(const std::filesystem::path& folder) {
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder).generic_string();
    if (!name.starts_with(".cache")) {
      files[name] = entry.is_directory() ? "a folder" : read_text(entry.path());
    }
  }
  return files;
}

inline testing::AssertionResult same_files(const Files& a, const Files& b) {
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const auto& [name, bytes] : *one) {
      if (!other->contains(name) || other->at(name) != bytes) {
        return testing::AssertionFailure() << name << " differs, or only one side has it";
      }
    }
  }
  return testing::AssertionSuccess();
}

inline Files clean_build(const Scene& scene, const BuildOptions& options) {
  const TempFolder folder;
  build_world(scene, folder.path(), options);
  return files_in(folder.path());
}

inline Layout layout_of(const World& world) {
  Layout layout{world.info};
  layout.instances.attributes.resize(world.info.attributes.size());
  Warnings warnings;
  for (const WorldCell& cell : world.cells) {
    append(layout.instances, read_cell(world, cell, warnings));
  }
  return layout;
}

/// 256 m of hills: rocks, trees that avoid them under the mask "wood" and outside the shape "road",
/// and reeds that grow only in the shape "pond".
inline Recipe woodland() {
  Recipe recipe{.terrain = hills(1, 257, 257)};
  recipe.masks["wood"] = {
      .weights = make_raster(std::vector<std::uint8_t>(std::size_t{129} * 129, 200), 129, 129)};
  recipe.shapes["road"] = {.box = Region{70, 140, 90, 146}};
  recipe.shapes["pond"] = {.circle = MapPoint{208, 48}, .radius = 9};
  recipe.layers = {
      {.name = "rocks", .assets = {spike("rock", 0.5F, 1)}, .density = 0.01},
      {.name = "trees",
       .assets = {spike("pine"), spike("birch", 0.2F, 3)},
       .density = 0.05,
       .spacing = 2,
       .mask = "wood",
       .exclude = {"road"},
       .avoid = {{"rocks", 0.5}}},
      {.name = "reeds", .assets = {spike("reed", 0.05F, 1)}, .density = 0.2, .include = {"pond"}}};
  return recipe;
}

}  // namespace strew::test
