"""Maps that GDAL makes, and where Strew puts them, against gdalwarp and gdaltransform."""
import json
import os
import subprocess

import numpy as np
import pytest
from osgeo import gdal, osr

from test_rasters import COLUMNS, HILLS, ROOT, ROWS, bilinear, inspect, scatter, strew

US_FOOT = 1200 / 3937
ALPS = (9.3, 46.6)


def run(*command, text=None):
    return subprocess.run([str(word) for word in command], input=text, text=True, check=True,
                          capture_output=True).stdout


def transform(points, *options):
    lines = "".join(f"{x!r} {y!r}\n" for x, y in np.asarray(points, float).tolist())
    return np.loadtxt(run("gdaltransform", "-output_xy", *options, text=lines).splitlines(),
                      ndmin=2)


def write(path, values, system, grid, kind=gdal.GDT_Float32, options=(), no_data=None):
    dataset = gdal.GetDriverByName("GTiff").Create(str(path), *values.shape[::-1], 1, kind, options)
    dataset.GetRasterBand(1).WriteArray(values)
    if no_data is not None:
        dataset.GetRasterBand(1).SetNoDataValue(no_data)
    if system:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(system)
        dataset.SetSpatialRef(reference)
    if grid:
        dataset.SetGeoTransform(grid)
    dataset.FlushCache()
    return path


def grid_at(system, middle, cell, side, turn=0, down=-1):
    """The geotransform of a square about a longitude and a latitude."""
    east, north = transform([middle], "-s_srs", "EPSG:4326", "-t_srs", system)[0]
    cos, sin = cell * np.cos(np.radians(turn)), cell * np.sin(np.radians(turn))
    steps = np.array([[cos, -sin * down], [sin, cos * down]])
    left, top = (east, north) - steps.sum(axis=1) * side / 2
    return (left, *steps[0], top, *steps[1])


def dem(folder, system="EPSG:32632", middle=ALPS, cell=10, **more):
    return write(folder / "dem.tif", HILLS, system, grid_at(system, middle, cell, 49, **more))


def cover(folder, system, middle, cell, side=120, **more):
    """Classes 10 to 30 in blocks with no symmetry."""
    rows, columns = np.mgrid[0:side, 0:side]
    classes = 10 + 10 * ((columns // 9 + rows // 13 + (columns // 9) * (rows // 13) // 2) % 3)
    return write(folder / "cover.tif", classes, system, grid_at(system, middle, cell, side, **more),
                 gdal.GDT_Byte)


def samples_of(instances, path):
    """Their columns and rows in a heightmap that Strew does not flip."""
    return instances[:, ::2] / inspect(path)["sample_spacing"]


def assert_forest_lies_on(folder, heightmap, mask, shown=None, keys=(), **settings):
    """The forest is the lawn's instances that gdaltransform puts on class 10."""
    layer = {"density": 3000 / np.prod(inspect(heightmap)["size"]), "count": None}
    masks = {"m": {"image": mask.name, "classes": [10], "threshold": 0.5, **settings}}
    terrain = {"heightmap": heightmap.name, **dict(keys)}
    lawn = scatter(folder, terrain, layer)
    forest = scatter(folder, terrain, {**layer, "mask": "m"}, masks=masks)
    pixels = transform(samples_of(lawn, shown or heightmap) + 0.5, shown or heightmap, mask)
    classes = np.pad(gdal.Open(str(mask)).ReadAsArray(), 1)

    def wooded(shift):
        column, row = np.clip(np.floor(pixels + shift) + 1, 0, len(classes) - 1).astype(int).T
        return classes[row, column] == 10
    near = np.array([wooded((x, y)) for x in (-0.4, 0, 0.4) for y in (-0.4, 0, 0.4)])
    grown = np.isin(lawn[:, 0] + 1j * lawn[:, 2], forest[:, 0] + 1j * forest[:, 2])
    assert grown.sum() == len(forest) > 100
    assert grown[near.all(axis=0)].all() and not grown[~near.any(axis=0)].any()
    assert not grown[((pixels < 0) | (pixels > len(classes) - 2)).any(axis=1)].any()
    assert (grown == near[4]).mean() > 0.98


def refusal(folder, terrain, **more):
    layer = {"name": "a", "count": 9, **({"mask": "m"} if "masks" in more else {})}
    (folder / "bad.json").write_text(json.dumps({"terrain": terrain, "layers": [layer], **more}))
    result = strew("scatter", folder / "bad.json", "-o", folder / "bad.csv")
    assert result.returncode in (2, 3) and not (folder / "bad.csv").exists(), result.stderr
    return result.stderr


ALBERS = "+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +datum=NAD83"
LAMBERT = "+proj=lcc +lat_0=39 +lon_0=-105 +lat_1=38 +lat_2=41 +x_0=9e5 +datum=NAD27 +units=us-ft"
BESSEL = "+proj=tmerc +lon_0=9 +x_0=3500000 +ellps=bessel +towgs84=598,74,418,0.2,0,-2.5,6.7"
COVERS = {
    "wider": ("EPSG:32632", ALPS, 10), "finer": ("EPSG:32632", ALPS, 4.3),
    "ends inside": ("EPSG:32632", (9.303, 46.601), 3), "degrees": ("EPSG:4326", ALPS, 1e-4),
    "next zone": ("EPSG:32633", ALPS, 7), "north first": ("EPSG:3035", ALPS, 10),
    "swiss datum": ("EPSG:21781", ALPS, 6), "own datum": (BESSEL, ALPS, 8),
    "web": ("EPSG:3857", ALPS, 10), "esri": ("ESRI:102100", ALPS, 10),
    "own mercator": ("+proj=merc +lat_ts=40 +lon_0=5 +datum=WGS84", ALPS, 10),
    "sinusoidal": ("+proj=sinu +R=6371007.181", ALPS, 10), "grads": ("EPSG:27572", ALPS, 10)}


@pytest.mark.parametrize("name", COVERS)
def test_a_mask_lies_where_gdal_puts_it(name, tmp_path):
    assert_forest_lies_on(tmp_path, dem(tmp_path), cover(tmp_path, *COVERS[name]))


@pytest.mark.parametrize("system, cell, other, other_cell, middle", [
    ("EPSG:4301", 1e-4, "EPSG:32654", 10, (139, 35)),
    ("EPSG:6529+6360", 30, ALBERS, 10, (-106.5, 35)),
    ("EPSG:26913", 10, LAMBERT, 30, (-105.2, 39.5)),
    ("EPSG:27700", 10, "EPSG:4326", 1.5e-4, (-3, 54)),
    ("EPSG:3857", 20, "EPSG:25832", 10, (9, 58))])
def test_a_terrain_in_any_system_takes_a_mask(system, cell, other, other_cell, middle, tmp_path):
    assert_forest_lies_on(tmp_path, dem(tmp_path, system, middle, cell),
                          cover(tmp_path, other, middle, other_cell))


def test_a_mask_may_cross_the_antimeridian(tmp_path):
    dem(tmp_path, "EPSG:32760", (179.999, -16.8))
    cover(tmp_path, "EPSG:4326", (179.999, -16.8), 1e-4)
    x = scatter(tmp_path, "dem.tif", {"mask": "m"},
                masks={"m": {"image": "cover.tif", "classes": [10, 20, 30]}})[:, 0]
    assert x.min() < 20 and x.max() > 460


def test_rotated_grids(tmp_path):
    heightmap = dem(tmp_path, turn=30)
    assert inspect(heightmap)["sample_spacing"] == pytest.approx([10, 10])
    assert_forest_lies_on(tmp_path, heightmap, cover(tmp_path, "EPSG:32632", ALPS, 8, turn=-50))
    # With its rows the other way up it is the same ground, and no mirror image.
    mirrored = write(tmp_path / "up.tif", HILLS[::-1], "EPSG:32632",
                     grid_at("EPSG:32632", ALPS, 10, 49, turn=30, down=1))
    np.testing.assert_allclose(scatter(tmp_path, "up.tif"), scatter(tmp_path, "dem.tif"), atol=1e-2)
    assert_forest_lies_on(tmp_path, mirrored, tmp_path / "cover.tif", shown=heightmap)


def test_a_mask_on_the_terrains_grid_equals_its_crop(tmp_path):
    write(tmp_path / "dem.tif", HILLS, "EPSG:32632", (500000, 10, 0, 5200000, 0, -10))
    write(tmp_path / "wide.tif", np.tile(2 * HILLS, (3, 3)), "EPSG:32632",
          (499800, 10, 0, 5200330, 0, -10), gdal.GDT_Byte)
    run("gdalwarp", "-te", 500000, 5199510, 500490, 5200000, tmp_path / "wide.tif",
        tmp_path / "crop.tif")
    placed, cropped = (scatter(tmp_path, "dem.tif", {"mask": "m"}, masks={"m": mask})
                       for mask in ("wide.tif", {"image": "crop.tif", "stretch": True}))
    assert (placed == cropped).all()


def test_a_mask_that_misses_is_an_error(tmp_path):
    dem(tmp_path)
    cover(tmp_path, "EPSG:32632", (10.4, 46.6), 10)
    mask = {"image": "cover.tif", "classes": [10]}
    assert "misses the terrain" in refusal(tmp_path, "dem.tif", masks={"m": mask})
    assert len(scatter(tmp_path, "dem.tif", {"mask": "m"}, masks={"m": {**mask, "stretch": True}}))


def test_a_map_of_yes_and_no_is_a_mask_and_one_of_classes_must_say_which(tmp_path):
    grid = gdal.Open(str(dem(tmp_path))).GetGeoTransform()
    write(tmp_path / "ones.tif", 1 * (COLUMNS < 20), "EPSG:32632", grid, gdal.GDT_Byte)
    write(tmp_path / "full.tif", 255 * (COLUMNS < 20), "EPSG:32632", grid, gdal.GDT_Byte)
    ones, full = (scatter(tmp_path, "dem.tif", {"mask": "m", "count": None, "density": 0.01},
                          masks={"m": name}) for name in ("ones.tif", "full.tif"))
    assert len(ones) > 800 and (ones == full).all()
    cover(tmp_path, "EPSG:32632", ALPS, 10)
    assert '"classes"' in refusal(tmp_path, "dem.tif", masks={"m": "cover.tif"})


@pytest.mark.parametrize("system, middle, cell, height_unit", [
    ("EPSG:6529+6360", (-106.5, 35), 10, US_FOOT), ("EPSG:2222+8228", (-110, 33), 10, 0.3048),
    ("EPSG:2227+5703", (-121, 37.5), 10, 1), ("EPSG:32610+8052", (-123, 45), 1, US_FOOT),
    (LAMBERT, (-105.2, 39.5), 10, US_FOOT), ("EPSG:3857", (9, 58), 2, 1),
    ("ESRI:102100", (9, -58), 2, 1), ("EPSG:3395", (9, 8), 2, 1), ("EPSG:4087", (9, 50), 2, 1),
    ("EPSG:3413", (-45, 85), 2, 1), ("EPSG:4807", (2, 47), 1e-4, 1),
    ("EPSG:4979", ALPS, 1e-4, 1)])
def test_cells_and_heights_become_true_metres(system, middle, cell, height_unit, tmp_path):
    path = dem(tmp_path, system, middle, cell)
    flat = f"+proj=aeqd +lon_0={middle[0]} +lat_0={middle[1]} +datum=WGS84"
    here, right, below = transform([(24, 24), (25, 24), (24, 25)], "-t_srs", flat, path)
    spacing = np.hypot(*np.transpose([right - here, below - here]))
    assert inspect(path)["sample_spacing"] == pytest.approx(spacing, rel=5e-4)
    terrain = {"heightmap": path.name, "triangulation": "bilinear"}
    if system == LAMBERT:  # It has no vertical system.
        assert '"height_units"' in refusal(tmp_path, terrain)
        terrain["height_units"] = "feet"
    instances = scatter(tmp_path, terrain)
    np.testing.assert_allclose(
        instances[:, 1], bilinear(HILLS, *samples_of(instances, path).T) * height_unit, atol=1e-2)


@pytest.mark.parametrize("projection", [
    "laea +lat_0=45 +lon_0=8 +x_0=1000", "stere +lat_0=90 +lat_ts=70 +lon_0=-45",
    "sterea +lat_0=46 +lon_0=9 +k=0.9999", "lcc +lat_1=46 +lat_0=46 +lon_0=8 +k_0=0.999",
    "omerc +lat_0=46 +lonc=9 +alpha=30 +gamma=20 +k=0.9999", "somerc +lat_0=46.9 +lon_0=7.4",
    "cass +lat_0=46 +lon_0=9", "eqc +lat_ts=40", "aeqd +lat_0=46 +lon_0=8", "moll +lon_0=5",
    "eqdc +lat_0=40 +lon_0=8 +lat_1=43 +lat_2=49", "cea +lat_ts=30", "poly +lat_0=40 +lon_0=8",
    "omerc +lat_0=46 +lonc=9 +alpha=30 +gamma=20 +no_uoff", "tmerc +lon_0=9 +x_0=200000 +units=ft"])
def test_a_projection_with_no_code_is_read_from_its_parameters(projection, tmp_path):
    mask = cover(tmp_path, f"+proj={projection} +datum=WGS84", ALPS, 15)
    assert_forest_lies_on(tmp_path, dem(tmp_path), mask)


def test_a_scale_and_an_offset_beside_a_vertical_system(tmp_path):
    run("gdal_translate", "-a_scale", 0.5, "-a_offset", 100, "-a_srs", "EPSG:32632+5773",
        dem(tmp_path), tmp_path / "scaled.tif")
    assert inspect(tmp_path / "scaled.tif")["heights"][1] == HILLS.max() / 2 + 100


@pytest.mark.parametrize("system, middle, cell, key", [
    ("EPSG:4326", (9, 60), 0.2, '"latitude"'), ("EPSG:3857", (9, 60), 3e4, '"sample_spacing"'),
    ("+proj=sinu +R=6371007.181", (60, 50), 30, "right angles")])
def test_a_map_that_no_spacing_makes_true_stops(system, middle, cell, key, tmp_path):
    dem(tmp_path, system, middle, cell)
    assert key in refusal(tmp_path, "dem.tif")
    assert len(scatter(tmp_path, {"heightmap": "dem.tif", "sample_spacing": 10})) == 300


@pytest.mark.parametrize("name, options, kept", [
    ("a.tif", ["-co", "PROFILE=BASELINE", "-co", "TFW=YES"], "a.tfw"),
    ("a.tif", ["-co", "PROFILE=BASELINE"], "a.tif.aux.xml"),
    ("a.asc", ["-of", "AAIGrid"], "a.prj")])
def test_sidecars_place_a_heightmap(name, options, kept, tmp_path):
    middle = (-106.5, 35)
    path = tmp_path / name
    run("gdal_translate", *options, dem(tmp_path, "EPSG:6529", middle, 30), path)
    for sidecar in set(tmp_path.glob("a.*")) - {path, tmp_path / kept}:
        sidecar.unlink()
    if kept == "a.tfw":
        (tmp_path / "a.prj").write_text(run("gdalsrsinfo", "-o", "wkt_esri", "EPSG:6529"))
    feet = {"height_units": "feet"}
    np.testing.assert_allclose(scatter(tmp_path, {"heightmap": name, **feet}),
                               scatter(tmp_path, {"heightmap": "dem.tif", **feet}), atol=1e-2)
    assert_forest_lies_on(tmp_path, path, cover(tmp_path, "EPSG:4326", middle, 1e-4),
                          shown=tmp_path / "dem.tif", keys=feet)


def test_a_picture_with_a_world_file_and_a_stated_system(tmp_path):
    mask = tmp_path / "cover.png"
    run("gdal_translate", "-co", "WORLDFILE=YES", cover(tmp_path, "EPSG:32632", ALPS, 7), mask)
    assert_forest_lies_on(tmp_path, dem(tmp_path), mask)
    run("gdal_translate", "-co", "WORLDFILE=YES", cover(tmp_path, "EPSG:2056", ALPS, 7), mask)
    (tmp_path / "cover.png.aux.xml").unlink()
    settings = {"image": "cover.png", "classes": [10]}
    assert '"crs"' in refusal(tmp_path, "dem.tif", masks={"m": settings})
    stated, own = (scatter(tmp_path, "dem.tif", {"mask": "m"}, masks={"m": {**settings, **more}})
                   for more in ({"crs": "EPSG:2056"}, {"image": "cover.tif"}))
    np.testing.assert_allclose(stated, own, atol=1e-2)


def test_alpha_and_mask_bands_are_holes(tmp_path):
    grid = grid_at("EPSG:32632", ALPS, 10, 49)
    source = write(tmp_path / "void.tif", np.where(COLUMNS + ROWS > 50, -1, HILLS), "EPSG:32632",
                   grid, no_data=-1)
    wanted = scatter(tmp_path, "void.tif")
    assert (wanted[:, 0] + wanted[:, 2]).max() < 500
    run("gdalwarp", "-dstalpha", "-dstnodata", "None", source, tmp_path / "alpha.tif")
    for name, options in [("inner.tif", ["--config", "GDAL_TIFF_INTERNAL_MASK", "YES"]),
                          ("outer.tif", ["--config", "GDAL_TIFF_INTERNAL_MASK", "NO"]),
                          ("cog.tif", ["-of", "COG", "-co", "OVERVIEW_COUNT=1"])]:
        run("gdal_translate", "-b", 1, "-mask", "mask,1", "-a_nodata", "none", *options, source,
            tmp_path / name)
    for name in ("alpha.tif", "inner.tif", "outer.tif", "cog.tif"):
        assert gdal.Info(str(tmp_path / name)).count("NoData") == 0
        assert (scatter(tmp_path, name) == wanted).all(), name


def test_a_warped_masks_alpha_is_its_edge(tmp_path):
    run("gdalwarp", "-dstalpha", "-t_srs", "EPSG:32632", "-tr", 4, 4,
        cover(tmp_path, "EPSG:32632", ALPS, 4, side=70, turn=40), tmp_path / "warped.tif")
    dem(tmp_path)
    layer = {"mask": "m", "count": None, "density": 0.02}
    warped, turned = (len(scatter(tmp_path, "dem.tif", layer,
                                  masks={"m": {"image": name, "classes": [0, 10, 20, 30]}}))
                      for name in ("warped.tif", "cover.tif"))
    assert warped == pytest.approx(0.02 * 280 ** 2, rel=0.06) == turned


def test_min_is_white_reads_as_it_looks(tmp_path):
    dem(tmp_path)
    write(tmp_path / "black.tif", 2 * HILLS, None, None, gdal.GDT_Byte)
    write(tmp_path / "white.tif", 255 - 2 * HILLS, None, None, gdal.GDT_Byte,
          ["PHOTOMETRIC=MINISWHITE"])
    black, white = (scatter(tmp_path, {"heightmap": name, "height_range": [0, 9]}, {"mask": "m"},
                            masks={"m": name}) for name in ("black.tif", "white.tif"))
    assert (black == white).all()


def test_tiles_join_as_gdalwarp_joins_them(tmp_path):
    path = dem(tmp_path)
    (tmp_path / "tiles").mkdir()
    # They abut, share an edge and overlap, and leave the south-east corner bare.
    windows = {"c": (0, 0, 20, 25), "a": (20, 0, 29, 30), "b": (0, 24, 27, 25)}
    for name, window in windows.items():
        run("gdal_translate", "-srcwin", *window, "-co", "TFW=YES", path,
            tmp_path / f"tiles/{name}.tif")
    names = [f"tiles/{name}.tif" for name in windows]
    run("gdalwarp", "-dstnodata", -1, *(tmp_path / name for name in names), tmp_path / "all.tif")
    masks = {"m": {"image": cover(tmp_path, "EPSG:4326", ALPS, 1e-4).name, "classes": [10]}}
    wanted = scatter(tmp_path, "all.tif", {"mask": "m"}, masks=masks)
    for heightmap in (names, "tiles/*.tif", "til?s/*"):
        joined = scatter(tmp_path, {"heightmap": heightmap}, {"mask": "m"}, masks=masks)
        np.testing.assert_allclose(joined, wanted, atol=1e-2)

    run("gdal_translate", "-tr", 7, 7, path, tmp_path / "tiles/d.tif")
    assert "gdalwarp" in refusal(tmp_path, "tiles/*.tif")
    assert "no file matches" in refusal(tmp_path, "tiles/*.asc")


@pytest.mark.parametrize("start", [25, 24, 18])
def test_tiles_that_do_not_meet_stop(start, tmp_path):
    path = dem(tmp_path)
    gdal.Translate(str(tmp_path / "north.tif"), str(path), srcWin=[0, 0, 49, 25])
    terrain = {"heightmap": ["north.tif", "south.tif"]}

    def write_south(scale, offset):
        gdal.Translate(str(tmp_path / "south.tif"), str(path), srcWin=[3, start, 46, 49 - start],
                       scaleParams=[[0, 1, offset, offset + scale]])
    write_south(1, 0.1)  # Another survey.
    assert len(scatter(tmp_path, terrain)) == 300
    for scale, offset in [(1 / 0.3048, 0), (1, 48)]:  # Feet, and heights over the ellipsoid.
        write_south(scale, offset)
        assert "do not meet" in refusal(tmp_path, terrain)
    assert len(scatter(tmp_path, {**terrain, "tile_overlap": 0})) == 300


def test_a_tiles_stated_voids_hide_no_other_tile(tmp_path):
    grid = gdal.Open(str(dem(tmp_path))).GetGeoTransform()
    write(tmp_path / "over.tif", np.where(COLUMNS < 30, 0, HILLS), "EPSG:32632", grid)
    terrain = {"heightmap": ["dem.tif", "over.tif"]}
    assert '"no_data"' in refusal(tmp_path, terrain)
    assert (scatter(tmp_path, {**terrain, "no_data": 0}) == scatter(tmp_path, "dem.tif")).all()


@pytest.mark.parametrize("void", [0, -1, -999, 9999])
def test_the_unmarked_rim_of_a_warped_map_stops(void, tmp_path):
    source = write(tmp_path / "dem.tif", HILLS + 400, "EPSG:32632",
                   grid_at("EPSG:32632", ALPS, 10, 49, turn=20))
    gdal.Warp(str(tmp_path / "bare.tif"), str(source), warpOptions=[f"INIT_DEST={void}"])
    gdal.Warp(str(tmp_path / "marked.tif"), str(source), dstNodata=void)
    assert f'"no_data": {void} ' in refusal(tmp_path, "bare.tif")
    assert (scatter(tmp_path, {"heightmap": "bare.tif", "no_data": void}) ==
            scatter(tmp_path, "marked.tif")).all()


def test_a_sea_is_no_void_and_blended_voids_are_no_ground(tmp_path):
    grid = grid_at("EPSG:32632", ALPS, 10, 49)
    write(tmp_path / "coast.tif", np.maximum(HILLS - 50, 0), "EPSG:32632", grid)
    assert scatter(tmp_path, "coast.tif")[:, 1].min() == 0
    source = write(tmp_path / "void.tif", np.where(COLUMNS + ROWS > 70, -9999, HILLS),
                   "EPSG:32632", grid)
    gdal.Warp(str(tmp_path / "blended.tif"), str(source), width=80, height=80,
              resampleAlg="bilinear")
    assert "-srcnodata -9999" in refusal(tmp_path, "blended.tif")


@pytest.mark.parametrize("kind, white", [("Byte", 255), ("UInt16", 65535), ("Float32", 1)])
def test_a_map_that_was_rescaled_to_a_picture_stops(kind, white, tmp_path):
    low, high = HILLS.min(), HILLS.max()
    gdal.Translate(str(tmp_path / "levels.tif"), str(dem(tmp_path)),
                   options=f"-ot {kind} -scale {low} {high} 0 {white}")
    assert '"height_range"' in refusal(tmp_path, "levels.tif")
    np.testing.assert_allclose(
        scatter(tmp_path, {"heightmap": "levels.tif", "height_range": [low, high]}),
        scatter(tmp_path, "dem.tif"), atol=0.25)
    assert len(scatter(tmp_path, {"heightmap": "levels.tif", "height_units": "metres"})) == 300


def test_a_map_of_measurements_needs_its_scale(tmp_path):
    grid = gdal.Open(str(dem(tmp_path))).GetGeoTransform()
    write(tmp_path / "shares.tif", HILLS / 128, "EPSG:32632", grid)
    bare = write(tmp_path / "bare.tif", HILLS * 64, "EPSG:32632", grid, gdal.GDT_Int16)
    gdal.Translate(str(tmp_path / "scaled.tif"), str(bare), options=f"-a_scale {1 / 8192}")
    assert '"value_range"' in refusal(tmp_path, "dem.tif", masks={"m": "bare.tif"})
    shares, scaled = (scatter(tmp_path, "dem.tif", {"mask": "m"}, masks={"m": name})
                      for name in ("shares.tif", "scaled.tif"))
    assert (shares == scaled).all()


def test_a_map_on_a_terrain_with_no_place_stops(tmp_path):
    write(tmp_path / "plain.tif", HILLS, None, None)
    mask = {"image": cover(tmp_path, "EPSG:32632", ALPS, 10).name, "classes": [10]}
    assert '"stretch"' in refusal(tmp_path, "plain.tif", masks={"m": mask})
    stretched = {**mask, "stretch": True}
    assert len(scatter(tmp_path, "plain.tif", {"mask": "m"}, masks={"m": stretched}))
    cover(tmp_path, "EPSG:32632", ALPS, 10, side=49)  # It was made for the heightmap.
    assert len(scatter(tmp_path, "plain.tif", {"mask": "m"}, masks={"m": mask}))


@pytest.mark.parametrize("options", [["TILED=YES", "COMPRESS=DEFLATE"], ["COMPRESS=PACKBITS"]])
def test_a_large_tiff_is_read_by_window(options, tmp_path):
    side = 3072  # Past the size that is decoded at once.
    heights = np.zeros((side, side), "f4")
    heights[230:279, 230:279] = HILLS
    path = write(tmp_path / "big.tif", heights, "EPSG:32632", (5e5, 1, 0, 52e5, 0, -1),
                 options=options)
    # A block far away is spoilt, which only a run that reads it can notice.
    block = "9_2" if "TILED=YES" in options else "0_700"
    dataset = gdal.Open(str(path))
    start, size = (int(dataset.GetRasterBand(1).GetMetadataItem(f"BLOCK_{item}_{block}", "TIFF"))
                   for item in ("OFFSET", "SIZE"))
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(b"\x80" * size)
    layer = {"name": "a", "assets": ["builtin:rock"], "density": 0.1, "sink": False}
    (tmp_path / "r.json").write_text(json.dumps(
        {"terrain": {"heightmap": "big.tif", "triangulation": "bilinear"}, "layers": [layer]}))
    output = tmp_path / "out.csv"
    result = strew("scatter", tmp_path / "r.json", "--region", "230,230,278,278", "-o", output)
    assert result.returncode == 0, result.stderr
    rows = np.genfromtxt(output, delimiter=",", names=True)
    assert len(rows) > 150
    np.testing.assert_allclose(rows["y"], bilinear(heights, rows["x"], rows["z"]), atol=1e-2)
    result = strew("scatter", tmp_path / "r.json", "--region", "2400,690,2440,710", "-o", output)
    assert result.returncode == 3 and "big.tif" in result.stderr
    os.truncate(path, path.stat().st_size - 20)
    assert "damaged" in refusal(tmp_path, "big.tif")


def test_proj_is_loaded_only_for_a_map(tmp_path):
    def libraries(path):
        return subprocess.run([ROOT / "build/bin/strew", "inspect", path], capture_output=True,
                              text=True, env=os.environ | {"LD_DEBUG": "files"}).stderr
    assert "libproj" in libraries(dem(tmp_path))
    plain = write(tmp_path / "plain.tif", HILLS, None, None)
    assert "libproj" not in libraries(plain)
