#include "io/file/platform.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace strew::platform {
namespace fs = std::filesystem;
namespace {

constexpr mode_t kFileMode = 0666;

// Repeats a system call that a signal interrupted, and throws if it fails.
template <class Call>
auto checked(const Call& call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) {
      return result;
    }
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category());
    }
  }
}

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_(checked([&] { return open(path.c_str(), flags | O_CLOEXEC, kFileMode); })) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  [[nodiscard]] int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  [[nodiscard]] struct stat status() const {
    struct stat status {};
    checked([&] { return fstat(number_, &status); });
    return status;
  }

 private:
  int number_;
};

// For pipes, which cannot be mapped.
FileBytes read_stream(const Descriptor& file) {
  constexpr std::size_t kLongestStream = std::size_t{1} << 30U;
  auto text = std::make_shared<std::string>();
  std::array<char, 1U << 16U> piece{};
  while (const auto got =
             checked([&] { return read(file.number(), piece.data(), piece.size()); })) {
    if (text->size() > kLongestStream) {
      throw std::system_error(std::make_error_code(std::errc::file_too_large));
    }
    text->append(piece.data(), static_cast<std::size_t>(got));
  }
  return {bytes_of(*text), text};
}

fs::path unused_name(const fs::path& folder) {
  std::random_device entropy;
  return folder / (".strew-" + std::to_string(entropy()) + std::to_string(entropy()) + ".part");
}

int number_of(const Draft& draft) { return static_cast<int>(draft.handle); }

}  // namespace

FileBytes map_file(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode) || status.st_size == 0) {
    return read_stream(file);
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  checked([&] { return start == MAP_FAILED ? -1 : 0; });
  return {{static_cast<const std::uint8_t*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); })};
}

std::optional<Stamp> stamp(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  const auto since_epoch = [](const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
#ifdef __APPLE__
  const std::array times{status.st_mtimespec, status.st_ctimespec};
#else
  const std::array times{status.st_mtim, status.st_ctim};
#endif
  return Stamp{static_cast<std::uint64_t>(status.st_size), status.st_ino, since_epoch(times[0]),
               since_epoch(times[1])};
}

Draft open_draft(const fs::path& folder) {
#ifdef O_TMPFILE
  // Naming it later takes /proc, and not every file system has nameless files.
  if (access("/proc/self/fd", X_OK) == 0) {
    const int nameless = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kFileMode);
    if (nameless >= 0) {
      return {nameless, folder, {}};
    }
  }
#endif
  const fs::path name = unused_name(folder);
  return {Descriptor(name, O_RDWR | O_CREAT | O_EXCL).release(), folder, name};
}

void write_at(const Draft& draft, std::uint64_t offset, Bytes bytes) {
  while (!bytes.empty()) {
    const auto done = static_cast<std::size_t>(checked([&] {
      return pwrite(number_of(draft), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    }));
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void read_at(const Draft& draft, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const auto done = static_cast<std::size_t>(checked([&] {
      return pread(number_of(draft), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    }));
    if (done == 0) {
      throw std::system_error(std::make_error_code(std::errc::io_error));
    }
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void publish(Draft& draft, const fs::path& target) {
  if (draft.name.empty()) {
    const std::string link = "/proc/self/fd/" + std::to_string(draft.handle);
    const fs::path name = unused_name(draft.folder);
    checked(
        [&] { return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW); });
    draft.name = name;
  }
  // Network file systems report a full disk only here.
  if (close(static_cast<int>(std::exchange(draft.handle, -1))) != 0 && errno != EINTR) {
    throw std::system_error(errno, std::generic_category());
  }
  fs::rename(draft.name, target);
  draft.name.clear();
}

void discard(Draft& draft) noexcept {
  if (draft.handle >= 0) {
    close(static_cast<int>(std::exchange(draft.handle, -1)));
  }
  if (!draft.name.empty()) {
    unlink(draft.name.c_str());
  }
}

std::intptr_t lock(const fs::path& path) {
  for (;;) {
    Descriptor file(path, O_RDWR | O_CREAT);
    checked([&] { return flock(file.number(), LOCK_EX); });
    // The last holder may have replaced or removed the file while this one waited.
    struct stat named {};
    if (stat(path.c_str(), &named) == 0 && named.st_ino == file.status().st_ino) {
      return file.release();
    }
  }
}

void unlock(std::intptr_t handle) noexcept { close(static_cast<int>(handle)); }

}  // namespace strew::platform
