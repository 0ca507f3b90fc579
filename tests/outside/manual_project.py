"""A small project that has every file which the manual's examples name."""

import base64
import json
import struct

import numpy as np
from osgeo import gdal, osr
from PIL import Image

SHAPES = {
    "road": {"path": [[0, 90], [300, 120], [1024, 100]], "width": 6},
    "gorge": {"circle": [60, 60], "radius": 30},
}
LAYERS = [
    {"name": "rocks", "assets": ["builtin:rock"], "density": 0.0005, "spacing": 5},
    {"name": "boulders", "assets": ["builtin:rock"], "density": 0.0005, "spacing": 9},
    {"name": "trees", "density": 0.003, "spacing": 4, "avoid": {"rocks": 0.5}},
    {"name": "grass", "assets": ["builtin:grass"], "density": 0.003},
    {"name": "meadow", "assets": ["builtin:flower"], "density": 0.003},
]
RECIPE = {
    "terrain": {"heightmap": "height.png", "size": 1024, "height_range": [0, 60]},
    "shapes": SHAPES,
    "fields": {"wet": "noise(50)"},
    "layers": LAYERS,
}


def write_model(path, nodes, size=1.0):
    """Two crossed, green and upright cards in each node."""
    corners = [(-1, 0, 0), (1, 0, 0), (1, 4, 0), (-1, 0, 0), (1, 4, 0), (-1, 4, 0)]
    points = np.array(corners + [(z, y, x) for x, y, z in corners], "<f4") * np.float32(size / 4)
    data = points.tobytes() + np.tile(np.array([0, 1, 0], "<f4"), 12).tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}
    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    text = json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": [{"name": name, "mesh": 0} for name in nodes],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}}]}],
        "accessors": [{**accessor, **bounds}, {**accessor, "byteOffset": points.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 12}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(head + text if path.suffix == ".glb" else text)


def write_images(folder):
    z, x = np.mgrid[0:129, 0:129] / 128
    hills = 0.5 + 0.2 * np.sin(5 * x) * np.cos(4 * z)
    heights = (hills * 65535).astype("<u2")
    for name in ("height.png", "hills.png"):
        Image.fromarray(heights.astype("<i4")).save(folder / name)
    for column in (0, 1):
        tile = heights[:65, 64 * column:64 * column + 65]
        Image.fromarray(tile.astype("<i4")).save(folder / f"hills_x{column}_y0.png")
    (folder / "hills.r16").write_bytes(heights.tobytes())
    for name in ("survey.tif", "rain.tif"):
        Image.fromarray((hills * 100).astype("<f4")).save(folder / name)
    Image.fromarray((40 + 4 * x).astype("u1")).save(folder / "cover.tif")
    colours = (np.dstack([x, z, hills, hills])[:128, :128] * 255).astype("u1")
    for name in ("splat.png", "colour.png", "field.png", "smoke.png", "sheet.png"):
        Image.fromarray(colours).save(folder / name)


def system(code):
    reference = osr.SpatialReference()
    reference.SetFromUserInput(f"EPSG:{code}" if isinstance(code, int) else code)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def write_grid(path, values, code, transform):
    kind = gdal.GDT_Byte if values.dtype == np.uint8 else gdal.GDT_Float32
    grid = gdal.GetDriverByName("GTiff").Create(str(path), *values.shape[::-1], 1, kind)
    grid.SetGeoTransform(transform)
    grid.SetSpatialRef(system(code))
    grid.GetRasterBand(1).WriteArray(values)


def write_maps(folder):
    """600 m of made-up Switzerland, in the three systems of docs/shapes.md."""
    east, north = 2_660_000, 1_190_000
    z, x = np.mgrid[0:121, 0:121] * 5.0
    heights = 700 + 25 * np.sin(x / 110) * np.cos(z / 140)
    write_grid(folder / "dem.tif", heights, 2056, (east - 2.5, 5, 0, north + 2.5, 0, -5))
    (folder / "lidar").mkdir()
    for name, first, end in (("west.tif", 0, 60), ("east.tif", 60, 121)):
        for path in (folder / name, folder / "lidar" / name):
            write_grid(path, heights[:, first:end], 2056,
                       (east - 2.5 + 5 * first, 5, 0, north + 2.5, 0, -5))

    def moved(code, points):
        change = osr.CoordinateTransformation(system(2056), system(code))
        return [change.TransformPoint(east + x, north - z)[:2] for x, z in points]

    rows, columns = np.mgrid[0:100, 0:100]
    classes = np.array([12, 23, 24, 25], "u1")[(rows // 9 + 2 * (columns // 7)) % 4]
    left, top = moved(3035, [(-700, -600)])[0]
    write_grid(folder / "landcover.tif", classes, 3035, (left, 20, 0, top, 0, -20))

    def feature(points, **tags):
        line = [[round(number, 7) for number in point] for point in moved(4326, points)]
        closed = points[0] == points[-1]
        geometry = {"type": "Polygon" if closed else "LineString",
                    "coordinates": [line] if closed else line}
        return {"type": "Feature", "properties": tags, "geometry": geometry}

    (folder / "osm.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [
        feature([(-90, 80), (250, 160), (700, 120)], highway="primary", width="12,5"),
        feature([(250, 160), (220, 680)], highway="track"),
        feature([(330, 300), (520, 310), (500, 500), (330, 480), (330, 300)],
                highway="residential", width="26'"),
        feature([(0, 300), (600, 560)], highway="footway"),
        feature([(80, 400), (110, 400), (110, 420), (80, 420), (80, 400)], building="farm")]}))


def write_project(folder):
    write_images(folder)
    write_maps(folder)
    (folder / "trees.csv").write_text("x,z,species,height\n10,20,oak,14\n30,25,birch,9\n")
    Image.fromarray(np.pad(np.full((1, 1), 20, "f4"), (4, 60))).save(folder / "canopy.tif")
    for name in ("oak", "birch", "boulder", "fern", "moss", "ruin", "bridge", "pine_card"):
        write_model(folder / f"{name}.glb", [name])
    write_model(folder / "birch.gltf", ["birch"], size=100)
    write_model(folder / "pine.glb", ["pine_LOD0", "pine_LOD1"], size=5)
    write_model(folder / "ferns.glb", ["fern_a", "fern_b"])
    write_model(folder / "palm.glb", ["Green"])
    write_model(folder / "level.glb", ["Road"])
    write_model(folder / "plants/fern.glb", ["fern"])
    for name in ("recipe", "forest", "valley"):
        (folder / f"{name}.json").write_text(json.dumps(RECIPE))
    (folder / "biomes").mkdir()
    (folder / "biomes/forest.json").write_text('{"layers": [{"name": "firs", "spacing": 6}]}')
    ring = [[10, 10], [20, 10], [20, 20], [10, 10]]
    (folder / "village.geojson").write_text(json.dumps({
        "type": "Feature",
        "properties": {"building": "yes"},
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }))
