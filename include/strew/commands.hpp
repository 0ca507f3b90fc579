// Every command of the `strew` program, with its options described. The command line, the C API,
// Python, the schema and the manual are all made from this list. See docs/commands.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "strew/io.hpp"
#include "strew/scatter.hpp"

namespace strew::command {

struct Option {
  enum class Type { flag, whole, number, numbers, text, file, folder };
  /// One alternative for each Type. Files and folders are text, in UTF-8.
  using Value = std::variant<bool, std::uint64_t, double, std::vector<double>, std::string>;

  std::string name;         ///< In JSON and Python: "max_bones".
  std::string flag;         ///< On a command line: "--max-bones", or "RECIPE" if it is positional.
  std::string placeholder;  ///< What help calls its value, such as "X,Z". Empty for a flag.
  std::string help;         ///< With its default.
  Type type = Type::flag;
  std::vector<std::string> choices;  ///< The only values that it takes; empty for any.
  std::string separators;            ///< What may part several numbers, or values, in one word.
  bool required = false;
  bool repeated = false;  ///< It takes any number of values.
  bool list = false;      ///< On a command line, they may all follow one flag.
  /// Gives the command one value. Throws a usage error if it is outside the option's limits.
  std::function<void(const Value&)> set;

  [[nodiscard]] bool positional() const { return !flag.starts_with('-'); }
};

enum class Severity {
  note,
  warning,
  error  ///< One that the command outlives, such as a bad model in a folder of them.
};

// HTTP, for `view`. The command decides who is answered; the host only carries the bytes.

struct Request {
  std::string method, path;
  std::map<std::string, std::string> query;    ///< Decoded.
  std::map<std::string, std::string> headers;  ///< By their names in lower case.
  std::string body;
};

struct Response {
  int status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
};

/// Many threads may call it at once, and some calls wait. It does not throw.
using Answer = std::function<Response(const Request&)>;

struct Server {
  int port = 0;
  std::shared_ptr<void> running;  ///< Letting it go stops the server, once every call has returned.
};

/// Listens on 127.0.0.1 alone. Port 0 takes any free one. Throws if the port cannot be had.
using Serve = std::function<Server(int port, Answer answer)>;

/// What the program that runs a command gives it.
struct Host {
  std::function<void(std::string_view)> print;  ///< Takes the report, in one piece or many.
  std::function<void(Severity, const Message&)> tell;
  bool json = false;  ///< The report is JSON, and not text for people.
  Control control;
  std::optional<Scene> scene;                      ///< Takes the place of the option "recipe".
  std::vector<std::filesystem::path> scene_files;  ///< Which no output may replace.
  /// Does the same for the commands that make one edit. It runs the function on the host's own
  /// editor, and saving the edit is left to the host.
  std::function<Changes(const std::function<Changes(Editor&)>&)> edit;

  // A host that lacks one of these is refused the options that need it.
  std::function<std::string()> read_input;  ///< What the file "-" holds.
  std::function<bool()> idle;               ///< Waits a moment. False once it is interrupted.
  Serve serve;
};

enum class Outcome {
  done,
  finding  ///< A check failed, or a diff found changes.
};

struct Command {
  std::string name;  ///< "scatter", or "bake wind" for one in a group.
  std::string summary;
  std::vector<Option> options;
  /// Call it once, after the options are set. Messages name options by their flags.
  std::function<Outcome(const Host&)> run;
};

/// In order of name, each with its options at their defaults.
std::vector<Command> all();

/// Throws a usage error if there is none of that name.
Command find(std::string_view name);

/// Sets options from a JSON object, such as {"at": [10, 20], "layer": ["trees"]}.
void set_options(const Command& command, std::string_view json);

/// A JSON Schema, with a definition of that object for each command.
std::string schema();

// For a host that is a terminal.

/// Text from a user's file, with the characters that would command a terminal made harmless.
std::string printable(std::string_view text);

/// The fix for a misspelt word: the nearest of `known`, or else all of them.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

/// Makes a file size limit a write error like any other, for the whole process. Returns whether
/// stderr is a terminal that takes ANSI escapes.
bool prepare_terminal();

}  // namespace strew::command
