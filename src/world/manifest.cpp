#include "world/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "base/lists.hpp"
#include "base/names.hpp"
#include "io/gltf/cells.hpp"
#include "io/gltf/layouts.hpp"
#include "io/layout/formats.hpp"
#include "strew/io.hpp"
#include "world/build.hpp"

namespace strew::world {
namespace {

constexpr std::uint64_t kVersion = 1;
constexpr std::string_view kSignature = "\"strew_world\"";
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30U;
constexpr std::int64_t kFarthestCell = std::int64_t{1} << 40U;
constexpr const char* kBuildAgain = "run the build again";

using LayerNumbers = std::map<std::string, std::size_t>;

constexpr std::array kSceneFormats{
    SceneFormat{"usda", usd::open_scene, usd::cells_text, usd::root_text},
    SceneFormat{"tscn", godot::open_scene, godot::cells_text, godot::root_text},
};

bool is_cells_scene(std::string_view name) {
  return std::any_of(kSceneFormats.begin(), kSceneFormats.end(),
                     [&](const SceneFormat& format) { return format.cells_name() == name; });
}

bool is_made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool is_extension(std::string_view text) {
  return is_made_of(text, "abcdefghijklmnopqrstuvwxyz0123456789");
}

std::string hex(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

Json files_json(const std::vector<WorldFile>& files) {
  Json json = Json::array();
  for (const WorldFile& file : files) {
    json.push_back({{"name", file.name}, {"bytes", file.bytes}, {"xxh64", hex(file.hash)}});
  }
  return json;
}

Json cell_json(const WorldCell& cell, const LayoutInfo& info) {
  Json layers = Json::object();
  for (std::size_t layer = 0; layer < cell.layers.size(); ++layer) {
    if (cell.layers[layer] > 0) {
      layers[info.layers[layer].name] = cell.layers[layer];
    }
  }
  return {{"x", cell.x},
          {"z", cell.z},
          {"bounds", {cell.min.x, cell.min.y, cell.min.z, cell.max.x, cell.max.y, cell.max.z}},
          {"instances", cell.instances},
          {"clusters", cell.clusters},
          {"layers", layers},
          {"files", files_json(cell.files)}};
}

std::uint64_t read_hash(const JsonValue& json) {
  const std::string text = json.text();
  if (text.size() != 16 || !is_made_of(text, "0123456789abcdef")) {
    json.refuse("16 hexadecimal digits");
  }
  std::uint64_t hash = 0;
  std::from_chars(text.data(), text.data() + text.size(), hash, 16);
  return hash;
}

bool head_holds(const fs::path& path, std::string_view text) {
  constexpr std::size_t kHead = 256;
  return is_file(path) &&
         text_of(read_file(path).bytes).substr(0, kHead).find(text) != std::string::npos;
}

std::uint64_t read_seed(const JsonValue& json) {
  const std::string text = json.text();
  std::uint64_t seed = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (failure != std::errc() || end != text.data() + text.size()) {
    json.refuse("a whole number in quotes");
  }
  return seed;
}

std::int64_t read_within(const JsonValue& json, std::int64_t least, std::int64_t most) {
  const std::int64_t number = json.integer();
  if (number < least || number > most) {
    json.refuse(fmt::format("{} to {}", least, most));
  }
  return number;
}

std::string read_name(const JsonValue& json) {
  std::string name = json.text();
  if (!is_world_file_name(name)) {
    json.fail(excerpt(name) + " is not the name of one of a world's files", kBuildAgain);
  }
  return name;
}

// The first is named `first`, and the others start with `prefix`.
std::vector<WorldFile> read_files(const JsonValue& json, const std::string& first,
                                  const std::string& prefix) {
  std::vector<WorldFile> files;
  for (const JsonValue& item : json.items()) {
    const WorldFile& file = files.emplace_back(WorldFile{
        read_name(item.at("name")), item.at("bytes").whole(), read_hash(item.at("xxh64"))});
    if (!file.name.starts_with(files.size() == 1 ? first : prefix) &&
        !(first == kAssets && is_cells_scene(file.name))) {
      item.fail(excerpt(file.name) + " does not belong here", kBuildAgain);
    }
  }
  if (files.empty() || files[0].name != first) {
    json.fail("it lacks " + first, kBuildAgain);
  }
  return files;
}

WorldCell read_cell_entry(const JsonValue& json, const World& world, const LayerNumbers& layers) {
  const std::vector<double> bounds = json.at("bounds").numbers(6, 6);
  WorldCell cell{.x = read_within(json.at("x"), -kFarthestCell, kFarthestCell),
                 .z = read_within(json.at("z"), -kFarthestCell, kFarthestCell),
                 .min = {bounds[0], bounds[1], bounds[2]},
                 .max = {bounds[3], bounds[4], bounds[5]},
                 .instances = json.at("instances").whole(),
                 .clusters = json.at("clusters").whole()};
  cell.layers.resize(world.info.layers.size());
  for (const JsonValue& count : json.at("layers").members()) {
    const auto layer = layers.find(composed(count.key()));
    if (layer == layers.end()) {
      count.fail("the world has no such layer", kBuildAgain);
    }
    cell.layers[layer->second] = count.whole();
  }
  const std::string stem = cell_stem(cell.x, cell.z) + ".";
  cell.files = read_files(json.at("files"), stem + world.format, stem);
  return cell;
}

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

std::string cell_stem(std::int64_t x, std::int64_t z) { return fmt::format("cell_{}_{}", x, z); }

bool is_world_file_name(std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos || !is_extension(name.substr(dot + 1))) {
    return false;
  }
  const auto is = [stem = name.substr(0, dot)](std::string_view prefix, std::string_view letters) {
    return stem.starts_with(prefix) && is_made_of(stem.substr(prefix.size()), letters);
  };
  return name == kAssets || is_cells_scene(name) || is("cell_", "0123456789-_") ||
         is(std::string(kSharedFolder) + "/", "0123456789abcdef");
}

bool looks_like_manifest(const fs::path& path) { return head_holds(path, kSignature); }

bool shows_seed(const fs::path& path, std::uint64_t seed) {
  return head_holds(path, fmt::format("\n  \"seed\": \"{}\",", seed));
}

std::vector<WorldFile> files_of(const World& world) {
  std::vector<WorldFile> files = world.assets;
  for (const WorldCell& cell : world.cells) {
    files.insert(files.end(), cell.files.begin(), cell.files.end());
  }
  return files;
}

// A line for each file and cell, so that version control shows which changed.
std::string manifest_text(const World& world) {
  Json json{{"strew_world", kVersion}, {"cell_size", world.cell_size}, {"format", world.format}};
  if (world.compressed) {
    json["compressed"] = true;
  }
  if (world.bare_cells) {
    json["bare_cells"] = true;
  }
  // Seeds are text, since many readers of JSON round a number of 64 bits.
  if (world.seed && world.recipe_seed) {
    json["seed"] = std::to_string(*world.seed);
    json["recipe_seed"] = std::to_string(*world.recipe_seed);
  }
  if (!world.edit_log.empty()) {
    json["edits"] = {{"log", world.edit_log}, {"first", hex(world.first_edit)}};
    if (world.hand_edits != 0) {
      json["edits"]["by_hand"] = hex(world.hand_edits);
    }
  }
  if (const auto& shard = world.shard) {
    json["shard"] = {
        {"index", shard->index}, {"count", shard->count}, {"inputs", hex(world.inputs)}};
  }
  json["layout"] = layout_info_json(world.info);
  json["assets"] = files_json(world.assets);
  json["cells"] = Json::array();
  for (const WorldCell& cell : world.cells) {
    json["cells"].push_back(cell_json(cell, world.info));
  }
  return json_text(json, JsonSpacing::records) + "\n";
}

std::string unfinished_text(const Names& files) {
  return json_text({{"strew_world", kVersion}, {"unfinished", files}}, JsonSpacing::records) + "\n";
}

JsonValue open_manifest(const fs::path& path, ErrorKind if_newer) {
  JsonValue json = read_json(path, ErrorKind::input, kMostBytes);
  if (!json.is(JsonType::object) || !json.find("strew_world")) {
    json.fail("it is not the manifest of a world", "give a folder that strew build wrote");
  }
  if (const auto version = json.at("strew_world").whole(); version > kVersion) {
    throw Error(if_newer, path_text(path), newer_version_problem("world", version, kVersion),
                kNewerVersionFix);
  }
  return json;
}

std::optional<Names> unfinished_files(const JsonValue& manifest) {
  const std::optional<JsonValue> list = manifest.find("unfinished");
  if (!list) {
    return std::nullopt;
  }
  Names names;
  for (const JsonValue& name : list->items()) {
    names.insert(read_name(name));
  }
  return names;
}

World world_of(const JsonValue& manifest, const fs::path& folder) {
  if (manifest.find("unfinished")) {
    throw Error(ErrorKind::input, path_text(folder),
                "this world is unfinished: a build is writing it, or was stopped part-way",
                "wait for that build, or run it again");
  }
  World world{.folder = folder,
              .cell_size = static_cast<int>(read_within(manifest.at("cell_size"), 1, kLargestCell)),
              .format = manifest.at("format").text(),
              .info = read_layout_info(manifest.at("layout")),
              .assets = read_files(manifest.at("assets"), kAssets, kSharedFolder)};
  if (!is_extension(world.format)) {
    manifest.at("format").refuse("an extension such as \"glb\"");
  }
  world.compressed = manifest.find("compressed") && manifest.at("compressed").boolean();
  world.bare_cells = manifest.find("bare_cells") && manifest.at("bare_cells").boolean();
  if (const auto seed = manifest.find("seed")) {
    world.seed = read_seed(*seed);
    world.recipe_seed = read_seed(manifest.at("recipe_seed"));
  }
  if (const auto edits = manifest.find("edits")) {
    world.edit_log = edits->at("log").text();
    world.first_edit = read_hash(edits->at("first"));
    world.hand_edits = edits->find("by_hand") ? read_hash(edits->at("by_hand")) : 0;
  }
  if (const auto shard = manifest.find("shard")) {
    const std::int64_t count = read_within(shard->at("count"), 1, kMostShards);
    world.shard = {static_cast<int>(read_within(shard->at("index"), 0, count - 1)),
                   static_cast<int>(count)};
    world.inputs = read_hash(shard->at("inputs"));
  }
  LayerNumbers layers;
  for (std::size_t layer = 0; layer < world.info.layers.size(); ++layer) {
    layers.emplace(world.info.layers[layer].name, layer);
  }
  for (const JsonValue& item : manifest.at("cells").items()) {
    WorldCell cell = read_cell_entry(item, world, layers);
    if (!world.cells.empty() &&
        std::pair(cell.z, cell.x) <= std::pair(world.cells.back().z, world.cells.back().x)) {
      item.fail("this cell is repeated or out of order", kBuildAgain);
    }
    world.cells.push_back(std::move(cell));
  }
  return world;
}

}  // namespace strew::world

// Reads a world's manifest, models and cells.
namespace strew {
namespace {

using namespace world;

fs::path manifest_of(const fs::path& path) { return is_folder(path) ? path / kManifest : path; }

bool has_cache(const fs::path& folder) { return is_folder(folder / kCacheFolder); }

// A cell's file lists only the layers that it has, and a CSV only the assets too.
void renumber(Layout& cell, const LayoutInfo& info, const std::string& file) {
  const auto require = [&](bool holds, const std::string& name) {
    if (!holds) {
      throw Error(ErrorKind::input, file, "it and the manifest disagree about " + excerpt(name),
                  "run the build again");
    }
  };
  for (Cluster& cluster : cell.instances.clusters) {
    const LayerInfo& own = cell.info.layers[cluster.layer];
    const std::string& asset = own.assets[cluster.asset].name;
    cluster.layer = static_cast<std::uint32_t>(index_named(info.layers, own.name));
    require(cluster.layer < info.layers.size(), own.name);
    cluster.asset =
        static_cast<std::uint32_t>(index_named(info.layers[cluster.layer].assets, asset));
    require(cluster.asset < info.layers[cluster.layer].assets.size(), asset);
  }
  std::vector<std::vector<float>> columns;
  for (const AttributeInfo& wanted : info.attributes) {
    const auto own = static_cast<std::uint32_t>(index_named(cell.info.attributes, wanted.name));
    require(own < cell.info.attributes.size() &&
                cell.info.attributes[own].components == wanted.components,
            wanted.name);
    columns.push_back(cell.instances.attributes[own]);
  }
  cell.instances.attributes = std::move(columns);
}

}  // namespace

bool is_world(const fs::path& path) {
  const fs::path manifest = manifest_of(path);
  return manifest.filename() == kManifest &&
         (looks_like_manifest(manifest) || has_cache(manifest.parent_path()));
}

World read_world(const fs::path& path) {
  const fs::path manifest = manifest_of(path);
  std::error_code ignored;
  if (manifest != path && !fs::exists(manifest, ignored)) {
    throw has_cache(path)
        ? Error(ErrorKind::input, path_text(path),
                "this world is unfinished: it has no manifest.json yet",
                "wait for its build, or run that again")
        : Error(ErrorKind::input, path_text(path), "it is not a world: it has no manifest.json",
                "give a folder that strew build wrote");
  }
  return world_of(open_manifest(manifest, ErrorKind::input), manifest.parent_path());
}

void verify_world_file(const World& world, const WorldFile& file) {
  const fs::path path = resolve_path(world.folder, file.name);
  const auto refuse = [&](const char* problem) {
    throw Error(ErrorKind::input, path_text(path), problem,
                "run the build again, or wait for one that is running");
  };
  if (!is_file(path)) {
    refuse("the manifest lists it, but it is missing");
  }
  const FileBytes read = read_file(path);
  if (read.bytes.size() != file.bytes || file_hash(read.bytes) != file.hash) {
    refuse("it is damaged or changed: its hash is not the manifest's");
  }
}

void load_world_models(World& world, Warnings& warnings) {
  for (const WorldFile& file : world.assets) {
    verify_world_file(world, file);
  }
  const Layout palette = read_layout(world.folder / kAssets, warnings);
  for (LayerInfo& layer : world.info.layers) {
    const auto own = static_cast<std::uint32_t>(index_named(palette.info.layers, layer.name));
    if (own < palette.info.layers.size() &&
        palette.info.layers[own].assets.size() == layer.assets.size()) {
      layer.assets = palette.info.layers[own].assets;
    }
  }
}

Instances read_cell(const World& world, const WorldCell& cell, Warnings& warnings) {
  for (const WorldFile& file : cell.files) {
    verify_world_file(world, file);
  }
  // An engine's scene is only written, and has the same instances beside it as a .strew file.
  const WorldFile& readable = scene_format(world.format) ? cell.files.back() : cell.files.at(0);
  const fs::path path = resolve_path(world.folder, readable.name);
  Layout layout = is_gltf_format(world.format) ? gltf::read_layout_without_models(path, warnings)
                                               : read_layout(path, warnings);
  renumber(layout, world.info, path_text(path));
  if (world.bare_cells) {
    for (Cluster& cluster : layout.instances.clusters) {
      cluster.bounds = gltf::bounds_around(
          layout.instances, cluster, world.info.layers[cluster.layer].assets[cluster.asset].bounds);
    }
  }
  return std::move(layout.instances);
}

void replay(const World& world, Sink& sink, Warnings& warnings) {
  Estimate estimate;
  for (const WorldCell& cell : world.cells) {
    estimate.instances += static_cast<double>(cell.instances);
    estimate.clusters += static_cast<double>(cell.clusters);
  }
  sink.begin(world.info, estimate);
  for (const WorldCell& cell : world.cells) {
    sink.write(read_cell(world, cell, warnings));
  }
  sink.finish();
}

}  // namespace strew
