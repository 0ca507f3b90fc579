#include "strew/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "edit/log.hpp"
#include "editor/finder.hpp"
#include "recipe/validate.hpp"
#include "scene/edit_index.hpp"
#include "scene/planner.hpp"

namespace strew {
namespace {

constexpr std::size_t kMostLocked = 1'000'000;
// Undoing further back than this compiles the scene afresh.
constexpr std::size_t kRememberedScenes = 256;

Recipe with_log(Recipe recipe) {
  if (!recipe.edit_log) {
    recipe.edit_log = std::make_shared<const EditLog>();
  }
  return recipe;
}

void check_mask_name(const Recipe& recipe, const std::string& name) {
  if (!recipe.masks.contains(name)) {
    throw Error(ErrorKind::usage, "mask", fmt::format("there is no mask \"{}\"", name),
                "name one of the recipe's \"masks\"");
  }
}

bool reads_any(const StepInputs& inputs, const CompiledScene& scene) {
  return std::any_of(inputs.layers.begin(), inputs.layers.end(), [&](const auto& other) {
    return !scene.layers[scene.layer_index(other->name, "")];
  });
}

// Drops the plans and counts of the layers that refer, however indirectly, to one with no plan.
void drop_dependants(CompiledScene& scene) {
  for (bool dropped = true; std::exchange(dropped, false);) {
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      const LayerPlan* plan = scene.layers[i].get();
      const auto reads = [&](const SharedStep& step) {
        return reads_any(step->traits().inputs, scene);
      };
      if (plan != nullptr && (reads_any(plan->source->inputs(), scene) ||
                              std::any_of(plan->steps.begin(), plan->steps.end(), reads))) {
        scene.layers[i] = nullptr;
        scene.counts[i].reset();
        dropped = true;
      }
    }
  }
}

// Plans again only what the log's last edit bears on.
Scene extended(const CompiledScene& before, std::shared_ptr<const EditLog> log,
               const Control& control) {
  auto scene = std::make_shared<CompiledScene>(before);
  scene->recipe.edit_log = std::move(log);
  Warnings warnings;
  const EditLog& edits = *scene->recipe.edit_log;
  index_last_edit(*scene, warnings);
  // Each edited layer is tried alone, so that it keeps its count unless it reads another of them.
  for (std::size_t i = 0; i < scene->layers.size(); ++i) {
    if (scene->edits[i] != before.edits[i]) {
      auto plans = std::exchange(scene->layers, before.layers);
      scene->layers[i] = nullptr;
      if (!std::holds_alternative<Stroke>(edits[edits.size() - 1]->action)) {
        for (const std::size_t rival : rivals_of(scene->recipe.layers, i)) {
          scene->layers[rival] = nullptr;
        }
      }
      drop_dependants(*scene);
      for (std::size_t j = 0; j < plans.size(); ++j) {
        scene->layers[j] = plans[j] ? scene->layers[j] : nullptr;
      }
    }
  }
  Planner planner(*scene, control);
  for (Message& warning : warnings) {
    planner.warn(std::move(warning));
  }
  planner.plan_all();
  return CompiledScene::handle(std::move(scene));
}

// Whether the scene has the assets and layers that the edit names, and loses none by it.
bool fits_as_it_is(const Edit& edit, const CompiledScene& scene) {
  for (const EditedLayer* named : layers_named(edit)) {
    const std::optional<std::size_t> layer = find_layer(scene.recipe, named->name);
    if (!layer || scene.layers[*layer]->fingerprint != named->fingerprint) {
      return false;
    }
    if (const auto* records = std::get_if<Records>(&edit.action)) {
      return std::all_of(records->assets.begin(), records->assets.end(), [&](auto& asset) {
        return find_asset(scene.info.layers[*layer], asset_name(asset));
      });
    }
  }
  return std::holds_alternative<Stroke>(edit.action) ||
         std::holds_alternative<Deletion>(edit.action);
}

// Instances of one edit and layer go into one part.
void add_parts(Settlement& settlement, const std::vector<EditPart>& parts) {
  for (const EditPart& part : parts) {
    const auto key = [](const EditPart& one) {
      return std::tuple(one.edit, one.layer, one.instances.empty(), one.region, one.asset,
                        one.surface, one.mask);
    };
    const auto same = std::ranges::find(settlement.drop, key(part), key);
    if (same == settlement.drop.end()) {
      settlement.drop.push_back(part);
    } else {
      same->instances.insert(same->instances.end(), part.instances.begin(), part.instances.end());
    }
  }
}

// Scattered instances make room, but two that stand from records cannot.
void warn_of_crowding(const LayerView& layer, Changes& changes) {
  const double spacing = layer.scene.recipe.layers[layer.index].spacing.value_or(0) - kPositionStep;
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  std::size_t crowded = 0;
  for (const auto& [id, one] : edits->pinned->by_hand) {
    if (spacing <= 0 || one.index + 1 != edits->log->size()) {
      continue;
    }
    bool near = false;
    const Pinned& pinned = one;
    edits->pinned->instances.for_each(
        box_at(pinned.x, pinned.z).grown(units_up(spacing)), [&](const Pinned& other) {
          const double dx = metres(other.x - pinned.x);
          const double dz = metres(other.z - pinned.z);
          near = near || (other.id != pinned.id && dx * dx + dz * dz < spacing * spacing);
        });
    crowded += near ? 1 : 0;
  }
  if (crowded > 0) {
    changes.warnings.push_back(
        {layer.info().name,
         fmt::format("{} of these stand within the spacing of an edited or locked instance, which "
                     "does not make room",
                     crowded),
         "move one of each pair, if that is not what you want"});
  }
}

}  // namespace

struct Editor::State {
  Recipe recipe;  // As it was given: its log is out of date, and it has no restored parts.
  EditorOptions options;
  Scene scene;
  std::vector<std::uint64_t> heads;  // What the next edit comes after.
  std::deque<Scene> earlier;
  Finder finder;

  State(Recipe given, EditorOptions chosen, const Scene* last = nullptr)
      : recipe(with_log(std::move(given))),
        options(std::move(chosen)),
        scene(in_spite_of_edits(last != nullptr ? compile_after(*last, recipe, options.control)
                                                : Scene(recipe, options.control))),
        heads(CompiledScene::of(scene).log->history.heads()) {}

  [[nodiscard]] const EditLog& log() const { return *scene.recipe().edit_log; }
  [[nodiscard]] LayerView view(const std::string& layer) const {
    return view_of(CompiledScene::of(scene), layer);
  }
  Recorder recorder(const std::string& layer) { return {view(layer), finder, options.control}; }

  [[nodiscard]] Scene compiled_with(std::shared_ptr<const EditLog> edits) const {
    Recipe edited = recipe;
    edited.edit_log = std::move(edits);
    return in_spite_of_edits(compile_after(scene, std::move(edited), options.control));
  }

  Changes commit(Edit edit) {
    auto longer = std::make_shared<EditLog>(log());
    stamp_edit(edit, heads);
    longer->push_back(std::move(edit));
    const Edit& added = *(*longer)[longer->size() - 1];
    Scene next = fits_as_it_is(added, CompiledScene::of(scene))
                     ? extended(CompiledScene::of(scene), longer, options.control)
                     : compiled_with(longer);
    Changes changes =
        find_changes(CompiledScene::of(scene), CompiledScene::of(next), added, options, finder);
    earlier.push_back(std::exchange(scene, std::move(next)));
    heads = {added.id};
    if (earlier.size() > kRememberedScenes) {
      earlier.pop_front();
    }
    return changes;
  }

  Changes commit(Records records) {
    const std::string layer = records.layer.name;
    Changes changes = commit(Edit{std::move(records)});
    warn_of_crowding(view(layer), changes);
    return changes;
  }

  // Settling one thing can uncover another, such as an earlier move of the same instance. So
  // `decide` is shown each orphan, again and again, until it takes none.
  Changes settle(Settlement settlement,
                 const std::function<bool(const Orphan&, Settlement&)>& decide) {
    const auto has_any = [&] { return !settlement.drop.empty() || !settlement.keep.empty(); };
    for (std::set<std::uint64_t> tried;;) {
      Edit edit{settlement};
      stamp_edit(edit, heads);
      if (!tried.insert(edit.id).second) {
        throw Error(ErrorKind::usage, recipe.origin.file, "that contradicts an earlier choice",
                    "drop one of the two edits instead");
      }
      auto longer = std::make_shared<EditLog>(log());
      longer->push_back(std::move(edit));
      bool took = false;
      for (const Orphan& orphan :
           find_orphans(CompiledScene::of(has_any() ? compiled_with(longer) : scene))) {
        took = decide(orphan, settlement) || took;
      }
      for (EditPart& part : settlement.drop) {
        std::sort(part.instances.begin(), part.instances.end());
        part.instances.erase(std::unique(part.instances.begin(), part.instances.end()),
                             part.instances.end());
      }
      if (!took) {
        break;
      }
    }
    if (!has_any()) {
      throw Error(ErrorKind::usage, recipe.origin.file, "there is nothing of that kind to settle",
                  fmt::format("{} lists what there is", command_for(recipe, "settle", {})));
    }
    return commit(Edit{std::move(settlement)});
  }

  [[nodiscard]] std::uint64_t id_at(std::size_t index) const {
    if (index >= log().size()) {
      throw Error(ErrorKind::usage, "edit",
                  fmt::format("the log has {} edits, and none at index {}", log().size(), index),
                  "take indexes from unsettled()");
    }
    return id_of(*log()[index]);
  }

  // All of them when there are no names; each once.
  [[nodiscard]] std::vector<std::string> chosen(const std::vector<std::string>& names) const {
    std::vector<std::string> layers;
    for (const std::string& name : names) {
      static_cast<void>(view(name));
    }
    for (const Layer& layer : scene.recipe().layers) {
      if (names.empty() || std::find(names.begin(), names.end(), layer.name) != names.end()) {
        layers.push_back(layer.name);
      }
    }
    return layers;
  }
};

Editor::Editor(Recipe recipe, EditorOptions options)
    : state_(std::make_unique<State>(std::move(recipe), std::move(options))) {}
Editor::Editor(Editor&& other) noexcept = default;
Editor& Editor::operator=(Editor&& other) noexcept = default;
Editor::~Editor() = default;

const Scene& Editor::scene() const { return state_->scene; }

const EditLog& Editor::log() const { return state_->log(); }

void Editor::reload(Recipe recipe) {
  state_ = std::make_unique<State>(std::move(recipe), state_->options, &state_->scene);
}

Changes Editor::apply(Stroke stroke) {
  std::vector<LayerView> layers;
  for (EditedLayer& layer : stroke.layers) {
    layers.push_back(state_->view(layer.name));
    const Recorder recorder = state_->recorder(layer.name);
    recorder.require_own_layer();
    layer = recorder.edited_layer();
  }
  check_brush(stroke.brush);
  stroke.missed = std::ranges::any_of(layers, [&](const LayerView& layer) {
    return misses_ground(layer.scene, layer.index, stroke);
  });
  stroke.ground.clear();
  for (const Point& point : stroke.brush.path) {
    const std::optional<GroundPoint> ground =
        stroke.brush.sphere ? scene().ground_at({point.x, point.z}) : std::nullopt;
    if (ground) {
      stroke.ground.push_back(ground->height);
    }
  }
  stroke.ground.resize(stroke.ground.size() == stroke.brush.path.size() ? stroke.ground.size() : 0);
  check_asset_names(layers, stroke.assets);
  const Recipe& recipe = state_->recipe;
  for (const std::string& name : stroke.surfaces) {
    check_surface_name(recipe, "surface", name);
  }
  if (stroke.settings && !stroke.settings->mask.empty()) {
    check_mask_name(recipe, stroke.settings->mask);
  }
  return state_->commit(Edit{std::move(stroke)});
}

Changes Editor::edit(const std::string& layer, const std::vector<std::uint64_t>& ids,
                     const HandEdit& how) {
  return state_->commit(state_->recorder(layer).edit(ids, how));
}

Changes Editor::remove(const std::string& layer, const std::vector<std::uint64_t>& ids) {
  return state_->commit(Edit{state_->recorder(layer).remove(ids)});
}

Changes Editor::add(const std::string& layer, MapPoint at, const std::string& asset,
                    const HandEdit& how) {
  return state_->commit(state_->recorder(layer).add(at, asset, how));
}

Changes Editor::replace_asset(const std::string& layer, const std::string& asset,
                              Asset replacement) {
  const LayerView view = state_->view(layer);
  const Recorder recorder = state_->recorder(layer);
  recorder.require_own_layer();
  const std::uint32_t old = view.asset_index(asset);
  const std::string name = asset_name(replacement);
  if (replacement.mesh.empty() && !replacement.model) {
    static_cast<void>(view.asset_index(name));
  }
  if (const std::optional<std::uint32_t> own = find_asset(view.info(), name)) {
    const std::string& mesh = view.info().assets[*own].mesh;
    if (*own == old || (!replacement.mesh.empty() && replacement.mesh != mesh)) {
      throw Error(ErrorKind::usage, "asset",
                  fmt::format(R"("{}" already names {} in "{}")", name,
                              *own == old ? "the asset to be replaced" : mesh, layer),
                  "choose another, or add the new mesh to the recipe with its own \"name\"");
    }
    replacement = recorder.describe_asset(*own);
  } else {
    Recipe trial = state_->recipe;
    trial.layers = {Layer{.name = layer, .assets = {replacement}, .density = 0}};
    trial.origin = {"the replacement"};
    validate(trial);
  }
  return state_->commit(Edit{AssetChange{recorder.edited_layer(), asset,
                                         std::make_shared<const Asset>(std::move(replacement))}});
}

Changes Editor::remove_asset(const std::string& layer, const std::string& asset) {
  static_cast<void>(state_->view(layer).asset_index(asset));
  state_->recorder(layer).require_own_layer();
  return state_->commit(Edit{AssetChange{state_->recorder(layer).edited_layer(), asset}});
}

Changes Editor::lock(const Region& region, const std::vector<std::string>& layers) {
  check_region(region);
  const Region& extent = CompiledScene::of(state_->scene).extent;
  if (!overlap(Box::of(region), Box::of(extent))) {
    throw Error(
        ErrorKind::usage, "region", "it misses the terrain",
        fmt::format("choose one within {},{},{},{}", extent.x0, extent.z0, extent.x1, extent.z1));
  }
  Lock lock{region, layers.empty()};
  std::size_t room = kMostLocked;
  for (const std::string& layer : state_->chosen(layers)) {
    if (layers.empty() && state_->view(layer).info().runtime) {
      continue;
    }
    lock.layers.push_back(state_->recorder(layer).hold(region, room));
    room -= lock.layers.back().instances.size();
  }
  Changes changes = state_->commit(Edit{std::move(lock)});
  if (changes.layers.empty()) {
    changes.why_none = fmt::format("the lock holds {} instances as they stand", kMostLocked - room);
  }
  return changes;
}

Changes Editor::unlock(const std::optional<Region>& region,
                       const std::vector<std::string>& layers) {
  if (region) {
    check_region(*region);
  }
  Unlock unlock{region};
  bool locked = false;
  for (const std::string& layer : state_->chosen(layers)) {
    const LayerView view = state_->view(layer);
    const SharedLayerEdits edits = edits_of(view.scene, view.index);
    locked = locked ||
             (region ? edits->pinned->may_lock(Box::of(*region)) : !edits->pinned->zones.empty());
    if (!layers.empty()) {
      unlock.layers.push_back(state_->recorder(layer).edited_layer());
    }
  }
  Changes changes = state_->commit(Edit{std::move(unlock)});
  if (!locked) {
    changes.why_none = "nothing was locked there";
  }
  return changes;
}

std::vector<UnsettledEdit> Editor::unsettled() const {
  std::vector<UnsettledEdit> all;
  std::set<std::tuple<std::size_t, std::optional<std::size_t>, std::string>> listed;
  for (Orphan& orphan : find_orphans(CompiledScene::of(scene()))) {
    if (listed.emplace(orphan.index, orphan.against, orphan.against ? "" : orphan.problem).second) {
      all.push_back(
          {orphan.index,
           orphan.against,
           {log().place_of(orphan.index), std::move(orphan.problem), std::move(orphan.fix)}});
    }
  }
  return all;
}

Changes Editor::drop(const std::vector<std::size_t>& edits) {
  Settlement whole;
  const std::vector<Orphan> orphans = find_orphans(CompiledScene::of(scene()));
  for (const std::size_t index : edits) {
    if (std::ranges::none_of(orphans,
                             [&](auto& one) { return one.index == index && !one.against; })) {
      whole.drop.push_back({state_->id_at(index)});
    }
  }
  return state_->settle(std::move(whole), [&](const Orphan& orphan, Settlement& settlement) {
    const bool chosen =
        !orphan.against && (edits.empty() || std::ranges::count(edits, orphan.index) > 0);
    add_parts(settlement, chosen ? orphan.drop : std::vector<EditPart>{});
    return chosen;
  });
}

Changes Editor::keep(const std::vector<std::size_t>& edits) {
  return state_->settle({}, [&](const Orphan& orphan, Settlement& settlement) {
    const auto choose = [&](std::size_t kept, std::optional<std::size_t> over) {
      const Choice choice{state_->id_at(kept), over ? state_->id_at(*over) : 0};
      if (std::ranges::count(settlement.keep, choice) == 0) {
        settlement.keep.push_back(choice);
      }
      return true;
    };
    const bool first = std::ranges::count(edits, orphan.index) > 0;
    if (!orphan.against) {
      return orphan.can_stand && (first || edits.empty()) && choose(orphan.index, std::nullopt);
    }
    const bool second = std::ranges::count(edits, *orphan.against) > 0;
    if (first && second && !orphan.can_stand) {
      throw Error(ErrorKind::usage, log().place_of(orphan.index), orphan.problem,
                  "keep only one of the two");
    }
    if (first != second) {
      add_parts(settlement, first ? orphan.drop_other : orphan.drop);
    }
    const bool kept = first && choose(orphan.index, orphan.against);
    return (second && choose(*orphan.against, orphan.index)) || kept;
  });
}

Changes Editor::carry(const std::string& from, const std::string& to) {
  std::optional<Rename> rename;
  for (const Orphan& orphan : find_orphans(CompiledScene::of(scene()))) {
    if (orphan.missing && orphan.missing->from == from &&
        (!rename || rename->kind == orphan.missing->kind)) {
      rename = rename ? rename : orphan.missing;
      for (const EditedLayer& layer : orphan.missing->layers) {
        std::erase_if(rename->layers, [&](auto& other) { return other.name == layer.name; });
        rename->layers.push_back(state_->recorder(layer.name).edited_layer());
      }
    }
  }
  const Recipe& recipe = state_->recipe;
  if (!rename) {
    throw Error(ErrorKind::usage, "carry",
                fmt::format("no edit misses anything called \"{}\"", from),
                fmt::format("{} lists what is missing", command_for(recipe, "settle", {})));
  }
  if (rename->kind == Rename::Kind::layer) {
    state_->recorder(to).require_own_layer();
  } else if (rename->kind == Rename::Kind::surface) {
    check_surface_name(recipe, "carry", to);
  } else if (rename->kind == Rename::Kind::mask) {
    check_mask_name(recipe, to);
  }
  for (const EditedLayer& layer : rename->layers) {
    static_cast<void>(state_->view(layer.name).asset_index(to));
  }
  rename->to = to;
  return state_->commit(Edit{std::move(*rename)});
}

Changes Editor::undo() {
  State& state = *state_;
  if (log().empty()) {
    throw Error(ErrorKind::usage, state.recipe.origin.file, "there is no edit to undo", "");
  }
  auto shorter = std::make_shared<EditLog>(log());
  shorter->pop_back();
  Scene previous = state.earlier.empty() ? state.compiled_with(shorter) : state.earlier.back();
  Changes changes = find_changes(CompiledScene::of(state.scene), CompiledScene::of(previous),
                                 *log()[log().size() - 1], state.options, state.finder);
  if (changes.layers.empty()) {
    changes.why_none = "that edit made no difference to the world as it is now";
  }
  state.heads = state.earlier.empty() ? CompiledScene::of(previous).log->history.heads()
                                      : *log()[log().size() - 1]->after;
  state.scene = std::move(previous);
  if (!state.earlier.empty()) {
    state.earlier.pop_back();
  }
  return changes;
}

Changes Editor::redo(Edit edit) { return state_->commit(std::move(edit)); }

}  // namespace strew
