// `along`: rows of candidates beside the lines of a shape.
//
// A row is a line moved to one side. Its places are measured along the row itself, so the interval
// is the same on both sides of a bend.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "math/portable_math.hpp"
#include "math/rtree.hpp"
#include "math/vector.hpp"
#include "place/rules/draft.hpp"
#include "place/rules/steps.hpp"
#include "shape/shape_set.hpp"
#include "strew/layer.hpp"

namespace strew {
namespace {

MapPoint moved(const MapPoint& from, const MapPoint& way, double distance) {
  return from + way * distance;
}

double distance_of(const MapPoint& a, const MapPoint& b) { return length(b - a); }

MapPoint way_of(const MapPoint& from, const MapPoint& to) {
  const double length = distance_of(from, to);
  return {(to.x - from.x) / length, (to.z - from.z) / length};
}

MapPoint right_of(const MapPoint& way) { return {-way.z, way.x}; }

Region bounds_of(const MapPoint& a, const MapPoint& b) {
  return {std::min(a.x, b.x), std::min(a.z, b.z), std::max(a.x, b.x), std::max(a.z, b.z)};
}

// Adds the points by which a row passes a corner: an arc on the outside, a mitre on the inside.
void add_corner(const MapPoint& before, const MapPoint& at, const MapPoint& after, double offset,
                std::vector<MapPoint>& row) {
  constexpr double kArcStep = 6;  // Degrees.
  const MapPoint in = way_of(before, at);
  const MapPoint out = way_of(at, after);
  const MapPoint right = right_of(in);
  const double sine = in.x * out.z - in.z * out.x;
  const double cosine = in.x * out.x + in.z * out.z;
  const double room = std::min(distance_of(before, at), distance_of(at, after));
  if (sine * offset >= 0 && std::abs(sine * offset) < room * (1 + cosine)) {
    row.push_back(moved(at, moved(right, right_of(out), 1), offset / (1 + cosine)));
    return;
  }
  const double turn = portable::atan2_degrees(sine, cosine);
  const int steps =
      sine * offset > 0 ? 1 : std::max(1, static_cast<int>(std::ceil(std::abs(turn) / kArcStep)));
  for (int i = 0; i <= steps; ++i) {
    const double angle = turn * i / steps;
    row.push_back(moved(moved(at, right, offset * portable::cos_degrees(angle)), in,
                        -offset * portable::sin_degrees(angle)));
  }
}

std::vector<MapPoint> row_beside(const Polyline& line, double offset) {
  const std::vector<MapPoint>& points = line.points;
  const std::size_t last = points.size() - 1;
  if (offset == 0) {
    return points;
  }
  std::vector<MapPoint> row;
  if (line.closed) {
    add_corner(points[last - 1], points[0], points[1], offset, row);
  } else {
    row.push_back(moved(points[0], right_of(way_of(points[0], points[1])), offset));
  }
  for (std::size_t i = 1; i < last; ++i) {
    add_corner(points[i - 1], points[i], points[i + 1], offset, row);
  }
  row.push_back(
      line.closed ? row.front()
                  : moved(points[last], right_of(way_of(points[last - 1], points[last])), offset));
  return row;
}

// A closed line runs so that its right is its outside, however it was drawn.
void turn_outside_right(Polyline& line) {
  const MapPoint first = line.points.front();
  double area = 0;
  for (std::size_t i = 1; line.closed && i < line.points.size(); ++i) {
    const MapPoint a = moved(line.points[i - 1], first, -1);
    const MapPoint b = moved(line.points[i], first, -1);
    area += a.x * b.z - a.z * b.x;
  }
  if (area > 0) {
    std::reverse(line.points.begin(), line.points.end());
  }
}

// A straight part of a row, which has the places from `first` up to `end`.
struct Stretch {
  MapPoint from, way;
  double lead;  // From `from` to the row's place 0; below zero past the first stretch.
  double interval, offset;
  std::int64_t first, end;
  std::uint64_t key;
  std::size_t line;
};

// A line's edges, to tell where a row has come too near it inside a tight bend.
struct Course {
  std::vector<Edge> edges;
  RegionTree tree;

  explicit Course(const std::vector<MapPoint>& points) {
    std::vector<Region> boxes;
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double length = distance_of(points[i - 1], points[i]);
      edges.push_back({points[i - 1], points[i], 1 / (length * length)});
      boxes.push_back(bounds_of(points[i - 1], points[i]));
    }
    tree = RegionTree(std::move(boxes));
  }

  [[nodiscard]] bool crowds(const MapPoint& point, double offset) const {
    const double least = 0.99 * std::abs(offset) - kFlatness;
    bool near = false;
    if (least > 0) {
      tree.for_each_touching(grown(bounds_of(point, point), least), [&](std::size_t edge) {
        near = near || edges[edge].squared_distance(point) < least * least;
      });
    }
    return near;
  }
};

struct Rows {
  std::vector<Course> courses;
  std::vector<Stretch> stretches;
  std::vector<Region> boxes;  // Of the stretches.
  double places = 0;

  void add(const std::vector<MapPoint>& row, bool closed, const Along& along, double offset,
           std::uint64_t key) {
    constexpr double kHair = 1e-6;  // Metres, so that a place at the very end is kept.
    double total = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
      total += distance_of(row[i - 1], row[i]);
    }
    // A loop's interval is stretched so that it closes.
    const double interval =
        closed ? total / std::max(std::floor(total / along.interval + 0.5), 1.0) : along.interval;
    double lead = closed ? std::fmod(along.start, interval) : along.start;
    std::int64_t first = 0;
    for (std::size_t i = 1; i < row.size() && total > 0; ++i) {
      const double length = distance_of(row[i - 1], row[i]);
      const double stop = length + (i + 1 == row.size() && !closed ? kHair : -kHair);
      const auto end = static_cast<std::int64_t>(std::ceil((stop - lead) / interval));
      if (end > first && length > 0) {
        stretches.push_back({row[i - 1], way_of(row[i - 1], row[i]), lead, interval, offset, first,
                             end, key, courses.size() - 1});
        boxes.push_back(bounds_of(row[i - 1], row[i]));
        first = end;
      }
      lead -= length;
    }
    places += static_cast<double>(first);
  }
};

Rows rows_along(const Shape& shape, const Along& along, std::uint64_t seed) {
  Rows rows;
  std::map<std::uint64_t, std::uint64_t> starts;
  for (Polyline& line : lines_of(shape)) {
    if (line.points.size() < 2) {
      continue;
    }
    turn_outside_right(line);
    // A line is known by where it starts, so adding another to the shape changes none of its ids.
    std::uint64_t key = seed;
    for (const double coordinate : {line.points[0].x, line.points[0].z}) {
      key = hash_combine(key, static_cast<std::uint64_t>(units_nearest(coordinate)));
    }
    key = hash_combine(key, starts[key]++);
    rows.courses.emplace_back(line.points);
    for (std::size_t i = 0; i < along.offsets.size(); ++i) {
      const double given = along.offsets[i];
      const double offset = given + (along.from_edge ? (given < 0 ? -1 : 1) * line.width / 2 : 0);
      rows.add(row_beside(line, offset), line.closed, along, offset, hash_combine(key, i));
    }
  }
  return rows;
}

// Its full density is that of every place in the rows. A place depends on the whole of its line.
class PathSource final : public CandidateSource {
 public:
  PathSource(Rows rows, const Along& along, double area)
      : CandidateSource(
            {.arranged =
                 Arranged{fmt::format("along \"{}\"", along.shape), "along",
                          fmt::format("no place along \"{}\" is in the region", along.shape),
                          "move the shape, or scatter a region that it crosses"},
             .inputs = {.whole_shapes = {along.shape}}}),
        rows_(std::move(rows)),
        tree_(std::move(rows_.boxes)),
        stray_(along.stray),
        facing_(along.facing),
        unit_(2 * rank_unit(rows_.places / area)) {}

  [[nodiscard]] double full_density() const override { return unit_; }

  void generate(Work& work, float max_rank) const override {
    work.rows.clear();
    work.rows.write(work.rows.heading);
    const Region area = grown(work.box.region(), stray_ + 0.01);
    tree_.for_each_touching(area, [&](std::size_t index) {
      const Stretch& stretch = rows_.stretches[index];
      const auto [first, end] = places_in(stretch, area);
      const float heading = heading_of(stretch);
      for (std::int64_t place = first; place < end; ++place) {
        const std::uint64_t key = hash_combine(stretch.key, static_cast<std::uint64_t>(place));
        const float rank = std::max(static_cast<float>(draw_of(key, 0)), 0x1p-25F) * unit_;
        const MapPoint point = moved(stretch.from, stretch.way,
                                     stretch.lead + static_cast<double>(place) * stretch.interval);
        if (rank <= max_rank && !rows_.courses[stretch.line].crowds(point, stretch.offset) &&
            add_derived_row(work, 0, 0, strayed(point, key), key, rank)) {
          work.rows.heading[work.rows.count() - 1] = heading;
        }
      }
    });
  }

 private:
  // Those between the area's extremes along the stretch.
  static std::pair<std::int64_t, std::int64_t> places_in(const Stretch& stretch,
                                                         const Region& area) {
    const auto [low_x, high_x] = std::minmax(
        {(area.x0 - stretch.from.x) * stretch.way.x, (area.x1 - stretch.from.x) * stretch.way.x});
    const auto [low_z, high_z] = std::minmax(
        {(area.z0 - stretch.from.z) * stretch.way.z, (area.z1 - stretch.from.z) * stretch.way.z});
    const auto place = [&](double distance) {
      return static_cast<std::int64_t>(std::floor((distance - stretch.lead) / stretch.interval));
    };
    return {std::max(stretch.first, place(low_x + low_z)),
            std::min(stretch.end, place(high_x + high_z) + 2)};
  }

  [[nodiscard]] float heading_of(const Stretch& stretch) const {
    const double outward = stretch.offset < 0 ? 90 : -90;
    const double turn = facing_ == Facing::along     ? 0
                        : facing_ == Facing::outward ? outward
                                                     : -outward;
    return static_cast<float>(portable::atan2_degrees(stretch.way.x, stretch.way.z) + turn);
  }

  [[nodiscard]] MapPoint strayed(const MapPoint& point, std::uint64_t key) const {
    const double angle = 360 * draw_of(key, 1);
    return moved(point, {portable::cos_degrees(angle), portable::sin_degrees(angle)},
                 stray_ * std::sqrt(draw_of(key, 2)));
  }

  Rows rows_;
  RegionTree tree_;
  double stray_;
  Facing facing_;
  float unit_;
};

}  // namespace

void plan_along(LayerDraft& draft) {
  const std::optional<Along>& along = draft.layer.arrangement.along;
  if (!along) {
    return;
  }
  LayerPlan& plan = draft.plan;
  Rows rows =
      rows_along(draft.scene.shapes.at(along->shape), *along, hash_text(plan.seed, "along"));
  if (rows.places == 0) {
    throw Error(ErrorKind::usage, draft.place("along"),
                fmt::format("\"{}\" has no line long enough for one instance", along->shape),
                R"(lengthen the shape, or lower the "start")");
  }
  plan.source = make_spaced_source(
      std::make_shared<PathSource>(std::move(rows), *along, plan.ground->extent().area()),
      draft.layer.spacing.value_or(0));
}

}  // namespace strew
