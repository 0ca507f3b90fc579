#include "io/gltf/compression.hpp"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include <array>
#include <cstring>
#include <new>
#include <stdexcept>

#include "io/gltf/check.hpp"

namespace strew::gltf {
namespace {

// No meshopt codec shrinks data by more than about 64 to 1.
constexpr std::uint64_t kBestMeshoptRatio = 256;

void apply_filter(const Value& extension, void* data, std::size_t count, std::size_t stride) {
  const std::string filter = extension["filter"].text("NONE");
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(data, count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(data, count, stride);
  } else if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(data, count, stride);
  } else if (filter != "NONE") {
    extension["filter"].fail("it is unknown, or does not suit the stride");
  }
}

std::unique_ptr<draco::Mesh> decode_mesh(const Value& extension) {
  const Bytes bytes =
      extension.document().views()[extension["bufferView"].index_into("bufferViews")].bytes;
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
  extension.fail("its compressed data is damaged");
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

std::vector<std::uint8_t> values_of(const draco::Mesh& mesh, const draco::PointAttribute& attribute,
                                    const Format& format) {
  switch (format.component) {
    case Component::i8:
      return values_as<std::int8_t>(mesh, attribute, format.components);
    case Component::u8:
      return values_as<std::uint8_t>(mesh, attribute, format.components);
    case Component::i16:
      return values_as<std::int16_t>(mesh, attribute, format.components);
    case Component::u16:
      return values_as<std::uint16_t>(mesh, attribute, format.components);
    case Component::u32:
      return values_as<std::uint32_t>(mesh, attribute, format.components);
    default:
      return values_as<float>(mesh, attribute, format.components);
  }
}

}  // namespace

FileBytes decode_meshopt(const Value& extension, Bytes compressed) {
  const std::uint64_t count = extension["count"].whole();
  const std::uint64_t stride = extension["byteStride"].whole();
  const std::string mode = extension["mode"].text();
  const bool vertices = mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0;
  const bool indices = (stride == 2 || stride == 4) &&
                       (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
  if (!vertices && !indices) {
    extension.fail("its mode, stride and count do not agree");
  }
  if (count == 0 || count * stride > compressed.size() * kBestMeshoptRatio) {
    extension["count"].fail("the compressed data cannot hold that many");
  }
  std::vector<std::uint8_t> bytes(count * stride);
  auto* decode = &meshopt_decodeVertexBuffer;
  if (mode == "INDICES") {
    decode = meshopt_decodeIndexSequence;
  } else if (mode == "TRIANGLES") {
    decode = meshopt_decodeIndexBuffer;
  }
  if (decode(bytes.data(), count, stride, compressed.data(), compressed.size()) != 0) {
    extension.fail("its compressed data is damaged");
  }
  if (vertices) {
    apply_filter(extension, bytes.data(), count, stride);
  }
  return own_bytes(std::move(bytes));
}

std::vector<DecodedAccessor> decode_draco(const Value& primitive) {
  const Value extension = primitive["extensions"][kDraco];
  const std::unique_ptr<draco::Mesh> mesh = decode_mesh(extension);
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < mesh->num_faces(); ++i) {
    for (const draco::PointIndex& corner : mesh->face(draco::FaceIndex(i))) {
      indices.push_back(corner.value());
    }
  }
  const Bytes index_bytes = bytes_of(std::span(indices));
  std::vector<DecodedAccessor> accessors;
  accessors.push_back({"", {Component::u32}, {index_bytes.begin(), index_bytes.end()}});
  for (const std::string& name : extension["attributes"].keys()) {
    const Value id = extension["attributes"][name];
    const Format format = format_of(primitive["attributes"][name].follow("accessors"));
    const auto* attribute = mesh->GetAttributeByUniqueId(static_cast<std::uint32_t>(id.whole()));
    if (attribute == nullptr || name.empty()) {
      id.fail("the compressed data has no such attribute");
    }
    accessors.push_back({name, format, values_of(*mesh, *attribute, format)});
    if (accessors.back().bytes.empty()) {
      id.fail("its compressed values do not fit its accessor");
    }
  }
  return accessors;
}

}  // namespace strew::gltf
