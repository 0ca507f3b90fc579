#include "grow/layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "math/portable_math.hpp"
#include "place/rules/draft.hpp"

namespace strew::grow {
namespace {

// What a row is, in the column `origin`.
constexpr float kGrown = 0;
constexpr float kPainted = 1;  // An empty site.
constexpr float kForeign = 2;  // Not from the source: a probe, or an instance placed by hand.

float draw_for(const LayerPlan& layer, std::uint64_t id, std::uint64_t purpose) {
  return unit_float(static_cast<std::uint32_t>(hash_combine(layer.seed + purpose, id)));
}

// Pointers into the rows' columns, which last until the rows are resized.
class TreeColumns {
 public:
  TreeColumns(const GrownLayer& layer, Candidates& rows)
      : forest_(layer.stand->forest()),
        age_(rows.write(rows.extra(layer.columns.age))),
        diameter_(rows.write(rows.extra(layer.columns.diameter))),
        size_(rows.write(rows.extra(layer.columns.size))),
        life_(rows.write(rows.extra(layer.columns.life))),
        origin_(rows.write(rows.extra(layer.columns.origin))) {}

  void set(std::size_t row, const Tree& tree, float origin) const {
    age_[row] = tree.age;
    diameter_[row] = forest_.species[tree.species].diameter_at(tree.size);
    size_[row] = tree.size;
    life_[row] = static_cast<float>(tree.life);
    origin_[row] = origin;
  }

 private:
  const Forest& forest_;
  float *age_, *diameter_, *size_, *life_, *origin_;
};

// A tree that the artist adds has grown in the open, to between half and most of its height.
Tree added_tree(const GrownLayer& layer, const LayerPlan& plan, std::uint64_t id) {
  const std::uint32_t kind = layer.species.value_or(0);
  const Species& species = layer.stand->forest().species[kind];
  const float size = 0.5F + 0.4F * draw_for(plan, id, 1);
  const auto age = static_cast<float>(-portable::log(1 - size)) / species.rate();
  return {.id = id,
          .species = kind,
          .life = layer.species ? Life::mature : Life::fallen,
          .size = size,
          .age = std::min(age, species.ways.lifespan)};
}

// Null for rows that are all foreign.
const float* origins_of(const GrownLayer& layer, Candidates& rows) {
  const Column<float>& origins = rows.extra(layer.columns.origin);
  return origins.live() ? origins.data() : nullptr;
}

CandidateSource::Traits traits_of(const GrownLayer& layer) {
  const std::string& group = layer.stand->forest().group;
  const CandidateSource::Arranged living{
      fmt::format("where it grew in \"{}\"", group), "grow",
      fmt::format("none of its trees lives in the region of \"{}\"", group),
      R"(see that its rules suit the ground and that the "age" is above 0; under other species, raise its "shade_tolerance")"};
  const CandidateSource::Arranged fallen{
      fmt::format("where a tree of \"{}\" fell", group), "grow",
      fmt::format("no tree of \"{}\" lies fallen in the region", group),
      R"(raise the stand's "age", or scatter a larger region)"};
  return {.arranged = layer.species ? living : fallen, .inputs = layer.stand->inputs()};
}

struct Pending {
  struct Row {
    Tree tree;
    float rank, origin;
  };
  std::vector<Row> rows;
  std::vector<std::uint64_t> taken;  // The ids of the sites that hold a tree.
};

class GrownSource final : public CandidateSource {
 public:
  explicit GrownSource(SharedGrownLayer layer)
      : CandidateSource(traits_of(*layer)), layer_(std::move(layer)) {
    for (const GrownLayer::Asset& asset : layer_->assets) {
      shown_ |= asset.shows;
    }
  }

  [[nodiscard]] double full_density() const override {
    constexpr double kMostCoverage = 8;
    return layer_->density() * (layer_->species ? kMostCoverage : 1);
  }

  void generate(Work& work, float max_rank) const override {
    const DensityBound bound = density_bound_of(work.layer, work.box);
    const bool plants = layer_->species && (bound.gain > 1 || bound.overrides_filters);
    const auto density = static_cast<float>(layer_->density());
    auto& pending = work.scratch.get<Pending>();
    pending.rows.clear();
    pending.taken.clear();
    layer_->stand->for_each_tree(work.box, work.space, [&](const Tree& tree) {
      if (plants) {
        pending.taken.push_back(tree.id);
      }
      if (shown_[static_cast<std::size_t>(tree.life)] &&
          tree.species == layer_->species.value_or(tree.species)) {
        const float rank = (0.0005F + 0.999F * draw_for(work.layer, tree.id, 0)) * density;
        if (rank <= max_rank) {
          pending.rows.push_back({tree, rank, kGrown});
        }
      }
    });
    if (plants) {
      add_empty_sites(work, max_rank, pending);
    }
    Candidates& rows = work.rows;
    rows.clear();
    rows.resize(pending.rows.size());
    const TreeColumns columns(*layer_, rows);
    for (std::size_t i = 0; i < rows.count(); ++i) {
      const auto& [tree, rank, origin] = pending.rows[i];
      rows.x[i] = static_cast<std::int32_t>(tree.x - work.box.x0);
      rows.z[i] = static_cast<std::int32_t>(tree.z - work.box.z0);
      rows.id_low[i] = static_cast<std::uint32_t>(tree.id);
      rows.id_high[i] = static_cast<std::uint32_t>(tree.id >> 32U);
      rows.rank[i] = rank;
      columns.set(i, tree, origin);
    }
  }

  [[nodiscard]] std::optional<Home> home_of(std::uint64_t id, const Box& extent) const override {
    return Home{layer_->stand->forest().pattern->home_of(id, extent).box,
                static_cast<float>(full_density())};
  }

  [[nodiscard]] std::optional<Shade> shade_at(std::int64_t x, std::int64_t z,
                                              Workspace& space) const override {
    return layer_->species ? std::optional(layer_->stand->shade_at(x, z, space)) : std::nullopt;
  }

 private:
  // Each site belongs to one species, so that no two are painted onto it. Ranks are such that a
  // coverage of 1 gives about a closed canopy.
  void add_empty_sites(Work& work, float max_rank, Pending& pending) const {
    const Forest& forest = layer_->stand->forest();
    const std::uint32_t kind = layer_->species.value_or(0);
    const float crown = forest.species[kind].crown;
    const float closed = std::min(
        static_cast<float>(forest.species.size()) * 0.4F / (crown * crown), forest.site_density);
    const float stretch = static_cast<float>(layer_->density()) / closed;
    const Candidates& sites = work.rows;
    forest.pattern->generate(work.box, forest.site_density, work.rows, work.scratch);
    std::sort(pending.taken.begin(), pending.taken.end());
    for (std::size_t i = 0; i < sites.count(); ++i) {
      const std::uint64_t id = sites.id(i);
      const float rank = sites.rank[i] * stretch;
      if (rank <= max_rank && hash_combine(forest.seed, id) % forest.species.size() == kind &&
          !std::binary_search(pending.taken.begin(), pending.taken.end(), id)) {
        Tree tree = added_tree(*layer_, work.layer, id);
        tree.x = work.box.x0 + sites.x[i];
        tree.z = work.box.z0 + sites.z[i];
        pending.rows.push_back({tree, rank, kPainted});
      }
    }
  }

  SharedGrownLayer layer_;
  std::bitset<8> shown_;  // By Life.
};

struct FactorsBefore : Buffer<float> {};

class SpentFilter final : public Step {
 public:
  SpentFilter(SharedGrownLayer layer, SharedStep filter)
      : Step(filter->traits()), layer_(std::move(layer)), filter_(std::move(filter)) {}

  [[nodiscard]] float ceiling(const Box& box, double candidates, Scratch& scratch) const override {
    return filter_->ceiling(box, candidates, scratch) > 0 ? 1 : 0;
  }

  [[nodiscard]] std::optional<double> measure(Work& work) const override {
    return filter_->measure(work);
  }

  void apply(Work& work) const override {
    Candidates& rows = work.rows;
    float* before = work.scratch.get<FactorsBefore>().reserve(rows.count());
    std::copy_n(rows.factor.data(), rows.count(), before);
    filter_->apply(work);
    const float* origins = origins_of(*layer_, rows);
    for (std::size_t i = 0; i < rows.count() && origins != nullptr; ++i) {
      rows.factor[i] = origins[i] == kGrown && rows.factor[i] > 0 ? before[i] : rows.factor[i];
    }
  }

 private:
  SharedGrownLayer layer_;
  SharedStep filter_;
};

}  // namespace

double GrownLayer::density() const { return stand->forest().site_density / (species ? 4 : 32); }

std::shared_ptr<const CandidateSource> make_source(SharedGrownLayer layer) {
  return std::make_shared<GrownSource>(std::move(layer));
}

SharedStep make_planting_rule(SharedGrownLayer layer) {
  return make_step({.stage = Stage::filter,
                    .kind = Kind::filter,
                    .name = "grow",
                    .reason = "no tree grew there, and the coverage adds none"},
                   [layer = std::move(layer)](Work& work) {
                     Candidates& rows = work.rows;
                     const float* origins = origins_of(*layer, rows);
                     for (std::size_t i = 0; i < rows.count() && origins != nullptr; ++i) {
                       if (origins[i] == kPainted) {
                         rows.factor[i] = std::max(rows.factor[i] - 1, 0.0F);
                       }
                     }
                   });
}

SharedStep make_spent_filter(SharedGrownLayer layer, SharedStep filter) {
  return std::make_shared<SpentFilter>(std::move(layer), std::move(filter));
}

SharedStep make_stage_step(SharedGrownLayer layer) {
  return make_step({.stage = Stage::asset, .kind = Kind::assign, .name = "stages", .key = "grow"},
                   [layer = std::move(layer)](Work& work) {
                     Candidates& rows = work.rows;
                     if (origins_of(*layer, rows) == nullptr) {
                       const TreeColumns columns(*layer, rows);
                       for (std::size_t i = 0; i < rows.count(); ++i) {
                         columns.set(i, added_tree(*layer, work.layer, rows.id(i)), kForeign);
                       }
                     }
                     const float* lives = rows.extra(layer->columns.life).data();
                     for (const GrownLayer::Asset& asset : layer->assets) {
                       float* weights = asset.weight_column
                                            ? rows.write(rows.extra(*asset.weight_column))
                                            : nullptr;
                       for (std::size_t i = 0; i < rows.count() && weights != nullptr; ++i) {
                         const float weight = asset.weighted_already ? weights[i] : 1;
                         weights[i] = asset.shows[static_cast<std::size_t>(lives[i])] ? weight : 0;
                       }
                     }
                   });
}

SharedStep make_size_step(SharedGrownLayer layer, bool sized_already) {
  return make_step({.stage = Stage::asset, .kind = Kind::assign, .name = "growth", .key = "grow"},
                   [layer = std::move(layer), sized_already](Work& work) {
                     Candidates& rows = work.rows;
                     const float* grown = rows.extra(layer->columns.size).data();
                     float* sizes = rows.write(rows.size);
                     for (std::size_t i = 0; i < rows.count(); ++i) {
                       const std::optional<float>& enlargement =
                           layer->assets[rows.asset[i]].enlargement;
                       const float size =
                           enlargement ? std::min(grown[i], kSaplingSize) * *enlargement : grown[i];
                       sizes[i] = sized_already ? sizes[i] * size : size;
                     }
                   });
}

}  // namespace strew::grow
