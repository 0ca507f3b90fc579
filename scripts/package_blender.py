"""The Blender extension, with the self-contained library of each system inside."""
import shutil
import tempfile
from pathlib import Path
from typing import Mapping

from common import ROOT, VERSION, run


def extension(libraries: Mapping[Path, Path], out: Path) -> Path:
    """`libraries` gives each C library the folder of the licences of what it carries."""
    with tempfile.TemporaryDirectory() as folder:
        native = Path(folder, "native")
        for library, licences in libraries.items():
            shutil.copytree(licences, native / "licences", dirs_exist_ok=True)
            shutil.copy(library, native)
        run("cmake", f"-DNATIVE={native}", "-P", ROOT / "bindings/reader/pack.cmake",
            cwd=Path(folder))
        return Path(shutil.move(Path(folder, "strew_blender.zip"),
                                out / f"strew-{VERSION}-blender.zip"))
