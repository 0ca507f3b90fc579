#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/suggest.hpp"
#include "io/text/json_document.hpp"

namespace strew {
namespace {

// Up to here, a double holds every whole number.
constexpr double kExactWholes = 0x1p53;

std::string_view content(const JsonDocument& document, std::uint32_t index) {
  return document.view(document.nodes[index].text);
}

// The size of a whole number, however it was written.
std::optional<std::uint64_t> magnitude(std::string_view number) {
  number.remove_prefix(number.starts_with('-') ? 1 : 0);
  if (const auto digits = parse_whole(number)) {
    return digits;
  }
  const double value = parse_number(number).value_or(0.5);
  return value == std::floor(value) && value <= kExactWholes
             ? std::optional(static_cast<std::uint64_t>(value))
             : std::nullopt;
}

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const JsonDocument> document, std::uint32_t index)
    : document_(std::move(document)), index_(index) {}

JsonType JsonValue::type() const { return document_->nodes[index_].type; }

bool JsonValue::boolean() const {
  expect(JsonType::boolean, "true or false");
  return content(*document_, index_) == "true";
}

double JsonValue::number() const {
  expect(JsonType::number, "a number");
  // The parser refused what is too large, so only a number too near zero is left to fail.
  return parse_number(content(*document_, index_)).value_or(0);
}

std::int64_t JsonValue::integer() const {
  expect(JsonType::number, "a whole number");
  const std::string_view written = content(*document_, index_);
  const std::optional<std::uint64_t> size = magnitude(written);
  if (!size || *size > std::numeric_limits<std::int64_t>::max()) {
    refuse(std::abs(number()) > kExactWholes ? "a smaller whole number" : "a whole number");
  }
  return (written.starts_with('-') ? -1 : 1) * static_cast<std::int64_t>(*size);
}

std::uint64_t JsonValue::whole() const {
  const std::string_view written = content(*document_, index_);
  const std::optional<std::uint64_t> size =
      is(JsonType::number) && number() >= 0 ? magnitude(written) : parse_whole(written);
  if (!size) {
    refuse("a whole number from 0 to 2^64 - 1");
  }
  return *size;
}

std::string JsonValue::text() const {
  expect(JsonType::text, "text in double quotes");
  return std::string(content(*document_, index_));
}

std::string JsonValue::file_path() const {
  constexpr std::string_view kControls = "\b\f\n\r\t";
  constexpr std::string_view kLetters = "bfnrt";
  std::string path;
  for (const char letter : text()) {
    if (letter == '\0') {
      refuse("a path with no zero character");
    }
    const std::size_t control = kControls.find(letter);
    if (control == std::string_view::npos) {
      path += letter;
    } else {
      path += {'\\', kLetters[control]};
    }
  }
  return path;
}

std::size_t JsonValue::choice(const std::vector<std::string>& choices) const {
  const std::string name = text();
  const auto found = std::find(choices.begin(), choices.end(), name);
  if (found == choices.end()) {
    fail("there is no choice " + excerpt(name), suggest_name(name, choices));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<JsonValue> JsonValue::items() const {
  expect(JsonType::list, "a list in [ ]");
  return children();
}

std::vector<double> JsonValue::numbers(std::size_t fewest, std::size_t most) const {
  const std::vector<JsonValue> list = children();
  if (!is(JsonType::list) || list.size() < fewest || list.size() > most) {
    refuse(fewest == most ? fmt::format("a list of {} numbers", most)
                          : fmt::format("a list of {} to {} numbers", fewest, most));
  }
  std::vector<double> values(list.size());
  std::transform(list.begin(), list.end(), values.begin(),
                 [](const JsonValue& item) { return item.number(); });
  return values;
}

std::vector<JsonValue> JsonValue::members() const {
  expect(JsonType::object, "an object in { }");
  return children();
}

std::optional<JsonValue> JsonValue::find(std::string_view name) const {
  expect(JsonType::object, "an object in { }");
  const auto& nodes = document_->nodes;
  for (std::uint32_t child = index_ + 1; child < nodes[index_].end; child = nodes[child].end) {
    if (document_->view(nodes[child].key) == name) {
      return JsonValue(document_, child);
    }
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view name) const {
  std::optional<JsonValue> found = find(name);
  if (!found) {
    fail(fmt::format("\"{}\" is missing", name), "add it");
  }
  return *found;
}

void JsonValue::allow_only(const std::vector<std::string>& known) const {
  for (const JsonValue& member : members()) {
    if (std::find(known.begin(), known.end(), member.key()) == known.end()) {
      member.fail("unknown key " + excerpt(member.key()), suggest_name(member.key(), known));
    }
  }
}

std::string JsonValue::key() const {
  return std::string(document_->view(document_->nodes[index_].key));
}

std::string JsonValue::key_path() const {
  if (index_ == 0) {
    return "";
  }
  const auto& nodes = document_->nodes;
  const JsonValue parent(document_, nodes[index_].parent);
  if (parent.is(JsonType::object)) {
    return parent.index_ == 0 ? key() : parent.key_path() + "." + key();
  }
  std::size_t before = 0;
  for (std::uint32_t child = parent.index_ + 1; child != index_; child = nodes[child].end) {
    ++before;
  }
  return fmt::format("{}[{}]", parent.key_path(), before);
}

std::string JsonValue::position() const { return document_->nodes[index_].position.text(); }

std::string JsonValue::place() const {
  return document_->source.file + ":" + position() + (index_ == 0 ? "" : ": " + key_path());
}

void JsonValue::fail(std::string problem, std::string fix) const {
  throw Error(document_->source.kind, place(), std::move(problem), std::move(fix));
}

void JsonValue::refuse(std::string_view wanted) const {
  const std::string_view written = content(*document_, index_);
  const std::string found = is(JsonType::object) ? "an object"
                            : is(JsonType::list) ? fmt::format("a list of {}", children().size())
                            : is(JsonType::text) ? "the text " + excerpt(written)
                                                 : std::string(written.substr(0, 48));
  fail("cannot use " + found, fmt::format("give {}", wanted));
}

void JsonValue::expect(JsonType wanted, std::string_view name) const {
  if (!is(wanted)) {
    refuse(name);
  }
}

std::vector<JsonValue> JsonValue::children() const {
  const auto& nodes = document_->nodes;
  std::vector<JsonValue> values;
  for (std::uint32_t child = index_ + 1; child < nodes[index_].end; child = nodes[child].end) {
    values.emplace_back(document_, child);
  }
  return values;
}

}  // namespace strew
