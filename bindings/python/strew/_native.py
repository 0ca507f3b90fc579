"""strew.h as ctypes has it, and where the library and the program are."""
from __future__ import annotations

import ctypes
import functools
import os
import sys
from ctypes import POINTER, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

BUNDLED = Path(__file__).resolve().parent / "native"
PROGRAM = BUNDLED / ("strew.exe" if os.name == "nt" else "strew")
LIBRARY = {"win32": "strew.dll", "darwin": "libstrew.1.dylib"}.get(sys.platform, "libstrew.so.1")

Texts = POINTER(c_char_p)
Doubles = POINTER(c_double)


def _members(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    return [(name, kind) for names, kind in groups for name in names.split()]


def _sized(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    return _members(("size", c_size_t), *groups)


class Sized(ctypes.Structure):
    def __init__(self, **members: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


class Message(ctypes.Structure):
    _fields_ = _members(("kind", c_int32), ("text place problem fix", c_char_p))


OnProgress = ctypes.CFUNCTYPE(c_int32, c_void_p, c_double)
OnWarning = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Message))


class Control(Sized):
    _fields_ = _sized(("threads", c_int32), ("max_instances", c_double), ("progress", OnProgress),
                      ("warning", OnWarning), ("user", c_void_p))


class Raster(Sized):
    _fields_ = _sized(("samples", c_void_p), ("bytes", c_size_t), ("type columns rows", c_int32),
                      ("row_bytes", c_size_t))


class ScatterOptions(Sized):
    _fields_ = _sized(("region", Doubles), ("layers", Texts), ("layer_count", c_size_t))


class Info(Sized):
    _fields_ = _sized(("instances clusters", c_size_t), ("attributes", Texts),
                      ("attribute_count", c_size_t), ("json", c_char_p))


class Cluster(Sized):
    _fields_ = _sized(("first count", c_size_t), ("layer asset", c_uint32),
                      ("layer_name asset_name mesh", c_char_p), ("origin min max", c_double * 3),
                      ("cull", c_double * 2))


class Array(Sized):
    _fields_ = _sized(("data", c_void_p), ("count", c_size_t), ("components type", c_int32))


class WriteOptions(Sized):
    _fields_ = _sized(("ids nodes terrain space", c_int32))


class BuildOptions(Sized):
    _fields_ = _sized(("format", c_char_p), ("cell_size ignore_cache", c_int32))


class BuildReport(Sized):
    _fields_ = _sized(("instances cells cells_covered cells_computed", c_uint64),
                      ("files_written files_removed", c_uint64))


class Changes(ctypes.Structure):
    _fields_ = _members(("added removed changed", c_void_p), ("why_none", c_char_p))


class Stroke(Sized):
    _fields_ = _sized(
        ("tool", c_int32), ("layers", Texts), ("layer_count", c_size_t), ("path", Doubles),
        ("point_count", c_size_t), ("sphere", c_int32), ("radius falloff", c_double),
        ("pressure coverage", Doubles), ("ignore_rules", c_int32), ("assets", Texts),
        ("asset_count", c_size_t), ("surfaces", Texts), ("surface_count", c_size_t),
        ("stamp stamp_channel", c_char_p), ("stamp_angle", c_double), ("settings", Texts),
        ("setting_count", c_size_t), ("density_adjust", Doubles))


class HandEdit(Sized):
    _fields_ = _sized(("move rotate scale", Doubles), ("snap duplicate", c_int32))


class Report(ctypes.Structure):
    _fields_ = _members(("json", c_char_p), ("finding", c_int32))


class TrailView(Sized):
    _fields_ = _sized(("side", c_double), ("resolution", c_int32), ("centre", c_double * 2),
                      ("follow", c_char_p))


class Actor(Sized):
    _fields_ = _sized(("shape", c_char_p), ("diameter lifetime rate", c_double))


_HANDLE, _TEXT, _NEW, _IDS = c_void_p, c_char_p, POINTER(c_void_p), POINTER(c_uint64)

# The functions that return an error, without their prefix. A struct is passed by its address.
PARAMETERS: dict[str, list[Any]] = {
    "position_in": [c_int32, Doubles],
    "position_from": [c_int32, Doubles],
    "recipe_read": [_TEXT, _NEW],
    "recipe_parse": [_TEXT, _TEXT, _NEW],
    "recipe_set_seed": [_HANDLE, c_uint64],
    "recipe_allow_outside_files": [_HANDLE, c_int32],
    "recipe_set_heights": [_HANDLE, Raster],
    "recipe_set_mask": [_HANDLE, _TEXT, Raster],
    "scene_create": [_HANDLE, Control, _NEW],
    "scene_region": [_HANDLE, Doubles],
    "scene_height_at": [_HANDLE, c_double, c_double, Doubles],
    "scatter": [_HANDLE, ScatterOptions, Control, _NEW],
    "layout_read": [_TEXT, Control, _NEW],
    "layout_info": [_HANDLE, Info],
    "layout_cluster": [_HANDLE, c_size_t, c_int32, Cluster],
    "layout_column": [_HANDLE, c_int32, c_int32, Array],
    "layout_attribute": [_HANDLE, _TEXT, Array],
    "layout_write": [_HANDLE, _TEXT, WriteOptions],
    "scatter_to_file": [_HANDLE, _TEXT, ScatterOptions, WriteOptions, Control, POINTER(c_uint64)],
    "scene_write_ground": [_HANDLE, _TEXT],
    "build_world": [_HANDLE, _TEXT, BuildOptions, Control, BuildReport],
    "editor_create": [_HANDLE, Control, _NEW],
    "editor_scene": [_HANDLE, _NEW],
    "editor_save": [_HANDLE],
    "editor_apply": [_HANDLE, Stroke, Control, _NEW],
    "editor_edit": [_HANDLE, _TEXT, _IDS, c_size_t, HandEdit, Control, _NEW],
    "editor_remove": [_HANDLE, _TEXT, _IDS, c_size_t, Control, _NEW],
    "editor_add": [_HANDLE, _TEXT, c_double, c_double, _TEXT, HandEdit, Control, _NEW],
    "editor_replace_asset": [_HANDLE, _TEXT, _TEXT, _TEXT, Control, _NEW],
    "editor_remove_asset": [_HANDLE, _TEXT, _TEXT, Control, _NEW],
    "editor_lock": [_HANDLE, ScatterOptions, Control, _NEW],
    "editor_unlock": [_HANDLE, ScatterOptions, Control, _NEW],
    "editor_undo": [_HANDLE, Control, _NEW],
    "editor_redo": [_HANDLE, Control, _NEW],
    "run": [_TEXT, _TEXT, _HANDLE, Control, _NEW],
    "scene_field": [_HANDLE, _TEXT, Doubles, c_size_t, POINTER(ctypes.c_float)],
    "runtime_create": [_HANDLE, _NEW],
    "runtime_place": [_HANDLE, _TEXT, Doubles, _NEW],
    "job_create": [_HANDLE, _TEXT, Doubles, _NEW],
    "job_resume": [_HANDLE, c_size_t, c_double, _NEW, POINTER(c_int32)],
    "trails_create": [_TEXT, _NEW],
    "trails_set_view": [_HANDLE, TrailView],
    "trails_add": [_HANDLE, _TEXT, Actor],
    "trails_move": [_HANDLE, _TEXT, c_double, c_double, c_double, c_int32],
    "trails_remove": [_HANDLE, _TEXT],
    "trails_update": [_HANDLE, c_double, c_int32, Array, Doubles],
}


def _open() -> ctypes.CDLL:
    bundled = sorted(BUNDLED.glob(f"*{LIBRARY}"))  # MinGW puts "lib" before the name.
    path = os.environ.get("STREW_LIBRARY") or str(bundled[0] if bundled else LIBRARY)
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(f"cannot load {path}: {error}; install the libraries that Strew's "
                          "docs/api.md lists, or set STREW_LIBRARY to the library") from error


@functools.cache
def library() -> ctypes.CDLL:
    """Loaded on first use, since strew.farm needs only the program."""
    loaded = _open()
    for name, parameters in PARAMETERS.items():
        function = getattr(loaded, f"strew_{name}")
        function.restype = POINTER(Message)
        function.argtypes = [POINTER(kind) if issubclass(kind, Sized) else kind
                             for kind in parameters]
    for name in ("error", "recipe", "scene", "layout", "editor", "changes", "report", "runtime",
                 "job", "trails"):
        function = getattr(loaded, f"strew_{name}_free")
        function.restype, function.argtypes = None, [c_void_p]
    loaded.strew_version.restype = c_char_p
    return loaded
