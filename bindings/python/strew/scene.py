"""From a recipe to instances."""
from __future__ import annotations

import array
import ctypes
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Union

from . import _arguments as given
from . import _native
from ._arguments import Names, PathLike, Space
from ._calls import CONTROL, Handle, Owner, Progress, call, run
from .errors import UsageError
from .layout import Layout

Recipe = Union[PathLike, Mapping[str, Any]]


def open_recipe(recipe: Recipe, folder: PathLike | None, seed: int | None, heights: Any,
                masks: Mapping[str, Any] | None, allow_outside_files: bool) -> Handle:
    if masks is not None and not isinstance(masks, Mapping):
        raise TypeError(f"masks must be a dict of arrays, not {type(masks).__name__}")
    handle = Handle("recipe")
    if isinstance(recipe, Mapping):
        declared = recipe.get("masks", {})
        if masks and isinstance(declared, Mapping):
            recipe = {**recipe, "masks": {**{name: {} for name in masks}, **declared}}
        call("recipe_parse", given.text(given.to_json(recipe, "recipe"), "recipe"),
             None if folder is None else given.path(folder, "folder"), handle.result())
    elif folder is not None:
        raise UsageError("folder", "a recipe's file has a folder of its own", "leave it out")
    else:
        call("recipe_read", given.path(recipe, "recipe"), handle.result())
    call("recipe_allow_outside_files", handle, bool(allow_outside_files))
    if seed is not None:
        call("recipe_set_seed", handle, given.whole(seed, "seed", most=2**64 - 1))
    if heights is not None:
        call("recipe_set_heights", handle, given.raster(heights, "heights"))
    for name, weights in (masks or {}).items():
        call("recipe_set_mask", handle, given.text(name, "a mask's name"),
             given.raster(weights, f"masks.{name}"))
    return handle


@dataclass(frozen=True)
class BuildReport:
    instances: int  # In the whole world.
    cells: int
    cells_covered: int  # Empty ones too.
    cells_computed: int
    files_written: int
    files_removed: int


class Scene(Owner):
    """A checked recipe with its files loaded. It never changes, and threads can share it.

    `recipe` is a path, or a dict whose paths are relative to `folder`. `heights` and each of
    `masks` is a buffer of rows by columns, which is copied and takes the place of its file.
    `threads` and `max_instances` hold for every call. `progress` is told the share done on the
    calling thread, and cancels by returning False or by raising.
    """

    def __init__(self, recipe: Recipe, *, folder: PathLike | None = None, seed: int | None = None,
                 heights: Any = None, masks: Mapping[str, Any] | None = None,
                 allow_outside_files: bool = False, threads: int = 0,
                 max_instances: float | None = None, progress: Progress | None = None) -> None:
        self._limits: dict[str, Any] = {"threads": threads, "max_instances": max_instances}
        scene = Handle("scene")
        run("scene_create", open_recipe(recipe, folder, seed, heights, masks, allow_outside_files),
            CONTROL, scene.result(), progress=progress, **self._limits)
        self._held = scene

    @classmethod
    def _of(cls, handle: Handle, limits: dict[str, Any]) -> Scene:
        scene = cls.__new__(cls)
        scene._held, scene._limits = handle, limits
        return scene

    @property
    def region(self) -> tuple[float, float, float, float]:
        """All that its layers can grow on: x0, z0, x1, z1."""
        region = (ctypes.c_double * 4)()
        call("scene_region", self._handle, region)
        return region[0], region[1], region[2], region[3]

    def height_at(self, x: float, z: float) -> float | None:
        """The height of the ground; None off the terrain or in a hole."""
        height = ctypes.c_double()
        call("scene_height_at", self._handle, given.number(x, "x"), given.number(z, "z"), height)
        return None if math.isnan(height.value) else height.value

    def field(self, expression: str, places: Iterable[Sequence[float]]) -> memoryview:
        """A field, or any expression, at each (x, z), as float32; NaN where there is no ground."""
        flat = given.pairs(places, "places")
        values = array.array("f", bytes(2 * len(flat)))
        call("scene_field", self._handle, given.text(expression, "expression"), flat, len(values),
             (ctypes.c_float * len(values)).from_buffer(values))
        return memoryview(values)

    def scatter(self, *, region: Sequence[float] | None = None, layers: Names = (),
                progress: Progress | None = None) -> Layout:
        """The instances in `region`, which is x0, z0, x1, z1: exactly those the whole has there."""
        layout = Handle("layout")
        run("scatter", self._handle, given.where(region, layers), CONTROL, layout.result(),
            progress=progress, **self._limits)
        return Layout(layout)

    def scatter_to_file(self, path: PathLike, *, region: Sequence[float] | None = None,
                        layers: Names = (), ids: bool = False, nodes: bool = False,
                        terrain: bool = False, space: Space = "gltf",
                        progress: Progress | None = None) -> int:
        """Streams the instances, in memory that does not grow with them. Returns their number."""
        count = ctypes.c_uint64()
        run("scatter_to_file", self._handle, given.path(path, "path"), given.where(region, layers),
            given.writing(ids, nodes, terrain, space), CONTROL, count, progress=progress,
            **self._limits)
        return count.value

    def write_ground(self, path: PathLike) -> None:
        """Writes the terrain and the surfaces alone, as `terrain=True` does with instances."""
        call("scene_write_ground", self._handle, given.path(path, "path"))

    def build_world(self, folder: PathLike, *, cell_size: int | None = None,
                    format: str | None = None, ignore_cache: bool = False,
                    progress: Progress | None = None) -> BuildReport:
        """Writes a folder of cells, or brings one up to date.

        A world keeps its cell size, format and seed unless others are given.
        """
        options = _native.BuildOptions(
            format=None if format is None else given.text(format, "format"),
            cell_size=0 if cell_size is None else given.whole(cell_size, "cell_size", 1),
            ignore_cache=bool(ignore_cache))
        report = _native.BuildReport()
        run("build_world", self._handle, given.path(folder, "folder"), options, CONTROL, report,
            progress=progress, **self._limits)
        return BuildReport(*(getattr(report, field.name) for field in fields(BuildReport)))


def scatter(recipe: Recipe, *, region: Sequence[float] | None = None, layers: Names = (),
            folder: PathLike | None = None, seed: int | None = None, heights: Any = None,
            masks: Mapping[str, Any] | None = None, allow_outside_files: bool = False,
            threads: int = 0, max_instances: float | None = None,
            progress: Progress | None = None) -> Layout:
    """Makes a Scene and scatters it."""
    scene = Scene(recipe, folder=folder, seed=seed, heights=heights, masks=masks,
                  allow_outside_files=allow_outside_files, threads=threads,
                  max_instances=max_instances, progress=progress)
    return scene.scatter(region=region, layers=layers, progress=progress)
