"""OpenUSD stages as pxr and usdchecker read them.

../hosts/test_godot_scenes.py runs the tests that take a `form` again, in Godot.
"""
import base64
import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STREW = os.environ.get("STREW", ROOT / "build/bin/strew")
CHECKER = shutil.which("usdchecker") or shutil.which(ROOT / "build/usd/bin/usdchecker")
needs_usd = pytest.mark.skipif(
    not CHECKER, reason="no usdchecker: put OpenUSD on the PATH, or micromamba for ./run to get it")

# A Terrain3D import. Its sample at (column, row) stands at x = (256 + column) * 2 and
# z = (row - 512) * 2, at a height of sample / 65535 * 100 + 7.
TERRAIN = {"heightmap": "ground.r16", "terrain3d": {
    "vertex_spacing": 2, "import_position": [512, -1024], "r16_range": [0, 100],
    "height_offset": 7}}
# A tetrahedron with three different arms, so that no mirror or turn gives the same.
CORNERS = np.float32([[0, 0, 0], [1, 0, 0], [0, 3, 0], [0, 0, 2]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
UV = np.float32([[0.25, 1], [1, 1], [0.25, 0], [0, 0.5]])
NORMALS = CORNERS - CORNERS.mean(axis=0)
NORMALS /= np.linalg.norm(NORMALS, axis=1, keepdims=True)


def height_at(x, z):
    return (300 * (x / 2 - 256) + 40 * (z / 2 + 512)) / 65535 * 100 + 7


def write_model(path, material, attributes, corners=CORNERS, faces=FACES):
    arrays = {"POSITION": corners, **attributes, "indices": np.uint32(faces).reshape(-1, 1)}
    model = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
             "nodes": [{"mesh": 0}], "buffers": [], "bufferViews": [], "accessors": [],
             "materials": [material],
             "images": [{"uri": "leaf.png"}, {"uri": "bumps.jpg"}],
             "samplers": [{"wrapS": 33071, "wrapT": 33071}],
             "textures": [{"source": 0, "sampler": 0}, {"source": 1}]}
    for index, (name, array) in enumerate(arrays.items()):
        uri = "data:application/octet-stream;base64," + base64.b64encode(array.tobytes()).decode()
        model["buffers"].append({"byteLength": array.nbytes, "uri": uri})
        model["bufferViews"].append({"buffer": index, "byteLength": array.nbytes})
        model["accessors"].append({
            "bufferView": index, "count": len(array),
            "componentType": 5125 if name == "indices" else 5126,
            "type": "SCALAR" if name == "indices" else f"VEC{array.shape[1]}"})
    names = {name: index for index, name in enumerate(arrays)}
    model["meshes"] = [{"primitives": [
        {"indices": names.pop("indices"), "attributes": names, "material": 0}]}]
    path.write_text(json.dumps(model))


@pytest.fixture(params=[pytest.param("usda", marks=needs_usd)])
def form(request):
    return request.param


@pytest.fixture
def folder(tmp_path):
    rows, columns = np.mgrid[0:65, 0:65]
    (300 * columns + 40 * rows).astype("<u2").tofile(tmp_path / "ground.r16")
    Image.new("RGBA", (4, 4), (30, 200, 40, 180)).save(tmp_path / "leaf.png")
    Image.new("RGB", (4, 4), (128, 128, 255)).save(tmp_path / "bumps.jpg")
    write_model(tmp_path / "wedge.gltf", {
        "name": 'a "leaf"\n@/', "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": True,
        "normalTexture": {"index": 1}, "occlusionTexture": {"index": 1},
        "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 0, 0],
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.5, 1, 0, 1], "baseColorTexture": {"index": 0},
            "metallicRoughnessTexture": {"index": 1}, "roughnessFactor": 0.75}},
        {"NORMAL": NORMALS, "TEXCOORD_0": UV})
    write_model(tmp_path / "plain.gltf", {"alphaMode": "BLEND"}, {"COLOR_0": CORNERS / 3},
                CORNERS / 2)
    return tmp_path


def run(folder, *arguments):
    return subprocess.run([STREW, *arguments], cwd=folder, capture_output=True, text=True)


def strew(folder, *arguments):
    result = run(folder, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_recipe(folder, *layers, **keys):
    (folder / "r.json").write_text(json.dumps({"terrain": TERRAIN, "layers": layers, **keys}))


def read_usd(path):
    checked = subprocess.run([CHECKER, path], capture_output=True, text=True)
    report = checked.stdout + checked.stderr
    assert checked.returncode == 0 and "Warning" not in report, report
    python = shutil.which(Path(CHECKER).resolve().with_name("python3")) or "python3"
    result = subprocess.run([python, HERE / "read_usd.py", path], capture_output=True, text=True)
    assert result.returncode == 0 and not result.stderr, result.stderr
    stage = json.loads(result.stdout)
    for mesh in stage["loose"] + [mesh for levels in stage["assets"].values()
                                  for level in levels for mesh in level]:
        mesh.update(points=np.array(mesh["points"]), matrix=np.transpose(mesh["matrix"]),
                    triangles=np.reshape(mesh["triangles"], (-1, 3)))
    for cluster in stage["clusters"]:
        cluster["matrices"] = np.transpose(cluster["matrices"], (0, 2, 1))
        cluster["levels"] = stage["assets"][json.dumps([cluster["layer"], cluster["asset"]])]
        cluster["box"] = np.add(cluster["extent"], cluster["origin"])
    return stage


READERS = {".usda": read_usd}


def read(path):
    return READERS[path.suffix](path)


def scatter(folder, form, *flags):
    strew(folder, "scatter", "r.json", "-o", f"out/scene.{form}", *flags)
    return read(folder / f"out/scene.{form}")


def turn(quaternion, vectors):
    axis, w = np.array(quaternion[:3]), quaternion[3]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors)


def assert_same_as_csv(folder, scene):
    def name(cell):
        return re.sub(r"\\x(..)", lambda code: chr(int(code[1], 16)), cell.removeprefix("'"))

    strew(folder, "scatter", "r.json", "-o", "all.csv")
    with open(folder / "all.csv", encoding="utf-8") as file:
        rows = {(name(row["layer"]), int(row["id"])): row for row in csv.DictReader(file)}
    assert len(rows) > 20
    for cluster in scene["clusters"]:
        assert len(cluster["ids"]) == len(cluster["matrices"])
        for index, (number, matrix) in enumerate(zip(cluster["ids"], cluster["matrices"])):
            row = rows.pop((cluster["layer"], number))
            assert name(row["asset"]) == cluster["asset"]
            assert list(matrix[:3, 3]) == [float(row[axis]) for axis in "xyz"]
            quaternion = [float(row["q" + part]) for part in "xyzw"]
            axes = turn(quaternion, np.diag([float(row["s" + axis]) for axis in "xyz"]))
            assert abs(matrix[:3, :3].T - axes).max() < 1e-5
            if "halves" in cluster:
                assert abs(np.subtract(cluster["halves"][index], quaternion)).max() < 5e-4
            for attribute, values in cluster["attributes"].items():
                if isinstance(values, list):
                    wanted = [row[key] for key in row if name(key).split(".")[0] == attribute]
                    own = np.float32(values).reshape(len(cluster["ids"]), -1)[index]
                    assert list(own) == list(np.float32(wanted))
    assert not rows


FOREST = [
    {"name": "trees", "spacing": 9, "tilt": 10, "align": 0.5, "cull": [80, 120], "collision": True,
     "scale": {"x": [0.8, 1.2], "y": [1, 2], "z": [0.8, 1.2]}, "cluster": {"max_instances": 40},
     "tint": ["#ff8040", "#40ff80"], "attributes": {"age": "height / 50"},
     "assets": [{"mesh": "builtin:pine", "wind": True},
                {"mesh": "wedge.gltf", "lods": [{"mesh": "plain.gltf", "distance": 30}]}]},
    {"name": "stones", "spacing": 14, "assets": ["plain.gltf"], "shadows": False}]


def clusters_of(scene, asset):
    found = [cluster for cluster in scene["clusters"] if cluster["asset"] == asset]
    assert found
    return found


def test_holds_the_instances_of_the_csv_within_their_boxes(folder, form):
    write_recipe(folder, *FOREST)
    scene = scatter(folder, form)
    assert_same_as_csv(folder, scene)
    assert set(clusters_of(scene, "pine")[0]["attributes"]) == {"tint", "age", "phase"}
    assert not scene["loose"]
    for cluster in scene["clusters"]:
        points = np.concatenate([mesh["points"] for level in cluster["levels"] for mesh in level])
        world = cluster["matrices"][:, :3] @ np.c_[points, np.ones(len(points))].T
        assert (world.min(axis=(0, 2)) > cluster["box"][0] - 1e-3).all()
        assert (world.max(axis=(0, 2)) < cluster["box"][1] + 1e-3).all()


def test_made_levels_end_in_cards(folder, form, monkeypatch):
    monkeypatch.setenv("STREW_CACHE", str(folder / "cache"))
    write_recipe(folder, {"name": "trees", "count": 3, "assets": ["builtin:broadleaf"],
                          "lods": "auto", "impostor_size": 256, "collision": True})
    cluster = scatter(folder, form)["clusters"][0]
    faces = [sum(len(mesh["triangles"]) for mesh in level) for level in cluster["levels"]]
    assert len(faces) > 2 and faces[-1] == 14
    assert all(2 * coarse <= fine for fine, coarse in zip(faces, faces[1:]))


def test_positions_stay_exact_far_from_zero(folder, form):
    write_recipe(folder, {**FOREST[1], "spacing": 5}, terrain={
        "heightmap": "ground.r16", "height_range": [0, 100], "origin": [500000, 0, -5000000]})
    assert_same_as_csv(folder, scatter(folder, form))


def test_nothing_is_mirrored_or_turned_against_terrain3d(folder, form):
    write_recipe(folder, {"name": "wedges", "spacing": 12, "assets": ["wedge.gltf"], "yaw": 90,
                          "sink": False})
    scene = scatter(folder, form, "--terrain")
    for cluster in clusters_of(scene, "wedge"):
        (mesh,) = cluster["levels"][0]
        assert np.allclose(mesh["normals"], NORMALS, atol=1e-4)
        for matrix in cluster["matrices"]:
            x, y, z = matrix[:3, 3]
            assert y == pytest.approx(height_at(x, z), abs=1e-3)
            # A quarter turn anticlockwise from above takes +X to -Z, and +Z to +X.
            arms = mesh["points"] @ matrix[:3, :3].T
            assert np.allclose(arms, [[0, 0, 0], [0, 0, -1], [0, 3, 0], [2, 0, 0]], atol=1e-5)
            # Its volume, which is negative if its faces look inward.
            assert np.linalg.det(arms[mesh["triangles"]]).sum() / 6 == pytest.approx(1, abs=1e-4)
    (ground,) = scene["loose"]
    points = ground["points"] @ ground["matrix"][:3, :3].T + ground["matrix"][:3, 3]
    assert len(points) == 65 * 65
    assert np.allclose(points[:, 1], height_at(points[:, 0], points[:, 2]), atol=1e-3)
    a, b, c = points[ground["triangles"]].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 1] > 0).all()


def test_surfaces_stand_where_the_recipe_puts_them(folder, form):
    write_recipe(folder, FOREST[1], surfaces={"big rock": {
        "mesh": "wedge.gltf", "position": [550, 20, -1000], "rotation": [0, 90, 0], "scale": 2,
        "blocks": False}})
    ground, rock = scatter(folder, form, "--terrain-image", "leaf.png")["loose"]
    assert np.allclose(rock["matrix"] @ [1, 0, 0, 1], [550, 20, -1002, 1])
    picture = (ground["material"]["diffuseColor"]["file"] if form == "usda"
               else ground["material"]["albedo_texture"]["file"])
    assert Path(picture).read_bytes() == (folder / "leaf.png").read_bytes()


NAMES = ['say "hi"', "two\nlines\r\t\x7f", "a@b@@@", "a/b", "a b", "a_b", "a_b_2", "back\\", "1st",
         "松の木", "杉の木", "Assets", "Prototypes", '"]\n[node name="x"]', "<.>%:{}"]


def test_names_stay_text(folder, form):
    write_recipe(
        folder,
        *({"name": name, "spacing": 50, "assets": ["builtin:rock"]} for name in NAMES),
        {"name": "all", "spacing": 8, "attributes": {"st": 1, "st_2": 2, "normals": 3},
         "assets": [{"mesh": "plain.gltf", "name": name} for name in NAMES]})
    scene = scatter(folder, form)
    assert_same_as_csv(folder, scene)
    assert {cluster["layer"] for cluster in scene["clusters"]} == {*NAMES, "all"}
    assert {cluster["asset"] for cluster in scene["clusters"]} == {*NAMES, "rock"}
    assert set(scene["clusters"][-1]["attributes"]) == {"st", "st_2", "normals"}


def test_an_empty_layout_opens(folder, form):
    write_recipe(folder, {**FOREST[1], "slope": [80, 90]})
    assert not scatter(folder, form)["clusters"]
    strew(folder, "build", "r.json", "-o", "world", "--format", form)
    assert not read(folder / f"world/world.{form}")["clusters"]


@needs_usd
def test_usd_prototypes_have_their_fitted_shapes(folder):
    kinds = {"pine": ("capsule", "Capsule"), "palm": ("cylinder", "Cylinder"),
             "log": ("capsule", "Capsule"), "rock": (True, "Mesh")}
    write_recipe(folder, {"name": "solid", "spacing": 12, "assets": [
        {"mesh": f"builtin:{name}", "collision": asked} for name, (asked, _) in kinds.items()]})
    scene = scatter(folder, "usda")
    strew(folder, "scatter", "r.json", "-o", "a.gltf")
    layout = json.loads((folder / "a.gltf").read_text())["extras"]["strew"]["layout"]
    for asset in layout["layers"][0]["assets"]:
        shapes = clusters_of(scene, asset["name"])[0]["shapes"]
        assert len(shapes) == len(asset["colliders"]) > 0
        for shape, wanted in zip(shapes, asset["colliders"]):
            assert shape["type"] == kinds[asset["name"]][1]
            if wanted["shape"] == "hull":
                assert shape["physics:approximation"] == "convexHull"
                gaps = np.array(shape["points"])[:, None] - wanted["points"]
                gaps = np.linalg.norm(gaps, axis=2)
                assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-5
            else:
                assert np.allclose(shape["points"], [wanted["from"], wanted["to"]], atol=1e-4)
                assert shape["radius"] == pytest.approx(wanted["radius"])


@needs_usd
def test_usd_prototypes_have_materials_levels_and_flags(folder):
    write_recipe(folder, *FOREST)
    scene = scatter(folder, "usda")
    wedges = clusters_of(scene, "wedge")
    assert len(wedges) > 1 and len({cluster["shared"] for cluster in wedges}) == 1
    assert (wedges[0]["cull"], wedges[0]["lods"]) == ([80, 120], [30])
    (fine,), (coarse,) = wedges[0]["levels"]
    assert np.allclose(fine["primvars"]["st"], UV * [1, -1] + [0, 1])
    assert fine["double_sided"] and not fine["collides"] and wedges[0]["shapes"]
    material = fine["material"]
    color = material["diffuseColor"]
    assert Path(color["file"]).read_bytes() == (folder / "leaf.png").read_bytes()
    assert (color["scale"], color["wrapS"], color["st"]["varname"]) == (
        [0.5, 1, 0, 1], "clamp", "st")
    assert (material["opacity"]["output"], material["opacityThreshold"]) == ("a", 0.25)
    assert (material["roughness"]["output"], material["roughness"]["scale"][1]) == ("g", 0.75)
    assert Path(material["normal"]["file"]).read_bytes() == (folder / "bumps.jpg").read_bytes()
    assert np.allclose(coarse["primvars"]["displayColor"], coarse["points"] * 2 / 3)
    assert coarse["material"]["diffuseColor"]["varname"] == "displayColor"
    assert coarse["material"]["opacityMode"] == "presence"
    assert "TEXCOORD_7" in clusters_of(scene, "pine")[0]["levels"][0][0]["primvars"]
    stones = clusters_of(scene, "plain")[0]
    assert stones["attributes"]["doNotCastShadows"] and not stones["levels"][0][0]["collides"]
    assert "doNotCastShadows" not in wedges[0]["attributes"]


@needs_usd
@pytest.mark.parametrize("name", ["own.usda", "my @ öwn.usda"])
def test_usd_references_the_projects_layer(folder, name):
    (folder / "out").mkdir()
    (folder / "out" / name).write_text(
        '#usda 1.0\n(\ndefaultPrim = "T"\n)\ndef Xform "T" {\ndef Mesh "M" {\n'
        "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"
        "point3f[] points = [(0, 0, 0), (9, 0, 0), (0, 9, 0)]\n}\n}\n", encoding="utf-8")
    write_recipe(folder, {**FOREST[1],
                          "assets": [{"mesh": "wedge.gltf", "engine": {"usd": "./" + name}}]})
    ((mesh,),) = scatter(folder, "usda")["clusters"][0]["levels"]
    assert mesh["points"].max() == 9


@pytest.mark.parametrize("path", ["a\nb.usd", "a@@@ </World>", "a\u0085.usd"])
def test_a_path_that_usd_cannot_hold_is_refused_and_spoils_nothing(folder, path):
    write_recipe(folder, {**FOREST[1], "assets": [{"mesh": "wedge.gltf", "engine": {"usd": path}}]})
    (folder / "scene.usda").write_text("earlier")
    before = set(folder.iterdir())
    result = run(folder, "scatter", "r.json", "-o", "scene.usda")
    assert result.returncode == 2 and "cannot name a layer" in result.stderr
    assert (folder / "scene.usda").read_text() == "earlier" and set(folder.iterdir()) == before


@pytest.mark.parametrize("form, host", [("usda", "usd"), ("tscn", "godot")])
def test_a_map_that_is_left_out_is_warned_of_once(folder, form, host):
    write_model(folder / "card.gltf", {
        "name": "bark", "normalTexture": {"index": 1},
        "occlusionTexture": {"index": 1, "texCoord": 1}}, {"TEXCOORD_0": UV, "TEXCOORD_1": UV})
    layers = [{"name": name, "count": 9, "assets": ["card.gltf", "wedge.gltf"]} for name in "ab"]
    write_recipe(folder, *layers)
    build = ["build", "r.json", "-o", "world", "--format", form, "--cell", "32"]
    for arguments in ["scatter", "r.json", "-o", f"a.{form}"], build, build:
        warning, = re.findall(".*loses.*", run(folder, *arguments).stderr)
        assert re.search('"card".*"bark".*: occlusion;', warning)
    assert "loses" not in run(folder, "scatter", "r.json", "-o", "a.glb").stderr
    write_recipe(folder, {**layers[0], "assets": [{"mesh": "card.gltf", "engine": {host: "own"}}]})
    result = run(folder, "scatter", "r.json", "-o", f"a.{form}")
    assert result.returncode == 0 and "loses" not in result.stderr


def files_of(world):
    return {str(path.relative_to(world)): (path.read_bytes(), path.stat().st_ino)
            for path in world.rglob("*") if path.is_file() and ".cache" not in path.parts}


def bytes_of(world):
    return {name: data for name, (data, _) in files_of(world).items()}


def test_a_world_changes_only_where_it_must_and_keeps_the_artists_work(folder, form):
    def build(name="world", *flags):
        strew(folder, "build", "r.json", "-o", name, "--cell", "64", "--format", form, *flags)
        return files_of(folder / name)

    write_recipe(folder, *FOREST)
    build()
    root = folder / f"world/world.{form}"
    with open(root, "a") as file:
        file.write('\ndef Xform "Hut"\n{\n}\n' if form == "usda"
                   else '\n[node name="Hut" type="Node3D" parent="."]\n')
    Image.new("RGB", (4, 4), "red").save(folder / "world/assets/mine.png")
    before = files_of(folder / "world")
    assert build() == before
    assert sum(name.endswith(".jpg") for name in before) == 1

    write_recipe(folder, {**FOREST[0], "exclude": ["camp"]}, FOREST[1],
                 shapes={"camp": {"circle": [544, -992], "radius": 15}})
    after = build()
    assert {name for name in {*before, *after} if before.get(name) != after.get(name)} - {
        f"cells.{form}"} == {"cell_8_-16.usda" if form == "usda" else "cell_8_-16.scn",
                             "cell_8_-16.strew", "manifest.json"}
    scene = read(root)
    assert_same_as_csv(folder, scene)
    assert "/Hut" in scene["paths"] if form == "usda" else "Hut" in scene["nodes"]
    wedges = clusters_of(scene, "wedge")
    assert len({cluster["shared"] for cluster in wedges}) == 1
    strew(folder, "diff", "world", "all.csv")
    strew(folder, "inspect", "world")

    # What only the engine sees must rebuild cells too.
    for change in ({"shadows": True}, {"collision": True}, {"cull": [5, 9]}, {"assets": [
            {"mesh": "plain.gltf", "engine": {"usd": "./x.usd", "godot": "res://x.res"}}]}):
        write_recipe(folder, FOREST[0], {**FOREST[1], **change})
        build()
        shutil.rmtree(folder / "clean", ignore_errors=True)
        build("clean")
        assert bytes_of(folder / "world") == {
            **bytes_of(folder / "clean"), root.name: before[root.name][0],
            "assets/mine.png": before["assets/mine.png"][0]}

    build("a", "--shard", "0/2")
    build("b", "--shard", "1/2", "--threads", "1")
    strew(folder, "merge", "a", "b", "-o", "merged")
    assert bytes_of(folder / "merged") == bytes_of(folder / "clean")
    for name in ("world", "clean"):
        strew(folder, "build", "r.json", "-o", name, "--format", "csv")
    assert list(folder.glob(f"world/*.{form}")) + list(folder.glob(f"clean/*.{form}")) == [root]
