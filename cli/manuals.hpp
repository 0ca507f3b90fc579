// What the program prints about its own commands.
#pragma once

#include <string>
#include <vector>

#include "strew/commands.hpp"

namespace strew::cli {

using command::Command;
using command::Option;

/// "-o,--output", or else the option's flag.
inline std::string flags_of(const Option& option) {
  return option.flag == "--output" ? "-o,--output" : option.flag;
}

/// `shell` is "bash", "zsh" or "fish".
std::string completions(const std::vector<Command>& commands, const std::string& shell);

std::string man_page(const std::vector<Command>& commands);

/// docs/commands.md.
std::string reference_page(const std::vector<Command>& commands);

}  // namespace strew::cli
