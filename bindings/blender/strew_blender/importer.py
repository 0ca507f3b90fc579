"""Makes the scene match a layout: an object of points for each asset of each cell.

The scene's property "strew" points at all that an import made. Only that is ever changed, so the
artist can rename it, and a copy of it is the artist's own.
"""
from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy

from .library import reader
from .materials import share_materials, stamp_materials
from .nodes import fill_group, new_group
from .points import make_points
from .twins import part_twins

StrewError = reader.StrewError
_NEVER = 1e30  # Metres.
_PIECE = "strew_piece"


@dataclass(frozen=True)
class View:
    """How an import is drawn. It can change without another import."""

    camera: Any = None
    sway: float = 0
    viewport_limit: int = 0  # Instances, or 0 for no limit.


def require_object_mode(place: object) -> None:
    if bpy.context.mode != "OBJECT":
        raise StrewError(place, "Blender is not in Object Mode", "switch to it")


def import_layout(path: str | os.PathLike[str], name: str = "", camera: Any = None,
                  sway: float = 0, ground_only: bool = False, viewport_limit: int = 0,
                  leave_out: Collection[str] = ()) -> reader.Summary:
    """Imports a layout or a world into the current scene, or updates the import of that name.

    With a `camera`, which may be any object, cull distances and levels of detail apply from it.
    Plants with wind rock by `sway` degrees. The viewport is thinned to about `viewport_limit`
    instances, unless that is 0. The layers that `leave_out` names are not imported.
    A .glb written with --terrain brings its ground, and with `ground_only` nothing else.
    All is read before anything changes, so a StrewError for a damaged file leaves the scene alone.
    """
    source = reader.open_source(path).without(leave_out)
    name = name or source.name
    scene = bpy.context.scene
    require_object_mode(path)
    record = _record_of(scene, name)
    earlier = record.get("cells", {})
    present = set(scene.objects)
    models = reader.Models(source.models_path, "this Blender",
                           ["EXT_texture_webp"] if bpy.app.version >= (4, 0, 0) else [])
    ground = models.ground() if source.may_have_ground else b""
    if ground_only:
        if not ground:
            raise StrewError(path, "it holds no ground",
                             "write a .glb with strew scatter --terrain")
        _Import(scene, name, present).set_ground(ground)
        return reader.Summary()

    def is_current(cell: reader.Cell) -> bool:
        entry = earlier.get(cell.name)
        return bool(entry and entry["stamp"] == cell.stamp
                    and present.issuperset(entry["objects"].values()))

    changed = {cell: cell.read() for cell in source.cells if not is_current(cell)}
    gone = set(earlier.keys()) - {cell.name for cell in source.cells}
    summary = reader.Summary(len(changed), len(source.cells) - len(changed), len(gone))
    ours = set(record.get("collections", {}).values())
    looks = {asset: _own_prototype(asset, ours, summary) or models.levels(asset)
             for asset in source.assets}

    placed = _Import(scene, name, present)
    placed.set_assets(looks)
    if ground:
        placed.set_ground(ground)
    for cell, content in changed.items():
        placed.set_cell(cell, content)
        summary.instances += sum(one.count for clusters in content.values() for one in clusters)
    for cell_name in gone:
        placed.remove_cell(cell_name)
    set_view(scene, name, View(camera, sway, viewport_limit))
    return summary


def set_ground(scene: Any, name: str, glb: bytes) -> None:
    """No bytes take an import's ground away."""
    _Import(scene, name, set(scene.objects)).set_ground(glb)


def set_view(scene: Any, name: str, view: View) -> tuple[int, int]:
    """Returns about how many instances the limit lets the viewport show, and how many there are."""
    record = _record_of(scene, name)
    groups = {key: group for key, group in record.get("groups", {}).items() if group}
    counts = dict.fromkeys(groups, 0)
    for cell in record.get("cells", {}).values():
        for key, points in cell["objects"].items():
            if points and key in counts:
                counts[key] += len(points.data.vertices)
    total = sum(counts.values())
    # Each asset gets an even share of what the rarer ones leave, so trees outlast grass.
    shown = left = min(view.viewport_limit or total, total)
    for done, key in enumerate(sorted(counts, key=counts.__getitem__)):
        kept = min(counts[key], left // (len(counts) - done))
        left -= kept
        look = groups[key]["strew"]
        levels = [(start, look["models"][str(level)]) for level, start in enumerate(look["starts"])]
        fill_group(groups[key], [level for level in levels if level[1]], look["end"], view.camera,
                   view.sway if look["has_wind"] else 0, kept / counts[key] if counts[key] else 1,
                   bool(look.get("ends_in_cards") and levels[-1][1]))
    return shown, total


def made_by_imports(scene: Any) -> set[Any]:
    return {one for record in scene.get("strew", {}).values()
            for entry in (record.get("ground", {}), *record.get("cells", {}).values())
            for one in entry.get("objects", {}).values()}


def _record_of(scene: Any, name: str) -> Any:
    return scene.get("strew", {}).get(reader.digest(name), {})


def _own_prototype(asset: reader.Asset, ours: set[Any], summary: reader.Summary) -> Any:
    name = reader.printable(asset.name_in("blender"))
    found = bpy.data.collections.get(name)
    if found is None or found in ours:  # A layer's collection may have the name.
        found = bpy.data.objects.get(name)
    if name and not found:
        summary.warnings.append(f'no collection or object is named "{name}", so its stand-in shows')
    return found


def _table(owner: Any, key: str) -> Any:
    if key not in owner:
        owner[key] = {}
    return owner[key]


def _key(asset: reader.Asset) -> str:
    """Blender cuts names at 63 bytes."""
    return reader.digest(asset.layer, asset.name)


def mend_numpy() -> None:
    if "bool" not in vars(numpy):  # Blender 3.4's glTF add-on needs it; NumPy 1.24 dropped it.
        setattr(numpy, "bool", bool)


def _import_gltf(document: Any, buffer: bytes | bytearray, materials: Any) -> list[Any]:
    """Objects that are in no scene."""
    mend_numpy()
    stamp_materials(document, buffer)
    layer = bpy.context.view_layer
    before = set(bpy.data.objects)
    selected, active = list(layer.objects.selected), layer.objects.active
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "model.glb"
        file.write_bytes(reader.join_glb(document, buffer))
        bpy.ops.import_scene.gltf(filepath=str(file))
    made = [one for one in bpy.data.objects if one not in before]
    for one in made:
        one.select_set(False)
        for collection in one.users_collection:
            collection.objects.unlink(one)
    for chosen in selected:
        chosen.select_set(True)
    layer.objects.active = active
    share_materials(made, materials)
    return made


def _import_model(model: reader.Model, name: str, materials: Any) -> Any:
    document, buffer = reader.split_glb(model.glb)
    made, = _import_gltf(document, part_twins(document, buffer), materials)
    made.name = made.data.name = reader.printable(name)
    return made


def _import_ground(glb: bytes, materials: Any) -> dict[str, Any]:
    """Its pieces, by keys that outlast a change of their shape."""
    document, buffer = reader.split_glb(glb)
    seen: Counter[str] = Counter()
    for node in document["nodes"]:
        surface = node["extras"].get("surface", "")
        seen[surface] += 1
        node["extras"][_PIECE] = reader.digest(surface, seen[surface])
    return {one[_PIECE]: one for one in _import_gltf(document, buffer, materials)}


def _drop_if_unused(mesh: Any) -> None:
    if mesh.users == 0:
        bpy.data.meshes.remove(mesh)


def _replace_mesh(owner: Any, mesh: Any) -> None:
    """The object stays, with the artist's modifiers and children."""
    old, owner.data = owner.data, mesh
    _drop_if_unused(old)


def _remove(points: Any) -> None:
    if points is None:
        return
    for child in points.children:
        pose = child.matrix_world.copy()
        child.parent = None
        child.matrix_world = pose
    mesh = points.data
    bpy.data.objects.remove(points)
    _drop_if_unused(mesh)


class _Import:
    def __init__(self, scene: Any, name: str, present: set[Any]) -> None:
        self._scene, self._name, self._present = scene, name, present
        self._record = _table(_table(scene, "strew"), reader.digest(name))
        self._materials = _table(self._record, "materials")

    def set_assets(self, looks: dict[reader.Asset, Any]) -> None:
        """A look is a list of models, or an object or a collection of the artist's."""
        groups, models = _table(self._record, "groups"), _table(self._record, "models")
        used = set()
        for asset, look in looks.items():
            levels = [(0.0, look)]
            if isinstance(look, list):
                for level, model in enumerate(look):
                    used.add(model.stamp)
                    if not models.get(model.stamp):
                        name = f"{asset.name}_LOD{level} (Strew)"
                        models[model.stamp] = _import_model(model, name, self._materials)
                levels = [(model.distance, models[model.stamp]) for model in look]
            if not groups.get(_key(asset)):
                groups[_key(asset)] = new_group(reader.printable(f"{asset.layer}/{asset.name}"))
            groups[_key(asset)]["strew"] = {
                "starts": [start for start, _ in levels],
                "models": {str(level): model for level, (_, model) in enumerate(levels)},
                "ends_in_cards": isinstance(look, list) and look[-1].is_cards,
                "end": asset.cull[1] if asset.cull else _NEVER,
                "has_wind": any(one.name == "phase" for one in asset.attributes)}
        # Blender does not save what nothing uses.
        for table, wanted in (models, used), (groups, set(map(_key, looks))):
            for key in set(table.keys()) - wanted:
                del table[key]
        self._forget_unused_materials()

    def set_ground(self, glb: bytes) -> None:
        entry, stamp = _table(self._record, "ground"), reader.digest(glb)
        objects = _table(entry, "objects")
        if entry.get("stamp") == stamp and self._present.issuperset(objects.values()):
            return
        pieces = _import_ground(glb, self._materials) if glb else {}
        for key in set(objects.keys()) - set(pieces):
            _remove(objects[key])
            del objects[key]
        for key, piece in pieces.items():
            if objects.get(key) in self._present:
                self._reshape(objects[key], piece)
            else:
                self._collection("ground", "ground", self._root()).objects.link(piece)
                objects[key] = piece
        entry["stamp"] = stamp
        self._forget_unused_materials()

    def _reshape(self, piece: Any, like: Any) -> None:
        """Materials that the artist has assigned stay."""
        ours = set(self._materials.values())
        for slot, material in enumerate(piece.data.materials[:len(like.data.materials)]):
            if material not in ours:
                like.data.materials[slot] = material
        piece.matrix_basis = like.matrix_basis
        _replace_mesh(piece, like.data)
        bpy.data.objects.remove(like)

    def _forget_unused_materials(self) -> None:
        owners = [*self._record.get("models", {}).values(),
                  *self._record.get("ground", {}).get("objects", {}).values()]
        used = {material for one in owners if one for material in one.data.materials}
        for stamp in [key for key, one in self._materials.items() if one not in used]:
            del self._materials[stamp]

    def set_cell(self, cell: reader.Cell,
                 content: dict[reader.Asset, list[reader.Cluster]]) -> None:
        entry = _table(_table(self._record, "cells"), cell.name)
        entry["stamp"] = ""
        objects = _table(entry, "objects")
        for key in set(objects.keys()) - set(map(_key, content)):
            _remove(objects[key])
            del objects[key]
        for asset, clusters in content.items():
            name = reader.printable(f"{cell.name} {asset.name}")
            mesh = make_points(name, clusters, cell.corner)
            points = objects.get(_key(asset))
            if points in self._present:
                _replace_mesh(points, mesh)
                mesh.name = name
            else:
                points = objects[_key(asset)] = bpy.data.objects.new(name, mesh)
                points.modifiers.new("Strew", "NODES").node_group = \
                    self._record["groups"][_key(asset)]
                self._layer(asset.layer).objects.link(points)
            points.location = (cell.corner[0], -cell.corner[1], 0)
            points.visible_shadow = asset.shadows
            points["strew_collision"] = asset.collision
        entry["stamp"] = cell.stamp

    def remove_cell(self, name: str) -> None:
        for points in list(self._record["cells"][name]["objects"].values()):
            _remove(points)
        del self._record["cells"][name]

    def _root(self) -> Any:
        return self._collection("root", self._name, self._scene.collection)

    def _layer(self, name: str) -> Any:
        return self._collection(reader.digest(name), name, self._root())

    def _collection(self, key: str, name: str, parent: Any) -> Any:
        collections = _table(self._record, "collections")
        if collections.get(key) not in self._scene.collection.children_recursive:
            collections[key] = bpy.data.collections.new(reader.printable(name))
            parent.children.link(collections[key])
        return collections[key]
