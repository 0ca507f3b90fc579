"""Models that the real gltfpack has compressed, against the same models uncompressed."""
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

STREW = Path(__file__).resolve().parents[2] / "build/bin/strew"
TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def scattered(folder, mesh, *flags):
    (folder / "flat.pgm").write_text("P2 2 2 1 0 0 0 0\n")
    (folder / "r.json").write_text(json.dumps({
        "terrain": {"heightmap": "flat.pgm", "size": [9, 9], "height_range": [0, 1]},
        "layers": [{"name": "a", "assets": [mesh], "count": 1, "yaw": 0, "sink": False}]}))
    run(folder, STREW, "scatter", "r.json", "-o", "out.gltf", *flags)
    return json.loads((folder / "out.gltf").read_text()), (folder / "out.bin").read_bytes()


def corners_of(document, data):
    """A row of position and normal for each corner of each triangle."""
    def values(index):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        array = np.ndarray((accessor["count"], width), kind, data,
                           view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
                           (view.get("byteStride", width * kind.itemsize), kind.itemsize))
        return array / np.iinfo(kind).max if accessor.get("normalized") else array

    assert "meshopt" not in json.dumps(document)
    triangles = []
    for primitive in (one for mesh in document["meshes"] for one in mesh["primitives"]):
        vertices = np.hstack([values(primitive["attributes"][name])
                              for name in ("POSITION", "NORMAL")])
        for corners in vertices[values(primitive["indices"]).reshape(-1, 3)].tolist():
            first = corners.index(min(corners))  # The index codec may turn a triangle.
            triangles.append(corners[first:] + corners[:first])
    return np.array(triangles).reshape(-1, 6)


# -cc adds the octahedral filter for normals.
@pytest.mark.parametrize("flags", [["-c"], ["-cc"], ["-c", "-noq"], ["-cf"]], ids=" ".join)
@pytest.mark.parametrize("extension", ["glb", "gltf"])
def test_a_packed_model_has_the_triangles_of_a_plain_one(tmp_path, flags, extension):
    scattered(tmp_path, "builtin:rock", "--nodes")
    run(tmp_path, "gltfpack", "-i", "out.gltf", "-o", "plain.glb", *flags[1:])
    run(tmp_path, "gltfpack", "-i", "out.gltf", "-o", f"packed.{extension}", *flags)
    assert b"EXT_meshopt_compression" in (tmp_path / f"packed.{extension}").read_bytes()
    plain = corners_of(*scattered(tmp_path, "plain.glb"))
    packed = corners_of(*scattered(tmp_path, f"packed.{extension}"))
    assert len(plain) > 100
    np.testing.assert_array_equal(packed[:, :3], plain[:, :3])
    np.testing.assert_allclose(packed[:, 3:], plain[:, 3:], atol=0.03 if flags == ["-cc"] else 0)
