"""The .strew format; docs/formats.md has the bytes."""
from __future__ import annotations

import json
import struct
from pathlib import Path

from .files import StrewError, damaged, xxh64
from .layouts import VERSION, Asset, Attribute, Cluster, Layout, read_info

_HEADER = struct.Struct("<8sII6Q")
_CLUSTER = struct.Struct("<2Q2I3d24x")


def _cluster(asset: Asset, origin: tuple[float, ...], count: int, block: memoryview,
             attributes: list[Attribute]) -> Cluster:
    def column(start: int, end: int) -> memoryview:
        return block[start * count:end * count]

    own, at = {}, 52
    for attribute in attributes:
        if attribute in asset.attributes:
            own[attribute.name] = column(at, at + 4 * attribute.components).cast("f")
        at += 4 * attribute.components
    return Cluster(asset, origin, count, positions=column(24, 36).cast("f"),
                   rotations=column(0, 16).cast("f"), scales=column(36, 48).cast("f"),
                   ids=column(16, 24).cast("Q"), keys=column(48, 52).cast("f"), attributes=own)


def decode_native(path: Path, data: bytes, verified: bool) -> Layout:
    if len(data) < _HEADER.size:
        raise damaged(path, "it ends inside its header")
    magic, version, _, size, info_size, table, count, _, checksum = _HEADER.unpack_from(data)
    if magic != b"STREW\r\n\x1a":
        raise damaged(path, "its line ends have been converted")
    if version > VERSION:
        raise StrewError(path, f"this is a version {version} layout, and the importer reads up to "
                         f"version {VERSION}", "update the importer")
    if size != len(data):
        raise damaged(path, f"it has {len(data)} bytes and should have {size}")
    if not verified and xxh64(data[_HEADER.size:] + data[:_HEADER.size - 8]) != checksum:
        raise damaged(path, "its checksum does not match")
    if table + count * _CLUSTER.size != size:
        raise damaged(path, "its header does not fit its size")
    layers, attributes = read_info(json.loads(data[_HEADER.size:_HEADER.size + info_size]))
    stride = 52 + 4 * sum(one.components for one in attributes)
    clusters = []
    for offset, length, layer, asset, *origin in _CLUSTER.iter_unpack(data[table:]):
        if length == 0 or offset + length * stride > table:
            raise damaged(path, "a cluster is out of place")
        block = memoryview(data)[offset:offset + length * stride]
        clusters.append(_cluster(layers[layer][asset], tuple(origin), length, block, attributes))
    return Layout(sum(layers, []), attributes, clusters)
