"""Painting and hand edits. docs/painting.md says what each does."""
from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Union

from . import _arguments as given
from . import _native
from ._arguments import Names, PathLike
from ._calls import CONTROL, Borrowed, Handle, Owner, Progress, call, run
from .errors import UsageError
from .layout import Layout
from .scene import Recipe, Scene, open_recipe

Ids = Union[int, str, Iterable[Union[int, str]]]  # Reports give ids as text.
_PAINT, _ERASE, _REAPPLY = range(3)


@dataclass(frozen=True)
class Brush:
    """Give `at` for a disc, or `path` for a line. A point is (x, z), or (x, y, z) for a sphere."""
    radius: float
    at: Sequence[float] | None = None
    path: Sequence[Sequence[float]] | None = None
    falloff: float = 0  # The width of the soft edge, inside the radius.
    pressure: float = 1
    stamp: PathLike | None = None  # An image, relative to the recipe, that shapes it.
    stamp_channel: str | None = None
    stamp_angle: float = 0


@dataclass(frozen=True)
class Changes:
    """What an edit did, to other layers too. Take `removed` away first."""
    added: Layout
    removed: Layout
    changed: Layout  # As they now stand.
    why_none: str  # A clause, if nothing changed.


def _stroke(tool: int, layers: Names, brush: Brush, assets: Names, surfaces: Names,
            **members: Any) -> _native.Stroke:
    if not isinstance(brush, Brush):
        raise TypeError(f"brush must be a strew.Brush, not {type(brush).__name__}")
    if (brush.at is None) == (brush.path is None):
        raise UsageError("brush", "it needs one place", "give either `at` or `path`")
    places: Any = [brush.at] if brush.path is None else brush.path
    points = [given.numbers(point, "a brush's point", 2, 3) for point in places]
    if len({len(point) for point in points}) > 1:
        raise UsageError("path", "some of its points have a height and some have none",
                         "give them all as (x, z) or all as (x, y, z)")
    stroke = _native.Stroke(
        tool=tool, point_count=len(points), sphere=any(len(point) == 3 for point in points),
        path=given.numbers([point[i] for point in points for i in (0, 1, -1)], "path"),
        radius=given.number(brush.radius, "radius"), falloff=given.number(brush.falloff, "falloff"),
        pressure=given.optional_number(brush.pressure, "pressure"),
        stamp_angle=given.number(brush.stamp_angle, "stamp_angle"), **members)
    stroke.layers, stroke.layer_count = given.texts(layers, "layers")
    stroke.assets, stroke.asset_count = given.texts(assets, "assets")
    stroke.surfaces, stroke.surface_count = given.texts(surfaces, "surfaces")
    if brush.stamp is not None:
        stroke.stamp = given.path(brush.stamp, "stamp")
    if brush.stamp_channel is not None:
        stroke.stamp_channel = given.text(brush.stamp_channel, "stamp_channel")
    return stroke


def _ids(ids: Ids) -> tuple[Any, int]:
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    listed = [given.whole(int(id_) if isinstance(id_, str) and id_.isdecimal() else id_, "an id",
                          most=2**64 - 1) for id_ in several]
    return (ctypes.c_uint64 * len(listed))(*listed), len(listed)


def _hand_edit(move: Any, rotate: Any, scale: Any, **flags: bool) -> _native.HandEdit:
    if scale is not None and not isinstance(scale, Iterable):
        scale = [scale] * 3
    points = {"move": move, "rotate": rotate, "scale": scale}
    return _native.HandEdit(**flags, **{name: given.numbers(point, name, 3)
                                        for name, point in points.items() if point is not None})


class Editor(Owner):
    """A scene that changes. It takes what Scene takes, and `progress` hears of every edit.

    An edit that fails changes nothing, and only save() writes a file. For one thread at a time.
    """

    def __init__(self, recipe: Recipe, *, folder: PathLike | None = None, seed: int | None = None,
                 heights: Any = None, masks: Mapping[str, Any] | None = None,
                 allow_outside_files: bool = False, threads: int = 0,
                 max_instances: float | None = None, progress: Progress | None = None) -> None:
        self._limits: dict[str, Any] = {"threads": threads, "max_instances": max_instances}
        self._progress = progress
        editor = Handle("editor")
        run("editor_create", open_recipe(recipe, folder, seed, heights, masks, allow_outside_files),
            CONTROL, editor.result(), progress=progress, **self._limits)
        self._held = editor

    def _run(self, edit: str, *arguments: Any) -> Changes:
        handle = Handle("changes")
        run(f"editor_{edit}", self._handle, *arguments, CONTROL, handle.result(),
            progress=self._progress)
        made = _native.Changes.from_address(handle.pointer.value or 0)
        added, removed, changed = (Layout(Borrowed(address, handle))
                                   for address in (made.added, made.removed, made.changed))
        return Changes(added, removed, changed, given.decoded(made.why_none))

    @property
    def scene(self) -> Scene:
        """The world with every edit so far. Later edits leave it as it is."""
        scene = Handle("scene")
        call("editor_scene", self._handle, scene.result())
        return Scene._of(scene, self._limits)

    def save(self) -> None:
        """Brings the recipe's edit log up to date."""
        call("editor_save", self._handle)

    def paint(self, layers: Names, brush: Brush, *, coverage: float = 1, ignore_rules: bool = False,
              assets: Names = (), surfaces: Names = ()) -> Changes:
        """Raises coverage, which multiplies the density."""
        return self._run("apply", _stroke(
            _PAINT, layers, brush, assets, surfaces, ignore_rules=bool(ignore_rules),
            coverage=given.optional_number(coverage, "coverage")))

    def erase(self, layers: Names, brush: Brush, *, coverage: float = 0, assets: Names = (),
              surfaces: Names = ()) -> Changes:
        """Lowers coverage. Above 0 it thins."""
        return self._run("apply", _stroke(_ERASE, layers, brush, assets, surfaces,
                                          coverage=given.optional_number(coverage, "coverage")))

    def reapply(self, layers: Names, brush: Brush, *, density_adjust: float | None = None,
                assets: Names = (), surfaces: Names = (), **settings: Any) -> Changes:
        """Changes settings, which are written as in a recipe: scale=[2, 3]."""
        stroke = _stroke(_REAPPLY, layers, brush, assets, surfaces,
                         density_adjust=given.optional_number(density_adjust, "density_adjust"))
        stroke.settings, stroke.setting_count = given.texts(
            [f"{key}={given.to_json(value, key)}" for key, value in settings.items()], "settings")
        return self._run("apply", stroke)

    def edit(self, layer: str, ids: Ids, *, move: Sequence[float] | None = None,
             rotate: Sequence[float] | None = None, scale: float | Sequence[float] | None = None,
             snap: bool = False, duplicate: bool = False) -> Changes:
        """Moves, turns or scales instances, or copies of them. With nothing set it pins them."""
        return self._run("edit", given.text(layer, "layer"), *_ids(ids), _hand_edit(
            move, rotate, scale, snap=bool(snap), duplicate=bool(duplicate)))

    def remove(self, layer: str, ids: Ids) -> Changes:
        return self._run("remove", given.text(layer, "layer"), *_ids(ids))

    def add(self, layer: str, at: Sequence[float], asset: str = "", *,
            rotate: Sequence[float] | None = None,
            scale: float | Sequence[float] | None = None) -> Changes:
        """Adds an instance at (x, z). With no `asset`, the layer's weights choose."""
        return self._run("add", given.text(layer, "layer"), *given.numbers(at, "at", 2),
                         given.text(asset, "asset"), _hand_edit(None, rotate, scale))

    def replace_asset(self, layer: str, asset: str, replacement: PathLike) -> Changes:
        """`replacement` is another asset of the layer, or a mesh as the recipe would name it."""
        return self._run("replace_asset", given.text(layer, "layer"), given.text(asset, "asset"),
                         given.path(replacement, "replacement"))

    def remove_asset(self, layer: str, asset: str) -> Changes:
        return self._run("remove_asset", given.text(layer, "layer"), given.text(asset, "asset"))

    def lock(self, region: Sequence[float], layers: Names = ()) -> Changes:
        """Holds the instances in x0, z0, x1, z1 as they stand."""
        return self._run("lock", given.where(region, layers))

    def unlock(self, region: Sequence[float] | None = None, layers: Names = ()) -> Changes:
        return self._run("unlock", given.where(region, layers))

    def undo(self) -> Changes:
        """Takes back the last edit, even one that the log was loaded with."""
        return self._run("undo")

    def redo(self) -> Changes:
        """Puts back what undo() took, unless another edit has come since."""
        return self._run("redo")
