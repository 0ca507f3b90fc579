"""Each package works outside the checkout with nothing else installed, and all agree."""

import re
import shutil
import zipfile

import pytest
from conftest import OWN, ROOT, package_file, run

import debian
import package

GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1",
         "ld-linux-x86-64.so.2"}
WINDOWS = {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "ole32.dll", "shell32.dll", "user32.dll",
           "ws2_32.dll"}
SCATTER = """
import sys
sys.path.insert(0, "site")
import strew
for name in {names}:
    strew.scatter(name + ".json").write(name + ".csv")
"""


def check_the_demo(strew, folder):
    run(*strew, "demo", cwd=folder)
    for name in ("valley.json", "valley.glb", "height.png", "preview.png"):
        assert (folder / "strew-valley" / name).stat().st_size > 1000
    for program, name in ((strew, "theirs.csv"), ([OWN], "ours.csv")):
        run(*program, "scatter", "strew-valley/valley.json", "-o", name, cwd=folder)
    assert (folder / "theirs.csv").read_bytes() == (folder / "ours.csv").read_bytes()
    run(*strew, "view", "strew-valley/valley.json", "--no-serve", "-o", "page", cwd=folder)
    assert b"WebGLRenderer" in next((folder / "page").rglob("three.module.js")).read_bytes()


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_the_tarball_on_a_bare_debian(suite, linux, job, tmp_path):
    with debian.bare(suite) as root:
        def strew(folder):
            return root.command(linux / "bin/strew", cwd=folder, visible=[linux])

        assert not list(root.folder.glob("usr/lib/*/libtiff*"))
        assert job.differences(job.scattered(*strew(job.folder))) == []
        check_the_demo(strew(tmp_path), tmp_path)


def test_the_zip_under_wine(windows, job, tmp_path):
    strew = ["wine", windows / "bin/strew.exe"]
    assert job.differences(job.scattered(*strew)) == []
    check_the_demo(strew, tmp_path)


def install_wheel(system, folder):
    shutil.rmtree(folder / "site", ignore_errors=True)
    platform = package.WHEEL_PLATFORMS[system]
    run("/usr/bin/python3", "-m", "pip", "install", "--no-index", "--no-compile", "--target=site",
        "--platform", platform, "--only-binary=:all:", package_file(f"py3-none-{platform}.whl"),
        cwd=folder)


def test_the_wheel_in_blender(job):
    install_wheel("linux", job.folder)
    blender = debian.kept("sid", "blender").command("blender", cwd=job.folder)
    said = run(*blender, "--background", "--factory-startup", "--python-exit-code", 1,
               "--python-expr", SCATTER.format(names=job.names))
    assert int(re.search(r"Blender (\d+)", said)[1]) >= 5
    assert job.differences(job.take_results()) == []


def test_the_wheel_in_a_windows_python(job):
    python = ROOT / "build/prove/windows-python"
    if not python.exists():
        run("micromamba", "create", "-y", "-q", "-p", python, "--platform", "win-64",
            "--override-channels", "-c", "conda-forge", "python=3.11")
    install_wheel("windows", job.folder)
    run("wine", python / "python.exe", "-c", SCATTER.format(names=job.names), cwd=job.folder)
    assert job.differences(job.take_results()) == []


def test_linux_needs_only_an_old_glibc(linux):
    for file in ("bin/strew", package.C_LIBRARIES["linux"]):
        headers = run("objdump", "--private-headers", linux / file)
        assert "libc.so.6" in headers and set(re.findall(r"NEEDED +(\S+)", headers)) <= GLIBC
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 17
        assert not re.search("RPATH|RUNPATH", headers)


def test_windows_needs_only_its_own_libraries(windows):
    for file in ("bin/strew.exe", package.C_LIBRARIES["windows"]):
        headers = run("x86_64-w64-mingw32-objdump", "--private-headers", windows / file)
        assert {"kernel32.dll"} <= set(re.findall(r"dll name: (\S+)", headers.lower())) <= WINDOWS


def test_a_c_program_links_each_library(linux, windows, job, tmp_path):
    source = ROOT / "tests/outside/consumer/scatter.c"
    run("cc", source, f"-I{linux}/include", f"-L{linux}/lib", f"-Wl,-rpath,{linux}/lib", "-lstrew",
        "-o", tmp_path / "tool")
    run("x86_64-w64-mingw32-gcc-posix", source, f"-I{windows}/include", f"-L{windows}/lib",
        "-lstrew", "-o", tmp_path / "tool.exe")
    shutil.copy(windows / "bin/strew.dll", tmp_path)
    for tool in ([tmp_path / "tool"], ["wine", tmp_path / "tool.exe"]):
        for name in job.names:
            run(*tool, f"{name}.json", f"{name}.csv", cwd=job.folder)
        assert job.differences(job.take_results()) == []


@pytest.mark.parametrize("system", package.SYSTEMS)
def test_each_holds_its_parts_and_every_licence(system, request):
    tree = request.getfixturevalue(system)
    for name in ("README.txt", "include/strew/strew.h", "share/strew/shaders/strew_wind.hlsl",
                 "share/strew/godot", "share/strew/unity", "share/strew/unreal",
                 "share/strew/blender", "share/doc/strew/examples/valley/valley.json",
                 "licences/three.js.txt"):
        assert (tree / name).exists(), name
    carried = re.findall(r"\nlibrary\((\w+)", (ROOT / "cmake/bundle/CMakeLists.txt").read_text())
    wheel = zipfile.ZipFile(package_file(f"py3-none-{package.WHEEL_PLATFORMS[system]}.whl"))
    assert len(carried) > 20
    for name in carried:
        assert any((tree / "licences" / name).iterdir()), name
        assert any(f"/licences/{name}/" in file for file in wheel.namelist()), name
