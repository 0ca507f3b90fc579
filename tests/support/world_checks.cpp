#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

#include "support/worlds.hpp"

namespace strew::test {
namespace {

constexpr double kDegrees = 180 / std::numbers::pi;

bool by_id(const Item& a, const Item& b) {
  return std::tie(a.layer, a.id) < std::tie(b.layer, b.id);
}

Point cross(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Point minus(const Point& a, const Point& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

// The plane of the ground at (x, z): a point on it, and a normal.
std::pair<Point, Point> ground_plane(const Terrain& terrain, double x, double z) {
  const Raster& raster = *terrain.heights;
  const MapPoint step = terrain.size ? MapPoint{terrain.size->x / (raster.columns() - 1),
                                                terrain.size->z / (raster.rows() - 1)}
                                     : terrain.sample_spacing.value_or(MapPoint{1, 1});
  const double u = (x - terrain.origin.x) / step.x;
  const double v = (z - terrain.origin.z) / step.z;
  const int column = std::clamp(static_cast<int>(std::floor(u)), 0, raster.columns() - 2);
  const int row = std::clamp(static_cast<int>(std::floor(v)), 0, raster.rows() - 2);
  const auto corner = [&](int right, int down) {
    float stored = 0;
    raster.read({column + right, row + down, 1, 1}, &stored);
    const Range range = terrain.height_range.value_or(Range{0, raster.traits().full_scale});
    return Point{terrain.origin.x + (column + right) * step.x,
                 terrain.origin.y + range.min +
                     (range.max - range.min) * stored / raster.traits().full_scale,
                 terrain.origin.z + (row + down) * step.z};
  };
  const double s = u - column;
  const double t = v - row;
  const Triangulation kind = terrain.triangulation.value_or(Triangulation::main);
  if (kind == Triangulation::bilinear) {
    const auto at = [&](double a, double b) {
      return Point{corner(0, 0).x + a * step.x,
                   corner(0, 0).y * (1 - a) * (1 - b) + corner(1, 0).y * a * (1 - b) +
                       corner(0, 1).y * (1 - a) * b + corner(1, 1).y * a * b,
                   corner(0, 0).z + b * step.z};
    };
    return {at(s, t), cross(minus(at(1, t), at(0, t)), minus(at(s, 1), at(s, 0)))};
  }
  const bool anti =
      kind == Triangulation::anti || (kind == Triangulation::checker && (column + row) % 2 == 1);
  const Point a = anti ? corner(1, 0) : corner(0, 0);
  const Point b = anti ? corner(0, 1) : corner(1, 1);
  const Point c =
      anti ? (s + t <= 1 ? corner(0, 0) : corner(1, 1)) : (s >= t ? corner(1, 0) : corner(0, 1));
  return {a, cross(minus(b, a), minus(c, a))};
}

template <class T>
void fold(std::uint64_t& hash, const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i) {
    hash = (hash ^ bytes[i]) * 0x100000001B3U;
  }
}

struct Disc {
  Point centre;
  double radius;
  int set;
};

// Between discs of different sets, by a sweep along x.
double least_between(std::vector<Disc> discs) {
  std::sort(discs.begin(), discs.end(), [](const Disc& a, const Disc& b) {
    return a.centre.x - a.radius < b.centre.x - b.radius;
  });
  double least = std::numeric_limits<double>::infinity();
  for (auto a = discs.begin(); a != discs.end(); ++a) {
    const double right = a->centre.x + a->radius;
    for (auto b = a + 1; b != discs.end() && b->centre.x - b->radius - right < least; ++b) {
      if (a->set != b->set) {
        least = std::min(least, map_distance(a->centre, b->centre) - a->radius - b->radius);
      }
    }
  }
  return least;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Item& item) {
  out.precision(12);
  return out << item.layer << "/" << item.asset << " " << item.id << " at " << item.position.x
             << "," << item.position.y << "," << item.position.z;
}

Items items_of(const Layout& layout) {
  const Instances& all = layout.instances;
  Items items;
  for (const Cluster& cluster : all.clusters) {
    const LayerInfo& layer = layout.info.layers[cluster.layer];
    const AssetInfo& asset = layer.assets[cluster.asset];
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      items.push_back({layer.name, asset.name, all.ids[i], world_position(all, cluster, i),
                       all.rotations[i], all.scales[i],
                       asset.footprint * std::max(all.scales[i].x, all.scales[i].z)});
      for (const std::uint32_t attribute : layer.attributes) {
        const std::size_t size = layout.info.attributes[attribute].components;
        const float* values = &all.attributes[attribute][i * size];
        items.back().attributes.insert(items.back().attributes.end(), values, values + size);
      }
    }
  }
  std::sort(items.begin(), items.end(), by_id);
  return items;
}

Items scatter_items(const Recipe& recipe, const ScatterOptions& options) {
  return items_of(scatter(Scene(recipe), options));
}

Items only(const Items& items, const std::function<bool(const Item&)>& wanted) {
  Items kept;
  std::copy_if(items.begin(), items.end(), std::back_inserter(kept), wanted);
  return kept;
}

Items of_layer(const Items& items, const std::string& layer) {
  return only(items, [&](const Item& item) { return item.layer == layer; });
}

Items differences(const Items& a, const Items& b) {
  const auto missing_from = [](const Items& others) {
    return [&others](const Item& item) {
      const auto found = std::lower_bound(others.begin(), others.end(), item, by_id);
      return found == others.end() || !(*found == item);
    };
  };
  Items both = only(a, missing_from(b));
  const Items added = only(b, missing_from(a));
  both.insert(both.end(), added.begin(), added.end());
  return both;
}

std::uint64_t hash_of(const Layout& layout) {
  const Instances& all = layout.instances;
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const Cluster& cluster : all.clusters) {
    fold(hash, std::vector<std::uint64_t>{cluster.layer, cluster.asset, cluster.count});
    fold(hash, std::vector{cluster.origin});
    fold(hash, std::vector{cluster.bounds});
  }
  fold(hash, all.positions);
  fold(hash, all.rotations);
  fold(hash, all.scales);
  fold(hash, all.ids);
  fold(hash, all.keys);
  for (const std::vector<float>& attribute : all.attributes) {
    fold(hash, attribute);
  }
  return hash;
}

double ground_height(const Terrain& terrain, double x, double z) {
  const auto [on, normal] = ground_plane(terrain, x, z);
  return on.y - (normal.x * (x - on.x) + normal.z * (z - on.z)) / normal.y;
}

double ground_slope(const Terrain& terrain, double x, double z) {
  const Point normal = ground_plane(terrain, x, z).second;
  return std::atan2(std::hypot(normal.x, normal.z), std::abs(normal.y)) * kDegrees;
}

Point place_point(const Item& item, const Point& local) {
  const Point p{local.x * item.scale.x, local.y * item.scale.y, local.z * item.scale.z};
  const Point axis{item.rotation.x, item.rotation.y, item.rotation.z};
  const Point once = cross(axis, p);
  const Point twice = cross(axis, once);
  const double w = item.rotation.w;
  return {item.position.x + p.x + 2 * (w * once.x + twice.x),
          item.position.y + p.y + 2 * (w * once.y + twice.y),
          item.position.z + p.z + 2 * (w * once.z + twice.z)};
}

double highest_gap(const Terrain& terrain, Item item) {
  constexpr int kSpokes = 96;
  constexpr int kRings = 6;
  item.scale = {1, 1, 1};
  double highest = item.position.y - ground_height(terrain, item.position.x, item.position.z);
  for (int i = 0; i < kSpokes * kRings; ++i) {
    const double angle = 2 * std::numbers::pi * (i % kSpokes) / kSpokes;
    const int ring = 1 + i / kSpokes;
    const double radius = item.footprint * ring / kRings;
    const Point p = place_point(item, {radius * std::cos(angle), 0, radius * std::sin(angle)});
    highest = std::max(highest, p.y - ground_height(terrain, p.x, p.z));
  }
  return highest;
}

double tilt_of(const Item& item) {
  const Point up = minus(place_point(item, {0, 1, 0}), item.position);
  return std::atan2(std::hypot(up.x, up.z), up.y) * kDegrees;
}

double map_distance(const Point& a, const Point& b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

double least_distance(const Items& items, bool between_footprints) {
  std::vector<Disc> discs;
  for (const Item& item : items) {
    discs.push_back(
        {item.position, between_footprints ? item.footprint : 0, static_cast<int>(discs.size())});
  }
  return least_between(std::move(discs));
}

double least_gap(const Items& a, const Items& b) {
  std::vector<Disc> discs;
  for (const Items* set : {&a, &b}) {
    for (const Item& item : *set) {
      discs.push_back({item.position, item.footprint, set == &a ? 0 : 1});
    }
  }
  return least_between(std::move(discs));
}

}  // namespace strew::test
