"""Runs the configurations that are too slow for every change. Each builds in build/prove/NAME.

Libraries that this machine lacks are fetched from Debian into build/prove/debian, and nothing is
installed over the system's. The checks that enter another Debian need root.

gcc-*, clang-*  The golden hashes hold on each SIMD target, and with denormals flushed.
aarch64         The same for 64-bit Arm, under QEMU.
asan            The C++ tests pass under ASan and UBSan.
fuzz            A minute of libFuzzer on each parser; see tests/fuzz/run.py.
tsan            TSan finds a planted race, and none in the threaded tests.
portable        The sources pass a syntax check for Windows and macOS.
packages        The tarball, the zip and the wheels all give the same CSV bytes.
windows         The golden hashes, the command line and the C API hold under Wine.
debian-*        ./run demo and ./run test work on a system with nothing installed.
newest          The golden hashes hold with Debian unstable's and conda-forge's libraries.
"""
import argparse
import functools
import os
import platform
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Sequence

import systems
from common import JOBS, ROOT, Failure, build, run

PROVE = ROOT / "build" / "prove"
DEBIAN = PROVE / "debian"
ARM_TARGETS = ("scalar", "neon")
OWN_TARGETS = ARM_TARGETS if platform.machine() == "aarch64" else ("scalar", "sse4", "avx2",
                                                                   "avx512")
# Unoptimised, each target takes minutes.
DEBUG_TARGETS = ("avx2",) if "avx2" in OWN_TARGETS else ("neon",)
ARM_PACKAGES = ("libfmt-dev", "libfmt9", "libhwy-dev", "libhwy1", "libtbb-dev", "libtbb12",
                "libtbbmalloc2", "libtbbbind-2-5")
# The areas of tests/ that reach every use of threads.
THREADED_AREAS = ("base", "place", "field", "edit", "audit", "runtime", "layout", "visuals",
                  "wind", "world")
CLANG = ("-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++")
GCC = ("-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++")


def fetch_from_debian(*request: str) -> None:
    """Runs apt-get with lists of its own, for arm64 packages and for sources."""
    settings = {"Dir::State::lists": "lists", "Dir::State::status": "status", "Dir::Cache": "cache",
                "Dir::Etc::sourcelist": "sources.list", "Dir::Etc::sourceparts": "parts"}
    apt = ["apt-get", "-qq", "-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64",
           *(f"-o{key}={DEBIAN / name}" for key, name in settings.items())]
    sites = subprocess.run(
        ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"],
        check=True, capture_output=True, text=True).stdout.splitlines()
    if not sites:
        raise Failure("apt knows no Debian mirror; this needs Debian, after apt-get update")
    for folder in ("lists/partial", "cache", "parts"):
        (DEBIAN / folder).mkdir(parents=True, exist_ok=True)
    (DEBIAN / "status").touch()
    (DEBIAN / "sources.list").write_text(f"deb {min(sites)} main\ndeb-src {min(sites)} main\n")
    run(*apt, "update", cwd=DEBIAN)
    run(*apt, *request, cwd=DEBIAN)


def golden(name: str, options: Sequence[str], targets: Sequence[str] = OWN_TARGETS,
           emulator: Sequence[str] = ()) -> None:
    """The golden hashes on each SIMD target, then on the best with denormals flushed."""
    folder = PROVE / name
    run("cmake", "-S", "tests/golden", "-B", folder, "-G", "Ninja", "--log-level=WARNING", *options)
    build(folder, "golden")

    def passes_on(target: str, denormals: str, *flags: str) -> bool:
        done = subprocess.run([*emulator, folder / "golden", "--gtest_brief=1", *flags], text=True,
                              env=os.environ | {"STREW_SIMD": target}, stdout=subprocess.PIPE)
        print(done.stdout, end="", flush=True)
        done.check_returncode()
        return done.stdout.startswith(f"{target}, denormals {denormals}")

    tried = [target for target in targets if passes_on(target, "kept")]
    for target in set(targets) - set(tried):
        print(f"{name}: {target} is UNTRIED, since this processor lacks it")
    if not tried or not passes_on(tried[-1], "flushed", "--flush-denormals",
                                  "--gtest_filter=*Golden*"):
        raise Failure("no run had denormals flushed")


def aarch64() -> None:
    """GCC fuses multiplies and adds here unless it is stopped, and only when it optimises."""
    prefix = DEBIAN / "arm64"
    if not prefix.exists():
        fetch_from_debian("download", *ARM_PACKAGES)
        for package in DEBIAN.glob("*_arm64.deb"):
            run("dpkg-deb", "--extract", package, DEBIAN / "unpacking")
        (DEBIAN / "unpacking").rename(prefix)
    golden("aarch64",
           ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
            "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc",
            "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++", "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", f"-DCMAKE_FIND_ROOT_PATH={prefix}",
            "-DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY", "-DEigen3_DIR=/usr/share/eigen3/cmake"],
           ARM_TARGETS, ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"])


def address_sanitizer() -> None:
    run("cmake", "--preset", "asan", "--log-level=WARNING")
    build(PROVE / "asan", "all")
    run("ctest", "--preset", "asan", "--parallel", JOBS, "--no-tests=error")


def instrumented_tbb() -> Path:
    """TSan cannot see the locks inside Debian's TBB, and would report what they protect."""
    prefix = DEBIAN / "tbb"
    if not prefix.exists():
        source = DEBIAN / "tbb-source"
        shutil.rmtree(source, ignore_errors=True)
        fetch_from_debian("source", "--download-only", "onetbb")
        run("dpkg-source", "--no-check", "--extract", max(DEBIAN.glob("onetbb_*.dsc")), source)
        run("cmake", "-S", source, "-B", source / "out", "-G", "Ninja", "--log-level=ERROR", *CLANG,
            "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG",
            "-DTBB_SANITIZE=thread", "-DTBB_TEST=OFF", "-DTBB_STRICT=OFF", "-DTBB_ENABLE_IPO=OFF",
            "-DTBBMALLOC_BUILD=OFF", "-DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON",
            f"-DCMAKE_INSTALL_PREFIX={prefix}", "-DCMAKE_INSTALL_LIBDIR=lib")
        build(source / "out", "install")
    return prefix


def thread_sanitizer() -> None:
    folder = PROVE / "tsan"
    run("cmake", "--preset", "tsan", "--log-level=WARNING",
        f"-DTBB_DIR={instrumented_tbb()}/lib/cmake/TBB")
    build(folder, *(f"strew_{area}_tests" for area in THREADED_AREAS))
    planted = subprocess.run(
        [folder / "bin" / "strew_base_tests", "--gtest_also_run_disabled_tests",
         "--gtest_filter=*PlantedRace"], capture_output=True, text=True)
    if "ThreadSanitizer: data race" not in planted.stderr:
        raise Failure("TSan missed the planted race, so its silence would mean nothing")
    # PlacedCache locks in the layers' order, but reuses each lock for other layers, which TSan's
    # deadlock check takes for a cycle.
    for area in THREADED_AREAS:
        run(folder / "bin" / f"strew_{area}_tests", "--gtest_brief=1",
            TSAN_OPTIONS="halt_on_error=1:detect_deadlocks=0")


def portable() -> None:
    for system in ("windows", "macos"):
        run(sys.executable, "scripts/portable.py", system)


def hosts() -> None:
    """Godot and Blender themselves. Their pictures go to build/prove/hosts."""
    run("cmake", "--preset", "default", "--log-level=WARNING")
    build(ROOT / "build", "strew_cli", "strew_c")
    run(sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "tests/hosts")


PROOFS: dict[str, Callable[[], None]] = {
    **{f"{compiler}-{kind.lower()}": functools.partial(
        golden, f"{compiler}-{kind.lower()}",
        [*options, f"-DCMAKE_BUILD_TYPE={kind}", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"],
        OWN_TARGETS if kind == "Release" else DEBUG_TARGETS)
       for compiler, options in (("gcc", GCC), ("clang", CLANG)) for kind in ("Debug", "Release")},
    "aarch64": aarch64,
    "asan": address_sanitizer,
    "fuzz": lambda: run(sys.executable, "tests/fuzz/run.py"),
    "tsan": thread_sanitizer,
    "portable": portable,
    "packages": systems.packages,
    "windows": systems.windows,
    "debian-12": functools.partial(systems.two_commands, "bookworm"),
    "debian-13": functools.partial(systems.two_commands, "trixie"),
    "newest": systems.newest,
    "hosts": hosts,
}


def outcome_of(name: str) -> str:
    try:
        PROOFS[name]()
    except (Failure, OSError, subprocess.CalledProcessError) as failure:
        print(f"{name}: {failure}", file=sys.stderr)
        return "FAILED"
    return "holds"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run prove", description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", default=list(PROOFS),
                        help=f"any of {', '.join(PROOFS)} (default: all)")
    names = parser.parse_args().names
    for name in set(names) - set(PROOFS):
        parser.error(f"there is no proof named {name}; use one of {', '.join(PROOFS)}")
    results = []
    for name in names:
        start = time.monotonic()
        results.append((name, outcome_of(name), time.monotonic() - start))
    for name, outcome, seconds in results:
        print(f"{name:14} {outcome:7} {seconds:5.0f} s")
    return 0 if all(outcome == "holds" for _, outcome, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
