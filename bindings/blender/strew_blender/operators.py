"""The add-on's commands. Blender takes an operator's properties from its annotations."""
import re
from typing import Any

import bpy
import numpy
from bpy import props
from bpy_extras.io_utils import ImportHelper

from .importer import StrewError, import_layout, made_by_imports
from .recipes import rebuild, sources_of
from .settings import sway_property
from .writing import drawn, write_layer, write_surface

_WRITERS = {"surface": write_surface, "layer": write_layer}


class ImportStrew(bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Import a layout or a world's manifest.json, or update an earlier import of it"""

    bl_idname = "import_scene.strew"
    bl_label = "Import Strew"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        "filter_glob": props.StringProperty(default="*.glb;*.strew;manifest.json",
                                            options={"HIDDEN"}),
        "import_name": props.StringProperty(
            name="Name", options={"SKIP_SAVE"},
            description="An import replaces the earlier one of this name. By default, the file's"),
        "use_camera": props.BoolProperty(
            name="Cull and LODs",
            description="Apply cull distances and levels of detail from the scene's camera"),
        "sway": sway_property(),
        "ground_only": props.BoolProperty(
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


def _see_far_enough(context: Any) -> None:
    """A viewport starts with a Clip End of 1 km."""
    if getattr(context.space_data, "type", "") != "VIEW_3D":
        return
    context.view_layer.update()
    corners = [numpy.add(one.location, one.bound_box)
               for one in made_by_imports(context.scene) if one]
    if corners:
        across = float(numpy.linalg.norm(numpy.ptp(numpy.vstack(corners), axis=0)))
        context.space_data.clip_end = max(context.space_data.clip_end, 3 * across)


class Rebuild(bpy.types.Operator):  # type: ignore[misc]
    """Place the recipe's instances, and replace the cells that have changed"""

    bl_idname = "strew.rebuild"
    bl_label = "Rebuild"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        notes = context.scene.strew_settings.notes
        notes.clear()
        context.window_manager.progress_begin(0, 100)
        try:
            summary = rebuild()
        except StrewError as error:
            note = notes.add()
            note.name, note.is_error = str(error), True
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            context.window_manager.progress_end()
        for warning in summary.warnings:
            notes.add().name = warning
        _see_far_enough(context)
        self.report({"INFO"}, str(summary))
        return {"FINISHED"}


def _write(operator: Any, kind: str, name: str, objects: list[Any], replace: bool) -> set[str]:
    try:
        path = _WRITERS[kind](name, objects, replace)
    except StrewError as error:
        operator.report({"ERROR"}, str(error))
        return {"CANCELLED"}
    operator.report({"INFO"}, f"Wrote {path.name}; rebuild to see what it changes")
    return {"FINISHED"}


class Write(bpy.types.Operator):  # type: ignore[misc]
    bl_idname = "strew.write"
    bl_label = "Add to the Recipe"
    bl_options = {"UNDO"}

    __annotations__ = {
        "kind": props.EnumProperty(options={"HIDDEN"}, items=[
            ("surface", "Surface", ""), ("layer", "Layer", "")]),
        "name": props.StringProperty(name="Name", options={"SKIP_SAVE"},
                                     description="By default, the active object's"),
        "replace": props.BoolProperty(
            name="Replace", options={"SKIP_SAVE"},
            description="Overwrite a file of this name that another scene wrote"),
    }

    @classmethod
    def description(cls, _context: Any, given: Any) -> str:
        return ("Write the selected meshes as a surface, which layers grow on or keep clear of"
                if given.kind == "surface" else
                "Write the selected objects as a layer of placed instances, which others can avoid")

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT" and context.selected_objects)

    def _name(self, context: Any) -> str:
        objects = drawn(context.selected_objects)
        leader = context.object if context.object in objects else next(iter(objects), None)
        plain = re.sub(r"\W+", "_", re.sub(r"\.\d+$", "", leader.name)) if leader else ""
        return str(self.name or plain)

    def invoke(self, context: Any, _event: Any) -> Any:
        self.name = self._name(context)
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Any) -> set[str]:
        return _write(self, self.kind, self._name(context), context.selected_objects, self.replace)


class WriteAgain(bpy.types.Operator):  # type: ignore[misc]
    """Write the same objects again, as they now are"""

    bl_idname = "strew.write_again"
    bl_label = "Write Again"
    bl_options = {"INTERNAL"}

    __annotations__ = {"index": props.IntProperty()}

    def execute(self, context: Any) -> set[str]:
        written = context.scene.strew_settings.written[self.index]
        return _write(self, written.kind, written.name, sources_of(written, context.scene), False)


class Forget(bpy.types.Operator):  # type: ignore[misc]
    """Part these objects from the recipe, which keeps its entry and the file"""

    bl_idname = "strew.forget"
    bl_label = "Forget"
    bl_options = {"INTERNAL", "UNDO"}

    __annotations__ = {"index": props.IntProperty()}

    def execute(self, context: Any) -> set[str]:
        context.scene.strew_settings.written.remove(self.index)
        return {"FINISHED"}


CLASSES = (ImportStrew, Rebuild, Write, WriteAgain, Forget)
