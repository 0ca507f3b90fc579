// What Strew asks of the operating system, for POSIX and for Windows. The standard library cannot
// map, lock or atomically replace a file, nor write one that has no name yet. No other file may
// call either system, but for the hint in base/buffer.cpp. Failures are std::system_error.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace strew::platform {

/// For a program, never a library: makes a file size limit a write error like any other, and has
/// the standard streams carry UTF-8 unchanged.
void prepare_process() noexcept;

/// Whether stderr is a terminal that takes ANSI escapes.
bool stderr_is_terminal() noexcept;

#ifdef _WIN32
/// Keeps the DLL that holds this code in memory until the process ends.
bool stay_loaded() noexcept;
#else
/// A shared library that stays loaded, and a symbol of it or of one that it needs. Null on failure.
void* load_library(const char* name) noexcept;
void* find_symbol(void* library, const char* name) noexcept;
#endif

/// A file's bytes, which last as long as `owner`.
struct Mapping {
  std::span<const std::uint8_t> bytes;
  std::shared_ptr<const void> owner;
};

/// One that is under `smallest_mapped` bytes is copied.
Mapping map_file(const std::filesystem::path& path, std::uint64_t smallest_mapped = 0);

/// Whether it starts as \\server\share does, on Windows.
bool is_on_share(const std::filesystem::path& path);

// As in std::filesystem, which in MinGW takes a share's server for a folder of the current drive.
// `relative` is empty where no relative path leads there.
bool is_absolute(const std::filesystem::path& path);
std::filesystem::path absolute(const std::filesystem::path& path);
std::filesystem::path lexically_normal(const std::filesystem::path& path);
std::filesystem::path relative(const std::filesystem::path& path,
                               const std::filesystem::path& base);

/// The path in an environment variable, or an empty one.
std::filesystem::path path_in_variable(const char* name);

/// As real_path in files.hpp.
std::filesystem::path real_path(const std::filesystem::path& path);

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
void write_at(const Draft& draft, std::uint64_t offset, std::span<const std::uint8_t> bytes);
void read_at(const Draft& draft, std::uint64_t offset, std::span<std::uint8_t> bytes);
/// Waits until the draft's bytes are on the disk.
void flush(const Draft& draft);
/// Likewise for the names in a folder, where the system can.
void flush_names(const std::filesystem::path& folder) noexcept;
/// Closes the draft and puts it in the place of `target`, whose mode it takes, in one step.
void publish(Draft& draft, const std::filesystem::path& target);
/// Renames `from`, in the place of any file at `to`, even one that is being read. Where another
/// program forbids that, the error is device_or_resource_busy.
void replace(const std::filesystem::path& from, const std::filesystem::path& to);
/// Removes what is left of a draft, if anything.
void discard(Draft& draft) noexcept;

/// A hint that nobody will read the file soon: the system starts to write what it has not, and
/// frees the memory of what it has. With `wait`, writing that has started ends first. It cannot
/// fail.
void release_pages(const std::filesystem::path& path, bool wait) noexcept;

/// Waits for the sole hold of the file that `path` names, which it makes if there is none.
std::intptr_t lock(const std::filesystem::path& path);
void unlock(std::intptr_t handle) noexcept;

}  // namespace strew::platform
