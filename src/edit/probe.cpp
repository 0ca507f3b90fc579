#include "edit/probe.hpp"

#include <algorithm>

#include "place/place.hpp"
#include "surface/rows.hpp"

namespace strew {

void start_rows(Candidates& rows, std::size_t count) {
  rows.clear();
  rows.resize(count);
  std::fill_n(rows.rank.data(), count, 0.0F);
  reset_factors(rows);
}

void set_row(const Work& work, std::size_t row, std::int64_t x, std::int64_t z, std::uint64_t id) {
  work.rows.x[row] = static_cast<std::int32_t>(x - work.box.x0);
  work.rows.z[row] = static_cast<std::int32_t>(z - work.box.z0);
  work.rows.id_low[row] = static_cast<std::uint32_t>(id);
  work.rows.id_high[row] = static_cast<std::uint32_t>(id >> 32U);
}

void sample_ground(const Work& work) {
  if (const auto* surfaces = dynamic_cast<const surface::SurfaceGround*>(work.layer.ground.get())) {
    surface::land_rows(*surfaces, work);
    return;
  }
  Candidates& rows = work.rows;
  work.layer.ground->sample(work.points(),
                            {rows.write(rows.y), rows.write(rows.gradient_x),
                             rows.write(rows.gradient_z), rows.factor.data()},
                            work.scratch);
}

void pose_rows(Work& work, const std::uint32_t* assets) {
  Candidates& rows = work.rows;
  Steps steps = work.layer.steps;
  std::erase_if(steps, [](const SharedStep& step) {
    const Step::Traits& traits = step->traits();
    return traits.avoids() || traits.kind == Kind::coverage || traits.kind == Kind::add;
  });
  run_steps(work, steps, [&](std::size_t /*index*/) {
    if (assets != nullptr && rows.asset.live()) {
      std::copy_n(assets, rows.count(), rows.asset.data());
      std::copy_n(assets, rows.count(), rows.style.data());
    }
    return true;
  });
}

}  // namespace strew
