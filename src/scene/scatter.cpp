// Runs a scene's layers on many threads, and hands their clusters to a sink.
#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "base/buffer.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "cluster/clusters.hpp"
#include "recipe/given_keys.hpp"
#include "scene/compiled_scene.hpp"
#include "strew/scatter.hpp"

namespace strew {

void refuse_crowded_avoidance(const LayerPlan& layer) {
  constexpr double kMostNeighbours = 4e6;
  constexpr double kLongestReach = 1e5;  // Rows are 32-bit offsets from their box's corner.
  for (const SharedStep& step : layer.steps) {
    const Step::Traits& rule = step->traits();
    if (!rule.avoids()) {
      continue;
    }
    const double reach = rule.inputs.reach;
    const double around = 4 * reach * reach;
    // A layer's own candidates go on past the terrain's edge.
    const double neighbours = rule.kind == Kind::avoid_self
                                  ? peak_density(layer, {}) * around
                                  : peak_density(*rule.inputs.layers[0], {}) *
                                        std::min(around, layer.ground->extent().area());
    if (neighbours > kMostNeighbours || reach > kLongestReach) {
      throw Error(ErrorKind::usage, fmt::format("layer \"{}\"", layer.name),
                  fmt::format("the rule \"{}\" reaches {:.4g} m, over about {:.3g} neighbours of "
                              "each instance; the limits are {:g} m and {:g}",
                              rule.name, reach, neighbours, kLongestReach, kMostNeighbours),
                  R"(lower the density, the gap, the "scale" or the "footprint")");
    }
  }
}

Squares squares_to_run(const LayerPlan& layer, const Box& area) {
  // Squares of this many stay in a core's own cache, which is worth their wider margins.
  constexpr double kCached = 24576;
  // Half of a square whose area is this many squared radii is too wide to be one cluster.
  constexpr double kTooWide = 3.2;
  // A sparse layer's squares are already cut small, so that threads can share them.
  constexpr double kSparse = kCached / (2048 * 2048);
  const double density = peak_density(layer, {});
  double most = density < kSparse ? kCandidatesInASquare : kCached;
  for (const AssetPlan& asset : layer.assets) {
    most = std::max(most, density * kTooWide * asset.max_radius * asset.max_radius);
  }
  return {layer, area, std::min(most, kCandidatesInASquare)};
}

LayerRunner::LayerRunner(const Control& control)
    : control_(control), threads_(thread_count(control.threads)) {
  for (std::size_t i = 0; i < threads_; ++i) {
    spaces_.push_back(std::make_unique<Workspace>(cache_));
  }
}

std::size_t LayerRunner::slots() const { return slot_count(threads_); }

void LayerRunner::expect(double candidates) {
  expected_ = candidates;
  done_ = 0;
  report_progress(0);
}

void LayerRunner::report_progress(double share) const { strew::report_progress(control_, share); }

Tally LayerRunner::run(const LayerPlan& layer, const Box& area, bool use_ceilings,
                       const std::function<void(std::size_t, const Square&, Workspace&)>& digest,
                       const std::function<void(std::size_t)>& deliver) {
  refuse_crowded_avoidance(layer);
  struct Job {
    Square square;
    Tally tally;
    double done = 0;  // Its candidates, and those that were passed over on the way to it.
  };
  std::vector<Job> jobs(slots());
  Squares squares = squares_to_run(layer, area);
  Tally total;
  total.reset(layer);
  Tally passed_over = total;
  Scratch scratch;
  const auto start = [&](std::size_t slot) {
    double spared = 0;
    const std::optional<Square> square = squares.next([&](const Square& large) {
      const auto step = use_ceilings ? step_against(layer, large.box, scratch) : std::nullopt;
      if (step) {
        passed_over.spared[*step] += large.candidates;
        spared += large.candidates;
      }
      return step.has_value();
    });
    jobs[slot].square = square.value_or(Square{});
    jobs[slot].done = jobs[slot].square.candidates + spared;
    return square.has_value();
  };
  const auto work = [&](std::size_t slot, std::size_t worker) {
    Job& job = jobs[slot];
    job.tally.reset(layer);
    place_box(layer, job.square.box, *spaces_[worker],
              {.tally = &job.tally, .use_ceilings = use_ceilings});
    digest(slot, job.square, *spaces_[worker]);
  };
  const auto finish = [&](std::size_t slot) {
    total.add(jobs[slot].tally);
    deliver(slot);
    done_ += jobs[slot].done;
  };
  const auto share_done = [&] { return done_ < expected_ ? done_ / expected_ : 1; };
  // Waking other threads costs more than a lone square does.
  Squares ahead = squares;
  const bool several = ahead.next() && ahead.next();
  run_in_order(several ? threads_ : 1, {start, work, finish, &control_, share_done});
  total.add(passed_over);
  return total;
}

void refuse_too_many(double instances, const Control& control, const std::string& place) {
  if (instances > control.max_instances) {
    throw Error(ErrorKind::usage, place,
                fmt::format("this would place about {:.3g} instances, past the limit of {:.3g}",
                            instances, control.max_instances),
                "check the density, scatter a region, or raise the limit with --max-instances");
  }
}

const Step* heaviest_rule(const LayerPlan& layer, const Tally& tally) {
  const Step* heaviest = nullptr;
  double most = 0;
  for (std::size_t i = 0; i < tally.taken.size(); ++i) {
    const double lost = static_cast<double>(tally.taken[i]) + tally.spared[i];
    if (lost > most) {
      most = lost;
      heaviest = layer.steps[i].get();
    }
  }
  return heaviest;
}

std::string heaviest_loss(const LayerPlan& layer, const Tally& tally) {
  const Step* rule = heaviest_rule(layer, tally);
  return rule == nullptr ? ""
                         : fmt::format("the rule \"{}\" took the most candidates, where {}",
                                       rule->traits().name, rule->traits().reason);
}

namespace {

std::vector<std::size_t> chosen_layers(const CompiledScene& scene, const ScatterOptions& options) {
  const Recipe& recipe = scene.recipe;
  auto chosen = list_from<bool>(
      recipe.layers, [&](const Layer& layer) { return options.layers.empty() && layer.output; });
  for (const std::string& name : options.layers) {
    const std::size_t layer = scene.layer_index(name, recipe.origin.file);
    const bool groups = recipe.layers[layer].prefabs && places_prefabs(recipe.layers[layer]);
    chosen[groups ? scene.layer_index(members_layer_of(name), recipe.origin.file) : layer] = true;
  }
  std::vector<std::size_t> layers;
  for (std::size_t layer = 0; layer < chosen.size(); ++layer) {
    if (chosen[layer]) {
      layers.push_back(layer);
    }
  }
  return layers;
}

bool is_read_later(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                   std::size_t layer) {
  const auto reads = [&](const StepInputs& inputs) {
    return std::ranges::count(inputs.layers, scene.layers[layer]) > 0;
  };
  return std::ranges::any_of(layers, [&](std::size_t other) {
    return other > layer && std::ranges::any_of(scene.layers[other]->inputs, reads);
  });
}

Region region_to_scatter(const Region& extent, const std::optional<Region>& asked) {
  const Region region = asked.value_or(extent);
  if (!(region.x0 < region.x1 && region.z0 < region.z1)) {
    throw Error(ErrorKind::usage, "region",
                fmt::format("{},{},{},{} has no area", region.x0, region.z0, region.x1, region.z1),
                "give X0,Z0,X1,Z1 with X0 under X1 and Z0 under Z1");
  }
  return {std::clamp(region.x0, extent.x0, extent.x1), std::clamp(region.z0, extent.z0, extent.z1),
          std::clamp(region.x1, extent.x0, extent.x1), std::clamp(region.z1, extent.z0, extent.z1)};
}

Estimate estimate_run(const CompiledScene& scene, const std::vector<std::size_t>& layers,
                      const Box& area, const Control& control, double& candidates) {
  Estimate estimate;
  std::size_t largest = 0;
  double most = 0;
  for (const std::size_t layer : layers) {
    const double made = estimate_candidates(*scene.layers[layer], area);
    candidates += made;
    // A count may take a high density over little ground.
    const std::optional<std::int64_t> count = scene.recipe.layers[layer].count;
    const double placed = count ? std::min(made, 2.0 * static_cast<double>(*count)) : made;
    estimate.instances += placed;
    largest = placed > most ? layer : largest;
    most = std::max(most, placed);
  }
  refuse_too_many(estimate.instances, control, scene.place_of_layer(largest, "density"));
  Scratch scratch;
  for (const std::size_t layer : layers) {
    const LayerPlan& plan = *scene.layers[layer];
    const auto is_bare = [&](const Square& large) {
      return step_against(plan, large.box, scratch).has_value();
    };
    Squares squares = squares_to_run(plan, area);
    while (const auto square = squares.next(is_bare)) {
      estimate.clusters += estimate_clusters(plan, *square);
    }
  }
  return estimate;
}

// What to change when `rule` leaves a layer nothing. `verb` suits a rule that has a key.
std::string remedy_for(const Step& rule, std::string_view verb) {
  const std::string& key = rule.traits().key;
  if (!rule.traits().remedy.empty()) {
    return rule.traits().remedy;
  }
  return key.empty() ? "choose another region" : fmt::format("{} its \"{}\"", verb, key);
}

Message why_empty(const CompiledScene& scene, std::size_t layer, const Tally& tally,
                  const Box& area) {
  const LayerPlan& plan = *scene.layers[layer];
  const std::string empty = fmt::format("\"{}\" is empty: ", plan.name);
  if (const Step* rule = heaviest_rule(plan, tally)) {
    return {scene.place_of_layer(layer, rule->traits().key), empty + heaviest_loss(plan, tally),
            remedy_for(*rule, "loosen")};
  }
  for (const SharedStep& step : plan.steps) {
    if (step->density_bound(area).gain == 0) {
      return {scene.place_of_layer(layer, step->traits().key), empty + step->traits().reason,
              remedy_for(*step, "raise")};
    }
  }
  if (const auto& arranged = plan.source->traits().arranged) {
    return {scene.place_of_layer(layer, arranged->key), empty + arranged->why_empty,
            arranged->remedy};
  }
  return {
      scene.place_of_layer(layer, scene.recipe.layers[layer].count ? "count" : "density"),
      empty + fmt::format("at {:.3g} a square metre, no candidate falls in {:.3g} square metres",
                          peak_density(plan, {}), plan.source->area_in(area)),
      "raise its density or count, or scatter a larger region"};
}

// Models that lie on the ground are left out where it would bury them, which no key asked for.
void warn_of_rough_ground(const CompiledScene& scene, std::size_t layer, const Tally& tally,
                          std::uint64_t placed, Warnings& warnings) {
  const LayerPlan& plan = *scene.layers[layer];
  const bool unasked = !rests(plan) && std::ranges::any_of(plan.styles, [](const PoseStyle& style) {
    return style.burying_depth && !style.max_sink;
  });
  for (std::size_t i = 0; unasked && i < plan.steps.size(); ++i) {
    const std::uint64_t lost = tally.taken[i];
    if (plan.steps[i]->traits().stage == Stage::seat && lost >= 10 && 4 * lost > placed) {
      warnings.push_back(
          {scene.place_of_layer(layer),
           fmt::format("\"{}\" loses {} of {} instances where the ground is too uneven for them to "
                       "lie on without being buried",
                       plan.name, lost, lost + placed),
           R"(give it a "max_sink" in metres to say how deep they may lie)"});
    }
  }
}

double density_asked(const CompiledScene& scene, std::size_t layer) {
  const Layer& settings = scene.recipe.layers[layer];
  // No density gives a count that does not fit, so say what it amounts to.
  if (settings.count && !(scene.counts[layer] && scene.counts[layer]->last_id)) {
    return static_cast<double>(*settings.count) / scene.ground->extent().area();
  }
  return settings.density.value_or(scene.layers[layer]->density);
}

void report_rules(const LayerPlan& plan, const Tally& tally, LayerReport& report) {
  report.candidates = tally.candidates;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step::Traits& step = plan.steps[i]->traits();
    // Rules that the recipe does not name are listed only where they took something.
    if (step.rejects() && (!step.key.empty() || tally.taken[i] > 0)) {
      report.rules.push_back({step.name, step.reason, tally.taken[i]});
    }
  }
}

// Gives a thread the batch that it used last, if that is free: its memory is then in that core's
// cache, where another core's would have to be fetched line by line.
class BatchPool {
 public:
  // `most` are ever taken at once.
  explicit BatchPool(std::size_t most) : free_(most) {}

  // `user` stands for the calling thread.
  Instances& take(const void* user) {
    const std::lock_guard lock(mutex_);
    auto batch = std::find_if(free_.begin(), free_.end(),
                              [&](const Batch& one) { return one.user == user; });
    batch = batch != free_.end() ? batch : std::prev(free_.end());
    batch->user = user;
    taken_.splice(taken_.end(), free_, batch);
    return batch->instances;
  }

  void give_back(const Instances& instances) {
    const std::lock_guard lock(mutex_);
    free_.splice(free_.begin(), taken_,
                 std::find_if(taken_.begin(), taken_.end(),
                              [&](const Batch& one) { return &one.instances == &instances; }));
  }

 private:
  struct Batch {
    Instances instances;
    const void* user = nullptr;
  };

  std::mutex mutex_;
  std::list<Batch> free_;  // The last to come back is first.
  std::list<Batch> taken_;
};

class LayoutSink final : public Sink {
 public:
  explicit LayoutSink(Layout& layout) : layout_(layout) {}

  void begin(const LayoutInfo& info, const Estimate& estimate) override {
    // Room that is never touched costs little, and saves moving everything as it grows.
    const auto room = static_cast<std::size_t>(std::min(1.02 * estimate.instances + 64, 3e7));
    Instances& all = layout_.instances;
    layout_.info = info;
    all.positions = with_room_for<Vec3>(room);
    all.rotations = with_room_for<Quat>(room);
    all.scales = with_room_for<Vec3>(room);
    all.ids = with_room_for<std::uint64_t>(room);
    all.keys = with_room_for<float>(room);
    for (const AttributeInfo& attribute : info.attributes) {
      all.attributes.push_back(with_room_for<float>(room * attribute.components));
    }
  }
  void write(const Instances& batch) override { append(layout_.instances, batch); }

 private:
  Layout& layout_;
};

}  // namespace

Report scatter(const Scene& scene, Sink& sink, const ScatterOptions& options) {
  const CompiledScene& compiled = CompiledScene::of(scene);
  compiled.require_settled();
  const std::vector<std::size_t> layers = chosen_layers(compiled, options);
  Report report{.region = region_to_scatter(compiled.info.region, options.region)};
  const Box area = Box::of(report.region);
  if (area.empty()) {
    const Region& extent = compiled.info.region;
    report.warnings.push_back(
        {"region", "it misses the terrain, so every layer is empty",
         fmt::format("choose one within {},{},{},{}", extent.x0, extent.z0, extent.x1, extent.z1)});
  }
  double candidates = 0;
  const Estimate estimate = estimate_run(compiled, layers, area, options.control, candidates);
  LayoutInfo info = compiled.info;
  info.region = report.region;
  // A layer that is not written keeps its number, but brings no models.
  for (std::size_t layer = 0; layer < info.layers.size(); ++layer) {
    if (!compiled.recipe.layers[layer].output && std::ranges::count(layers, layer) == 0) {
      info.layers[layer].assets.clear();
    }
  }
  LayerRunner runner(options.control);
  runner.expect(candidates);
  sink.begin(info, estimate);
  extend(report.warnings, sink.left_out());

  BatchPool pool(runner.slots());
  std::vector<Instances*> batches(runner.slots());
  for (const std::size_t layer : layers) {
    const LayerPlan& plan = *compiled.layers[layer];
    LayerReport& figures =
        report.layers.emplace_back(LayerReport{.name = plan.name,
                                               .density_asked = density_asked(compiled, layer),
                                               .density_limit = plan.source->full_density(),
                                               .reach = plan.reach});
    const double most =
        is_read_later(compiled, layers, layer) ? estimate_candidates(plan, area) : 0;
    const Tally tally = runner.run(
        plan, area, !options.full_report,
        [&](std::size_t slot, const Square& square, Workspace& space) {
          if (most > 0 && space.cache().has_room_for(most)) {
            space.cache().keep(compiled.layers[layer], square.box, space.rows());
          }
          batches[slot] = &pool.take(&space);
          make_clusters(plan, info, static_cast<std::uint32_t>(layer), square, space.rows(),
                        space.scratch(), *batches[slot]);
        },
        [&](std::size_t slot) {
          const Instances& batch = *batches[slot];
          figures.instances += batch.ids.size();
          figures.clusters += batch.clusters.size();
          if (!batch.ids.empty()) {
            sink.write(batch);
          }
          pool.give_back(batch);
        });
    report_rules(plan, tally, figures);
    if (figures.instances > 0) {
      const double ground =
          plan.source->traits().arranged ? area.area() : plan.source->area_in(area);
      figures.density_reached = static_cast<double>(figures.instances) / ground;
      if (area == Box::of(compiled.info.region)) {
        warn_of_rough_ground(compiled, layer, tally, figures.instances, report.warnings);
      }
    } else if (!area.empty() && (area == Box::of(compiled.info.region) || plan.density == 0)) {
      // A layer may well be absent from a part of the map.
      report.warnings.push_back(why_empty(compiled, layer, tally, area));
    }
  }
  runner.report_progress(1);
  sink.finish();
  return report;
}

Layout scatter(const Scene& scene, const ScatterOptions& options, Report* report) {
  Layout layout;
  LayoutSink sink(layout);
  Report made = scatter(scene, sink, options);
  if (report != nullptr) {
    *report = std::move(made);
  }
  return layout;
}

}  // namespace strew
