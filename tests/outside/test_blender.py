"""Runs importers/in_blender.py inside Debian's Blender, which can import Debian's pytest."""
import os
import subprocess
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "build/libstrew.so.1"


def test_the_add_on_in_blender(tmp_path):
    arguments = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'tests'}",
                 str(Path(__file__).parent / "importers/in_blender.py")]
    subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code", "1",
                    "--python-expr", f"import pytest; assert pytest.main({arguments!r}) == 0"],
                   env={"STREW_LIBRARY": str(LIBRARY), **os.environ,
                        "BLENDER_USER_SCRIPTS": str(tmp_path / "scripts"),
                        "BLENDER_USER_CONFIG": str(tmp_path / "config"), "PATH": os.defpath},
                   check=True)
