// Large arrays, whose first touch costs more in page faults than filling them does.
#pragma once

#include <cstddef>
#include <vector>

namespace strew {

/// Hints that this memory is about to be filled, and so is worth huge pages.
void prefer_huge_pages(void* start, std::size_t size) noexcept;

/// An empty vector with room for `count` values, all of which the caller means to add.
template <class T>
std::vector<T> with_room_for(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
  return values;
}

}  // namespace strew
