// What holds for an edit whatever the recipe says. Each check throws a usage error at a key's name.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "recipe/describe.hpp"
#include "strew/editor.hpp"
#include "strew/error.hpp"

namespace strew {

/// Of a brush's radius and of one step of its path, in metres, so that differences fit 32 bits.
inline constexpr double kLongestBrush = 1e5;

/// Of the radius that a deleted instance keeps clear, in metres.
inline constexpr double kWidestClearing = 1000;

void check_number(std::string_view key, double number, const Limits& limits);
void check_point(std::string_view key, const MapPoint& point);
void check_region(const Region& region);
void check_brush(const PaintBrush& brush);
void check_edit(const Edit& edit);

/// The layers that an edit names, in its own order.
template <Is<Edit> AnyEdit>
auto layers_named(AnyEdit& edit) {
  std::vector<std::conditional_t<std::is_const_v<AnyEdit>, const EditedLayer*, EditedLayer*>> named;
  std::visit(
      [&](auto& action) {
        if constexpr (requires { action.layers[0].layer; }) {
          for (auto& records : action.layers) {
            named.push_back(&records.layer);
          }
        } else if constexpr (requires { action.layers[0].fingerprint; }) {
          for (auto& layer : action.layers) {
            named.push_back(&layer);
          }
        } else if constexpr (requires { action.layer.fingerprint; }) {
          named.push_back(&action.layer);
        }
      },
      edit.action);
  return named;
}

/// The records that an edit holds: its own, or a lock's for each layer.
template <Is<Edit> AnyEdit>
auto records_in(AnyEdit& edit) {
  auto* records = std::get_if<Records>(&edit.action);
  auto* lock = std::get_if<Lock>(&edit.action);
  return lock != nullptr ? std::span(lock->layers) : std::span(records, records != nullptr ? 1 : 0);
}

// Which edits of a log were made in sight of which others, and the one order in which they replay
// however its branches were merged.

/// A hash of what an edit does.
std::uint64_t digest_of(const Edit& edit);

/// Its own id, or for one that has none, its digest.
inline std::uint64_t id_of(const Edit& edit) { return edit.id != 0 ? edit.id : digest_of(edit); }

/// Gives an edit its `after` and its id, as the next after `heads`.
void stamp_edit(Edit& edit, std::vector<std::uint64_t> heads);

/// Edits name their parents as commits do. One with no `after`, as 1.0 wrote them, comes after all
/// above it and before all below it, so those cut the log into sections. Within a section each
/// edit has a vector clock over chains of edits (Fidge 1988; Mattern 1989).
/// Edits are given by their indexes in the log.
class History {
 public:
  explicit History(const EditLog& log);

  /// Without the lines that a merge has repeated, and the settlements that were dropped.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  /// The ids of the edits that no other follows.
  [[nodiscard]] const std::vector<std::uint64_t>& heads() const { return heads_; }

  [[nodiscard]] bool has_branches() const { return !merged_.empty(); }

  /// Whether `b` was made with `a` in its log. An index past the log's end follows all of it.
  [[nodiscard]] bool precedes(std::size_t a, std::size_t b) const;
  /// Whether two edits were made on different branches.
  [[nodiscard]] bool concurrent(std::size_t a, std::size_t b) const {
    return a != b && !precedes(a, b) && !precedes(b, a);
  }
  /// Calls `visit(a, b)` once for each such pair.
  template <class Visit>
  void for_each_concurrent(const Visit& visit) const {
    for (const std::size_t b : merged_) {
      for (std::size_t chain = nodes_[b].first_chain; chain < chains_.size(); ++chain) {
        const std::vector<std::size_t>& edits = chains_[chain];
        for (std::size_t i = seen(b, chain); i < edits.size() && edits[i] < b; ++i) {
          visit(edits[i], b);
        }
      }
    }
  }

  /// Whether a settlement keeps the edit with the first id over that with the second, or with 0,
  /// keeps it although it is an orphan.
  [[nodiscard]] bool keeps(std::uint64_t kept, std::uint64_t over) const {
    return choices_.contains({kept, over});
  }
  [[nodiscard]] const auto& choices() const { return choices_; }

 private:
  using Clock = std::map<std::size_t, std::size_t>;  // How many of each chain's edits it follows.
  struct Node {
    std::size_t section = 0, first_chain = 0, chain = 0, position = 0, depth = 0;
    std::shared_ptr<const Clock> clock;  // Shared along a chain, whose own entry may be behind.
    std::vector<std::size_t> parents;
  };

  [[nodiscard]] std::size_t seen(std::size_t edit, std::size_t chain) const;
  void link(std::size_t edit);
  void read_settlements(const EditLog& log);
  void put_kept_last(const EditLog& log);

  std::vector<Node> nodes_;
  std::vector<std::vector<std::size_t>> chains_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> merged_;  // The edits that do not follow all above them.
  std::vector<std::uint64_t> heads_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> choices_;
};

}  // namespace strew
