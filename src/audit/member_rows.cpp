#include "audit/member_rows.hpp"

#include <algorithm>

#include "edit/probe.hpp"

namespace strew {

Judged::Judged(const Batch& batch, const Ground& ground) {
  // Other programs put instances on the far edges, too.
  Box extent = ground.extent();
  ++extent.x1;
  ++extent.z1;
  box = batch.box.cut_to(extent);
  for (const Member& member : batch.members) {
    if (!member.excused) {
      (box.contains(member.x, member.z) ? on_terrain : off_terrain).push_back(&member);
    }
  }
}

void load_rows(const Survey& survey, const std::vector<const Member*>& members, const Work& work) {
  Candidates& rows = work.rows;
  start_rows(rows, members.size());
  rows.write(rows.asset);
  rows.write(rows.style);
  for (Column<float>* column :
       {&rows.scale_x, &rows.scale_y, &rows.scale_z, &rows.footprint, &rows.rotation_x,
        &rows.rotation_y, &rows.rotation_z, &rows.rotation_w}) {
    rows.write(*column);
  }
  const Instances& instances = survey.layout.instances;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Member& member = *members[i];
    // An asset that the layer lacks has the first one's place, shrunk to a point.
    const Vec3 scale =
        survey.kind_of(member).asset ? instances.scales[member.index] : Vec3{1e-3F, 1e-3F, 1e-3F};
    const Quat& rotation = instances.rotations[member.index];
    set_row(work, i, member.x, member.z, instances.ids[member.index]);
    rows.asset[i] = rows.style[i] = survey.kind_of(member).asset.value_or(0);
    rows.footprint[i] = member.room;
    rows.scale_x[i] = scale.x;
    rows.scale_y[i] = scale.y;
    rows.scale_z[i] = scale.z;
    rows.rotation_x[i] = rotation.x;
    rows.rotation_y[i] = rotation.y;
    rows.rotation_z[i] = rotation.z;
    rows.rotation_w[i] = rotation.w;
  }
  sample_ground(work);
  for (std::size_t i = 0; i < members.size() && work.layer.covers_whole; ++i) {
    const double height = std::clamp(survey.place(*members[i], {}).y, -1e5, 1e5);
    rows.y[i] = static_cast<std::int32_t>(units_nearest(height));
    rows.factor[i] = 1;
  }
}

}  // namespace strew
