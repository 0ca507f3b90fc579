"""pip installs the package into a fresh environment, from a wheel and from a git URL.

The second compiles a clone, which is quick only where ccache has seen this checkout's build.
"""

import os
import pathlib
import shutil
import subprocess
import sys
import zipfile

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PIP = ["-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-build-isolation", "--no-index", "--no-deps"]
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if name not in ("PYTHONPATH", "STREW", "STREW_LIBRARY", "LD_LIBRARY_PATH")}


def run(*command, cwd, status=0, **more):
    done = subprocess.run([*map(str, command)], cwd=cwd, env=ENVIRONMENT | more, text=True,
                          capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def python(tmp_path):
    """It sees the system's pip and setuptools, and installs into a folder of its own."""
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "env",
        cwd=tmp_path)
    return tmp_path / "env/bin/python"


def check_the_main_job(python, folder):
    shutil.copytree(ROOT / "examples/clearing", folder / "job")
    job = folder / "job"
    run(python.with_name("strew"), "scatter", "clearing.json", "-o", "a.csv", cwd=job)
    run(python, "-m", "strew", "scatter", "clearing.json", "-o", "b.csv", cwd=job)
    run(python, "-m", "strew", "scatter", "absent.json", "-o", "b.csv", cwd=job, status=3)
    count, program, library = run(python, "-c", """
import strew, strew.farm
layout = strew.scatter("clearing.json")
layout.write("c.csv")
print(len(layout), strew.farm._program(None),
      *{line.split()[-1] for line in open("/proc/self/maps") if "libstrew" in line})
""", cwd=job).split()
    assert program.startswith(str(folder)) and library.startswith(str(folder))
    rows = (job / "a.csv").read_text()
    assert rows == (job / "b.csv").read_text() == (job / "c.csv").read_text()
    assert rows.count("\n") - 1 == int(count) > 100
    run(python.with_name("strew"), "view", "clearing.json", "--no-serve", "-o", "page", cwd=job)
    assert "WebGLRenderer" in next(job.glob("page/**/three.module.js")).read_text()


def test_the_wheel(python, tmp_path):
    run(python, *PIP, "wheel", *OFFLINE, ROOT, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    version = run(ROOT / "build/bin/strew", "--version", cwd=tmp_path).split()[1]
    assert wheel.name.startswith(f"strew-{version}-py3-none-linux_")
    assert "strew/py.typed" in zipfile.ZipFile(wheel).namelist()
    run(python, *PIP, "install", *OFFLINE, wheel, cwd=tmp_path)
    check_the_main_job(python, tmp_path)


def test_a_git_url(python, tmp_path):
    run(python, *PIP, "install", *OFFLINE, f"git+{ROOT.as_uri()}", cwd=tmp_path)
    check_the_main_job(python, tmp_path)
