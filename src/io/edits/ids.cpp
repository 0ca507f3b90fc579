#include <fmt/core.h>

#include <algorithm>

#include "io/text/text.hpp"
#include "strew/io/edits.hpp"

namespace strew {

std::vector<ListedId> parse_ids(std::string_view text, const std::string& name) {
  const std::string decoded = decode_text(bytes_of(text));
  std::vector<ListedId> ids;
  std::size_t number = 0;
  for (std::string_view line : split_lines(decoded)) {
    ++number;
    line = trimmed(line);
    const std::size_t tab = std::min(line.find('\t'), line.size());
    const std::string layer(trimmed(line.substr(tab)));
    for (std::size_t start = 0, end = 0; start < tab; start = end + 1) {
      end = std::min(line.find_first_of(" ,", start), tab);
      const std::string_view word = line.substr(start, end - start);
      if (const std::optional<std::uint64_t> id = parse_whole(word)) {
        ids.push_back({*id, layer});
      } else if (!word.empty()) {
        throw Error(ErrorKind::usage, fmt::format("{}:{}", name, number),
                    excerpt(word) + " is not an id", "give ids as `strew select` prints them");
      }
    }
  }
  return ids;
}

}  // namespace strew
