"""Wind data, rigs and direction brushes. docs/commands.md lists the options."""
from __future__ import annotations

from typing import Any

from ._arguments import Names, PathLike
from ._commands import commands


def bake_wind(input: PathLike, output: PathLike, *, pivots: Names = "uv", **options: Any) -> None:
    """Copies a glTF model with wind data added."""
    commands.bake_wind(input, output, pivots=pivots or "none", **options)


def bake_rig(input: PathLike, output: PathLike, **options: Any) -> None:
    """Copies a glTF model with a skin, capsules and springs added."""
    commands.bake_rig(input, output, **options)


def bake_brush(output: PathLike, **options: Any) -> None:
    """Writes a direction brush as a .png or an .exr."""
    commands.bake_brush(output, **options)
