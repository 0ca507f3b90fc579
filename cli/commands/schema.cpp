// strew schema: the recipe's keys, for editors or for people.

#include <fmt/core.h>

#include "command.hpp"
#include "strew/io/recipes.hpp"

namespace strew::cli::schema_command {
namespace {

int run(const Arguments& arguments) {
  const bool markdown = arguments.has("--markdown") && !arguments.has("--json");
  fmt::print("{}", markdown ? recipe_reference() : recipe_schema());
  return kDone;
}

const Registration registration({"schema",
                                 "Print the recipe's JSON Schema",
                                 {{"--markdown", "", "Print a reference page instead"},
                                  {"--json", "", "Print JSON (the default)"}},
                                 run});

}  // namespace
}  // namespace strew::cli::schema_command
