// A lock is one line of the log, and may hold millions of records.
#pragma once

#include <optional>
#include <string_view>

#include "io/text/json.hpp"
#include "strew/editor.hpp"

namespace strew {

/// A shorter line is not worth read_long_lock, and is always read whole.
inline constexpr std::size_t kLongLine = std::size_t{1} << 20U;

/// Says where the records of long locks are wanted, and learns of those that were left out.
struct RecordFilter {
  Region area;
  bool left_out = false;
  double largest_scale = 0;  ///< No factor of one that was left out is above it.
};

/// What read_edit gives for a lock that is still as Strew wrote it, without a tree of its
/// JSON. Nothing for any other line, damaged or not. With a filter, it passes over the records
/// outside its area that stand where their pattern put them, but for the first of each asset.
std::optional<Edit> read_long_lock(std::string_view line, const JsonSource& source,
                                   RecordFilter* filter);

}  // namespace strew
