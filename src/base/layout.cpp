#include "strew/layout.hpp"

#include "base/lists.hpp"

namespace strew {

Point world_position(const Instances& instances, const Cluster& cluster, std::size_t index) {
  const Vec3& offset = instances.positions[index];
  return {cluster.origin.x + offset.x, cluster.origin.y + offset.y, cluster.origin.z + offset.z};
}

void append(Instances& instances, const Instances& batch) {
  for (Cluster cluster : batch.clusters) {
    cluster.first += instances.ids.size();
    instances.clusters.push_back(cluster);
  }
  extend(instances.positions, batch.positions);
  extend(instances.rotations, batch.rotations);
  extend(instances.scales, batch.scales);
  extend(instances.ids, batch.ids);
  extend(instances.keys, batch.keys);
  instances.attributes.resize(batch.attributes.size());
  for (std::size_t i = 0; i < batch.attributes.size(); ++i) {
    extend(instances.attributes[i], batch.attributes[i]);
  }
}

void replay(const Layout& layout, Sink& sink) {
  sink.begin(layout.info, {.instances = static_cast<double>(layout.instances.ids.size()),
                           .clusters = static_cast<double>(layout.instances.clusters.size())});
  sink.write(layout.instances);
  sink.finish();
}

}  // namespace strew
