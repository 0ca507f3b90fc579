// nlohmann/json parses, but takes no trailing comma or bare backslash, and does not say where a
// value lies. So a scan first makes the text strict and notes where each token is; the parser's
// events then come in that same order.

#include "io/text/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/names.hpp"

namespace strew {

struct JsonDocument {
  /// A key, a scalar or a bracket.
  struct Token {
    std::uint32_t start = 0, end = 0;  ///< Bytes of the text.
    std::uint32_t line = 1, column = 1;
  };

  /// A piece of `pool`.
  struct Slice {
    std::uint32_t start = 0, size = 0;
  };

  /// Nodes are in the order of the text, so a node's first child comes straight after it.
  struct Node {
    JsonType type = JsonType::null;
    std::uint32_t parent = 0;
    std::uint32_t end = 0;  ///< The node after its last descendant.
    Token first;            ///< Its key, if it has one.
    Slice written;          ///< Its value, as a piece of the text and not of the pool.
    Slice key;
    Slice text;  ///< A string's content, or any other scalar as JSON.
  };

  [[nodiscard]] std::string_view view(Slice slice) const {
    return std::string_view(pool).substr(slice.start, slice.size);
  }

  [[noreturn]] void fail(const Token& at, std::string problem, std::string fix) const {
    throw Error(source.kind, fmt::format("{}:{}:{}", source.file, at.line, at.column),
                std::move(problem), std::move(fix));
  }

  JsonSource source;
  std::vector<Node> nodes;
  std::string pool;
};

namespace {

using Token = JsonDocument::Token;

constexpr std::uint64_t kMostJsonBytes = std::uint64_t{1} << 30U;  // Offsets then fit 32 bits.
constexpr double kExactWholes = 0x1p53;  // Up to here, a double holds every whole number.

// Whether `text`, which follows a backslash, makes an escape of it.
bool is_escape(std::string_view text) {
  if (text.starts_with('u')) {
    return text.size() > 4 &&
           text.substr(1, 4).find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  }
  return text.substr(0, 1).find_first_of("\"\\/bfnrt") == 0;
}

// Drops comments and trailing commas, and escapes what a pasted Windows path leaves bare.
class Scanner {
 public:
  Scanner(std::string_view text, const JsonDocument& document)
      : rest_(text), document_(document), here_{.line = document.source.first_line} {
    constexpr std::size_t kTokensInALine = 60;  // Of an edit log, which is parsed line by line.
    tokens.reserve(kTokensInALine);
    strict.reserve(text.size() + kTokensInALine);
    bool after_value = false;
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      const char letter = rest_.front();
      if (letter == ',' || letter == ':') {
        take(1);
        skip_blanks();
        const bool closes = rest_.starts_with(']') || rest_.starts_with('}');
        strict += letter == ',' && after_value && closes ? ' ' : letter;
        after_value = false;
        continue;
      }
      tokens.push_back(here_);
      after_value = letter != '[' && letter != '{';
      if (letter == '"') {
        copy_string();
      } else if (!after_value || letter == ']' || letter == '}') {
        strict += take(1);
      } else {
        strict.append(take(
            find_any<' ', '\t', '\r', '\n', ',', ':', '[', ']', '{', '}', '"', '/', '\xC2'>(1))) +=
            ' ';
      }
      tokens.back().end = here_.start;
    }
    if (tokens.empty()) {
      document_.fail(here_, "there is no JSON here", "check that it is the right file");
    }
    tokens.push_back(here_);
  }

  std::string strict;
  std::vector<Token> tokens;  // And an empty one for the end.

 private:
  // As find_first_of, which would make a call for each letter.
  template <char... kLetters>
  [[nodiscard]] std::size_t find_any(std::size_t from) const {
    while (from < rest_.size() && ((rest_[from] != kLetters) && ...)) {
      ++from;
    }
    return from;
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char letter : taken) {
      if (letter == '\n') {
        ++here_.line;
        here_.column = 1;
      } else if ((static_cast<unsigned char>(letter) & 0xC0U) != 0x80) {
        ++here_.column;
      }
    }
    here_.end = here_.start += static_cast<std::uint32_t>(taken.size());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() {
    constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // Text from a web page has these.
    constexpr std::string_view kMark = "\xEF\xBB\xBF";  // Joining files leaves one in the middle.
    while (!rest_.empty()) {
      const char letter = rest_.front();
      if (letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r') {
        take(1);
      } else if (letter == kNoBreakSpace.front() && rest_.starts_with(kNoBreakSpace)) {
        take(kNoBreakSpace.size());
      } else if (letter == kMark.front() && rest_.starts_with(kMark)) {
        take(kMark.size());
      } else if (letter == '/' && rest_.starts_with("//")) {
        take(rest_.find_first_of("\r\n"));
      } else if (letter == '/' && rest_.starts_with("/*")) {
        const std::size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) {
          document_.fail(here_, "this comment never ends", "close it with */");
        }
        take(end + 2);
      } else {
        return;
      }
    }
  }

  void copy_string() {
    strict += take(1);
    while (true) {
      strict += take(find_any<'"', '\\', '\n', '\t'>(0));
      if (rest_.empty() || rest_.front() == '\n') {
        document_.fail(tokens.back(), "this text has no closing quote",
                       "end it with \" on its line");
      }
      const char letter = take(1).front();
      if (letter == '"') {
        strict += letter;
        return;
      }
      strict += '\\';
      strict += letter == '\t' ? "t" : is_escape(rest_) ? take(1) : "\\";
    }
  }

  std::string_view rest_;
  const JsonDocument& document_;
  Token here_;
};

// Receives nlohmann/json's events.
class Builder {
 public:
  Builder(std::string_view text, const std::vector<Token>& tokens, JsonDocument& document)
      : text_(text), tokens_(tokens), document_(document) {}

  bool null() { return add(JsonType::null, "null"); }
  bool boolean(bool value) { return add(JsonType::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(JsonType::number, std::to_string(value)); }
  bool number_unsigned(std::uint64_t /*value*/) { return add(JsonType::number, written(next_)); }
  bool number_float(double /*value*/, const std::string& /*text*/) {
    return add(JsonType::number, written(next_));
  }
  bool string(const std::string& text) { return add(JsonType::text, text); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(JsonType::object); }
  bool end_object() { return close(); }
  bool start_array(std::size_t /*size*/) { return open(JsonType::list); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    const Token& token = tokens_[next_++];
    key_ = keep(name);
    if (const auto line = line_of_earlier(name, token.line)) {
      document_.fail(token,
                     fmt::format("the key {} is repeated from line {}", excerpt(name), *line),
                     "keep one of the two");
    }
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const Json::exception& error) {
    check_word(next_ == 0 ? 0 : next_ - 1);  // The parser takes the 12 of "12m" before it stops.
    check_word(next_);
    if (next_ + 1 == tokens_.size() && !open_.empty()) {
      document_.fail(tokens_[next_],
                     fmt::format("the text ends inside the bracket opened on line {}",
                                 document_.nodes[open_.back().node].first.line),
                     "close it, or restore the file if it was cut short");
    }
    std::string_view reason = error.what();
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash == std::string_view::npos ? 0 : dash + 3);
    document_.fail(tokens_[next_],
                   "not valid JSON: " + valid_utf8(reason.substr(0, reason.find(';'))),
                   "look just before here for a missing or extra comma, colon or bracket, or for a "
                   "decimal comma");
  }

 private:
  struct Open {
    std::uint32_t node;
    std::map<std::string, std::uint32_t> late_keys;  // Those after the first few, and their lines.
  };

  // Where the open object already has this key. Most objects are too small to repay a map.
  std::optional<std::uint32_t> line_of_earlier(const std::string& name, std::uint32_t line) {
    constexpr int kFew = 16;
    const auto& nodes = document_.nodes;
    std::uint32_t child = open_.back().node + 1;
    for (int seen = 0; seen < kFew; ++seen, child = nodes[child].end) {
      if (child == count()) {
        return std::nullopt;
      }
      if (document_.view(nodes[child].key) == name) {
        return nodes[child].first.line;
      }
    }
    const auto [first, fresh] = open_.back().late_keys.emplace(name, line);
    return fresh ? std::nullopt : std::optional(first->second);
  }

  [[nodiscard]] std::string_view written(std::size_t token) const {
    return text_.substr(tokens_[token].start, tokens_[token].end - tokens_[token].start);
  }

  // Throws if the token is a bare word that JSON does not have.
  void check_word(std::size_t token) const {
    const std::string_view word = written(token);
    if (word.empty() || word.find_first_of("\"[]{}") == 0 || Json::accept(word)) {
      return;
    }
    const Token& at = tokens_[token];
    if (word.starts_with("<<<<<<<") || word.starts_with("=======") || word.starts_with(">>>>>>>")) {
      document_.fail(at, "a merge conflict is still marked here", "resolve it");
    }
    if (token == 0 && word.starts_with('<')) {
      document_.fail(at, "it is XML or HTML, and not JSON", "check that it is the right file");
    }
    if (word.starts_with("```")) {
      document_.fail(at, "this is a Markdown code fence", "remove it, and the one at the end");
    }
    if (word == "NaN" || word.ends_with("Infinity")) {
      document_.fail(at, "JSON has no " + excerpt(word), "give a finite number, or null");
    }
    if (word.find_first_of("+-.0123456789") == 0) {
      document_.fail(at, "cannot read the number " + excerpt(word),
                     "write it like 0.5, -12 or 1e6, with no unit");
    }
    document_.fail(
        at, "cannot read " + excerpt(word),
        "put keys and text in straight double quotes, and write true and false in lower case");
  }

  JsonDocument::Slice keep(std::string_view text) {
    const auto start = static_cast<std::uint32_t>(document_.pool.size());
    document_.pool += text;
    return {start, static_cast<std::uint32_t>(text.size())};
  }

  [[nodiscard]] std::uint32_t count() const {
    return static_cast<std::uint32_t>(document_.nodes.size());
  }

  bool add(JsonType type, std::string_view text) {
    const std::uint32_t parent = open_.empty() ? 0 : open_.back().node;
    const bool has_key = !open_.empty() && document_.nodes[parent].type == JsonType::object;
    const Token& first = tokens_[has_key ? next_ - 1 : next_];
    const Token& own = tokens_[next_++];
    document_.nodes.push_back({type,
                               parent,
                               count() + 1,
                               first,
                               {own.start, own.end - own.start},
                               std::exchange(key_, {}),
                               keep(text)});
    return true;
  }

  bool open(JsonType type) {
    if (open_.size() == kMostJsonDepth) {
      document_.fail(tokens_[next_],
                     fmt::format("brackets are nested more than {} deep", kMostJsonDepth),
                     "check that it is the right file");
    }
    add(type, "");
    open_.push_back({count() - 1, {}});
    return true;
  }

  bool close() {
    JsonDocument::Node& node = document_.nodes[open_.back().node];
    node.end = count();
    node.written.size = tokens_[next_++].end - node.written.start;
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const std::vector<Token>& tokens_;
  JsonDocument& document_;
  std::size_t next_ = 0;  // Token.
  std::vector<Open> open_;
  JsonDocument::Slice key_;  // Of the value that comes next.
};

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

JsonValue parse_json(std::string_view text, const JsonSource& source) {
  check_text_size(source.file, text.size(), std::min(source.most_bytes, kMostJsonBytes),
                  source.kind);
  auto document = std::make_shared<JsonDocument>();
  document->source = source;
  Scanner scan(text, *document);
  std::replace(scan.strict.begin(), scan.strict.end(), '\0', '\1');  // Zero would pass for the end.
  document->nodes.reserve(scan.tokens.size());
  document->pool.reserve(text.size());
  Builder builder(text, scan.tokens, *document);
  Json::sax_parse(std::string_view(scan.strict), &builder);
  return {std::move(document), 0};
}

JsonValue read_json(const std::filesystem::path& path, ErrorKind kind, std::uint64_t most_bytes) {
  return parse_json(read_text_file(path, most_bytes, kind), {path_text(path), kind, 1, most_bytes});
}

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

Json JsonValue::json() const {
  if (is(JsonType::text)) {
    return text();
  }
  if (!is(JsonType::list) && !is(JsonType::object)) {
    return Json::parse(content(*document_, index_));
  }
  Json all = is(JsonType::list) ? Json::array() : Json::object();
  for (const JsonValue& child : children()) {
    (all.is_array() ? all.emplace_back() : all[child.key()]) = child.json();
  }
  return all;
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

std::string JsonValue::position() const {
  const Token& at = document_->nodes[index_].first;
  return fmt::format("{}:{}", at.line, at.column);
}

JsonValue::Span JsonValue::span() const {
  const JsonDocument::Node& node = document_->nodes[index_];
  return {node.first.start, node.first.end, node.written.start,
          node.written.start + node.written.size};
}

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
  constexpr std::size_t kUsual = 16;
  std::vector<JsonValue> values;
  values.reserve(std::min<std::size_t>(nodes[index_].end - index_ - 1, kUsual));
  for (std::uint32_t child = index_ + 1; child < nodes[index_].end; child = nodes[child].end) {
    values.emplace_back(document_, child);
  }
  return values;
}

}  // namespace strew
