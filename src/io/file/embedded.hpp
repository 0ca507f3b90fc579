// Files that cmake/Embed.cmake builds into the library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace strew {

struct EmbeddedFile {
  std::string_view name;
  std::vector<std::string_view> pieces;
};

inline std::string joined(const EmbeddedFile& file) {
  std::string text;
  for (const std::string_view piece : file.pieces) {
    text += piece;
  }
  return text;
}

/// The recipes that `strew demo` writes, and the files that they name, from examples/.
std::vector<EmbeddedFile> example_files();

namespace viewer {

/// The viewer's page and the shader includes, named from bindings/.
std::vector<EmbeddedFile> page_files();

/// Named from the package's root. Empty in a build that did not have three.js.
std::vector<EmbeddedFile> three_files();

}  // namespace viewer
}  // namespace strew
