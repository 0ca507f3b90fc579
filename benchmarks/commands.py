"""Every command on a usual job, and on one ten times as large.

Times are the processor time of a whole process on one thread. Memory is the peak resident size.
"""
import json
import math
import sys
import tempfile
from pathlib import Path

import cliffs
from measure import STREW, Run, at_most, run_once

MOST_GROWTH = 15  # Ten times the work no longer fits the caches.
MOST_MEGABYTES = 200
# A field of trails is held whole, at 70 bytes a texel.
MORE_MEGABYTES = {"bake trails": 250}
# These take no input that can grow.
FIXED = {"completions", "demo", "manual", "schema"}
# In order, since later ones use what earlier ones wrote. Each is followed by its inputs.
JOBS = """\
init {hills} --sample-spacing 1 --height-range 0,500 -o first.json | {hills}
scatter wood.json -o wood.glb --ids | {hills}
inspect wood.glb | wood.glb
build wood.json -o world | {hills}
build wood.json -o shard --shard 0/1 | {hills}
merge shard -o merged |
check wood.json | {hills}
check wood.json --walk | {hills}
diff wood.glb world | wood.glb
preview wood.json -o map.png | {hills}
view wood.json --no-serve -o page | {hills}
view wood.glb --no-serve -o page | wood.glb
explain wood.json --at 100,100 | {hills}
obstacles wood.json -o trunks.csv | {hills}
select wood.json --region 0,0,{side},{side} | {hills}
attach other.json rows.csv --kind layer | {hills} rows.csv
bake density wood.json --layer ferns -o density.png | {hills}
bake mask wood.json --field slope(8) -o mask.png | {hills}
bake ground wood.json -o ground | {hills}
bake direction wood.json --away-from trees --wind 1,0 --resolution {pixels} -o way.png | {hills}
bake brush --size {pixels} -o brush.png |
bake light brush.png --light 1,1 -o lit.png | brush.png
bake trails trails.json --time 5 --resolution {pixels} -o trails.png |
bake wind tree.glb -o windy.glb | tree.glb
bake rig tree.glb -o rigged.glb | tree.glb
bake lods tree.glb -o levels.glb | tree.glb
bake impostor tree.glb --size 512 -o impostor | tree.glb
paint wood.json --layer ferns --at {half},{half} --radius {half} --coverage 1.5 | {hills}
erase wood.json --layer ferns --at {half},{half} --radius {half} --coverage 0.5 | {hills}
reapply wood.json --layer trees --at {half},{half} --radius {half} --set scale=2 | {hills}
edit wood.json --layer trees --add --at 100,100 | {hills}
lock wood.json --layer trees --region 0,0,{side},{side} | {hills}
rename wood.json --layer trees pines | {hills} wood.edits.jsonl
settle wood.json | {hills} wood.edits.jsonl
unlock wood.json | {hills} wood.edits.jsonl
undo wood.json | {hills} wood.edits.jsonl
"""


def prepare(bench: cliffs.Bench, times: int) -> dict[str, object]:
    """About 200,000 instances on a square kilometre, and a tree of 10,000 triangles, or more."""
    side = round(1024 * math.sqrt(times))
    terrain = bench.hills(side + 1)
    trees = {"name": "trees", "spacing": 6, "rules": "above(noise(200), 0.2, soft = 0.3)",
             "assets": ["builtin:pine"], "collision": True}
    ferns = {"name": "ferns", "assets": ["builtin:fern"], "density": 0.25, "cull": [50, 70],
             "rules": "1 - 0.8 * cover(trees)", "avoid": {"trees": 0}}
    bench.recipe("wood", terrain, trees, ferns)
    bench.recipe("other", terrain, trees)
    (bench.folder / "rows.csv").write_text("x,z\n" + "".join(
        f"{x},{z}\n" for x in range(5, side, 10) for z in range(5, side, 10)))
    actors = [{"name": f"a{i}", "path": [[0, -9, i % 19 - 9], [9, 9, 9 - i % 17]]}
              for i in range(10)]
    (bench.folder / "trails.json").write_text(json.dumps({"actors": actors}))
    cliffs.write_glb(bench.folder / "tree.glb", cliffs.leafy_tree(5000 * times))
    return {"hills": terrain["heightmap"], "side": side, "half": side // 2, "pixels": side // 2}


def measure(times: int) -> dict[str, Run]:
    """Each job's time, and its memory beyond its inputs."""
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        bench = cliffs.Bench(STREW, Path(folder))
        values = prepare(bench, times)
        for job in JOBS.splitlines():
            command, inputs = job.format(**values).split("|")
            size = bench.megabytes(*inputs.split())
            run = bench.run(*command.split())
            runs[job.partition(" |")[0]] = Run(run.seconds, run.peak_megabytes - size, "")
    return runs


def main() -> int:
    known = json.loads(run_once([STREW, "schema", "--commands"]).output)["definitions"]
    if left := [name for name in known.keys() - FIXED if f"\n{name} " not in f"\n{JOBS}"]:
        sys.exit(f"there is no job for {', '.join(left)}")
    usual, large = measure(1), measure(10)
    met = []
    for job, run in large.items():
        most = MORE_MEGABYTES.get(" ".join(job.split()[:2]), MOST_MEGABYTES)
        met += [at_most(f"{job}: time for ten times the work", run.seconds / usual[job].seconds,
                        MOST_GROWTH),
                at_most("  its megabytes", run.peak_megabytes, most)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
