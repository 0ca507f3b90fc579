// A layout's clusters as glTF nodes. Each batch's columns go to the file as they are, one view a
// column, and a cluster's accessors are ranges of those views.
#include <fmt/core.h>

#include <algorithm>

#include "io/gltf/check.hpp"
#include "io/gltf/ground_mesh.hpp"
#include "io/gltf/layout_extras.hpp"
#include "io/gltf/layouts.hpp"
#include "io/gltf/materials.hpp"
#include "io/gltf/meshes.hpp"
#include "io/gltf/transform.hpp"
#include "io/gltf/uri.hpp"
#include "strew/drawing.hpp"

namespace strew {
namespace gltf {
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

// One column of a batch.
struct Column {
  std::string name;  // As JSON.
  Format format;
  Bytes bytes;
  std::optional<std::size_t> view;  // Written when a cluster first needs it.
};

class LayoutWriter final : public Sink {
 public:
  LayoutWriter(const std::filesystem::path& path, WriteOptions options, SharedFiles* shared)
      : file_(path, shared), options_(std::move(options)) {}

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
    // Nodes take more than this, so either way a huge batch is refused before it is written.
    file_.check_room(batch.positions.size() * (2 * sizeof(Vec3) + sizeof(Quat)));
    if (options_.nodes) {
      for (const Cluster& cluster : batch.clusters) {
        write_plain(batch, cluster);
        file_.check_room(0);
      }
      return;
    }
    file_.declare_extension(kInstancing, true);
    std::vector<Column> columns = columns_of(batch);
    for (const Cluster& cluster : batch.clusters) {
      write_instanced(columns, cluster);
    }
  }

  void finish() override { file_.finish(file_extras(info_, names_)); }

 private:
  // What the nodes of an asset's clusters share.
  struct AssetText {
    std::size_t mesh = 0;
    std::string name;    // As JSON.
    std::string extras;  // Members, without braces.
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
                     json_string(layer.name + "/" + asset.name),
                     fmt::format(R"("layer":{},"asset":{})", json_string(layer.name),
                                 json_string(asset.name))};
      if (asset.cull) {
        text.extras += fmt::format(R"(,"cull":[{},{}])", json_number(asset.cull->min),
                                   json_number(asset.cull->max));
      }
      text.extras += write_lods(asset) + (layer.gameplay ? R"(,"gameplay":true)" : "");
      names_.mesh_count = std::max(names_.mesh_count, text.mesh + 1);
      names_.meshes.back().push_back(real ? std::optional(text.mesh) : std::nullopt);
      assets_.back().push_back(std::move(text));
    }
  }

  // Writes the coarser meshes of the asset in hand, and returns them as a member of `extras`. They
  // get no nodes, so that a reader that knows nothing of them draws each instance once.
  std::string write_lods(const AssetInfo& asset) {
    std::string lods;
    for (std::size_t i = 0; i < asset.lods.size(); ++i) {
      const LodInfo& lod = asset.lods[i];
      if (lod.model && has_triangles(*lod.model)) {
        const std::size_t mesh =
            write_mesh(file_, lod.model, fmt::format("{}_LOD{}", asset.name, i + 1));
        names_.lod_meshes[{assets_.size() - 1, assets_.back().size(), i}] = mesh;
        names_.mesh_count = std::max(names_.mesh_count, mesh + 1);
        lods += fmt::format(R"({}{{"mesh":{},"distance":{}}})", lods.empty() ? "" : ",", mesh,
                            json_number(lod.distance));
      }
    }
    return lods.empty() ? "" : R"(,"lods":[)" + lods + "]";
  }

  void check_room_for_ground(const std::vector<Window>& chunks) const {
    std::uint64_t quads = 0;
    for (const Window& chunk : chunks) {
      quads += static_cast<std::uint64_t>(chunk.columns - 1) * (chunk.rows - 1);
    }
    if (!options_.terrain->heights->traits().may_have_holes) {
      file_.check_room(quads * kLeastQuadBytes);
    }
  }

  std::size_t write_ground_material() {
    if (options_.terrain_image.empty()) {
      return write_material(file_, {.materials = {{.name = "terrain"}}}, 0);
    }
    const FileBytes picture = read_file(options_.terrain_image);
    if (const std::string type = media_type(picture.bytes);
        type != "image/png" && type != "image/jpeg") {
      throw Error(ErrorKind::input, path_text(options_.terrain_image),
                  "glTF cannot hold this kind of picture", "save it as a PNG or a JPEG");
    }
    return write_picture_material(file_, "terrain", picture.bytes);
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
      JsonWriter json;
      json.begin_object().member("name", name);
      json.member("mesh", write_mesh(file_, *surface.model, name));
      if (const auto matrix = matrix_of(surface); matrix != matrix_of({})) {
        json.key("matrix").begin_array();
        for (const double number : matrix) {
          json.value(number);
        }
        json.end_array();
      }
      json.key("extras").begin_object().member("terrain", true).member("surface", name);
      file_.add_root(json.end_object().end_object().text());
    }
  }

  // The attributes come first, under their own indices, and then what every cluster has.
  [[nodiscard]] std::vector<Column> columns_of(const Instances& batch) const {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < info_.attributes.size(); ++i) {
      columns.push_back({json_string(names_.attributes[i]),
                         {Component::f32, info_.attributes[i].components},
                         bytes_of(std::span(batch.attributes.at(i)))});
    }
    const auto add = [&](const char* name, const Format& format, const auto& values) {
      columns.push_back({json_string(name), format, bytes_of(std::span(values))});
    };
    add("TRANSLATION", {Component::f32, 3}, batch.positions);
    add("ROTATION", {Component::f32, 4}, batch.rotations);
    add("SCALE", {Component::f32, 3}, batch.scales);
    if (options_.ids) {
      add(kIdAttribute, {Component::u16, 4}, batch.ids);
    }
    return columns;
  }

  // `content` is the members that draw the instances.
  void write_cluster_node(const Cluster& cluster, const std::string& content) {
    const AssetText& asset = assets_.at(cluster.layer).at(cluster.asset);
    const LightmapAtlas atlas = lightmap_atlas(info_, cluster);
    const std::string lightmap =
        atlas.width > 0 ? fmt::format(R"(,"lightmap":[{},{}])", atlas.width, atlas.height) : "";
    file_.add_root(fmt::format(R"({{"name":{},{},{},"extras":{{{}{},"bounds":{}}}}})", asset.name,
                               translation_json(cluster.origin), content, asset.extras, lightmap,
                               bounds_json(cluster.bounds)));
  }

  void write_instanced(std::vector<Column>& columns, const Cluster& cluster) {
    std::string attributes;
    const auto add = [&](Column& column) {
      if (!column.view) {
        column.view = file_.add_view(column.bytes);
      }
      const std::size_t size = size_of(column.format.component) * column.format.components;
      const std::size_t accessor =
          file_.add("accessors", fmt::format(R"({{"bufferView":{},"byteOffset":{},{}}})",
                                             *column.view, cluster.first * size,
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
    JsonWriter json;
    json.begin_object();
    if (options_.ids) {
      json.member("id", std::to_string(batch.ids[index]));
    }
    for (const std::uint32_t attribute : info_.layers[cluster.layer].attributes) {
      const std::size_t width = info_.attributes.at(attribute).components;
      json.key(names_.attributes[attribute]).begin_array();
      for (std::size_t i = index * width; i < (index + 1) * width; ++i) {
        json.value(batch.attributes.at(attribute)[i]);
      }
      json.end_array();
    }
    return json.end_object().text() == "{}" ? "" : R"(,"extras":)" + json.text();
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
};

}  // namespace
}  // namespace gltf

std::unique_ptr<Sink> open_gltf_layout(const std::filesystem::path& path,
                                       const WriteOptions& options) {
  return open_sharing_gltf_layout(path, options, nullptr);
}

std::unique_ptr<Sink> open_sharing_gltf_layout(const std::filesystem::path& path,
                                               const WriteOptions& options,
                                               gltf::SharedFiles* shared) {
  return std::make_unique<gltf::LayoutWriter>(path, options, shared);
}

}  // namespace strew
