#include "io/gltf/node_instances.hpp"

#include "io/gltf/accessor.hpp"
#include "io/gltf/layout_extras.hpp"
#include "io/gltf/scene.hpp"
#include "io/text/text.hpp"

namespace strew::gltf {
namespace {

// Under a mere translation, a pose keeps its bits.
Pose in_world(const Transform& parent, Pose pose, bool& sheared) {
  if (is_translation(parent)) {
    const Point at = parent.point({pose.translation[0], pose.translation[1], pose.translation[2]});
    pose.translation = {at.x, at.y, at.z};
    return pose;
  }
  const Transform world = parent * transform_of(pose);
  sheared = sheared || is_sheared(world);
  return pose_of(world);
}

Drawn read_instanced(const Value& node, const Transform& world,
                     const std::vector<AttributeInfo>& infos,
                     const std::vector<std::string>& names) {
  Drawn drawn;
  const InstanceColumns columns = read_instances(node);
  drawn.poses.reserve(columns.count);
  for (std::size_t i = 0; i < columns.count; ++i) {
    drawn.poses.push_back(in_world(world, columns.pose(i), drawn.sheared));
  }
  const Value attributes = instance_attributes(node);
  if (holds_ids(attributes[kIdAttribute], kIdAttribute)) {
    const auto parts = read_integers(attributes[kIdAttribute].follow("accessors"));
    drawn.ids.resize(columns.count);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      drawn.ids[i / 4] |= std::uint64_t{parts[i]} << (16 * (i % 4));
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Value index = attributes[names[i]];
    drawn.attributes.push_back(index ? read_floats(index.follow("accessors"), infos[i].components)
                                     : std::vector<float>());
  }
  return drawn;
}

Drawn read_plain(const Value& node, const Transform& world, const std::vector<AttributeInfo>& infos,
                 const std::vector<std::string>& names) {
  Pose pose = stated_pose(node);
  pose.translation = {world.origin.x, world.origin.y, world.origin.z};
  Drawn drawn;
  drawn.poses = {transform_of(pose) == world ? pose : in_world(world, Pose(), drawn.sheared)};
  const Value extras = node["extras"];
  const Value id_text = extras.find("id");
  if (const auto id = id_text.is_text() ? parse_whole(id_text.text()) : std::nullopt) {
    drawn.ids = {*id};
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Value stored = extras.find(names[i]);
    std::vector<double> values(stored ? infos[i].components : 0);
    if (!values.empty()) {
      stored.get(values);
    }
    drawn.attributes.emplace_back(values.begin(), values.end());
  }
  return drawn;
}

}  // namespace

bool holds_ids(const Value& index, std::string_view name) {
  if (!index || name != kIdAttribute) {
    return false;
  }
  const Format format = format_of(index.follow("accessors"));
  return format.component == Component::u16 && format.components == 4;
}

Drawn read_drawn(const Value& node, const Transform& world, const std::vector<AttributeInfo>& infos,
                 const std::vector<std::string>& names) {
  return instance_attributes(node) ? read_instanced(node, world, infos, names)
                                   : read_plain(node, world, infos, names);
}

}  // namespace strew::gltf
