"""A layout or a world, as cells of clusters."""
from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Callable

from .files import StrewError, damaged, digest, read_verified, reading
from .glb import Glb
from .layouts import VERSION, Asset, Attribute, Cluster, Layout, read_info
from .native import decode_native

_LAYOUT_CELL = 256  # Metres: the side of the cells into which a lone layout is cut.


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

    def without(self, layers: Collection[str]) -> Cell:
        gone = self.layers.intersection(layers)
        return self if not gone else replace(
            self, stamp=digest(self.stamp, sorted(gone)), layers=self.layers - gone,
            clusters=lambda: [one for one in self.clusters() if one.asset.layer not in gone])


@dataclass(frozen=True)
class Source:
    name: str
    assets: list[Asset]
    attributes: list[Attribute]
    cells: list[Cell]
    models_path: Path
    may_have_ground: bool = False  # With the models.

    def without(self, layers: Collection[str]) -> Source:
        return replace(self, assets=[one for one in self.assets if one.layer not in layers],
                       cells=[cell.without(layers) for cell in self.cells])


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
    """Opens a layout, a world's folder or its manifest. A world's cells are read on demand."""
    path = Path(os.path.abspath(path))
    if path.is_dir():
        path /= "manifest.json"
    with reading(path):
        return _open_world(path) if path.name == "manifest.json" else _open_layout(path)


def _decode(path: Path, data: bytes, verified: bool) -> Layout:
    if data.startswith(b"glTF"):
        return Glb(path, data).layout()
    if data.startswith(b"STREW"):
        return decode_native(path, data, verified)
    raise StrewError(path, "it is not a .strew layout or a .glb one",
                     "give such a file or a world's folder, and not a Git LFS pointer")


def _open_layout(path: Path) -> Source:
    data = path.read_bytes()
    layout = _decode(path, data, verified=False)
    places: dict[tuple[int, int], list[Cluster]] = {}
    for cluster in layout.clusters:
        x, _, z = cluster.origin
        places.setdefault((int(x // _LAYOUT_CELL), int(z // _LAYOUT_CELL)), []).append(cluster)
    cells = [Cell(f"cell_{x}_{z}", (x * _LAYOUT_CELL, z * _LAYOUT_CELL),
                  digest(layout.attributes, *(one.stamp() for one in own)),
                  frozenset(one.asset.layer for one in own), own.copy)
             for (x, z), own in sorted(places.items())]
    models = path if data.startswith(b"glTF") else path.with_suffix(".assets.glb")
    return Source(path.stem, layout.assets, layout.attributes, cells, models, models == path)


def _read_cell(path: Path, expected: str, assets: list[Asset]) -> list[Cluster]:
    with reading(path):
        clusters = _decode(path, read_verified(path, expected), verified=True).clusters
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
    if manifest["strew_world"] > VERSION:
        raise StrewError(path, "a later Strew wrote this world", "update the importer")
    if "unfinished" in manifest:
        raise StrewError(folder, "this world is unfinished", "wait for its build, or run it again")
    if "shard" in manifest:
        raise StrewError(folder, "this is one shard of a world", "join them with strew merge")
    if manifest["format"] not in ("glb", "strew"):
        raise StrewError(folder, f"its cells are .{manifest['format']} files",
                         "build it with --format glb or --format strew")
    layers, attributes = read_info(manifest["layout"])
    assets: list[Asset] = sum(layers, [])
    side = int(manifest["cell_size"])
    cells = []
    for cell in manifest["cells"]:
        file = cell["files"][0]
        if not re.fullmatch(r"cell_-?\d+_-?\d+\.(glb|strew)", file["name"]):
            raise damaged(path, f"no build names a cell {file['name']!r}")
        x, z = int(cell["x"]), int(cell["z"])
        read = partial(_read_cell, folder / file["name"], file["xxh64"], assets)
        cells.append(Cell(f"cell_{x}_{z}", (x * side, z * side), file["xxh64"],
                          frozenset(cell["layers"]), read))
    return Source(folder.name, assets, attributes, cells, folder / "assets.glb")
