"""A terrain and an asset with no symmetry, and what every importer must make of them."""
import base64
import csv
import io
import json
import os
import struct
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[3]
STREW = os.environ.get("STREW", ROOT / "build/bin/strew")
ROWS, COLUMNS = np.mgrid[0:65, 0:65]
# A sum of two profiles, so every quad is flat and no diagonal matters.
SAMPLES = (20000 + 3 * COLUMNS**2 + 150 * ROWS).astype(np.uint16)
# The foot, a wing toward +X, a mast and a nose toward +Z.
FLAG = np.array([[0, 0, 0], [0.5, 0, 0], [0, 2, 0], [0, 0, 1]], np.float32)
ODD = "x\"); import os #/\\ <b>é木\n" + "long" * 30
# Each engine's axes, as rows over glTF's, and its units to the metre.
SPACES = {"blender": ([[1, 0, 0], [0, 0, -1], [0, 1, 0]], 1),
          "unreal": ([[1, 0, 0], [0, 0, 1], [0, 1, 0]], 100),
          "unity": ([[-1, 0, 0], [0, 1, 0], [0, 0, 1]], 1)}
# An exclusion that empties the first cell of 128 m, and reaches into two more.
CLEARING = {"circle": [0, 0], "radius": 185}


def strew(*arguments):
    subprocess.run([STREW, *arguments], check=True, stdout=subprocess.DEVNULL)


def pack(folder):
    subprocess.run(["cmake", "-P", ROOT / "bindings/reader/pack.cmake"], cwd=folder, check=True)


def write_flag(path):
    picture = io.BytesIO()
    Image.new("RGB", (2, 2), "white").save(picture, "PNG")
    data = (FLAG.tobytes() + FLAG[:, :2].tobytes()
            + np.array([0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3], np.uint16).tobytes())

    def uri(kind, content):
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0},
                                                "metallicFactor": 0}}],
        "textures": [{"source": 0}], "images": [{"uri": uri("image/png", picture.getvalue())}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
             "min": [0, 0, 0], "max": [0.5, 2, 1]},
            {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 2, "componentType": 5123, "count": 12, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteOffset": at, "byteLength": size}
                        for at, size in ((0, 48), (48, 32), (80, 24))],
        "buffers": [{"byteLength": len(data), "uri": uri("application/octet-stream", data)}]}))


def write_recipe(folder, preset=None, clearing=None, engine=None, layers=None):
    """Without a preset, the terrain is 512 m square and a sample is a centimetre."""
    Image.fromarray(SAMPLES).save(folder / "height.png")
    write_flag(folder / "flag.gltf")
    layers = layers or [
        {"name": "flags", "density": 0.002, "align": 1, "sink": False, "yaw": 30,
         "scale": {"x": [0.8, 0.9], "y": [1.1, 1.2], "z": [0.6, 0.7]},
         "tint": ["#ff0000", "#ff4000"], "attributes": {"radius": "slope"},
         "cull": [200, 300], "collision": True, "shadows": False,
         "assets": [{"mesh": "flag.gltf", "lods": [{"mesh": "builtin:rock", "distance": 100}]}]},
        {"name": ODD, "density": 0.001, "tilt": 90, "sink": False, "scale": [0.5, 2],
         "assets": [{"mesh": "builtin:fern", "name": ODD, "wind": True, "engine": engine or {}}]}]
    recipe = {"terrain": {"heightmap": "height.png",
                          **(preset or {"size": [512, 512], "height_range": [0, 655.35]})},
              "shapes": {"clearing": clearing or {"circle": [-9000, -9000], "radius": 1}},
              "layers": [{"exclude": ["clearing"], "cluster": {"max_radius": 64}, **layer}
                         for layer in layers]}
    (folder / "recipe.json").write_text(json.dumps(recipe))
    return folder / "recipe.json"


def scatter(folder, **keys):
    """Returns a layout, and the rows of the same as CSV."""
    recipe = write_recipe(folder, **keys)
    strew("scatter", recipe, "-o", folder / "forest.strew", "--assets")
    return folder / "forest.strew", table(recipe)


def write_export(folder, change):
    """A flag whose file's JSON has been through `change`."""
    write_flag(folder / "export.gltf")
    document = json.loads((folder / "export.gltf").read_text())
    change(document)
    (folder / "export.gltf").write_text(json.dumps(document))


def set_indices(document, indices):
    start, data = document["buffers"][0]["uri"].split(",")
    data = base64.b64decode(data)[:80] + np.uint16(indices).tobytes()
    document["buffers"][0]["uri"] = f"{start},{base64.b64encode(data).decode()}"


def scatter_export(folder, change):
    write_export(folder, change)
    return scatter(folder, layers=[{"name": "flags", "count": 5, "assets": ["export.gltf"]}])


def with_a_wider_collision_shape(document):
    document["nodes"].append({"name": "UCX_flag", "mesh": 0, "scale": [2, 1, 2]})
    document["scenes"][0]["nodes"].append(1)


def with_only_avif(document):
    document["textures"] = [{"extensions": {"EXT_texture_avif": {"source": 0}}}]
    document["images"] = [{"name": "cloth", "uri": "data:,....ftypavif"}]


def build(folder, **keys):
    recipe = write_recipe(folder, **keys)
    strew("build", recipe, "-o", folder / "world", "--format", "strew", "--cell", "128")
    return folder / "world", table(recipe)


def build_palms(folder):
    """As build, and the capsules of the palm's leaning trunk."""
    world, rows = build(folder, layers=[
        {"name": "palms", "count": 9, "assets": ["builtin:palm"], "collision": "capsule"}])
    (layer,) = json.loads((world / "manifest.json").read_text())["layout"]["layers"]
    pieces = layer["assets"][0]["colliders"]
    assert any(piece["from"][0] != piece["to"][0] for piece in pieces)
    return world, rows, pieces


def build_far_tree(folder):
    """A world of one solid tree at x = z = 8 with made levels, and the distances of those."""
    (folder / "one.csv").write_text("x,z\n8,8\n")
    with mock.patch.dict(os.environ, STREW_CACHE=str(folder / "cache")):
        world, _ = build(folder, layers=[
            {"name": "trees", "from": "one.csv", "assets": ["builtin:broadleaf"],
             "collision": True, "lods": "auto", "impostor_size": 256}])
    (layer,) = json.loads((world / "manifest.json").read_text())["layout"]["layers"]
    distances = [lod["distance"] for lod in layer["assets"][0]["lods"]]
    assert len(distances) > 1
    return world, distances


def scatter_glb(folder, options=("--ids", "--terrain"), **keys):
    recipe = write_recipe(folder, **keys)
    strew("scatter", recipe, "-o", folder / "forest.glb", *options)
    return folder / "forest.glb", table(recipe)


def build_glb(folder, **keys):
    """A world in the default format."""
    recipe = write_recipe(folder, **keys)
    strew("build", recipe, "-o", folder / "world", "--cell", "128")
    return folder / "world", table(recipe)


EVERY_SOURCE = [scatter, build, scatter_glb, build_glb]


def table(recipe):
    strew("scatter", recipe, "-o", recipe.with_suffix(".csv"))
    with recipe.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cell_hashes(world):
    cells = json.loads((world / "manifest.json").read_text())["cells"]
    return {Path(cell["files"][0]["name"]).stem: cell["files"][0]["xxh64"] for cell in cells}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def numbers(rows, names):
    return np.array([[float(row[name]) for name in names.split()] for row in rows])


def matrices(poses):
    """3 x 4 matrices from rows of position, quaternion and scale."""
    axis, w = poses[:, None, 3:6], poses[:, None, 6:7]
    turned = np.eye(3) + 2 * np.cross(axis, np.cross(axis, np.eye(3)) + w * np.eye(3))
    return np.concatenate([turned * poses[:, 7:10, None], poses[:, None, :3]], 1).swapaxes(1, 2)


def poses_of(rows):
    return numbers(rows, "x y z qx qy qz qw sx sy sz")


def points_in(space, points):
    axes, units = SPACES[space]
    return np.asarray(points, float) @ np.transpose(axes) * units


def assert_same_instances(space, found, poses):
    """`found` is an engine's matrices. Returns, for each pose, the index of its match."""
    found = np.asarray(found, float)
    axes, units = SPACES[space]
    wanted = np.array(axes) @ matrices(poses)
    wanted[:, :, :3] = wanted[:, :, :3] @ np.transpose(axes)
    assert len(found) == len(wanted) > 0
    places = [np.round(found[:, :, 3] * 4096 / units), np.round(wanted[:, :, 3] * 4096)]
    match = np.empty(len(found), int)
    match[np.lexsort(places[1].T)] = np.lexsort(places[0].T)
    assert np.abs(found[match, :, 3] / units - wanted[:, :, 3]).max() < 1e-6
    assert np.abs(found[match, :, :3] - wanted[:, :, :3]).max() < 1e-5
    return match


def sample_at(column, row):
    return (np.interp(column, range(65), SAMPLES[0]) + np.interp(row, range(65), SAMPLES[:, 0])
            - float(SAMPLES[0, 0]))


def assert_flags_fit(found, vertices, clearance, nose, left_handed):
    """In an engine's own terms: `vertices` are its imported flag's, and `clearance` gives metres
    over its ground. Every flag's base lies on that, its nose has the level direction `nose`, and
    its wing is on the same side of it as in the model."""
    found, vertices = np.asarray(found, float), np.unique(np.round(vertices, 4), axis=0)
    assert len(vertices) == 4 and len(found) > 400
    ordered = vertices[np.argsort(np.linalg.norm(vertices, axis=1))]
    foot, wing, tip, mast = (found[:, :, :3] @ vertex + found[:, :, 3] for vertex in ordered)
    for corner in foot, wing, tip:
        assert np.nanmedian(np.abs(clearance(corner))) < 0.002
    assert np.abs(clearance(foot)).max() < 0.002
    assert np.nanmin(clearance(mast)) > 2
    ahead = (tip - foot) / np.linalg.norm(tip - foot, axis=1)[:, None]
    assert (ahead @ nose).min() > 0.9
    volumes = np.linalg.det(np.stack([wing - foot, mast - foot, tip - foot], 1))
    assert np.all((volumes < 0) == left_handed)


def assert_valid_gltf(data):
    script = """
        require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(0)))
          .then(({issues}) => { console.log(issues); process.exit(issues.numErrors); })"""
    subprocess.run(["node", "-e", script], input=data, cwd=ROOT, check=True)


def read_glb(data):
    size, = struct.unpack_from("<I", data, 12)
    return json.loads(data[20:20 + size]), data[28 + size:]


def vertices_of(data, mesh=0):
    document, buffer = read_glb(data)
    accessor = document["accessors"][document["meshes"][mesh]["primitives"][0]["attributes"][
        "POSITION"]]
    start = document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
    return np.frombuffer(buffer, np.float32, 3 * accessor["count"], start).reshape(-1, 3)


def _edit_manifest(**keys):
    def edit(world):
        path = world / "manifest.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **keys}))
    return edit


# Changes to a layout's bytes and to a world's folder, by what every importer must say of them.
BAD_LAYOUTS = {
    "not a .strew layout": lambda data: b"version https://git-lfs.github.com/spec/v1\n",
    "ends inside its header": lambda data: data[:30],
    "bytes and should have": lambda data: data[:-100],
    "line ends have been converted": lambda data: data.replace(b"\r\n", b"\n"),
    "version 2 layout.*update the importer": lambda data: data[:8] + b"\2" + data[9:],
    "checksum does not match": lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
}
BAD_WORLDS = {
    "a later Strew wrote": _edit_manifest(strew_world=2),
    "unfinished": _edit_manifest(unfinished=[]),
    "strew merge": _edit_manifest(shard={}),
    "--format strew": _edit_manifest(format="csv"),
    "no build names a cell": _edit_manifest(cells=[{"files": [{"name": "../cell_0_0.strew"}]}]),
    "malformed": lambda world: (world / "manifest.json").write_text('{"strew_world": 1, "ce'),
    "cannot be read": lambda world: (world / "manifest.json").unlink(),
}
