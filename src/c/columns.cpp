// A layout's columns and clusters, in any space.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/parallel.hpp"
#include "c/handles.hpp"
#include "io/layout/info_json.hpp"

namespace strew::c {
namespace {

Point point_of(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

Vec3 rounded(const Point& point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
}

template <class Number>
std::array<Number, 16> matrix_of(const Point& position, const Quat& rotation, const Vec3& scale) {
  const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
  const std::array<Point, 4> axes{
      {{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
       {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
       {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)},
       position}};
  const std::array<double, 4> lengths{scale.x, scale.y, scale.z, 1};
  std::array<Number, 16> matrix{};
  for (std::size_t i = 0; i < 4; ++i) {
    matrix[4 * i] = static_cast<Number>(axes[i].x * lengths[i]);
    matrix[4 * i + 1] = static_cast<Number>(axes[i].y * lengths[i]);
    matrix[4 * i + 2] = static_cast<Number>(axes[i].z * lengths[i]);
  }
  matrix[15] = 1;
  return matrix;
}

// Runs `work` on runs of whole clusters, in parallel: most of the cost is in touching new pages.
void for_runs(std::span<const Cluster> clusters,
              const std::function<void(std::span<const Cluster>)>& work) {
  constexpr std::size_t kRunInstances = std::size_t{1} << 17U;
  const bool few =
      clusters.empty() || clusters.back().first + clusters.back().count <= kRunInstances;
  const std::size_t threads = few ? 1 : thread_count(0);
  std::vector<std::span<const Cluster>> runs(slot_count(threads));
  const auto start = [&](std::size_t slot) {
    std::size_t taken = 0;
    while (taken < clusters.size() && clusters[taken].first - clusters[0].first < kRunInstances) {
      ++taken;
    }
    runs[slot] = clusters.first(taken);
    clusters = clusters.subspan(taken);
    return taken > 0;
  };
  run_in_order(threads, {start, [&](std::size_t slot, std::size_t /*worker*/) { work(runs[slot]); },
                         [](std::size_t /*slot*/) {}});
}

class ColumnSource {
 public:
  ColumnSource(const strew_layout& held, strew_column column, Space space)
      : held_(held),
        all_(held.layout.instances),
        column_(column),
        space_(space == Space::godot ? Space::gltf : space) {}

  [[nodiscard]] strew_array array() const {
    const bool own = space_ == Space::gltf;
    const auto position = [&](const Cluster& cluster, std::size_t i) {
      const Vec3& offset = all_.positions[i];
      const Point& origin = cluster.origin;
      const Point sum{origin.x + offset.x, origin.y + offset.y, origin.z + offset.z};
      return own ? sum : position_in(space_, sum);
    };
    const auto offset = [&](std::size_t i) {
      return position_in(space_, point_of(all_.positions[i]));
    };
    const auto rotation = [&](const Cluster&, std::size_t i) {
      return rotation_in(space_, all_.rotations[i]);
    };
    const auto scale = [&](const Cluster&, std::size_t i) {
      return scale_in(space_, all_.scales[i]);
    };
    switch (column_) {
      case STREW_POSITIONS:
        return of(computed(position), 3, STREW_F64);
      case STREW_OFFSETS:
        return of(own ? all_.positions.data()
                      : computed([&](const Cluster&, std::size_t i) { return rounded(offset(i)); }),
                  3, STREW_F32);
      case STREW_ROTATIONS:
        return of(own ? all_.rotations.data() : computed(rotation), 4, STREW_F32);
      case STREW_SCALES:
        return of(own ? all_.scales.data() : computed(scale), 3, STREW_F32);
      case STREW_MATRICES:
        return of(computed([&](const Cluster& at, std::size_t i) {
                    return matrix_of<double>(position(at, i), rotation(at, i), scale(at, i));
                  }),
                  16, STREW_F64);
      case STREW_OFFSET_MATRICES:
        return of(computed([&](const Cluster& at, std::size_t i) {
                    return matrix_of<float>(offset(i), rotation(at, i), scale(at, i));
                  }),
                  16, STREW_F32);
      case STREW_IDS:
        return of(all_.ids.data(), 1, STREW_U64);
      case STREW_KEYS:
        return of(all_.keys.data(), 1, STREW_F32);
      case STREW_LAYERS:
        return of(computed([](const Cluster& at, std::size_t) { return at.layer; }), 1, STREW_U32);
      case STREW_ASSETS:
        return of(computed([](const Cluster& at, std::size_t) { return at.asset; }), 1, STREW_U32);
      default:
        refuse("column", fmt::format("there is no column {}", column_),
               "use a constant such as STREW_POSITIONS");
    }
  }

 private:
  [[nodiscard]] strew_array of(const void* data, int components, strew_type type) const {
    return {sizeof(strew_array), data, all_.ids.size(), components, type};
  }

  template <class Make, class Row = std::invoke_result_t<Make, const Cluster&, std::size_t>>
  [[nodiscard]] const Row* computed(const Make& make) const {
    const std::lock_guard lock(held_.mutex);
    RawBuffer& kept = held_.columns[{column_, space_}];
    if (kept.bytes() == nullptr) {
      Buffer<Row> buffer;
      Row* rows = buffer.reserve(all_.ids.size());
      for_runs(all_.clusters, [&](std::span<const Cluster> run) {
        for (const Cluster& cluster : run) {
          for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
            rows[i] = make(cluster, i);
          }
        }
      });
      kept.swap(buffer);
    }
    return static_cast<const Row*>(kept.bytes());
  }

  const strew_layout& held_;
  const Instances& all_;
  strew_column column_;
  Space space_;
};

strew_cluster cluster_in(Space space, const Cluster& cluster, const LayoutInfo& info) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const LayerInfo& layer = info.layers[cluster.layer];
  const AssetInfo& asset = layer.assets[cluster.asset];
  const Point origin = position_in(space, cluster.origin);
  const Point a = position_in(space, point_of(cluster.bounds.min));
  const Point b = position_in(space, point_of(cluster.bounds.max));
  const double metre = units_per_metre(space);
  const Range cull = asset.cull.value_or(Range{kNever, kNever});
  return {.first = cluster.first,
          .count = cluster.count,
          .layer = cluster.layer,
          .asset = cluster.asset,
          .layer_name = layer.name.c_str(),
          .asset_name = asset.name.c_str(),
          .mesh = asset.mesh.c_str(),
          .origin = {origin.x, origin.y, origin.z},
          .min = {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)},
          .max = {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)},
          .cull = {cull.min * metre, cull.max * metre}};
}

template <class T>
void give(T* result, std::string_view name, T value) {
  value.size = sized_result(result, name).size;
  *result = value;
}

}  // namespace
}  // namespace strew::c

using namespace strew;
using namespace strew::c;

strew_error* strew_layout_info(const strew_layout* layout, strew_info* info) {
  return guarded([&] {
    const strew_layout& held = handle(layout, "layout");
    const std::lock_guard lock(held.mutex);
    if (held.json.empty()) {
      JsonWriter json;
      write_layout_info(json, held.layout.info);
      held.json = json.text();
    }
    give(info, "info",
         {.instances = held.layout.instances.ids.size(),
          .clusters = held.layout.instances.clusters.size(),
          .attributes = held.attribute_names.data(),
          .attribute_count = held.attribute_names.size(),
          .json = held.json.c_str()});
  });
}

strew_error* strew_layout_cluster(const strew_layout* layout, size_t index, strew_space space,
                                  strew_cluster* cluster) {
  return guarded([&] {
    const Layout& whole = handle(layout, "layout").layout;
    const std::vector<Cluster>& clusters = whole.instances.clusters;
    if (index >= clusters.size()) {
      refuse("index", fmt::format("there is no cluster {}", index),
             fmt::format("give an index under {}", clusters.size()));
    }
    give(cluster, "cluster", cluster_in(space_from(space), clusters[index], whole.info));
  });
}

strew_error* strew_layout_column(const strew_layout* layout, strew_column column, strew_space space,
                                 strew_array* array) {
  return guarded([&] {
    give(array, "array", ColumnSource(handle(layout, "layout"), column, space_from(space)).array());
  });
}

strew_error* strew_layout_attribute(const strew_layout* layout, const char* name,
                                    strew_array* array) {
  return guarded([&] {
    const Layout& whole = handle(layout, "layout").layout;
    const std::string wanted = text_from(name, "name");
    for (std::size_t i = 0; i < whole.info.attributes.size(); ++i) {
      if (whole.info.attributes[i].name == wanted) {
        give(array, "array",
             {.data = whole.instances.attributes[i].data(),
              .count = whole.instances.ids.size(),
              .components = whole.info.attributes[i].components,
              .type = STREW_F32});
        return;
      }
    }
    refuse("name", fmt::format("the layout has no attribute \"{}\"", wanted),
           "use one that strew_layout_info lists");
  });
}
