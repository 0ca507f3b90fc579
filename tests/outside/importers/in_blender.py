"""The add-on's tests, which run inside Blender: 3.4 from ../test_blender.py, and 5 from hosts/."""
import importlib
import json
import os

import bpy
import lopsided
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from PIL import Image


@pytest.fixture(scope="module")
def add_on(tmp_path_factory):
    if bpy.app.version >= (4, 2, 0):
        bpy.ops.extensions.package_install_files(
            filepath=os.environ["STREW_EXTENSION"], repo="user_default", enable_on_install=True)
        assert "bl_ext.user_default.strew_blender" in bpy.context.preferences.addons
    else:
        folder = tmp_path_factory.mktemp("packed")
        lopsided.pack(folder)
        bpy.ops.preferences.addon_install(filepath=str(folder / "strew_blender.zip"))
        bpy.ops.preferences.addon_enable(module="strew_blender")
    return importlib.import_module("strew_blender")


@pytest.fixture(autouse=True)
def empty_file(add_on):
    bpy.ops.wm.read_homefile(use_empty=True)


def evaluated():
    return (one for one in bpy.context.evaluated_depsgraph_get().object_instances
            if one.is_instance)


def instances(chosen=lambda one: True):
    return np.fromiter((number for one in evaluated() if chosen(one)
                        for row in one.matrix_world[:3] for number in row),
                       np.float32).reshape(-1, 3, 4)


def is_flag(one):
    return len(one.object.data.polygons) == 4


def assert_scene_holds(rows, chosen=lambda one: True):
    lopsided.assert_same_instances("blender", instances(chosen), lopsided.poses_of(rows))


def link(name, data=None):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def ground_pieces():
    return [one for one in bpy.context.scene.objects if one.users_collection[0].name == "ground"]


def test_a_million_instances_are_those_of_the_csv(tmp_path):
    recipe = lopsided.write_recipe(tmp_path, layers=[
        {"name": "flags", "assets": ["flag.gltf"], "grid_size": 0.5, "tilt": 20, "sink": False,
         "scale": {"x": [0.5, 1], "y": [1, 2], "z": [0.7, 0.9]}}])
    lopsided.strew("scatter", recipe, "-o", tmp_path / "many.strew", "--assets")
    lopsided.strew("scatter", recipe, "-o", tmp_path / "many.csv")
    assert bpy.ops.import_scene.strew(filepath=str(tmp_path / "many.strew")) == {"FINISHED"}
    poses = np.loadtxt(tmp_path / "many.csv", delimiter=",", skiprows=1, usecols=range(3, 13))
    assert len(poses) > 1_000_000 and len(bpy.context.scene.objects) == 4
    lopsided.assert_same_instances("blender", instances(), poses)


@pytest.mark.parametrize("make", lopsided.EVERY_SOURCE)
def test_gives_the_instances_ids_and_attributes_of_the_csv(add_on, tmp_path, make):
    path, rows = make(tmp_path)
    add_on.import_layout(path)
    assert_scene_holds(rows)
    found = {}
    for points in set(bpy.context.scene.objects) - set(ground_pieces()):
        flags = points.name.endswith(" flag")
        assert (points.visible_shadow, points["strew_collision"]) == (not flags, flags)
        columns = {name: one.data for name, one in points.data.attributes.items()}
        for i, (low, high) in enumerate(zip(columns["strew_id_low"], columns["strew_id_high"])):
            found[flags, high.value << 32 | low.value % 2**32] = (
                [*columns["tint"][i].vector, columns["radius_"][i].value] if flags
                else [columns["phase"][i].value])
    for row in rows:
        flags = row["layer"] == "flags"
        wanted = lopsided.numbers([row], "tint.x tint.y tint.z radius" if flags else "phase")[0]
        assert np.allclose(found[flags, int(row["id"])], wanted)


def test_a_glb_without_ids_gives_its_instances_and_textures(tmp_path):
    path, rows = lopsided.scatter_glb(tmp_path, options=[])
    assert bpy.ops.import_scene.strew(filepath=str(path)) == {"FINISHED"}
    assert_scene_holds(rows)
    assert all("strew_id_low" not in one.data.attributes for one in bpy.context.scene.objects)
    assert [image.size[:] for image in bpy.data.images] == [(2, 2)]


def test_a_plant_on_its_side_keeps_its_turn(add_on, tmp_path):
    path, rows = lopsided.scatter(tmp_path, layers=[
        {"name": "fallen", "assets": ["flag.gltf"], "density": 0.001, "sink": False, "yaw": 0,
         "lean": {"by": 90, "toward": 90}}])
    add_on.import_layout(path)
    assert np.abs(instances()[:, 2, 0]).min() > 0.99999
    assert_scene_holds(rows)


def test_nothing_is_mirrored_or_turned_against_a_displaced_grid(add_on, tmp_path):
    path, _ = lopsided.scatter(tmp_path)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=64, y_subdivisions=64, size=512,
                                    location=(256, -256, 0))
    ground = bpy.context.object
    # Samples are vertices, so the grid's edges are at the centres of the outer pixels.
    for corner in ground.data.uv_layers[0].data:
        corner.uv = [(64 * part + 0.5) / 65 for part in corner.uv]
    displace = ground.modifiers.new("height", "DISPLACE")
    displace.texture = bpy.data.textures.new("height", "IMAGE")
    displace.texture.image = bpy.data.images.load(str(tmp_path / "height.png"))
    displace.texture.image.colorspace_settings.name = "Non-Color"
    displace.texture.use_interpolation = False
    displace.texture_coords, displace.mid_level, displace.strength = "UV", 0, 655.35
    tree = BVHTree.FromObject(ground, bpy.context.evaluated_depsgraph_get())

    def clearance(points):
        hits = [tree.ray_cast((x - 256, y + 256, 700), (0, 0, -1))[0] for x, y, _ in points]
        return points[:, 2] - [hit.z if hit else np.nan for hit in hits]

    add_on.import_layout(path)
    assert bpy.context.object == ground and bpy.context.selected_objects == [ground]
    vertices = [vertex.co[:] for vertex in bpy.data.objects["flag_LOD0 (Strew)"].data.vertices]
    lopsided.assert_flags_fit(instances(is_flag), vertices, clearance, [0.5, -0.866, 0], False)


def test_a_glb_brings_the_ground_that_its_instances_stand_on(add_on, tmp_path):
    path, rows = lopsided.scatter_glb(tmp_path)
    add_on.import_layout(path)
    ground, = ground_pieces()
    bpy.context.view_layer.update()
    for x, y, z in lopsided.numbers(rows, "x y z")[::10]:
        start = ground.matrix_world.inverted() @ Vector((x, -z, 700))
        hit = ground.matrix_world @ ground.ray_cast(start, (0, 0, -1))[1]
        assert abs(hit.z - y) < 0.01
    add_on.import_layout(path)
    assert ground_pieces() == [ground]
    width = ground.dimensions.x
    lopsided.scatter_glb(tmp_path, options=["--terrain", "--region", "0,0,256,256"])
    add_on.import_layout(path)
    bpy.context.view_layer.update()
    assert [one.dimensions.x < 0.6 * width for one in ground_pieces()] == [True]


def test_a_world_takes_its_ground_from_a_glb(add_on, tmp_path):
    world, rows = lopsided.build_glb(tmp_path)
    path, _ = lopsided.scatter_glb(tmp_path)
    add_on.import_layout(world)
    bpy.ops.import_scene.strew(filepath=str(path), import_name="world", ground_only=True)
    assert add_on.import_layout(world).written == 0
    assert len(ground_pieces()) == 1
    assert_scene_holds(rows)
    with pytest.raises(add_on.StrewError, match="--terrain"):
        add_on.import_layout(world, ground_only=True)


def test_a_camera_picks_levels_and_culls(add_on, tmp_path):
    path, rows = lopsided.scatter(tmp_path)
    eye = link("eye")
    add_on.import_layout(path, camera=eye)
    eye.location = (400, -100, 300)
    distances = np.linalg.norm(lopsided.numbers(rows, "x y z") - (400, 300, 100), axis=1)
    flags = [(row, far) for row, far in zip(rows, distances) if row["layer"] == "flags"]
    assert_scene_holds([row for row, far in flags if far < 100], is_flag)
    assert_scene_holds([row for row, far in flags if 100 <= far < 300],
                       lambda one: one.parent.name.endswith(" flag") and not is_flag(one))
    assert_scene_holds([row for row in rows if row["layer"] != "flags"],
                       lambda one: not one.parent.name.endswith(" flag"))


def test_made_levels_end_in_cards(add_on, tmp_path):
    world, distances = lopsided.build_far_tree(tmp_path)
    eye = link("eye")
    add_on.import_layout(world, camera=eye)
    faces = []
    for far in 0, *distances:
        eye.location = (8 + 1.1 * far, -8, 205)
        faces += [len(one.object.data.polygons) for one in evaluated()]
    assert len(faces) == len(distances) + 1 and faces[-1] == 14
    assert all(2 * coarse <= fine for fine, coarse in zip(faces, faces[1:]))


def test_a_render_keeps_the_last_mesh_in_the_place_of_cards(add_on, tmp_path):
    world, distances = lopsided.build_far_tree(tmp_path)
    eye = link("eye")
    add_on.import_layout(world, camera=eye)
    seen = []
    for far in distances[-2:]:
        eye.location = (8 + 1.1 * far, -8, 205)
        seen.append(rendered(tmp_path, (8, -8, 235), (0, 0, 0), 1 - len(seen)))
    assert len(seen[0]) > 20 and np.array_equal(*seen)


def test_plants_with_wind_rock_about_their_feet_by_their_phase(add_on, tmp_path):
    path, rows = lopsided.scatter(tmp_path, layers=[
        {"name": "ferns", "assets": [{"mesh": "builtin:fern", "wind": True}], "density": 0.001,
         "yaw": 0}])
    add_on.import_layout(path, sway=10)
    bpy.context.scene.frame_set(bpy.context.scene.render.fps)
    half = np.radians(5) * np.sin(2 * np.pi * (0.4 + lopsided.numbers(rows, "phase")[:, 0]))
    poses = lopsided.poses_of(rows)
    poses[:, 5], poses[:, 6] = -np.sin(half), np.cos(half)
    found = instances()
    found[:, :, 3] = np.round(found[:, :, 3] * 4096) / 4096
    lopsided.assert_same_instances("blender", found, poses)


def test_importing_again_replaces_changed_cells_and_keeps_the_artists_own(add_on, tmp_path):
    world, _ = lopsided.build(tmp_path)
    add_on.import_layout(world)
    objects = bpy.data.objects
    copy = objects["cell_0_0 flag"].copy()
    copy.name = "copy"
    objects["cell_0_0 flag"].users_collection[0].objects.link(copy)
    link("bench").parent = objects["cell_0_0 flag"]
    objects["cell_1_0 flag"].modifiers.new("mine", "NODES")
    objects["cell_1_0 flag"].name = "renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    objects = bpy.data.objects
    counts = len(objects), len(bpy.data.meshes), len(bpy.data.node_groups)
    assert add_on.import_layout(world / "manifest.json").written == 0
    assert counts == (len(objects), len(bpy.data.meshes), len(bpy.data.node_groups))

    _, rows = lopsided.build(tmp_path, clearing=lopsided.CLEARING)
    far = objects["cell_3_3 flag"].data
    summary = add_on.import_layout(world)
    assert (summary.written, summary.kept, summary.removed) == (2, 13, 1)
    assert objects["cell_3_3 flag"].data == far and "mine" in objects["renamed"].modifiers
    assert {"copy", "bench"} <= set(bpy.context.scene.objects.keys())
    assert_scene_holds(rows, lambda one: one.parent.name != "copy")

    objects.remove(objects["cell_3_3 flag"])
    objects["cell_2_2 flag"].users_collection[0].objects.unlink(objects["cell_2_2 flag"])
    assert add_on.import_layout(world).written == 2
    assert_scene_holds(rows, lambda one: one.parent.name != "copy")


@pytest.mark.parametrize("in_collection", [False, True])
def test_an_engine_name_takes_the_place_of_the_stand_in(add_on, tmp_path, in_collection):
    path, rows = lopsided.scatter(tmp_path, engine={"blender": "Mine"})
    assert '"Mine"' in add_on.import_layout(path).warnings[0]
    bpy.ops.mesh.primitive_cube_add()
    if in_collection:
        bpy.data.collections.new("Mine").objects.link(bpy.context.object)
    else:
        bpy.context.object.name = "Mine"
    assert not add_on.import_layout(path).warnings
    assert_scene_holds([row for row in rows if row["layer"] != "flags"],
                       lambda one: len(one.object.data.polygons) == 6)


def test_an_engine_name_never_finds_what_the_import_made(add_on, tmp_path):
    path, rows = lopsided.scatter(tmp_path, layers=[
        {"name": "pine", "density": 0.001,
         "assets": [{"mesh": "builtin:pine", "engine": {"blender": "pine"}}]}])
    for _ in range(2):
        assert '"pine"' in add_on.import_layout(path).warnings[0]
    assert_scene_holds(rows)


def test_a_layout_that_has_become_empty_empties_the_scene(add_on, tmp_path):
    add_on.import_layout(lopsided.scatter(tmp_path)[0])
    path, _ = lopsided.scatter(tmp_path, clearing={"circle": [0, 0], "radius": 9000})
    assert add_on.import_layout(path).removed == 4
    assert not bpy.context.scene.objects


def test_a_damaged_world_leaves_the_scene_alone(tmp_path):
    world, _ = lopsided.build(tmp_path)
    lopsided.flip_a_bit(world / "cell_3_3.strew")
    with pytest.raises(RuntimeError, match="cell_3_3.strew: it is damaged"):
        bpy.ops.import_scene.strew(filepath=str(world))
    assert not bpy.data.objects and not bpy.data.collections


def rendered(folder, place, degrees, sun):
    """The opaque pixels of a small picture by Cycles."""
    scene = bpy.context.scene
    scene.camera = link("camera", bpy.data.cameras.new("camera"))
    scene.camera.location, scene.camera.rotation_euler = place, np.radians(degrees)
    link("sun", bpy.data.lights.new("sun", "SUN")).data.energy = sun
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.view_settings.view_transform = "Standard"
    scene.render.film_transparent, scene.render.filepath = True, str(folder / "picture.png")
    bpy.ops.render.render(write_still=True)
    pixels = np.array(Image.open(folder / "picture.png"))
    return pixels[pixels[:, :, 3] == 255]


def unlit(document):
    document["materials"][0]["extensions"] = {"KHR_materials_unlit": {}}
    document["extensionsUsed"] = ["KHR_materials_unlit"]


def without_material(document):
    del document["meshes"][0]["primitives"][0]["material"]


@pytest.mark.parametrize("change", [len, unlit, without_material])
@pytest.mark.parametrize("tint", [{}, {"tint": ["#ff0000"]}])
def test_a_render_shows_the_tint(add_on, tmp_path, tint, change):
    lopsided.write_export(tmp_path, change)
    path, _ = lopsided.build_glb(tmp_path, layers=[
        {"name": "flags", "assets": ["export.gltf"], "density": 0.002, "scale": 20, **tint}])
    add_on.import_layout(path)
    red, green, _, _ = np.median(rendered(tmp_path, (256, -256, 700), (0, 0, 0), 5), axis=0)
    assert red > 100 and (green < red / 2 if tint else abs(green - red) < 5)


def with_each_face_twice(document):
    lopsided.set_indices(document, [0, 1, 2, 2, 1, 0, 0, 2, 3, 3, 2, 0])


def test_models_keep_triangles_that_lie_back_to_back(add_on, tmp_path):
    lopsided.write_export(tmp_path, with_each_face_twice)
    wanted = {"builtin:grass": 72, "builtin:flower": 28, "export.gltf": 4}
    add_on.import_layout(lopsided.scatter(tmp_path, layers=[
        {"name": "plants", "count": 50, "assets": list(wanted)}])[0])
    assert sorted({len(one.object.data.polygons) for one in evaluated()}) == sorted(wanted.values())


def test_grass_is_green_in_the_solid_viewport(add_on, tmp_path):
    add_on.import_layout(lopsided.scatter(tmp_path, layers=[
        {"name": "tuft", "count": 1, "assets": ["builtin:grass"]}])[0])
    assert bpy.data.materials["grass blades"].diffuse_color[:] == pytest.approx(
        (0.34, 0.42, 0.045, 1))


def test_cycles_lights_every_blade_of_grass(add_on, tmp_path):
    path, (row,) = lopsided.scatter(tmp_path, layers=[
        {"name": "tuft", "count": 1, "assets": ["builtin:grass"], "scale": 10}])
    add_on.import_layout(path)
    bpy.context.scene.world = bpy.data.worlds.new("sky")
    bpy.context.scene.world.color = (1, 1, 1)
    x, y, z = lopsided.numbers([row], "x y z")[0]
    pixels = rendered(tmp_path, (x, -z, y + 12), (0, 0, 0), 5)
    assert len(pixels) > 50 and np.quantile(pixels[:, 1], 0.25) > 100


# The sidebar's panel.

def choose(recipe):
    bpy.context.scene.strew_settings.recipe = str(recipe)
    return bpy.context.scene.strew_settings


def test_the_panel_rebuilds_what_changed_and_remembers_its_options(add_on, tmp_path):
    recipe = lopsided.write_recipe(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    choose("//recipe.json").viewport_limit = 9000
    before = set(tmp_path.iterdir())
    assert bpy.ops.strew.rebuild() == {"FINISHED"}
    assert set(tmp_path.iterdir()) == before
    assert_scene_holds(lopsided.table(recipe))
    assert len(ground_pieces()) == 1

    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert bpy.context.scene.strew_settings.viewport_limit == 9000
    assert add_on.rebuild().written == 0
    lopsided.write_recipe(tmp_path, clearing=lopsided.CLEARING)
    bpy.context.scene.strew_settings.ground = False
    summary = add_on.rebuild()
    assert (summary.written, summary.kept) == (1, 3) and not ground_pieces()
    assert_scene_holds(lopsided.table(recipe))


def test_the_artists_materials_and_modifiers_outlast_new_ground_and_models(add_on, tmp_path):
    def rebuild(size, height):
        recipe = lopsided.write_recipe(tmp_path, layers=[{"name": "flags", "count": 9, "assets": [
            {"mesh": "flag.gltf", "unit_scale": size,
             "lods": [{"mesh": "flag.gltf", "distance": 50}]}]}])
        keys = json.loads(recipe.read_text())
        keys["terrain"] = {"heightmap": "height.png", "size": 512, "height_range": [0, height]}
        keys["surfaces"] = {"crag": {"mesh": "flag.gltf", "position": [9, height, 9],
                                     "scale": size, "blocks": False}}
        recipe.write_text(json.dumps(keys))
        choose(recipe)
        add_on.rebuild()
        bpy.context.view_layer.update()
        return sorted(ground_pieces(), key=lambda one: one.dimensions.x)

    def flags_material():
        return {one.object.data.materials[0].original for one in evaluated()}

    crag, terrain = rebuild(1, 100)
    height, edited = terrain.dimensions.z, flags_material()
    assert len(bpy.data.images) == 1
    terrain.data.materials[0] = bpy.data.materials.new("moss")
    terrain.modifiers.new("mine", "TRIANGULATE")
    assert rebuild(2, 200) == [crag, terrain]
    assert terrain.dimensions.z == pytest.approx(2 * height) and crag.location.z == 200
    assert terrain.data.materials[0].name == "moss" and "mine" in terrain.modifiers
    assert flags_material() == edited
    assert sum(one.users > 0 for one in bpy.data.materials) == 2 and len(bpy.data.images) == 1


def test_a_bad_recipe_is_named_in_the_panel_and_leaves_the_scene_alone(tmp_path):
    recipe = lopsided.write_recipe(tmp_path)
    settings, rows = choose(recipe), lopsided.table(recipe)
    bpy.ops.strew.rebuild()
    recipe.write_text(recipe.read_text().replace("density", "densty"))
    with pytest.raises(RuntimeError, match=r"recipe.json:1:\d+.*density"):
        bpy.ops.strew.rebuild()
    assert [note.is_error for note in settings.notes] == [True]
    assert_scene_holds(rows)


def test_the_viewport_loses_grass_before_trees_and_a_render_loses_nothing(tmp_path):
    settings = choose(lopsided.write_recipe(tmp_path, layers=[
        {"name": "flags", "count": 100, "assets": ["flag.gltf"]},
        {"name": "cover", "count": 5000, "assets": ["builtin:decal"], "scale": 4, "sink": False},
        {"name": "later", "density": 1, "assets": ["builtin:grass"], "runtime": True}]))
    settings.ground = False
    bpy.ops.strew.rebuild()
    assert len(instances()) == 5100 and any('"later"' in note.name for note in settings.notes)
    whole = len(rendered(tmp_path, (256, -256, 700), (0, 0, 0), 5))
    settings.viewport_limit = 600
    assert (settings.shown, settings.total) == (600, 5100)
    assert len(instances(is_flag)) == 100 and abs(len(instances()) - 600) < 60
    assert len(rendered(tmp_path, (256, -256, 700), (0, 0, 0), 5)) == whole > 500


def test_a_mesh_starts_a_recipe_whose_plants_follow_it(tmp_path):
    bpy.ops.mesh.primitive_grid_add(size=60, location=(300, 200, 7), rotation=(0.2, 0.1, 0.5))
    hill = bpy.context.object
    hill.scale = (1, 2, 1)
    hill.modifiers.new("lift", "DISPLACE").strength = 6
    choose(tmp_path / "new.json")
    bpy.ops.strew.write(kind="surface")
    recipe = json.loads((tmp_path / "new.json").read_text())
    assert recipe["surfaces"] == {"Grid": {"mesh": "Grid.surface.glb"}}
    recipe["layers"][0]["sink"] = False
    (tmp_path / "new.json").write_text(json.dumps(recipe))
    for lift in 0, 5:
        hill.location.z += lift
        bpy.ops.strew.write_again(index=0)
        bpy.ops.strew.rebuild()
        feet = instances()[:, :, 3]
        assert len(feet) > 50 and not ground_pieces()
        heights = [(hill.matrix_world.inverted() @ Vector(foot)).z for foot in feet]
        assert heights == pytest.approx([3] * len(feet), abs=0.002)
    assert bpy.context.selected_objects == [hill] and len(hill.users_collection) == 1


def test_selected_objects_become_a_layer_that_stands_as_they_do(add_on, tmp_path):
    recipe = lopsided.write_recipe(tmp_path, layers=[
        {"name": "flags", "count": 9, "assets": ["flag.gltf"]}])
    recipe.write_text("// Mine.\n" + recipe.read_text())
    settings = choose(recipe)
    add_on.rebuild()
    bpy.ops.mesh.primitive_monkey_add(location=(40, -90, 230), rotation=(0.3, 0.2, 1))
    first = bpy.context.object
    second, parent = link("copy", first.data), link("parent")
    second.parent, second.scale, second.rotation_euler = parent, (1, 2, 3), (0, 0, 2)
    parent.location = (300, -20, 260)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.strew.write(kind="layer", name="heads")
    assert recipe.read_text().startswith("// Mine.\n")

    def corners(one, mesh):
        return np.array([(one.matrix_world @ vertex.co)[:] for vertex in mesh.vertices])

    add_on.rebuild()
    assert len(instances()) == 9  # The objects themselves show.
    bpy.ops.strew.forget(index=0)
    add_on.rebuild()
    placed = sorted((corners(one, one.object.data) for one in evaluated() if not is_flag(one)),
                    key=lambda points: points[0, 0])
    assert len(placed) == 2 and not settings.written
    for found, source in zip(placed, (first, second)):
        gaps = np.linalg.norm(corners(source, source.data)[:, None] - found, axis=2)
        assert gaps.min(axis=1).max() < 0.002


@pytest.mark.parametrize("name, says", [
    ("flags", "another layer"), ("theirs", "did not write it"), ("../up", "name cannot")])
def test_writing_replaces_nothing_of_anyone_elses(add_on, tmp_path, name, says):
    choose(lopsided.write_recipe(tmp_path))
    (tmp_path / "theirs.layer.glb").write_text("theirs")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    bpy.ops.mesh.primitive_cube_add(location=(40, -90, 230))
    with pytest.raises(add_on.StrewError, match=says):
        add_on.write_layer(name, [bpy.context.object])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
