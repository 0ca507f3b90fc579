// One version of a live world, as the page reads it. bindings/viewer/server.js gives the formats.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "commands/handler.hpp"
#include "commands/live/watched_recipe.hpp"
#include "io/viewer/page.hpp"
#include "strew/runtime.hpp"

namespace strew::live {

/// What is shown, and how.
struct ViewChoices {
  ViewerOptions page;  ///< Its terrain and surfaces are left to the recipe.
  std::optional<Region> region;
  std::vector<std::string> layers;  ///< Those that are written, when empty.
  command::Axes axes;
  bool edit = false;
};

/// Files that are made when they are asked for, and never written.
class MemoryFiles final : public viewer::PageFiles {
 public:
  explicit MemoryFiles(std::string prefix = "") : prefix_(std::move(prefix)) {}

  std::string put(const std::string& name, const Make& make) override {
    return files_.insert_or_assign(prefix_ + name, make).first->first;
  }
  [[nodiscard]] std::optional<std::string> get(const std::string& name) const {
    const auto found = files_.find(name);
    return found == files_.end() ? std::nullopt : std::optional(found->second());
  }

 private:
  std::string prefix_;
  std::map<std::string, Make> files_;
};

/// scene.json and the files that it lists.
struct Manifest {
  /// Costly to make, and kept while its key is the same. Its files have the key in their names.
  struct Part {
    std::uint64_t key = 0;
    Json json;
    std::shared_ptr<MemoryFiles> files;
    Warnings warnings;
  };

  /// `earlier` may be null.
  Manifest(const Scene& scene, const WatchedRecipe& recipe, const ViewChoices& choices,
           const Manifest* earlier);

  Part scenery, layers;
  Region region;
  std::string text;
  std::string tag;  ///< Changes with the text.
};

/// Never changes, and threads can share it.
class Snapshot {
 public:
  Snapshot(Scene scene, std::shared_ptr<const Manifest> manifest)
      : scene_(std::move(scene)), manifest_(std::move(manifest)) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const std::shared_ptr<const Manifest>& manifest() const { return manifest_; }

  /// A .strew file of that layer alone, placed now. Nothing if there is no such layer.
  [[nodiscard]] std::optional<std::string> cell(const std::string& layer, const Region& area) const;

  /// Rectangles that together cover what is locked in any layer.
  [[nodiscard]] std::vector<Region> locks() const;

 private:
  Scene scene_;
  std::shared_ptr<const Manifest> manifest_;
  mutable std::once_flag started_;
  mutable std::optional<Runtime> runtime_;
};

}  // namespace strew::live
