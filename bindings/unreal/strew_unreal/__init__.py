"""Imports a layout or a world into the open level; see docs/engines/unreal.md.

    import strew_unreal
    strew_unreal.import_layout("D:/terrain/world")
"""
from .level import StrewError, import_layout

__all__ = ["StrewError", "import_layout"]
