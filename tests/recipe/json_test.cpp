// Text as people save it, and JSON in and out.

#include "io/text/json.hpp"

#include <gtest/gtest.h>

#include <clocale>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "support/errors.hpp"

namespace strew {
namespace {

using test::fails_with;

std::string decoded(std::string_view bytes) { return decode_text(bytes_of(bytes), "a.txt"); }

JsonValue parsed(std::string_view text) { return parse_json(text, {"a.json"}); }

testing::AssertionResult refused(std::string_view text,
                                 std::initializer_list<std::string_view> phrases) {
  return fails_with(ErrorKind::input, phrases, [&] { parsed(text); });
}

template <class Unit>
std::string encoded(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
    }
  }
  return bytes;
}

TEST(Text, MarksAndLineEndsMakeNoDifference) {
  EXPECT_EQ(decoded("\xEF\xBB\xBF{é€🌲\r\n}\r\x1A"), "{é€🌲\n}\n");
  EXPECT_EQ(decoded(""), "");
}

TEST(Text, OtherEncodingsAreRefused) {
  const auto says = [](std::string_view bytes, std::string_view place, std::string_view cause) {
    return fails_with(ErrorKind::input, {place, cause, "save it as UTF-8"},
                      [&] { decoded(bytes); });
  };
  for (const bool big_endian : {false, true}) {
    EXPECT_TRUE(says(encoded(std::u16string_view(u"\uFEFF{é}"), big_endian), "a.txt", "UTF-16"));
    EXPECT_TRUE(says(encoded(std::u16string_view(u"{}"), big_endian), "a.txt", "UTF-16"));
    EXPECT_TRUE(says(encoded(std::u32string_view(U"{}"), big_endian), "a.txt", "zero bytes"));
  }
  EXPECT_TRUE(says("{\rfor\xEAt", "a.txt:2", "0xEA"));  // Windows-1252.
  EXPECT_TRUE(says("\x90\x58", "a.txt:1", "0x90"));     // Shift-JIS.
  EXPECT_TRUE(says("é\xC3", "a.txt:1", "0xC3"));        // Cut short.
}

TEST(Text, NumbersAreWholeWordsAndFinite) {
  EXPECT_EQ(parse_number(" +1.5e2\t"), 150);
  for (const char* text : {"", "1,5", "1 m", "nan", "inf", "1e999", "+-1", "0x10"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

TEST(Json, TakesCommentsAndTrailingCommas) {
  const JsonValue json = parsed("// one\n{ \"a\": [1, 2, /* , */ ], \"b\": \"//, ]\", // two\n}");
  EXPECT_EQ(json.at("a").numbers(2, 2), (std::vector<double>{1, 2}));
  EXPECT_EQ(json.at("b").text(), "//, ]");
}

TEST(Json, TakesAByteOrderMarkBelowAComment) {
  const JsonValue json = parsed("// one\n\xEF\xBB\xBF{\"a\": [1, 2.5]}");
  EXPECT_EQ(json.at("a").numbers(2, 2), (std::vector<double>{1, 2.5}));
}

TEST(Json, ErrorsNameTheLineTheColumnAndThePath) {
  const JsonValue json =
      parsed("{\"é\": 1, \"list\": [\n  {},\n  /* é */ {\"size\": \"big\"}, 7]}");
  EXPECT_EQ(json.at("list").place(), "a.json:1:10: list");
  EXPECT_EQ(json.at("list").items()[2].place(), "a.json:3:28: list[2]");
  const JsonValue item = json.at("list").items()[1];
  EXPECT_TRUE(fails_with(ErrorKind::input, {"a.json:3:12: list[1].size", "\"big\"", "a number"},
                         [&] { return item.at("size").number(); }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"did you mean \"sizes\"?"}, [&] {
    item.allow_only({"sizes", "other"});
  }));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"log:41:1", "\"x\" is missing"}, [] {
    return parse_json("{}", {.file = "log", .first_line = 41}).at("x");
  }));
}

TEST(Json, AnyKeyOfALongObjectMayBeTheRepeatedOne) {
  constexpr int kKeys = 40;
  std::string text = "{";
  for (int key = 1; key <= kKeys; ++key) {
    text += "\"k" + std::to_string(key) + "\": {\"k1\": [{\"k40\": 0}], \"inner\": 0},\n";
  }
  EXPECT_EQ(parsed(text + "\"inner\": 0}").members().size(), kKeys + 1);
  for (int key = 1; key <= kKeys; ++key) {
    const std::string line = std::to_string(key);
    EXPECT_TRUE(
        refused(text + "\"k" + line + "\": 0}", {"a.json:41:1", "from line " + line + ";"}));
  }
}

TEST(Json, SyntaxErrorsPointAtTheFault) {
  EXPECT_TRUE(refused("{\"a\": 1,\n \"a\": 2}", {"a.json:2:2", "repeated from line 1"}));
  EXPECT_TRUE(refused("{\"a\": 1\n \"b\": 2}", {"a.json:2:2", "comma"}));
  EXPECT_TRUE(refused("{\"a\": 0,5}", {"a.json:1:9", "decimal comma"}));
  EXPECT_TRUE(refused("{\"a\": [1,\n2", {"a.json:2:2", "opened on line 1"}));
  EXPECT_TRUE(refused("{\"a\": \"b}\n", {"a.json:1:7", "closing quote"}));
  EXPECT_TRUE(refused("{“a”: 1}", {"a.json:1:2", "straight double quotes"}));
  EXPECT_TRUE(refused("```json\n{}\n```", {"a.json:1:1", "code fence"}));
  EXPECT_TRUE(refused("[-Infinity]", {"a.json:1:2", "finite"}));
  EXPECT_TRUE(refused("[12m]", {"a.json:1:2", "no unit"}));
  EXPECT_TRUE(refused("[\n<<<<<<< HEAD\n]", {"a.json:2:1", "merge conflict"}));
  EXPECT_TRUE(refused("[] /* open", {"a.json:1:4", "never ends"}));
  EXPECT_TRUE(refused(" // nothing", {"no JSON"}));
  for (const char* text : {"[,]", "[1,,]", "{\"a\":,}", "[1e999]", "[NaN]", "{} {}", "[1]]", ","}) {
    EXPECT_TRUE(refused(text, {"a.json:1:"})) << text;
  }
}

TEST(Json, LimitsDepthAndSize) {
  EXPECT_NO_THROW(parsed(std::string(64, '[') + std::string(64, ']')));
  EXPECT_TRUE(refused(std::string(100000, '['), {"a.json:1:65", "64 deep"}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"limit of 3"}, [] {
    parse_json("[1, 2]", {.file = "a", .kind = ErrorKind::usage, .most_bytes = 3});
  }));
}

TEST(Json, WholeNumbersAreExact) {
  EXPECT_EQ(parsed("18446744073709551615").whole(), ~std::uint64_t{0});
  EXPECT_EQ(parsed("\"9007199254740993\"").whole(), 9007199254740993U);
  EXPECT_EQ(parsed("-9007199254740993").integer(), -9007199254740993);
  EXPECT_EQ(parsed("1e6").integer(), 1000000);
  for (const char* text : {"1.5", "-1", "1e30", "true", "[]", "\"x\""}) {
    EXPECT_THROW((void)parsed(text).whole(), Error) << text;
  }
}

TEST(Json, WindowsPathsNeedNoEscaping) {
  for (const char* text : {R"("maps\new\user\hill.png")", R"("maps\\new\\user\\hill.png")"}) {
    EXPECT_EQ(parsed(text).file_path(), R"(maps\new\user\hill.png)");
  }
}

TEST(Json, ReadsTheSameWhereTheLocaleHasADecimalComma) {
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) {
    GTEST_SKIP() << "no German locale is installed";
  }
  const double number = parsed("[0.25]").items()[0].number();
  const std::string text = json_text(0.25);
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_EQ(number, 0.25);
  EXPECT_EQ(text, "0.25");
}

TEST(JsonText, AnyBytesAndNumbersMakeValidJson) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string noise(random() % 12, ' ');
    for (char& letter : noise) {
      letter = static_cast<char>(random());
    }
    const double number =
        std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 400) - 200);
    const Json json{{"noise", noise},
                    {"text", "é\"\\\n</script>"},
                    {"list", {number, std::nan(""), Json::object(), true, -3, {1, 0.1}}}};
    const std::string text = json_text(json, static_cast<JsonSpacing>(round % 4));
    const auto back = Json::parse(text);
    EXPECT_EQ(back["text"], json["text"]);
    EXPECT_EQ(back["list"], Json({number, nullptr, Json::object(), true, -3, {1, 0.1}}));
    EXPECT_EQ(text.find('<'), std::string::npos);
    EXPECT_EQ(parsed(text).json(), back);
  }
}

TEST(JsonEdit, ChangesOneValueAndKeepsAllElse) {
  const std::string text =
      "\xEF\xBB\xBF// é\r\n{\"a\": [1, {\"b\": /* x */ \"c\\d\" , }], \"e\": {\"f\": 0}}";
  const auto with = [&](const char* old, const char* now) {
    return std::string(text).replace(text.find(old), std::string_view(old).size(), now);
  };
  EXPECT_EQ(with_json_value(text, {}, {"a", 1U, "b"}, {1, 2}), with(R"("c\d")", "[1, 2]"));
  EXPECT_EQ(with_json_value(text, {}, {"e", 0U}, "g"), with(R"({"f": 0})", R"("g")"));
  EXPECT_EQ(with_json_key(text, {}, {"e", "f"}, "é"), with(R"("f")", R"("é")"));
  EXPECT_THROW(with_json_key(text, {}, {"e"}, "a"), Error);
  EXPECT_THROW(with_json_value(text, {}, {"a", 2U}, 0), Error);
}

TEST(JsonEdit, AddsAKeyInTheStyleOfItsNeighbours) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"{}", R"({"z": 2})"},
           {R"({ "a": 1 })", R"({ "a": 1, "z": 2 })"},
           {R"({"a": 1,})", R"({"a": 1, "z": 2,})"},
           {"{\n  \"a\": 1}", "{\n  \"a\": 1, \"z\": 2}"},
           {"{\n  \"a\": 1 // one, two\n}", "{\n  \"a\": 1, // one, two\n  \"z\": 2\n}"},
           {"{\r\n\t\"a\": [1], // one\r\n}", "{\r\n\t\"a\": [1], // one\r\n\t\"z\": 2,\r\n}"},
           {"{\r \"a\": 1 // one\r}", "{\r \"a\": 1, // one\r \"z\": 2\r}"}}) {
    EXPECT_EQ(with_json_value(before, {}, {"z"}, 2), after);
  }
}

TEST(JsonText, HasFourSpacings) {
  const Json json{{"a", {2.0, json_float(0.1F)}}, {"b", Json::array({{{"c", Json::array()}}})}};
  EXPECT_EQ(json_text(json), R"({"a":[2,0.1],"b":[{"c":[]}]})");
  EXPECT_EQ(json_text(json, JsonSpacing::spaced), R"({"a": [2, 0.1], "b": [{"c": []}]})");
  EXPECT_EQ(json_text(json, JsonSpacing::indented),
            "{\n  \"a\": [2, 0.1],\n  \"b\": [\n    {\n      \"c\": []\n    }\n  ]\n}");
  EXPECT_EQ(json_text(json, JsonSpacing::records),
            "{\n  \"a\": [2, 0.1],\n  \"b\": [\n    {\"c\":[]}\n  ]\n}");
}

}  // namespace
}  // namespace strew
