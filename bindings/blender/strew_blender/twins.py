"""Parts triangles that lie back to back, as a leaf's two sides may.

Blender keeps only one of two that share their vertices, and Cycles, which culls no faces, shades
the wrong one of two that coincide. So each gets vertices of its own, a little to its front.
"""
from __future__ import annotations

from typing import Any

import numpy as np

_GAP = 1e-4  # Metres.
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def _read(document: Any, buffer: bytes, index: int) -> Any:
    accessor = document["accessors"][index]
    view = document["bufferViews"][accessor["bufferView"]]
    kind, width = np.dtype(_TYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
    return np.ndarray((accessor["count"], width), kind, buffer,
                      view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
                      (view.get("byteStride", kind.itemsize * width), kind.itemsize))


def _twins(points: Any, triangles: Any) -> Any:
    """For each triangle, whether another has its corners in the opposite order."""
    places = np.unique(points, axis=0, return_inverse=True)[1].reshape(-1)[triangles]
    a, b, c = places.T
    turns = np.sign(b - a) * np.sign(c - b) * np.sign(c - a)
    groups = np.unique(np.sort(places), axis=0, return_inverse=True)[1].reshape(-1)
    return (np.bincount(groups, turns > 0) * np.bincount(groups, turns < 0))[groups] > 0


def part_twins(document: Any, buffer: bytes) -> bytearray:
    """Changes a glTF document of one mesh, and returns its new buffer."""
    longer = bytearray(buffer)

    def added(like: Any, values: Any) -> int:
        document["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(longer), "byteLength": values.nbytes})
        longer.extend(values.tobytes() + bytes(-values.nbytes % 4))
        document["accessors"].append({**like, "bufferView": len(document["bufferViews"]) - 1,
                                      "byteOffset": 0, "count": len(values)})
        return len(document["accessors"]) - 1

    for primitive in document["meshes"][0]["primitives"]:
        attributes = primitive["attributes"]
        points = _read(document, buffer, attributes["POSITION"])
        triangles = _read(document, buffer, primitive["indices"]).astype("<u4").reshape(-1, 3)
        twins = _twins(points, triangles)
        corners = triangles[twins]
        if not corners.size:
            continue
        a, b, c = points[corners.T].astype(float)
        fronts = np.cross(b - a, c - a)
        fronts *= _GAP / np.linalg.norm(fronts, axis=1, keepdims=True).clip(1e-30)
        for name, index in attributes.items():
            values = _read(document, buffer, index)
            copies = values[corners.ravel()]
            if name == "POSITION":
                copies += fronts.repeat(3, axis=0)
            attributes[name] = added(document["accessors"][index], np.concatenate([values, copies]))
        triangles[twins] = len(points) + np.arange(corners.size).reshape(-1, 3)
        primitive["indices"] = added({"type": "SCALAR", "componentType": 5125}, triangles.ravel())
    return longer
