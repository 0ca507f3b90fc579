// strew manual: the man page and the reference page, from the list of commands.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <string_view>

#include "manuals.hpp"

namespace strew::cli {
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

// An option that many commands share is listed once, and named under each.
std::string reference_page(const std::vector<Command>& commands) {
  constexpr int kSharedFrom = 7;
  const auto row_of = [](const Option& option) {
    return fmt::format("| `{}` | {} |\n", table_cell(usage_of(option, true)),
                       table_cell(help_of(option)));
  };
  std::map<std::string, int> uses;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      uses[row_of(option)] += option.positional() ? 0 : 1;
    }
  }
  const std::string heading = "\n| Option | Meaning |\n|---|---|\n";
  std::string page =
      "# Commands\n\n`strew manual --markdown` writes this page. [C and Python](api.md#commands) "
      "run the same commands,\nand spell `--max-bones` as `max_bones`.\n";
  for (const Command& command : commands) {
    std::string own;
    std::vector<std::string> shared;
    for (const Option& option : command.options) {
      if (uses[row_of(option)] >= kSharedFrom) {
        shared.push_back("`" + option.flag + "`");
      } else {
        own += row_of(option);
      }
    }
    page += fmt::format("\n## strew {}\n\n`{}`\n\n{}.\n{}{}", command.name, synopsis_of(command),
                        command.summary, heading, own);
    page += shared.empty() ? ""
                           : fmt::format(
                                 "\nIt also takes these [shared options](#shared-options): "
                                 "{}.\n",
                                 fmt::join(shared, ", "));
  }
  page += "\n## Shared options\n" + heading;
  for (const auto& [row, count] : uses) {
    page += count >= kSharedFrom ? row : "";
  }
  return page;
}

}  // namespace strew::cli
