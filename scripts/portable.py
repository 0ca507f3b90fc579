"""Compiles the sources, for errors alone, as Windows and macOS would see them.

MinGW stands in for Windows, and Clang with libc++ for macOS. Other libraries' headers are this
machine's.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ("-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror",
         "-Iinclude", "-Isrc", "-Icli", "-DSTREW_BUILDING_C",
         "-DHWY_COMPILE_ONLY_STATIC", "-idirafter/usr/include/geotiff")
BATCH = 24
# What follows the name of a file that a diagnostic starts from.
BLAME = r":[\d:]+( +(fatal )?error| +required| note: in inst|,?$)"
# Parsed once for all files.
COMMON_HEADERS = ("algorithm", "array", "atomic", "chrono", "cmath", "filesystem", "functional",
                  "map", "memory", "mutex", "numeric", "optional", "set", "span", "string",
                  "unordered_map", "variant", "vector", "fmt/format.h")
# Windows reads a narrow string as text in its own code page, so no path may be made from one.
# C strings are left alone, since ASCII constants are safe.
NO_NARROW_PATHS = """
#ifdef _WIN32
#define STREW_FORBID(Text) \\
  template <> std::filesystem::path::path(const Text&, format) = delete; \\
  template <> std::filesystem::path& std::filesystem::path::operator=(const Text&) = delete; \\
  template <> std::filesystem::path& std::filesystem::path::operator/=(const Text&) = delete; \\
  template <> std::filesystem::path& std::filesystem::path::operator+=(const Text&) = delete; \\
  template <> std::filesystem::path& std::filesystem::path::append(const Text&) = delete; \\
  template <> std::filesystem::path& std::filesystem::path::concat(const Text&) = delete;
STREW_FORBID(std::string) STREW_FORBID(std::string_view)
#endif
"""


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compiler_for(system: str) -> list[str]:
    folders = output_of("pkg-config", "--cflags-only-I", "eigen3", "OpenEXR", "stb").split()
    flags = [*FLAGS, *(folder.replace("-I", "-isystem", 1) for folder in folders)]
    if system == "macos":
        return ["clang++-16", "-stdlib=libc++", "-fpch-instantiate-templates", "-ferror-limit=0",
                *flags]
    machine = output_of("g++", "-print-multiarch").strip()
    # OpenEXR is configured for Linux, and marks its classes as for GCC on Linux.
    return ["x86_64-w64-mingw32-g++-posix", *flags, "-DNOMINMAX", "-Wno-attributes",
            "-idirafter/usr/include", f"-idirafter/usr/include/{machine}"]


def compiles(system: str, sources: list[Path], jobs: int) -> bool:
    compiler = compiler_for(system)
    with tempfile.TemporaryDirectory() as folder:
        common = Path(folder) / "common.hpp"
        common.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS)
                          + NO_NARROW_PATHS)
        subprocess.run([*compiler, "-x", "c++-header", common, "-o", f"{common}.gch"], cwd=ROOT,
                       check=True)

        def errors_in(source: Path) -> str:
            command = [*compiler, "-fsyntax-only", "-include", str(common), str(source)]
            done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
            return "" if done.returncode == 0 else done.stderr or f"{source}: the compiler failed"

        def count_faulty(start: int) -> int:
            """A batch is far quicker, but private names may clash, so suspects go again alone."""
            batch = sources[start:start + BATCH]
            joined = Path(folder) / f"batch{start}.cpp"
            joined.write_text("".join(f'#include "{source}"\n' for source in batch))
            errors = errors_in(joined)
            if not errors:
                return 0
            named = [source for source in batch
                     if re.search(re.escape(str(source)) + BLAME, errors, re.MULTILINE)]
            stopped = "fatal error" in errors or not named
            faults = [text for text in map(errors_in, batch if stopped else named) if text]
            print(*faults, sep="", end="", file=sys.stderr, flush=True)
            return len(faults)

        with ThreadPoolExecutor(jobs) as pool:
            faulty = sum(pool.map(count_faulty, range(0, len(sources), BATCH)))
    print(f"{system}: {len(sources) - faulty} of {len(sources)} sources compile", flush=True)
    return faulty == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=("windows", "macos"))
    parser.add_argument("files", nargs="*", type=Path, help="default: all of src/ and cli/")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_intermixed_args()
    sources = [file.resolve() for file in arguments.files] or sorted(
        [*ROOT.glob("src/**/*.cpp"), *ROOT.glob("cli/**/*.cpp")])
    return 0 if compiles(arguments.system, sources, arguments.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
