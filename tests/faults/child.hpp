// Runs the CLI where something is about to go wrong.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/cli.hpp"

namespace strew::test {

using Words = std::vector<std::string>;

struct Hardship {
  std::optional<std::uint64_t> file_bytes;    ///< The longest file that it may write.
  std::optional<std::uint64_t> memory_bytes;  ///< Its address space.
  bool obeys_permissions = false;             ///< Even as root.
  std::string trip;                           ///< See tripwire.c.
  int trip_at = 0;
  /// SIGINT comes once it has had this much processor time, and SIGKILL if it takes 20 s more.
  std::optional<double> interrupt_after_seconds;
};

/// The result has no `out`. A death by signal has the status 128 + the signal.
CliResult run_in_hardship(const std::filesystem::path& folder, const Words& arguments,
                          const Hardship& hardship = {});

}  // namespace strew::test
