// Counts this program's calls of operator new.
#pragma once

#include <cstddef>

namespace strew::test {

/// How many the calling thread has made.
std::size_t allocations();

}  // namespace strew::test
