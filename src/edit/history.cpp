#include "edit/history.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/digest.hpp"
#include "edit/log_keys.hpp"
#include "recipe/validate.hpp"

namespace strew {
namespace {

struct EditHasher {
  std::uint64_t fingerprint = 0;
  Digest digest;

  void operator()(std::string_view /*key*/, const auto& member, const auto&... /*usual*/) {
    add(member);
  }
  void need(std::string_view /*key*/, const auto& member) { add(member); }
  void spread(const std::vector<EditedLayer>& layers) { add(layers); }
  void spread(const PaintBrush& brush) { digest.add(brush.path, brush.sphere); }
  void spread(const std::shared_ptr<const Reapplied>& settings) {
    add(settings);
    add(settings ? settings->density_adjust : std::nullopt);
  }

  template <class T>
  void add(const T& value) {
    if constexpr (kIsOptional<T> || kIsShared<T>) {
      digest.add(static_cast<bool>(value));
      if (value) {
        add(*value);
      }
    } else if constexpr (kIsList<T>) {
      digest.add(value.size());
      for (const auto& item : value) {
        add(item);
      }
    } else if constexpr (Tuple<T>) {
      for (const auto* number : components_of(value).numbers) {
        digest.add(*number);
      }
    } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string>) {
      digest.add(value);
    } else if constexpr (std::is_enum_v<T>) {
      digest.add(static_cast<int>(value));
    } else if constexpr (Is<T, Scale>) {
      digest.add(value.x, value.y, value.z, value.uniform);
    } else if constexpr (Is<T, Band>) {
      digest.add(value.range, value.falloff);
    } else if constexpr (Is<T, Asset>) {
      digest.add(asset_name(value), value.mesh);
    } else if constexpr (Is<T, AttributeInfo>) {
      digest.add(value.name, value.components);
    } else {
      log_keys(*this, value);
    }
  }
};

// Whether the later of two such edits overrides the earlier, so that to keep one is to replay it
// last. Between any others, what is not kept is dropped.
bool later_wins(const Edit& a, const Edit& b) {
  const auto is_zone = [](const Edit& edit) {
    return std::holds_alternative<Lock>(edit.action) || std::holds_alternative<Unlock>(edit.action);
  };
  const auto count = [&]<class Action>(const Action* /*tag*/) {
    return int{std::holds_alternative<Action>(a.action)} + std::holds_alternative<Action>(b.action);
  };
  return (is_zone(a) && is_zone(b)) || count(static_cast<const Stroke*>(nullptr)) == 2 ||
         count(static_cast<const AssetChange*>(nullptr)) == 1;
}

}  // namespace

std::uint64_t digest_of(const Edit& edit) {
  const auto* stroke = std::get_if<Stroke>(&edit.action);
  EditHasher hasher;
  hasher.digest.add(edit.action.index(), stroke != nullptr ? static_cast<int>(stroke->tool) : 0);
  std::visit([&](const auto& action) { hasher.add(action); }, edit.action);
  return hasher.digest.value();
}

void stamp_edit(Edit& edit, std::vector<std::uint64_t> heads) {
  edit.id = Digest(digest_of(edit), heads).value() | 1U;
  edit.after = std::move(heads);
}

History::History(const EditLog& log) : nodes_(log.size()) {
  std::unordered_map<std::uint64_t, std::size_t> by_id;
  std::set<std::size_t> heads;
  std::size_t section = 0;
  std::size_t first_chain = 0;
  for (std::size_t i = 0; i < log.size(); ++i) {
    const Edit& edit = *log[i];
    const auto twin = edit.after ? by_id.find(edit.id) : by_id.end();
    if (twin != by_id.end() && digest_of(*log[twin->second]) == digest_of(edit)) {
      continue;
    }
    order_.push_back(i);
    Node& node = nodes_[i];
    // A line that was copied and changed by hand counts as one without parents.
    if (!edit.after || twin != by_id.end()) {
      node.section = section + 1;
      section += 2;
      first_chain = chains_.size();
      heads.clear();
      continue;
    }
    std::set<std::size_t> parents;
    for (const std::uint64_t id : *edit.after) {
      const auto parent = by_id.find(id);
      if (parent == by_id.end()) {
        parents.insert(heads.begin(), heads.end());  // Its line was deleted by hand.
      } else if (nodes_[parent->second].section == section) {
        parents.insert(parent->second);
      }
    }
    node = {.section = section, .first_chain = first_chain, .parents = {parents.begin(), parents.end()}};
    link(i);
    for (const std::size_t parent : parents) {
      heads.erase(parent);
    }
    if (!heads.empty()) {
      merged_.push_back(i);
    }
    heads.insert(i);
    by_id.emplace(edit.id, i);
  }
  for (const std::size_t head : heads) {
    heads_.push_back(log[head]->id);
  }
  std::sort(heads_.begin(), heads_.end());
  // Nothing here depends on where a line stands in its section.
  std::sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(nodes_[a].section, nodes_[a].depth, log[a]->id) <
           std::tie(nodes_[b].section, nodes_[b].depth, log[b]->id);
  });
  read_settlements(log);
  put_kept_last(log);
}

// Puts an edit at the end of a parent's chain, or starts a chain with it.
void History::link(std::size_t edit) {
  Node& node = nodes_[edit];
  node.chain = chains_.size();
  for (const std::size_t parent : node.parents) {
    node.depth = std::max(node.depth, nodes_[parent].depth + 1);
    if (chains_[nodes_[parent].chain].back() == parent) {
      node.chain = std::min(node.chain, nodes_[parent].chain);
    }
  }
  if (node.parents.size() == 1 && node.chain < chains_.size()) {
    node.clock = nodes_[node.parents[0]].clock;
  } else {
    Clock clock;
    for (const std::size_t index : node.parents) {
      const Node& parent = nodes_[index];
      for (const auto& [chain, count] : *parent.clock) {
        clock[chain] = std::max(clock[chain], count);
      }
      clock[parent.chain] = std::max(clock[parent.chain], parent.position + 1);
    }
    node.clock = std::make_shared<const Clock>(std::move(clock));
  }
  chains_.resize(std::max(chains_.size(), node.chain + 1));
  node.position = chains_[node.chain].size();
  chains_[node.chain].push_back(edit);
}

std::size_t History::seen(std::size_t edit, std::size_t chain) const {
  const Node& node = nodes_[edit];
  const auto found = node.clock->find(chain);
  return chain == node.chain ? node.position : found != node.clock->end() ? found->second : 0;
}

bool History::precedes(std::size_t a, std::size_t b) const {
  if (std::max(a, b) >= nodes_.size()) {
    return a < b;
  }
  const Node& first = nodes_[a];
  if (a == b || first.section != nodes_[b].section) {
    return first.section < nodes_[b].section;
  }
  return first.position < seen(b, first.chain);
}

// The latest first, since a settlement can drop an earlier one.
void History::read_settlements(const EditLog& log) {
  std::set<std::uint64_t> dropped;
  std::set<std::size_t> cancelled;
  for (auto index = order_.rbegin(); index != order_.rend(); ++index) {
    const auto* settlement = std::get_if<Settlement>(&log[*index]->action);
    if (settlement == nullptr) {
      continue;
    }
    if (dropped.contains(id_of(*log[*index]))) {
      cancelled.insert(*index);
      continue;
    }
    for (const EditPart& part : settlement->drop) {
      dropped.insert(part.edit);
    }
    for (const Choice& choice : settlement->keep) {
      choices_.emplace(choice.edit, choice.over);
    }
  }
  std::erase_if(order_, [&](std::size_t index) { return cancelled.contains(index); });
}

// An edit waits for those that it was kept over, and its descendants wait for it.
void History::put_kept_last(const EditLog& log) {
  std::map<std::size_t, std::vector<std::size_t>> losers;
  if (!choices_.empty()) {
    for_each_concurrent([&](std::size_t a, std::size_t b) {
      for (const auto& [kept, over] : {std::pair(a, b), std::pair(b, a)}) {
        if (keeps(log[kept]->id, log[over]->id) && later_wins(*log[a], *log[b])) {
          losers[kept].push_back(over);
        }
      }
    });
  }
  if (losers.empty()) {
    return;
  }
  std::set<std::size_t> pending(order_.begin(), order_.end());
  std::vector<std::size_t> waiting;
  const auto is_ready = [&](std::size_t edit) {
    const auto is_pending = [&](std::size_t other) { return pending.contains(other); };
    return std::ranges::none_of(nodes_[edit].parents, is_pending) &&
           std::ranges::none_of(losers[edit], is_pending);
  };
  const std::vector<std::size_t> sorted = std::exchange(order_, {});
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    waiting.push_back(sorted[i]);
    const bool ends_section =
        i + 1 == sorted.size() || nodes_[sorted[i + 1]].section != nodes_[sorted[i]].section;
    while (!waiting.empty()) {
      auto next = std::find_if(waiting.begin(), waiting.end(), is_ready);
      if (next == waiting.end() && !ends_section) {
        break;
      }
      // Choices that contradict each other cannot all hold, and stay in conflict.
      next = next == waiting.end() ? waiting.begin() : next;
      order_.push_back(*next);
      pending.erase(*next);
      waiting.erase(next);
    }
  }
}

}  // namespace strew
