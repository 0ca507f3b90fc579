#include "io/gltf/compression.hpp"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "base/lists.hpp"
#include "io/gltf/layouts.hpp"
#include "strew/runtime.hpp"

namespace strew::gltf {
namespace {

constexpr int kRotationBits = 10;
constexpr int kNormalBits = 8;

// The extension allows only these, which are not the defaults of every meshoptimizer.
void choose_codecs() {
  [[maybe_unused]] static const bool chosen = [] {
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    return true;
  }();
}

Packed pack_elements(Bytes bytes, std::size_t stride, const char* filter, const Format& format) {
  choose_codecs();
  const std::size_t count = bytes.size() / stride;
  std::vector<unsigned char> data(meshopt_encodeVertexBufferBound(count, stride));
  data.resize(meshopt_encodeVertexBuffer(data.data(), data.size(), bytes.data(), count, stride));
  return {own_bytes(std::move(data)), {count, stride, "ATTRIBUTES", filter}, format};
}

Packed pack_exactly(std::span<const float> values, int components) {
  const Format format{Component::f32, components};
  return pack_elements(bytes_of(values), format.size(), nullptr, format);
}

// A rounding gives, for a value, the power of two that is its step.

float rounded_to(float value, int power) {
  return std::isfinite(value) ? std::ldexp(std::round(std::ldexp(value, -power)), power) : value;
}

// As whole numbers of steps, for the exponential filter, whose mantissas have 24 bits. Each element
// is coded by how it differs from the one `stride` bytes before it.
template <class Rounding>
Packed pack_rounded(std::span<const float> values, int components, std::size_t stride,
                    const Rounding& power_of) {
  std::vector<std::uint32_t> words;
  words.reserve(values.size());
  for (const float value : values) {
    const int power = power_of(value);
    const double steps = std::round(
        double{value} * std::bit_cast<double>(static_cast<std::uint64_t>(1023 - power) << 52U));
    if (!(std::abs(steps) < 0x1p23)) {
      std::vector<float> plain(values.begin(), values.end());
      for (float& one : plain) {
        one = rounded_to(one, power_of(one));
      }
      return pack_exactly(plain, components);
    }
    words.push_back((static_cast<std::uint32_t>(static_cast<std::int32_t>(steps)) & 0xFFFFFFU) |
                    static_cast<std::uint32_t>(power) << 24U);
  }
  return pack_elements(bytes_of(std::span(words)), stride, "EXPONENTIAL",
                       {Component::f32, components});
}

// Of the highest bit, held to what the filter can store.
int magnitude_of(float value) {
  return std::clamp(static_cast<int>(std::bit_cast<std::uint32_t>(value) >> 23U & 0xFFU) - 127, -60,
                    100);
}

// Steps of 1/128 from 0.5 to 2, and so on by factors of 4: one byte then changes, and no other.
int factor_power(float value) { return ((magnitude_of(value) + 1) & ~1) - 7; }

int phase_power(float value) {
  return value >= 0 && value <= 1 ? -8 : std::min(magnitude_of(value), 12) - 12;
}

// Whole numbers stay exact, since a game may use one as an index.
int value_power(float value) { return std::min(magnitude_of(value) - 11, 0); }

// Null for an attribute that stays exact.
int (*rounding_of(const AttributeInfo& attribute))(float) {
  return attribute.name == kLightmapAttribute ? nullptr
         : attribute.name == "tint"           ? factor_power
         : attribute.name == "phase"          ? phase_power
                                              : value_power;
}

template <class T>
std::span<const float> floats_in(std::span<const T> items) {
  return {reinterpret_cast<const float*>(items.data()), items.size_bytes() / sizeof(float)};
}

std::vector<std::int16_t> filtered_rotations(std::span<const Quat> rotations) {
  std::vector<std::int16_t> words(4 * rotations.size());
  meshopt_encodeFilterQuat(words.data(), rotations.size(), 8, kRotationBits,
                           floats_in(rotations).data());
  return words;
}

// For normals, and for tangents, whose fourth number is a sign.
Packed pack_directions(std::span<const float> values, int components) {
  const std::size_t count = values.size() / components;
  std::vector<float> wide(4 * count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    wide[i / components * 4 + i % components] = std::isfinite(values[i]) ? values[i] : 0;
  }
  std::vector<std::int8_t> bytes(4 * count);
  meshopt_encodeFilterOct(bytes.data(), count, 4, kNormalBits, wide.data());
  return pack_elements(bytes_of(std::span(bytes)), 4, "OCTAHEDRAL",
                       {Component::i8, components, true});
}

// As it was packed, with its filter still on. An index takes a word.
std::vector<std::uint32_t> unpacked(const PrimitiveArray& array) {
  const auto [count, stride, mode, filter] = array.packing;
  const Bytes data = array.data.bytes;
  const bool triangles = array.attribute.empty();
  std::vector<std::uint32_t> words(triangles ? count : count * stride / 4);
  if (triangles) {
    meshopt_decodeIndexBuffer(words.data(), count, 4, data.data(), data.size());
  } else {
    meshopt_decodeVertexBuffer(words.data(), count, stride, data.data(), data.size());
  }
  return words;
}

}  // namespace

Packed pack_positions(std::span<const Vec3> positions) {
  constexpr int kPower = -12;
  static_assert(kPositionStep == 0x1p-12);
  const std::span<const float> values = floats_in(positions);
  const auto on_step = [](float value) {
    return std::floor(value / kPositionStep) == value / kPositionStep;
  };
  return std::ranges::all_of(values, on_step)
             ? pack_rounded(values, 3, sizeof(Vec3), [](float /*value*/) { return kPower; })
             : pack_exactly(values, 3);
}

Packed pack_rotations(std::span<const Quat> rotations) {
  const std::vector<std::int16_t> words = filtered_rotations(rotations);
  return pack_elements(bytes_of(std::span(words)), 8, "QUATERNION", {Component::i16, 4, true});
}

// A number at a time, so that the second and third of a uniform scale cost almost nothing.
Packed pack_scales(std::span<const Vec3> scales) {
  return pack_rounded(floats_in(scales), 3, sizeof(float), factor_power);
}

Packed pack_ids(std::span<const std::uint64_t> ids) {
  return pack_elements(bytes_of(ids), 8, nullptr, {Component::u16, 4});
}

Packed pack_attribute(const AttributeInfo& attribute, std::span<const float> values) {
  const auto rounding = rounding_of(attribute);
  return rounding == nullptr ? pack_exactly(values, attribute.components)
                             : pack_rounded(values, attribute.components,
                                            sizeof(float) * attribute.components, rounding);
}

Packed pack_vertices(std::string_view name, std::span<const float> values, int components) {
  if ((name == "NORMAL" && components == 3) || (name == "TANGENT" && components == 4)) {
    return pack_directions(values, components);
  }
  if (!name.starts_with("TEXCOORD_") && !name.starts_with("COLOR_")) {
    return pack_exactly(values, components);
  }
  // A set that a texture transform stretches has small values, and needs finer steps.
  int largest = magnitude_of(0);
  for (const float value : values) {
    largest = std::max(largest, magnitude_of(value));
  }
  const int power = std::min(largest, -1) - (name.starts_with("COLOR_") ? 11 : 13);
  return pack_rounded(values, components, sizeof(float) * components,
                      [&](float /*value*/) { return power; });
}

Packed pack_triangles(std::span<const std::uint32_t> indices, std::size_t vertices) {
  choose_codecs();
  std::vector<unsigned char> data(meshopt_encodeIndexBufferBound(indices.size(), vertices));
  data.resize(meshopt_encodeIndexBuffer(data.data(), data.size(), indices.data(), indices.size()));
  const Format format = index_format(vertices);
  return {own_bytes(std::move(data)), {indices.size(), format.size(), "TRIANGLES"}, format};
}

void share_views(std::span<PrimitiveArray* const> arrays) {
  std::map<std::tuple<std::string, std::string, std::size_t>, std::vector<PrimitiveArray*>> kinds;
  for (PrimitiveArray* array : arrays) {
    const Packing& own = array->packing;
    kinds[{own.mode, own.filter == nullptr ? "" : own.filter, own.stride}].push_back(array);
  }
  for (const auto& [kind, alike] : kinds) {
    const Packing& first = alike[0]->packing;
    std::vector<std::uint32_t> words;
    std::map<std::vector<std::uint32_t>, std::size_t>
        starts;  // In elements. Equal arrays are kept once.
    const bool triangles = alike[0]->attribute.empty();
    const std::size_t width = triangles ? 1 : first.stride / 4;
    for (PrimitiveArray* array : alike) {
      const auto [entry, is_new] = starts.emplace(unpacked(*array), words.size() / width);
      if (is_new) {
        extend(words, entry->first);
      }
      if (entry->second > 0) {
        array->members += fmt::format(R"(,"byteOffset":{})", entry->second * first.stride);
      }
    }
    Packed whole = triangles
                       ? pack_triangles(words, std::size_t{std::ranges::max(words)} + 1)
                       : pack_elements(bytes_of(std::span(words)), first.stride, first.filter, {});
    whole.packing.stride = first.stride;
    for (PrimitiveArray* array : alike) {
      array->data = whole.data;
      array->packing = whole.packing;
    }
  }
}

void round_as_packed(const LayoutInfo& info, Instances& instances) {
  std::vector<std::int16_t> words = filtered_rotations(instances.rotations);
  meshopt_decodeFilterQuat(words.data(), instances.rotations.size(), 8);
  for (std::size_t i = 0; i < instances.rotations.size(); ++i) {
    const auto part = [&](std::size_t k) {
      return std::max(static_cast<float>(words[4 * i + k]) / 32767.0F, -1.0F);
    };
    instances.rotations[i] = to_quat({part(0), part(1), part(2), part(3)});
  }
  const auto factor = [](float value) { return rounded_to(value, factor_power(value)); };
  for (Vec3& scale : instances.scales) {
    scale = {factor(scale.x), factor(scale.y), factor(scale.z)};
  }
  for (const Cluster& cluster : instances.clusters) {
    for (const std::uint32_t index : info.layers[cluster.layer].attributes) {
      const auto rounding = rounding_of(info.attributes[index]);
      const std::size_t width = info.attributes[index].components;
      for (float& value : std::span(instances.attributes[index])
                              .subspan(cluster.first * width, cluster.count * width)) {
        value = rounding == nullptr ? value : rounded_to(value, rounding(value));
      }
    }
  }
}

}  // namespace strew::gltf
