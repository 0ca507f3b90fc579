"""Checks the format, lint and types of the given files, or of the whole project.

clang-tidy reads each folder as the one unit that the build compiles. It is slow, so a unit that
passed is not read again until a file of ours that it reaches, its flags or the checks change.
"""
import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "strew" / "tidy"
INCLUDE = re.compile(r'^\s*#\s*include\s+["<]([^">]+)[">]', re.MULTILINE)
INCLUDE_FOLDERS = ("include", "src", "cli", "tests")
# One SIMD target, and no templates that are never used, halve the time.
TIDY_FLAGS = ("-Wno-unknown-warning-option", "-Qunused-arguments", "-DHWY_COMPILE_ONLY_STATIC",
              "-fdelayed-template-parsing")
# For sources that another CMake project builds, whose flags clang-tidy has to guess.
GUESSED_FLAGS = tuple(f"-I{ROOT / folder}" for folder in INCLUDE_FOLDERS)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def passes(command: list[str], files: list[str]) -> bool:
    return not files or subprocess.run(command + files).returncode == 0


@functools.cache
def includes_of(file: Path) -> list[Path]:
    folders = [file.parent] + [ROOT / folder for folder in INCLUDE_FOLDERS]
    names = INCLUDE.findall(file.read_text(encoding="utf-8"))
    return [(folder / name).resolve() for name in names for folder in folders
            if (folder / name).is_file()]


def fingerprint(source: Path, settings: str) -> str:
    reached = [source]
    for file in reached:
        reached += [header for header in includes_of(file) if header not in reached]
    digest = hashlib.sha256(settings.encode())
    for file in reached:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def tidy(sources: list[str]) -> bool:
    if not sources:
        return True
    output_of("cmake", "--preset", "default", "-B", "build/lint",
              "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON")
    database = json.loads(Path("build/lint/compile_commands.json").read_text())
    flags = {entry["file"]: entry["command"].replace(str(ROOT), "") for entry in database}
    checks = Path(".clang-tidy").read_text() + output_of("clang-tidy", "--version")
    PASSED.mkdir(parents=True, exist_ok=True)
    unit_of = {source: unit for unit in map(Path, flags) if unit.parent.name == "units"
               for source in includes_of(unit)}
    units = {unit_of.get(ROOT / name, ROOT / name) for name in sources}

    def check(source: Path) -> bool:
        stamp = PASSED / fingerprint(source, checks + flags.get(str(source), ""))
        if stamp.exists():
            return True
        standard = "-std=c99" if source.suffix == ".c" else "-std=c++20"
        extra = TIDY_FLAGS + (() if str(source) in flags else (standard, *GUESSED_FLAGS))
        result = subprocess.run(
            ["clang-tidy", "-p", "build/lint", "--quiet", "--checks=clang-diagnostic-*",
             *(f"--extra-arg={flag}" for flag in extra), str(source)],
            capture_output=True, text=True)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(check, sorted(units))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="apply clang-format, and do no more")
    parser.add_argument("files", nargs="*", help="files or folders")
    arguments = parser.parse_args()
    os.chdir(ROOT)
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard",
                       "--", *arguments.files)
    files = [name for name in listed.split("\0") if Path(name).is_file()]

    def ending(*suffixes: str) -> list[str]:
        return [name for name in files if name.endswith(suffixes)]

    native = ending(".cpp", ".hpp", ".c", ".h")
    if arguments.fix:
        return 0 if passes(["clang-format", "-i"], native) else 1
    typed_python = [name for name in ending(".py") if not name.startswith("tests/")]
    typed_scripts = [name for name in ending(".js") if not name.startswith("tests/")]
    results = {
        "clang-format": passes(["clang-format", "--dry-run", "--Werror"], native),
        "shellcheck": passes(["shellcheck"], ending(".sh") + [
            name for name in files if name in ("run", ".ci/run")]),
        "flake8": passes([sys.executable, "-m", "flake8"], ending(".py")),
        # Folder by folder, since scripts in different folders may share a name.
        "mypy": all([passes([sys.executable, "-m", "mypy"], list(names)) for _, names in
                     groupby(sorted(typed_python), lambda name: name.split("/")[0])]),
        "eslint": passes(["node_modules/.bin/eslint", "--max-warnings=0"], ending(".js")),
        "tsc": not typed_scripts or passes(["node_modules/.bin/tsc", "-p"], ["tsconfig.json"]),
        # These need a header that only Godot writes, or those of Windows.
        "clang-tidy": tidy([name for name in ending(".cpp", ".c")
                            if not name.startswith(("bindings/godot/", "tests/systems/"))]),
    }
    failed = [tool for tool, passed in results.items() if not passed]
    print("lint failed: " + ", ".join(failed) if failed else f"lint passed: {len(files)} files")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
