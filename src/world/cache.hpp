// What earlier builds learned. Losing or damaging any of it costs time, and changes no result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <vector>

namespace strew::world {

using Words = std::vector<std::uint64_t>;

/// Empty if the file is missing or damaged.
Words read_words(const std::filesystem::path& path);
void write_words(const std::filesystem::path& path, const Words& words);

/// Hashes of statements that stay true whatever happens to the folder, such as "these inputs give
/// a file with this hash" and "a file with this stamp has this hash". So a build that is killed
/// cannot leave a wrong one. Threads can share it.
class Facts {
 public:
  /// Not while other threads use it.
  void load(const std::filesystem::path& path);
  /// Writes those that were learned or found to hold since loading, and lets the others go.
  void save(const std::filesystem::path& path);

  [[nodiscard]] bool holds(std::uint64_t fact);
  void learn(std::uint64_t fact);

 private:
  Words known_;  // Sorted.
  std::mutex mutex_;
  Words kept_;
};

}  // namespace strew::world
