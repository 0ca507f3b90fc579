// Ambient occlusion of a plant by itself (Zhukov, Iones and Kronin 1998). All points share their
// rays' directions, so the faces are sorted into a grid across each one, as in a light buffer
// (Haines and Greenberg 1986). A ray then tries only a few faces, however many the plant has.

#include <numeric>
#include <optional>

#include "bake/plant/anatomy.hpp"
#include "math/portable_math.hpp"

namespace strew::bake::plant {
namespace {

constexpr int kRays = 64;

// Evenly over the sphere, on a Fibonacci lattice (Gonzalez 2010).
std::array<Vec3, kRays> ray_directions() {
  std::array<Vec3, kRays> directions;
  for (int i = 0; i < kRays; ++i) {
    const double y = 1 - (2 * i + 1.0) / kRays;
    const double radius = std::sqrt(1 - y * y);
    const double angle = 137.50776405 * i;
    directions[i] =
        to_vec3({radius * portable::cos_degrees(angle), y, radius * portable::sin_degrees(angle)});
  }
  return directions;
}

// Welding forgets which way faces point, so this goes back to the model.
std::vector<Vec3> point_normals(const Model& model, const WeldedMesh& surface) {
  std::vector<Vec3> normals(surface.points.size());
  for_each_triangle(model, {}, [&](Index p, const Face& face) {
    const Vec3 normal = area_normal(corners_of(model.primitives[p].positions, face));
    for (const Index corner : face) {
      if (const Index point = surface.point_of[p][corner]; point != kNone) {
        normals[point] = normals[point] + normal;
      }
    }
  });
  return normals;
}

bool crosses(const std::array<Vec3, 3>& corners, Vec3 from, Vec3 direction) {
  const Vec3 a = corners[0] - from;
  const Vec3 b = corners[1] - from;
  const Vec3 c = corners[2] - from;
  const float volume = dot(a, cross(b - a, c - a));
  const float sign = volume < 0 ? -1 : 1;
  return volume != 0 && sign * dot(direction, cross(a, b - a)) >= 0 &&
         sign * dot(direction, cross(b, c - b)) >= 0 && sign * dot(direction, cross(c, a - c)) >= 0;
}

// The faces of a surface as rays of one direction meet them.
class LightBuffer {
 public:
  explicit LightBuffer(const WeldedMesh& surface)
      : surface_(surface), seen_(surface.points.size()), boxes_(surface.faces.size()) {}

  void aim(Vec3 direction) {
    direction_ = direction;
    const Bounds all = project();
    const Vec3 size = all.max - all.min;
    corner_ = all.min;
    // About a cell to a face, unless long faces would then each lie in too many.
    side_ = static_cast<Index>(std::sqrt(static_cast<double>(boxes_.size()))) + 1;
    for (;; side_ = (side_ + 1) / 2) {
      scale_ = {side_ / size.x, side_ / size.y, kDepths / size.z};
      if (side_ == 1 || entries() <= kMostCellsAFace * boxes_.size()) {
        break;
      }
    }
    fill_cells();
  }

  // Rays in this order find the faces that they need still in the processor's cache.
  [[nodiscard]] std::vector<Index> points_by_cell() const {
    std::vector<Index> cells(seen_.size());
    std::ranges::transform(seen_, cells.begin(),
                           [&](Vec3 at) { return row_of(at) * side_ + column_of(at); });
    return group_by(cells, std::size_t{side_} * side_).items;
  }

  // Calls `go_on` for the faces that the ray from a point crosses, until it returns false.
  template <class GoOn>
  void each_crossed(Index point, const GoOn& go_on) const {
    const Vec3 at = seen_[point];
    const std::size_t cell = std::size_t{row_of(at)} * side_ + column_of(at);
    const Index depth = depth_of(at);
    for (std::size_t i = starts_[cell]; i < starts_[cell + 1]; ++i) {
      const Index face = faces_[i];
      const auto& [low, high] = boxes_[face];
      if (high.z < at.z && depth_of(high) < depth) {
        return;
      }
      if (std::max({low.x - at.x, at.x - high.x, low.y - at.y, at.y - high.y}) <= 0 &&
          crosses(corners_of(surface_.points, surface_.faces[face]), surface_.points[point],
                  direction_) &&
          !go_on(face)) {
        return;
      }
    }
  }

 private:
  static constexpr Index kDepths = 1024;
  static constexpr std::size_t kMostCellsAFace = 8;

  // Into axes whose z is the direction. Returns the box around it all.
  Bounds project() {
    const Vec3 across = normalized(cross(direction_, kUp));
    const Vec3 up = cross(direction_, across);
    const Vec3 middle = (surface_.box.min + surface_.box.max) * 0.5F;
    Bounds all;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      const Vec3 at = surface_.points[i] - middle;
      seen_[i] = {dot(at, across), dot(at, up), dot(at, direction_)};
      all = hull(all, seen_[i]);
    }
    const float rounding = 1e-5F * distance(surface_.box.min, surface_.box.max);
    const Vec3 slack{rounding, rounding, rounding};
    for (std::size_t face = 0; face < boxes_.size(); ++face) {
      const auto [a, b, c] = corners_of(seen_, surface_.faces[face]);
      boxes_[face] = {min_each(min_each(a, b), c) - slack, max_each(max_each(a, b), c) + slack};
    }
    return {all.min - slack, all.max + slack};
  }

  static Index step_of(float steps, Index count) {
    return std::min(static_cast<Index>(std::max(steps, 0.0F)), count - 1);
  }
  [[nodiscard]] Index column_of(Vec3 at) const {
    return step_of((at.x - corner_.x) * scale_.x, side_);
  }
  [[nodiscard]] Index row_of(Vec3 at) const {
    return step_of((at.y - corner_.y) * scale_.y, side_);
  }
  [[nodiscard]] Index depth_of(Vec3 at) const {
    return step_of((at.z - corner_.z) * scale_.z, kDepths);
  }

  [[nodiscard]] std::size_t entries() const {
    std::size_t count = 0;
    for (const auto& [low, high] : boxes_) {
      count += std::size_t{column_of(high) - column_of(low) + 1} * (row_of(high) - row_of(low) + 1);
    }
    return count;
  }

  template <class Visit>
  void for_each_cell(Index face, const Visit& visit) const {
    const auto& [low, high] = boxes_[face];
    const Index left = column_of(low);
    const Index right = column_of(high);
    for (Index row = row_of(low), last = row_of(high); row <= last; ++row) {
      for (Index column = left; column <= right; ++column) {
        visit(std::size_t{row} * side_ + column);
      }
    }
  }

  // In each cell the farthest faces come first, so a ray stops at the first that is behind it.
  void fill_cells() {
    starts_.assign(std::size_t{side_} * side_ + 1, 0);
    std::vector<Index> depths(boxes_.size());
    for (Index face = 0; face < boxes_.size(); ++face) {
      depths[face] = depth_of(boxes_[face].max);
      for_each_cell(face, [&](std::size_t cell) { ++starts_[cell]; });
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    faces_.resize(starts_.back());
    const Groups by_depth = group_by(depths, kDepths);
    for (Index depth = 0; depth < kDepths; ++depth) {
      for (const Index face : by_depth[depth]) {
        for_each_cell(face, [&](std::size_t cell) { faces_[--starts_[cell]] = face; });
      }
    }
  }

  const WeldedMesh& surface_;
  Vec3 direction_, corner_, scale_;
  Index side_ = 1;             // Cells.
  std::vector<Vec3> seen_;     // By point.
  std::vector<Bounds> boxes_;  // By face.
  std::vector<std::size_t> starts_;
  std::vector<Index> faces_;
};

}  // namespace

std::vector<float> open_sky(const Model& model, const Anatomy& anatomy) {
  constexpr std::size_t kPointsInAJob = 1024;
  const WeldedMesh& surface = anatomy.surface;
  const std::size_t points = surface.points.size();
  const std::vector<Vec3> normals = point_normals(model, surface);
  const auto is_card = [&](Index face) {
    const auto material =
        static_cast<std::size_t>(model.primitives[surface.primitive_of[face]].material);
    return material < model.materials.size() &&
           model.materials[material].alpha_mode != AlphaMode::opaque;
  };
  struct Sky {
    std::optional<Vec3> facing;  // A sheet is lit from both sides, and a solid from outside alone.
    float seen = 0, total = 0;
  };
  std::vector<Sky> skies(points);
  for (std::size_t point = 0; point < points; ++point) {
    const Index island = surface.island_of[point];
    const bool sheet = island == kNone ||
                       (anatomy.wood[point] == 0 && !anatomy.islands[island].blob) ||
                       length(normals[point]) <= 0.1F * surface.point_area[point];
    if (!sheet) {
      skies[point].facing = normalized(normals[point]);
    }
  }
  LightBuffer buffer(surface);
  const auto look = [&](Index point, Vec3 direction) {
    Sky& sky = skies[point];
    const float weight = sky.facing ? dot(*sky.facing, direction) : 1;
    if (weight <= 0) {
      return;
    }
    float light = 1;
    buffer.each_crossed(point, [&](Index face) {
      const Face& corners = surface.faces[face];
      if (std::find(corners.begin(), corners.end(), point) == corners.end()) {
        light = is_card(face) && light > 0.1F ? light / 2 : 0;  // A card is half holes.
      }
      return light > 0;
    });
    sky.seen += light * weight;
    sky.total += weight;
  };
  for (const Vec3 direction : ray_directions()) {
    buffer.aim(direction);
    const std::vector<Index> order = buffer.points_by_cell();
    parallel_for((points + kPointsInAJob - 1) / kPointsInAJob, [&](std::size_t job) {
      for (std::size_t i = job * kPointsInAJob; i < std::min((job + 1) * kPointsInAJob, points);
           ++i) {
        look(order[i], direction);
      }
    });
  }
  std::vector<float> open(points);
  std::ranges::transform(skies, open.begin(),
                         [](const Sky& sky) { return clamped_ratio(sky.seen, sky.total); });
  return open;
}

}  // namespace strew::bake::plant
