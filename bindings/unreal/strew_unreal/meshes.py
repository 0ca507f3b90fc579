"""The static mesh of each asset: the project's own, or its stand-in, imported once."""
from __future__ import annotations

import math
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import unreal

if TYPE_CHECKING:
    import strew_reader as reader
else:
    from . import strew_reader as reader

# A sphere fills this many radii over its distance of a 16:9 screen that is 90 degrees wide.
_SCREEN_SIZE = 16 / 9
_NANITE_UV_SETS = 4


@dataclass(frozen=True)
class Look:
    mesh: Any
    materials: tuple[Any, ...]  # In the place of the mesh's; None keeps one.
    cull: tuple[int, ...]  # Centimetres; zeros for never.

    def stamp(self) -> str:
        return reader.digest(self.cull, [one.get_path_name() if one else None
                                         for one in (self.mesh, *self.materials)])


def plain(name: str) -> str:
    """As much of a name as any label, folder or package can hold."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)[:40] or "_"


def _library() -> Any:
    return unreal.get_editor_subsystem(unreal.EditorAssetSubsystem)


def _cull_of(asset: reader.Asset, fallback: tuple[int, int] = (0, 0)) -> tuple[int, ...]:
    if not asset.cull:
        return fallback
    # To Unreal, an end of 0 means never.
    start, end = (min(round(100 * metres), 2**31 - 1) for metres in asset.cull)
    return start, max(end, 1)


def own_look(asset: reader.Asset, warnings: list[str]) -> Look | None:
    path = asset.name_in("unreal")
    if not path:
        return None
    found = _library().load_asset(path) if _library().does_asset_exist(path) else None
    if isinstance(found, unreal.StaticMesh):
        return Look(found, (), _cull_of(asset))
    if isinstance(found, unreal.FoliageType_InstancedStaticMesh) \
            and found.get_editor_property("mesh"):
        cull = found.get_editor_property("cull_distance")
        return Look(found.get_editor_property("mesh"),
                    tuple(found.get_editor_property("override_materials")),
                    _cull_of(asset, (cull.min, cull.max)))
    warnings.append(f'"{reader.printable(path)}" is no static mesh or foliage type of this '
                    "project, so its stand-in shows")
    return None


def stand_in_look(asset: reader.Asset, models: reader.Models, content: str,
                  warnings: list[str]) -> Look:
    """Its folder is named by what it holds, so a mesh that is there is never overwritten."""
    levels, shape = models.levels(asset), models.collision_shape(asset)
    # Nanite ignores levels, and drops the UV sets that hold wind.
    without_nanite = len(levels) > 1 or levels[0].uv_sets > _NANITE_UV_SETS
    stamp = reader.digest([(one.stamp, one.distance) for one in levels],
                          shape.stamp if shape else asset.collision,
                          b"no Nanite" if without_nanite else b"")
    name = plain(asset.name)
    folder = f"{content.rstrip('/')}/{name}_{stamp}"
    path = f"{folder}/SM_{name}"
    if not _library().does_asset_exist(path):
        mesh, *coarser = [_import(model, f"{folder}/LOD{level}")
                          for level, model in enumerate(levels)]
        editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
        if without_nanite:
            _turn_nanite_off(editor, mesh)
        for level, source in enumerate(coarser, 1):
            if editor.set_lod_from_static_mesh(mesh, level, source, 0, True) != level:
                raise _refused(path, f"take level of detail {level}")
        if coarser and not hasattr(editor, "set_lod_screen_sizes"):  # As in Unreal 5.1.
            warnings.append(f"this Unreal lets no script set the LOD screen sizes of {path}, so "
                            "set them in the mesh editor")
        elif coarser:
            sizes = [_SCREEN_SIZE * levels[0].radius / one.distance for one in levels[1:]]
            editor.set_lod_screen_sizes(mesh, [max(1.0, 2 * sizes[0]), *sizes])
        shapes = editor.get_simple_collision_count(mesh) + editor.get_convex_collision_count(mesh)
        if capsules := models.capsules(asset):
            _set_capsules(mesh, capsules)
        elif shape:
            solid = _import(shape, f"{folder}/Shape")
            _turn_nanite_off(editor, solid)  # Or its simplified fallback would collide.
            mesh.set_editor_property("complex_collision_mesh", solid)
            mesh.get_editor_property("body_setup").set_editor_property(
                "collision_trace_flag", unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)
        elif asset.collision and shapes == 0:
            editor.add_simple_collisions(mesh, unreal.ScriptCollisionShapeType.NDOP26)
        # Last, so that only a finished mesh has the name.
        if not _library().rename_loaded_asset(mesh, path):
            raise _refused(path, "give the mesh this name")
        _library().save_directory(folder)
    return Look(_library().load_asset(path), (), _cull_of(asset))


def _turn_nanite_off(editor: Any, mesh: Any) -> None:
    """An import turns it on."""
    settings = editor.get_nanite_settings(mesh)
    settings.set_editor_property("enabled", False)
    editor.set_nanite_settings(mesh, settings, True)


def _set_capsules(mesh: Any, capsules: list[reader.Capsule]) -> None:
    """In the place of whatever shapes the import made."""
    elements = []
    for capsule in capsules:
        start, end = ((100 * x, 100 * z, 100 * y) for x, y, z in (capsule.start, capsule.end))
        axis = [b - a for a, b in zip(start, end)] if start != end else [0, 0, 1]
        elements.append(unreal.KSphylElem())
        elements[-1].set_editor_properties({
            "center": unreal.Vector(*((a + b) / 2 for a, b in zip(start, end))),
            "rotation": unreal.MathLibrary.make_rot_from_z(unreal.Vector(*axis)),
            "radius": 100 * capsule.radius, "length": math.dist(start, end)})
    geometry = unreal.KAggregateGeom()
    geometry.set_editor_property("sphyl_elems", elements)
    mesh.get_editor_property("body_setup").set_editor_properties({
        "agg_geom": geometry,
        "collision_trace_flag": unreal.CollisionTraceFlag.CTF_USE_SIMPLE_AS_COMPLEX})


def _refused(place: str, action: str) -> Exception:
    return reader.StrewError(place, f"Unreal did not {action}", "see the Output Log")


def _import(model: reader.Model, folder: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "model.glb"
        file.write_bytes(model.glb)
        task = unreal.AssetImportTask()
        task.set_editor_properties({"filename": str(file), "destination_path": folder,
                                    "automated": True, "replace_existing": True})
        unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
        made = task.get_objects()  # Waits for the import.
    for one in made:
        if isinstance(one, unreal.StaticMesh):
            return one
    raise _refused(folder, "import the glTF model")
