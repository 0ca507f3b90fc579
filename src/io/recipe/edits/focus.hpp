// Loads a recipe for work in one region, without the locked instances that cannot bear on it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "io/recipe/edits/long_lines.hpp"
#include "strew/io.hpp"

namespace strew {

/// Hears of slow work before it starts. It may be empty.
using Herald = std::function<void(const Message&)>;

/// How far a lock's instances bear is known only once the recipe is planned. So call `load`, and
/// then plan until `widen` returns false. That scene is the whole log's, inside the region.
class FocusedLoader {
 public:
  /// With no region it loads everything.
  FocusedLoader(const std::optional<Region>& region, std::filesystem::path folder,
                const LoadOptions& options);

  /// As load_recipe_files.
  void load(Recipe& recipe, Warnings& warnings, const Herald& herald = {});

  [[nodiscard]] bool left_out() const { return filter_ && filter_->left_out; }

  /// Gives `recipe` more of its log, if `scene`, which was made from it, needs that.
  bool widen(const Scene& scene, Recipe& recipe);

 private:
  std::optional<Region> region_;
  std::filesystem::path folder_;
  LoadOptions options_;
  double margin_ = 128;  // Metres.
  std::optional<RecordFilter> filter_;
};

void load_recipe_files(Recipe& recipe, const std::filesystem::path& folder,
                       const LoadOptions& options, Warnings& warnings, const Herald& herald);

/// As load_edits. `filter` may be null.
void load_filtered_edits(Recipe& recipe, const std::filesystem::path& folder,
                         const LoadOptions& options, RecordFilter* filter, Warnings& warnings);

}  // namespace strew
