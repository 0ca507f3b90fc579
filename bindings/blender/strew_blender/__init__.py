"""File > Import > Strew, and the sidebar's panel. See docs/engines/blender.md."""
import sys
import types

import bpy

from . import operators, panel, settings
from .importer import StrewError, import_layout
from .recipes import rebuild
from .writing import write_layer, write_surface

__all__ = ["StrewError", "import_layout", "rebuild", "write_layer", "write_surface"]

# Before 4.2, Blender reads this in the place of the manifest.
bl_info = {
    "name": "Strew",
    "description": "Scatter trees, grass and rocks from a recipe",
    "version": (0, 0, 0),  # pack.cmake fills it in.
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Strew, and File > Import > Strew",
    "category": "Import-Export",
}

_CLASSES = (*settings.CLASSES, *operators.CLASSES, panel.StrewPanel)

# An extension's module is named after its repository, so scripts get this one. It has no file,
# since Blender warns of an extension's files under any other name.
_FOR_SCRIPTS = types.ModuleType("strew_blender", __doc__)
vars(_FOR_SCRIPTS).update({name: globals()[name] for name in __all__})


def register() -> None:
    for one in _CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.strew_settings = bpy.props.PointerProperty(type=settings.Settings)
    bpy.types.TOPBAR_MT_file_import.append(operators.draw_menu_item)
    sys.modules.setdefault("strew_blender", _FOR_SCRIPTS)


def unregister() -> None:
    if sys.modules.get("strew_blender") is _FOR_SCRIPTS:
        del sys.modules["strew_blender"]
    bpy.types.TOPBAR_MT_file_import.remove(operators.draw_menu_item)
    del bpy.types.Scene.strew_settings
    for one in reversed(_CLASSES):
        bpy.utils.unregister_class(one)
