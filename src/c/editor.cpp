// Painting and hand edits.

#include "strew/editor.hpp"

#include <fmt/core.h>

#include <atomic>

#include "c/changes.hpp"
#include "c/saved_log.hpp"
#include "strew/io/edits.hpp"
#include "strew/io/rasters.hpp"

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
      *changes = make_changes(made, before, editor->scene());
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
  for (const std::string& name : texts_from(given.layers, given.layer_count, "layers")) {
    stroke.layers.push_back({name});
  }
  if (stroke.tool == Tool::reapply) {
    stroke.settings = std::make_shared<const Reapplied>(settings_from(given));
  } else if (given.setting_count != 0 || given.density_adjust != nullptr) {
    refuse("settings", "only reapplying changes settings", "use STREW_REAPPLY");
  }
  return stroke;
}

Asset replacement_from(const strew_editor& editor, const std::string& layer,
                       const std::string& text, Warnings& warnings) {
  const Scene& scene = editor.editor.scene();
  for (const LayerInfo& candidate : scene.info().layers) {
    for (const AssetInfo& asset : candidate.assets) {
      if (candidate.name == layer && asset.name == text) {
        return {.name = text};
      }
    }
  }
  if (!text.starts_with("builtin:") && !path_from(text.c_str(), "replacement").has_extension()) {
    return {.name = text};
  }
  Asset asset{.mesh = text};
  load_asset(asset, scene.recipe(), editor.folder, editor.load_options, warnings);
  return asset;
}

}  // namespace

strew_error* strew_editor_create(const strew_recipe* recipe, const strew_control* control,
                                 strew_editor** editor) {
  return guarded([&] {
    strew_editor*& result = cleared(editor, "editor");
    result = new strew_editor(handle(recipe, "recipe"), Caller(control));
  });
}

void strew_editor_free(strew_editor* editor) { free_handle(editor); }

strew_error* strew_editor_scene(const strew_editor* editor, strew_scene** scene) {
  return guarded([&] {
    strew_scene*& result = cleared(scene, "scene");
    const Turn turn(editor);
    result = new strew_scene(editor->scene());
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
    return target.edit(text_from(layer, "layer"), ids_from(ids, count), hand_edit_from(how));
  });
}

strew_error* strew_editor_remove(strew_editor* editor, const char* layer, const uint64_t* ids,
                                 size_t count, const strew_control* control,
                                 const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.remove(text_from(layer, "layer"), ids_from(ids, count));
  });
}

strew_error* strew_editor_add(strew_editor* editor, const char* layer, double x, double z,
                              const char* asset, const strew_hand_edit* how,
                              const strew_control* control, const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.add(text_from(layer, "layer"), {finite_number(x, "x"), finite_number(z, "z")},
                      text_or_empty(asset), hand_edit_from(how));
  });
}

strew_error* strew_editor_replace_asset(strew_editor* editor, const char* layer, const char* asset,
                                        const char* replacement, const strew_control* control,
                                        const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    const std::string name = text_from(layer, "layer");
    Warnings warnings;
    Changes made = target.replace_asset(
        name, text_from(asset, "asset"),
        replacement_from(*editor, name, text_from(replacement, "replacement"), warnings));
    made.warnings.insert(made.warnings.begin(), warnings.begin(), warnings.end());
    return made;
  });
}

strew_error* strew_editor_remove_asset(strew_editor* editor, const char* layer, const char* asset,
                                       const strew_control* control,
                                       const strew_changes** changes) {
  return run_edit(editor, control, changes, [&](Editor& target) {
    return target.remove_asset(text_from(layer, "layer"), text_from(asset, "asset"));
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
