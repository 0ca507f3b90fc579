// What C++20 lacks for vectors: ranges::to and append_range come with C++23.
#pragma once

#include <iterator>
#include <vector>

namespace strew {

/// What `convert` makes of each item, in order.
template <class T>
std::vector<T> list_from(auto&& items, const auto& convert) {
  std::vector<T> list;
  list.reserve(std::size(items));
  for (auto&& item : items) {
    list.emplace_back(convert(item));
  }
  return list;
}

template <class T>
void extend(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace strew
