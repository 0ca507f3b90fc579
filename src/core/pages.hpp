// Large arrays, whose first touch costs more in page faults than filling them does.
#pragma once

#include <cstddef>
#include <vector>

namespace strew {

/// Asks for huge pages under memory that is about to be filled. Only a hint, and none for a small
/// block or on a system that takes no such hint.
void prefer_huge_pages(void* bytes, std::size_t size);

/// An empty vector with room for `count` values, all of which the caller means to add.
template <class T>
std::vector<T> with_room_for(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
  return values;
}

}  // namespace strew
