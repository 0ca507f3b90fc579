// Parses the command line, runs one command, and turns its errors into exit statuses.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "base/suggest.hpp"
#include "command.hpp"
#include "console.hpp"
#include "strew/scatter.hpp"

namespace strew::cli {
namespace {

constexpr int kBadUsage = 2;
constexpr int kBadInput = 3;
constexpr int kCannotWrite = 4;
constexpr int kInterrupted = 130;

int status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::usage:
      return kBadUsage;
    case ErrorKind::input:
      return kBadInput;
    case ErrorKind::output:
      return kCannotWrite;
    case ErrorKind::cancelled:
      break;
  }
  return kInterrupted;
}

std::string long_name(const Option& option) {
  return option.name.substr(option.name.find(',') + 1);
}

void declare(CLI::App& app, const Option& option) {
  const bool positional = option.name.front() != '-';
  if (!positional && option.value.empty()) {
    app.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* added = app.add_option(option.name)->description(option.help);
  added->type_name(option.value)->required(option.use == Use::required);
  if (option.use == Use::list) {
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  if (option.use == Use::list || option.use == Use::repeated) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

// Adds every command, under its group if it has one, and returns where each went.
std::map<std::string, CLI::App*> declare_commands(CLI::App& app) {
  std::map<std::string, CLI::App*> parsers;
  for (const auto& [name, command] : commands()) {
    CLI::App* parent = &app;
    const std::size_t space = name.find(' ');
    if (space != std::string::npos) {
      const std::string group = name.substr(0, space);
      if (!parsers.contains(group)) {
        parsers[group] = app.add_subcommand(group, "One of:")->require_subcommand(1);
      }
      parent = parsers[group];
      parent->description(parent->get_description() + name.substr(space));
    }
    parsers[name] = parent->add_subcommand(name.substr(space + 1), command.summary);
    for (const Option& option : command.options) {
      declare(*parsers[name], option);
    }
  }
  return parsers;
}

std::vector<std::string> commands_in(const CLI::App& parser) {
  std::vector<std::string> names;
  for (const CLI::App* command : parser.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  return names;
}

// `parser` is that of the last command or group that was recognised, which `typed` spells out.
Error usage_error(const CLI::App& parser, const std::string& typed, const std::string& failure) {
  const std::string help = "see '" + typed + " --help'";
  const std::vector<std::string> left = parser.remaining();
  const std::vector<std::string> choices = commands_in(parser);
  if (!choices.empty() && !left.empty() && !left.front().starts_with('-')) {
    return {ErrorKind::usage, typed, "there is no command \"" + left.front() + "\"",
            left.front() == "help" ? help : suggest_name(left.front(), choices)};
  }
  const auto unknown = std::find_if(left.begin(), left.end(), [](const std::string& word) {
    return word.starts_with("--") && word != "--";
  });
  if (unknown == left.end()) {
    return {ErrorKind::usage, "", failure, help};
  }
  // Without their dashes, which would make any two short names look alike.
  std::vector<std::string> options;
  for (const CLI::Option* option : parser.get_options()) {
    options.insert(options.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  const std::string name = unknown->substr(0, unknown->find('='));
  std::string fix = suggest_name(name.substr(2), options);
  fix = fix.ends_with('?') ? fix.insert(fix.find('"') + 1, "--") : help;
  return {ErrorKind::usage, typed, "there is no option \"" + name + "\"", fix};
}

Error usage_error(const CLI::App& app, const CLI::ParseError& failure) {
  const CLI::App* parser = &app;
  std::string typed = app.get_name();
  while (parser->remaining().empty() && !parser->get_subcommands().empty()) {
    parser = parser->get_subcommands().front();
    typed += " " + parser->get_name();
  }
  return usage_error(*parser, typed, failure.what());
}

int run(int count, char** words) {
  CLI::App app("Strew scatters trees, grass and rocks on terrain. Start with 'strew init'.",
               "strew");
  app.require_subcommand(0, 1);
  const CLI::Option* show_version =
      app.add_flag("--version")->description("Show the version and SIMD target");
  const std::map<std::string, CLI::App*> parsers = declare_commands(app);
  const auto chosen = [&] {
    return std::find_if(commands().begin(), commands().end(),
                        [&](const auto& named) { return parsers.at(named.first)->parsed(); });
  };
  try {
    app.parse(count, words);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& failure) {
    throw usage_error(app, failure);
  }

  const char* target = simd_target();
  if (show_version->count() > 0) {
    fmt::print("strew {} ({})\n", version(), target);
    return kDone;
  }
  if (chosen() == commands().end()) {
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  }
  const Command& command = chosen()->second;
  std::map<std::string, std::vector<std::string>> values;
  for (const Option& option : command.options) {
    values[long_name(option)] = parsers.at(command.name)->get_option(long_name(option))->results();
  }
  return command.run(Arguments(std::move(values)));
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
    print_error(error.what());
    return status_of(error.kind());
  } catch (const std::bad_alloc&) {
    return out_of_memory("error: out of memory; work on a smaller region, or with fewer threads\n");
  } catch (const std::exception& error) {
    // TBB has no type for this.
    if (std::string_view(error.what()).starts_with("pthread_create")) {
      return out_of_memory("error: cannot start a thread: out of memory; use --threads 1\n");
    }
    print_error(error.what());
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
  cli::prepare_process();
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
