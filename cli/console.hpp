// What the CLI says on stderr: warnings, errors and progress.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "command.hpp"
#include "strew/scatter.hpp"

namespace strew::cli {

/// Call it before any command runs.
void prepare_process();

/// Text from a user's file, with the characters that would command a terminal made harmless.
std::string printable(std::string_view text);

void print_error(std::string_view text);
void print_warnings(const Warnings& warnings);

/// The options that a Job reads.
Option threads_option();
Option max_instances_option();

/// A long run. While it lives, a terminal shows its progress and Ctrl-C cancels it cleanly.
class Job {
 public:
  /// The command must have threads_option, and max_instances_option if it places anything.
  Job(std::string label, const Arguments& arguments);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] const Control& control() const { return control_; }
  /// Whether Ctrl-C has been pressed while a Job lived.
  static bool interrupted();
  /// Clears the progress line, so that something else can be printed.
  void clear();

 private:
  bool show(double done);

  std::string label_;
  Control control_;
  std::chrono::steady_clock::time_point next_shown_;
  bool on_screen_ = false;
};

}  // namespace strew::cli
