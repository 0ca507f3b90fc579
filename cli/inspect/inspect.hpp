// The kinds of file that `strew inspect` describes. Each file in this folder registers one.
#pragma once

#include <filesystem>
#include <string>

#include "command.hpp"

namespace strew::cli {

/// Where several kinds accept a file, the first here has it: an instanced GLB is a layout.
enum class FileKind { world, layout, model, recipe, raster };

struct Inspector {
  FileKind kind;
  bool (*accepts)(const std::filesystem::path&) = nullptr;
  /// Prints to stdout: for people, or one JSON object with a "kind" if `arguments` has "--json".
  /// `arguments` also has "--allow-outside-files", and the flags of terrain_options.hpp.
  void (*print)(const std::filesystem::path&, const Arguments& arguments) = nullptr;
};

/// Define one at namespace scope to add a kind of file.
struct InspectorRegistration {
  explicit InspectorRegistration(const Inspector& inspector);
};

}  // namespace strew::cli
