// Text files that the build puts into the library; see cmake/io/viewer.cmake.
#pragma once

#include <string_view>
#include <vector>

namespace strew::viewer {

struct EmbeddedFile {
  std::string_view name;
  std::vector<const char*> pieces;
};

/// The viewer's page and the shader includes, named from bindings/.
std::vector<EmbeddedFile> page_files();

/// Named from the package's root. Empty in a build that did not have three.js.
std::vector<EmbeddedFile> three_files();

}  // namespace strew::viewer
