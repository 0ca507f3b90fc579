#include "grow/stand.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "place/shade.hpp"

namespace strew::grow {
namespace {

constexpr std::uint32_t kLives = 8;  // More than there are.

// Gives the trees as rows that the placed cache can hold: `asset` is the species and the stage of
// life, the scale is the size, and `y` is the age, since no height is needed yet.
class TreeSource final : public CandidateSource {
 public:
  explicit TreeSource(std::shared_ptr<const Forest> forest)
      : CandidateSource({}), forest_(std::move(forest)) {}

  [[nodiscard]] double full_density() const override { return forest_->site_density; }

  void generate(Work& work, float /*max_rank*/) const override {
    auto& trees = work.scratch.get<std::vector<Tree>>();
    simulate(*forest_, work, trees);
    Candidates& rows = work.rows;
    rows.clear();
    rows.resize(trees.size());
    std::fill_n(rows.rank.data(), trees.size(), 0.0F);
    std::fill_n(rows.write(rows.footprint), trees.size(), 0.0F);
    std::fill_n(rows.write(rows.scale_z), trees.size(), 0.0F);
    std::int32_t* ages = rows.write(rows.y);
    std::uint32_t* kinds = rows.write(rows.asset);
    float* sizes = rows.write(rows.scale_x);
    for (std::size_t i = 0; i < trees.size(); ++i) {
      const Tree& tree = trees[i];
      rows.x[i] = static_cast<std::int32_t>(tree.x - work.box.x0);
      rows.z[i] = static_cast<std::int32_t>(tree.z - work.box.z0);
      rows.id_low[i] = static_cast<std::uint32_t>(tree.id);
      rows.id_high[i] = static_cast<std::uint32_t>(tree.id >> 32U);
      ages[i] = static_cast<std::int32_t>(units_nearest(tree.age));
      kinds[i] = tree.species * kLives + static_cast<std::uint32_t>(tree.life);
      sizes[i] = tree.size;
    }
  }

  static Tree tree_of(std::int64_t x, std::int64_t z, const Placed& placed) {
    return {x,
            z,
            placed.id,
            placed.asset / kLives,
            static_cast<Life>(placed.asset % kLives),
            placed.scale,
            static_cast<float>(metres(placed.y))};
  }

 private:
  std::shared_ptr<const Forest> forest_;
};

// Wide enough that margins do not cost most of the time, and small enough to keep an edit quick.
std::int64_t side_of_squares(const Forest& forest) {
  constexpr double kSitesInASquare = 24576;  // At least.
  constexpr double kWidest = 2048;
  double side = 1;
  while (side < kWidest &&
         (side * side * forest.site_density < kSitesInASquare || side < forest.reach())) {
    side *= 2;
  }
  return units_up(side);
}

}  // namespace

Stand::Stand(Forest forest)
    : forest_(std::make_shared<const Forest>(std::move(forest))),
      trees_(std::make_shared<const LayerPlan>(
          LayerPlan{.name = forest_->group,
                    .ground = forest_->ground,
                    .source = std::make_shared<TreeSource>(forest_),
                    .density = forest_->site_density})),
      side_(side_of_squares(*forest_)) {}

StepInputs Stand::inputs() const {
  constexpr double kRounding = 0.05;
  StepInputs all;
  all.add(forest_->inputs, forest_->reach() + kRounding);
  return all;
}

void Stand::for_each_tree(const Box& area, Workspace& space,
                          const std::function<void(const Tree&)>& visit) const {
  const Box wanted = area.cut_to(forest_->ground->extent());
  if (wanted.empty()) {
    return;
  }
  for (std::int64_t z0 = floor_div(wanted.z0, side_) * side_; z0 < wanted.z1; z0 += side_) {
    for (std::int64_t x0 = floor_div(wanted.x0, side_) * side_; x0 < wanted.x1; x0 += side_) {
      const auto block = cache_.fetch(trees_, {x0, z0, x0 + side_, z0 + side_}, space.deeper());
      for (const Placed& placed : block->instances) {
        const std::int64_t x = block->box.x0 + placed.x;
        const std::int64_t z = block->box.z0 + placed.z;
        if (wanted.contains(x, z)) {
          visit(TreeSource::tree_of(x, z, placed));
        }
      }
    }
  }
}

Shade Stand::shade_at(std::int64_t x, std::int64_t z, Workspace& space) const {
  Shade shade;
  std::int32_t sum = 0;
  std::pair<std::int32_t, std::uint64_t> deepest{1, 0};
  const auto add = [&](Shade::Caster caster, float crown) {
    const double dx = metres(caster.x - x);
    const double dz = metres(caster.z - z);
    const std::int32_t depth = depth_at(dx * dx + dz * dz, kShadeSpread * crown);
    sum += depth;
    if (std::pair(depth, caster.id) >= deepest) {
      deepest = {depth, caster.id};
      shade.caster = std::move(caster);
    }
  };
  for_each_tree(box_at(x, z).grown(units_up(forest_->stride())), space, [&](const Tree& tree) {
    if (const Species& species = forest_->species[tree.species]; tree.life < Life::dead) {
      add({species.name, tree.id, tree.x, tree.z}, species.crown * tree.size);
    }
  });
  std::vector<const LayerPlan*> seen;
  for (const Species& species : forest_->species) {
    const auto& layer = species.parents;
    if (layer && std::count(seen.begin(), seen.end(), layer.get()) == 0) {
      seen.push_back(layer.get());
      for_each_placed(layer, box_at(x, z).grown(units_up(parent_reach(species))), space,
                      [&](std::int64_t at_x, std::int64_t at_z, const Placed& parent) {
                        add({layer->name, parent.id, at_x, at_z}, parent.crown(*layer));
                      });
    }
  }
  shade.light = light_through(sum);
  return shade;
}

}  // namespace strew::grow
