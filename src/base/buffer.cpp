#include "base/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace strew {
namespace {

// Through the global operators, so that a game that replaces them sees this memory too.
void* allocate(void* /*opaque*/, std::size_t size) { return ::operator new(size, std::nothrow); }
void release(void* /*opaque*/, void* bytes) { ::operator delete(bytes); }

}  // namespace

void RawBuffer::Free::operator()(void* bytes) const {
  hwy::FreeAlignedBytes(bytes, release, nullptr);
}

void RawBuffer::grow(std::size_t size) {
  constexpr std::size_t kPadding = 256;
  const std::size_t capacity = std::max(size + size / 4, 2 * capacity_);
  std::unique_ptr<void, Free> bytes(
      hwy::AllocateAlignedBytes(capacity + kPadding, allocate, nullptr));
  if (!bytes) {
    throw std::bad_alloc();
  }
  if (bytes_) {
    std::memcpy(bytes.get(), bytes_.get(), capacity_);
  }
  bytes_ = std::move(bytes);
  capacity_ = capacity;
}

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) noexcept {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
    return;
  }
#endif
#ifdef MADV_POPULATE_WRITE
  // What is too small for one still gets its pages in one call, and not in a fault each.
  constexpr std::size_t kPage = 4096;
  if (std::align(kPage, 64 * kPage, start, size) != nullptr) {
    madvise(start, size - size % kPage, MADV_POPULATE_WRITE);
  }
#endif
}

}  // namespace strew
