"""Each release's Python script still runs. See docs/formats.md."""

import os
import pathlib
import shutil
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
SCRIPTS = sorted(ROOT.glob("tests/compatibility/*/client.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.parent.name)
def test_a_script_for_an_earlier_release_runs(script, tmp_path):
    shutil.copytree(script.parent / "files", tmp_path, dirs_exist_ok=True)
    found = {"PYTHONPATH": str(ROOT / "bindings/python"),
             "STREW_LIBRARY": str(ROOT / "build/libstrew.so"),
             "STREW_CACHE": str(tmp_path / "cache")}
    subprocess.run([sys.executable, script], cwd=tmp_path, env=os.environ | found, check=True)
