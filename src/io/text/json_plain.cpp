// Lines of JSON that programs wrote come by the hundred thousand, and need no tidying. This reads
// such a line in one pass, and leaves anything unusual or wrong to the full parser.

#include <algorithm>

#include "io/text/json_document.hpp"

namespace strew {
namespace {

constexpr std::size_t kMostMembers = 32;  // Repeated keys are looked for one by one.

class PlainReader {
 public:
  PlainReader(std::string_view text, JsonDocument& document) : text_(text), document_(document) {}

  bool run() {
    skip_spaces();
    return value({}, here(), 0, 0) && at_ == text_.size();
  }

 private:
  using Slice = JsonDocument::Slice;

  [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] TextPosition here() const {
    return {document_.source.first_line, at_ + 1 - continuations_};
  }

  void skip_spaces() {
    while (next() == ' ') {
      ++at_;
    }
  }

  bool take(char letter) {
    const bool found = next() == letter;
    at_ += found ? 1 : 0;
    return found;
  }

  bool take_mark(char mark) {
    const bool found = take(mark);
    skip_spaces();
    return found;
  }

  bool digits(std::uint32_t most) {
    const std::uint32_t start = at_;
    while (next() >= '0' && next() <= '9') {
      ++at_;
    }
    return at_ > start && at_ - start <= most;
  }

  // Few enough digits that it is finite.
  bool number() {
    const bool negative = take('-');
    const bool zero = take('0');
    if (!zero && !digits(30)) {
      return false;
    }
    if (take('.') ? !digits(30) : negative && zero) {
      return false;
    }
    return !take('e') || ((take('-') || take('+')) && digits(2));
  }

  bool string(Slice& content) {
    if (!take('"')) {
      return false;
    }
    bool ascii = true;
    for (content.start = at_; next() != '"'; ++at_) {
      const auto byte = static_cast<unsigned char>(next());
      if (byte < ' ' || byte == '\\') {
        return false;
      }
      ascii = ascii && byte < 0x80;
      continuations_ += (byte & 0xC0U) == 0x80 ? 1 : 0;
    }
    content.size = at_++ - content.start;
    skip_spaces();
    return ascii || valid_utf8(document_.view(content)) == document_.view(content);
  }

  bool word(JsonDocument::Node& node) {
    const std::uint32_t start = at_;
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with("true") || rest.starts_with("false")) {
      node.type = JsonType::boolean;
      at_ += next() == 't' ? 4 : 5;
    } else if (number()) {
      node.type = JsonType::number;
    } else {
      return false;
    }
    node.text = {start, at_ - start};
    skip_spaces();
    return true;
  }

  bool member(std::uint32_t object, std::size_t depth) {
    const TextPosition position = here();
    Slice key;
    if (!string(key) || !take_mark(':')) {
      return false;
    }
    const auto& nodes = document_.nodes;
    std::size_t count = 0;
    for (std::size_t other = object + 1; other < nodes.size(); other = nodes[other].end) {
      if (++count == kMostMembers || document_.view(nodes[other].key) == document_.view(key)) {
        return false;
      }
    }
    return value(key, position, object, depth);
  }

  bool value(Slice key, TextPosition position, std::uint32_t parent, std::size_t depth) {
    auto& nodes = document_.nodes;
    const auto index = static_cast<std::uint32_t>(nodes.size());
    nodes.push_back({JsonType::text, parent, index + 1, position, key});
    const bool object = next() == '{';
    if (!object && next() != '[') {
      return next() == '"' ? string(nodes.back().text) : word(nodes.back());
    }
    nodes.back().type = object ? JsonType::object : JsonType::list;
    const char close = object ? '}' : ']';
    take_mark(next());
    for (bool more = next() != close; more; more = take_mark(',')) {
      if (depth + 1 == kMostJsonDepth ||
          !(object ? member(index, depth + 1) : value({}, here(), index, depth + 1))) {
        return false;
      }
    }
    nodes[index].end = static_cast<std::uint32_t>(nodes.size());
    return take_mark(close);
  }

  std::string_view text_;
  JsonDocument& document_;
  std::uint32_t at_ = 0;
  std::uint32_t continuations_ = 0;  // Bytes so far that start no character.
};

}  // namespace

bool read_plain_json(std::string_view text, JsonDocument& document) {
  if (text.find('\n') != std::string_view::npos) {
    return false;
  }
  document.pool = text;
  document.nodes.reserve(std::min<std::size_t>(text.size() / 4, 24));
  if (PlainReader(text, document).run()) {
    return true;
  }
  document.pool.clear();
  document.nodes.clear();
  return false;
}

}  // namespace strew
