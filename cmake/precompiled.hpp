// What most units include. The linter compiles without it, and so finds a missing include.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

// On a system that keeps it elsewhere, each unit finds it for itself.
#if __has_include(<nlohmann/json.hpp>)
#include <nlohmann/json.hpp>
#endif
