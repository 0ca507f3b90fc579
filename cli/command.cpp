#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/from_chars.hpp"
#include "strew/error.hpp"

namespace strew::cli {
namespace {

std::map<std::string, Command>& registry() {
  static std::map<std::string, Command> all;
  return all;
}

[[noreturn]] void refuse(const std::string& name, const std::string& text,
                         const std::string& wanted) {
  throw Error(ErrorKind::usage, name, fmt::format("cannot use \"{}\"", text), "give " + wanted);
}

template <class Number>
std::optional<Number> parse(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  Number value{};
  const auto [end, failure] = number_from_chars(text.data(), text.data() + text.size(), value);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

}  // namespace

std::vector<double> parse_numbers(const std::string& name, const std::string& text,
                                  std::size_t fewest, std::size_t most) {
  const std::string how_many =
      fewest == most ? std::to_string(most) : fmt::format("{} to {}", fewest, most);
  const std::string wanted =
      most == 1 ? "a number, such as 2.5" : how_many + " numbers with commas between them";
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t comma = std::min(text.find(',', start), text.size());
    const auto number = parse<double>(std::string_view(text).substr(start, comma - start));
    if (!number || !std::isfinite(*number)) {
      refuse(name, text, wanted);
    }
    numbers.push_back(*number);
    start = comma + 1;
  }
  if (numbers.size() < fewest || numbers.size() > most) {
    refuse(name, text, wanted);
  }
  return numbers;
}

std::filesystem::path to_path(const std::string& text) {
  return std::u8string(text.begin(), text.end());
}

std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

std::string lower_extension(const std::filesystem::path& path) {
  std::string extension = to_text(path.extension());
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return extension;
}

Arguments::Arguments(std::map<std::string, std::vector<std::string>> values)
    : values_(std::move(values)) {}

const std::vector<std::string>& Arguments::texts(const std::string& name) const {
  return values_.at(name);
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? texts(name).back() : fallback;
}

std::filesystem::path Arguments::path(const std::string& name) const { return to_path(text(name)); }

std::optional<double> Arguments::number(const std::string& name) const {
  return has(name) ? std::optional(numbers(name, 1, 1)[0]) : std::nullopt;
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least,
                                              std::uint64_t most) const {
  const auto value = parse<std::uint64_t>(text(name));
  if (has(name) && (!value || *value < least || *value > most)) {
    refuse(name, text(name), fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

std::vector<double> Arguments::numbers(const std::string& name, std::size_t fewest,
                                       std::size_t most) const {
  return has(name) ? parse_numbers(name, text(name), fewest, most) : std::vector<double>{};
}

std::optional<std::size_t> Arguments::choice(const std::string& name,
                                             const std::vector<std::string>& choices) const {
  if (!has(name)) {
    return std::nullopt;
  }
  const auto found = std::find(choices.begin(), choices.end(), text(name));
  if (found == choices.end()) {
    refuse(name, text(name), fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

Registration::Registration(Command command) {
  const std::string name = command.name;
  registry().emplace(name, std::move(command));
}

const std::map<std::string, Command>& commands() { return registry(); }

}  // namespace strew::cli
