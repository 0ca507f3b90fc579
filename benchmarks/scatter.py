"""Benchmarks A and B: our whole process, PNG in to GLB out, beside Blender's geometry nodes."""
import importlib
import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import DATA, PROGRAMS, ROOT, STREW, Run, at_least, at_most, median_run, run_once

sys.path.insert(0, str(ROOT / "scripts"))
debian = importlib.import_module("debian")

HEIGHTMAP = DATA / "heightmaps" / "bench-1025-converted.png"
INPUT_MEGABYTES = 2 * 1025**2 / 1e6


@dataclass
class Case:
    name: str
    pattern: dict[str, float]
    peer_arguments: tuple[str, str]
    least: float
    goal: float


CASES = (Case("A", {"grid_size": 0.72}, ("1.7", "0"), least=3, goal=8),
         Case("B", {"spacing": 1.2, "density": 0.39}, ("1.39", "1.2"), least=20, goal=100))


def write_recipe(path: Path, pattern: dict[str, float], size: float = 2048) -> Path:
    layer = {"name": "trees", "assets": ["builtin:pine"], "slope": [0, 30], "scale": [0.8, 1.2],
             "sink": False}
    terrain = {"heightmap": str(HEIGHTMAP), "size": [size, size], "height_range": [0, 100]}
    path.write_text(json.dumps({"terrain": terrain, "layers": [layer | pattern]}))
    return path


def run_ours(recipe: Path, threads: int = 2, simd: str = "", strew: Path = STREW) -> Run:
    output = recipe.with_suffix(".glb")
    output.unlink(missing_ok=True)
    return run_once([strew, "scatter", recipe, "-o", output, "--json", "--threads", str(threads)],
                    STREW_SIMD=simd)


def time_ours(recipe: Path) -> Run:
    return median_run(9, lambda: run_ours(recipe))


def time_variants(recipe: Path) -> list[Run]:
    """As it is, with AVX2 at most, and on one thread: in turns, so that all meet the same load."""
    turns = [(run_ours(recipe), run_ours(recipe, simd="avx2"), run_ours(recipe, threads=1))
             for _ in range(9)]
    return [median_run(len(runs), iter(runs).__next__) for runs in zip(*turns)]


def time_writing(path: Path) -> float:
    """The floor for output: as many bytes as the file has, written from a warm buffer."""
    size, piece, times = path.stat().st_size, bytes(1 << 20), []
    for _ in range(5):
        path.unlink()
        start = time.perf_counter()
        with open(path, "wb", buffering=0) as file:
            for _ in range(size // len(piece)):
                file.write(piece)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def newest_blender() -> list[str]:
    """That of Debian's unstable suite, which only root can enter; or else the system's."""
    if os.geteuid() != 0:
        return ["blender"]
    system = debian.kept("sid", "blender", "python3-numpy", "python3-cattr", "python3-requests")
    return [*system.command("blender", visible=[DATA])]


def time_peer(case: Case) -> tuple[int, float]:
    output = run_once([*newest_blender(), "-b", "--factory-startup", "-t", "2",
                       "--python-exit-code", "1", "--python",
                       ROOT / "benchmarks/peers/geometry_nodes.py", "--", HEIGHTMAP,
                       *case.peer_arguments],
                      # Blender takes its Python from the first one on the path.
                      PATH="/usr/bin:" + os.environ["PATH"]).output
    instances, seconds, version = output.split("\npeer ")[1].split()[:3]
    print(f"{case.name}: the peer is Blender {version}")
    return int(instances), float(seconds)


def time_parts(recipe: Path) -> list[float]:
    """Within one process: reading the input, then all the rest on two threads and on one."""
    output = run_once([PROGRAMS / "strew_bench_scatter", recipe, recipe.with_suffix(".glb")]).output
    return [float(seconds) for seconds in output.split()[1:]]


def compare(case: Case, folder: Path) -> tuple[float, bool]:
    """Our time, and whether the targets are met."""
    recipe = write_recipe(folder / f"{case.name}.json", case.pattern)
    peer_instances, peer = time_peer(case)
    ours, avx2, alone = time_variants(recipe)
    instances = json.loads(ours.output)["layers"][0]["instances"]
    starting = median_run(9, lambda: run_once([STREW, "--version"])).seconds
    reading, rest, rest_alone = time_parts(recipe)
    writing = time_writing(recipe.with_suffix(".glb"))
    print(f"{case.name}: Blender {peer_instances} instances in {1000 * peer:.0f} ms; "
          f"Strew {instances} in {1000 * ours.seconds:.0f} ms\n"
          f"{case.name}: the floor is {1000 * (starting + reading + writing):.0f} ms: starting "
          f"{1000 * starting:.0f}, reading {1000 * reading:.0f}, writing {1000 * writing:.0f}\n"
          f"{case.name}: with AVX2 at most {1000 * avx2.seconds:.0f} ms "
          f"({peer / avx2.seconds:.1f} times Blender); "
          f"on one thread {1000 * alone.seconds:.0f} ms\n"
          f"{case.name}, two threads against one, starting and reading aside: "
          f"{rest_alone / rest:.3g}")
    fast = at_least(f"{case.name}, times Blender", peer / ours.seconds, case.least, case.goal)
    small = at_most(f"{case.name}, peak MB beyond the input", ours.peak_megabytes - INPUT_MEGABYTES,
                    200)
    gain = alone.seconds / ours.seconds
    shared = at_least(f"{case.name}, two threads against one", gain, 1.2, goal=1.7)
    return ours.seconds, fast and small and shared


def main() -> int:
    if not HEIGHTMAP.exists():
        print(f"skipped: there is no {HEIGHTMAP}; set STREW_TEST_DATA")
        return 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = [compare(case, folder) for case in CASES]
        sparse = write_recipe(folder / "sparse.json", {"spacing": 0.05, "density": 0.001}, 4000)
        placing = time_parts(sparse)[1]
    print(f"a sparse 4 km layer, input aside: {1000 * placing:.2f} ms")
    cheap = at_most("that layer, as a share of B", placing / results[1][0], 0.05)
    return 0 if cheap and all(met for _, met in results) else 1


if __name__ == "__main__":
    sys.exit(main())
