"""The scenes and worlds that Strew writes, as Godot loads them."""
import csv
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glade import share_that_differs, write_glade
from hosts import PICTURES, RENDERERS, ROOT, SPARE_THREADS, godot_project, in_host

sys.path.insert(0, str(ROOT / "tests/outside"))
from test_scenes import (  # noqa: E402, F401
    FOREST, NORMALS, READERS, UV, assert_same_as_csv, clusters_of, folder, scatter, strew,
    test_a_world_changes_only_where_it_must_and_keeps_the_artists_work, test_an_empty_layout_opens,
    test_holds_the_instances_of_the_csv_within_their_boxes, test_names_stay_text,
    test_nothing_is_mirrored_or_turned_against_terrain3d, test_positions_stay_exact_far_from_zero,
    test_made_levels_end_in_cards,
    test_surfaces_stand_where_the_recipe_puts_them, turn, write_model, write_recipe)

SCRIPTS = Path(__file__).parent / "scenes"
UID = "uid://3xny2ts1i4dg"


@pytest.fixture
def form():
    return "tscn"


@pytest.fixture
def game(folder):  # noqa: F811
    return godot_project(folder, 160, 90, SPARE_THREADS)


def godot(project, *more, renderer=None, quiet=True, words=()):
    screen = ["--rendering-method", renderer, "--audio-driver", "Dummy"] if renderer \
        else ["--headless"]
    said = in_host("godot", *screen, "--path", project, *words, *more, cwd=project,
                   display=bool(renderer), seconds=1200)
    complaints = [line for line in re.findall(r"(?:ERROR|WARNING): .*\n.*", said)
                  if not re.search("Started the|Could not set V-Sync|certificates", line)]
    assert not (quiet and complaints), "\n".join(complaints)
    return said


def script(project, name, *words, **options):
    # A script that fails does not quit.
    return godot(project, "--quit-after", "20", "--script", SCRIPTS / f"{name}.gd", "--", *words,
                 **options)


def matrices_of(columns):
    """From Godot's four columns of three."""
    rows = np.swapaxes(columns, -1, -2)
    return np.concatenate([rows, np.broadcast_to([0, 0, 0, 1], (*rows.shape[:-2], 1, 4))], -2)


def surfaces_of(mesh):
    return [{**{key: one if key == "material" else np.array(one) for key, one in surface.items()},
             "triangles": np.reshape(surface["indices"], (-1, 3))[:, ::-1]}
            for surface in mesh["surfaces"]]


def describe(project, path, files=None, **options):
    """A scene's nodes by path, its clusters and its ground. `files` stands for res://."""
    said = script(project, "describe", f"res://{path}", project / "nodes.json", **options)
    found = json.loads((project / "nodes.json").read_text())
    nodes, resources = found["nodes"], found["resources"]
    for owner in [*nodes.values(), *resources.values(),
                  *(surface for one in resources.values() for surface in one.get("surfaces", ()))]:
        for key, value in owner.items():
            if isinstance(value, dict) and set(value) == {"resource"}:
                owner[key] = resources[value["resource"]]
        if "file" in owner:
            owner["file"] = (files or project) / owner["file"].removeprefix("res://")
    scene = {"nodes": nodes, "clusters": [], "loose": [], "said": said}
    for place, node in nodes.items():
        node["matrix"] = matrices_of(node["matrix"])
        nodes.get(place.rpartition("/")[0], {}).setdefault("children", {})[
            place.rpartition("/")[2]] = node
    for place, node in nodes.items():
        if place.startswith("ground_"):
            scene["loose"] += [{**one, "matrix": node["matrix"]}
                               for one in surfaces_of(node["mesh"])]
        if "metadata/ids" in node:
            scene["clusters"].append(cluster_of(node))
    return scene


def cluster_of(node):
    cluster = {"node": node, "layer": node["metadata/layer"], "asset": node["metadata/asset"],
               "ids": node["metadata/ids"], "attributes": node.get("metadata/attributes", {})}
    levels = [one for one in (node, *node.get("children", {}).values()) if "multimesh" in one]
    if not levels:
        own = matrices_of([child["transform"] for child in node["children"].values()])
        return {**cluster, "matrices": node["matrix"] @ own}
    first = levels[0]["multimesh"]
    rows = np.reshape(first["buffer"], (first["instance_count"], -1))
    own = matrices_of(first.get("drawn") or rows[:, :12].reshape(-1, 3, 4).swapaxes(1, 2))
    return {**cluster, "matrices": node["matrix"] @ own, "extra": rows[:, 12:], "nodes": levels,
            "levels": [surfaces_of(one["multimesh"]["mesh"]) for one in levels],
            "shared": first["mesh"]["file"],
            "box": levels[0]["custom_aabb"] + node["matrix"][:3, 3]}


def read_copy(path, **options):
    """In a project of its own, since an import adds files."""
    project = path.parents[1] / "copy"
    shutil.rmtree(project, ignore_errors=True)
    godot_project(shutil.copytree(path.parent, project), 160, 90)
    if any(project.rglob("*.import")):
        godot(project, "--import")
    return describe(project, path.name, path.parent, **options)


READERS[".tscn"] = read_copy


def linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def test_a_renderer_draws_the_instances_of_the_csv(game):
    write_recipe(game, *FOREST)
    strew(game, "build", "r.json", "-o", "world", "--format", "tscn", "--cell", "64")
    scene = read_copy(game / "world/world.tscn", renderer="gl_compatibility")
    assert all("drawn" in cluster["node"]["multimesh"] for cluster in scene["clusters"])
    assert_same_as_csv(game, scene)


def test_materials_instance_data_and_levels(game):
    write_recipe(game, *FOREST)
    scene = scatter(game, "tscn")
    (fine,), (coarse,) = clusters_of(scene, "wedge")[0]["levels"]
    assert (fine["uv"] == UV).all()
    material = fine["material"]
    assert material["albedo_texture"]["file"].read_bytes() == (game / "leaf.png").read_bytes()
    assert material["normal_texture"]["file"].read_bytes() == (game / "bumps.jpg").read_bytes()
    assert material["albedo_color"] == pytest.approx([0.735357, 1, 0, 1], abs=1e-5)
    assert [material[key] for key in ("transparency", "alpha_scissor_threshold", "cull_mode",
                                      "resource_name")] == [2, 0.25, 2, 'a "leaf"\n@/']
    assert np.allclose(linear(coarse["colors"][:, :3]), coarse["points"] * 2 / 3, atol=0.005)
    a, b, c = coarse["points"][coarse["triangles"]].transpose(1, 0, 2)
    flat = np.cross(b - a, c - a)
    assert np.allclose(coarse["normals"][coarse["triangles"][:, 0]],
                       flat / np.linalg.norm(flat, axis=1, keepdims=True), atol=1e-4)
    pines = clusters_of(scene, "pine")[0]
    columns = pines["attributes"]
    assert pines["node"]["metadata/custom_data"] == ["phase", "age"]
    assert np.allclose(linear(pines["extra"][:, :3]).flat, columns["tint"], atol=1e-6)
    assert (pines["extra"][:, 4:6].T == [columns["phase"], columns["age"]]).all()
    # The baked sway is 0 at the root and 1 at the tips.
    sway = np.concatenate([mesh["custom0"][::4] for mesh in pines["levels"][0]])
    assert (sway.min(), sway.max()) == (0, 1) and "custom2" in pines["levels"][0][0]
    assert (clusters_of(scene, "plain")[0]["node"]["cast_shadow"], pines["node"]["cast_shadow"]) \
        == (0, 1)

    # Levels take turns, and never go early.
    for cluster in clusters_of(scene, "wedge"):
        near, far = cluster["nodes"]
        radius = np.linalg.norm(cluster["box"][1] - cluster["box"][0]) / 2
        assert near["multimesh"]["buffer"] == far["multimesh"]["buffer"]
        assert near["custom_aabb"] == far["custom_aabb"] and (near["matrix"] == far["matrix"]).all()
        assert near["visibility_range_begin"] == 0
        assert near["visibility_range_end"] == far["visibility_range_begin"]
        assert near["visibility_range_end"] - radius == pytest.approx(30, abs=1e-3)
        assert far["visibility_range_end"] - radius == pytest.approx(100, abs=1e-3)
        assert (far["visibility_range_end_margin"], far["visibility_range_fade_mode"]) == (20, 1)
        assert 0 < far["visibility_range_begin_margin"] < 0.01  # Or the editor warns.


@pytest.mark.parametrize("flip", [1, -1])
def test_tangents_follow_the_mapped_uvs_of_a_large_mesh(game, flip):
    corners = np.float32(np.tile([[0, 0, 0], [1, 0, 0], [0, 1, 0]], (21846, 1)))
    write_model(
        game / "card.gltf",
        {"normalTexture": {"index": 1, "texCoord": 1, "extensions": {"KHR_texture_transform": {
            "scale": [flip, 1], "offset": [2, 0]}}}},
        {"TEXCOORD_0": corners[:, :2] * 0, "TEXCOORD_1": corners[:, :2] * np.float32([1, -1])},
        corners, np.arange(len(corners)))
    write_recipe(game, {"name": "cards", "count": 1, "assets": ["card.gltf"], "lods": "none"})
    (mesh,) = scatter(game, "tscn")["clusters"][0]["levels"][0]
    assert mesh["triangles"].max() == 65537
    assert (mesh["uv"][:3] == [[2, 0], [2 + flip, 0], [2, -1]]).all()
    assert np.allclose(mesh["tangents"].reshape(-1, 4), [flip, 0, 0, flip], atol=1e-3)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_tints_and_vertex_colours_are_drawn_as_they_are_given(game, renderer):
    corners = np.float32([[-9, 0, 0], [9, 0, 0], [0, 9, 0]])
    white = {"pbrMetallicRoughness": {"metallicFactor": 0}}
    wanted = np.array([0xc0, 0x80, 0x40])
    write_model(game / "tint.gltf", white, {}, corners, [0, 1, 2])
    write_model(game / "paint.gltf", white,
                {"COLOR_0": np.float32([linear(wanted / 255)] * 3)}, corners, [0, 1, 2])
    (game / "one.csv").write_text("x,z,yaw\n520,-1000,0\n")
    for name, keys in ("tint", {"tint": ["#c08040"]}), ("paint", {}):
        write_recipe(game, {"name": "card", "from": "one.csv", "align": 0, "sink": False, **keys,
                            "assets": [{"mesh": f"{name}.gltf", "recentre": False, "up": "y"}]})
        strew(game, "scatter", "r.json", "-o", f"{name}.tscn")
    script(game, "photograph", "520", "12", "-995", "0", "res://tint.tscn", "res://paint.tscn",
           renderer=renderer)
    for name in "tint", "paint":
        picture = shutil.copy(game / f"{name}.tscn.png", PICTURES / f"scene-{name}-{renderer}.png")
        assert abs(np.array(Image.open(picture))[45, 80, :3] - wanted).max() <= 3, name


@pytest.fixture(scope="module")
def glades(tmp_path_factory):
    """Two glades, each as a scene and as glTF. Only "painted" has vertex colours."""
    project = godot_project(tmp_path_factory.mktemp("glades") / "game", 480, 270, SPARE_THREADS)
    sources = project.parent
    Image.new("RGB", (4, 4), (110, 120, 60)).save(sources / "leaf.png")
    Image.new("RGB", (4, 4), (128, 128, 255)).save(sources / "bumps.jpg")
    for name, more in ("lit", {}), ("unlit", {"extensions": {"KHR_materials_unlit": {}}}):
        write_model(sources / f"{name}.gltf", {"pbrMetallicRoughness": {
            "baseColorFactor": [0.9, 0.4, 0.1, 1], "metallicFactor": 0}, **more},
            {"NORMAL": NORMALS})
    for name, models, ground in (
            ("painted", [["builtin:grass", "builtin:flower"]], ["--terrain"]),
            ("mapped", [[{"mesh": "lit.gltf", "unit_scale": 0.1}], ["unlit.gltf"]],
             ["--terrain-image", "leaf.png"])):
        write_glade(sources, *models, scale=[1, 2])  # A MultiMesh lights stretched ones otherwise.
        strew(sources, "scatter", "glade.json", "-o", f"game/{name}.tscn", *ground)
        strew(sources, "scatter", "glade.json", "-o", f"game/{name}.glb", "--nodes", *ground)
    godot(project, "--import")
    return project


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_picture_is_that_of_godots_own_gltf_import(glades, renderer):
    forms = {"strew": "tscn", "own": "glb"}
    script(glades, "photograph", "10", "4", "21", "0.7",
           *(f"res://{name}.{end}" for name in ("painted", "mapped") for end in forms.values()),
           renderer=renderer)
    for name in "painted", "mapped":
        prefix = PICTURES / f"scene-{name}-{renderer}"
        for whose, end in forms.items():
            shutil.copy(glades / f"{name}.{end}.png", f"{prefix}-{whose}.png")
        # There Godot's own import draws vertex colours too dark.
        if (name, renderer) != ("painted", "gl_compatibility"):
            assert share_that_differs(prefix) < 0.01


OWN = {"mesh": "own.tres", "scene": "trees/oak.tscn"}


def test_the_projects_own_assets_show_once_they_exist_and_stand_ins_until_then(game):
    write_recipe(game, {**FOREST[0], "assets": [
        {"mesh": "wedge.gltf", "name": name, "engine": {"godot": f"res://{path}"}}
        for name, path in OWN.items()]})
    strew(game, "scatter", "r.json", "-o", "a.tscn")
    strew(game, "build", "r.json", "-o", "world", "--format", "tscn", "--cell", "64")
    for path in "a.tscn", "world/world.tscn":
        scene = describe(game, path, quiet=False)
        assert_same_as_csv(game, scene)
        assert {len(cluster["levels"][0][0]["points"]) for cluster in scene["clusters"]} == {4}
        for own in OWN.values():
            assert scene["said"].count(f'"res://{own}" is no mesh or scene') == 1

    (game / "own.tres").write_text('[gd_resource type="BoxMesh" format=3]\n\n[resource]\n')
    (game / "trees").mkdir()
    (game / OWN["scene"]).write_text('[gd_scene format=3]\n\n[node name="Oak" type="Node3D"]\n')
    for path in "a.tscn", "world/world.tscn":
        scene = describe(game, path)
        assert_same_as_csv(game, scene)
        assert {cluster["shared"] for cluster in clusters_of(scene, "mesh")} == {game / "own.tres"}
        for cluster in clusters_of(scene, "scene"):
            assert {int(name): one["file"] for name, one in cluster["node"]["children"].items()} \
                == dict.fromkeys(cluster["ids"], game / OWN["scene"])


@pytest.mark.parametrize("command, main", [
    (["scatter", "r.json", "-o", "a.tscn"], "a.tscn"),
    (["build", "r.json", "-o", "world", "--format", "tscn"], "world/cells.tscn")])
def test_a_game_that_knows_a_scene_by_its_uid_starts_after_the_next_run(game, command, main):
    write_recipe(game, FOREST[1])
    strew(game, *command)
    (game / main).write_text((game / main).read_text().replace("]", f' uid="{UID}"]', 1))
    with open(game / "project.godot", "a") as settings:
        settings.write(f'\n[application]\nrun/main_scene="{UID}"\n')
    write_recipe(game, {**FOREST[1], "spacing": 9})
    strew(game, *command)
    godot(game, "--import")
    godot(game, "--quit-after", "2")


def test_a_pack_of_one_scene_and_its_dependencies_is_whole(game):
    write_recipe(game, *FOREST)
    strew(game, "scatter", "r.json", "-o", "deep/a.tscn")
    strew(game, "build", "r.json", "-o", "deep/world", "--format", "tscn", "--cell", "64")
    (game / "export_presets.cfg").write_text(
        '[preset.0]\nname="pack"\nplatform="Linux"\nrunnable=true\nexport_filter="scenes"\n'
        'export_files=PackedStringArray("res://deep/a.tscn", "res://deep/world/world.tscn")\n'
        'include_filter=""\nexclude_filter=""\n'
        '[preset.0.options]\nbinary_format/embed_pck=false\n')
    away = game / "away"
    away.mkdir()
    godot(game, "--export-pack", "pack", away / "a.pck")
    for path in "deep/a.tscn", "deep/world/world.tscn":
        scene = describe(away, path, words=["--main-pack", away / "a.pck"])
        assert_same_as_csv(game, scene)
        assert clusters_of(scene, "wedge")[0]["levels"][0][0]["material"]["albedo_texture"]


def test_a_headless_import_makes_mipmaps_and_leaves_a_world_whole(game):
    write_recipe(game, *FOREST)
    commands = (["scatter", "r.json", "-o", "a.tscn"],
                ["build", "r.json", "-o", "world", "--format", "tscn"])
    for command in commands:
        strew(game, *command)
    godot(game, "--import")
    settings = [path for folder_name in ("strew_textures", "world/assets")
                for path in (game / folder_name).glob("*.import")]
    imported = [path.read_text() for path in settings]
    assert len(imported) >= 4
    assert all("mipmaps/generate=true" in text and ".ctex" in text for text in imported)
    strew(game, "inspect", "world")
    for command in commands:
        strew(game, *command)
    assert [path.read_text() for path in settings] == imported
    write_recipe(game, FOREST[1])
    strew(game, *commands[1])
    assert not list(game.glob("world/assets/*.import"))


def cast(project, path, rays, physics):
    with open(project / "project.godot", "a") as settings:
        settings.write(f'\n[physics]\n3d/physics_engine="{physics}"\n')
    (project / "rays.json").write_text(json.dumps(np.asarray(rays).tolist()))
    script(project, "rays", f"res://{path}", project / "rays.json")
    return json.loads((project / "rays.json").read_text())


both_physics = pytest.mark.parametrize("physics", ["GodotPhysics3D", "Jolt Physics"])


@both_physics
@pytest.mark.parametrize("keys, kind", [
    ({"triangulation": "main"}, "HeightMapShape3D"),
    ({"triangulation": "anti"}, "HeightMapShape3D"),
    ({"triangulation": "checker"}, "ConcavePolygonShape3D"),
    ({"sample_spacing": [1.5, 0.7]}, "ConcavePolygonShape3D"),
    ({"no_data": 7}, "ConcavePolygonShape3D")])
def test_rays_meet_the_ground_where_instances_stand(game, physics, keys, kind):
    # So rough that the wrong diagonal is decimetres off, and wide enough for several pieces.
    samples = np.random.default_rng(1).integers(100, 65535, (21, 300)).astype("<u2")
    samples[10, 10] = 7
    samples.tofile(game / "rough.r16")
    write_recipe(game, {"name": "pins", "count": 400, "assets": ["builtin:flower"], "sink": False},
                 terrain={"heightmap": "rough.r16", "resolution": [300, 21], "sample_spacing": 1.5,
                          "height_range": [0, 1], "origin": [-30.25, 5, 70], **keys})
    strew(game, "scatter", "r.json", "-o", "a.tscn", "--terrain")
    strew(game, "scatter", "r.json", "-o", "a.csv")
    feet = np.loadtxt(game / "a.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5))
    places = np.vstack([feet, [-30.25 + 15.1, 5, 70 + 15.2]])
    *hits, in_hole = cast(game, "a.tscn", places[:, None] + [[0, 3, 0], [0, -3, 0]], physics)
    assert abs([hit["at"] for hit in hits] - feet).max() < 0.005
    assert kind in {hit["kind"] for hit in hits}
    assert (in_hole is None) == ("no_data" in keys or "sample_spacing" in keys)


def test_rays_meet_a_stretched_surface(game):
    write_model(game / "rock.gltf", {}, {})
    write_recipe(game, {"name": "pins", "count": 50, "assets": ["builtin:flower"], "sink": False,
                        "on": ["rock"], "slope": [0, 90]},
                 surfaces={"rock": {"mesh": "rock.gltf", "position": [550, 60, -1000],
                                    "rotation": [10, 40, 0], "scale": [9, 2, 5]}})
    strew(game, "scatter", "r.json", "-o", "a.tscn", "--terrain")
    strew(game, "scatter", "r.json", "-o", "a.csv")
    feet = np.loadtxt(game / "a.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5))
    hits = cast(game, "a.tscn", feet[:, None] + [[0, 0.1, 0], [0, -0.1, 0]], "GodotPhysics3D")
    assert abs([hit["at"] for hit in hits] - feet).max() < 0.005


def rows_in(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


@both_physics
@pytest.mark.parametrize("scale", [[1, 2], {"x": [1, 1.5], "y": [2, 3], "z": [1, 1.5]}])
def test_rays_meet_each_kind_of_shape_where_the_layout_puts_it(game, physics, scale):
    kinds = {"capsule": "CapsuleShape3D", "cylinder": "CylinderShape3D",
             "hull": "ConvexPolygonShape3D", "mesh": "ConcavePolygonShape3D"}
    write_recipe(game, {"name": "solid", "spacing": 16, "scale": scale, "tilt": 15, "assets": [
        {"mesh": "builtin:palm" if kind in ("capsule", "cylinder") else "builtin:rock",
         "name": kind, "collision": kind} for kind in kinds]
        + [{"mesh": "builtin:rock", "name": "soft"}]})
    strew(game, "build", "r.json", "-o", "world", "--format", "tscn", "--cell", "64")
    strew(game, "scatter", "r.json", "-o", "a.csv")
    assets = {one["name"]: one.get("colliders", []) for one in json.loads(
        (game / "world/manifest.json").read_text())["layout"]["layers"][0]["assets"]}
    rays, wanted = [], []
    for row in rows_in(game / "a.csv"):
        size = np.array([float(row["s" + axis]) for axis in "xyz"])
        for number, piece in enumerate(assets[row["asset"]] or [{}], 1):
            # A point of its side, and the way out from there.
            point, out = np.array([0, 0.5, 0]), np.array([0, 1, 0])
            if "radius" in piece:
                start, end = size * piece["from"], size * piece["to"]
                out = np.cross(end - start, [0.3, 0, 1])
                out /= np.linalg.norm(out)
                point = (start + end) / 2 + out * piece["radius"] * max(size[0], size[2])
            elif piece:
                faces = (size * piece["points"])[np.reshape(piece["triangles"], (-1, 3))]
                fronts = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
                best = np.linalg.norm(fronts, axis=1).argmax()
                point, out = faces[best].mean(axis=0), fronts[best] / np.linalg.norm(fronts[best])
            reach = 0.2 if piece else 5
            local = np.array([point + reach * out, point - 0.2 * out, point])
            world = turn([float(row["q" + part]) for part in "xyzw"], local) + [
                float(row[axis]) for axis in "xyz"]
            rays.append(world[:2])
            wanted.append((row, number, world[2] if piece else None))
    assert {row["asset"] for row, _, _ in wanted} == {*kinds, "soft"}
    for hit, (row, number, point) in zip(cast(game, "world/world.tscn", rays, physics), wanted):
        if row["asset"] == "soft":
            assert hit is None
            continue
        assert (hit["name"], hit["kind"]) == (
            row["id"] + (f"_{number}" if number > 1 else ""), kinds[row["asset"]])
        assert point is None or np.linalg.norm(hit["at"] - point) < 0.01


def test_more_shapes_than_a_scene_can_name_all_collide(game):
    write_recipe(game, {"name": "solid", "count": 270_000, "assets": ["builtin:snag"],
                        "collision": "hull", "sink": False},
                 terrain={"heightmap": "ground.r16", "size": 8000, "height_range": [0, 1]})
    strew(game, "scatter", "r.json", "-o", "a.tscn")
    strew(game, "scatter", "r.json", "-o", "a.csv")
    feet = np.loadtxt(game / "a.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5))[::1000]
    hits = cast(game, "a.tscn", feet[:, None] + [[0, 20, 0], [0, 0, 0]], "GodotPhysics3D")
    assert all(hits) and {hit["name"].startswith("row_") for hit in hits} == {False, True}
