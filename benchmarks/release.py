"""Benchmarks A, B, D and E beside release 1.0, in turns. It fails where Strew has become slower.

The release is built once, from this repository's history. STREW_RELEASE can name its CLI instead.
"""
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import scatter
import world
from measure import DATA, ROOT, STREW, Run, at_least

RELEASE = "aaf821d"
MOUNTAIN = DATA / "heightmaps" / "notch-4km-converted.tif"
# A tenth slower is more than runs in turns differ by.
LEAST_RATIO = 0.91


def build_release() -> Path:
    source = ROOT / "build" / "release"
    if not (source / "CMakeLists.txt").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True,
                                 stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
    subprocess.run(["cmake", "--preset", "default", "-DSTREW_BUILD_TESTS=OFF"], cwd=source,
                   check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", "build", "--target", "strew_cli"], cwd=source, check=True)
    return source / "build" / "bin" / "strew"


def write_forest(folder: Path, recipe: str = "forest.json") -> Path:
    """Benchmark E, on waves of the same size and heights where the samples are absent."""
    text = (ROOT / "benchmarks" / recipe).read_text()
    heightmap = json.dumps(str(MOUNTAIN))
    if not MOUNTAIN.exists():
        print(f"E is on a generated terrain: there is no {MOUNTAIN}")
        world.write_waves(folder / "waves.r16", 4001, 4, "<u2", (3100, 1270, 410, 130), 0.5)
        heightmap = '"waves.r16", "size": [4000, 4000], "height_range": [540, 1270]'
    (folder / "E.json").write_text(text.replace('"mountain.tif"', heightmap))
    return folder / "E.json"


def keeps_pace(name: str, once: Callable[[Path], Run], release: Path, turns: int,
               goal: float | None = None) -> bool:
    runs = [(once(release).seconds, once(STREW).seconds) for _ in range(turns)]
    before, now = (statistics.median(seconds) for seconds in zip(*runs))
    print(f"{name}: release 1.0 {1000 * before:.0f} ms; this build {1000 * now:.0f} ms")
    return at_least(f"{name}, times release 1.0", before / now, LEAST_RATIO, goal)


def main() -> int:
    release = Path(os.environ.get("STREW_RELEASE") or build_release())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def scatters(recipe: Path) -> Callable[[Path], Run]:
            return lambda strew: scatter.run_ours(recipe, strew=strew)

        def builds(strew: Path) -> Run:
            shutil.rmtree(folder / "world", ignore_errors=True)
            return world.build(folder / "D" / "recipe.json", folder / "world", strew=strew)

        met = []
        if not scatter.HEIGHTMAP.exists():
            print(f"A and B are skipped: there is no {scatter.HEIGHTMAP}; set STREW_TEST_DATA")
        else:
            for case in scatter.CASES:
                recipe = scatter.write_recipe(folder / f"{case.name}.json", case.pattern)
                met.append(keeps_pace(case.name, scatters(recipe), release, 21))
        world.write_rasters(folder / "D", world.SIDE)
        world.write_recipe(folder / "D" / "recipe.json")
        met.append(keeps_pace("D", builds, release, 3, goal=1.5))
        met.append(keeps_pace("E", scatters(write_forest(folder)), release, 5, goal=3))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
