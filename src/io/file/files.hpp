// Reading and writing bytes, with errors that name the file. Every format goes through here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace strew {

using Bytes = std::span<const std::uint8_t>;

template <class T>
Bytes bytes_of(std::span<T> values) {
  return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()};
}

inline Bytes bytes_of(std::string_view text) { return bytes_of(std::span(text)); }

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A path as UTF-8, for messages and files.
std::string path_text(const std::filesystem::path& path);

/// A path that a user wrote in a file: UTF-8, with slashes or backslashes, relative to `folder`.
std::filesystem::path resolve_path(const std::filesystem::path& folder, std::string_view written);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// A file's bytes, mapped so that only those touched are read. They last as long as `owner`.
struct FileBytes {
  Bytes bytes;
  std::shared_ptr<const void> owner;
};

/// Throws ErrorKind::input.
FileBytes read_file(const std::filesystem::path& path);

/// A file that takes its name only when it is whole. Until commit(), and if that never comes, an
/// earlier file of that name is untouched. Creates missing folders. Throws ErrorKind::output.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Adds to the end. Not buffered: pass large pieces.
  void write(Bytes bytes) { write_at(size(), bytes); }
  /// May start past the end, leaving a gap to fill later.
  void write_at(std::uint64_t offset, Bytes bytes);
  void read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
  [[nodiscard]] std::uint64_t size() const;
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes a whole file through OutputFile.
void write_file(const std::filesystem::path& path, Bytes bytes);

/// Renames `from`, which takes the mode of any file that it replaces. Throws filesystem_error.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// For a file that is written beside an output, under a name that the user did not give. Throws a
/// usage error if it exists and is not ours: that is, unless `witness` holds every one of `marks`.
void refuse_foreign_file(const std::filesystem::path& file, const std::filesystem::path& witness,
                         std::initializer_list<std::string_view> marks);

/// refuse_foreign_file for the .bin of an output that is a .gltf.
void refuse_foreign_buffer(const std::filesystem::path& output);

/// Keeps other holders of the same file, in any process, waiting while it lives. The file is
/// created if it is missing, and the lock ends with the process. Throws ErrorKind::output.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::intptr_t handle_;
};

// No writer knows what was read, so ask these first.

/// Whether two paths lead to one file, or would if it were written.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws a usage error if `output`, or the .bin of a .gltf, is one of `inputs` under any name.
/// recipe_files and model_files list inputs. Throws too if that .bin, or an `output` that ends in
/// .assets.glb or .window.json, exists and Strew did not write it.
void refuse_overwriting(const std::filesystem::path& output,
                        const std::vector<std::filesystem::path>& inputs);

}  // namespace strew
