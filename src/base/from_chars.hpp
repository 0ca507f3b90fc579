// std::from_chars, for floats too, which libc++ lacks. Both round correctly, so both agree.
#pragma once

#include <charconv>
#include <type_traits>
#include <version>

#ifndef __cpp_lib_to_chars
#include <fast_float/fast_float.h>
#endif

namespace strew {

template <class Number>
std::from_chars_result number_from_chars(const char* first, const char* last, Number& value) {
#ifndef __cpp_lib_to_chars
  if constexpr (std::is_floating_point_v<Number>) {
    const auto [end, failure] = fast_float::from_chars(first, last, value);
    return {end, failure};
  } else
#endif
  {
    return std::from_chars(first, last, value);
  }
}

}  // namespace strew
