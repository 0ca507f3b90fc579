#include "io/plant/plant_file.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bake/plant/anatomy.hpp"
#include "io/gltf/model_builder.hpp"

namespace strew::gltf {
namespace {

struct DrawnNode {
  std::size_t node = 0;
  Transform world;
  int lod = -1;
};

// Adds the mesh nodes of a walk, with their levels of detail: by name, theirs or an ancestor's, or
// by MSFT_lod, whose coarser nodes stand outside the scene in the place of the finest.
void collect(const Document& document, std::span<const PlacedNode> walk, std::size_t first,
             const DrawnNode& above, std::vector<DrawnNode>& drawn, std::vector<bool>& seen) {
  const Value node = document.root()["nodes"].at(walk[first].node);
  if (seen[walk[first].node]) {
    return;
  }
  seen[walk[first].node] = true;
  const DrawnNode own{walk[first].node, above.world * local_transform(node),
                      std::max(above.lod, bake::lod_in_name(node["name"].text()))};
  if (walk[first].mesh) {
    drawn.push_back(own);
  }
  for (std::size_t child = first + 1; child < walk[first].end; child = walk[child].end) {
    collect(document, walk, child, own, drawn, seen);
  }
  const std::vector<Value> coarser = node["extensions"]["MSFT_lod"]["ids"].items();
  const std::vector<PlacedNode> all =
      coarser.empty() || above.lod > 0 ? std::vector<PlacedNode>() : all_nodes(document);
  for (std::size_t level = 0; level < coarser.size() && !all.empty(); ++level) {
    const std::size_t id = coarser[level].index_into("nodes");
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const PlacedNode& n) { return n.node == id; });
    collect(document, all, found - all.begin(), {0, above.world, static_cast<int>(level) + 1},
            drawn, seen);
  }
}

std::vector<DrawnNode> drawn_nodes(const Document& document, Warnings& warnings) {
  const std::vector<PlacedNode> walk = scene_nodes(document);
  const Value nodes = document.root()["nodes"];
  std::vector<DrawnNode> drawn;
  std::vector<bool> seen(nodes.size());
  for (std::size_t root = 0; root < walk.size(); root = walk[root].end) {
    collect(document, walk, root, {}, drawn, seen);
  }
  std::size_t others = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    others += !seen[i] && nodes.at(i)["mesh"] ? 1 : 0;
  }
  if (others > 0) {
    warnings.push_back({document.name(),
                        fmt::format("{} of its mesh nodes are outside the default scene, and are "
                                    "copied without being baked",
                                    others),
                        ""});
  }
  return drawn;
}

Primitive read_primitive(const Value& source, const Transform& world) {
  Primitive primitive;
  const std::vector<float> at =
      read_floats(source["attributes"]["POSITION"].follow("accessors"), 3);
  for (std::size_t i = 0; i < at.size(); i += 3) {
    primitive.positions.push_back(to_vec3(world.point({at[i], at[i + 1], at[i + 2]})));
  }
  primitive.indices = read_triangles(source);
  for (std::size_t i = 0; world.determinant() < 0 && i < primitive.indices.size(); i += 3) {
    std::swap(primitive.indices[i + 1], primitive.indices[i + 2]);
  }
  primitive.material =
      source["material"] ? static_cast<int>(source["material"].index_into("materials")) : -1;
  for (const std::string& name : source["attributes"].keys()) {
    primitive.attributes.push_back({name});
  }
  return primitive;
}

void read_node(PlantFile& file, const DrawnNode& drawn) {
  const Value node = file.document.root()["nodes"].at(drawn.node);
  if (node["skin"]) {
    node.fail("it is already skinned", "bake the plant as it was before it was rigged");
  }
  if (instance_attributes(node)) {
    node.fail("it is instanced, and its instances cannot have values of their own",
              R"(bake the plant itself, or give its asset "wind": true in the recipe)");
  }
  const Value mesh = node["mesh"].follow("meshes");
  std::string name = node["name"].text(mesh["name"].text());
  if (drawn.lod > bake::lod_in_name(name)) {
    name += fmt::format(" LOD{}", drawn.lod);
  }
  for (std::size_t i = 0; i < mesh["primitives"].size(); ++i) {
    if (const Value source = mesh["primitives"].at(i); source["attributes"]["POSITION"]) {
      file.model.primitives.push_back(read_primitive(source, drawn.world));
      file.model.primitives.back().node = name;
      file.origins.push_back({drawn.node, i, drawn.world});
    }
  }
}

// Each use of a mesh is a different part of the plant. The copies share their accessors.
void unshare_meshes(Document& document, const std::vector<DrawnNode>& drawn) {
  Json& json = document.json();
  std::vector<bool> taken(document.root()["meshes"].size());
  for (const DrawnNode& own : drawn) {
    const std::size_t mesh = document.root()["nodes"].at(own.node)["mesh"].index_into("meshes");
    if (taken[mesh]) {
      const std::size_t copy = document.add("meshes", json["meshes"][mesh]);
      json["nodes"][own.node]["mesh"] = copy;
    }
    taken[mesh] = true;
  }
}

PlantFile read_plant(const std::filesystem::path& path, const PlantFileOptions& options,
                     Warnings& warnings) {
  PlantFile file{read_document(path, options.allow_outside_files)};
  for (const Value& material : file.document.root()["materials"].items()) {
    file.model.materials.push_back(read_material(material));
  }
  const std::vector<DrawnNode> drawn = drawn_nodes(file.document, warnings);
  for (const DrawnNode& node : drawn) {
    read_node(file, node);
  }
  unshare_meshes(file.document, drawn);
  return file;
}

void warn_of_doubts(const PlantFile& file, const bake::PlantOptions& options, Warnings& warnings) {
  const auto warn = [&](std::string problem, std::string fix) {
    warnings.push_back({file.document.name(), std::move(problem), std::move(fix)});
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
  for (std::size_t i = 0; i < file.document.root()["images"].size(); ++i) {
    if (!file.document.image(i)) {
      const std::string uri = file.document.root()["images"].at(i)["uri"].text().substr(0, 200);
      warn("its texture " + json_string(uri) + " cannot be read, so the output only names it",
           "put it beside the model");
    }
  }
}

}  // namespace

Json& PlantFile::attributes(std::size_t primitive) {
  const Origin& origin = origins[primitive];
  const std::size_t mesh = document.root()["nodes"].at(origin.node)["mesh"].index_into("meshes");
  return document.json()["meshes"][mesh]["primitives"][origin.primitive]["attributes"];
}

void PlantFile::describe(const char* key, const JsonWriter& description) {
  Json& extras = document.json()["extras"];
  if (!extras.is_null() && !extras.is_object()) {
    extras = Json{{"original", extras}};
  }
  extras[key] = json_of(description.text());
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
          {file.document.name(),
           "it does not lie where " + finest.document.name() + " does, so its values will be poor",
           "give both the same origin and scale"});
    }
  }
  warn_of_doubts(file, options.plant, warnings);
  return file;
}

bool has_baked_wind(const Model& model) {
  return model.source && model.source->document &&
         model.source->document->root()["extras"].find(kWindExtras);
}

void check_plant_output(const std::filesystem::path& output) {
  if (extension_of(output) != ".glb" && extension_of(output) != ".gltf") {
    throw Error(ErrorKind::usage, path_text(output), "a baked plant is a glTF file",
                "end its name with .glb or .gltf");
  }
}

Transform inverse(const Transform& transform) {
  const double determinant = transform.determinant();
  if (!std::isnormal(determinant)) {
    return {};
  }
  const auto row = [&](const Point& a, const Point& b) {
    return Point{(a.y * b.z - a.z * b.y) / determinant, (a.z * b.x - a.x * b.z) / determinant,
                 (a.x * b.y - a.y * b.x) / determinant};
  };
  const auto& [x, y, z] = transform.axes;
  const std::array<Point, 3> rows{row(y, z), row(z, x), row(x, y)};
  Transform back{{{{rows[0].x, rows[1].x, rows[2].x},
                   {rows[0].y, rows[1].y, rows[2].y},
                   {rows[0].z, rows[1].z, rows[2].z}}},
                 {}};
  back.origin = back.direction({-transform.origin.x, -transform.origin.y, -transform.origin.z});
  return back;
}

}  // namespace strew::gltf
