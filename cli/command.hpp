// A command as data, and the arguments that it was given. Each file of commands/ registers one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace strew::cli {

/// Exit statuses that are not errors. Errors are thrown as strew::Error.
inline constexpr int kDone = 0;
inline constexpr int kFinding = 1;

enum class Use {
  optional,
  required,
  repeated,  ///< Any number of times, with one value each.
  list       ///< Any number of values after the name.
};

struct Option {
  std::string name;   ///< "--region", "-o,--output", or "RECIPE" for a positional argument.
  std::string value;  ///< What help calls its value, such as "X,Z"; empty for a flag.
  std::string help;
  Use use = Use::optional;
};

/// Values by an option's long name. Every reader throws a usage error that names the option.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> values);

  /// Whether the command has such an option at all.
  [[nodiscard]] bool takes(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] bool has(const std::string& name) const { return !texts(name).empty(); }
  [[nodiscard]] const std::vector<std::string>& texts(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback = "") const;
  [[nodiscard]] std::filesystem::path path(const std::string& name) const;
  /// Finite, in any locale.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// Decimal, from `least` to `most`.
  [[nodiscard]] std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least,
                                                   std::uint64_t most) const;
  /// Between `fewest` and `most` numbers with commas between them; empty if not given.
  [[nodiscard]] std::vector<double> numbers(const std::string& name, std::size_t fewest,
                                            std::size_t most) const;
  /// The value's index in `choices`.
  [[nodiscard]] std::optional<std::size_t> choice(const std::string& name,
                                                  const std::vector<std::string>& choices) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

/// Arguments::numbers for one value of the option `name`.
std::vector<double> parse_numbers(const std::string& name, const std::string& text,
                                  std::size_t fewest, std::size_t most);

/// A path from UTF-8 text.
std::filesystem::path to_path(const std::string& text);

/// A path as UTF-8.
std::string to_text(const std::filesystem::path& path);

/// In lower case, with its dot.
std::string lower_extension(const std::filesystem::path& path);

struct Command {
  std::string name;  ///< "scatter", or "bake wind" for one in a group.
  std::string summary;
  std::vector<Option> options;
  int (*run)(const Arguments&) = nullptr;  ///< Returns the exit status.
};

/// Define one at namespace scope to add a command.
struct Registration {
  explicit Registration(Command command);
};

/// Every command, by name.
const std::map<std::string, Command>& commands();

}  // namespace strew::cli
