// What the C API's handles hold, and what every function does at its edge: check arguments, and
// catch exceptions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "strew/io.hpp"
#include "strew/scatter.hpp"
#include "strew/strew.h"

namespace strew::c {

using Path = std::filesystem::path;

/// The exception that is being handled, as a value.
strew_error* current_error() noexcept;

template <class Body>
strew_error* guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

/// Throws a usage error.
[[noreturn]] void refuse(std::string_view place, std::string_view problem, std::string_view fix);

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) {
    refuse(name, "it is null", "pass a valid pointer");
  }
  return *pointer;
}

/// Puts what `make` returns in `result`, which holds null if the call fails.
template <class T, class Make>
strew_error* created(T** result, std::string_view name, const Make& make) noexcept {
  return guarded([&] {
    required(result, name) = nullptr;
    *result = make();
  });
}

/// Every handle starts with its kind, since other languages' bindings pass them all as `void*`.
enum class Kind : std::uint32_t {
  recipe = 0x57E30001,
  scene,
  layout,
  editor,
  runtime,
  job,
  trails,
  world
};

template <class T>
T& handle(T* pointer, std::string_view name) {
  if (required(pointer, name).kind != T::kKind) {
    refuse(name, "it is another kind of handle", "pass the kind that strew.h names");
  }
  return *pointer;
}

template <class T>
void free_handle(T* pointer) {
  if (pointer != nullptr && pointer->kind == T::kKind) {
    delete pointer;
  }
}

/// Throws unless `size` is at least `known`, and any bytes past that, which are a later version's
/// members, are zero.
void check_size(const void* bytes, std::size_t size, std::size_t known, std::string_view name);

/// A copy of a caller's struct, or all defaults for null. A struct that gains members must go on
/// accepting its earlier sizes here.
template <class T>
T sized(const T* given, std::string_view name) {
  if (given == nullptr) {
    return T{sizeof(T)};
  }
  check_size(given, given->size, sizeof(T), name);
  return *given;
}

/// Fills in a caller's struct, but for its size.
template <class T>
void give(T* result, std::string_view name, T value) {
  check_size(result, value.size = required(result, name).size, sizeof(T), name);
  *result = value;
}

void check_list(const void* items, std::size_t count, std::string_view name);

template <class T>
std::span<const T> list_of(const T* items, std::size_t count, std::string_view name) {
  check_list(items, count, name);
  return {items, count};
}

template <class T>
std::optional<T> optional_of(const T* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::string text_from(const char* text, std::string_view name);
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }
/// Composed, as layers' names are in memory.
std::string layer_from(const char* text);
std::vector<std::string> layers_from(const char* const* texts, std::size_t count);
std::vector<std::string> texts_from(const char* const* texts, std::size_t count,
                                    std::string_view name);
Path path_from(const char* text, std::string_view name);
double finite_number(double number, std::string_view name);
Space space_from(strew_space space);
Region region_of(const strew_region* region);
ScatterOptions scatter_options_from(const strew_scatter_options* given);

/// What strew_report_free frees.
struct OwnedReport : strew_report {
  std::string text;
};

/// A caller's strew_control.
class Caller {
 public:
  explicit Caller(const strew_control* given);

  [[nodiscard]] Control control() const;
  void warn(const Warnings& warnings) const;

 private:
  strew_control given_;
};

}  // namespace strew::c

struct strew_recipe {
  static constexpr auto kKind = strew::c::Kind::recipe;
  strew::c::Kind kind = kKind;
  strew::Recipe settings;
  strew::c::Path folder;  ///< Absolute, since a host may change its current folder.
  std::vector<strew::c::Path> own_file;
  strew::LoadOptions options;
};

struct strew_scene {
  static constexpr auto kKind = strew::c::Kind::scene;
  strew::c::Kind kind = kKind;
  strew::Scene scene;
  std::vector<strew::c::Path> inputs;  ///< Which no output may replace.
};

struct strew_layout {
  explicit strew_layout(strew::Layout made, std::optional<strew_scene> made_from = {});

  static constexpr auto kKind = strew::c::Kind::layout;
  strew::c::Kind kind = kKind;
  strew::Layout layout;
  std::optional<strew_scene> source;
  std::vector<const char*> attribute_names;

  mutable std::mutex mutex;  ///< Guards what follows, which is made on first use.
  mutable std::string json;
  mutable std::map<std::pair<strew_column, strew::Space>, strew::RawBuffer> columns;
};

namespace strew::c {

/// The recipe with its files loaded. `inputs` is given their paths.
Recipe load(const strew_recipe& recipe, const Caller& caller, std::vector<Path>& inputs);

}  // namespace strew::c
