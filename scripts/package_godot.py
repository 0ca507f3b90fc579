"""Puts the Godot add-on together, and the demo project that has it."""
import functools
import shutil
from pathlib import Path
from typing import Mapping

import debian
from common import ROOT, VERSION, run

SOURCE = ROOT / "bindings/godot"
INTERFACE = ROOT / "build/godot"
SHADER_INCLUDES = ("strew_wind", "strew_bend", "strew_impostor")
# Each system's compiler, what it makes, and the name by which that asks for Strew's library.
NATIVE = {
    "linux": (("gcc", "-fPIC", "-fvisibility=hidden", "-Wl,-rpath,$ORIGIN,-z,nodelete,-z,defs"),
              "libstrew_godot.so", "libstrew.so.1"),
    "windows": (("x86_64-w64-mingw32-gcc", "-static-libgcc", "-Wl,--no-insert-timestamp"),
                "strew_godot.dll", "strew.dll"),
}


@functools.cache
def interface() -> Path:
    """The folder of gdextension_interface.h, which the engine itself writes."""
    INTERFACE.mkdir(parents=True, exist_ok=True)
    debian.kept("sid", "godot").run("godot", "--headless", "--quiet",
                                    "--dump-gdextension-interface", cwd=INTERFACE)
    return INTERFACE


def assemble(project: Path, libraries: Mapping[str, Path]) -> Path:
    """Makes addons/strew in a project, with each system's build of Strew's C library."""
    addon = project / "addons/strew"
    shutil.copytree(SOURCE, addon, ignore=shutil.ignore_patterns("demo", "*.c", "*.h"),
                    dirs_exist_ok=True)
    settings = addon / "plugin.cfg"
    settings.write_text(settings.read_text().replace("@VERSION@", VERSION))
    shutil.copy(ROOT / "LICENSE", addon)
    for name in SHADER_INCLUDES:
        shutil.copy(ROOT / f"bindings/shaders/{name}.glsl", addon / f"{name}.gdshaderinc")
    for system, library in libraries.items():
        compiler, extension, needed = NATIVE[system]
        folder = addon / "native" / system
        folder.mkdir(exist_ok=True)
        shutil.copy(library, folder / needed)
        run(*compiler, "-std=c11", "-O2", "-s", "-shared", "-ffp-contract=off", "-Wall", "-Wextra",
            "-Wshadow", "-Werror", "-I", ROOT / "include", "-isystem", interface(),
            *sorted((SOURCE / "native").glob("*.c")), folder / needed, "-o", folder / extension)
    return addon


def demo(project: Path, strew: Path) -> None:
    """Adds the walk through the meadow to a folder that has the add-on."""
    shutil.copytree(SOURCE / "demo", project, dirs_exist_ok=True)
    example = project.with_name(project.name + "-example")
    run(strew, "demo", example, "--example", "meadow")
    (project / "meadow").mkdir(exist_ok=True)
    for name in ("meadow.json", "height.png", "colour.png"):
        shutil.copy(example / name, project / "meadow")
    shutil.rmtree(example)


def package(trees: Mapping[str, Path], libraries: Mapping[str, str], out: Path) -> list[Path]:
    """`trees` has each system's unpacked package, and `libraries` where its C library is there.

    The demo is an archive of its own, so that unpacking the add-on replaces no project.godot.
    """
    project = ROOT / "build/godot/meadow"
    shutil.rmtree(project, ignore_errors=True)
    addon = assemble(project, {system: tree / libraries[system] for system, tree in trees.items()})
    for system, tree in trees.items():
        licences = addon / "native" / system / "licences"
        shutil.copytree(tree / "licences", licences)
        (licences / ".gdignore").touch()
    name = out / f"strew-{VERSION}-godot"
    made = [shutil.make_archive(str(name), "zip", project, "addons")]
    demo(project, trees["linux"] / "bin/strew")
    made.append(shutil.make_archive(f"{name}-demo", "zip", project.parent, project.name))
    return [Path(file) for file in made]
