// Each text format cut short, changed at random, and saved as other programs save text.

#include <gtest/gtest.h>

#include <optional>
#include <regex>

#include "damage/readers.hpp"
#include "support/paths.hpp"
#include "support/worlds.hpp"

namespace strew::test {

std::ostream& operator<<(std::ostream& out, const TextReader& reader) {
  return out << reader.sample.substr(0, reader.sample.find('.'));
}

namespace {

class Sweep : public testing::TestWithParam<TextReader> {
 protected:
  // Nothing if it is refused, which must be with a place and a reason.
  [[nodiscard]] std::optional<std::string> read(const std::string& text) const {
    try {
      return GetParam().read(text, folder_.path());
    } catch (const Error& error) {
      EXPECT_TRUE(error.kind() == ErrorKind::usage || error.kind() == ErrorKind::input);
      EXPECT_FALSE(error.message().place.empty() || error.message().problem.empty())
          << error.what();
      return std::nullopt;
    }
  }

  TempFolder folder_;
  const std::string whole_ =
      read_text(source_folder() / "tests/damage/samples" / GetParam().sample);
  const std::string right_ = GetParam().read(whole_, folder_.path());
};

TEST_P(Sweep, NoTruncationPassesForTheWhole) {
  const std::size_t last = whole_.find_last_not_of('\n');
  for (std::size_t size = 0; size <= last; size += 1 + size / 200) {
    const std::optional<std::string> made = read(whole_.substr(0, size));
    EXPECT_TRUE(GetParam().has_end ? !made : made != right_) << size;
  }
}

TEST_P(Sweep, ChangedBytesAreReadOrRefused) {
  constexpr int kRounds = 400;
  constexpr std::string_view kTelling = "\"\\,:{}[]()-.e019 \n\xFF";
  Dice dice(1);
  int refused = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::string text = whole_;
    const std::size_t at = dice.below(static_cast<int>(text.size()));
    const char letter = dice.chance(0.7) ? kTelling[dice.below(kTelling.size())]
                                         : static_cast<char>(dice.below(256));
    text.replace(at, dice.below(3), dice.below(3), letter);
    SCOPED_TRACE(text);
    refused += read(text) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kRounds);
}

TEST_P(Sweep, AnyValueForAnyNumberIsReadOrRefused) {
  const std::vector<std::string> values{"0",     "-1",   "1e-320", "4e9", "-1e18", "1e39",
                                        "1e308", "null", "[]",     "{}",  "\"x\""};
  const std::regex number("[0-9][0-9.]*");
  std::size_t turn = 0;
  int refused = 0;
  for (std::sregex_iterator found(whole_.begin(), whole_.end(), number), end; found != end;
       ++found) {
    for (int i = 0; i < 4; ++i) {
      const std::string text = std::string(whole_).replace(found->position(), found->length(),
                                                           values[turn++ % values.size()]);
      SCOPED_TRACE(text);
      refused += read(text) ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_P(Sweep, ReadsTheSameHoweverItWasSaved) {
  const auto with_line_ends = [&](const char* end) {
    return std::regex_replace(whole_, std::regex("\n"), end);
  };
  std::vector<std::string> forms{with_line_ends("\r\n"), with_line_ends("\r"),
                                 with_line_ends("  \n\n"), whole_.substr(0, whole_.size() - 1)};
  if (GetParam().is_file) {
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char letter : with_line_ends("\r\n")) {
      little += {letter, '\0'};
      big += {'\0', letter};
    }
    forms.push_back("\xEF\xBB\xBF" + whole_);
    EXPECT_FALSE(read(little) || read(big));
  }
  for (const std::string& form : forms) {
    EXPECT_EQ(read(form), right_) << &form - forms.data();
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Sweep, testing::ValuesIn(text_readers()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace strew::test
