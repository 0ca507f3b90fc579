// Writes the shell of a glTF file, .glb or .gltf with .bin, in memory that does not grow.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/files.hpp"

namespace strew::gltf {

inline constexpr std::uint32_t kGlbMagic = 0x46546C67;
inline constexpr std::uint32_t kJsonChunk = 0x4E4F534A;
inline constexpr std::uint32_t kBinaryChunk = 0x004E4942;

/// Views and chunks start on multiples of 4 bytes.
constexpr std::uint64_t padded(std::uint64_t size) { return (size + 3) / 4 * 4; }

/// Text that overflows, past a few megabytes, into a file that never takes a name.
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

/// Takes the one buffer piece by piece, and then the JSON.
class Container {
 public:
  /// Together, the top-level members other than "buffers", without the braces around them.
  using Members = std::vector<const Spool*>;

  /// Throws unless `path` ends in .glb or .gltf.
  explicit Container(const std::filesystem::path& path);

  /// A GLB's JSON comes before its buffer, so call this before the first append. A wrong guess
  /// costs one copy of the buffer.
  void reserve_json(std::uint64_t bytes);
  /// Further members of the buffer's own object.
  void keep_buffer_members(std::string members) { buffer_members_ = std::move(members); }
  /// Lists a buffer that is in another file, once, and returns its index. `buffer` is JSON.
  std::size_t refer_to(const std::string& buffer);
  /// Throws if a GLB cannot take this many more bytes.
  void check_room(std::uint64_t bytes) const;
  /// Returns where in the buffer the bytes start.
  std::uint64_t append(Bytes bytes);
  /// The length of a GLB's JSON chunk.
  [[nodiscard]] std::uint64_t json_size(const Members& members, std::uint64_t buffer_size) const;
  /// Only now do the files take their names.
  void finish(const Members& members);

 private:
  [[nodiscard]] std::string json_end(std::uint64_t buffer_size, const std::string& uri) const;
  std::uint64_t write_json(OutputFile& file, std::uint64_t offset, const Members& members,
                           const std::string& uri) const;
  void hold(Bytes bytes);
  void write_held();
  void finish_held_glb(const Members& members);
  void finish_glb(const Members& members);
  void finish_pair(const Members& members);

  std::filesystem::path path_;
  bool binary_;
  std::filesystem::path data_path_;  // The name that `data_` will take.
  std::unique_ptr<OutputFile> data_;
  std::uint64_t json_room_ = 0;
  std::uint64_t start_ = 0;  // Of the buffer, in `data_`.
  std::uint64_t size_ = 0;
  // The buffer's end, not yet written. A small GLB's is all here until its JSON's length is known.
  std::string held_;
  std::string buffer_members_;
  std::vector<std::string> other_buffers_;
};

}  // namespace strew::gltf
