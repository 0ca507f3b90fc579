"""Makes packages in build/packages.

Those for a system need nothing else installed. Each is built in build/bundle/SYSTEM, against the
static libraries that cmake/bundle makes there first.
"""
import argparse
import functools
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

import debian
import package_blender
import package_godot
from common import JOBS, ROOT, VERSION, Failure, build, run

OUT = ROOT / "build" / "packages"
BUNDLE = ROOT / "build" / "bundle"
SYSTEMS = ("linux", "windows")
# From conda-forge, for the sake of its old glibc.
LINUX_TOOLS = ("gxx_linux-64=12.4.0", "sysroot_linux-64=2.17")
WHEEL_PLATFORMS = {"linux": "manylinux_2_17_x86_64", "windows": "win_amd64"}
# Where a staged tree has its C library.
C_LIBRARIES = {"linux": "lib/libstrew.so.1", "windows": "bin/strew.dll"}


def toolchain(system: str) -> Path:
    tools = BUNDLE / "linux-gcc"
    if system == "linux" and not (tools / "bin/x86_64-conda-linux-gnu-g++").exists():
        if not shutil.which("micromamba"):
            raise Failure("the Linux package takes its compiler from conda-forge; install "
                          "micromamba, or make the .deb with ./run package")
        run("micromamba", "create", "-y", "-q", "-p", tools, "--override-channels",
            "-c", "conda-forge", *LINUX_TOOLS)
        # Or else each program would look for its libraries in this checkout.
        for specs in tools.glob("lib/gcc/*/*/specs"):
            specs.write_text(re.sub(r"%\{!static:-rpath [^}]*\}", "", specs.read_text()))
    return ROOT / "cmake/bundle" / f"{system}.cmake"


def libraries(system: str) -> Path:
    prefix, work = BUNDLE / system / "libraries", BUNDLE / system / "work"
    run("cmake", "-S", "cmake/bundle", "-B", work, "-G", "Ninja", "--log-level=WARNING",
        f"-DTOOLCHAIN={toolchain(system)}", f"-DCMAKE_INSTALL_PREFIX={prefix}",
        f"-DARCHIVE={debian.mirror()}")
    run("cmake", "--build", work, CMAKE_BUILD_PARALLEL_LEVEL=JOBS)
    return prefix


@functools.cache
def configured(system: str) -> Path:
    """Strew's build folder. Its tests are the golden ones and those of the C API."""
    prefix, folder = libraries(system), BUNDLE / system / "strew"
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "--log-level=WARNING",
        f"-DCMAKE_TOOLCHAIN_FILE={toolchain(system)}", f"-DCMAKE_FIND_ROOT_PATH={prefix}",
        f"-DSTREW_BUNDLE={prefix}", "-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_BUILD_TYPE=Release")
    return folder


@functools.cache
def staged(system: str) -> Path:
    """The system's package, unpacked. The licences of all that it carries are in licences/."""
    build(configured(system), "strew_installables")
    tree = BUNDLE / system / f"strew-{VERSION}-{system}-x86_64"
    shutil.rmtree(tree, ignore_errors=True)
    run("cmake", "--install", configured(system), "--strip", "--prefix", tree)
    return tree


def archive(system: str) -> Path:
    tree = staged(system)
    kind = "zip" if system == "windows" else "gztar"
    return Path(shutil.make_archive(str(OUT / tree.name), kind, tree.parent, tree.name,
                                    owner="root", group="root"))


def wheel(system: str) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-build-isolation", "--no-index",
        "--no-deps", "--wheel-dir", OUT, ROOT, STREW_WHEEL_BUILD=str(configured(system)),
        STREW_WHEEL_PLATFORM=WHEEL_PLATFORMS[system], CMAKE_ARGS="")
    return OUT / f"strew-{VERSION}-py3-none-{WHEEL_PLATFORMS[system]}.whl"


def self_contained(system: str) -> list[Path]:
    return [archive(system), wheel(system)]


def deb() -> list[Path]:
    """Also a tarball. Both use this system's shared libraries."""
    run("cmake", "--preset", "default", "--log-level=WARNING")
    build(ROOT / "build", "strew_installables")
    run("cpack", "--config", "build/CPackConfig.cmake", "-B", OUT)
    return [*OUT.glob(f"strew_{VERSION}_*.deb"), *OUT.glob(f"strew-{VERSION}-*-system.tar.gz")]


def blender() -> list[Path]:
    return [package_blender.extension({staged(system) / C_LIBRARIES[system]:
                                       staged(system) / "licences" for system in SYSTEMS}, OUT)]


def godot() -> list[Path]:
    return package_godot.package({system: staged(system) for system in SYSTEMS}, C_LIBRARIES, OUT)


# Each returns the files that it made.
PACKAGES: dict[str, Callable[[], list[Path]]] = {
    "blender": blender,
    "deb": deb,
    "godot": godot,
    "linux": functools.partial(self_contained, "linux"),
    "windows": functools.partial(self_contained, "windows"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run package", description=__doc__)
    parser.add_argument("name", nargs="?", choices=PACKAGES, default="deb")
    name = parser.parse_args().name
    OUT.mkdir(parents=True, exist_ok=True)
    try:
        files = PACKAGES[name]()
    except (Failure, OSError, subprocess.CalledProcessError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file.relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
