"""The Godot add-on: a million instances against Godot's own binary scene, and a frame's cost.

It runs Godot from Debian's unstable suite, as ./run prove hosts does, so it needs root.
"""
import importlib
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import DATA, ROOT, at_most

sys.path.insert(0, str(ROOT / "tests/hosts"))
hosts, addon = map(importlib.import_module, ("hosts", "addon_project"))

TERRAIN = {"heightmap": "height.png", "size": 2048, "height_range": [0, 100]}
TREES = {"name": "trees", "count": 1_000_000, "scale": [0.8, 1.2], "assets": ["builtin:pine"]}
# The same trees as a game would have them, over grass that is placed as the camera moves.
FOREST = [{**TREES, "collision": True, "cull": [400, 500], "assets": [
               {"mesh": "builtin:pine", "wind": True,
                "lods": [{"mesh": "builtin:bush", "distance": 120}]}]},
          {"name": "grass", "runtime": True, "density": 10, "cull": [40, 60],
           "assets": [{"mesh": "builtin:grass", "wind": True}]}]
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/strew/strew_world.gd" id="1"]
[node name="World" type="Node3D"]
script = ExtResource("1")
"""
SCENES = {"Godot's binary scene": "own.scn", "A written scene": "written.tscn",
          "StrewWorld": "trees.tscn"}
REPEATS = 5
WALKS = 3
LEAD = 14  # The frames in which the camera crosses the 6 m by which plants are drawn early.


def prepare(project: Path) -> None:
    addon.install(hosts.godot_project(project, 64, 64))
    shutil.copy(Path(__file__).with_suffix(".gd"), project)
    shutil.copy(DATA / "heightmaps/bench-1025-converted.png", project / "height.png")
    for name, layers in (("trees", [TREES]), ("forest", FOREST)):
        (project / f"{name}.json").write_text(json.dumps({"terrain": TERRAIN, "layers": layers}))
        hosts.strew("build", f"{name}.json", "-o", name, cwd=project)
        (project / name / ".gdignore").touch()
    (project / "trees.tscn").write_text(SCENE + 'world = "res://trees"\n')
    (project / "forest.tscn").write_text(
        SCENE + 'world = "res://forest"\nrecipe = "res://forest.json"\n')
    (project / "empty.tscn").write_text('[gd_scene format=3]\n[node name="World" type="Node3D"]\n')
    addon.run_in(project, "godot", "--import")
    hosts.strew("scatter", "trees.json", "-o", "written.tscn", cwd=project)
    in_godot(project, "save", "res://written.instances.scn", "res://own.scn")


def in_godot(project: Path, *words: str) -> Any:
    said = addon.run_in(project, "godot", "--fixed-fps", "60", "--script", "res://godot.gd", "--",
                        *words, renderer="gl_compatibility")
    return words[0] == "save" or addon.result_of(said)


def walked(project: Path, idle: float) -> tuple[float, int]:
    """The worst frame's milliseconds over `idle`, and the frames by which the world lags."""
    walk = in_godot(project, "stream", "res://forest.tscn")
    times: list[float] = sorted(time - idle for time in walk["times"])
    print(f"{len(times)} frames at 25 m/s: median {statistics.median(times):.2f} ms, "
          f"99th percentile {times[len(times) * 99 // 100]:.2f} ms, worst {times[-1]:.2f} ms; "
          f"all was on show {walk['behind']} frames after the last")
    return times[-1], walk["behind"]


def measure(project: Path) -> bool:
    rounds = [[in_godot(project, "load", f"res://{file}") for file in SCENES.values()]
              for _ in range(REPEATS)]
    counts = {run["instances"] for runs in rounds for run in runs}
    if len(counts) != 1:
        sys.exit(f"the scenes draw different numbers of instances: {counts}")
    print(f"{counts.pop():,} instances")
    ready = []
    for name, runs in zip(SCENES, zip(*rounds)):
        ready.append(statistics.median(run["seconds"] for run in runs))
        cpu = statistics.median(run["cpu"] for run in runs)
        print(f"{name}: ready in {ready[-1]:.3f} s, with {cpu:.2f} s of CPU")
    idle = statistics.median(in_godot(project, "stream", "res://empty.tscn")["times"])
    print(f"an empty scene's frame takes {idle:.2f} ms, which the times below leave out")
    walks = [walked(project, idle) for _ in range(WALKS)]
    worst = statistics.median(time for time, _ in walks)
    behind = statistics.median(frames for _, frames in walks)
    own, written, world = ready
    return all([at_most("a written scene's time, over the binary scene's", written / own, 2),
                at_most("a StrewWorld's time, over the binary scene's", world / own, 2),
                at_most("milliseconds that the median walk adds to its worst frame", worst, 2),
                at_most("frames by which the world lags", behind, LEAD)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder, "game"))
        sys.exit(0 if measure(Path(folder, "game")) else 1)
