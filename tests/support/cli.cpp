#include "support/cli.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "support/paths.hpp"

namespace strew::test {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return word + "'";
}

}  // namespace

CliResult run_cli(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                  const std::string& prelude) {
  const TempFolder streams;
  std::string line = "cd " + shell_word(folder) + " && { " + prelude + " " + shell_word(cli_path());
  for (const std::string& argument : arguments) {
    line += " " + shell_word(argument);
  }
  line += "; } </dev/null >" + shell_word(streams / "out") + " 2>" + shell_word(streams / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_text(streams / "out"), read_text(streams / "err")};
}

}  // namespace strew::test
