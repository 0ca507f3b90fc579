// Grows a forest tree by tree, as gap models do (Botkin, Janak and Wallis, "Some Ecological
// Consequences of a Computer Model of Forest Growth", 1972).
//
// A site holds one tree at most. In each generation every tree casts shade and seed on the sites
// near it, and then every site changes by what fell on it alone. So a site depends on nothing
// beyond a stride for each generation, and a box needs only a margin, which shrinks as they pass.

#include "grow/forest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "base/hash.hpp"
#include "grow/crowns.hpp"
#include "place/place.hpp"
#include "place/shade.hpp"

namespace strew::grow {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kSeedUnit = 1.0F / 4096;  // Of a seedling in a growing time.
// Shares of the height that a tree can reach.
constexpr float kSeedlingSize = 0.05F;
constexpr float kBearingSize = 0.5F;  // From which it bears seed.
constexpr float kVariety = 0.4F;      // By which the weakest tree falls short of the strongest.
constexpr float kStarving = 14;       // The hazard in the dark, over a growing time.

// What each of a site's random numbers is for. Recipe version 1 pins the values.
enum class Luck : std::uint32_t {
  foothold,
  vigour,
  hardiness,
  rot,
  death,
  time,
  birth,
  species,
  mast,
  wind_x,
  wind_z,
  end
};

float draw(std::uint32_t key, Luck luck, int generation = 0) {
  const auto index = static_cast<std::uint32_t>(generation * static_cast<int>(Luck::end)) +
                     static_cast<std::uint32_t>(luck);
  return unit_float(mix32(key + index * 0x9E3779B9U));
}

// The share of the history that a generation takes. The last are the shortest, since they decide
// most of what can be seen.
constexpr float share_of(int generation) {
  return (1.7F - 1.4F * static_cast<float>(generation) / (kGenerations - 1)) / kGenerations;
}

enum class Holds : std::uint8_t { nothing, tree, remains };

struct Site {
  std::uint32_t key = 0;  // Of its random numbers.
  float history = 0;      // Years.
  Holds holds = Holds::nothing;
  bool crowded_out = false;
  std::uint16_t species = 0;
  float size = 0, age = 0;
  float full_size = 0, lifespan = 0;  // That this tree can reach here.
  float dead_for = 0;
  float shelter = 1;  // The share of its lifespan that a tree keeps so near the forest's edge.
};

// A placed instance, which stands through the whole history.
struct Parent {
  Disc shade;
  float footprint = 0;
  std::uint32_t key = 0, species = 0;
};

// What a species' ways come to.
struct Rates {
  float rate = 0;        // Growing times a year.
  float need = 0;        // The light under which a usual tree starves.
  float saturation = 0;  // The lower, the less that shade slows it.
  float founders = 0;    // Seedlings on a site.
  float crop = 0;        // At the middle of a full-grown tree's patch, in seed units.
  std::uint32_t salt = 0;

  Rates(const Species& species, float site_density) : rate(species.rate()) {
    const Ways& ways = species.ways;
    const float intolerance = 1 - ways.tolerance;
    const float patch = ways.patch * ways.seed_distance;
    need = 0.04F + 0.6F * intolerance * intolerance;
    saturation = 0.15F + intolerance;
    founders =
        species.parents ? 0 : ways.founders / (kPi * species.crown * species.crown * site_density);
    crop = ways.seedlings / (ways.mast * kPi * patch * patch / 2 * site_density * kSeedUnit);
    salt = static_cast<std::uint32_t>(species.seed);
  }

  [[nodiscard]] float vigour(float light) const {
    return light * (1 + saturation) / (light + saturation);
  }
};

// One thread's memory. Arrays of sites are in the order of the index's items.
class Simulation {
 public:
  void run(const Forest& forest, Work& work, std::vector<Tree>& trees) {
    forest_ = &forest;
    box_ = work.box;
    trees.clear();
    Work around = work;
    around.box = area_ = box_.grown(margin(0)).cut_to(forest.ground->extent());
    if (area_.empty() || !find_sites(around)) {
      return;
    }
    rates_.clear();
    for (const Species& species : forest.species) {
      rates_.emplace_back(species, forest.site_density);
    }
    find_parents(work.space);
    for (int generation = 0; generation < kGenerations; ++generation) {
      check_cancelled();
      cast(generation);
      for_each_site(margin(generation), [&](std::uint32_t item) { advance(item, generation); });
      if (generation == 0) {
        expose_edges();
      }
    }
    part_trunks();
    list_trees(work.rows, trees);
  }

 private:
  // How far around the box the sites must be right after a generation, in units.
  [[nodiscard]] std::int64_t margin(int generation) const {
    constexpr std::int64_t kRounding = 8;
    return (kGenerations - 1 - generation) * (units_up(forest_->stride()) + kRounding) +
           units_up(forest_->trunk_reach()) + kRounding;
  }

  // Visits at least the items within `margin` of the box.
  template <class Visit>
  void for_each_site(std::int64_t margin, const Visit& visit) const {
    const std::int64_t half = std::max(box_.x1 - box_.x0, box_.z1 - box_.z0) / 2 + 1;
    index_.for_each_run((box_.x0 + box_.x1) / 2, (box_.z0 + box_.z1) / 2, half + margin,
                        [&](std::uint32_t first, std::uint32_t end) {
                          for (std::uint32_t item = first; item < end; ++item) {
                            visit(item);
                          }
                        });
  }

  [[nodiscard]] std::uint32_t key_of(std::uint64_t id) const {
    return static_cast<std::uint32_t>(mix64(forest_->seed ^ id));
  }

  // Leaves the rows that some species can root on, with each species' suitability in an extra
  // column. The less that a place suits a species, the fewer of its sites give it a foothold.
  void judge_sites(Work& work) {
    Candidates& rows = work.rows;
    forest_->pattern->generate(work.box, forest_->site_density, rows, work.scratch);
    reset_factors(rows);
    run_steps(work, forest_->grounding);
    rows.keep_up_to(std::numeric_limits<float>::max());
    const std::size_t count = rows.count();
    std::fill_n(rows.write(rows.footprint), count, 0.0F);
    std::int32_t* usable = depths_.reserve(count);
    std::fill_n(usable, count, 0);
    suited_.assign(count, false);
    for (std::size_t kind = 0; kind < forest_->species.size() && count > 0; ++kind) {
      reset_factors(rows);
      run_steps(work, forest_->species[kind].filters);
      float* suits = rows.write(rows.extra(kind));
      for (std::size_t i = 0; i < count; ++i) {
        const bool foothold = draw(key_of(rows.id(i)), Luck::foothold) < rows.factor[i];
        suits[i] = foothold ? rows.factor[i] : 0;
        usable[i] |= foothold ? 1 : 0;
        suited_[i] = suited_[i] || rows.factor[i] > 0;
      }
    }
    // One open site in four stands for them all.
    constexpr std::uint32_t kSample = 4;
    const auto radius = static_cast<float>(forest_->stride());
    const float share = kSample / (kPi * radius * radius / 2 * forest_->site_density * kSeedUnit);
    open_.clear();
    for (std::size_t i = 0; i < count; ++i) {
      if (!suited_[i] && key_of(rows.id(i)) % kSample == 0) {
        open_.push_back({rows.x[i], rows.z[i], radius, share});
      }
    }
    rows.keep(usable);
  }

  bool find_sites(Work& work) {
    judge_sites(work);
    Candidates& rows = work.rows;
    count_ = rows.count();
    if (count_ == 0) {
      return false;
    }
    const std::size_t kinds = forest_->species.size();
    float* ages = rows.write(rows.extra(kinds));
    forest_->age->evaluate({work.points(), work.space, &rows}, ages);
    // By then no tree remembers the start.
    float longest = 0;
    for (const Species& species : forest_->species) {
      longest = std::max(longest, 2 * species.ways.lifespan);
    }
    index_.build(work.points());
    const std::uint32_t* row_of = index_.item_rows();
    sites_.resize(count_);
    for (std::size_t item = 0; item < count_; ++item) {
      sites_[item] = {key_of(rows.id(row_of[item])), std::min(ages[row_of[item]], longest)};
    }
    suits_.resize(count_ * kinds);
    seeds_.resize(kinds);
    crops_.resize(kinds);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      const float* suits = rows.extra(kind).data();
      for (std::size_t item = 0; item < count_; ++item) {
        suits_[item * kinds + kind] = suits[row_of[item]];
      }
      seeds_[kind].reserve(count_);
    }
    std::fill_n(heights_.reserve(count_), count_, 0.0F);
    return true;
  }

  // Wind and drought kill trees early beside open ground, so edges are young. That reads a stride
  // around a site, as a generation does, and so begins after the first.
  void expose_edges() {
    constexpr float kMostLoss = 0.8F;
    if (open_.empty()) {
      return;
    }
    std::fill_n(depths_.data(), count_, 0);
    cast_seeds({index_, area_}, open_.data(), open_.size(), depths_.data());
    for (std::size_t item = 0; item < count_; ++item) {
      // Half of the ground is open round a site on a straight edge.
      const float exposure = std::min(3 * static_cast<float>(depths_[item]) * kSeedUnit, 1.0F);
      Site& site = sites_[item];
      site.shelter = 1 - kMostLoss * exposure;
      if (site.holds == Holds::tree && !forest_->species[site.species].ways.planted) {
        site.lifespan = std::max(site.lifespan * site.shelter, site.age);
      }
    }
  }

  void find_parents(Workspace& space) {
    parents_.clear();
    for (std::uint32_t kind = 0; kind < forest_->species.size(); ++kind) {
      const auto& layer = forest_->species[kind].parents;
      if (!layer) {
        continue;
      }
      const bool shades_already =
          std::any_of(forest_->species.begin(), forest_->species.begin() + kind,
                      [&](const Species& other) { return other.parents == layer; });
      const Box around = area_.grown(units_up(parent_reach(forest_->species[kind])) + 8);
      for_each_placed(layer, around, space, [&](std::int64_t x, std::int64_t z, const Placed& one) {
        const auto height = static_cast<float>(layer->assets[one.asset].top) * one.scale;
        parents_.push_back(
            {{static_cast<std::int32_t>(x - area_.x0), static_cast<std::int32_t>(z - area_.z0),
              shades_already ? 0 : kShadeSpread * one.crown(*layer), std::max(height, 0.01F)},
             one.footprint,
             key_of(hash_combine(layer->seed, one.id)),
             kind});
      });
    }
  }

  // One generation's seed falls in one patch, wherever that year's wind took it.
  void bear_seed(const Disc& tree, std::uint32_t kind, std::uint32_t key, float crop,
                 int generation) {
    const Ways& ways = forest_->species[kind].ways;
    key ^= rates_[kind].salt;
    if (ways.seedlings == 0 || draw(key, Luck::mast, generation) >= ways.mast) {
      return;
    }
    const float u = 2 * draw(key, Luck::wind_x, generation) - 1;
    const float v = 2 * draw(key, Luck::wind_z, generation) - 1;
    const float drift = (1 - ways.patch) * ways.seed_distance * static_cast<float>(kUnitsPerMetre);
    constexpr float kMostOnASite = 16 / kSeedUnit;  // So that no sum overflows.
    // This takes the square onto the disc.
    crops_[kind].push_back(
        {tree.x + static_cast<std::int32_t>(drift * u * std::sqrt(1 - v * v / 2)),
         tree.z + static_cast<std::int32_t>(drift * v * std::sqrt(1 - u * u / 2)),
         ways.patch * ways.seed_distance, std::min(rates_[kind].crop * crop, kMostOnASite)});
  }

  // Sets the depth of shade and the seeds on every site.
  void cast(int generation) {
    shades_.clear();
    for (std::vector<Disc>& crops : crops_) {
      crops.clear();
    }
    if (generation > 0) {
      for_each_site(margin(generation - 1), [&](std::uint32_t item) {
        const Site& site = sites_[item];
        if (site.holds != Holds::tree) {
          return;
        }
        const float crown = forest_->species[site.species].crown * site.size;
        const Disc shade{index_.item_x()[item], index_.item_z()[item], kShadeSpread * crown,
                         heights_[item]};
        shades_.push_back(shade);
        if (site.size > kBearingSize * site.full_size) {
          bear_seed(shade, site.species, site.key, site.size * site.size, generation);
        }
      });
    }
    for (const Parent& parent : parents_) {
      shades_.push_back(parent.shade);
      bear_seed(parent.shade, parent.species, parent.key, 1, generation);
    }
    const SiteMap sites{index_, area_};
    std::fill_n(depths_.data(), count_, 0);
    cast_shade(sites, shades_.data(), shades_.size(), heights_.data(), depths_.data());
    for (std::size_t kind = 0; kind < crops_.size(); ++kind) {
      std::fill_n(seeds_[kind].data(), count_, 0);
      cast_seeds(sites, crops_[kind].data(), crops_[kind].size(), seeds_[kind].data());
    }
  }

  void advance(std::uint32_t item, int generation) {
    Site& site = sites_[item];
    const float years = site.history * share_of(generation);
    if (site.holds == Holds::nothing) {
      sprout(item, generation, years);
    } else if (site.holds == Holds::tree) {
      live(item, generation, years);
    } else {
      site.dead_for += years;
      site.holds = site.dead_for < rotting_time(site) ? Holds::remains : Holds::nothing;
    }
  }

  // The seedlings that a species can raise on an empty site in one generation.
  [[nodiscard]] float seedlings(std::uint32_t item, std::size_t kind, int generation, float years,
                                float light) const {
    constexpr float kStrays = 0.03F;  // Of the founders, come from afar in each growing time.
    constexpr float kPlanted = 1e6F;
    const Rates& rates = rates_[kind];
    const Species& species = forest_->species[kind];
    const float suit = suits_[item * rates_.size() + kind];
    const float fit = std::clamp(light / rates.need - 0.5F, 0.0F, 1.0F);
    const float own = static_cast<float>(seeds_[kind][item]) * kSeedUnit * rates.rate * years;
    const float others = generation > 0 ? rates.founders * kStrays * rates.rate * years
                         : species.ways.planted
                             ? kPlanted
                             : rates.founders * std::min(8 * rates.rate * years, 1.0F);
    return suit * fit * (own + others);
  }

  void sprout(std::uint32_t item, int generation, float years) {
    Site& site = sites_[item];
    const float light = light_through(depths_[item]);
    float all = 0;
    for (std::size_t kind = 0; kind < rates_.size(); ++kind) {
      all += seedlings(item, kind, generation, years, light);
    }
    if (!(draw(site.key, Luck::birth, generation) * (1 + all) < all && years > 0)) {
      return;
    }
    float left = draw(site.key, Luck::species, generation) * all;
    for (std::size_t kind = 0; kind < rates_.size() && left >= 0; ++kind) {
      if (const float own = seedlings(item, kind, generation, years, light); own > 0) {
        site.species = static_cast<std::uint16_t>(kind);
        left -= own;
      }
    }
    const Species& species = forest_->species[site.species];
    const Rates& rates = rates_[site.species];
    const std::uint32_t key = site.key ^ rates.salt;
    // A poor place dwarfs a tree, and shortens its life.
    const float lack = 1 - suits_[item * rates_.size() + site.species];
    site.full_size =
        (1 - 0.75F * lack * lack) * (1 - kVariety * draw(key, Luck::vigour, generation));
    site.lifespan = (1 - 0.7F * lack * lack) * species.ways.lifespan * site.shelter;
    const bool planted = species.ways.planted && generation == 0;
    site.age = std::min(years, site.lifespan) * (planted ? 1 : draw(key, Luck::time, generation));
    site.size = kSeedlingSize * site.full_size;
    site.holds = Holds::tree;
    gain_height(item, site.age, light);
  }

  void gain_height(std::uint32_t item, float years, float light) {
    Site& site = sites_[item];
    const Rates& rates = rates_[site.species];
    site.size = site.full_size -
                (site.full_size - site.size) * decay(rates.rate * rates.vigour(light) * years);
    heights_[item] = site.size * forest_->species[site.species].height;
  }

  void live(std::uint32_t item, int generation, float years) {
    Site& site = sites_[item];
    const Ways& ways = forest_->species[site.species].ways;
    const Rates& rates = rates_[site.species];
    const std::uint32_t key = site.key ^ rates.salt;
    const float light = light_through(depths_[item]);
    const float spent = (site.age + years / 2) / site.lifespan;
    const float need = rates.need * (0.2F + 1.6F * draw(key, Luck::hardiness));
    const float starving = kStarving * std::max(1 - light / need, 0.0F);
    const float burning = site.size < kSaplingSize * site.full_size ? ways.fire : 0;
    const float hazard = (ways.accidents + 5 * spent * spent * spent * spent) / site.lifespan +
                         (starving + burning) * rates.rate;
    if (site.age + years <= site.lifespan &&
        draw(key, Luck::death, generation) < decay(hazard * years)) {
      site.age += years;
      gain_height(item, years, light);
      return;
    }
    const float lived =
        std::min(years, site.lifespan - site.age) * draw(key, Luck::time, generation);
    site.age += lived;
    site.dead_for = years - lived;
    const bool lasts = site.size > kSaplingSize && site.dead_for < rotting_time(site);
    site.holds = lasts ? Holds::remains : Holds::nothing;
    heights_[item] = 0;
  }

  // The years for which a dead tree holds its site. It stands for the first third or so of them.
  [[nodiscard]] float rotting_time(const Site& site) const {
    return 0.12F * site.size * forest_->species[site.species].ways.lifespan;
  }

  [[nodiscard]] Life life_of(const Site& site) const {
    constexpr float kOld = 0.6F;
    if (site.holds == Holds::remains) {
      const bool stands = site.dead_for < 0.7F * draw(site.key, Luck::rot) * rotting_time(site);
      return stands ? Life::dead : Life::fallen;
    }
    if (site.age > kOld * site.lifespan) {
      return Life::old;
    }
    return site.size < kSaplingSize * site.full_size ? Life::sapling : Life::mature;
  }

  // In metres; 0 if nothing stands there.
  [[nodiscard]] float footprint_of(const Site& site) const {
    const Life life = site.holds == Holds::nothing ? Life::fallen : life_of(site);
    const Species& species = forest_->species[site.species];
    const float full = life == Life::sapling ? species.sapling_footprint : species.footprint;
    return life == Life::fallen ? 0 : full * site.size;
  }

  // Where two trunks would touch, the thinner gives way. Equals both do.
  void part_trunks() {
    const auto clear_around = [&](std::int32_t x, std::int32_t z, float footprint, bool always) {
      const double reach = footprint + (always ? forest_->trunk_reach() / 2 : footprint);
      index_.for_each_run(
          area_.x0 + x, area_.z0 + z, units_up(reach), [&](std::uint32_t first, std::uint32_t end) {
            for (std::uint32_t item = first; item < end; ++item) {
              const double dx = metres(index_.item_x()[item] - x);
              const double dz = metres(index_.item_z()[item] - z);
              const double other = footprint_of(sites_[item]);
              const bool yields =
                  always || (other > 0 && other <= footprint && (dx != 0 || dz != 0));
              if (yields && dx * dx + dz * dz < (footprint + other) * (footprint + other)) {
                sites_[item].crowded_out = true;
              }
            }
          });
    };
    for_each_site(margin(kGenerations - 1), [&](std::uint32_t item) {
      if (const float footprint = footprint_of(sites_[item]); 2 * footprint > forest_->spacing) {
        clear_around(index_.item_x()[item], index_.item_z()[item], footprint, false);
      }
    });
    for (const Parent& parent : parents_) {
      clear_around(parent.shade.x, parent.shade.z, parent.footprint, true);
    }
  }

  void list_trees(const Candidates& rows, std::vector<Tree>& trees) {
    std::int32_t* item_of = depths_.data();
    for (std::size_t item = 0; item < count_; ++item) {
      item_of[index_.item_rows()[item]] = static_cast<std::int32_t>(item);
    }
    for (std::size_t row = 0; row < count_; ++row) {
      const std::int64_t x = area_.x0 + rows.x[row];
      const std::int64_t z = area_.z0 + rows.z[row];
      if (!box_.contains(x, z)) {
        continue;
      }
      if (const Site& site = sites_[item_of[row]];
          site.holds != Holds::nothing && !site.crowded_out) {
        trees.push_back({x, z, rows.id(row), site.species, life_of(site), site.size, site.age});
      }
    }
  }

  const Forest* forest_ = nullptr;
  Box box_, area_;  // What is wanted, and that with its margin.
  std::vector<Rates> rates_;
  std::vector<Parent> parents_;
  RowIndex index_;
  std::size_t count_ = 0;
  std::vector<Site> sites_;
  std::vector<float> suits_;  // For each site, one for each species.
  Buffer<float> heights_;     // Of living trees, in metres.
  Buffer<std::int32_t> depths_;
  std::vector<Buffer<std::int32_t>> seeds_;  // By species.
  std::vector<bool> suited_;                 // By row: whether any species could live there.
  std::vector<Disc> open_;                   // Where none could.
  std::vector<Disc> shades_;
  std::vector<std::vector<Disc>> crops_;  // By species.
};

}  // namespace

// A crown's width goes as its trunk's to the power 0.8.
float Species::diameter_at(float size) const {
  return diameter * size * std::sqrt(std::sqrt(size));
}

double Species::stride() const {
  return std::max(ways.seedlings > 0 ? ways.seed_distance : 0, kShadeSpread * crown);
}

double parent_reach(const Species& species) {
  return std::max({double{species.ways.seed_distance}, kShadeSpread * crown_reach(*species.parents),
                   species.parents->largest_footprint +
                       std::max(species.footprint, kSaplingSize * species.sapling_footprint)});
}

double Forest::stride() const {
  double most = 0;
  for (const Species& one : species) {
    most = std::max(most, one.stride());
  }
  return most;
}

double Forest::trunk_reach() const {
  double most = 0;
  for (const Species& one : species) {
    most = std::max<double>({most, 2 * one.footprint, 2 * kSaplingSize * one.sapling_footprint});
  }
  return most;
}

void simulate(const Forest& forest, Work& work, std::vector<Tree>& trees) {
  work.scratch.get<Simulation>().run(forest, work, trees);
}

}  // namespace strew::grow
