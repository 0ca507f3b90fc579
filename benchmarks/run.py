"""Runs the named benchmarks, or all of them. Each prints ratios, and fails below a target.

A target is what Strew already reaches, so a failure means that it has become slower. A goal is
what it aims for.
"""
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def benchmarks() -> dict[str, list[str]]:
    """Each name's command. A script of the same name as a program is its driver."""
    programs = FOLDER.parent / "build" / "bin"
    found = {source.stem: [str(programs / f"strew_bench_{source.stem}")]
             for source in FOLDER.glob("*.cpp")}
    for script in FOLDER.glob("*.py"):
        if script.stem not in ("run", "measure"):
            found[script.stem] = [sys.executable, str(script)]
    found |= {script.stem: ["node", str(script)] for script in FOLDER.glob("*.js")}
    return dict(sorted(found.items()))


def main(names: list[str]) -> int:
    known = benchmarks()
    for name in names:
        if name not in known:
            print(f"there is no benchmark {name!r}; use {', '.join(known)}", file=sys.stderr)
            return 2
    missed = []
    for name in names or known:
        print(f"== {name}", flush=True)
        if subprocess.run(known[name], cwd=FOLDER.parent).returncode != 0:
            missed.append(name)
    print("missed or failed: " + ", ".join(missed) if missed else "every target is met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
