// bake mask and bake density: a field, or a layer's density, as an image that can serve as a mask.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/raster/encoders.hpp"
#include "io/raster/open.hpp"
#include "scene/field_bands.hpp"
#include "strew/editor.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace strew::command {
namespace {

// A field's samples wait here until their range is known. All but the last band wait in a file
// that never takes a name.
class FieldSamples {
 public:
  explicit FieldSamples(Path beside) : beside_(std::move(beside)) {}

  void add(Image& band) {
    for (const double value : band.values) {
      if (!std::isnan(value)) {
        range = count++ == 0 ? Range{value, value}
                             : Range{std::min(range.min, value), std::max(range.max, value)};
        sum += value;
      }
    }
    if (!last_.empty()) {
      (earlier_ ? *earlier_ : earlier_.emplace(beside_)).write(bytes_of(std::span(last_)));
    }
    last_.swap(band.values);
    columns = band.columns;
    rows += band.rows;
  }

  void read(int row, std::vector<float>& values) const {
    values.resize(columns);
    const std::size_t first = values.size() * row;
    const std::size_t written = earlier_ ? earlier_->size() / sizeof(float) : 0;
    if (first < written) {
      earlier_->read_at(first * sizeof(float), {reinterpret_cast<std::uint8_t*>(values.data()),
                                                values.size() * sizeof(float)});
    } else {
      std::copy_n(&last_[first - written], columns, values.begin());
    }
  }

  int columns = 0, rows = 0;
  // Of those that have ground.
  Range range;
  std::size_t count = 0;
  double sum = 0;

 private:
  Path beside_;
  std::optional<OutputFile> earlier_;
  std::vector<float> last_;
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
    FieldSamples found(output_);
    const Scene scene = load_scene();
    for_each_band(scene, expression_, "--field", options, [&](Image& band) { found.add(band); });
    if (found.count == 0) {
      refuse("--region", "there is no ground in it", "choose a region on the terrain");
    }
    const double mean = found.sum / static_cast<double>(found.count);
    const auto [least, most] = found.range;
    const auto [black, white] = range_.value_or(floats || (least >= 0 && most <= 1) ? Range{0, 1}
                                                : least == most                     ? Range{0, most}
                                                                                    : found.range);
    const HeightmapFile& terrain = scene.recipe().terrain.file;
    const bool upwards = raster::preset_flips(terrain).rows;
    Image line{found.columns, 1, 1};
    const auto row_of = [&, zero = black, span = white - black](int row) {
      poll(1);
      found.read(upwards ? found.rows - 1 - row : row, line.values);
      turn_as_masks_are(line, terrain);
      for (float& value : line.values) {
        value = std::isnan(value) ? 0 : static_cast<float>((value - zero) / span);
      }
      return line.values.data();
    };
    raster::write_rows(output_, {found.columns, found.rows, 1, row_of},
                       {floats       ? SampleType::f32
                        : bits_ == 8 ? SampleType::u8
                                     : SampleType::u16});
    report(
        {{"columns", found.columns},
         {"rows", found.rows},
         {"min", least},
         {"max", most},
         {"mean", mean},
         {"black", black},
         {"white", white}},
        fmt::format(
            "{} by {} samples from {:.6g} to {:.6g}, mean {:.4g}; black is {:.9g}, white {:.9g}\n",
            found.columns, found.rows, least, most, mean, black, white),
        JsonSpacing::compact);
  }

  std::string expression_;
  Path output_;
  Counts pixels_;
  std::optional<Range> range_;
  std::optional<int> bits_;
};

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
    const Scene scene = load_scene({}, region());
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

void turn_as_masks_are(Image& image, const HeightmapFile& terrain) {
  const raster::Flips flips = raster::preset_flips(terrain);
  if (!flips.columns) {
    return;  // No preset turns the rows alone.
  }
  const auto reverse_each = [&](std::ptrdiff_t run) {
    for (auto first = image.values.begin(); first != image.values.end(); first += run) {
      std::reverse(first, first + run);
    }
  };
  reverse_each(flips.rows ? std::ssize(image.values)
                          : std::ptrdiff_t{image.columns} * image.channels);
  reverse_each(image.channels);
}

void add_mask_commands(Registry& registry) {
  add<BakeMaskCommand>(registry, "bake mask", "Write a field as an image");
  add<BakeDensityCommand>(registry, "bake density",
                          "Write a layer's density, with its strokes, as a 16-bit image");
}

}  // namespace strew::command
