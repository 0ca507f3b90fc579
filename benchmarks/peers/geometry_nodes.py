"""The peer of benchmarks A and B, run by Blender: scatters with geometry nodes.

Arguments, after "--": HEIGHTMAP DENSITY MIN_DISTANCE. Prints "peer INSTANCES SECONDS VERSION",
where the time is the median evaluation of the nodes alone, with no loading and no export.
"""
import importlib
import math
import statistics
import sys
import time
from typing import Any

bpy: Any = importlib.import_module("bpy")

SIZE, HEIGHT, STEEPEST = 2048, 100, 30


def make_terrain(heightmap: str) -> Any:
    image = bpy.data.images.load(heightmap)
    image.colorspace_settings.name = "Non-Color"
    side = image.size[0]
    step = SIZE / (side - 1)
    corners = [(i % side * step, i // side * step, value * HEIGHT)
               for i, value in enumerate(image.pixels[:][::4])]
    quads = [(i, i + 1, i + side + 1, i + side)
             for i in range(side * (side - 1)) if i % side < side - 1]
    mesh = bpy.data.meshes.new("terrain")
    mesh.from_pydata(corners, [], quads)
    terrain = bpy.data.objects.new("terrain", mesh)
    bpy.context.collection.objects.link(terrain)
    return terrain


def socket(sockets: Any, key: str | int) -> Any:
    """Blender keeps a hidden socket of the same name for each data type."""
    shown = [one for one in sockets if one.enabled]
    return shown[key] if isinstance(key, int) else next(one for one in shown if one.name == key)


def make_nodes(density: float, min_distance: float) -> Any:
    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        if bpy.app.version >= (4, 0):
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        else:
            getattr(tree, f"{way.lower()}s").new("NodeSocketGeometry", "Geometry")

    def node(kind: str, inputs: dict[str | int, Any], output: str | int = 0, **options: str) -> Any:
        made = tree.nodes.new(kind)
        for name, option in options.items():
            setattr(made, name, option)
        for key, given in inputs.items():
            for value in given if isinstance(given, list) else [given]:
                if isinstance(value, bpy.types.NodeSocket):
                    tree.links.new(value, socket(made.inputs, key))
                else:
                    socket(made.inputs, key).default_value = value
        return socket(made.outputs, output) if made.outputs else None

    upward = node("ShaderNodeSeparateXYZ", {0: node("GeometryNodeInputNormal", {})}, "Z")
    gentle = node("FunctionNodeCompare", {0: upward, 1: math.cos(math.radians(STEEPEST))},
                  operation="GREATER_EQUAL")
    where: dict[str | int, Any] = {"Mesh": node("NodeGroupInput", {}), "Selection": gentle}
    where |= ({"Distance Min": min_distance, "Density Max": density} if min_distance
              else {"Density": density})
    plants = node("GeometryNodeInstanceOnPoints", {
        "Points": node("GeometryNodeDistributePointsOnFaces", where,
                       distribute_method="POISSON" if min_distance else "RANDOM"),
        "Instance": node("GeometryNodeMeshCone", {}),
        "Rotation": node("FunctionNodeRandomValue", {"Max": (0, 0, math.tau)},
                         data_type="FLOAT_VECTOR"),
        "Scale": node("FunctionNodeRandomValue", {"Min": 0.8, "Max": 1.2, "Seed": 1})})
    # Counting instances from Python takes longer than making them, so a vertex carries the count.
    count = node("GeometryNodeAttributeDomainSize", {0: plants}, "Instance Count",
                 component="INSTANCES")
    carrier = node("GeometryNodeMeshLine", {"Count": 1, "Start Location": count})
    node("NodeGroupOutput", {0: node("GeometryNodeJoinGeometry", {0: [carrier, plants]})})
    return tree


def main(heightmap: str, density: str, min_distance: str) -> None:
    terrain = make_terrain(heightmap)
    bpy.context.view_layer.update()
    terrain.modifiers.new("scatter", "NODES").node_group = make_nodes(float(density),
                                                                      float(min_distance))
    times = []
    for _ in range(3):
        terrain.update_tag(refresh={"DATA"})
        start = time.perf_counter()
        bpy.context.view_layer.update()
        times.append(time.perf_counter() - start)
    result = terrain.evaluated_get(bpy.context.evaluated_depsgraph_get())
    print("peer", round(result.data.vertices[0].co.x), statistics.median(times),
          "%d.%d" % bpy.app.version[:2])


main(*sys.argv[sys.argv.index("--") + 1:])
