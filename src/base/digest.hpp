// A hash of values in order, which stands for them when a build asks whether they have changed.
#pragma once

#include <bit>
#include <concepts>
#include <optional>
#include <vector>

#include "base/hash.hpp"
#include "math/box.hpp"

namespace strew {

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
  void fold(const Box& box) { add(box.x0, box.z0, box.x1, box.z1); }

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
