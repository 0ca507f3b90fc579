#include "io/gltf/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/gltf/materials.hpp"
#include "math/bounds.hpp"
#include "strew/error.hpp"
#include "strew/io.hpp"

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

// The attributes and then the indices; none for a primitive that has no triangles.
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

// The arrays are in the file's own buffer, or in the one that `shared_buffer` describes.
std::string primitive_json(FileWriter& file, const std::vector<PrimitiveArray>& arrays,
                           std::optional<std::size_t> material, const std::string& shared_buffer) {
  Json json;
  for (const auto& [attribute, data, stride, members, offset] : arrays) {
    const Target target = attribute.empty() ? Target::indices : Target::vertices;
    const std::size_t view =
        shared_buffer.empty()
            ? file.add_view_once(data.bytes, target, stride)
            : file.add_view_of(shared_buffer, offset, data.bytes.size(), target, stride);
    (attribute.empty() ? json["indices"] : json["attributes"][attribute]) =
        file.add_once("accessors", fmt::format(R"({{"bufferView":{},{}}})", view, members));
  }
  if (material) {
    json["material"] = *material;
  }
  return json_text(json);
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

std::string write_primitive(FileWriter& file, const Primitive& primitive,
                            std::optional<std::size_t> material) {
  return primitive_json(file, arrays_of(primitive), material, "");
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
  const auto& geometry = file.shared()->geometry(model, name);
  return write_primitives(file, *model, name, [&](std::size_t index, auto material) {
    return primitive_json(file, geometry.primitives[index], material, geometry.buffer);
  });
}

double json_guess(const Model& model) {
  double arrays = 0;
  for (const Primitive& primitive : model.primitives) {
    arrays += 4.0 + static_cast<double>(primitive.attributes.size());
  }
  return 1000 + 200 * arrays + 2000 * static_cast<double>(model.materials.size());
}

const SharedFiles::Geometry& SharedFiles::geometry(const SharedModel& model,
                                                   const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto known = models_.find(model); known != models_.end()) {
    return known->second;
  }
  check_model(*model, name);
  Geometry geometry;
  std::string buffer;
  std::map<std::string_view, std::size_t> offsets;
  for (const Primitive& primitive : model->primitives) {
    for (PrimitiveArray& array : geometry.primitives.emplace_back(arrays_of(primitive))) {
      const auto [entry, is_new] = offsets.emplace(text_of(array.data.bytes), buffer.size());
      if (is_new) {
        buffer.append(entry->first).resize(padded(buffer.size()));
      }
      array.offset = entry->second;
    }
  }
  const FileBytes file = own_bytes(std::move(buffer));
  geometry.buffer = fmt::format(R"({{"byteLength":{},"uri":"{}/{}"}})", file.bytes.size(), folder(),
                                add(file, "bin"));
  return models_[model] = std::move(geometry);
}

const std::string& SharedFiles::image(const FileBytes& image) {
  const std::lock_guard lock(mutex_);
  auto& [uri, kept] = images_[{image.bytes.data(), image.bytes.size()}];
  if (uri.empty()) {
    const std::string type = media_type(image.bytes);
    kept = image;  // So that nothing else takes its address.
    uri = folder() + "/" +
          add(image, type.empty() ? "bin" : type.substr(type.find_last_of("/.") + 1));
  }
  return uri;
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
