#include "bake/rig/physics.hpp"

#include <numbers>

#include "bake/plant/triangle_tree.hpp"

namespace strew::bake::plant {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kWoodDensity = 700;    // Kilograms a cubic metre.
constexpr double kLeafDensity = 0.25;   // Kilograms a square metre.
constexpr double kWoodQuickness = 1.5;  // Its frequency over a frond's.

// Degrees that a whole chain may bend.
float swing_of(PartKind kind) {
  return kind == PartKind::trunk ? 15 : kind == PartKind::branch ? 45 : 120;
}

// A capsule's radius is the mean distance of its own surface from its axis.
void set_radii(std::vector<Bone>& bones, std::span<const Scrap> scraps) {
  std::vector<double> moments(bones.size());
  std::vector<double> areas(bones.size());
  for (const Scrap& scrap : scraps) {
    if (const Bone& bone = bones[scrap.bone]; bone.part == scrap.part) {
      moments[scrap.bone] +=
          scrap.area * nearest_on({bone.head, bone.tail, bone.tail}, scrap.at).distance;
      areas[scrap.bone] += scrap.area;
    }
  }
  for (std::size_t i = 1; i < bones.size(); ++i) {
    bones[i].radius = std::max(areas[i] > 0 ? static_cast<float>(moments[i] / areas[i]) : 0,
                               0.01F * distance(bones[i].head, bones[i].tail));
  }
}

// Sums over masses that give their inertia about any point.
struct Load {
  double mass = 0;
  Point moment;
  double second = 0;

  void add(const Load& other) {
    mass += other.mass;
    moment = {moment.x + other.moment.x, moment.y + other.moment.y, moment.z + other.moment.z};
    second += other.second;
  }
  static Load at(Vec3 place, double mass) {
    const Point p{place.x, place.y, place.z};
    return {mass, {p.x * mass, p.y * mass, p.z * mass}, (p.x * p.x + p.y * p.y + p.z * p.z) * mass};
  }
  [[nodiscard]] double inertia_about(Vec3 p) const {
    return second - 2 * (moment.x * p.x + moment.y * p.y + moment.z * p.z) + at(p, mass).second;
  }
};

// In kilograms and the model's units. Wood is a tube, whose volume is its area times half its
// radius; a twig that rides on a bone is taken to be fifty times as long as that.
std::vector<Load> loads_of(const std::vector<Bone>& bones, const Plant& plant,
                           std::span<const Scrap> scraps, double metres) {
  std::vector<Load> loads(bones.size());
  for (const Scrap& scrap : scraps) {
    const Bone& bone = bones[scrap.bone];
    const PlantPart& part = plant.parts[scrap.part];
    const double radius = bone.part == scrap.part ? bone.radius : part.length / 50;
    const double density = is_wood(part.kind) ? kWoodDensity * radius * metres / 2 : kLeafDensity;
    loads[scrap.bone].add(Load::at(scrap.at, density * scrap.area * metres * metres));
  }
  for (std::size_t i = 1; i < bones.size(); ++i) {
    // Solvers divide by mass, so even a bone that moves no surface has some.
    const double size = plant.parts[bones[i].part].length * metres;
    loads[i].add(Load::at(bones[i].tail, 1e-4 * kLeafDensity * size * size));
  }
  return loads;
}

}  // namespace

// Each spring is tuned to the inertia of all that it turns. A chain of n such springs swings about
// the square root of n times slower than each, so they are made n times as stiff.
void set_physics(std::vector<Bone>& bones, const Plant& plant, std::span<const Scrap> scraps,
                 const RigOptions& options) {
  set_radii(bones, scraps);
  const double metres = options.unit_scale;
  std::vector<Load> loads = loads_of(bones, plant, scraps, metres);
  std::vector<int> chain_length(plant.parts.size());
  for (std::size_t i = 1; i < bones.size(); ++i) {
    bones[i].mass = static_cast<float>(loads[i].mass);
    ++chain_length[bones[i].part];
  }
  for (std::size_t i = bones.size() - 1; i > 0; --i) {
    Bone& bone = bones[i];
    const PartKind kind = plant.parts[bone.part].kind;
    const int count = chain_length[bone.part];
    const double rate = 2 * kPi * options.frequency * (is_wood(kind) ? kWoodQuickness : 1);
    const double inertia =
        std::max(loads[i].inertia_about(bone.head), loads[i].mass * bone.radius * bone.radius) *
        metres * metres;
    bone.stiffness = static_cast<float>(count * inertia * rate * rate);
    bone.damping = static_cast<float>(2 * options.damping_ratio * count * inertia * rate);
    bone.swing_limit = std::min(swing_of(kind) / count, 75.0F);
    bone.twist_limit = bone.swing_limit / 3;
    loads[bone.parent].add(loads[i]);
  }
}

}  // namespace strew::bake::plant
