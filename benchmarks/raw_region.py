"""A region of a huge raw terrain must cost what it costs in a small one.

The same 512 m square is scattered from a terrain of 16385 samples a side (512 MiB) and from one of
1025, which is the peer. Memory is the peak resident size, so it counts the file's mapped pages.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

STREW = Path(__file__).resolve().parent.parent / "build" / "bin" / "strew"
HUGE, SMALL = 16385, 1025
RUNS = 7
MOST_TIME_RATIO = 1.5
MOST_SHARE_OF_FILE = 0.125


def write_world(folder: Path, side: int) -> Path:
    """Hills that are centred on zero, and the same there whatever the side."""
    places = np.arange(side) - side // 2
    across = np.round(16000 + 15000 * np.sin(places / 90)).astype("<u2")
    down = np.round(16000 + 15000 * np.cos(places / 70)).astype("<u2")
    with open(folder / f"{side}.r16", "wb") as file:
        for level in down:
            file.write((across + level).tobytes())
    recipe = folder / f"recipe-{side}.json"
    recipe.write_text(json.dumps({
        "terrain": {"heightmap": f"{side}.r16", "height_range": [0, 120],
                    "origin": [-(side // 2), 0, -(side // 2)]},
        "layers": [{"name": "trees", "assets": ["builtin:pine"], "density": 0.3, "spacing": 1.2,
                    "slope": [0, 25]}]}))
    return recipe


def scatter(recipe: Path) -> tuple[float, float]:
    """Milliseconds and MiB."""
    start = time.perf_counter()
    result = subprocess.run(
        ["/usr/bin/time", "-f", "%M", str(STREW), "scatter", str(recipe), "--threads", "2",
         "--region=-256,-256,256,256", "-o", str(recipe.with_suffix(".strew"))],
        check=True, capture_output=True, text=True)
    return 1000 * (time.perf_counter() - start), int(result.stderr.split()[-1]) / 1024


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        recipes = [write_world(Path(name), side) for side in (HUGE, SMALL)]
        runs = [[scatter(recipe) for recipe in recipes] for _ in range(RUNS)]
    times = [statistics.median(run[which][0] for run in runs) for which in (0, 1)]
    peaks = [max(run[which][1] for run in runs) for which in (0, 1)]
    ratio = times[0] / times[1]
    share = (peaks[0] - peaks[1]) / (2 * HUGE * HUGE / 2**20)
    for side, milliseconds, peak in zip((HUGE, SMALL), times, peaks):
        print(f"a region of {side} x {side}: {milliseconds:.1f} ms, {peak:.0f} MiB")
    print(f"time {ratio:.2f}x (at most {MOST_TIME_RATIO}x); "
          f"further memory {share:.1%} of the file (at most {MOST_SHARE_OF_FILE:.1%})")
    return 0 if ratio <= MOST_TIME_RATIO and share <= MOST_SHARE_OF_FILE else 1


if __name__ == "__main__":
    sys.exit(main())
