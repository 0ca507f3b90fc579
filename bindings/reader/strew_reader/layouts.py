"""What a layout holds, in Strew's space, whichever format it came from."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .files import digest

VERSION = 1  # The latest of layouts and worlds that the reader knows.


@dataclass(frozen=True)
class Attribute:
    name: str
    components: int
    fallback: float  # Of each component, in the layers that do not set it.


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


@dataclass
class Cluster:
    """Each column is a flat view of the file, in key order."""

    asset: Asset
    origin: tuple[float, ...]
    count: int
    positions: memoryview  # Relative to `origin`.
    rotations: memoryview
    scales: memoryview
    ids: memoryview | None  # A lone GLB has them only with --ids.
    keys: memoryview | None  # No GLB has them.
    attributes: dict[str, memoryview]  # Those of its asset.

    def stamp(self) -> str:
        return digest(self.asset, self.origin, self.positions, self.rotations, self.scales,
                      self.ids, self.keys, *self.attributes.values())


@dataclass(frozen=True)
class Layout:
    assets: list[Asset]
    attributes: list[Attribute]
    clusters: list[Cluster]


def read_info(info: Any) -> tuple[list[list[Asset]], list[Attribute]]:
    """Gives each layer's assets, and the attributes."""
    attributes = [Attribute(str(one["name"]), int(one["components"]), float(one["fallback"]))
                  for one in info["attributes"]]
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
