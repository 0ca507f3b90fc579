#include "io/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/gltf/materials.hpp"
#include "strew/error.hpp"
#include "strew/io/models.hpp"

namespace strew {
namespace gltf {
namespace {

// A model made in memory has had no other check.
void check_primitive(const Primitive& primitive, const Model& model, const std::string& name) {
  const std::size_t vertices = primitive.positions.size();
  const auto require = [&](bool holds, const char* fix) {
    if (!holds) {
      throw Error(ErrorKind::usage, "model " + json_string(name), "a primitive is malformed", fix);
    }
  };
  require(primitive.indices.size() % 3 == 0 &&
              *std::max_element(primitive.indices.begin(), primitive.indices.end()) < vertices,
          "give three indices a triangle, each below the number of positions");
  require(primitive.normals.empty() || primitive.normals.size() == vertices,
          "give one normal for each position, or none");
  require(primitive.material < static_cast<int>(model.materials.size()),
          "name one of the model's materials, or -1");
  require(std::all_of(primitive.positions.begin(), primitive.positions.end(),
                      [](const Vec3& p) { return std::isfinite(double{p.x} + p.y + p.z); }),
          "give finite positions");
  for (const VertexAttribute& attribute : primitive.attributes) {
    require(!type_name(attribute.components).empty() &&
                attribute.values.size() == vertices * attribute.components,
            "give each attribute 1 to 4 values for each position");
  }
}

std::size_t write_vertices(FileWriter& file, Bytes bytes, int components,
                           bool with_extent = false) {
  const std::size_t size = sizeof(float) * components;
  const std::size_t view = file.add_view_once(bytes, Target::vertices, size);
  return file.add_once(
      "accessors", fmt::format(R"({{"bufferView":{},{}{}}})", view,
                               accessor_members({Component::f32, components}, bytes.size() / size),
                               with_extent ? extent_members(bytes) : ""));
}

std::size_t write_indices(FileWriter& file, const Primitive& primitive) {
  // The type's largest value is forbidden as an index.
  const bool narrow = primitive.positions.size() <= 0xFFFF;
  std::vector<std::uint16_t> shorts;
  if (narrow) {
    shorts.assign(primitive.indices.begin(), primitive.indices.end());
  }
  const std::size_t view = file.add_view_once(
      narrow ? bytes_of(std::span(shorts)) : bytes_of(std::span(primitive.indices)),
      Target::indices);
  return file.add_once("accessors",
                       fmt::format(R"({{"bufferView":{},{}}})", view,
                                   accessor_members({narrow ? Component::u16 : Component::u32},
                                                    primitive.indices.size())));
}

}  // namespace

bool has_triangles(const Model& model) {
  return std::any_of(model.primitives.begin(), model.primitives.end(),
                     [](const Primitive& primitive) { return !primitive.indices.empty(); });
}

std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material) {
  JsonWriter json;
  json.begin_object().key("attributes").begin_object();
  json.member("POSITION", write_vertices(file, bytes_of(std::span(primitive.positions)), 3, true));
  if (!primitive.normals.empty()) {
    json.member("NORMAL", write_vertices(file, bytes_of(std::span(primitive.normals)), 3));
  }
  for (const VertexAttribute& attribute : primitive.attributes) {
    json.member(attribute.name,
                write_vertices(file, bytes_of(std::span(attribute.values)), attribute.components));
  }
  json.end_object().member("indices", write_indices(file, primitive));
  if (material) {
    json.member("material", *material);
  }
  return json.end_object().text();
}

std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name) {
  std::vector<std::optional<std::size_t>> materials(model.materials.size());
  std::string primitives;
  for (const Primitive& primitive : model.primitives) {
    if (primitive.indices.empty()) {
      continue;
    }
    check_primitive(primitive, model, name);
    const int own = primitive.material;
    if (own >= 0 && !materials[own]) {
      materials[own] = write_material(file, model, own);
    }
    primitives += primitives.empty() ? "" : ",";
    primitives += write_primitive(file, primitive, own >= 0 ? materials[own] : std::nullopt);
  }
  const std::string credit = credit_of(model);
  return file.add_once(
      "meshes",
      fmt::format(R"({{"name":{},"primitives":[{}]{}}})", json_string(name), primitives,
                  credit.empty() ? "" : R"(,"extras":{"source":)" + credit + "}"),
      primitives);
}

double json_guess(const Model& model) {
  double arrays = 0;
  for (const Primitive& primitive : model.primitives) {
    arrays += 4.0 + static_cast<double>(primitive.attributes.size());
  }
  return 1000 + 200 * arrays + 2000 * static_cast<double>(model.materials.size());
}

}  // namespace gltf

void write_model(const std::filesystem::path& path, const Model& model) {
  gltf::FileWriter file(path);
  if (gltf::has_triangles(model)) {
    const std::string name = path_text(path.stem());
    file.add_root(fmt::format(R"({{"name":{},"mesh":{}}})", json_string(name),
                              gltf::write_mesh(file, model, name)));
  }
  file.finish();
}

}  // namespace strew
