"""Wind data, rigs and direction brushes. docs/wind.md and docs/trails.md explain the options."""
from __future__ import annotations

import ctypes

from . import _arguments as given
from . import _native
from ._arguments import Names, PathLike, Space
from ._calls import CONTROL, call, run


def _plant(wood: Names, leaves: Names, finest: PathLike | None, unit_scale: float,
           allow_outside_files: bool) -> _native.PlantOptions:
    plant = _native.PlantOptions(
        finest=None if finest is None else given.path(finest, "finest"),
        unit_scale=given.number(unit_scale, "unit_scale", positive=True),
        allow_outside_files=bool(allow_outside_files))
    plant.wood, plant.wood_count = given.texts(wood, "wood")
    plant.leaves, plant.leaves_count = given.texts(leaves, "leaves")
    return plant


def bake_wind(input: PathLike, output: PathLike, *, preset: str = "strew", into: str = "color1",
              uv: int = 2, pivots: Names = "uv", pivot_space: str = "mesh",
              occlusion: bool = False, force: bool = False, wood: Names = (), leaves: Names = (),
              finest: PathLike | None = None, unit_scale: float = 1,
              allow_outside_files: bool = False) -> None:
    """Copies a glTF model with wind data added."""
    options = _native.WindOptions(
        preset=given.text(preset, "preset"), into=given.text(into, "into"),
        uv=(ctypes.c_int32 * 1)(given.whole(uv, "uv")),
        pivot_space=given.text(pivot_space, "pivot_space"), occlusion=bool(occlusion),
        force=bool(force))
    options.pivots, options.pivot_count = given.texts(pivots or "none", "pivots")
    run("bake_wind", given.path(input, "input"), given.path(output, "output"),
        _plant(wood, leaves, finest, unit_scale, allow_outside_files), options, CONTROL)


def bake_rig(input: PathLike, output: PathLike, *, max_bones: int = 64, max_chain: int = 4,
             frequency: float = 1.5, damping_ratio: float = 0.4, wood: Names = (),
             leaves: Names = (), finest: PathLike | None = None, unit_scale: float = 1,
             allow_outside_files: bool = False) -> None:
    """Copies a glTF model with a skin, capsules and springs added."""
    options = _native.RigOptions(
        max_bones=given.whole(max_bones, "max_bones", 2),
        max_chain=given.whole(max_chain, "max_chain", 1),
        frequency=given.number(frequency, "frequency", positive=True),
        damping_ratio=given.optional_number(damping_ratio, "damping_ratio"))
    run("bake_rig", given.path(input, "input"), given.path(output, "output"),
        _plant(wood, leaves, finest, unit_scale, allow_outside_files), options, CONTROL)


def bake_brush(output: PathLike, *, shape: str = "radial", size: int = 256,
               bits: int | None = None, radius: float = 0.5, hardness: float = 2.333,
               rotation: float = 0, strength: float = 1, space: Space = "gltf") -> None:
    """Writes a direction brush as a .png or an .exr."""
    call("bake_brush", given.path(output, "output"), _native.BrushOptions(
        shape=given.text(shape, "shape"), brush_size=given.whole(size, "size", 1),
        bits=0 if bits is None else given.whole(bits, "bits", 1),
        radius=given.number(radius, "radius", positive=True),
        hardness=given.number(hardness, "hardness", positive=True),
        rotation=given.number(rotation, "rotation"),
        strength=given.optional_number(strength, "strength"), space=given.space_index(space)))
