"""Builds as real processes: killed, racing, and on a Dask cluster that loses a worker."""

import contextlib
import json
import os
import pathlib
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
STREW = ROOT / "build/bin/strew"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "bindings/python"), "STREW": str(STREW)}


def strew(*arguments):
    return subprocess.run([STREW, *map(str, arguments)], capture_output=True, text=True)


def build(recipe, folder, *options):
    done = strew("build", recipe, "-o", folder, "--cell", 32, "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def start_build(recipe, folder):
    return subprocess.Popen([STREW, "build", recipe, "-o", folder, "--cell", "32"],
                            stdout=subprocess.DEVNULL)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and ".cache" not in path.relative_to(folder).parts}


def write_recipe(folder, name="recipe.json", seed=0, side=256, **trees):
    if not (folder / "height.r16").exists():
        wave = 15000 + 15000 * np.sin(np.arange(257) / 20)
        (wave[:, None] + wave).astype("<u2").tofile(folder / "height.r16")
    (folder / name).write_text(json.dumps({
        "seed": seed,
        "terrain": {"heightmap": "height.r16", "size": [side, side], "height_range": [0, 20]},
        "layers": [{"name": "rocks", "assets": ["builtin:rock"], "density": 0.005},
                   {"name": "trees", "assets": ["builtin:pine"], "density": 0.05, "spacing": 2,
                    "avoid": {"rocks": 1}} | trees]}))
    return folder / name


@pytest.fixture
def two_worlds(tmp_path):
    """Recipes and their clean builds. The second has fewer cells, and none of the same bytes."""
    recipes = write_recipe(tmp_path, "a.json"), write_recipe(tmp_path, "b.json", seed=1, side=200)
    for recipe in recipes:
        build(recipe, recipe.with_suffix(""))
    return recipes, [files_in(recipe.with_suffix("")) for recipe in recipes]


def test_builds_killed_at_random_moments_recover(tmp_path, two_worlds):
    recipes, clean = two_worlds
    dice, world = random.Random(1), tmp_path / "world"
    started = time.perf_counter()
    build(recipes[0], world)
    duration, killed = time.perf_counter() - started, 0
    for round_number in range(16):
        recipe = recipes[1 - round_number % 2]
        manifest = world / "manifest.json"
        before = manifest.stat().st_ino
        with start_build(recipe, world) as process:
            if round_number % 4 < 2:
                time.sleep(dice.uniform(0, duration))
            else:  # The swap of files is so short that chance alone would miss it.
                while process.poll() is None and manifest.stat().st_ino == before:
                    pass
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        seen = strew("inspect", world)
        if seen.returncode == 0:
            assert files_in(world) in clean
        else:
            assert seen.returncode == 3 and "unfinished" in seen.stderr
        build(recipe, world)
        assert files_in(world) == clean[recipes.index(recipe)]
    assert killed > 0


def test_builds_into_one_folder_take_turns(tmp_path, two_worlds):
    recipes, clean = two_worlds
    processes = [start_build(recipe, tmp_path / "world") for recipe in recipes * 2]
    assert [process.wait() for process in processes] == [0] * 4
    assert files_in(tmp_path / "world") in clean


def test_a_full_disk_leaves_the_earlier_world(tmp_path, two_worlds):
    recipes, clean = two_worlds
    done = subprocess.run(["sh", "-c", 'trap "" XFSZ; ulimit -f 16; exec "$@"', "sh", STREW,
                           "build", recipes[1], "-o", tmp_path / "a"], capture_output=True)
    assert done.returncode == 4
    assert files_in(tmp_path / "a") == clean[0]


@pytest.mark.parametrize("pause", [0, 0.1])
def test_an_input_changed_without_a_trace_in_its_size_or_time_is_seen(tmp_path, pause):
    recipe, heights = write_recipe(tmp_path), tmp_path / "height.r16"
    time.sleep(pause)
    build(recipe, tmp_path / "world")
    before = heights.stat()
    with open(heights, "r+b") as file:
        for row in range(40, 56):
            file.seek(2 * (257 * row + 40))
            file.write(bytes(32))
    os.utime(heights, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(pause)
    assert build(recipe, tmp_path / "world")["files_written"] == 1
    build(recipe, tmp_path / "clean")
    assert files_in(tmp_path / "world") == files_in(tmp_path / "clean")


def test_a_copy_elsewhere_gives_the_same_bytes_and_diff_says_so(tmp_path, two_worlds):
    _, clean = two_worlds
    (tmp_path / "copy é").mkdir()
    for name in ("a.json", "height.r16"):
        shutil.copy(tmp_path / name, tmp_path / "copy é")
    build(tmp_path / "copy é/a.json", tmp_path / "again", "--threads", 3)
    assert files_in(tmp_path / "again") == clean[0]
    assert strew("diff", tmp_path / "a", tmp_path / "again").returncode == 0
    different = strew("diff", tmp_path / "a", tmp_path / "b", "--json", "-o", tmp_path / "map.png")
    assert different.returncode == 1 and (tmp_path / "map.png").exists()
    assert json.loads(different.stdout)["removed"] == sum(
        cell["instances"] for cell in json.loads(clean[0]["manifest.json"])["cells"])


def farm_command(recipe, folder, *options):
    pytest.importorskip("distributed")
    return [sys.executable, "-m", "strew.farm", recipe, "-o", folder, "--cell", "32", "--json",
            *map(str, options)]


def farm(*arguments):
    return subprocess.run(farm_command(*arguments), env=ENVIRONMENT, capture_output=True, text=True)


def wrapper(folder, before):
    """A strew that first runs some shell text, with the shard in $shard."""
    path = folder / "wrapper.sh"
    path.write_text(f'#!/bin/sh\ncd "{folder}"\nshard=$7\n{before}\nexec "{STREW}" "$@"\n')
    path.chmod(0o755)
    return path


def test_a_local_cluster_retries_and_is_incremental(tmp_path, two_worlds):
    recipes, clean = two_worlds
    flaky = wrapper(tmp_path, '[ "$shard" = 1/3 ] && mkdir failed 2>/dev/null && kill -9 $$')
    first = farm(recipes[0], tmp_path / "world", "--shards", 3, "--workers", 2, "--strew", flaky)
    assert first.returncode == 0, first.stderr
    assert "shard 1/3 failed" in first.stderr and "(3 of 3)" in first.stderr
    assert files_in(tmp_path / "world") == clean[0]
    again = json.loads(farm(recipes[0], tmp_path / "world", "--shards", 3, "--workers", 2).stdout)
    assert (again["cells_computed"], again["files_written"]) == (0, 0)


def test_a_bad_recipe_is_reported_and_not_retried(tmp_path):
    done = farm(write_recipe(tmp_path, densty=1), tmp_path / "world", "--workers", 1)
    assert done.returncode == 2
    assert "densty" in done.stderr and "again" not in done.stderr and "Traceback" not in done.stderr


@contextlib.contextmanager
def dask(folder, *arguments):
    """One of Dask's programs, in a process group of its own."""
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard",
         "--dashboard-address", "127.0.0.1:0"],
        cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True,
        env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)})
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text().strip()):
        assert time.monotonic() < deadline, f"{path} never came"
        time.sleep(0.05)
    time.sleep(0.05)
    return path.read_text()


def test_a_cluster_that_loses_a_worker_half_way_equals_one_build(tmp_path, two_worlds):
    recipes, clean = two_worlds
    # The first attempt at one shard names its worker, and waits to be killed with it.
    stalling = wrapper(tmp_path, '[ "$shard" = 4/8 ] && mkdir stalled 2>/dev/null && '
                                 'echo $PPID > worker && sleep 600')
    command = farm_command(recipes[0], tmp_path / "world", "--shards", 8, "--strew", stalling)
    with contextlib.ExitStack() as stack:
        stack.enter_context(dask(tmp_path, "scheduler", "--port", "0", "--scheduler-file", "at"))
        address = json.loads(wait_for(tmp_path / "at"))["address"]
        workers = [stack.enter_context(dask(tmp_path, "worker", address, "--no-nanny",
                                            "--nthreads", "1")).pid for _ in range(2)]
        run = stack.enter_context(subprocess.Popen([*command, "--scheduler", address],
                                                   env=ENVIRONMENT, stdout=subprocess.PIPE))
        stack.callback(run.kill)
        lost = int(wait_for(tmp_path / "worker"))
        assert lost in workers
        os.killpg(lost, signal.SIGKILL)
        assert run.wait(timeout=120) == 0
    assert files_in(tmp_path / "world") == clean[0]


@pytest.mark.parametrize("before, now", [
    (["--compress", "--no-bare-cells"], []), (["--compress"], ["--no-compress"]),
    ([], ["--compress"])])
def test_a_farm_keeps_cells_bare_as_a_build_does(tmp_path, two_worlds, before, now):
    recipe = two_worlds[0][0]
    for name, options in ("one", before), ("one", now), ("world", before):
        build(recipe, tmp_path / name, *options)
    done = farm(recipe, tmp_path / "world", "--shards", 2, "--workers", 1, *now)
    assert done.returncode == 0, done.stderr
    assert files_in(tmp_path / "world") == files_in(tmp_path / "one")
