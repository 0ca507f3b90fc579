#include "world/scenes.hpp"

#include <algorithm>
#include <array>

#include "io/godot/godot.hpp"
#include "io/usd/usd.hpp"

namespace strew::world {
namespace {

constexpr std::array kSceneFormats{
    SceneFormat{"usda", usd::open_scene, usd::cells_text, usd::root_text},
    SceneFormat{"tscn", godot::open_scene, godot::cells_text, godot::root_text},
};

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

}  // namespace

std::span<const SceneFormat> scene_formats() { return kSceneFormats; }

const SceneFormat* scene_format(std::string_view extension) {
  for (const SceneFormat& format : kSceneFormats) {
    if (format.extension == extension) {
      return &format;
    }
  }
  return nullptr;
}

bool is_cells_scene(std::string_view name) {
  return std::any_of(kSceneFormats.begin(), kSceneFormats.end(),
                     [&](const SceneFormat& format) { return format.cells_name() == name; });
}

std::unique_ptr<Sink> open_scene_cell(const SceneFormat& format, const std::filesystem::path& path,
                                      engine::SideFiles& shared) {
  return std::make_unique<BothSinks>(
      format.open(path, {}, &shared),
      open_layout(std::filesystem::path(path).replace_extension(".strew")));
}

}  // namespace strew::world
