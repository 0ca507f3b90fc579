#include "collide/stems.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "base/lists.hpp"

namespace strew::collide {

void Spread::add(MapPoint at, double weight) {
  sum_ = sum_ + at * weight;
  weight_ += weight;
  xx_ += at.x * at.x * weight;
  xz_ += at.x * at.z * weight;
  zz_ += at.z * at.z * weight;
}

std::array<double, 3> Spread::covariance() const {
  const auto [x, z] = centre();
  return {xx_ / weight_ - x * x, xz_ / weight_ - x * z, zz_ / weight_ - z * z};
}

Range Spread::radii() const {
  const auto [xx, xz, zz] = covariance();
  const double gap = length(MapPoint{xx - zz, 2 * xz});
  return {std::sqrt(std::max(xx + zz - gap, 0.0)), std::sqrt(std::max(xx + zz + gap, 0.0))};
}

MapPoint Spread::long_axis() const {
  const auto [xx, xz, zz] = covariance();
  const double gap = length(MapPoint{xx - zz, 2 * xz});
  const MapPoint axis = xx > zz ? MapPoint{xx - zz + gap, 2 * xz} : MapPoint{2 * xz, zz - xx + gap};
  return length(axis) > 0 ? axis * (1 / length(axis)) : MapPoint{1, 0};
}

namespace {

using topology::Face;
using topology::Index;
using topology::Indices;
using topology::WeldedMesh;

constexpr std::size_t kSlices = 48;

// Metres up to which someone on foot meets a stem. The fit is closest there.
constexpr double kWalkersReach = 2.5;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

struct Section {
  Ring ring;
  bool taken = false;
};

// The round outlines in which the plane at `y` cuts the faces, the widest first.
std::vector<Section> sections_at(const WeldedMesh& surface, Indices faces, double y, bool closed) {
  struct Crossing {
    MapPoint at;
    Index group;
    int faces = 0;
  };
  std::map<std::pair<Index, Index>, Index> by_edge;
  std::vector<Crossing> crossings;
  std::vector<std::array<Index, 2>> cuts;
  const auto root_of = [&](Index at) {
    while (crossings[at].group != at) {
      at = crossings[at].group = crossings[crossings[at].group].group;
    }
    return at;
  };
  for (const Index face : faces) {
    std::array<Index, 2> cut{};
    std::size_t ends = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const auto [first, second] =
          std::minmax(surface.faces[face][k], surface.faces[face][(k + 1) % 3]);
      const Point a = to_point(surface.points[first]);
      const Point b = to_point(surface.points[second]);
      if ((a.y <= y) != (b.y <= y)) {
        const auto [place, is_new] =
            by_edge.try_emplace({first, second}, static_cast<Index>(crossings.size()));
        if (is_new) {
          const Point at = a + (b - a) * ((y - a.y) / (b.y - a.y));
          crossings.push_back({{at.x, at.z}, place->second});
        }
        ++crossings[place->second].faces;
        cut.at(ends++) = place->second;
      }
    }
    if (ends == 2) {
      const Index root = root_of(cut[1]);
      crossings[root_of(cut[0])].group = root;
      cuts.push_back(cut);
    }
  }
  std::map<Index, std::pair<Spread, bool>> outlines;  // With whether each is open.
  for (const auto& [from, to] : cuts) {
    auto& [spread, open] = outlines[root_of(from)];
    const MapPoint a = crossings[from].at;
    const MapPoint b = crossings[to].at;
    // Simpson's rule, which is exact for the second moments of a line.
    spread.add(a, length(b - a) / 6);
    spread.add((a + b) * 0.5, length(b - a) * 4 / 6);
    spread.add(b, length(b - a) / 6);
    open = open || crossings[from].faces == 1 || crossings[to].faces == 1;
  }
  std::vector<Section> sections;
  for (const auto& [root, outline] : outlines) {
    const auto& [spread, open] = outline;
    if (spread.weight() > 0 && !(closed && open)) {
      // A stem that leans is cut in an ellipse, whose lesser radius is its own.
      const auto [least, most] = spread.radii();
      if (least > 0.2 * most) {
        sections.push_back({{spread.centre(), y, std::min((least + most) / 2, 1.15 * least)}});
      }
    }
  }
  std::ranges::stable_sort(sections, std::greater{},
                           [](const Section& one) { return one.ring.radius; });
  return sections;
}

class StemFinder {
 public:
  StemFinder(const WeldedMesh& surface, Indices faces, bool closed) {
    Range span{HUGE_VAL, -HUGE_VAL};
    for (const Index face : faces) {
      for (const Index point : surface.faces[face]) {
        span = hull(span, {surface.points[point].y, surface.points[point].y});
      }
    }
    // What lies far below the origin is roots, or a bed.
    ground_ = std::max<double>(surface.box.min.y, 0);
    height_ = surface.box.max.y - ground_;
    const double bottom = std::max(span.min, ground_);
    step_ = (span.max - bottom) / kSlices;
    for (std::size_t i = 0; i < kSlices && step_ > 0; ++i) {
      slices_.push_back(
          sections_at(surface, faces, bottom + (static_cast<double>(i) + 0.5) * step_, closed));
    }
  }

  std::vector<Stem> find() {
    std::vector<Stem> stems;
    for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
      for (Section& seed : slices_[slice]) {
        if (!seed.taken && seed.ring.y - ground_ < std::min(kWalkersReach, height_ / 2)) {
          stems.push_back(trace(slice, seed));
        }
      }
    }
    // The main stem is the bulkiest that stands on the ground.
    const auto bulk = [](const Stem& stem) { return stem.radius * (stem.top - stem.bottom); };
    std::ranges::stable_sort(stems, std::greater{},
                             [&](const Stem& stem) { return std::pair(stem.rooted, bulk(stem)); });
    if (stems.empty() || !stems[0].rooted) {
      return {};
    }
    const double stout = stems[0].radius;
    const auto is_minor = [&](const Stem& stem) {
      const double rise = stem.top - stem.bottom;
      // A sapling beside a great tree still stops a walker.
      const bool stops = stem.rooted && stem.radius > 0.04 && rise > 1;
      return (stem.radius < 0.45 * stout && !stops) || rise < 4 * stem.radius ||
             rise < std::min(0.15 * height_, 1.0);
    };
    stems.erase(std::remove_if(stems.begin() + 1, stems.end(), is_minor), stems.end());
    return stems;
  }

 private:
  // The widest section that carries on from `last`.
  Section* next_of(const Ring& last, std::size_t slice) {
    for (Section& section : slices_[slice]) {
      const Ring& ring = section.ring;
      const double reach = std::max(last.radius, ring.radius) + 1.2 * (ring.y - last.y);
      if (!section.taken && length(ring.centre - last.centre) < reach) {
        return &section;
      }
    }
    return nullptr;
  }

  void take(std::size_t slice, const Ring& ring) {
    for (Section& section : slices_[slice]) {
      section.taken |= length(section.ring.centre - ring.centre) < ring.radius;
    }
  }

  Stem trace(std::size_t first, const Section& seed) {
    Stem stem{.rings = {seed.ring}, .bottom = seed.ring.y - step_ / 2};
    take(first, seed.ring);
    // One slice may miss it, where pieces join or it forks.
    for (std::size_t slice = first + 1, last = first; slice < slices_.size() && slice <= last + 2;
         ++slice) {
      if (const Section* next = next_of(stem.rings.back(), slice)) {
        take(slice, next->ring);
        stem.rings.push_back(next->ring);
        last = slice;
      }
    }
    stem.rooted = stem.bottom - ground_ < height_ / 12;
    stem.bottom = stem.rooted ? ground_ : stem.bottom;
    trim(stem);
    return stem;
  }

  // Ends it where it swells into a crown or thins to a twig.
  void trim(Stem& stem) const {
    std::vector<Ring>& rings = stem.rings;
    double widest = rings[0].radius;
    for (std::size_t i = 1; i < rings.size(); ++i) {
      if (rings[i].radius > 2 * widest) {
        rings.resize(i);
      } else {
        widest = std::max(widest, rings[i].radius);
      }
    }
    std::vector<double> low;
    for (const Ring& ring : rings) {
      if (low.empty() || ring.y - stem.bottom < height_ / 4) {
        low.push_back(ring.radius);
      }
    }
    stem.radius = median_of(low);
    const auto end =
        std::find_if(rings.begin() + static_cast<std::ptrdiff_t>((low.size() + 1) / 2), rings.end(),
                     [&](const Ring& ring) {
                       return ring.radius < 0.35 * stem.radius || ring.radius > 2.2 * stem.radius;
                     });
    rings.erase(end, rings.end());
    stem.top = rings.back().y + step_ / 2;
  }

  double ground_ = 0, height_ = 0, step_ = 0;
  std::vector<std::vector<Section>> slices_;
};

// A straight piece through some rings.
struct Rod {
  MapPoint centre, lean;  // At the height `y`, and for each metre above it.
  double y = 0, radius = 0;
  double misfit = 0;  // 1 is the most that passes.

  [[nodiscard]] Point at(double height) const {
    const MapPoint on_map = centre + lean * (height - y);
    return {on_map.x, height, on_map.z};
  }
};

Rod rod_through(std::span<const Ring> rings, double stem_radius) {
  const auto weight_of = [](const Ring& ring) { return ring.y < kWalkersReach ? 4.0 : 1.0; };
  topology::Mean mean;
  std::vector<double> radii;
  for (const Ring& ring : rings) {
    mean.add(to_vec3({ring.centre.x, ring.y, ring.centre.z}), weight_of(ring));
    if (ring.y < kWalkersReach || rings[0].y >= kWalkersReach) {
      radii.push_back(ring.radius);
    }
  }
  const Vec3 middle = mean.value();
  Rod rod{.centre = {middle.x, middle.z}, .y = middle.y, .radius = median_of(radii)};
  double spread = 0;
  for (const Ring& ring : rings) {
    rod.lean = rod.lean + (ring.centre - rod.centre) * ((ring.y - rod.y) * weight_of(ring));
    spread += (ring.y - rod.y) * (ring.y - rod.y) * weight_of(ring);
  }
  rod.lean = rings.size() > 1 ? rod.lean * (1 / spread) : MapPoint{};
  for (const Ring& ring : rings) {
    const Point axis = rod.at(ring.y);
    const double off =
        length(ring.centre - MapPoint{axis.x, axis.z}) + std::abs(ring.radius - rod.radius) / 2;
    rod.misfit = std::max(rod.misfit, off / (stem_radius * (ring.y < kWalkersReach ? 0.6 : 1.2)));
  }
  return rod;
}

// The rings at which `pieces` rods start and end that fit best, and how badly they do.
std::pair<double, std::vector<std::size_t>> best_joints(std::span<const Ring> rings, double radius,
                                                        std::size_t pieces) {
  constexpr std::size_t kShortest = 3;
  std::pair<double, std::vector<std::size_t>> best{rod_through(rings, radius).misfit,
                                                   {0, rings.size() - 1}};
  for (std::size_t joint = kShortest; pieces > 1 && joint + kShortest < rings.size(); ++joint) {
    auto tried = best_joints(rings.first(joint + 1), radius, pieces - 1);
    tried.first = std::max(tried.first, rod_through(rings.subspan(joint), radius).misfit);
    tried.second.push_back(rings.size() - 1);
    best = tried.first < best.first ? tried : best;
  }
  return best;
}

}  // namespace

std::vector<Stem> find_stems(const WeldedMesh& surface, Indices faces, bool closed) {
  return StemFinder(surface, faces, closed).find();
}

std::vector<Collider> rods_along(const Stem& stem, CollisionShape shape, std::size_t most) {
  // Roots flare out, and would pull the axis aside.
  std::span<const Ring> rings = stem.rings;
  while (rings.size() > 1 && rings[0].radius > 1.4 * stem.radius) {
    rings = rings.subspan(1);
  }
  auto joints = best_joints(rings, stem.radius, 1);
  for (std::size_t pieces = 2; pieces <= most && joints.first > 1; ++pieces) {
    joints = best_joints(rings, stem.radius, pieces);
  }
  std::vector<Collider> rods;
  const std::vector<std::size_t>& ends = joints.second;
  for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
    const Rod rod = rod_through(rings.subspan(ends[i], ends[i + 1] - ends[i] + 1), stem.radius);
    const bool capsule = shape == CollisionShape::capsule;
    // A capsule's lower cap is underground, so that it has its whole width at the foot. So is the
    // high side of a leaning cylinder's end.
    const double foot = stem.bottom - (capsule ? 0 : rod.radius * length(rod.lean));
    const double high =
        i + 2 < ends.size() ? rings[ends[i + 1]].y : stem.top - (capsule ? rod.radius : 0);
    const double low = std::min(i == 0 ? foot : rings[ends[i]].y, high);
    rods.push_back(
        {shape, to_vec3(rod.at(low)), to_vec3(rod.at(high)), static_cast<float>(rod.radius)});
  }
  return rods;
}

std::optional<LyingStem> find_lying_stem(const WeldedMesh& surface, Indices faces,
                                         MapPoint centre) {
  const auto on_map = [&](Index p) { return MapPoint{surface.points[p].x, surface.points[p].z}; };
  std::vector<Index> corners;
  for (const Index face : faces) {
    corners.insert(corners.end(), surface.faces[face].begin(), surface.faces[face].end());
  }
  const MapPoint reach =
      on_map(topology::argmin(corners, [&](Index p) { return -length(on_map(p) - centre); })) -
      centre;
  if (!(length(reach) > 0)) {
    return std::nullopt;
  }
  std::optional<LyingStem> best;
  WeldedMesh stood = surface;
  const MapPoint first = reach * (1 / length(reach));
  // The second search starts past a root plate.
  for (const double roots : {0.0, length(reach) / 5}) {
    for (const MapPoint turn : {MapPoint{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const MapPoint way = first * turn.x + MapPoint{-first.z, first.x} * turn.z;
      const auto along = [&](Index p) { return dot(on_map(p), way); };
      const double foot = along(topology::argmin(corners, along)) + roots;
      stood.box = {};
      for (Index p = 0; p < stood.points.size(); ++p) {
        stood.points[p] = to_vec3(
            {dot(on_map(p), MapPoint{-way.z, way.x}), along(p) - foot, surface.points[p].y});
        stood.box = hull(stood.box, stood.points[p]);
      }
      // The earlier searches fit closer, where they find the same stem.
      std::vector<Stem> stems = find_stems(stood, faces, false);
      if (!stems.empty() && (!best || stems[0].volume() > 1.5 * best->stem.volume())) {
        stems[0].bottom -= roots;
        best = {std::move(stems[0]), way, foot};
      }
    }
  }
  return best;
}

std::vector<Collider> rods_along(const LyingStem& lying, CollisionShape shape, std::size_t most) {
  const auto laid = [&](const Vec3& at) {
    const MapPoint place =
        lying.way * (at.y + lying.foot) + MapPoint{-lying.way.z, lying.way.x} * at.x;
    return to_vec3({place.x, at.z, place.z});
  };
  std::vector<Collider> rods = rods_along(lying.stem, shape, most);
  for (Collider& rod : rods) {
    rod.from = laid(rod.from);
    rod.to = laid(rod.to);
  }
  return rods;
}

}  // namespace strew::collide
