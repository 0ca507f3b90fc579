"""Cuts the file that has a layout's models into a GLB for each mesh.

No node of that file draws a coarser level, so a host would skip those, and a host renames meshes as
it likes. A file with one mesh in it needs no name to be found by.
"""
from __future__ import annotations

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .files import StrewError, digest, reading
from .glb import Glb, join_glb
from .layouts import Asset

_TABLE_OF = {"indices": "accessors", "material": "materials", "bufferView": "bufferViews",
             "index": "textures", "source": "images", "sampler": "samplers"}


@dataclass(frozen=True)
class Model:
    glb: bytes
    stamp: str
    distance: float  # From which it is drawn, in metres.
    radius: float  # Half the diagonal of its box.
    uv_sets: int
    is_cards: bool  # Crossed pictures of the whole model.


@dataclass(frozen=True)
class Capsule:
    """It passes the ends of its axis by its radius."""

    start: tuple[float, ...]
    end: tuple[float, ...]
    radius: float


class _Excerpt:
    """Copies items of a glTF file, with all that they refer to."""

    def __init__(self, file: Glb) -> None:
        self._file = file
        self._copied: dict[tuple[str, int], int] = {}
        self.tables: dict[str, list[Any]] = {}
        self.buffer = bytearray()

    def copy(self, table: str, index: int) -> int:
        if (table, index) not in self._copied:
            item = self._relink(self._file.document[table][index])
            if table == "bufferViews":
                item.update(self._append(self._file.view(index)))
            elif table == "images" and "uri" in item:
                uri = item.pop("uri")
                item.setdefault("mimeType", "image/" + uri.rpartition(".")[2])
                item["bufferView"] = self._add("bufferViews", self._append(self._file.shared(uri)))
            self._copied[table, index] = self._add(table, item)
        return self._copied[table, index]

    def glb(self, nodes: list[dict[str, Any]]) -> bytes:
        """What was copied, with `nodes` as its scene."""
        tables = dict(self.tables)
        used = json.dumps(tables)
        for key in "extensionsUsed", "extensionsRequired":
            if names := [name for name in self._file.document.get(key, ()) if f'"{name}"' in used]:
                tables[key] = names
        return join_glb({"asset": {"version": "2.0"}, "scene": 0,
                         "scenes": [{"nodes": list(range(len(nodes)))}], "nodes": nodes,
                         "buffers": [], **tables}, self.buffer)

    def _add(self, table: str, item: Any) -> int:
        self.tables.setdefault(table, []).append(item)
        return len(self.tables[table]) - 1

    def _append(self, data: memoryview) -> dict[str, int]:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data
        self.buffer += bytes(-len(self.buffer) % 4)
        return view

    def _relink(self, value: Any, key: str = "") -> Any:
        if key == "extras":
            return value
        if key == "attributes":
            return {name: self.copy("accessors", index) for name, index in value.items()}
        if isinstance(value, dict):
            return {name: self._relink(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [self._relink(item) for item in value]
        return self.copy(_TABLE_OF[key], value) if key in _TABLE_OF else value


class Models:
    """The file is opened when a model is first asked for, since `engine` names may cover all."""

    def __init__(self, path: Path, host: str = "", reads: Collection[str] = ()) -> None:
        """With a `host`, a texture that needs an extension other than `reads` is refused."""
        self._path = path
        self._host = host
        self._reads = reads

    def levels(self, asset: Asset) -> list[Model]:
        """The finest first."""
        with reading(self._path):
            ours = self._file.ours
            place = self._place_of(asset)
            return [self._model(ours["meshes"][place[0]][place[1]], 0)] + [
                self._model(mesh, asset.lods[level])
                for row, column, level, mesh in ours.get("lod_meshes", ())
                if (row, column) == place and level < len(asset.lods)]

    def collision_shape(self, asset: Asset) -> Model | None:
        """A solid asset's, as triangles. A layout of release 1.0 may have none."""
        with reading(self._path):
            place = self._place_of(asset)
            return next((self._model(mesh, 0)
                         for row, column, mesh in self._file.ours.get("collision_meshes", ())
                         if (row, column) == place), None)

    def capsules(self, asset: Asset) -> list[Capsule]:
        """The same shape, if it is made of capsules alone."""
        with reading(self._path):
            row, column = self._place_of(asset)
            pieces = self._file.ours["layout"]["layers"][row]["assets"][column].get("colliders", ())
            if any(piece["shape"] != "capsule" for piece in pieces):
                return []
            return [Capsule(tuple(map(float, piece["from"])), tuple(map(float, piece["to"])),
                            float(piece["radius"])) for piece in pieces]

    def ground(self, leave_out: Collection[str] = ()) -> bytes:
        """A GLB of the terrain and the other surfaces that --terrain wrote, or nothing."""
        with reading(self._path):
            excerpt = _Excerpt(self._file)
            nodes = [{**node, "mesh": excerpt.copy("meshes", node["mesh"])}
                     for node in self._file.document.get("nodes", ())
                     if node.get("extras", {}).get("terrain")
                     and node["extras"].get("surface") not in leave_out]
            return excerpt.glb(nodes) if nodes else b""

    def _place_of(self, asset: Asset) -> tuple[int, int]:
        ours = self._file.ours
        places = {(layer["name"], one["name"]): (row, column)
                  for row, layer in enumerate(ours["layout"]["layers"])
                  for column, one in enumerate(layer["assets"])}
        place = places.get((asset.layer, asset.name))
        if place is None or ours["meshes"][place[0]][place[1]] is None:
            raise self._lacks(f'it has no model for "{asset.name}" of "{asset.layer}"')
        return place

    def _lacks(self, problem: str) -> StrewError:
        return StrewError(self._path, problem, "build the world again"
                          if self._path.name == "assets.glb" else "run strew scatter with --assets")

    @cached_property
    def _file(self) -> Glb:
        if not self._path.exists():
            raise self._lacks("the file of models is missing")
        return Glb(self._path, self._path.read_bytes())

    def _check_textures(self, tables: dict[str, list[Any]]) -> None:
        for texture in tables.get("textures", ()) if self._host else ():
            sources = {name: one["source"] for name, one in texture.get("extensions", {}).items()
                       if "source" in one}
            if sources and "source" not in texture and not sources.keys() & set(self._reads):
                image = tables["images"][min(sources.values())]
                raise StrewError(
                    self._path,
                    f'the texture "{image.get("name", "")}" of "{tables["meshes"][0].get("name")}" '
                    f'is {image.get("mimeType")}, which {self._host} cannot read',
                    "export that model with PNG or JPEG textures, or name the project's own "
                    'asset under "engine"')

    def _model(self, mesh: int, distance: float) -> Model:
        excerpt = _Excerpt(self._file)
        excerpt.copy("meshes", mesh)
        tables = excerpt.tables
        self._check_textures(tables)
        tables["meshes"][0]["name"] = "model"
        glb = excerpt.glb([{"name": "model", "mesh": 0}])
        boxes = [tables["accessors"][primitive["attributes"]["POSITION"]]
                 for primitive in tables["meshes"][0]["primitives"]]
        diagonal = math.dist([min(box["min"][axis] for box in boxes) for axis in range(3)],
                             [max(box["max"][axis] for box in boxes) for axis in range(3)])
        uv_sets = {name for primitive in tables["meshes"][0]["primitives"]
                   for name in primitive["attributes"] if name.startswith("TEXCOORD_")}
        is_cards = [one.get("name") for one in tables.get("materials", ())] == ["impostor"]
        return Model(glb, digest(glb), distance, diagonal / 2, len(uv_sets), is_cards)
