#include "strew/editor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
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
  index_edits(*scene, edits.size() - 1, warnings);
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
  return Scene(std::shared_ptr<const CompiledScene>(std::move(scene)));
}

// Whether the scene has the assets and layers that the edit needs, and loses none by it.
bool fits_as_it_is(const Edit& edit, const CompiledScene& scene) {
  if (const auto* records = std::get_if<Records>(&edit.action)) {
    const std::optional<std::size_t> layer = LayerResolver(scene.recipe).find(records->layer);
    return layer && std::all_of(records->assets.begin(), records->assets.end(), [&](auto& asset) {
             return find_asset(scene.info.layers[*layer], asset_name(asset));
           });
  }
  return std::holds_alternative<Stroke>(edit.action) ||
         std::holds_alternative<Deletion>(edit.action);
}

// Scattered instances make room, but two that stand from records cannot.
void warn_of_crowding(const LayerView& layer, Changes& changes) {
  const double spacing = layer.scene.recipe.layers[layer.index].spacing.value_or(0) - kPositionStep;
  const SharedLayerEdits edits = edits_of(layer.scene, layer.index);
  std::size_t crowded = 0;
  for (const auto& [id, one] : edits->pinned->by_hand) {
    if (spacing <= 0 || one.order + 1 != edits->log->size()) {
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
  std::deque<Scene> earlier;
  Finder finder;

  State(Recipe given, EditorOptions chosen)
      : recipe(with_log(std::move(given))),
        options(std::move(chosen)),
        scene(recipe, options.control) {}

  [[nodiscard]] const EditLog& log() const { return *scene.recipe().edit_log; }
  [[nodiscard]] LayerView view(const std::string& layer) const {
    return view_of(scene.compiled(), layer);
  }
  Recorder recorder(const std::string& layer) { return {view(layer), finder, options.control}; }

  [[nodiscard]] Scene compiled_with(std::shared_ptr<const EditLog> edits) const {
    Recipe edited = recipe;
    edited.edit_log = std::move(edits);
    return Scene(std::move(edited), options.control);
  }

  Changes commit(Edit edit) {
    auto longer = std::make_shared<EditLog>(log());
    longer->push_back(std::move(edit));
    const Edit& added = *(*longer)[longer->size() - 1];
    Scene next = fits_as_it_is(added, scene.compiled())
                     ? extended(scene.compiled(), longer, options.control)
                     : compiled_with(longer);
    Changes changes = find_changes(scene.compiled(), next.compiled(), added, options, finder);
    earlier.push_back(std::exchange(scene, std::move(next)));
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

Changes Editor::apply(Stroke stroke) {
  std::vector<LayerView> layers;
  for (EditedLayer& layer : stroke.layers) {
    layers.push_back(state_->view(layer.name));
    layer.fingerprint = layers.back().plan().fingerprint;
  }
  check_asset_names(layers, stroke.assets);
  const Recipe& recipe = state_->recipe;
  for (const std::string& name : stroke.surfaces) {
    check_surface_name(recipe, "surface", name);
  }
  if (stroke.settings && !stroke.settings->mask.empty() &&
      !recipe.masks.contains(stroke.settings->mask)) {
    throw Error(ErrorKind::usage, "mask",
                fmt::format("there is no mask \"{}\"", stroke.settings->mask),
                "name one of the recipe's \"masks\"");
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
  return state_->commit(Edit{AssetChange{state_->recorder(layer).edited_layer(), asset}});
}

Changes Editor::lock(const Region& region, const std::vector<std::string>& layers) {
  check_region(region);
  const Region& extent = state_->scene.compiled().extent;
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
      unlock.layers.push_back({layer, view.plan().fingerprint});
    }
  }
  Changes changes = state_->commit(Edit{std::move(unlock)});
  if (!locked) {
    changes.why_none = "nothing was locked there";
  }
  return changes;
}

Changes Editor::undo() {
  State& state = *state_;
  if (log().empty()) {
    throw Error(ErrorKind::usage, state.recipe.origin.file, "there is no edit to undo", "");
  }
  auto shorter = std::make_shared<EditLog>(log());
  shorter->pop_back();
  Scene previous = state.earlier.empty() ? state.compiled_with(shorter) : state.earlier.back();
  Changes changes = find_changes(state.scene.compiled(), previous.compiled(),
                                 *log()[log().size() - 1], state.options, state.finder);
  if (changes.layers.empty()) {
    changes.why_none = "that edit made no difference to the world as it is now";
  }
  state.scene = std::move(previous);
  if (!state.earlier.empty()) {
    state.earlier.pop_back();
  }
  return changes;
}

Changes Editor::redo(Edit edit) { return state_->commit(std::move(edit)); }

}  // namespace strew
