"""A user's Python script, run in a copy of files/."""

import array
import csv
import json
import pathlib
import struct
import warnings

import strew
import strew.farm

warnings.simplefilter("ignore", strew.StrewWarning)


def floats(numbers):
    return struct.pack("7f", *map(float, numbers))


def rows_of(layout):
    return {(one.layer, one.asset, one.id, one.position, floats(one.rotation + one.scale))
            for one in layout}


def raises(kind, call):
    try:
        call()
    except kind as error:
        return isinstance(error, strew.Error) and bool(error.problem)
    return False


with open("expected/instances.csv") as table:
    EXPECTED = {(row[0], row[1], int(row[2]), tuple(map(float, row[3:6])), floats(row[6:]))
                for row in csv.reader(table) if row[0] != "layer"}

assert strew.version()
layout = strew.scatter("recipe.json", seed=7, threads=2, max_instances=1e6)
assert rows_of(layout) == EXPECTED
assert rows_of(strew.read_layout("layout.strew")) == EXPECTED
assert rows_of(strew.read_layout("world", progress=lambda share: True)) == EXPECTED

for name, width in {"positions": 3, "offsets": 3, "rotations": 4, "scales": 3, "matrices": 16,
                    "offset_matrices": 16, "ids": 1, "keys": 1, "layers": 1, "assets": 1}.items():
    column = getattr(layout, name)
    assert column.nbytes == len(layout) * width * column.itemsize, name
assert {"tint", "wet"} <= set(layout.attributes) and layout.info["layers"][0]["name"] == "rocks"
cluster = next(cluster for cluster in layout.clusters if cluster.layer == "trees")
assert (cluster.asset, cluster.mesh, cluster.cull) == ("pine", "builtin:pine", (300, 400))
assert len(layout.ids[cluster.rows]) == cluster.count and cluster.min < cluster.max
first = layout[cluster.first]
assert isinstance(first, strew.Instance) and len(cluster.origin) == 3
in_unreal = layout.in_space("unreal")[cluster.first].position
assert in_unreal == strew.position_in("unreal", first.position)
assert strew.position_from("unreal", (100, 200, 300)) == (1, 3, 2)
layout.write("out.glb", ids=True, nodes=False, terrain=True, space="gltf")

scene = strew.Scene("recipe.json", allow_outside_files=False)
assert scene.region == (0, 0, 64, 64) and scene.height_at(-1, 0) is None
part = scene.scatter(region=(0, 0, 32, 32), layers=["trees"])
assert set() < rows_of(part) < EXPECTED
assert scene.scatter_to_file("out.csv", space="unity") == len(EXPECTED)
report = scene.build_world("built", cell_size=32, format="strew", ignore_cache=True)
assert (report.instances, report.cells, report.files_removed) == (len(EXPECTED), 4, 0)
assert report.cells_covered == report.cells_computed and report.files_written > 4

flat = memoryview(array.array("f", [1] * 4)).cast("B").cast("f", [2, 2])
lawn = {"terrain": {"size": [10, 10]}, "layers": [{"name": "a", "count": 9, "mask": "m"}]}
assert len(strew.scatter(lawn, folder=".", heights=flat, masks={"m": flat})) == 9

assert raises(strew.UsageError, lambda: scene.scatter(layers="absent"))
assert raises(strew.InputError, lambda: strew.read_layout("absent.strew"))
assert raises(strew.OutputError, lambda: layout.write("hills.pgm/out.csv"))
assert raises(strew.Cancelled, lambda: scene.scatter(progress=lambda share: False))

editor = strew.Editor("recipe.json")
brush = strew.Brush(at=(50, 30), radius=9, falloff=1, pressure=1)
rock = next(one.id for one in layout if one.layer == "rocks")
assert len(editor.paint("grass", brush, coverage=9, ignore_rules=True).added) > 0
assert len(editor.erase("grass", brush, assets="grass", surfaces="terrain").removed) > 0
line = strew.Brush(path=[(0, 30), (64, 30)], radius=20)
assert len(editor.reapply("rocks", line, scale=[2, 2], density_adjust=1).changed) > 0
assert not editor.edit("rocks", [rock], move=(1, 0, 0), rotate=(0, 9, 0), scale=2).why_none
assert len(editor.remove("rocks", [rock]).removed) > 0
assert len(editor.add("trees", (33, 33), "pine").added) == 1
editor.replace_asset("fence", "fence", "builtin:log")
assert len(editor.remove_asset("pebbles", "rock").removed) > 0
editor.lock((0, 0, 20, 20), layers="rocks")
editor.unlock((0, 0, 20, 20))
editor.undo()
editor.redo()
editor.save()
assert rows_of(strew.scatter("recipe.json")) == rows_of(editor.scene.scatter()) != EXPECTED

strew.bake_wind("slab.gltf", "wind.glb", preset="strew", into="color1", uv=1, pivots="uv",
                pivot_space="mesh", occlusion=True, force=True, wood="stone", leaves=(),
                finest="slab.gltf", unit_scale=0.5, allow_outside_files=False)
strew.bake_rig("slab.gltf", "rig.gltf", max_bones=4, max_chain=2, frequency=2, damping_ratio=1)
assert json.loads(pathlib.Path("rig.gltf").read_text())["skins"]
strew.bake_brush("brush.png", shape="ring", size=16, bits=16, radius=0.4, hardness=2, rotation=9,
                 strength=0.5, space="unity")
assert pathlib.Path("brush.png").read_bytes()[16:25] == struct.pack(">IIB", 16, 16, 16)
assert callable(strew.farm.build) and issubclass(strew.farm.FarmError, Exception)
