"""Clusters as a mesh of loose vertices, in Blender's axes: (x, -z, y)."""
from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

if TYPE_CHECKING:
    from strew_reader import Cluster

ROTATION, SCALE, KEY = "strew_rotation", "strew_scale", "strew_key"
# Blender gives these a meaning or a type of its own.
_BUILT_IN = {"position", "id", "radius", "normal", "crease", "material_index", "shade_smooth",
             "sharp_face", "sharp_edge", "velocity"}
_FLOATS = {1: ("FLOAT", "value"), 2: ("FLOAT2", "vector"), 3: ("FLOAT_VECTOR", "vector"),
           4: ("FLOAT_COLOR", "color")}


def _euler(x: Any, y: Any, z: Any, w: Any) -> Any:
    """XYZ angles. The first is found from the last, so that they agree near gimbal lock."""
    m00, m10 = w * w + x * x - y * y - z * z, 2 * (x * y + w * z)
    m01, m11 = 2 * (x * y - w * z), w * w - x * x + y * y - z * z
    m02, m12 = 2 * (x * z + w * y), 2 * (y * z - w * x)
    yaw = np.arctan2(m10, m00)
    sine, cosine = np.sin(yaw), np.cos(yaw)
    return np.column_stack([np.arctan2(sine * m02 - cosine * m12, cosine * m11 - sine * m01),
                            np.arctan2(2 * (w * y - x * z), np.hypot(m00, m10)), yaw])


def make_points(name: str, clusters: list[Cluster], corner: tuple[float, float]) -> Any:
    """Positions are relative to the cell's corner, so that floats hold them exactly."""
    counts = [one.count for one in clusters]
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(sum(counts))

    def joined(columns: list[Any]) -> Any:
        return np.concatenate([np.asarray(one) for one in columns]).reshape(sum(counts), -1)

    def add_floats(attribute: str, values: Any) -> None:
        kind, member = _FLOATS[values.shape[1]]
        data = mesh.attributes.new(attribute, kind, "POINT").data
        data.foreach_set(member, values.astype(np.float32).ravel())

    def add_integers(attribute: str, values: Any) -> None:
        data = mesh.attributes.new(attribute, "INT", "POINT").data
        data.foreach_set("value", values.astype(np.int32).ravel())

    origins = np.array([one.origin for one in clusters]) - (corner[0], 0, corner[1])
    x, y, z = (joined([one.positions for one in clusters]) + origins.repeat(counts, axis=0)).T
    mesh.vertices.foreach_set("co", np.column_stack([x, -z, y]).astype(np.float32).ravel())
    x, y, z, w = joined([one.rotations for one in clusters]).astype(np.float64).T
    add_floats(ROTATION, _euler(x, -z, y, w))
    add_floats(SCALE, joined([one.scales for one in clusters])[:, [0, 2, 1]])
    add_integers("strew_cluster", np.arange(len(clusters)).repeat(counts))
    # Without keys, even steps thin a cluster in the same order.
    add_floats(KEY, joined([one.keys or np.arange(one.count) / one.count for one in clusters]))
    if clusters[0].ids:
        halves = joined([one.ids for one in clusters]).view(np.int32)
        add_integers("strew_id_low", halves[:, 0])
        add_integers("strew_id_high", halves[:, 1])
    for attribute in clusters[0].asset.attributes:
        taken = attribute.name in _BUILT_IN or attribute.name in mesh.attributes
        add_floats(attribute.name + "_" * taken,
                   joined([one.attributes[attribute.name] for one in clusters]))
    mesh.update()
    return mesh
