#include "faults/child.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <ctime>
#include <system_error>
#include <thread>

#include "support/paths.hpp"

namespace strew::test {
namespace {

constexpr int kCannotStart = 99;
constexpr std::uint64_t kSecondsToStop = 20;

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_for(const Hardship& hardship) {
  Words variables;
  if (!hardship.trip.empty()) {
    variables = {"LD_PRELOAD=" + (cli_path().parent_path() / "libstrew_tripwire.so").string(),
                 "STREW_TRIP=" + hardship.trip, "STREW_TRIP_AT=" + std::to_string(hardship.trip_at),
                 "ASAN_OPTIONS=verify_asan_link_order=0"};
  }
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  return variables;
}

template <class Resource>
void limit(Resource resource, std::optional<std::uint64_t> most) {
  const rlimit both{most.value_or(0), most.value_or(0)};
  if (most && setrlimit(resource, &both) != 0) {
    _exit(kCannotStart);
  }
}

// Between fork and exec, so it may not allocate.
void impose(const Hardship& hardship) {
  std::signal(SIGINT, SIG_DFL);  // A shell's background jobs ignore it.
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_FSIZE, hardship.file_bytes);
  limit(RLIMIT_AS, hardship.memory_bytes);
  if (hardship.interrupt_after_seconds) {
    limit(RLIMIT_CPU,
          static_cast<std::uint64_t>(*hardship.interrupt_after_seconds) + kSecondsToStop);
  }
  // Unlike another user, root without this right can still reach a build in its own home.
  if (hardship.obeys_permissions && geteuid() == 0 &&
      prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) != 0) {
    _exit(kCannotStart);
  }
}

bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// Processor time, unlike the clock's, does not depend on how busy the machine is.
void interrupt_after(pid_t child, double seconds) {
  clockid_t clock{};
  clock_getcpuclockid(child, &clock);
  timespec used{};
  while (!has_ended(child) && clock_gettime(clock, &used) == 0 &&
         static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec) < seconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill(child, SIGINT);
}

}  // namespace

CliResult run_in_hardship(const std::filesystem::path& folder, const Words& arguments,
                          const Hardship& hardship) {
  Words line{cli_path().string()};
  line.insert(line.end(), arguments.begin(), arguments.end());
  Words variables = environment_for(hardship);
  const std::vector<char*> words = pointers_to(line);
  const std::vector<char*> environment = pointers_to(variables);
  // A pipe, since a limit on files would cut the message short.
  std::array<int, 2> errors{};
  const pid_t child = pipe2(errors.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  if (child == 0) {
    const int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(errors[1], STDERR_FILENO);
    if (chdir(folder.c_str()) == 0) {
      impose(hardship);
      execve(words[0], words.data(), environment.data());
    }
    _exit(kCannotStart);
  }
  close(errors[1]);
  if (hardship.interrupt_after_seconds) {
    interrupt_after(child, *hardship.interrupt_after_seconds);
  }
  CliResult result;
  std::array<char, 4096> piece{};
  for (ssize_t got = 0; (got = read(errors[0], piece.data(), piece.size())) > 0;) {
    result.err.append(piece.data(), static_cast<std::size_t>(got));
  }
  close(errors[0]);
  int status = 0;
  waitpid(child, &status, 0);
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

}  // namespace strew::test
