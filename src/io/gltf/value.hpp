// Checked reading of a glTF file's JSON, without the JSON library's heavy header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/json_writer.hpp"

namespace strew::gltf {

using Json = nlohmann::json;

class Document;

/// A place in a document, which may be absent. Asking for the wrong type, or for an absent value
/// with no fallback, throws an input error that names the file and the place.
class Value {
 public:
  Value(const Document& document, const Json& json) : document_(&document), json_(&json) {}

  [[nodiscard]] const Document& document() const { return *document_; }
  [[nodiscard]] const Json& json() const;
  explicit operator bool() const { return json_ != nullptr; }

  /// A member of an object. A null counts as absent, as does any member of an absent value.
  Value operator[](std::string_view key) const;
  /// Like [], but absent where this is not an object: for `extras`, which may hold anything.
  [[nodiscard]] Value find(std::string_view key) const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// Of an array; 0 when absent.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Value at(std::size_t index) const;
  [[nodiscard]] std::vector<Value> items() const;

  [[nodiscard]] double number(double fallback) const;
  /// Fills `numbers` from an array of that length, and leaves them alone when absent.
  void get(std::span<double> numbers) const;
  /// From 0 to 2^53.
  [[nodiscard]] std::uint64_t whole() const;
  [[nodiscard]] std::uint64_t whole(std::uint64_t fallback) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] std::string text(std::string_view fallback = {}) const;

  /// This value as an index into a top-level array, such as "accessors".
  [[nodiscard]] std::size_t index_into(std::string_view array) const;
  /// The item at that index.
  [[nodiscard]] Value follow(std::string_view array) const;

  /// Such as "oak.glb: meshes[0].primitives[1]". Slow: it searches the document.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(const std::string& problem,
                         const std::string& fix = "export the file again") const;

 private:
  const Document* document_;
  const Json* json_;
  // Where an absent value would have been.
  const Json* parent_ = nullptr;
  std::string key_;
};

/// Throws the JSON library's exceptions.
Json json_of(std::string_view text);

/// Compact JSON text. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

}  // namespace strew::gltf
