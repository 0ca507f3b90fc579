// What the commands that read a recipe or a bare heightmap share, and what they lend each other.
#pragma once

#include "commands/handler.hpp"
#include "strew/io.hpp"

namespace strew::command {

/// Has the flags that stand in for a recipe's terrain keys.
class HeightmapHandler : public Handler {
 protected:
  /// With --space.
  void declare_heightmap(OptionList& visit);

  /// The settings that the flags give for the heightmap at `path`, which is not opened.
  [[nodiscard]] Terrain terrain_at(const Path& path) const;
  /// Throws a usage error if any of the flags was given, since `what` is no heightmap.
  void refuse_heightmap_flags(const std::string& what) const;
  /// The starting recipe for a heightmap. Warns of what was guessed.
  [[nodiscard]] Starter starter_for(const Path& path, const StarterOptions& options) const;

 private:
  Terrain terrain_;
  Names terrain_keys_;
  std::string heightmap_flag_;  // One that was given.
};

/// Runs a recipe, a bare heightmap's default recipe, or the host's scene.
class RecipeHandler : public HeightmapHandler {
 public:
  [[nodiscard]] bool takes_scene() const override { return true; }

 protected:
  /// Declares RECIPE, then the command's own options, then those that say how to load it.
  void declare(OptionList& visit) override;
  virtual void declare_own(OptionList& /*visit*/) {}
  void declare_loading(OptionList& visit);
  void declare_region(OptionList& visit);

  /// With its files loaded. Not for a host's scene.
  [[nodiscard]] Recipe load_recipe_or_heightmap() const;
  /// Plans a recipe, and passes on its warnings.
  [[nodiscard]] Scene plan(Recipe recipe) const;
  /// The host's scene, or else the recipe loaded and planned, with any seed that `world` keeps.
  [[nodiscard]] Scene load_scene(const Path& world = {}) const;
  /// RECIPE and the files that it names, whether or not they exist. It loads none of them.
  [[nodiscard]] std::vector<Path> inputs() const;
  /// In Strew's space.
  [[nodiscard]] std::optional<Region> region() const { return axes_.region(region_); }

  Path recipe_;
  std::optional<std::uint64_t> seed_;
  std::optional<Region> region_;
};

/// Throws a usage error for a name such as "builtin:pine", which only a recipe can use.
void refuse_builtin(const Path& model);

/// Throws a usage error unless `path` ends in .png. `what` is such as "a preview".
void require_png(const Path& path, std::string_view what);

/// Makes `sink`, which writes `path`, refuse at once a run that cannot fit a GLB, and not after
/// writing 4 GiB of it. The scene and the options must outlive the result.
std::unique_ptr<Sink> guard_glb_size(std::unique_ptr<Sink> sink, const Path& path,
                                     const Scene& scene, const ScatterOptions& options);

/// What build, merge and inspect say of a world.
Json world_json(const World& world, const Axes& axes);
std::string world_text(const World& world, const Axes& axes);

/// The asset that `text` means in a layer: one of its own, a stand-in, or the model at `mesh`,
/// which is relative to `folder`.
Asset replacement_asset(const Scene& scene, const std::string& layer, const std::string& text,
                        const std::string& mesh, const Path& folder, const LoadOptions& options,
                        Warnings& warnings);

}  // namespace strew::command
