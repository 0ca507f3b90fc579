"""Reads Godot 4 scenes, and refuses what Godot's class reference and file format do not allow."""
import re
from collections import namedtuple
from pathlib import Path

import numpy as np

Call = namedtuple("Call", "name values")
Section = namedtuple("Section", "kind fields properties")
TOKEN = re.compile(r'\s*("(?:[^"\\]|\\.)*"|-?\d[\d.]*(?:e[-+]?\d+)?|[A-Za-z_][\w/]*|\S)', re.S)

NODE_3D = {"transform": "Transform3D", "editor_description": str}
GEOMETRY = {**NODE_3D, "cast_shadow": int, "custom_aabb": "AABB", "visibility_range_begin": float,
            "visibility_range_end": float, "visibility_range_end_margin": float,
            "visibility_range_fade_mode": int}
CLASSES = {
    "Node3D": NODE_3D,
    "StaticBody3D": NODE_3D,
    "CollisionShape3D": {**NODE_3D, "shape": "ConcavePolygonShape3D"},
    "MeshInstance3D": {**GEOMETRY, "mesh": "Mesh"},
    "MultiMeshInstance3D": {**GEOMETRY, "multimesh": "MultiMesh"},
    "MultiMesh": {"transform_format": int, "use_colors": bool, "use_custom_data": bool,
                  "instance_count": int, "mesh": "Mesh", "buffer": "PackedFloat32Array"},
    "ArrayMesh": {"_surfaces": list},
    "ConcavePolygonShape3D": {"data": "PackedVector3Array", "backface_collision": bool},
    "StandardMaterial3D": {
        "resource_name": str, "transparency": int, "alpha_scissor_threshold": float,
        "cull_mode": int, "vertex_color_use_as_albedo": bool, "albedo_color": "Color",
        "metallic": float, "metallic_texture_channel": int, "roughness": float,
        "roughness_texture_channel": int, "emission_enabled": bool, "emission": "Color",
        "emission_operator": int, "normal_enabled": bool, "normal_scale": float,
        "ao_enabled": bool, "texture_repeat": bool,
        **{f"{name}_texture": "Texture2D"
           for name in ("albedo", "metallic", "roughness", "emission", "normal", "ao")}},
}
LENGTHS = {"Transform3D": 12, "AABB": 6, "Color": 4, "Vector2": 2}


class Object:
    def __init__(self, name, properties=None, path=None):
        self.name, self.properties, self.path = name, properties or {}, path
        self.children = {}
        for key, value in self.properties.items():
            if not re.fullmatch(r"metadata/[A-Za-z_]\w*", key):
                wanted = CLASSES[name][key]
                if isinstance(wanted, str):
                    assert value.name in (wanted, "Array" + wanted), key
                else:
                    assert type(value) is wanted or (wanted, type(value)) == (float, int), key

    def __getitem__(self, key):
        return self.properties[key]

    def get(self, key, default=None):
        return self.properties.get(key, default)


class Parser:
    def __init__(self, path):
        self.tokens = TOKEN.findall(path.read_bytes().decode())[::-1]
        self.resources = {}

    def take(self, wanted):
        return self.tokens[-1:] == [wanted] and self.tokens.pop()

    def until(self, end, read):
        items = []
        while not self.take(end):
            assert not items or self.take(",")
            items.append(read())
        return items

    def pair(self, mark, key):
        assert self.take(mark)
        return key, self.value()

    def value(self):
        token = self.tokens.pop()
        if token[0] == '"':
            return re.sub(r"\\(u....|.)", lambda escape: chr(int(escape[1][1:], 16))
                          if len(escape[1]) > 1 else {'"': '"', "\\": "\\"}[escape[1]], token[1:-1])
        if token == "[":
            return self.until("]", self.value)
        if token == "{":
            return dict(self.until("}", lambda: self.pair(":", self.value())))
        if token in ("true", "false"):
            return token == "true"
        if not self.take("("):
            return int(token) if re.fullmatch(r"-?\d+", token) else float(token)
        values = self.until(")", self.value)
        if token in ("ExtResource", "SubResource"):
            return self.resources[token, values[0]]
        assert token.startswith("Packed") or len(values) == LENGTHS[token]
        return Call(token, values)

    def sections(self):
        while self.tokens:
            assert self.take("[")
            section = Section(self.tokens.pop(), {}, {})
            while not self.take("]"):
                section.fields.update([self.pair("=", self.tokens.pop())])
            while self.tokens and self.tokens[-1] != "[":
                assert self.tokens[-1] not in section.properties
                section.properties.update([self.pair("=", self.tokens.pop())])
            yield section


def external(folder, fields):
    if fields["path"].startswith("res://"):
        return Object(fields["type"], path=fields["path"])
    path = folder / fields["path"]
    assert path.is_file()
    if fields["type"] == "Texture2D":
        return Object("Texture2D", path=path)
    loaded = load(path)
    assert loaded.name == fields["type"]
    return loaded


def load(path):
    """A resource. A PackedScene has its root node as `root`."""
    parser = Parser(Path(path))
    sections = parser.sections()
    header = next(sections)
    assert header.kind in ("gd_scene", "gd_resource") and header.fields["format"] == 3
    order, nodes = ["ext_resource", "sub_resource", "node"], {}
    for kind, fields, properties in sections:
        if kind == "resource":
            return Object(header.fields["type"], properties, path)
        order = order[order.index(kind):]
        if kind != "node":
            key = ("ExtResource" if kind == "ext_resource" else "SubResource", fields["id"])
            assert key not in parser.resources and re.fullmatch(r"\w+", fields["id"], re.A)
            parser.resources[key] = (external(Path(path).parent, fields) if kind == "ext_resource"
                                     else Object(fields["type"], properties))
            continue
        name, node = fields["name"], Object(fields.get("type", "Node3D"), properties)
        assert name and not set(name) & set('.:@/"%') and ("parent" in fields) == bool(nodes)
        if "instance" in fields:
            scene = fields["instance"]
            assert scene.name == "PackedScene" and "type" not in fields
            node.path = scene.path
            node.children = dict(scene.root.children) if hasattr(scene, "root") else {}
        if nodes:
            assert nodes[fields["parent"]].children.setdefault(name, node) is node
        nodes[f"{fields['parent']}/{name}".removeprefix("./") if nodes else "."] = node
    scene = Object("PackedScene", path=path)
    scene.root = nodes["."]
    return scene


def matrix_of(node):
    matrix = np.eye(4)
    if "transform" in node.properties:
        values = node["transform"].values
        matrix[:3, :3], matrix[:3, 3] = np.reshape(values[:9], (3, 3)), np.float32(values[9:])
    return matrix


def walk(node, above=np.eye(4)):
    """Each node, with its matrix to the world."""
    matrix = above @ matrix_of(node)
    yield node, matrix
    for child in node.children.values():
        yield from walk(child, matrix)


def instances_of(multimesh):
    """The matrices, and then each instance's colour and custom data, where it has them."""
    keys = list(multimesh.properties)
    assert multimesh["transform_format"] == 1
    assert keys[keys.index("instance_count"):] == ["instance_count", "mesh", "buffer"]
    width = 12 + 4 * multimesh.get("use_colors", 0) + 4 * multimesh.get("use_custom_data", 0)
    rows = np.float32(multimesh["buffer"].values).reshape(multimesh["instance_count"], width)
    matrices = np.tile(np.eye(4), (len(rows), 1, 1))
    matrices[:, :3] = rows[:, :12].reshape(-1, 3, 4)
    return matrices, rows[:, 12:]


def from_octahedron(square):
    x, y = 2 * square.T - 1
    z = 1 - abs(x) - abs(y)
    fold = np.clip(-z, 0, 1)
    vectors = np.stack([x - np.copysign(fold, x), y - np.copysign(fold, y), z], axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def arrays_of(surface):
    """A surface's arrays, with its triangles turned anticlockwise."""
    bits, count = surface["format"], surface["vertex_count"]
    assert bits >> 25 == 1 << 10 and bits & 0x1C07 == 0x1007 and surface["primitive"] == 3
    vertices = bytes(surface["vertex_data"].values)
    packed = np.frombuffer(vertices[12 * count:], "<u2").reshape(count, 4) / 65535
    indices = np.frombuffer(bytes(surface["index_data"].values), "<u2" if count <= 65536 else "<u4")
    arrays = {
        "points": np.frombuffer(vertices[:12 * count], "<f4").reshape(count, 3),
        "normals": from_octahedron(packed[:, :2]),
        "tangents": from_octahedron(np.stack([packed[:, 2], abs(2 * packed[:, 3] - 1)], axis=1)),
        "handedness": np.sign(packed[:, 3] - 0.5),
        "triangles": indices.reshape(surface["index_count"] // 3, 3)[:, ::-1]}
    layout = [("colors", "u1", 4), ("uv", "<f4", 2), ("uv2", "<f4", 2)]
    for channel in range(4):
        assert (bits >> 13 + 3 * channel) & 7 == 7 * (bits >> 6 + channel & 1)
        layout.append((f"custom{channel}", "<f4", 4))
    layout = [entry for bit, entry in enumerate(layout, 3) if bits >> bit & 1]
    if layout:
        records = np.frombuffer(bytes(surface["attribute_data"].values), layout)
        assert len(records) == count
        arrays.update({name: records[name] for name, *_ in layout})
    box = np.reshape(surface["aabb"].values, (2, 3)).cumsum(axis=0)
    assert np.allclose(box, [arrays["points"].min(axis=0), arrays["points"].max(axis=0)], atol=1e-4)
    return arrays
