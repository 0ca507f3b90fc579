#include "scene/fitting.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "base/lists.hpp"
#include "math/models.hpp"
#include "math/portable_math.hpp"
#include "math/topology.hpp"

namespace strew {
namespace {

using topology::Corners;
using topology::Face;
using topology::Index;
using topology::kNone;

constexpr Region kNoRegion{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

double width_of(const Region& box) { return std::max({box.x1 - box.x0, box.z1 - box.z0, 0.0}); }

// Calls `visit` with the corners of the part of a triangle that is below `ceiling`, seen from
// above.
template <class Visit>
void clip_below(const Corners& corners, double ceiling, const Visit& visit) {
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3& a = corners[k];
    const Vec3& b = corners[(k + 1) % 3];
    if (a.y <= ceiling) {
      visit(MapPoint{a.x, a.z});
    }
    if ((a.y <= ceiling) != (b.y <= ceiling)) {
      const double share = (ceiling - a.y) / (double{b.y} - a.y);
      visit(MapPoint{a.x + (double{b.x} - a.x) * share, a.z + (double{b.z} - a.z) * share});
    }
  }
}

// Of the triangles that are `wanted`, by their primitive and a vertex that is below the ceiling.
template <class Wanted>
ModelBase measure_below(const Model& model, double ceiling, const Wanted& wanted) {
  ModelBase base{.box = kNoRegion, .lowest = HUGE_VAL};
  topology::for_each_triangle(model, {}, [&](Index p, const Face& face) {
    const std::vector<Vec3>& at = model.primitives[p].positions;
    const Index lowest = topology::argmin(face, [&](Index corner) { return at[corner].y; });
    if (at[lowest].y <= ceiling && wanted(p, lowest)) {
      base.lowest = std::min<double>(base.lowest, at[lowest].y);
      clip_below(topology::corners_of(at, face), ceiling, [&](MapPoint point) {
        base.box = hull(base.box, {point.x, point.z, point.x, point.z});
        base.radius = std::max(base.radius, length(point));
      });
    }
  });
  return base;
}

bool any_triangle(Index /*primitive*/, Index /*vertex*/) { return true; }

// A connected patch of the model's foot: one place where it comes down toward the ground.
struct Contact {
  Index island = 0;
  double lowest = HUGE_VAL;
  Region box = kNoRegion;
  Region sole = kNoRegion;  // The box of its lowest fifth.
  bool leaves = true;       // Names say that all of it is foliage.
  bool sheet = false;       // An edge of the surface runs up from it, as a card's does.
  bool hangs = false;

  // A trunk, a post or a rock comes down blunt, where the tip of a thick frond tapers.
  [[nodiscard]] bool is_leg() const {
    return !leaves && !sheet && width_of(sole) >= 0.5 * width_of(box);
  }
  [[nodiscard]] MapPoint centre() const {
    return {(sole.x0 + sole.x1) / 2, (sole.z0 + sole.z1) / 2};
  }
};

class Contacts {
 public:
  Contacts(const Model& model, double ground, double ceiling)
      : mesh_(topology::weld_model(model)),
        ground_(ground),
        ceiling_(ceiling),
        contact_of_(mesh_.points.size(), kNone) {
    label_points();
    measure(model);
    if (!contacts_.empty()) {
      mark_hanging_from(contacts_[main_contact()]);
      mark_raised();
    }
  }

  [[nodiscard]] bool stands_on(Index primitive, Index vertex) const {
    const Index point = mesh_.point_of[primitive][vertex];
    return point != kNone && contact_of_[point] != kNone && !contacts_[contact_of_[point]].hangs;
  }
  [[nodiscard]] bool any_hang() const { return std::ranges::any_of(contacts_, &Contact::hangs); }
  [[nodiscard]] bool only_sheets() const {
    return std::ranges::all_of(contacts_,
                               [](const Contact& one) { return one.hangs || one.sheet; });
  }

 private:
  [[nodiscard]] bool is_low(Index point) const { return mesh_.points[point].y <= ceiling_; }

  void label_points() {
    for (Index start = 0; start < mesh_.points.size(); ++start) {
      if (!is_low(start) || contact_of_[start] != kNone || mesh_.island_of[start] == kNone) {
        continue;
      }
      Contact contact{.island = mesh_.island_of[start]};
      for (const Index point : flood_fill(mesh_, start, [&](Index p) { return is_low(p); })) {
        contact_of_[point] = static_cast<Index>(contacts_.size());
        contact.lowest = std::min<double>(contact.lowest, mesh_.points[point].y);
      }
      contacts_.push_back(contact);
    }
  }

  void measure(const Model& model) {
    auto tissues = list_from<Tissue>(model.primitives, [&](const Primitive& primitive) {
      return tissue_by_name(model, primitive);
    });
    for (Index index = 0; index < mesh_.faces.size(); ++index) {
      const Face& face = mesh_.faces[index];
      const auto low = std::ranges::find_if(face, [&](Index point) { return is_low(point); });
      if (low == face.end()) {
        continue;
      }
      Contact& contact = contacts_[contact_of_[*low]];
      contact.leaves = contact.leaves && tissues[mesh_.primitive_of[index]] == Tissue::leaves;
      const auto grow = [&](Region& box, double level) {
        clip_below(topology::corners_of(mesh_.points, face), level, [&](MapPoint at) {
          box = hull(box, {at.x, at.z, at.x, at.z});
        });
      };
      grow(contact.box, ceiling_);
      grow(contact.sole, contact.lowest + (ceiling_ - contact.lowest) / 5);
    }
    // A tube's edges that leave the foot each have two faces, and some of a sheet's have one.
    std::vector<std::pair<Index, Index>> rising;
    for (const Face& face : mesh_.faces) {
      for (const Index from : face) {
        for (const Index to : face) {
          if (is_low(from) && !is_low(to)) {
            rising.emplace_back(from, to);
          }
        }
      }
    }
    std::ranges::sort(rising);
    for (const auto& edge : rising) {
      const auto [first, last] = std::equal_range(rising.begin(), rising.end(), edge);
      contacts_[contact_of_[edge.first]].sheet |= last - first == 1;
    }
  }

  // The stoutest leg of something tall, or else the contact nearest the middle of the surface.
  [[nodiscard]] Index main_contact() const {
    topology::Mean mean;
    std::vector<float> tops(mesh_.island_points.size(), mesh_.box.min.y);
    for (Index point = 0; point < mesh_.points.size(); ++point) {
      if (const Index island = mesh_.island_of[point]; island != kNone) {
        mean.add(mesh_.points[point], mesh_.point_area[point]);
        tops[island] = std::max(tops[island], mesh_.points[point].y);
      }
    }
    const MapPoint middle{mean.value().x, mean.value().z};
    std::vector<Index> all(contacts_.size());
    std::iota(all.begin(), all.end(), 0);
    return topology::argmin(all, [&](Index index) {
      const Contact& contact = contacts_[index];
      const bool trunk = contact.is_leg() && !is_raised(contact, ground_, 0.1) &&
                         tops[contact.island] - ground_ > 2 * (ceiling_ - ground_);
      return std::tuple(!trunk, contact.leaves,
                        trunk ? -width_of(contact.sole) : length(contact.centre() - middle));
    });
  }

  // Beside a trunk, foliage hangs. So does the far end of whatever arches out from the middle.
  void mark_hanging_from(const Contact& main) {
    std::vector<double> nearest(mesh_.island_points.size(), HUGE_VAL);
    for (Index point = 0; point < mesh_.points.size(); ++point) {
      if (const Index island = mesh_.island_of[point]; island != kNone) {
        const MapPoint at{mesh_.points[point].x, mesh_.points[point].z};
        nearest[island] = std::min(nearest[island], length(at - main.centre()));
      }
    }
    for (Contact& contact : contacts_) {
      const double away = length(contact.centre() - main.centre());
      const bool second_leg =
          contact.is_leg() && width_of(contact.sole) > 0.25 * width_of(main.sole);
      const bool arches = away > width_of(main.sole) && nearest[contact.island] < 0.4 * away;
      // A blade or a card that is planted has a level edge in the ground, and a stray leaf a
      // corner.
      const bool planted = width_of(contact.sole) > 0.9 * width_of(contact.box);
      const bool foliage =
          !main.leaves && !main.sheet && (contact.leaves || (contact.sheet && !planted));
      contact.hangs = &contact != &main && !second_leg && (arches || foliage);
    }
  }

  // By more than `share` of the foot's height.
  [[nodiscard]] bool is_raised(const Contact& contact, double level, double share) const {
    return contact.lowest > level + share * (ceiling_ - ground_);
  }

  // What stops short of the ground is no base. A wide skirt of needles need only just clear it.
  void mark_raised() {
    const Contact* lowest = nullptr;
    for (const Contact& contact : contacts_) {
      lowest = !contact.hangs && (lowest == nullptr || contact.lowest < lowest->lowest) ? &contact
                                                                                        : lowest;
    }
    const double level = std::max(lowest->lowest, ground_);
    for (Contact& contact : contacts_) {
      const bool wide = width_of(contact.box) > 3 * width_of(lowest->box);
      contact.hangs = contact.hangs || is_raised(contact, level, wide ? 0.02 : 0.2);
    }
  }

  topology::WeldedMesh mesh_;
  double ground_, ceiling_;
  std::vector<Index> contact_of_;  // By point.
  std::vector<Contact> contacts_;
};

}  // namespace

double radius_below(const Model& model, double ceiling) {
  return measure_below(model, ceiling, any_triangle).radius;
}

double foot_level(const Bounds& bounds, double ground) {
  return ground + std::max(bounds.max.y - ground, 0.0) / 20;
}

ModelBase find_base(const Model& model, double ground) {
  const double ceiling = foot_level(bounds_of(model), ground);
  const ModelBase foot = measure_below(model, ceiling, any_triangle);
  if (foot.lowest == HUGE_VAL) {
    return {.lowest = ground};
  }
  // A foot no wider than it is high is a trunk, and a large tree need not be welded to show it.
  if (width_of(foot.box) <= ceiling - ground || ceiling == ground) {
    return foot;
  }
  const Contacts contacts(model, ground, ceiling);
  const auto stands = [&](Index p, Index vertex) { return contacts.stands_on(p, vertex); };
  ModelBase base = contacts.any_hang() ? measure_below(model, ceiling, stands) : foot;
  // Branches or fronds may fan out from a stem within the foot. A stem is as wide at the bottom as
  // a little way up, which a ball or the low end of a log is not.
  const double level = std::max(base.lowest, ground);
  const ModelBase stem = measure_below(model, level + (ceiling - level) / 8, stands);
  const ModelBase end = measure_below(model, level + (ceiling - level) / 64, stands);
  const bool blunt = width_of(stem.box) < 1.5 * width_of(end.box);
  if (blunt && width_of(base.box) > 2 * width_of(stem.box)) {
    base = stem;
  }
  base.blunt = blunt;
  base.overhung = base.radius < foot.radius;
  base.only_sheets = contacts.only_sheets();
  return base;
}

// Stratified by area, and placed in each triangle by the R2 sequence (Roberts 2018).
std::vector<Vec3> surface_samples(const Model& model, std::size_t count) {
  assert(count > 0);
  const auto for_each_area = [&](const auto& visit) {
    topology::for_each_triangle(model, {}, [&](Index p, const Face& face) {
      const Corners at = topology::corners_of(model.primitives[p].positions, face);
      visit(at, length(to_point(topology::area_normal(at))));
    });
  };
  double total = 0;
  for_each_area([&](const Corners& /*at*/, double area) { total += area; });
  std::vector<Vec3> samples;
  double passed = 0;
  for_each_area([&](const Corners& at, double area) {
    passed += area;
    for (double n = samples.size() + 0.5; samples.size() < count && n * total < passed * count;
         ++n) {
      const double u = std::fmod(n * 0.7548776662466927, 1);
      const double v = std::fmod(n * 0.5698402909980532, 1);
      const bool folded = u + v > 1;
      samples.push_back(at[0] + (at[1] - at[0]) * static_cast<float>(folded ? 1 - u : u) +
                        (at[2] - at[0]) * static_cast<float>(folded ? 1 - v : v));
    }
  });
  return samples;
}

double buried_share(std::span<const Vec3> samples, double gradient, double footprint,
                    double depth) {
  constexpr int kYaws = 16;
  std::ptrdiff_t most = 0;
  for (int i = 0; i < (gradient > 0 ? kYaws : 1); ++i) {
    const double yaw = 360.0 * i / kYaws;
    const MapPoint uphill{portable::cos_degrees(yaw), portable::sin_degrees(yaw)};
    most = std::max(most, std::ranges::count_if(samples, [&](const Vec3& p) {
                      return p.y < gradient * (dot(MapPoint{p.x, p.z}, uphill) + footprint) + depth;
                    }));
  }
  return most == 0 ? 0 : static_cast<double>(most) / static_cast<double>(samples.size());
}

SlopeSeat choose_align(const Model& model, double footprint, double squash) {
  constexpr double kMostLoss = 0.13;  // The promise is 0.15; the rest allows for sampling.
  std::vector<Vec3> samples = surface_samples(model, 2048);
  const double flat = buried_share(samples, 0, 0);
  const auto loss = [&](double align) {
    const double degrees = kSteepestSeat * (1 - align);
    const double gradient = portable::sin_degrees(degrees) / portable::cos_degrees(degrees);
    return buried_share(samples, squash * gradient, footprint) - flat;
  };
  SlopeSeat seat{.loss_upright = loss(0)};
  const Bounds box = bounds_of(model);
  const double height = box.max.y / squash;
  const double width = std::max(box.max.x - box.min.x, box.max.z - box.min.z);
  // A spreading tree is as low and wide as a fern, but loses nothing by standing upright.
  if (2 * footprint >= height || (width >= 1.8 * height && seat.loss_upright > kMostLoss)) {
    seat.align = 1;
  }
  while (seat.align < 1 && loss(seat.align) > kMostLoss) {
    seat.align += 0.125;
  }
  const double most = buried_share(samples, 0, 0, kUndersideShare * box.max.y) + 0.15;
  std::ranges::sort(samples, {}, &Vec3::y);
  const auto last = static_cast<std::size_t>(most * static_cast<double>(samples.size()));
  seat.burying_depth = last < samples.size() ? samples[last].y : box.max.y;
  return seat;
}

}  // namespace strew
