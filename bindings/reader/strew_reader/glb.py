"""The GLB files that Strew writes, and no others; docs/gltf.md has their parts."""
from __future__ import annotations

import json
import re
import struct
from pathlib import Path
from typing import Any

from .files import StrewError, damaged, read_verified, reading
from .layouts import VERSION, Asset, Cluster, Layout, read_info

HEADER = struct.Struct("<4sIII4s")


def split_glb(data: bytes) -> tuple[Any, bytes]:
    """The JSON and the buffer of what join_glb made."""
    end = HEADER.size + HEADER.unpack_from(data)[3]
    return json.loads(data[HEADER.size:end]), data[end + 8:]


def join_glb(document: Any, buffer: bytes | bytearray) -> bytes:
    text = json.dumps({**document, "buffers": [{"byteLength": len(buffer)}]}).encode()
    text += b" " * (-len(text) % 4)
    rest = text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return HEADER.pack(b"glTF", 2, HEADER.size + len(rest), len(text), b"JSON") + rest


class Glb:
    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        magic, _, size, text_size, _ = HEADER.unpack_from(data.ljust(HEADER.size))
        if magic != b"glTF" or size != len(data):
            raise damaged(path, "it is not a whole GLB file")
        end = HEADER.size + text_size
        self.document = json.loads(data[HEADER.size:end])
        extras = self.document.get("extras")
        if not isinstance(extras, dict) or "strew" not in extras:
            raise StrewError(path, "it is not a layout as Strew wrote it",
                             "give the output of strew scatter or strew build")
        self.ours = extras["strew"]
        if self.ours["version"] > VERSION:
            raise StrewError(path, "a later Strew wrote this layout", "update the importer")
        if "EXT_meshopt_compression" in self.document.get("extensionsRequired", ()):
            raise StrewError(path, "it is compressed, which this importer does not read",
                             "scatter without --compress, or build with --no-compress")
        self._buffer = memoryview(data)[end + 8:]
        self._shared: dict[str, memoryview] = {}

    def shared(self, uri: str) -> memoryview:
        """A world's geometry or image, whose hash is in the manifest."""
        if uri not in self._shared:
            if not re.fullmatch(r"assets/[0-9a-f]{16}\.[0-9a-z-]+", uri):
                raise damaged(self._path, f"no build names a file {uri!r}")
            manifest = self._path.parent / "manifest.json"
            with reading(manifest):
                files = json.loads(manifest.read_bytes())["assets"]
                expected = {file["name"]: file["xxh64"] for file in files}[uri]
            self._shared[uri] = memoryview(read_verified(self._path.parent / uri, expected))
        return self._shared[uri]

    def view(self, index: int) -> memoryview:
        view = self.document["bufferViews"][index]
        uri = self.document["buffers"][view["buffer"]].get("uri")
        return self._part(self._buffer if uri is None else self.shared(uri),
                          view.get("byteOffset", 0), view["byteLength"])

    def layout(self) -> Layout:
        layers, attributes = read_info(self.ours["layout"])
        assets = {(asset.layer, asset.name): asset for layer in layers for asset in layer}
        names = dict(zip((one.name for one in attributes), self.ours["attributes"]))
        clusters = [self._cluster(node, assets[extras["layer"], extras["asset"]], names)
                    for node in self.document.get("nodes", ())
                    if "layer" in (extras := node.get("extras", {}))]
        return Layout(list(assets.values()), attributes, clusters)

    def _part(self, data: memoryview, start: int, size: int) -> memoryview:
        if not 0 <= start < start + size <= len(data):
            raise damaged(self._path, "an array is out of place")
        return data[start:start + size]

    def _cluster(self, node: Any, asset: Asset, names: dict[str, str]) -> Cluster:
        if "children" in node:
            raise StrewError(self._path, "it has plain nodes, and no instancing",
                             "give a layout that was written without --nodes")
        columns = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        accessors = self.document["accessors"]
        count = accessors[columns["TRANSLATION"]]["count"]

        def column(name: str, size: int) -> memoryview:
            accessor = accessors[columns[name]]
            return self._part(self.view(accessor["bufferView"]), accessor.get("byteOffset", 0),
                              size * count)

        x, y, z = map(float, node["translation"])
        return Cluster(asset, (x, y, z), count, positions=column("TRANSLATION", 12).cast("f"),
                       rotations=column("ROTATION", 16).cast("f"),
                       scales=column("SCALE", 12).cast("f"),
                       ids=column("_ID", 8).cast("Q") if "_ID" in columns else None, keys=None,
                       attributes={one.name: column(names[one.name], 4 * one.components).cast("f")
                                   for one in asset.attributes})
