// A layout's clusters as MultiMeshInstance3D nodes, under a node for each layer. They go to a
// binary scene, and the .tscn that was asked for inherits that.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "io/engine/godot_resources.hpp"
#include "io/engine/godot_shapes.hpp"
#include "io/engine/godot_text.hpp"
#include "io/file/files.hpp"
#include "io/layout/formats.hpp"
#include "math/vector.hpp"

namespace strew::godot {
namespace {

using engine::Identifiers;
using Node = SceneFile::Node;

constexpr engine::TextureHost kHost{"Godot",
                                    "image/png image/jpeg image/webp image/ktx2 image/vnd-ms.dds"};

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

// `inner` first.
Rows product(const Rows& outer, const Rows& inner) {
  Rows out{};
  for (std::size_t i = 0; i < out.size(); ++i) {
    const float* row = &outer[i - i % 4];
    out[i] = row[0] * inner[i % 4] + row[1] * inner[4 + i % 4] + row[2] * inner[8 + i % 4] +
             (i % 4 == 3 ? row[3] : 0);
  }
  return out;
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

  Channels() = default;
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

// A stand-in that shows only by mistake brings no textures into the project.
engine::Parts without_maps(engine::Parts parts) {
  for (engine::Part& part : parts) {
    part.pbr = {.material = part.pbr.material};
  }
  return parts;
}

// A MultiMesh's. Without channels it is the poses alone.
std::vector<float> buffer_of(const Instances& batch, const Cluster& cluster, const LayoutInfo& info,
                             const Channels& channels) {
  // The material of a project's own mesh is likely to take linear colours, as imported ones do.
  const bool is_own = !info.layers[cluster.layer].assets[cluster.asset].engine.godot.empty();
  std::vector<float> out;
  const auto put = [&](const auto& numbers) {
    out.insert(out.end(), numbers.begin(), numbers.end());
  };
  for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
    put(rows_of(batch.positions[i], batch.rotations[i], batch.scales[i]));
    if (channels.has_colors()) {
      std::array<float, 4> tint{1, 1, 1, 1};
      if (channels.tint) {
        std::copy_n(&batch.attributes[*channels.tint][i * 3], 3, tint.begin());
      }
      put(is_own ? tint : to_srgb(tint));
    }
    if (!channels.custom.empty()) {
      std::array<float, 4> custom{};
      float* next = custom.data();
      for (const std::uint32_t index : channels.custom) {
        const auto width = static_cast<std::size_t>(info.attributes[index].components);
        next = std::copy_n(&batch.attributes[index][i * width], width, next);
      }
      put(custom);
    }
  }
  return out;
}

// Godot measures to the middle of a node's box, so every distance grows by the box's radius: then
// no instance changes or goes sooner than the recipe says.
Properties range_of(const AssetInfo& asset, const std::vector<double>& distances, std::size_t level,
                    double radius) {
  Properties range;
  const auto set = [&](std::string_view name, double metres) {
    range.emplace_back(fmt::format("visibility_range_{}", name), real(metres));
  };
  if (level > 0) {
    set("begin", distances[level - 1] + radius);
  }
  if (level < distances.size()) {
    set("end", distances[level] + radius);
  } else if (asset.cull) {
    // A node fades over its margin on each side of the end.
    const double from = std::max(asset.cull->min, level > 0 ? distances.back() : 0);
    set("end", (from + asset.cull->max) / 2 + radius);
    if (from < asset.cull->max) {
      set("end_margin", (asset.cull->max - from) / 2);
      set("begin_margin", level > 0 ? 0.001 : 0);  // The editor warns of a fade without one.
      range.emplace_back("visibility_range_fade_mode", integer(1));
    }
  }
  return range;
}

std::filesystem::path binary_path(std::filesystem::path scene, bool is_cell) {
  scene.replace_extension(is_cell ? ".scn" : ".instances.scn");
  return scene;
}

class SceneWriter final : public Sink {
 public:
  SceneWriter(const std::filesystem::path& path, WriteOptions options, SideFiles* shared)
      : path_(path),
        text_file_(path),
        scene_(binary_path(path, shared != nullptr)),
        options_(std::move(options)),
        shared_(shared),
        meshes_(scene_.resources(), textures_, textures_.folder() + "/") {}

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    info_ = info;
    for (const LayerInfo& layer : info.layers) {
      layers_.push_back({Channels(info, layer)});
      Identifiers names(Identifiers::Letters::unicode);
      for (const AssetInfo& asset : layer.assets) {
        layers_.back().assets.push_back(describe(asset));
        layers_.back().assets.back().name = names.add(asset.name);
      }
    }
    Properties root{{"editor_description", text(kGenerated)}};
    if (has_own_assets_) {
      root.emplace_back("script", add("GDScript", "script", [](Meshes& /*meshes*/) {
                          return Properties{{"script/source", text(own_assets_script())}};
                        }));
    }
    root_ = scene_.add_node(SceneFile::kNoParent, "Strew", "Node3D", root);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const LayerInfo& layer = info.layers[i];
      Properties own{{"metadata/layer", text(layer.name)},
                     {"metadata/fingerprint", text(std::to_string(layer.fingerprint))}};
      if (layer.gameplay) {
        own.emplace_back("metadata/gameplay", boolean(true));
      }
      layers_[i].node = scene_.add_node(root_, children_.add(layer.name), "Node3D", own);
    }
    write_ground();
  }

  void write(const Instances& batch) override {
    for (const Cluster& cluster : batch.clusters) {
      LayerNodes& layer = layers_.at(cluster.layer);
      Look& look = layer.assets.at(cluster.asset);
      const std::string name = fmt::format("{}_{}", look.name, look.clusters++);
      Properties own = cluster_properties(batch, cluster);
      if (look.is_scene) {
        own.emplace_back("metadata/poses", packed(buffer_of(batch, cluster, info_, {})));
        scene_.add_node(layer.node, name, "Node3D", own);
        continue;
      }
      const Node node = write_levels(batch, cluster, name, std::move(own));
      if (!look.solids.empty()) {
        write_body(batch, cluster, node);
      }
    }
  }

  void finish() override {
    needed_.insert(scene_.resources().externals().begin(), scene_.resources().externals().end());
    const std::string plain =
        inheriting_text(path_text(binary_path(path_, shared_ != nullptr).filename()), needed_);
    text_file_.write(bytes_of(with_uid_of(path_, plain).value_or(plain)));
    OutputFile& binary = scene_.finish();
    for (const auto& [name, file] : textures_.files()) {
      ask_for_mipmaps(resolve_path(path_.parent_path(), name));
    }
    textures_.write_beside(path_);
    binary.commit();
    text_file_.commit();
  }

  [[nodiscard]] Warnings left_out() const override {
    return engine::left_out_maps(info_, options_, &EngineAssets::godot);
  }

 private:
  struct Solid {
    Value shape;
    Rows pose = Shape().pose;
  };

  // An asset's resources.
  struct Look {
    std::string name;               // An identifier.
    std::vector<Value> meshes;      // Finest first.
    std::vector<double> distances;  // At which each of the others takes over.
    std::vector<Solid> solids;
    bool is_scene = false;  // Of the project's own.
    std::size_t clusters = 0;
  };

  struct LayerNodes {
    Channels channels;
    std::vector<Look> assets;
    Node node = 0;
  };

  // Adds a resource once for each `key`: in a world as a file of its own, and else to this one.
  Value add(std::string_view type, const std::string& key,
            const std::function<Properties(Meshes&)>& properties) {
    if (shared_ == nullptr) {
      Value& reference = added_[key];
      if (reference.bytes.empty()) {
        reference = scene_.resources().add(type, properties(meshes_));
      }
      return reference;
    }
    const auto make = [&] {
      std::string body;
      ResourceFile file([&](std::string_view bytes) { body += bytes; });
      Meshes meshes(file, *shared_, "");
      file.add(type, properties(meshes));
      body += ResourceFile::kEnd;
      SideFiles::Names names{shared_->add(own_bytes(file.head() + body), "res")};
      for (const auto& texture : file.externals()) {
        names.push_back(texture.first);
      }
      return names;
    };
    const SideFiles::Names& names = shared_->once(key, make);
    for (const std::string& texture : std::span(names).subspan(1)) {
      needed_.emplace(fmt::format("{}/{}", shared_->folder(), texture), "Texture2D");
    }
    return scene_.resources().add_external(type, fmt::format("{}/{}", shared_->folder(), names[0]));
  }

  std::vector<Solid> solids_of(const AssetInfo& asset, const std::string& key) {
    std::vector<Solid> solids;
    for (const Collider& collider : asset.colliders) {
      const Shape shape = collider_shape(collider, {1, 1, 1});
      solids.push_back({add(shape.type, shape.type + dictionary(shape.properties).bytes,
                            [&](Meshes& /*meshes*/) { return shape.properties; }),
                        shape.pose});
    }
    if (solids.empty()) {
      solids.push_back({add("ConcavePolygonShape3D", key + " shape", [&](Meshes& /*meshes*/) {
        const Model* own = engine::collision_shape(asset);
        return triangle_shape(own != nullptr ? engine::parts_of(*own, asset.name, {})
                                             : engine::parts_of(asset, {}))
            .properties;
      })});
    }
    return solids;
  }

  Look describe(const AssetInfo& asset) {
    const std::string& own = asset.engine.godot;
    const std::string key = engine::mesh_key(asset);
    Look look{.is_scene = is_scene(own)};
    const auto add_mesh = [&](std::string_view kind, const std::function<engine::Parts()>& parts) {
      look.meshes.push_back(add("ArrayMesh", fmt::format("{} {}", key, kind), [&](Meshes& meshes) {
        return meshes.properties(parts(), asset.name);
      }));
    };
    if (asset.collision && !look.is_scene) {
      look.solids = solids_of(asset, key);
    }
    if (!own.empty()) {
      has_own_assets_ = true;
      needed_.emplace(own, look.is_scene ? "PackedScene" : "Mesh");
      add_mesh("stand-in", [&] { return without_maps(engine::parts_of(asset, {})); });
      return look;
    }
    add_mesh("mesh", [&] { return engine::parts_of(asset, kHost); });
    for (const engine::Level& level : engine::levels_of(asset)) {
      if (!asset.cull || level.distance < asset.cull->max) {
        look.distances.push_back(level.distance);
        add_mesh(fmt::format("level {}", look.meshes.size()),
                 [&] { return engine::parts_of(*level.model, asset.name, kHost); });
      }
    }
    return look;
  }

  void write_ground() {
    std::optional<Node> body;
    engine::for_each_ground(options_, info_.region, kHost, [&](const engine::GroundMesh& ground) {
      Rows rows{};
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = static_cast<float>(ground.matrix[i % 4 * 4 + i / 4]);
      }
      ResourceFile& file = scene_.resources();
      const std::string name = children_.add(fmt::format("ground_{}", ground.name));
      scene_.add_node(
          root_, name, "MeshInstance3D",
          {{"transform", transform(rows)},
           {"mesh", file.add("ArrayMesh", meshes_.properties(ground.parts, ground.name))}});
      if (!body) {
        body = scene_.add_node(root_, children_.add("GroundBody"), "StaticBody3D", {});
      }
      const Shape shape = ground_shape(ground);
      scene_.add_node(*body, name, "CollisionShape3D",
                      {{"transform", transform(shape.pose)},
                       {"shape", file.add(shape.type, shape.properties)}});
    });
  }

  // Where it is, and what scripts can ask of it.
  [[nodiscard]] Properties cluster_properties(const Instances& batch,
                                              const Cluster& cluster) const {
    const LayerInfo& layer = info_.layers[cluster.layer];
    const AssetInfo& asset = layer.assets[cluster.asset];
    Properties own{
        {"transform", transform(rows_of(to_vec3(cluster.origin), {}, {1, 1, 1}))},
        {"metadata/layer", text(layer.name)},
        {"metadata/asset", text(asset.name)},
        {"metadata/ids", packed(std::span(batch.ids).subspan(cluster.first, cluster.count))}};
    Properties columns;
    for (const std::uint32_t index : layer.attributes) {
      const AttributeInfo& attribute = info_.attributes.at(index);
      const auto width = static_cast<std::size_t>(attribute.components);
      columns.emplace_back(attribute.name,
                           packed(std::span(batch.attributes.at(index))
                                      .subspan(cluster.first * width, cluster.count * width)));
    }
    if (!columns.empty()) {
      own.emplace_back("metadata/attributes", dictionary(columns));
    }
    if (asset.cull) {
      own.emplace_back("metadata/cull", vector2(asset.cull->min, asset.cull->max));
    }
    if (!asset.engine.godot.empty()) {
      own.emplace_back("metadata/own", text(asset.engine.godot));
      own.emplace_back("metadata/stand_in", layers_[cluster.layer].assets[cluster.asset].meshes[0]);
    }
    return own;
  }

  // The cluster's own node draws the finest level, and has a child for each other.
  Node write_levels(const Instances& batch, const Cluster& cluster, const std::string& name,
                    Properties own) {
    const LayerNodes& layer = layers_[cluster.layer];
    const Look& look = layer.assets[cluster.asset];
    const AssetInfo& asset = info_.layers[cluster.layer].assets[cluster.asset];
    std::vector<std::string> custom;
    for (const std::uint32_t index : layer.channels.custom) {
      custom.push_back(info_.attributes[index].name);
    }
    if (!custom.empty()) {
      own.emplace_back("metadata/custom_data", packed(custom));
    }
    // The count allocates, so the format comes before it, and the buffer after.
    Properties multimesh{{"transform_format", integer(1)},
                         {"use_colors", boolean(layer.channels.has_colors())},
                         {"use_custom_data", boolean(!custom.empty())},
                         {"instance_count", integer(static_cast<std::int64_t>(cluster.count))},
                         {"mesh", {}},
                         {"buffer", packed(buffer_of(batch, cluster, info_, layer.channels))}};
    const double radius = length(cluster.bounds.max - cluster.bounds.min) / 2;
    const auto add_level = [&](std::size_t level, Node parent, const std::string& called,
                               Properties properties) {
      multimesh[multimesh.size() - 2].second = look.meshes[level];
      extend(properties, range_of(asset, look.distances, level, radius));
      properties.emplace_back("cast_shadow", integer(asset.shadows ? 1 : 0));
      // One box for all levels, so that they change at one moment. It allows for wind too.
      properties.emplace_back("custom_aabb", aabb(cluster.bounds));
      properties.emplace_back("multimesh", scene_.resources().add("MultiMesh", multimesh));
      return scene_.add_node(parent, called, "MultiMeshInstance3D", properties);
    };
    const Node node = add_level(0, layer.node, name, std::move(own));
    for (std::size_t level = 1; level < look.meshes.size(); ++level) {
      add_level(level, node, fmt::format("LOD{}", level), {});
    }
    return node;
  }

  // Godot's physics takes only uniform scales. A stretched instance gets convex pieces of its own.
  // Triangles are too many for that, and take its width, which matters most for a trunk.
  void write_body(const Instances& batch, const Cluster& cluster, Node parent) {
    const std::vector<Solid>& solids = layers_[cluster.layer].assets[cluster.asset].solids;
    const std::vector<Collider>& colliders =
        info_.layers[cluster.layer].assets[cluster.asset].colliders;
    const Node body = scene_.add_node(parent, "Body", "StaticBody3D", {});
    const bool by_id = scene_.can_spare_names(cluster.count * solids.size());
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Vec3& scale = batch.scales[i];
      const bool is_stretched = !colliders.empty() && (scale.x != scale.y || scale.x != scale.z);
      const float even = is_stretched ? 1 : (scale.x + scale.z) / 2;
      const Rows pose = rows_of(batch.positions[i], batch.rotations[i], {even, even, even});
      const std::string name =
          by_id ? std::to_string(batch.ids[i]) : fmt::format("row_{}", i - cluster.first);
      for (std::size_t piece = 0; piece < solids.size(); ++piece) {
        Solid solid = solids[piece];
        if (is_stretched) {
          const Shape own = collider_shape(colliders[piece], scale);
          solid = {scene_.resources().add(own.type, own.properties), own.pose};
        }
        scene_.add_node(
            body, piece == 0 ? name : fmt::format("{}_{}", name, piece + 1), "CollisionShape3D",
            {{"transform", transform(product(pose, solid.pose))}, {"shape", solid.shape}});
      }
    }
  }

  std::filesystem::path path_;
  OutputFile text_file_;
  SceneFile scene_;
  WriteOptions options_;
  SideFiles* shared_;
  SideFiles textures_;
  Meshes meshes_;
  std::map<std::string, Value> added_;
  std::map<std::string, std::string> needed_;  // The types of other files, by path.
  bool has_own_assets_ = false;
  LayoutInfo info_;
  Node root_ = 0;
  std::vector<LayerNodes> layers_;
  Identifiers children_{Identifiers::Letters::unicode};
};

}  // namespace

std::unique_ptr<Sink> open_scene(const std::filesystem::path& path, const WriteOptions& options,
                                 SideFiles* shared) {
  return std::make_unique<SceneWriter>(path, options, shared);
}

}  // namespace strew::godot
