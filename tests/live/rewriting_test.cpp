// Changes to a recipe's text keep all that they do not change.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "io/recipe/edits/rewrite.hpp"

namespace strew {
namespace {

std::string with_a(const std::string& text, const char* value) {
  return with_json_changed(text, {}, {"a"}, Json::parse(value));
}

TEST(Rewriting, TouchesOnlyThePointsThatChange) {
  const std::string road =
      "{\"a\": [\n  [0.0, 1e1], // Gate, west.\n  [5, 5], /* Ford */\n  [9, 9] // End.\n]}";
  const auto with = [&](const char* old, const char* now) {
    return std::string(road).replace(road.find(old), std::string_view(old).size(), now);
  };
  EXPECT_EQ(with_a(road, "[[0, 10], [5, 5], [9, 9]]"), road);
  EXPECT_EQ(with_a(road, "[[0, 10], [5, 6.5], [9, 9]]"), with("5]", "6.5]"));
  EXPECT_EQ(with_a(road, "[[0, 10], [2, 2], [5, 5], [9, 9]]"), with("[5", "[2, 2],\n  [5"));
  EXPECT_EQ(with_a(road, "[[0, 10], [5, 5], [9, 9], [1, 2]]"),
            with("] // End.", "], // End.\n  [1, 2]"));
  EXPECT_EQ(with_a(road, "[[0, 10], [9, 9]]"), with("[5, 5], ", ""));
}

TEST(Rewriting, TakesAKeyAwayWithItsCommaAndItsLine) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {R"({"a": 1})", "{}"},
           {R"({ "a": 1, "b": 2 })", R"({ "b": 2 })"},
           {R"({ "b": 2, "a": 1 })", R"({ "b": 2 })"},
           {R"({"b": 2, "a": 1, "c": 3})", R"({"b": 2, "c": 3})"},
           {"{\r\n \"b\": 2, // x, y\r\n \"a\": 1\r\n}", "{\r\n \"b\": 2 // x, y\r\n}"},
           {"{\n \"a\": [\n 1],\n \"b\": 2,\n}", "{\n \"b\": 2,\n}"}}) {
    EXPECT_EQ(with_a(before, "null"), after);
  }
}

TEST(Rewriting, GivesARecipeItsFirstShapes) {
  RecipeKeys keys("{\n  \"layers\": {\"name\": \"a\"}\n}\n", "r.json");
  keys.set({{"shapes", "x"}, {{"box", {0, 0, 1, 1}}}});
  keys.set({{"shapes", "\"y\""}, {{"box", {0, 0, 2, 2}}}});
  keys.set({{"layers", "a", "exclude"}, Json::array({"x"})});
  EXPECT_EQ(keys.text(), R"({
  "layers": {"name": "a", "exclude": ["x"]},
  "shapes": {
    "x": {"box": [0, 0, 1, 1]},
    "\"y\"": {"box": [0, 0, 2, 2]}
  }
}
)");
}

// nlohmann's parser is the judge: it takes comments, but no comma too many or too few.
TEST(Rewriting, AnyListBecomesAnyOtherAndKeepsEveryComment) {
  std::mt19937 random(3);
  const auto numbers = [&] {
    Json list = Json::array();
    for (auto count = random() % 6; count > 0; --count) {
      list.push_back(random() % 4);
    }
    return list;
  };
  for (int turn = 0; turn < 2000; ++turn) {
    std::vector<std::string> comments;
    const auto gap = [&]() -> std::string {
      const auto kind = random() % 7;
      if (kind > 1) {
        return std::array{"", " ", " ", "\n  ", "\r\n\t"}[kind - 2];
      }
      comments.push_back(kind == 0 ? fmt::format("/* {}, ] */", comments.size())
                                   : fmt::format("// {}, ]\n", comments.size()));
      return comments.back();
    };
    std::string text = "{\"a\": [";
    const Json old = numbers();
    for (std::size_t i = 0; i < old.size(); ++i) {
      text += i > 0 ? "," : "";
      text += gap() + old[i].dump();
      text += gap();
    }
    text += "]}";
    const Json wanted = numbers();
    const std::string changed = with_json_changed(text, {}, {"a"}, wanted);
    ASSERT_EQ(Json::parse(changed, nullptr, false, true), Json({{"a", wanted}})) << text << changed;
    for (const std::string& comment : comments) {
      ASSERT_NE(changed.find(trimmed(comment)), std::string::npos) << text << changed;
    }
  }
}

}  // namespace
}  // namespace strew
