"""Python values as C arguments. ctypes would wrap a large integer, and cut text at a NUL."""
from __future__ import annotations

import contextlib
import ctypes
import json
import operator
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Union, get_args

from . import _native
from .errors import UsageError

PathLike = Union[str, "os.PathLike[str]"]
Names = Union[str, Iterable[str]]
Space = Literal["gltf", "unreal", "unity", "godot", "blender"]

# strew_type, and the struct module's letter for each.
FORMATS = {1: "B", 2: "H", 3: "I", 4: "Q", 5: "f", 6: "d"}


def _wrong_type(value: object, name: str, wanted: str) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def decoded(value: bytes) -> str:
    return value.decode("utf-8", "replace")


def text(value: object, name: str) -> bytes:
    if not isinstance(value, str):
        raise _wrong_type(value, name, "a string")
    if "\0" in value:
        raise UsageError(name, "it holds a NUL character", "take that out")
    return value.encode("utf-8", "surrogateescape")


def path(value: PathLike, name: str) -> bytes:
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise _wrong_type(value, name, "a path")
    return text(os.fsencode(value).decode("utf-8", "surrogateescape"), name)


def whole(value: Any, name: str, least: int = 0, most: int = 2**31 - 1) -> int:
    if not hasattr(value, "__index__"):
        raise _wrong_type(value, name, "an integer")
    result = operator.index(value)
    if not least <= result <= most:
        raise UsageError(name, f"it is {result}", f"give {least} to {most}")
    return result


def number(value: Any, name: str, positive: bool = False) -> float:
    """`positive` is for members whose 0 would stand for the default."""
    if not hasattr(value, "__float__"):
        raise _wrong_type(value, name, "a number")
    if positive and not value > 0:
        raise UsageError(name, f"it is {value}", "give a positive number")
    return float(value)


def numbers(values: Iterable[float], name: str, *counts: int) -> Any:
    if not isinstance(values, Iterable):
        raise _wrong_type(values, name, "a sequence of numbers")
    listed = [number(value, f"each of {name}") for value in values]
    if counts and len(listed) not in counts:
        raise UsageError(name, f"it has {len(listed)} numbers",
                         "give " + " or ".join(map(str, counts)))
    return (ctypes.c_double * len(listed))(*listed)


def pairs(values: Any, name: str) -> Any:
    """N by 2 numbers, one after another. A buffer of float64 is copied whole."""
    with contextlib.suppress(TypeError):
        view = memoryview(values)
        if view.format == "d" and view.shape is not None and view.shape[1:] == (2,):
            return (ctypes.c_double * (view.nbytes // 8)).from_buffer_copy(view.tobytes())
    return numbers([part for pair in values for part in numbers(pair, f"each of {name}", 2)], name)


def optional_number(value: float | None, name: str) -> Any:
    return None if value is None else (ctypes.c_double * 1)(number(value, name))


def texts(values: Names, name: str) -> tuple[Any, int]:
    """One string stands for a list of one."""
    if not isinstance(values, Iterable):
        raise _wrong_type(values, name, "a string or a list of strings")
    listed = [text(value, name) for value in ([values] if isinstance(values, str) else values)]
    return (ctypes.c_char_p * len(listed))(*listed), len(listed)


def space_index(space: Space) -> int:
    names = get_args(Space)
    if space not in names:
        raise UsageError("space", f"there is no space {space!r}", "use one of " + ", ".join(names))
    return names.index(space)


def where(region: Sequence[float] | None, layers: Names) -> _native.ScatterOptions:
    names, count = texts(layers, "layers")
    return _native.ScatterOptions(region=None if region is None else numbers(region, "region", 4),
                                  layers=names, layer_count=count)


def writing(ids: bool, nodes: bool, terrain: bool, space: Space) -> _native.WriteOptions:
    return _native.WriteOptions(ids=bool(ids), nodes=bool(nodes), terrain=bool(terrain),
                                space=space_index(space))


def to_json(value: object, name: str) -> str:
    """Paths, and NumPy's numbers and arrays, are welcome in it."""
    def plain(item: Any) -> Any:
        if isinstance(item, (os.PathLike, bytes)):
            return os.fsdecode(item)
        if isinstance(item, Mapping):
            return dict(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        if isinstance(item, Iterable):
            return list(item)
        raise _wrong_type(item, f"each value in {name}", "one that JSON can hold")

    try:
        return json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False, indent=1)
    except ValueError as error:
        raise UsageError(name, f"it cannot be JSON ({error})", "give finite numbers") from None


def raster(samples: Any, name: str) -> _native.Raster:
    try:
        view = memoryview(samples)
    except TypeError:
        raise _wrong_type(samples, name, "a buffer, such as a NumPy array") from None
    native_order = "@=<" if sys.byteorder == "little" else "@=>"
    kinds = {FORMATS[kind]: kind for kind in (1, 2, 5, 6)}
    kind = kinds.get(view.format.lstrip(native_order))
    if kind is None:
        raise UsageError(name, f"its samples have the format {view.format!r}",
                         "give uint8, uint16, float32 or float64, in this machine's byte order")
    if view.shape is None or len(view.shape) != 2:
        raise UsageError(name, f"its shape is {view.shape}", "give rows by columns")
    rows, columns = (whole(side, f"a side of {name}", 1, 2**20) for side in view.shape)
    # A read-only buffer does not tell ctypes its address.
    in_place = view.c_contiguous and not view.readonly
    block = ctypes.c_char * view.nbytes
    memory = block.from_buffer(view) if in_place else block.from_buffer_copy(view.tobytes())
    result = _native.Raster(samples=ctypes.addressof(memory), bytes=view.nbytes, type=kind,
                            columns=columns, rows=rows)
    result.memory = memory
    return result
