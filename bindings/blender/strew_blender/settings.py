"""What the panel remembers, in the scene. Blender takes properties from annotations."""
from typing import Any

import bpy
from bpy import props

from .importer import View, set_view

_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


def sway_property(**more: Any) -> Any:
    return props.FloatProperty(name="Sway", min=0, max=90,
                               description="Degrees by which plants with wind rock", **more)


def view_of(settings: Any) -> View:
    return View(settings.camera, settings.sway, settings.viewport_limit)


def _apply_view(settings: Any, _context: Any) -> None:
    settings.shown, settings.total = set_view(settings.id_data, settings.built, view_of(settings))


class Source(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {"object": props.PointerProperty(type=bpy.types.Object)}


class Written(bpy.types.PropertyGroup):  # type: ignore[misc]
    """A surface or a layer of the recipe that this scene's objects make."""

    __annotations__ = {
        "kind": props.EnumProperty(items=[("surface", "Surface", ""), ("layer", "Layer", "")]),
        "recipe": props.StringProperty(),  # Its file's name.
        "sources": props.CollectionProperty(type=Source),
    }


class Note(bpy.types.PropertyGroup):  # type: ignore[misc]
    """Its name is a warning or an error of the last rebuild."""

    __annotations__ = {"is_error": props.BoolProperty()}


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "recipe": props.StringProperty(
            name="Recipe", subtype="FILE_PATH", options=_RELATIVE,
            description="A recipe, or else a layout or a world's manifest.json"),
        "ground": props.BoolProperty(
            name="Ground", default=True,
            description="Bring in the recipe's terrain and surfaces with the next rebuild"),
        "viewport_limit": props.IntProperty(
            name="Viewport Limit", min=0, default=250_000, update=_apply_view, options=set(),
            description="Thin the most numerous plants until the viewport has about this many "
                        "instances, or 0 for no limit. Renders have them all"),
        "camera": props.PointerProperty(
            name="Cull From", type=bpy.types.Object, update=_apply_view,
            description="Apply cull distances and levels of detail from this object"),
        "sway": sway_property(update=_apply_view, options=set()),
        "written": props.CollectionProperty(type=Written),
        # Of the last rebuild.
        "built": props.StringProperty(),
        "shown": props.IntProperty(),
        "total": props.IntProperty(),
        "notes": props.CollectionProperty(type=Note),
    }


CLASSES = (Source, Written, Note, Settings)
