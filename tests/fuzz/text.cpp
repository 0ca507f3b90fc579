// The text format that $STREW_FUZZ_SAMPLE names, from tests/damage/readers.cpp.

#include <cstdlib>
#include <stdexcept>

#include "damage/readers.hpp"
#include "target.hpp"

namespace strew {

void fuzz(Bytes input) {
  const char* sample = std::getenv("STREW_FUZZ_SAMPLE");
  for (const test::TextReader& reader : test::text_readers()) {
    if (sample != nullptr && reader.sample == sample) {
      reader.read(text_of(input), ".");
      return;
    }
  }
  throw std::invalid_argument("set STREW_FUZZ_SAMPLE to a file name of tests/damage/samples");
}

}  // namespace strew
