"""The Unreal importer against a mock of the editor, and the reader that it shares with Blender."""
import importlib
import re
import resource
import shutil
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from importers import lopsided, unreal
from PIL import Image


@pytest.fixture(scope="module")
def importer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Python")
    lopsided.pack(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setitem(sys.modules, "unreal", unreal)
        yield importlib.import_module("strew_unreal")


@pytest.fixture(autouse=True)
def empty_project():
    for part in unreal.level, unreal.unloaded, unreal.assets, unreal.messages:
        part.clear()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return lopsided.scatter(folder)[0], lopsided.build(folder)[0]


def components(flags=None, actors=unreal.level):
    return [one for actor in actors
            for one in actor.get_components_by_class(unreal.InstancedStaticMeshComponent)
            if flags in (None, "layer flags" in one.properties["component_tags"])]


def instances(flags=None):
    return lopsided.matrices(np.array([
        astuple(one.translation) + astuple(one.rotation) + astuple(one.scale3d)
        for component in components(flags) for one in component.transforms]))


def assert_level_holds(rows):
    return lopsided.assert_same_instances("unreal", instances(), lopsided.poses_of(rows))


def actor_of(cell):
    return next(actor for actor in unreal.level if actor.label == f"world_{cell}")


@pytest.mark.parametrize("make", lopsided.EVERY_SOURCE)
def test_gives_the_instances_and_attributes_of_the_csv(importer, tmp_path, make):
    path, rows = make(tmp_path)
    assert importer.import_layout(path).instances == len(rows)
    match = assert_level_holds(rows)
    assert len(unreal.level) == (4 if path.is_file() else 16)
    data = np.array([one for component in components() for one in component.custom_data])
    columns = list(rows[0])[13:]
    assert len(columns) == 5
    assert np.allclose(data[match], lopsided.numbers(rows, " ".join(columns)))
    assert f"Strew: phase starts at custom data index {columns.index('phase')}" in unreal.messages
    assert all(re.fullmatch(r"\w+", actor.label) for actor in unreal.level)


def test_keeps_culling_levels_collision_and_shadows(importer, samples):
    importer.import_layout(samples[0])
    flag, fern = components(True)[0], components(False)[0]
    assert (flag.cull, flag.collision, flag.shadows) == ((20000, 30000), "BlockAll", False)
    assert (fern.cull, fern.collision, fern.shadows) == ((0, 0), "NoCollision", True)
    hull = flag.mesh.properties["complex_collision_mesh"]
    assert list(lopsided.vertices_of(hull.lods[0]).max(axis=0)) == pytest.approx([0.5, 2, 1])
    assert not fern.mesh.properties.get("complex_collision_mesh") and fern.mesh.shapes == 0
    near, far = (len(lopsided.vertices_of(glb)) for glb in flag.mesh.lods)
    assert near < far
    assert flag.mesh.screen_sizes == pytest.approx([1, 16 / 9 * 5.25**0.5 / 2 / 100])


def test_a_models_own_collision_shape_is_used(importer, tmp_path):
    path, _ = lopsided.scatter_export(tmp_path, lopsided.with_a_wider_collision_shape)
    importer.import_layout(path)
    mesh = components()[0].mesh
    shape = mesh.properties["complex_collision_mesh"]
    assert list(lopsided.vertices_of(shape.lods[0]).max(axis=0)) == [1, 2, 2]
    assert mesh.properties["body_setup"].properties["collision_trace_flag"]
    assert (components()[0].collision, mesh.shapes) == ("BlockAll", 0)


def test_nanite_is_off_only_where_it_would_lose_levels_or_wind(importer, tmp_path):
    assets = {"still": {}, "windy": {"wind": True},
              "levels": {"lods": [{"mesh": "builtin:rock", "distance": 50}]}}
    importer.import_layout(lopsided.scatter(tmp_path, layers=[
        {"name": "plants", "count": 50, "assets": [
            {"mesh": "builtin:fern", "name": name, "lods": "none", **keys}
            for name, keys in assets.items()]}])[0])
    assert {path.rpartition("SM_")[2]: mesh.nanite for path, mesh in unreal.assets.items()
            if "SM_" in path} == {"still": True, "windy": False, "levels": False}


def test_a_trunks_capsules_are_simple_collision(importer, tmp_path):
    path, _, pieces = lopsided.build_palms(tmp_path)
    importer.import_layout(path)
    geometry = components()[0].mesh.properties["body_setup"].properties["agg_geom"]
    assert len(geometry.properties["sphyl_elems"]) == len(pieces)
    for element, piece in zip(geometry.properties["sphyl_elems"], pieces):
        found = element.properties
        half = np.array(astuple(found["rotation"].up))
        half *= found["length"] / 2 / np.linalg.norm(half)
        assert np.allclose(astuple(found["center"]) + np.array([-half, half]),
                           lopsided.points_in("unreal", [piece["from"], piece["to"]]))
        assert found["radius"] == pytest.approx(100 * piece["radius"])


def test_made_levels_end_in_cards_and_keep_the_trunk(importer, tmp_path):
    world, distances = lopsided.build_far_tree(tmp_path)
    importer.import_layout(world)
    mesh = components()[0].mesh
    products = np.multiply(mesh.screen_sizes[1:], distances)
    assert len(mesh.lods) == len(distances) + 1 and np.allclose(products, products[0])
    lopsided.assert_valid_gltf(mesh.lods[-1])
    (material,) = lopsided.read_glb(mesh.lods[-1])[0]["materials"]
    assert material["alphaMode"] == "MASK" and len(lopsided.vertices_of(mesh.lods[-1])) == 28
    assert mesh.properties["body_setup"].properties["agg_geom"].properties["sphyl_elems"]


def test_an_unreal_that_hides_screen_sizes_gets_a_warning(importer, samples, monkeypatch):
    monkeypatch.delattr(unreal.StaticMeshEditorSubsystem, "set_lod_screen_sizes")
    warning, = importer.import_layout(samples[0]).warnings
    assert re.search("LOD screen sizes of .*SM_flag", warning)
    assert len(components(True)[0].mesh.lods) == 2


@pytest.mark.parametrize("make", [lopsided.scatter, lopsided.scatter_glb, lopsided.build_glb])
def test_each_model_is_a_valid_gltf_file(importer, tmp_path, make):
    importer.import_layout(make(tmp_path)[0])
    models = {glb for component in components() for glb in component.mesh.lods}
    assert sorted(len(lopsided.read_glb(glb)[0].get("images", ())) for glb in models) == [0, 0, 1]
    for glb in models:
        lopsided.assert_valid_gltf(glb)


def test_nothing_is_mirrored_or_turned_against_the_landscape(importer, tmp_path):
    corner = [-10000, 30000, 500]
    preset = {"unreal": {"scale": [800, 800, 100], "location": corner}}
    importer.import_layout(lopsided.scatter(tmp_path, preset=preset)[0])

    def clearance(points):
        x, y, z = (points - corner).T
        return (z - (lopsided.sample_at(x / 800, y / 800) - 32768) / 128 * 100) / 100

    vertices = lopsided.points_in("unreal", lopsided.vertices_of(components(True)[0].mesh.lods[0]))
    lopsided.assert_flags_fit(instances(True), vertices, clearance, [0.5, 0.866, 0], True)


@pytest.mark.parametrize("make", lopsided.EVERY_SOURCE)
def test_importing_again_replaces_only_the_cells_that_changed(importer, tmp_path, make):
    path, _ = make(tmp_path)
    importer.import_layout(path)
    before, meshes = components(), dict(unreal.assets)
    # As World Partition does with distant actors.
    unreal.unloaded.extend(unreal.level)
    unreal.level.clear()
    assert importer.import_layout(path).written == 0
    assert components() == before

    _, rows = make(tmp_path, clearing=lopsided.CLEARING)
    summary = importer.import_layout(path)
    counts = summary.written, summary.kept, summary.removed
    assert counts == ((1, 3, 0) if path.is_file() else (2, 13, 1))
    assert len({one.owner for one in components() if one in before}) == summary.kept
    assert len(unreal.level) == summary.written + summary.kept
    assert unreal.assets == meshes
    assert_level_holds(rows)


def test_a_relabelled_actor_that_is_unloaded_is_not_doubled(importer, samples):
    importer.import_layout(samples[1])
    before, near, far = components(), unreal.Actor(), unreal.Actor()
    wood = actor_of("cell_1_0")
    wood.set_actor_label("The old wood")
    for actor in wood, actor_of("cell_2_0"), far:
        unreal.level.remove(actor)
        unreal.unloaded.append(actor)
    assert importer.import_layout(samples[1]).written == 0
    assert set(components()) == set(before)
    assert unreal.unloaded == [far] and near in unreal.level


@pytest.mark.parametrize("make", lopsided.EVERY_SOURCE)
def test_a_layout_that_has_become_empty_empties_the_level(importer, tmp_path, make):
    cells = importer.import_layout(make(tmp_path)[0]).written
    path, _ = make(tmp_path, clearing={"circle": [0, 0], "radius": 9000})
    assert importer.import_layout(path).removed == cells > 0
    assert not unreal.level


@pytest.mark.parametrize("make", lopsided.EVERY_SOURCE)
def test_a_world_far_from_zero_keeps_its_positions(importer, tmp_path, make):
    path, rows = make(tmp_path, preset={"size": [512, 512], "height_range": [0, 655.35],
                                        "origin": [-512345, 2000, 5000123]})
    importer.import_layout(path)
    assert_level_holds(rows)


def test_the_artists_own_stay(importer, tmp_path):
    world, _ = lopsided.build(tmp_path)
    importer.import_layout(world)
    emptied, changed = actor_of("cell_0_0"), actor_of("cell_1_0")
    copy = unreal.Actor()
    copy.properties["tags"] = list(changed.properties["tags"])
    unreal.InstancedStaticMeshComponent(copy).properties["component_tags"] = ["strew"]
    own = unreal.InstancedStaticMeshComponent(changed)
    changed.set_actor_label("renamed")
    changed.properties["tags"].append("mine")
    emptied.attached.append(copy)

    _, rows = lopsided.build(tmp_path, clearing=lopsided.CLEARING)
    importer.import_layout(world)
    assert_level_holds(rows)
    assert {copy, emptied, changed} <= set(unreal.level)
    assert own in changed.components and "mine" in changed.properties["tags"]
    assert len(components(actors=[copy])) == 1
    assert importer.import_layout(world).removed == 0


def test_an_engine_name_takes_the_place_of_the_stand_in(importer, tmp_path):
    world, _ = lopsided.build(tmp_path, engine={"unreal": "/Game/Fern"})
    assert "/Game/Fern" in importer.import_layout(world).warnings[0]
    assert components(False)[0].mesh.get_path_name().startswith("/Game/Strew/")

    mesh = unreal.assets["/Game/Fern"] = unreal.StaticMesh()
    assert not importer.import_layout(world).warnings
    assert {one.mesh for one in components(False)} == {mesh}

    unreal.assets["/Game/Mesh"] = mesh
    material = unreal.assets["/Game/Green"] = unreal.Object()
    unreal.assets["/Game/Fern"] = unreal.FoliageType_InstancedStaticMesh(
        mesh=mesh, override_materials=[None, material],
        cull_distance=unreal.SimpleNamespace(min=700, max=900))
    importer.import_layout(world)
    assert all((one.mesh, one.materials, one.cull) == (mesh, {1: material}, (700, 900))
               for one in components(False))


@pytest.mark.parametrize("message", lopsided.BAD_LAYOUTS)
def test_a_bad_layout_is_refused(importer, samples, tmp_path, message):
    (tmp_path / "bad.strew").write_bytes(lopsided.BAD_LAYOUTS[message](samples[0].read_bytes()))
    with pytest.raises(importer.StrewError, match=f"bad.strew: .*{message}"):
        importer.import_layout(tmp_path / "bad.strew")


BAD_WORLDS = {
    **lopsided.BAD_WORLDS,
    "cell_3_3.strew: it is damaged": lambda world: lopsided.flip_a_bit(world / "cell_3_3.strew"),
    "assets.glb: it is damaged": lambda world: (world / "assets.glb").write_bytes(b"glTF" * 9),
}


@pytest.mark.parametrize("message", BAD_WORLDS)
def test_a_bad_world_is_refused_before_the_level_changes(importer, samples, tmp_path, message):
    world = shutil.copytree(samples[1], tmp_path / "world")
    BAD_WORLDS[message](world)
    with pytest.raises(importer.StrewError, match=message):
        importer.import_layout(world)
    assert not unreal.level


@pytest.mark.parametrize("file", ["cell_3_3.glb", "assets/*.bin", "assets/*.png"])
def test_a_damaged_file_of_a_glb_world_is_refused(importer, tmp_path, file):
    world, _ = lopsided.build_glb(tmp_path)
    path = next(world.glob(file))
    lopsided.flip_a_bit(path)
    with pytest.raises(importer.StrewError, match=f"{path.name}: it is damaged"):
        importer.import_layout(world)
    path.unlink()
    with pytest.raises(importer.StrewError, match=f"{path.name}: it cannot be read"):
        importer.import_layout(world)
    assert not unreal.level


def test_a_glb_that_is_no_instanced_layout_is_refused(importer, tmp_path):
    path, _ = lopsided.scatter_glb(tmp_path, options=["--nodes"])
    data = path.read_bytes()
    for message, content in {"without --nodes": data, "not a whole GLB": data[:-1],
                             "not a layout": data.replace(b'"strew"', b'"other"')}.items():
        path.write_bytes(content)
        with pytest.raises(importer.StrewError, match=message):
            importer.import_layout(path)


def test_a_layout_without_its_models_names_the_option(importer, samples, tmp_path):
    with pytest.raises(importer.StrewError, match="forest.assets.glb.*--assets"):
        importer.import_layout(shutil.copy(samples[0], tmp_path))


@pytest.mark.parametrize("count, failing", [(1, "forest.assets.glb"), (50000, "forest.strew")])
def test_a_layout_and_its_models_are_replaced_together(tmp_path, count, failing):
    path, _ = lopsided.scatter(tmp_path)
    recipe = lopsided.write_recipe(tmp_path, layers=[
        {"name": "pines", "assets": ["builtin:pine"], "count": count}])
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    limit = 2048 if count == 1 else 2**20  # Only the larger of the two files passes it.
    result = subprocess.run(
        [lopsided.ROOT / "build/bin/strew", "scatter", recipe, "-o", path, "--assets"],
        capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert result.returncode == 4 and f"{tmp_path / failing}: " in result.stderr
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_stamp_turns_as_unreals_yaw_does(tmp_path):
    # It acts toward +X alone, and a yaw of 90 degrees takes Unreal's +X to its +Y.
    Image.fromarray(np.uint8([[0] * 6 + [255] * 2] * 8)).save(tmp_path / "stamp.png")
    recipe = lopsided.write_recipe(tmp_path)
    before = lopsided.table(recipe)
    lopsided.strew("erase", recipe, "--layer", "flags", "--space", "unreal", "--at", "25600,25600",
                   "--radius", "10000", "--stamp", tmp_path / "stamp.png", "--stamp-angle", "90")
    after = lopsided.table(recipe)
    gone = lopsided.numbers([row for row in before if row not in after], "x y z")
    assert len(gone) > 5 and lopsided.points_in("unreal", gone)[:, 1].min() > 25600


def test_a_texture_that_unreal_cannot_read_is_named(importer, tmp_path):
    path, _ = lopsided.scatter_export(tmp_path, lopsided.with_only_avif)
    with pytest.raises(importer.StrewError, match='"cloth" of "export" is image/avif.*PNG'):
        importer.import_layout(path)
    assert not unreal.level
