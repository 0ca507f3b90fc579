// Changes shapes and a layer's numbers in a recipe's own text, and keeps its comments and layout.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "io/text/json.hpp"

namespace strew {

/// {"shapes", NAME}, {"shapes", NAME, KEY} or {"layers", NAME, KEY}.
using KeyPath = std::vector<std::string>;

struct KeySetting {
  KeyPath path;
  Json value;  ///< Null takes the key away.
};

/// The keys of a layer that can be set. None of them names a file.
const std::vector<std::string>& settable_layer_keys();

/// It does not check that the recipe still makes sense.
class RecipeKeys {
 public:
  /// `text` is the file's own bytes, and `file` what messages call it.
  RecipeKeys(std::string text, std::string file);

  [[nodiscard]] const std::string& text() const { return text_; }

  /// Whether the layer is written in this file, and not in a biome's.
  [[nodiscard]] bool has_layer(const std::string& name) const {
    return layer_index(name).has_value();
  }
  /// Null if the file does not give it.
  [[nodiscard]] Json value_at(const KeyPath& path) const;

  /// Throws a usage error for any other kind of path, and for a shape that names a file.
  void set(const KeySetting& setting);

 private:
  void parse();
  [[nodiscard]] std::optional<std::size_t> layer_index(const std::string& name) const;

  std::string text_;
  JsonSource source_;
  Json json_;
};

}  // namespace strew
