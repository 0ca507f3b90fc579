// Parses the command line into one of the library's commands, runs it in this terminal, and turns
// its errors into exit statuses.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "manuals.hpp"
#include "view/server.hpp"

namespace strew::cli {
namespace {

enum Status { kDone, kFinding, kBadUsage, kBadInput, kCannotWrite, kInterrupted = 130 };

std::atomic<bool> interrupted{false};

// A second signal ends the process at once.
void on_interrupt(int number) {
  interrupted = true;
  std::signal(number, SIG_DFL);
}

// Results go to stdout; warnings, errors and progress to stderr.
class Terminal {
 public:
  explicit Terminal(bool shows_progress) : shows_progress_(shows_progress) {}
  Terminal(Terminal&&) = delete;
  ~Terminal() { clear(); }

  command::Host host(const std::string& label, bool json) {
    command::Host made{.json = json};
    made.print = [this](std::string_view text) {
      clear();
      std::fwrite(text.data(), 1, text.size(), stdout);
    };
    made.tell = [this](command::Severity severity, const Message& message) {
      constexpr std::array kPrefixes{"", "warning: ", "error: "};
      clear();
      fmt::print(stderr, "{}{}\n", kPrefixes.at(static_cast<std::size_t>(severity)),
                 command::printable(message.text()));
    };
    made.control.progress = [this, label](double done) { return show(label, done); };
    made.read_input = [] { return std::string(std::istreambuf_iterator<char>(std::cin), {}); };
    made.idle = idle;
    made.serve = serve;
    return made;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kQuietStart{400}, kMoment{100};

  static bool idle() {
    std::fflush(stdout);
    std::this_thread::sleep_for(kMoment);
    return !interrupted;
  }

  // A command that reports progress can be cancelled, so from then on Ctrl-C is left to it.
  bool show(const std::string& label, double done) {
    if (!next_shown_) {
      std::signal(SIGINT, on_interrupt);
      std::signal(SIGTERM, on_interrupt);
      next_shown_ = Clock::now() + kQuietStart;
    } else if (shows_progress_ && Clock::now() >= *next_shown_) {
      fmt::print(stderr, "\r{} {:3.0f}%", label, 100 * done);
      on_screen_ = true;
      next_shown_ = Clock::now() + kMoment;
    }
    return !interrupted;
  }

  void clear() {
    if (on_screen_.exchange(false)) {
      std::fputs("\r\033[K", stderr);
    }
  }

  bool shows_progress_;
  std::optional<Clock::time_point> next_shown_;
  std::atomic<bool> on_screen_ = false;
};

// CLI11 splits at one character alone, and forgets which word a part came from.
std::vector<std::string> split(const std::string& word, const std::string& separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= word.size(); start = end + 1) {
    end = std::min(word.find_first_of(separators, start), word.size());
    parts.push_back(word.substr(start, end - start));
  }
  return parts;
}

// In a list, one word may hold many values: "0,0;5,5" or "0,0 5,5".
void set_numbers(const Option& option, const std::string& word) {
  for (const std::string& value : split(word, option.list ? "; :" : "")) {
    if (value.empty() && !word.empty()) {
      continue;
    }
    std::vector<double> numbers;
    for (const std::string& part : split(value, option.separators)) {
      if (!CLI::detail::lexical_cast(CLI::detail::trim_copy(part), numbers.emplace_back())) {
        throw Error(ErrorKind::usage, option.flag, "cannot use \"" + value + "\"",
                    "give numbers, as " + option.placeholder);
      }
    }
    option.set(numbers);
  }
}

// CLI11 would read "010" as octal, and wrap "-1" or a number past 2^64.
std::string make_decimal(std::string& word) {
  const std::string digits = CLI::detail::trim_copy(word, " +");
  word = digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - !digits.empty()));
  const std::string most = std::to_string(UINT64_MAX);
  const bool sound = !word.empty() && word.find_first_not_of("0123456789") == std::string::npos &&
                     std::pair(word.size(), word) <= std::pair(most.size(), most);
  return sound ? "" : "cannot use \"" + digits + "\"; give a whole number, from 0";
}

// One of CLI11's checks, with a message that gives the fix.
CLI::Validator worded(const CLI::Validator& check, const std::string& wanted) {
  return CLI::Validator().operation([check, wanted](const std::string& word) {
    return check(word).empty() ? "" : "cannot use \"" + word + "\"; give " + wanted;
  });
}

template <class Value, class Set>
CLI::Option* add_typed(CLI::App& app, const Option& option, Set set) {
  return app.add_option_function<std::vector<Value>>(
      flags_of(option),
      [set](const std::vector<Value>& values) { std::for_each(values.begin(), values.end(), set); },
      option.help);
}

void declare(CLI::App& app, const Option& option) {
  CLI::Option* added = nullptr;
  switch (option.type) {
    case Option::Type::flag:
      app.add_flag_callback(option.flag, std::bind(option.set, true), option.help);
      return;
    case Option::Type::whole:
      added = add_typed<std::uint64_t>(app, option, option.set)
                  ->transform(CLI::Validator(make_decimal, ""));
      break;
    case Option::Type::number:
      added = add_typed<double>(app, option, option.set)
                  ->check(worded(CLI::Number, "a number, such as 2.5"));
      break;
    case Option::Type::numbers:
      added = add_typed<std::string>(app, option, std::bind_front(set_numbers, option));
      break;
    default:
      added = add_typed<std::string>(app, option, option.set);
      added->delimiter(option.separators.empty() ? '\0' : option.separators[0]);
  }
  added->type_name(option.placeholder)->required(option.required);
  if (!option.list) {
    added->expected(1)->allow_extra_args(false);
  }
  added->multi_option_policy(option.repeated ? CLI::MultiOptionPolicy::TakeAll
                                             : CLI::MultiOptionPolicy::Throw);
  if (!option.choices.empty()) {
    const std::string choices = fmt::format("{}", fmt::join(option.choices, ", "));
    added->check(worded(CLI::IsMember(option.choices), "one of " + choices)
                     .description("{" + choices + "}"));
  }
}

// Adds every command, under its group if it has one, and returns where each went. Only those that
// `words` could name get their options, which keeps start-up short.
std::map<std::string, CLI::App*> declare(CLI::App& app, const std::vector<Command>& commands,
                                         const std::set<std::string>& words) {
  std::map<std::string, CLI::App*> parsers;
  for (const Command& one : commands) {
    CLI::App* parent = &app;
    const std::size_t space = one.name.find(' ');
    if (space != std::string::npos) {
      const std::string group = one.name.substr(0, space);
      if (!parsers.contains(group)) {
        parsers[group] = app.add_subcommand(group, "One of:")->require_subcommand(1);
      }
      parent = parsers[group];
      parent->description(parent->get_description() + one.name.substr(space));
    }
    parsers[one.name] = parent->add_subcommand(one.name.substr(space + 1), one.summary);
    if (words.contains(one.name.substr(space + 1))) {
      for (const Option& option : one.options) {
        declare(*parsers[one.name], option);
      }
    }
  }
  return parsers;
}

// Names the word that was not understood, if there is one, and the nearest that would be.
Error usage_error(const CLI::App& app, const std::vector<Command>& commands,
                  const CLI::ParseError& failure) {
  const CLI::App* parser = &app;
  std::string typed = app.get_name();
  while (parser->remaining().empty() && !parser->get_subcommands().empty()) {
    parser = parser->get_subcommands().front();
    typed += " " + parser->get_name();
  }
  const std::string help = "see '" + typed + " --help'";
  const std::vector<std::string> left = parser->remaining();
  std::vector<std::string> known;
  for (const CLI::App* choice : parser->get_subcommands({})) {
    known.push_back(choice->get_name());
  }
  if (!known.empty() && !left.empty() && !left.front().starts_with('-')) {
    return {ErrorKind::usage, typed, "there is no command \"" + left.front() + "\"",
            left.front() == "help" ? help : command::suggestion(left.front(), known)};
  }
  const auto unknown = std::find_if(left.begin(), left.end(), [](const std::string& word) {
    return word.starts_with("--") && word != "--";
  });
  if (unknown == left.end()) {
    const bool has_fix = dynamic_cast<const CLI::ValidationError*>(&failure) != nullptr;
    return {ErrorKind::usage, "", failure.what(), has_fix ? "" : help};
  }
  // Without their dashes, which would make any two short names look alike.
  known.clear();
  for (const CLI::Option* option : parser->get_options()) {
    known.insert(known.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  const std::string name = unknown->substr(0, unknown->find('='));
  // Another command's option is no slip of the fingers, unless it lacks or adds an ending.
  if (std::ranges::any_of(commands, [&](const Command& one) {
        return std::ranges::count(one.options, name, &Option::flag) > 0;
      })) {
    std::erase_if(known, [word = name.substr(2)](const std::string& own) {
      return !own.starts_with(word) && !word.starts_with(own);
    });
  }
  std::string fix = command::suggestion(name.substr(2), known);
  fix = fix.ends_with('?') ? fix.insert(fix.find('"') + 1, "--") : help;
  return {ErrorKind::usage, typed, "there is no option \"" + name + "\"", fix};
}

// The library's commands, each with --json, and the two that describe this program.
struct Program {
  Program() {
    for (Command& one : commands) {
      one.options.push_back({.flag = "--json", .help = "Print the result as JSON"});
      one.options.back().set = [this](const auto& /*on*/) { json = true; };
    }
    const auto printing = [](auto make_text) {
      return [make_text](const command::Host& host) {
        host.print(make_text());
        return command::Outcome::done;
      };
    };
    commands.push_back(
        {"completions",
         "Print a script that completes strew's commands in a shell",
         {{.flag = "SHELL",
           .placeholder = "NAME",
           .help = "The shell",
           .type = Option::Type::text,
           .choices = {"bash", "zsh", "fish"},
           .required = true,
           .set = [this](const auto& name) { shell = std::get<std::string>(name); }}},
         printing([this] { return completions(commands, shell); })});
    commands.push_back(
        {"manual",
         "Print the man page, as roff",
         {{.flag = "--markdown",
           .help = "Print a reference page instead",
           .set = [this](const auto& /*on*/) { markdown = true; }}},
         printing([this] { return markdown ? reference_page(commands) : man_page(commands); })});
    std::sort(commands.begin(), commands.end(),
              [](const Command& a, const Command& b) { return a.name < b.name; });
  }
  Program(Program&&) = delete;

  std::vector<Command> commands = command::all();
  std::string shell;
  bool json = false, markdown = false;
};

int run(int count, char** words) {
  Terminal terminal(command::prepare_terminal());
  Program program;
  CLI::App app("Strew scatters trees, grass and rocks on terrain. Start with 'strew init'.",
               "strew");
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);  // Or a path that starts with a slash would be an option.
  const CLI::Option* show_version =
      app.add_flag("--version")->description("Show the version and SIMD target");
  const std::map<std::string, CLI::App*> parsers =
      declare(app, program.commands, {words, words + count});
  try {
    app.parse(count, words);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& failure) {
    throw usage_error(app, program.commands, failure);
  }

  const char* target = simd_target();
  if (show_version->count() > 0) {
    fmt::print("strew {} ({})\n", version(), target);
    return kDone;
  }
  for (const Command& one : program.commands) {
    if (parsers.at(one.name)->parsed()) {
      const command::Outcome outcome = one.run(terminal.host(one.name, program.json));
      return outcome == command::Outcome::finding ? kFinding : kDone;
    }
  }
  fmt::print(stderr, "{}", app.help());
  return kBadUsage;
}

// Prints the exception that is being handled, and returns its exit status.
int report_failure() {
  // Formatting a message may itself need memory.
  const auto out_of_memory = [](const char* message) {
    std::fputs(message, stderr);
    return kBadInput;
  };
  try {
    throw;
  } catch (const Error& error) {
    constexpr std::array kByKind{kBadUsage, kBadInput, kCannotWrite, kInterrupted};
    fmt::print(stderr, "error: {}\n", command::printable(error.what()));
    return kByKind.at(static_cast<std::size_t>(error.kind()));
  } catch (const std::bad_alloc&) {
    return out_of_memory("error: out of memory; work on a smaller region, or with fewer threads\n");
  } catch (const std::exception& error) {
    // TBB has no type for this.
    if (std::string_view(error.what()).starts_with("pthread_create")) {
      return out_of_memory("error: cannot start a thread: out of memory; use --threads 1\n");
    }
    fmt::print(stderr, "error: {}\n", command::printable(error.what()));
    return kCannotWrite;
  }
}

// TBB's workers start each other, where nothing can catch a failure. Outputs survive a sudden end.
[[noreturn]] void end_with_failure() {
  if (!std::current_exception()) {
    std::abort();
  }
  std::_Exit(report_failure());
}

}  // namespace
}  // namespace strew::cli

int main(int count, char** words) {
  using namespace strew;
  std::set_terminate(cli::end_with_failure);
  try {
    const int status = cli::run(count, words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw Error(ErrorKind::output, "standard output", "cannot write to it", "free some space");
    }
    return status;
  } catch (...) {
    return cli::report_failure();
  }
}
