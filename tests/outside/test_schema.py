"""An outside validator holds the JSON Schema to the same verdicts as Strew's own parser."""

import json
import pathlib
import re
import subprocess

import jsonschema
import pytest

STREW = pathlib.Path(__file__).resolve().parents[2] / "build/bin/strew"

GOOD = [
    {"assets": "builtin:rock", "seed": 3, "slope": 5, "scale": 2, "spacing": 0},
    {"assets": [{"mesh": "builtin:rock", "tilt": 6}, "builtin:fern"], "seed": "oak"},
    {"height": {"range": [1, 2], "falloff": 1}, "scale": {"y": [1, 2]}, "avoid": {"a": 0}},
    {"placement": "grid", "grid_size": 2, "cluster": {"max_instances": 9}, "cull": [1, 2]},
]
BAD = [
    {"densty": 1},
    {"spacing": 0.001},
    {"slope": [0, 91]},
    {"yaw": [1, 2, 3]},
    {"scale": {"w": 1}},
    {"placement": "random"},
    {"assets": [{"weight": 1}]},
    {"cluster": {"max_instances": 1.5}},
    {"avoid": {"a": -1}},
]


def strew(folder, *words):
    return subprocess.run([STREW, *words], cwd=folder, capture_output=True, text=True)


@pytest.fixture(name="validator")
def fixture_validator(tmp_path):
    (tmp_path / "flat.r16").write_bytes(bytes(2 * 9 * 9))
    schema = json.loads(strew(tmp_path, "schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("keys", GOOD + BAD, ids=json.dumps)
def test_the_schema_and_the_parser_agree(validator, tmp_path, keys):
    recipe = {
        "terrain": {"heightmap": "flat.r16", "height_range": [0, 1], "size": 8},
        "layers": [{"name": "a", "density": 1, **keys}],
    }
    (tmp_path / "r.json").write_text(json.dumps(recipe))
    assert validator.is_valid(recipe) == (keys in GOOD)
    assert strew(tmp_path, "inspect", "r.json").returncode == (0 if keys in GOOD else 2)


def test_a_starting_recipe_fits_the_schema(validator, tmp_path):
    assert strew(tmp_path, "init", "flat.r16").returncode == 0
    validator.validate(json.loads(re.sub("//.*", "", (tmp_path / "recipe.json").read_text())))


def test_the_schema_of_commands_judges_options_as_the_library_does():
    printed = subprocess.run([STREW, "schema", "--commands"], capture_output=True, check=True)
    schema = json.loads(printed.stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    for command in schema["definitions"].values():
        for option in command["properties"].values():
            if "default" in option:
                jsonschema.validate(option["default"], option)
    explain = jsonschema.Draft7Validator(schema["definitions"]["explain"])
    good = {"recipe": "r.json", "at": [1, 2], "layer": ["a", "b"], "size": 5, "space": "unity"}
    assert explain.is_valid(good) and explain.is_valid(good | {"layer": "a", "size": [5, 6]})
    for bad in ({"at": [1]}, {"nearest": 1001}, {"nearest": 0.5}, {"space": "maya"}, {"near": 1}):
        assert not explain.is_valid(good | bad), bad
