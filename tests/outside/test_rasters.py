"""Strew's raster readers against GDAL, through the command line."""
import csv
import json
import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr

gdal.UseExceptions()
gdal.SetConfigOption("GDAL_PAM_ENABLED", "NO")
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("STREW_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
SAMPLES = sorted(path for folder in ("heightmaps", "masks", "pngsuite")
                 for path in (DATA / folder).glob("*"))
MAPS = [path for path in SAMPLES if path.suffix in (".tif", ".asc", ".hgt")]
RAW = {"gameplay-256.r16": (256, 256, 12), "jacksboro-403x344-converted.r32": (403, 344, 4)}
# The one setting that a sample needs, or is warned of. No other heightmap may raise a word.
NEEDS = {"jacksboro-403x344-converted.r32": '"resolution": [403, 344]',
         "mapzen-terrarium.png": '"encoding": "terrarium"',
         "gazebo-untagged-voids-f32.tif": '"no_data": -32768',
         "srtm-colorado-degrees.asc": '"map_units": "degrees"',
         "etopo1-world-f32.tif": '"latitude"',
         "terrain3d-mountain.exr": '"height_range"',
         "terrain3d-terrain.exr": '"height_range"'}
ROWS, COLUMNS = np.mgrid[0:49, 0:49]
HILLS = np.round(60 + 30 * np.sin(COLUMNS / 5 + ROWS / 17) + 25 * np.cos(ROWS / 7))


def strew(*arguments):
    return subprocess.run([ROOT / "build/bin/strew", *arguments], capture_output=True, text=True)


def inspect(path, *flags):
    result = strew("inspect", path, "--json", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def scatter(folder, terrain, layer=None, **more):
    """The x, y and z of instances that rest on the ground by their origins alone."""
    layer = {"name": "a", "assets": ["builtin:rock"], "count": 300, "sink": False,
             "footprint": 0, **(layer or {})}
    layer = {key: value for key, value in layer.items() if value is not None}
    (folder / "recipe.json").write_text(json.dumps({"terrain": terrain, "layers": [layer], **more}))
    result = strew("scatter", folder / "recipe.json", "-o", folder / "out.csv")
    assert result.returncode == 0, result.stderr
    with open(folder / "out.csv", newline="") as file:
        return np.array([[float(row[axis]) for axis in "xyz"] for row in csv.DictReader(file)])


def bilinear(values, x, z):
    column, row = x.astype(int), z.astype(int)
    u, v = x - column, z - row
    return ((values[row, column] * (1 - u) + values[row, column + 1] * u) * (1 - v) +
            (values[row + 1, column] * (1 - u) + values[row + 1, column + 1] * u) * v)


def read_exr(data):
    """Scan lines, plain or zipped, with channels of one type. Debian's GDAL reads no EXR."""
    header, at = {}, 8
    while data[at]:
        name, kind, _ = data[at:at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        size = struct.unpack_from("<i", data, at - 4)[0]
        header[name], at = data[at:at + size], at + size
    names = b"".join(re.findall(rb"(?s)(\w)\0.{16}", header[b"channels"]))
    kind = "<f2" if header[b"channels"][2] == 1 else "<f4"
    columns, rows = (end + 1 for end in struct.unpack("<4i", header[b"dataWindow"])[2:])
    lines = {0: 1, 3: 16}[header[b"compression"][0]]
    blocks = []
    for start in struct.unpack_from(f"<{-(-rows // lines)}Q", data, at + 1):
        block = data[start + 8:start + 8 + struct.unpack_from("<i", data, start + 4)[0]]
        if lines > 1:
            steps = np.frombuffer(zlib.decompress(block), "u1").astype(int) - 128
            block = (np.cumsum(steps) + 128).astype("u1").reshape(2, -1).T.tobytes()
        blocks.append(block)
    planes = np.frombuffer(b"".join(blocks), kind).reshape(rows, len(names), columns)
    return np.array([planes[:, names.index(name)] for name in b"RGBYA" if name in names], float)


def open_sample(path, folder):
    if path.name in RAW:
        (folder / "raw.bin").symlink_to(path)
        (folder / "raw.hdr").write_text(
            "ENVI\nsamples = {}\nlines = {}\nbands = 1\ndata type = {}\nbyte order = 0\n"
            .format(*RAW[path.name]))
        return gdal.Open(str(folder / "raw.bin"))
    if path.suffix == ".exr":
        path = save(folder / "exr.tif", read_exr(path.read_bytes()))
    if path.match("basi*16.png"):  # GDAL 3.6 swaps their bytes; their plain twins hold the same.
        path = path.with_name(path.name.replace("basi", "basn"))
    return gdal.Open(str(path))


def values_of(band):
    values = band.ReadAsArray().astype(float)
    if band.GetNoDataValue() is not None and not band.GetColorTable():
        values[values == np.float32(band.GetNoDataValue())] = np.nan
    return values


def save(path, values=HILLS, kind=gdal.GDT_Float32, options=(), driver="GTiff", epsg=None,
         transform=None, prepare=None):
    bands = values.reshape(-1, *values.shape[-2:])
    dataset = gdal.GetDriverByName("MEM").Create("", *bands.shape[::-1], kind)
    for index, band in enumerate(bands):
        dataset.GetRasterBand(index + 1).WriteArray(band)
    if epsg:
        system = osr.SpatialReference()
        system.SetFromUserInput(f"EPSG:{epsg}")
        dataset.SetSpatialRef(system)
        dataset.SetGeoTransform(transform or (1000, 10, 0, 2000, 0, -10))
    if prepare:
        prepare(dataset, dataset.GetRasterBand(1))
    gdal.GetDriverByName(driver).CreateCopy(str(path), dataset, options=list(options))
    return path


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_sample_agrees_with_gdal(path, tmp_path):
    dataset = open_sample(path, tmp_path)
    bands = [values_of(dataset.GetRasterBand(index + 1)) for index in range(dataset.RasterCount)]
    size = [dataset.RasterXSize, dataset.RasterYSize]
    flags = ["--resolution", "{},{}".format(*size)] if path.name in RAW else []
    if "untagged-voids" in path.name:
        bands[0][bands[0] == -32768] = np.nan
        flags = ["--no-data=-32768"]
    info = inspect(path, *flags)
    assert [info["columns"], info["rows"]] == size
    clear = dataset.GetRasterBand(1).GetMaskBand().ReadAsArray() == 0
    palette = dataset.GetRasterBand(1).GetColorTable()
    if palette:
        alphas = np.array([palette.GetColorEntry(index)[3] for index in range(palette.GetCount())])
        clear = (alphas[bands[0].astype(int)] == 0) & (path.suffix == ".png")
    clear &= not clear.all()  # Some splat maps leave their alpha unused.
    assert info["holes"] == (np.isnan(bands[0]) | clear).sum()
    assert [[channel["min"], channel["max"]] for channel in info["channels"]] == [
        [np.nanmin(band), np.nanmax(band)] for band in bands]

    heights = bands[0]
    if palette:
        reds = np.array([palette.GetColorEntry(index)[0] for index in range(palette.GetCount())])
        heights = reds[heights.astype(int)]
    terrain = {"heightmap": str(path), "channel": "r", "sample_spacing": 1,
               "triangulation": "bilinear"}
    if path.name in RAW:
        terrain["resolution"] = size
    if NEEDS.get(path.name) == '"height_range"' or path.name == "terrain3d-vegetation.exr":
        terrain["height_range"] = [0, 1]
    if "heights" not in info or palette:
        bits = dataset.GetRasterBand(1).GetMetadataItem("NBITS", "IMAGE_STRUCTURE")
        top = 255 if palette else 2 ** int(bits or info["sample_type"][1:]) - 1
        terrain["height_range"] = [0, top]
    x, y, z = scatter(tmp_path, terrain).T
    assert len(y) == 300
    np.testing.assert_allclose(y, bilinear(heights, x, z), rtol=1e-6,
                               atol=1e-3 + 1e-6 * np.nanmax(abs(heights)))


@pytest.mark.parametrize("path", [path for path in SAMPLES if path.parent.name == "heightmaps"],
                         ids=lambda path: path.name)
def test_heightmap_loads_quietly_or_names_its_setting(path):
    said = strew("inspect", path).stderr
    assert NEEDS[path.name] in said if path.name in NEEDS else said == ""


@pytest.mark.parametrize("path", MAPS, ids=lambda path: path.name)
def test_sample_lies_where_gdal_puts_it(path):
    dataset = gdal.Open(str(path))
    left, width, _, top, _, height = dataset.GetGeoTransform()
    info = inspect(path)
    assert [info["georeference"][key] for key in ("east", "north", "east_step", "north_step")] == (
        pytest.approx([left + width / 2, top + height / 2, width, height], rel=1e-9, abs=1e-9))
    spacing = [width, -height]
    if width <= 1:  # Degrees, which PROJ measures on a map that is true at the middle.
        latitude = top + height * dataset.RasterYSize / 2
        degrees, flat = osr.SpatialReference(), osr.SpatialReference()
        degrees.ImportFromProj4("+proj=longlat +datum=WGS84")
        flat.ImportFromProj4(f"+proj=aeqd +lat_0={latitude} +datum=WGS84")
        to_metres = osr.CoordinateTransformation(degrees, flat)
        east, north, _ = to_metres.TransformPoint(1e-4, latitude + 1e-4)
        spacing = [width * east * 1e4, -height * north * 1e4]
    elif path.name == "landcover-palette.tif":  # Puerto Rico, where its projection is 3% off.
        flat = "+proj=aeqd +lon_0=-66.2 +lat_0=18.2 +datum=WGS84"
        to_metres = gdal.Transformer(dataset, None, [f"DST_SRS={flat}"])
        ends = np.array(to_metres.TransformPoints(0, [(41.5, 23), (42.5, 23), (42, 22.5),
                                                      (42, 23.5)])[0])
        spacing = np.linalg.norm(ends[1::2] - ends[::2], axis=1)
    assert info["sample_spacing"] == pytest.approx(spacing, rel=1e-5)


TYPES = ("Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Float64")
TIFFS = [(kind, []) for kind in TYPES] + [
    ("Byte", ["PIXELTYPE=SIGNEDBYTE"]), ("Byte", ["NBITS=7"]), ("UInt16", ["NBITS=12"]),
    ("Float32", ["NBITS=16"]), ("Float64", ["ENDIANNESS=BIG", "BIGTIFF=YES"]),
    ("Int16", ["COMPRESS=LZW", "PREDICTOR=2", "BLOCKYSIZE=5"]),
    ("Float32", ["COMPRESS=DEFLATE", "PREDICTOR=3", "TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=16"])
] + [("Float32", [f"COMPRESS={codec}"]) for codec in ("PACKBITS", "ZSTD", "LZMA", "LERC")]


def test_every_lossless_format_gives_the_same_instances(tmp_path):
    HILLS.astype("<f4").tofile(tmp_path / "a.r32")
    rules = {"slope": [0, 20], "sink": True, "footprint": 2}
    wanted = scatter(tmp_path, {"heightmap": "a.r32", "sample_spacing": 10}, rules)
    assert len(wanted) == 300
    for kind, options in TIFFS:
        path = save(tmp_path / "a.tif", HILLS, gdal.GetDataTypeByName(kind), options, epsg=32632)
        assert (scatter(tmp_path, {"heightmap": path.name}, rules) == wanted).all(), (kind, options)
    save(tmp_path / "a.asc", driver="AAIGrid", epsg=32632)
    assert (scatter(tmp_path, {"heightmap": "a.asc"}, rules) == wanted).all()
    HILLS.astype("<u2").tofile(tmp_path / "a.r16")
    HILLS.astype("u1").tofile(tmp_path / "a.r8")
    for name, driver, top in [("a.r16", None, 65535), ("a.r8", None, 255), ("a.png", "PNG", 65535),
                              ("b.png", "PNG", 255), ("a.pgm", "PNM", 65535), ("a.bmp", "BMP", 255)
                              ]:
        if driver:
            kind = gdal.GDT_Byte if top == 255 else gdal.GDT_UInt16
            save(tmp_path / name, kind=kind, driver=driver)
        terrain = {"heightmap": name, "size": 480, "height_range": [0, top]}
        assert (scatter(tmp_path, terrain, rules) == wanted).all(), name


@pytest.mark.parametrize("options", [["INTERLEAVE=BAND"], ["INTERLEAVE=PIXEL", "TILED=YES"]])
def test_bands_are_chosen_by_number(options, tmp_path):
    bands = np.stack([HILLS + 100 * band for band in range(6)])
    path = save(tmp_path / "a.tif", bands, options=options)
    assert inspect(path, "--channel", "6")["max"] == HILLS.max() + 500


def test_jpeg_in_tiff(tmp_path):
    path = save(tmp_path / "a.tif", np.stack([HILLS] * 3), gdal.GDT_Byte,
                ["COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=100"])
    assert inspect(path)["max"] == pytest.approx(HILLS.max(), abs=2)


def test_scale_offset_and_feet(tmp_path):
    def prepare(_, band):
        band.SetScale(0.5)
        band.SetOffset(-20)
        band.SetUnitType("ft")
    path = save(tmp_path / "a.tif", kind=gdal.GDT_UInt16, epsg=2227, prepare=prepare)
    info = inspect(path)
    assert info["max"] == HILLS.max() and not info["warnings"]
    spacing = 10 * 1200 / 3937
    assert info["sample_spacing"] == pytest.approx([spacing] * 2, rel=1e-12)
    x, y, z = scatter(tmp_path, {"heightmap": "a.tif", "triangulation": "bilinear"}).T
    feet = bilinear(HILLS, x / spacing, z / spacing) / 2 - 20
    np.testing.assert_allclose(y, feet * 0.3048, atol=1e-3)
    info = inspect(save(tmp_path / "b.tif", epsg="32610+6360"))
    assert info["heights"][1] == pytest.approx(HILLS.max() * 1200 / 3937)


def test_north_is_toward_minus_z_and_the_georeference_is_kept(tmp_path):
    save(tmp_path / "area.tif", epsg=32632)
    save(tmp_path / "point.tif", epsg=32632,
         prepare=lambda dataset, _: dataset.SetMetadataItem("AREA_OR_POINT", "Point"))
    save(tmp_path / "south-up.tif", HILLS[::-1], epsg=32632, transform=(1000, 10, 0, 1510, 0, 10))
    wanted = scatter(tmp_path, {"heightmap": "area.tif"})
    for name in ("point.tif", "south-up.tif"):
        assert (scatter(tmp_path, {"heightmap": name}) == wanted).all()
        assert inspect(tmp_path / name)["georeference"] == {
            "crs": "EPSG:32632", "east": 1005, "north": 1995, "east_step": 10, "north_step": -10}
    for output in ("out.strew", "out.glb"):
        assert strew("scatter", tmp_path / "recipe.json", "-o", tmp_path / output).returncode == 0
        assert inspect(tmp_path / output)["crs"] == "EPSG:32632"


def test_nothing_stands_in_or_over_a_hole(tmp_path):
    hole = (ROWS >= 16) & (ROWS < 32) & (COLUMNS >= 16) & (COLUMNS < 32)
    save(tmp_path / "nan.tif", np.where(hole, np.nan, HILLS))
    save(tmp_path / "sparse.tif", np.where(hole, -9999, HILLS),
         options=["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16", "SPARSE_OK=YES"],
         prepare=lambda _, band: band.SetNoDataValue(-9999))
    save(tmp_path / "whole.tif")
    save(tmp_path / "holes.png", hole * 255, gdal.GDT_Byte, driver="PNG")
    layer = {"count": 3000, "footprint": 1.5}
    wanted = scatter(tmp_path, {"heightmap": "nan.tif"}, layer)
    outside = np.maximum(abs(wanted[:, ::2] - 23.5) - 8.5, 0)
    assert len(wanted) == 3000 and 1.5 <= np.hypot(*outside.T).min() < 2.5
    assert (scatter(tmp_path, {"heightmap": "sparse.tif"}, layer) == wanted).all()
    masked = {"heightmap": "whole.tif", "holes": "holes.png"}
    assert (scatter(tmp_path, masked, layer) == wanted).all()


@pytest.mark.skipif(not SAMPLES, reason="no sample data; set STREW_TEST_DATA")
def test_land_cover_is_taken_by_class(tmp_path):
    path = DATA / "masks" / "landcover-palette.tif"
    classes = gdal.Open(str(path)).ReadAsArray()
    save(tmp_path / "flat.tif")
    terrain = {"heightmap": "flat.tif", "size": [classes.shape[1] - 1, classes.shape[0] - 1]}
    masks = {"m": {"image": str(path), "classes": [42, 71], "threshold": 0.9, "stretch": True}}
    x, _, z = scatter(tmp_path, terrain, {"mask": "m"}, masks=masks).T
    assert set(classes[np.round(z).astype(int), np.round(x).astype(int)]) == {42, 71}


def test_a_truncated_file_is_exit_3_and_writes_nothing(tmp_path):
    path = save(tmp_path / "a.tif", epsg=32632)
    path.write_bytes(path.read_bytes()[:-100])
    result = strew("scatter", path, "-o", tmp_path / "out.csv")
    assert result.returncode == 3 and "a.tif" in result.stderr
    assert not (tmp_path / "out.csv").exists()
