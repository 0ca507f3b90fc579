"""Strew puts trees, grass and rocks on terrain, from a recipe.

    layout = strew.scatter("forest.json")
    print(len(layout), numpy.asarray(layout.in_space("unreal").positions))

What you pass in is in Strew's space: right-handed, +Y up, metres and degrees.
"""
from . import _native
from ._arguments import Space
from ._commands import commands
from .bake import bake_brush, bake_rig, bake_wind
from .editor import Brush, Changes, Editor
from .errors import Cancelled, Error, InputError, OutputError, StrewWarning, UsageError
from .layout import Cluster, Instance, Layout, position_from, position_in, read_layout
from .runtime import Runtime, TrailFrame, Trails
from .scene import BuildReport, Scene, scatter

__all__ = [
    "Brush", "BuildReport", "Cancelled", "Changes", "Cluster", "Editor", "Error", "InputError",
    "Instance", "Layout", "OutputError", "Runtime", "Scene", "Space", "StrewWarning", "TrailFrame",
    "Trails", "UsageError", "bake_brush", "bake_rig", "bake_wind", "commands", "position_from",
    "position_in", "read_layout", "scatter", "version",
]


def version() -> str:
    """The library's version, such as "1.0.0"."""
    return str(_native.library().strew_version().decode())
