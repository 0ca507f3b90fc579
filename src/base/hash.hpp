// Addressed random numbers: each is a hash of what it is for, so there is no stream to share.
// Recipe version 1 pins these functions.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "strew/geometry.hpp"

namespace strew {

/// A bijection in which every input bit affects every output bit: SplitMix64's finaliser, from
/// Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators" (2014).
constexpr std::uint64_t mix64(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

inline constexpr std::uint32_t kMix32First = 0x21F0AAADU;
inline constexpr std::uint32_t kMix32Second = 0x735A2D97U;

/// The same for 32 bits. The SIMD kernels have its twin.
constexpr std::uint32_t mix32(std::uint32_t value) {
  value = (value ^ (value >> 16U)) * kMix32First;
  value = (value ^ (value >> 15U)) * kMix32Second;
  return value ^ (value >> 15U);
}

/// Folds `value` into `key`. The order of folding matters.
constexpr std::uint64_t hash_combine(std::uint64_t key, std::uint64_t value) {
  return mix64(mix64(key + 0x9E3779B97F4A7C15U) ^ value);
}

constexpr std::uint64_t hash_text(std::uint64_t key, std::string_view text) {
  for (const char letter : text) {
    key = hash_combine(key, static_cast<unsigned char>(letter));
  }
  return hash_combine(key, text.size());
}

/// Uniform in [0, 1), in steps of 2^-24.
constexpr float unit_float(std::uint32_t bits) { return static_cast<float>(bits >> 8U) * 0x1p-24F; }

// A hash of values in order, which stands for them when a build asks whether they have changed.

/// It is 0 until something is added. For another type, declare `add_to(Digest&, const T&)` in
/// that type's namespace.
class Digest {
 public:
  template <class... Values>
  explicit Digest(const Values&... values) {
    add(values...);
  }

  template <class... Values>
  Digest& add(const Values&... values) {
    (fold(values), ...);
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  void fold(std::integral auto number) {
    value_ = hash_combine(value_, static_cast<std::uint64_t>(number));
  }
  // Adding 0 makes the two zeros one.
  void fold(double number) { fold(std::bit_cast<std::uint64_t>(number + 0.0)); }
  void fold(std::string_view text) { value_ = hash_text(value_, text); }
  void fold(const Point& point) { add(point.x, point.y, point.z); }
  void fold(const Range& range) { add(range.min, range.max); }

  template <class T>
  void fold(const std::optional<T>& maybe) {
    fold(maybe.has_value());
    if (maybe) {
      fold(*maybe);
    }
  }

  template <class T>
  void fold(const std::vector<T>& list) {
    fold(list.size());
    for (const T& item : list) {
      fold(item);
    }
  }

  template <class T>
  requires requires(Digest& digest, const T& value) { add_to(digest, value); }
  void fold(const T& value) { add_to(*this, value); }

  std::uint64_t value_ = 0;
};

}  // namespace strew
