// Where a piece forks. Sweeping from its tips toward its base, each tip starts a run of points, and
// runs join where the surface does. A run that is long enough when it joins is an arm.

#include "bake/plant/pieces.hpp"

namespace strew::bake::plant {
namespace {

struct Run {
  float tip = 0;   // Its greatest distance.
  float area = 0;  // With all that has joined it.
  bool wood = false;
  bool forked = false;
  Index joined = kNone;  // The run that carried on where this one ended.
  Index owner = kNone;   // The run that took its points, if it was too short to be an arm.
  Index fork = kNone;    // The point where it ended.
};

Index follow(std::vector<Run>& runs, Index run, Index Run::*link) {
  Index last = run;
  while (runs[last].*link != kNone) {
    last = runs[last].*link;
  }
  while (run != last) {
    run = std::exchange(runs[run].*link, last);
  }
  return last;
}

class Splitter {
 public:
  Splitter(const Anatomy& anatomy, Index piece, std::vector<Index>& labels)
      : anatomy_(anatomy),
        surface_(anatomy.surface),
        index_(piece),
        piece_(anatomy.pieces[piece]),
        labels_(labels),
        points_(anatomy.points_of(piece).begin(), anatomy.points_of(piece).end()) {
    std::sort(points_.begin(), points_.end(), [&](Index a, Index b) { return before(a, b); });
  }

  std::vector<Arm> split() {
    for (const Index point : points_) {
      labels_[point] = kNone;
    }
    for (const Index point : points_) {
      sweep(point);
    }
    number_arms();
    if (arms_.size() > 1) {
      share_out_hub();
      find_forks();
      judge_shapes();
    }
    return std::move(arms_);
  }

 private:
  [[nodiscard]] float height(Index point) const { return anatomy_.distances[point] - piece_.start; }
  [[nodiscard]] bool before(Index a, Index b) const {
    return std::pair(anatomy_.distances[a], a) > std::pair(anatomy_.distances[b], b);
  }

  // Wood forks into twigs of any size, but a leaf's lobes are not leaves.
  [[nodiscard]] bool is_arm(const Run& run, Index at) const {
    const float length = run.tip - height(at);
    if (!run.wood && anatomy_.wood[at] != 0) {
      return length > 0;
    }
    return run.forked || (length > (run.wood ? 0.025F : 0.25F) * height(points_[0]) &&
                          length * length > 0.4F * run.area);
  }

  Index start_run(Index point) {
    runs_.push_back({.tip = height(point), .wood = anatomy_.wood[point] != 0});
    return static_cast<Index>(runs_.size() - 1);
  }

  void sweep(Index point) {
    met_.clear();
    for (const Index next : surface_.neighbours[point]) {
      if (labels_[next] != kNone) {
        met_.push_back(follow(runs_, labels_[next], &Run::joined));
      }
    }
    std::sort(met_.begin(), met_.end());
    met_.erase(std::unique(met_.begin(), met_.end()), met_.end());
    const bool wood = anatomy_.wood[point] != 0;
    if (std::none_of(met_.begin(), met_.end(), [&](Index r) { return runs_[r].wood || !wood; })) {
      met_.push_back(start_run(point));
    }
    // The stoutest arm carries on.
    const Index elder = least(met_, [&](Index r) {
      const bool arm = is_arm(runs_[r], point);
      return std::tuple(!runs_[r].wood, !arm, arm ? -runs_[r].area : -runs_[r].tip);
    });
    for (const Index run : met_) {
      if (run == elder) {
        continue;
      }
      if (is_arm(runs_[run], point)) {
        runs_[elder].forked = true;
        runs_[run].fork = point;
        ended_.push_back(run);
      } else {
        runs_[run].owner = elder;
      }
      runs_[run].joined = elder;
      runs_[elder].area += runs_[run].area;
    }
    runs_[elder].area += surface_.point_area[point];
    labels_[point] = elder;
  }

  // Arms that part near the base are equals, as the fronds of a crown are. They come first.
  void number_arms() {
    const Index main = follow(runs_, labels_[points_.back()], &Run::joined);
    const auto equal = [&](Index r) {
      const Run& run = runs_[r];
      return run.wood == runs_[main].wood &&
             height(run.fork) <= (run.wood ? 0.02F : 0.4F) * run.tip;
    };
    std::reverse(ended_.begin(), ended_.end());
    equals_ = 1 + (std::stable_partition(ended_.begin(), ended_.end(), equal) - ended_.begin());
    // Two blades that leave the ground from one edge are one blade, folded there.
    if (equals_ == 2 && piece_.rooted && !runs_[main].wood && height(runs_[ended_[0]].fork) == 0) {
      runs_[ended_[0]].owner = main;
      ended_.erase(ended_.begin());
      equals_ = 1;
    }
    ended_.insert(ended_.begin(), main);
    std::vector<Index> arm_of_run(runs_.size());
    for (const Index run : ended_) {
      arm_of_run[run] = static_cast<Index>(arms_.size());
      arms_.push_back({.wood = runs_[run].wood, .pivot = piece_.pivot});
    }
    for (const Index point : points_) {
      labels_[point] = arm_of_run[follow(runs_, labels_[point], &Run::owner)];
    }
  }

  // The neighbour that the shortest path to `point` comes through, or `point` at the base.
  [[nodiscard]] Index below(Index point) const {
    const auto through = [&](Index next) {
      return height(next) + distance(surface_.points[next], surface_.points[point]);
    };
    const Index next = least(surface_.neighbours[point], through);
    return height(next) < height(point) ? next : point;
  }

  // Below the forks of equals, a point goes to the one that rises most steeply from it. Each of
  // them then pivots where its own paths start.
  void share_out_hub() {
    if (equals_ == 1) {
      return;
    }
    float hub = 0;
    for (std::size_t arm = 1; arm < equals_; ++arm) {
      hub = std::max(hub, height(runs_[ended_[arm]].fork));
    }
    for (const Index point : points_) {
      if (height(point) > hub || labels_[point] >= equals_) {
        continue;
      }
      const auto fall = [&](Index next) {
        return labels_[next] < equals_ ? (height(point) - height(next)) /
                                             distance(surface_.points[point], surface_.points[next])
                                       : 0;
      };
      const Index uphill = least(surface_.neighbours[point], fall);
      labels_[point] = fall(uphill) < 0 ? labels_[uphill] : labels_[point];
    }
    const Indices by_index = anatomy_.points_of(index_);
    const auto slot = [&](Index point) {
      return std::lower_bound(by_index.begin(), by_index.end(), point) - by_index.begin();
    };
    std::vector<Vec3> origins(points_.size());
    std::vector<Mean> pivots(arms_.size());
    for (auto point = points_.rbegin(); point != points_.rend(); ++point) {
      const Index from = below(*point);
      origins[slot(*point)] = from == *point ? surface_.points[from] : origins[slot(from)];
      pivots[labels_[*point]].add(origins[slot(*point)]);
    }
    for (std::size_t arm = 0; arm < equals_; ++arm) {
      arms_[arm].pivot = pivots[arm].value_or(piece_.pivot);
    }
  }

  void find_forks() {
    for (std::size_t arm = equals_; arm < arms_.size(); ++arm) {
      arms_[arm].parent = labels_[runs_[ended_[arm]].fork];
    }
    for (const Index point : points_) {
      Arm& arm = arms_[labels_[point]];
      for (const Index next : surface_.neighbours[point]) {
        if (labels_[next] == arm.parent) {
          arm.support.push_back(next);
        }
      }
    }
    for (std::size_t index = equals_; index < arms_.size(); ++index) {
      std::vector<Index>& support = arms_[index].support;
      support.push_back(runs_[ended_[index]].fork);
      std::sort(support.begin(), support.end());
      support.erase(std::unique(support.begin(), support.end()), support.end());
      arms_[index].pivot = middle_of(surface_, support);
    }
  }

  // Without a hint, one piece may still be a stem with sheets welded to it.
  void judge_shapes() {
    if (std::none_of(points_.begin(), points_.end(), [&](Index p) { return surface_.on_rim[p]; })) {
      return;
    }
    std::vector<std::vector<Index>> faces(arms_.size());
    for (const Index face : surface_.piece_faces[index_]) {
      const Index top = least(surface_.faces[face], [&](Index point) { return -height(point); });
      if (anatomy_.hints[top] == Hint::none) {
        faces[labels_[top]].push_back(face);
      }
    }
    for (std::size_t arm = 0; arm < arms_.size(); ++arm) {
      if (!faces[arm].empty()) {
        arms_[arm].wood = !is_sheet(surface_, faces[arm]);
      }
    }
  }

  const Anatomy& anatomy_;
  const Surface& surface_;
  Index index_;
  const Piece& piece_;
  std::vector<Index>& labels_;  // Runs during the sweep, and arms after it.
  std::vector<Index> points_;   // Farthest first.
  std::vector<Run> runs_;
  std::vector<Index> met_, ended_;
  std::vector<Arm> arms_;
  std::size_t equals_ = 1;
};

}  // namespace

std::vector<Arm> split_piece(const Anatomy& anatomy, Index index, std::vector<Index>& arm_of) {
  const Piece& piece = anatomy.pieces[index];
  if (!piece.mass && anatomy.points_of(index).size() > 4) {
    return Splitter(anatomy, index, arm_of).split();
  }
  for (const Index point : anatomy.points_of(index)) {
    arm_of[point] = 0;
  }
  return {{.wood = piece.wood, .pivot = piece.pivot}};
}

}  // namespace strew::bake::plant
