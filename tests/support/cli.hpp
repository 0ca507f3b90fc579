// Runs the real command line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace strew::test {

struct CliResult {
  int status = 0;
  std::string out, err;
};

/// Runs `strew arguments...` in `folder`. `prelude` is shell text that goes before the program,
/// such as "STREW_SIMD=scalar", "ulimit -f 8;" or "echo 1 |".
CliResult run_cli(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                  const std::string& prelude = "");

}  // namespace strew::test
