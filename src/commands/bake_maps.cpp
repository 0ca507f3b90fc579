// bake mask and bake density: a field, or a layer's density, as an image that can serve as a mask.

#include <fmt/core.h>

#include <cmath>

#include "commands/recipes.hpp"
#include "io/file/files.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace strew::command {
namespace {

struct FieldStatistics {
  explicit FieldStatistics(const Image& image) {
    std::size_t samples = 0;
    for (const double value : image.values) {
      if (!std::isnan(value)) {
        range = samples++ == 0 ? Range{value, value}
                               : Range{std::min(range.min, value), std::max(range.max, value)};
        mean += value;
      }
    }
    if (samples == 0) {
      refuse("--region", "there is no ground in it", "choose a region on the terrain");
    }
    mean /= static_cast<double>(samples);
  }

  Range range;
  double mean = 0;
};

class BakeMaskCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("field", expression_, {"A field's name, or any expression"}, {.use = Use::required});
    visit("output", output_, {"A .png or an .exr"}, {.use = Use::required});
    visit("pixels", pixels_, {"Samples across and down", "the heightmap's", between(2, 1e6)},
          {.placeholder = "COLUMNS[,ROWS]", .counts = {1, 2}});
    visit("range", range_, {"The values written as 0 and 1", "0,1, unless a PNG needs more"},
          {"BLACK,WHITE"});
    visit("bits", bits_, {"Of a PNG", "`16`"}, {.choices = {"8", "16"}});
    declare_region(visit);
  }

  void run() override {
    const bool floats = extension_of(output_) == ".exr";
    if (!floats && extension_of(output_) != ".png") {
      refuse("--output", "a field is written as a PNG or an EXR", "end the name with .png or .exr");
    }
    if (floats && bits_) {
      refuse("--bits", "an EXR holds floats", "remove it, or write a .png");
    }
    if (range_ && range_->min == range_->max) {
      refuse("--range", "its ends are equal", "give the values for black and for white");
    }
    pixels_.resize(2);
    const FieldImageOptions options{region(), pixels_[0], pixels_[1], control_};
    refuse_overwriting(output_, inputs());
    Image image = Field(load_scene(), expression_, "--field").image(options);

    const FieldStatistics found(image);
    const auto [least, most] = found.range;
    const auto [black, white] = range_.value_or(floats || (least >= 0 && most <= 1) ? Range{0, 1}
                                                : least == most                     ? Range{0, most}
                                                                                    : found.range);
    for (float& value : image.values) {
      value = std::isnan(value) ? 0 : static_cast<float>((value - black) / (white - black));
    }
    write_image(output_, image,
                {floats       ? SampleType::f32
                 : bits_ == 8 ? SampleType::u8
                              : SampleType::u16});
    report(
        {{"columns", image.columns},
         {"rows", image.rows},
         {"min", least},
         {"max", most},
         {"mean", found.mean},
         {"black", black},
         {"white", white}},
        fmt::format(
            "{} by {} samples from {:.6g} to {:.6g}, mean {:.4g}; black is {:.9g}, white {:.9g}\n",
            image.columns, image.rows, least, most, found.mean, black, white),
        JsonSpacing::compact);
  }

  std::string expression_;
  Path output_;
  Counts pixels_;
  std::optional<Range> range_;
  std::optional<int> bits_;
};

// Masks on a Unity terrain are read in Unity's axes, so one must be written in them too.
void turn_as_masks_are(Image& image, const HeightmapFile& terrain) {
  if (terrain.unity && terrain.unity->flip_vertically) {
    std::reverse(image.values.begin(), image.values.end());
  } else if (terrain.unity) {
    for (auto row = image.values.begin(); row != image.values.end(); row += image.columns) {
      std::reverse(row, row + image.columns);
    }
  }
}

class BakeDensityCommand final : public RecipeHandler {
  void declare_own(OptionList& visit) override {
    visit("layer", layer_, {"The layer"}, {"LAYER", Use::required});
    visit("output", output_, {"Where to write it"}, {"FILE.png", Use::required});
    visit("pixels", pixels_, {"Its size", "the heightmap's, within 514 to 4097", between(2, 16385)},
          {.placeholder = "COLUMNS[,ROWS]", .counts = {1, 2}});
    declare_region(visit);
  }

  void run() override {
    require_png(output_, "a density map");
    DensityMapOptions options{.region = region(), .control = control_};
    refuse_overwriting(output_, inputs());
    const Scene scene = load_scene();
    const SharedRaster& heights = scene.recipe().terrain.heights;
    // Strokes can be far finer than a heightmap, so a small one's quads are each cut into several.
    const int cuts = heights ? 1024 / (std::max(heights->columns(), heights->rows()) - 1) : 0;
    if (!pixels_.empty()) {
      options.columns = pixels_.front();
      options.rows = pixels_.back();
    } else if (cuts > 1) {
      options.columns = (heights->columns() - 1) * cuts + 1;
      options.rows = (heights->rows() - 1) * cuts + 1;
    }
    DensityMap map = density_map(scene, layer_, options);
    turn_as_masks_are(map.image, scene.recipe().terrain.file);
    write_image(output_, map.image, {.sample_type = SampleType::u16});
    report({{"output", path_text(output_)},
            {"density_at_white", map.full},
            {"columns", map.image.columns},
            {"rows", map.image.rows},
            {"region", axes_.json(map.region)}},
           fmt::format("wrote {}: {} by {}; white is a density of {:.6g}\n",
                       printable(path_text(output_)), map.image.columns, map.image.rows, map.full));
  }

  std::string layer_;
  Path output_;
  Counts pixels_;
};

}  // namespace

void add_map_commands(Registry& registry) {
  add<BakeMaskCommand>(registry, "bake mask", "Write a field as an image");
  add<BakeDensityCommand>(registry, "bake density",
                          "Write a layer's density, with its strokes, as a 16-bit image");
}

}  // namespace strew::command
