"""The Strew tab of the 3D viewport's sidebar."""
import textwrap
from typing import Any

import bpy

from .operators import Forget, Rebuild, Write, WriteAgain

_ICONS = {"surface": "MESH_GRID", "layer": "OUTLINER_OB_GROUP_INSTANCE"}
_LETTER_PIXELS, _MARGIN_PIXELS = 6.5, 80


def _draw_note(layout: Any, note: Any, letters: int) -> None:
    column = layout.box().column(align=True)
    column.alert, column.scale_y = note.is_error, 0.8
    for number, line in enumerate(textwrap.wrap(note.name, letters)):
        column.label(text=line, translate=False, icon="BLANK1" if number else "ERROR")


class StrewPanel(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "VIEW3D_PT_strew"
    bl_label = bl_category = "Strew"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.strew_settings
        layout.prop(settings, "recipe", text="")
        row = layout.row()
        row.scale_y = 1.4
        row.operator(Rebuild.bl_idname, icon="FILE_REFRESH")
        layout.prop(settings, "ground")
        width = context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS
        for note in settings.notes:
            _draw_note(layout, note, max(12, int(width / _LETTER_PIXELS)))

        layout.separator()
        layout.prop(settings, "viewport_limit")
        if settings.shown < settings.total:
            layout.label(text=f"Showing {settings.shown:,} of {settings.total:,}", icon="HIDE_ON")
        elif settings.built:
            layout.label(text=f"{settings.total:,} instances", icon="HIDE_OFF")
        layout.prop(settings, "camera")
        layout.prop(settings, "sway")

        layout.separator()
        layout.label(text="Add the selection to the recipe")
        row = layout.row(align=True)
        for kind, icon in _ICONS.items():
            row.operator(Write.bl_idname, text=f"As {kind.title()}", icon=icon).kind = kind
        for index, written in enumerate(settings.written):
            if written.recipe != bpy.path.basename(settings.recipe):
                continue
            row = layout.row(align=True)
            row.label(text=written.name, translate=False, icon=_ICONS[written.kind])
            row.operator(WriteAgain.bl_idname, text="", icon="EXPORT").index = index
            row.operator(Forget.bl_idname, text="", icon="X").index = index
