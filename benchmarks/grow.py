"""A grown forest on 4 km of benchmark E's mountain, against release 1.0's time on benchmark B."""
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

import release
import scatter
from measure import STREW, Run, at_least, at_most, run_once

# A cell of a world's grid, in dense forest.
CELL = "2816,1536,3072,1792"
INPUT_MEGABYTES = 4 * 1000**2 / 1e6


def grow(recipe: Path, *options: str) -> Run:
    output = recipe.with_suffix(".glb")
    output.unlink(missing_ok=True)
    return run_once([STREW, "scatter", recipe, "-o", output, "--json", "--threads", "2", *options])


def main() -> int:
    if not scatter.HEIGHTMAP.exists():
        print(f"skipped: there is no {scatter.HEIGHTMAP}; set STREW_TEST_DATA")
        return 0
    old = Path(os.environ.get("STREW_RELEASE") or release.build_release())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        recipe = release.write_forest(folder, "grown.json")
        case = scatter.write_recipe(folder / "B.json", scatter.CASES[1].pattern)
        turns = [(scatter.run_ours(case, strew=old), grow(recipe), grow(recipe, "--region", CELL))
                 for _ in range(5)]
    base, whole, cell = (statistics.median(run.seconds for run in runs) for runs in zip(*turns))
    trees, in_cell = (sum(layer["instances"] for layer in json.loads(run.output)["layers"])
                      for run in turns[0][1:])
    peak = max(turn[1].peak_megabytes for turn in turns)
    print(f"B in release 1.0 {1000 * base:.0f} ms; {trees} trees {1000 * whole:.0f} ms; "
          f"a cell of {in_cell} {1000 * cell:.0f} ms")
    met = [at_least("Standing trees", trees, 500_000),
           at_most("The whole, times B", whole / base, 40),
           at_most("A 256 m cell, times B", cell / base, 4),
           at_most("Peak megabytes beyond the input", peak - INPUT_MEGABYTES, 200)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
