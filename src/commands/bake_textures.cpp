// bake brush, bake trails, bake direction and bake light. The baker checks most limits itself,
// at the names that the options have.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "bake/trails/permanent.hpp"
#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/raster/encoders.hpp"
#include "io/raster/open.hpp"
#include "math/vector.hpp"
#include "strew/bake.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace strew::command {
namespace {

constexpr int kLargestTexture = 8192;

struct TextureOutput {
  void declare(OptionList& visit) {
    visit("output", path, {"A .png or an .exr"}, {.use = Use::required});
    visit("bits", bits, {"Of each channel", "8 for a PNG, and 32 for an EXR"},
          {.choices = {"8", "16", "32"}});
  }

  [[nodiscard]] ImageOptions format() const {
    const bool exr = extension_of(path) == ".exr";
    if (!exr && extension_of(path) != ".png") {
      refuse(path_text(path), "textures are written as PNG or EXR",
             "end the name with .png or .exr");
    }
    if (bits == (exr ? 8 : 32)) {
      refuse("--bits", fmt::format("cannot use {} for this format", *bits),
             exr ? "give one of 32, 16" : "give one of 8, 16");
    }
    return {bits == 16 ? (exr ? SampleType::f16 : SampleType::u16)
                       : (exr ? SampleType::f32 : SampleType::u8)};
  }

  // "lit.png" and "_top" give "lit_top.png".
  [[nodiscard]] Path with_suffix(const std::string& suffix) const {
    return path.parent_path() /
           to_path(path_text(path.stem()) + suffix + path_text(path.extension()));
  }

  Path path;
  std::optional<int> bits;
};

using Flipbook = std::array<int, 2>;

void declare_flipbook(OptionList& visit, std::optional<Flipbook>& frames, std::string_view doc) {
  visit("flipbook", frames, {doc, "", between(1, 256)}, {.separators = ",x"});
}

class BakeBrushCommand final : public Handler {
  void declare(OptionList& visit) override {
    output_.declare(visit);
    visit("shape", brush_.shape, {"The way that it pushes"},
          {.choices = bake::brush_shape_names()});
    visit("size", size_,
          {"Texels across", "256, or the normal map's", between(1, kLargestTexture)});
    visit("radius", brush_.radius, {"Where opacity ends, as a share of the width"}, {"SHARE"});
    visit("hardness", brush_.hardness, {"How quickly opacity rises from there"});
    visit("rotation", brush_.rotation, {"Turn the brush and its directions anticlockwise"},
          {"DEGREES"});
    visit("strength", brush_.strength, {"Multiply the directions: -1 to 1"});
    visit("from_normal_map", normal_map_, {"Take the shape from a tangent-space normal map"},
          {.excludes = {"shape", "radius", "hardness"}});
    visit("green", green_, {"Where that map's green points; --space sets the output's own"},
          {.placeholder = "WAY",
           .choices = {"up", "opengl", "down", "directx"},
           .needs = {"from_normal_map"}});
    declare_space(visit);
  }

  void run() override {
    const ImageOptions format = output_.format();
    int size = 256;
    if (!normal_map_.empty()) {
      refuse_overwriting(output_.path, {normal_map_});
      const Image normals = read_image(normal_map_);
      if (normals.channels < 3) {
        throw Error(ErrorKind::input, path_text(normal_map_),
                    "it is grey, so it is not a normal map",
                    "give a tangent-space normal map, which is mostly light blue");
      }
      brush_.image = std::make_shared<const Image>(bake::brush_from_normal_map(
          normals, green_ == "up" || green_ == "opengl" ? bake::Green::up : bake::Green::down));
      size = std::max(normals.columns, normals.rows);
    }
    write_image(output_.path,
                bake::brush_in(axes_.space, bake::draw_brush(brush_, size_.value_or(size))),
                format);
    report({{"outputs", paths_json({output_.path})}}, "");
  }

  TextureOutput output_;
  bake::Brush brush_;
  std::optional<int> size_;
  Path normal_map_;
  std::string green_ = "up";
};

Image blank_flipbook(const FieldWindows& windows) {
  const int columns = windows.columns * windows.flipbook_columns;
  const int rows = windows.rows * windows.flipbook_rows;
  if (std::max(columns, rows) > kLargestTexture) {
    refuse("--flipbook",
           fmt::format("it would be {} by {} texels, and the most is {} a side", columns, rows,
                       kLargestTexture),
           "lower --resolution, or use fewer frames");
  }
  return {columns, rows, 4, std::vector<float>(std::size_t{4} * columns * rows)};
}

void paste_frame(const Image& frame, std::size_t cell, Image& flipbook) {
  const std::size_t across = flipbook.columns / frame.columns;
  const std::size_t length = std::size_t{4} * frame.columns;
  for (int row = 0; row < frame.rows; ++row) {
    const std::size_t flipbook_row = cell / across * frame.rows + row;
    std::copy_n(&frame.values[row * length], length,
                &flipbook.values[(flipbook_row * across + cell % across) * length]);
  }
}

bool is_at_rest(const Image& image) {
  for (std::size_t i = 0; i < image.values.size(); i += 4) {
    if (bake::decode_direction(image.values[i], image.values[i + 1]) != MapPoint{}) {
      return false;
    }
  }
  return true;
}

class BakeTrailsCommand final : public Handler {
  static constexpr double kTimeSlack = 1e-6;  // Seconds; forgives rounding in sums of times.

  void declare(OptionList& visit) override {
    visit("trails", input_, {"A JSON file of actors and their paths"}, {.use = Use::argument});
    output_.declare(visit);
    visit("time", time_, {"Write one frame"},
          {.placeholder = "SECONDS", .excludes = {"fps", "flipbook", "from", "to"}});
    visit("fps", fps_,
          {"Write a sequence at this rate: FILE_0000, FILE_0001 and so on", "", positive(1e9)});
    declare_flipbook(visit, flipbook_, "Write frames in one image, at --fps or else spread evenly");
    visit("from", from_, {"Where they start", "at the first waypoint"}, {"SECONDS"});
    visit("to", to_, {"Where they end", "when the last brush has faded"}, {"SECONDS"});
    visit("size", size_, {"A side of the window", "the file's"}, {"METRES"});
    visit("resolution", resolution_,
          {"Texels along a side", "the file's", between(1, kLargestTexture)});
    visit("centre", centre_, {"Fix the window here"}, {.excludes = {"follow"}});
    visit("follow", follow_, {"Keep this actor at the window's centre"}, {"ACTOR"});
    visit("tags", tags_, {"Draw only the actors that have one of these"},
          {.placeholder = "TAG,...", .separators = ","});
    declare_space(visit);
  }

  void run() override {
    const ImageOptions format = output_.format();
    Trails trails = load_trails(input_);
    override_view(trails.view);
    check_names(trails);
    bake::TrailField field(trails.view);
    const auto [across, down] = flipbook_.value_or(Flipbook{1, 1});
    FieldWindows windows{axes_.space, trails.view.resolution, trails.view.resolution, across, down};
    const bool is_sequence = fps_ && !flipbook_;
    for (const double time : frame_times(trails.times, across * down)) {
      const std::string number = is_sequence ? fmt::format("_{:04}", windows.frames.size()) : "";
      windows.frames.push_back({output_.with_suffix(number), time});
      refuse_overwriting(windows.frames.back().image, trails.files);
      if (is_sequence) {  // The window file of an earlier sequence lists its first frame.
        refuse_foreign_file(windows.frames.back().image, window_path(output_.path),
                            {json_string(path_text(windows.frames.front().image.filename()))});
      }
    }
    refuse_overwriting(window_path(output_.path), trails.files);
    Image sheet = blank_flipbook(windows);
    warn_of_small_brushes(trails);
    for (bake::Actor& actor : trails.actors) {
      field.add(std::move(actor));
    }

    FileSet files;
    bool empty = true;
    for (std::size_t i = 0; i < windows.frames.size(); ++i) {
      poll(static_cast<double>(i) / static_cast<double>(windows.frames.size()));
      FieldFrame& frame = windows.frames[i];
      const bake::DirectionField baked = bake::field_in(windows.space, field.update(*frame.time));
      frame.window = baked.window;
      empty = empty && is_at_rest(baked.image);
      paste_frame(baked.image, is_sequence ? 0 : i, sheet);
      if (is_sequence || i + 1 == windows.frames.size()) {
        files.add_image(frame.image, sheet, format);
      }
    }
    files.add_text(window_path(output_.path), windows_json(windows));
    files.commit();
    if (empty) {
      warn({{path_text(output_.path),
             "it is all at rest, as no trail that is drawn lies in the window then",
             "check the time, the tags, and the window's place and size"}});
    }
    host_->print(host_->json ? windows_json(windows) : "");
  }

  void override_view(bake::TrailView& view) const {
    view.size = size_.value_or(view.size);
    view.resolution = resolution_.value_or(view.resolution);
    view.centre = centre_ ? axes_.map_point(*centre_) : view.centre;
    view.follow = centre_ ? "" : follow_.value_or(view.follow);
    view.tags = tags_.empty() ? view.tags : tags_;
  }

  double time_within(const char* flag, double time, Range times) const {
    if (time < times.min - kTimeSlack || time > times.max + kTimeSlack) {
      refuse(
          flag, fmt::format("{:.12g} s is outside {}", time, path_text(input_)),
          fmt::format("stay between its first waypoint at {:.12g} s and {:.12g} s, when its last "
                      "brush has faded",
                      times.min, times.max));
    }
    return time;
  }

  // `cells` is the number of frames in a flipbook.
  [[nodiscard]] Numbers frame_times(Range whole, int cells) const {
    constexpr double kMostFrames = 100000;
    if (time_) {
      return {time_within("--time", *time_, whole)};
    }
    if (!fps_ && !flipbook_) {
      refuse("--time", "no time was chosen",
             fmt::format("give either --time T, from {:.12g} to {:.12g}, or --fps or --flipbook",
                         whole.min, whole.max));
    }
    const double from = time_within("--from", from_.value_or(whole.min), whole);
    const double to = time_within("--to", to_.value_or(whole.max), whole);
    if (to < from) {
      refuse("--to", "it is earlier than --from", "swap them");
    }
    const double frames = flipbook_ ? cells : std::floor((to - from + kTimeSlack) * *fps_) + 1;
    if (frames > kMostFrames) {
      refuse("--fps", fmt::format("cannot use {}", *fps_),
             fmt::format("give a rate that makes at most {} frames", kMostFrames));
    }
    Numbers times;
    for (int frame = 0; frame < frames; ++frame) {
      times.push_back(from +
                      (fps_ ? frame / *fps_ : (to - from) * frame / std::max(frames - 1, 1.0)));
    }
    if (times.back() > to + 2 * kTimeSlack) {
      refuse("--flipbook",
             fmt::format("its last frame would be at {:.12g} s, after the end at {:.12g} s",
                         times.back(), to),
             "use fewer frames, or leave out --fps to spread them evenly");
    }
    return times;
  }

  void warn_of_small_brushes(const Trails& trails) const {
    const double texel = trails.view.size / trails.view.resolution;
    const auto smallest = std::min_element(
        trails.actors.begin(), trails.actors.end(),
        [](const bake::Actor& a, const bake::Actor& b) { return a.diameter < b.diameter; });
    if (smallest->diameter < 2 * texel) {
      warn({{smallest->name,
             fmt::format("texels {:.3g} m wide cannot show a brush of {:g} m", texel,
                         smallest->diameter),
             "raise --resolution, or lower --size"}});
    }
  }

  Path input_;
  TextureOutput output_;
  std::optional<double> time_, fps_, from_, to_, size_;
  std::optional<int> resolution_;
  std::optional<Flipbook> flipbook_;
  std::optional<MapPoint> centre_;
  std::optional<std::string> follow_;
  Names tags_;
};

class BakeDirectionCommand final : public RecipeHandler {
  void declare(OptionList& visit) override {
    visit("recipe", recipe_, {"The recipe whose terrain and layers to use"},
          {.use = Use::argument});
    output_.declare(visit);
    visit("path", paths_, {"Press grass along these points"}, {"X,Z,X,Z..."});
    visit("width", path_.width, {"Of the paths"}, {.placeholder = "METRES", .needs = {"path"}});
    visit("spread", path_.spread, {"How far grass at a path's edges turns outward"},
          {.placeholder = "DEGREES", .needs = {"path"}});
    visit("away_from", layers_, {"Push grass from this layer's instances"}, {"LAYER"});
    visit("reach", clearing_.reach, {"How far beyond their footprints"},
          {.placeholder = "METRES", .needs = {"away_from"}});
    visit("hardness", wanted_.hardness, {"Of the edges of paths and clearings"});
    visit("wind", way_, {"The way that a prevailing wind blows"});
    visit("strength", wind_.strength, {"Its length over level ground, from 0 to 1"},
          {.needs = {"wind"}});
    visit("steer", wind_.steer, {"How far slopes turn, speed and shelter it"}, {.needs = {"wind"}});
    visit("smoothing", wind_.smoothing, {"Measure slopes across this"},
          {.placeholder = "METRES", .needs = {"wind"}});
    visit("resolution", wanted_.resolution,
          {"Texels along the longer side", "as the features need"});
    declare_space(visit);
    declare_loading(visit);
  }

  void run() override {
    const ImageOptions format = output_.format();
    gather_features();
    const Path& image = output_.path;
    Warnings warnings;
    const Scene scene = host_->scene ? load_scene() : plan(recipe_without_fields());
    const std::vector<Path> read = host_->scene ? inputs() : inputs_of(scene.recipe());
    refuse_overwriting(image, read);
    refuse_overwriting(window_path(image), read);
    std::string windows;
    bake::draw_direction(scene, wanted_, warnings, control_,
                         [&](const bake::DirectionRows& field) { windows = write(field, format); });
    warn(warnings);
    host_->print(host_->json ? windows : "");
  }

  // Returns the text of its window file.
  std::string write(const bake::DirectionRows& field, const ImageOptions& format) const {
    const Space space = axes_.space;
    std::string windows = windows_json(
        {.space = space,
         .columns = field.columns,
         .rows = field.rows,
         .frames = {{.image = output_.path, .window = region_in(space, field.window)}}});
    FileSet files;
    files.add_text(window_path(output_.path), windows);
    Image line;
    const auto row_of = [&](int row) {
      // For Unity, the picture makes a half turn.
      const int own = space == Space::unity ? field.rows - 1 - row : row;
      line = bake::field_in(space, {field.draw(own), field.window}).image;
      return line.values.data();
    };
    raster::write_rows(output_.path, {field.columns, field.rows, 4, row_of}, format);
    files.commit();
    return windows;
  }

  void gather_features() {
    if (paths_.empty() && layers_.empty() && !way_) {
      refuse("bake direction", "there is nothing to draw",
             "give --path, --away-from or --wind, or several");
    }
    for (const Numbers& numbers : paths_) {
      if (numbers.size() % 2 != 0) {
        refuse("--path", "its last point has an X and no Z", "give two or more points as X,Z,X,Z");
      }
      bake::PressedPath& path = wanted_.paths.emplace_back(path_);
      for (std::size_t i = 0; i < numbers.size(); i += 2) {
        path.points.push_back(axes_.map_point({numbers[i], numbers[i + 1]}));
      }
    }
    for (const std::string& layer : layers_) {
      wanted_.clearings.emplace_back(clearing_).layer = layer;
    }
    if (way_) {
      wanted_.wind.emplace(wind_).direction = axes_.map_point(*way_);
    }
  }

  // A layer's own field may be the very file that is about to be made, so none is loaded.
  [[nodiscard]] Recipe recipe_without_fields() const {
    if (is_raster_file(recipe_)) {
      refuse(path_text(recipe_), "it is a heightmap, not a recipe",
             "write a recipe for it with 'strew init'");
    }
    poll();
    Recipe recipe = read_recipe(recipe_);
    for (Layer& layer : recipe.layers) {
      layer.direction.reset();
    }
    recipe.seed = seed_.value_or(recipe.seed);
    Warnings warnings;
    cancellably([&] {
      load_recipe_files(recipe, recipe_.parent_path(), {allow_outside_files_}, warnings);
    });
    warn(warnings);
    return recipe;
  }

  [[nodiscard]] std::vector<Path> inputs_of(const Recipe& recipe) const {
    std::vector<Path> files = recipe_files(recipe, recipe_.parent_path());
    files.push_back(recipe_);
    return files;
  }

  TextureOutput output_;
  bake::PermanentField wanted_;
  bake::PressedPath path_;  // These three hold the settings that each of their kind takes.
  bake::Clearing clearing_;
  bake::PrevailingWind wind_;
  std::vector<Numbers> paths_;
  Names layers_;
  std::optional<MapPoint> way_;
};

Image channel_of(const Image& image, std::size_t channel) {
  Image grey{image.columns, image.rows, 1};
  for (std::size_t i = channel; i < image.values.size(); i += image.channels) {
    grey.values.push_back(image.values[i]);
  }
  return grey;
}

class BakeLightCommand final : public Handler {
  // Images by what their names have after the output's stem.
  using Images = std::vector<std::pair<std::string, Image>>;

  void declare(OptionList& visit) override {
    // Light maps hold only the share of the light that is left; a shader applies the rest.
    const std::vector<std::string_view> maps{"six_way", "transmittance"};
    visit("sprite", input_, {"An image whose alpha is density"}, {.use = Use::argument});
    output_.declare(visit);
    visit("light", to_light_, {"Toward the light: +X is right, +Y down and +Z toward the viewer"},
          {.placeholder = "X,Y[,Z]", .counts = {2, 3}, .excludes = {"six_way"}});
    visit("six_way", six_way_,
          {"Instead, write six light maps, packed in FILE_positive and FILE_negative"});
    visit("separate", separate_,
          {"With --six-way: write six grey images, FILE_right to FILE_front"},
          {.needs = {"six_way"}});
    visit("transmittance", transmittance_,
          {"With --light: write the share of the light left, as a grey image"},
          {.needs = {"light"}});
    visit("distance", march_.distance, {"How far to march, as a share of a frame's longer side"},
          {"SHARE"});
    visit("steps", march_.steps, {"Samples along the march"});
    visit("density", march_.density, {"How much light an alpha of 1 takes over the march"});
    declare_flipbook(visit, flipbook_, "Light each of these frames alone");
    visit("color", color_, {"Of the light, linear", "`1`"},
          {.placeholder = "R,G,B", .counts = {1, 3}, .excludes = maps});
    visit("ambient", ambient_, {"Light that reaches every texel", "`0`"},
          {.placeholder = "R,G,B", .counts = {1, 3}, .excludes = maps});
    visit("view", view_, {"The way the camera looks", "`[0, 0, -1]`"},
          {.placeholder = "X,Y[,Z]", .counts = {2, 3}, .excludes = maps});
    visit("backlight", light_.backlight, {"Extra glow when looking straight at the light"},
          {.excludes = maps});
    visit("backlight_sharpness", light_.backlight_sharpness, {"How narrow that glow is"},
          {.excludes = maps});
    visit("linear", linear_,
          {"The colours of both files are linear, not sRGB; an EXR's always are"});
  }

  void run() override {
    if (!six_way_ && to_light_.empty()) {
      refuse("--light", "there is no light",
             "give either --light X,Y (0,-1 is from above) or --six-way");
    }
    ImageOptions format = output_.format();
    gather_light();
    Image sprite = read_image(input_);
    if (sprite.channels % 2 != 0) {
      warn({{path_text(input_), "it has no alpha, so it is lit as a solid slab",
             "save it with its density in the alpha channel"}});
    }
    Images images;
    if (six_way_) {
      format.software = "Strew bake light";  // The user did not name these files.
      images = six_way_images(bake::six_way_maps(sprite, march_));
    } else if (transmittance_) {
      images.emplace_back("", bake::transmittance(sprite, light_.to_light, march_));
    } else {
      if (!linear_ && extension_of(input_) != ".exr") {
        sprite = bake::srgb_to_linear(std::move(sprite));
      }
      Image lit = bake::light_card(sprite, light_, march_);
      format.srgb = !linear_ && extension_of(output_.path) != ".exr";
      images.emplace_back("", format.srgb ? bake::linear_to_srgb(std::move(lit)) : std::move(lit));
    }
    std::vector<Path> paths;
    FileSet files;
    for (const auto& [suffix, image] : images) {
      refuse_overwriting(paths.emplace_back(output_.with_suffix(suffix)), {input_});
      if (six_way_) {
        refuse_foreign_file(paths.back(), paths.back(), {format.software});
      }
      files.add_image(paths.back(), image, format);
    }
    files.commit();
    report({{"outputs", paths_json(paths)}}, "");
  }

  void gather_light() {
    for (const auto& [given, way] :
         {std::pair(&to_light_, &light_.to_light), {&view_, &light_.view}}) {
      if (!given->empty()) {
        given->resize(3);
        *way = to_vec3(Point{(*given)[0], (*given)[1], (*given)[2]});
      }
    }
    for (const auto& [given, rgb] :
         {std::pair(&color_, &light_.color), {&ambient_, &light_.ambient}}) {
      for (std::size_t i = 0; i < rgb->size() && !given->empty(); ++i) {
        (*rgb)[i] = static_cast<float>((*given)[i % given->size()]);
      }
    }
    if (flipbook_) {
      march_.flipbook_columns = (*flipbook_)[0];
      march_.flipbook_rows = (*flipbook_)[1];
    }
  }

  [[nodiscard]] Images six_way_images(bake::SixWayMaps maps) const {
    Images images;
    if (separate_) {
      constexpr std::array kNames{"_right", "_top", "_back", "_left", "_bottom", "_front"};
      for (std::size_t i = 0; i < kNames.size(); ++i) {
        images.emplace_back(kNames[i], channel_of(i < 3 ? maps.positive : maps.negative, i % 3));
      }
    } else {
      images.emplace_back("_positive", std::move(maps.positive));
      images.emplace_back("_negative", std::move(maps.negative));
    }
    return images;
  }

  Path input_;
  TextureOutput output_;
  bake::March march_;
  bake::CardLight light_;
  Numbers to_light_, view_, color_, ambient_;
  std::optional<Flipbook> flipbook_;
  bool six_way_ = false, separate_ = false, transmittance_ = false, linear_ = false;
};

}  // namespace

void add_texture_commands(Registry& registry) {
  add<BakeBrushCommand>(registry, "bake brush", "Draw a direction brush for bending grass");
  add<BakeTrailsCommand>(registry, "bake trails",
                         "Draw the trails of moving actors as a direction field");
  add<BakeDirectionCommand>(
      registry, "bake direction",
      "Draw paths, clearings and a prevailing wind as a direction field over a terrain");
  add<BakeLightCommand>(registry, "bake light",
                        "Light a smoke, mist or leaf card by marching through its alpha");
}

}  // namespace strew::command
