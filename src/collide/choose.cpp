// Tells plants from stones and props, and gives each its kind of shape.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "base/lists.hpp"
#include "collide/collide.hpp"
#include "collide/stems.hpp"
#include "math/tissues.hpp"

namespace strew::collide {
namespace {

using topology::Index;
using topology::Indices;
using Faces = std::vector<Index>;

constexpr std::size_t kMostPieces = 8;

constexpr std::array<std::string_view, 22> kPlantWords{
    "tree", "palm",  "pine",  "oak",     "spruce", "fir",   "birch", "willow",
    "bush", "shrub", "hedge", "sapling", "plant",  "grass", "fern",  "flower",
    "weed", "reed",  "corn",  "cactus",  "rose",   "snag"};
constexpr std::array<std::string_view, 6> kStoneWords{"rock",   "stone", "boulder",
                                                      "pebble", "log",   "stump"};
// With those that start as a plant's word does.
constexpr std::array<std::string_view, 14> kPropWords{
    "cliff", "tent",  "house",  "hut",  "fence",  "wall",    "bench",
    "table", "crate", "barrel", "fire", "corner", "planter", "bridge"};

// The kinds of word in a model's names. "log_birch" and "birch_rocky" have two, and tell nothing.
struct Called {
  bool plant = false, stone = false, prop = false;
};

Called called_by(const std::vector<std::string>& names) {
  const auto has = [&](std::span<const std::string_view> words) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return find_last_word(name, words) >= 0; });
  };
  return {has(kPlantWords), has(kStoneWords), has(kPropWords)};
}

// By its material and its vertex colours. Textures are not read.
bool is_green(const Model& model, const Primitive& primitive) {
  const auto index = static_cast<std::size_t>(primitive.material);
  const Material material = index < model.materials.size() ? model.materials[index] : Material{};
  std::array<double, 3> sum{1, 1, 1};
  const VertexAttribute* colors = find_named(primitive.attributes, "COLOR_0");
  if (colors != nullptr && colors->components >= 3 &&
      std::ranges::count(model.wind_attributes, "COLOR_0") == 0) {
    for (std::size_t i = 0; i < colors->values.size(); ++i) {
      if (const std::size_t channel = i % colors->components; channel < 3) {
        sum[channel] += colors->values[i];
      }
    }
  }
  const auto& tint = material.base_color;
  return sum[1] * tint[1] > 1.25 * std::max(sum[0] * tint[0], sum[2] * tint[2]);
}

bool is_cut_out(const Model& model, const Primitive& primitive) {
  const auto index = static_cast<std::size_t>(primitive.material);
  return index < model.materials.size() && model.materials[index].alpha_mode != AlphaMode::opaque;
}

double volume_of(const Collider& hull) {
  double volume = 0;
  const auto at = [&](std::size_t i) {
    return to_point(hull.points[hull.triangles[i]] - hull.points[0]);
  };
  for (std::size_t i = 0; i < hull.triangles.size(); i += 3) {
    volume += dot(at(i), cross(at(i + 1), at(i + 2))) / 6;
  }
  return volume;
}

// Welding sorts each face's corners, and the faces. Of a triangle and its back, the first counts.
void restore_winding(const Model& model, topology::WeldedMesh& surface) {
  const std::vector<topology::Face> sorted = surface.faces;
  std::vector<bool> restored(sorted.size());
  topology::for_each_triangle(model, {}, [&](Index primitive, topology::Face face) {
    for (Index& corner : face) {
      corner = surface.point_of[primitive][corner];
    }
    topology::Face key = face;
    std::ranges::sort(key);
    const auto place =
        static_cast<std::size_t>(std::ranges::lower_bound(sorted, key) - sorted.begin());
    if (place < sorted.size() && sorted[place] == key && !restored[place]) {
      restored[place] = true;
      surface.faces[place] = face;
    }
  });
}

Fit fit_of(std::vector<Collider> colliders, std::string reason) {
  const CollisionShape shape = colliders.at(0).shape;
  const char* noun = shape == CollisionShape::hull      ? "convex hull"
                     : shape == CollisionShape::capsule ? "capsule"
                                                        : "cylinder";
  std::string choice = colliders.size() == 1 ? fmt::format("a {}", noun)
                                             : fmt::format("{} {}s", colliders.size(), noun);
  if (shape != CollisionShape::hull) {
    choice += fmt::format(", {:.3g} m across", 2 * colliders[0].radius);
  }
  auto mesh = std::make_shared<const Model>(Model{list_from<Primitive>(colliders, triangles_of)});
  return {
      std::move(colliders), std::move(mesh), {"collision", std::move(choice), std::move(reason)}};
}

class ShapeFitter {
 public:
  ShapeFitter(const Model& model, topology::WeldedMesh surface, Called called)
      : surface_(std::move(surface)), called_(called), all_(surface_.faces.size()) {
    const auto hints = list_from<Tissue>(model.primitives, [&](const Primitive& primitive) {
      return tissue_by_name(model, primitive);
    });
    const auto green = list_from<bool>(
        model.primitives, [&](const Primitive& primitive) { return is_green(model, primitive); });
    const topology::Tissues tissues = find_tissues(model, surface_, hints);
    restore_winding(model, surface_);
    std::iota(all_.begin(), all_.end(), 0);
    for (const Index face : all_) {
      const Index primitive = surface_.primitive_of[face];
      const bool leaves = hints[primitive] == Tissue::leaves;
      const bool hard =
          std::ranges::all_of(surface_.faces[face], [&](Index p) { return tissues.wood[p] != 0; });
      const bool card = !hard && is_cut_out(model, model.primitives[primitive]);
      if (leaves || card || (green[primitive] && hints[primitive] != Tissue::wood)) {
        foliage_area_ += surface_.face_area[face];
      } else if (hard) {
        wood_.push_back(face);
      }
      // Moss that is part of a stone's surface stays with it, and a tuft that stands on it does
      // not.
      if (tissues.islands[island_of(face)].wood || !(leaves || card)) {
        body_.push_back(face);
      }
    }
    body_ = body_.empty() ? all_ : body_;
    stems_ = find_stems(surface_, wood_, false);
    // A berry or a pebble at the edge of a bush is no trunk.
    if (!stems_.empty() && stems_[0].top - stems_[0].bottom < height() / 8) {
      const Spread all = spread_of(all_);
      if (length(stems_[0].rings[0].centre - all.centre()) >
          all.radii().max / 2 + stems_[0].radius) {
        stems_.clear();
      }
    }
    fallen_ = wood_lies();
    // Such as a "dead_tree_trunk", which is a log.
    if (fallen_ && called_.plant && !called_.prop && !is_leafy()) {
      called_ = {.stone = true};
    }
  }

  [[nodiscard]] Fit fit(CollisionShape shape) const {
    if (shape == CollisionShape::hull) {
      return fit_of({convex_hull(points_of(all_))}, "it holds the whole model");
    }
    const bool plant = is_plant();
    if (shape == CollisionShape::mesh) {
      return own_triangles(plant && !wood_.empty() ? wood_ : body_, "they were asked for");
    }
    const CollisionShape rod = shape == CollisionShape::automatic ? CollisionShape::capsule : shape;
    if (const std::optional<LyingStem> trunk = plant ? lying_trunk() : std::nullopt) {
      return fit_of(rods_along(*trunk, rod, 3), "it is a fallen tree, and that follows its trunk");
    }
    if (plant && !fallen_) {
      return fit_plant(rod);
    }
    if (plant && shape == CollisionShape::automatic) {
      return own_triangles(wood_, "it is a plant that lies; its leaves are left out");
    }
    return shape == CollisionShape::automatic ? fit_body() : fit_rod(shape);
  }

 private:
  [[nodiscard]] Index island_of(Index face) const {
    return surface_.island_of[surface_.faces[face][0]];
  }
  [[nodiscard]] double ground() const {
    return surface_.box.max.y > 0 ? std::max(surface_.box.min.y, 0.0F) : surface_.box.min.y;
  }
  [[nodiscard]] double height() const { return surface_.box.max.y - ground(); }
  [[nodiscard]] double width() const {
    const Vec3 size = surface_.box.max - surface_.box.min;
    return std::max(size.x, size.z);
  }

  [[nodiscard]] double area_of(Indices faces) const {
    return std::accumulate(faces.begin(), faces.end(), 0.0,
                           [&](double sum, Index face) { return sum + surface_.face_area[face]; });
  }

  [[nodiscard]] std::vector<Index> corners_of(Indices faces) const {
    std::vector<Index> corners;
    for (const Index face : faces) {
      corners.insert(corners.end(), surface_.faces[face].begin(), surface_.faces[face].end());
    }
    std::ranges::sort(corners);
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    return corners;
  }

  [[nodiscard]] std::vector<Vec3> points_of(Indices faces) const {
    return list_from<Vec3>(corners_of(faces), [&](Index point) { return surface_.points[point]; });
  }

  [[nodiscard]] Spread spread_of(Indices faces) const {
    Spread spread;
    for (const Index face : faces) {
      // The middles of its edges give a triangle's second moments exactly.
      const topology::Corners at = topology::corners_of(surface_.points, surface_.faces[face]);
      for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 middle = (at[k] + at[(k + 1) % 3]) * 0.5F;
        spread.add({middle.x, middle.z}, surface_.face_area[face] + 1e-20);
      }
    }
    return spread;
  }

  [[nodiscard]] bool is_leafy() const { return foliage_area_ > 0.15 * area_of(all_); }

  // Whether the wood is long, low and narrow, and so no stem and no low shrub.
  [[nodiscard]] bool wood_lies() const {
    if (area_of(wood_) <= 0.05 * area_of(all_)) {
      return false;
    }
    const Bounds box = bounds_of(Model{{{.positions = points_of(wood_)}}});
    const Vec3 size = box.max - box.min;
    const double span = length(MapPoint{size.x, size.z});
    const Range radii = spread_of(wood_).radii();
    return radii.max > 2 * radii.min && span > 2 * size.y && span > width() / 2 &&
           box.min.y < ground() + height() / 4;
  }

  // A fallen tree may rest on its crown and be nearly as high as it is long. Its trunk is then far
  // bulkier than any limb that stands on the ground.
  [[nodiscard]] std::optional<LyingStem> lying_trunk() const {
    if (wood_.empty() || width() < height()) {
      return std::nullopt;
    }
    std::optional<LyingStem> lying = find_lying_stem(surface_, wood_, spread_of(wood_).centre());
    if (!lying) {
      return std::nullopt;
    }
    const Stem& stem = lying->stem;
    const bool is_trunk = stem.top - stem.bottom > std::max(width() / 4, 6 * stem.radius) &&
                          stem.radius > width() / 150;
    return is_trunk && (fallen_ || stems_.empty() || stem.volume() > 2 * stems_[0].volume())
               ? lying
               : std::nullopt;
  }

  [[nodiscard]] bool is_plant() const {
    if (!called_.stone && called_.plant != called_.prop) {
      return called_.plant;
    }
    if (!stems_.empty() && stems_[0].radius > std::max(width(), height()) / 5) {
      return false;
    }
    // A bare tree is one slim stem under something much wider. A table has more legs.
    const bool bare_tree = std::ranges::count(stems_, true, &Stem::rooted) == 1 &&
                           6 * stems_[0].radius < width() && 2 * height() > width();
    if (called_.stone && !called_.plant) {
      return bare_tree && is_leafy();  // A stone may be green all over, but has no crown.
    }
    return bare_tree || (stems_.empty() ? 2 * foliage_area_ > area_of(all_) : is_leafy());
  }

  [[nodiscard]] Fit fit_plant(CollisionShape shape) const {
    // A cactus or a stalk has a stem that is no wood.
    std::vector<Stem> stems = stems_.empty() ? find_stems(surface_, all_, true) : stems_;
    const bool is_trunk = !stems.empty() && stems[0].radius < height() / (stems_.empty() ? 6 : 3) &&
                          (!stems_.empty() || stems[0].top > ground() + height() / 3);
    // A shrub's many twigs would each cost a shape, and stop nobody.
    const bool twigs =
        stems.size() > 2 && std::ranges::max(stems, {}, &Stem::radius).radius < 0.035;
    if (!is_trunk || twigs || (stems.size() > kMostPieces && stems_.empty())) {
      return fit_core(shape);
    }
    if (stems.size() > kMostPieces) {
      return own_triangles(wood_,
                           "it has too many stems to give each a shape; its leaves are left out");
    }
    std::vector<Collider> rods;
    for (const Stem& stem : stems) {
      const std::size_t pieces = std::min<std::size_t>(kMostPieces / stems.size(), 3);
      const std::vector<Collider> own = rods_along(stem, shape, pieces);
      rods.insert(rods.end(), own.begin(), own.end());
    }
    // Artists leave out the trunk that foliage hides, and a walker would step over the rest.
    if (const auto level = static_cast<float>(ground() + height() / 2);
        stems.size() == 1 && stems[0].top < level) {
      Collider& last = rods.back();
      last.to = {last.to.x, level, last.to.z};
    }
    return fit_of(std::move(rods), stems.size() == 1 ? "it is a plant, and that follows its trunk"
                                                     : "it is a plant, and those follow its stems");
  }

  // Where the stem would be, well inside the foliage.
  [[nodiscard]] Fit fit_core(CollisionShape shape) const {
    const Spread spread = spread_of(all_);
    // Only trees grow past 3 m, so from there it narrows to a trunk's width.
    const double widest =
        std::max(height() / 40, std::min(height() / 3, 3 / std::max(height(), 3.0)));
    const double radius = std::max(std::min(spread.radii().max / 2, widest), width() / 200);
    const double top = ground() + std::max(0.75 * height(), radius / 4) -
                       (shape == CollisionShape::capsule ? radius : 0);
    const auto [x, z] = spread.centre();
    return fit_of({{shape, to_vec3({x, std::min(ground(), top), z}), to_vec3({x, top, z}),
                    static_cast<float>(radius)}},
                  "it is a plant with no trunk, so that stands in the middle of its foliage");
  }

  // Along something that lies, or else upright.
  [[nodiscard]] Fit fit_rod(CollisionShape shape) const {
    const Spread spread = spread_of(body_);
    const MapPoint axis = spread.long_axis();
    Range along{HUGE_VAL, -HUGE_VAL};
    Range across = along;
    Range up = along;
    for (const Vec3& point : points_of(body_)) {
      const double a = dot(MapPoint{point.x, point.z}, axis);
      const double b = dot(MapPoint{point.x, point.z}, MapPoint{-axis.z, axis.x});
      along = hull(along, {a, a});
      across = hull(across, {b, b});
      up = hull(up, {point.y, point.y});
    }
    const auto half = [](const Range& range) { return (range.max - range.min) / 2; };
    const auto at = [&](double a, double y) {
      const double b = across.min + half(across);
      return to_vec3({axis.x * a - axis.z * b, y, axis.z * a + axis.x * b});
    };
    const bool capsule = shape == CollisionShape::capsule;
    if (half(along) > 2 * std::max(half(across), half(up))) {
      const double radius = (half(across) + half(up)) / 2;
      const double y = up.min + half(up);
      const double cap = capsule ? radius : 0;
      return fit_of(
          {{shape, at(along.min + cap, y), at(along.max - cap, y), static_cast<float>(radius)}},
          "it lies along the model");
    }
    if (const std::vector<Stem> stems = find_stems(surface_, body_, true);
        stems.size() == 1 && stems[0].top > up.max - half(up) / 2) {
      return fit_of(rods_along(stems[0], shape, 1), "it follows the model's sides");
    }
    const double radius = (half(along) + half(across)) / 2;
    const double top = std::max(up.max, up.min + radius / 100) - (capsule ? radius : 0);
    const double middle = along.min + half(along);
    return fit_of(
        {{shape, at(middle, std::min(up.min, top)), at(middle, top), static_cast<float>(radius)}},
        "it is as wide and as tall as the model");
  }

  // Measured from a point of the floor, so that a mesh with no underside has it too.
  [[nodiscard]] double volume_in(Indices faces) const {
    std::map<Index, Faces> islands;
    for (const Index face : faces) {
      islands[island_of(face)].push_back(face);
    }
    double sum = 0;
    for (const auto& [island, own] : islands) {
      const Indices points = surface_.island_points[island];
      Vec3 floor = centroid_of(surface_, points);
      floor.y =
          surface_.points[topology::argmin(points, [&](Index p) { return surface_.points[p].y; })]
              .y;
      double volume = 0;
      for (const Index face : own) {
        const topology::Corners at = topology::corners_of(surface_.points, surface_.faces[face]);
        volume += dot(to_point(at[0] - floor), to_point(topology::area_normal(at))) / 6;
      }
      sum += std::abs(volume);
    }
    return sum;
  }

  // One hull if the body fills it, or else one for each of its few pieces. An arch or a fence has
  // gaps that a hull would close.
  [[nodiscard]] Fit fit_body() const {
    const auto fills = [&](Indices faces, const Collider& hull, double share) {
      return volume_in(faces) >= share * volume_of(hull);
    };
    Collider whole = convex_hull(points_of(body_));
    if (fills(body_, whole, 0.7)) {
      return fit_of({std::move(whole)}, "it is a stone or another solid thing");
    }
    std::map<Index, Faces> pieces;
    for (const Index face : body_) {
      pieces[island_of(face)].push_back(face);
    }
    // A name such as "tree_stump" says two things, so most of the model must be one piece too.
    const auto is_most = [&](const auto& piece) {
      return 2 * area_of(piece.second) > area_of(body_);
    };
    const bool stone = called_.stone && (!called_.plant || std::ranges::any_of(pieces, is_most));
    const double enough = stone ? 0.4 : 0.7;
    // Nobody gets into the hollow of a low log or stone. A card is neither.
    const double enough_of_a_piece = stone && height() < 1 ? 0.1 : enough;
    const double crumb = area_of(body_) / 30;
    std::erase_if(pieces,
                  [&](const auto& piece) { return stone && area_of(piece.second) < crumb; });
    std::vector<Collider> hulls;
    for (const auto& [island, faces] : pieces) {
      if (pieces.size() <= kMostPieces) {
        if (Collider hull = convex_hull(points_of(faces)); fills(faces, hull, enough_of_a_piece)) {
          hulls.push_back(std::move(hull));
        }
      }
    }
    if (!hulls.empty() && hulls.size() == pieces.size()) {
      return fit_of(std::move(hulls), "each of its pieces is a stone or another solid thing");
    }
    if (fills(body_, whole, enough)) {
      return fit_of({std::move(whole)}, "it is a stone or another solid thing");
    }
    return own_triangles(body_, "it is no plant, and has hollows that a hull would close");
  }

  [[nodiscard]] Fit own_triangles(Indices faces, std::string reason) const {
    const std::vector<Index> corners = corners_of(faces);
    Primitive mesh{.node = "collider", .positions = points_of(faces)};
    for (const Index face : faces) {
      for (const Index point : surface_.faces[face]) {
        mesh.indices.push_back(
            static_cast<Index>(std::ranges::lower_bound(corners, point) - corners.begin()));
      }
    }
    return {{},
            std::make_shared<const Model>(Model{{std::move(mesh)}}),
            {"collision", fmt::format("{} of its own triangles", faces.size()), std::move(reason)}};
  }

  topology::WeldedMesh surface_;
  Called called_;
  Faces all_;
  Faces wood_;  // Stone too.
  Faces body_;  // All but loose foliage.
  double foliage_area_ = 0;
  bool fallen_ = false;
  std::vector<Stem> stems_;  // Of the wood.
};

}  // namespace

Fit fit_collision(const Model& model, CollisionShape shape, const std::vector<std::string>& names) {
  if (shape == CollisionShape::file || (shape == CollisionShape::automatic && model.collision)) {
    return {{}, model.collision, {"collision", "the file's own shape", "its artist made it"}};
  }
  bool has_area = false;
  topology::for_each_triangle(model, {}, [&](Index p, const topology::Face& face) {
    has_area = has_area || length(topology::area_normal(
                               topology::corners_of(model.primitives[p].positions, face))) > 0;
  });
  topology::WeldedMesh surface = has_area ? topology::weld_model(model) : topology::WeldedMesh{};
  if (surface.faces.empty()) {
    return {.decision = {"collision", "none", "its triangles have no area"}};
  }
  return ShapeFitter(model, std::move(surface), called_by(names)).fit(shape);
}

}  // namespace strew::collide
