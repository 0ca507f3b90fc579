// Compressed meshes. tinygltf has no meshopt decoder, and its packages are built without Draco.
#include <draco/compression/decode.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <stdexcept>

#include "io/gltf/document.hpp"

namespace strew::gltf {
namespace {

// No meshopt codec shrinks data by more than about 1,000 to 1.
constexpr std::uint64_t kBestMeshoptRatio = 4096;
// The first byte of vertices in the second version of their codec.
constexpr std::uint8_t kSecondVertexCodec = 0xA1;

FileBytes decode_meshopt(const Document& document, std::size_t view,
                         const tinygltf::Value& extension) {
  const auto fail = [&](const std::string& problem) {
    document.fail(
        fmt::format("bufferViews[{}].extensions.{}", view, meshopt_extension(document.json)),
        problem);
  };
  const auto refuse_newer = [&](const char* feature, const char* version) {
    document.fail("",
                  fmt::format("its {} needs meshoptimizer {} or later for {}, and this Strew was "
                              "built with an older one",
                              kKhronosMeshopt, version, feature),
                  "pack it again with gltfpack -cc, which writes EXT_meshopt_compression, or build "
                  "Strew with a newer meshoptimizer");
  };
  const Bytes compressed = document.views[view].bytes;
  const auto count = static_cast<std::size_t>(index_or(lookup(extension, "count")));
  const auto stride = static_cast<std::size_t>(index_or(lookup(extension, "byteStride")));
  const std::string& mode = lookup(extension, "mode").Get<std::string>();
  const bool vertices = mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0;
  const bool indices = (stride == 2 || stride == 4) &&
                       (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
  if (!vertices && !indices) {
    fail("its mode, stride and count do not agree");
  }
  if (count == 0 || count * stride > compressed.size() * kBestMeshoptRatio) {
    fail("the compressed data cannot hold its count of elements");
  }
  std::vector<std::uint8_t> bytes(count * stride);
  auto* decode = &meshopt_decodeVertexBuffer;
  if (mode == "INDICES") {
    decode = meshopt_decodeIndexSequence;
  } else if (mode == "TRIANGLES") {
    decode = meshopt_decodeIndexBuffer;
  }
  if (decode(bytes.data(), count, stride, compressed.data(), compressed.size()) != 0) {
    if (MESHOPTIMIZER_VERSION < 230 && vertices && compressed[0] == kSecondVertexCodec) {
      refuse_newer("its vertices", "0.23");
    }
    fail("its compressed data is damaged");
  }
  const std::string filter = vertices ? lookup(extension, "filter").Get<std::string>() : "";
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter == "COLOR" && (stride == 4 || stride == 8)) {
#if MESHOPTIMIZER_VERSION >= 250
    meshopt_decodeFilterColor(bytes.data(), count, stride);
#else
    refuse_newer("its colours", "0.25");
#endif
  } else if (!filter.empty() && filter != "NONE") {
    fail("its filter is unknown, or does not suit the stride");
  }
  return own_bytes(std::move(bytes));
}

// Null if the data is damaged.
std::unique_ptr<draco::Mesh> decode_draco(Bytes bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(text_of(bytes).data(), bytes.size());
  try {
    auto mesh = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (mesh.ok() && mesh.value()->num_faces() > 0 && mesh.value()->num_points() > 0) {
      return std::move(mesh).value();
    }
  } catch (const std::bad_alloc&) {  // Draco believes the counts in damaged data.
  } catch (const std::length_error&) {
  }
  return nullptr;
}

// Empty if a value is missing or does not fit the type.
template <class T>
std::vector<std::uint8_t> values_as(const draco::Mesh& mesh, const draco::PointAttribute& attribute,
                                    int components) {
  const std::size_t size = sizeof(T) * components;
  std::vector<std::uint8_t> bytes(mesh.num_points() * size);
  std::array<T, 16> element{};
  for (std::uint32_t i = 0; i < mesh.num_points(); ++i) {
    const auto index = attribute.mapped_index(draco::PointIndex(i));
    if (index.value() >= attribute.size() ||
        !attribute.ConvertValue<T>(index, static_cast<std::int8_t>(components), element.data())) {
      return {};
    }
    std::memcpy(&bytes[i * size], element.data(), size);
  }
  return bytes;
}

void expand_draco(Document& document, tinygltf::Primitive& primitive) {
  // By glTF's componentType.
  constexpr std::array kReaders{values_as<std::int8_t>,  values_as<std::uint8_t>,
                                values_as<std::int16_t>, values_as<std::uint16_t>,
                                values_as<std::int32_t>, values_as<std::uint32_t>,
                                values_as<float>};
  const auto fail = [&](const std::string& problem) {
    document.fail(fmt::format("{}.extensions.{}", document.place_of(primitive), kDraco), problem);
  };
  const tinygltf::Value& extension = lookup(primitive.extensions, kDraco);
  const auto mesh = decode_draco(document.views[index_or(lookup(extension, "bufferView"))].bytes);
  if (!mesh) {
    fail("its compressed data is damaged");
  }
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < mesh->num_faces(); ++i) {
    for (const draco::PointIndex& corner : mesh->face(draco::FaceIndex(i))) {
      indices.push_back(corner.value());
    }
  }
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  primitive.indices = document.add_accessor(bytes_of(std::span(indices)), {Component::u32},
                                            Target::indices, primitive.indices);
  for (const auto& [name, id] : indices_in(lookup(extension, "attributes"))) {
    const auto* attribute = mesh->GetAttributeByUniqueId(static_cast<std::uint32_t>(id));
    if (attribute == nullptr || !primitive.attributes.contains(name)) {
      fail("it has no attribute " + json_string(name));
    }
    const Format format = format_of(document, primitive.attributes[name]);
    const auto bytes = kReaders[static_cast<int>(format.component) - TINYGLTF_COMPONENT_TYPE_BYTE](
        *mesh, *attribute, format.components);
    if (bytes.empty()) {
      fail(fmt::format("the compressed values of {} do not fit its accessor", json_string(name)));
    }
    document.add_accessor(bytes, format, Target::vertices, primitive.attributes[name]);
  }
}

// Takes `name` out of the object or list at `key`, and that too if it is then empty.
void remove_name(Json& owner, const char* key, const char* name) {
  const auto found = owner.find(key);
  if (found == owner.end() || !found->is_structured() || found->empty()) {
    return;
  }
  if (found->is_object()) {
    found->erase(name);
  } else {
    found->erase(std::remove(found->begin(), found->end(), Json(name)), found->end());
  }
  if (found->empty()) {
    owner.erase(key);
  }
}

}  // namespace

const char* meshopt_extension(const Json& json) {
  const Json& required = lookup(json, "extensionsRequired");
  return std::count(required.begin(), required.end(), kKhronosMeshopt) > 0 ? kKhronosMeshopt
                                                                           : kMeshopt;
}

void decompress(Document& document) {
  Json& json = document.json;
  for (std::size_t i = 0; i < document.views.size(); ++i) {
    if (const auto& packed =
            lookup(document.model.bufferViews[i].extensions, meshopt_extension(json));
        packed.IsObject()) {
      document.views[i] = decode_meshopt(document, i, packed);
    }
  }
  for (std::size_t m = 0; m < document.model.meshes.size(); ++m) {
    std::vector<tinygltf::Primitive>& primitives = document.model.meshes[m].primitives;
    for (std::size_t p = 0; p < primitives.size(); ++p) {
      if (primitives[p].extensions.contains(kDraco)) {
        expand_draco(document, primitives[p]);
        Json& stored = json["meshes"][m]["primitives"][p];
        stored["indices"] = primitives[p].indices;
        stored.erase("mode");
        remove_name(stored, "extensions", kDraco);
      }
    }
  }
  for (const char* extension : {kMeshopt, kKhronosMeshopt, kDraco}) {
    for (const char* array : {"bufferViews", "buffers"}) {
      for (std::size_t i = 0; i < lookup(json, array).size(); ++i) {
        remove_name(json[array][i], "extensions", extension);
      }
    }
    remove_name(json, "extensionsUsed", extension);
    remove_name(json, "extensionsRequired", extension);
  }
}

}  // namespace strew::gltf
