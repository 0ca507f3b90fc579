// Checks on the errors that the library throws.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "strew/error.hpp"

namespace strew::test {

/// Holds if `call` throws an Error of `kind` whose text has every one of `phrases`.
template <class Call>
testing::AssertionResult fails_with(ErrorKind kind, std::initializer_list<std::string_view> phrases,
                                    const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.kind() != kind) {
      return testing::AssertionFailure() << "the wrong kind of error: " << error.what();
    }
    for (const std::string_view phrase : phrases) {
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos) {
        return testing::AssertionFailure() << "no '" << phrase << "' in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "no error";
}

}  // namespace strew::test
