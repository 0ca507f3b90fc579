"""Baked fields against gdaldem, and GeoJSON shapes against PROJ and GEOS."""
import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr, osr

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_PAM_ENABLED", "NO")
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("STREW_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
ROWS, COLUMNS = np.mgrid[0:90, 0:120]
HILLS = 300 + 40 * np.sin(COLUMNS / 7 + ROWS / 19) + 25 * np.cos(ROWS / 5) * np.sin(COLUMNS / 13)


def strew(*arguments):
    return subprocess.run([ROOT / "build/bin/strew", *arguments], capture_output=True, text=True)


def system(code):
    reference = osr.SpatialReference()
    reference.ImportFromEPSG(code)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def write_dem(folder, heights, code=32632, corner=(465000, 5249000), cell=10):
    path = folder / "dem.tif"
    dem = gdal.GetDriverByName("GTiff").Create(str(path), *heights.shape[::-1], 1, gdal.GDT_Float32)
    dem.SetGeoTransform((corner[0], cell, 0, corner[1], 0, -cell))
    dem.SetSpatialRef(system(code))
    dem.GetRasterBand(1).WriteArray(heights)
    return path


def write_recipe(folder, **keys):
    path = folder / "recipe.json"
    layers = [{"name": "trees", "spacing": 30}]
    path.write_text(json.dumps({"terrain": "dem.tif", "layers": layers, **keys}))
    return path


def bake(recipe, field, *flags):
    """The field's values, read back from a 16-bit PNG by GDAL."""
    image = recipe.parent / "field.png"
    result = strew("bake", "mask", recipe, "--field", field, "-o", image, "--json", *flags)
    assert result.returncode == 0, result.stderr
    told = json.loads(result.stdout)
    return told["black"] + gdal.Open(str(image)).ReadAsArray() / 65535 * (
        told["white"] - told["black"])


@pytest.mark.parametrize("sample", [None, "srtm-utm-int16.tif"])
def test_terrain_fields_agree_with_gdaldem(tmp_path, sample):
    if sample and not (DATA / "heightmaps").exists():
        pytest.skip("no sample data")
    heights = gdal.Open(str(DATA / "heightmaps" / sample)).ReadAsArray() if sample else HILLS
    dem = write_dem(tmp_path, np.maximum(heights, 0), cell=30 if sample else 10)
    recipe = write_recipe(tmp_path, layers=[{"name": "trees", "density": 0}])

    def gdaldem(mode, **options):
        made = gdal.DEMProcessing("", str(dem), mode, format="MEM", **options)
        return made.ReadAsArray()[1:-1, 1:-1].astype(float)

    def ours(field):
        return bake(recipe, field)[1:-1, 1:-1]

    slope = gdaldem("slope")
    assert slope.max() > 20
    assert np.abs(ours("slope(1)") - slope).max() < 0.005
    turn = (ours("aspect(1)") - gdaldem("aspect") + 180) % 360 - 180
    assert np.abs(turn[slope > 1]).max() < 0.02
    relief = gdaldem("TPI")
    assert np.abs(ours("relief(1)") - relief).max() < 2e-4 * np.abs(relief).max()
    shade = gdaldem("hillshade", azimuth=300, altitude=35)
    assert np.abs(1 + 254 * ours("light(300, 35, reach = 0)") - shade).max() < 0.6


@pytest.mark.parametrize("code, corner, cell", [
    (32632, (465000, 5249000), 10), (32725, (290000, 9115000), 10), (25833, (760000, 7700000), 10),
    (3857, (950000, 600000), 10), (4326, (8.5, 47.3), 0.0001)])
@pytest.mark.parametrize("degrees", [True, False])
def test_geojson_lands_where_gdal_puts_it(tmp_path, code, corner, cell, degrees):
    write_dem(tmp_path, HILLS, code, corner, cell)
    samples = ("POLYGON ((10 10, 100 20, 70 45, 110 80, 20 70, 10 10),"
               "(30 30, 50 30, 40 55, 30 30))")

    def moved(to):
        polygon = ogr.CreateGeometryFromWkt(samples)
        for ring in polygon:
            for i, (column, row) in enumerate(ring.GetPoints()):
                ring.SetPoint_2D(i, *to(column, row))
        return polygon

    on_map = moved(lambda u, v: (corner[0] + (u + 0.5) * cell, corner[1] - (v + 0.5) * cell))
    file = ogr.GetDriverByName("GeoJSON").CreateDataSource(str(tmp_path / "lake.geojson"))
    options = ["RFC7946=YES", "COORDINATE_PRECISION=10"] if degrees else []
    layer = file.CreateLayer("lake", system(code), options=options)
    feature = ogr.Feature(layer.GetLayerDefn())
    feature.SetGeometry(on_map)
    layer.CreateFeature(feature)
    del layer, file
    terrain = {"heightmap": "dem.tif", "sample_spacing": 10, "origin": [-500, 0, 70]}
    recipe = write_recipe(tmp_path, terrain=terrain, shapes={"lake": {"geojson": "lake.geojson"}})

    distances = bake(recipe, "distance(lake, 50)")
    lake = moved(lambda u, v: (10 * u, 10 * v))
    shore = lake.Boundary()
    for row, column in zip(ROWS.ravel()[::7], COLUMNS.ravel()[::7]):
        point = ogr.CreateGeometryFromWkt(f"POINT ({10 * column} {10 * row})")
        expected = min(shore.Distance(point), 50) * (-1 if lake.Contains(point) else 1)
        assert distances[row, column] == pytest.approx(expected, abs=0.005)


def test_a_baked_canopy_lies_over_the_trees_and_reads_back_as_a_mask(tmp_path):
    write_dem(tmp_path, HILLS, cell=2)
    layers = [{"name": "trees", "spacing": 14, "tint": ["#fff", "#8f8"],
               "attributes": {"up": "height"}}]
    recipe = write_recipe(tmp_path, layers=layers, fields={"canopy": "cover(trees)"})
    canopy = bake(recipe, "canopy", "--pixels", "477")
    assert canopy.shape == (357, 477) and 0.01 < canopy.mean() < 0.3
    assert strew("scatter", recipe, "-o", tmp_path / "out.csv").returncode == 0
    with open(tmp_path / "out.csv", newline="") as file:
        trees = list(csv.DictReader(file))
    assert len(trees) > 20
    for tree in trees:
        assert canopy[round(2 * float(tree["z"])), round(2 * float(tree["x"]))] == 1
        assert 0 <= float(tree["up"]) - float(tree["y"]) < 3

    (tmp_path / "field.png").rename(tmp_path / "canopy.png")
    recipe = write_recipe(tmp_path, masks={"baked": "canopy.png"})
    assert np.abs(bake(recipe, "baked", "--pixels", "477") - canopy).max() < 1e-3


@pytest.mark.parametrize("flipped", [False, True])
def test_a_mask_baked_on_a_unity_terrain_lines_up_with_its_file_and_reads_back(tmp_path, flipped):
    levels = np.round(HILLS[:65, :65] * 100)
    levels.astype("<u2").tofile(tmp_path / "terrain.raw")
    terrain = {"heightmap": "terrain.raw",
               "unity": {"size": [640, 655.36, 640], "flip_vertically": flipped}}
    recipe = write_recipe(tmp_path, terrain=terrain)
    assert np.abs(bake(recipe, "height", "--range", "0,400") - levels / 100).max() < 0.01
    (tmp_path / "field.png").rename(tmp_path / "baked.png")
    recipe = write_recipe(tmp_path, terrain=terrain, masks={"baked": "baked.png"})
    assert np.abs(bake(recipe, "baked * 400 - height")).max() < 0.01


@pytest.mark.parametrize("flipped", [False, True])
def test_grass_on_a_unity_terrain_leans_where_its_path_was_baked(tmp_path, flipped):
    np.round(HILLS[:65, :65]).astype("<u2").tofile(tmp_path / "terrain.raw")
    terrain = {"heightmap": "terrain.raw",
               "unity": {"size": [64, 1, 64], "flip_vertically": flipped}}
    grass = {"name": "grass", "assets": ["builtin:grass"], "density": 4,
             "direction": {"image": "way.png", "lean": 72}}
    recipe = write_recipe(tmp_path, terrain=terrain, layers=[grass])
    for words in (["bake", "direction", recipe, "--path=-8,10,-20,10", "--width", "4",
                   "-o", tmp_path / "way.png"], ["scatter", recipe, "-o", tmp_path / "out.csv"]):
        assert strew(*words).returncode == 0
    with open(tmp_path / "out.csv") as table:
        leaning = [(float(row["x"]), float(row["z"])) for row in csv.DictReader(table)
                   if float(row["qx"]) ** 2 + float(row["qz"]) ** 2 > 0.15]
    assert np.abs(np.mean(leaning, axis=0) - [-14, 10]).max() < 1


@pytest.mark.parametrize("flags, phrase", [
    (["--field", "1 + slop", "-o", "a.png"], "--field: column 5"),
    (["--field", "slope", "-o", "a.jpg"], ".png or .exr"),
    (["--field", "slope", "-o", "a.png", "--pixels", "1"], "--pixels"),
    (["--field", "slope", "-o", "a.png", "--pixels", "999999"], "16385"),
    (["--field", "slope", "-o", "a.png", "--range", "3,3"], "--range"),
    (["--field", "slope", "-o", "a.png", "--region=-90,-90,-9,-9"], "no ground")])
def test_bad_usage_writes_nothing(tmp_path, monkeypatch, flags, phrase):
    monkeypatch.chdir(tmp_path)
    write_dem(tmp_path, HILLS)
    result = strew("bake", "mask", write_recipe(tmp_path), *flags)
    assert result.returncode == 2 and phrase in result.stderr
    assert not list(tmp_path.glob("a.*"))
