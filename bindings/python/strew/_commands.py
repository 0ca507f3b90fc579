"""Functions made from the library's descriptions of its commands."""
from __future__ import annotations

import ctypes
import functools
import inspect
import json
import keyword
import os
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

from . import _arguments as given
from ._calls import CONTROL, Handle, Progress, run
from ._native import Report
from .scene import Scene

_TYPES = {"integer": Integral, "number": Real, "array": Iterable,
          "string": (str, bytes, os.PathLike, Integral)}


def _run(command: str, options: dict[str, Any], scene: Scene | None = None,
         progress: Progress | None = None) -> Any:
    report = Handle("report")
    run("run", command.encode(), given.text(given.to_json(options, "options"), "options"),
        None if scene is None else scene._handle, CONTROL, report.result(), progress=progress,
        **({} if scene is None else scene._limits))
    text = given.decoded(ctypes.cast(report.pointer, ctypes.POINTER(Report)).contents.json)
    return json.loads(text or "{}")


@functools.cache
def _descriptions() -> dict[str, Any]:
    return {name.replace(" ", "_"): {**one, "name": name}
            for name, one in _run("schema", {"commands": True})["definitions"].items()}


def _checked(name: str, value: Any, schema: dict[str, Any]) -> Any:
    """The library checks all but the Python type."""
    kinds = [form.get("type", "array") for form in schema.get("anyOf", [schema])]
    if value is None or kinds == ["boolean"]:
        return bool(value) if kinds == ["boolean"] else None
    if not any(isinstance(value, _TYPES[kind]) for kind in kinds):  # type: ignore[arg-type]
        raise TypeError(f"{name} must be of type {' or '.join(kinds)}, not {type(value).__name__}")
    return value


def _function(python_name: str, description: dict[str, Any]) -> Callable[..., Any]:
    options = description["properties"]
    names = {name + "_" * keyword.iskeyword(name): name for name in options}  # As in `from_`.
    required = description["required"]
    leading = [*required, *(name for name in description["positional"] if name not in required)]
    parameter = inspect.Parameter
    signature = inspect.Signature(
        [parameter(name, parameter.POSITIONAL_OR_KEYWORD,
                   default=parameter.empty if name in required else None) for name in leading]
        + [parameter(ours, parameter.KEYWORD_ONLY, default=options[name].get("default"))
           for ours, name in names.items() if name not in leading]
        + [parameter("progress", parameter.KEYWORD_ONLY, default=None)])

    def command(*arguments: Any, **keywords: Any) -> Any:
        values = dict(signature.bind(*arguments, **keywords).arguments)
        progress, scene = values.pop("progress", None), None
        if description["takesScene"] and isinstance(values[leading[0]], Scene):
            scene = values.pop(leading[0])
        return _run(description["name"],
                    {names[ours]: _checked(ours, value, options[names[ours]])
                     for ours, value in values.items()}, scene, progress)

    command.__name__ = command.__qualname__ = python_name
    command.__doc__ = description["description"] + ".\n\n" + "\n".join(
        f"{ours}: {options[name]['description']}" for ours, name in names.items())
    setattr(command, "__signature__", signature)
    return command


class Commands:
    """Every command of the strew program as a function, which returns what --json prints.

        report = strew.commands.check("forest.json", layer=["trees"])
        strew.commands.bake_trails("walk.json", "trails.png", time=3)

    The functions are made from the library's own descriptions, so help() lists their options, as
    docs/commands.md does. A Scene can stand in the place of a recipe.
    """

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in _descriptions():
            raise AttributeError(f"there is no command {name!r}")
        return _function(name, _descriptions()[name])

    def __dir__(self) -> list[str]:
        return sorted(_descriptions())


commands = Commands()
