// nlohmann/json holds and escapes what is written. Its dump() cannot keep a list of numbers on one
// line, and writes 2 as 2.0 and some numbers a digit too long, which would change stored hashes.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <optional>
#include <span>

#include "base/lists.hpp"
#include "io/text/json.hpp"

namespace strew {
namespace {

void append_json(std::string& text, const Json& json, JsonSpacing spacing, std::size_t depth) {
  if (json.is_number_float() && std::isfinite(json.get<double>())) {
    text += fmt::format("{}", json.get<double>());
    return;
  }
  if (json.is_number_integer()) {  // Each dump() sets up a serialiser, which is slow.
    text += json.is_number_unsigned() ? fmt::to_string(json.get<std::uint64_t>())
                                      : fmt::to_string(json.get<std::int64_t>());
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
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '<';
  };
  if (std::ranges::all_of(text, is_plain)) {
    return '"' + std::string(text) + '"';
  }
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

std::string member_text(std::string_view key, const Json& value) {
  return fmt::format("{}: {}", json_string(key), json_text(value, JsonSpacing::spaced));
}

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

  // It follows the last child: on a line of its own if that one starts a line, else beside it.
  void add(const JsonValue& owner, const std::string& child) {
    const std::size_t close = owner.span().end - 1;
    const std::vector<Extent> children = children_of(owner);
    if (children.empty()) {
      const std::string line = owner.key().empty() ? "" : line_start_before(owner.span().key_start);
      const bool own_line = !line.empty() && owner.is(JsonType::object) && text_[close - 1] == '{';
      replace(close, close, own_line ? fmt::format("{0}  {1}{0}", line, child) : child);
      return;
    }
    const Extent last = children.back();
    const std::string line = line_start_before(last.start);
    const std::size_t content_end = text_.find_last_not_of(" \t\r\n", close - 1) + 1;
    const std::size_t line_end = text_.find_first_of("\r\n", content_end);
    if (line.empty() || line_end > close) {
      // Of those that have lines of their own, the last may share its line with the bracket.
      const bool own_line = !line.empty() && children.size() > 1;
      replace(last.end, last.end, fmt::format(",{}{}", own_line ? line : " ", child));
      return;
    }
    const bool trailing_comma = comma_after(last.end).has_value();
    replace(line_end, line_end, line + child + (trailing_comma ? "," : ""));
    replace(last.end, last.end, trailing_comma ? "" : ",");
  }

  // The comments round it stay.
  void remove(const JsonValue& owner, std::size_t index) {
    const std::vector<Extent> children = children_of(owner);
    auto [start, end] = children[index];
    const std::optional<std::size_t> own_comma = comma_after(end);
    const std::optional<std::size_t> comma =
        own_comma || index == 0 ? own_comma : comma_after(children[index - 1].end);
    if (comma) {
      text_.erase(*comma, 1);
      start -= own_comma ? 0 : 1;
      end -= own_comma ? 0 : 1;
    }
    const std::size_t next = text_.find_first_not_of(" \t", end);
    const std::size_t line = line_start_before(start).size();
    const bool ends_line = text_[next] == '\n' || text_[next] == '\r';
    const std::size_t blanks = text_.find_last_not_of(" \t", start - 1) + 1;
    if (line > 0 && ends_line) {
      replace(start - line, next, "");
    } else if (line == 0 && (ends_line || !own_comma || text_[next] == '/')) {
      replace(blanks, end, "");
    } else {
      replace(start, next, "");
    }
  }

  // Brings the value at `path` nearer to `wanted`. False once nothing is left to do.
  bool approach(std::span<const JsonStep> path, const Json& wanted) {
    std::vector<std::function<void()>> steps;
    compare(find(path), wanted, steps);
    // From the end of the text, so that each step finds its own place unmoved.
    std::for_each(steps.rbegin(), steps.rend(), [](const auto& step) { step(); });
    return !steps.empty();
  }

  [[nodiscard]] std::string checked_text() const {
    static_cast<void>(parse());
    return mark_ + text_;
  }

 private:
  struct Extent {
    std::size_t start = 0, end = 0;
  };

  // A member starts at its key.
  static std::vector<Extent> children_of(const JsonValue& owner) {
    const bool keyed = owner.is(JsonType::object);
    return list_from<Extent>(keyed ? owner.members() : owner.items(), [&](const JsonValue& child) {
      return Extent{keyed ? child.span().key_start : child.span().start, child.span().end};
    });
  }

  // The line break and the indent; empty unless `at` starts a line.
  [[nodiscard]] std::string line_start_before(std::size_t at) const {
    const std::size_t last = text_.find_last_not_of(" \t", at - 1);
    if (text_[last] != '\n' && text_[last] != '\r') {
      return "";
    }
    const std::size_t start = last - (text_.compare(last - 1, 2, "\r\n") == 0 ? 1 : 0);
    return text_.substr(start, at - start);
  }

  // Past any blanks and comments.
  [[nodiscard]] std::optional<std::size_t> comma_after(std::size_t at) const {
    while (text_[at = text_.find_first_not_of(" \t\r\n", at)] == '/') {
      at = text_[at + 1] == '/' ? text_.find_first_of("\r\n", at) : text_.find("*/", at + 2) + 2;
    }
    return text_[at] == ',' ? std::optional(at) : std::nullopt;
  }

  // Lists steps in the order of the text. A list or an object whose children differ gets one step,
  // and is compared again after it.
  void compare(const JsonValue& old, const Json& wanted,
               std::vector<std::function<void()>>& steps) {
    if (old.is(JsonType::object) && wanted.is_object()) {
      compare_members(old, wanted, steps);
    } else if (old.is(JsonType::list) && wanted.is_array()) {
      compare_items(old, wanted, steps);
    } else if (old.json() != wanted) {
      steps.emplace_back([this, old, &wanted] {
        replace(old.span().start, old.span().end, json_text(wanted, JsonSpacing::spaced));
      });
    }
  }

  void compare_members(const JsonValue& old, const Json& wanted,
                       std::vector<std::function<void()>>& steps) {
    for (const auto& member : wanted.items()) {
      if (!old.find(member.key())) {
        steps.emplace_back(
            [this, old, text = member_text(member.key(), member.value())] { add(old, text); });
        return;
      }
    }
    const std::vector<JsonValue> members = old.members();
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!wanted.contains(members[i].key())) {
        steps.emplace_back([this, old, i] { remove(old, i); });
        return;
      }
    }
    for (const JsonValue& member : members) {
      compare(member, wanted[member.key()], steps);
    }
  }

  void compare_items(const JsonValue& old, const Json& wanted,
                     std::vector<std::function<void()>>& steps) {
    const std::vector<JsonValue> items = old.items();
    if (items.size() == wanted.size()) {
      for (std::size_t i = 0; i < items.size(); ++i) {
        compare(items[i], wanted[i], steps);
      }
      return;
    }
    // Items come and go just before the end that both lists share, and after their shared start.
    const std::size_t fewer = std::min(items.size(), wanted.size());
    std::size_t first = 0;
    while (first < fewer && items[first].json() == wanted[first]) {
      ++first;
    }
    std::size_t at = fewer;
    while (at > first &&
           items[at - 1 + items.size() - fewer].json() == wanted[at - 1 + wanted.size() - fewer]) {
      --at;
    }
    if (items.size() > wanted.size()) {
      steps.emplace_back([this, old, at] { remove(old, at); });
      return;
    }
    const std::string item = json_text(wanted[at], JsonSpacing::spaced);
    if (at == items.size()) {
      steps.emplace_back([this, old, item] { add(old, item); });
      return;
    }
    steps.emplace_back([this, item, start = items[at].span().start] {
      const std::string line = line_start_before(start);
      replace(start, start, fmt::format("{},{}", item, line.empty() ? " " : line));
    });
  }

  std::string mark_, text_;
  const JsonSource& source_;
};

}  // namespace

std::string with_json_value(std::string_view text, const JsonSource& source,
                            const std::vector<JsonStep>& path, const Json& value) {
  assert(!path.empty());
  JsonEdit edit(text, source);
  const JsonValue owner = edit.find(std::span(path).first(path.size() - 1));
  if (const auto* key = std::get_if<std::string>(&path.back()); key && !owner.find(*key)) {
    edit.add(owner, member_text(*key, value));
  } else {
    const JsonValue::Span old = edit.find(path).span();
    edit.replace(old.start, old.end, json_text(value, JsonSpacing::spaced));
  }
  return edit.checked_text();
}

std::string with_json_changed(std::string_view text, const JsonSource& source,
                              const std::vector<JsonStep>& path, const Json& value) {
  assert(!path.empty() && std::holds_alternative<std::string>(path.back()));
  JsonEdit edit(text, source);
  const JsonValue owner = edit.find(std::span(path).first(path.size() - 1));
  const std::vector<JsonValue> members = owner.members();
  const auto old = std::ranges::find(members, std::get<std::string>(path.back()), &JsonValue::key);
  if (old == members.end()) {
    return value.is_null() ? std::string(text) : with_json_value(text, source, path, value);
  }
  if (value.is_null()) {
    edit.remove(owner, old - members.begin());
  }
  while (!value.is_null() && edit.approach(path, value)) {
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
