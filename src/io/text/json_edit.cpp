// Changes one value in the text of a JSON file, which no parser's tree could write back with its
// comments and layout.

#include <algorithm>
#include <cassert>
#include <nlohmann/json.hpp>
#include <span>

#include "io/text/json.hpp"

namespace strew {
namespace {

class JsonEdit {
 public:
  JsonEdit(std::string_view text, const JsonSource& source)
      : mark_(text.substr(0, text.size() - without_byte_order_mark(text).size())),
        text_(text.substr(mark_.size())),
        source_(source) {}

  [[nodiscard]] JsonValue parse() const {
    decode_text(bytes_of(text_), source_.file, source_.kind);
    return parse_json(std::string_view(text_).substr(0, text_.find(kEndOfFileMark)), source_);
  }

  [[nodiscard]] JsonValue find(std::span<const JsonStep> path) const {
    JsonValue value = parse();
    for (const JsonStep& step : path) {
      if (const auto* key = std::get_if<std::string>(&step)) {
        value = value.at(*key);
        continue;
      }
      const auto items = value.is(JsonType::list) ? value.items() : std::vector{value};
      if (std::get<std::size_t>(step) >= items.size()) {
        value.refuse("a longer list");
      }
      value = items[std::get<std::size_t>(step)];
    }
    return value;
  }

  void replace(std::size_t start, std::size_t end, std::string_view by) {
    text_.replace(start, end - start, by);
  }

  // It follows the last member: on a line of its own if that one starts a line, else beside it.
  void add(const JsonValue& object, const std::string& member) {
    const std::size_t close = object.span().end - 1;
    if (object.members().empty()) {
      replace(close, close, member);
      return;
    }
    const JsonValue::Span last = object.members().back().span();
    const std::size_t indent = text_.find_last_not_of(" \t", last.key_start - 1) + 1;
    const std::size_t content_end = text_.find_last_not_of(" \t\r\n", close - 1) + 1;
    const std::size_t line_end = text_.find_first_of("\r\n", content_end);
    if ((text_[indent - 1] != '\n' && text_[indent - 1] != '\r') || line_end > close) {
      replace(last.end, last.end, ", " + member);
      return;
    }
    const std::size_t line_break = indent - (text_.compare(indent - 2, 2, "\r\n") == 0 ? 2 : 1);
    // Only a comma, among blanks and comments, makes a list of this.
    const bool trailing_comma =
        Json::accept("[0" + text_.substr(last.end, close - last.end) + "0]", true);
    replace(line_end, line_end,
            text_.substr(line_break, last.key_start - line_break) + member +
                (trailing_comma ? "," : ""));
    replace(last.end, last.end, trailing_comma ? "" : ",");
  }

  [[nodiscard]] std::string checked_text() const {
    static_cast<void>(parse());
    return mark_ + text_;
  }

 private:
  std::string mark_, text_;
  const JsonSource& source_;
};

}  // namespace

std::string with_json_value(std::string_view text, const JsonSource& source,
                            const std::vector<JsonStep>& path, const Json& value) {
  assert(!path.empty());
  JsonEdit edit(text, source);
  const std::string written = json_text(value, JsonSpacing::spaced);
  const JsonValue owner = edit.find(std::span(path).first(path.size() - 1));
  if (const auto* key = std::get_if<std::string>(&path.back()); key && !owner.find(*key)) {
    edit.add(owner, json_string(*key) + ": " + written);
  } else {
    const JsonValue::Span old = edit.find(path).span();
    edit.replace(old.start, old.end, written);
  }
  return edit.checked_text();
}

std::string with_json_key(std::string_view text, const JsonSource& source,
                          const std::vector<JsonStep>& path, std::string_view key) {
  assert(!path.empty() && std::holds_alternative<std::string>(path.back()));
  JsonEdit edit(text, source);
  const JsonValue::Span old = edit.find(path).span();
  edit.replace(old.key_start, old.key_end, json_string(key));
  return edit.checked_text();
}

}  // namespace strew
