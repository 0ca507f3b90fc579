// A log's lines take a quick way through the JSON parser, which must not show.

#include <gtest/gtest.h>

#include "io/text/json.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

std::string dump(const JsonValue& json) {
  std::string text = json.place() + " " + std::to_string(static_cast<int>(json.type())) + " ";
  if (json.is(JsonType::object) || json.is(JsonType::list)) {
    for (const JsonValue& child : json.is(JsonType::list) ? json.items() : json.members()) {
      text += "(" + dump(child) + ")";
    }
    return text;
  }
  try {
    json.refuse("");
  } catch (const Error& error) {
    return text + error.message().problem;  // It quotes the value.
  }
}

std::string outcome(const std::string& line) {
  try {
    return dump(parse_json(line, {.file = "log", .first_line = 7}));
  } catch (const Error&) {
    return "refused";
  }
}

TEST(PlainJson, AgreesWithTheFullParser) {
  const std::string line =
      R"({"op":"bäume", "a":[0,-0.5,12,1e-07,[]],"b":{"a":true,"c":false},"d":{}})";
  const std::string letters = "{}[]\",: -+.01eat\\\t";
  Dice dice(1);
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string changed = line;
    for (int changes = i % 3; changes > 0; --changes) {
      const int at = dice.below(static_cast<int>(changed.size()));
      const int removed = dice.below(2);
      const int added = dice.below(2);
      changed.replace(at, removed, added, letters[dice.below(static_cast<int>(letters.size()))]);
    }
    // A line break sends it the long way.
    ASSERT_EQ(outcome(changed), outcome(changed + "\n")) << changed;
    accepted += outcome(changed) != "refused" ? 1 : 0;
  }
  EXPECT_GT(accepted, 1200);
  EXPECT_LT(accepted, 2800);
}

}  // namespace
}  // namespace strew::test
