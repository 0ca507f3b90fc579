#include "io/engine/godot_binary.hpp"

#include <fmt/format.h>

#include "io/text/text.hpp"
#include "math/vector.hpp"
#include "strew/error.hpp"

namespace strew::godot {
namespace {

// What each Variant starts with.
enum class Tag : std::uint32_t {
  boolean = 2,
  int32 = 3,
  real = 4,
  text = 5,
  vector2 = 10,
  vector3 = 12,
  aabb = 15,
  transform = 17,
  color = 20,
  object = 24,
  dictionary = 26,
  array = 30,
  bytes = 31,
  int32s = 32,
  floats = 33,
  texts = 34,
  vector3s = 35,
  int64 = 40,
  int64s = 48
};

constexpr std::uint32_t kExternalObject = 1;
constexpr std::uint32_t kInternalObject = 2;
constexpr std::uint32_t kNameFollows = 0x80000000;  // And is not in the file's table of names.
constexpr std::size_t kMostNames = 1U << 18U;
constexpr std::size_t kMostSparedNames = 200'000;

template <class... Plain>
std::string raw(const Plain&... values) {
  std::string out;
  (out.append(text_of(bytes_of(std::span(&values, 1)))), ...);
  return out;
}

std::uint32_t count32(std::size_t count) { return static_cast<std::uint32_t>(count); }

// Godot's strings cannot hold a zero, so that becomes U+FFFD.
std::string counted(std::string_view value, std::uint32_t flags = 0) {
  std::string letters;
  for (const char letter : valid_utf8(value)) {
    letters += letter == 0 ? std::string_view("\xEF\xBF\xBD") : std::string_view(&letter, 1);
  }
  letters += '\0';
  return raw(count32(letters.size()) | flags) + letters;
}

template <class T>
Value packed_as(Tag tag, std::span<const T> values) {
  Value out{raw(tag, count32(values.size()))};
  out.bytes.append(text_of(bytes_of(values))).append((4 - values.size_bytes() % 4) % 4, '\0');
  return out;
}

}  // namespace

Value boolean(bool value) { return {raw(Tag::boolean, std::uint32_t{value})}; }

Value integer(std::int64_t value) {
  return {std::in_range<std::int32_t>(value) ? raw(Tag::int32, static_cast<std::int32_t>(value))
                                             : raw(Tag::int64, value)};
}

Value real(double value) { return {raw(Tag::real, static_cast<float>(value))}; }

Value text(std::string_view value) { return {raw(Tag::text) + counted(value)}; }

Value vector2(double x, double y) {
  return {raw(Tag::vector2, static_cast<float>(x), static_cast<float>(y))};
}

Value vector3(const Vec3& value) { return {raw(Tag::vector3, value)}; }

Value color(const std::array<float, 4>& value) { return {raw(Tag::color, value)}; }

Value aabb(const Bounds& bounds) { return {raw(Tag::aabb, bounds.min, bounds.max - bounds.min)}; }

Value transform(const Rows& rows) {
  const Rows& m = rows;
  return {raw(Tag::transform, m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10], m[3], m[7],
              m[11])};
}

Value array(const std::vector<Value>& items) {
  Value out{raw(Tag::array, count32(items.size()))};
  for (const Value& item : items) {
    out.bytes += item.bytes;
  }
  return out;
}

Value dictionary(const Properties& entries) {
  Value out{raw(Tag::dictionary, count32(entries.size()))};
  for (const auto& [key, value] : entries) {
    out.bytes.append(text(key).bytes).append(value.bytes);
  }
  return out;
}

Value packed(std::span<const std::uint8_t> values) { return packed_as(Tag::bytes, values); }
Value packed(std::span<const std::int32_t> values) { return packed_as(Tag::int32s, values); }
Value packed(std::span<const std::uint64_t> values) { return packed_as(Tag::int64s, values); }
Value packed(std::span<const float> values) { return packed_as(Tag::floats, values); }
Value packed(std::span<const Vec3> values) { return packed_as(Tag::vector3s, values); }

Value packed(std::span<const std::string> values) {
  Value out{raw(Tag::texts, count32(values.size()))};
  for (const std::string& value : values) {
    out.bytes += counted(value);
  }
  return out;
}

// Where it is used, since Godot takes a relative path in the file's table from the project's root.
Value ResourceFile::add_external(std::string_view type, const std::string& path) {
  externals_.emplace(path, type);
  return {raw(Tag::object, kExternalObject) + counted(type) + counted(path)};
}

Value ResourceFile::add(std::string_view type, const Properties& properties) {
  internals_.push_back({std::string(type), size_});
  const auto put = [&](const std::string& bytes) {
    write_(bytes);
    size_ += bytes.size();
  };
  put(counted(type) + raw(count32(properties.size())));
  for (const auto& [name, value] : properties) {
    put(counted(name, kNameFollows));
    put(value.bytes);
  }
  return {raw(Tag::object, kInternalObject, count32(internals_.size() - 1))};
}

std::string ResourceFile::head() const {
  // Little-endian, with 32-bit reals, by Godot 4.2 in version 5 of the format.
  constexpr std::array<std::uint32_t, 5> kVersion{0, 0, 4, 2, 5};
  constexpr std::uint32_t kNamedIds = 1;
  constexpr std::uint64_t kNoImportData = 0;
  constexpr std::int64_t kNoUid = -1;
  constexpr std::array<std::uint32_t, 11> kReserved{};
  constexpr std::uint32_t kNoNames = 0;
  constexpr std::uint32_t kNoExternals = 0;
  std::string out(kEnd);
  out.append(raw(kVersion))
      .append(counted(internals_.back().type))
      .append(raw(kNoImportData, kNamedIds, kNoUid, kReserved, kNoNames, kNoExternals))
      .append(raw(count32(internals_.size())));
  std::vector<std::string> ids;
  std::uint64_t size = out.size();
  for (const Internal& internal : internals_) {
    ids.push_back(counted(fmt::format("local://{}_{}", internal.type, ids.size() + 1)));
    size += ids.back().size() + sizeof(internal.offset);
  }
  for (std::size_t i = 0; i < ids.size(); ++i) {
    out.append(ids[i]).append(raw(size + internals_[i].offset));
  }
  return out;
}

SceneFile::SceneFile(const std::filesystem::path& path)
    : path_(path),
      file_(path),
      body_(path),
      values_(path),
      nodes_(path),
      resources_([this](std::string_view bytes) { body_.append(bytes); }) {}

std::int32_t SceneFile::number_of(const std::string& name) {
  const auto [entry, is_new] = numbers_.emplace(name, static_cast<std::int32_t>(names_.size()));
  if (is_new && names_.size() == kMostNames) {
    throw Error(ErrorKind::usage, path_text(path_), "it has more clusters than a scene can name",
                "cut it into cells, with strew build --format tscn");
  }
  if (is_new) {
    names_.push_back(name);
  }
  return entry->second;
}

// Each mention of another file costs Godot a look-up.
std::int32_t SceneFile::number_of(const Value& value) {
  if (value.bytes.starts_with(raw(Tag::object, kExternalObject))) {
    if (const auto [known, is_new] = external_values_.emplace(value.bytes, value_count_); !is_new) {
      return known->second;
    }
  }
  values_.append(value.bytes);
  return value_count_++;
}

bool SceneFile::can_spare_names(std::size_t count) const {
  return names_.size() + count <= kMostSparedNames;
}

SceneFile::Node SceneFile::add_node(Node parent, const std::string& name, const std::string& type,
                                    const Properties& properties) {
  constexpr std::int32_t kNoInstance = -1;
  constexpr std::int32_t kNoGroups = 0;
  const Node owner = parent == kNoParent ? kNoParent : 0;
  const std::int32_t type_number = number_of(type);
  nodes_.append(
      raw(parent, owner, type_number, number_of(name), kNoInstance, count32(properties.size())));
  for (const auto& [key, value] : properties) {
    nodes_.append(raw(number_of(key), number_of(value)));
  }
  nodes_.append(raw(kNoGroups));
  return node_count_++;
}

// The scene's one property is a dictionary, whose last two entries come from the spools.
OutputFile& SceneFile::finish() {
  const Properties known{{"version", integer(3)},
                         {"names", packed(names_)},
                         {"node_count", integer(node_count_)},
                         {"node_paths", array({})},
                         {"editable_instances", array({})},
                         {"conn_count", integer(0)},
                         {"conns", packed(std::span<const std::int32_t>())}};
  Value bundle = dictionary(known);
  bundle.bytes.replace(0, 8, raw(Tag::dictionary, count32(known.size() + 2)));
  resources_.add("PackedScene", {{"_bundled", bundle}});
  const auto put = [&](const std::string& before, const Spool& spool) {
    file_.write(bytes_of(before));
    spool.copy_to(file_, file_.size());
  };
  put(resources_.head(), body_);
  put(text("variants").bytes + raw(Tag::array, value_count_), values_);
  put(text("nodes").bytes + raw(Tag::int32s, count32(nodes_.size() / 4)), nodes_);
  file_.write(bytes_of(ResourceFile::kEnd));
  return file_;
}

}  // namespace strew::godot
