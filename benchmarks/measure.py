"""What the benchmark scripts share."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "build" / "bin"
STREW = PROGRAMS / "strew"
DATA = Path(os.environ.get("STREW_TEST_DATA", ROOT.parent / "shared" / "data"))


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    output: str


def run_once(command: Sequence[str | Path], **environment: str) -> Run:
    """Times a whole process, which must succeed."""
    # GNU time reads the peak, since a child of this process would start from this one's own.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        process = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
                                 stdout=subprocess.PIPE, text=True, env=os.environ | environment)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            sys.exit(f"{command[0]} failed with status {process.returncode}")
        return Run(seconds, int(peak.read()) * 1024 / 1e6, process.stdout)


def median_run(repeats: int, once: Callable[[], Run]) -> Run:
    """The median time and the largest peak."""
    runs = [once() for _ in range(repeats)]
    return Run(statistics.median(run.seconds for run in runs),
               max(run.peak_megabytes for run in runs), runs[0].output)


def verdict(what: str, value: float, met: bool, target: str) -> bool:
    print(f"{what}: {value:.3g} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
    return met


def at_least(what: str, value: float, limit: float, goal: float | None = None) -> bool:
    beyond = "" if goal is None else f"; goal {goal:g}"
    return verdict(what, value, value >= limit, f"at least {limit:g}{beyond}")


def at_most(what: str, value: float, limit: float) -> bool:
    return verdict(what, value, value <= limit, f"at most {limit:g}")
