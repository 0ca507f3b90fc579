#include "strew/io/overwriting.hpp"

#include <system_error>

#include "io/file/files.hpp"
#include "strew/error.hpp"

namespace strew {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  // The second pass follows links that lay behind a folder which is yet to be made.
  const fs::path one = resolved(resolved(first));
  const fs::path other = resolved(resolved(second));
  return (!one.empty() && one == other) || fs::equivalent(one, other, ignored);
}

void refuse_overwriting(const fs::path& output, const std::vector<fs::path>& inputs) {
  const bool has_buffer = extension_of(output) == ".gltf";
  const fs::path buffer = fs::path(output).replace_extension(".bin");
  for (const fs::path& input : inputs) {
    if (is_same_file(output, input) || (has_buffer && is_same_file(buffer, input))) {
      throw Error(ErrorKind::usage, path_text(output),
                  "writing it would overwrite the input " + path_text(input),
                  "choose another name");
    }
  }
}

}  // namespace strew
