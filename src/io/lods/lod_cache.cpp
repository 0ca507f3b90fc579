// Keeps bakes between runs. KEY.lods is a checksum and then CBOR, which holds every level's arrays
// bit for bit; KEY.glb holds the impostor's material.
#include <fmt/format.h>
#include <meshoptimizer.h>
#include <xxhash.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <system_error>
#include <utility>

#include "io/file/platform.hpp"
#include "io/gltf/document.hpp"
#include "io/impostor/impostors.hpp"
#include "io/lods/levels.hpp"

namespace strew::lods {
namespace {

// Raise it with any change to what levels or impostors are baked.
constexpr int kBakeVersion = 6;
constexpr std::uintmax_t kMostCacheBytes = 1U << 30U;

std::uint64_t checksum_of(Bytes bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

template <class T>
Json packed(const std::vector<T>& values) {
  const Bytes bytes = bytes_of(std::span(values));
  return Json::binary({bytes.begin(), bytes.end()});
}

template <class T>
void unpack(const Json& json, std::vector<T>& values) {
  values.resize(json.get_binary().size() / sizeof(T));
  std::copy_n(json.get_binary().begin(), values.size() * sizeof(T),
              reinterpret_cast<std::uint8_t*>(values.data()));
}

Json packed_mesh(const Model& model) {
  Json json{{"sway", model.sway},
            {"error", model.lod_error},
            {"impostor", model.impostor},
            {"primitives", Json::array()}};
  for (const Primitive& primitive : model.primitives) {
    Json attributes = Json::array();
    for (const VertexAttribute& attribute : primitive.attributes) {
      attributes.push_back({attribute.name, attribute.components, packed(attribute.values)});
    }
    json["primitives"].push_back({primitive.node, primitive.material, packed(primitive.positions),
                                  packed(primitive.normals), packed(primitive.indices),
                                  std::move(attributes)});
  }
  return json;
}

Model unpacked_mesh(const Json& json) {
  Model model{
      .sway = json.at("sway"), .lod_error = json.at("error"), .impostor = json.at("impostor")};
  for (const Json& one : json.at("primitives")) {
    Primitive primitive{.node = one.at(0), .material = one.at(1)};
    unpack(one.at(2), primitive.positions);
    unpack(one.at(3), primitive.normals);
    unpack(one.at(4), primitive.indices);
    for (const Json& attribute : one.at(5)) {
      primitive.attributes.push_back({attribute.at(0), attribute.at(1)});
      unpack(attribute.at(2), primitive.attributes.back().values);
    }
    model.primitives.push_back(std::move(primitive));
  }
  return model;
}

// Empty if the user has none.
fs::path cache_folder() {
  for (const auto& [name, below] : {std::pair("STREW_CACHE", "lods"),
                                    {"XDG_CACHE_HOME", "strew/lods"},
                                    {"LOCALAPPDATA", "strew/lods"},
                                    {"HOME", ".cache/strew/lods"}}) {
    if (const fs::path folder = platform::path_in_variable(name); !folder.empty()) {
      return folder / below;
    }
  }
  return {};
}

fs::path material_file(fs::path entry) { return entry.replace_extension(".glb"); }

std::optional<BakedLods> read_entry(const fs::path& entry, const Model& model) {
  const FileBytes file = read_file(entry);
  const Bytes body = file.bytes.subspan(std::min<std::size_t>(16, file.bytes.size()));
  if (text_of(file.bytes).substr(0, 16) != fmt::format("{:016x}", checksum_of(body))) {
    return std::nullopt;
  }
  const Json json = Json::from_cbor(body.begin(), body.end());
  BakedLods baked{.limit = json.at("limit"), .no_impostor = json.at("no_impostor")};
  for (const Json& stored : json.at("levels")) {
    Model level = unpacked_mesh(stored);
    if (!stored.contains("material")) {
      baked.levels.push_back(as_level_of(model, std::move(level)));
      continue;
    }
    if (stored["material"] != checksum_of(read_file(material_file(entry)).bytes)) {
      return std::nullopt;
    }
    Warnings unheard;
    const SharedModel cards = load_model(material_file(entry), {}, unheard);
    level.materials = cards->materials;
    level.source = cards->source;
    baked.levels.push_back(std::make_shared<const Model>(as_impostor_of(model, std::move(level))));
  }
  return baked;
}

void write_entry(const fs::path& entry, const Model& model, const BakedLods& baked) {
  Json json{{"limit", baked.limit}, {"no_impostor", baked.no_impostor}, {"levels", Json::array()}};
  for (const SharedModel& level : baked.levels) {
    json["levels"].push_back(packed_mesh(*level));
    if (level->source != model.source) {
      write_model(material_file(entry), *level);
      json["levels"].back()["material"] = checksum_of(read_file(material_file(entry)).bytes);
    }
  }
  const std::vector<std::uint8_t> body = Json::to_cbor(json);
  write_file(entry, bytes_of(fmt::format("{:016x}{}", checksum_of(body), text_of(body))));
}

// The oldest bakes go first.
void trim_cache(const fs::path& folder) {
  std::error_code failure;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (extension_of(entry->path()) == ".lods") {
      entries.emplace_back(entry->last_write_time(failure), entry->path());
    }
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t bytes = 0;
  for (const auto& entry : entries) {
    const bool is_over = bytes > kMostCacheBytes;
    for (const fs::path& file : {entry.second, material_file(entry.second)}) {
      const std::uintmax_t size = fs::file_size(file, failure);
      bytes += failure ? 0 : size;
      if (is_over) {
        fs::remove(file, failure);
      }
    }
  }
}

}  // namespace

std::uint64_t bake_key(const Model& model, const LodOptions& options) {
  Json json{kBakeVersion,      version(),        MESHOPTIMIZER_VERSION,
            options.levels,    options.impostor, options.impostor_size.value_or(0),
            options.wood,      options.leaves,   model.wind_attributes,
            packed_mesh(model)};
  for (int i = 0; i < std::ssize(model.materials); ++i) {
    const gltf::PbrMaterial pbr = gltf::pbr_material(model, i);
    const Material& material = pbr.material;
    json.push_back({material.name, material.base_color, material.roughness, material.alpha_mode,
                    material.alpha_cutoff, material.double_sided});
    for (const auto& map : {pbr.color_map, pbr.surface_map, pbr.gloss_map, pbr.normal_map,
                            pbr.occlusion_map, pbr.emission_map}) {
      json.push_back(map ? Json{checksum_of(map->image.bytes), map->wrap} : Json());
    }
    if (model.source && i < std::ssize(model.source->materials)) {
      json.push_back(model.source->document->json["materials"][model.source->materials[i]]);
    }
  }
  return checksum_of(Json::to_cbor(json));
}

BakedLods cached_lods(const Model& model, const LodOptions& options, Warnings& warnings,
                      const std::function<void()>& before_baking) {
  std::atomic<double> done = 0;
  const fs::path folder = cache_folder();
  if (folder.empty()) {
    before_baking();
    return make_levels(model, options, done);
  }
  const fs::path entry =
      resolve_path(folder, fmt::format("{:016x}.lods", bake_key(model, options)));
  std::optional<BakedLods> baked;
  try {
    baked = read_entry(entry, model);
  } catch (const Error&) {
    baked.reset();  // It is not there, or not whole.
  }
  if (baked) {
    return std::move(*baked);
  }
  before_baking();
  baked = make_levels(model, options, done);
  try {
    write_entry(entry, model, *baked);
    trim_cache(folder);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) {
      throw;
    }
    const Message warning{path_text(folder),
                          "levels of detail cannot be kept there, so every run bakes them again",
                          "set STREW_CACHE to a folder that can be written"};
    if (std::ranges::count(warnings, warning.place, &Message::place) == 0) {
      warnings.push_back(warning);
    }
  }
  return std::move(*baked);
}

}  // namespace strew::lods
