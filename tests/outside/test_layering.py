"""Includes point one way: up the table of folders in docs/architecture.md."""

import graphlib
import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[2]
TABLE = (ROOT / "docs/architecture.md").read_text().split("| Folder of `src/`")[1].split("\n\n")[0]
FOLDERS = re.findall(r"^\| `([\w/]+)` \|", TABLE, re.M)


def includes(folder):
    """Pairs of a file, relative to `folder`, and a header that it names."""
    for file in sorted((ROOT / folder).rglob("*.[ch]*")):
        for header in re.findall(r'^#include ["<](.*)[">]', file.read_text(), re.M):
            yield file.relative_to(ROOT / folder), pathlib.Path(header)


def folder_of(header):
    """A public header counts as the first folder of its library."""
    if header.parts[0] != "strew":
        return str(header.parent) if str(header.parent) in FOLDERS else header.parts[0]
    name = pathlib.Path(header.parts[1]).stem
    return {"io": "io", "bake": "bake", "commands": "commands", "strew": "c"}.get(name, "base")


def test_the_table_lists_every_folder():
    top = sorted(folder for folder in FOLDERS if "/" not in folder)
    assert top == sorted(path.name for path in (ROOT / "src").iterdir())


def test_a_folder_includes_only_those_above_it():
    assert [
        f"{file} includes {header}"
        for file, header in includes("src")
        if folder_of(header) in FOLDERS[FOLDERS.index(folder_of(file)) + 1:]
    ] == []


def test_the_families_of_formats_form_no_circle():
    graph = graphlib.TopologicalSorter()
    for file, header in includes("src/io"):
        if header.parts[0] == "io" and header.parts[1] != file.parts[0]:
            graph.add(file.parts[0], header.parts[1])
    assert "gltf" in graph.static_order()


def test_public_headers_need_only_each_other_and_the_standard_library():
    for file, header in includes("include"):
        standard = len(header.parts) == 1 and re.fullmatch(r"\w+|std\w+\.h", header.name)
        assert standard or header.parts[0] == "strew", f"{file} includes {header}"
        if header.parts[0] == "strew":
            assert FOLDERS.index(folder_of(header)) <= FOLDERS.index(folder_of(file)), file


def test_the_umbrella_header_has_every_other_but_those_that_only_forward():
    listed = {header for file, header in includes("include") if file.name == "strew.hpp"}
    headers = {path.relative_to(ROOT / "include") for path in (ROOT / "include").rglob("*.hpp")
               if path.read_text().count("\n") > 1}
    assert listed == headers - {pathlib.Path("strew/strew.hpp")}
    assert len(listed) <= 14, "the API is meant to be read in one sitting"


def test_the_command_line_includes_nothing_private():
    named = {str(header) for _, header in includes("cli")}
    assert "strew/commands.hpp" in named
    assert [name for name in named if ".." in name or (ROOT / "src" / name).exists()] == []
