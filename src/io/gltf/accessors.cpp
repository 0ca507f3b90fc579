// Reads and checks the typed arrays of a document.
#include <draco/compression/decode.h>
#include <fmt/format.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <new>
#include <numeric>
#include <stdexcept>
#include <type_traits>

#include "base/buffer.hpp"
#include "io/gltf/document.hpp"

namespace strew::gltf {
namespace {

// An accessor without a view takes no room in the file, so nothing else bounds it.
constexpr std::uint64_t kMostImpliedValues = 1U << 27U;

// Elements that are known to lie inside their view. A matrix has several columns.
struct Elements {
  const std::uint8_t* start = nullptr;
  std::size_t count = 0, stride = 0, column_stride = 0;
  int rows = 1, columns = 1;
  Component component = Component::f32;
};

// `Out` is a float, an unsigned integer, or a Vec3 of floats.
template <class Stored, class Out>
void convert_from(const Elements& from, bool normalized, Out* values) {
  using Number = std::conditional_t<std::is_integral_v<Out>, Out, float>;
  auto* out = reinterpret_cast<std::uint8_t*>(values);
  for (std::size_t i = 0; i < from.count; ++i) {
    for (int column = 0; column < from.columns; ++column) {
      const std::uint8_t* source = from.start + i * from.stride + column * from.column_stride;
      for (int row = 0; row < from.rows; ++row, out += sizeof(Number)) {
        Stored stored;
        std::memcpy(&stored, source + row * sizeof(Stored), sizeof(Stored));
        auto number = static_cast<Number>(+stored);
        if constexpr (std::is_integral_v<Stored> && !std::is_integral_v<Out>) {
          constexpr auto kFull = static_cast<float>(std::numeric_limits<Stored>::max());
          number = normalized ? std::max(number / kFull, -1.0F) : number;
        }
        std::memcpy(out, &number, sizeof(Number));
      }
    }
  }
}

template <class Out>
std::vector<Out> convert(const Elements& from, bool normalized) {
  const std::size_t size = std::size_t{4} * from.rows * from.columns;  // Of a converted element.
  const std::size_t count = from.count * size / sizeof(Out);
  std::vector<Out> values = with_room_for<Out>(count);
  if (from.stride == size &&
      from.component == (std::is_integral_v<Out> ? Component::u32 : Component::f32)) {
    // A piece is still in the cache after resize has cleared it.
    constexpr std::size_t kValues = 8192;
    for (std::size_t done = 0; done < count; done = values.size()) {
      values.resize(std::min(count, done + kValues));
      std::memcpy(&values[done], from.start + done * sizeof(Out),
                  (values.size() - done) * sizeof(Out));
    }
    return values;
  }
  values.resize(count);
  constexpr std::array kConverters{
      convert_from<std::int8_t, Out>,  convert_from<std::uint8_t, Out>,
      convert_from<std::int16_t, Out>, convert_from<std::uint16_t, Out>,
      convert_from<std::int32_t, Out>, convert_from<std::uint32_t, Out>,
      convert_from<float, Out>};
  kConverters[static_cast<int>(from.component) - static_cast<int>(Component::i8)](from, normalized,
                                                                                  values.data());
  return values;
}

class AccessorReader {
 public:
  AccessorReader(const Document& document, int index)
      : document_(document), index_(index), accessor_(document.model.accessors[index]) {}

  [[nodiscard]] Format format() const {
    return {component(accessor_.componentType, ""),
            tinygltf::GetNumComponentsInType(accessor_.type), accessor_.normalized};
  }

  void check() const {
    if (accessor_.bufferView >= 0) {
      static_cast<void>(dense());
    } else if (accessor_.count * format().components > kMostImpliedValues) {
      fail(".count",
           fmt::format("an accessor without data may hold at most {} numbers", kMostImpliedValues));
    }
    if (accessor_.sparse.isSparse) {
      static_cast<void>(sparse_indices());
      static_cast<void>(sparse_values());
    }
  }

  template <class Out>
  [[nodiscard]] std::vector<Out> read(int components) const {
    if (components != 0 && format().components != components) {
      fail(".type", fmt::format("it must be {} for its use", type_name(components)));
    }
    if (std::is_integral_v<Out>) {
      require_unsigned(accessor_.componentType, "");
    }
    const std::size_t width = std::size_t{4} * format().components / sizeof(Out);
    std::vector<Out> values = accessor_.bufferView >= 0
                                  ? convert<Out>(dense(), accessor_.normalized)
                                  : std::vector<Out>(accessor_.count * width);
    if (accessor_.sparse.isSparse) {
      const std::vector<std::uint32_t> indices = sparse_indices();
      const std::vector<Out> changed = convert<Out>(sparse_values(), accessor_.normalized);
      for (std::size_t i = 0; i < indices.size(); ++i) {
        std::copy_n(&changed[i * width], width, &values[indices[i] * width]);
      }
    }
    return values;
  }

 private:
  // Here and below, `part` leads from the accessor to the place of a fault.
  [[noreturn]] void fail(const std::string& part, const std::string& problem) const {
    document_.fail(fmt::format("accessors[{}]{}", index_, part), problem);
  }

  [[nodiscard]] Component component(int code, const std::string& part) const {
    if (code < 5120 || code > 5126 || code == 5124) {
      fail(part + ".componentType", "it is not a glTF component type");
    }
    return static_cast<Component>(code);
  }

  void require_unsigned(int code, const std::string& part) const {
    const Component given = component(code, part);
    if (given != Component::u8 && given != Component::u16 && given != Component::u32) {
      fail(part + ".componentType", "it must be an unsigned integer type");
    }
  }

  [[nodiscard]] Elements locate(const std::string& part, int view, std::uint64_t offset,
                                std::uint64_t count, int type, int code) const {
    const bool is_matrix = type >= TINYGLTF_TYPE_MAT2 && type <= TINYGLTF_TYPE_MAT4;
    const int columns = is_matrix ? type - TINYGLTF_TYPE_MAT2 + 2 : 1;
    const Format column{component(code, part), tinygltf::GetNumComponentsInType(type) / columns};
    const std::size_t column_stride = is_matrix ? padded(column.size()) : column.size();
    const std::size_t size = column_stride * columns;
    const std::size_t stated = document_.model.bufferViews[view].byteStride;
    const std::size_t stride = stated == 0 ? size : stated;
    if (stride < size || stride > 252) {
      document_.fail(fmt::format("bufferViews[{}].byteStride", view),
                     fmt::format("it must be from {} to 252", size));
    }
    const Bytes bytes = document_.views[view].bytes;
    if (count > 0 && offset + (count - 1) * stride + size > bytes.size()) {
      fail(part,
           fmt::format("its {} elements run past the {} bytes of its view", count, bytes.size()));
    }
    return {bytes.data() + (count > 0 ? offset : 0),
            count,
            stride,
            column_stride,
            column.components,
            columns,
            column.component};
  }

  [[nodiscard]] Elements dense() const {
    return locate("", accessor_.bufferView, accessor_.byteOffset, accessor_.count, accessor_.type,
                  accessor_.componentType);
  }

  // The elements that a sparse accessor replaces.
  [[nodiscard]] std::vector<std::uint32_t> sparse_indices() const {
    const auto& held = accessor_.sparse.indices;
    require_unsigned(held.componentType, ".sparse.indices");
    auto indices = convert<std::uint32_t>(
        locate(".sparse.indices", held.bufferView, held.byteOffset, accessor_.sparse.count,
               TINYGLTF_TYPE_SCALAR, held.componentType),
        false);
    if (!indices.empty() && *std::max_element(indices.begin(), indices.end()) >= accessor_.count) {
      fail(".sparse.indices", "it replaces an element past the accessor's end");
    }
    return indices;
  }

  [[nodiscard]] Elements sparse_values() const {
    const auto& held = accessor_.sparse.values;
    return locate(".sparse.values", held.bufferView, held.byteOffset, accessor_.sparse.count,
                  accessor_.type, accessor_.componentType);
  }

  const Document& document_;
  int index_;
  const tinygltf::Accessor& accessor_;
};

// All the accessors of a primitive, or of a node's instances, must be of one length.
void check_counts(const Document& document, const auto& owner,
                  const std::vector<std::map<std::string, int>>& groups) {
  std::optional<std::size_t> count;
  for (const auto& attributes : groups) {
    for (const auto& [name, index] : attributes) {
      const std::size_t own = document.model.accessors[index].count;
      if (own != count.value_or(own)) {
        document.fail(document.place_of(owner) + ", " + name,
                      fmt::format("it has {} elements where others have {}", own, *count));
      }
      count = own;
    }
  }
}

}  // namespace

Format format_of(const Document& document, int accessor) {
  return AccessorReader(document, accessor).format();
}

void check_accessors(const Document& document) {
  for (std::size_t i = 0; i < document.model.accessors.size(); ++i) {
    AccessorReader(document, static_cast<int>(i)).check();
  }
  for (const tinygltf::Mesh& mesh : document.model.meshes) {
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      std::vector groups{primitive.attributes};
      groups.insert(groups.end(), primitive.targets.begin(), primitive.targets.end());
      check_counts(document, primitive, groups);
    }
  }
  for (const tinygltf::Node& node : document.model.nodes) {
    check_counts(document, node, {indices_in(lookup(node.extensions, kInstancing, "attributes"))});
  }
}

std::vector<float> read_floats(const Document& document, int accessor, int components) {
  return AccessorReader(document, accessor).read<float>(components);
}

std::vector<Vec3> read_vectors(const Document& document, int accessor) {
  return AccessorReader(document, accessor).read<Vec3>(3);
}

std::vector<std::uint32_t> read_integers(const Document& document, int accessor, int components) {
  return AccessorReader(document, accessor).read<std::uint32_t>(components);
}

std::vector<std::uint32_t> read_triangles(const Document& document,
                                          const tinygltf::Primitive& primitive) {
  if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
    document.fail(document.place_of(primitive) + ".mode", "it is not a glTF mode");
  }
  if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION")) {
    return {};
  }
  const std::size_t vertices = document.model.accessors[primitive.attributes.at("POSITION")].count;
  std::vector<std::uint32_t> order;
  if (primitive.indices >= 0) {
    order = read_integers(document, primitive.indices, 1);
    const auto larger = [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); };
    if (!order.empty() && std::accumulate(order.begin(), order.end(), 0U, larger) >= vertices) {
      document.fail(document.place_of(primitive) + ".indices",
                    fmt::format("an index is past the primitive's {} vertices", vertices));
    }
  } else {
    order.resize(vertices);
    std::iota(order.begin(), order.end(), 0U);
  }
  if (primitive.mode == TINYGLTF_MODE_TRIANGLES) {
    order.resize(order.size() / 3 * 3);
    return order;
  }
  std::vector<std::uint32_t> triangles;
  for (std::size_t i = 0; i + 2 < order.size(); ++i) {
    const auto [a, b, c] = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP
                               ? std::array{order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]}
                               : std::array{order[i + 1], order[i + 2], order[0]};
    // A repeated index only joins one strip to the next.
    if (a != b && b != c && a != c) {
      triangles.insert(triangles.end(), {a, b, c});
    }
  }
  return triangles;
}

// Compressed meshes. tinygltf has no meshopt decoder, and its packages are built without Draco.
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
