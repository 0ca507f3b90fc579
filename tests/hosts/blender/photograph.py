"""Renders a .glb as the extension imports it, and as Blender does: -- GLB ENGINE PREFIX"""
import math
import sys

import bpy
import strew_blender

path, engine, prefix = sys.argv[-3:]


def add(data, place, degrees):
    one = bpy.data.objects.new(data.name, data)
    one.location, one.rotation_euler = place, [math.radians(angle) for angle in degrees]
    bpy.context.scene.collection.objects.link(one)
    return one


for name in "strew", "own":
    bpy.ops.wm.read_homefile(use_empty=True)
    if name == "strew":
        strew_blender.import_layout(path)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    scene = bpy.context.scene
    scene.camera = add(bpy.data.cameras.new("eye"), (10, -27, 5), (84, 0, 0))
    scene.camera.data.lens = 30
    add(bpy.data.lights.new("sun", "SUN"), (0, 0, 0), (40, 0, 30)).data.energy = 3
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.32, 0.45, 0.7, 1)
    scene.render.engine, scene.render.filepath = engine, f"{prefix}-{name}.png"
    scene.render.resolution_x, scene.render.resolution_y = 480, 270
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 1
    bpy.ops.render.render(write_still=True)
