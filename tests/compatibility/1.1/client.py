"""A user's Python script for what 1.1 added, run in a copy of files/."""

import csv
import math
import struct
import warnings

import strew

warnings.simplefilter("ignore", strew.StrewWarning)

with open("expected/instances.csv") as table:
    LINES = list(csv.reader(table))
[HEADER] = [line for line in LINES if line[0] == "layer"]
TABLE = [dict(zip(HEADER, line)) for line in LINES if line != HEADER]


def expected(*layers):
    return {(row["layer"], row["asset"], int(row["id"]), tuple(float(row[axis]) for axis in "xyz"))
            for row in TABLE if row["layer"] in layers or not layers}


def rows_of(layout):
    return {(one.layer, one.asset, one.id, one.position) for one in layout}


stored = strew.read_layout("layout.strew")
assert rows_of(stored) == rows_of(strew.read_layout("world")) == expected()
assert rows_of(strew.read_layout("layout.glb")) == expected()
ages = {one.id: age for one, age in zip(stored, stored.attributes["age"]) if one.layer == "spruces"}
assert all(struct.pack("f", ages[int(row["id"])]) == struct.pack("f", float(row["age"]))
           for row in TABLE if row["layer"] == "spruces")
assets = {layer["name"]: layer["assets"] for layer in stored.info["layers"]}
assert assets["avenue"][0]["colliders"][0]["shape"] == "capsule"
assert assets["survey"][0]["lods"][-1]["impostor"]

scene = strew.Scene("recipe.json")
assert strew.commands.check(scene, instance_budget=1)["total"] > 0
assert strew.commands.explain("recipe.json", at=(10, 40), layer="reeds")["at"] == [10, 40]
found = strew.commands.select(scene, layer="avenue", at=(8, 44), radius=15)
assert {int(one["id"]) for one in found["instances"]} == {row[2] for row in expected("avenue")}
strew.commands.preview(scene, "map.png", width=256)
assert len(strew.read_layout("lawn")) == 6

inside, outside = scene.field("x + 1", [(10, 10), (250, 40)])
assert inside == 11 and math.isnan(outside)

runtime = strew.Runtime(scene)
assert rows_of(runtime.place("reeds", (0, 0, 48, 48))) == expected("reeds")
pieces = runtime.place_slowly("reeds", (0, 0, 48, 48), microseconds=500)
assert set().union(*map(rows_of, pieces)) == expected("reeds")

trails = strew.Trails()
trails.set_view(size=32, resolution=16, follow="player")
trails.add("player", diameter=4)
trails.move("player", 0.0, (10, 10))
trails.move("player", 0.5, (12, 10))
texels, window = trails.update(0.5)
assert texels.shape == (16, 16, 4) and window == (-4, -6, 28, 26)
assert texels[8, 8, 0] != texels[0, 0, 0]
