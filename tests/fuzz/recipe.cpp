// Text decoding, JSON and recipes. Whatever is accepted must also survive being written and read,
// and having a value changed in its own text.

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "io/text/json.hpp"
#include "strew/io.hpp"
#include "target.hpp"

namespace strew {
namespace {

// Ends the program if `holds` refuses what Strew itself wrote.
void require(const auto& holds) {
  try {
    if (holds()) {
      return;
    }
  } catch (const Error&) {
    // It wrote what it cannot read.
  }
  std::abort();
}

void change_in_place(std::string_view text) {
  const Json value = Json::parse(R"({"circle": [2, 3], "smooth": true})");
  const std::string changed = with_json_changed(text, {"input"}, {"shapes", "camp"}, value);
  require([&] {
    const Json found = parse_json(changed, {"input"}).at("shapes").at("camp").json();
    return nlohmann::json(found) == nlohmann::json(value);
  });
}

}  // namespace

void fuzz(Bytes input) {
  const Recipe recipe = parse_recipe(text_of(input));
  const std::string written = recipe_json(recipe);
  require([&] { return recipe_json(parse_recipe(written)) == written; });
  change_in_place(text_of(input));
}

}  // namespace strew
