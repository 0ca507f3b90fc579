// The words of the text formats, which white space parts.
#pragma once

#include <algorithm>
#include <string_view>

namespace strew::raster {

class Words {
 public:
  /// From `comment`, if it is not 0, the rest of a line is skipped.
  explicit Words(std::string_view text, char comment = 0) : text_(text), comment_(comment) {}

  /// Empty at the end.
  std::string_view next() {
    while (at_ < text_.size() && parts_words(text_[at_])) {
      at_ =
          is_space(text_[at_]) ? at_ + 1 : std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
    const std::size_t start = at_;
    while (at_ < text_.size() && !parts_words(text_[at_])) {
      ++at_;
    }
    return text_.substr(start, at_ - start);
  }

  /// All that follows the last word.
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  /// Of the last word, from 1.
  [[nodiscard]] std::size_t line() const {
    return 1 + std::count(text_.begin(), text_.begin() + at_, '\n');
  }

 private:
  // Control characters count, such as the one with which old programs end a file.
  static bool is_space(char letter) { return letter > 0 && letter <= ' '; }
  [[nodiscard]] bool parts_words(char letter) const {
    return is_space(letter) || (letter == comment_ && letter != 0);
  }

  std::string_view text_;
  char comment_;
  std::size_t at_ = 0;
};

}  // namespace strew::raster
