"""Runs the manual's commands and recipes, and follows its links."""

import json
import os
import pathlib
import re
import shutil
import signal
import subprocess

import pytest
from manual_project import RECIPE, write_project

ROOT = pathlib.Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{ROOT / 'build/bin'}:/usr/bin:{os.environ['PATH']}",
    "PYTHONPATH": str(ROOT / "bindings/python"),
}

# Commands that build or install Strew have tests of their own.
RUNS_STREW = re.compile(r"(strew|cp|mkdir|sed|python3 -m strew\S*) ")
NEEDS_ANOTHER_MACHINE = "--scheduler"
# What a page takes to be there already.
BEFORE = {
    "README.md": "rm recipe.json",
    "cli.md": "rm recipe.json",
    "checking.md": "strew scatter forest.json -o forest.glb; strew build forest.json -o world",
    "viewer.md": "strew scatter valley.json -o valley.strew",
    "worlds.md": "strew build valley.json -o yesterday",
}
# These ask the reader to save their first whole recipe.
OWN_RECIPE = {"tutorial.md": "forest.json", "shapes.md": "wood.json"}
# Their JSON is not a recipe's.
OTHER_JSON = {"formats.md", "gltf.md", "worlds.md"}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [text for language, text in found if language in languages]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if RUNS_STREW.match(line) and NEEDS_ANOTHER_MACHINE not in line]


def run(folder, line):
    """Runs a line of shell. One that goes on until Ctrl-C gets that once it has printed."""
    endless = "--watch" in line or line.startswith("strew view") and "--no-serve" not in line
    with subprocess.Popen(
        ["bash", "-eo", "pipefail", "-c", "exec " + line if endless else line],
        cwd=folder, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    ) as process:
        if endless and process.stdout.readline():
            process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=300)[1]
    wanted = [0, 130] if endless else [1] if "exits with 1" in line else [0]
    assert process.returncode in wanted, f"{line}\n{errors}"


def parse(text):
    bare = re.sub(r'("(?:[^"\\]|\\.)*")|//.*', lambda match: match[1] or "", text)
    return json.loads(re.sub(r",(\s*[]}])", r"\1", bare))


def recipes_in(block):
    """Each whole recipe that a block is, or is a part of."""
    if block.startswith('"terrain"'):
        return [{**RECIPE, **parse(f"{{{line}\n}}")} for line in block.splitlines()]
    if block.startswith('"unreal"'):
        presets = [parse(f"{{{line}}}") for line in block.splitlines()]
        return [{**RECIPE, "terrain": {"heightmap": "hills.r16", **preset}} for preset in presets]
    parts = parse(f"[{{{block}}}]" if block.startswith('"') else f"[{block}]")
    if "version" in parts[0] and "frames" in parts[0]:
        return []
    if "mesh" in parts[0]:
        parts = [{"assets": parts}]
    if "assets" in parts[0] and "name" not in parts[0]:
        parts = [{"name": "plants", "density": 0.01, **parts[0]}]
    if "name" in parts[0]:
        names = [part["name"] for part in parts]
        parts = [{"layers": [one for one in RECIPE["layers"] if one["name"] not in names] + parts}]
    return [parts[0] if "terrain" in parts[0] else {**RECIPE, **parts[0]}]


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(name="project")
def fixture_project(tmp_path):
    write_project(tmp_path)
    for folder in ("examples", "bindings"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "examples/clearing/hills.pgm", tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=page_name)
def test_commands_run_in_order(page, project):
    if page.name in OWN_RECIPE:
        whole = next(block for block in blocks(page, "jsonc") if '"terrain"' in block)
        (project / OWN_RECIPE[page.name]).write_text(whole)
    run(project, BEFORE.get(page.name, ":"))
    for line in commands(page):
        run(project, f"for TASK in {{0..15}}; do {line}\ndone" if "$TASK" in line else line)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "json", "jsonc") and page.name not in OTHER_JSON],
    ids=page_name,
)
def test_recipes_scatter(page, project):
    recipes = [recipe for block in blocks(page, "json", "jsonc") for recipe in recipes_in(block)]
    assert recipes
    for recipe in recipes:
        (project / "example.json").write_text(json.dumps(recipe))
        run(project, "strew scatter example.json -o example.strew --region=-2000,-2000,128,128")


def test_the_pages_with_special_needs_exist():
    assert {*BEFORE, *OWN_RECIPE, *OTHER_JSON} <= {page.name for page in PAGES}


def test_the_edit_log_example_is_replayed(project):
    run(project, "strew scatter forest.json -o before.strew")
    (project / "forest.edits.jsonl").write_text(blocks(ROOT / "docs/formats.md", "json")[0])
    run(project, "strew scatter forest.json -o after.strew")
    run(project, "strew diff before.strew after.strew # exits with 1")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
