// How every format refuses a file from a later release.
#pragma once

#include <cstdint>
#include <string>

namespace strew {

inline constexpr const char* kNewerVersionFix = "use a newer Strew";

/// `kind` is such as "recipe" or "layout".
inline std::string newer_version_problem(const std::string& kind, std::uint64_t version,
                                         std::uint64_t newest) {
  return "this is a version " + std::to_string(version) + " " + kind +
         ", and this Strew reads up to version " + std::to_string(newest);
}

}  // namespace strew
