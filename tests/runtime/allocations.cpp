#include "allocations.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t count = 0;

}  // namespace

std::size_t strew::test::allocations() { return count; }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  return std::malloc(size > 0 ? size : 1);
}

void* operator new(std::size_t size) {
  if (void* bytes = operator new(size, std::nothrow)) {
    return bytes;
  }
  throw std::bad_alloc();
}

void operator delete(void* bytes) noexcept { std::free(bytes); }

void operator delete(void* bytes, std::size_t /*size*/) noexcept { std::free(bytes); }
