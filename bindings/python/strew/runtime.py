"""What a game calls while it runs. See docs/runtime.md and docs/trails.md."""
from __future__ import annotations

import ctypes
import math
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import _arguments as given
from . import _native
from ._arguments import PathLike, Space
from ._calls import Handle, Owner, call
from .layout import Layout
from .scene import Scene


def _or_default(value: float | None, name: str) -> float:
    """The library takes 0 for its default."""
    return 0 if value is None else given.number(value, name, positive=True)


class Runtime(Owner):
    """Places any part of any layer on the calling thread, exactly as Scene.scatter would.

    Threads can share it.
    """

    def __init__(self, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene must be a strew.Scene, not {type(scene).__name__}")
        runtime = Handle("runtime")
        call("runtime_create", scene._handle, runtime.result())
        self._held = runtime

    def _start(self, function: str, kind: str, layer: str, region: Sequence[float]) -> Handle:
        made = Handle(kind)
        call(function, self._handle, given.text(layer, "layer"), given.numbers(region, "region", 4),
             made.result())
        return made

    def place(self, layer: str, region: Sequence[float]) -> Layout:
        """The layer's instances in x0, z0, x1, z1."""
        return Layout(self._start("runtime_place", "layout", layer, region))

    def place_slowly(self, layer: str, region: Sequence[float], *, instances: int | None = None,
                     microseconds: float | None = None) -> Iterator[Layout]:
        """The same in pieces, each made within both limits. A piece may be empty."""
        job, done = self._start("job_create", "job", layer, region), ctypes.c_int32()
        budget = (0 if instances is None else given.whole(instances, "instances", 1),
                  _or_default(microseconds, "microseconds"))
        while not done.value:
            piece = Handle("layout")
            call("job_resume", job, *budget, piece.result(), done)
            yield Layout(piece)


class TrailFrame(NamedTuple):
    texels: memoryview  # Rows by columns by RGBA, as float32.
    window: tuple[float, float, float, float]  # x0, z0, x1, z1, to the texels' outer edges.


class Trails(Owner):
    """Actors, and the direction field that they leave. `path` is a trails file to start from."""

    def __init__(self, path: PathLike | None = None) -> None:
        self._turn = threading.RLock()
        trails = Handle("trails")
        call("trails_create", None if path is None else given.path(path, "path"), trails.result())
        self._held = trails

    def _call(self, function: str, *arguments: Any) -> None:
        with self._turn:
            call(f"trails_{function}", self._handle, *arguments)

    def set_view(self, *, size: float | None = None, resolution: int | None = None,
                 centre: Sequence[float] = (0, 0), follow: str = "") -> None:
        """A square window `size` metres wide, at `centre` or on the actor that it follows."""
        self._call("set_view", _native.TrailView(
            side=_or_default(size, "size"), centre=given.numbers(centre, "centre", 2),
            resolution=0 if resolution is None else given.whole(resolution, "resolution", 1),
            follow=given.text(follow, "follow")))

    def add(self, name: str, *, shape: str | None = None, diameter: float | None = None,
            lifetime: float | None = None, rate: float | None = None) -> None:
        self._call("add", given.text(name, "name"), _native.Actor(
            shape=None if shape is None else given.text(shape, "shape"),
            diameter=_or_default(diameter, "diameter"), lifetime=_or_default(lifetime, "lifetime"),
            rate=_or_default(rate, "rate")))

    def move(self, name: str, time: float, at: Sequence[float], *, jump: bool = False) -> None:
        """Extends an actor's path to (x, z). With `jump`, it leaves no trail on the way."""
        self._call("move", given.text(name, "name"), given.number(time, "time"),
                   *given.numbers(at, "at", 2), bool(jump))

    def remove(self, name: str) -> None:
        """Its trail stays until it has faded."""
        self._call("remove", given.text(name, "name"))

    def update(self, time: float, space: Space = "gltf") -> TrailFrame:
        """A copy of the field at `time`."""
        array, window, handle = _native.Array(), (ctypes.c_double * 4)(), self._handle
        with self._turn:
            call("trails_update", handle, given.number(time, "time"), given.space_index(space),
                 array, window)
            texels = ctypes.string_at(array.data, 16 * array.count)
        side = math.isqrt(array.count)
        view: Any = memoryview(texels)
        return TrailFrame(view.cast("f", [side, side, 4]),
                          (window[0], window[1], window[2], window[3]))
