"""Benchmarks A and B on their terrain as a mesh of 2 M triangles, beside Blender's geometry nodes.

Blender's time is from the mesh in memory to its instances in memory, so the target is on the same
work of ours. Our whole process also reads the mesh from a GLB and writes the instances to one.
"""
import json
import sys
import tempfile
from pathlib import Path

from measure import PROGRAMS, at_least, at_most, run_once
from scatter import CASES, HEIGHTMAP, Case, time_ours, time_peer, write_recipe


def on_mesh(recipe: Path, mesh: Path) -> Path:
    settings = json.loads(recipe.read_text())
    # Blender places points, and does not check that a footprint stays on the mesh.
    layer = settings["layers"][0] | {"footprint": 0}
    recipe.write_text(json.dumps({"surfaces": {"land": str(mesh)}, "layers": [layer]}))
    return recipe


def compare(case: Case, folder: Path) -> bool:
    mesh = folder / "land.glb"
    recipe = write_recipe(folder / f"{case.name}.json", case.pattern)
    seconds = json.loads(run_once([PROGRAMS / "strew_bench_surface", recipe, mesh]).output)
    peer_instances, peer = time_peer(case)
    whole = time_ours(on_mesh(recipe, mesh))
    instances = json.loads(whole.output)["layers"][0]["instances"]
    stages = ", ".join(f"{name} {1000 * time:.0f} ms" for name, time in seconds.items())
    print(f"{case.name}: Blender {peer_instances} instances in {1000 * peer:.0f} ms; "
          f"Strew {instances}: {stages}\n"
          f"{case.name}: the whole process takes {1000 * whole.seconds:.0f} ms "
          f"({peer / whole.seconds:.2g} times Blender) and {whole.peak_megabytes:.0f} MB")
    verdicts = [at_least(f"{case.name} on a mesh, times Blender", peer / seconds["plain"],
                         case.least, case.goal)]
    for name, limit in (("sunk", 5), ("shuffled", 4), ("skewed", 2)):
        verdicts.append(at_most(f"{case.name} {name}, times as long",
                                seconds[name] / seconds["plain"], limit))
    return all(verdicts)


def main() -> int:
    if not HEIGHTMAP.exists():
        print(f"skipped: there is no {HEIGHTMAP}; set STREW_TEST_DATA")
        return 0
    with tempfile.TemporaryDirectory() as name:
        verdicts = [compare(case, Path(name)) for case in CASES]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
