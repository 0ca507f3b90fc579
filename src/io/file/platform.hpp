// All that the library asks of the operating system. Failures are std::system_error.
#pragma once

#include <chrono>
#include <optional>

#include "io/file/files.hpp"

namespace strew::platform {

FileBytes map_file(const std::filesystem::path& path);

/// What changes when a file does. Times count from the system clock's epoch.
struct Stamp {
  std::uint64_t size = 0;
  std::uint64_t identity = 0;        ///< Tells it from a file that took its name.
  std::chrono::nanoseconds written;  ///< Programs can set this one.
  std::chrono::nanoseconds changed;  ///< They cannot set this.
};

/// Nothing unless `path` leads to an ordinary file.
std::optional<Stamp> stamp(const std::filesystem::path& path);

/// A file being written. Where the system allows, it has no name, so a kill leaves nothing.
struct Draft {
  std::intptr_t handle = -1;
  std::filesystem::path folder;
  std::filesystem::path name;  ///< Empty while it has none.
};

Draft open_draft(const std::filesystem::path& folder);
void write_at(const Draft& draft, std::uint64_t offset, Bytes bytes);
void read_at(const Draft& draft, std::uint64_t offset, std::span<std::uint8_t> bytes);
/// Closes the draft and puts it in the place of `target` in one step.
void publish(Draft& draft, const std::filesystem::path& target);
/// Removes what is left of a draft, if anything.
void discard(Draft& draft) noexcept;

/// Waits for the sole hold of the file that `path` names.
std::intptr_t lock(const std::filesystem::path& path);
void unlock(std::intptr_t handle) noexcept;

}  // namespace strew::platform
