#include "io/text/json_writer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "io/text/text.hpp"

namespace strew {
namespace {

template <class Number>
std::string shortest(Number value) {
  return std::isfinite(value) ? fmt::format("{}", value) : "null";
}

}  // namespace

std::string json_number(double value) { return shortest(value); }

std::string json_number(float value) { return shortest(value); }

JsonWriter& JsonWriter::key(std::string_view name) {
  raw(json_string(name));
  text_ += spacing_ == Spacing::indented ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::numbers(std::initializer_list<double> values) {
  const char* comma = spacing_ == Spacing::indented ? ", " : ",";
  std::string list;
  for (const double number : values) {
    list += (list.empty() ? "" : comma) + json_number(number);
  }
  return raw("[" + list + "]");
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (!std::exchange(after_key_, false) && !has_items_.empty()) {
    if (has_items_.back()) {
      text_ += ',';
    }
    has_items_.back() = true;
    break_line();
  }
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  has_items_.push_back(false);
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  const bool had_items = has_items_.back();
  has_items_.pop_back();
  if (had_items) {
    break_line();
  }
  text_ += bracket;
  return *this;
}

void JsonWriter::break_line() {
  if (spacing_ == Spacing::indented) {
    text_ += '\n';
    text_.append(2 * has_items_.size(), ' ');
  }
}

}  // namespace strew
