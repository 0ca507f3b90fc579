"""The proofs that Strew builds and runs on other systems: Debian's other suites, and Wine."""
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Iterator

import debian
import package
from common import JOBS, ROOT, build, output_of, run

CHECKS = ROOT / "tests" / "systems"
# The tests of the command line, by area. Windows has neither ulimit nor file modes, and Wine is
# still starting when that test's signal comes; test_windows.py interrupts a run instead.
CLI_TESTS = {"cli": "-*.AFullDisk*:*.AReplacedFileKeepsItsMode:*.AnInterruptedRunLeavesNothing"}
# Debian's unstable suite has the newest of the others.
NEWEST_FROM_CONDA = ("fmt", "libhwy")


def pytest(file: str) -> None:
    run(sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", CHECKS / file)


@contextlib.contextmanager
def wine() -> Iterator[None]:
    """Gives `wine` a Windows of its own, which stays up between programs."""
    prefix = ROOT / "build" / "prove" / "wine"
    prefix.mkdir(parents=True, exist_ok=True)
    os.environ.update(WINEPREFIX=str(prefix), WINEDEBUG="-all", LC_ALL="C.UTF-8",
                      WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=")
    try:
        for command in (["wineserver", "--persistent"], ["wine", "winecfg", "-v", "win10"]):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL,
                           stderr=subprocess.DEVNULL)
        yield
    finally:
        run("wineserver", "--kill")


def own_build(*targets: str) -> Path:
    """The folder of programs that are built for this system, which the others must agree with."""
    run("cmake", "--preset", "default", "--log-level=WARNING")
    build(ROOT / "build", *targets)
    return ROOT / "build" / "bin"


def make_packages() -> None:
    package.OUT.mkdir(parents=True, exist_ok=True)
    for system in package.SYSTEMS:
        package.self_contained(system)


def own_tests(system: str) -> None:
    """The golden hashes and the C API's tests, with a package's compiler and libraries."""
    folder = package.configured(system)
    build(folder, "golden", "strew_c_tests")
    run("ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error")


def packages() -> None:
    own_build("strew_cli")
    make_packages()
    own_tests("linux")
    with wine():
        pytest("test_self_contained.py")


def windows() -> None:
    programs = own_build(*(f"strew_{area}_tests" for area in CLI_TESTS))
    make_packages()
    with wine():
        own_tests("windows")
        for area, tests in CLI_TESTS.items():
            run(programs / f"strew_{area}_tests", "--gtest_brief=1", f"--gtest_filter={tests}",
                STREW_TEST_CLI=str(CHECKS / "wine_cli.sh"),
                STREW_EXE=str(package.staged("windows") / "bin/strew.exe"))
        pytest("test_windows.py")


def compiler_cache() -> Path:
    folder = Path(output_of("ccache", "--get-config", "cache_dir").strip())
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def two_commands(suite: str) -> None:
    """./run demo and ./run test, in a copy of the checkout on a system with nothing installed."""
    home, cache = Path("/root/strew"), compiler_cache()
    with debian.bare(suite) as root:
        copy = root.folder / home.relative_to("/")
        for name in output_of("git", "-C", ROOT, "ls-files", "-z").split("\0")[:-1]:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
        for line in ("./run demo", "build/bin/strew view build/demo/valley.json --no-serve -o page",
                     "grep -rlq WebGLRenderer page", "./run test"):
            root.run("sh", "-c", f"cd {home} && {line}", cwd=cache, CCACHE_DIR=str(cache))


def newest() -> None:
    """Every source builds, unoptimised, with the newest compiler and libraries, and the golden
    hashes hold."""
    folder, cache = ROOT / "build" / "prove" / "newest", compiler_cache()
    root = debian.kept("sid", *(name for file in ROOT.glob("scripts/packages/build*.txt")
                                for name in file.read_text().split()))
    if not (folder / "conda").exists():
        run("micromamba", "create", "-y", "-q", "-p", folder / "conda", "--override-channels",
            "-c", "conda-forge", *NEWEST_FROM_CONDA)

    def inside(*words: str | Path) -> None:
        root.run(*words, visible=[cache], CCACHE_DIR=str(cache), STREW_SIMD="avx2")

    inside("cmake", "-B", folder, "-G", "Ninja", "--log-level=WARNING", "-DCMAKE_BUILD_TYPE=Debug",
           "-DCMAKE_CXX_FLAGS_DEBUG=-O0", f"-Dfmt_ROOT={folder}/conda",
           f"-Dhwy_ROOT={folder}/conda")
    areas = [file.parent.name for file in ROOT.glob("tests/*/golden_test.cpp")]
    inside("cmake", "--build", folder, "--parallel", JOBS, "--target", "strew_c", "strew_cli",
           *(f"strew_{area}_tests" for area in areas))
    inside("ctest", "--test-dir", folder, "--parallel", JOBS, "--output-on-failure",
           "--no-tests=error", "--tests-regex", r"Golden\.(scalar|avx2)")
