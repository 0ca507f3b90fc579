#include "io/file/platform.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __MINGW32__
#include <dirent.h>
#endif
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace strew::platform {
namespace fs = std::filesystem;
namespace {

// For pipes, which cannot be mapped. `fill` returns how many bytes it read, and 0 at the end.
template <class Fill>
Mapping read_stream(const Fill& fill) {
  constexpr std::size_t kLongestStream = std::size_t{1} << 30U;
  auto bytes = std::make_shared<std::vector<std::uint8_t>>();
  std::array<std::uint8_t, 1U << 16U> piece{};
  while (const auto got = fill(piece)) {
    if (bytes->size() > kLongestStream) {
      throw std::system_error(std::make_error_code(std::errc::file_too_large));
    }
    bytes->insert(bytes->end(), piece.begin(), piece.begin() + got);
  }
  return {*bytes, bytes};
}

fs::path unused_name(const fs::path& folder) {
  std::random_device entropy;
  const std::string name =
      ".strew-" + std::to_string(entropy()) + std::to_string(entropy()) + ".part";
  return folder / std::u8string(name.begin(), name.end());
}

}  // namespace

#ifndef _WIN32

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

int number_of(const Draft& draft) { return static_cast<int>(draft.handle); }

// ext4 takes a quarter less time to write blocks that it has already allocated. So a large file
// is allocated a stretch at a time, ahead of its writes. Elsewhere that can cost compression.
constexpr std::uint64_t kStretch = std::uint64_t{4} << 20U;

void allocate_ahead([[maybe_unused]] const Draft& draft, [[maybe_unused]] std::uint64_t from,
                    [[maybe_unused]] std::uint64_t to) {
#ifdef __linux__
  struct statfs disk {};
  if (from / kStretch != to / kStretch && fstatfs(number_of(draft), &disk) == 0 &&
      disk.f_type == EXT4_SUPER_MAGIC) {
    // If this fails, the write says why.
    fallocate(number_of(draft), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(from),
              static_cast<off_t>((to / kStretch + 1) * kStretch - from));
  }
#endif
}

void free_past_end(const Draft& draft) {
  struct stat status {};
  checked([&] { return fstat(number_of(draft), &status); });
  if (static_cast<std::uint64_t>(status.st_size) >= kStretch) {
    checked([&] { return ftruncate(number_of(draft), status.st_size); });
  }
}

}  // namespace

void prepare_process() noexcept { std::signal(SIGXFSZ, SIG_IGN); }

bool stderr_is_terminal() noexcept { return isatty(STDERR_FILENO) != 0; }

void* load_library(const char* name) noexcept { return dlopen(name, RTLD_LAZY | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

Mapping map_file(const fs::path& path, std::uint64_t smallest_mapped) {
  const Descriptor file(path, O_RDONLY);
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode) || status.st_size == 0 ||
      static_cast<std::uint64_t>(status.st_size) < smallest_mapped) {
    return read_stream([&](std::span<std::uint8_t> piece) {
      return checked([&] { return read(file.number(), piece.data(), piece.size()); });
    });
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  checked([&] { return start == MAP_FAILED ? -1 : 0; });
  return {{static_cast<const std::uint8_t*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); })};
}

bool is_on_share(const fs::path& /*path*/) { return false; }

fs::path absolute(const fs::path& path) { return fs::absolute(path); }

fs::path path_in_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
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

void write_at(const Draft& draft, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  allocate_ahead(draft, offset, offset + bytes.size());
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

void flush(const Draft& draft) {
  // Some file systems cannot do it at all.
  checked(
      [&] { return fsync(number_of(draft)) == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : -1; });
}

void flush_names(const fs::path& folder) noexcept {
  if (const int handle = open(folder.c_str(), O_RDONLY | O_CLOEXEC); handle >= 0) {
    std::ignore = fsync(handle);
    close(handle);
  }
}

void publish(Draft& draft, const fs::path& target) {
  free_past_end(draft);
  // Not every user may set a group, nor every file system a mode, and neither is worth failing for.
  if (struct stat earlier{}; stat(target.c_str(), &earlier) == 0) {
    std::ignore = fchown(number_of(draft), static_cast<uid_t>(-1), earlier.st_gid);
    std::ignore = fchmod(number_of(draft), earlier.st_mode & 0777);
  }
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

void replace(const fs::path& from, const fs::path& to) { fs::rename(from, to); }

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

#else

namespace {

[[noreturn]] void fail(DWORD error = GetLastError()) {
  if (error == ERROR_SHARING_VIOLATION) {
    throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy));
  }
  throw std::system_error(static_cast<int>(error), std::system_category());
}

// Virus scanners, indexers and other runs of Strew hold a file for a moment. Tries `step` again for
// about a second while that could be why it fails.
constexpr DWORD kMomentMs = 10;

template <class Step>
bool patiently(const Step& step) {
  for (int tries = 100; !step(); Sleep(kMomentMs)) {
    const DWORD error = GetLastError();
    if (--tries == 0 || (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED)) {
      return false;
    }
  }
  return true;
}

void check(BOOL done) {
  if (done == FALSE) {
    fail();
  }
}

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

// As on POSIX, others may read, write, replace or remove a file while it is open.
HANDLE try_open(const fs::path& path, DWORD access, DWORD creation) {
  return CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     nullptr, creation, FILE_ATTRIBUTE_NORMAL, nullptr);
}

Handle open_file(const fs::path& path, DWORD access, DWORD creation) {
  HANDLE file = INVALID_HANDLE_VALUE;
  check(
      patiently([&] { return (file = try_open(path, access, creation)) != INVALID_HANDLE_VALUE; }));
  return {file, CloseHandle};
}

HANDLE handle_of(std::intptr_t number) { return reinterpret_cast<HANDLE>(number); }

OVERLAPPED position(std::uint64_t offset) {
  OVERLAPPED at{};
  at.Offset = static_cast<DWORD>(offset);
  at.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return at;
}

DWORD at_once(std::size_t size) {
  return static_cast<DWORD>(std::min(size, std::size_t{1} << 30U));
}

std::optional<Stamp> stamp_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts{};
  FILE_BASIC_INFO times{};
  if (GetFileType(file) != FILE_TYPE_DISK || GetFileInformationByHandle(file, &facts) == FALSE ||
      GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times) == FALSE) {
    return std::nullopt;
  }
  const auto joined = [](std::uint64_t high, DWORD low) { return high << 32U | low; };
  // Windows counts steps of 100 ns from 1601, and FAT has no time of change.
  const auto since_epoch = [](LONGLONG steps) {
    constexpr LONGLONG kStepsTo1970 = 116'444'736'000'000'000;
    return std::chrono::nanoseconds(std::clamp(steps - kStepsTo1970, 0LL, INT64_MAX / 100) * 100);
  };
  const LONGLONG written = times.LastWriteTime.QuadPart;
  const LONGLONG changed = times.ChangeTime.QuadPart;
  return Stamp{joined(facts.nFileSizeHigh, facts.nFileSizeLow),
               joined(facts.nFileIndexHigh, facts.nFileIndexLow), since_epoch(written),
               since_epoch(changed != 0 ? changed : written)};
}

BOOL delete_on_close(HANDLE file, bool wanted) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(wanted)};
  return SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition);
}

// Unlike MoveFileExW, this replaces a file that is open. It takes NTFS.
bool rename_as_posix(HANDLE file, const fs::path& target) {
  constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixSemantics = 3;
  const std::wstring name = platform::absolute(target).native();
  const std::size_t name_bytes = name.size() * sizeof(wchar_t);
  std::vector<FILE_RENAME_INFO> request(2 + name_bytes / sizeof(FILE_RENAME_INFO));
  request[0].FileNameLength = static_cast<DWORD>(name_bytes);
  // The flags come first, in a union that older headers lack.
  auto* bytes = reinterpret_cast<char*>(request.data());
  std::memcpy(bytes, &kReplaceWithPosixSemantics, sizeof(DWORD));
  std::memcpy(bytes + offsetof(FILE_RENAME_INFO, FileName), name.data(), name_bytes);
  return SetFileInformationByHandle(file, kFileRenameInfoEx, bytes,
                                    at_once(std::span(request).size_bytes())) != FALSE;
}

bool move_over(const fs::path& from, const fs::path& to) {
  return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != FALSE;
}

// Other file systems cannot replace an open file, but can move it aside. That leaves no file of its
// name for an instant, so it is the last resort.
void replace_in_steps(const fs::path& from, const fs::path& to) {
  if (patiently([&] { return move_over(from, to); })) {
    return;
  }
  const DWORD error = GetLastError();
  if ((GetFileAttributesW(to.c_str()) & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) !=
      0) {
    fail(error);
  }
  const fs::path aside = unused_name(to.parent_path());
  check(move_over(to, aside));
  if (!move_over(from, to)) {
    const DWORD refusal = GetLastError();
    move_over(aside, to);
    fail(refusal);
  }
  DeleteFileW(aside.c_str());
}

}  // namespace

void prepare_process() noexcept {
  for (std::FILE* stream : {stdin, stdout, stderr}) {
    _setmode(_fileno(stream), _O_BINARY);
  }
  // The console is the shell's too, so it gets its own code page back.
  static const UINT earlier = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(earlier); });
}

bool stderr_is_terminal() noexcept {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != FALSE &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

bool stay_loaded() noexcept {
  HMODULE module = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            reinterpret_cast<LPCWSTR>(&kMomentMs), &module) != FALSE;
}

Mapping map_file(const fs::path& path, std::uint64_t smallest_mapped) {
  // A mapped file may refuse to be replaced, so logs, manifests and the like are copied instead.
  constexpr std::uint64_t kSmallestMapped = std::uint64_t{64} << 20U;
  const Handle file = open_file(path, GENERIC_READ, OPEN_EXISTING);
  const std::optional<Stamp> facts = stamp_of(file.get());
  if (!facts || facts->size < std::max(kSmallestMapped, smallest_mapped)) {
    return read_stream([&](std::span<std::uint8_t> piece) {
      DWORD got = 0;
      check(ReadFile(file.get(), piece.data(), at_once(piece.size()), &got, nullptr) != FALSE ||
            GetLastError() == ERROR_BROKEN_PIPE);
      return got;
    });
  }
  const Handle section(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr),
                       CloseHandle);
  check(section != nullptr);
  const auto size = static_cast<std::size_t>(facts->size);
  const void* start = MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, size);
  check(start != nullptr);
  return {{static_cast<const std::uint8_t*>(start), size}, {start, UnmapViewOfFile}};
}

bool is_on_share(const fs::path& path) {
  return !path.empty() && path.native().find_first_not_of(L"/\\") == 2;
}

fs::path absolute(const fs::path& path) {
  std::wstring name(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  name.resize(GetFullPathNameW(path.c_str(), at_once(name.size()), name.data(), nullptr));
  return name;
}

// In a host's process, getenv gives the system's code page and not UTF-8.
fs::path path_in_variable(const char* name) {
  const wchar_t* value = _wgetenv(fs::path(name).c_str());
  return value != nullptr ? value : L"";
}

// MinGW's std::filesystem sees no links.
fs::path real_path(const fs::path& path) {
  const fs::path whole = platform::absolute(path);
  HANDLE opened =
      CreateFileW(whole.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                  OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (opened == INVALID_HANDLE_VALUE) {
    return whole.has_filename() && whole.parent_path().has_relative_path()
               ? real_path(whole.parent_path()) / whole.filename()
               : whole;
  }
  const Handle file(opened, CloseHandle);
  std::wstring name(GetFinalPathNameByHandleW(opened, nullptr, 0, 0), L'\0');
  name.resize(GetFinalPathNameByHandleW(opened, name.data(), at_once(name.size()), 0));
  if (name.starts_with(LR"(\\?\UNC\)")) {
    return name.erase(2, 6);
  }
  return name.starts_with(LR"(\\?\)") ? fs::path(name.substr(4)) : whole;
}

std::optional<Stamp> stamp(const fs::path& path) {
  HANDLE opened = try_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  return opened == INVALID_HANDLE_VALUE ? std::nullopt
                                        : stamp_of(Handle(opened, CloseHandle).get());
}

Draft open_draft(const fs::path& folder) {
  const fs::path name = unused_name(folder);
  Handle file = open_file(name, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW);
  // A kill then leaves nothing. Some network drives can neither write such a file nor keep it.
  if (!is_on_share(folder) && GetDriveTypeW(folder.root_path().c_str()) == DRIVE_FIXED) {
    delete_on_close(file.get(), true);
  }
  return {reinterpret_cast<std::intptr_t>(file.release()), folder, name};
}

void write_at(const Draft& draft, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  for (DWORD done = 0; !bytes.empty(); bytes = bytes.subspan(done), offset += done) {
    OVERLAPPED at = position(offset);
    check(WriteFile(handle_of(draft.handle), bytes.data(), at_once(bytes.size()), &done, &at));
  }
}

// Reading at the end is an error here, so the loop always advances.
void read_at(const Draft& draft, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  for (DWORD done = 0; !bytes.empty(); bytes = bytes.subspan(done), offset += done) {
    OVERLAPPED at = position(offset);
    check(ReadFile(handle_of(draft.handle), bytes.data(), at_once(bytes.size()), &done, &at));
  }
}

void flush(const Draft& draft) { check(FlushFileBuffers(handle_of(draft.handle))); }

void flush_names(const fs::path& /*folder*/) noexcept {}

void publish(Draft& draft, const fs::path& target) {
  check(delete_on_close(handle_of(draft.handle), false));
  const bool renamed = rename_as_posix(handle_of(draft.handle), target);
  check(CloseHandle(handle_of(std::exchange(draft.handle, -1))));
  if (!renamed) {
    replace_in_steps(draft.name, target);
  }
  draft.name.clear();
}

void replace(const fs::path& from, const fs::path& to) {
  const bool renamed = rename_as_posix(open_file(from, DELETE, OPEN_EXISTING).get(), to);
  if (!renamed) {
    replace_in_steps(from, to);
  }
}

void discard(Draft& draft) noexcept {
  if (draft.handle != -1) {
    CloseHandle(handle_of(std::exchange(draft.handle, -1)));
  }
  if (!draft.name.empty()) {
    DeleteFileW(draft.name.c_str());
  }
}

// The hold is on a file beside it, which nobody else can open and which ends with the process.
// Holding the file itself would keep some file systems from replacing it.
std::intptr_t lock(const fs::path& path) {
  const fs::path beside = path.parent_path() / (L"." + path.filename().native() + L".lock");
  HANDLE opened = INVALID_HANDLE_VALUE;
  check(patiently([&] {
    for (;; Sleep(kMomentMs)) {
      opened = CreateFileW(beside.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                           FILE_FLAG_DELETE_ON_CLOSE, nullptr);
      if (opened != INVALID_HANDLE_VALUE || GetLastError() != ERROR_SHARING_VIOLATION) {
        return opened != INVALID_HANDLE_VALUE;
      }
    }
  }));
  Handle held(opened, CloseHandle);
  open_file(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  return reinterpret_cast<std::intptr_t>(held.release());
}

void unlock(std::intptr_t handle) noexcept { CloseHandle(handle_of(handle)); }

#ifdef __MINGW32__
// MinGW's own lists no folder whose path is over 260 characters. The linker puts this in its place.
extern "C" _WDIR* __wrap__wopendir(const wchar_t* folder) {
  const DWORD kind = GetFileAttributesW(folder);
  if (kind == INVALID_FILE_ATTRIBUTES || (kind & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    errno = kind == INVALID_FILE_ATTRIBUTES ? ENOENT : ENOTDIR;
    return nullptr;
  }
  const std::wstring pattern = (platform::absolute(folder) / L"*").native();
  const std::size_t bytes = pattern.size() * sizeof(wchar_t);
  auto* listing = static_cast<_WDIR*>(std::calloc(1, sizeof(_WDIR) + bytes));
  if (listing != nullptr) {
    listing->dd_handle = -1;
    std::memcpy(reinterpret_cast<char*>(listing) + offsetof(_WDIR, dd_name), pattern.data(), bytes);
  }
  return listing;
}
#endif

#endif

bool is_absolute(const fs::path& path) { return path.is_absolute() || is_on_share(path); }

fs::path lexically_normal(const fs::path& path) {
  return is_on_share(path) ? platform::absolute(path) : path.lexically_normal();
}

fs::path relative(const fs::path& path, const fs::path& base) {
  const fs::path to = real_path(path);
  const fs::path from = real_path(base);
  const auto parted = std::mismatch(to.begin(), to.end(), from.begin(), from.end()).first;
  constexpr int kPartsOfShare = 3;  // Its slashes, its server and its name.
  return is_on_share(to) && std::distance(to.begin(), parted) < kPartsOfShare
             ? fs::path()
             : to.lexically_relative(from);
}

void release_pages([[maybe_unused]] const fs::path& path, [[maybe_unused]] bool wait) noexcept {
#ifdef POSIX_FADV_DONTNEED
  if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
#ifdef SYNC_FILE_RANGE_WAIT_BEFORE
    if (wait) {
      sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE);
    }
#endif
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
  }
#endif
}

}  // namespace strew::platform
