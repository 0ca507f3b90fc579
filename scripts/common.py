"""What the scripts that make packages and proofs share."""
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
VERSION: str = re.findall(r"project\(Strew\s+VERSION ([\d.]+)",
                          (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]


class Failure(Exception):
    """Something that should hold does not."""


def run(*command: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    subprocess.run(command, cwd=cwd, env=os.environ | variables, check=True)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(folder: Path, *targets: str) -> None:
    run("cmake", "--build", folder, "--parallel", JOBS, "--target", *targets)
