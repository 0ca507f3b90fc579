"""File > Import > Strew. Scripts call import_layout; see docs/engines/blender.md."""
from typing import Any

import bpy
from bpy_extras.io_utils import ImportHelper

from .importer import StrewError, import_layout

__all__ = ["StrewError", "import_layout"]

bl_info = {
    "name": "Strew",
    "description": "Imports Strew's layouts and worlds as geometry-node instances",
    "version": (1, 0, 0),
    "blender": (3, 4, 0),
    "location": "File > Import > Strew",
    "category": "Import-Export",
}


class ImportStrew(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Import a layout or a world's manifest.json, or update an earlier import of it"""

    bl_idname = "import_scene.strew"
    bl_label = "Import Strew"
    bl_options = {"REGISTER", "UNDO"}

    # Blender takes an operator's properties from its annotations.
    __annotations__ = {
        "filter_glob": bpy.props.StringProperty(default="*.glb;*.strew;manifest.json",
                                                options={"HIDDEN"}),
        "import_name": bpy.props.StringProperty(
            name="Name", options={"SKIP_SAVE"},
            description="An import replaces the earlier one of this name. By default, the file's"),
        "use_camera": bpy.props.BoolProperty(
            name="Cull and LODs",
            description="Apply cull distances and levels of detail from the scene's camera"),
        "sway": bpy.props.FloatProperty(
            name="Sway", min=0, max=90, description="Degrees by which plants with wind rock"),
        "ground_only": bpy.props.BoolProperty(
            name="Ground Only", options={"SKIP_SAVE"},
            description="Take only the ground of a .glb written with --terrain, as for a world"),
    }

    def execute(self, context: Any) -> set[str]:
        camera = context.scene.camera if self.use_camera else None
        try:
            summary = import_layout(self.filepath, self.import_name, camera, self.sway,
                                    self.ground_only)
        except StrewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if self.use_camera and camera is None:
            summary.warnings.append("the scene has no camera, so nothing is culled")
        self.report({"INFO"}, "The ground is up to date" if self.ground_only else str(summary))
        for warning in summary.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


def draw_menu_item(menu: Any, _context: Any) -> None:
    menu.layout.operator(ImportStrew.bl_idname, text="Strew (.glb, .strew, manifest.json)")


def register() -> None:
    bpy.utils.register_class(ImportStrew)
    bpy.types.TOPBAR_MT_file_import.append(draw_menu_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(draw_menu_item)
    bpy.utils.unregister_class(ImportStrew)
