"""The Python package, and through it the C API, against the program's own output."""

import array
import copy
import csv
import ctypes
import gc
import inspect
import json
import os
import pathlib
import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
STREW = ROOT / "build/bin/strew"
LIBRARY = ROOT / "build/libstrew.so.1"
FAR = ROOT / "tests/c/far.json"
CENTRE = (5000090, -4999940)
os.environ["STREW_LIBRARY"] = str(LIBRARY)
sys.path.insert(0, str(ROOT / "bindings/python"))

import strew  # noqa: E402
from strew import _native  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error")

# Each takes a column of Strew's coordinates to the engine's.
SPACES = {"gltf": np.eye(3), "godot": np.eye(3), "unity": np.diag([-1, 1, 1]),
          "unreal": 100 * np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]]),
          "blender": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])}
FLAT = np.zeros((2, 2), np.float32)


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(script, **options):
    return run(sys.executable, "-c", script, **options,
               env=os.environ | {"PYTHONPATH": str(ROOT / "bindings/python")})


def meadow(side=100, **layer):
    return {"terrain": {"size": [side, side]},
            "layers": [{"name": "grass", "density": 0.1, "sink": False, **layer}]}


def from_the_program(recipe, folder, *options):
    run(STREW, "scatter", recipe, "-o", folder / "program.csv", *options)
    with open(folder / "program.csv", newline="") as file:
        return [(row["layer"], row["asset"], int(row["id"]), tuple(float(row[k]) for k in "xyz"),
                 tuple(float(np.float32(row["q" + k])) for k in "xyzw"),
                 tuple(float(np.float32(row["s" + k])) for k in "xyz"))
                for row in csv.DictReader(file)]


def turned(rotations, vectors):
    axis, w = rotations[:, :3], rotations[:, 3:]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors)


@pytest.fixture
def recipe(tmp_path):
    """far.json in a folder that can be written to, under a name that is not ASCII."""
    folder = tmp_path / "forêt 森"
    folder.mkdir()
    shutil.copy(ROOT / "examples/clearing/hills.pgm", folder)
    (folder / "far.json").write_text(FAR.read_text().replace("../../examples/clearing/", ""))
    return folder / "far.json"


def test_instances_equal_the_csv(recipe):
    layout = strew.scatter(recipe)
    expected = from_the_program(recipe, recipe.parent)
    assert len(layout) == len(expected) > 500
    assert list(layout) == expected
    assert [layout[0], layout[400], layout[-1]] == [expected[0], expected[400], expected[-1]]
    layers = layout.info["layers"]
    assert [(layers[layer]["name"], layers[layer]["assets"][asset]["name"]) for layer, asset
            in zip(layout.layers, layout.assets)] == [row[:2] for row in expected]
    with open(recipe.parent / "program.csv", newline="") as file:
        lifts = [np.float32(row["lift"]) for row in csv.DictReader(file) if row["layer"] == "trees"]
    assert np.array_equal(np.asarray(layout.attributes["lift"])[-len(lifts):], lifts)

    text = re.sub("//.*", "", recipe.read_text())
    region = (5000010, -4999990, 5000100, -4999900)
    part = strew.scatter(json.loads(text), folder=recipe.parent, region=region, layers="trees",
                         seed=5, threads=1)
    assert len(part) > 100
    assert list(part) == from_the_program(recipe, recipe.parent, "--layer", "trees", "--seed", 5,
                                          "--region", ",".join(map(str, region)))


@pytest.mark.parametrize("space", SPACES)
def test_a_point_of_a_mesh_lands_in_the_same_place_in_every_space(space):
    own = strew.scatter(FAR)
    layout, axes = own.in_space(space), SPACES[space]
    corner = np.array([0.3, 1.7, -0.9])
    arm = turned(np.asarray(own.rotations), np.asarray(own.scales) * corner) @ axes.T
    positions = np.asarray(own.positions) @ axes.T
    close = {"rtol": 0, "atol": 1e-4 * abs(axes).max()}
    assert np.array_equal(layout.positions, positions)
    assert np.allclose(
        turned(np.asarray(layout.rotations), np.asarray(layout.scales) * (axes @ corner)), arm,
        **close)
    point = np.append(axes @ corner, 1)
    assert np.allclose((point @ np.reshape(layout.matrices, (-1, 4, 4)))[:, :3], positions + arm,
                       **close)
    for cluster, plain in zip(layout.clusters, own.clusters):
        offsets = np.asarray(layout.offsets[cluster.rows])
        assert np.allclose(offsets + np.array(cluster.origin), positions[cluster.rows], **close)
        assert (cluster.min <= offsets.min(0)).all() and (offsets.max(0) <= cluster.max).all()
        moved = point @ np.reshape(layout.offset_matrices[cluster.rows], (-1, 4, 4))
        assert np.allclose(moved[:, :3], offsets + arm[cluster.rows], **close)
        assert cluster.cull == ((300 * axes.max(), 400 * axes.max()) if plain.layer == "trees"
                                else None)
    assert strew.position_in(space, own[0].position) == layout[0].position
    assert strew.position_from(space, layout[0].position) == own[0].position


def test_arrays_are_not_copied_and_outlive_their_layout():
    layout = strew.scatter(meadow(2000), heights=FLAT)
    scales = np.asarray(layout.scales)
    assert scales.shape == (len(layout), 3) and not scales.flags.writeable
    assert np.shares_memory(scales, layout.scales)
    assert np.shares_memory(layout.positions, layout.positions)
    origins = np.repeat([c.origin for c in layout.clusters], [c.count for c in layout.clusters], 0)
    assert np.array_equal(layout.positions, origins + layout.offsets)
    with layout:
        tail = layout.ids[-5:]
        expected = tail.tolist()
    for use in (len, list, lambda closed: closed.positions, lambda closed: closed.write("a.csv")):
        with pytest.raises(strew.UsageError, match="closed"):
            use(layout)
    del layout
    gc.collect()
    strew.scatter(meadow(2000, scale=2), heights=FLAT, seed=1)
    assert (scales == 1).all() and tail.tolist() == expected


def test_the_last_array_frees_the_layout(monkeypatch):
    freed = []
    free = _native.library().strew_layout_free
    monkeypatch.setattr(_native.library(), "strew_layout_free", lambda at: freed.append(free(at)))
    gc.disable()
    try:
        ids = strew.scatter(FAR).ids
        assert not freed
        del ids
        assert len(freed) == 1
    finally:
        gc.enable()


def test_it_needs_no_numpy():
    assert python(f"""
import sys
sys.modules["numpy"] = None
import array, strew
heights = memoryview(array.array("f", [7] * 4)).cast("B").cast("f", [2, 2])
print(strew.scatter({meadow()}, heights=heights).positions[3, 1])""") == "7.0\n"


def test_an_empty_layout_has_empty_arrays_and_a_warning():
    with pytest.warns(strew.StrewWarning, match="misses the terrain") as caught:
        layout = strew.scatter(FAR, region=(0, 0, 1, 1))
    assert caught[0].filename == __file__
    assert len(layout) == 0 and list(layout) == [] and layout.clusters == ()
    assert np.asarray(layout.positions).shape == (0, 3)
    assert np.asarray(layout.attributes["lift"]).shape == (0,)


def test_rasters_from_memory_equal_those_from_files(tmp_path):
    random = np.random.default_rng(1)
    heights = random.integers(0, 65535, (9, 17), np.uint16)
    weights = random.integers(0, 255, (5, 7), np.uint8)
    (tmp_path / "h.pgm").write_bytes(b"P5 17 9 65535\n" + heights.astype(">u2").tobytes())
    (tmp_path / "m.pgm").write_bytes(b"P5 7 5 255\n" + weights.tobytes())
    settings = meadow(mask="wet")
    settings["terrain"]["height_range"] = [0, 5]
    (tmp_path / "r.json").write_text(json.dumps({
        **settings, "terrain": {**settings["terrain"], "heightmap": "h.pgm"},
        "masks": {"wet": {"image": "m.pgm"}}}))
    expected = from_the_program(tmp_path / "r.json", tmp_path)
    assert len(expected) > 300
    read_only = np.frombuffer(heights.tobytes(), np.uint16).reshape(9, 17)
    for given in (heights, read_only, np.asfortranarray(heights), heights.repeat(2, 1)[:, ::2]):
        assert list(strew.scatter(settings, heights=given, masks={"wet": weights})) == expected
    holed = np.ones((5, 5))
    holed[0, 0] = np.nan
    scene = strew.Scene(meadow(), heights=holed)
    assert (scene.height_at(1, 2), scene.height_at(80, 80)) == (None, 1)
    assert scene.height_at(1e300, -1e300) is None


@pytest.mark.parametrize("name", ["a.strew", "a.csv", "a.glb"])
def test_files_equal_the_programs_and_read_back(recipe, name):
    ours, streamed, theirs = (recipe.parent / folder / name for folder in "abc")
    scene = strew.Scene(recipe)
    layout = scene.scatter()
    layout.write(ours, ids=True)
    assert scene.scatter_to_file(streamed, ids=True) == len(layout)
    run(STREW, "scatter", recipe, "-o", theirs, "--ids")
    assert streamed.read_bytes() == theirs.read_bytes()
    assert sorted(strew.read_layout(ours)) == sorted(layout)


def test_a_world_holds_the_same_instances(recipe):
    scene, world = strew.Scene(recipe), recipe.parent / "world"
    report = scene.build_world(world, cell_size=64, format="strew")
    assert report.instances == len(scene.scatter()) and report.cells > 4
    assert sorted(strew.read_layout(world)) == sorted(scene.scatter())
    assert scene.build_world(world, cell_size=64, format="strew").files_written == 0


def test_a_world_keeps_its_cell_size_format_and_seed(recipe):
    world = recipe.parent / "world"
    strew.Scene(recipe, seed=5).build_world(world, cell_size=64, format="strew")
    assert strew.Scene(recipe).build_world(world).files_written == 0
    assert sorted(strew.read_layout(world)) == sorted(strew.scatter(recipe, seed=5))


def test_changes_track_the_world_and_the_saved_log_gives_it_again(recipe):
    editor = strew.Editor(recipe)
    world = {(one.layer, one.id): one for one in editor.scene.scatter()}
    rock = editor.scene.scatter(layers="rocks")[3]
    disc = strew.Brush(at=CENTRE, radius=25, falloff=5)
    line = strew.Brush(path=[(5000010, -4999990), CENTRE], radius=10, pressure=0.8)
    stamp = strew.Brush(at=CENTRE, radius=50, stamp="hills.pgm", stamp_angle=30)
    for edit in (lambda: editor.erase("trees", disc),
                 lambda: editor.paint(["trees", "rocks"], line, coverage=1.5),
                 lambda: editor.erase("trees", stamp, assets="bush"),
                 lambda: editor.reapply("trees", line, scale=[2, 3]),
                 lambda: editor.edit("rocks", rock.id, move=(1, 0, 0), scale=2),
                 lambda: editor.add("trees", CENTRE, "pine", rotate=(0, 90, 0)),
                 lambda: editor.remove("rocks", [rock.id]), editor.undo, editor.undo, editor.redo,
                 lambda: editor.replace_asset("trees", "bush", "builtin:rock"), editor.undo,
                 lambda: editor.replace_asset("trees", "bush", "pine"), editor.undo,
                 lambda: editor.remove_asset("trees", "bush")):
        changes = edit()
        assert len(changes.added) + len(changes.removed) + len(changes.changed) > 0
        for one in changes.removed:
            assert world.pop((one.layer, one.id)) == one
        world.update({(one.layer, one.id): one for one in [*changes.added, *changes.changed]})
        now = editor.scene.scatter()
        assert sorted(world.values()) == sorted(now)
        lifts = dict(zip(now, now.attributes["lift"]))
        assert [lifts[one] for one in changes.added] == changes.added.attributes["lift"].tolist()
        editor.save()
    assert world["rocks", rock.id].position[0] == rock.position[0] + 1
    assert sorted(from_the_program(recipe, recipe.parent)) == sorted(world.values())
    editor.lock(editor.scene.region, "trees")
    assert editor.erase("trees", line).why_none
    assert len(editor.unlock().removed) > 0


def test_saving_never_removes_an_edit_of_someone_elses(recipe):
    ours, theirs = strew.Editor(recipe), strew.Editor(recipe)
    for editor, layer in ((ours, "trees"), (theirs, "rocks")):
        editor.erase(layer, strew.Brush(at=CENTRE, radius=25))
        editor.save()
    log = recipe.with_name("far.edits.jsonl")
    both = log.read_text()
    ours.undo()
    with pytest.raises(strew.OutputError, match="something else has changed it"):
        ours.save()
    ours.redo()
    ours.save()
    theirs.undo()
    theirs.save()
    assert both.count("\n") == 2 and log.read_text() == both.splitlines(True)[0]


def test_bakes_equal_the_programs(tmp_path):
    plant = tmp_path / "plant.glb"
    one_pine = {"terrain": {"size": [2, 2]},
                "layers": [{"name": "pine", "assets": ["builtin:pine"], "count": 1}]}
    strew.scatter(one_pine, heights=FLAT).write(
        plant, nodes=True)
    for suffix, bake, options in (
            (".glb", lambda out: strew.bake_wind(plant, out, preset="crysis", uv=1,
                                                 pivots=["uv", "color"], occlusion=True),
             ["wind", plant, "--preset=crysis", "--uv=1", "--pivots=uv,color", "--occlusion"]),
            (".glb", lambda out: strew.bake_rig(plant, out, max_bones=5, damping_ratio=1),
             ["rig", plant, "--max-bones=5", "--damping-ratio=1"]),
            (".png", lambda out: strew.bake_brush(out, shape="wake", size=32, bits=16,
                                                  rotation=20, space="unity"),
             ["brush", "--shape=wake", "--size=32", "--bits=16", "--rotation=20",
              "--space=unity"])):
        ours, theirs = tmp_path / f"ours{suffix}", tmp_path / f"theirs{suffix}"
        bake(ours)
        run(STREW, "bake", *options, "-o", theirs)
        assert ours.read_bytes() == theirs.read_bytes()
    with pytest.raises(strew.UsageError, match="overwrite the input"):
        strew.bake_wind(plant, plant)
    with pytest.raises(strew.UsageError, match="overwrite the input"):
        strew.scatter(meadow(assets=[plant]), heights=FLAT).write(plant)


def test_every_command_and_option_of_the_program_is_a_function_and_a_keyword():
    page = run(STREW, "manual", "--markdown")
    assert page == (ROOT / "docs/commands.md").read_text(), "run strew manual --markdown"
    names = set(re.findall(r"^## strew (.*)", page, re.M)) - {"completions", "manual"}
    assert {name.replace(" ", "_") for name in names} == set(dir(strew.commands))
    for name in names:
        flags = re.findall(r"^  (?:-\w,)?--([\w-]+)", run(STREW, *name.split(), "--help"), re.M)
        function = getattr(strew.commands, name.replace(" ", "_"))
        keywords = {key.rstrip("_").replace("_", "-")
                    for key in inspect.signature(function).parameters}
        assert set(flags) - keywords == {"help", "json"}, name
    assert inspect.signature(strew.commands.bake_rig).parameters["max_bones"].default == 64


def test_commands_report_what_the_program_does_for_a_file_or_a_scene(recipe):
    at, picture = "{},{}".format(*CENTRE), recipe.with_name("map.png")
    for name, options, flags in (
            ("explain", {"at": CENTRE, "nearest": 2}, ["--at", at, "--nearest=2"]),
            ("select", {"at": CENTRE, "radius": 30, "layer": "trees"},
             ["--at", at, "--radius=30", "--layer=trees"]),
            ("select", {"nearest": [CENTRE, (5000010, -4999990)]},
             ["--nearest", at, "--nearest=5000010,-4999990"]),
            ("check", {"instance_budget": 3, "skip": {"floating"}, "space": "unreal"},
             ["--instance-budget=3", "--skip=floating", "--space=unreal"]),
            ("preview", {"output": picture, "width": 256}, ["-o", picture, "--width=256"])):
        done = subprocess.run([STREW, name, recipe, *flags, "--json"], capture_output=True)
        expected = json.loads(done.stdout)
        assert done.returncode == (name == "check") and len(done.stdout) > 100
        for source in (recipe, strew.Scene(recipe)):
            assert getattr(strew.commands, name)(source, **options) == expected


def test_a_selection_in_an_editors_scene_can_be_edited():
    editor = strew.Editor(FAR)
    [added] = editor.add("trees", CENTRE).added
    found = strew.commands.select(editor.scene, layer="trees", at=CENTRE, radius=20)["instances"]
    near = {one.id for one in editor.scene.scatter(layers="trees")
            if np.hypot(one.position[0] - CENTRE[0], one.position[2] - CENTRE[1]) < 20}
    assert {int(one["id"]) for one in found} == near and added.id in near and len(near) > 5
    assert near <= set(editor.remove("trees", [one["id"] for one in found]).removed.ids)


@pytest.mark.parametrize("error, words, name, options", [
    (strew.UsageError, "^nearest: 5000 is out of", "explain", {"at": CENTRE, "nearest": 5000}),
    (strew.UsageError, "^at: .*2 numbers", "explain", {"at": (1, 2, 3)}),
    (strew.UsageError, "^at: it is missing", "explain", {"at": None}),
    (strew.UsageError, "^budget_cell: it needs instance_budget or", "check", {"budget_cell": 5}),
    (strew.UsageError, "^seed: the scene has its own", "check", {"seed": 5}),
    (strew.UsageError, "^space: .*unreal", "check", {"space": "maya"}),
    (strew.UsageError, "standard input", "select", {"add": "-"}),
    (strew.UsageError, "^watch: only the command", "preview", {"output": "a.png", "watch": True}),
    (strew.UsageError, "no_serve", "view", {}),
    (strew.UsageError, "overwrite the input", "scatter", {"output": "a.csv", "report": FAR}),
    (strew.Cancelled, "", "check", {"progress": lambda share: False}),
    (TypeError, "tolerence", "check", {"tolerence": 1}),
    (TypeError, "tolerance must be", "check", {"tolerance": "1"}),
])
def test_a_wrong_option_is_an_error_under_its_python_name(error, words, name, options):
    with pytest.raises(error, match=words):
        getattr(strew.commands, name)(strew.Scene(FAR), **options)


def test_a_field_has_the_values_of_the_ground():
    scene = strew.Scene(meadow(), heights=np.array([[0.0, 50], [0, 50]]))
    places = np.array([[10.0, 20], [80, 5], [500, 0]])
    for given in (places, places.tolist(), places.astype(int), np.asfortranarray(places)):
        assert np.allclose(scene.field("2 * height", given), [10, 80, np.nan], equal_nan=True)
    assert np.allclose(scene.field("slope", [(50, 50)]), np.degrees(np.arctan(0.5)))
    assert len(scene.field("slope", [])) == 0
    with pytest.raises(strew.UsageError, match="slope"):
        scene.field("slop", places)


def test_the_run_time_placer_gives_what_scatter_does():
    scene, region = strew.Scene(FAR), (5000010, -4999990, 5000120, -4999880)
    runtime, expected = strew.Runtime(scene), sorted(scene.scatter(region=region, layers="trees"))
    scene.close()
    assert sorted(runtime.place("trees", region)) == expected and len(expected) > 100
    pieces = list(runtime.place_slowly("trees", region, instances=20))
    assert max(map(len, pieces)) <= 20
    assert sorted(one for piece in pieces for one in piece) == expected
    with pytest.raises(strew.UsageError, match="trees"):
        runtime.place("tres", region)


def test_trails_moved_frame_by_frame_equal_the_programs_bake(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({
        "window": {"size": 12, "resolution": 32, "centre": [1, 0]},
        "actors": [{"name": "fox", "diameter": 3, "path": [[0, -4, 3], [2, 4, -3]]}]}))
    report = strew.commands.bake_trails(tmp_path / "t.json", tmp_path / "t.png", time=1.5)
    run("gdal_translate", "-q", "-of", "ENVI", tmp_path / "t.png", tmp_path / "t.raw",
        "-co", "INTERLEAVE=BIP")
    baked = np.fromfile(tmp_path / "t.raw", np.uint8).reshape(32, 32, 4) / 255
    assert np.ptp(baked[..., 0]) > 0.5
    trails = strew.Trails()
    trails.set_view(size=12, resolution=32, centre=(1, 0))
    trails.add("fox", diameter=3)
    trails.move("fox", 0, (-4, 3))
    trails.move("fox", 2, (4, -3))
    for frame in (trails.update(1.5), strew.Trails(tmp_path / "t.json").update(1.5)):
        assert np.allclose(frame.texels, baked, atol=0.51 / 255)
        assert list(frame.window) == report["frames"][0]["window"]
    trails.remove("fox")
    assert np.ptp(np.asarray(trails.update(60).texels)[..., :2]) == 0
    with pytest.raises(strew.UsageError, match="fox"):
        trails.move("fox", 61, (0, 0))


def test_progress_runs_on_the_calling_thread_and_can_stop_a_run(tmp_path):
    scene, told = strew.Scene(meadow(2000), heights=FLAT), []
    scene.scatter(progress=lambda share: told.append((share, threading.get_ident())))
    shares, threads = zip(*told)
    assert list(shares) == sorted(shares) and shares[-1] == 1
    assert set(threads) == {threading.get_ident()}
    with pytest.raises(strew.Cancelled):
        scene.scatter(progress=lambda share: False)
    with pytest.raises(ZeroDivisionError):
        scene.scatter_to_file(tmp_path / "a.strew", progress=lambda share: share < 1 or 1 / 0)
    assert list(tmp_path.iterdir()) == []
    assert len(scene.scatter(progress=lambda share: scene.close())) > 300000


def test_a_callback_cannot_reenter_its_editor():
    editors = []
    editors.append(strew.Editor(FAR, progress=lambda _: editors and editors[0].undo()))
    with pytest.raises(strew.UsageError, match="another call is using it"):
        editors[0].erase("trees", strew.Brush(at=CENTRE, radius=25))
    assert len(editors[0].scene.scatter()) == len(strew.scatter(FAR))


def test_ctrl_c_stops_a_run(tmp_path):
    # A billion instances would take far longer than the wait below.
    script = f"""
import signal, strew, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
scene = strew.Scene({meadow(100000, spacing=2, slope=[80, 90])},
                    heights=memoryview(bytes(16)).cast("f", [2, 2]), threads=1)
try:
    print(flush=True)
    scene.scatter()
except KeyboardInterrupt:
    for thread in set(threading.enumerate()) - {{threading.current_thread()}}:
        thread.join(5)
    print("stopped", threading.active_count())"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True,
                          cwd=ROOT / "bindings/python") as process:
        process.stdout.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.communicate(timeout=20)[0] == "stopped 1\n"
        finally:
            process.kill()


@pytest.mark.parametrize("error, words, options", [
    (TypeError, "buffer", {"heights": [[0, 1], [2, 3]]}),
    (strew.UsageError, "shape", {"heights": array.array("f", [0] * 4)}),
    (strew.UsageError, "shape", {"heights": np.zeros((2, 2, 2))}),
    (strew.UsageError, "side", {"heights": np.zeros((0, 2))}),
    (strew.InputError, "^recipe: terrain.heightmap: 1 by 1", {"heights": np.zeros((1, 1))}),
    (strew.UsageError, "format", {"heights": np.zeros((2, 2), ">f4")}),
    (strew.UsageError, "format", {"heights": np.zeros((2, 2), object)}),
    (strew.UsageError, "height_range", {"heights": np.zeros((2, 2), np.uint16)}),
    (strew.UsageError, "no heightmap", {"heights": None}),
    (TypeError, "dict", {"masks": FLAT}),
    (strew.UsageError, "3 numbers", {"region": (0, 0, 1)}),
    (strew.UsageError, "region", {"region": (0, 0, 1, float("nan"))}),
    (TypeError, "number", {"region": "1234"}),
    (strew.UsageError, "gras", {"layers": "gras"}),
    (strew.UsageError, "NUL", {"layers": "grass\0"}),
    (TypeError, "string", {"layers": [None]}),
    (strew.UsageError, "seed", {"seed": 2**64}),
    (TypeError, "integer", {"seed": 1.5}),
    (strew.UsageError, "threads", {"threads": 2**32}),
    (strew.UsageError, "max_instances", {"max_instances": 0}),
    (TypeError, "callable", {"progress": 1}),
    (TypeError, "path", {"recipe": None}),
    (strew.InputError, "absent.json", {"recipe": "absent.json"}),
    (strew.UsageError, "folder", {"recipe": FAR, "folder": "."}),
    (strew.UsageError, "no mask", {"recipe": FAR, "masks": {"wet": FLAT}}),
    (strew.UsageError, "spacing", {"recipe": meadow(spacng=1)}),
    (strew.UsageError, "JSON", {"recipe": meadow(spacing=float("inf"))}),
    (TypeError, "JSON", {"recipe": meadow(spacing=object())}),
    (strew.UsageError, "density", {"recipe": meadow(1e6, density=100)}),
    (strew.UsageError, "smooth", {"recipe": meadow() | {"terrain": {"smooth": 2}}}),
])
def test_a_wrong_argument_is_an_error(error, words, options):
    with pytest.raises(error, match=words):
        strew.scatter(**{"recipe": meadow(), "heights": FLAT, **options})


def test_other_misuse_is_an_error(tmp_path):
    scene, editor = strew.Scene(FAR), strew.Editor(FAR)
    layout = scene.scatter()
    (tmp_path / "file").touch()
    for error, misuse in (
            (IndexError, lambda: layout[len(layout)]), (TypeError, lambda: strew.Layout(1234)),
            (TypeError, lambda: copy.deepcopy(layout)), (TypeError, lambda: pickle.dumps(scene)),
            (strew.UsageError, lambda: layout.in_space("maya")),
            (strew.OutputError, lambda: layout.write(tmp_path / "file/a.csv")),
            (strew.UsageError, lambda: editor.remove("trees", -1)),
            (strew.UsageError, lambda: editor.paint("trees", strew.Brush(radius=1))),
            (strew.UsageError, lambda: editor.reapply("trees", strew.Brush(1, CENTRE), size=2)),
            (strew.UsageError, lambda: (editor.close(), editor.undo())),
            (strew.UsageError, lambda: (scene.close(), scene.scatter()))):
        with pytest.raises(error):
            misuse()
    with pytest.raises(strew.InputError) as caught:
        strew.read_layout("absent.strew")
    assert pickle.loads(pickle.dumps(caught.value)).place == "absent.strew"


def test_running_out_of_memory_is_an_error():
    assert python(f"""
import resource, strew
scene = strew.Scene({meadow(30000, density=1)}, heights=memoryview(bytes(16)).cast("f", [2, 2]),
                    threads=1)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
try:
    scene.scatter()
except MemoryError:
    print(len(scene.scatter(region=(0, 0, 50, 50))) > 2000)""") == "True\n"


def test_the_library_exports_the_headers_functions_and_nothing_else():
    declared = re.findall(r"STREW_API [^(;#]*\b(strew_\w+)\(",
                          (ROOT / "include/strew/strew.h").read_text())
    exported = run("nm", "-D", "--defined-only", "-j", LIBRARY).split()
    assert sorted(exported) == sorted(declared) and "strew_scatter" in exported
    # Python bakes through strew_run, and is no host that draws.
    unused = re.compile("_free$|_version$|^strew_(bake|world)_|_layout_write_"
                        "|_recipe_(files|skip_built_lods)$")
    assert {name[6:] for name in exported if not unused.search(name)} == set(_native.PARAMETERS)


def test_ctypes_lays_structs_out_as_the_compiler_does(tmp_path):
    checks = ["#include <strew/strew.h>"]
    for struct in [*_native.Sized.__subclasses__(), _native.Message, _native.Changes,
                   _native.Report]:
        name = "strew" + re.sub("([A-Z])", r"_\1", struct.__name__).lower()
        checks.append(f"_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)}, \"\");")
        checks += [f"_Static_assert(offsetof({name}, {member}) == {getattr(struct, member).offset}"
                   f" && sizeof((({name}*)0)->{member}) == {ctypes.sizeof(kind)}, \"\");"
                   for member, kind in struct._fields_]
    run("cc", "-fsyntax-only", "-I", ROOT / "include", "-xc", "-", input="\n".join(checks))


def test_the_manuals_examples_run(tmp_path):
    page = (ROOT / "docs/api.md").read_text()
    shutil.copy(ROOT / "examples/clearing/hills.pgm", tmp_path)
    (tmp_path / "forest.json").write_text(re.search(r"```json\n(.*?)```", page, re.S)[1])
    python("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), cwd=tmp_path)
    assert (tmp_path / "forest.edits.jsonl").exists()

    (tmp_path / "page.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    run("cc", "-std=c99", "-Wall", "-Werror", "-I", ROOT / "include", "page.c", LIBRARY,
        f"-Wl,-rpath,{LIBRARY.parent}", "-o", "page", cwd=tmp_path)
    layout = strew.scatter(tmp_path / "forest.json").in_space("unreal")
    assert run(tmp_path / "page", cwd=tmp_path).split()[0] == str(len(layout))
    lines = run(ROOT / "build/bin/strew_c_example", cwd=tmp_path).splitlines()
    assert lines[0] == f"{len(layout)} instances"
    assert tuple(map(float, lines[1].split()[1:])) == layout[0].position


def test_an_output_never_replaces_the_buffer_of_a_model(tmp_path):
    strew.bake_wind(ROOT / "tests/compatibility/1.0/files/slab.gltf", tmp_path / "slab.gltf")
    model = (tmp_path / "slab.gltf").rename(tmp_path / "model.gltf")
    before = (tmp_path / "slab.bin").read_bytes()
    recipe = meadow(assets=["model.gltf"])
    with pytest.warns(strew.StrewWarning, match="sway"):
        scene = strew.Scene(recipe, folder=tmp_path, heights=FLAT)
    for write in (scene.scatter_to_file, lambda path: strew.bake_rig(model, path)):
        with pytest.raises(strew.UsageError, match="overwrite the input .*slab.bin"):
            write(tmp_path / "slab.gltf")
    assert (tmp_path / "slab.bin").read_bytes() == before


def test_a_long_log_is_read_on_the_threads_asked_for(tmp_path):
    stroke = {"op": "erase", "layers": ["grass"], "at": [9, 9], "radius": 1}
    (tmp_path / "wood.edits.jsonl").write_text((json.dumps(stroke) + "\n") * 50_000)
    (tmp_path / "wood.json").write_text(json.dumps({
        "terrain": {"heightmap": str(ROOT / "examples/clearing/hills.pgm"), "size": [64, 64],
                    "height_range": [0, 10]},
        "layers": [{"name": "grass", "assets": ["builtin:grass"], "density": 1}]}))

    def most_threads(threads):
        return int(python(f"""
import os, strew, threading, time
loading = threading.Thread(target=lambda: strew.Scene("wood.json", threads={threads}))
loading.start()
most = 0
while loading.is_alive():
    most = max(most, len(os.listdir("/proc/self/task")))
    time.sleep(0.001)
print(most)""", cwd=tmp_path))
    # The script has two, and the binding makes its call on a third.
    assert most_threads(1) == 3
    assert most_threads(2) > 3 or len(os.sched_getaffinity(0)) == 1
