// What the JSON parser builds and JsonValue reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/json.hpp"

namespace strew {

struct TextPosition {
  std::uint32_t line = 1, column = 1;

  /// Steps over `text`, which is UTF-8.
  void advance(std::string_view text);
  [[nodiscard]] std::string text() const;
};

struct JsonDocument {
  /// A piece of `pool`.
  struct Slice {
    std::uint32_t start = 0, size = 0;
  };

  /// Nodes are in the order of the text, so a node's first child comes straight after it.
  struct Node {
    JsonType type = JsonType::null;
    std::uint32_t parent = 0;
    std::uint32_t end = 0;  ///< The node after its last descendant.
    TextPosition position;
    Slice key;
    Slice text;  ///< A string's content, or any other scalar as JSON.
  };

  [[nodiscard]] std::string_view view(Slice slice) const {
    return std::string_view(pool).substr(slice.start, slice.size);
  }

  JsonSource source;
  std::vector<Node> nodes;
  std::string pool;
};

/// Fills a document that has only its source, if `text` is one line of strict JSON with nothing
/// unusual in it. Otherwise returns false, and leaves the document as it was.
bool read_plain_json(std::string_view text, JsonDocument& document);

}  // namespace strew
