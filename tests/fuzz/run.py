"""Builds the libFuzzer targets with the asan preset, and runs each under ASan and UBSan.

It needs Clang and Pillow. Each target's corpus, log and findings stay in build/fuzz/TARGET.
"""
import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import seeds_of

ROOT = Path(__file__).resolve().parents[2]
# text.cpp serves all of these.
SAMPLES = {sample.stem: sample for sample in (ROOT / "tests" / "damage" / "samples").iterdir()}
TARGETS = sorted({source.stem for source in Path(__file__).parent.glob("*.cpp")} - {"text"} |
                 set(SAMPLES))


def survives(target: str, programs: Path, seconds: int) -> bool:
    folder = ROOT / "build" / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    sample = SAMPLES.get(target)
    seeds = [sample.read_bytes()] if sample else seeds_of(target, programs / "strew", folder)
    for index, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{index}").write_bytes(seed)
    with open(folder / "log.txt", "w") as log:
        # A header may claim up to the documented limit, in memory that is never touched.
        status = subprocess.run(
            [programs / f"fuzz_{'text' if sample else target}", "corpus",
             f"-max_total_time={seconds}", "-timeout=20", "-malloc_limit_mb=8193",
             "-rss_limit_mb=4096", "-print_funcs=0"], cwd=folder, stderr=log,
            env=os.environ | {"STREW_FUZZ_SAMPLE": sample.name if sample else ""}).returncode
    last_line = (folder / "log.txt").read_text(errors="replace").splitlines()[-1]
    print(f"{target}: " + (last_line if status == 0 else f"FAILED; see {folder / 'log.txt'}"),
          flush=True)
    return status == 0


def built_programs() -> Path:
    subprocess.run(["cmake", "--preset", "asan", "--log-level=WARNING"], cwd=ROOT, check=True)
    subprocess.run(["cmake", "--build", "--preset", "asan", "--target", "fuzzers"], cwd=ROOT,
                   check=True)
    return ROOT / "build" / "prove" / "asan" / "bin"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--programs", type=Path, help="the bin/ of another build, to use as it is")
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    arguments = parser.parse_args()
    for target in set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target named {target}")
    programs = (arguments.programs or built_programs()).resolve()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda target: survives(target, programs, arguments.seconds),
                                arguments.targets))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
