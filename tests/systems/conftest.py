"""These tests take the packages in build/packages. `./run prove packages windows` runs them."""

import json
import os
import pathlib
import shutil
import subprocess
import sys

import numpy
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))
from common import VERSION  # noqa: E402

# Built with this system's own libraries. The packages must give its bytes.
OWN = os.environ.get("STREW_TEST_CLI", ROOT / "build/bin/strew")
COMPRESSIONS = ("NONE", "LZW", "DEFLATE", "ZSTD", "LZMA", "LERC", "LERC_ZSTD")


def run(*words, cwd=None, status=0):
    done = subprocess.run([*map(str, words)], cwd=cwd, capture_output=True, encoding="utf-8",
                          stdin=subprocess.DEVNULL, timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def package_file(ending):
    return ROOT / f"build/packages/strew-{VERSION}-{ending}"


def unpacked(ending, folder):
    shutil.unpack_archive(package_file(ending), folder)
    [tree] = folder.iterdir()
    return tree


@pytest.fixture(scope="session")
def linux(tmp_path_factory):
    return unpacked("linux-x86_64.tar.gz", tmp_path_factory.mktemp("linux"))


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    return unpacked("windows-x86_64.zip", tmp_path_factory.mktemp("windows"))


def write_inputs(folder):
    """Returns recipes that between them need every library that a package carries."""
    def convert(source, target, *options):
        run("gdal_translate", "-q", *options, source, target, cwd=folder)

    z, x = numpy.mgrid[:129, :129]
    heights = 32000 * (1 + numpy.sin(x / 13) * numpy.cos(z / 21))
    (folder / "hills.pgm").write_bytes(b"P5\n129 129\n65535\n" + heights.astype(">u2").tobytes())
    convert("hills.pgm", "höhe.png")
    for name in COMPRESSIONS:
        convert("höhe.png", f"{name}.tif", "-ot", "Float32", "-scale", 0, 65535, 400, 430,
                "-a_srs", "EPSG:2056", "-a_ullr", 2600000, 1200258, 2600258, 1200000,
                "-co", f"COMPRESS={name}")
    grey = ("-ot", "Byte", "-scale", "-b", 1, "-b", 1, "-b", 1)
    convert("höhe.png", "mask.jpg", *grey)
    for name in ("JPEG", "WEBP"):
        convert("höhe.png", f"{name}.tif", *grey, "-co", f"COMPRESS={name}")
    (folder / "road.geojson").write_text(json.dumps(
        {"type": "LineString", "coordinates": [[7.4386, 46.9511], [7.4420, 46.9533]]}))

    trees = {"name": "trees", "assets": ["builtin:pine", "builtin:broadleaf"], "spacing": 4,
             "slope": [0, 30], "align": 0.3}
    png = {"heightmap": "höhe.png", "size": 256, "height_range": [0, 30]}
    recipes = {"png": {"terrain": png, "layers": [trees]}}
    for name in COMPRESSIONS:
        recipes[f"geotiff-{name}"] = {
            "terrain": f"{name}.tif", "shapes": {"road": {"geojson": "road.geojson", "width": 9}},
            "layers": [{**trees, "exclude": ["road"]}]}
    for image in ("mask.jpg", "JPEG.tif", "WEBP.tif", "mask.exr"):
        recipes[image] = {"terrain": png, "masks": {"wood": {"image": image, "channel": "r"}},
                          "layers": [{**trees, "mask": "wood"}]}
    models = {"meshopt": "packed.glb"}
    data = pathlib.Path(os.environ.get("STREW_TEST_DATA", ROOT.parent / "shared/data"))
    for model in data.glob("gltf-edge/draco/*.gltf"):
        shutil.copytree(model.parent, folder / "draco", dirs_exist_ok=True)
        models["draco"] = f"draco/{model.name}"
    for kind, mesh in models.items():
        asset = {"mesh": mesh, "unit_scale": 1}
        recipes[kind] = {"terrain": png, "layers": [{**trees, "assets": [asset]}]}
    for name, recipe in recipes.items():
        (folder / f"{name}.json").write_text(json.dumps(recipe))
    run(OWN, "bake", "mask", "png.json", "--field", "noise(40)", "-o", "mask.exr", cwd=folder)
    (folder / "spike.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0 3 0\n"
                                      "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n")
    run("gltfpack", "-cc", "-i", "spike.obj", "-o", "packed.glb", cwd=folder)
    return list(recipes)


class Job:
    """The main job on each kind of input, and the CSV that this system's own build gives."""

    def __init__(self, folder):
        self.folder = folder
        self.names = write_inputs(folder)
        self.expected = self.scattered(OWN)
        assert all(rows.count(b"\n") > 100 for rows in self.expected.values())

    def take_results(self):
        results = {}
        for name in self.names:
            results[name] = (self.folder / f"{name}.csv").read_bytes()
            (self.folder / f"{name}.csv").unlink()
        return results

    def scattered(self, *strew):
        for name in self.names:
            run(*strew, "scatter", f"{name}.json", "-o", f"{name}.csv", cwd=self.folder)
        return self.take_results()

    def differences(self, results):
        return [name for name in self.names if results[name] != self.expected[name]]


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    return Job(tmp_path_factory.mktemp("job"))
