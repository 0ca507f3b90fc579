// The words of an expression, and where each stands.
#pragma once

#include <string>
#include <string_view>

namespace strew::field {

struct Token {
  enum class Kind { end, number, word, quoted, sign };

  Kind kind = Kind::end;
  std::string_view text;  ///< Without its quotes.
  std::size_t offset = 0;
  double number = 0;

  /// Whether it is this sign or bare word.
  [[nodiscard]] bool is(std::string_view wanted) const {
    return kind != Kind::quoted && text == wanted;
  }
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted; }
};

class Tokens {
 public:
  /// The text must outlive it. Messages call it `place`.
  Tokens(std::string_view text, std::string place);

  [[nodiscard]] const Token& next() const { return next_; }
  [[nodiscard]] Token after_next() const { return read(end_).first; }
  Token take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view wanted);

  /// "PLACE: column N", counting characters from 1.
  [[nodiscard]] std::string place_of(const Token& token) const;
  [[noreturn]] void refuse(const Token& token, std::string problem, std::string fix) const;
  /// Says that `wanted` belongs where the next token is.
  [[noreturn]] void refuse_next(std::string_view wanted, std::string fix) const;

 private:
  /// The first token from `offset` on, and where it ends.
  [[nodiscard]] std::pair<Token, std::size_t> read(std::size_t offset) const;

  std::string_view text_;
  std::string place_;
  Token next_;
  std::size_t end_ = 0;
};

}  // namespace strew::field
