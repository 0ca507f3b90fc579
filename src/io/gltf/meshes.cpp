#include "io/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/gltf/materials.hpp"
#include "io/gltf/shared_files.hpp"
#include "io/gltf/transform.hpp"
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

PrimitiveArray vertex_array(const std::string& attribute, Bytes bytes, int components) {
  const std::size_t size = sizeof(float) * components;
  return {attribute,
          {bytes, nullptr},
          size,
          accessor_members({Component::f32, components}, bytes.size() / size) +
              (attribute == "POSITION" ? extent_members(bytes) : "")};
}

PrimitiveArray index_array(const Primitive& primitive) {
  // The type's largest value is forbidden as an index.
  const bool narrow = primitive.positions.size() <= 0xFFFF;
  const std::vector<std::uint32_t>& indices = primitive.indices;
  return {"",
          narrow ? own_bytes(std::vector<std::uint16_t>(indices.begin(), indices.end()))
                 : FileBytes{bytes_of(std::span(indices)), nullptr},
          0, accessor_members({narrow ? Component::u16 : Component::u32}, indices.size())};
}

// `json` is within the primitive's "attributes", which the indices end.
void add_array(FileWriter& file, const PrimitiveArray& array, std::size_t view, JsonWriter& json) {
  const std::size_t accessor =
      file.add_once("accessors", fmt::format(R"({{"bufferView":{},{}}})", view, array.members));
  if (array.attribute.empty()) {
    json.end_object().member("indices", accessor);
  } else {
    json.member(array.attribute, accessor);
  }
}

template <class AddArrays>
std::string primitive_json(std::optional<std::size_t> material, const AddArrays& add_arrays) {
  JsonWriter json;
  add_arrays(json.begin_object().key("attributes").begin_object());
  if (material) {
    json.member("material", *material);
  }
  return json.end_object().text();
}

// `write_one(index, material)` writes a primitive and returns its JSON.
template <class WriteOne>
std::size_t write_primitives(FileWriter& file, const Model& model, const std::string& name,
                             const WriteOne& write_one) {
  std::vector<std::optional<std::size_t>> materials(model.materials.size());
  std::string primitives;
  for (std::size_t index = 0; index < model.primitives.size(); ++index) {
    if (model.primitives[index].indices.empty()) {
      continue;
    }
    const int own = model.primitives[index].material;
    if (own >= 0 && !materials[own]) {
      materials[own] = write_material(file, model, own);
    }
    primitives += primitives.empty() ? "" : ",";
    primitives += write_one(index, own >= 0 ? materials[own] : std::nullopt);
  }
  const std::string credit = credit_of(model);
  return file.add_once(
      "meshes",
      fmt::format(R"({{"name":{},"primitives":[{}]{}}})", json_string(name), primitives,
                  credit.empty() ? "" : R"(,"extras":{"source":)" + credit + "}"),
      primitives);
}

}  // namespace

void check_model(const Model& model, const std::string& name) {
  for (const Primitive& primitive : model.primitives) {
    if (!primitive.indices.empty()) {
      check_primitive(primitive, model, name);
    }
  }
}

Model box_model(const Bounds& box) {
  Primitive faces;
  for (unsigned index = 0; index < 8; ++index) {
    faces.positions.push_back(corner(box, index));
  }
  faces.indices = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                   2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  faces.material = 0;
  return {{faces}, {{.name = "stand-in", .base_color = {0.4F, 0.4F, 0.4F, 1}}}};
}

bool has_triangles(const Model& model) {
  return std::any_of(model.primitives.begin(), model.primitives.end(),
                     [](const Primitive& primitive) { return !primitive.indices.empty(); });
}

std::vector<PrimitiveArray> arrays_of(const Primitive& primitive) {
  if (primitive.indices.empty()) {
    return {};
  }
  std::vector arrays{vertex_array("POSITION", bytes_of(std::span(primitive.positions)), 3)};
  if (!primitive.normals.empty()) {
    arrays.push_back(vertex_array("NORMAL", bytes_of(std::span(primitive.normals)), 3));
  }
  for (const VertexAttribute& attribute : primitive.attributes) {
    arrays.push_back(
        vertex_array(attribute.name, bytes_of(std::span(attribute.values)), attribute.components));
  }
  arrays.push_back(index_array(primitive));
  return arrays;
}

std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material) {
  return primitive_json(material, [&](JsonWriter& json) {
    for (const PrimitiveArray& array : arrays_of(primitive)) {
      add_array(file, array, file.add_view_once(array.data.bytes, array.target(), array.stride),
                json);
    }
  });
}

std::size_t write_mesh(FileWriter& file, const Model& model, const std::string& name) {
  check_model(model, name);
  return write_primitives(file, model, name, [&](std::size_t index, auto material) {
    return write_primitive(file, model.primitives[index], material);
  });
}

std::size_t write_mesh(FileWriter& file, const SharedModel& model, const std::string& name) {
  if (file.shared() == nullptr) {
    return write_mesh(file, *model, name);
  }
  const auto& geometry = file.shared()->geometry(model, [&] { check_model(*model, name); });
  return write_primitives(file, *model, name, [&](std::size_t index, auto material) {
    return primitive_json(material, [&](JsonWriter& json) {
      for (const auto& [array, offset] : geometry.primitives[index]) {
        add_array(file, array,
                  file.add_view_of(geometry.buffer, offset, array.data.bytes.size(), array.target(),
                                   array.stride),
                  json);
      }
    });
  });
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
