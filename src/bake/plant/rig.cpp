// Shares a budget of bones among a plant's parts, lays each chain along its part, skins to it, and
// gives each bone a capsule, a mass and a spring.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <queue>
#include <set>

#include "bake/plant/anatomy.hpp"
#include "base/lists.hpp"
#include "math/rtree.hpp"
#include "math/vector.hpp"
#include "strew/bake.hpp"

namespace strew::bake {
using namespace plant;
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kWoodDensity = 700;    // Kilograms a cubic metre.
constexpr double kLeafDensity = 0.25;   // Kilograms a square metre.
constexpr double kWoodQuickness = 1.5;  // Its frequency over a frond's.

struct AreaSample {
  int bone = 0;  // That it lies on, or rides on.
  int part = 0;
  Vec3 at;
  float area = 0;
};

// Degrees that a whole chain may bend.
float swing_of(PartKind kind) {
  return kind == PartKind::trunk ? 15 : kind == PartKind::branch ? 45 : 120;
}

// A capsule's radius is the mean distance of its own surface from its axis.
void set_radii(std::vector<Bone>& bones, std::span<const AreaSample> samples) {
  std::vector<double> moments(bones.size());
  std::vector<double> areas(bones.size());
  for (const AreaSample& sample : samples) {
    if (const Bone& bone = bones[sample.bone]; bone.part == sample.part) {
      moments[sample.bone] +=
          sample.area * nearest_on({bone.head, bone.tail, bone.tail}, sample.at).distance;
      areas[sample.bone] += sample.area;
    }
  }
  for (std::size_t i = 1; i < bones.size(); ++i) {
    bones[i].radius = std::max(areas[i] > 0 ? static_cast<float>(moments[i] / areas[i]) : 0,
                               0.01F * distance(bones[i].head, bones[i].tail));
  }
}

// Sums over masses that give their inertia about any point, by the parallel axis theorem.
struct MassMoments {
  double mass = 0;
  Point moment;
  double second = 0;

  void add(const MassMoments& other) {
    mass += other.mass;
    moment = moment + other.moment;
    second += other.second;
  }
  static MassMoments at(Vec3 place, double mass) {
    const Point p = to_point(place);
    return {mass, p * mass, dot(p, p) * mass};
  }
  [[nodiscard]] double inertia_about(Vec3 p) const {
    return second - 2 * dot(moment, to_point(p)) + at(p, mass).second;
  }
};

// In kilograms and the model's units. Wood is a tube, whose volume is its area times half its
// radius; a twig that rides on a bone is taken to be fifty times as long as that.
std::vector<MassMoments> moments_of(const std::vector<Bone>& bones, const Plant& plant,
                                    std::span<const AreaSample> samples, double metres) {
  std::vector<MassMoments> moments(bones.size());
  for (const AreaSample& sample : samples) {
    const Bone& bone = bones[sample.bone];
    const PlantPart& part = plant.parts[sample.part];
    const double radius = bone.part == sample.part ? bone.radius : part.length / 50;
    const double density = is_wood(part.kind) ? kWoodDensity * radius * metres / 2 : kLeafDensity;
    moments[sample.bone].add(MassMoments::at(sample.at, density * sample.area * metres * metres));
  }
  for (std::size_t i = 1; i < bones.size(); ++i) {
    // Solvers divide by mass, so even a bone that moves no surface has some.
    const double size = plant.parts[bones[i].part].length * metres;
    moments[i].add(MassMoments::at(bones[i].tail, 1e-4 * kLeafDensity * size * size));
  }
  return moments;
}

// Each spring is tuned to the inertia of all that it turns. A chain of n such springs swings about
// the square root of n times slower than each, so they are made n times as stiff.
void set_physics(std::vector<Bone>& bones, const Plant& plant, std::span<const AreaSample> samples,
                 const RigOptions& options) {
  set_radii(bones, samples);
  const double metres = options.unit_scale;
  std::vector<MassMoments> moments = moments_of(bones, plant, samples, metres);
  std::vector<int> chain_length(plant.parts.size());
  for (std::size_t i = 1; i < bones.size(); ++i) {
    bones[i].mass = static_cast<float>(moments[i].mass);
    ++chain_length[bones[i].part];
  }
  for (std::size_t i = bones.size() - 1; i > 0; --i) {
    Bone& bone = bones[i];
    const PartKind kind = plant.parts[bone.part].kind;
    const int count = chain_length[bone.part];
    const double rate = 2 * kPi * options.frequency * (is_wood(kind) ? kWoodQuickness : 1);
    const double inertia =
        std::max(moments[i].inertia_about(bone.head), moments[i].mass * bone.radius * bone.radius) *
        metres * metres;
    bone.stiffness = static_cast<float>(count * inertia * rate * rate);
    bone.damping = static_cast<float>(2 * options.damping_ratio * count * inertia * rate);
    bone.swing_limit = std::min(swing_of(kind) / count, 75.0F);
    bone.twist_limit = bone.swing_limit / 3;
    moments[bone.parent].add(moments[i]);
  }
}

constexpr float kShortestBone = 0.03F;  // In sway. A part gets no second bone that is shorter.

struct Chain {
  float carried = 0;  // The area of the part and of all that grows from it.
  float tip_sway = 0;
  int first = 0, count = 0;
};

struct Influence {
  int bone = 0;
  float weight = 0;
};

void check_rig_options(const RigOptions& options) {
  const auto need = [](bool holds, const char* problem, const char* fix) {
    if (!holds) {
      throw Error(ErrorKind::usage, "", problem, fix);
    }
  };
  const auto within = [](double value, double most) { return value > 0 && value <= most; };
  need(options.max_bones >= 2 && options.max_bones <= 65535, "the bone budget is out of range",
       "give 2 to 65,535");
  need(options.max_chain >= 1, "a chain has no bones", "allow at least 1");
  need(within(options.unit_scale, 1e6), "the unit scale is out of range",
       "give the metres in one unit of the model");
  need(within(options.frequency, 100), "the frequency is out of range", "give above 0 and to 100");
  need(within(options.damping_ratio, 10), "the damping ratio is out of range",
       "give above 0 and to 10");
}

class Rigger {
 public:
  Rigger(const Model& model, const Plant& plant, const RigOptions& options)
      : plant_(plant), triangles_(triangles_of(model)), chains_(plant.parts.size()) {
    measure();
    share_bones(options);
    lay_bones();
    for (const std::vector<PlantVertex>& vertices : plant.vertices) {
      std::vector<SkinVertex>& skin = rig_.vertices.emplace_back();
      skin.reserve(vertices.size());
      for (const PlantVertex& vertex : vertices) {
        skin.push_back(skin_of(vertex));
      }
    }
    set_physics(rig_.bones, plant, area_samples(), options);
  }

  Rig take() && { return std::move(rig_); }

 private:
  struct Triangle {
    Corners at;
    std::array<float, 3> sway;
    Index part = 0;
    float area = 0;
  };

  [[nodiscard]] std::vector<Triangle> triangles_of(const Model& model) const {
    std::vector<Triangle> triangles;
    for_each_triangle(model, finest_level(model), [&](Index p, const Face& face) {
      const std::vector<PlantVertex>& values = plant_.vertices[p];
      const Corners at = corners_of(model.primitives[p].positions, face);
      triangles.push_back(
          {at,
           {values[face[0]].sway, values[face[1]].sway, values[face[2]].sway},
           values[argmin(face, [&](Index corner) { return -values[corner].sway; })].part,
           length(area_normal(at)) / 2});
    });
    return triangles;
  }

  void measure() {
    for (const Triangle& t : triangles_) {
      Chain& chain = chains_[t.part];
      chain.carried += t.area;
      chain.tip_sway = std::max({chain.tip_sway, t.sway[0], t.sway[1], t.sway[2]});
    }
    for (std::size_t part = chains_.size(); part-- > 0;) {
      if (const int parent = plant_.parts[part].parent; parent >= 0) {
        chains_[parent].carried += chains_[part].carried;
      }
    }
  }

  [[nodiscard]] float span_of(Index part) const {
    return chains_[part].tip_sway - plant_.parts[part].pivot_sway;
  }

  // Leaves ride on what holds them.
  [[nodiscard]] bool wants_bones(Index part) const {
    const PlantPart& own = plant_.parts[part];
    return span_of(part) > 0 && (own.kind != PartKind::leaf || own.parent < 0);
  }

  // Each bone goes where it moves most. A first bone counts for far more than a second.
  void share_bones(const RigOptions& options) {
    auto parents = list_from<Index>(plant_.parts, [&](const PlantPart& part) {
      return part.parent < 0 ? static_cast<Index>(chains_.size()) : part.parent;
    });
    const Groups children = group_by(parents, chains_.size() + 1);
    std::priority_queue<std::pair<float, Index>> claims;
    const auto claim = [&](Index part) {
      const auto next = static_cast<float>(chains_[part].count + 1);
      const float worth = std::sqrt(plant_.parts[part].length * std::sqrt(chains_[part].carried));
      const bool trunk = plant_.parts[part].kind == PartKind::trunk;
      if (wants_bones(part) && chains_[part].count < options.max_chain &&
          (next == 1 || span_of(part) / next >= kShortestBone)) {
        claims.emplace(worth / next * (next == 1 || trunk ? 8 : 1), part);
      }
    };
    for (const Index part : children[chains_.size()]) {
      claim(part);
    }
    for (int bones = 1; bones < options.max_bones && !claims.empty(); ++bones) {
      const Index part = claims.top().second;
      claims.pop();
      if (++chains_[part].count == 1) {
        std::for_each(children[part].begin(), children[part].end(), claim);
      }
      claim(part);
    }
    for (Index part = 0; part < chains_.size(); ++part) {
      rig_.left_out += wants_bones(part) && chains_[part].count == 0 ? 1 : 0;
    }
  }

  // How many bones along its chain a point of a part lies.
  [[nodiscard]] float place_on(Index part, float sway) const {
    return clamped_ratio(sway - plant_.parts[part].pivot_sway, span_of(part)) * chains_[part].count;
  }

  // The bone that a point of a part lies on, or else that the part rides on.
  [[nodiscard]] int bone_at(int part, float sway) const {
    for (; part >= 0; sway = plant_.parts[part].pivot_sway, part = plant_.parts[part].parent) {
      if (const Chain& chain = chains_[part]; chain.count > 0) {
        return chain.first + std::min(static_cast<int>(place_on(part, sway)), chain.count - 1);
      }
    }
    return 0;
  }

  // A joint lies at the middle of the line where the surface has its sway, however coarse that is.
  [[nodiscard]] std::vector<Mean> cut_joints(std::size_t bones) const {
    std::vector<Mean> joints(bones);
    for (const Triangle& t : triangles_) {
      for (int joint = 1; joint < chains_[t.part].count; ++joint) {
        std::array<Vec3, 3> cuts;
        std::size_t found = 0;
        for (std::size_t a = 0, b = 2; a < 3; b = a++) {
          const float from = place_on(t.part, t.sway[a]) - joint;
          const float to = place_on(t.part, t.sway[b]) - joint;
          if ((from < 0) != (to < 0)) {
            cuts[found++] = t.at[a] + (t.at[b] - t.at[a]) * (from / (from - to));
          }
        }
        joints[chains_[t.part].first + joint].add((cuts[0] + cuts[1]) * 0.5F,
                                                  distance(cuts[0], cuts[1]));
      }
    }
    return joints;
  }

  void lay_bones() {
    int count = 1;
    for (Chain& chain : chains_) {
      chain.first = std::exchange(count, count + chain.count);
    }
    const std::vector<Mean> joints = cut_joints(count);
    const Vec3 foot = horizontal(plant_.box.min + plant_.box.max) * 0.5F + kUp * plant_.box.min.y;
    const bool one_stem = std::count_if(plant_.parts.begin(), plant_.parts.end(),
                                        [](const PlantPart& part) { return part.parent < 0; }) == 1;
    const Vec3 base = one_stem ? plant_.parts[0].anchor : foot;
    rig_.bones.push_back({.head = base, .tail = base});
    for (int index = 0; index < static_cast<int>(chains_.size()); ++index) {
      const PlantPart& part = plant_.parts[index];
      const Chain& chain = chains_[index];
      Vec3 head = part.pivot;
      for (int i = 0; i < chain.count; ++i) {
        const int own = chain.first + i;
        const Vec3 tail =
            i + 1 == chain.count ? part.tip : joints[own + 1].value_or((head + part.tip) * 0.5F);
        rig_.bones.push_back({.parent = i > 0 ? own - 1 : bone_at(part.parent, part.pivot_sway),
                              .part = index,
                              .head = std::exchange(head, tail),
                              .tail = tail});
      }
    }
  }

  // Each bone has all the weight at its middle. Before the first one's, weight passes to whatever
  // carries the part, so that the join holds and the base stays.
  void gather(int part, float sway, float weight, std::vector<Influence>& influences) const {
    for (; part >= 0 && weight > 0; part = plant_.parts[part].parent) {
      if (const Chain& chain = chains_[part]; chain.count > 0) {
        const float place = std::min(place_on(part, sway) - 0.5F, chain.count - 1.0F);
        if (place >= 0) {
          const int before = static_cast<int>(place);
          influences.push_back({chain.first + before, weight * (1 - (place - before))});
          influences.push_back({chain.first + before + 1, weight * (place - before)});
          return;
        }
        influences.push_back({chain.first, weight * (1 + 2 * place)});
        weight *= -2 * place;
      }
      sway = plant_.parts[part].pivot_sway;
    }
    influences.push_back({0, weight});
  }

  SkinVertex skin_of(const PlantVertex& vertex) {
    influences_.clear();
    gather(static_cast<int>(vertex.part), vertex.sway, 1, influences_);
    std::sort(influences_.begin(), influences_.end(), [](const Influence& a, const Influence& b) {
      return std::pair(a.weight, a.bone) > std::pair(b.weight, b.bone);
    });
    influences_.resize(4);
    const float total = influences_[0].weight + influences_[1].weight + influences_[2].weight +
                        influences_[3].weight;
    // Multiples of 2^-16 add up without rounding.
    SkinVertex skin{{static_cast<std::uint16_t>(influences_[0].bone)}, {1}};
    for (std::size_t k = 1; k < 4; ++k) {
      skin.weights[k] = std::floor(influences_[k].weight / total * 65536) / 65536;
      skin.bones[k] = static_cast<std::uint16_t>(skin.weights[k] > 0 ? influences_[k].bone : 0);
      skin.weights[0] -= skin.weights[k];
    }
    return skin;
  }

  // A triangle that spans bones is cut into smaller ones, so that each bone has its share.
  [[nodiscard]] std::vector<AreaSample> area_samples() const {
    std::vector<AreaSample> samples;
    for (const Triangle& t : triangles_) {
      const auto part = static_cast<int>(t.part);
      const auto [low, high] = std::minmax({t.sway[0], t.sway[1], t.sway[2]});
      const int spanned = std::min(bone_at(part, high) - bone_at(part, low) + 1, 8);
      const int cuts = spanned == 1 ? 1 : 3 * spanned;
      const auto add = [&](float u, float v) {
        const float sway =
            t.sway[0] + ((t.sway[1] - t.sway[0]) * u + (t.sway[2] - t.sway[0]) * v) / cuts;
        const Vec3 at =
            t.at[0] + ((t.at[1] - t.at[0]) * u + (t.at[2] - t.at[0]) * v) * (1.0F / cuts);
        samples.push_back({bone_at(part, sway), part, at, t.area / (cuts * cuts)});
      };
      for (int u = 0; u < cuts; ++u) {
        for (int v = 0; u + v < cuts; ++v) {
          add(u + 1 / 3.0F, v + 1 / 3.0F);
          if (u + v + 1 < cuts) {
            add(u + 2 / 3.0F, v + 2 / 3.0F);
          }
        }
      }
    }
    return samples;
  }

  const Plant& plant_;
  std::vector<Triangle> triangles_;
  std::vector<Chain> chains_;
  std::vector<Influence> influences_;
  Rig rig_;
};

}  // namespace

Rig make_rig(const Model& model, const Plant& plant, const RigOptions& options) {
  check_rig_options(options);
  check_baked_for(model, plant);
  return Rigger(model, plant, options).take();
}

namespace {

void check_finite(const Point& position, const char* what) {
  if (!std::isfinite(position.x + position.y + position.z)) {
    throw Error(ErrorKind::usage, "swap set", std::string(what) + " is not finite", "");
  }
}

// Box::of clamps what is beyond any world.
Box box_around(const Point& centre, double radius) {
  return Box::of(grown({centre.x, centre.z, centre.x, centre.z}, radius)).grown(1);
}

double distance_to_nearest(const Point& p, std::span<const Point> actors) {
  double least = std::numeric_limits<double>::infinity();
  for (const Point& actor : actors) {
    least = std::min(least, length(actor - p));
  }
  return least;
}

}  // namespace

struct SwapSet::Tree : BoxTree<std::size_t> {
  using BoxTree::BoxTree;
};

SwapSet::SwapSet(std::vector<Point> positions, const SwapOptions& options)
    : options_(options), positions_(std::move(positions)) {
  std::vector<std::size_t> all(positions_.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  build_tree(all);
}

SwapSet::SwapSet(const Instances& instances, const SwapOptions& options,
                 const std::function<bool(const Cluster&)>& wanted)
    : options_(options), positions_(instances.positions.size()) {
  std::vector<std::size_t> chosen;
  for (const Cluster& cluster : instances.clusters) {
    const std::size_t count = !wanted || wanted(cluster) ? cluster.count : 0;
    for (std::size_t i = cluster.first; i < cluster.first + count; ++i) {
      positions_[i] = world_position(instances, cluster, i);
      chosen.push_back(i);
    }
  }
  build_tree(chosen);
}

void SwapSet::build_tree(const std::vector<std::size_t>& indices) {
  if (!(options_.radius > 0 && options_.hysteresis >= 0) ||
      !std::isfinite(options_.radius + options_.hysteresis)) {
    throw Error(ErrorKind::usage, "swap set", "its radius or its hysteresis is out of range",
                "give a radius above 0 and a hysteresis of 0 or more");
  }
  std::vector<Tree::Entry> entries;
  entries.reserve(indices.size());
  for (const std::size_t index : indices) {
    check_finite(positions_[index], "an instance's position");
    entries.push_back({{box_around(positions_[index], 0)}, index});
  }
  tree_ = std::make_shared<const Tree>(std::move(entries));
}

SwapChanges SwapSet::update(std::span<const Point> actors,
                            const std::function<bool(std::size_t)>& at_rest) {
  const auto is_in = [&](std::size_t index) {
    return std::binary_search(active_.begin(), active_.end(), index);
  };
  std::vector<std::pair<double, std::size_t>> claims;
  for (const Point& actor : actors) {
    check_finite(actor, "an actor's position");
    tree_->for_each(box_around(actor, options_.radius), [&](std::size_t index) {
      const double distance = length(actor - positions_[index]);
      if (distance <= options_.radius && !is_in(index)) {
        claims.emplace_back(distance, index);
      }
    });
  }
  for (const std::size_t index : active_) {
    const double rank = !at_rest || at_rest(index)
                            ? distance_to_nearest(positions_[index], actors) - options_.hysteresis
                            : -std::numeric_limits<double>::infinity();
    if (rank <= options_.radius) {
      claims.emplace_back(rank, index);
    }
  }
  std::sort(claims.begin(), claims.end());

  SwapChanges changes;
  std::set<std::size_t> kept;  // An instance near several actors has several claims.
  for (const auto& [rank, index] : claims) {
    if (kept.size() < options_.budget && kept.insert(index).second && !is_in(index)) {
      changes.in.push_back(index);
    }
  }
  std::set_difference(active_.begin(), active_.end(), kept.begin(), kept.end(),
                      std::back_inserter(changes.out));
  active_.assign(kept.begin(), kept.end());
  return changes;
}

}  // namespace strew::bake
