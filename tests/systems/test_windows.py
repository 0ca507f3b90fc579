"""What Windows does differently, with the zip's strew.exe under Wine."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import time
import urllib.request

import pytest
from conftest import ROOT, run

ERASE = ("erase", "png.json", "--layer", "trees", "--radius", 9, "--at")


@pytest.fixture
def strew(windows):
    return ["wine", str(windows / "bin/strew.exe")]


@pytest.fixture
def project(job, tmp_path):
    return shutil.copytree(job.folder, tmp_path / "project")


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    program = tmp_path_factory.mktemp("hold") / "hold.exe"
    run("x86_64-w64-mingw32-gcc-posix", ROOT / "tests/systems/hold.c", "-o", program)

    @contextlib.contextmanager
    def hold(file, how):
        with subprocess.Popen(["wine", program, file.name, how], cwd=file.parent,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            assert holder.stdout.readline().strip() == b"held"
            yield

    return hold


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*")
            if file.is_file() and ".cache" not in file.parts}


def start(*words, cwd):
    return subprocess.Popen([*map(str, words)], cwd=cwd, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def test_long_paths_in_utf8(strew, job, project, tmp_path):
    deep = pathlib.Path(*["forêt 森 🌲 " + "x" * 40] * 7)
    shutil.copytree(project, tmp_path / deep)
    name = str(deep).replace("/", "\\")
    assert len(name) > 300
    said = run(*strew, "scatter", f"{name}\\geotiff-LZW.json", "-o", f"{name}\\木.csv", "--json",
               cwd=tmp_path)
    assert (tmp_path / deep / "木.csv").read_bytes() == job.expected["geotiff-LZW"]
    assert json.loads(said)["output"] == f"{deep}/木.csv"
    run(*strew, "erase", f"{name}\\png.json", *ERASE[2:], "50,50", cwd=tmp_path)
    run(*strew, "build", f"{name}\\png.json", "-o", f"{name}\\世界", cwd=tmp_path)
    run(*strew, "check", f"{name}\\png.json", f"{name}\\世界", cwd=tmp_path)
    assert "森" in run(*strew, "scatter", f"{name}\\absent.json", "-o", "a.csv", cwd=tmp_path,
                      status=3)


def test_a_project_on_a_network_share(strew, job, project, tmp_path):
    run(*strew, "scatter", "png.json", "-o", "model.gltf", "--nodes", "--region", "0,0,9,9",
        cwd=project)
    share = pathlib.Path(os.environ["WINEPREFIX"], "dosdevices/unc/server/share")
    share.parent.mkdir(parents=True, exist_ok=True)
    share.unlink(missing_ok=True)
    share.symlink_to(project)
    there = "\\\\server\\share\\"
    run(*strew, "scatter", there + "png.json", "-o", there + "out\\a.csv", cwd=tmp_path)
    assert (project / "out/a.csv").read_bytes() == job.expected["png"]
    run(*strew, "inspect", there + "model.gltf", cwd=tmp_path)  # Its buffer lies beside it.
    run(*strew, "inspect", "//server/share/model.gltf", cwd=tmp_path)
    run(*strew, "erase", there + "png.json", *ERASE[2:], "50,50", cwd=tmp_path)
    run(*strew, "build", there + "png.json", "-o", there + "world", cwd=tmp_path)
    run(*strew, "init", there + "LZW.tif", "-o", "new.json", cwd=tmp_path)
    run(*strew, "scatter", "new.json", "-o", "new.csv", "--region", "0,0,20,20", cwd=tmp_path)


def test_an_input_is_not_overwritten_under_another_case(strew, project):
    before = files_in(project)
    assert "would overwrite" in run(*strew, "preview", "png.json", "-o", "HÖHE.PNG", cwd=project,
                                    status=2)
    assert files_in(project) == before


def test_edits_at_the_same_time_are_all_kept(strew, project):
    before = set(files_in(project))
    editors = [start(*strew, *ERASE, f"{20 * at},99", cwd=project) for at in range(1, 11)]
    assert [(editor.communicate()[1], editor.returncode) for editor in editors] == [("", 0)] * 10
    log = (project / "png.edits.jsonl").read_bytes()
    assert len({line for line in log.splitlines() if b'"op"' in line}) == 10 and b"\r" not in log
    assert set(files_in(project)) == before | {"png.edits.jsonl"}


def test_a_file_that_is_being_read_is_replaced(strew, job, project, holding):
    (project / "a.csv").write_text("earlier")
    before = set(files_in(project))
    with holding(project / "a.csv", "shared"):
        run(*strew, "scatter", "png.json", "-o", "a.csv", cwd=project)
        assert (project / "a.csv").read_bytes() == job.expected["png"]
    assert set(files_in(project)) == before


def test_a_file_that_a_program_keeps_to_itself_is_left_whole(strew, project, holding):
    (project / "a.csv").write_text("earlier")
    before = files_in(project)
    with holding(project / "a.csv", "alone"):
        said = run(*strew, "scatter", "png.json", "-o", "a.csv", cwd=project, status=4)
    assert "a.csv: another program has it open" in said
    assert files_in(project) == before


def test_a_world_is_rebuilt_while_it_is_read(strew, project, holding):
    run(*strew, "build", "png.json", "-o", "world", cwd=project)
    run(*strew, *ERASE, "50,50", cwd=project)
    [manifest] = (project / "world").glob("*.json")
    with holding(manifest, "shared"):
        run(*strew, "build", "png.json", "-o", "world", cwd=project)
    run(*strew, "build", "png.json", "-o", "anew", cwd=project)
    assert files_in(project / "world") == files_in(project / "anew")


def test_ctrl_c_keeps_the_earlier_output(strew, project):
    recipe = json.loads((project / "png.json").read_text())
    recipe["terrain"]["size"] = 40000
    (project / "png.json").write_text(json.dumps(recipe))
    (project / "a.strew").write_text("earlier")
    before = files_in(project)
    with start(*strew, "scatter", "png.json", "-o", "a.strew", cwd=project) as process:
        while not any(file.stat().st_size > 1e6 for file in project.glob(".strew-*")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert files_in(project) == before


def test_the_viewer_serves_its_page_until_ctrl_c(strew, project):
    with start(*strew, "view", "png.json", "--json", "--port", 0, cwd=project) as server:
        try:
            printed = ""
            while "}" not in printed and (line := server.stdout.readline()):
                printed += line
            url = json.loads(printed)["url"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = direct.open(url).read().decode()
            three = re.search(r'"([^"]*three\.module\.js)"', page)[1]
            assert b"WebGLRenderer" in direct.open(urllib.parse.urljoin(url, three)).read()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) in (0, 130)


@pytest.mark.parametrize("kind", ["glb", "strew", "csv", "usda", "tscn"])
def test_a_world_from_one_system_rebuilds_unchanged_on_the_other(kind, strew, linux, project):
    programs = {"linux": [linux / "bin/strew"], "windows": strew}
    run(*programs["linux"], "demo", "park", "--example", "park", cwd=project)
    run(*strew, "erase", "park/park.json", "--layer", "grass", "--at", "60,60", "--radius", 9,
        cwd=project)
    for recipe in ("park/park.json", "geotiff-LZW.json"):
        for first, second in (("linux", "windows"), ("windows", "linux")):
            world = project / f"{first}-{pathlib.Path(recipe).stem}"
            build = ("build", recipe, "-o", world.name, "--cell", 64, "--format", kind)
            run(*programs[first], *build, cwd=project)
            built = files_in(world)
            times = {name: (world / name).stat().st_mtime_ns for name in built}
            shutil.rmtree(world / ".cache")  # So every cell is computed again.
            run(*programs[second], *build, cwd=project)
            rebuilt = files_in(world)
            assert [name for name in built | rebuilt if built.get(name) != rebuilt.get(name)] == []
            assert {name: (world / name).stat().st_mtime_ns for name in built} == times
