// Bakes into a plant's glTF file.
#include <fmt/format.h>

#include <map>

#include "bake/plant/anatomy.hpp"
#include "base/names.hpp"
#include "io/gltf/document.hpp"
#include "io/gltf/writing.hpp"
#include "io/raster/open.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace strew::gltf {

// A plant's glTF file, open for adding to.

inline constexpr const char* kRigExtras = "strew_rig";

/// Where a primitive of the Model is in the document.
struct Origin {
  int node = 0;
  std::size_t primitive = 0;
  Transform world;
};

/// Every node that draws has a mesh of its own. The model's attributes have names but no values.
struct PlantFile {
  Document document;
  Model model;
  std::vector<Origin> origins;
  bake::Plant plant;

  /// The `attributes` of one of the model's primitives, until the document grows.
  Json& attributes(std::size_t primitive);
  /// Sets a key of the file's `extras`.
  void describe(const char* key, Json description);
};

/// Reads the file and finds its parts.
PlantFile open_plant(const std::filesystem::path& path, const PlantFileOptions& options,
                     Warnings& warnings);

/// Throws unless the name is a glTF file's.
void check_plant_output(const std::filesystem::path& output);

/// Runs `work`, and names the file in any error that names no place.
template <class Work>
auto naming(const Document& document, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Message message = error.message();
    message.place = message.place.empty() ? document.name : message.place;
    throw Error(error.kind(), message);
  }
}

namespace {

// Unlike a loaded model's, it keeps every vertex, in the file's order.
Primitive read_primitive(const Document& document, const tinygltf::Primitive& source,
                         const Transform& world) {
  Primitive primitive{.material = source.material, .indices = read_triangles(document, source)};
  for (const Vec3& position : read_vectors(document, source.attributes.at("POSITION"))) {
    primitive.positions.push_back(to_vec3(transform_point(world, to_point(position))));
  }
  const bool mirrored = is_mirrored(world);
  for (std::size_t i = 0; mirrored && i < primitive.indices.size(); i += 3) {
    std::swap(primitive.indices[i + 1], primitive.indices[i + 2]);
  }
  for (const auto& attribute : source.attributes) {
    primitive.attributes.push_back({attribute.first});
  }
  return primitive;
}

// The nodes of the default scene that show, each once. Collision shapes and hidden nodes are no
// part of the plant, and are copied as they are.
MeshNodes drawn_nodes(const Document& document, Warnings& warnings) {
  MeshNodes drawn = mesh_nodes(document, scene_nodes(document), {});
  std::set<int> seen;
  std::erase_if(drawn, [&](const MeshNode& node) {
    return !seen.insert(node.placed.index).second || node.hidden;
  });
  if (std::ranges::any_of(drawn, &MeshNode::drawn)) {
    std::erase_if(drawn, [](const MeshNode& node) { return !node.drawn; });
  }
  for (MeshNode& node : drawn) {
    Model alone;
    for (const tinygltf::Primitive& source :
         document.model.meshes[node.placed.node->mesh].primitives) {
      if (source.attributes.contains("POSITION")) {
        alone.primitives.push_back(read_primitive(document, source, node.placed.world));
      }
    }
    node.box = bounds_of(alone);
  }
  settle_billboards(drawn);
  const auto has_mesh = [](const tinygltf::Node& node) { return node.mesh >= 0; };
  const auto others = std::ranges::count_if(document.model.nodes, has_mesh) - std::ssize(seen);
  if (others > 0) {
    warnings.push_back({document.name,
                        fmt::format("{} of its mesh nodes are outside the default scene, and are "
                                    "copied without being baked",
                                    others),
                        ""});
  }
  return drawn;
}

void read_node(PlantFile& file, const MeshNode& drawn) {
  const Document& document = file.document;
  const tinygltf::Node& node = *drawn.placed.node;
  if (node.skin >= 0) {
    document.fail(document.place_of(node), "it is already skinned",
                  "bake the plant as it was before it was rigged");
  }
  if (!instance_attributes(node).empty()) {
    document.fail(document.place_of(node),
                  "it is instanced, and its instances cannot have values of their own",
                  R"(bake the plant itself, or give its asset "wind": true in the recipe)");
  }
  const tinygltf::Mesh& mesh = document.model.meshes[node.mesh];
  std::string name = node.name.empty() ? mesh.name : node.name;
  if (drawn.level > std::max(bake::lod_in_name(name), 0)) {
    name += fmt::format(" LOD{}", drawn.level);
  }
  for (std::size_t i = 0; i < mesh.primitives.size(); ++i) {
    if (mesh.primitives[i].attributes.contains("POSITION")) {
      file.model.primitives.push_back(
          read_primitive(document, mesh.primitives[i], drawn.placed.world));
      file.model.primitives.back().node = name;
      file.origins.push_back({drawn.placed.index, i, drawn.placed.world});
    }
  }
}

PlantFile read_plant(const std::filesystem::path& path, const PlantFileOptions& options,
                     Warnings& warnings) {
  PlantFile file{read_document(path, options.allow_outside_files)};
  Document& document = file.document;
  for (const tinygltf::Material& material : document.model.materials) {
    file.model.materials.push_back(read_material(material));
  }
  std::set<int> taken;
  for (const MeshNode& drawn : drawn_nodes(document, warnings)) {
    read_node(file, drawn);
    // Each use of a mesh is a different part of the plant. The copies share their accessors.
    if (const int mesh = drawn.placed.node->mesh; !taken.insert(mesh).second) {
      document.json["nodes"][drawn.placed.index]["mesh"] =
          document.add("meshes", document.json["meshes"][mesh]);
    }
  }
  return file;
}

void warn_of_doubts(const PlantFile& file, const bake::PlantOptions& options, Warnings& warnings) {
  const auto warn = [&](std::string problem, std::string fix) {
    warnings.push_back({file.document.name, std::move(problem), std::move(fix)});
  };
  const std::vector<Primitive>& primitives = file.model.primitives;
  for (const auto* hints : {&options.wood, &options.leaves}) {
    for (const std::string& hint : *hints) {
      if (std::none_of(primitives.begin(), primitives.end(), [&](const Primitive& primitive) {
            return bake::plant::is_named(file.model, primitive, hint);
          })) {
        warn("no material or node has " + json_string(hint) + " in its name",
             "'strew inspect' lists them");
      }
    }
  }
  if (std::any_of(primitives.begin(), primitives.end(),
                  [](const Primitive& primitive) { return primitive.indices.empty(); })) {
    warn("its points and lines will stay still", "turn them into triangles if they should move");
  }
  if (std::all_of(file.plant.parts.begin(), file.plant.parts.end(),
                  [](const bake::PlantPart& part) { return bake::is_wood(part.kind); })) {
    warn("no leaves were found, so nothing flutters", "if it has some, name them with --leaves");
  }
  for (const tinygltf::Image& image : file.document.model.images) {
    if (image.bufferView < 0) {
      warn("its texture " + json_string(image.uri) + " cannot be read, so the output only names it",
           "put it beside the model");
    }
  }
}

}  // namespace

Json& PlantFile::attributes(std::size_t primitive) {
  const Origin& origin = origins[primitive];
  const int mesh = document.json["nodes"][origin.node]["mesh"];
  return document.json["meshes"][mesh]["primitives"][origin.primitive]["attributes"];
}

void PlantFile::describe(const char* key, Json description) {
  Json& extras = document.json["extras"];
  if (!extras.is_null() && !extras.is_object()) {
    extras = Json{{"original", extras}};
  }
  // By this a later bake knows the .bin beside a .gltf for one that it may replace.
  description["generator"] = std::string("Strew ") + version();
  extras[key] = std::move(description);
}

PlantFile open_plant(const std::filesystem::path& path, const PlantFileOptions& options,
                     Warnings& warnings) {
  PlantFile file = read_plant(path, options, warnings);
  if (options.finest.empty()) {
    file.plant = naming(file.document, [&] { return bake::find_parts(file.model, options.plant); });
  } else {
    Warnings its_own;
    const PlantFile finest =
        open_plant(options.finest, {options.plant, {}, options.allow_outside_files}, its_own);
    file.plant = naming(file.document, [&] {
      return bake::match_parts(file.model, finest.model, finest.plant, options.plant);
    });
    const Bounds own = bounds_of(file.model);
    const Bounds& box = finest.plant.box;
    if (topology::distance(own.min, box.min) + topology::distance(own.max, box.max) >
        0.5F * topology::distance(box.min, box.max)) {
      warnings.push_back(
          {file.document.name,
           "it does not lie where " + finest.document.name + " does, so its values will be poor",
           "give both the same origin and scale"});
    }
  }
  warn_of_doubts(file, options.plant, warnings);
  return file;
}

void check_plant_output(const std::filesystem::path& output) {
  if (extension_of(output) != ".glb" && extension_of(output) != ".gltf") {
    throw Error(ErrorKind::usage, path_text(output), "a baked plant is a glTF file",
                "end its name with .glb or .gltf");
  }
}

}  // namespace strew::gltf

// Adds wind attributes, or a skin, to a plant's file.
namespace strew {
namespace gltf {
namespace {

Json vector_json(Vec3 v) { return {json_float(v.x), json_float(v.y), json_float(v.z)}; }

// The identity, for a transform that flattens.
Transform inverse(const Transform& transform) {
  return std::isnormal(transform.linear().determinant()) ? transform.inverse()
                                                         : Transform::Identity();
}

// Moves the pivots and anchors of the four UV sets from `first` on into the mesh's own space.
void localise(Primitive& primitive, const Transform& world, int first) {
  const auto set = [&](int offset) -> std::vector<float>& {
    return find_named(primitive.attributes, fmt::format("TEXCOORD_{}", first + offset))->values;
  };
  const Transform back = inverse(world);
  for (const int offset : {0, 2}) {
    std::vector<float>& xy = set(offset);
    std::vector<float>& z = set(offset + 1);
    for (std::size_t i = 0; i < xy.size(); i += 2) {
      const Vec3 local = to_vec3(transform_point(back, {xy[i], xy[i + 1], z[i]}));
      xy[i] = local.x;
      xy[i + 1] = local.y;
      z[i] = local.z;
    }
  }
  const float scale = length(to_vec3(transform_vector(world, {0, 1, 0})));
  std::vector<float>& levers = set(3);
  for (std::size_t i = 1; i < levers.size() && scale > 0; i += 2) {
    levers[i] = levers[i] > 0 ? levers[i] / scale : levers[i];
  }
}

// The sets that only fill a gap are stored in as few bytes as they can be.
void store_attributes(PlantFile& file, std::size_t index,
                      const std::vector<bake::WindSlot>& slots) {
  for (const VertexAttribute& attribute : file.model.primitives[index].attributes) {
    if (attribute.values.empty()) {
      continue;
    }
    const bool filler = std::none_of(slots.begin(), slots.end(), [&](const bake::WindSlot& slot) {
      return slot.attribute == attribute.name;
    });
    int accessor = file.attributes(index).value("TEXCOORD_0", -1);
    if (filler && attribute.components == 4) {
      const std::vector<std::uint8_t> white(attribute.values.size(), 255);
      accessor = file.document.add_accessor(white, {Component::u8, 4, true}, Target::vertices);
    } else if (!filler || accessor < 0) {
      accessor =
          file.document.add_accessor(bytes_of(std::span(attribute.values)),
                                     {Component::f32, attribute.components}, Target::vertices);
    }
    file.attributes(index)[attribute.name] = accessor;
  }
}

Json wind_description(const PlantFile& file, const WindFileOptions& options,
                      const std::vector<std::filesystem::path>& files) {
  Json json{{"version", 1},
            {"attributes", Json::object()},
            {"pivot_space", options.pivots_in_model_space ? "model" : "mesh"},
            {"parts", file.plant.parts.size()},
            {"reach", json_float(static_cast<float>(file.model.sway))},
            {"box",
             {{"min", vector_json(file.plant.box.min)}, {"max", vector_json(file.plant.box.max)}}}};
  for (const bake::WindSlot& slot : bake::wind_slots(options.layout)) {
    json["attributes"][slot.attribute] = slot.holds;
  }
  if (options.layout.pivot_painter) {
    json["pivot_painter"] = {{"pivots", path_text(files[1].filename())},
                             {"axes", path_text(files[2].filename())}};
  }
  return json;
}

std::filesystem::path beside(std::filesystem::path output, const char* ending) {
  return output.replace_extension() += ending;
}

// At the bone's head, with Y along it.
Transform frame_of(const bake::Bone& bone) {
  const Point along = to_point(normalized(bone.tail - bone.head));
  // The shortest turn from Y, which to_transform normalises; half a turn for a bone that hangs.
  const bool hangs = along.y < -1 + 5e-5;
  return to_transform(Trs{{bone.head.x, bone.head.y, bone.head.z},
                          {hangs ? 1 : along.z, 0, hangs ? 0 : -along.x, hangs ? 0 : 1 + along.y}});
}

Json joint_node(const bake::Rig& rig, const bake::Plant& plant, std::size_t index, int link) {
  const bake::Bone& bone = rig.bones[index];
  const bool is_root = bone.parent < 0;
  const Trs trs =
      decompose(is_root ? frame_of(bone)
                        : compose(inverse(frame_of(rig.bones[bone.parent])), frame_of(bone)));
  Json node{{"name", "plant_root"}, {"translation", trs.translation}, {"rotation", trs.rotation}};
  node["extras"]["strew_bone"] = {{"fixed", true}};
  if (!is_root) {
    node["name"] = fmt::format("{}{}_{}", name_of(plant.parts[bone.part].kind), bone.part, link);
    node["extras"]["strew_bone"] = {{"part", bone.part},
                                    {"capsule",
                                     {{"length", json_float(length(bone.head - bone.tail))},
                                      {"radius", json_float(bone.radius)}}},
                                    {"mass", json_float(bone.mass)},
                                    {"swing_limit", json_float(bone.swing_limit)},
                                    {"twist_limit", json_float(bone.twist_limit)},
                                    {"stiffness", json_float(bone.stiffness)},
                                    {"damping", json_float(bone.damping)}};
  }
  return node;
}

// Returns the nodes, by bone.
std::vector<int> add_joints(PlantFile& file, const bake::Rig& rig) {
  Json& json = file.document.json;
  std::vector<int> joints;
  int link = 0;
  for (std::size_t i = 0; i < rig.bones.size(); ++i) {
    link = i > 0 && rig.bones[i].part == rig.bones[i - 1].part ? link + 1 : 0;
    joints.push_back(file.document.add("nodes", joint_node(rig, file.plant, i, link)));
    if (const int parent = rig.bones[i].parent; parent >= 0) {
      json["nodes"][joints[parent]]["children"].push_back(joints.back());
    }
  }
  // Any scene may share the plant's nodes, and must then hold their joints.
  for (std::size_t i = 0; i < file.document.model.scenes.size(); ++i) {
    json["scenes"][i]["nodes"].push_back(joints[0]);
  }
  return joints;
}

// Readers ignore a skinned node's transform, so it goes into the bind matrices, and the vertices
// stay as they are. Nodes with different transforms need different skins over the same joints.
void add_skins(PlantFile& file, const bake::Rig& rig, const std::vector<int>& joints) {
  std::map<std::vector<float>, int> skins;
  for (const Origin& origin : file.origins) {
    std::vector<float> matrices;
    for (const bake::Bone& bone : rig.bones) {
      Eigen::Matrix4f bind = Eigen::Matrix4f::Identity();
      bind.topRows<3>() = compose(inverse(frame_of(bone)), origin.world).matrix().cast<float>();
      matrices.insert(matrices.end(), bind.data(), bind.data() + bind.size());
    }
    if (!skins.contains(matrices)) {
      const int accessor = file.document.add_accessor(bytes_of(std::span(matrices)),
                                                      {Component::f32, 16}, Target::other);
      skins[matrices] = file.document.add(
          "skins",
          {{"inverseBindMatrices", accessor}, {"skeleton", joints[0]}, {"joints", joints}});
    }
    file.document.json["nodes"][origin.node]["skin"] = skins[matrices];
  }
}

void add_weights(PlantFile& file, std::size_t primitive,
                 const std::vector<bake::SkinVertex>& vertices) {
  std::vector<std::uint16_t> bones;
  std::vector<float> weights;
  for (const bake::SkinVertex& vertex : vertices) {
    bones.insert(bones.end(), vertex.bones.begin(), vertex.bones.end());
    weights.insert(weights.end(), vertex.weights.begin(), vertex.weights.end());
  }
  if (file.attributes(primitive).contains("JOINTS_0")) {
    throw Error(ErrorKind::input, file.document.name, "it already has skin weights",
                "bake the plant as it was before it was skinned");
  }
  file.attributes(primitive)["JOINTS_0"] =
      file.document.add_accessor(bytes_of(std::span(bones)), {Component::u16, 4}, Target::vertices);
  file.attributes(primitive)["WEIGHTS_0"] = file.document.add_accessor(
      bytes_of(std::span(weights)), {Component::f32, 4}, Target::vertices);
}

// A viewer multiplies COLOR_0's alpha into the material's.
void warn_of_cut_leaves(const PlantFile& file, const bake::WindLayout& layout, bool occlusion,
                        Warnings& warnings) {
  const bake::WindChannel alpha = layout.color_order[3];
  const std::vector<Material>& materials = file.model.materials;
  if (layout.into == bake::WindColors::color0 && alpha != bake::WindChannel::one &&
      (alpha != bake::WindChannel::occlusion || occlusion) &&
      std::any_of(materials.begin(), materials.end(), [](const Material& material) {
        return material.alpha_mode != AlphaMode::opaque;
      })) {
    warnings.push_back({file.document.name,
                        "COLOR_0's alpha will cut away masked leaves in an ordinary viewer",
                        "use a material that ignores vertex alpha"});
  }
}

void warn_of_scale(const PlantFile& file, double unit_scale, Warnings& warnings) {
  constexpr double kTallestTree = 130;
  if (const double height = (file.plant.box.max.y - file.plant.box.min.y) * unit_scale;
      height > kTallestTree) {
    warnings.push_back({file.document.name, fmt::format("the plant is {:.0f} m tall", height),
                        "if it is not in metres, give --unit-scale"});
  }
}

BakedPlant result_of(PlantFile& file, bake::Rig rig, std::vector<std::filesystem::path> files) {
  for (Primitive& primitive : file.model.primitives) {
    primitive.attributes.clear();
  }
  return {std::move(file.model), std::move(file.plant), std::move(rig), std::move(files)};
}

}  // namespace
}  // namespace gltf

BakedPlant bake_wind_file(const std::filesystem::path& input, const std::filesystem::path& output,
                          const PlantFileOptions& options, const WindFileOptions& wind,
                          Warnings& warnings) {
  using namespace gltf;
  check_plant_output(output);
  const std::vector<bake::WindSlot> slots = bake::wind_slots(wind.layout);
  PlantFile file = open_plant(input, options, warnings);
  naming(file.document, [&] { bake::add_wind(file.model, file.plant, wind.layout); });
  for (std::size_t i = 0; i < file.origins.size(); ++i) {
    if (wind.layout.pivot_uvs && !wind.pivots_in_model_space) {
      localise(file.model.primitives[i], file.origins[i].world, wind.layout.uv + 2);
    }
    store_attributes(file, i, slots);
  }
  warn_of_cut_leaves(file, wind.layout, options.plant.occlusion, warnings);
  std::vector<std::filesystem::path> files{output};
  FileSet images;
  if (wind.layout.pivot_painter) {
    const bake::PivotPainterTextures textures = naming(
        file.document, [&] { return bake::pivot_painter_textures(file.plant, wind.unit_scale); });
    warn_of_scale(file, wind.unit_scale, warnings);
    files.insert(files.end(), {beside(output, "_pivots.exr"), beside(output, "_axes.png")});
    for (const std::filesystem::path& texture : {files[1], files[2]}) {
      refuse_foreign_file(texture, output, {"\"pivot_painter\""});
    }
    images.add_image(files[1], textures.pivots, {SampleType::f16});
    images.add_image(files[2], textures.axes, {SampleType::u8});
  }
  file.describe(kWindExtras, wind_description(file, wind, files));
  file.document.save(output);
  images.commit();
  return result_of(file, {}, std::move(files));
}

BakedPlant bake_rig_file(const std::filesystem::path& input, const std::filesystem::path& output,
                         const PlantFileOptions& options, const bake::RigOptions& rig_options,
                         Warnings& warnings) {
  using namespace gltf;
  check_plant_output(output);
  PlantFile file = open_plant(input, options, warnings);
  bake::Rig rig = bake::make_rig(file.model, file.plant, rig_options);
  warn_of_scale(file, rig_options.unit_scale, warnings);
  if (rig.left_out > 0) {
    warnings.push_back(
        {file.document.name,
         fmt::format("the budget leaves {} stems or fronds without a bone, so they move only with "
                     "what holds them",
                     rig.left_out),
         "raise --max-bones if they should bend"});
  }
  for (std::size_t i = 0; i < file.origins.size(); ++i) {
    add_weights(file, i, rig.vertices[i]);
  }
  const std::vector<int> joints = add_joints(file, rig);
  add_skins(file, rig, joints);
  file.describe(kRigExtras, {{"version", 1},
                             {"root", joints[0]},
                             {"bones", joints.size()},
                             {"unit_scale", rig_options.unit_scale}});
  file.document.save(output);
  return result_of(file, std::move(rig), {output});
}

}  // namespace strew
