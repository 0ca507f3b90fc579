"""The Unity importer, compiled with Mono against stubs and run over them."""
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from importers import lopsided

MIDDLE = (-256, 250, 256)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("mono") / "editor.exe"
    subprocess.run(["mcs", "-warn:4", "-warnaserror", "-r:System.Numerics", f"-out:{path}",
                    *(lopsided.ROOT / "bindings/unity").rglob("*.cs"),
                    *(lopsided.ROOT / "tests/outside/importers").glob("*.cs")], check=True)
    return path


@pytest.fixture
def assets(tmp_path):
    (tmp_path / "Assets").mkdir()
    return tmp_path / "Assets"


@pytest.fixture
def editor(program, assets):
    """Runs a command of StubEditor.cs, which must log `says` or else nothing."""
    with subprocess.Popen(["mono", program], cwd=assets.parent, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        def run(*words, says=None):
            print(json.dumps(list(map(str, words))), file=process.stdin, flush=True)
            result, log = json.loads(process.stdout.readline())
            assert re.search(says, "\n".join(log), re.DOTALL) if says else not log, log
            return result
        yield run


def place(editor, path):
    editor("refresh")
    editor("place", f"Assets/{path.name}")


def without_culling(assets):
    layers = json.loads(lopsided.write_recipe(assets).read_text())["layers"]
    del layers[0]["cull"], layers[0]["assets"][0]["lods"]
    return layers


def matrices(drawn):
    return [one["matrix"] for one in drawn]


def assert_same(drawn, rows):
    return lopsided.assert_same_instances("unity", matrices(drawn), lopsided.poses_of(rows))


@pytest.mark.parametrize("make", [lopsided.scatter, lopsided.build])
def test_draws_the_instances_and_attributes_of_the_csv(editor, assets, make):
    layers = without_culling(assets)
    # Clusters that take several calls each.
    layers[0].update(density=0.04, collision=False, cluster={"max_radius": 200})
    path, rows = make(assets, layers=layers)
    place(editor, path)
    drawn = editor("draw", *MIDDLE)
    match = assert_same(drawn, rows)
    found = np.array([one["_Strew_tint"][:3] + one["_Strew_phase"][:1] + one["_Strew_radius"][:1]
                      + [one["shadows"]] for one in drawn])[match]
    assert np.allclose(found[:, :5], lopsided.numbers(rows, "tint.x tint.y tint.z phase radius"))
    assert list(found[:, 5]) == [row["layer"] != "flags" for row in rows]
    assert editor("draw in pipeline", *MIDDLE) == drawn


def test_keeps_levels_culling_and_collision(editor, assets):
    layers = json.loads(lopsided.write_recipe(assets).read_text())["layers"][:1]
    layers[0].update(density=0.02, cluster={"max_radius": 12})
    path, rows = lopsided.scatter(assets, layers=layers)
    place(editor, path)
    eye = np.array([0, 200, 0])
    drawn = editor("draw", *eye)
    distances = np.linalg.norm(np.array(matrices(drawn))[:, :, 3] - eye, axis=1)
    coarse = np.array([one["mesh"] == "1" for one in drawn])
    every = np.linalg.norm(lopsided.points_in("unity", lopsided.numbers(rows, "x y z")) - eye,
                           axis=1)
    # A cluster goes by its nearest point, which can be 35 m before an instance.
    assert 100 <= distances[coarse].min() and distances[~coarse].max() < 135
    assert distances.max() < 335 and (distances < 200).sum() == (every < 200).sum()
    assert 0 < (abs(distances - 280) < 20).sum() < 0.8 * (abs(every - 280) < 20).sum()
    assert_same(editor("colliders"), rows)


def unity_preset(assets, **keys):
    preset = {"unity": {"size": [512, 600, 512], "position": [-100, 5, 300]}}
    return lopsided.scatter(assets, preset=preset, **keys)


def test_nothing_is_mirrored_or_turned_against_the_terrain(editor, assets):
    place(editor, unity_preset(assets, layers=without_culling(assets)[:1])[0])

    def clearance(points):
        x, y, z = (points - [-100, 5, 300]).T
        return y - lopsided.sample_at(x / 8, z / 8) / 65536 * 600

    drawn = editor("draw", *MIDDLE)
    copy = (assets / "forest.assets.unity.glb").read_bytes()
    vertices = lopsided.points_in("unity", lopsided.vertices_of(copy, int(drawn[0]["mesh"])))
    lopsided.assert_flags_fit(matrices(drawn), vertices, clearance, [-0.5, 0, 0.866], True)


def test_the_copy_of_the_models_is_a_valid_gltf_file(editor, assets):
    lopsided.scatter(assets)
    editor("refresh")
    lopsided.assert_valid_gltf((assets / "forest.assets.unity.glb").read_bytes())


def test_placing_again_follows_the_world_and_keeps_the_artists_own(editor, assets):
    layers = without_culling(assets)
    world, rows = lopsided.build(assets, layers=layers)
    place(editor, world)
    place(editor, world)
    assert_same(editor("draw", *MIDDLE), rows)
    editor("child", "cell_0_0", "bench")
    editor("child", "cell_1_0", "well")

    _, rows = lopsided.build(assets, layers=layers, clearing=lopsided.CLEARING)
    assert sorted(editor("refresh")) == [f"Assets/world/cell_{at}.strew" for at in ("0_1", "1_0")]
    editor("place", "Assets/world/manifest.json")
    assert_same(editor("draw", *MIDDLE), rows)
    assert sorted(editor("scene")) == sorted(["world", "bench", "well",
                                              *lopsided.cell_hashes(world)])


def own_layer(**keys):
    return [{"name": "trees", "density": 0.002, "scale": [0.5, 2], "collision": True, **keys,
             "assets": [{"mesh": "builtin:pine", "engine": {"unity": "Assets/Pine.prefab"}}]}]


def test_an_engine_name_takes_the_place_of_the_stand_in(editor, assets):
    path, rows = lopsided.scatter(assets, layers=own_layer(cluster={"max_radius": 12}))
    editor("refresh", says="Assets/Pine.prefab.*stand-in")
    editor("place", "Assets/forest.strew")
    assert {one["mesh"] for one in editor("draw", *MIDDLE)} == {"0"}
    for kind, meshes in ("mesh", {"own mesh"}), ("prefab", {"own near", "own far"}):
        editor(kind, "Assets/Pine.prefab")
        (assets / "Pine.prefab").write_text(kind)
        editor("refresh")
        drawn = editor("draw", *MIDDLE)
        assert {one["mesh"] for one in drawn} == meshes
        assert_same(drawn, rows)
    capsules = editor("colliders")
    assert {one["kind"] for one in capsules} == {"CapsuleCollider"}
    assert np.mean(matrices(capsules), 0)[1, 3] == pytest.approx(
        np.mean(lopsided.numbers(rows, "y sy") @ [1, 2]))


def test_terrain_trees_replace_their_own_alone(editor, assets):
    editor("prefab", "Assets/Pine.prefab")
    editor("terrain", -100, 5, 300, 512, 600, 512)
    place(editor, unity_preset(assets, layers=own_layer())[0])
    painted = editor("trees")
    editor("tree layers", "trees")
    for density in 0.002, 0.001:
        path, rows = unity_preset(assets, layers=own_layer(density=density))
        place(editor, path)
        assert editor("trees")[:1] == painted and not editor("draw", *MIDDLE)
        index, *at, yaw, width, height = np.array(editor("trees")[1:]).T
        assert set(index) == {1}
        at = np.round((np.transpose(at) * [512, 600, 512] + [-100, 5, 300]) * 4096) / 4096
        poses = np.column_stack([at, 0 * yaw, np.sin(yaw / 2), 0 * yaw, np.cos(yaw / 2),
                                 width, height, width])
        lopsided.assert_same_instances("unity", lopsided.matrices(poses), lopsided.poses_of(rows))
    editor("tree layers")
    place(editor, path)
    assert editor("trees") == painted
    assert_same(editor("draw", *MIDDLE), rows)


@pytest.mark.parametrize("mesh_on, keys, says", [
    ("child", {"yaw": 0}, '"pine" of "trees".*root of the prefab.*no mesh'),
    ("root", {}, "no LOD Group.*not turn"), ("root", {"yaw": 0}, None)])
def test_a_prefab_that_a_terrain_would_draw_wrongly_is_refused(editor, assets, mesh_on, keys, says):
    editor("plain prefab", "Assets/Pine.prefab", mesh_on)
    editor("terrain", -100, 5, 300, 512, 600, 512)
    path, rows = unity_preset(assets, layers=own_layer(**keys))
    place(editor, path)
    editor("tree layers", "trees")
    editor("place", "Assets/forest.strew", says=says)
    assert len(editor("trees")) == 1 + (0 if says else len(rows))


def test_a_trunks_capsules_are_capsule_colliders(editor, assets):
    world, rows, pieces = lopsided.build_palms(assets)
    place(editor, world)
    found = [np.array(one["matrix"]) @ [0, side * (one["size"][1] / 2 - one["size"][0]), 0, 1]
             for one in editor("colliders") for side in (-1, 1)]
    wanted = lopsided.points_in("unity", [
        matrix @ [*piece[end], 1] for matrix in lopsided.matrices(lopsided.poses_of(rows))
        for piece in pieces for end in ("from", "to")])
    assert len(found) == len(wanted)
    assert np.linalg.norm(found - wanted[:, None], axis=2).min(axis=1).max() < 1e-3


def test_made_levels_end_in_cards_and_keep_the_trunk(editor, assets):
    world, distances = lopsided.build_far_tree(assets)
    place(editor, world)
    meshes = [{one["mesh"] for one in editor("draw", -8, 205, 8 - 1.2 * far)}
              for far in (0, *distances)]
    assert len(set.union(*meshes)) == len(meshes)
    (last,) = meshes[-1]
    assert len(lopsided.vertices_of((world / "assets.unity.glb").read_bytes(), int(last))) == 28
    assert editor("colliders") and all(one["size"][0] < 1 for one in editor("colliders"))


def test_bad_layouts_are_refused(editor, assets):
    path, _ = lopsided.scatter(assets)
    editor("refresh")
    data = path.read_bytes()
    for message, damage in lopsided.BAD_LAYOUTS.items():
        (assets / "bad.strew").write_bytes(damage(data))
        editor("refresh", says=f"bad.strew: .*{message}")
        editor("place", "Assets/bad.strew", says="not a .strew layout that Unity has imported")
    (assets / "lone.strew").write_bytes(data)
    editor("refresh", says="lone.assets.glb.*--assets")
    assert not editor("scene")


def test_bad_worlds_are_refused(editor, assets):
    world, _ = lopsided.build(assets)
    for number, (message, damage) in enumerate(lopsided.BAD_WORLDS.items()):
        damage(shutil.copytree(world, assets / f"bad{number}"))
        editor("place", f"Assets/bad{number}", says=message)
    assert not editor("scene")


def test_a_texture_that_gltfast_cannot_read_is_named(editor, assets):
    lopsided.scatter_export(assets, lopsided.with_only_avif)
    editor("refresh", says='"cloth" is image/avif.*PNG')


def test_a_models_own_collision_shape_is_used(editor, assets):
    path, rows = lopsided.scatter_export(assets, lopsided.with_a_wider_collision_shape)
    place(editor, path)
    colliders = editor("colliders")
    assert_same(colliders, rows)
    assert {one["mesh"] for one in colliders} == {"1"}
    assert {one["mesh"] for one in editor("draw", 0, 200, 0)} == {"0"}
