#include "c/boundary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <new>
#include <stdexcept>
#include <utility>

#include "base/lists.hpp"
#include "io/file/platform.hpp"
#include "io/text/text.hpp"

namespace strew::c {
namespace {

constexpr std::size_t kLargestStruct = 1024;
constexpr std::size_t kLongestList = std::size_t{1} << 24U;

#ifdef _WIN32
// Its threads outlive a call. Elsewhere the linker sees to this.
const bool kStaysLoaded = platform::stay_loaded();
#endif

class OwnedMessage : public strew_message {
 public:
  OwnedMessage(std::int32_t of_kind, Message message)
      : strew_message{of_kind}, message_(std::move(message)), text_(message_.text()) {
    text = text_.c_str();
    place = message_.place.c_str();
    problem = message_.problem.c_str();
    fix = message_.fix.c_str();
  }
  OwnedMessage(const OwnedMessage&) = delete;
  OwnedMessage& operator=(const OwnedMessage&) = delete;

 private:
  Message message_;
  std::string text_;
};

// It has to be given out without allocating.
constexpr strew_message kOutOfMemory{
    STREW_ERROR_MEMORY, "there is not enough memory; ask for a smaller region, or stream to a file",
    "", "there is not enough memory", "ask for a smaller region, or stream to a file"};

strew_error* describe_exception() {
  try {
    throw;
  } catch (const Error& error) {
    static_assert(STREW_ERROR_USAGE + static_cast<int>(ErrorKind::cancelled) ==
                  STREW_ERROR_CANCELLED);
    return new OwnedMessage(STREW_ERROR_USAGE + static_cast<int>(error.kind()), error.message());
  } catch (const std::bad_alloc&) {
    return &kOutOfMemory;
  } catch (const std::length_error&) {
    return &kOutOfMemory;
  } catch (const std::filesystem::filesystem_error& error) {
    return new OwnedMessage(STREW_ERROR_INPUT,
                            {path_text(error.path1()), error.code().message(), "check the path"});
  } catch (const std::exception& error) {
    return new OwnedMessage(STREW_ERROR_INTERNAL, {"", error.what(), ""});
  } catch (...) {
    return new OwnedMessage(STREW_ERROR_INTERNAL, {"", "an unknown exception was thrown", ""});
  }
}

strew_error* convert_position(Point (*convert)(Space, const Point&), strew_space space,
                              double* position) {
  return guarded([&] {
    required(position, "position");
    const Point point = convert(space_from(space), {position[0], position[1], position[2]});
    position[0] = point.x;
    position[1] = point.y;
    position[2] = point.z;
  });
}

}  // namespace

strew_error* current_error() noexcept {
  try {
    return describe_exception();
  } catch (...) {
    return &kOutOfMemory;
  }
}

void refuse(std::string_view place, std::string_view problem, std::string_view fix) {
  throw Error(ErrorKind::usage, std::string(place), std::string(problem), std::string(fix));
}

void check_size(const void* bytes, std::size_t size, std::size_t known, std::string_view name) {
  if (size < known || size > kLargestStruct) {
    refuse(name, fmt::format("its size is {}, and not {}", size, known),
           "zero the struct, and set `size` to its sizeof");
  }
  const auto* start = static_cast<const unsigned char*>(bytes);
  if (std::any_of(start + known, start + size, [](unsigned char byte) { return byte != 0; })) {
    refuse(name, fmt::format("it sets members that Strew {} does not have", version()),
           "leave them zero, or use a later library");
  }
}

void check_list(const void* items, std::size_t count, std::string_view name) {
  if (count > kLongestList) {
    refuse(name, fmt::format("it has {} items", count),
           fmt::format("pass {} at most", kLongestList));
  }
  if (count > 0 && items == nullptr) {
    refuse(name, fmt::format("it is null, but its count is {}", count), "pass a valid pointer");
  }
}

std::string text_from(const char* text, std::string_view name) { return &required(text, name); }

std::vector<std::string> texts_from(const char* const* texts, std::size_t count,
                                    std::string_view name) {
  return list_from<std::string>(list_of(texts, count, name),
                                [&](const char* text) { return text_from(text, name); });
}

std::string layer_from(const char* text) { return composed(text_from(text, "layer")); }

std::vector<std::string> layers_from(const char* const* texts, std::size_t count) {
  std::vector<std::string> names = texts_from(texts, count, "layers");
  std::for_each(names.begin(), names.end(), [](std::string& name) { name = composed(name); });
  return names;
}

Path path_from(const char* text, std::string_view name) {
  const std::string bytes = text_from(text, name);
  if (bytes.empty()) {
    refuse(name, "it is empty", "give a path");
  }
#ifdef _WIN32
  // Elsewhere any bytes can name a file.
  if (const std::string shown = valid_utf8(bytes); shown != bytes) {
    throw Error(ErrorKind::input, shown, "its name is not UTF-8", "convert the path to UTF-8");
  }
#endif
  return std::u8string(bytes.begin(), bytes.end());
}

double finite_number(double number, std::string_view name) {
  if (!std::isfinite(number)) {
    refuse(name, fmt::format("it is {}", number), "give a finite number");
  }
  return number;
}

Space space_from(strew_space space) {
  static_assert(STREW_SPACE_BLENDER == static_cast<int>(Space::blender));
  if (space < STREW_SPACE_GLTF || space > STREW_SPACE_BLENDER) {
    refuse("space", fmt::format("there is no space {}", space), "use a STREW_SPACE_ constant");
  }
  return static_cast<Space>(space);
}

Region region_of(const strew_region* region) {
  const auto [x0, z0, x1, z1] = required(region, "region");
  return {x0, z0, x1, z1};
}

ScatterOptions scatter_options_from(const strew_scatter_options* given) {
  const strew_scatter_options options = sized(given, "options");
  return {options.region != nullptr ? std::optional(region_of(options.region)) : std::nullopt,
          layers_from(options.layers, options.layer_count)};
}

namespace {

// A call into a scripting language can cost as much as placing a thousand instances.
class ThinnedProgress {
 public:
  explicit ThinnedProgress(const strew_control& given) : given_(given) {}

  bool operator()(double share) {
    const auto now = std::chrono::steady_clock::now();
    if (share >= 1 || std::abs(share - told_share_) >= 0.01 ||
        now - told_time_ >= std::chrono::milliseconds(100)) {
      go_on_ = given_.progress(given_.user, share) != 0;
      told_share_ = share;
      told_time_ = now;
    }
    return go_on_;
  }

 private:
  strew_control given_;
  double told_share_ = -1;
  std::chrono::steady_clock::time_point told_time_;
  bool go_on_ = true;
};

}  // namespace

Caller::Caller(const strew_control* given) : given_(sized(given, "control")) {
  if (given_.threads < 0) {
    refuse("threads", fmt::format("it is {}", given_.threads), "give 0 for every core, or more");
  }
  if (!(given_.max_instances >= 0)) {
    refuse("max_instances", fmt::format("it is {}", given_.max_instances),
           "give a positive number");
  }
}

Control Caller::control() const {
  Control control{.threads = given_.threads};
  if (given_.max_instances > 0) {
    control.max_instances = given_.max_instances;
  }
  if (given_.progress != nullptr) {
    control.progress = ThinnedProgress(given_);
  }
  return control;
}

void Caller::warn(const Warnings& warnings) const {
  if (given_.warning == nullptr) {
    return;
  }
  for (const Message& warning : warnings) {
    const OwnedMessage message(STREW_WARNING, warning);
    given_.warning(given_.user, &message);
  }
}

}  // namespace strew::c

using namespace strew::c;

const char* strew_version() { return strew::version(); }

void strew_error_free(strew_error* error) {
  if (error != &kOutOfMemory) {
    delete static_cast<const OwnedMessage*>(error);
  }
}

strew_error* strew_position_in(strew_space space, double position[3]) {
  return convert_position(strew::position_in, space, position);
}

strew_error* strew_position_from(strew_space space, double position[3]) {
  return convert_position(strew::position_from, space, position);
}
