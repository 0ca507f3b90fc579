// Reading and writing bytes, with errors that name the file. Every format goes through here.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace strew {

namespace fs = std::filesystem;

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

/// As one word of a command line, which no shell expands and no program takes for an option.
std::string shell_word(const std::filesystem::path& path);

/// Absolute, and behind every link as far as it exists. Empty where the system cannot tell.
std::filesystem::path real_path(const std::filesystem::path& path);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

// Each is false where the system cannot tell. A link that leads nowhere still takes its name.
bool is_file(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
bool is_taken(const std::filesystem::path& path);

/// A file's bytes, mapped so that only those touched are read. They last as long as `owner`.
struct FileBytes {
  Bytes bytes;
  std::shared_ptr<const void> owner;
};

/// Throws ErrorKind::input.
FileBytes read_file(const std::filesystem::path& path);

/// While one lives, read_file copies files of up to 1 GiB, on every thread. It is for a program
/// that holds files while others save over them, which changes mapped bytes or takes them away.
struct CopiedReads {
  CopiedReads();
  CopiedReads(CopiedReads&&) = delete;
  ~CopiedReads();
};

/// A file that takes its name only when it is whole. Until commit(), and if that never comes, an
/// earlier file of that name is untouched. Creates missing folders. Throws ErrorKind::output.
class OutputFile {
 public:
  /// With `memory`, that takes the bytes, and no file is touched.
  explicit OutputFile(const std::filesystem::path& path, std::string* memory = nullptr);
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

/// Renames `from`, which takes the mode of any file that it replaces. Throws filesystem_error,
/// or an output error if another program keeps that file open.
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

// Text that waits for its place in a file, in memory that does not grow.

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

// The files that a scene refers to: its textures and, in a world, its meshes too.

/// Bytes that own their values.
template <class Container>
FileBytes own_bytes(Container values) {
  auto owner = std::make_shared<const Container>(std::move(values));
  return {bytes_of(std::span(*owner)), owner};
}

/// Such as "image/png", told by content. Empty for what is no image of glTF or its extensions.
std::string media_type(Bytes bytes);

/// Each is named by its content, so a new scene never spoils an old one. Threads can share it.
class SideFiles {
 public:
  using Names = std::vector<std::string>;

  /// `folder` is where the files will lie, from the scenes.
  explicit SideFiles(std::string folder = "strew_textures") : folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// Names the new files that follow by `owner` and their order, so that one keeps its name when
  /// its content changes. An empty owner ends that.
  void name_after(std::string owner);

  /// These two return the file's name within the folder.
  std::string add(const FileBytes& file, std::string_view extension);
  std::string add_image(const FileBytes& image);

  /// What `make` returned when it was first given `key`. It may add files.
  const Names& once(const std::string& key, const std::function<Names()>& make);

  /// By their paths from the scenes.
  [[nodiscard]] const std::map<std::string, FileBytes>& files() const { return files_; }

  /// Writes those that are not yet there, so that an engine has nothing to import again.
  void write_beside(const std::filesystem::path& scene) const;

 private:
  std::string folder_;
  std::recursive_mutex mutex_;
  std::string owner_;
  std::map<std::string, int> counts_;         // By owner and extension.
  std::map<std::string, std::string> names_;  // By the name that its content would give.
  std::map<std::string, Names> made_;
  std::map<std::string, FileBytes> files_;
};

// Formats that Strew does not read, and how to convert each.

/// Throws an input error if the extension is that of a raster, shape, model or archive format which
/// Strew does not read. It names the format, and gives the command that converts the file.
void refuse_foreign_format(const std::filesystem::path& path);

/// The ogr2ogr command that writes a file of shapes as GeoJSON, beside it and under a free name.
std::string geojson_command(const std::filesystem::path& path);

}  // namespace strew
