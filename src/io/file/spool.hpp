// Text that waits for its place in a file, in memory that does not grow.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/file/files.hpp"

namespace strew {

/// Past a few megabytes it overflows into a file that never takes a name.
class Spool {
 public:
  /// The overflow goes to the folder of `beside`.
  explicit Spool(std::filesystem::path beside) : beside_(std::move(beside)) {}

  void append(std::string_view text);
  [[nodiscard]] std::uint64_t size() const;
  /// All of it, unless it has overflowed.
  [[nodiscard]] std::string_view tail() const { return tail_; }
  void copy_to(OutputFile& file, std::uint64_t offset) const;

 private:
  std::filesystem::path beside_;
  std::unique_ptr<OutputFile> overflow_;
  std::string tail_;
};

/// Copies `size` bytes at `start` in `from` to `offset` in `to`.
void copy_range(const OutputFile& from, std::uint64_t start, std::uint64_t size, OutputFile& to,
                std::uint64_t offset);

}  // namespace strew
