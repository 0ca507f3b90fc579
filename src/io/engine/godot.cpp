// A layout's clusters as MultiMeshInstance3D nodes, under a node for each layer. A scene lists all
// its resources before any node, so the nodes wait in a spool.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/engine/godot_resources.hpp"
#include "io/file/files.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"

namespace strew::godot {
namespace {

using engine::Identifiers;
using engine::listed;

constexpr engine::TextureHost kHost{"Godot",
                                    "image/png image/jpeg image/webp image/ktx2 image/vnd-ms.dds"};

constexpr std::string_view kSceneHeader = "[gd_scene format=3]\n";
constexpr std::string_view kGenerated =
    "editor_description = \"Strew replaces this scene. Keep your own nodes in one that instances "
    "it.\"\n";

// The top three rows of a matrix, one after another.
using Rows = std::array<float, 12>;

// In floats, unlike instance_matrix, whose last digits would rewrite every stored scene.
Rows rows_of(const Vec3& p, const Quat& q, const Vec3& s) {
  const float x = q.x, y = q.y, z = q.z, w = q.w;
  return {(1 - 2 * (y * y + z * z)) * s.x, 2 * (x * y - z * w) * s.y,
          2 * (x * z + y * w) * s.z,       p.x,
          2 * (x * y + z * w) * s.x,       (1 - 2 * (x * x + z * z)) * s.y,
          2 * (y * z - x * w) * s.z,       p.y,
          2 * (x * z - y * w) * s.x,       2 * (y * z + x * w) * s.y,
          (1 - 2 * (x * x + y * y)) * s.z, p.z};
}

std::string transform_line(const Rows& m) {
  return fmt::format(
      "transform = Transform3D({})\n",
      listed(std::array{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10], m[3], m[7], m[11]}));
}

std::string node(std::string_view name, std::string_view type, std::string_view parent) {
  return fmt::format("\n[node name=\"{}\" type=\"{}\" parent=\"{}\"]\n", name, type, parent);
}

std::string instance_node(std::string_view name, std::string_view scene, std::string_view parent) {
  return fmt::format("\n[node name=\"{}\" parent=\"{}\" instance={}]\n", name, parent, scene);
}

bool is_scene(const std::string& path) {
  constexpr std::array<std::string_view, 8> kScenes{".tscn", ".scn", ".escn",  ".glb",
                                                    ".gltf", ".fbx", ".blend", ".dae"};
  return std::find(kScenes.begin(), kScenes.end(), extension_of(resolve_path({}, path))) !=
         kScenes.end();
}

// Where a layer's attributes go in its MultiMesh buffers.
struct Channels {
  std::optional<std::uint32_t> tint;
  std::vector<std::uint32_t> custom;  // Four floats at most between them.

  Channels(const LayoutInfo& info, const LayerInfo& layer) {
    std::vector<std::uint32_t> order = layer.attributes;
    std::stable_partition(order.begin(), order.end(), [&](std::uint32_t index) {
      return info.attributes.at(index).name == engine::kPhase;
    });
    int room = 4;
    for (const std::uint32_t index : order) {
      const AttributeInfo& attribute = info.attributes[index];
      if (attribute.name == engine::kTint && attribute.components == 3) {
        tint = index;
      } else if (attribute.components <= room) {
        custom.push_back(index);
        room -= attribute.components;
      }
    }
  }

  // Custom data comes with colours, since the Compatibility renderer keeps the two together.
  [[nodiscard]] bool has_colors() const { return tint || !custom.empty(); }
};

class SceneWriter final : public Sink {
 public:
  SceneWriter(const std::filesystem::path& path, WriteOptions options, SideFiles* shared)
      : path_(path),
        file_(path),
        options_(std::move(options)),
        shared_(shared),
        early_(path),
        nodes_(path),
        resources_(textures_, textures_.folder() + "/", [this](std::string_view text) {
          begun_ ? file_.write(bytes_of(text)) : early_.append(text);
        }) {}

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    info_ = info;
    nodes_.append(fmt::format("\n[node name=\"Strew\" type=\"Node3D\"]\n{}", kGenerated));
    for (const LayerInfo& layer : info.layers) {
      LayerText text{children_.add(layer.name), Channels(info, layer)};
      nodes_.append(fmt::format("{}metadata/layer = {}\nmetadata/fingerprint = \"{}\"\n{}",
                                node(text.name, "Node3D", "."), literal(layer.name),
                                layer.fingerprint,
                                layer.gameplay ? "metadata/gameplay = true\n" : ""));
      Identifiers names(Identifiers::Letters::unicode);
      for (const AssetInfo& asset : layer.assets) {
        text.assets.push_back(describe(asset));
        text.assets.back().name = names.add(asset.name);
      }
      layers_.push_back(std::move(text));
    }
    write_ground();
    file_.write(bytes_of(std::string_view(std::string(kSceneHeader) + resources_.externals())));
    early_.copy_to(file_, file_.size());
    begun_ = true;
  }

  void write(const Instances& batch) override {
    for (const Cluster& cluster : batch.clusters) {
      LayerText& layer = layers_.at(cluster.layer);
      AssetText& text = layer.assets.at(cluster.asset);
      const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
      const std::string name = fmt::format("{}_{}", text.name, text.clusters++);
      const std::string path = layer.name + "/" + name;
      nodes_.append(
          fmt::format("{}transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {}, {}, {})\n"
                      "metadata/layer = {}\nmetadata/asset = {}\n",
                      node(name, text.scene.empty() ? "MultiMeshInstance3D" : "Node3D", layer.name),
                      cluster.origin.x, cluster.origin.y, cluster.origin.z,
                      literal(info_.layers[cluster.layer].name), literal(asset.name)));
      nodes_.append(column_lines(batch, cluster));
      if (asset.cull) {
        nodes_.append(
            fmt::format("metadata/cull = Vector2({}, {})\n", asset.cull->min, asset.cull->max));
      }
      if (!text.scene.empty()) {
        write_scenes(batch, cluster, text.scene, path);
        continue;
      }
      write_levels(batch, cluster, path);
      if (!text.shape.empty()) {
        write_body(batch, cluster, text.shape, path);
      }
    }
  }

  void finish() override {
    nodes_.copy_to(file_, file_.size());
    textures_.write_beside(path_);
    file_.commit();
  }

  [[nodiscard]] Warnings left_out() const override {
    return engine::left_out_maps(info_, options_, &EngineAssets::godot);
  }

 private:
  // How properties refer to an asset's resources.
  struct AssetText {
    std::string name;                 // An identifier.
    std::vector<std::string> meshes;  // Finest first.
    std::vector<double> distances;    // At which each of the others takes over.
    std::string shape, scene;         // Empty for none.
    std::size_t clusters = 0;
  };

  struct LayerText {
    std::string name;  // An identifier.
    Channels channels;
    std::vector<AssetText> assets;
  };

  // Adds a resource once for each `key`: in a world as a file of its own, and else to this one.
  std::string add(std::string_view type, const std::string& key,
                  const std::function<std::string(Resources&)>& properties) {
    if (shared_ == nullptr) {
      std::string& reference = added_[key];
      if (reference.empty()) {
        reference = resources_.add_internal(type, properties(resources_));
      }
      return reference;
    }
    const auto make = [&] {
      std::string internals;
      Resources own(*shared_, "", [&](std::string_view text) { internals += text; });
      const std::string lines = properties(own);
      return std::vector{shared_->add(
          own_bytes(fmt::format("[gd_resource type=\"{}\" format=3]\n{}{}\n[resource]\n{}", type,
                                own.externals(), internals, lines)),
          "tres")};
    };
    return resources_.add_external(type,
                                   shared_->folder() + "/" + shared_->once(key, make).front());
  }

  AssetText describe(const AssetInfo& asset) {
    AssetText text;
    const std::string& own = asset.engine.godot;
    if (is_scene(own)) {
      text.scene = resources_.add_external("PackedScene", own);
      return text;
    }
    const std::string key = engine::mesh_key(asset);
    if (asset.collision) {
      text.shape = add("ConcavePolygonShape3D", key + " shape", [&](Resources& /*resources*/) {
        const Model* shape = engine::collision_shape(asset);
        return shape_properties(shape != nullptr ? engine::parts_of(*shape, asset.name, {})
                                                 : engine::parts_of(asset, {}));
      });
    }
    if (!own.empty()) {
      text.meshes.push_back(resources_.add_external("Mesh", own));
      return text;
    }
    text.meshes.push_back(add("ArrayMesh", key + " mesh", [&](Resources& resources) {
      return resources.mesh_properties(engine::parts_of(asset, kHost), asset.name);
    }));
    for (const engine::Level& level : engine::levels_of(asset)) {
      if (!asset.cull || level.distance < asset.cull->max) {
        text.distances.push_back(level.distance);
        text.meshes.push_back(add("ArrayMesh", fmt::format("{} level {}", key, text.meshes.size()),
                                  [&](Resources& resources) {
                                    return resources.mesh_properties(
                                        engine::parts_of(*level.model, asset.name, kHost),
                                        asset.name);
                                  }));
      }
    }
    return text;
  }

  void write_ground() {
    engine::for_each_ground(options_, info_.region, kHost, [&](const engine::GroundMesh& ground) {
      Rows rows{};
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = static_cast<float>(ground.matrix[i % 4 * 4 + i / 4]);
      }
      const std::string mesh = resources_.add_internal(
          "ArrayMesh", resources_.mesh_properties(ground.parts, ground.name));
      nodes_.append(node(children_.add("ground_" + ground.name), "MeshInstance3D", ".") +
                    transform_line(rows) + "mesh = " + mesh + "\n");
    });
  }

  // The ids and every attribute, for scripts.
  [[nodiscard]] std::string column_lines(const Instances& batch, const Cluster& cluster) const {
    std::string out = "metadata/ids = PackedInt64Array(";
    for (std::size_t i = 0; i < cluster.count; ++i) {
      out.append(i == 0 ? "" : ", ").append(std::to_string(batch.ids[cluster.first + i]));
    }
    out += ")\n";
    const std::vector<std::uint32_t>& attributes = info_.layers[cluster.layer].attributes;
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      const AttributeInfo& attribute = info_.attributes.at(attributes[i]);
      const auto width = static_cast<std::size_t>(attribute.components);
      out += fmt::format("{}\n{}: PackedFloat32Array(", i == 0 ? "metadata/attributes = {" : ",",
                         literal(attribute.name));
      engine::put(out, std::span(batch.attributes.at(attributes[i]))
                           .subspan(cluster.first * width, cluster.count * width));
      out += i + 1 < attributes.size() ? ")" : ")\n}\n";
    }
    return out;
  }

  [[nodiscard]] std::string buffer_line(const Instances& batch, const Cluster& cluster) const {
    const Channels& channels = layers_[cluster.layer].channels;
    std::string out = "buffer = PackedFloat32Array(";
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      out += i == cluster.first ? "" : ", ";
      engine::put(out, rows_of(batch.positions[i], batch.rotations[i], batch.scales[i]));
      if (channels.has_colors()) {
        std::array<float, 4> color{1, 1, 1, 1};
        if (channels.tint) {
          std::copy_n(&batch.attributes[*channels.tint][i * 3], 3, color.begin());
        }
        engine::put(out += ", ", color);
      }
      if (!channels.custom.empty()) {
        std::array<float, 4> custom{};
        float* next = custom.data();
        for (const std::uint32_t index : channels.custom) {
          const auto width = static_cast<std::size_t>(info_.attributes[index].components);
          next = std::copy_n(&batch.attributes[index][i * width], width, next);
        }
        engine::put(out += ", ", custom);
      }
    }
    return out += ")\n";
  }

  // Ends the cluster's own node, which draws the finest level, and adds a child for each other.
  // Godot measures to the middle of a node's box, so every distance grows by the box's radius: then
  // no instance changes or goes sooner than the recipe says.
  void write_levels(const Instances& batch, const Cluster& cluster, const std::string& path) {
    const LayerText& layer = layers_[cluster.layer];
    const AssetText& text = layer.assets[cluster.asset];
    const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
    const double radius = length(cluster.bounds.max - cluster.bounds.min) / 2;
    const auto range_line = [](std::string_view property, double metres) {
      return fmt::format("visibility_range_{} = {}\n", property, static_cast<float>(metres));
    };
    // The count allocates, so the format comes before it, and the buffer after.
    const std::string format =
        fmt::format("transform_format = 1\n{}{}instance_count = {}\n",
                    layer.channels.has_colors() ? "use_colors = true\n" : "",
                    layer.channels.custom.empty() ? "" : "use_custom_data = true\n", cluster.count);
    const std::string buffer = buffer_line(batch, cluster);
    std::string custom;
    for (const std::uint32_t index : layer.channels.custom) {
      custom.append(custom.empty() ? "" : ", ").append(literal(info_.attributes[index].name));
    }
    nodes_.append(custom.empty() ? ""
                                 : "metadata/custom_data = PackedStringArray(" + custom + ")\n");
    for (std::size_t level = 0; level < text.meshes.size(); ++level) {
      std::string out;
      if (level > 0) {
        out = node(fmt::format("LOD{}", level), "MultiMeshInstance3D", path) +
              range_line("begin", text.distances[level - 1] + radius);
      }
      if (level < text.distances.size()) {
        out += range_line("end", text.distances[level] + radius);
      } else if (asset.cull) {
        // A node fades over its margin on each side of the end.
        const double from = std::max(asset.cull->min, level > 0 ? text.distances.back() : 0);
        out += range_line("end", (from + asset.cull->max) / 2 + radius);
        if (from < asset.cull->max) {
          out += range_line("end_margin", (asset.cull->max - from) / 2) +
                 "visibility_range_fade_mode = 1\n";
        }
      }
      out += asset.shadows ? "" : "cast_shadow = 0\n";
      // One box for all levels, so that they change at one moment. It allows for wind too.
      out += "custom_aabb = " + aabb(cluster.bounds) + "\n";
      nodes_.append(out + "multimesh = " +
                    resources_.add_internal(
                        "MultiMesh", format + "mesh = " + text.meshes[level] + "\n" + buffer) +
                    "\n");
    }
  }

  // Godot's physics takes only uniform scales, and a trunk's width matters most.
  void write_body(const Instances& batch, const Cluster& cluster, const std::string& shape,
                  const std::string& path) {
    nodes_.append(node("Body", "StaticBody3D", path));
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const float scale = (batch.scales[i].x + batch.scales[i].z) / 2;
      nodes_.append(
          node(std::to_string(batch.ids[i]), "CollisionShape3D", path + "/Body") +
          transform_line(rows_of(batch.positions[i], batch.rotations[i], {scale, scale, scale})) +
          "shape = " + shape + "\n");
    }
  }

  void write_scenes(const Instances& batch, const Cluster& cluster, const std::string& scene,
                    const std::string& path) {
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      nodes_.append(
          instance_node(std::to_string(batch.ids[i]), scene, path) +
          transform_line(rows_of(batch.positions[i], batch.rotations[i], batch.scales[i])));
    }
  }

  std::filesystem::path path_;
  OutputFile file_;
  WriteOptions options_;
  SideFiles* shared_;
  SideFiles textures_;
  Spool early_;  // The resources that `begin` makes, until it knows the external ones.
  Spool nodes_;
  bool begun_ = false;
  Resources resources_;
  std::map<std::string, std::string> added_;
  LayoutInfo info_;
  std::vector<LayerText> layers_;
  Identifiers children_{Identifiers::Letters::unicode};
};

}  // namespace

std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared) {
  return std::make_unique<SceneWriter>(path, options, shared);
}

// A cell's name is its id too, so that one that comes or goes changes no other line.
std::string cells_text(const World& world) {
  std::string scenes(kSceneHeader);
  std::string nodes = fmt::format("\n[node name=\"Cells\" type=\"Node3D\"]\n{}", kGenerated);
  for (const WorldCell& cell : world.cells) {
    const std::string name = fmt::format("cell_{}_{}", cell.x, cell.z);
    std::string id = name;
    std::replace(id.begin(), id.end(), '-', 'n');
    scenes += fmt::format("\n[ext_resource type=\"PackedScene\" path=\"{}\" id=\"{}\"]\n",
                          cell.files.front().name, id);
    nodes += instance_node(name, fmt::format("ExtResource(\"{}\")", id), ".");
  }
  return scenes + nodes;
}

std::string root_text(const std::string& cells) {
  return fmt::format(
      "{}\n[ext_resource type=\"PackedScene\" path=\"{}\" id=\"1\"]\n\n"
      "[node name=\"World\" type=\"Node3D\"]\n{}",
      kSceneHeader, cells, instance_node("Cells", "ExtResource(\"1\")", "."));
}

}  // namespace strew::godot
