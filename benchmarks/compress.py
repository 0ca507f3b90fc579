"""What --compress saves on benchmark E, as one file and as a world."""
import sys
import tempfile
from pathlib import Path

import release
from measure import STREW, at_most, run_once


def bytes_in(output: Path) -> int:
    files = [output] if output.is_file() else [*output.glob("*.*"), *output.glob("assets/*")]
    return sum(file.stat().st_size for file in files if file.is_file())


def main() -> int:
    met = []
    with tempfile.TemporaryDirectory() as name:
        recipe = release.write_forest(Path(name))
        for command, ending in ("scatter", ".glb"), ("build", ""):
            plain, packed = Path(name, f"plain{ending}"), Path(name, f"packed{ending}")
            slow = run_once([STREW, command, recipe, "-o", packed, "--compress"]).seconds
            fast = run_once([STREW, command, recipe, "-o", plain]).seconds
            print(f"{command}: {bytes_in(plain) / 1e6:.1f} MB in {fast:.2f} s; "
                  f"compressed, {bytes_in(packed) / 1e6:.1f} MB in {slow:.2f} s")
            met.append(at_most("its share of the size", bytes_in(packed) / bytes_in(plain), 0.4))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
