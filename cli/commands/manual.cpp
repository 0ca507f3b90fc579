// strew manual: the man page, from the table of commands.

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "command.hpp"
#include "strew/scatter.hpp"

namespace strew::cli::manual_command {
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
    switch (letter) {
      case '\\':
        safe += "\\e";
        break;
      case '-':
        safe += "\\-";
        break;
      case '\'':
        safe += "\\(aq";
        break;
      default:
        safe += letter;
    }
  }
  return safe;
}

std::string usage_of(const Option& option) {
  if (option.name.front() != '-') {
    return fmt::format("\\fI{}\\fR{}", roff(option.name), option.use == Use::list ? "..." : "");
  }
  std::string names = option.name;
  if (const std::size_t comma = names.find(','); comma != std::string::npos) {
    names.insert(comma + 1, " ");
  }
  return fmt::format("\\fB{}\\fR{}{}", roff(names),
                     option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR",
                     option.use == Use::list ? "..." : "");
}

std::string section_of(const Command& command) {
  std::string synopsis;
  std::string entries;
  bool has_optional = false;
  for (const Option& option : command.options) {
    Option brief = option;
    brief.name = option.name.substr(0, option.name.find(','));
    if (option.use == Use::required) {
      synopsis += " " + usage_of(brief);
    } else if (option.name.front() != '-') {
      synopsis += " [" + usage_of(brief) + "]";
    } else {
      has_optional = true;
    }
    entries += fmt::format(".TP\n{}\n{}\n", usage_of(option), roff(option.help));
  }
  return fmt::format(".SS strew {0}\n\\fBstrew {0}\\fR{1}{2}\n.PP\n{3}.\n{4}", command.name,
                     synopsis, has_optional ? " [\\fIOPTION\\fR]..." : "", roff(command.summary),
                     entries);
}

int run(const Arguments& /*arguments*/) {
  std::string page =
      fmt::format(".TH STREW 1 \"\" \"Strew {}\" \"User Commands\"\n{}", version(), kOpening);
  for (const auto& [name, command] : commands()) {
    page += section_of(command);
  }
  fmt::print("{}{}", page, kClosing);
  return kDone;
}

const Registration registration({"manual", "Print the man page, as roff", {}, run});

}  // namespace
}  // namespace strew::cli::manual_command
