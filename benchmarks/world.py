"""Benchmark D: an 8 km world of 20 M instances to GLB cells, beside our own benchmark B.

Then how a build scales with its instances, and what rebuilds cost. Every time is a whole process
on two threads. Memory is the peak resident size, so it counts the inputs' mapped pages.
"""
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scatter
from measure import STREW, Run, at_least, at_most, median_run, run_once

SIDE = 8193
SMALL_SIDE = 2433  # About an eleventh of the area.
RUNS = 3


def write_waves(path: Path, side: int, step: int, kind: str, lengths: tuple[float, ...],
                gain: float) -> None:
    """A sum of waves of these lengths in metres, times `gain`, about the middle of the type."""
    metres = np.arange(0, side, step, dtype=np.float32)
    full = np.iinfo(kind).max
    with open(path, "wb") as file:
        for down in np.array_split(metres[:, None], 64):
            waves = sum(length * np.sin(6.283 * metres / length + turn)
                        * np.cos(4.9 * down / length + 2 * turn)
                        for turn, length in enumerate(lengths)) / sum(lengths)
            file.write((full * np.clip(0.5 + gain * waves, 0, 1)).astype(kind).tobytes())


def write_rasters(folder: Path, side: int) -> float:
    """Returns their megabytes."""
    folder.mkdir()
    write_waves(folder / "height.r16", side, 1, "<u2", (3100, 1270, 410, 130, 37), 0.5)
    for mask, length in (("forest", 1500), ("scrub", 1100), ("stony", 800)):
        write_waves(folder / f"{mask}.r8", side, 2, "u1", (length, length / 3.3, 90), 1.5)
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def write_recipe(path: Path, bend: float = 0) -> Path:
    """`bend` moves 100 m of the road sideways."""
    road = [[x, 4000 + 600 * float(np.sin(x / 900)) + (bend if x == 4000 else 0)]
            for x in range(0, SIDE, 50)]

    def layer(name: str, models: str, density: float, spacing: float, **keys: Any) -> Any:
        return {"name": name, "assets": ["builtin:" + model for model in models.split()],
                "density": density, "spacing": spacing, "scale": [0.8, 1.2],
                "exclude": ["road"], **keys}
    path.write_text(json.dumps({
        "terrain": {"heightmap": "height.r16", "height_range": [0, 500]},
        "masks": {name: {"image": name + ".r8"} for name in ("forest", "scrub", "stony")},
        "shapes": {"road": {"path": road, "width": 8}},
        "layers": [
            layer("boulders", "rock", 0.008, 6, mask="stony", align=1),
            layer("pines", "pine", 0.06, 2.5, mask="forest", slope=[0, 35],
                  avoid={"boulders": 0.5}),
            layer("broadleaves", "broadleaf", 0.03, 3.5, mask="scrub", slope=[0, 30],
                  avoid={"boulders": 0.5, "pines": 1}),
            layer("bushes", "bush", 0.13, 1.5, mask="scrub", slope=[0, 40],
                  avoid={"boulders": 0, "pines": 0.2}),
            layer("ferns", "fern", 0.27, 1, mask="forest", slope=[0, 40], avoid={"pines": 0.1}),
            layer("stones", "rock", 0.17, 1, mask="stony", align=1, scale=[0.1, 0.3],
                  avoid={"boulders": 0})]}))
    return path


def build(recipe: Path, world: Path, threads: int = 2, strew: Path = STREW) -> Run:
    return run_once([strew, "build", recipe, "-o", world, "--threads", str(threads), "--json"])


def time_full(recipe: Path, world: Path, threads: int = 2) -> tuple[Run, int]:
    def once() -> Run:
        shutil.rmtree(world, ignore_errors=True)
        return build(recipe, world, threads)
    run = median_run(RUNS, once)
    instances = json.loads(run.output)["instances"]
    print(f"{instances} instances on {threads} thread(s) in {run.seconds:.2f} s and "
          f"{run.peak_megabytes:.0f} MB")
    return run, instances


def print_floor(inputs: Path, world: Path) -> None:
    """Reads the rasters, and writes as many bytes in as many files, plainly and on one thread."""
    sizes = [file.stat().st_size for file in world.glob("cell_*")]
    piece, copy = memoryview(bytearray(max(sizes))), world.with_name("floor")
    start = time.perf_counter()
    for raster in inputs.glob("*.r*"):
        with open(raster, "rb", buffering=0) as file:
            while file.readinto(piece):
                pass
    reading, writings = time.perf_counter() - start, []
    for _ in range(RUNS):
        copy.mkdir()
        start = time.perf_counter()
        for number, size in enumerate(sizes):
            (copy / str(number)).write_bytes(piece[:size])
        writings.append(time.perf_counter() - start)
        shutil.rmtree(copy)
    print(f"floor: {reading:.2f} s to read the inputs; {min(writings):.2f} to "
          f"{max(writings):.2f} s to write {sum(sizes) / 1e6:.0f} MB in {len(sizes)} files")


def rebuilds_are_cheap(recipe: Path, world: Path, full: float) -> bool:
    os.sync()  # Or the rebuilds would wait while the system writes out the full build's gigabyte.
    unchanged = median_run(5, lambda: build(recipe, world))
    bends = iter(range(20, 100, 10))
    moved = median_run(5, lambda: build(write_recipe(recipe, bend=next(bends)), world))
    work = json.loads(moved.output)
    print(f"no change: {1000 * unchanged.seconds:.0f} ms; a moved road: {1000 * moved.seconds:.0f} "
          f"ms for {work['cells_computed']} of {work['cells_covered']} cells")
    return all([at_most("no change, as a share of D", unchanged.seconds / full, 0.03),
                at_least("files that the road changes", work["files_written"], 1),
                at_most("100 m of road, as a share of D", moved.seconds / full, 0.1)])


def is_fast_beside_b(folder: Path, rate: float) -> bool:
    if not scatter.HEIGHTMAP.exists():
        print(f"B is skipped: there is no {scatter.HEIGHTMAP}; set STREW_TEST_DATA")
        return True
    peer = scatter.time_ours(scatter.write_recipe(folder / "B.json", scatter.CASES[1].pattern))
    instances = json.loads(peer.output)["layers"][0]["instances"]
    print(f"B: {instances} instances in {1000 * peer.seconds:.0f} ms")
    return at_least("D, times B's rate", rate * peer.seconds / instances, 0.5, 1)


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        world = folder / "world"
        small_inputs = write_rasters(folder / "small", SMALL_SIDE)
        inputs = write_rasters(folder / "D", SIDE)
        small, fewer = time_full(write_recipe(folder / "small/recipe.json"), world)
        recipe = write_recipe(folder / "D/recipe.json")
        alone, _ = time_full(recipe, world, threads=1)
        full, instances = time_full(recipe, world)
        met = [
            at_least("D, millions of instances", instances / 1e6, 20),
            is_fast_beside_b(folder, instances / full.seconds),
            at_least("D on two threads, times its rate on one", alone.seconds / full.seconds, 1.1,
                     goal=1.7),
            at_most("D, peak MB beyond the inputs", full.peak_megabytes - inputs, 200),
            at_least("D's instances over the small world's", instances / fewer, 10),
            at_most("times as long, for ten times the instances",
                    10 * (full.seconds / instances) / (small.seconds / fewer), 11),
            # A cache of a fixed size fills up only in the larger world.
            at_most("D's memory beyond its inputs, over the small world's",
                    (full.peak_megabytes - inputs) / (small.peak_megabytes - small_inputs), 1.25),
            rebuilds_are_cheap(recipe, world, full.seconds)]
        print_floor(recipe.parent, world)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
