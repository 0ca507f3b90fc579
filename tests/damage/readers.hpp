// The text formats that have no sweep of their own, each read and then put to use. The tests here
// and fuzz/text.cpp share them, and start from the files of samples/.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace strew::test {

struct TextReader {
  std::string sample;  ///< Its file in samples/, whose stem is its name.
  /// Returns what it made of `text`, or throws strew::Error. It may write in `folder`.
  std::string (*read)(std::string_view text, const std::filesystem::path& folder);
  bool is_file = true;  ///< Otherwise it is a string inside one, and has no encoding of its own.
  bool has_end = true;  ///< So that a text cut short can be told from a whole one.
};

const std::vector<TextReader>& text_readers();

}  // namespace strew::test
