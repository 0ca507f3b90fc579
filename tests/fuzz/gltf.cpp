// glTF and GLB, as models and as layouts.

#include "strew/io.hpp"
#include "target.hpp"

namespace strew {

void fuzz(Bytes input) {
  const std::filesystem::path path = as_file("input.glb", input);
  Warnings warnings;
  if (holds_layout(path)) {
    read_layout(path, warnings);
  }
  load_model(path, {}, warnings);
}

}  // namespace strew
