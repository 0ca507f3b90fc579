// `rest`: lays rectangular bases on the ground.
//
// A base is cut into cells. Their centres probe the ground, and the discs round them cover it.

#include <algorithm>
#include <array>
#include <cmath>

#include "math/vector.hpp"
#include "place/outline.hpp"
#include "place/place.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

constexpr std::size_t kProbesAtOnce = 16384;

int pieces_of(double length, double step, int fewest, int most) {
  return static_cast<int>(std::clamp<double>(std::ceil(length / step), fewest, most));
}

// From -1 to 1.
double centre_of(int piece, int pieces) { return (2.0 * piece + 1) / pieces - 1; }

// Where a rotation takes the model's X and Z.
std::pair<Point, Point> axes_of(const Quat& rotation) {
  const auto [x, z, radius] = base_of(rotation, 1);
  return {to_point(x), to_point(z)};
}

// Turns the model's X or Z to `heading` on the map, and its up to the normal of a plane.
Quat lying(bool along_x, const MapPoint& heading, const MapPoint& gradient) {
  // The shortest turn from up to the normal, after a yaw that allows for it.
  const double length = std::sqrt(1 + gradient.x * gradient.x + gradient.z * gradient.z);
  const double norm = std::sqrt(2 * length * (length + 1));
  const double x = -gradient.z / norm;
  const double z = gradient.x / norm;
  const double w = (length + 1) / norm;
  const double rise = (heading.x * gradient.x + heading.z * gradient.z) / (length + 1);
  const MapPoint level{heading.x + gradient.x * rise, heading.z + gradient.z * rise};
  const double cosine = along_x ? level.x : level.z;
  const double sine = along_x ? -level.z : level.x;
  const double radius = std::sqrt(cosine * cosine + sine * sine);
  const double half_cosine = cosine >= 0 ? radius + cosine : sine;
  const double half_sine = cosine >= 0 ? sine : radius - cosine;
  const double size = std::sqrt(half_cosine * half_cosine + half_sine * half_sine);
  const double c = half_cosine / size;
  const double s = half_sine / size;
  return {static_cast<float>(x * c - z * s) + 0.0F, static_cast<float>(w * s) + 0.0F,
          static_cast<float>(z * c + x * s) + 0.0F, static_cast<float>(w * c) + 0.0F};
}

// Points near the rows of a box, as the rows of the next workspace.
class Probes {
 public:
  Probes(Work& owner, double reach)
      : owner_(owner),
        work_(owner.space.deeper().work(owner.layer, owner.box.grown(units_up(reach) + 2))) {}

  Work& work() { return work_; }

  void clear() {
    Candidates& rows = work_.rows;
    rows.clear();
    rows.write(rows.factor);
    rows.write(rows.footprint);
  }

  void add(std::size_t row, const MapPoint& offset, double radius) {
    Candidates& rows = work_.rows;
    const std::size_t probe = rows.count();
    const std::int64_t margin = owner_.box.x0 - work_.box.x0;
    rows.resize(probe + 1);
    rows.x[probe] =
        static_cast<std::int32_t>(owner_.rows.x[row] + margin + units_nearest(offset.x));
    rows.z[probe] =
        static_cast<std::int32_t>(owner_.rows.z[row] + margin + units_nearest(offset.z));
    rows.footprint[probe] = static_cast<float>(radius);
    rows.factor[probe] = 1;
  }

  void sample_ground() { stand_rows(*work_.layer.ground, work_.box, work_.rows, work_.scratch); }

 private:
  Work& owner_;
  Work work_;
};

// A row's scaled base, in the model's axes.
struct Slab {
  MapPoint middle, half;
  int columns, rows;
  std::size_t first_probe;
  double highest_corner = -HUGE_VAL;  // Above the ground; infinite if one has none under it.

  [[nodiscard]] std::size_t cells() const { return static_cast<std::size_t>(columns) * rows; }
  [[nodiscard]] double cell_radius() const {
    return std::sqrt(half.x * half.x / (columns * columns) + half.z * half.z / (rows * rows));
  }
  // From the middle.
  [[nodiscard]] MapPoint cell(std::size_t index) const {
    return {half.x * centre_of(static_cast<int>(index) % columns, columns),
            half.z * centre_of(static_cast<int>(index) / columns, rows)};
  }
  [[nodiscard]] std::array<MapPoint, 4> corners() const {
    return {{{-half.x, -half.z}, {half.x, -half.z}, {-half.x, half.z}, {half.x, half.z}}};
  }
  [[nodiscard]] Point place(const std::pair<Point, Point>& axes, const MapPoint& local) const {
    return axes.first * (middle.x + local.x) + axes.second * (middle.z + local.z);
  }
};

struct RestScratch {
  std::vector<Slab> slabs;
  Buffer<Base> bases;
  Buffer<float> gaps;
};

Quat rotation_of(const Candidates& rows, std::size_t row) {
  return {rows.rotation_x[row], rows.rotation_y[row], rows.rotation_z[row], rows.rotation_w[row]};
}

void set_rotation(Candidates& rows, std::size_t row, const Quat& rotation) {
  rows.rotation_x[row] = rotation.x;
  rows.rotation_y[row] = rotation.y;
  rows.rotation_z[row] = rotation.z;
  rows.rotation_w[row] = rotation.w;
}

class RestRule final : public Step {
 public:
  RestRule(const LayerPlan& layer, double max_uneven, double step)
      : Step({.stage = Stage::seat,
              .kind = Kind::reject,
              .name = "rest",
              .reason = "the ground under its length is too uneven, or is missing",
              .key = "rest",
              .inputs = {.ground = true, .reach = 1.5 * outline_reach(layer)}}),
        max_uneven_(max_uneven),
        step_(step) {}

  void apply(Work& work) const override {
    auto& scratch = work.scratch.get<RestScratch>();
    Probes probes(work, traits().inputs.reach);
    for (std::size_t first = 0; first < work.rows.count(); first += scratch.slabs.size()) {
      scratch.slabs.clear();
      for (std::size_t row = first, cells = 0; row < work.rows.count() && cells < kProbesAtOnce;
           ++row) {
        cells += scratch.slabs.emplace_back(slab_of(work, row, cells)).cells();
        turn(work, row, {});
      }
      probe(work, first, scratch.slabs, probes);
      for (std::size_t i = 0; i < scratch.slabs.size(); ++i) {
        turn(work, first + i, fit(scratch.slabs[i], work.rows, first + i, probes.work().rows));
      }
      probe_corners(work, first, scratch.slabs, probes);
      probe(work, first, scratch.slabs, probes);
      const float* gaps = measure(work, first, scratch, probes.work());
      for (std::size_t i = 0; i < scratch.slabs.size(); ++i) {
        settle(work, first + i, scratch.slabs[i], probes.work().rows, gaps);
      }
    }
  }

 private:
  [[nodiscard]] Slab slab_of(const Work& work, std::size_t row, std::size_t first_probe) const {
    const Region base = work.layer.assets[work.rows.asset[row]].base.value_or(Region{});
    const double x = work.rows.scale_x[row] / 2;
    const double z = work.rows.scale_z[row] / 2;
    const MapPoint half{(base.x1 - base.x0) * x, (base.z1 - base.z0) * z};
    const double step = std::min(step_, 2 * std::min(half.x, half.z));
    return {{(base.x0 + base.x1) * x, (base.z0 + base.z1) * z},
            half,
            pieces_of(2 * half.x, step, 3, 32),
            pieces_of(2 * half.z, step, 3, 32),
            first_probe};
  }

  static void turn(Work& work, std::size_t row, const MapPoint& gradient) {
    set_rotation(work.rows, row,
                 lying(lies_along_x(work.layer, work.rows, row),
                       outline_of(work.layer, work.rows, row).axis, gradient));
  }

  static void probe(const Work& work, std::size_t first, const std::vector<Slab>& slabs,
                    Probes& probes) {
    probes.clear();
    for (std::size_t i = 0; i < slabs.size(); ++i) {
      const auto axes = axes_of(rotation_of(work.rows, first + i));
      for (std::size_t cell = 0; cell < slabs[i].cells(); ++cell) {
        const Point point = slabs[i].place(axes, slabs[i].cell(cell));
        probes.add(first + i, {point.x, point.z}, slabs[i].cell_radius());
      }
    }
    probes.sample_ground();
  }

  // The discs of the cells measure nothing past the terrain's edge, where there may be no ground or
  // a lower surface.
  static void probe_corners(const Work& work, std::size_t first, std::vector<Slab>& slabs,
                            Probes& probes) {
    const auto for_each_corner = [&](const auto& visit) {
      for (std::size_t i = 0; i < slabs.size(); ++i) {
        const auto axes = axes_of(rotation_of(work.rows, first + i));
        for (const MapPoint& corner : slabs[i].corners()) {
          visit(slabs[i], first + i, slabs[i].place(axes, corner));
        }
      }
    };
    probes.clear();
    for_each_corner([&](Slab& /*slab*/, std::size_t row, const Point& corner) {
      probes.add(row, {corner.x, corner.z}, 0);
    });
    probes.sample_ground();
    const Work& under = probes.work();
    const Box extent = work.layer.ground->extent();
    std::size_t probe = 0;
    for_each_corner([&](Slab& slab, std::size_t row, const Point& corner) {
      const Candidates& ground = under.rows;
      const bool grounded =
          ground.factor[probe] > 0 &&
          extent.contains(under.box.x0 + ground.x[probe], under.box.z0 + ground.z[probe]);
      slab.highest_corner =
          std::max(slab.highest_corner,
                   grounded ? corner.y + metres(work.rows.y[row] - ground.y[probe]) : HUGE_VAL);
      ++probe;
    });
  }

  // The least-squares gradient under a level slab. Its cells are symmetric, so the axes separate.
  static MapPoint fit(const Slab& slab, const Candidates& rows, std::size_t row,
                      const Candidates& probes) {
    MapPoint moment;
    MapPoint spread;
    for (std::size_t cell = 0; cell < slab.cells(); ++cell) {
      const MapPoint local = slab.cell(cell);
      const std::size_t probe = slab.first_probe + cell;
      const double rise = probes.factor[probe] > 0 ? metres(probes.y[probe] - rows.y[row]) : 0;
      moment = {moment.x + local.x * rise, moment.z + local.z * rise};
      spread = {spread.x + local.x * local.x, spread.z + local.z * local.z};
    }
    const auto [x, z] = axes_of(rotation_of(rows, row));
    const Point gradient = x * (moment.x / spread.x) + z * (moment.z / spread.z);
    return {gradient.x, gradient.z};
  }

  static const float* measure(const Work& work, std::size_t first, RestScratch& scratch,
                              Work& probes) {
    Base* bases = scratch.bases.reserve(probes.rows.count());
    for (std::size_t i = 0; i < scratch.slabs.size(); ++i) {
      const Slab& slab = scratch.slabs[i];
      std::fill_n(
          bases + slab.first_probe, slab.cells(),
          base_of(rotation_of(work.rows, first + i), probes.rows.footprint[slab.first_probe]));
    }
    float* gaps = scratch.gaps.reserve(probes.rows.count());
    work.layer.ground->measure_gaps(probes.points(), bases, gaps, probes.scratch);
    return gaps;
  }

  void settle(Work& work, std::size_t row, const Slab& slab, const Candidates& probes,
              const float* gaps) const {
    Candidates& rows = work.rows;
    const auto axes = axes_of(rotation_of(rows, row));
    Range height{HUGE_VAL, -HUGE_VAL};  // Of the base above the ground.
    double mean = 0;
    bool grounded = true;
    for (std::size_t cell = 0; cell < slab.cells(); ++cell) {
      const std::size_t probe = slab.first_probe + cell;
      const double above =
          slab.place(axes, slab.cell(cell)).y + metres(rows.y[row] - probes.y[probe]);
      grounded = grounded && probes.factor[probe] > 0 && !std::isnan(gaps[probe]);
      height = {std::min(height.min, above), std::max(height.max, above + gaps[probe])};
      mean += above / static_cast<double>(slab.cells());
    }
    // A corner that the discs did cover can pass their measure by the rounding of its place.
    constexpr double kRounding = 0.002;
    height.max = slab.highest_corner > height.max + kRounding ? slab.highest_corner : height.max;
    if (!grounded || height.max - height.min > max_uneven_ + 4 * kPositionStep) {
      rows.factor[row] = 0;
      return;
    }
    const double sink = work.layer.styles[rows.style[row]].sink ? height.max : mean;
    rows.y[row] -= static_cast<std::int32_t>(units_nearest(sink));
  }

  double max_uneven_, step_;
};

struct Ends : std::vector<std::size_t> {};

class LengthwiseRule final : public Step {
 public:
  LengthwiseRule(Traits traits, SharedStep rule)
      : Step(std::move(traits)), rule_(std::move(rule)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    Probes probes(work, outline_reach(work.layer));
    const Candidates& discs = probes.work().rows;
    auto& ends = work.scratch.get<Ends>();
    for (std::size_t first = 0; first < rows.count(); first += ends.size()) {
      probes.clear();
      ends.clear();
      for (std::size_t row = first; row < rows.count() && discs.count() < kProbesAtOnce; ++row) {
        cover(outline_of(work.layer, rows, row), row, probes);
        ends.push_back(discs.count());
      }
      rule_->apply(probes.work());
      for (std::size_t i = 0; i < ends.size(); ++i) {
        rows.factor[first + i] *=
            *std::min_element(&discs.factor[i == 0 ? 0 : ends[i - 1]], &discs.factor[ends[i]]);
      }
    }
  }

 private:
  static void cover(const Outline& outline, std::size_t row, Probes& probes) {
    constexpr int kAcross = 3;
    const int pieces = pieces_of(outline.half_length, outline.half_width / kAcross, kAcross, 64);
    const double along = outline.half_length / pieces;
    const double across = outline.half_width / kAcross;
    for (int i = 0; i < pieces * kAcross; ++i) {
      probes.add(row,
                 outline.at(outline.half_length * centre_of(i / kAcross, pieces),
                            outline.half_width * centre_of(i % kAcross, kAcross)),
                 std::sqrt(along * along + across * across));
    }
  }

  SharedStep rule_;
};

}  // namespace

SharedStep make_rest_rule(const SceneInputs& scene, const LayerPlan& layer, double max_uneven) {
  // The ground is probed twice in each quad. A mesh has none, and is probed every quarter metre.
  const MapPoint quad = layer.ground == scene.ground && scene.terrain.heights
                            ? frame_of(scene.terrain).spacing
                            : MapPoint{0.5, 0.5};
  return std::make_shared<RestRule>(layer, max_uneven, std::min(quad.x, quad.z) / 2);
}

SharedStep make_lengthwise_rule(const LayerPlan& layer, SharedStep rule) {
  Step::Traits traits = rule->traits();
  traits.stage = Stage::outline;
  traits.inputs.reach += 1.5 * outline_reach(layer);
  return std::make_shared<LengthwiseRule>(std::move(traits), std::move(rule));
}

void plan_rest(LayerDraft& draft) {
  if (const std::optional<Rest>& rest = draft.layer.arrangement.rest) {
    draft.add(make_rest_rule(draft.scene, draft.plan, rest->max_uneven));
  }
}

}  // namespace strew
