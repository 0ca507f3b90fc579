// nlohmann/json holds and escapes what is written. Its dump() cannot keep a list of numbers on one
// line, and writes 2 as 2.0 and some numbers a digit too long, which would change stored hashes.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>

#include "io/text/json.hpp"

namespace strew {
namespace {

void append_json(std::string& text, const Json& json, JsonSpacing spacing, std::size_t depth) {
  if (json.is_number_float() && std::isfinite(json.get<double>())) {
    text += fmt::format("{}", json.get<double>());
    return;
  }
  if (!json.is_structured()) {
    text += json.is_string() ? json_string(json.get_ref<const std::string&>()) : json.dump();
    return;
  }
  const bool tight = spacing == JsonSpacing::compact;
  const bool numbers = json.is_array() && std::all_of(json.begin(), json.end(),
                                                      [](auto& item) { return item.is_number(); });
  const bool lines = !tight && spacing != JsonSpacing::spaced && !numbers && !json.empty();
  const bool records = spacing == JsonSpacing::records && depth == 1 && json.is_array();
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += item == json.begin() ? "" : tight || lines ? "," : ", ";
    if (lines) {
      text.append("\n").append(2 * depth + 2, ' ');
    }
    if (json.is_object()) {
      text.append(json_string(item.key())).append(tight ? ":" : ": ");
    }
    append_json(text, *item, records ? JsonSpacing::compact : spacing, depth + 1);
  }
  if (lines) {
    text.append("\n").append(2 * depth, ' ');
  }
  text += json.is_array() ? ']' : '}';
}

}  // namespace

std::string json_text(const Json& json, JsonSpacing spacing) {
  std::string text;
  append_json(text, json, spacing, 0);
  return text;
}

std::string json_string(std::string_view text) {
  std::string json = Json(valid_utf8(text)).dump();
  for (std::size_t at = json.find('<'); at != std::string::npos; at = json.find('<', at)) {
    json.replace(at, 1, "\\u003c");
  }
  return json;
}

double json_float(float value) { return parse_number(fmt::format("{}", value)).value_or(value); }

// Changes one value in the text of a JSON file, which no parser's tree could write back with its
// comments and layout.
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
