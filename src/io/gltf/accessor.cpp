#include "io/gltf/accessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>
#include <type_traits>

#include "base/pages.hpp"
#include "io/gltf/container.hpp"

namespace strew::gltf {
namespace {

// An accessor without a view takes no room in the file, so nothing else bounds it.
constexpr std::uint64_t kMostImpliedValues = 1U << 27U;

struct Type {
  std::string_view name;
  int rows, columns;
};
constexpr std::array<Type, 7> kTypes{{{"SCALAR", 1, 1},
                                      {"VEC2", 2, 1},
                                      {"VEC3", 3, 1},
                                      {"VEC4", 4, 1},
                                      {"MAT2", 2, 2},
                                      {"MAT3", 3, 3},
                                      {"MAT4", 4, 4}}};

Type type_of(const Value& accessor) {
  const std::string name = accessor["type"].text();
  for (const Type& type : kTypes) {
    if (type.name == name) {
      return type;
    }
  }
  accessor["type"].fail("it is not a glTF type");
}

Component component_of(const Value& holder) {
  const std::uint64_t code = holder["componentType"].whole();
  if (code < 5120 || code > 5126 || code == 5124) {
    holder["componentType"].fail("it is not a glTF component type");
  }
  return static_cast<Component>(code);
}

// Elements that are known to lie inside their view.
struct Elements {
  const std::uint8_t* start = nullptr;
  std::size_t count = 0, stride = 0, column_stride = 0;
  Type type;
  Component component = Component::f32;
};

// `holder` has "bufferView" and "byteOffset".
Elements locate(const Value& holder, std::uint64_t count, const Type& type, Component component) {
  const std::size_t column = type.rows * size_of(component);
  const std::size_t column_stride = type.columns > 1 ? padded(column) : column;
  const std::size_t size = column_stride * type.columns;
  const Value index = holder["bufferView"];
  const Value stated_stride = index.follow("bufferViews")["byteStride"];
  const std::uint64_t stride = stated_stride.whole(0) == 0 ? size : stated_stride.whole();
  if (stride < size || stride > 252) {
    stated_stride.fail(fmt::format("it must be from {} to 252", size));
  }
  const Bytes view = holder.document().views()[index.whole()].bytes;
  const std::uint64_t offset = holder["byteOffset"].whole(0);
  if (count > 0 && offset + (count - 1) * stride + size > view.size()) {
    holder.fail(
        fmt::format("its {} elements run past the {} bytes of its view", count, view.size()));
  }
  return {view.data() + (count > 0 ? offset : 0), count, stride, column_stride, type, component};
}

template <class Stored, class Out>
void convert_from(const Elements& from, bool normalized, Out* out) {
  for (std::size_t i = 0; i < from.count; ++i) {
    for (int column = 0; column < from.type.columns; ++column) {
      const std::uint8_t* source = from.start + i * from.stride + column * from.column_stride;
      for (int row = 0; row < from.type.rows; ++row, ++out) {
        Stored stored;
        std::memcpy(&stored, source + row * sizeof(Stored), sizeof(Stored));
        *out = static_cast<Out>(+stored);
        if constexpr (std::is_integral_v<Stored> && std::is_same_v<Out, float>) {
          constexpr auto kFull = static_cast<float>(std::numeric_limits<Stored>::max());
          *out = normalized ? std::max(*out / kFull, -1.0F) : *out;
        }
      }
    }
  }
}

// For elements that are stored as `Out` holds them, side by side.
template <class Out>
std::vector<Out> copy_of(const Elements& from) {
  // A piece is still in the cache after resize has cleared it.
  constexpr std::size_t kPiece = 8192;
  const std::size_t count = from.count * from.stride / sizeof(Out);
  std::vector<Out> values = with_room_for<Out>(count);
  for (std::size_t done = 0; done < count; done = values.size()) {
    values.resize(std::min(count, done + kPiece));
    std::memcpy(&values[done], from.start + done * sizeof(Out),
                (values.size() - done) * sizeof(Out));
  }
  return values;
}

bool is_packed(const Elements& from, Component component) {
  return from.component == component &&
         from.stride == size_of(component) * from.type.rows * from.type.columns;
}

template <class Out>
std::vector<Out> convert(const Elements& from, bool normalized) {
  if (is_packed(from, std::is_same_v<Out, float> ? Component::f32 : Component::u32)) {
    return copy_of<Out>(from);
  }
  const std::size_t count = from.count * from.type.rows * from.type.columns;
  std::vector<Out> values = with_room_for<Out>(count);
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

void require_unsigned(const Value& holder) {
  const Component component = component_of(holder);
  if (component != Component::u8 && component != Component::u16 && component != Component::u32) {
    holder["componentType"].fail("it must be an unsigned integer type");
  }
}

// The elements that a sparse accessor replaces.
std::vector<std::uint32_t> sparse_indices(const Value& accessor) {
  const Value holder = accessor["sparse"]["indices"];
  require_unsigned(holder);
  auto indices = convert<std::uint32_t>(
      locate(holder, accessor["sparse"]["count"].whole(), kTypes[0], component_of(holder)), false);
  if (!indices.empty() &&
      *std::max_element(indices.begin(), indices.end()) >= accessor["count"].whole()) {
    holder.fail("it replaces an element past the accessor's end");
  }
  return indices;
}

Elements elements_of(const Value& accessor) {
  return locate(accessor, accessor["count"].whole(), type_of(accessor), component_of(accessor));
}

Elements sparse_values(const Value& accessor) {
  return locate(accessor["sparse"]["values"], accessor["sparse"]["count"].whole(),
                type_of(accessor), component_of(accessor));
}

template <class Out>
std::vector<Out> read(const Value& accessor, int components) {
  check_accessor(accessor);
  const Format format = format_of(accessor);
  if (components != 0 && format.components != components) {
    accessor["type"].fail(fmt::format("it must be {} for its use", type_name(components)));
  }
  const auto width = static_cast<std::size_t>(format.components);
  std::vector<Out> values = accessor["bufferView"]
                                ? convert<Out>(elements_of(accessor), format.normalized)
                                : std::vector<Out>(accessor["count"].whole() * width);
  if (accessor["sparse"]) {
    const std::vector<std::uint32_t> indices = sparse_indices(accessor);
    const std::vector<Out> changed = convert<Out>(sparse_values(accessor), format.normalized);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      std::copy_n(&changed[i * width], width, &values[indices[i] * width]);
    }
  }
  return values;
}

}  // namespace

std::size_t size_of(Component component) {
  return component <= Component::u8 ? 1 : component <= Component::u16 ? 2 : 4;
}

Format format_of(const Value& accessor) {
  const Type type = type_of(accessor);
  return {component_of(accessor), type.rows * type.columns, accessor["normalized"].flag()};
}

void check_accessor(const Value& accessor) {
  const Format format = format_of(accessor);
  if (accessor["bufferView"]) {
    elements_of(accessor);
  } else if (accessor["count"].whole() * format.components > kMostImpliedValues) {
    accessor["count"].fail(
        fmt::format("an accessor without data may hold at most {} numbers", kMostImpliedValues));
  }
  if (accessor["sparse"]) {
    sparse_indices(accessor);
    sparse_values(accessor);
  }
}

std::vector<float> read_floats(const Value& accessor, int components) {
  return read<float>(accessor, components);
}

std::vector<Vec3> vectors_of(std::span<const float> values) {
  const std::size_t count = values.size() / 3;
  return copy_of<Vec3>({bytes_of(values).data(), count, sizeof(Vec3)});
}

std::vector<Vec3> read_vectors(const Value& accessor) {
  if (accessor["bufferView"] && !accessor["sparse"]) {
    const Elements stored = elements_of(accessor);
    if (is_packed(stored, Component::f32) && stored.stride == sizeof(Vec3)) {
      return copy_of<Vec3>(stored);
    }
  }
  return vectors_of(read_floats(accessor, 3));
}

std::vector<std::uint32_t> read_integers(const Value& accessor, int components) {
  require_unsigned(accessor);
  return read<std::uint32_t>(accessor, components);
}

std::vector<std::uint32_t> read_triangles(const Value& primitive) {
  constexpr std::uint64_t kList = 4;
  constexpr std::uint64_t kStrip = 5;
  constexpr std::uint64_t kFan = 6;
  const std::uint64_t mode = primitive["mode"].whole(kList);
  if (mode > kFan) {
    primitive["mode"].fail("it is not a glTF mode");
  }
  const Value positions = primitive["attributes"]["POSITION"];
  if (mode < kList || !positions) {
    return {};
  }
  const std::uint64_t vertices = positions.follow("accessors")["count"].whole();
  std::vector<std::uint32_t> order;
  if (const Value indices = primitive["indices"]) {
    order = read_integers(indices.follow("accessors"), 1);
    const auto larger = [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); };
    if (!order.empty() && std::accumulate(order.begin(), order.end(), 0U, larger) >= vertices) {
      indices.fail(fmt::format("an index is past the primitive's {} vertices", vertices));
    }
  } else {
    order.resize(vertices);
    std::iota(order.begin(), order.end(), 0U);
  }
  if (mode == kList) {
    order.resize(order.size() / 3 * 3);
    return order;
  }
  std::vector<std::uint32_t> triangles;
  for (std::size_t i = 0; i + 2 < order.size(); ++i) {
    const auto [a, b, c] = mode == kStrip
                               ? std::array{order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]}
                               : std::array{order[i + 1], order[i + 2], order[0]};
    // A repeated index only joins one strip to the next.
    if (a != b && b != c && a != c) {
      triangles.insert(triangles.end(), {a, b, c});
    }
  }
  return triangles;
}

std::string_view type_name(int components) {
  const auto* type = std::find_if(kTypes.begin(), kTypes.end(), [&](const Type& candidate) {
    return candidate.rows * candidate.columns == components;
  });
  return type == kTypes.end() ? "" : type->name;
}

std::string accessor_members(const Format& format, std::size_t count) {
  return fmt::format(R"("componentType":{},"type":"{}","count":{}{})",
                     static_cast<int>(format.component), type_name(format.components), count,
                     format.normalized ? R"(,"normalized":true)" : "");
}

std::string extent_members(Bytes elements) {
  // As doubles, so that a reader that keeps doubles finds the stored values exactly.
  constexpr double kLargest = std::numeric_limits<float>::max();
  std::array<double, 3> low{kLargest, kLargest, kLargest};
  std::array<double, 3> high{-kLargest, -kLargest, -kLargest};
  std::array<float, 3> element{};
  for (std::size_t offset = 0; offset < elements.size(); offset += sizeof(element)) {
    std::memcpy(element.data(), &elements[offset], sizeof(element));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], std::min<double>(element[axis], kLargest));
      high[axis] = std::max(high[axis], std::max<double>(element[axis], -kLargest));
    }
  }
  return fmt::format(R"(,"min":[{},{},{}],"max":[{},{},{}])", low[0], low[1], low[2], high[0],
                     high[1], high[2]);
}

}  // namespace strew::gltf
