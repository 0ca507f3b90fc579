#include "recipe/key_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/suggest.hpp"
#include "recipe/recipe_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

class LimitChecker {
 public:
  explicit LimitChecker(const Recipe& recipe) : recipe_(recipe) {}

  template <class T>
  void check(const T& value, const Key& key, const std::string& path) const {
    if constexpr (kIsOptional<T>) {
      if (value) {
        check(*value, key, path);
      }
    } else if constexpr (kIsList<T>) {
      check_count(value.size(), key, path);
      for (std::size_t i = 0; i < value.size(); ++i) {
        check(value[i], key, join_keys(path, i));
      }
    } else if constexpr (kIsMap<T>) {
      check_count(value.size(), key, path);
      for (const auto& [name, item] : value) {
        check(item, key, join_keys(path, name));
      }
    } else if constexpr (Tuple<T>) {
      check_tuple(value, key, path);
    } else if constexpr (std::is_enum_v<T>) {
      check_number(static_cast<int>(value), between(0, names_of(value).size() - 1.0), path);
    } else if constexpr (std::is_arithmetic_v<T>) {
      check_number(static_cast<double>(value), Is<T, bool> ? Limits{} : key.limits, path);
    } else if constexpr (Is<T, std::string>) {
      check_choice(value, key, path);
    } else {
      check_struct(value, key, path);
    }
  }

 private:
  template <class T>
  void check_struct(const T& value, const Key& key, const std::string& path) const {
    if constexpr (Is<T, Scale>) {
      if (value.uniform) {
        check(value.x, key, path);
        return;
      }
    }
    const auto visit = [&](std::string_view name, const auto& member, Key own) {
      // A band's range is held to the limits of the key that it stands for, such as a slope's.
      own.limits = own.shorthand ? key.limits : own.limits;
      check(member, own, join_keys(path, name));
    };
    describe(visit, value);
  }

  template <class T>
  void check_tuple(const T& value, const Key& key, const std::string& path) const {
    for (const auto* number : components_of(value).numbers) {
      check_number(*number, key.limits, path);
    }
    if constexpr (Is<T, Range>) {
      if (value.min > value.max) {
        refuse_key(recipe_, path, fmt::format("[{}, {}] runs backwards", value.min, value.max),
                   "put the smaller number first");
      }
    }
  }

  void check_number(double number, const Limits& limits, const std::string& path) const {
    if (!limits.allow(number)) {
      const std::string allowed = limits.text();
      refuse_key(recipe_, path, fmt::format("{} is out of range", number),
                 "it must be " + (allowed.empty() ? "finite" : allowed));
    }
  }

  void check_count(std::size_t count, const Key& key, const std::string& path) const {
    if (key.most_items != 0 && count > key.most_items) {
      refuse_key(recipe_, path, fmt::format("there are {}", count),
                 fmt::format("keep to {} at most", key.most_items));
    }
  }

  void check_choice(const std::string& text, const Key& key, const std::string& path) const {
    if (!text.empty() && !key.choices.empty() &&
        std::find(key.choices.begin(), key.choices.end(), text) == key.choices.end()) {
      refuse_key(recipe_, path, fmt::format("there is no choice \"{}\"", text),
                 suggest_name(text, choices_of<std::string>(key)));
    }
  }

  const Recipe& recipe_;
};

}  // namespace

void check_key_limits(const Recipe& recipe) { LimitChecker(recipe).check(recipe, {}, ""); }

void refuse_key(const Recipe& recipe, std::string_view key_path, std::string problem,
                std::string fix) {
  throw Error(ErrorKind::usage, place_of(recipe, key_path), std::move(problem), std::move(fix));
}

}  // namespace strew
