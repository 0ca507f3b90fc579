"""Writes the scene's objects as a glTF file beside the recipe, and names that in the recipe."""
from __future__ import annotations

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any, Iterable

import bpy

from .importer import made_by_imports, mend_numpy, require_object_mode
from .library import calling, reader, strew
from .recipes import chosen_path, is_recipe, written_to

_FIRST_LAYER = {"name": "trees", "assets": ["builtin:pine"], "spacing": 5, "slope": [0, 35]}


def write_surface(name: str, objects: Iterable[Any], replace: bool = False) -> Path:
    """Makes the objects, as they stand, a surface of the panel's recipe. Returns its file.

    A recipe that does not exist is started. With `replace`, a file that this scene did not write
    is overwritten.
    """
    return _write("surface", name, objects, replace)


def write_layer(name: str, objects: Iterable[Any], replace: bool = False) -> Path:
    """The same for a layer, with an instance for each object and an asset for each mesh."""
    return _write("layer", name, objects, replace)


def drawn(objects: Iterable[Any]) -> list[Any]:
    """Those that have faces, and are the artist's."""
    ours = made_by_imports(bpy.context.scene)
    return [one for one in objects if one not in ours and (
        one.type in ("MESH", "CURVE", "SURFACE", "FONT") or one.instance_collection)]


def _export(objects: list[Any], path: Path) -> None:
    """From a collection of their own, so that neither selection nor hiding matters."""
    mend_numpy()
    layer = bpy.context.view_layer
    active = layer.active_layer_collection
    collection = bpy.data.collections.new("Strew export")
    try:
        bpy.context.scene.collection.children.link(collection)
        for one in objects:
            collection.objects.link(one)
        layer.active_layer_collection = layer.layer_collection.children[collection.name]
        # Painted colours are masks, so they count though no material reads them.
        colours = {"export_vertex_color": "ACTIVE"} if bpy.app.version >= (4, 2, 0) else {}
        bpy.ops.export_scene.gltf(
            filepath=str(path), export_format="GLB", use_active_collection=True,
            use_active_scene=True, use_selection=False, export_apply=True, export_yup=True,
            export_extras=True, export_animations=False, export_skins=False, export_morph=False,
            export_current_frame=True, **colours)
    finally:
        layer.active_layer_collection = active
        bpy.data.collections.remove(collection)


def _name_in_recipe(recipe: Path, kind: str, name: str, file: Path) -> None:
    """An entry that is there already keeps whatever the user has added to it."""
    if not recipe.exists():
        start = {"surfaces": {name: {"mesh": file.name}}, "layers": [_FIRST_LAYER]}
        recipe.write_text(json.dumps(start, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return
    with calling([]):  # The next rebuild gives the same warnings.
        strew.commands.attach(recipe, file, kind, name=name, keep_heights=True)


def _write(kind: str, name: str, objects: Iterable[Any], replace: bool) -> Path:
    scene = bpy.context.scene
    recipe, objects = chosen_path(scene), drawn(objects)
    require_object_mode(recipe)
    if not objects:
        raise reader.StrewError(f"the {kind}", "none of its objects is a mesh of your own",
                                "select some")
    if not re.fullmatch(r"\w[\w -]{0,62}", name):
        raise reader.StrewError(f'the {kind} "{name}"', "its name cannot be that of a file",
                                "use up to 63 letters, digits, spaces, - and _")
    if not is_recipe(recipe):
        raise reader.StrewError(recipe, "it is a layout or a world", "choose its recipe")
    if kind == "layer" and not recipe.exists():
        raise reader.StrewError(recipe, "there is no such recipe",
                                "choose one, or start it by writing the ground as a surface")
    record = written_to(recipe, kind, scene).get(name)
    path = recipe.with_name(f"{name}.{kind}.glb")
    if path.exists() and record is None and not replace:
        raise reader.StrewError(path, "it exists, and this scene did not write it",
                                "choose another name, or tick Replace")
    try:
        with tempfile.TemporaryDirectory(dir=recipe.parent, prefix=".strew") as folder:
            draft, earlier = Path(folder, "new.glb"), Path(folder, "earlier.glb")
            _export(objects, draft)
            if path.exists():
                os.replace(path, earlier)
            try:
                os.replace(draft, path)
                _name_in_recipe(recipe, kind, name, path)
            except BaseException:
                path.unlink(missing_ok=True)
                if earlier.exists():
                    os.replace(earlier, path)
                raise
    except OSError as error:
        raise reader.StrewError(path, f"it cannot be written ({error.strerror})",
                                "check that you can write to its folder") from error
    record = record or scene.strew_settings.written.add()
    record.recipe, record.kind, record.name = recipe.name, kind, name
    record.sources.clear()
    for one in objects:
        record.sources.add().object = one
    return path
