"""Shapes against gdaltransform and ogr2ogr, the conversions in errors, and docs/shapes.md."""

import csv
import json
import pathlib
import re
import shutil
import subprocess

import numpy as np
import pytest
from manual_project import write_grid, write_maps
from osgeo import gdal, ogr

ROOT = pathlib.Path(__file__).resolve().parents[2]
STREW = ROOT / "build/bin/strew"
HEIGHTS = np.zeros((41, 41)) + np.arange(41) / 10 + 100
WELLS = [(3.25, 4.5), (36.5, 7.75), (20, 33.5)]  # Columns and rows.


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, text=None):
    return subprocess.run(words, input=text, check=True, capture_output=True, text=True).stdout


def gdaltransform(points, *words):
    text = "".join(f"{x} {y}\n" for x, y in points)
    lines = run("gdaltransform", "-output_xy", *words, text=text)
    return np.array([line.split() for line in lines.splitlines()], float)


def scatter(recipe):
    """The error, or else the x and z of each instance."""
    text = recipe if isinstance(recipe, str) else json.dumps(recipe)
    pathlib.Path("recipe.json").write_text(text)
    done = subprocess.run([STREW, "scatter", "recipe.json", "-o", "out.csv"],
                          capture_output=True, text=True)
    if done.returncode != 0:
        return done.stderr
    with open("out.csv", newline="") as file:
        return np.array([(float(row["x"]), float(row["z"])) for row in csv.DictReader(file)])


def on_wells(**shape):
    """A recipe whose instances cover a small disc at each point of a file, on 10 m samples."""
    return {"terrain": {"heightmap": "dem.tif", "sample_spacing": 10, "height_units": "metres"},
            "shapes": {"wells": {"geojson": "wells.geojson", "radius": 1, **shape}},
            "layers": [{"name": "a", "grid_size": 0.125, "jitter": 0, "footprint": 0,
                        "include": "wells"}]}


def assert_on_wells(places):
    assert not isinstance(places, str), places
    for well in 10 * np.array(WELLS):
        near = places[np.linalg.norm(places - well, axis=1) < 2]
        assert len(near) > 180 and np.linalg.norm(near.mean(0) - well) < 0.03


def write_wells(code, path="wells.geojson", *options):
    points = gdaltransform(np.array(WELLS) + 0.5, "-t_srs", code, "dem.tif")
    pathlib.Path("wells.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    run("ogr2ogr", "-a_srs", code, "-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y",
        *options, path, "wells.csv")


@pytest.mark.parametrize("terrain, transform, shapes", [
    (6339, (500000, 10, 0, 4200000, 0, -10), "EPSG:4326"),  # NAD83(2011).
    (26910, (500000, 10, 0, 5000200, 0, -10), "EPSG:26910+5703"),  # Compound.
    (32632, (500000, 8, 6, 5000000, 6, -8), "EPSG:4326"),  # Rotated.
    (4301, (139, 1e-4, 0, 35.02, 0, -1e-4), "EPSG:4326"),  # The Tokyo datum, 465 m off.
    (27700, (325000, 10, 0, 673000, 0, -10), "EPSG:3857"),
    (2056, (2660000, 10, 0, 1190000, 0, -10), "EPSG:3035"),  # Its axes are north, then east.
    (6529, (1500000, 30, 0, 1400000, 0, -30), "EPSG:26913"),  # US feet.
    (32760, (819300, 10, 0, 8140000, 0, -10), "EPSG:4326"),  # Across longitude 180.
    (4326, (8.5, 1e-4, 0, 47.3, 0, -1e-4), "EPSG:21781")])
def test_shapes_land_where_gdaltransform_puts_them(terrain, transform, shapes):
    write_grid("dem.tif", HEIGHTS, terrain, transform)
    write_wells(shapes)
    assert_on_wells(scatter(on_wells()))


def test_a_system_that_the_file_leaves_out_stops_the_run_until_it_is_given():
    write_grid("dem.tif", HEIGHTS, 2056, (2660000, 10, 0, 1190000, 0, -10))
    write_wells("EPSG:32632")
    wells = json.loads(pathlib.Path("wells.geojson").read_text())
    del wells["crs"]
    pathlib.Path("wells.geojson").write_text(json.dumps(wells))
    assert '"crs"' in scatter(on_wells())
    assert_on_wells(scatter(on_wells(crs="EPSG:32632")))


def convert(error):
    """Runs the first command that an error gives."""
    run("sh", "-c", re.search("`(.*?)`", error)[1])


@pytest.mark.parametrize("extension", ["shp", "gpkg", "fgb", "kml", "gml", "mif", "geojsonl"])
def test_the_command_for_a_file_of_shapes_works(extension):
    write_grid("dem.tif", HEIGHTS, 32632, (500000, 10, 0, 5000000, 0, -10))
    code = "EPSG:4326" if extension in ("kml", "mif") else "EPSG:25832"
    write_wells(code, f"it's $1.{extension}")
    convert(scatter(on_wells(geojson=f"it's $1.{extension}")))
    assert_on_wells(scatter(on_wells(geojson="it's $1.geojson")))


@pytest.mark.parametrize("extension", ["vrt", "xyz", "bil", "img", "nc", "gpkg", "bt"])
def test_the_command_for_a_raster_works_and_replaces_nothing(extension):
    write_grid("dem.tif", HEIGHTS, 32632, (500000, 10, 0, 5000000, 0, -10))
    run("gdal_translate", "dem.tif", f"dem.{extension}")
    layers = [{"name": "a", "spacing": 40}]
    error = scatter({"terrain": f"dem.{extension}", "layers": layers})
    convert(error[error.index("`gdal_translate"):])
    assert np.array_equal(scatter({"terrain": "dem-2.tif", "layers": layers}),
                          scatter({"terrain": "dem.tif", "layers": layers}))


@pytest.mark.skipif(not shutil.which("blender"), reason="no Blender")
def test_the_command_for_a_model_works():
    write_grid("dem.tif", HEIGHTS, 32632, (500000, 10, 0, 5000000, 0, -10))
    pathlib.Path("my oak.obj").write_text("v -1 0 0\nv 1 0 0\nv 0 4 0\nv 0 0 1\nf 1 2 3\nf 1 4 3\n")
    layer = {"name": "a", "spacing": 40}
    convert(scatter({"terrain": "dem.tif", "layers": [{**layer, "assets": "my oak.obj"}]}))
    places = scatter({"terrain": "dem.tif", "layers": [{**layer, "assets": "my oak.glb"}]})
    assert not isinstance(places, str) and len(places) > 10


def test_the_command_for_an_osm_extract_gives_roads_with_their_widths():
    write_grid("dem.tif", HEIGHTS, 32632, (499995, 10, 0, 5000005, 0, -10))
    ends = gdaltransform([(0.5, 20.5), (40.5, 20.5)], "-t_srs", "EPSG:4326", "dem.tif")
    nodes = "".join(f'<node id="{i + 1}" lon="{x}" lat="{y}"/>' for i, (x, y) in enumerate(ends))
    pathlib.Path("map.osm").write_text(
        f'<?xml version="1.0"?><osm version="0.6">{nodes}<way id="1"><nd ref="1"/><nd ref="2"/>'
        '<tag k="highway" v="primary"/><tag k="width" v="40 ft"/></way></osm>')

    def on_road(file):
        return scatter({"terrain": "dem.tif", "shapes": {"road": {"geojson": file}},
                        "layers": [{"name": "a", "density": 1, "footprint": 0, "include": "road"}]})

    convert(on_road("map.osm"))
    across = on_road("map.geojson")[:, 1]
    assert (across.min(), across.max()) == pytest.approx((200 - 6.096, 200 + 6.096), abs=0.2)


def test_the_worked_example_grows_its_forest_where_the_maps_have_one(tmp_path):
    write_maps(tmp_path)
    section = (ROOT / "docs/shapes.md").read_text().split("## From real maps")[1]
    recipe = re.search(r"```jsonc\n(.*?)```", section, re.S)[1]
    trees = scatter(recipe)
    assert not isinstance(trees, str), trees
    lattice = np.mgrid[2:600:8, 2:600:8].reshape(2, -1).T
    cover = gdal.Open("landcover.tif").ReadAsArray()

    def forest_near(places, cells):
        """For each place, which corners of a square around it are forest in the land cover."""
        x, y = gdaltransform(places / 5 + 0.5, "dem.tif", "landcover.tif").T
        return np.array([cover[(y + down).astype(int), (x + across).astype(int)] > 20
                         for down in (-cells, cells) for across in (-cells, cells)])

    run("ogr2ogr", "-t_srs", "EPSG:2056", "swiss.geojson", "osm.geojson")
    primary, track, ring, footway, house = [
        ogr.CreateGeometryFromJson(json.dumps(feature["geometry"]))
        for feature in json.loads(pathlib.Path("swiss.geojson").read_text())["features"]]

    def distances(places, geometry):
        points = (f"POINT ({2_660_000 + x} {1_190_000 - z})" for x, z in places)
        return np.array([geometry.Distance(ogr.CreateGeometryFromWkt(point)) for point in points])

    # An edge is soft over half a cell, and over a 5 m sample of the terrain that it is laid on.
    assert forest_near(trees, 0.5 + 0.25).any(0).all()
    open_ground = np.ones(len(lattice), bool)
    for geometry, clear in [(primary, 6.25 + 1), (track, 2.5 + 1), (ring.Boundary(), 3.96 + 1),
                            (house, 6)]:
        assert clear < distances(trees, geometry).min() < clear + 5
        open_ground &= distances(lattice, geometry) > clear + 2
    assert distances(trees, footway).min() < 0.5 and (distances(trees, ring) == 0).sum() > 100
    area = 64 * (forest_near(lattice, 0.25).mean(0) * open_ground).sum()
    assert len(trees) == pytest.approx(0.02 * area, rel=0.05)
