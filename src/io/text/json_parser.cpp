// nlohmann/json parses strict JSON and reports no positions. So a first pass makes the text strict
// and notes where each key and value starts; the parser's events then come in that same order.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/text/json_document.hpp"

namespace strew {

void TextPosition::advance(std::string_view text) {
  for (const char letter : text) {
    if (letter == '\n') {
      ++line;
      column = 1;
    } else if ((static_cast<unsigned char>(letter) & 0xC0U) != 0x80) {
      ++column;
    }
  }
}

std::string TextPosition::text() const { return fmt::format("{}:{}", line, column); }

namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30U;  // Offsets then fit 32 bits.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

[[noreturn]] void fail_at(const JsonSource& source, TextPosition position, std::string problem,
                          std::string fix) {
  throw Error(source.kind, source.file + ":" + position.text(), std::move(problem), std::move(fix));
}

struct StrictJson {
  std::string text;
  std::vector<TextPosition> tokens;  // All but commas and colons, then one for the end.
};

// Whether `text`, which follows a backslash, makes an escape of it.
bool is_escape(std::string_view text) {
  if (text.starts_with('u')) {
    return text.size() > 4 &&
           text.substr(1, 4).find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  }
  return text.find_first_of("\"\\/bfnrt") == 0;
}

class Tidier {
 public:
  Tidier(std::string_view text, const JsonSource& source)
      : rest_(text), source_(source), position_{source.first_line, 1} {}

  StrictJson run() && {
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      const char letter = rest_.front();
      if (letter == ',' || letter == ':') {
        copy_separator();
        continue;
      }
      strict_.tokens.push_back(position_);
      after_value_ = letter != '[' && letter != '{';
      if (letter == '"') {
        copy_string();
      } else if (rest_.substr(0, 1).find_first_of("[]{}") == 0) {
        strict_.text += take(1);
      } else {
        copy_word();
      }
    }
    if (strict_.tokens.empty()) {
      fail_at(source_, position_, "there is no JSON here", "check that it is the right file");
    }
    strict_.tokens.push_back(position_);
    return std::move(strict_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    position_.advance(taken);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() {
    while (true) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with(kNoBreakSpace)) {  // Text copied from a web page has these.
        take(kNoBreakSpace.size());
      } else if (rest_.starts_with("//")) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        const std::size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) {
          fail_at(source_, position_, "this comment never ends", "close it with */");
        }
        take(end + 2);
      } else {
        return;
      }
    }
  }

  void copy_separator() {
    const std::string_view separator = take(1);
    skip_blanks();
    const bool trailing =
        separator == "," && after_value_ && (rest_.starts_with(']') || rest_.starts_with('}'));
    strict_.text += trailing ? " " : separator;
    after_value_ = false;
  }

  // A backslash that starts no escape stands for itself, as in a pasted Windows path.
  void copy_string() {
    const TextPosition start = position_;
    strict_.text += take(1);
    while (true) {
      strict_.text += take(rest_.find_first_of("\"\\\n\t"));
      if (rest_.empty() || rest_.front() == '\n') {
        fail_at(source_, start, "this text has no closing quote", "end it with \" on its line");
      }
      const char letter = take(1).front();
      if (letter == '"') {
        strict_.text += letter;
        return;
      }
      strict_.text += '\\';
      strict_.text += letter == '\t' ? "t" : is_escape(rest_) ? take(1) : "\\";
    }
  }

  void copy_word() {
    const TextPosition start = position_;
    const std::string_view word = take(rest_.find_first_of(" \t\r\n,:[]{}\"/\xC2", 1));
    if (word.starts_with("<<<<<<<") || word.starts_with("=======") || word.starts_with(">>>>>>>")) {
      fail_at(source_, start, "a merge conflict is still marked here", "resolve it");
    }
    if (word != "true" && word != "false" && word != "null") {
      check_number(word, start);
    }
    strict_.text += word;
    strict_.text += ' ';
  }

  void check_number(std::string_view word, TextPosition start) const {
    if (word.substr(0, 1).find_first_of("+-.0123456789") != 0) {
      fail_at(
          source_, start, "cannot read " + excerpt(word),
          "put keys and text in straight double quotes, and write true and false in lower case");
    }
    if (!nlohmann::json::accept(word) || word.find('\0') != std::string_view::npos) {
      fail_at(source_, start, "cannot read the number " + excerpt(word),
              "write it like 0.5, -12 or 1e6, with no unit");
    }
  }

  std::string_view rest_;
  const JsonSource& source_;
  TextPosition position_;
  StrictJson strict_;
  bool after_value_ = false;
};

// Receives nlohmann/json's events.
class Builder {
 public:
  Builder(const StrictJson& strict, JsonDocument& document)
      : tokens_(strict.tokens), document_(document) {}

  bool null() { return add(JsonType::null, "null"); }
  bool boolean(bool value) { return add(JsonType::boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(JsonType::number, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(JsonType::number, std::to_string(value)); }
  bool number_float(double /*value*/, std::string text) {
    std::replace(text.begin(), text.end(), ',', '.');  // It comes with the locale's point.
    return add(JsonType::number, text);
  }
  bool string(const std::string& text) { return add(JsonType::text, text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(JsonType::object); }
  bool end_object() { return close(); }
  bool start_array(std::size_t /*size*/) { return open(JsonType::list); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    key_ = keep(name);
    key_position_ = tokens_[next_token_++];
    const auto [first, fresh] = open_.back().keys.emplace(name, *key_position_);
    if (!fresh) {
      fail_at(document_.source, *key_position_,
              fmt::format("the key {} is repeated from line {}", excerpt(name), first->second.line),
              "keep one of the two");
    }
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    const TextPosition position = tokens_[next_token_];
    if (next_token_ + 1 == tokens_.size() && !open_.empty()) {
      fail_at(document_.source, position,
              fmt::format("the text ends inside the bracket opened on line {}",
                          document_.nodes[open_.back().node].position.line),
              "close it, or restore the file if it was cut short");
    }
    std::string_view reason = error.what();
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash == std::string_view::npos ? 0 : dash + 3);
    fail_at(document_.source, position,
            "not valid JSON: " + valid_utf8(reason.substr(0, reason.find(';'))),
            "look just before here for a missing or extra comma, colon or bracket, or for a "
            "decimal comma");
  }

 private:
  struct Open {
    std::uint32_t node;
    std::map<std::string, TextPosition> keys;
  };

  JsonDocument::Slice keep(std::string_view text) {
    const auto start = static_cast<std::uint32_t>(document_.pool.size());
    document_.pool += text;
    return {start, static_cast<std::uint32_t>(text.size())};
  }

  [[nodiscard]] std::uint32_t count() const {
    return static_cast<std::uint32_t>(document_.nodes.size());
  }

  bool add(JsonType type, std::string_view text) {
    const TextPosition own = tokens_[next_token_++];
    document_.nodes.push_back({.type = type,
                               .parent = open_.empty() ? 0 : open_.back().node,
                               .end = count() + 1,
                               .position = std::exchange(key_position_, {}).value_or(own),
                               .key = std::exchange(key_, {}),
                               .text = keep(text)});
    return true;
  }

  bool open(JsonType type) {
    if (open_.size() == kMostJsonDepth) {
      fail_at(document_.source, tokens_[next_token_],
              fmt::format("brackets are nested more than {} deep", kMostJsonDepth),
              "check that it is the right file");
    }
    add(type, "");
    open_.push_back({count() - 1, {}});
    return true;
  }

  bool close() {
    ++next_token_;
    document_.nodes[open_.back().node].end = count();
    open_.pop_back();
    return true;
  }

  const std::vector<TextPosition>& tokens_;
  JsonDocument& document_;
  std::size_t next_token_ = 0;
  std::vector<Open> open_;
  JsonDocument::Slice key_;  // Of the value that comes next.
  std::optional<TextPosition> key_position_;
};

}  // namespace

JsonValue parse_json(std::string_view text, const JsonSource& source) {
  check_text_size(source.file, text.size(), std::min(source.most_bytes, kMostBytes), source.kind);
  auto document = std::make_shared<JsonDocument>();
  document->source = source;
  if (!read_plain_json(text, *document)) {
    const StrictJson strict = Tidier(text, source).run();
    Builder builder(strict, *document);
    nlohmann::json::sax_parse(std::string_view(strict.text), &builder);
  }
  return {std::move(document), 0};
}

JsonValue read_json(const std::filesystem::path& path, ErrorKind kind, std::uint64_t most_bytes) {
  const FileBytes file = read_file(path);
  check_text_size(path_text(path), file.bytes.size(), most_bytes, kind);
  return parse_json(decode_text(file.bytes), {path_text(path), kind, 1, kMostBytes});
}

}  // namespace strew
