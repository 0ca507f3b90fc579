// A layout with something awkward in every column.
#pragma once

#include <cmath>
#include <random>

#include "strew/layout.hpp"

namespace strew::test {

inline Layout sample_layout(std::size_t cluster_size) {
  Layout layout;
  const AssetInfo pine{"pine", "builtin:pine", {}, {{-1, 0, -1}, {1, 9.1F, 1}}, 0.4, Range{30, 40}};
  layout.info = {.layers = {{"trees", ~std::uint64_t{0}, {pine, {"bouleau é", "b.glb"}}, {0, 1}},
                            {"=far, \"away\"\n", 2, {{"@rock"}}, {0, 1}}},
                 .attributes = {{"phase", 1, 0.1F}, {"tint", 3, 1}},
                 .region = {-100, -100, 5e6, 0.1},
                 .georeference = Georeference{"EPSG:32632", 4e5, 5.1e6, 0.1, -0.1}};
  std::mt19937_64 random(3);
  const auto unit = [&] { return std::ldexp(static_cast<float>(random() >> 40U), -24); };
  const auto offset = [&] { return std::ldexp(static_cast<float>(random() >> 46U), -12) - 32; };
  Instances& all = layout.instances;
  all.attributes.resize(2);
  for (Cluster cluster :
       {Cluster{0, 0, 0, cluster_size, {0, 0, 0}}, Cluster{0, 1, 0, 1, {-64, 10, -3}},
        Cluster{1, 0, 0, cluster_size + 1, {5e6, -400, -5e6}}}) {
    cluster.first = all.ids.size();
    cluster.bounds = {{-40, -40, -40}, {40, 50, 40.5F}};
    all.clusters.push_back(cluster);
    for (std::size_t i = 0; i < cluster.count; ++i) {
      const float scale = 0.5F + unit();
      all.positions.push_back(i == 0 ? Vec3{0, -1.0F / 4096, 7}
                                     : Vec3{offset(), offset(), offset()});
      all.rotations.push_back({unit(), -unit(), unit() * 1e-9F, unit()});
      all.scales.push_back({scale, i % 2 == 0 ? scale : 2, scale});
      all.ids.push_back(random() >> 1U);
      all.keys.push_back(std::ldexp(static_cast<float>(i % 65536), -16));
      all.attributes[0].push_back(unit());
      all.attributes[1].insert(all.attributes[1].end(), {unit(), unit(), -unit()});
    }
  }
  return layout;
}

}  // namespace strew::test
