"""Makes the scene match the panel's recipe, by way of a world in Blender's temporary folder."""
from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import bpy

from .importer import import_layout, require_object_mode, set_ground, set_view
from .library import calling, reader, strew
from .settings import view_of

_MOST_GROUND_SAMPLES = 2049**2  # Eight million triangles.


def chosen_path(scene: Any) -> Path:
    written = scene.strew_settings.recipe
    if not written:
        raise reader.StrewError("Strew", "no recipe is chosen",
                                "pick one in the sidebar, or type the name of a new one")
    if written.startswith("//") and not bpy.data.filepath:
        raise reader.StrewError(written, "it is relative to a .blend file that is not saved yet",
                                "save that, or give the whole path")
    return Path(os.path.abspath(bpy.path.abspath(written)))


def is_recipe(path: Path) -> bool:
    return not (path.is_dir() or path.name == "manifest.json"
                or path.suffix.lower() in (".glb", ".strew"))


def sources_of(written: Any, scene: Any) -> list[Any]:
    """Those that are still in the scene."""
    present = set(scene.objects)
    return [one.object for one in written.sources if one.object in present]


def written_to(recipe: Path, kind: str, scene: Any) -> dict[str, Any]:
    return {one.name: one for one in scene.strew_settings.written
            if (one.recipe, one.kind) == (recipe.name, kind)}


def _shown_already(recipe: Path, kind: str, scene: Any) -> list[str]:
    return [name for name, one in written_to(recipe, kind, scene).items() if sources_of(one, scene)]


def _build(path: Path, scene: Any, said: list[str]) -> tuple[Path, bytes]:
    """Returns the world, and a GLB of the ground or nothing."""
    folder = Path(bpy.app.tempdir, "strew", reader.digest(str(path)))
    ground, manager = b"", bpy.context.window_manager
    with calling(said):
        known = strew.commands.inspect(path)
        loaded = strew.Scene(path)
        # The world is only a cache, so it has no edits to lose.
        strew.commands.build(loaded, folder, format="strew", drop_edits=True,
                             progress=lambda share: manager.progress_update(100 * share))
        if scene.strew_settings.ground and known["terrain_samples"] > _MOST_GROUND_SAMPLES:
            said.append("the ground is too large to show whole; write a part with strew scatter "
                        "--terrain --region, and import that with Ground Only")
        elif scene.strew_settings.ground:
            loaded.write_ground(folder / "ground.glb")
            own = _shown_already(path, "surface", scene)
            ground = reader.Models(folder / "ground.glb").ground(own)
            (folder / "ground.glb").unlink()
    said.extend(f'the layer "{layer["name"]}" is placed at run time, so it is not shown; import '
                "the output of strew scatter to see it"
                for layer in known["recipe"]["layers"] if layer.get("runtime"))
    return folder, ground


def rebuild() -> reader.Summary:
    """Brings the current scene up to date with its `strew_settings`, in the cells that changed.

    Surfaces and layers that the scene's own objects make are not drawn a second time.
    """
    scene = bpy.context.scene
    settings, path = scene.strew_settings, chosen_path(scene)
    require_object_mode(path)
    said: list[str] = []
    if is_recipe(path):
        name, (source, ground) = path.stem, _build(path, scene, said)
    else:
        name, source = reader.open_source(path).name, path
    summary = import_layout(source, name, settings.camera, viewport_limit=settings.viewport_limit,
                            leave_out=_shown_already(path, "layer", scene))
    if is_recipe(path):
        set_ground(scene, name, ground)
    summary.warnings[:0] = said
    settings.built = name
    settings.shown, settings.total = set_view(scene, name, view_of(settings))
    return summary
