"""Builds a world's shards on a Dask cluster, and merges them.

    python3 -m strew.farm forest.json -o world --shards 32 --scheduler tcp://head:8786

Workers need the strew program, and must see the recipe's files and the shards' folder at the same
paths as this machine does. They do not need this package.
"""
from __future__ import annotations

import argparse
import contextlib
import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from ._native import PROGRAM

USAGE, INPUT, OUTPUT = 2, 3, 4  # Exit statuses, as the strew program has them.
USUAL_SHARDS = 16


class FarmError(Exception):
    """A build that cannot finish, with the exit status that it calls for."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Progress:
    """An attempt at a shard has ended."""
    shard: int
    done: int
    total: int
    failure: str = ""  # Why it is being tried again; empty if it is built.


def _distributed() -> Any:
    try:
        return import_module("distributed")
    except ImportError as error:
        raise FarmError(f"Dask is missing ({error}); install python3-distributed, or the package "
                        "'distributed'", USAGE) from error


@contextlib.contextmanager
def _connect(scheduler: Any, workers: int | None) -> Iterator[Any]:
    dask = _distributed()
    if isinstance(scheduler, dask.Client):
        yield scheduler
    elif scheduler is None:
        # Each task only waits for a process, so the workers can be threads of this one.
        with dask.LocalCluster(n_workers=workers or os.cpu_count(), threads_per_worker=1,
                               processes=False, protocol="tcp", host="127.0.0.1",
                               dashboard_address="127.0.0.1:0", silence_logs=logging.ERROR,
                               scheduler_kwargs={"dashboard": False}) as cluster:
            with dask.Client(cluster, set_as_default=False) as client:
                yield client
    else:
        try:
            client = dask.Client(scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FarmError(f"{scheduler}: cannot reach a Dask scheduler there ({error}); check "
                            "the address", USAGE) from error
        with client:
            yield client


def _program(strew: str | None) -> str:
    name = strew or os.environ.get("STREW") or (str(PROGRAM) if PROGRAM.is_file() else "strew")
    found = shutil.which(name)
    if found is None:
        raise FarmError(f"{name}: there is no such program; put strew on the PATH, or name it "
                        "with --strew", USAGE)
    return os.path.abspath(found)


def _failure(process: subprocess.CompletedProcess[str]) -> FarmError:
    lines = [line for line in process.stderr.splitlines()
             if not line.startswith(("warning: ", "baking "))]
    message = "\n".join(lines).removeprefix("error: ") or f"ended with status {process.returncode}"
    known = process.returncode in (USAGE, INPUT, OUTPUT)
    return FarmError(message, process.returncode if known else OUTPUT)


def _run_shards(client: Any, commands: Sequence[Sequence[str]], retries: int,
                progress: Callable[[Progress], None]) -> list[subprocess.CompletedProcess[str]]:
    """Dask moves the tasks of a lost worker by itself; a task that fails is submitted again."""
    running: dict[Any, tuple[int, int]] = {}
    finished = _distributed().as_completed(loop=client.loop)
    built: list[subprocess.CompletedProcess[str]] = []

    def submit(shard: int, attempt: int) -> None:
        future = client.submit(subprocess.run, commands[shard], capture_output=True,
                               encoding="utf-8", errors="replace", pure=False)
        running[future] = shard, attempt
        finished.add(future)

    try:
        for shard in range(len(commands)):
            submit(shard, 0)
        for future in finished:
            shard, attempt = running.pop(future)
            try:
                process = future.result()
                failure = _failure(process) if process.returncode != 0 else None
            except Exception as error:  # Whatever a worker raised, or the loss of several.
                failure = FarmError(f"{type(error).__name__}: {error}", OUTPUT)
            future.release()
            if failure is None:
                built.append(process)
            elif failure.status == USAGE or attempt == retries:
                raise FarmError(f"shard {shard}/{len(commands)}: {failure}", failure.status)
            else:
                submit(shard, attempt + 1)
            progress(Progress(shard, len(built), len(commands), str(failure or "")))
    finally:
        if running:
            client.cancel(list(running))
    return built


def _is_gltf(given: Sequence[str]) -> bool:
    """Whether these options leave a world's glTF cells as glTF."""
    words = [part for word in given for part in word.split("=", 1)]
    return all(value.lower().lstrip(".") in ("glb", "gltf")
               for flag, value in zip(words, words[1:]) if flag == "--format")


def _kept_switches(world: dict[str, Any], named: set[str]) -> list[str]:
    """Cells are bare as they were, unless the compression changes."""
    was = bool(world.get("compressed"))
    compress = "--compress" in named or (was and "--no-compress" not in named)
    bare = world.get("bare_cells") if compress == was else compress
    return [f"--{name}" if on else f"--no-{name}"
            for name, on in (("compress", compress), ("bare-cells", bare))
            if not named & {f"--{name}", f"--no-{name}"}]


def _kept_options(output: Path, given: Sequence[str]) -> list[str]:
    """What the world in `output` was built with, where `given` does not say otherwise."""
    for manifest in (output / "manifest.json", output / ".cache/strew/manifest.json"):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            world = json.loads(manifest.read_bytes())
            kept = {"--cell": world["cell_size"], "--format": world["format"]}
            if world.get("seed") != world.get("recipe_seed"):
                kept["--seed"] = world["seed"]
            named = {word.partition("=")[0] for word in given}
            switches = _kept_switches(world, named) if _is_gltf(given) else []
            return switches + [f"{flag}={value}" for flag, value in kept.items()
                               if flag not in named]
    return []


def build(recipe: str | Path, output: str | Path, *, shards: int = USUAL_SHARDS,
          scheduler: Any = None, workers: int | None = None, retries: int = 3, threads: int = 1,
          options: Sequence[str] = (), work: str | Path | None = None, strew: str | None = None,
          progress: Callable[[Progress], None] = lambda _: None) -> dict[str, Any]:
    """Leaves in `output` the world that `strew build` would, and returns its JSON summary.

    `scheduler` is an address or a distributed.Client; without one, a local cluster of `workers`
    serves. `options` go to each `strew build`. The shards stay in `work`, by default under the
    output's .cache, so that the next run is incremental. Raises FarmError.
    """
    if min(shards, workers if workers is not None else 1) < 1 or min(retries, threads) < 0:
        raise FarmError("shards and workers start from 1, and retries and threads from 0", USAGE)
    if scheduler is not None and workers is not None:
        raise FarmError("workers are those of a local cluster; leave out them or the scheduler",
                        USAGE)
    program = _program(strew)
    home = Path(work or Path(output, ".cache", "shards")).absolute()
    folders = [str(home / str(shard)) for shard in range(shards)]
    options = [*_kept_options(Path(output), options), *options]
    commands = [[program, "build", str(Path(recipe).absolute()), "-o", folder, "--json",
                 "--shard", f"{shard}/{shards}", "--threads", str(threads), *options]
                for shard, folder in enumerate(folders)]
    with _connect(scheduler, workers) as client:
        built = _run_shards(client, commands, retries, progress)
    merge = subprocess.run([program, "merge", *folders, "-o", Path(output).absolute(), "--json",
                            *{"--drop-edits"}.intersection(options)],
                           capture_output=True, encoding="utf-8", errors="replace")
    if merge.returncode != 0:
        raise _failure(merge)
    summary: dict[str, Any] = json.loads(merge.stdout)
    for key in ("cells_covered", "cells_computed"):
        summary[key] = sum(json.loads(process.stdout)[key] for process in built)
    summary["warnings"] = sorted({line.removeprefix("warning: ") for process in [*built, merge]
                                  for line in process.stderr.splitlines()
                                  if line.startswith("warning: ")})
    return summary


def _show(progress: Progress) -> None:
    name = f"shard {progress.shard}/{progress.total}"
    print(f"{name} failed, and will be tried again: {progress.failure}" if progress.failure else
          f"{name} is built ({progress.done} of {progress.total})", file=sys.stderr, flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python3 -m strew.farm", description=__doc__, allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Any other option after RECIPE, such as --cell or --format, goes to strew build.")
    parser.add_argument("recipe", metavar="RECIPE")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the world's folder")
    parser.add_argument("--shards", metavar="N", type=int, default=USUAL_SHARDS,
                        help="tasks to cut the world into (default %(default)s)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="default: start a local cluster")
    parser.add_argument("--workers", metavar="N", type=int,
                        help="of a local cluster (default: one a core)")
    parser.add_argument("--threads", metavar="N", type=int, default=1,
                        help="for each shard; 0 is every core (default %(default)s)")
    parser.add_argument("--retries", metavar="N", type=int, default=3,
                        help="for a shard that fails (default %(default)s)")
    parser.add_argument("--work", metavar="DIR", help="for the shards (default: DIR/.cache/shards)")
    parser.add_argument("--strew", metavar="PROGRAM",
                        help="default: $STREW, the wheel's own, or strew on the PATH")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    known, options = parser.parse_known_args(arguments)
    settings = vars(known)
    as_json = settings.pop("json")
    try:
        summary = build(**settings, options=options, progress=_show)
    except FarmError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return 130
    for warning in summary["warnings"]:
        print(f"warning: {warning}", file=sys.stderr)
    print(json.dumps(summary, indent=2) if as_json else
          f"{summary['folder']}: {summary['instances']} instances in {summary['cells']} cells; "
          f"{summary['cells_computed']} computed, {summary['files_written']} files written")
    return 0


if __name__ == "__main__":
    sys.exit(main())
