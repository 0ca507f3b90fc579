"""Knows a material by its content, so that levels share it and it outlasts a change of its mesh."""
from __future__ import annotations

from typing import Any

import bpy

from .library import reader
from .nodes import add_tint

_STAMP, _COLOUR = "strew_stamp", "strew_colour"
_LINKS = {"index": "textures", "source": "images", "sampler": "samplers"}
_DEFAULT = {"name": "Strew default", "pbrMetallicRoughness": {"metallicFactor": 0}}


def stamp_materials(document: Any, buffer: bytes | bytearray) -> None:
    """Gives every primitive of a glTF document a material, which a tint needs, with a stamp."""
    def content(value: Any, key: str = "") -> Any:
        if key == "bufferView":
            view = document["bufferViews"][value]
            return reader.digest(memoryview(buffer)[view["byteOffset"]:][:view["byteLength"]])
        if key in _LINKS:
            return content(document[_LINKS[key]][value])
        if isinstance(value, dict):
            return {name: content(one, name) for name, one in value.items() if name != "extras"}
        return value

    stamped: dict[str, Any] = {}
    for mesh in document["meshes"]:
        for primitive in mesh["primitives"]:
            material = (document["materials"][primitive["material"]] if "material" in primitive
                        else _DEFAULT)
            # Blender gives it other nodes where there are vertex colours.
            stamp = reader.digest(content(material), "COLOR_0" in primitive["attributes"])
            own = material.get("extras")
            extras: dict[str, Any] = {**(own if isinstance(own, dict) else {}), _STAMP: stamp}
            surface = material.get("pbrMetallicRoughness", {})
            if "baseColorFactor" in surface and "baseColorTexture" not in surface:
                extras[_COLOUR] = [float(channel) for channel in surface["baseColorFactor"]]
            stamped.setdefault(stamp, {**material, "extras": extras})
            primitive["material"] = list(stamped).index(stamp)
    document["materials"] = list(stamped.values())


def share_materials(objects: list[Any], known: Any) -> None:
    """Swaps newly imported materials for those in `known`, by stamp, or else adds them to it."""
    for material in {one for made in objects for one in made.data.materials}:
        earlier = known.get(material[_STAMP])
        if not earlier:
            add_tint(material)
            # In the solid viewport, Blender leaves a material with vertex colours grey.
            material.diffuse_color = material.pop(_COLOUR, material.diffuse_color)
            known[material[_STAMP]] = material
            continue
        images = {node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"}
        material.user_remap(earlier)
        bpy.data.materials.remove(material)
        for image in images:
            if image and image.users == 0:
                bpy.data.images.remove(image)
