// Text decoding, JSON and recipes. Whatever is accepted must also survive being written and read.

#include <cstdlib>

#include "strew/io.hpp"
#include "target.hpp"

namespace strew {

void fuzz(Bytes input) {
  const std::string written = recipe_json(parse_recipe(text_of(input)));
  try {
    if (recipe_json(parse_recipe(written)) == written) {
      return;
    }
  } catch (const Error&) {
    // It wrote what it cannot read.
  }
  std::abort();
}

}  // namespace strew
