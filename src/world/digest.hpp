// Hashes that stand for inputs and files.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "base/hash.hpp"
#include "io/file/files.hpp"
#include "math/box.hpp"

namespace strew::world {

/// As manifests give it.
std::uint64_t file_hash(Bytes bytes);

/// Faster, for hashes that only Strew reads.
std::uint64_t quick_hash(Bytes bytes, std::uint64_t seed = 0);

/// A hash of values in order.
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
  void fold(double number) { fold(std::bit_cast<std::uint64_t>(number)); }
  void fold(std::string_view text) { fold(quick_hash(bytes_of(text))); }
  void fold(const Box& box) { add(box.x0, box.z0, box.x1, box.z1); }
  void fold(const Point& point) { add(point.x, point.y, point.z); }

  std::uint64_t value_ = 0;
};

}  // namespace strew::world
