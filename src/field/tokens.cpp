#include "field/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/from_chars.hpp"
#include "field/source.hpp"
#include "strew/error.hpp"

namespace strew::field {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || static_cast<unsigned char>(letter) >= 0x80;
}

bool starts_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

}  // namespace

Tokens::Tokens(std::string_view text, std::string place) : text_(text), place_(std::move(place)) {
  take();
}

Token Tokens::take() {
  const Token taken = next_;
  std::tie(next_, end_) = read(end_);
  return taken;
}

bool Tokens::accept(std::string_view wanted) {
  const bool found = next_.is(wanted);
  if (found) {
    take();
  }
  return found;
}

std::pair<Token, std::size_t> Tokens::read(std::size_t offset) const {
  offset = std::min(text_.find_first_not_of(" \t\r\n", offset), text_.size());
  const std::string_view rest = text_.substr(offset);
  Token token{.offset = offset};
  std::size_t length = 0;
  if (rest.empty()) {
    return {token, offset};
  }
  if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
    const auto [end, fault] =
        number_from_chars(rest.data(), rest.data() + rest.size(), token.number);
    if (fault != std::errc{} || token.number > kHuge) {
      refuse(token, "the number is out of range", "keep it from 1e-30 to 1e30");
    }
    token.kind = Token::Kind::number;
    length = end - rest.data();
  } else if (is_in_word(rest[0])) {
    token.kind = Token::Kind::word;
    length = std::find_if_not(rest.begin(), rest.end(), is_in_word) - rest.begin();
  } else if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t close = rest.find(rest[0], 1);
    if (close == std::string_view::npos) {
      refuse(token, "the quote is never closed", "close it after the name");
    }
    return {{Token::Kind::quoted, rest.substr(1, close - 1), offset}, offset + close + 1};
  } else {
    token.kind = Token::Kind::sign;
    const auto pairs = {"<=", ">=", "==", "!=", "&&", "||", "**"};
    const auto starts = [&](const char* pair) { return rest.starts_with(pair); };
    length = std::any_of(pairs.begin(), pairs.end(), starts) ? 2 : 1;
  }
  token.text = rest.substr(0, length);
  return {token, offset + length};
}

std::string Tokens::place_of(const Token& token) const {
  const std::string_view before = text_.substr(0, token.offset);
  return fmt::format("{}: column {}", place_,
                     std::count_if(before.begin(), before.end(), starts_a_character) + 1);
}

void Tokens::refuse(const Token& token, std::string problem, std::string fix) const {
  throw Error(ErrorKind::usage, place_of(token), std::move(problem), std::move(fix));
}

void Tokens::refuse_next(std::string_view wanted, std::string fix) const {
  refuse(next_,
         next_.kind == Token::Kind::end
             ? fmt::format("the expression ends where {} belongs", wanted)
             : fmt::format("\"{}\" stands where {} belongs", next_.text, wanted),
         std::move(fix));
}

}  // namespace strew::field
