// Writes a world's cells and the files that they share.

#include <set>
#include <utility>

#include "base/lists.hpp"
#include "io/gltf/layouts.hpp"
#include "math/vector.hpp"
#include "world/build.hpp"

namespace strew::world {
namespace {

class BothSinks final : public Sink {
 public:
  BothSinks(std::unique_ptr<Sink> first, std::unique_ptr<Sink> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    first_->begin(info, estimate);
    second_->begin(info, estimate);
  }
  void write(const Instances& batch) override {
    first_->write(batch);
    second_->write(batch);
  }
  void finish() override {
    first_->finish();
    second_->finish();
  }

 private:
  std::unique_ptr<Sink> first_, second_;
};

constexpr Bounds kBareBox{{-0.5F, 0, -0.5F}, {0.5F, 1, 0.5F}};

// Makes every model the same box, so that a cell changes only when its instances do.
class BareSink final : public Sink {
 public:
  explicit BareSink(std::unique_ptr<Sink> cell) : cell_(std::move(cell)) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    LayoutInfo bare = info;
    for (LayerInfo& layer : bare.layers) {
      for (AssetInfo& asset : layer.assets) {
        asset.model = nullptr;
        asset.bounds = kBareBox;
        asset.footprint = 0;
      }
    }
    cell_->begin(bare, estimate);
  }
  void write(const Instances& batch) override {
    Instances boxes = batch;
    for (Cluster& cluster : boxes.clusters) {
      cluster.bounds = gltf::bounds_around(batch, cluster, kBareBox);
    }
    cell_->write(boxes);
  }
  void finish() override { cell_->finish(); }

 private:
  std::unique_ptr<Sink> cell_;
};

}  // namespace

// After the first asset that has each, and not by content: a changed texture or model then keeps
// its name, and the cells that refer to it stay as they are.
void Writers::name_shared_files() {
  const SceneFormat* scenes = scene_format(world_.format);
  for (const LayerInfo& layer : world_.info.layers) {
    for (const AssetInfo& asset : layer.assets) {
      // A writer asks for all its assets' files as it begins. These are never finished.
      const fs::path draft = folder_.draft_folder(0) / kAssets;
      shared_.name_after("asset " + asset.name);
      (scenes != nullptr ? scenes->open(folder_.draft_folder(0) / "draft", {}, &shared_)
                         : gltf::open_layout(draft, {.compress = world_.compressed}, &shared_))
          ->begin({.layers = {{.name = layer.name, .assets = {asset}}}}, {});
    }
  }
  shared_.name_after("");
}

std::vector<WorldFile> Writers::write_assets(Warnings& warnings) {
  const bool is_gltf = is_gltf_format(world_.format);
  const SceneFormat* scenes = scene_format(world_.format);
  if (is_gltf || scenes != nullptr) {
    name_shared_files();
  }
  if (scenes != nullptr) {
    const auto draft = scenes->open(folder_.draft_folder(0) / "draft", {}, &shared_);
    draft->begin(world_.info, {});
    extend(warnings, draft->left_out());
  }
  const fs::path palette = folder_.draft_folder(0) / kAssets;
  gltf::write_assets(palette, world_.info, is_gltf ? &shared_ : nullptr, world_.compressed);
  std::vector<WorldFile> files{folder_.offer(palette, kAssets)};
  for (const auto& [name, file] : shared_.files()) {
    files.push_back(folder_.offer(file.bytes, name));
  }
  return files;
}

// The bytes of a cell that has one instance of each of the layer's assets.
std::uint64_t Writers::appearance_of(std::size_t layer) {
  LayoutInfo alone = world_.info;
  alone.layers = {world_.info.layers[layer]};
  const fs::path drafts = folder_.draft_folder(0);
  {
    const auto sink =
        open_cell(resolve_path(drafts, cell_stem(0, 0) + "." + world_.format), alone, {});
    sink->write(gltf::one_of_each(alone));
    sink->finish();
  }
  Digest digest(world_.format);
  for (const AssetInfo& asset : alone.layers[0].assets) {
    digest.add(to_point(asset.bounds.min), to_point(asset.bounds.max));  // A CSV does not say them.
  }
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(drafts), {})) {
    digest.add(quick_hash(read_file(file).bytes));
    std::error_code ignored;
    fs::remove(file, ignored);
  }
  return digest.value();
}

std::unique_ptr<Sink> Writers::open_cell(const fs::path& path, LayoutInfo info,
                                         const Estimate& estimate) {
  std::unique_ptr<Sink> sink;
  if (const SceneFormat* scenes = scene_format(world_.format)) {
    // The same instances go beside the scene as a .strew file, for Strew to read.
    sink = std::make_unique<BothSinks>(scenes->open(path, {}, &shared_),
                                       open_layout(fs::path(path).replace_extension(".strew")));
    sink->begin(info, estimate);
    return sink;
  }
  // What a cell need not say of a model, the manifest and assets.glb do.
  for (LayerInfo& layer : info.layers) {
    for (AssetInfo& asset : layer.assets) {
      asset.colliders.clear();
      asset.collision_mesh = nullptr;
      // Levels can take a third of a compressed cell, and made ones change with a texture.
      if (world_.compressed || world_.bare_cells) {
        asset.lods.clear();
      }
    }
  }
  sink = is_gltf_format(world_.format)
             ? gltf::open_layout(path, {.ids = true, .compress = world_.compressed}, &shared_)
             : open_layout(path, {.ids = true});
  if (world_.bare_cells) {
    sink = std::make_unique<BareSink>(std::move(sink));
  }
  sink->begin(info, estimate);
  return sink;
}

}  // namespace strew::world
