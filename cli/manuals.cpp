// What the program prints about its own commands.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "manuals.hpp"

namespace strew::cli {
// strew manual: the man page and the reference page, from the list of commands.
namespace {

constexpr std::string_view kOpening = R"(.nh
.ad l
.SH NAME
strew \- scatter trees, grass and rocks on terrain
.SH SYNOPSIS
.B strew
.I COMMAND
.RI [ OPTION ]...
.br
.B strew
.RI [ COMMAND ]
.B \-\-help
.br
.B strew \-\-version
.SH DESCRIPTION
Strew places instances on terrain from a JSON recipe, and bakes the data that makes them move.
The same recipe and inputs give the same bytes on any number of threads.
.PP
Results go to standard output; warnings, errors and progress go to standard error.
A file takes its name only when it is whole, so a failed run leaves earlier output as it was.
.B strew schema \-\-markdown
describes every key of a recipe.
.SH EXAMPLES
.nf
strew init height.png \-\-size 2048 \-\-height\-range 0,300
strew scatter recipe.json \-o world.glb \-\-terrain
strew view recipe.json
.fi
.SH COMMANDS
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.IP 0
Done.
.IP 1
A check failed, or a diff found changes.
.IP 2
Bad usage, or a bad recipe.
.IP 3
An input cannot be read.
.IP 4
Output cannot be written.
.IP 130
Interrupted.
.SH ENVIRONMENT
.TP
.B STREW_SIMD
One of scalar, sse4, avx2, avx512 and neon: the best SIMD target to use.
It changes no result.
.SH FILES
Under the prefix that Strew is installed in:
.TP
.I share/doc/strew/
The whole manual.
.TP
.I share/strew/
Shaders, and importers for engines.
)";

// Text that roff prints as it stands, even at the start of a line.
std::string roff(std::string_view text) {
  std::string safe = "\\&";
  for (const char letter : text) {
    safe += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
                             : std::string{letter};
  }
  return safe;
}

std::string help_of(const Option& option) {
  return option.choices.empty()
             ? option.help
             : fmt::format("{}; one of {}", option.help, fmt::join(option.choices, ", "));
}

// Such as "-o FILE", or with `in_full` "-o, --output FILE".
std::string usage_of(const Option& option, bool in_full) {
  const std::string flag = option.flag != "--output" ? option.flag
                           : in_full                 ? "-o, --output"
                                                     : "-o";
  const bool bare = option.positional() || option.placeholder.empty();
  return flag + (bare ? "" : " " + option.placeholder) + (option.list ? "..." : "");
}

std::string synopsis_of(const Command& command) {
  std::string text = "strew " + command.name;
  bool has_more = false;
  for (const Option& option : command.options) {
    text += option.required       ? " " + usage_of(option, false)
            : option.positional() ? " [" + usage_of(option, false) + "]"
                                  : "";
    has_more = has_more || !(option.required || option.positional());
  }
  return text + (has_more ? " [OPTION]..." : "");
}

std::string table_cell(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    safe.append(letter == '|' ? "\\" : "").push_back(letter);
  }
  return safe;
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string page =
      fmt::format(".TH STREW 1 \"\" \"Strew {}\" \"User Commands\"\n{}", version(), kOpening);
  for (const Command& command : commands) {
    page += fmt::format(".SS strew {}\n\\fB{}\\fR\n.PP\n{}.\n", command.name,
                        roff(synopsis_of(command)), roff(command.summary));
    for (const Option& option : command.options) {
      page +=
          fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(usage_of(option, true)), roff(help_of(option)));
    }
  }
  return page.append(kClosing);
}

namespace {

constexpr std::size_t kSharedFrom = 7;    // Commands that have an option.
constexpr std::size_t kBorrowedFrom = 3;  // Options that two commands have alike.
constexpr std::string_view kHeightmapMark = "Heightmap: ";
constexpr const char* kHeading = "\n| Option | Meaning |\n|---|---|\n";

std::string row_of(const Option& option) {
  return fmt::format("| `{}` | {} |\n", table_cell(usage_of(option, true)),
                     table_cell(help_of(option)));
}

using RowUsers = std::map<std::string, std::vector<std::string>>;  // The commands that have each.

std::string section_of(const Command& command, const RowUsers& users) {
  const auto users_of = [&](const Option& option) -> auto& { return users.at(row_of(option)); };
  std::map<std::string, std::vector<std::string>> borrowed;  // By the first command to have them.
  for (const Option& option : command.options) {
    if (const auto& all = users_of(option);
        !option.positional() && all.size() < kSharedFrom && all[0] != command.name) {
      borrowed[all[0]].push_back("`" + option.flag + "`");
    }
  }
  std::erase_if(borrowed, [](const auto& from) { return from.second.size() < kBorrowedFrom; });
  std::string own;
  std::vector<std::string> shared;
  bool reads_heightmap = false;
  for (const Option& option : command.options) {
    if (const auto& all = users_of(option); all.size() < kSharedFrom) {
      own += option.positional() || !borrowed.contains(all[0]) ? row_of(option) : "";
    } else if (option.help.starts_with(kHeightmapMark)) {
      reads_heightmap = true;
    } else if (option.flag != "RECIPE") {  // The page's opening explains it.
      shared.push_back("`" + option.flag + "`");
    }
  }
  if (reads_heightmap) {
    shared.emplace_back("[heightmap options](#heightmap-options)");
  }
  std::string text =
      fmt::format("\n## strew {}\n\n`{}`\n\n{}.\n{}{}", command.name, synopsis_of(command),
                  command.summary, own.empty() ? "" : kHeading, own);
  for (const auto& [owner, flags] : borrowed) {
    std::string anchor = owner;
    std::ranges::replace(anchor, ' ', '-');
    text += fmt::format("\nAs in [{}](#strew-{}): {}.\n", owner, anchor, fmt::join(flags, ", "));
  }
  if (!shared.empty()) {
    text += fmt::format("\n[Shared options](#shared-options): {}.\n", fmt::join(shared, ", "));
  }
  return text;
}

}  // namespace

// An option that several commands share is listed once, and named under each.
std::string reference_page(const std::vector<Command>& commands) {
  RowUsers users;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      users[row_of(option)].push_back(command.name);
    }
  }
  std::string page =
      "# Commands\n\n`strew manual --markdown` writes this page. [C and Python](api.md#commands) "
      "run the same commands,\nand spell `--max-bones` as `max_bones`. A command with heightmap "
      "options takes a heightmap as its `RECIPE`\ntoo, and uses a default recipe on it. Those that "
      "edit a `RECIPE` change its log.\n";
  for (const Command& command : commands) {
    page += section_of(command, users);
  }
  std::string shared;
  std::string of_heightmaps;
  for (const auto& [row, all] : users) {
    const std::size_t mark = row.find(kHeightmapMark);
    if (all.size() >= kSharedFrom && mark != std::string::npos) {
      of_heightmaps += std::string(row).erase(mark, kHeightmapMark.size());
    } else if (all.size() >= kSharedFrom && !row.starts_with("| `RECIPE`")) {
      shared += row;
    }
  }
  return fmt::format("{}\n## Shared options\n{}{}\n## Heightmap options\n{}{}", page, kHeading,
                     shared, kHeading, of_heightmaps);
}

// strew completions: a script that completes commands, options and values in a shell.
namespace {

enum class Offer { nothing, files, folders, words };

Offer offer_of(const Option& option) {
  return option.type == Option::Type::file     ? Offer::files
         : option.type == Option::Type::folder ? Offer::folders
         : option.choices.empty()              ? Offer::nothing
                                               : Offer::words;
}

std::string replaced(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

std::string words_of(const Option& option) {
  return fmt::format("{}", fmt::join(option.choices, " "));
}

// "-o" and "--output", or a long name alone.
std::vector<std::string> names_of(const Option& option) {
  const std::string flags = flags_of(option);
  const std::size_t comma = flags.find(',');
  if (comma == std::string::npos) {
    return {flags};
  }
  return {flags.substr(0, comma), flags.substr(comma + 1)};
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
  std::vector<Option> options{{.flag = "-h,--help", .help = "Show this command's options"}};
};

using Levels = std::map<std::string, Level>;

Levels levels_of(const std::vector<Command>& commands) {
  Levels all;
  all[""].options.push_back({.flag = "--version", .help = "Show the version and SIMD target"});
  for (const Command& command : commands) {
    const std::string& name = command.name;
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
std::string find_command(const Levels& levels, std::string_view word,
                         std::string_view before_cursor) {
  std::string groups;
  for (const auto& [name, level] : levels) {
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

std::string bash_script(const Levels& levels) {
  std::string script = R"(# Completes strew in bash.
_strew() {
  local word=$2 previous=$3 offer='' options=''
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
)" + find_command(levels, "${COMP_WORDS[depth]}", "depth < COMP_CWORD") +
                       "  case $command in\n";
  for (const auto& [name, level] : levels) {
    std::vector<std::string> names;
    std::string next_words;
    for (const auto& [word, summary] : level.summaries) {
      next_words += word + " ";
    }
    std::string otherwise = "offer=" + shell_word(next_words);
    script += fmt::format("    {})\n      case $previous in\n", shell_word(name));
    for (const Option& option : level.options) {
      if (option.positional()) {
        otherwise = bash_offer(option);
        continue;
      }
      names.push_back(replaced(flags_of(option), ',', ' '));
      if (!option.placeholder.empty()) {
        script += fmt::format("        {}) {} ;;\n", replaced(flags_of(option), ',', '|'),
                              bash_offer(option));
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
  const std::string value = fmt::format(":{}:{}", escaped(option.placeholder, ":"),
                                        actions[static_cast<std::size_t>(offer_of(option))]);
  const std::string again = option.repeated ? "*" : "";
  if (option.positional()) {
    return " \\\n      " + shell_word(again + value);
  }
  std::string text;
  for (const std::string& name : names_of(option)) {
    const bool takes_equals = !option.placeholder.empty() && name.starts_with("--");
    text +=
        " \\\n      " + shell_word(fmt::format("{}{}{}[{}]{}", again, name, takes_equals ? "=" : "",
                                               escaped(option.help, "[]:\\"),
                                               option.placeholder.empty() ? "" : value));
  }
  return text;
}

std::string zsh_script(const Levels& levels) {
  std::string script = "#compdef strew\n_strew() {\n" +
                       find_command(levels, "${words[depth + 1]}", "depth + 1 < CURRENT") +
                       R"(  shift $((depth - 1)) words
  ((CURRENT -= depth - 1))
  case $command in
)";
  for (const auto& [name, level] : levels) {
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
  if (!option.positional()) {
    for (const std::string& name : names_of(option)) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    text += " -d " + shell_word(option.help) + (option.placeholder.empty() ? "" : " -r");
  }
  const std::array<std::string, 4> offers{option.placeholder.empty() ? "" : " -f", " -F",
                                          " -f -a '(__fish_complete_directories)'",
                                          " -f -a " + shell_word(words_of(option))};
  return text + offers[static_cast<std::size_t>(offer_of(option))];
}

std::string fish_script(const Levels& levels) {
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
  for (const auto& [name, level] : levels) {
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

}  // namespace

std::string completions(const std::vector<Command>& commands, const std::string& shell) {
  const auto script = shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script;
  return script(levels_of(commands));
}

}  // namespace strew::cli
