"""Jobs whose cost could run away from their size, each beside a plain job in the same run.

    cliffs.py [GROUP...] [--strew PROGRAM]

Times are the processor time of a whole process on one thread. Memory is the peak resident size.
"""
import argparse
import functools
import json
import math
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import world
from measure import STREW, Run, at_most, median_run, run_once

MOST_SECONDS = 30  # A job that takes longer is ended, and counts as endless.
Mesh = tuple[Any, Any]  # Positions, and three indices for each triangle.


def write_glb(path: Path, meshes: dict[str, Mesh]) -> None:
    """One node and material for each mesh."""
    data = b""
    file: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [],
                            "meshes": [], "nodes": [], "materials": [],
                            "scenes": [{"nodes": list(range(len(meshes)))}]}
    for number, (name, (positions, indices)) in enumerate(meshes.items()):
        points = np.asarray(positions, "<f4").reshape(-1, 3)
        corners = np.asarray(indices, "<u4").ravel()
        file["accessors"] += [
            {"bufferView": 2 * number, "componentType": 5126, "type": "VEC3", "count": len(points),
             "min": points.min(0).tolist(), "max": points.max(0).tolist()},
            {"bufferView": 2 * number + 1, "componentType": 5125, "type": "SCALAR",
             "count": len(corners)}]
        for part in (points.tobytes(), corners.tobytes()):
            file["bufferViews"].append(
                {"buffer": 0, "byteOffset": len(data), "byteLength": len(part)})
            data += part
        file["meshes"].append({"primitives": [{"attributes": {"POSITION": 2 * number},
                                               "indices": 2 * number + 1, "material": number}]})
        file["nodes"].append({"name": name, "mesh": number})
        file["materials"].append({"name": name})
    text = json.dumps(file | {"buffers": [{"byteLength": len(data)}]}).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text),
                                 b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data)


def boxes(lows: Any, size: Any) -> Mesh:
    corners = np.array([[i & 1, i >> 1 & 1, i >> 2] for i in range(8)]) * size
    faces = np.array([0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                      2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5])
    return lows[:, None] + corners, 8 * np.arange(len(lows))[:, None] + faces


def leafy_tree(leaves: int) -> dict[str, Mesh]:
    """The same trunk and crown, however many leaves fill it."""
    random = np.random.default_rng(1)
    centres = random.normal(size=(leaves, 3))
    centres *= 3 * random.random((leaves, 1)) ** (1 / 3) / np.linalg.norm(centres, axis=1)[:, None]
    along, across = 0.06 * random.normal(size=(2, leaves, 3))
    cards = np.stack([centres, centres + along, centres + across, centres + along + across], 1)
    return {"bark": boxes(np.array([[-0.15, 0, -0.15]]), [0.3, 8, 0.3]),
            "leaves": (cards + [0, 7, 0], 4 * np.arange(leaves)[:, None] + [0, 1, 2, 2, 1, 3])}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(process: int) -> float:
    """The processor time that a running process has used."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(self, strew: Path, folder: Path) -> None:
        self.strew = strew
        self.folder = folder

    def run(self, *words: str, status: int = 0) -> Run:
        """Runs Strew in the folder. It must end with `status`, unless it runs out of time."""
        script = (f'cd "$0"; ulimit -t {MOST_SECONDS}; "$@" 2> errors.txt; '
                  f'case $? in {status}|137|152) ;; *) cat errors.txt >&2; exit 1;; esac')
        before = processor_seconds()
        done = run_once(["sh", "-c", script, self.folder, self.strew, *words, "--threads", "1"])
        seconds = processor_seconds() - before
        print(f"  {' '.join(words)}: {seconds:.3f} s, {done.peak_megabytes:.0f} MB", flush=True)
        return Run(seconds if seconds < 0.9 * MOST_SECONDS else math.inf, done.peak_megabytes,
                   done.output)

    def seconds_to_stop(self, *words: str, after: float = 1) -> float:
        """What a run uses from a signal, which it gets when it has used `after` seconds."""
        before = processor_seconds()
        with subprocess.Popen([self.strew, *words, "--threads", "1"], cwd=self.folder,
                              stderr=subprocess.DEVNULL) as process:
            for limit, stop in ((after, process.terminate), (after + 3, process.kill)):
                while process.poll() is None and seconds_of(process.pid) < limit:
                    time.sleep(0.02)
                stop()
        if process.returncode in range(5):
            sys.exit(f"{' '.join(words)} ended with status {process.returncode} before its signal")
        return processor_seconds() - before - after

    def megabytes(self, *names: str) -> float:
        return sum((self.folder / name).stat().st_size for name in names) / 1e6

    def hills(self, side: int) -> dict[str, Any]:
        """A raw terrain with a sample to the metre."""
        name = f"hills{side}.r16"
        if not (self.folder / name).exists():
            world.write_waves(self.folder / name, side, 1, "<u2", (3100, 1270, 410, 130, 37), 0.5)
        return {"heightmap": name, "height_range": [0, 500], "sample_spacing": 1}

    def recipe(self, name: str, terrain: Any, *layers: Any, **keys: Any) -> str:
        ground = {"terrain": terrain} if terrain else {}
        (self.folder / f"{name}.json").write_text(json.dumps({**ground, "layers": layers, **keys}))
        return f"{name}.json"

    def scatter(self, name: str, terrain: Any, *layers: Any, **keys: Any) -> float:
        return self.run("scatter", self.recipe(name, terrain, *layers, **keys), "-o",
                        "out.strew").seconds


def cover(bench: Bench) -> Iterator[bool]:
    def seconds(name: str, lows: Any) -> float:
        write_glb(bench.folder / f"{name}.glb", {"boxes": boxes(lows, 10)})
        return bench.scatter(name, None, {"name": "moss", "spacing": 1, "cover": "whole"},
                             surfaces={"boxes": f"{name}.glb"})
    apart = seconds("apart", 12.0 * np.array([[i % 30, 0, i // 30] for i in range(300)]))
    yield at_most("3,000 coincident boxes, over ten times 300 that stand apart",
                  seconds("coincident", np.zeros((3000, 3))) / (10 * apart), 1)
    yield at_most("300 boxes a centimetre apart, over those",
                  seconds("shifted", 0.01 * np.arange(300)[:, None] * np.ones(3)) / apart, 1.5)


def counts(bench: Bench) -> Iterator[bool]:
    terrain = bench.hills(2049)
    plain = bench.scatter("full", terrain, {"name": "a", "spacing": 1.5})
    yield at_most("a count that the spacing forbids, over the full layer", bench.scatter(
        "crowded", terrain, {"name": "a", "spacing": 1.5, "count": 2000000}) / plain, 3)
    barred = {"name": "a", "slope": [89, 90]}
    yield at_most("a count that a rule forbids, over that layer", bench.scatter(
        "barred", terrain, barred | {"count": 6500}) / plain, 10)
    huge = bench.recipe("huge", terrain, barred | {"count": 1000000000, "spacing": 0.05})
    yield at_most("refusing a count of a billion, over that layer",
                  bench.run("scatter", huge, "-o", "out.strew", status=2).seconds / plain, 2)
    bed = {"name": "a", "count": 100000, "include": ["bed"]}
    yield at_most("a count that is crowded into a flower bed, over that layer", bench.scatter(
        "bed", terrain, bed, shapes={"bed": {"circle": [20, 20], "radius": 3}}) / plain, 3)
    shrubs = {"name": "shrubs", "assets": ["builtin:bush"], "count": 200, "spacing": 1,
              "around": {"layer": "trees", "distance": [0, 6]}, "avoid": {"shrubs": 1},
              "include": ["glade"]}
    yield at_most("a count of companions that do not fit, over that layer", bench.scatter(
        "companions", bench.hills(257), {"name": "trees", "spacing": 4}, shrubs,
        shapes={"glade": {"circle": [20, 20], "radius": 15}}) / plain, 3)


def reaches(bench: Bench) -> Iterator[bool]:
    def seconds(name: str, trees: Any, ferns: Any) -> float:
        return bench.scatter(name, bench.hills(2049), {"name": "trees", "spacing": 5} | trees,
                             {"name": "ferns", "assets": ["builtin:fern"], "density": 0.25} | ferns)
    giants = {"assets": [{"mesh": "builtin:pine", "crown": 300}]}
    half = {"rules": "x < 1000"}
    shaded = {"rules": "1 - 0.85 * cover(trees)"}
    usual = seconds("crowns", {}, shaded)
    yield at_most("cover under crowns of 300 m, over the usual",
                  seconds("giants", giants | half, shaded) / usual, 4)
    wide = bench.recipe("wide", bench.hills(2049),
                        {"name": "a", "spacing": 5, "scale": 200, "sink": False})
    yield at_most("a map of trees 200 times too large, over the usual",
                  bench.run("preview", wide, "-o", "map.png").seconds
                  / bench.run("preview", "crowns.json", "-o", "map.png").seconds, 4)
    usual = seconds("gap", {}, {"avoid": {"trees": 1}})
    yield at_most("a gap of 500 m to another layer, over one of 1 m",
                  seconds("far", half, {"avoid": {"trees": 500}}) / usual, 3)
    yield at_most("a gap of 500 m within a layer, over that",
                  seconds("lonely", {}, {"avoid": {"ferns": 500}}) / usual, 3)


def signals(bench: Bench) -> Iterator[bool]:
    write_glb(bench.folder / "heap.glb", {"boxes": boxes(np.zeros((30000, 3)), 10)})
    write_glb(bench.folder / "thicket.glb", leafy_tree(200000))
    heap = bench.recipe("heap", None, {"name": "a", "spacing": 0.2, "cover": "whole"},
                        surfaces={"boxes": "heap.glb"})
    census = bench.recipe("census", bench.hills(2049), {"name": "a", "density": 1},
                          {"name": "b", "density": 1, "rules": "count(a, 900) < 9"})
    windy = bench.recipe("windy", bench.hills(257), {
        "name": "a", "spacing": 9, "assets": [{"mesh": "thicket.glb", "wind": True}]})
    for words in (["scatter", heap], ["scatter", census, "--layer", "b"], ["scatter", windy],
                  ["bake", "wind", "thicket.glb"]):
        yield at_most(f"seconds from SIGTERM to the end of {' '.join(words)}",
                      bench.seconds_to_stop(*words, "-o", "out.glb"), 1)


def rebuilds(bench: Bench) -> Iterator[bool]:
    raw = bench.hills(4097)
    heights = bench.recipe("heights", raw, {"name": "a", "density": 0})
    bench.run("bake", "mask", heights, "--field", "height", "--range", "0,500", "-o", "hills.png")
    bench.run("bake", "mask", heights, "--field", "height", "-o", "hills.exr")
    subprocess.run(["gdal_translate", "-q", "-co", "COMPRESS=DEFLATE", "-co", "TILED=YES",
                    "hills.png", "hills.tif"], cwd=bench.folder, check=True)
    layer = {"name": "a", "spacing": 1.5, "slope": [0, 40]}
    cases: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        ("flow", raw, {"rules": "below(flow, 900, soft=600)"}),
        ("PNG", raw | {"heightmap": "hills.png"}, {}),
        ("EXR", {"heightmap": "hills.exr", "sample_spacing": 1}, {}),
        ("TIFF", raw | {"heightmap": "hills.tif"}, {})]
    for name, terrain, rules in cases:
        recipe = bench.recipe(name, terrain, layer | rules)
        full = bench.run("build", recipe, "-o", name)
        bench.run("erase", recipe, "--layer", "a", "--at", "100,100", "--radius", "6")
        yield at_most(f"one cell again with {name}, over the full build",
                      bench.run("build", recipe, "-o", name).seconds / full.seconds, 0.1)


def locks(bench: Bench) -> Iterator[bool]:
    recipe = bench.recipe("locked", bench.hills(2049), {"name": "a", "spacing": 1.6})
    whole = bench.run("scatter", recipe, "-o", "out.strew")
    lock = ("lock", recipe, "--region", "0,0,2000,2000")
    making = bench.run(*lock, "--dry-run")
    for share in (0.2, 0.4, 0.6):
        yield at_most("seconds from SIGTERM to the end of a lock of a million",
                      bench.seconds_to_stop(*lock, after=share * making.seconds), 1)
    bench.run(*lock)
    log = bench.megabytes("locked.edits.jsonl")
    for what, words in (
            ("a 10 m region", ["scatter", recipe, "-o", "out.csv", "--region", "0,0,10,10"]),
            ("a stroke", ["erase", recipe, "--layer", "a", "--at", "2030,2030", "--radius", "6"])):
        # A stroke writes the log anew, and the system's first fresh pages can cost more than it.
        done = median_run(5, functools.partial(bench.run, *words))
        yield at_most(f"{what} with a million locked, over scattering them",
                      done.seconds / whole.seconds, 3)
        yield at_most("its megabytes beyond the log's", done.peak_megabytes - log, 200)
    bench.run("scatter", recipe, "-o", "out.strew")


def audits(bench: Bench) -> Iterator[bool]:
    recipe = bench.recipe("many", bench.hills(4097), {"name": "a", "spacing": 1.05})
    terrain = bench.megabytes("hills4097.r16")
    build = bench.run("build", recipe, "-o", "many")
    bench.run("scatter", recipe, "-o", "many.glb", "--ids")
    bench.run("scatter", recipe, "-o", "many.strew")
    checked: dict[str, list[str]] = {"the recipe": [], "its world": ["many"], "a GLB": ["many.glb"]}
    for what, files in checked.items():
        done = bench.run("check", recipe, *files)
        yield at_most(f"checking 10 M instances of {what}, over building them",
                      done.seconds / build.seconds, 3)
        inputs = terrain + (bench.megabytes(*files) if what == "a GLB" else 0)
        yield at_most("its megabytes beyond the inputs", done.peak_megabytes - inputs, 200)
    done = bench.run("diff", "many.glb", "many.strew")
    yield at_most("the megabytes of their diff, beyond the inputs",
                  done.peak_megabytes - bench.megabytes("many.glb", "many.strew"), 200)


def masks(bench: Bench) -> Iterator[bool]:
    recipe = bench.recipe("slopes", bench.hills(1025), {"name": "a", "density": 0})
    done = bench.run("bake", "mask", recipe, "--field", "slope", "--pixels", "8193", "-o", "m.png")
    yield at_most("the megabytes of a mask of 8193 by 8193", done.peak_megabytes, 200)
    done = bench.run("bake", "direction", recipe, "--wind", "1,0", "--resolution", "8193", "-o",
                     "d.png")
    yield at_most("those of a direction field as large", done.peak_megabytes, 200)


def growth(bench: Bench) -> Iterator[bool]:
    def wind(leaves: int, *options: str) -> float:
        write_glb(bench.folder / "tree.glb", leafy_tree(leaves))
        return bench.run("bake", "wind", "tree.glb", "-o", "windy.glb", *options).seconds

    def rivals(count: int) -> float:
        return bench.scatter(f"rivals{count}", bench.hills(1025), *(
            {"name": f"s{i}", "spacing": 1.5, "compete": "wood"} for i in range(count)))
    yield at_most("wind for ten times the leaves", wind(20000) / wind(2000), 13)
    yield at_most("the same with occlusion",
                  wind(100000, "--occlusion") / wind(10000, "--occlusion"), 14)
    many = rivals(40)
    yield at_most("ten times the rivals", many / rivals(4), 11)
    assets = [{"mesh": "builtin:pine", "name": f"s{i}"} for i in range(40)]
    yield at_most("40 rivals, over 40 assets", many / bench.scatter(
        "assets", bench.hills(1025), {"name": "a", "spacing": 1.5, "assets": assets}), 40)


GROUPS: dict[str, Callable[[Bench], Iterator[bool]]] = {
    group.__name__: group
    for group in (cover, counts, reaches, signals, rebuilds, locks, audits, masks, growth)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--strew", type=Path, default=STREW)
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)!r}; use {', '.join(GROUPS)}")
    met = []
    for name in options.groups or GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            met += list(GROUPS[name](Bench(options.strew.resolve(), Path(folder))))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
