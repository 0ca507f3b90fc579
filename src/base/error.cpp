#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "base/names.hpp"
#include "strew/error.hpp"

namespace strew {

std::string Message::text() const {
  std::string line = place.empty() ? problem : place + ": " + problem;
  return fix.empty() ? line : line + "; " + fix;
}

Error::Error(ErrorKind kind, std::string place, std::string problem, std::string fix)
    : Error(kind, Message{std::move(place), std::move(problem), std::move(fix)}) {}

Error::Error(ErrorKind kind, Message message)
    : std::runtime_error(message.text()), kind_(kind), message_(std::move(message)) {}

namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Levenshtein distance, by Wagner and Fischer (1974).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lowered;
}

std::string suggest_name(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) {
    return "there is none to choose from, so define it first";
  }
  constexpr std::size_t kLongestCompared = 100;
  name = name.substr(0, kLongestCompared);
  const auto distance = [&](std::string_view other) {
    return edit_distance(name, other.substr(0, kLongestCompared));
  };
  const std::string& nearest = *std::min_element(
      known.begin(), known.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  if (distance(nearest) <= std::max<std::size_t>(2, name.size() / 2)) {
    return "did you mean \"" + nearest + "\"?";
  }
  constexpr std::size_t kMostListed = 40;
  std::string list = "use one of ";
  for (std::size_t i = 0; i < std::min(known.size(), kMostListed); ++i) {
    list += (i == 0 ? "\"" : ", \"") + known[i] + "\"";
  }
  return known.size() > kMostListed ? list + " and others" : list;
}

}  // namespace strew
