// Errors and warnings. Every function of the library reports failure by throwing strew::Error.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace strew {

/// Something that a user must hear of: where it is, what is wrong and what to do about it.
struct Message {
  std::string place;    ///< A file, a line or a recipe key: "forest.json:12:5: layers[1].density".
  std::string problem;  ///< One clause, with no full stop.
  std::string fix;      ///< An instruction, with no full stop. Empty when there is nothing to do.

  /// All three parts on one line.
  [[nodiscard]] std::string text() const;
};

using Warnings = std::vector<Message>;

enum class ErrorKind {
  usage,     ///< A bad argument or recipe.
  input,     ///< An input file is missing, damaged or past a limit.
  output,    ///< Output cannot be written.
  cancelled  ///< A progress callback asked to stop.
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, std::string place, std::string problem, std::string fix);
  Error(ErrorKind kind, Message message);

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  [[nodiscard]] const Message& message() const noexcept { return message_; }

 private:
  ErrorKind kind_;
  Message message_;
};

}  // namespace strew
