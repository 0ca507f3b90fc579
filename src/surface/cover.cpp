// Poisson-disc sampling by dart throwing (Cook, "Stochastic Sampling in Computer Graphics", 1986).
// Darts fall on each triangle at hashed times, one a square metre in each unit of time, and a dart
// stays unless an earlier one that stayed is within the spacing. A candidate's rank is the density
// that this has reached, on a plane, by its time. Chains of darts that decide one another are
// short, so a box needs only a margin; it is widened in the rare case that one leads out of it.

#include "surface/ground.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <tuple>
#include <utility>

#include "base/hash.hpp"
#include "math/portable_math.hpp"

namespace strew::surface {
namespace {

constexpr double kFullWithoutSpacing = 1e6;

// The share of a plane that discs cover, against the area of all that have been thrown.
class JammingCurve {
 public:
  static constexpr int kStepsInAUnit = 256;
  static constexpr int kSteps = 6 * kStepsInAUnit;

  // Integrates the chance that a disc fits, as fitted by Schaaf and Talbot, "Surface exclusion
  // effects in adsorption processes" (1989).
  JammingCurve() {
    const auto fits = [](double covered) {
      const double x = covered / 0.547;
      return (1 + x * (0.8120 + x * (0.4258 + x * 0.0716))) * (1 - x) * (1 - x) * (1 - x);
    };
    for (std::size_t i = 0; i < kSteps; ++i) {
      const double halfway = covered_[i] + fits(covered_[i]) / (2 * kStepsInAUnit);
      covered_[i + 1] = covered_[i] + fits(halfway) / kStepsInAUnit;
    }
  }

  [[nodiscard]] double full() const { return covered_.back(); }

  [[nodiscard]] double covered(double thrown) const {
    const double steps = thrown * kStepsInAUnit;
    const std::size_t i = std::min<std::size_t>(static_cast<std::size_t>(steps), kSteps - 1);
    return covered_[i] + (covered_[i + 1] - covered_[i]) * (steps - static_cast<double>(i));
  }

  [[nodiscard]] double thrown(double covered) const {
    const auto* after = std::upper_bound(covered_.data(), &covered_.back(), covered);
    const double share = std::min((covered - after[-1]) / (after[0] - after[-1]), 1.0);
    return (static_cast<double>(after - covered_.data() - 1) + share) / kStepsInAUnit;
  }

 private:
  std::array<double, kSteps + 1> covered_{};
};

struct Dart {
  double time;
  std::uint64_t id;
  std::int64_t x, z;
  std::int32_t y;
  std::uint32_t surface, triangle;
};

double unit_double(std::uint64_t bits) { return static_cast<double>(bits >> 11U) * 0x1p-53; }

// Throws the darts of one triangle. A large one is halved until its pieces are small, and a piece
// knows when its first dart falls, so the cost follows the darts in the box.
class DartThrower {
 public:
  DartThrower(const Part& part, const Box& box, double until, double longest_side,
              std::vector<Dart>& darts)
      : part_(part),
        origin_(part.mesh->origin()),
        box_(box.cut_to(part.mesh->extent())),
        volume_{column_over(box.grown(1)).min - origin_, column_over(box).max - origin_},
        until_(until),
        longest_side_(longest_side),
        darts_(darts) {}

  void throw_on(std::uint32_t triangle, std::uint64_t key) {
    triangle_ = triangle;
    const Triangle t = part_.mesh->corners(triangle, origin_);
    const double area = area_of(t);
    if (area > 0) {
      throw_on_piece(t, area, key, next_time(0, area, hash_combine(key, 0)));
    }
  }

 private:
  [[nodiscard]] double next_time(double time, double area, std::uint64_t bits) const {
    const double share = unit_double(bits);
    // The wait is never less than this, which spares most logarithms.
    return time + share / area > 1.001 * until_ ? kEndless : time - portable::log(1 - share) / area;
  }

  [[nodiscard]] bool misses_box(const Triangle& t) const {
    return std::max({t[0].x, t[1].x, t[2].x}) < volume_.min.x ||
           std::min({t[0].x, t[1].x, t[2].x}) > volume_.max.x ||
           std::max({t[0].z, t[1].z, t[2].z}) < volume_.min.z ||
           std::min({t[0].z, t[1].z, t[2].z}) > volume_.max.z;
  }

  void throw_on_piece(const Triangle& t, double area, std::uint64_t key, double time) {
    if (time > until_ || misses_box(t)) {
      return;
    }
    const auto squared = [&](std::size_t i) {
      return dot(t[(i + 1) % 3] - t[i], t[(i + 1) % 3] - t[i]);
    };
    const std::array<double, 3> sides{squared(0), squared(1), squared(2)};
    const auto i =
        static_cast<std::size_t>(std::max_element(sides.begin(), sides.end()) - sides.begin());
    if (sides[i] > longest_side_ * longest_side_) {
      const Point middle = (t[i] + t[(i + 1) % 3]) * 0.5;
      const std::uint64_t bits = hash_combine(key, 1);
      const double later = next_time(time, area / 2, bits);
      const bool swapped = (bits & 1U) != 0;
      throw_on_piece({t[i], middle, t[(i + 2) % 3]}, area / 2, hash_combine(key, 2),
                     swapped ? later : time);
      throw_on_piece({middle, t[(i + 1) % 3], t[(i + 2) % 3]}, area / 2, hash_combine(key, 3),
                     swapped ? time : later);
      return;
    }
    for (std::uint64_t turn = 4; time <= until_; ++turn) {
      const std::uint64_t own = hash_combine(key, turn);
      add(t, time, own);
      time = next_time(time, area, mix64(own + 1));
    }
  }

  void add(const Triangle& t, double time, std::uint64_t key) {
    double a = unit_double(mix64(key + 2));
    double b = unit_double(mix64(key + 3));
    if (a + b > 1) {
      a = 1 - a;
      b = 1 - b;
    }
    const Point at = origin_ + (t[0] + (t[1] - t[0]) * a + (t[2] - t[0]) * b);
    const Dart dart{time,
                    make_id(IdKind::surface, key),
                    units_nearest(at.x),
                    units_nearest(at.z),
                    static_cast<std::int32_t>(units_nearest(at.y)),
                    part_.number,
                    triangle_};
    if (box_.contains(dart.x, dart.z)) {
      darts_.push_back(dart);
    }
  }

  const Part& part_;
  Point origin_;
  Box box_;
  Volume volume_;  // From the origin.
  double until_, longest_side_;
  std::vector<Dart>& darts_;
  std::uint32_t triangle_ = 0;
};

// Decides which darts stay. One near the edge of what is known may have an unseen rival, so it is
// in doubt, and so is any that it alone would remove.
class Thinner {
 public:
  // The darts are in order of time. Leaves those of `box` that stay, or returns false if one of
  // them is in doubt.
  bool thin(std::vector<Dart>& darts, std::int64_t spacing, const Box& box, const Box& known) {
    spacing_ = spacing;
    heads_.assign(std::bit_ceil(darts.size() + 1), kEnd);
    standing_.clear();
    const Box sure = known.grown(-spacing);
    std::size_t kept = 0;
    for (const Dart& dart : darts) {
      const Fate fate = fate_of(dart);
      if (fate == Fate::removed) {
        continue;
      }
      const bool doubt = fate == Fate::in_doubt || !sure.contains(dart.x, dart.z);
      std::uint32_t& head = heads_[bucket(cell(dart.x), cell(dart.y), cell(dart.z))];
      standing_.push_back({dart.x, dart.z, dart.y, head, doubt});
      head = static_cast<std::uint32_t>(standing_.size() - 1);
      if (box.contains(dart.x, dart.z)) {
        if (doubt) {
          return false;
        }
        darts[kept++] = dart;
      }
    }
    darts.resize(kept);
    return true;
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U;
  enum class Fate { stays, in_doubt, removed };
  struct Standing {
    std::int64_t x, z;
    std::int32_t y;
    std::uint32_t next;
    bool doubt;
  };

  [[nodiscard]] std::int64_t cell(std::int64_t unit) const {
    return unit >> std::bit_width(static_cast<std::uint64_t>(2 * spacing_));
  }

  [[nodiscard]] std::size_t bucket(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return mix64(static_cast<std::uint64_t>(x + y * 1000003 + z * 999999937)) & (heads_.size() - 1);
  }

  [[nodiscard]] Fate fate_of(const Dart& dart) const {
    Fate fate = Fate::stays;
    for (std::int64_t z = cell(dart.z - spacing_); z <= cell(dart.z + spacing_); ++z) {
      for (std::int64_t y = cell(dart.y - spacing_); y <= cell(dart.y + spacing_); ++y) {
        for (std::int64_t x = cell(dart.x - spacing_); x <= cell(dart.x + spacing_); ++x) {
          for (std::uint32_t i = heads_[bucket(x, y, z)]; i != kEnd; i = standing_[i].next) {
            const Standing& rival = standing_[i];
            const Point apart{static_cast<double>(rival.x - dart.x),
                              static_cast<double>(rival.y - dart.y),
                              static_cast<double>(rival.z - dart.z)};
            if (dot(apart, apart) < static_cast<double>(spacing_ * spacing_)) {
              if (!rival.doubt) {
                return Fate::removed;
              }
              fate = Fate::in_doubt;
            }
          }
        }
      }
    }
    return fate;
  }

  std::int64_t spacing_ = 0;
  std::vector<std::uint32_t> heads_;
  std::vector<Standing> standing_;
};

// The area under each node of a mesh's tree.
std::vector<double> node_areas(const Mesh& mesh) {
  const Tree& tree = mesh.tree();
  std::vector<double> areas(tree.nodes.size());
  for (std::size_t index = areas.size(); index-- > 0;) {
    const Node& node = tree.nodes[index];
    for (std::uint32_t i = 0; i < node.count; ++i) {
      areas[index] += node.leaf() ? area_of(mesh.corners(tree.triangle_in(node, i), mesh.origin()))
                                  : areas[node.first + i];
    }
  }
  return areas;
}

// Takes a leaf's area to be spread evenly over its box.
double area_under(const Mesh& mesh, const std::vector<double>& areas, std::size_t index,
                  const Box& box) {
  const Node& node = mesh.tree().nodes[index];
  const Point low = mesh.origin() + to_point(node.bounds.min);
  const Point high = mesh.origin() + to_point(node.bounds.max);
  const Box own{units_nearest(low.x), units_nearest(low.z), units_nearest(high.x) + 1,
                units_nearest(high.z) + 1};
  const Box shared = own.cut_to(box);
  if (node.leaf() || shared.empty() || shared == own) {
    return areas[index] * shared.area() / own.area();
  }
  double sum = 0;
  for (std::size_t i = node.first; i < node.first + node.count; ++i) {
    sum += area_under(mesh, areas, i, box);
  }
  return sum;
}

StepInputs whole_of(const SurfaceGround& ground) {
  StepInputs inputs;
  for (const Part& part : ground.parts()) {
    inputs.whole_surfaces.push_back(part.mesh->name());
  }
  return inputs;
}

class CoverSource final : public CandidateSource {
 public:
  CoverSource(SharedGround ground, std::uint64_t seed, double spacing)
      : CandidateSource({.inputs = whole_of(*ground)}),
        ground_(std::move(ground)),
        seed_(seed),
        spacing_(spacing),
        disc_(std::numbers::pi * spacing * spacing / 4) {
    for (const Part& part : ground_->parts()) {
      areas_.push_back(node_areas(*part.mesh));
    }
  }

  [[nodiscard]] double full_density() const override {
    return spacing_ > 0 ? jamming_.full() / disc_ : kFullWithoutSpacing;
  }

  [[nodiscard]] double area_in(const Box& box) const override {
    double sum = 0;
    for (std::size_t i = 0; i < areas_.size(); ++i) {
      sum += area_under(*ground_->parts()[i].mesh, areas_[i], 0, box);
    }
    return sum;
  }

  void generate(Work& work, float max_rank) const override {
    // A little longer, since ranks are rounded.
    const double rank = max_rank * 1.0001;
    const double until = spacing_ > 0 ? jamming_.thrown(rank * disc_) / disc_ : rank;
    const std::int64_t spacing = units_up(spacing_);
    auto& darts = work.scratch.get<std::vector<Dart>>();
    for (std::int64_t margin = 8 * spacing;; margin *= 2) {
      const Box known = work.box.grown(margin);
      throw_darts(known, until, darts);
      if (spacing == 0 || work.scratch.get<Thinner>().thin(darts, spacing, work.box, known)) {
        break;
      }
    }
    const auto too_late = [&](const Dart& dart) {
      return rank_of(dart) > max_rank || rank_of(dart) >= full_density();
    };
    std::erase_if(darts, too_late);
    fill_rows(darts, work);
  }

 private:
  [[nodiscard]] float rank_of(const Dart& dart) const {
    const double rank = spacing_ > 0 ? jamming_.covered(dart.time * disc_) / disc_ : dart.time;
    return static_cast<float>(std::max(rank, 1e-30));
  }

  void throw_darts(const Box& box, double until, std::vector<Dart>& darts) const {
    const double longest_side = spacing_ > 0 ? 16 * spacing_ : 2;
    darts.clear();
    for (const Part& part : ground_->parts()) {
      const std::uint64_t key = hash_text(seed_, part.mesh->name());
      DartThrower thrower(part, box, until, longest_side, darts);
      part.mesh->find(column_over(box.grown(1)), [&](std::uint32_t triangle) {
        thrower.throw_on(triangle, hash_combine(key, triangle));
        return false;
      });
    }
    std::sort(darts.begin(), darts.end(), [](const Dart& a, const Dart& b) {
      return std::tie(a.time, a.id) < std::tie(b.time, b.id);
    });
  }

  void fill_rows(const std::vector<Dart>& darts, Work& work) const {
    Candidates& rows = work.rows;
    rows.clear();
    rows.resize(darts.size());
    std::int32_t* y = rows.write(rows.y);
    float* gradient_x = rows.write(rows.gradient_x);
    float* gradient_z = rows.write(rows.gradient_z);
    std::uint32_t* surface = rows.write(rows.surface);
    std::uint32_t* triangle = rows.write(rows.triangle);
    std::uint32_t* underside = rows.write(rows.underside);
    for (std::size_t i = 0; i < darts.size(); ++i) {
      const Dart& dart = darts[i];
      rows.x[i] = static_cast<std::int32_t>(dart.x - work.box.x0);
      rows.z[i] = static_cast<std::int32_t>(dart.z - work.box.z0);
      rows.id_low[i] = static_cast<std::uint32_t>(dart.id);
      rows.id_high[i] = static_cast<std::uint32_t>(dart.id >> 32U);
      rows.rank[i] = rank_of(dart);
      y[i] = dart.y;
      surface[i] = dart.surface;
      triangle[i] = dart.triangle;
      const Mesh& mesh = ground_->mesh(dart.surface);
      const Point normal = normal_of(mesh.corners(dart.triangle, mesh.origin()));
      const double rise = std::max(std::abs(normal.y), length(normal) / kSteepest);
      underside[i] = normal.y < 0 ? 1 : 0;
      gradient_x[i] = static_cast<float>(-normal.x / rise);
      gradient_z[i] = static_cast<float>(-normal.z / rise);
    }
  }

  SharedGround ground_;
  std::uint64_t seed_;
  double spacing_, disc_;
  JammingCurve jamming_;
  std::vector<std::vector<double>> areas_;  // For each part.
};

}  // namespace

std::shared_ptr<const CandidateSource> make_cover_source(SharedGround ground, std::uint64_t seed,
                                                         double spacing) {
  return std::make_shared<CoverSource>(std::move(ground), seed, spacing);
}

}  // namespace strew::surface
