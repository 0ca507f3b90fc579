// Godot 4's binary resources, .res and .scn. It loads these about a hundred times as fast as text.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file/files.hpp"
#include "strew/geometry.hpp"

namespace strew::godot {

/// The top three rows of a matrix, one after another.
using Rows = std::array<float, 12>;

/// A Variant, as a file holds it.
struct Value {
  std::string bytes;
};

/// An object's properties, which Godot sets in this order, or a dictionary's entries.
using Properties = std::vector<std::pair<std::string, Value>>;

Value boolean(bool value);
Value integer(std::int64_t value);
Value real(double value);
Value text(std::string_view value);
Value vector2(double x, double y);
Value vector3(const Vec3& value);
Value color(const std::array<float, 4>& value);
Value aabb(const Bounds& bounds);
Value transform(const Rows& rows);
Value array(const std::vector<Value>& items);
Value dictionary(const Properties& entries);
Value packed(std::span<const std::uint8_t> values);
Value packed(std::span<const std::int32_t> values);
Value packed(std::span<const std::uint64_t> values);
Value packed(std::span<const float> values);
Value packed(std::span<const Vec3> values);
Value packed(std::span<const std::string> values);

/// One file: head(), and then all that went to `write`. The last resource to be added is the file's
/// own. Each call that adds one returns how a property refers to it.
class ResourceFile {
 public:
  explicit ResourceFile(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  /// `path` leads from this file. Godot does not count it as a dependency; see externals().
  Value add_external(std::string_view type, const std::string& path);
  Value add(std::string_view type, const Properties& properties);

  [[nodiscard]] std::string head() const;
  /// Their types, by path.
  [[nodiscard]] const std::map<std::string, std::string>& externals() const { return externals_; }

  /// What ends the file.
  static constexpr std::string_view kEnd = "RSRC";

 private:
  struct Internal {
    std::string type;
    std::uint64_t offset = 0;  // From the end of the head.
  };

  std::function<void(std::string_view)> write_;
  std::map<std::string, std::string> externals_;
  std::vector<Internal> internals_;
  std::uint64_t size_ = 0;
};

/// A PackedScene on its way to a file, in memory that does not grow with its instances.
class SceneFile {
 public:
  using Node = std::int32_t;
  static constexpr Node kNoParent = -1;

  explicit SceneFile(const std::filesystem::path& path);

  ResourceFile& resources() { return resources_; }

  /// The first node is the root.
  Node add_node(Node parent, const std::string& name, const std::string& type,
                const Properties& properties);

  /// The format numbers only so many different names. Whether this many more leave room for those
  /// that a scene cannot do without.
  [[nodiscard]] bool can_spare_names(std::size_t count) const;

  /// Writes all, and leaves the file to be committed.
  OutputFile& finish();

 private:
  std::int32_t number_of(const std::string& name);
  std::int32_t number_of(const Value& value);

  std::filesystem::path path_;
  OutputFile file_;
  Spool body_, values_, nodes_;
  ResourceFile resources_;
  std::map<std::string, std::int32_t> numbers_, external_values_;
  std::vector<std::string> names_;
  std::int32_t value_count_ = 0, node_count_ = 0;
};

}  // namespace strew::godot
