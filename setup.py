"""Builds the library and the program with CMake, and puts them in the Python package.

CMAKE_ARGS adds to CMake's options. For a self-contained wheel, scripts/package.py names a build
folder in STREW_WHEEL_BUILD, and the wheel's platform tag in STREW_WHEEL_PLATFORM.
"""
# mypy: allow-subclassing-any
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from setuptools import Distribution, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]

ROOT = Path(__file__).resolve().parent
PLATFORM = os.environ.get("STREW_WHEEL_PLATFORM")


def version() -> str:
    text = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    return str(re.findall(r"project\(Strew\s+VERSION ([\d.]+)", text)[0])


def cmake(*arguments: Any) -> None:
    subprocess.run(["cmake", *map(str, arguments)], check=True)


class BuildNative(build_ext):
    def run(self) -> None:
        build = Path(os.environ.get("STREW_WHEEL_BUILD", ROOT / "build"))
        options = shlex.split(os.environ.get("CMAKE_ARGS", ""), posix=os.name != "nt")
        # A developer's build is used as it is, but never started without its tests.
        if not (build / "CMakeCache.txt").exists():
            build = ROOT / "build-wheel"
            options = ["-DSTREW_BUILD_TESTS=OFF", "-DSTREW_INSTALL=OFF", *options]
            if os.name != "nt" and shutil.which("ninja"):
                os.environ.setdefault("CMAKE_GENERATOR", "Ninja")
        cmake("-S", ROOT, "-B", build, *options)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1
        cmake("--build", build, "--config", "Release", "--parallel", jobs,
              "--target", "strew_c", "strew_cli")
        home = ROOT / "bindings" / "python" if self.inplace else Path(self.build_lib).resolve()
        shutil.rmtree(home / "strew" / "native", ignore_errors=True)  # It may be another system's.
        cmake("--install", build, "--config", "Release", "--component", "wheel", "--strip",
              "--prefix", home / "strew")


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True

    def get_command_class(self, command: str) -> Any:
        found: Any = super().get_command_class(command)
        if command != "bdist_wheel":
            return found

        # Through ctypes one wheel serves every Python. Which package has this command depends on
        # the version of setuptools.
        class AnyPythonWheel(found):
            def get_tag(self) -> tuple[str, str, str]:
                return "py3", "none", PLATFORM or super().get_tag()[2]

            command_name = command

        return AnyPythonWheel


setup(version=version(), distclass=NativeDistribution, cmdclass={"build_ext": BuildNative},
      options={"build": {"build_base": "build/python"}})
