#include "core/pages.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <memory>

namespace strew {

void prefer_huge_pages([[maybe_unused]] void* bytes, [[maybe_unused]] std::size_t size) {
#ifdef __linux__
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, bytes, size) != nullptr) {
    madvise(bytes, size - size % kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace strew
