// Runs a layer's coverage and filters on a grid of samples, as if each were a candidate.

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "edit/log.hpp"
#include "edit/probe.hpp"
#include "editor/finder.hpp"
#include "scene/edit_index.hpp"

namespace strew {
namespace {

constexpr int kLargestDefault = 4097;
constexpr int kLargestSide = 16385;

class Sampler {
 public:
  Sampler(const LayerView& layer, DensityMap& map) : plan_(layer.plan()), map_(map) {
    // As far as the last filter or the choice of asset, without regard to other instances.
    steps_ = plan_.steps;
    while (steps_.back()->traits().stage > Stage::asset &&
           !steps_.back()->traits().paint_can_override()) {
      steps_.pop_back();
    }
    std::erase_if(steps_, [](const SharedStep& step) { return step->traits().avoids(); });
    const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
    std::vector<const PlannedStroke*> strokes;
    edits->thinning.find(plan_.ground->extent(), strokes);
    by_asset_ = !edits->assets.empty() ||
                std::any_of(strokes.begin(), strokes.end(), [](auto* s) { return s->narrowed(); });
    double weights = 0;
    for (const AssetPlan& asset : plan_.assets) {
      weights += asset.weight;
    }
    for (std::size_t i = 0; i < (by_asset_ ? plan_.assets.size() : 1); ++i) {
      const bool removed = !edits->assets.empty() && !edits->assets[i];
      const double share = weights > 0 && !removed ? plan_.assets[i].weight / weights : 0;
      shares_.push_back(by_asset_ ? static_cast<float>(share) : 1);
    }
  }

  // Adds the window's coverage, as far as the spacing allows it.
  void sample(const Window& window, Workspace& space) const {
    const Box box = hull(at(window.column, window.row),
                         at(window.column + window.columns - 1, window.row + window.rows - 1));
    Work work{plan_, box, space.rows(), space, space.scratch()};
    Candidates& rows = work.rows;
    const auto most = static_cast<float>(
        plan_.density > 0 ? std::min(plan_.source->full_density() / plan_.density, 1e30) : 0);
    for (std::uint32_t asset = 0; asset < shares_.size(); ++asset) {
      if (shares_[asset] == 0) {
        continue;
      }
      start_rows(rows, static_cast<std::size_t>(window.columns) * window.rows);
      for_each_sample(window, [&](std::size_t row, int column, int line) {
        const Box sample = at(column, line);
        set_row(work, row, sample.x0, sample.z0, index_of(column, line));
      });
      if (by_asset_) {
        std::fill_n(rows.write(rows.asset), rows.count(), asset);
      }
      judge(work);
      for_each_sample(window, [&](std::size_t row, int column, int line) {
        map_.image.values[index_of(column, line)] +=
            shares_[asset] * std::min(rows.factor[row], most);
      });
    }
  }

 private:
  template <class Visit>
  static void for_each_sample(const Window& window, const Visit& visit) {
    std::size_t row = 0;
    for (int line = window.row; line < window.row + window.rows; ++line) {
      for (int column = window.column; column < window.column + window.columns; ++column) {
        visit(row++, column, line);
      }
    }
  }

  [[nodiscard]] std::size_t index_of(int column, int line) const {
    return static_cast<std::size_t>(line) * map_.image.columns + column;
  }

  [[nodiscard]] Box at(int column, int line) const {
    const auto [x0, z0, x1, z1] = map_.region;
    const Box extent = plan_.ground->extent();
    return box_at(std::clamp(units_nearest(x0 + (x1 - x0) * column / (map_.image.columns - 1)),
                             extent.x0, extent.x1 - 1),
                  std::clamp(units_nearest(z0 + (z1 - z0) * line / (map_.image.rows - 1)),
                             extent.z0, extent.z1 - 1));
  }

  // No row is dropped, so one that a rule has taken must be kept from coming back.
  void judge(Work& work) const {
    Candidates& rows = work.rows;
    auto& taken = work.scratch.get<std::vector<bool>>();
    taken.assign(rows.count(), false);
    run_steps(work, steps_, [&](std::size_t i) {
      const Step& step = *steps_[i];
      const bool overridden = step.traits().paint_can_override() && rows.least_factor.live();
      for (std::size_t row = 0; row < rows.count(); ++row) {
        const float factor = std::max(rows.factor[row], overridden ? rows.least_factor[row] : 0);
        taken[row] = taken[row] || !(factor > 0);
        rows.factor[row] = taken[row] ? 0 : factor;
      }
      if (rows.footprint.live()) {
        std::fill_n(rows.footprint.data(), rows.count(), 0.0F);
      }
      return true;
    });
  }

  const LayerPlan& plan_;
  DensityMap& map_;
  Steps steps_;
  bool by_asset_ = false;
  std::vector<float> shares_;  // Of the layer, for each pass over a window.
};

DensityMap blank_map(const CompiledScene& scene, const DensityMapOptions& options) {
  const Region& extent = scene.extent;
  const Region asked = options.region.value_or(extent);
  check_region(asked);
  DensityMap map{.region = {std::max(asked.x0, extent.x0), std::max(asked.z0, extent.z0),
                            std::min(asked.x1, extent.x1), std::min(asked.z1, extent.z1)}};
  if (Box::of(map.region).empty()) {
    throw Error(
        ErrorKind::usage, "region", "it misses the terrain",
        fmt::format("choose one within {},{},{},{}", extent.x0, extent.z0, extent.x1, extent.z1));
  }
  const SharedRaster& heights = scene.recipe.terrain.heights;
  const auto side = [](int given, int own) {
    check_number("size", given, zero_or(2, kLargestSide));
    return given > 0 ? given : std::clamp(own, 2, kLargestDefault);
  };
  map.image = {side(options.columns, heights ? heights->columns() : 1025),
               side(options.rows, heights ? heights->rows() : 1025), 1};
  map.image.values.resize(static_cast<std::size_t>(map.image.columns) * map.image.rows);
  return map;
}

// Samples along a window's side: few enough to stay in the cache, and to span no more than a box
// may.
int window_side(double length, int samples) {
  constexpr double kLongestBox = 32768;
  return static_cast<int>(std::clamp(kLongestBox * (samples - 1) / length, 1.0, 128.0));
}

}  // namespace

DensityMap density_map(const Scene& scene, const std::string& layer,
                       const DensityMapOptions& options) {
  const LayerView view = view_of(CompiledScene::of(scene), layer);
  DensityMap map = blank_map(CompiledScene::of(scene), options);
  const Sampler sampler(view, map);
  const int columns = map.image.columns;
  const int rows = map.image.rows;
  const int width = window_side(map.region.x1 - map.region.x0, columns);
  const int depth = window_side(map.region.z1 - map.region.z0, rows);
  const std::size_t threads = thread_count(options.control.threads);
  PlacedCache cache;
  std::deque<Workspace> spaces;
  while (spaces.size() < threads) {
    spaces.emplace_back(cache);
  }
  std::vector<int> first_rows(slot_count(threads));
  int next_row = 0;
  const auto start = [&](std::size_t slot) {
    first_rows[slot] = std::exchange(next_row, next_row + depth);
    return first_rows[slot] < rows;
  };
  const auto work = [&](std::size_t slot, std::size_t worker) {
    for (int column = 0, row = first_rows[slot]; column < columns; column += width) {
      sampler.sample({column, row, std::min(width, columns - column), std::min(depth, rows - row)},
                     spaces[worker]);
    }
  };
  double done = 0;
  const auto finish = [&](std::size_t slot) { done = first_rows[slot]; };
  run_in_order(threads, {start, work, finish, &options.control, [&] { return done / rows; }});

  std::vector<float>& values = map.image.values;
  const double density = view.scene.recipe.layers[view.index].density.value_or(view.plan().density);
  const float plain =
      density > 0 ? static_cast<float>(std::min(view.plan().source->full_density() / density, 1.0))
                  : 1;
  // Sums of shares can pass 1 by a rounding, which is no reason to rescale.
  const float peak = *std::max_element(values.begin(), values.end());
  const float full = peak > plain * 1.0001F ? peak : plain;
  for (float& value : values) {
    value = std::min(value / full, 1.0F);
  }
  map.full = density * full;
  return map;
}

}  // namespace strew
