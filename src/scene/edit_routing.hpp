// Which layers of a recipe each edit is for, and what the recipe must get back for them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "edit/replay.hpp"

namespace strew {

class Router {
 public:
  explicit Router(const Recipe& recipe);

  [[nodiscard]] std::optional<std::size_t> named(const std::string& name) const;
  /// By its name; else the layer that has its fingerprint, or that has the name as its seed.
  [[nodiscard]] std::optional<std::size_t> find(const EditedLayer& layer) const;
  [[nodiscard]] std::uint64_t fingerprint(std::size_t layer) const { return fingerprints_[layer]; }

  /// For each layer, the edits other than strokes that bear on it, from index `first` on.
  [[nodiscard]] std::vector<std::vector<HandEntry>> hand_entries(const EditLog& log,
                                                                 std::size_t first) const;

 private:
  std::map<std::string, std::size_t> by_name_, by_seed_;
  std::vector<std::uint64_t> fingerprints_;
  std::vector<bool> at_run_time_;
};

/// The layers that an edit names.
std::vector<const EditedLayer*> layers_named(const Edit& edit);

/// Gives a valid recipe back the assets that records need, with weight 0, and the layers that
/// locks hold, with density 0. An asset whose model is not at hand stays missing.
void restore_held_parts(Recipe& recipe);

}  // namespace strew
