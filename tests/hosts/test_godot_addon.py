"""The add-on in Godot: what it streams, what collides, the editor, and an exported game."""
import base64
import contextlib
import csv
import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from addon_project import SCRIPTS, list_extension, make_project, probe, result_of, run_in
from hosts import DATA, ROOT, checked, strew

from common import VERSION  # hosts has put scripts/ on the path.
from systems import wine

TERRAIN = {"heightmap": "hills.png", "size": 384, "height_range": [0, 30], "origin": [-128, 0, -64]}
TREES = {"name": "trees", "density": 0.03, "spacing": 3.5, "scale": [0.8, 1.3], "collision": True,
         "cull": [120, 150], "tint": ["#c0ffc0", "#ffffff"],
         "assets": [{"mesh": "builtin:pine", "wind": True,
                     "lods": [{"mesh": "builtin:rock", "distance": 50}]}]}
ROCKS = {"name": "röcks", "assets": ["builtin:rock"], "density": 0.004, "align": 1, "tilt": 20,
         "scale": {"x": [1, 2], "y": [0.5, 1], "z": [1, 3]}}
GRASS = {"name": "grass", "runtime": True, "density": 0.6, "cull": [15, 25], "avoid": {"trees": 1},
         "assets": [{"mesh": "builtin:grass", "wind": True}]}
CULL = {"trees": 150, "röcks": np.inf, "grass": 25}
PACKAGE = ROOT / f"build/packages/strew-{VERSION}-godot.zip"
RECIPE, WORLD = "res://site/site.json", "res://site/built"


def write_recipe(path, *layers, terrain=TERRAIN):
    path.write_text(json.dumps({"terrain": terrain, "layers": layers}))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("addon") / "a gäme", 160, 90)
    site = project / "site"
    site.mkdir()
    z, x = np.mgrid[0:65, 0:65]
    Image.fromarray((30000 + 9000 * np.sin(x / 9) * np.cos(z / 7)).astype(np.uint16)).save(
        site / "hills.png")
    write_recipe(site / "site.json", TREES, ROCKS, GRASS)
    write_recipe(site / "other.json", ROCKS)
    # The world has a seed of its own, which the grass must follow.
    strew("build", "site.json", "-o", "built", "--cell", "64", "--seed", "7", cwd=site)
    (site / "built/.gdignore").touch()
    run_in(project, "godot", "--import")
    return project


def table(game, *options, recipe="site/site.json"):
    """Each layer's ids and the top three rows of its matrices, from the CSV."""
    strew("scatter", recipe, "-o", game.parent / "table.csv", *options, cwd=game)
    with open(game.parent / "table.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    layers = {}
    for layer in {row["layer"] for row in rows}:
        own = [row for row in rows if row["layer"] == layer]

        def columns(*names):
            return np.array([[float(row.get(name, 1)) for name in names] for row in own])

        q, w = columns("qx", "qy", "qz")[:, None], columns("qw")[:, None]
        axes = np.eye(3) * columns("sx", "sy", "sz")[:, :, None]
        turned = axes + 2 * np.cross(q, np.cross(q, axes) + w * axes)
        layers[layer] = {
            "ids": np.array([row["id"] for row in own]), "at": columns("x", "y", "z"),
            "looks": columns("tint.x", "tint.y", "tint.z", "phase"),
            "rows": np.concatenate([turned, columns("x", "y", "z")[:, None]], 1).swapaxes(1, 2)}
    return layers


@contextlib.contextmanager
def physics(game, engine):
    (game / "override.cfg").write_text(f'[physics]\n3d/physics_engine="{engine}"\n')
    try:
        yield
    finally:
        (game / "override.cfg").unlink()


def on_map(layer, point):
    return np.linalg.norm((layer["at"] - point)[:, ::2], axis=1)


def assert_draws(clusters, layers, eye, offset):
    for name, layer in layers.items():
        row_at = {tuple(at): i for i, at in enumerate(layer["at"])}
        seen, levels = [], {}
        for cluster in (one for one in clusters if one["layer"] == name):
            buffer = np.frombuffer(base64.b64decode(cluster["buffer"]), np.float32).reshape(
                cluster["count"], -1).astype(float)
            rows = buffer[:, :12].reshape(-1, 3, 4)
            rows[:, :, 3] += np.array(cluster["place"])[:, 3] - offset
            own = [row_at[tuple(at)] for at in rows[:, :, 3]]  # To the last bit.
            assert np.allclose(rows, layer["rows"][own], atol=2e-6)
            if name != "röcks":
                assert np.allclose(buffer[:, [12, 13, 14, 16]], layer["looks"][own], atol=1e-3)
            seen += own
            levels.setdefault(cluster["triangles"], []).extend(own)
        away = np.linalg.norm(layer["at"] - eye, axis=1)
        assert len(set(seen)) == len(seen) and set(np.flatnonzero(away < CULL[name])) <= set(seen)
        assert seen and (name == "röcks" or len(seen) < len(away) * 0.9)
        if name == "trees":
            near = next(rows for rows in levels.values() if np.argmin(away) in rows)
            assert len(levels) == 2 and set(np.flatnonzero(away < 50)) <= set(near)


@pytest.mark.parametrize("source, seed", [({"recipe": RECIPE}, "0"),
                                          ({"recipe": RECIPE, "world": WORLD}, "7")])
def test_it_streams_the_instances_of_the_csv(game, source, seed):
    stops = [[-100, 16, -30], [-60, 16, -20], [230, 16, 290], [-100, 16, -30]]
    offset, query = [1024, -32, 512], [-64, 0, 0]
    found = probe(game, "stream", world={**source, "load_at_start": False}, stops=stops,
                  offset=offset, query=query)
    layers = table(game, "--seed", seed)
    wanted = {(name, one) for name, layer in layers.items()
              for one in layer["ids"][on_map(layer, query) <= 9]}
    for eye, stop in zip(stops, found):
        assert_draws(stop["drawn"], layers, eye, offset)
        assert {(layer, one) for layer, _, one, _, _ in stop["near"]} == wanted
        assert len(stop["near"]) == len(wanted) > 50
        assert np.all(np.diff([one[3] for one in stop["near"]]) >= 0)
        name, _, one, _, rows = stop["near"][0]
        own = layers[name]["rows"][layers[name]["ids"] == one][0]
        assert np.allclose(rows, own + np.outer(offset, [0, 0, 0, 1]), atol=1e-3)


def test_every_kind_of_world_gives_the_same_instances(game):
    kinds = {"gltf": ["--format", "gltf"], "strew": ["--format", "strew"],
             "csv": ["--format", "csv"], "usda": ["--format", "usda"], "tscn": ["--format", "tscn"],
             "compressed": ["--compress"], "bare": ["--bare-cells"]}
    for name, options in kinds.items():
        strew("build", "site/site.json", "-o", game.parent / name, *options, cwd=game)
    old = ROOT / "tests/compatibility/1.0/files/world"
    *worlds, from_1_0 = probe(game, "census", expected="names res://pine.res", worlds=[
        {"world": str(folder)} for folder in [*(game.parent / name for name in kinds), old]])
    layers = table(game)
    wanted = {f"{name} {one}": list(at) for name in ("trees", "röcks")
              for one, at in zip(layers[name]["ids"], layers[name]["at"])}
    for name, found in zip(kinds, worlds):
        assert found["at"] == wanted and found["drawn"] > len(layers["röcks"]["ids"]), name
    cells = json.loads((old / "manifest.json").read_text())["cells"]
    assert len(from_1_0["at"]) == sum(cell["instances"] for cell in cells) and from_1_0["drawn"] > 0


def test_beside_a_world_a_recipe_bakes_no_levels_and_dense_grass_comes_in_parts(game):
    trees = {**TREES, "lods": "auto", "impostor": "none",
             "assets": ["builtin:pine", {"mesh": "builtin:bush", "lods": "auto"}]}
    write_recipe(game / "site/auto.json", trees, {**GRASS, "density": 12},
                 terrain={**TERRAIN, "size": 32, "height_range": [0, 2], "origin": [0, 0, 0]})
    strew("build", "site/auto.json", "-o", game.parent / "auto", cwd=game)
    shutil.rmtree(game.parent / "bakes", ignore_errors=True)
    (found,) = probe(game, "stream", stops=[[16, 0, 16]], offset=[0, 0, 0], query=[0, 0, 0],
                     world={"recipe": "res://site/auto.json", "world": str(game.parent / "auto")})
    assert not list((game.parent / "bakes").rglob("*"))
    parts = [one for one in found["drawn"] if one["layer"] == "grass"]
    assert 700 < max(one["count"] for one in parts) <= 1024
    drawn = [tuple(at) for one in parts for at in np.array(one["place"])[:, 3] + np.frombuffer(
        base64.b64decode(one["buffer"]), np.float32).reshape(one["count"], -1)[:, 3:12:4]]
    assert sorted(drawn) == sorted(map(tuple, table(game, recipe="site/auto.json")["grass"]["at"]))


@pytest.mark.parametrize("engine", ["GodotPhysics3D", "Jolt Physics"])
def test_a_running_body_has_solid_trees_round_it_and_leaves_none_behind(game, engine):
    trees = table(game)["trees"]
    # It runs a curve at 25 m/s, and turns back along it.
    turns = np.r_[0:2:0.01, 2:1.5:-0.01]
    path = np.array([40 * np.cos(turns), 60 + 0 * turns, 40 * np.sin(turns)]).T
    with physics(game, engine):
        ticks = probe(game, "run", "--fixed-fps", "60", world={"recipe": RECIPE},
                      path=path.tolist())
    for at, bodies in zip(path, ticks):
        assert len(set(bodies)) == len(bodies)
        assert set(trees["ids"][on_map(trees, at) < 6]) <= set(bodies)
    assert len({one for bodies in ticks for one in bodies}) > 25
    assert set(ticks[-1]) <= set(trees["ids"][on_map(trees, path[-1]) < 11])


@pytest.mark.parametrize("engine", ["GodotPhysics3D", "Jolt Physics"])
def test_trees_are_solid_only_near_a_body_and_stay_felled(game, engine):
    trees = table(game, "--seed", "7")["trees"]
    here, there = trees["at"][np.argmin(on_map(trees, [-90, 0, -30]))], [220, 0, 280]
    with physics(game, engine):
        found = probe(game, "solids", here=list(here), there=there,
                      world={"world": WORLD, "removals_file": f"user://{engine}.txt"})
    assert found["without_a_body"] == found["left"] == []
    for bodies, point in ((found["near"], here), (found["far"], there)):
        assert set(trees["ids"][on_map(trees, point) < 6]) <= set(bodies) != set()
        assert set(bodies) <= set(trees["ids"][on_map(trees, point) < 19])
    assert len(found["rays"]) > 1
    for tree, (hit, radius) in found["rays"]:
        assert hit == tree and 0.05 < radius < 0.6
    assert found["blocked"] and not found["blocked_after"]
    assert found["felled"] in found["near"] and found["felled"] not in found["back"]
    whole, felled, away, back, next_run, *restored = found["counts"]
    assert felled == back == next_run == whole - 1 and away == 0 and restored == [whole] * 2
    assert found["found"] == -1


@pytest.mark.parametrize("engine", ["GodotPhysics3D", "Jolt Physics"])
@pytest.mark.parametrize("look, inside", [
    ({"assets": ["builtin:pine"], "scale": 4, "tilt": 90, "collision": True}, [0, 4, 0]),
    ({"assets": ["builtin:rock"], "scale": 90, "collision": "hull"}, [0.3, 0.2, 0])],
    ids=["fallen tree", "crag"])
def test_after_a_teleport_an_instance_is_solid_far_from_its_origin(game, engine, look, inside):
    write_recipe(game / "site/large.json",
                 {"name": "large", "count": 12, "spacing": 60, "cull": [50, 60], **look})
    large = table(game, recipe="site/large.json")["large"]
    points = large["rows"] @ [*inside, 1]
    assert np.linalg.norm((points - large["at"])[:, ::2], axis=1).max() > 14
    with physics(game, engine):
        found = probe(game, "teleport", world={"recipe": "res://site/large.json"},
                      points=points.tolist())
    assert [one in hits for one, hits in zip(large["ids"], found["hits"])] == [True] * 12
    assert found["left"] == 0


@pytest.mark.parametrize("collision, slack", [("mesh", 0.02), ("hull", 0.12)])
def test_rays_meet_a_rock_where_it_is_drawn_and_the_ground_under_it(game, collision, slack):
    write_recipe(game / "site/rocks.json",
                 {**ROCKS, "spacing": 10, "collision": collision, "footprint": 0})
    rocks = table(game, recipe="site/rocks.json")["röcks"]
    found = probe(game, "shapes", world={"recipe": "res://site/rocks.json", "ground": True,
                                         "collision_layer": 2, "collision_distance": 60})
    assert {one["id"] for one in found} == set(rocks["ids"][on_map(rocks, [0, 0, 0]) <= 50])
    assert len(found) > 10
    for one in found:
        assert one["hit"] == one["id"] and one["solid"] == pytest.approx(one["drawn"], abs=slack)
        origin = rocks["at"][rocks["ids"] == one["id"]][0]
        assert one["ground"] == pytest.approx(origin[1], abs=2e-3)


@pytest.mark.parametrize("density, radii", [(0.6, [3, 12]), (12, [1, 9])], ids=["whole", "parts"])
def test_grass_that_is_mown_all_at_once_is_gone_in_that_frame(game, density, radii):
    write_recipe(game / "site/lawn.json", TREES, {**GRASS, "density": density},
                 terrain={**TERRAIN, "size": 32, "height_range": [14, 16], "origin": [-16, 0, -16]})
    grass = table(game, recipe="site/lawn.json")["grass"]
    mown = [np.sum(on_map(grass, [0, 0, 0]) <= radius) for radius in radii]
    found = probe(game, "mow", world={"recipe": "res://site/lawn.json"}, radii=radii)
    assert 0 < mown[0] < 100 < mown[1] and [step["gone"] for step in found] == mown
    for step, radius in zip(found, radii):
        assert radius < step["nearest"] < radius + 2


def test_the_projects_own_assets_take_the_place_of_stand_ins(game):
    (game / "box.tres").write_text('[gd_resource type="BoxMesh" format=3]\n[resource]\n'
                                   "size = Vector3(1, 90, 1)\n")
    for name, root in (("lamp", "OmniLight3D"), ("flat", "Node2D")):
        (game / f"{name}.tscn").write_text(f'[gd_scene format=3]\n[node name="A" type="{root}"]\n')
    write_recipe(game / "site/own.json", *(
        {"name": name, "density": 0.0003,
         "assets": [{"mesh": "builtin:rock", "engine": {"godot": f"res://{name}"}}]}
        for name in ("box.tres", "lamp.tscn", "flat.tscn", "none.res")))
    layers = table(game, recipe="site/own.json")
    found = probe(game, "own", renderer="gl_compatibility", world={"recipe": "res://site/own.json"},
                  expected="flat.tscn, which is no mesh or 3D scene")
    lamps = layers.pop("lamp.tscn")["at"]
    assert np.allclose(sorted(found["lamps"]), sorted(lamps.tolist()), atol=1e-3)
    assert found["lamps_after"] == len(lamps) - 1 and found["box_height"] >= 90
    for name, layer in layers.items():
        own = [one for one in found["drawn"] if one["layer"] == name]
        assert sum(one["count"] for one in own) == len(layer["ids"])
        assert all((one["triangles"] == 12) == (name == "box.tres") for one in own)


@pytest.mark.skipif(not DATA, reason="needs STREW_TEST_DATA")
def test_real_models_keep_their_triangles_and_take_the_wind(game):
    models = sorted([*DATA.glob("plants/*.glb"), DATA / "meshes/tree-textured/scene.gltf"])
    write_recipe(game / "site/real.json", *(
        {"name": model.stem, "grid_size": 8, "jitter": 0, "footprint": 0,
         "assets": [{"mesh": str(model), "unit_scale": 0.1, "wind": True}]} for model in models),
        terrain={"heightmap": "hills.png", "size": 8, "height_range": [0, 0.01]})
    wanted = {}
    for model in models:
        data = model.read_bytes()
        file = json.loads(data[20:20 + int.from_bytes(data[12:16], "little")]
                          if model.suffix == ".glb" else data)
        wanted[model.stem] = sum(
            file["accessors"][part.get("indices", part["attributes"]["POSITION"])]["count"] // 3
            for node in file["nodes"] if "mesh" in node
            for part in file["meshes"][node["mesh"]]["primitives"])
    found = probe(game, "stream", world={"recipe": "res://site/real.json"}, stops=[[0, 0, 0]],
                  offset=[0, 0, 0], query=[0, 0, 0], expected="WARNING: Strew: (?!the material)")
    assert {one["layer"]: one["triangles"] for one in found[0]["drawn"]} == wanted


def test_a_bumped_plant_swaps_to_its_rig_and_springs_back(game):
    write_recipe(game / "site/fern.json",
                 {"name": "ferns", "grid_size": 4, "jitter": 0,
                  "assets": [{"mesh": "builtin:fern", "wind": True}]},
                 terrain={"heightmap": "hills.png", "size": 4, "height_range": [0, 0.01]})
    path = [6] * 2 + [*np.linspace(3, 0.6, 40)] + [0.6] * 10 + [6] * 240
    steps = probe(game, "rigs", "--fixed-fps", "60", path=path,
                  world={"recipe": "res://site/fern.json", "rig_layers": ["ferns"]})
    assert all(step["rigs"] + step["drawn"] == 1 for step in steps)
    turns = [step["turn"] for step in steps]
    first = next(i for i, step in enumerate(steps) if step["rigs"])
    assert first > 2 and turns[first] < 0.1 and turns[51] > 8
    # It is kept while it moves, though the actor has gone.
    assert steps[56]["rigs"] == 1 and turns[51] > turns[56] > 1 and steps[-1]["rigs"] == 0


def test_the_editor_shows_it_in_wind_and_follows_each_save(game):
    site = game / "site"
    trees = {**TREES, "cull": [3000, 3000]}
    write_recipe(site / "edited.json", trees)
    write_recipe(site / "thinner.txt", {**trees, "density": 0.01})
    write_recipe(site / "wrong.txt", {**trees, "densty": 0.01})
    shutil.copy(site / "edited.json", site / "first.txt")
    counts = [len(table(game, recipe="site/edited.json")["trees"]["ids"])]
    shutil.copy(site / "thinner.txt", site / "erased.json")
    counts.append(len(table(game, recipe="site/erased.json")["trees"]["ids"]))
    shutil.copy(site / "first.txt", site / "erased.json")
    strew("erase", "site/erased.json", "--layer", "trees", "--at", "0,0", "--radius", "40",
          cwd=game)
    counts.append(len(table(game, recipe="site/erased.json")["trees"]["ids"]))
    (site / "erased.edits.jsonl").rename(site / "log.txt")
    (game / "edited.tscn").write_text(
        '[gd_scene format=3]\n'
        '[ext_resource type="Script" path="res://probes/in_editor.gd" id="1"]\n'
        '[ext_resource type="Script" path="res://addons/strew/strew_world.gd" id="2"]\n'
        '[node name="Root" type="Node3D"]\nscript = ExtResource("1")\n'
        '[node name="World" type="Node3D" parent="."]\nscript = ExtResource("2")\n'
        'recipe = "res://site/edited.json"\n')
    saves = [["res://site/edited.json", f"res://site/{name}.txt"]
             for name in ("thinner", "wrong", "first")]
    saves.append(["res://site/edited.edits.jsonl", "res://site/log.txt"])
    try:
        found = result_of(run_in(game, "godot", "--editor", "res://edited.tscn", "--",
                                 json.dumps({"saves": saves}), expected="densty"))
    finally:
        for name in ("edited.tscn", "site/edited.edits.jsonl"):
            (game / name).unlink(missing_ok=True)
    first, thinner, erased = counts
    assert [state["count"] for state in found["states"]] == [first, thinner, thinner, first, erased]
    assert [len(state["warnings"]) for state in found["states"]] == [0, 0, 1, 0, 0]
    assert "densty" in found["states"][2]["warnings"][0] and first > erased > thinner
    assert found["moves"] and found["wind"] == 2.5 and found["nodes"] == 2


def export(project, program):
    (project / "export_presets.cfg").write_text(
        '[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\n'
        'include_filter=""\nexclude_filter=""\n[preset.0.options]\n'
        'custom_template/release="/usr/bin/godot-template-release"\n')
    run_in(project, "godot", "--export-release", "Linux", program,
           visible=[project.parent, program.parent])


def test_an_exported_game_starts_where_no_project_is(game, tmp_path):
    # Its heightmap is outside the project, and Godot would import the one inside.
    shutil.copy(game / "site/hills.png", game.parent / "outside.png")
    write_recipe(game / "site/outside.json", ROCKS,
                 terrain={**TERRAIN, "heightmap": "../../outside.png"})
    (game / "main.tscn").write_text(
        '[gd_scene format=3]\n'
        '[ext_resource type="Script" path="res://probes/game.gd" id="1"]\n'
        '[ext_resource type="Script" path="res://addons/strew/strew_world.gd" id="2"]\n'
        '[node name="Root" type="Node3D"]\nscript = ExtResource("1")\n'
        '[node name="Camera" type="Camera3D" parent="."]\nposition = Vector3(0, 16, 0)\n'
        '[node name="Both" type="Node3D" parent="."]\nscript = ExtResource("2")\n'
        f'recipe = "{RECIPE}"\nworld = "{WORLD}/manifest.json"\n'
        '[node name="Recipe" type="Node3D" parent="."]\nscript = ExtResource("2")\n'
        'recipe = "res://site/outside.json"\n')
    with open(game / "project.godot", "a") as settings:
        settings.write('\n[application]\nrun/main_scene="res://main.tscn"\n')
    export(game, tmp_path / "game.x86_64")
    wanted = result_of(run_in(game, "godot"))
    assert not wanted.pop("exported") and min(wanted.values()) > 300
    for _ in ("unpacks", "has unpacked"):
        said = run_in(game, tmp_path / "game.x86_64", cwd=tmp_path, visible=[game / ".libraries"])
        assert result_of(said) == {**wanted, "exported": True}


@pytest.mark.skipif(not PACKAGE.exists(), reason="needs ./run package godot")
def test_the_package_needs_no_other_library_and_its_demo_plays_when_exported(tmp_path):
    project, out = tmp_path / "unpacked/meadow", tmp_path / "out"
    shutil.unpack_archive(PACKAGE.with_stem(PACKAGE.stem + "-demo"), project.parent)
    shutil.rmtree(project / "addons")
    shutil.unpack_archive(PACKAGE, project)
    native = project / "addons/strew/native"
    named = re.findall(r'"((?:linux|windows)/.*?)"', (native / "strew.gdextension").read_text())
    assert len(named) == 4 and all((native / name).is_file() for name in named)
    list_extension(project)
    shutil.copy(SCRIPTS / "player.gd", project)
    with open(project / "project.godot", "a") as settings:
        settings.write('\n[autoload]\nPlayer="*res://player.gd"\n')
    out.mkdir()
    export(project, out / "meadow.x86_64")
    found = result_of(run_in(project, out / "meadow.x86_64", "--fixed-fps", "60", cwd=out,
                             visible=[out]))
    assert found["exported"] and found["on_floor"] and 4 < found["walked"] < 6
    x, z = found["at"]
    strew("scatter", "meadow/meadow.json", "-o", tmp_path / "near.csv",
          "--region", f"{x - 4},{z - 4},{x + 4},{z + 4}", cwd=project)
    with open(tmp_path / "near.csv") as file:
        wanted = {f"{row['layer']} {row['id']}" for row in csv.DictReader(file)
                  if np.hypot(float(row["x"]) - x, float(row["z"]) - z) <= 3}
    assert set(found["near"]) == wanted and len(wanted) > 50


@pytest.mark.skipif(not PACKAGE.exists(), reason="needs ./run package godot")
def test_the_packages_windows_extension_loads_under_wine(tmp_path):
    shutil.unpack_archive(PACKAGE, tmp_path)
    settings = (tmp_path / "addons/strew/native/strew.gdextension").read_text()
    library, entry = (re.search(f'{key} = "(.*)"', settings)[1]
                      for key in ("windows.single.x86_64", "entry_symbol"))
    checked(["x86_64-w64-mingw32-gcc", ROOT / "tests/systems/load_extension.c", "-o", "load.exe"],
            tmp_path)
    with wine():
        said = checked(["wine", "load.exe", f"addons/strew/native/{library}", entry], tmp_path)
    assert "0 1" in said.splitlines()


def test_godots_analyser_refuses_a_script_with_no_types(game):
    script = game / "addons/strew/untyped.gd"
    script.write_text("extends Node\nvar count = 1\n")
    try:
        with pytest.raises(AssertionError, match="has no static type"):
            run_in(game, "godot", "--check-only", "--script", "res://addons/strew/untyped.gd")
    finally:
        script.unlink()


@pytest.mark.parametrize("world, words", [
    ({"recipe": "res://site/none.json"}, "none.json"), ({"world": "res://site"}, "manifest"),
    ({"recipe": RECIPE, "rig_layers": ["fern"]}, 'no layer "fern"; use one of')])
def test_a_mistake_is_named(game, world, words):
    said = run_in(game, "godot", "--script", "res://probes/stream.gd", "--",
                  json.dumps({"world": world, "stops": [], "offset": [0, 0, 0]}), expected=words)
    assert "ERROR: Strew: " in said
