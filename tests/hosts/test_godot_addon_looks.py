"""What the add-on draws, in Godot's three renderers. The pictures go to build/prove/hosts."""
import base64
import functools
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from addon_project import install, make_project, probe, run_in, SCRIPTS, STRICT
from hosts import DATA, PICTURES, RENDERERS, SPARE_THREADS, STREW, strew

import package_godot  # hosts has put scripts/ on the path.

# Each asset, and whether a trail bends it.
ROW = [({"mesh": "builtin:grass", "unit_scale": 5}, True),
       ({"mesh": "builtin:pine", "unit_scale": 0.3}, False),
       ({"mesh": "builtin:fern", "unit_scale": 1.5}, True),
       ({"mesh": "leaf.gltf", "unit_scale": 1}, None)]
if DATA:
    ROW += [({"mesh": str(DATA / "meshes/tree-textured/scene.gltf"), "unit_scale": 0.0015}, False),
            ({"mesh": str(DATA / "meshes/fern-polyhaven.glb"), "node": "fern_02_b",
              "unit_scale": 3}, True),
            ({"mesh": str(DATA / "meshes/palm-kenney.glb"), "unit_scale": 2.5}, False)]
SIDE = 128  # Pixels for each plant's 4 m.
DISTANCES = [40, 65, 70, 75, 81]


def uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def write_card(path, material, maps=()):
    """Two metres square, upright, and facing +Z."""
    corners = np.array([[-1, 0], [1, 0], [1, 2], [-1, 0], [1, 2], [-1, 2]], np.float32)
    columns = [np.pad(corners, [(0, 0), (0, 1)]), np.tile(np.float32([0, 0, 1]), (6, 1)),
               (corners + np.float32([1, -2])) / np.float32([2, -2])]
    images, textures = [], [{"source": i} for i in range(len(maps))]
    for pixels in maps:
        file = io.BytesIO()
        Image.fromarray(pixels.astype(np.uint8)).save(file, "png")
        images.append({"uri": uri("image/png", file.getvalue())})
    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"material": 0, "attributes": {
            "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}}]}], "materials": [material],
        **({"images": images, "textures": textures} if maps else {}),
        "buffers": [{"uri": uri("application/octet-stream", one.tobytes()),
                     "byteLength": one.nbytes} for one in columns],
        "bufferViews": [{"buffer": i, "byteLength": one.nbytes} for i, one in enumerate(columns)],
        "accessors": [{"bufferView": i, "componentType": 5126, "count": 6,
                       "type": f"VEC{one.shape[1]}", "min": one.min(0).tolist(),
                       "max": one.max(0).tolist()} for i, one in enumerate(columns)]}))


def write_leaf(path):
    """It has every map of glTF's."""
    v, u = np.mgrid[0:64, 0:64] / 63
    full = np.full_like(u, 255)
    maps = [np.dstack(channels) for channels in (
        [60 + 150 * u, 200 - 90 * v, 0.2 * full, 255 * (np.hypot(u - 0.5, v - 0.5) < 0.5)],
        [255 - 200 * v, 80 + 170 * u, 255 * (u > 0.5)],
        [128 + 70 * np.sin(20 * u), 128 + 70 * np.sin(14 * v), 0.9 * full],
        [0 * u, 0.5 * full * (v > 0.7), full * (v > 0.7)])]
    write_card(path, {
        "name": "leaf", "alphaMode": "MASK", "doubleSided": True, "emissiveFactor": [1, 1, 1],
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0.8,
                                 "metallicRoughnessTexture": {"index": 1}},
        "occlusionTexture": {"index": 1}, "normalTexture": {"index": 2, "scale": 0.6},
        "emissiveTexture": {"index": 3}}, maps)


def write_recipe(path, assets, **settings):
    """One instance of each asset, 4 m apart."""
    path.write_text(json.dumps({
        "terrain": {"heightmap": "flat.png", "size": [4 * len(assets), 4], "height_range": [0, 1]},
        "layers": [{"name": f"plant{i}", "grid_size": 4, "jitter": 0, "footprint": 0, "yaw": 0,
                    "rules": [f"x > {4 * i}", f"x < {4 * i + 4}"], "assets": [asset], **settings}
                   for i, asset in enumerate(assets)]}))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("looks") / "game", SIDE * len(ROW), 176,
                           SPARE_THREADS)
    Image.fromarray(np.zeros((9, 9), np.uint16)).save(project / "flat.png")
    write_leaf(project / "leaf.gltf")
    write_card(project / "white.gltf", {"pbrMetallicRoughness": {"metallicFactor": 0}})
    write_recipe(project / "row.json", [{**asset, "wind": True} for asset, _ in ROW])
    write_recipe(project / "card.json", [{"mesh": "white.gltf", "wind": True}], tint=["#c08040"],
                 cull=[60, 80])
    strew("scatter", "card.json", "-o", "card.tscn", cwd=project)
    strew("scatter", "row.json", "-o", "row.tscn", cwd=project)
    strew("scatter", "row.json", "-o", "row.glb", "--nodes", cwd=project)
    run_in(project, "godot", "--import")
    return project


def pixels_of(name):
    return np.asarray(Image.open(PICTURES / f"{name}.png").convert("RGB")).astype(float)


def covered(pixels):
    return np.abs(pixels - [255, 0, 255]).max(axis=-1) > 40


def stack(name, parts, axis=0):
    """Joins pictures into one, which is all that is kept of them."""
    shots = [pixels_of(f"{name}-{part}") for part in parts]
    for part in parts:
        (PICTURES / f"{name}-{part}.png").unlink()
    Image.fromarray(np.concatenate(shots, axis).astype(np.uint8)).save(PICTURES / f"{name}.png")
    return dict(zip(parts, shots))


@functools.cache
def row(project, renderer):
    name = f"addon-{renderer}"
    assert probe(project, "looks", renderer=renderer, prefix=str(PICTURES / name),
                 plants=len(ROW), imported="res://row.glb", written="res://row.tscn",
                 recipe="res://row.json", card="res://card.json", written_card="res://card.tscn",
                 distances=DISTANCES)
    return stack(name, ["imported", "written", "adopted", "windy", "world", "trodden", "rigged",
                        "bumped", *(f"card{away}" for away in DISTANCES), "fading",
                        "fading-adopted"])


def plants_of(pixels):
    return np.split(pixels, len(ROW), axis=1)


def moved(a, b):
    return np.sum(covered(a) != covered(b)) / np.sum(covered(a))


@pytest.mark.parametrize("renderer", RENDERERS)
def test_wind_moves_plants_and_changes_nothing_else(game, renderer):
    shots = row(game, renderer)
    for plain, still, windy in zip(*(plants_of(shots[key])
                                     for key in ("written", "adopted", "windy"))):
        assert np.sum(covered(plain)) > 150
        assert np.mean(np.abs(plain - still)[covered(plain)]) < 0.3
        assert moved(still, windy) > 0.03


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_world_looks_as_godots_own_import(game, renderer):
    # Compatibility draws its own import's vertex colours too dark, so Forward+ judges it too.
    judges = [renderer, "forward_plus"] if renderer == "gl_compatibility" else [renderer]
    for i, ours in enumerate(plants_of(row(game, renderer)["world"])):
        imports = [plants_of(row(game, judge)["imported"])[i] for judge in judges]
        assert moved(imports[0], ours) < 0.06
        assert min(np.abs(one[covered(one)].mean(0) - ours[covered(ours)].mean(0)).max()
                   for one in imports) < 5


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_trail_bends_grass_and_leaves_trees_standing(game, renderer):
    shots = row(game, renderer)
    for (_, bends), before, after in zip(ROW, *map(plants_of, (shots["world"], shots["trodden"]))):
        own = covered(before).any(axis=0)  # A neighbour that is laid over can reach in beside it.
        assert bends is None or (moved(before, after) > 0.3 if bends
                                 else moved(before[:, own], after[:, own]) == 0)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_rig_looks_as_its_instance_until_it_is_bumped(game, renderer):
    shots = (plants_of(row(game, renderer)[key]) for key in ("world", "rigged", "bumped"))
    for (asset, bends), instance, rig, bumped in zip(ROW, *shots):
        # Compatibility lights a normal map differently on any mesh that it skins, even at rest.
        relit = renderer == "gl_compatibility" and asset["mesh"] == "leaf.gltf"
        assert np.mean(np.abs(instance - rig)[covered(instance)]) < (8 if relit else 3)
        assert not bends or moved(rig, bumped) > 0.1


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_tint_is_true_and_a_plant_fades_over_its_cull_range(game, renderer):
    cards = [row(game, renderer)[f"card{away}"] for away in DISTANCES]
    assert np.abs(np.median(cards[0][covered(cards[0])], 0) - [0xc0, 0x80, 0x40]).max() <= 2
    sizes = [np.sqrt(np.sum(covered(card)) / np.sum(covered(cards[0]))) for card in cards]
    assert np.allclose(sizes, [1, 0.75, 0.5, 0.25, 0], atol=0.03)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_written_scene_fades_as_it_did_before_it_had_wind(game, renderer):
    plain, adopted = (row(game, renderer)[key] for key in ("fading", "fading-adopted"))
    assert np.sum(covered(plain)) > 3000 and np.abs(plain - adopted).max() <= 2
    blue = np.median(adopted[covered(adopted)], 0)[2]
    assert 120 < blue < 230 if renderer == "forward_plus" else blue == pytest.approx(0x40, abs=2)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_levels_and_the_impostor_keep_the_trees_cover_and_colour(game, renderer):
    write_recipe(game / "far.json", [{"mesh": "builtin:broadleaf", "wind": True}], lods="auto",
                 tint=["#ffe0a0"], lod_error=4)
    strew("scatter", "far.json", "-o", game.parent / "far.gltf", cwd=game)
    layout = json.loads((game.parent / "far.gltf").read_text())["extras"]["strew"]["layout"]
    levels = layout["layers"][0]["assets"][0]["lods"]
    assert levels[-1]["impostor"]
    name = f"addon-levels-{renderer}"
    triangles = probe(game, "levels", "--resolution", "176x176", renderer=renderer,
                      prefix=str(PICTURES / name), recipe="res://far.json",
                      distances=[0] + [level["distance"] + 10 for level in levels])
    assert triangles[-1] == 2 and np.all(np.diff(triangles) < 0)
    full, *others = stack(name, range(len(triangles)), axis=1).values()
    for shot in others:
        assert np.sum(covered(shot)) == pytest.approx(np.sum(covered(full)), rel=0.12)
        assert shot[covered(shot)].mean(0) == pytest.approx(full[covered(full)].mean(0), rel=0.1)


def test_a_walk_through_the_demos_meadow_leaves_a_trail(tmp_path):
    project = tmp_path / "meadow"
    install(project)
    package_godot.demo(project, STREW)
    shutil.copytree(SCRIPTS, project / "probes")
    with open(project / "project.godot", "a") as settings:
        settings.write(STRICT)
    run_in(project, "godot", "--import")
    found = probe(project, "walk", "--fixed-fps", "60", "--resolution", "640x360",
                  renderer="gl_compatibility", prefix=str(PICTURES / "addon-walk"), distance=60)
    assert 4 < found["walked"] < 6 and found["on_floor"] and abs(found["above_ground"]) < 0.05
    shots = stack("addon-walk", ["ahead", "trail", "no-trail"])
    changed = np.abs(shots["trail"] - shots["no-trail"]).max(axis=-1) > 20
    # The way that it came runs up the middle of the picture.
    assert changed[:, 220:420].mean() > 0.1 and changed[:, :100].mean() < 0.005
