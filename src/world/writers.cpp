#include "world/writers.hpp"

#include "base/warning_sink.hpp"
#include "io/gltf/assets_file.hpp"
#include "io/gltf/layouts.hpp"
#include "world/digest.hpp"
#include "world/scenes.hpp"

namespace strew::world {

namespace fs = std::filesystem;

Writers::Writers(const LayoutInfo& info, std::string format, Folder& folder)
    : info_(info), format_(std::move(format)), folder_(folder) {}

fs::path Writers::write_palette(const LayoutInfo& info, gltf::SharedFiles* shared) {
  fs::path draft = folder_.workshop(0) / kAssets;
  write_sharing_assets(draft, info, shared);
  return draft;
}

std::vector<WorldFile> Writers::write_assets(Warnings& warnings) {
  std::vector<WorldFile> files{
      folder_.offer(write_palette(info_, is_gltf() ? &shared_ : nullptr), kAssets)};
  if (is_gltf()) {
    for (const auto& [name, file] : shared_.files()) {
      files.push_back(folder_.offer(file.bytes, name));
    }
  }
  if (const SceneFormat* scenes = scene_format(format_)) {
    // A scene asks for all its assets' files as it begins. This one is never finished.
    const auto draft = scenes->open(folder_.workshop(0) / "draft", {}, &scene_files_);
    draft->begin(info_, {});
    add_warnings_of(*draft, warnings);
    for (const auto& [name, file] : scene_files_.files()) {
      files.push_back(folder_.offer(file.bytes, name));
    }
  }
  return files;
}

// Shared files are named by their content, so the palette's bytes stand for meshes and textures.
std::uint64_t Writers::look_of(std::size_t layer) {
  LayoutInfo alone = info_;
  alone.layers = {info_.layers[layer]};
  const fs::path draft = write_palette(alone, &shared_);
  const std::uint64_t hash = Digest(format_, quick_hash(read_file(draft).bytes)).value();
  std::error_code ignored;
  fs::remove(draft, ignored);
  return hash;
}

std::unique_ptr<Sink> Writers::open_cell(const fs::path& path) {
  if (const SceneFormat* scenes = scene_format(format_)) {
    return open_scene_cell(*scenes, path, scene_files_);
  }
  return is_gltf() ? open_sharing_gltf_layout(path, {.ids = true}, &shared_)
                   : open_layout(path, {.ids = true});
}

}  // namespace strew::world
