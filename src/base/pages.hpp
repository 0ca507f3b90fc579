// Large arrays, whose first touch costs more in page faults than filling them does.
#pragma once

#include <cstddef>
#include <vector>

#include "base/platform.hpp"

namespace strew {

/// An empty vector with room for `count` values, all of which the caller means to add.
template <class T>
std::vector<T> with_room_for(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  platform::prefer_huge_pages(values.data(), count * sizeof(T));
  return values;
}

}  // namespace strew
