// What the C API's recipes, scenes and layouts hold.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "c/boundary.hpp"
#include "strew/io/recipes.hpp"

struct strew_recipe {
  static constexpr auto kKind = strew::c::Kind::recipe;
  strew::c::Kind kind = kKind;
  strew::Recipe settings;
  strew::c::Path folder;  ///< Absolute, since a host may change its current folder.
  std::vector<strew::c::Path> own_file;
  strew::LoadOptions options;
};

struct strew_scene {
  static constexpr auto kKind = strew::c::Kind::scene;
  strew::c::Kind kind = kKind;
  strew::Scene scene;
  std::vector<strew::c::Path> inputs;  ///< Which no output may replace.
};

struct strew_layout {
  explicit strew_layout(strew::Layout made, std::optional<strew_scene> made_from = {});

  static constexpr auto kKind = strew::c::Kind::layout;
  strew::c::Kind kind = kKind;
  strew::Layout layout;
  std::optional<strew_scene> source;
  std::vector<const char*> attribute_names;

  mutable std::mutex mutex;  ///< Guards what follows, which is made on first use.
  mutable std::string json;
  mutable std::map<std::pair<strew_column, strew::Space>, strew::RawBuffer> columns;
};

namespace strew::c {

/// The recipe with its files loaded. `inputs` is given their paths.
Recipe load(const strew_recipe& recipe, const Caller& caller, std::vector<Path>& inputs);

}  // namespace strew::c
