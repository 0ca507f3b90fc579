// Painting and hand edits.

#include "strew/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "base/names.hpp"
#include "c/boundary.hpp"
#include "commands/handler.hpp"
#include "io/file/files.hpp"
#include "math/vector.hpp"
#include "strew/io.hpp"

namespace strew::c {
namespace {

// What an edit did is given as layouts, so that it is read like any other instances.

// Metres. It keeps offsets small enough to be exact as floats.
constexpr double kClusterSide = 256;

template <class Named>
std::uint32_t index_of(const std::vector<Named>& items, const std::string& name) {
  const std::size_t index = index_named(items, name);
  if (index == items.size()) {
    throw std::logic_error("an edit lists \"" + name + "\", which its scene does not have");
  }
  return static_cast<std::uint32_t>(index);
}

// The farthest that the asset's meshes reach from its origin, at scale 1.
float reach_of(const AssetInfo& asset) {
  const Vec3 farthest = max_each(Vec3{} - asset.bounds.min, asset.bounds.max);
  return static_cast<float>(length(to_point(farthest)) + (asset.model ? asset.model->sway : 0));
}

void add_attributes(Layout& layout, const LayerInfo& layer, const Instance& instance) {
  const std::vector<AttributeInfo>& all = layout.info.attributes;
  std::vector<std::vector<float>>& columns = layout.instances.attributes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    columns[i].insert(columns[i].end(), all[i].components, all[i].fallback);
  }
  std::size_t next = 0;
  for (const std::uint32_t i : layer.attributes) {
    for (auto value = columns[i].end() - all[i].components; value != columns[i].end(); ++value) {
      *value = instance.attributes.at(next++);
    }
  }
}

void add_cluster(Layout& layout, Cluster cluster, std::vector<const Instance*> members) {
  std::sort(members.begin(), members.end(), [](const Instance* a, const Instance* b) {
    return std::tie(a->key, a->id) < std::tie(b->key, b->id);
  });
  Instances& all = layout.instances;
  const LayerInfo& layer = layout.info.layers[cluster.layer];
  const float unit_reach = reach_of(layer.assets[cluster.asset]);
  cluster.first = all.ids.size();
  for (const Instance* instance : members) {
    const Vec3 at = to_vec3(instance->position - cluster.origin);
    const Vec3& scale = instance->scale;
    const float reach =
        unit_reach * std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
    const Bounds box{at - Vec3{reach, reach, reach}, at + Vec3{reach, reach, reach}};
    cluster.bounds = cluster.count++ == 0 ? box : hull(cluster.bounds, box);
    all.positions.push_back(at);
    all.rotations.push_back(instance->rotation);
    all.scales.push_back(scale);
    all.ids.push_back(instance->id);
    all.keys.push_back(instance->key);
    add_attributes(layout, layer, *instance);
  }
  all.clusters.push_back(cluster);
}

Layout layout_of(const std::vector<Instance>& instances, const LayoutInfo& info) {
  using Group = std::tuple<std::uint32_t, std::uint32_t, double, double, double>;
  std::map<Group, std::vector<const Instance*>> groups;
  const auto corner = [](double at) { return std::floor(at / kClusterSide) * kClusterSide; };
  for (const Instance& instance : instances) {
    const std::uint32_t layer = index_of(info.layers, instance.layer);
    const std::uint32_t asset = index_of(info.layers[layer].assets, instance.asset);
    const Point& at = instance.position;
    groups[{layer, asset, corner(at.x), corner(at.y), corner(at.z)}].push_back(&instance);
  }
  Layout layout{.info = info};
  layout.instances.attributes.resize(info.attributes.size());
  for (auto& [group, members] : groups) {
    const auto [layer, asset, x, y, z] = group;
    add_cluster(layout, {.layer = layer, .asset = asset, .origin = {x, y, z}}, std::move(members));
  }
  return layout;
}

class OwnedChanges : public strew_changes {
 public:
  OwnedChanges(const Changes& changes, const strew_scene& before, const strew_scene& after)
      : strew_changes{},
        added_(layout_of(changes.added, after.scene.info()), after),
        removed_(layout_of(changes.removed, before.scene.info()), before),
        changed_(layout_of(changes.changed, after.scene.info()), after),
        why_none_(changes.why_none) {
    added = &added_;
    removed = &removed_;
    changed = &changed_;
    why_none = why_none_.c_str();
  }

 private:
  strew_layout added_, removed_, changed_;
  std::string why_none_;
};

}  // namespace

// Keeps an edit log's file in step with an editor's log, beside whoever else writes to it.
class SavedLog {
 public:
  // Make it before the log is loaded, and then call `loaded`.
  explicit SavedLog(const strew_recipe& recipe)
      : recipe_(recipe.settings), folder_(recipe.folder), text_(read()) {}

  void loaded(const EditLog& log) {
    for (std::size_t i = 0; i < log.size(); ++i) {
      saved_.push_back(log[i]);
    }
  }

  // Removes the lines that were undone, and appends the new ones. It refuses to remove any once
  // someone else has changed the file, since the last line may then be theirs.
  void save(const EditLog& log) {
    std::size_t common = 0;
    // An edit that was undone and redone is a copy.
    while (
        common < std::min(log.size(), saved_.size()) &&
        (log[common] == saved_[common] || edit_json(*log[common]) == edit_json(*saved_[common]))) {
      ++common;
    }
    while (common < saved_.size() || common < log.size()) {
      EditLogFile file(recipe_, folder_);
      if (read() != text_) {
        unremovable_ = saved_.size();
      }
      if (common == saved_.size()) {
        file.append(*log[common]);
        saved_.push_back(log[common++]);
      } else if (common < unremovable_) {
        throw Error(
            ErrorKind::output, path_text(edit_log_path(recipe_, folder_)),
            "something else has changed it, so the edits that were undone cannot be removed",
            "redo them and save again, or open the recipe afresh");
      } else {
        file.remove_last();
        saved_.pop_back();
      }
      text_ = read();
    }
  }

 private:
  [[nodiscard]] std::string read() const {
    const Path path = edit_log_path(recipe_, folder_);
    return is_file(path) ? std::string(text_of(read_file(path).bytes)) : "";
  }

  Recipe recipe_;
  Path folder_;
  std::vector<SharedEdit> saved_;
  std::string text_;             // As it was last read or written.
  std::size_t unremovable_ = 0;  // The edits of `saved_` that someone else's may follow.
};

}  // namespace strew::c

using namespace strew;
using namespace strew::c;

struct strew_editor {
  strew_editor(const strew_recipe& recipe, const Caller& caller)
      : folder(recipe.folder),
        load_options(recipe.options),
        saved(recipe),
        progress(caller.control().progress),
        editor(load(recipe, caller, inputs), {.control = forwarding(caller.control())}) {
    progress = nullptr;
    saved.loaded(editor.log());
    caller.warn(editor.scene().warnings());
  }

  [[nodiscard]] strew_scene scene() const { return {.scene = editor.scene(), .inputs = inputs}; }

  // An Editor keeps one Control, but each call brings its own callback.
  Control forwarding(Control control) {
    control.progress = [this](double share) { return !progress || progress(share); };
    return control;
  }

  static constexpr auto kKind = Kind::editor;
  Kind kind = kKind;
  Path folder;
  LoadOptions load_options;
  SavedLog saved;
  std::vector<Path> inputs;
  std::function<bool(double)> progress;
  Editor editor;
  std::vector<SharedEdit> undone;
  mutable std::atomic<bool> busy = false;
};

namespace {

// The sole use of an editor, so that a callback or a second thread gets an error and not a race.
class Turn {
 public:
  explicit Turn(const strew_editor* editor) : busy_(handle(editor, "editor").busy) {
    if (busy_.exchange(true)) {
      refuse("editor", "another call is using it", "wait until that call returns");
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { busy_ = false; }

 private:
  std::atomic<bool>& busy_;
};

enum class Redos { forget, keep };

strew_error* run_edit(strew_editor* editor, const strew_control* control,
                      const strew_changes** changes, const std::function<Changes(Editor&)>& edit,
                      Redos redos = Redos::forget) {
  return guarded([&] {
    if (changes != nullptr) {
      *changes = nullptr;
    }
    const Turn turn(editor);
    const Caller caller(control);
    const strew_scene before = editor->scene();
    editor->progress = caller.control().progress;
    const Changes made = edit(editor->editor);
    if (redos == Redos::forget) {
      editor->undone.clear();
    }
    caller.warn(made.warnings);
    if (changes != nullptr) {
      *changes = new OwnedChanges(made, before, editor->scene());
    }
  });
}

std::optional<Point> point_from(const double* numbers, std::string_view name) {
  if (numbers == nullptr) {
    return std::nullopt;
  }
  return Point{finite_number(numbers[0], name), finite_number(numbers[1], name),
               finite_number(numbers[2], name)};
}

HandEdit hand_edit_from(const strew_hand_edit* given) {
  const strew_hand_edit how = sized(given, "how");
  return {point_from(how.move, "move"), point_from(how.rotate, "rotate"),
          point_from(how.scale, "scale"), how.snap != 0, how.duplicate != 0};
}

std::vector<std::uint64_t> ids_from(const std::uint64_t* ids, std::size_t count) {
  const auto list = list_of(ids, count, "ids");
  return {list.begin(), list.end()};
}

PaintBrush brush_from(const strew_stroke& given, const Path& folder, Warnings& warnings) {
  PaintBrush brush{.sphere = given.sphere != 0,
                   .radius = given.radius,
                   .falloff = given.falloff,
                   .pressure = optional_of(given.pressure).value_or(1)};
  check_list(given.path, given.point_count, "path");
  for (std::size_t i = 0; i < given.point_count; ++i) {
    const double* at = given.path + 3 * i;
    brush.path.push_back({at[0], brush.sphere ? at[1] : 0, at[2]});
  }
  if (given.stamp != nullptr) {
    Stamp stamp{.angle = given.stamp_angle};
    stamp.mask.file = {given.stamp, text_or_empty(given.stamp_channel)};
    load_mask(stamp.mask, folder, warnings);
    brush.stamp = std::make_shared<const Stamp>(std::move(stamp));
  } else if (given.stamp_channel != nullptr || given.stamp_angle != 0) {
    refuse("stamp", "it is missing", "name the image to stamp");
  }
  return brush;
}

Reapplied settings_from(const strew_stroke& given) {
  Reapplied settings{.density_adjust = optional_of(given.density_adjust)};
  for (const std::string& setting : texts_from(given.settings, given.setting_count, "settings")) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      refuse(setting, "it has no value", "write KEY=JSON, such as scale=[2,3]");
    }
    set_reapplied_key(settings, setting.substr(0, equals), setting.substr(equals + 1), setting);
  }
  return settings;
}

Stroke stroke_from(const strew_stroke& given, const Path& folder, Warnings& warnings) {
  if (given.tool < STREW_PAINT || given.tool > STREW_REAPPLY) {
    refuse("tool", fmt::format("there is no tool {}", given.tool),
           "use STREW_PAINT, STREW_ERASE or STREW_REAPPLY");
  }
  Stroke stroke{.tool = static_cast<Tool>(given.tool),
                .assets = texts_from(given.assets, given.asset_count, "assets"),
                .surfaces = texts_from(given.surfaces, given.surface_count, "surfaces"),
                .brush = brush_from(given, folder, warnings),
                .coverage = optional_of(given.coverage),
                .ignore_rules = given.ignore_rules != 0};
  for (const std::string& name : layers_from(given.layers, given.layer_count)) {
    stroke.layers.push_back({name});
  }
  if (stroke.tool == Tool::reapply) {
    stroke.settings = std::make_shared<const Reapplied>(settings_from(given));
  } else if (given.setting_count != 0 || given.density_adjust != nullptr) {
    refuse("settings", "only reapplying changes settings", "use STREW_REAPPLY");
  }
  return stroke;
}

}  // namespace

strew_error* strew_editor_create(const strew_recipe* recipe, const strew_control* control,
                                 strew_editor** editor) {
  return created(editor, "editor",
                 [&] { return new strew_editor(handle(recipe, "recipe"), Caller(control)); });
}

void strew_changes_free(const strew_changes* changes) {
  delete static_cast<const OwnedChanges*>(changes);
}

void strew_editor_free(strew_editor* editor) { free_handle(editor); }

strew_error* strew_editor_scene(const strew_editor* editor, strew_scene** scene) {
  return created(scene, "scene", [&] {
    const Turn turn(editor);
    return new strew_scene(editor->scene());
  });
}

strew_error* strew_editor_save(strew_editor* editor) {
  return guarded([&] {
    const Turn turn(editor);
    editor->saved.save(editor->editor.log());
  });
}

strew_error* strew_editor_apply(strew_editor* editor, const strew_stroke* stroke,
                                const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    Warnings warnings;
    Changes made = target.apply(
        stroke_from(sized(&required(stroke, "stroke"), "stroke"), editor->folder, warnings));
    made.warnings.insert(made.warnings.begin(), warnings.begin(), warnings.end());
    return made;
  });
}

strew_error* strew_editor_edit(strew_editor* editor, const char* layer, const uint64_t* ids,
                               size_t count, const strew_hand_edit* how,
                               const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.edit(layer_from(layer), ids_from(ids, count), hand_edit_from(how));
  });
}

strew_error* strew_editor_remove(strew_editor* editor, const char* layer, const uint64_t* ids,
                                 size_t count, const strew_control* control,
                                 const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.remove(layer_from(layer), ids_from(ids, count));
  });
}

strew_error* strew_editor_add(strew_editor* editor, const char* layer, double x, double z,
                              const char* asset, const strew_hand_edit* how,
                              const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.add(layer_from(layer), {finite_number(x, "x"), finite_number(z, "z")},
                      text_or_empty(asset), hand_edit_from(how));
  });
}

strew_error* strew_editor_replace_asset(strew_editor* editor, const char* layer, const char* asset,
                                        const char* replacement, const strew_control* control,
                                        const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    const std::string name = layer_from(layer), mesh = text_from(replacement, "replacement");
    Warnings warnings;
    Changes made = target.replace_asset(
        name, text_from(asset, "asset"),
        command::replacement_asset(target.scene(), name, mesh, mesh, editor->folder,
                                   editor->load_options, warnings));
    made.warnings.insert(made.warnings.begin(), warnings.begin(), warnings.end());
    return made;
  });
}

strew_error* strew_editor_remove_asset(strew_editor* editor, const char* layer, const char* asset,
                                       const strew_control* control,
                                       const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.remove_asset(layer_from(layer), text_from(asset, "asset"));
  });
}

strew_error* strew_editor_lock(strew_editor* editor, const strew_scatter_options* where,
                               const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    const ScatterOptions options = scatter_options_from(where);
    if (!options.region) {
      refuse("region", "it is missing", "give the region to lock");
    }
    return target.lock(*options.region, options.layers);
  });
}

strew_error* strew_editor_unlock(strew_editor* editor, const strew_scatter_options* where,
                                 const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    const ScatterOptions options = scatter_options_from(where);
    return target.unlock(options.region, options.layers);
  });
}

strew_error* strew_editor_undo(strew_editor* editor, const strew_control* control,
                               const strew_changes** changes) {
  const auto undo = [&](Editor& target) {
    const EditLog before = target.log();
    Changes made = target.undo();
    editor->undone.push_back(before[before.size() - 1]);
    return made;
  };
  return run_edit(editor, control, changes, undo, Redos::keep);
}

strew_error* strew_editor_redo(strew_editor* editor, const strew_control* control,
                               const strew_changes** changes) {
  const auto redo = [&](Editor& target) {
    if (editor->undone.empty()) {
      refuse("editor", "there is no edit to redo", "");
    }
    Changes made = target.redo(*editor->undone.back());
    editor->undone.pop_back();
    return made;
  };
  return run_edit(editor, control, changes, redo, Redos::keep);
}
