// Writes JSON that is always valid, and the same in every locale.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/json.hpp"

namespace strew {

/// The shortest text that reads back as `value`; "null" if it is not finite.
std::string json_number(double value);
std::string json_number(float value);

/// Adds commas, and indentation if asked, to calls made in the order of the text.
class JsonWriter {
 public:
  enum class Spacing { compact, indented };

  explicit JsonWriter(Spacing spacing = Spacing::compact) : spacing_(spacing) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text) { return raw(json_string(text)); }
  JsonWriter& value(const char* text) { return raw(json_string(text)); }
  JsonWriter& value(bool truth) { return raw(truth ? "true" : "false"); }
  JsonWriter& value(double number) { return raw(json_number(number)); }
  JsonWriter& value(float number) { return raw(json_number(number)); }
  JsonWriter& value(std::integral auto number) { return raw(std::to_string(number)); }
  JsonWriter& null() { return raw("null"); }
  /// A list on one line.
  JsonWriter& numbers(std::initializer_list<double> values);
  /// A value that is already JSON.
  JsonWriter& raw(std::string_view json);

  template <class Value>
  JsonWriter& member(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  /// What has been written, with no line break at its end.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void break_line();

  Spacing spacing_;
  std::string text_;
  std::vector<bool> has_items_;  // For each list or object that is open.
  bool after_key_ = false;
};

}  // namespace strew
