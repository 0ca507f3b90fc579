#include "audit/blockers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "edit/probe.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

// Keeps the instance whose footprint comes nearest to a candidate.
class Nearest {
 public:
  explicit Nearest(const Blocked& blocked) : blocked_(blocked) {}

  void offer(Subject subject, double footprint) {
    const double x = subject.position.x - metres(blocked_.x);
    const double z = subject.position.z - metres(blocked_.z);
    const std::pair score(std::sqrt(x * x + z * z) - footprint, subject.id);
    if (score < best_) {
      best_ = score;
      found_ = std::move(subject);
    }
  }

  [[nodiscard]] const std::optional<Subject>& found() const { return found_; }

 private:
  Blocked blocked_;
  std::pair<double, std::uint64_t> best_{HUGE_VAL, 0};
  std::optional<Subject> found_;
};

void offer_placed(const std::shared_ptr<const LayerPlan>& other, const Box& around,
                  Workspace& space, Nearest& nearest) {
  for_each_placed(other, around, space, [&](std::int64_t x, std::int64_t z, const Placed& placed) {
    nearest.offer({other->name,
                   other->assets[placed.asset].name,
                   placed.id,
                   {metres(x), metres(placed.y), metres(z)}},
                  placed.footprint);
  });
}

// A layer that avoids itself yields to earlier candidates, whether or not they stand.
void offer_rivals(const LayerView& layer, const Blocked& blocked, const Box& around,
                  Workspace& space, Nearest& nearest) {
  Work work = space.work(layer.plan(), around);
  Candidates& rows = work.rows;
  rows.clear();
  layer.plan().source->generate(work, blocked.rank);
  reset_factors(rows);
  pose_rows(work, nullptr);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (std::pair(rows.rank[i], rows.id(i)) < std::pair(blocked.rank, blocked.id)) {
      nearest.offer(subject_of(layer, around, rows, i), rows.footprint[i]);
    }
  }
}

void offer_pinned(const LayerView& layer, const Blocked& blocked, const Box& around,
                  Nearest& nearest) {
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  bool edited_itself = false;
  edits->pinned->taken.for_each(around, [&](const InstanceName& name) {
    edited_itself = edited_itself || name.id == blocked.id;
  });
  edits->pinned->instances.for_each(around, [&](const Pinned& pinned) {
    if (!edited_itself || pinned.id == blocked.id) {
      nearest.offer({layer.info().name,
                     layer.info().assets[pinned.asset].name,
                     pinned.id,
                     {metres(pinned.x), metres(pinned.y), metres(pinned.z)}},
                    pinned.footprint);
    }
  });
}

}  // namespace

Subject subject_of(const LayerView& layer, const Box& box, const Candidates& rows,
                   std::size_t row) {
  return {layer.info().name,
          rows.asset.live() ? layer.info().assets[rows.asset[row]].name : "",
          rows.id(row),
          {metres(box.x0 + rows.x[row]), rows.y.live() ? metres(rows.y[row]) : 0,
           metres(box.z0 + rows.z[row])}};
}

std::optional<Subject> find_blocker(const LayerView& layer, const Step& rule,
                                    const Blocked& blocked, Workspace& space) {
  const Step::Traits& traits = rule.traits();
  const Box around = box_at(blocked.x, blocked.z)
                         .grown(units_up(traits.inputs.reach) + 1)
                         .cut_to(layer.plan().ground->extent());
  Nearest nearest(blocked);
  if (traits.kind == Kind::avoid_self) {
    offer_rivals(layer, blocked, around, space.deeper(), nearest);
  } else if (traits.kind == Kind::avoid) {
    for (const auto& other : traits.inputs.layers) {
      offer_placed(other, around, space, nearest);
    }
  } else if (traits.kind == Kind::compete) {
    for (const std::string& rival : traits.inputs.rivals) {
      offer_placed(layer.scene.layers[layer.scene.layer_index(rival, "compete")],
                   box_at(blocked.x, blocked.z), space, nearest);
    }
  } else if (traits.kind == Kind::make_room) {
    offer_pinned(layer, blocked, around, nearest);
  }
  return nearest.found();
}

}  // namespace strew
