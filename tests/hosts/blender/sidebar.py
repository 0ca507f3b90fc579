"""Uses the panel in a real window, and takes a screenshot: -- RECIPE PICTURE"""
import os
import sys
import traceback

import bpy
from PIL import ImageGrab

recipe, picture = sys.argv[-2:]
window = bpy.context.window_manager.windows[0]
area = next(one for one in window.screen.areas if one.type == "VIEW_3D")
regions = {one.type: one for one in area.regions}


def steps():
    area.spaces[0].show_region_ui = True
    yield
    regions["UI"].active_panel_category = "Strew"
    with bpy.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
        settings = bpy.context.scene.strew_settings
        settings.recipe, settings.viewport_limit = recipe, 200
        bpy.data.objects["Cube"].location = (10, -10, 1)
        bpy.ops.strew.write(kind="surface", name="hut")
        area.spaces[0].clip_end = 10
        bpy.ops.strew.rebuild()
        assert 60 < area.spaces[0].clip_end < 200
        view = area.spaces[0].region_3d
        view.view_location, view.view_distance = (13, -10, 2), 45
    area.tag_redraw()
    yield
    # Blender's own screenshots are black under Xvfb.
    screen = ImageGrab.grab()
    screen.crop(screen.getbbox()).save(picture)


def advance(remaining=steps()):
    try:
        next(remaining)
        return 2
    except StopIteration:
        bpy.ops.wm.quit_blender()
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.app.timers.register(advance, first_interval=2)
