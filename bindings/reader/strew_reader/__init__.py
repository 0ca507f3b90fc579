"""Reads layouts and worlds for the Blender and Unreal importers; see docs/engines.md.

It needs Python 3.9 and nothing else. ../pack.cmake copies it into each importer.
"""
from .files import StrewError, digest, printable
from .glb import join_glb, split_glb
from .layouts import Asset, Attribute, Cluster
from .models import Capsule, Model, Models
from .sources import Cell, Source, Summary, open_source

__all__ = ["Asset", "Attribute", "Capsule", "Cell", "Cluster", "Model", "Models", "Source",
           "StrewError", "Summary", "digest", "join_glb", "open_source", "printable", "split_glb"]
