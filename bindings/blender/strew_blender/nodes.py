"""The node group that puts an asset on points, and the shader nodes that tint it."""
from __future__ import annotations

import math
from typing import Any

import bpy

from .points import KEY, ROTATION, SCALE

_SWAY_HERTZ = 0.4  # As in strew_wind_default.


def new_group(name: str) -> Any:
    group = bpy.data.node_groups.new(name, "GeometryNodeTree")
    if hasattr(group, "interface"):  # From Blender 4.0.
        for side in "INPUT", "OUTPUT":
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        group.is_modifier = True
    else:
        for sockets in group.inputs, group.outputs:
            sockets.new("NodeSocketGeometry", "Geometry")
    return group


def _add(tree: Any, kind: str, place: tuple[int, int], inputs: dict[Any, Any] | None = None,
         **settings: Any) -> Any:
    """`place` is a column and a row. An input is a socket to link, or a value."""
    node = tree.nodes.new(kind)
    node.location = (220 * place[0], -260 * place[1])
    for key, value in settings.items():
        setattr(node, key, value)
    for key, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node


def _attribute(group: Any, place: tuple[int, int], name: str, kind: str) -> Any:
    node = _add(group, "GeometryNodeInputNamedAttribute", place, {"Name": name}, data_type=kind)
    # Before 4.0 it has an output for each type.
    return next(socket for socket in node.outputs if socket.enabled)


def _distance_to(group: Any, camera: Any) -> Any:
    eye = _add(group, "GeometryNodeObjectInfo", (0, 3), {"Object": camera},
               transform_space="RELATIVE").outputs["Location"]
    position = _add(group, "GeometryNodeInputPosition", (0, 4)).outputs[0]
    return _add(group, "ShaderNodeVectorMath", (1, 3), {0: position, 1: eye},
                operation="DISTANCE").outputs["Value"]


def _between(group: Any, row: int, value: Any, least: Any, limit: Any) -> Any:
    under = [_add(group, "ShaderNodeMath", (column, row), {0: value, 1: bound},
                  operation="LESS_THAN").outputs[0] for column, bound in ((2, limit), (3, least))]
    return _add(group, "ShaderNodeMath", (4, row), dict(enumerate(under)),
                operation="GREATER_THAN").outputs[0]


def _geometry_of(group: Any, row: int, prototype: Any) -> Any:
    if isinstance(prototype, bpy.types.Collection):
        return _add(group, "GeometryNodeCollectionInfo", (5, row),
                    {"Collection": prototype}).outputs[0]
    inputs = {"Object": prototype, "As Instance": prototype.type != "MESH"}
    return _add(group, "GeometryNodeObjectInfo", (5, row), inputs).outputs["Geometry"]


def _swayed(group: Any, instances: Any, degrees: float) -> Any:
    """Rocks each about its foot, toward +X and back. They share a mesh, so it cannot bend."""
    value = _add(group, "GeometryNodeInputSceneTime", (1, -1)).outputs["Seconds"]
    phase = _attribute(group, (1, -2), "phase", "FLOAT")
    steps = [("MULTIPLY_ADD", _SWAY_HERTZ, phase), ("MULTIPLY", math.tau), ("SINE",),
             ("MULTIPLY", math.radians(degrees))]
    for column, (operation, *operands) in enumerate(steps, 2):
        value = _add(group, "ShaderNodeMath", (column, -1), dict(enumerate([value, *operands])),
                     operation=operation).outputs[0]
    return _add(group, "GeometryNodeRotateInstances", (8, 0), {
        "Instances": instances, "Local Space": False,
        "Rotation": _add(group, "ShaderNodeCombineXYZ", (6, -1), {"Y": value}).outputs[0],
        "Pivot Point": _add(group, "GeometryNodeInputPosition", (7, -1)).outputs[0]}).outputs[0]


def _thinned(group: Any, points: Any, share: float) -> Any:
    """By their keys, which leaves what is left evenly spread."""
    surplus = _add(group, "ShaderNodeMath", (-2, 1),
                   {0: _attribute(group, (-3, 1), KEY, "FLOAT"), 1: share},
                   operation="GREATER_THAN").outputs[0]
    in_viewport = _add(group, "GeometryNodeIsViewport", (-2, 2)).outputs[0]
    gone = _add(group, "FunctionNodeBooleanMath", (-1, 1), {0: surplus, 1: in_viewport}).outputs[0]
    return _add(group, "GeometryNodeDeleteGeometry", (0, 0),
                {"Geometry": points, "Selection": gone}).outputs[0]


def _by_purpose(group: Any, viewport: float, render: float) -> Any:
    """`render` is the greater."""
    in_viewport = _add(group, "GeometryNodeIsViewport", (-1, 5)).outputs[0]
    least = _add(group, "ShaderNodeMath", (0, 5), {0: in_viewport, 1: -render, 2: render},
                 operation="MULTIPLY_ADD").outputs[0]
    return _add(group, "ShaderNodeMath", (1, 5), {0: least, 1: viewport},
                operation="MAXIMUM").outputs[0]


def fill_group(group: Any, levels: list[tuple[float, Any]], end: float, camera: Any,
               sway: float, share: float, ends_in_cards: bool) -> None:
    """Each level is the distance from which an object or a collection is drawn, up to `end`.

    The viewport shows only `share` of the instances. Only it shows cards, which in Cycles shade
    each other, and turn black once a ray has passed through a few.
    """
    group.nodes.clear()
    points = _add(group, "NodeGroupInput", (-1, 0)).outputs[0]
    shared = {"Points": _thinned(group, points, share) if share < 1 else points,
              "Rotation": _attribute(group, (0, 1), ROTATION, "FLOAT_VECTOR"),
              "Scale": _attribute(group, (0, 2), SCALE, "FLOAT_VECTOR")}
    joined = _add(group, "GeometryNodeJoinGeometry", (7, 0))
    result = _swayed(group, joined.outputs[0], sway) if sway else joined.outputs[0]
    _add(group, "NodeGroupOutput", (9, 0), {0: result})
    distance = _distance_to(group, camera) if camera else None
    starts: list[Any] = [min(start, end) for start, _ in levels] + [end]
    if camera and ends_in_cards and len(levels) > 1:
        starts[-2] = _by_purpose(group, starts[-2], end)
    for row, (_, prototype) in enumerate(levels if camera else levels[:1]):
        inputs = {**shared, "Instance": _geometry_of(group, row, prototype)}
        if camera:
            inputs["Selection"] = _between(group, row, distance, starts[row], starts[row + 1])
        instances = _add(group, "GeometryNodeInstanceOnPoints", (6, row), inputs)
        group.links.new(instances.outputs[0], joined.inputs[0])


def add_tint(material: Any) -> None:
    """Multiplies the base colour by each instance's `tint`. Alpha is 0 where there is none."""
    tree = material.node_tree
    lit = [node.inputs["Base Color"] for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]
    unlit = [node.inputs["Color"] for node in tree.nodes if node.type in ("EMISSION", "BACKGROUND")]
    for colour in lit or unlit:
        tint = _add(tree, "ShaderNodeAttribute", (-2, -3), attribute_type="INSTANCER",
                    attribute_name="tint")
        own = colour.links[0].from_socket if colour.links else colour.default_value
        mixed = _add(tree, "ShaderNodeMixRGB", (-1, -3),
                     {0: tint.outputs["Alpha"], 1: own, 2: tint.outputs["Color"]},
                     blend_type="MULTIPLY")
        tree.links.new(mixed.outputs[0], colour)
