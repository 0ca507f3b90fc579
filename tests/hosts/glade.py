"""A small scene for pictures that compare Strew's way into a host with the host's own."""
import json

import numpy as np
from PIL import Image

from hosts import DATA

REAL_MODELS = [{"mesh": "meshes/tree-textured/scene.gltf", "unit_scale": 0.002},
               {"mesh": "meshes/fern-polyhaven.glb", "node": "fern_02_b", "unit_scale": 3},
               {"mesh": "meshes/palm-kenney.glb", "unit_scale": 3}]
PINE = {"mesh": "builtin:pine", "unit_scale": 0.5}
STRETCHED = {"x": [0.5, 1], "y": [1, 2], "z": [0.5, 1]}


def write_glade(folder, small, large=(PINE,), scale=STRETCHED):
    rows, columns = np.mgrid[0:21, 0:21]
    (20000 + 15000 * np.sin(rows / 3) * np.cos(columns / 4)).astype("<u2").tofile(folder / "a.r16")
    real = [{**one, "mesh": str(DATA / one["mesh"])} for one in REAL_MODELS] if DATA else []
    (folder / "glade.json").write_text(json.dumps({
        "terrain": {"heightmap": "a.r16", "size": 20, "height_range": [0, 2]},
        "layers": [
            {"name": "large", "count": 14, "spacing": 3, "tilt": 8, "scale": [0.7, 1.2],
             "lods": "none", "assets": [*large, *real]},
            {"name": "small", "count": 400, "assets": small, "lods": "none", "scale": scale}]}))


def share_that_differs(prefix):
    """Of the pixels of PREFIX-strew.png and PREFIX-own.png, by over 16 in 255."""
    ours, own = (np.array(Image.open(f"{prefix}-{name}.png"), float)[:, :, :3]
                 for name in ("strew", "own"))
    assert (abs(own - own[0, 0]).max(axis=2) > 16).mean() > 0.25, "it is nearly all sky"
    share = (abs(ours - own).max(axis=2) > 16).mean()
    print(f"\n{prefix.name}: {share:.2%} of the pixels differ")
    return share
