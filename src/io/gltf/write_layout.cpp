// A layout's clusters as glTF nodes. Each batch's columns go to the file as they are, one view a
// column, and a cluster's accessors are ranges of those views. What is written for each cluster or
// instance is formatted directly: a tree for each would take longer than placing it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/gltf/compression.hpp"
#include "io/gltf/layouts.hpp"
#include "io/gltf/writing.hpp"
#include "io/layout/formats.hpp"
#include "io/text/text.hpp"
#include "math/vector.hpp"
#include "strew/runtime.hpp"

namespace strew::gltf {
namespace {

// Generous lengths of JSON, in bytes.
constexpr double kNodeJson = 400;
constexpr double kAccessorJson = 120;
constexpr double kLodJson = 40;
constexpr double kGroundChunkJson = 1200;

// What a quad of ground takes at the least: a position, a normal and a UV.
constexpr std::uint64_t kLeastQuadBytes = 32;

std::string translation_json(const Point& origin) {
  return fmt::format(R"("translation":[{},{},{}])", origin.x, origin.y, origin.z);
}

std::string bounds_json(const Bounds& bounds) {
  const auto corner_json = [](const Vec3& corner) {
    // JSON has no infinity.
    constexpr float kLargest = std::numeric_limits<float>::max();
    return fmt::format("[{},{},{}]", std::clamp(corner.x, -kLargest, kLargest),
                       std::clamp(corner.y, -kLargest, kLargest),
                       std::clamp(corner.z, -kLargest, kLargest));
  };
  return fmt::format(R"({{"min":{},"max":{}}})", corner_json(bounds.min), corner_json(bounds.max));
}

// With room for rounded poses, and on steps that print short.
Bounds bounds_when_packed(const Instances& batch, const Cluster& cluster, const Bounds& model) {
  float scale = 0;
  for (const Vec3& one : std::span(batch.scales).subspan(cluster.first, cluster.count)) {
    scale = std::max({scale, std::abs(one.x), std::abs(one.y), std::abs(one.z)});
  }
  const float room = kPackedPoseError * scale * length(max_each(model.max, model.min * -1));
  const auto outward = [&](const Vec3& corner, float way) {
    const auto step = [&](float at) { return way * std::ceil((way * at + room) * 4) / 4; };
    return Vec3{step(corner.x), step(corner.y), step(corner.z)};
  };
  return {outward(cluster.bounds.min, -1), outward(cluster.bounds.max, 1)};
}

// An underscore and the name in capitals, numbered where that would not be unique.
std::vector<std::string> attribute_names(const std::vector<AttributeInfo>& attributes) {
  std::vector<std::string> names;
  for (const AttributeInfo& attribute : attributes) {
    std::string plain = "_";
    for (const char letter : lower_case(attribute.name)) {
      plain += letter >= 'a' && letter <= 'z'   ? static_cast<char>(letter - 'a' + 'A')
               : letter >= '0' && letter <= '9' ? letter
                                                : '_';
    }
    // The one name under which viewers colour instances.
    std::string name = attribute.name == "tint" && attribute.components == 3 ? "_COLOR_0" : plain;
    for (int number = 2; name == kIdAttribute || std::count(names.begin(), names.end(), name) > 0;
         ++number) {
      name = fmt::format("{}_{}", plain, number);
    }
    names.push_back(name);
  }
  return names;
}

Json file_extras(const LayoutInfo& info, const LayoutNames& names) {
  Json ours{{"version", kLayoutVersion},
            {"layout", layout_info_json(info)},
            {"attributes", names.attributes},
            {"meshes", Json::array()}};
  for (const auto& layer : names.meshes) {
    Json& meshes = ours["meshes"].emplace_back(Json::array());
    for (const std::optional<std::size_t> mesh : layer) {
      meshes.push_back(mesh ? Json(*mesh) : Json());
    }
  }
  for (const auto& [lod, mesh] : names.lod_meshes) {
    ours["mesh_count"] = names.mesh_count;
    ours["lod_meshes"].push_back({std::get<0>(lod), std::get<1>(lod), std::get<2>(lod), mesh});
  }
  for (const auto& [asset, mesh] : names.collision_meshes) {
    ours["mesh_count"] = names.mesh_count;
    ours["collision_meshes"].push_back({asset.first, asset.second, mesh});
  }
  return {{"strew", ours}};
}

// One column of a batch.
struct Column {
  std::string name;  // As JSON.
  Format format;
  Bytes bytes;
  std::function<Packed()> pack;
  std::optional<std::size_t> view;   // Written when a cluster first needs it.
  std::optional<std::size_t> taken;  // Counts instances, if the view holds only those that use it.
};

class LayoutWriter final : public Sink {
 public:
  LayoutWriter(const std::filesystem::path& path, WriteOptions options, SharedFiles* shared)
      : file_(path, shared), options_(std::move(options)) {
    file_.compress(options_.compress);
  }

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    info_ = info;
    names_.attributes = attribute_names(info.attributes);
    std::optional<GroundMesher> ground;
    std::vector<Window> chunks;
    if (options_.terrain) {
      ground.emplace(*options_.terrain);
      chunks = ground->chunks(ground->window_of(info.region));
    }
    file_.reserve_json(json_guess_for(estimate) +
                       kGroundChunkJson * static_cast<double>(chunks.size()));
    if (ground) {
      check_room_for_ground(chunks);
    }
    for (const LayerInfo& layer : info.layers) {
      write_assets(layer);
    }
    if (ground) {
      write_ground(*ground, chunks);
    }
    write_surfaces();
  }

  void write(const Instances& batch) override {
    if (batch.clusters.empty()) {
      return;
    }
    if (options_.compress && !options_.nodes) {
      // Each compressed view costs some 250 bytes, so small batches share theirs.
      constexpr std::size_t kLeastInAView = 32768;
      append(waiting_, batch);
      if (waiting_.ids.size() >= kLeastInAView) {
        write_instanced(std::exchange(waiting_, {}));
      }
      return;
    }
    // Nodes take more than this, so either way a huge batch is refused before it is written.
    file_.check_room(batch.positions.size() * (2 * sizeof(Vec3) + sizeof(Quat)));
    if (options_.nodes) {
      for (const Cluster& cluster : batch.clusters) {
        write_plain(batch, cluster);
        file_.check_room(0);
      }
    } else {
      write_instanced(batch);
    }
  }

  void finish() override {
    if (!waiting_.clusters.empty()) {
      write_instanced(waiting_);
    }
    file_.finish(json_text(file_extras(info_, names_)));
  }

 private:
  // What the nodes of an asset's clusters share.
  struct AssetText {
    std::size_t mesh = 0;
    std::string name;    // As JSON.
    std::string extras;  // An object, without its closing brace.
  };

  [[nodiscard]] double json_guess_for(const Estimate& estimate) const {
    double models = 4000;
    for (const auto& named : options_.surfaces) {
      models += named.second.model ? json_guess(*named.second.model) : 0;
    }
    std::size_t longest_names = 0;
    for (const LayerInfo& layer : info_.layers) {
      for (const AssetInfo& asset : layer.assets) {
        models += asset.model ? json_guess(*asset.model) : json_guess(box_model({}));
        models += asset.collision_mesh ? json_guess(*asset.collision_mesh) : 0;
        for (const LodInfo& lod : asset.lods) {
          models += (lod.model ? json_guess(*lod.model) : 0) + kLodJson * estimate.clusters;
        }
        longest_names = std::max(longest_names, layer.name.size() + asset.name.size());
      }
    }
    const std::size_t columns = 3 + (options_.ids ? 1 : 0) + info_.attributes.size();
    const double cluster = kNodeJson + 2 * static_cast<double>(longest_names) +
                           kAccessorJson * static_cast<double>(columns);
    // Plain nodes leave little in the buffer, so moving it costs less than a guess could waste.
    return options_.nodes ? 0 : models + estimate.clusters * cluster;
  }

  void write_assets(const LayerInfo& layer) {
    assets_.emplace_back();
    names_.meshes.emplace_back();
    for (const AssetInfo& asset : layer.assets) {
      const bool real = asset.model && has_triangles(*asset.model);
      AssetText text{real ? write_mesh(file_, asset.model, asset.name)
                          : write_mesh(file_, box_model(asset.bounds), asset.name),
                     json_string(layer.name + "/" + asset.name)};
      Json extras{{"layer", layer.name}, {"asset", asset.name}};
      if (asset.cull) {
        extras["cull"] = {asset.cull->min, asset.cull->max};
      }
      write_lods(asset, extras);
      if (real && asset.collision && asset.collision_mesh) {
        const std::size_t shape =
            write_mesh(file_, asset.collision_mesh, asset.name + "_collision");
        names_.collision_meshes[{assets_.size() - 1, assets_.back().size()}] = shape;
        names_.mesh_count = std::max(names_.mesh_count, shape + 1);
        extras["collision"] = shape;
      }
      if (layer.gameplay) {
        extras["gameplay"] = true;
      }
      text.extras = json_text(extras);
      text.extras.pop_back();
      names_.mesh_count = std::max(names_.mesh_count, text.mesh + 1);
      names_.meshes.back().push_back(real ? std::optional(text.mesh) : std::nullopt);
      assets_.back().push_back(std::move(text));
    }
  }

  // Writes the coarser meshes of the asset in hand, and lists them in `extras`. They
  // get no nodes, so that a reader that knows nothing of them draws each instance once.
  void write_lods(const AssetInfo& asset, Json& extras) {
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      const LodInfo& lod = asset.lods[i];
      if (lod.model && has_triangles(*lod.model)) {
        const std::size_t mesh =
            write_mesh(file_, lod.model, fmt::format("{}_LOD{}", asset.name, i + 1));
        names_.lod_meshes[{assets_.size() - 1, assets_.back().size(), i}] = mesh;
        names_.mesh_count = std::max(names_.mesh_count, mesh + 1);
        extras["lods"].push_back({{"mesh", mesh}, {"distance", lod.distance}});
        if (lod.impostor) {
          extras["lods"].back()["impostor"] = true;
        }
      }
    }
  }

  void check_room_for_ground(const std::vector<Window>& chunks) const {
    std::uint64_t quads = 0;
    for (const Window& chunk : chunks) {
      quads += static_cast<std::uint64_t>(chunk.columns - 1) * (chunk.rows - 1);
    }
    if (!options_.compress && !options_.terrain->heights->traits().may_have_holes) {
      file_.check_room(quads * kLeastQuadBytes);
    }
  }

  // Matt, and with any picture, which does not repeat.
  std::size_t write_ground_material() {
    const std::optional<Texture> picture = read_ground_picture(options_.terrain_image);
    if (!picture) {
      return write_material(file_, {.materials = {{.name = "terrain"}}}, 0);
    }
    const auto add = [&](const char* array, const Json& item) {
      return file_.add_once(array, json_text(item));
    };
    const Bytes bytes = picture->image.bytes;
    const std::size_t image =
        add("images", {{"mimeType", media_type(bytes)}, {"bufferView", file_.add_view(bytes)}});
    const std::size_t sampler = add(
        "samplers", {{"magFilter", 9729}, {"minFilter", 9987}, {"wrapS", 33071}, {"wrapT", 33071}});
    const std::size_t texture = add("textures", {{"source", image}, {"sampler", sampler}});
    const Json pbr{{"metallicFactor", 0}, {"baseColorTexture", {{"index", texture}}}};
    return add("materials", {{"name", "terrain"}, {"pbrMetallicRoughness", pbr}});
  }

  void write_ground(const GroundMesher& ground, const std::vector<Window>& chunks) {
    const std::size_t material = write_ground_material();
    const auto look = options_.terrain_image.empty() ? GroundLook::colours : GroundLook::picture;
    for (const Window& chunk : chunks) {
      const GroundPiece piece = ground.mesh(chunk, look);
      if (!piece.primitive.indices.empty()) {
        const std::size_t mesh =
            file_.add("meshes", fmt::format(R"({{"name":"terrain","primitives":[{}]}})",
                                            write_primitive(file_, piece.primitive, material)));
        names_.mesh_count = mesh + 1;
        file_.add_root(
            fmt::format(R"({{"name":"terrain","mesh":{},{},"extras":{{"terrain":true}}}})", mesh,
                        translation_json(piece.origin)));
      }
    }
  }

  void write_surfaces() {
    for (const auto& [name, surface] : options_.surfaces) {
      if (!surface.model || !has_triangles(*surface.model)) {
        throw Error(ErrorKind::usage, "surface " + json_string(name), "it has no triangles",
                    "load its model first");
      }
      Json node{{"name", name}, {"mesh", write_mesh(file_, *surface.model, name)}};
      if (const auto matrix = matrix_of(surface); matrix != matrix_of({})) {
        node["matrix"] = matrix;
      }
      node["extras"] = {{"terrain", true}, {"surface", name}};
      file_.add_root(json_text(node));
    }
  }

  // Without the values of the clusters whose layers lack it.
  [[nodiscard]] Packed pack_used(const Instances& batch, std::size_t attribute) const {
    const std::size_t width = info_.attributes[attribute].components;
    std::vector<float> used;
    for (const Cluster& cluster : batch.clusters) {
      if (std::ranges::count(info_.layers.at(cluster.layer).attributes, attribute) > 0) {
        const auto own = std::span(batch.attributes[attribute])
                             .subspan(cluster.first * width, cluster.count * width);
        used.insert(used.end(), own.begin(), own.end());
      }
    }
    return pack_attribute(info_.attributes[attribute], used);
  }

  // The attributes come first, under their own indices, and then what every cluster has.
  [[nodiscard]] std::vector<Column> columns_of(const Instances& batch) const {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < info_.attributes.size(); ++i) {
      columns.push_back({json_string(names_.attributes[i]),
                         {Component::f32, info_.attributes[i].components},
                         bytes_of(std::span(batch.attributes.at(i))),
                         [&, i] { return pack_used(batch, i); }});
      if (options_.compress) {
        columns.back().taken = 0;
      }
    }
    const auto add = [&](const char* name, const Format& format, const auto& values, auto pack) {
      columns.push_back({json_string(name), format, bytes_of(std::span(values)),
                         [&values, pack] { return pack(values); }});
    };
    add("TRANSLATION", {Component::f32, 3}, batch.positions, pack_positions);
    add("ROTATION", {Component::f32, 4}, batch.rotations, pack_rotations);
    add("SCALE", {Component::f32, 3}, batch.scales, pack_scales);
    if (options_.ids) {
      add(kIdAttribute, {Component::u16, 4}, batch.ids, pack_ids);
    }
    return columns;
  }

  // `content` is the members that draw the instances.
  void write_cluster_node(const Cluster& cluster, const std::string& content) {
    const AssetText& asset = assets_.at(cluster.layer).at(cluster.asset);
    const LightmapAtlas atlas = lightmap_atlas(info_, cluster);
    const std::string lightmap =
        atlas.width > 0 ? fmt::format(R"(,"lightmap":[{},{}])", atlas.width, atlas.height) : "";
    file_.add_root(fmt::format(R"({{"name":{},{},{},"extras":{}{},"bounds":{}}}}})", asset.name,
                               translation_json(cluster.origin), content, asset.extras, lightmap,
                               bounds_json(cluster.bounds)));
  }

  void write_instanced(const Instances& batch) {
    file_.declare_extension(kInstancing, true);
    std::vector<Column> columns = columns_of(batch);
    for (Cluster cluster : batch.clusters) {
      if (options_.compress) {
        cluster.bounds = bounds_when_packed(
            batch, cluster, info_.layers.at(cluster.layer).assets.at(cluster.asset).bounds);
      }
      write_instanced(columns, cluster);
    }
  }

  void write_instanced(std::vector<Column>& columns, const Cluster& cluster) {
    std::string attributes;
    const auto add = [&](Column& column) {
      if (!column.view && options_.compress) {
        const Packed packed = column.pack();
        column.view = file_.add_view(packed.data.bytes, Target::other, 0, packed.packing);
        column.format = packed.format;
      } else if (!column.view) {
        column.view = file_.add_view(column.bytes);
      }
      const std::size_t first = column.taken.value_or(cluster.first);
      if (column.taken) {
        *column.taken += cluster.count;
      }
      const std::size_t accessor =
          file_.add("accessors", fmt::format(R"({{"bufferView":{},"byteOffset":{},{}}})",
                                             *column.view, first * column.format.size(),
                                             accessor_members(column.format, cluster.count)));
      attributes += fmt::format("{}{}:{}", attributes.empty() ? "" : ",", column.name, accessor);
    };
    for (std::size_t i = info_.attributes.size(); i < columns.size(); ++i) {
      add(columns[i]);
    }
    for (const std::uint32_t attribute : info_.layers.at(cluster.layer).attributes) {
      add(columns.at(attribute));
    }
    write_cluster_node(
        cluster,
        fmt::format(R"("mesh":{},"extensions":{{"{}":{{"attributes":{{{}}}}}}})",
                    assets_[cluster.layer].at(cluster.asset).mesh, kInstancing, attributes));
  }

  // The id and the attributes, under the names that instancing would give them.
  [[nodiscard]] std::string instance_extras(const Instances& batch, const Cluster& cluster,
                                            std::size_t index) const {
    Json extras;
    if (options_.ids) {
      extras["id"] = std::to_string(batch.ids[index]);
    }
    for (const std::uint32_t attribute : info_.layers[cluster.layer].attributes) {
      const std::size_t width = info_.attributes.at(attribute).components;
      for (std::size_t i = index * width; i < (index + 1) * width; ++i) {
        extras[names_.attributes[attribute]].push_back(
            json_float(batch.attributes.at(attribute)[i]));
      }
    }
    return extras.is_null() ? "" : R"(,"extras":)" + json_text(extras);
  }

  void write_plain(const Instances& batch, const Cluster& cluster) {
    const std::size_t mesh = assets_.at(cluster.layer).at(cluster.asset).mesh;
    const std::string name = json_string(info_.layers[cluster.layer].assets[cluster.asset].name);
    std::string children;
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Quat& q = batch.rotations[i];
      const Vec3& s = batch.scales[i];
      const std::size_t node = file_.add(
          "nodes",
          fmt::format(R"({{"name":{},"mesh":{},{},"rotation":[{},{},{},{}],"scale":[{},{},{}]{}}})",
                      name, mesh, translation_json(to_point(batch.positions[i])), q.x, q.y, q.z,
                      q.w, s.x, s.y, s.z, instance_extras(batch, cluster, i)));
      children += fmt::format("{}{}", children.empty() ? "" : ",", node);
    }
    write_cluster_node(cluster, R"("children":[)" + children + "]");
  }

  FileWriter file_;
  WriteOptions options_;
  LayoutInfo info_;
  LayoutNames names_;
  std::vector<std::vector<AssetText>> assets_;  // By layer and asset.
  Instances waiting_;                           // To be compressed with the next batch.
};

}  // namespace

Instances one_of_each(const LayoutInfo& info) {
  Instances all;
  for (std::uint32_t layer = 0; layer < info.layers.size(); ++layer) {
    const std::vector<AssetInfo>& assets = info.layers[layer].assets;
    for (std::uint32_t asset = 0; asset < assets.size(); ++asset) {
      all.clusters.push_back({layer, asset, all.clusters.size(), 1, {}, assets[asset].bounds});
    }
  }
  const std::size_t count = all.clusters.size();
  all.positions.resize(count);
  all.rotations.resize(count);
  all.scales.resize(count, {1, 1, 1});
  all.ids.resize(count);
  all.keys.resize(count);
  for (const AttributeInfo& attribute : info.attributes) {
    all.attributes.emplace_back(count * attribute.components, attribute.fallback);
  }
  return all;
}

std::unique_ptr<Sink> open_layout(const std::filesystem::path& path, const WriteOptions& options,
                                  SharedFiles* shared) {
  return std::make_unique<LayoutWriter>(path, options, shared);
}

void write_assets(const std::filesystem::path& path, const LayoutInfo& info, SharedFiles* shared,
                  bool compress) {
  replay({info, one_of_each(info)},
         *open_layout(path, {.nodes = true, .compress = compress}, shared));
}

}  // namespace strew::gltf
