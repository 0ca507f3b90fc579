#include "world/cache.hpp"

#include <algorithm>
#include <cstring>

#include "strew/error.hpp"
#include "world/digest.hpp"

namespace strew::world {
namespace fs = std::filesystem;

Words read_words(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    return {};
  }
  try {
    const FileBytes file = read_file(path);
    Words words(file.bytes.size() / sizeof(std::uint64_t));
    if (words.empty()) {
      return {};
    }
    std::memcpy(words.data(), file.bytes.data(), std::span(words).size_bytes());
    const std::uint64_t checksum = words.back();
    words.pop_back();
    return quick_hash(bytes_of(std::span(words))) == checksum ? std::move(words) : Words();
  } catch (const Error&) {
    return {};
  }
}

void write_words(const fs::path& path, const Words& words) {
  const std::uint64_t checksum = quick_hash(bytes_of(std::span(words)));
  OutputFile file(path);
  file.write(bytes_of(std::span(words)));
  file.write(bytes_of(std::span(&checksum, 1)));
  file.commit();
}

void Facts::load(const fs::path& path) { known_ = read_words(path); }

void Facts::save(const fs::path& path) {
  std::sort(kept_.begin(), kept_.end());
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  if (kept_ != read_words(path)) {
    write_words(path, kept_);
  }
}

bool Facts::holds(std::uint64_t fact) {
  const bool known = std::binary_search(known_.begin(), known_.end(), fact);
  if (known) {
    learn(fact);
  }
  return known;
}

void Facts::learn(std::uint64_t fact) {
  const std::lock_guard lock(mutex_);
  kept_.push_back(fact);
}

}  // namespace strew::world
