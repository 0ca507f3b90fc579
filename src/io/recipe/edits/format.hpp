// What the reader and the writer of edit logs share.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "io/text/json.hpp"
#include "strew/editor.hpp"

namespace strew {

inline constexpr int kEditLogVersion = 2;  ///< The newest that this library reads.
inline constexpr std::uint64_t kMostLogBytes = std::uint64_t{1} << 30U;

/// Whether a line of decoded text is neither blank nor a comment.
bool holds_edit(std::string_view line);

/// Throws an input error if the recipe names its log, which is at `path`, and it is not there.
void require_named_log(const Recipe& recipe, const std::filesystem::path& path);

/// The log, whether or not it exists, and once it is loaded the files that it names.
std::vector<std::filesystem::path> edit_files(const Recipe& recipe,
                                              const std::filesystem::path& folder);

/// Loads the weights of the stamp that stands at `place`. It may throw.
using StampLoader = std::function<void(Mask& stamp, const std::string& place)>;

Edit read_edit(const JsonValue& json, const StampLoader& load_stamp);

}  // namespace strew
