// Solid instances as obstacles for a navigation mesh: triangles for Recast to rasterise, or the
// upright cylinders that Detour's tile cache and the engines' obstacle components take.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <set>
#include <utility>

#include "collide/collide.hpp"
#include "collide/stems.hpp"
#include "io/file/files.hpp"
#include "io/layout/formats.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/io.hpp"

namespace strew {
namespace {

// An upright cylinder.
struct Post {
  Point foot;
  double radius = 0, height = 0;
};

Post post_around(std::span<const Point> points) {
  Point low = points[0];
  Point high = low;
  for (const Point& point : points) {
    low = min_each(low, point);
    high = max_each(high, point);
  }
  Post post{{(low.x + high.x) / 2, low.y, (low.z + high.z) / 2}, 0, high.y - low.y};
  for (const Point& point : points) {
    post.radius =
        std::max(post.radius, length(MapPoint{point.x - post.foot.x, point.z - post.foot.z}));
  }
  return post;
}

// Halves what one post would hold loosely, such as a log or a fence. The points are about `step`
// apart.
void cover_with_posts(std::vector<Point> points, double step, int halvings,
                      std::vector<Post>& posts) {
  constexpr double kSlimmest = 0.4;
  const Post whole = post_around(points);
  std::set<std::pair<double, double>> squares;
  collide::Spread spread;
  for (const Point& point : points) {
    if (squares.emplace(std::floor(point.x / step), std::floor(point.z / step)).second) {
      spread.add({point.x, point.z}, 1);
    }
  }
  const double filled = static_cast<double>(squares.size()) * step * step /
                        (std::numbers::pi * whole.radius * whole.radius);
  const MapPoint axis = spread.long_axis();
  const auto second = std::stable_partition(points.begin(), points.end(), [&](const Point& point) {
    return dot(MapPoint{point.x, point.z} - spread.centre(), axis) < 0;
  });
  if (halvings == 0 || whole.radius < kSlimmest || filled > 0.55 || second == points.begin() ||
      second == points.end()) {
    posts.push_back(whole);
    return;
  }
  cover_with_posts({points.begin(), second}, step, halvings - 1, posts);
  cover_with_posts({second, points.end()}, step, halvings - 1, posts);
}

// In the model's space, over what is below `ceiling`.
void add_posts(const Primitive& mesh, double ceiling, std::vector<Post>& posts) {
  const Bounds box = bounds_of(Model{{{.positions = mesh.positions}}});
  const double step = std::max({box.max.x - box.min.x, box.max.z - box.min.z, 0.01F}) / 32.0;
  std::vector<Point> points;
  for (std::size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
    const Point a = to_point(mesh.positions[mesh.indices[i]]);
    const Point u = to_point(mesh.positions[mesh.indices[i + 1]]) - a;
    const Point v = to_point(mesh.positions[mesh.indices[i + 2]]) - a;
    const int count = static_cast<int>(
        std::clamp(std::ceil(1.5 * std::max(length(u), length(v)) / step), 1.0, 64.0));
    for (int s = 0; s <= count; ++s) {
      for (int t = 0; s + t <= count; ++t) {
        if (const Point at = a + (u * s + v * t) * (1.0 / count); at.y <= ceiling) {
          points.push_back(at);
        }
      }
    }
  }
  if (!points.empty()) {
    cover_with_posts(std::move(points), step, 4, posts);
  }
}

struct InstancePose {
  Point position;
  Quat rotation;
  Vec3 scale;

  [[nodiscard]] Point place(const Point& local) const {
    return position + rotated(rotation, {local.x * scale.x, local.y * scale.y, local.z * scale.z});
  }
  [[nodiscard]] double widening() const { return std::max(std::abs(scale.x), std::abs(scale.z)); }
};

class ObstacleWriter final : public Sink {
 public:
  ObstacleWriter(const fs::path& path, double agent_height, Space space)
      : file_(path),
        is_table_(extension_of(path) == ".csv"),
        agent_height_(agent_height),
        space_(space) {
    text_ = is_table_ ? "layer,asset,id,x,y,z,radius,height\n"
                      : "# Obstacles for a navigation mesh, from Strew.\n";
  }

  void begin(const LayoutInfo& info, const Estimate& /*estimate*/) override {
    for (const LayerInfo& layer : info.layers) {
      auto& solids = solids_.emplace_back();
      for (const AssetInfo& asset : layer.assets) {
        solids.push_back(solid_of(asset));
        solids.back().names = fmt::format("{},{}", csv_field(layer.name), csv_field(asset.name));
        if (asset.collision && asset.colliders.empty() && !asset.collision_mesh) {
          left_out_.push_back(
              {fmt::format("layer \"{}\"", layer.name),
               fmt::format("the layout has no shape for \"{}\", so it is no obstacle", asset.name),
               "scatter the recipe into this sink"});
        }
      }
    }
  }

  void write(const Instances& batch) override {
    constexpr std::size_t kPiece = 1U << 20U;
    for (const Cluster& cluster : batch.clusters) {
      const Solid& solid = solids_.at(cluster.layer).at(cluster.asset);
      for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
        write_instance(solid,
                       {world_position(batch, cluster, i), batch.rotations[i], batch.scales[i]},
                       batch.ids[i]);
        if (text_.size() > kPiece) {
          file_.write(bytes_of(text_));
          text_.clear();
        }
      }
    }
  }

  void finish() override {
    file_.write(bytes_of(text_));
    file_.commit();
  }

  [[nodiscard]] Warnings left_out() const override { return left_out_; }

 private:
  // An asset's shape, in its model's space.
  struct Solid {
    std::vector<Collider> rods;
    std::vector<Primitive> meshes;  // All else, for an .obj.
    std::vector<Post> posts;        // The same, for a .csv.
    std::string names;
  };

  [[nodiscard]] Solid solid_of(const AssetInfo& asset) const {
    Solid solid;
    if (!asset.collision) {
      return solid;
    }
    for (const Collider& collider : asset.colliders) {
      // One that lies is no post.
      const Vec3 axis = collider.to - collider.from;
      if (collider.shape != CollisionShape::hull && 3 * axis.y >= length(axis)) {
        solid.rods.push_back(collider);
      } else {
        solid.meshes.push_back(collide::triangles_of(collider));
      }
    }
    const bool is_convex = !asset.colliders.empty();
    if (!is_convex && asset.collision_mesh) {
      solid.meshes = asset.collision_mesh->primitives;
    }
    if (is_table_) {
      for (const Primitive& mesh : std::exchange(solid.meshes, {})) {
        add_posts(mesh, is_convex ? HUGE_VAL : agent_height_, solid.posts);
      }
    }
    return solid;
  }

  void write_instance(const Solid& solid, const InstancePose& pose, std::uint64_t id) {
    const double ceiling = pose.position.y + agent_height_;
    for (const Collider& rod : solid.rods) {
      const Point from = pose.place(to_point(rod.from));
      Point to = pose.place(to_point(rod.to));
      const double radius = rod.radius * pose.widening();
      const double top =
          std::max(from.y, to.y) + (rod.shape == CollisionShape::capsule ? radius : 0);
      if (from.y >= ceiling || top <= pose.position.y) {
        continue;
      }
      // What leans out overhead is in nobody's way.
      to = to.y > ceiling ? from + (to - from) * ((ceiling - from.y) / (to.y - from.y)) : to;
      Post post = post_around(std::array{from, to});
      post.radius += radius;
      post.height = std::min(top, ceiling) - post.foot.y;
      write_post(post, solid, id);
    }
    for (const Post& local : solid.posts) {
      // It leans with a slope, as its model does.
      const Point middle = pose.place(local.foot + Point{0, local.height / 2, 0});
      const Point up = rotated(pose.rotation, {0, 1, 0});
      const double radius = local.radius * pose.widening();
      const double half = std::abs(local.height * pose.scale.y) / 2;
      const double sine = length(MapPoint{up.x, up.z});
      const double rise = half * std::abs(up.y) + radius * sine;
      write_post({middle - Point{0, rise, 0},
                  std::max(radius, radius * std::abs(up.y) + half * sine), 2 * rise},
                 solid, id);
    }
    for (const Primitive& mesh : solid.meshes) {
      for (const Vec3& point : mesh.positions) {
        write_vertex(pose.place(to_point(point)));
      }
      write_faces(mesh.indices, mesh.positions.size(),
                  pose.scale.x * pose.scale.y * pose.scale.z < 0);
    }
  }

  void write_post(const Post& post, const Solid& solid, std::uint64_t id) {
    if (is_table_) {
      const Point at = position_in(space_, post.foot);
      const double unit = units_per_metre(space_);
      fmt::format_to(std::back_inserter(text_), "{},{},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f}\n",
                     solid.names, id, at.x, at.y, at.z, post.radius * unit, post.height * unit);
      return;
    }
    // A prism of eight sides, which touch the cylinder.
    constexpr std::uint32_t kSides = 8;
    const double reach = post.radius / portable::cos_degrees(180.0 / kSides);
    std::vector<std::uint32_t> indices;
    for (std::uint32_t side = 0; side < kSides; ++side) {
      const double degrees = 360.0 * side / kSides;
      const Point corner =
          post.foot +
          Point{portable::cos_degrees(degrees), 0, -portable::sin_degrees(degrees)} * reach;
      write_vertex(corner);
      write_vertex(corner + Point{0, post.height, 0});
      const std::uint32_t at = 2 * side;
      const std::uint32_t next = 2 * ((side + 1) % kSides);
      indices.insert(indices.end(), {at, next, next + 1, at, next + 1, at + 1});
      if (side > 0 && next > 0) {
        indices.insert(indices.end(), {1, at + 1, next + 1, 0, next, at});
      }
    }
    write_faces(indices, std::size_t{2} * kSides, false);
  }

  void write_vertex(const Point& point) {
    const Point at = position_in(space_, point);
    fmt::format_to(std::back_inserter(text_), "v {:.3f} {:.3f} {:.3f}\n", at.x, at.y, at.z);
  }

  // Of the last `vertices` that were written.
  void write_faces(const std::vector<std::uint32_t>& indices, std::size_t vertices, bool mirrored) {
    const bool left_handed = space_ == Space::unity || space_ == Space::unreal;
    const std::size_t second = mirrored == left_handed ? 1 : 2;
    for (std::size_t i = 0; i + 2 < indices.size(); i += 3) {
      fmt::format_to(std::back_inserter(text_), "f {} {} {}\n", first_ + indices[i],
                     first_ + indices[i + second], first_ + indices[i + 3 - second]);
    }
    first_ += vertices;
  }

  OutputFile file_;
  bool is_table_;
  double agent_height_;
  Space space_;
  std::vector<std::vector<Solid>> solids_;  // By layer and asset.
  Warnings left_out_;
  std::string text_;
  std::uint64_t first_ = 1;  // The number that the next vertex takes.
};

}  // namespace

std::unique_ptr<Sink> open_obstacles(const fs::path& path, double agent_height, Space space) {
  if (extension_of(path) != ".obj" && extension_of(path) != ".csv") {
    throw Error(ErrorKind::usage, path_text(path), "its extension names no format of obstacles",
                "end its name with .obj for triangles, or .csv for cylinders");
  }
  if (!(agent_height > 0 && agent_height <= 1e5)) {
    throw Error(ErrorKind::usage, "agent_height", fmt::format("{} is out of range", agent_height),
                "give a height above 0, in metres");
  }
  return std::make_unique<ObstacleWriter>(path, agent_height, space);
}

}  // namespace strew
