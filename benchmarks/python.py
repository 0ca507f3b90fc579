"""Five million instances, from a recipe's file to arrays in Python, beside the same in C++."""
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import PROGRAMS, ROOT, at_most, run_once

REPEATS = 21
RECIPE = {"terrain": {"heightmap": str(ROOT / "examples/clearing/hills.pgm"), "size": [1610, 1610],
                      "height_range": [0, 100]},
          "layers": [{"name": "trees", "assets": ["builtin:pine"], "grid_size": 0.72,
                      "scale": [0.8, 1.2], "sink": False}]}
# Neither side's time holds the loading of its libraries.
SCRIPT = """
import sys, time, strew
strew.version()
start = time.perf_counter()
layout = strew.scatter(sys.argv[1], threads=2)
arrays = layout.offsets, layout.rotations, layout.scales, layout.ids, layout.keys, layout.clusters
same = time.perf_counter()
layout.positions
print(len(arrays[0]), same - start, time.perf_counter() - start)
"""


def main() -> int:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder, "recipe.json")
        recipe.write_text(json.dumps(RECIPE))
        for _ in range(REPEATS):
            count, native = run_once([PROGRAMS / "strew_bench_python", recipe]).output.split()
            found, *ours = run_once([sys.executable, "-c", SCRIPT, recipe],
                                    PYTHONPATH=str(ROOT / "bindings/python"),
                                    STREW_LIBRARY=str(ROOT / "build/libstrew.so.1")).output.split()
            if found != count or int(count) < 5e6:
                sys.exit(f"C++ has {count} instances, and Python has {found}")
            runs.append([float(seconds) for seconds in (native, *ours)])
    in_cpp, same, positions = (1000 * statistics.median(times) for times in zip(*runs))
    print(f"{count} instances: C++ {in_cpp:.0f} ms; Python {same:.0f} ms for the same arrays and "
          f"clusters, and {positions:.0f} ms with world positions too")
    # Pair by pair, since the machine's speed drifts.
    ratio = statistics.median(python / cpp for cpp, python, _ in runs)
    return 0 if at_most("Python, times the C++ time", ratio, 1.2) else 1


if __name__ == "__main__":
    sys.exit(main())
