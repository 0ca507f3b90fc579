"""A layout or a world, as cells of clusters in Strew's space. docs/formats.md has the bytes."""
from __future__ import annotations

import json
import os
import re
import struct
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Callable

from .files import StrewError, damaged, digest, reading, xxh64

_VERSION = 1
_HEADER = struct.Struct("<8sII6Q")
_CLUSTER = struct.Struct("<2Q2I3d24x")
_LAYOUT_CELL = 256  # Metres: the side of the cells into which a lone layout is cut.


@dataclass(frozen=True)
class Attribute:
    name: str
    components: int


@dataclass(frozen=True)
class Asset:
    layer: str
    name: str
    cull: tuple[float, ...]  # Fade from and gone at, in metres; empty for never.
    lods: tuple[float, ...]  # Where each coarser mesh takes over.
    engine: tuple[tuple[str, str], ...]
    collision: bool
    shadows: bool
    attributes: tuple[Attribute, ...]  # Those that its layer sets.

    def name_in(self, engine: str) -> str:
        return dict(self.engine).get(engine, "")


class Cluster:
    """Each column is a flat view of the file. Positions are relative to `origin`."""

    def __init__(self, asset: Asset, origin: tuple[float, ...], count: int, block: memoryview,
                 attributes: list[Attribute]) -> None:
        self.asset, self.origin, self.count, self.block = asset, origin, count, block
        self.rotations = block[:16 * count].cast("f")
        self.ids = block[16 * count:24 * count].cast("Q")
        self.positions = block[24 * count:36 * count].cast("f")
        self.scales = block[36 * count:48 * count].cast("f")
        self.keys = block[48 * count:52 * count].cast("f")
        self.attributes = {}
        at = 52 * count
        for attribute in attributes:
            size = 4 * count * attribute.components
            self.attributes[attribute.name] = block[at:at + size].cast("f")
            at += size


@dataclass(frozen=True)
class Cell:
    name: str  # cell_X_Z
    corner: tuple[float, float]  # Its least x and z.
    stamp: str  # Changes when its instances do.
    layers: frozenset[str]
    clusters: Callable[[], list[Cluster]]

    def read(self) -> dict[Asset, list[Cluster]]:
        by_asset: dict[Asset, list[Cluster]] = {}
        for cluster in self.clusters():
            by_asset.setdefault(cluster.asset, []).append(cluster)
        return by_asset


@dataclass(frozen=True)
class Source:
    name: str
    assets: list[Asset]
    attributes: list[Attribute]
    cells: list[Cell]
    models_path: Path


@dataclass
class Summary:
    """What an import did."""

    written: int = 0  # Cells, as are the next two.
    kept: int = 0
    removed: int = 0
    instances: int = 0  # In the cells that were written.
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (f"{self.instances:,} instances written in {self.written} cells; "
                f"{self.kept} cells unchanged, {self.removed} removed")


def open_source(path: str | os.PathLike[str]) -> Source:
    """Opens a .strew file, a world's folder or its manifest. A world's cells are read on demand."""
    path = Path(os.path.abspath(path))
    if path.is_dir():
        path /= "manifest.json"
    with reading(path):
        return _open_world(path) if path.name == "manifest.json" else _open_layout(path)


def _read_info(info: Any) -> tuple[list[list[Asset]], list[Attribute]]:
    attributes = [Attribute(str(one["name"]), int(one["components"])) for one in info["attributes"]]
    if not all(1 <= one.components <= 4 for one in attributes):
        raise ValueError("an attribute has 1 to 4 components")
    layers = [[Asset(str(layer["name"]), str(asset["name"]),
                     tuple(map(float, asset.get("cull", ()))),
                     tuple(float(lod["distance"]) for lod in asset.get("lods", ())),
                     tuple((key, str(name)) for key, name in asset.get("engine", {}).items()),
                     bool(asset.get("collision", False)), bool(asset.get("shadows", True)),
                     tuple(attributes[index] for index in layer["attributes"]))
               for asset in layer["assets"]] for layer in info["layers"]]
    return layers, attributes


def _decode(path: Path, data: bytes,
            verified: bool) -> tuple[list[Asset], list[Attribute], list[Cluster]]:
    if not data.startswith(b"STREW"):
        raise StrewError(path, "it is not a .strew layout",
                         "give a .strew file or a world's folder, and not a Git LFS pointer")
    if len(data) < _HEADER.size:
        raise damaged(path, "it ends inside its header")
    magic, version, _, size, info_size, table, count, _, checksum = _HEADER.unpack_from(data)
    if magic != b"STREW\r\n\x1a":
        raise damaged(path, "its line ends have been converted")
    if version > _VERSION:
        raise StrewError(path, f"this is a version {version} layout, and the importer reads up to "
                         f"version {_VERSION}", "update the importer")
    if size != len(data):
        raise damaged(path, f"it has {len(data)} bytes and should have {size}")
    if not verified and xxh64(data[_HEADER.size:] + data[:_HEADER.size - 8]) != checksum:
        raise damaged(path, "its checksum does not match")
    if table + count * _CLUSTER.size != size:
        raise damaged(path, "its header does not fit its size")
    layers, attributes = _read_info(json.loads(data[_HEADER.size:_HEADER.size + info_size]))
    stride = 52 + 4 * sum(one.components for one in attributes)
    clusters = []
    for offset, length, layer, asset, *origin in _CLUSTER.iter_unpack(data[table:]):
        if length == 0 or offset + length * stride > table:
            raise damaged(path, "a cluster is out of place")
        block = memoryview(data)[offset:offset + length * stride]
        clusters.append(Cluster(layers[layer][asset], tuple(origin), length, block, attributes))
    return sum(layers, []), attributes, clusters


def _open_layout(path: Path) -> Source:
    assets, attributes, clusters = _decode(path, path.read_bytes(), verified=False)
    places: dict[tuple[int, int], list[Cluster]] = {}
    for cluster in clusters:
        x, _, z = cluster.origin
        places.setdefault((int(x // _LAYOUT_CELL), int(z // _LAYOUT_CELL)), []).append(cluster)
    cells = [Cell(f"cell_{x}_{z}", (x * _LAYOUT_CELL, z * _LAYOUT_CELL),
                  digest(attributes, *(digest(one.asset, one.origin, one.block) for one in own)),
                  frozenset(one.asset.layer for one in own), own.copy)
             for (x, z), own in sorted(places.items())]
    return Source(path.stem, assets, attributes, cells, path.with_suffix(".assets.glb"))


def _read_cell(path: Path, expected: int, assets: list[Asset]) -> list[Cluster]:
    with reading(path):
        data = path.read_bytes()
        if xxh64(data) != expected:
            raise damaged(path, "it is not the file that the manifest lists")
        clusters = _decode(path, data, verified=True)[2]
        named = {(asset.layer, asset.name): asset for asset in assets}
        for cluster in clusters:
            cluster.asset = named[cluster.asset.layer, cluster.asset.name]
        return clusters


def _open_world(path: Path) -> Source:
    folder = path.parent
    manifest = json.loads(path.read_bytes())
    if "strew_world" not in manifest:
        raise StrewError(path, "it is not the manifest of a world",
                         "give a folder that strew build wrote")
    if manifest["strew_world"] > _VERSION:
        raise StrewError(path, "a later Strew wrote this world", "update the importer")
    if "unfinished" in manifest:
        raise StrewError(folder, "this world is unfinished", "wait for its build, or run it again")
    if "shard" in manifest:
        raise StrewError(folder, "this is one shard of a world", "join them with strew merge")
    if manifest["format"] != "strew":
        raise StrewError(folder, f"its cells are .{manifest['format']} files",
                         "build it with --format strew")
    layers, attributes = _read_info(manifest["layout"])
    assets: list[Asset] = sum(layers, [])
    side = int(manifest["cell_size"])
    cells = []
    for cell in manifest["cells"]:
        file = cell["files"][0]
        if not re.fullmatch(r"cell_-?\d+_-?\d+\.strew", file["name"]):
            raise damaged(path, f"no build names a cell {file['name']!r}")
        x, z = int(cell["x"]), int(cell["z"])
        read = partial(_read_cell, folder / file["name"], int(file["xxh64"], 16), assets)
        cells.append(Cell(f"cell_{x}_{z}", (x * side, z * side), file["xxh64"],
                          frozenset(cell["layers"]), read))
    return Source(folder.name, assets, attributes, cells, folder / "assets.glb")
