// bake impostor and bake ground.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "bake/ground/ground_maps.hpp"
#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "io/gltf/plants.hpp"
#include "io/gltf/writing.hpp"
#include "io/impostor/impostors.hpp"
#include "io/raster/open.hpp"
#include "math/models.hpp"
#include "recipe/layer_keys.hpp"
#include "scene/fitting.hpp"

namespace strew::command {
namespace {

void declare_plain_colors(OptionList& visit, bool& plain_colors) {
  visit("plain_colors", plain_colors,
        {"Where a colour texture cannot be decoded, use its material's own colour"});
}

bake::Paints paints_or_advice(const Model& model, bool plain_colors) {
  try {
    return read_paints(model, plain_colors);
  } catch (const Error& error) {
    Message message = error.message();
    if (message.problem.ends_with("cannot decode")) {
      message.fix += ", or pass --plain-colors to bake it without";
    }
    throw Error(error.kind(), message);
  }
}

// Names for files that every system can hold, and that differ whatever their case.
class FileNames {
 public:
  std::string take(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '-'; }, '_');
    std::string free = name;
    for (int i = 2; !taken_.insert(lower_case(free)).second; ++i) {
      free = fmt::format("{}_{}", name, i);
    }
    return free;
  }

 private:
  std::set<std::string> taken_;
};

class BakeImpostorCommand final : public Handler {
  void declare(OptionList& visit) override {
    visit("input", input_, {"A .glb or .gltf model"}, {"FILE", Use::argument});
    visit("output", output_, {"The cards, as a .glb or .gltf file, or a folder"},
          {"FILE|FOLDER", Use::required});
    visit("size", size_, {"The side of the atlas", "128 for each frame", between(32, 4096)},
          {"TEXELS"});
    visit("frames", options_.frames, {"Views along each side of it", "", between(2, 32)});
    visit("node", nodes_, {"Take only this node of the file"});
    visit("up", up_, {"The model's axis that points to the sky", "decided from its shape"});
    visit("variants", variants_,
          {"Whether the file holds several plants, to bake one by one", "decided from the file"},
          {.choices = {"true", "false"}});
    visit("vertex_colors", vertex_colors_,
          {"Whether COLOR_0 tints the model", "unless it holds a game's wind data"},
          {.choices = {"true", "false"}});
    declare_plain_colors(visit, plain_colors_);
    declare_outside_files(visit);
  }

  void run() override {
    refuse_builtin(input_);
    if (!output_.has_extension() || is_folder(output_)) {
      output_ /= Path(input_.stem()) += "_impostor.glb";
    } else if (extension_of(output_) != ".glb" && extension_of(output_) != ".gltf") {
      refuse("--output", "it names the cards, and the atlas's pictures go beside them",
             "end it with .glb or .gltf, or give a folder");
    }
    options_.size = size_.value_or(128 * options_.frames);
    options_.control = control_;
    bake::check_impostor_options(options_);
    const std::vector<gltf::LoadedPlant> plants = load();
    FileNames names;
    std::vector<std::pair<Path, Model>> baked;
    for (const gltf::LoadedPlant& plant : plants) {
      Path cards = output_;
      if (plants.size() > 1) {
        cards = beside(cards, "_" + names.take(plant.name) + path_text(cards.extension()));
      }
      for (const Path& file : files_of(cards)) {
        refuse_overwriting(file, model_files(input_));
        if (file != cards) {
          refuse_foreign_file(file, beside(cards, ".json"), {"\"cutoffs\""});
        }
      }
      Model& drawn = baked.emplace_back(cards, bake_plant(*plant.model)).second;
      drawn.fit.reset();  // At most it was stood up, so it has the model's units.
      drawn.exporter_unit = plant.model->exporter_unit;
    }
    Json json{{"impostors", Json::array()}};
    std::string text;
    for (const auto& [cards, model] : baked) {
      Json& one = json["impostors"].emplace_back(write(cards, model));
      one["outputs"] = paths_json(files_of(cards));
      text += fmt::format("{0}: {1} triangles of cards, and {2} by {2} views in {3} texels\n",
                          printable(path_text(cards)), bake::kCardTriangles, options_.frames,
                          options_.size);
    }
    report(json, text);
  }

  static Path beside(Path cards, const std::string& ending) {
    return cards.replace_extension() += to_path(ending);
  }

  static std::vector<Path> files_of(const Path& cards) {
    return {cards, beside(cards, ".json"), beside(cards, "_color.png"),
            beside(cards, "_normal.png")};
  }

  [[nodiscard]] std::vector<gltf::LoadedPlant> load() const {
    const auto given = [](const std::string& word) {
      return word.empty() ? std::nullopt : std::optional(word == "true");
    };
    ModelOptions reading{.allow_outside_files = allow_outside_files_};
    reading.node.assign(nodes_.begin(), nodes_.end());
    Warnings warnings;
    gltf::LoadedPlants loaded =
        gltf::load_plants(input_, reading, {given(variants_), given(vertex_colors_)}, warnings);
    warn(warnings);
    for (const auto& [place, problem, fix] : loaded.doubts) {
      refuse(place, problem,
             fix.find("variants") != std::string::npos
                 ? "pass --variants true to bake each by itself, --variants false to keep them as "
                   "one group, or a --node to take one"
                 : "pass --vertex-colors false if it is, or --vertex-colors true if it is a tint");
    }
    return std::move(loaded.plants);
  }

  [[nodiscard]] Model bake_plant(const Model& model) const {
    const bake::Paints paints = paints_or_advice(model, plain_colors_);
    try {
      bake::extent_of(model);
      const UpAxis up = up_ ? *up_ : choose_fit(model, {.mesh = path_text(input_)}, {}).fit.up;
      if (up == UpAxis::y) {
        return impostor_model(model, paints, options_);
      }
      if (!up_) {
        refuse("", "it seems to be Z-up, and would lie on its side",
               fmt::format("pass --up {} to stand it up, or --up y if it is meant to lie",
                           up == UpAxis::z ? "z" : "-z"));
      }
      return impostor_model(fit_model(model, {.up = up}), paints, options_);
    } catch (const Error& error) {
      if (!error.message().place.empty() || error.kind() == ErrorKind::cancelled) {
        throw;
      }
      throw Error(error.kind(), path_text(input_), error.message().problem, error.message().fix);
    }
  }

  // Returns what the .json file holds.
  static Json write(const Path& cards, const Model& model) {
    const auto [layout, color, normal] = impostor_of(model).value();
    const bake::Extent& extent = layout.extent;
    const std::vector<Path> paths = files_of(cards);
    const Bounds box = bounds_of(model);
    const auto floats = [](const auto& values) {
      return list_from<double>(values, [](float value) { return json_float(value); });
    };
    Json json{{"color", path_text(paths[2].filename())},
              {"normal", path_text(paths[3].filename())},
              {"centre", floats(std::array{extent.centre.x, extent.centre.y, extent.centre.z})},
              {"half_size", floats(std::array{extent.half_width, extent.half_height,
                                              box.max.z - extent.centre.z})},
              {"radius", json_float(extent.radius)},
              {"frames", layout.frames},
              {"frame_size", layout.frame_size},
              {"cutoffs", floats(layout.cutoffs)},
              {"roughness", json_float(model.materials[0].roughness)},
              {"metallic", json_float(gltf::pbr_material(model, 0).metallic)}};
    FileSet files;
    files.add_text(paths[1], json_text(json, JsonSpacing::indented) + "\n");
    files.add_text(paths[2], text_of(color.bytes));
    files.add_text(paths[3], text_of(normal.bytes));
    write_model(cards, model);
    files.commit();
    return json;
  }

  Path input_, output_;
  bake::ImpostorOptions options_;
  std::optional<int> size_;
  Names nodes_;
  std::optional<UpAxis> up_;
  std::string variants_, vertex_colors_;
  bool plain_colors_ = false;
};

class BakeGroundCommand final : public RecipeHandler {
  static constexpr const char* kMark = "Strew bake ground";

  void declare_own(OptionList& visit) override {
    visit("output", output_, {"The folder for the maps"}, {"DIR", Use::required});
    visit("pixels", pixels_,
          {"Samples across and down", "about two a metre, within 257 to 2049",
           between(2, bake::kMostGroundPixels)},
          {.placeholder = "COLUMNS[,ROWS]", .counts = {1, 2}});
    visit("sun", sun_,
          {"Degrees toward the sun: from north (-Z) through east (+X), and above the horizon",
           "`[180, 45]`"},
          {.placeholder = "BEARING,ELEVATION", .counts = {2}});
    visit("min_height", options_.min_height,
          {"Lower plants are no part of the canopy", "", between(0, 1000)}, {"METRES"});
    visit("layer", options_.scatter.layers, {"Only this layer"}, {"LAYER"});
    declare_region(visit);
    declare_plain_colors(visit, plain_colors_);
  }

  void run() override {
    gather_options();
    const Scene scene = load_scene();
    check_layer_names(scene.recipe(), options_.scatter.layers, "--layer");
    bake::GroundMaps maps = bake::bake_ground(
        scene, [&](const Model& model) { return paints_or_advice(model, plain_colors_); },
        options_);
    warn(maps.warnings);
    if (maps.species.empty()) {
      warn({{path_text(recipe_),
             fmt::format("no plant is {:g} m tall, so the canopy, its shadow and the litter are "
                         "blank",
                         options_.min_height),
             "pass a lower --min-height if smaller plants should count"}});
    }
    FileSet files;
    std::vector<Names> rows{{"map", "mean"}};
    const std::vector<Path> read = inputs();
    const auto claim = [&](const std::string& name) {
      Path path = output_ / to_path(name);
      refuse_overwriting(path, read);
      refuse_foreign_file(path, path, {kMark});
      return path;
    };
    const auto add = [&](const std::string& name, const bake::GroundMap& map, int channels = 1) {
      poll(1);
      Image image{maps.columns, maps.rows, channels,
                  list_from<float>(map, [](std::uint8_t value) { return value / 255.0F; })};
      double sum = 0;
      for (std::size_t i = channels - 1; i < map.size(); i += channels) {
        sum += image.values[i];
      }
      const double mean = sum / maps.columns / maps.rows;
      turn_as_masks_are(image, scene.recipe().terrain.file);
      files.add_image(claim(name + ".png"), image, {.srgb = channels > 1, .software = kMark});
      rows.push_back({name + ".png", fmt::format("{:.1f}%", 100 * mean)});
      return Json{{"file", name + ".png"}, {"mean", json_float(static_cast<float>(mean))}};
    };
    Json json{{"generator", kMark},
              {"region", axes_.json(maps.region)},
              {"columns", maps.columns},
              {"rows", maps.rows},
              {"sun", {options_.sun_bearing, options_.sun_elevation}},
              {"canopy", add("canopy", maps.canopy)},
              {"species", Json::object()}};
    FileNames names;
    for (const auto& [name, map] : maps.species) {
      json["species"][name] = add(names.take("canopy_" + name), map);
    }
    json["shadow"] = add("shadow", maps.shadow);
    json["litter"] = add("litter", maps.litter);
    json["color"] = add("color", maps.color, 4);
    files.add_text(claim("ground.json"), json_text(json, JsonSpacing::indented) + "\n");
    files.commit();
    report(json, fmt::format("wrote {}: {} by {}\n{}", printable(path_text(output_)), maps.columns,
                             maps.rows, table(rows, {8})));
  }

  void gather_options() {
    if (!sun_.empty()) {
      options_.sun_bearing = sun_[0];
      options_.sun_elevation = sun_[1];
    }
    if (options_.sun_elevation < 5 || options_.sun_elevation > 90 ||
        std::abs(options_.sun_bearing) > 720) {
      refuse("--sun", "the sun is out of range",
             "give a bearing within 720 degrees, and then an elevation from 5 to 90");
    }
    if (extension_of(output_) == ".png") {
      refuse("--output", "the maps are several files", "give a folder");
    }
    pixels_.resize(2);
    options_.columns = pixels_[0];
    options_.rows = pixels_[1];
    options_.scatter.region = region();
    options_.scatter.control = control_;
  }

  Path output_;
  bake::GroundOptions options_;
  Counts pixels_;
  Numbers sun_;
  bool plain_colors_ = false;
};

}  // namespace

void add_far_commands(Registry& registry) {
  add<BakeImpostorCommand>(registry, "bake impostor",
                           "Draw a model from all sides, as an atlas and as crossed cards");
  add<BakeGroundCommand>(registry, "bake ground",
                         "Draw the canopy, shadow, litter and colour of a recipe's plants as maps");
}

}  // namespace strew::command
