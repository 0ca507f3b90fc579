"""Small whole files for each fuzz target to start from."""
import base64
import io
import json
import struct
import subprocess
from pathlib import Path

from PIL import Image  # type: ignore[import]

RECIPE = b"""// Comments and trailing commas are fine.
{"seed": 7, "terrain": {"heightmap": "a.asc", "size": [8, 8], "smooth": 1},
 "shapes": {"camp": {"circle": [1, 1], "radius": 1}},
 "layers": [{"name": "caf\\u00e9", "assets": [{"mesh": "builtin:decal", "weight": 2}], "count": 3,
   "slope": {"range": [0, 80], "falloff": 2}, "exclude": ["camp"], "scale": {"y": [1, 2]}},]}"""
GRID = b"ncols 2\nnrows 2\nxllcorner 5\nyllcenter 6\ncellsize 1\nNODATA_value -9\n1 2\n3 4.5\n"


def picture(mode: str, kind: str, **options: object) -> bytes:
    stream = io.BytesIO()
    Image.radial_gradient("L").resize((9, 7)).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


def exr() -> bytes:
    box = struct.pack("<4i", 0, 0, 1, 0)
    attributes = [(b"channels", b"chlist", b"Y\0" + struct.pack("<4i", 2, 0, 1, 1) + b"\0"),
                  (b"compression", b"compression", b"\0"), (b"dataWindow", b"box2i", box),
                  (b"displayWindow", b"box2i", box)]
    header = b"v/1\x01\x02\0\0\0" + b"".join(
        b"%s\0%s\0%s%s" % (name, kind, struct.pack("<i", len(value)), value)
        for name, kind, value in attributes) + b"\0"
    return header + struct.pack("<Qii2f", len(header) + 8, 0, 8, 1, 2)


def rasters() -> list[bytes]:
    geo_tags = {33550: (2.0, 2.0, 0.0), 33922: (0.0, 0.0, 0.0, 5.0, 6.0, 0.0), 42113: "-9999",
                34735: (1, 1, 0, 2, 1024, 0, 1, 1, 3076, 0, 1, 9002),
                42112: '<Item sample="0" role="scale">2</Item>'}
    psd = b"8BPS" + struct.pack(">H6xHIIHH12xHH", 1, 1, 1, 5, 8, 1, 1, 5) + b"\x01ab\xfec"
    by_content = [picture(mode, "PNG") for mode in ("1", "L", "LA", "I", "RGB", "RGBA")] + [
        picture("P", "PNG", transparency=1, bits=2), picture("L", "PNG", transparency=3),
        picture("F", "TIFF", tiffinfo=geo_tags), picture("1", "TIFF"), picture("P", "TIFF"),
        picture("RGB", "TIFF", compression="tiff_lzw"), picture("RGB", "JPEG"),
        picture("L", "JPEG", progressive=True), picture("RGB", "BMP"), picture("1", "BMP"),
        picture("L", "PPM"), b"P2 # a\n2 1 300 7 299", b"Pf\n1 1\n-1.0\nabcd", GRID, psd, exr()]
    return [b"-" + file for file in by_content] + [
        b"t" + picture("P", "TGA", rle=True), b"t" + picture("RGBA", "TGA"),
        b"r" + bytes(range(64)),
        b's{"width": 2, "height": 3, "bbp": 8}', b'sPROJCS["a",UNIT["Foot",0.3048]]',
        b"s2\n0\n0\n-2\n5\n6\n",
        b's<PAMDataset><GeoTransform>5,2,0,6,0,-2</GeoTransform><PAMRasterBand band="1">'
        b"<Scale>2</Scale><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>",
        b's{"Resolution": 1, "ScaleX": 2, "ScaleY": 2, "Height": 3}']


def as_one_text(glb: bytes) -> bytes:
    """A GLB as a .gltf with its buffer inside, in which a change may alter the JSON's length."""
    length = struct.unpack_from("<I", glb, 12)[0]
    document = json.loads(glb[20:20 + length])
    document["buffers"][0]["uri"] = ("data:application/octet-stream;base64," +
                                     base64.b64encode(glb[28 + length:]).decode())
    return json.dumps(document, separators=(",", ":")).encode()


def seeds_of(target: str, strew: Path, folder: Path) -> list[bytes]:
    def layout(name: str, *flags: str) -> bytes:
        (folder / "a.asc").write_bytes(GRID)
        (folder / "seed.json").write_bytes(RECIPE)
        subprocess.run([str(strew), "scatter", "seed.json", "-o", name, *flags], cwd=folder,
                       check=True, capture_output=True)
        return (folder / name).read_bytes()

    if target == "raster":
        return rasters()
    if target == "recipe":
        examples = Path(__file__).resolve().parents[2] / "examples"
        return [RECIPE, RECIPE.decode().encode("utf-8-sig"),
                *(file.read_bytes() for file in sorted(examples.rglob("*.json")))]
    if target == "layout":
        return [layout("a.strew"), layout("a.csv")]
    files = [layout("a.glb", "--ids"), layout("b.glb", "--nodes"), layout("c.glb", "--compress")]
    return files + [as_one_text(file) for file in files]
