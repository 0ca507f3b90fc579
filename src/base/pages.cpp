#include "base/pages.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <memory>

namespace strew {

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) noexcept {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace strew
