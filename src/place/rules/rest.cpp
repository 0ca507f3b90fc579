// Lays rectangular bases on the ground: those of a layer with `rest`, and of models that lie.
//
// A base is cut into cells. Their centres probe the ground, and the discs round them cover it.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/parallel.hpp"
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

  void add(std::size_t row, std::span<const MapPoint> offsets, double radius) {
    Candidates& rows = work_.rows;
    std::size_t probe = rows.count();
    const std::int64_t margin = owner_.box.x0 - work_.box.x0;
    const std::int64_t x = owner_.rows.x[row] + margin;
    const std::int64_t z = owner_.rows.z[row] + margin;
    rows.resize(probe + offsets.size());
    for (const MapPoint& offset : offsets) {
      rows.x[probe] = static_cast<std::int32_t>(x + units_nearest(offset.x));
      rows.z[probe] = static_cast<std::int32_t>(z + units_nearest(offset.z));
      rows.footprint[probe] = static_cast<float>(radius);
      rows.factor[probe++] = 1;
    }
  }

  void sample_ground() { stand_rows(*work_.layer.ground, work_.box, work_.rows, work_.scratch); }

 private:
  Work& owner_;
  Work work_;
};

// A row's scaled base, in the model's axes.
struct Slab {
  std::size_t row;
  Region base;  // At scale 1.
  Quat drawn;   // The rotation that the row came with.
  MapPoint middle, half;
  int columns, rows;
  std::size_t first_probe;
  double highest_corner = -HUGE_VAL;  // Above the ground; infinite if one has none under it.

  [[nodiscard]] std::size_t cells() const { return static_cast<std::size_t>(columns) * rows; }
  [[nodiscard]] double cell_radius() const {
    return std::sqrt(half.x * half.x / (columns * columns) + half.z * half.z / (rows * rows));
  }
  // Row after row, from the middle.
  void add_cells(std::vector<MapPoint>& all) const {
    for (int line = 0; line < rows; ++line) {
      const double z = half.z * centre_of(line, rows);
      for (int column = 0; column < columns; ++column) {
        all.push_back(
            {line == 0 ? half.x * centre_of(column, columns) : all[first_probe + column].x, z});
      }
    }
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
  std::vector<MapPoint> cells;  // One for each probe.
  std::vector<MapPoint> offsets;
  Buffer<Base> bases;
  Buffer<float> gaps, factors;
};

// The heights of a tipped slab over the ground, in metres.
struct Clearance {
  Range range{HUGE_VAL, -HUGE_VAL};
  double mean = 0;
  bool grounded = true;

  [[nodiscard]] bool is_within(double uneven) const {
    return range.max - range.min <= uneven + 4 * kPositionStep;
  }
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

// Tips bases onto the planes that best fit the ground, and measures how they then clear it.
class SlabRule : public Step {
 public:
  // The ground is probed twice in each quad. A mesh has none, and is probed every quarter metre.
  SlabRule(Traits traits, const SceneInputs& scene, const LayerPlan& layer)
      : Step(std::move(traits)) {
    if (layer.ground == scene.ground && scene.terrain.heights) {
      const MapPoint quad = frame_of(scene.terrain).spacing;
      step_ = std::min(quad.x, quad.z) / 2;
    }
  }

  void apply(Work& work) const override {
    auto& scratch = work.scratch.get<RestScratch>();
    std::vector<Slab>& slabs = scratch.slabs;
    std::vector<MapPoint>& cells = scratch.cells;
    Probes probes(work, traits().inputs.reach);
    for (std::size_t row = 0; row < work.rows.count();) {
      slabs.clear();
      cells.clear();
      for (; row < work.rows.count() && cells.size() < kProbesAtOnce; ++row) {
        if (const std::optional<Region> base = base_to_lay(work, row)) {
          slabs.emplace_back(slab_of(work.rows, row, *base, cells.size())).add_cells(cells);
          turn(work.rows, slabs.back(), {});
        }
      }
      if (slabs.empty()) {
        return;
      }
      check_cancelled();
      probe(work, scratch, probes);
      for (const Slab& slab : slabs) {
        turn(work.rows, slab, fit(slab, cells, work.rows, probes.work().rows));
      }
      probe_corners(work, slabs, probes);
      probe(work, scratch, probes);
      const float* gaps = measure_gaps(work, scratch, probes.work());
      for (const Slab& slab : slabs) {
        settle(work, slab, clearance_of(slab, cells, work.rows, probes.work().rows, gaps));
      }
    }
  }

 private:
  // None for a row that is to be left alone.
  [[nodiscard]] virtual std::optional<Region> base_to_lay(const Work& work,
                                                          std::size_t row) const = 0;
  virtual void settle(Work& work, const Slab& slab, const Clearance& clearance) const = 0;

  [[nodiscard]] Slab slab_of(const Candidates& rows, std::size_t row, const Region& base,
                             std::size_t first_probe) const {
    const double x = rows.scale_x[row] / 2;
    const double z = rows.scale_z[row] / 2;
    const MapPoint half{(base.x1 - base.x0) * x, (base.z1 - base.z0) * z};
    const double step = std::min(step_, 2 * std::min(half.x, half.z));
    return {row,
            base,
            rotation_of(rows, row),
            {(base.x0 + base.x1) * x, (base.z0 + base.z1) * z},
            half,
            pieces_of(2 * half.x, step, 3, 32),
            pieces_of(2 * half.z, step, 3, 32),
            first_probe};
  }

  static void turn(Candidates& rows, const Slab& slab, const MapPoint& gradient) {
    const Outline outline = outline_of(slab.base, rotation_of(rows, slab.row),
                                       {rows.scale_x[slab.row], 1, rows.scale_z[slab.row]});
    set_rotation(rows, slab.row, lying(slab.half.x >= slab.half.z, outline.axis, gradient));
  }

  static void probe(const Work& work, RestScratch& scratch, Probes& probes) {
    probes.clear();
    for (const Slab& slab : scratch.slabs) {
      scratch.offsets.resize(slab.cells());
      const auto axes = axes_of(rotation_of(work.rows, slab.row));
      for (std::size_t cell = 0; cell < slab.cells(); ++cell) {
        const Point point = slab.place(axes, scratch.cells[slab.first_probe + cell]);
        scratch.offsets[cell] = {point.x, point.z};
      }
      probes.add(slab.row, scratch.offsets, slab.cell_radius());
    }
    probes.sample_ground();
  }

  // The discs of the cells measure nothing past the terrain's edge, where there may be no ground or
  // a lower surface.
  static void probe_corners(const Work& work, std::vector<Slab>& slabs, Probes& probes) {
    const auto for_each_corner = [&](const auto& visit) {
      for (Slab& slab : slabs) {
        const auto axes = axes_of(rotation_of(work.rows, slab.row));
        for (const MapPoint& corner : slab.corners()) {
          visit(slab, slab.place(axes, corner));
        }
      }
    };
    probes.clear();
    for_each_corner([&](const Slab& slab, const Point& corner) {
      probes.add(slab.row, std::array{MapPoint{corner.x, corner.z}}, 0);
    });
    probes.sample_ground();
    const Work& under = probes.work();
    const Box extent = work.layer.ground->extent();
    std::size_t probe = 0;
    for_each_corner([&](Slab& slab, const Point& corner) {
      const Candidates& ground = under.rows;
      const bool grounded =
          ground.factor[probe] > 0 &&
          extent.contains(under.box.x0 + ground.x[probe], under.box.z0 + ground.z[probe]);
      slab.highest_corner = std::max(
          slab.highest_corner,
          grounded ? corner.y + metres(work.rows.y[slab.row] - ground.y[probe]) : HUGE_VAL);
      ++probe;
    });
  }

  // The least-squares gradient under a level slab. Its cells are symmetric, so the axes separate.
  static MapPoint fit(const Slab& slab, const std::vector<MapPoint>& cells, const Candidates& rows,
                      const Candidates& probes) {
    const std::size_t row = slab.row;
    MapPoint moment;
    MapPoint spread;
    for (std::size_t cell = 0; cell < slab.cells(); ++cell) {
      const std::size_t probe = slab.first_probe + cell;
      const MapPoint& local = cells[probe];
      const double rise = probes.factor[probe] > 0 ? metres(probes.y[probe] - rows.y[row]) : 0;
      moment = {moment.x + local.x * rise, moment.z + local.z * rise};
      spread = {spread.x + local.x * local.x, spread.z + local.z * local.z};
    }
    const auto [x, z] = axes_of(rotation_of(rows, row));
    const Point gradient = x * (moment.x / spread.x) + z * (moment.z / spread.z);
    return {gradient.x, gradient.z};
  }

  static const float* measure_gaps(const Work& work, RestScratch& scratch, Work& probes) {
    Base* bases = scratch.bases.reserve(probes.rows.count());
    for (const Slab& slab : scratch.slabs) {
      std::fill_n(
          bases + slab.first_probe, slab.cells(),
          base_of(rotation_of(work.rows, slab.row), probes.rows.footprint[slab.first_probe]));
    }
    float* gaps = scratch.gaps.reserve(probes.rows.count());
    work.layer.ground->measure_gaps(probes.points(), bases, gaps, probes.scratch);
    return gaps;
  }

  static Clearance clearance_of(const Slab& slab, const std::vector<MapPoint>& cells,
                                const Candidates& rows, const Candidates& probes,
                                const float* gaps) {
    const auto axes = axes_of(rotation_of(rows, slab.row));
    Clearance clearance;
    Range& height = clearance.range;
    for (std::size_t cell = 0; cell < slab.cells(); ++cell) {
      const std::size_t probe = slab.first_probe + cell;
      const double above =
          slab.place(axes, cells[probe]).y + metres(rows.y[slab.row] - probes.y[probe]);
      clearance.grounded &= probes.factor[probe] > 0 && !std::isnan(gaps[probe]);
      height = {std::min(height.min, above), std::max(height.max, above + gaps[probe])};
      clearance.mean += above / static_cast<double>(slab.cells());
    }
    // A corner that the discs did cover can pass their measure by the rounding of its place.
    constexpr double kRounding = 0.002;
    height.max = slab.highest_corner > height.max + kRounding ? slab.highest_corner : height.max;
    clearance.grounded &= height.max < HUGE_VAL;
    return clearance;
  }

  double step_ = 0.25;
};

class RestRule final : public SlabRule {
 public:
  RestRule(const SceneInputs& scene, const LayerPlan& layer, double max_uneven)
      : SlabRule({.stage = Stage::seat,
                  .kind = Kind::reject,
                  .name = "rest",
                  .reason = "the ground under its length is too uneven, or is missing",
                  .key = "rest",
                  .inputs = {.ground = true, .reach = 1.5 * outline_reach(layer)}},
                 scene, layer),
        max_uneven_(max_uneven) {}

 private:
  [[nodiscard]] std::optional<Region> base_to_lay(const Work& work,
                                                  std::size_t row) const override {
    return work.layer.assets[work.rows.asset[row]].base.value_or(Region{});
  }

  void settle(Work& work, const Slab& slab, const Clearance& clearance) const override {
    Candidates& rows = work.rows;
    const PoseStyle& style = work.layer.styles[rows.style[slab.row]];
    const double scale = rows.scale_y[slab.row];
    // A limit that lets the ground rise over half of the model asks for it to be buried.
    const bool buried =
        style.burying_depth &&
        2 * max_uneven_ <= work.layer.assets[rows.asset[slab.row]].top * scale &&
        clearance.range.max - clearance.mean > *style.burying_depth * scale + kUnseenDepth;
    if (!clearance.grounded || !clearance.is_within(max_uneven_) || buried) {
      rows.factor[slab.row] = 0;
      return;
    }
    double sink = style.sink ? clearance.range.max : clearance.mean;
    if (style.lying) {
      sink = std::min(sink, clearance.mean + style.lying->depth_at(scale));
    }
    rows.y[slab.row] -= static_cast<std::int32_t>(units_nearest(sink));
  }

  double max_uneven_;
};

// The sink rule goes first. Its verdict stands on even ground, and at an edge or a hole.
class LyingRule final : public SlabRule {
 public:
  LyingRule(const SceneInputs& scene, const LayerPlan& layer, SharedStep sink)
      : SlabRule(traits_of(layer, sink), scene, layer), sink_(std::move(sink)) {}

  void apply(Work& work) const override {
    std::copy_n(work.rows.factor.data(), work.rows.count(),
                work.scratch.get<RestScratch>().factors.reserve(work.rows.count()));
    if (sink_) {
      sink_->apply(work);
    }
    SlabRule::apply(work);
  }

 private:
  static Traits traits_of(const LayerPlan& layer, const SharedStep& sink) {
    Traits traits = sink ? sink->traits() : Traits{Stage::seat, Kind::reject};
    traits.inputs.ground = true;
    for (const PoseStyle& style : layer.styles) {
      const double footprints = style.lying ? 1.5 * style.lying->reach : 1;
      traits.inputs.reach = std::max(traits.inputs.reach, footprints * layer.largest_footprint);
    }
    return traits;
  }

  static float factor_before(const Work& work, std::size_t row) {
    return work.scratch.get<RestScratch>().factors[row];
  }

  // A disc fits what is round and is asked to lean better than the corners of a rectangle do.
  [[nodiscard]] std::optional<Region> base_to_lay(const Work& work,
                                                  std::size_t row) const override {
    const std::optional<Lying>& lying = work.layer.styles[work.rows.style[row]].lying;
    const bool lies = lying && factor_before(work, row) > 0 &&
                      (!sink_ || lying->spans || asked_lean(work.rows, row) == 0);
    return lies ? std::optional(lying->base) : std::nullopt;
  }

  void settle(Work& work, const Slab& slab, const Clearance& clearance) const override {
    Candidates& rows = work.rows;
    const std::size_t row = slab.row;
    const Quat laid = rotation_of(rows, row);
    set_rotation(rows, row, slab.drawn);
    if (!clearance.grounded || (sink_ && rows.factor[row] > 0 && clearance.is_within(0))) {
      rows.factor[row] = sink_ ? rows.factor[row] : 0;
      return;
    }
    const PoseStyle& style = work.layer.styles[rows.style[row]];
    const Lying& lying = *style.lying;
    const double uneven = lying.uneven_at(rows.scale_y[row]);
    const double highest = clearance.range.max;
    // Only given rows and hand edits have a `max_sink` here, and they stay.
    const bool fits =
        style.max_sink ||
        (clearance.is_within(uneven) &&
         (lying.spans || highest - clearance.mean <= lying.depth_at(rows.scale_y[row])));
    rows.factor[row] = fits ? factor_before(work, row) : 0;
    double sink = lying.spans ? std::max(clearance.mean, highest - uneven) : highest;
    if (sink_ && asked_lean(rows, row) > 0) {
      sink += rise_of_corners(slab, rotated(laid, {0, 1, 0}));
    } else {
      set_rotation(rows, row, laid);
    }
    rows.y[row] -= static_cast<std::int32_t>(units_nearest(sink));
  }

  // Of the slab as it was drawn, over the plane through its origin that has this normal.
  static double rise_of_corners(const Slab& slab, const Point& normal) {
    double rise = -HUGE_VAL;
    for (const MapPoint& corner : slab.corners()) {
      rise = std::max(rise, dot(slab.place(axes_of(slab.drawn), corner), normal) / normal.y);
    }
    return rise;
  }

  SharedStep sink_;
};

struct LengthwiseScratch {
  std::vector<std::size_t> near;  // The rows that need their small discs.
  std::vector<std::size_t> ends;  // Of the discs of each.
};

class LengthwiseRule final : public Step {
 public:
  LengthwiseRule(Traits traits, SharedStep rule)
      : Step(std::move(traits)), rule_(std::move(rule)) {}

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    Probes probes(work, outline_reach(work.layer));
    const Candidates& discs = probes.work().rows;
    auto& [near, ends] = work.scratch.get<LengthwiseScratch>();
    // Most rows pass in full with one disc that holds all of their small ones.
    const double widest = 2 * outline_reach(work.layer) + 0.01;
    probes.clear();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      probes.add(row, std::array{MapPoint{}}, widest);
    }
    rule_->apply(probes.work());
    near.clear();
    for (std::size_t row = 0; row < rows.count(); ++row) {
      if (discs.factor[row] < 1) {
        near.push_back(row);
      }
    }
    for (std::size_t first = 0; first < near.size(); first += ends.size()) {
      probes.clear();
      ends.clear();
      for (std::size_t i = first; i < near.size() && discs.count() < kProbesAtOnce; ++i) {
        cover(outline_of(work.layer, rows, near[i]), near[i], probes);
        ends.push_back(discs.count());
      }
      rule_->apply(probes.work());
      for (std::size_t i = 0; i < ends.size(); ++i) {
        rows.factor[near[first + i]] *=
            *std::min_element(&discs.factor[i == 0 ? 0 : ends[i - 1]], &discs.factor[ends[i]]);
      }
    }
  }

 private:
  static void cover(const Outline& outline, std::size_t row, Probes& probes) {
    constexpr int kAcross = 3;
    constexpr int kMostPieces = 64;
    const int pieces =
        pieces_of(outline.half_length, outline.half_width / kAcross, kAcross, kMostPieces);
    const double along = outline.half_length / pieces;
    const double across = outline.half_width / kAcross;
    for (int piece = 0; piece < pieces; ++piece) {
      std::array<MapPoint, kAcross> centres;
      for (int i = 0; i < kAcross; ++i) {
        centres[i] = outline.at(outline.half_length * centre_of(piece, pieces),
                                outline.half_width * centre_of(i, kAcross));
      }
      probes.add(row, centres, std::sqrt(along * along + across * across));
    }
  }

  SharedStep rule_;
};

}  // namespace

SharedStep make_rest_rule(const SceneInputs& scene, const LayerPlan& layer, double max_uneven) {
  return std::make_shared<RestRule>(scene, layer, max_uneven);
}

SharedStep make_lying_rule(const SceneInputs& scene, const LayerPlan& layer, SharedStep sink) {
  if (std::ranges::none_of(layer.styles, [](auto& style) { return style.lying.has_value(); })) {
    return sink;
  }
  return std::make_shared<LyingRule>(scene, layer, std::move(sink));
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
