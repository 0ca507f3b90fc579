"""Benchmarks A and B on their terrain as a mesh of 2 M triangles: our whole process, GLB in to GLB
out, beside Blender's geometry nodes on the same mesh, already in memory.

The target is on B. In A much of our time is reading and writing, which Blender's leaves out.
"""
import json
import sys
import tempfile
from pathlib import Path

from measure import PROGRAMS, at_least, run_once
from scatter import CASES, HEIGHTMAP, time_ours, time_peer, write_recipe


def on_mesh(recipe: Path, mesh: Path) -> Path:
    settings = json.loads(recipe.read_text())
    # Blender places points, and does not check that a footprint stays on the mesh.
    layer = settings["layers"][0] | {"footprint": 0}
    recipe.write_text(json.dumps({"surfaces": {"land": str(mesh)}, "layers": [layer]}))
    return recipe


def main() -> int:
    if not HEIGHTMAP.exists():
        print(f"skipped: there is no {HEIGHTMAP}; set STREW_TEST_DATA")
        return 0
    met = True
    with tempfile.TemporaryDirectory() as name:
        mesh = Path(name) / "land.glb"
        for case in CASES:
            recipe = write_recipe(Path(name) / f"{case.name}.json", case.pattern)
            if not mesh.exists():
                print(run_once([PROGRAMS / "strew_bench_surface", recipe, mesh]).output, end="")
            peer_instances, peer = time_peer(case)
            ours = time_ours(on_mesh(recipe, mesh))
            instances = json.loads(ours.output)["layers"][0]["instances"]
            print(f"{case.name}: Blender {peer_instances} instances in {1000 * peer:.0f} ms; Strew "
                  f"{instances} in {1000 * ours.seconds:.0f} ms and {ours.peak_megabytes:.0f} MB")
            what, ratio = f"{case.name} on a mesh, times Blender", peer / ours.seconds
            if "spacing" in case.pattern:
                met &= at_least(what, ratio, 5)
            else:
                print(f"{what}: {ratio:.3g}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
