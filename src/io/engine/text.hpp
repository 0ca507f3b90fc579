// Numbers, names and buffering for scene files that are text.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "io/file/files.hpp"
#include "strew/geometry.hpp"

namespace strew::engine {

/// Adds the shortest text that gives the same float, or the nearest finite one.
void put(std::string& out, float number);

/// Adds numbers with ", " between them.
void put(std::string& out, std::span<const float> numbers);

/// The same, as text of its own.
std::string listed(std::span<const float> numbers);
std::string listed(const Vec3& vector);

/// In double quotes, as valid UTF-8. `control` is the start of an escape, which two hexadecimal
/// digits end. Neither host's strings can hold a zero, so that becomes U+FFFD.
std::string quoted(std::string_view text, std::string_view control);

/// Makes users' names into identifiers that differ from each other.
class Identifiers {
 public:
  enum class Letters { ascii, unicode };

  explicit Identifiers(Letters letters, std::set<std::string> reserved = {})
      : letters_(letters), taken_(std::move(reserved)) {}

  std::string add(std::string_view name);

 private:
  Letters letters_;
  std::set<std::string> taken_;
};

/// Text that waits for its place in a file. Past a megabyte, it waits on disk.
class Spool {
 public:
  /// `output` is the file that the text is for.
  explicit Spool(std::filesystem::path output) : output_(std::move(output)) {}

  void add(std::string_view text);
  /// Adds all of it to the end of `file`, and starts again.
  void drain(OutputFile& file);

 private:
  std::filesystem::path output_;
  std::optional<OutputFile> earlier_;  // Never committed.
  std::string latest_;
};

}  // namespace strew::engine
