// Every command against a full disk, a read-only folder, a kill, Ctrl-C and a cap on memory.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <sstream>

#include "faults/tasks.hpp"
#include "strew/io.hpp"
#include "support/worlds.hpp"

namespace strew::test {
namespace {

namespace fs = std::filesystem;
using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

constexpr int kBadInput = 3;
constexpr int kCannotWrite = 4;
constexpr int kInterrupted = 128 + SIGINT;
constexpr int kKilled = 128 + SIGKILL;
constexpr std::uint64_t kMebibyte = 1U << 20U;

using Files = std::map<std::string, std::string>;

// A world's cache is left out: nothing in it can change a result.
Files files_in(const fs::path& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder).string();
    if (entry.is_regular_file() && name.find(".cache/") == std::string::npos) {
      files[name] = read_text(entry.path());
    }
  }
  return files;
}

Files without_hidden(Files files) {
  std::erase_if(
      files, [](const auto& file) { return ("/" + file.first).find("/.") != std::string::npos; });
  return files;
}

std::optional<std::string> bytes_in(const Files& files, const std::string& name) {
  return files.contains(name) ? std::optional(files.at(name)) : std::nullopt;
}

AssertionResult is_refusal(const CliResult& result, int status, const std::string& phrase) {
  const std::size_t error = result.err.find("error: ");
  if (result.status != status || result.err.find(phrase, error) == std::string::npos) {
    return AssertionFailure() << "status " << result.status << ": " << result.err;
  }
  return AssertionSuccess();
}

class Faults : public testing::TestWithParam<Task> {
 protected:
  void SetUp() override {
    write_project(folder_);
    for (const std::string& line : GetParam().before) {
      const CliResult made = run_in_hardship(folder_.path(), words_of(line));
      if (made.err.find("three.js") != std::string::npos) {
        GTEST_SKIP() << made.err;
      }
      ASSERT_EQ(made.status, 0) << line << ": " << made.err;
    }
    fs::copy(out(), folder_ / "earlier", fs::copy_options::recursive);
    earlier_ = files_in(out());
    layouts_ = {layout_hash()};
    const CliResult clean = run({});
    ASSERT_LE(clean.status, 1) << clean.err;
    done_ = clean.status;
    new_ = files_in(out());
    layouts_.insert(layout_hash());
    ASSERT_EQ(earlier_ == new_, GetParam().output == Output::nothing);
  }

  [[nodiscard]] fs::path out() const { return folder_ / "out"; }

  void restore() const {
    fs::remove_all(out());
    fs::copy(folder_ / "earlier", out(), fs::copy_options::recursive);
  }

  [[nodiscard]] CliResult run_here(const Hardship& hardship) const {
    return run_in_hardship(folder_.path(), words_of(GetParam().command + " " + GetParam().rest),
                           hardship);
  }

  [[nodiscard]] CliResult run(const Hardship& hardship) const {
    restore();
    return run_here(hardship);
  }

  // The calls of a kind that the task makes: the first, the `last` few, and two between.
  [[nodiscard]] std::set<int> calls_to_trip(const std::string& kind, int last) const {
    const std::string said = run({.trip = kind}).err;
    const int count = std::stoi(said.substr(said.rfind("calls: ") + 7));
    EXPECT_GT(count, 0) << "tripwire.c sees none of its calls";
    std::set<int> calls{1, (count + 2) / 3, (2 * count + 2) / 3};
    for (int call = std::max(1, count - last + 1); call <= count; ++call) {
      calls.insert(call);
    }
    return calls;
  }

  [[nodiscard]] AssertionResult finished(const CliResult& result) const {
    return result.status == done_ && files_in(out()) == new_
               ? AssertionSuccess()
               : AssertionFailure()
                     << "not the clean result; status " << result.status << ": " << result.err;
  }

  // After a failure that the program lived to report.
  [[nodiscard]] AssertionResult is_whole() const {
    const Files now = files_in(out());
    if (GetParam().output == Output::separate) {
      return each_is_earlier_or_new(now);
    }
    AssertionResult mixed = AssertionFailure() << "neither the earlier output nor the new:";
    for (const auto& [name, bytes] : now) {
      mixed << " " << name << (bytes == bytes_in(earlier_, name) ? "" : " (changed)");
    }
    return now == earlier_ || now == new_ ? AssertionSuccess() : mixed;
  }

  [[nodiscard]] AssertionResult is_whole_after_death() const {
    const Files now = without_hidden(files_in(out()));
    if (now == earlier_ || now == new_) {
      return AssertionSuccess();
    }
    if (GetParam().output == Output::world) {
      return is_refusal(run_in_hardship(out(), {"inspect", "world"}), kBadInput, "unfinished");
    }
    if (GetParam().output == Output::layout && !layouts_.contains(std::nullopt)) {
      return layouts_.contains(layout_hash()) ? AssertionSuccess()
                                              : AssertionFailure() << "it reads as another layout";
    }
    return each_is_earlier_or_new(now);
  }

  TempFolder folder_;
  Files earlier_, new_;
  int done_ = 0;

 private:
  [[nodiscard]] AssertionResult each_is_earlier_or_new(const Files& now) const {
    for (const Files* files : {&now, GetParam().output == Output::page ? &now : &earlier_}) {
      for (const auto& [name, ignored] : *files) {
        const std::optional<std::string> bytes = bytes_in(now, name);
        if (bytes != bytes_in(earlier_, name) && bytes != bytes_in(new_, name)) {
          return AssertionFailure() << name << " is damaged, lost or left over";
        }
      }
    }
    return AssertionSuccess();
  }

  // Nothing if there is no layout, or Strew cannot read it.
  [[nodiscard]] std::optional<std::uint64_t> layout_hash() const {
    const Words words = words_of(GetParam().rest);
    try {
      Warnings warnings;
      return GetParam().output == Output::layout
                 ? std::optional(hash_of(read_layout(folder_ / words.at(2), warnings)))
                 : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::set<std::optional<std::uint64_t>> layouts_;
};

class Writing : public Faults {};

TEST_P(Writing, ToAFullDisk) {
  for (const int call : calls_to_trip("full", 4)) {
    SCOPED_TRACE(call);
    EXPECT_TRUE(
        is_refusal(run({.trip = "full", .trip_at = call}), kCannotWrite, "free some space"));
    EXPECT_TRUE(is_whole());
  }
  // The kernel's own refusal, one byte short of the longest file.
  std::size_t longest = 0;
  for (const auto& [name, bytes] : new_) {
    longest = std::max(longest, bytes == bytes_in(earlier_, name) ? 0 : bytes.size());
  }
  EXPECT_TRUE(is_refusal(run({.file_bytes = longest - 1}), kCannotWrite, "free some space"));
  EXPECT_TRUE(is_whole());
}

TEST_P(Writing, ToAReadOnlyFolder) {
  const auto set_writable = [&](fs::perm_options how) {
    const fs::perms write = fs::perms::owner_write;
    fs::permissions(out(), write, how);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(out())) {
      fs::permissions(entry.path(), write, how);
    }
  };
  restore();
  set_writable(fs::perm_options::remove);
  EXPECT_TRUE(
      is_refusal(run_here({.obeys_permissions = true}), kCannotWrite, "Permission denied; "));
  set_writable(fs::perm_options::add);
  EXPECT_TRUE(files_in(out()) == earlier_);
}

TEST_P(Writing, WhenKilled) {
  for (const int call : calls_to_trip("kill", GetParam().output == Output::world ? 20 : 10)) {
    SCOPED_TRACE(call);
    ASSERT_EQ(run({.trip = "kill", .trip_at = call}).status, kKilled);
    EXPECT_TRUE(is_whole_after_death());
    if (GetParam().output == Output::world || GetParam().output == Output::page) {
      EXPECT_EQ(run_here({}).status, 0);
      EXPECT_TRUE(without_hidden(files_in(out())) == new_) << "another run did not mend it";
    }
  }
}

TEST_P(Faults, CtrlC) {
  int stopped = 0;
  for (const int call : calls_to_trip("stop", 1)) {
    SCOPED_TRACE(call);
    const CliResult result = run({.trip = "stop", .trip_at = call});
    stopped += result.status == kInterrupted ? 1 : 0;
    EXPECT_TRUE(result.status == kInterrupted ? is_whole() : finished(result));
  }
  EXPECT_GT(stopped, 0);
}

// The least in which the program starts, to 256 KiB; nothing if a sanitizer takes terabytes.
std::optional<std::uint64_t> memory_to_start() {
  const auto starts = [](std::uint64_t bytes) {
    return run_in_hardship(".", {"--version"}, {.memory_bytes = bytes}).status == 0;
  };
  std::uint64_t low = 0;
  std::uint64_t high = 512 * kMebibyte;
  if (!starts(high)) {
    return std::nullopt;
  }
  while (high - low > kMebibyte / 4) {
    const std::uint64_t middle = (low + high) / 2;
    (starts(middle) ? high : low) = middle;
  }
  return high;
}

TEST_P(Faults, ACapOnMemory) {
  static const std::optional<std::uint64_t> least = memory_to_start();
  if (!least) {
    GTEST_SKIP() << "this build cannot start under a cap";
  }
  for (std::uint64_t spare = kMebibyte / 8; spare < 4096 * kMebibyte; spare += spare * 2 / 3) {
    SCOPED_TRACE(spare);
    const CliResult result = run({.memory_bytes = *least + spare});
    if (result.status == done_) {
      EXPECT_TRUE(finished(result));
      return;
    }
    EXPECT_TRUE(is_refusal(result, kBadInput, "out of memory; "));
    EXPECT_TRUE(is_whole());
  }
  FAIL() << "no cap was enough";
}

std::vector<Task> writing_tasks() {
  std::vector<Task> writing = tasks();
  std::erase_if(writing, [](const Task& task) { return task.output == Output::nothing; });
  return writing;
}

INSTANTIATE_TEST_SUITE_P(Each, Writing, testing::ValuesIn(writing_tasks()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Each, Faults, testing::ValuesIn(tasks()),
                         testing::PrintToStringParamName());

// The commands that the help of `group` lists, with those of the groups among them.
std::set<std::string> commands_under(const std::string& group) {
  const std::string help = run_cli(".", words_of(group + " --help")).out;
  const std::size_t list = help.find("Subcommands:\n");
  if (list == std::string::npos) {
    return {group};
  }
  std::set<std::string> commands;
  std::istringstream lines(help.substr(list));
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(' ') == 2) {
      commands.merge(commands_under(group + (group.empty() ? "" : " ") + words_of(line).at(0)));
    }
  }
  return commands;
}

TEST(Tasks, CoverEveryCommandAndFormat) {
  // These touch no file, and print at once.
  std::set<std::string> covered{"completions", "manual", "schema"};
  std::set<std::string> names;
  for (const Task& task : tasks()) {
    covered.insert(task.command);
    names.insert(name_of(task));
  }
  EXPECT_EQ(covered, commands_under("")) << "each command needs a row in tasks.cpp";
  EXPECT_TRUE(names.contains("scatter_glb") && names.contains("scatter_strew"));
}

}  // namespace
}  // namespace strew::test
