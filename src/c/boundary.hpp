// What every function of the C API does at its edge: check arguments, and catch exceptions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strew/geometry.hpp"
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

/// Where a new handle goes. It holds null until the call succeeds.
template <class T>
T*& cleared(T** result, std::string_view name) {
  return required(result, name) = nullptr;
}

/// Every handle starts with its kind, since other languages' bindings pass them all as `void*`.
enum class Kind : std::uint32_t { recipe = 0x57E30001, scene, layout, editor };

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

/// A caller's struct that is to be filled in, but for its size.
template <class T>
T& sized_result(T* result, std::string_view name) {
  check_size(result, required(result, name).size, sizeof(T), name);
  return *result;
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
std::vector<std::string> texts_from(const char* const* texts, std::size_t count,
                                    std::string_view name);
Path path_from(const char* text, std::string_view name);
double finite_number(double number, std::string_view name);
/// The index of `text` among `names`; 0 for null.
std::size_t choice_of(const char* text, const std::vector<std::string>& names,
                      std::string_view name);
Space space_from(strew_space space);
ScatterOptions scatter_options_from(const strew_scatter_options* given);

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
