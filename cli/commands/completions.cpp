// strew completions: a script that completes commands, options and values in a shell.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace strew::cli::completions_command {
namespace {

enum class Offer { nothing, files, folders, words };

// An option's placeholder tells: "8|16" lists its words, and "FILE.json" is a path.
Offer offer_of(const Option& option) {
  const std::string& value = option.value;
  const auto holds = [&](const char* word) { return value.find(word) != std::string::npos; };
  if (value == "DIR" || value == "FOLDER") {
    return Offer::folders;
  }
  if (value == "OUT" || value == "RECIPE" || holds("FILE") || holds("PATH") || holds("IMAGE") ||
      holds(".png")) {
    return Offer::files;
  }
  return holds("|") ? Offer::words : Offer::nothing;
}

std::string replaced(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

std::string words_of(const Option& option) { return replaced(option.value, '|', ' '); }

bool is_positional(const Option& option) { return option.name.front() != '-'; }

// "-o" and "--output", or a long name alone.
std::vector<std::string> names_of(const Option& option) {
  const std::size_t comma = option.name.find(',');
  if (comma == std::string::npos) {
    return {option.name};
  }
  return {option.name.substr(0, comma), option.name.substr(comma + 1)};
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : text) {
    safe.append(special.find(letter) != std::string_view::npos ? 1 : 0, '\\').push_back(letter);
  }
  return safe;
}

// One word for bash, zsh or fish. Only fish reads a backslash between single quotes.
std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' || letter == '\\' ? fmt::format("'\\{}'", letter) : std::string{letter};
  }
  return word + "'";
}

/// What may follow some words: "" is the program itself, and "bake" a group.
struct Level {
  std::map<std::string, std::string> summaries;  ///< By the next word.
  std::vector<Option> options{{"-h,--help", "", "Show this command's options"}};
};

std::map<std::string, Level> levels() {
  std::map<std::string, Level> all;
  all[""].options.push_back({"--version", "", "Show the version and SIMD target"});
  for (const auto& [name, command] : commands()) {
    const std::size_t space = name.find(' ');
    const std::string group = space == std::string::npos ? "" : name.substr(0, space);
    all[group].summaries[name.substr(space + 1)] = command.summary;
    if (!group.empty()) {
      all[""].summaries.try_emplace(group, "One of:").first->second += name.substr(space);
    }
    std::vector<Option>& options = all[name].options;
    options.insert(options.end(), command.options.begin(), command.options.end());
  }
  return all;
}

// Sets $command to the words before the cursor that name one. Bash and zsh both read this.
std::string find_command(std::string_view word, std::string_view before_cursor) {
  std::string groups;
  for (const auto& [name, level] : levels()) {
    groups += level.summaries.empty() ? "" : (groups.empty() ? "" : "|") + shell_word(name);
  }
  return fmt::format(R"(  local command='' depth=1
  while (({1})); do
    case $command in
      {2}) command="${{command:+$command }}{0}" ;;
      *) break ;;
    esac
    depth=$((depth + 1))
  done
)",
                     word, before_cursor, groups);
}

std::string bash_offer(const Option& option) {
  const std::array<std::string, 4> offers{"offer=''", "offer=/default", "offer=/dirnames",
                                          "offer=" + shell_word(words_of(option))};
  return offers[static_cast<std::size_t>(offer_of(option))];
}

std::string bash_script() {
  std::string script = R"(# Completes strew in bash.
_strew() {
  local word=$2 previous=$3 offer='' options=''
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
)" + find_command("${COMP_WORDS[depth]}", "depth < COMP_CWORD") +
                       "  case $command in\n";
  for (const auto& [name, level] : levels()) {
    std::vector<std::string> names;
    std::string next_words;
    for (const auto& [word, summary] : level.summaries) {
      next_words += word + " ";
    }
    std::string otherwise = "offer=" + shell_word(next_words);
    script += fmt::format("    {})\n      case $previous in\n", shell_word(name));
    for (const Option& option : level.options) {
      if (is_positional(option)) {
        otherwise = bash_offer(option);
        continue;
      }
      names.push_back(replaced(option.name, ',', ' '));
      if (!option.value.empty()) {
        script +=
            fmt::format("        {}) {} ;;\n", replaced(option.name, ',', '|'), bash_offer(option));
      }
    }
    script += fmt::format("        *) {} options='{}' ;;\n      esac ;;\n", otherwise,
                          fmt::join(names, " "));
  }
  return script + R"(  esac
  [[ $word == -* ]] && offer=$options
  COMPREPLY=()
  case $offer in
    /*) compopt -o "${offer#/}" ;;
    *) for offer in $offer; do [[ $offer == "$word"* ]] && COMPREPLY+=("$offer"); done ;;
  esac
  return 0
}
complete -F _strew strew
)";
}

// The option's specifications for _arguments.
std::string zsh_specifications(const Option& option) {
  const std::array<std::string, 4> actions{" ", "_files", "_files -/",
                                           "(" + words_of(option) + ")"};
  const std::string value = fmt::format(":{}:{}", escaped(option.value, ":"),
                                        actions[static_cast<std::size_t>(offer_of(option))]);
  const std::string again = option.use == Use::repeated || option.use == Use::list ? "*" : "";
  if (is_positional(option)) {
    return " \\\n      " + shell_word(again + value);
  }
  std::string text;
  for (const std::string& name : names_of(option)) {
    const bool takes_equals = !option.value.empty() && name.starts_with("--");
    text += " \\\n      " + shell_word(fmt::format(
                                "{}{}{}[{}]{}", again, name, takes_equals ? "=" : "",
                                escaped(option.help, "[]:\\"), option.value.empty() ? "" : value));
  }
  return text;
}

std::string zsh_script() {
  std::string script = "#compdef strew\n_strew() {\n" +
                       find_command("${words[depth + 1]}", "depth + 1 < CURRENT") +
                       R"(  shift $((depth - 1)) words
  ((CURRENT -= depth - 1))
  case $command in
)";
  for (const auto& [name, level] : levels()) {
    script += fmt::format("    {})", shell_word(name));
    if (!level.summaries.empty()) {
      script += " local -a subcommands=(";
      for (const auto& [word, summary] : level.summaries) {
        script += "\n      " + shell_word(word + ":" + summary);
      }
      script += ")\n      _arguments ':command:{_describe command subcommands}'";
    } else {
      script += " _arguments";
    }
    for (const Option& option : level.options) {
      script += zsh_specifications(option);
    }
    script += " ;;\n";
  }
  return script + R"(  esac
}
# It is either loaded from $fpath to complete something, or sourced.
if [[ $funcstack[1] == _strew ]]; then _strew "$@"; else compdef _strew strew; fi
)";
}

std::string fish_arguments(const Option& option) {
  std::string text;
  if (!is_positional(option)) {
    for (const std::string& name : names_of(option)) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    text += " -d " + shell_word(option.help) + (option.value.empty() ? "" : " -r");
  }
  const std::array<std::string, 4> offers{option.value.empty() ? "" : " -f", " -F",
                                          " -f -a '(__fish_complete_directories)'",
                                          " -f -a " + shell_word(words_of(option))};
  return text + offers[static_cast<std::size_t>(offer_of(option))];
}

std::string fish_script() {
  std::string script = R"(# Completes strew in fish.
function __strew_just_after
    set -l words (commandline -opc)
    test "$words[2..]" = "$argv"
end
function __strew_within
    set -l words (commandline -opc)
    string match -q -- "$argv *" "$words[2..] "
end
complete -c strew -f
)";
  for (const auto& [name, level] : levels()) {
    const std::string start = fmt::format("complete -c strew -n '__strew_{} {}'",
                                          level.summaries.empty() ? "within" : "just_after", name);
    for (const auto& [word, summary] : level.summaries) {
      script += fmt::format("{} -a {} -d {}\n", start, word, shell_word(summary));
    }
    for (const Option& option : level.options) {
      script += start + fish_arguments(option) + "\n";
    }
  }
  return script;
}

int run(const Arguments& arguments) {
  constexpr std::array kScripts{bash_script, zsh_script, fish_script};
  fmt::print("{}", kScripts[arguments.choice("SHELL", {"bash", "zsh", "fish"}).value_or(0)]());
  return kDone;
}

const Registration registration({"completions",
                                 "Print a script that completes strew's commands in a shell",
                                 {{"SHELL", "bash|zsh|fish", "The shell", Use::required}},
                                 run});

}  // namespace
}  // namespace strew::cli::completions_command
