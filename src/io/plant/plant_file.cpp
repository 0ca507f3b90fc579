#include "io/plant/plant_file.hpp"

#include <fmt/core.h>

#include "bake/plant/anatomy.hpp"
#include "io/gltf/node_roles.hpp"
#include "strew/scatter.hpp"

namespace strew::gltf {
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
