"""Builds the libFuzzer targets and runs each under ASan and UBSan. Run `./run build` first.

It needs Clang and Pillow. Each target's corpus, log and findings stay in build/fuzz/TARGET.
"""
import argparse
import os
import subprocess
import sys
from pathlib import Path

from seeds import seeds_of

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "fuzz"
TARGETS = sorted(source.stem for source in (ROOT / "fuzz").glob("*.cpp"))


def survives(target: str, seconds: int) -> bool:
    subprocess.run(["cmake", "--build", str(BUILD), "--target", f"fuzz_{target}",
                    "--parallel", str(os.cpu_count())], check=True)
    folder = BUILD / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds_of(target, ROOT / "build" / "bin" / "strew", folder)):
        (folder / "corpus" / f"seed-{index}").write_bytes(seed)
    with open(folder / "log.txt", "w") as log:
        # A header may claim up to the documented limit, in memory that is never touched.
        status = subprocess.run(
            [str(BUILD / f"fuzz_{target}"), "corpus", f"-max_total_time={seconds}", "-timeout=20",
             "-malloc_limit_mb=8193", "-rss_limit_mb=4096", "-print_funcs=0"],
            cwd=folder, stderr=log).returncode
    last_line = (folder / "log.txt").read_text(errors="replace").splitlines()[-1]
    print(f"{target}: " + (last_line if status == 0 else f"FAILED; see {folder / 'log.txt'}"))
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    arguments = parser.parse_args()
    # The targets link that build's libraries, which must match the headers.
    subprocess.run(["cmake", "--build", str(BUILD.parent), "--target", "strew_cli"], check=True)
    subprocess.run(["cmake", "-S", str(ROOT / "fuzz"), "-B", str(BUILD), "-G", "Ninja",
                    "-DCMAKE_CXX_COMPILER=clang++"], check=True, stdout=subprocess.DEVNULL)
    results = [survives(target, arguments.seconds) for target in arguments.targets]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
