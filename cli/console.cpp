#include "console.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "io/file/platform.hpp"

namespace strew::cli {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kQuietStart{400};
constexpr std::chrono::milliseconds kBetweenUpdates{100};

std::atomic<bool> signalled{false};

// A second signal ends the process at once.
void on_interrupt(int number) {
  signalled = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

void prepare_process() { platform::survive_file_size_limit(); }

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    safe += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return safe;
}

void print_error(std::string_view text) { fmt::print(stderr, "error: {}\n", printable(text)); }

void print_warnings(const Warnings& warnings) {
  for (const Message& warning : warnings) {
    fmt::print(stderr, "warning: {}\n", printable(warning.text()));
  }
}

Option threads_option() { return {"--threads", "N", "Threads to use (default: every core)"}; }

Option max_instances_option() {
  return {"--max-instances", "N", "Refuse a run estimated to place more (default: 2e9)"};
}

Job::Job(std::string label, const Arguments& arguments)
    : label_(std::move(label)), next_shown_(Clock::now() + kQuietStart) {
  if (arguments.takes("--threads")) {
    control_.threads = static_cast<int>(arguments.whole("--threads", 0, 1024).value_or(0));
  }
  if (arguments.takes("--max-instances")) {
    control_.max_instances = arguments.number("--max-instances").value_or(control_.max_instances);
  }
  control_.progress = [this](double done) { return show(done); };
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

Job::~Job() {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  clear();
}

bool Job::interrupted() { return signalled; }

void Job::clear() {
  if (std::exchange(on_screen_, false)) {
    std::fputs("\r\033[K", stderr);
  }
}

bool Job::show(double done) {
  if (Clock::now() >= next_shown_ && platform::stderr_is_terminal()) {
    fmt::print(stderr, "\r{} {:3.0f}%", label_, 100 * done);
    on_screen_ = true;
    next_shown_ = Clock::now() + kBetweenUpdates;
  }
  return !signalled;
}

}  // namespace strew::cli
