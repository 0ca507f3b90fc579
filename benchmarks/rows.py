"""A layer from a table of a million rows, beside release 1.0's benchmark B on the same ground."""
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import release
import scatter
from measure import STREW, at_most, run_once

ROWS = 1_000_000
SIDE = 2048
TURNS = 9


def write_table(path: Path, rows: int, first_height: float = 10) -> Path:
    """An inventory in no order, and the recipe that reads it."""
    dice = random.Random(1)
    with open(path, "w") as file:
        file.write(f"id,species,x,z,height,yaw\n0,pine,100,100,{first_height},0\n")
        for row in range(1, rows):
            file.write(f"{row},{dice.choice(['pine', 'broadleaf', 'palm'])},"
                       f"{dice.uniform(0, SIDE):.3f},{dice.uniform(0, SIDE):.3f},"
                       f"{dice.uniform(4, 30):.1f},{dice.uniform(0, 360):.1f}\n")
    layer = {"name": "trees", "from": path.name}
    terrain = {"heightmap": str(scatter.HEIGHTMAP), "size": SIDE, "height_range": [0, 100]}
    path.with_suffix(".json").write_text(json.dumps({"terrain": terrain, "layers": [layer]}))
    return path.with_suffix(".json")


def region_peak(recipe: Path) -> float:
    return run_once([STREW, "scatter", recipe, "-o", recipe.with_suffix(".strew"), "--threads", "2",
                     "--region", "0,0,256,256"]).peak_megabytes


def cells_computed(recipe: Path) -> int:
    run = run_once([STREW, "build", recipe, "-o", recipe.parent / "world", "--json"])
    return int(json.loads(run.output)["cells_computed"])


def main() -> int:
    if not scatter.HEIGHTMAP.exists():
        print(f"skipped: there is no {scatter.HEIGHTMAP}; set STREW_TEST_DATA")
        return 0
    old = Path(os.environ.get("STREW_RELEASE") or release.build_release())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = folder / "rows.csv"
        recipe = write_table(table, ROWS)
        b = scatter.write_recipe(folder / "B.json", scatter.CASES[1].pattern)
        turns = [(scatter.run_ours(b, strew=old), scatter.run_ours(recipe)) for _ in range(TURNS)]
        before, now = (statistics.median(run.seconds for run in runs) for runs in zip(*turns))
        placed = json.loads(turns[0][1].output)["layers"][0]["instances"]
        size = table.stat().st_size / 1e6
        whole, alone = region_peak(recipe), region_peak(write_table(folder / "one.csv", 1))
        print(f"B, release 1.0: {1000 * before:.0f} ms; {placed} rows: {1000 * now:.0f} ms\n"
              f"the file has {size:.1f} MB; a region peaks at {whole:.1f} MB, "
              f"and at {alone:.1f} MB with a table of one row")
        cells_computed(recipe)
        changed = cells_computed(write_table(table, ROWS, first_height=11))
    met = [at_most("a million rows, times release 1.0's B", now / before, 5),
           at_most("the rows' share of a region's peak, over the file", (whole - alone) / size, 1),
           at_most("cells rebuilt for one changed row", changed, 1)]
    return 0 if all(met) and placed == ROWS else 1


if __name__ == "__main__":
    sys.exit(main())
