// Poisson-disc sampling by dart throwing (Cook, "Stochastic Sampling in Computer Graphics", 1986).
// Darts fall on each triangle at hashed times, one a square metre in each unit of time, and a dart
// stays unless an earlier one that stayed is within the spacing. A candidate's rank is the density
// that this has reached, on a plane, by its time. Chains of darts that decide one another are
// short, so a box needs only a margin; it is widened in the rare case that one leads out of it.
// Where thousands of faces share a place, darts are thrown in rounds, and most fall too near one
// that stayed in an earlier round to be stored at all.

#include "surface/ground.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <numbers>
#include <tuple>
#include <utility>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "math/portable_math.hpp"

namespace strew::surface {
namespace {

constexpr double kFullWithoutSpacing = 1e6;
constexpr std::size_t kDartsBetweenChecks = 4096;
constexpr std::int64_t kSpacingsInAMargin = 8;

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

// Decides which darts stay. One near the edge of what is known may have an unseen rival, so it is
// in doubt, and so is any that it alone would remove. Too much doubt costs a wider margin, and
// changes no result.
class Thinner {
 public:
  // Every rival of a dart in `sure` is going to be seen.
  void start(std::int64_t spacing, const Box& box, const Box& sure) {
    spacing_ = spacing;
    cell_bits_ = std::bit_width(static_cast<std::uint64_t>(2 * spacing));
    box_ = box;
    sure_ = sure;
    staying_.clear();
    doubtful_.clear();
  }

  // The darts are in order of time, and later than all before. Adds those of the box that stay to
  // `kept`, or returns false if one of them is in doubt.
  bool thin(const std::vector<Dart>& darts, std::vector<Dart>& kept) {
    for (std::size_t i = 0; i < darts.size(); ++i) {
      if (i % kDartsBetweenChecks == 0) {
        check_cancelled();
      }
      const Dart& dart = darts[i];
      if (find(staying_, dart, spacing_) != nullptr) {
        continue;
      }
      const bool wanted = box_.contains(dart.x, dart.z);
      if (sure_.contains(dart.x, dart.z) && find(doubtful_, dart, spacing_) == nullptr) {
        add(staying_, dart);
        if (wanted) {
          kept.push_back(dart);
        }
      } else if (wanted) {
        return false;
      } else if (!joins_doubtful(dart)) {
        add(doubtful_, dart);
      }
    }
    return true;
  }

  // Whether a dart that is later than all so far needs no more thought, whatever comes between.
  bool settles(const Dart& dart) {
    return !staying_.spots.empty() && (find(staying_, dart, spacing_) != nullptr ||
                                       (!box_.contains(dart.x, dart.z) && joins_doubtful(dart)));
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U;
  struct Spot {
    std::int64_t x, z;
    std::int32_t y;
    std::uint32_t next;
    bool wide;  // It stands for the darts within `blur()` of it too.
  };

  // A hash table of cells, each a chain of spots.
  struct Spots {
    std::vector<std::uint32_t> heads;
    std::vector<Spot> spots;

    void clear() {
      heads.assign(1024, kEnd);
      spots.clear();
    }
    std::uint32_t& head(std::int64_t x, std::int64_t y, std::int64_t z) {
      const auto cell = static_cast<std::uint64_t>(x + y * 1000003 + z * 999999937);
      return heads[mix64(cell) & (heads.size() - 1)];
    }
  };

  [[nodiscard]] std::int64_t blur() const { return spacing_ / 8 + 1; }

  void add(Spots& to, const Dart& dart) const {
    to.spots.push_back({dart.x, dart.z, dart.y, kEnd, false});
    std::size_t first = to.spots.size() - 1;
    if (to.spots.size() > to.heads.size()) {
      to.heads.assign(4 * to.heads.size(), kEnd);
      first = 0;
    }
    for (std::size_t i = first; i < to.spots.size(); ++i) {
      Spot& spot = to.spots[i];
      spot.next =
          std::exchange(to.head(spot.x >> cell_bits_, spot.y >> cell_bits_, spot.z >> cell_bits_),
                        static_cast<std::uint32_t>(i));
    }
  }

  // One that is nearer than `reach`, or with `widened`, that stands for a dart that may be.
  Spot* find(Spots& among, const Dart& dart, std::int64_t reach, bool widened = true) const {
    if (among.spots.empty()) {
      return nullptr;
    }
    const std::int64_t far = widened && &among == &doubtful_ ? reach + blur() + 1 : reach;
    const auto in_cell = [&](std::int64_t x, std::int64_t y, std::int64_t z) -> Spot* {
      for (std::uint32_t i = among.head(x, y, z); i != kEnd; i = among.spots[i].next) {
        Spot& spot = among.spots[i];
        const Point apart{static_cast<double>(spot.x - dart.x),
                          static_cast<double>(std::int64_t{spot.y} - dart.y),
                          static_cast<double>(spot.z - dart.z)};
        const std::int64_t least = spot.wide ? far : reach;
        if (dot(apart, apart) < static_cast<double>(least * least)) {
          return &spot;
        }
      }
      return nullptr;
    };
    const auto cell = [&](std::int64_t unit) { return unit >> cell_bits_; };
    const std::array own{cell(dart.x), cell(dart.y), cell(dart.z)};
    Spot* found = in_cell(own[0], own[1], own[2]);
    for (auto z = cell(dart.z - far); z <= cell(dart.z + far) && found == nullptr; ++z) {
      for (auto y = cell(dart.y - far); y <= cell(dart.y + far) && found == nullptr; ++y) {
        for (auto x = cell(dart.x - far); x <= cell(dart.x + far) && found == nullptr; ++x) {
          found = own == std::array{x, y, z} ? nullptr : in_cell(x, y, z);
        }
      }
    }
    return found;
  }

  // Darts in doubt do not remove each other, so they would pile up without this.
  bool joins_doubtful(const Dart& dart) {
    Spot* spot = find(doubtful_, dart, blur(), false);
    if (spot != nullptr) {
      spot->wide = true;
    }
    return spot != nullptr;
  }

  std::int64_t spacing_ = 0;
  int cell_bits_ = 0;
  Box box_, sure_;
  Spots staying_, doubtful_;
};

// Throws the darts of one triangle. A large one is halved until its pieces are small, and a piece
// knows when its first dart falls, so the cost follows the darts in the box.
class DartThrower {
 public:
  // Of those that fall after `times.min` and by `times.max`. It leaves out what `thinner` settles.
  DartThrower(const Part& part, const Box& box, const Range& times, double longest_side,
              Thinner& thinner, std::vector<Dart>& darts)
      : part_(part),
        origin_(part.mesh->origin()),
        box_(box.cut_to(part.mesh->extent())),
        volume_{column_over(box.grown(1)).min - origin_, column_over(box).max - origin_},
        after_(times.min),
        until_(times.max),
        longest_side_(longest_side),
        thinner_(thinner),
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
    count_step();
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
      if (time > after_) {
        add(t, time, own);
      }
      time = next_time(time, area, mix64(own + 1));
      count_step();
    }
  }

  void count_step() {
    if (++steps_ % kDartsBetweenChecks == 0) {
      check_cancelled();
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
    if (box_.contains(dart.x, dart.z) && !thinner_.settles(dart)) {
      darts_.push_back(dart);
    }
  }

  const Part& part_;
  Point origin_;
  Box box_;
  Volume volume_;  // From the origin.
  double after_, until_, longest_side_;
  Thinner& thinner_;
  std::vector<Dart>& darts_;
  std::uint32_t triangle_ = 0;
  std::size_t steps_ = 0;
};

// One thread's memory, with the darts that stay in the last box that it covered.
struct Covered {
  std::weak_ptr<const CandidateSource> source;
  Box box;
  double until = 0;
  std::vector<Dart> staying, falling, wanted;
  Thinner thinner;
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

class CoverSource final : public CandidateSource, public std::enable_shared_from_this<CoverSource> {
 public:
  CoverSource(SharedGround ground, std::uint64_t seed, double spacing)
      : CandidateSource({.inputs = whole_of(*ground)}),
        ground_(std::move(ground)),
        seed_(seed),
        spacing_(spacing),
        disc_(std::numbers::pi * spacing * spacing / 4) {
    for (const Part& part : ground_->parts()) {
      areas_.push_back(node_areas(*part.mesh));
      extent_ = hull(extent_, part.mesh->extent());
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
    auto& covered = work.scratch.get<Covered>();
    if (covered.source.lock().get() != this || covered.until < until ||
        work.box.cut_to(covered.box) != work.box) {
      covered.source.reset();
      covered.box = box_to_cover(work.box, until);
      covered.until = until;
      for (std::int64_t margin = kSpacingsInAMargin * units_up(spacing_);
           !cover(margin, covered);) {
        margin *= 2;
      }
      covered.source = weak_from_this();
    }
    covered.wanted.clear();
    for (const Dart& dart : covered.staying) {
      if (work.box.contains(dart.x, dart.z) && dart.time <= until && rank_of(dart) <= max_rank &&
          rank_of(dart) < full_density()) {
        covered.wanted.push_back(dart);
      }
    }
    fill_rows(covered.wanted, work);
  }

 private:
  // Many faces over one place make boxes so small that their margins would be nearly all the work.
  // Such a box shares one with its neighbours, which come next.
  [[nodiscard]] Box box_to_cover(const Box& box, double until) const {
    constexpr double kManyDarts = 65536;
    const std::int64_t margin = kSpacingsInAMargin * units_up(spacing_);
    const auto block = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(3 * margin));
    const std::int64_t side = std::max(box.x1 - box.x0, box.z1 - box.z0);
    if (2 * side > block || area_in(box.grown(margin)) * until < kManyDarts) {
      return box;
    }
    if (std::max(extent_.x1 - extent_.x0, extent_.z1 - extent_.z0) <= 2 * block) {
      return hull(box, extent_.grown(block));
    }
    const std::int64_t x = floor_div(box.x0, block) * block;
    const std::int64_t z = floor_div(box.z0, block) * block;
    return Box{x, z, x + block, z + block}.grown(side);
  }

  // Finds the darts that stay, or returns false if the margin leaves one in doubt.
  bool cover(std::int64_t margin, Covered& covered) const {
    constexpr double kMostDartsInARound = 1e6;
    const std::int64_t spacing = units_up(spacing_);
    const Box known = covered.box.grown(margin);
    covered.thinner.start(spacing, covered.box, known.grown(-spacing));
    if (spacing == 0) {
      throw_darts(known, {-1, covered.until}, covered.thinner, covered.staying);
      return true;
    }
    covered.staying.clear();
    const double area = area_in(known);
    Range times{-1, area * covered.until <= kMostDartsInARound ? covered.until
                                                               : kMostDartsInARound / 16 / area};
    for (; times.min < covered.until; times = {times.max, std::min(4 * times.max, covered.until)}) {
      throw_darts(known, times, covered.thinner, covered.falling);
      if (!covered.thinner.thin(covered.falling, covered.staying)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] float rank_of(const Dart& dart) const {
    const double rank = spacing_ > 0 ? jamming_.covered(dart.time * disc_) / disc_ : dart.time;
    return static_cast<float>(std::max(rank, 1e-30));
  }

  void throw_darts(const Box& box, const Range& times, Thinner& thinner,
                   std::vector<Dart>& darts) const {
    const double longest_side = spacing_ > 0 ? 16 * spacing_ : 2;
    darts.clear();
    for (const Part& part : ground_->parts()) {
      const std::uint64_t key = hash_text(seed_, part.mesh->name());
      DartThrower thrower(part, box, times, longest_side, thinner, darts);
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
  Box extent_;  // Of the parts.
  JammingCurve jamming_;
  std::vector<std::vector<double>> areas_;  // For each part.
};

}  // namespace

std::shared_ptr<const CandidateSource> make_cover_source(SharedGround ground, std::uint64_t seed,
                                                         double spacing) {
  return std::make_shared<CoverSource>(std::move(ground), seed, spacing);
}

}  // namespace strew::surface
