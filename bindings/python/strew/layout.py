"""Scattered instances."""
from __future__ import annotations

import bisect
import ctypes
import json
import math
import operator
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _arguments as given
from . import _native
from ._arguments import PathLike, Space
from ._calls import CONTROL, Handle, Owner, Progress, call, run

Vector = tuple[float, float, float]
# The fields of _native.Cluster, which ctypes is slow to read one by one.
_CLUSTER = struct.Struct("3N2I3P11d")


@dataclass(frozen=True)
class Cluster:
    """Nearby instances of one asset, in key order: any prefix is an evenly thinned cluster."""
    layer: str
    asset: str
    mesh: str
    first: int
    count: int
    origin: Vector
    min: Vector  # Around the whole meshes, relative to `origin`.
    max: Vector
    cull: tuple[float, float] | None  # Fade from, gone at.

    @property
    def rows(self) -> slice:
        """Cuts its instances out of any of the layout's arrays."""
        return slice(self.first, self.first + self.count)


class Instance(NamedTuple):
    layer: str
    asset: str
    id: int
    position: Vector
    rotation: tuple[float, float, float, float]
    scale: Vector


def _view(array: _native.Array, owner: Handle) -> memoryview:
    letter: Any = given.FORMATS[array.type]
    rows = max(array.count, 1)  # A memoryview cannot be cast to a shape with a 0 in it.
    block = ctypes.c_ubyte * (rows * array.components * struct.calcsize(letter))
    memory: Any = block.from_address(array.data) if array.count else block()
    memory.owner = owner
    shape = [rows] if array.components == 1 else [rows, array.components]
    return memoryview(memory).cast("B").cast(letter, shape)[:array.count].toreadonly()


def _row(view: Any, index: int) -> Any:
    return tuple(view[index:index + 1].tolist()[0])


class Layout(Owner):
    """Instances, as arrays with a row for each. Scatter or read to get one.

    Each array is a read-only memoryview of the library's memory, which it keeps alive.
    numpy.asarray() wraps one without a copy.
    """

    def __init__(self, handle: Handle, space: Space = "gltf") -> None:
        if not isinstance(handle, Handle):
            raise TypeError("use strew.scatter() or strew.read_layout() to get a Layout")
        self._held, self._space = handle, given.space_index(space)
        self._clusters: tuple[Cluster, ...] | None = None
        self._firsts: list[int] = []

    def in_space(self, space: Space) -> Layout:
        """The same instances, with arrays and clusters in an engine's axes and units."""
        return Layout(self._handle, space)

    def _info(self, handle: Handle) -> _native.Info:
        info = _native.Info()
        call("layout_info", handle, info)
        return info

    def _column(self, column: int) -> memoryview:
        array, handle = _native.Array(), self._handle
        call("layout_column", handle, column, self._space, array)
        return _view(array, handle)

    @property
    def positions(self) -> memoryview:
        """N by 3 float64: in the world, and exact."""
        return self._column(0)

    @property
    def offsets(self) -> memoryview:
        """N by 3 float32: from the cluster's origin."""
        return self._column(1)

    @property
    def rotations(self) -> memoryview:
        """N by 4 float32: quaternions x, y, z, w."""
        return self._column(2)

    @property
    def scales(self) -> memoryview:
        """N by 3 float32."""
        return self._column(3)

    @property
    def matrices(self) -> memoryview:
        """N by 16 float64: the X, Y and Z axes, then the position, 4 numbers each."""
        return self._column(4)

    @property
    def offset_matrices(self) -> memoryview:
        """N by 16 float32: the same, with the offset in place of the position."""
        return self._column(5)

    @property
    def ids(self) -> memoryview:
        """N uint64, each unique within its layer."""
        return self._column(6)

    @property
    def keys(self) -> memoryview:
        """N float32: the share of the wanted density at which each appears."""
        return self._column(7)

    @property
    def layers(self) -> memoryview:
        """N uint32: indices into info["layers"]."""
        return self._column(8)

    @property
    def assets(self) -> memoryview:
        """N uint32: indices into the "assets" of each one's layer."""
        return self._column(9)

    @property
    def attributes(self) -> dict[str, memoryview]:
        """Further float32 arrays by name, such as "phase"."""
        handle = self._handle
        info, views = self._info(handle), {}
        for name in info.attributes[:info.attribute_count]:
            array = _native.Array()
            call("layout_attribute", handle, name, array)
            views[given.decoded(name)] = _view(array, handle)
        return views

    @property
    def info(self) -> dict[str, Any]:
        """Layers, assets, levels of detail and the region, always in Strew's own space."""
        handle = self._handle
        result: dict[str, Any] = json.loads(self._info(handle).json)
        return result

    @property
    def clusters(self) -> tuple[Cluster, ...]:
        """They cover the arrays in order."""
        handle = self._handle
        if self._clusters is None:
            clusters, found = [], _native.Cluster()
            names: dict[tuple[int, int], tuple[str, str, str]] = {}
            for index in range(self._info(handle).clusters):
                call("layout_cluster", handle, index, self._space, found)
                row: Any = _CLUSTER.unpack_from(found)
                if (asset := row[3:5]) not in names:
                    names[asset] = (given.decoded(found.layer_name),
                                    given.decoded(found.asset_name), given.decoded(found.mesh))
                clusters.append(Cluster(*names[asset], row[1], row[2], row[8:11], row[11:14],
                                        row[14:17], None if math.isinf(row[18]) else row[17:]))
            self._firsts = [cluster.first for cluster in clusters]
            self._clusters = tuple(clusters)
        return self._clusters

    def __len__(self) -> int:
        return int(self._info(self._handle).instances)

    def __getitem__(self, index: int) -> Instance:
        wanted, count = operator.index(index), len(self)
        if not -count <= wanted < count:
            raise IndexError(f"there is no instance {wanted} among {count}")
        row = wanted % count
        cluster = self.clusters[bisect.bisect(self._firsts, row) - 1]
        return Instance(cluster.layer, cluster.asset, self.ids[row], _row(self.positions, row),
                        _row(self.rotations, row), _row(self.scales, row))

    def __iter__(self) -> Iterator[Instance]:
        views: list[Any] = [self.ids, self.positions, self.rotations, self.scales]
        for cluster in self.clusters:
            for id_, *pose in zip(*(view[cluster.rows].tolist() for view in views)):
                yield Instance._make((cluster.layer, cluster.asset, id_, *map(tuple, pose)))

    def __repr__(self) -> str:
        return f"<strew.Layout: {'closed' if self._held is None else f'{len(self)} instances'}>"

    def write(self, path: PathLike, *, ids: bool = False, nodes: bool = False,
              terrain: bool = False, space: Space = "gltf") -> None:
        """The extension picks the format. Only a CSV takes a `space`: the others have their own."""
        call("layout_write", self._handle, given.path(path, "path"),
             given.writing(ids, nodes, terrain, space))


def read_layout(path: PathLike, *, progress: Progress | None = None) -> Layout:
    """Reads a layout's file, or all of a world's folder."""
    layout = Handle("layout")
    run("layout_read", given.path(path, "path"), CONTROL, layout.result(), progress=progress)
    return Layout(layout)


def _convert(function: str, space: Space, position: Sequence[float]) -> Vector:
    numbers = given.numbers(position, "position", 3)
    call(function, given.space_index(space), numbers)
    return numbers[0], numbers[1], numbers[2]


def position_in(space: Space, position: Sequence[float]) -> Vector:
    """A position or an offset of Strew's, as `space` has it."""
    return _convert("position_in", space, position)


def position_from(space: Space, position: Sequence[float]) -> Vector:
    """The inverse of position_in()."""
    return _convert("position_from", space, position)
