"""Makes the level match a layout: an actor for each cell, with a component for each asset.

An actor of ours has the tag "strew IMPORT GUID CELL STAMP". The GUID is the actor's own, so a copy
that the artist makes is not ours.
"""
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import unreal

from .meshes import Look, own_look, plain, stand_in_look

if TYPE_CHECKING:
    import strew_reader as reader
else:
    from . import strew_reader as reader

StrewError = reader.StrewError
_COMPONENT_TAG = "strew"


def import_layout(path: str | os.PathLike[str], name: str = "",
                  content: str = "/Game/Strew") -> reader.Summary:
    """Imports a layout or a world into the open level, or updates the import of that name.

    Stand-in meshes go under `content`. All is read before the level changes, so a StrewError for a
    damaged file leaves it alone.
    """
    source = reader.open_source(path)
    summary = reader.Summary()
    models = reader.Models(source.models_path, "Unreal")
    looks = {asset: own_look(asset, summary.warnings)
             or stand_in_look(asset, models, content, summary.warnings)
             for asset in source.assets}
    level = _Level(name or source.name)
    stamps = {asset: reader.digest(asset, look.stamp()) for asset, look in looks.items()}
    changed = []
    for cell in source.cells:
        stamp = reader.digest(cell.stamp,
                              [stamps[one] for one in looks if one.layer in cell.layers])
        if level.stamps.get(cell.name) != stamp:
            changed.append((cell, stamp, cell.read()))
    summary.written, summary.kept = len(changed), len(source.cells) - len(changed)

    with unreal.ScopedEditorTransaction("Import Strew"), \
            unreal.ScopedSlowTask(len(changed), "Importing Strew") as progress:
        progress.make_dialog(False)
        for cell, stamp, by_asset in changed:
            progress.enter_progress_frame(1)
            actor = level.empty_actor(cell)
            for asset, clusters in by_asset.items():
                component = _add_component(actor, asset, looks[asset])
                _fill(component, clusters, source.attributes if asset.attributes else [])
                summary.instances += sum(one.count for one in clusters)
            level.mark(cell.name, stamp)
        for cell_name in level.actors.keys() - {cell.name for cell in source.cells}:
            summary.removed += level.stamps[cell_name] != _Level.EMPTY
            level.remove(cell_name)

    for warning in summary.warnings:
        unreal.log_warning(f"Strew: {warning}")
    slot = 0
    for attribute in source.attributes:
        unreal.log(f"Strew: {reader.printable(attribute.name)} starts at custom data index {slot}")
        slot += attribute.components
    unreal.log(f"Strew: {summary}")
    return summary


def _guid(actor: Any) -> str:
    return str(actor.get_editor_property("actor_guid").to_string())


def _tags(owner: Any, key: str) -> list[str]:
    return [str(tag) for tag in owner.get_editor_property(key)]


class _Level:
    """The actors of one import, by cell."""

    EMPTY = "empty"

    def __init__(self, name: str) -> None:
        self._label, self._key = plain(name), reader.digest(name)
        self._editor = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
        loaded = self._load_candidates()
        self.actors: dict[str, Any] = {}
        self.stamps: dict[str, str] = {}
        for actor in self._editor.get_all_level_actors():
            for tag in _tags(actor, "tags"):
                if tag.startswith(self._prefix(actor)):
                    cell, stamp = tag.split()[-2:]
                    self.actors[cell], self.stamps[cell] = actor, stamp
        ours = set(map(_guid, self.actors.values()))
        if others := [guid for guid in loaded if guid.to_string() not in ours]:
            unreal.WorldPartitionBlueprintLibrary.unload_actors(others)

    def _load_candidates(self) -> list[Any]:
        """World Partition shows no tags of an unloaded actor, and the artist may have changed its
        label. Its internal name starts with its class, so this loads every plain actor."""
        partition = unreal.WorldPartitionBlueprintLibrary
        present = set(map(_guid, self._editor.get_all_level_actors()))
        guids = [one.guid for one in partition.get_actor_descs() or ()
                 if one.guid.to_string() not in present
                 and (str(one.name).lower().startswith("actor_")
                      or str(one.label).lower().startswith(f"{self._label}_cell_".lower()))]
        if guids:
            partition.load_actors(guids)
        return guids

    def _prefix(self, actor: Any) -> str:
        return f"strew {self._key} {_guid(actor)} "

    def mark(self, cell: str, stamp: str) -> None:
        actor = self.actors[cell]
        prefix = self._prefix(actor)
        others = [tag for tag in _tags(actor, "tags") if not tag.startswith(prefix)]
        actor.set_editor_property("tags", [*others, f"{prefix}{cell} {stamp}"])

    def _clear(self, cell: str) -> None:
        actor = self.actors[cell]
        self.mark(cell, self.EMPTY)
        for component in actor.get_components_by_class(unreal.InstancedStaticMeshComponent):
            if _COMPONENT_TAG in _tags(component, "component_tags"):
                component.destroy_component(actor)

    def empty_actor(self, cell: reader.Cell) -> Any:
        if cell.name not in self.actors:
            corner = unreal.Vector(100 * cell.corner[0], 100 * cell.corner[1], 0)
            actor = self.actors[cell.name] = self._editor.spawn_actor_from_class(unreal.Actor,
                                                                                 corner)
            actor.set_actor_label(f"{self._label}_{cell.name}")
            actor.set_folder_path(f"Strew/{self._label}")
            # A static component cannot hang from a movable one.
            actor.root_component.set_mobility(unreal.ComponentMobility.STATIC)
        self._clear(cell.name)
        return self.actors[cell.name]

    def remove(self, cell: str) -> None:
        """The actor stays, empty, if the artist has added to it."""
        self._clear(cell)
        actor = self.actors[cell]
        added = [one for one in actor.get_components_by_class(unreal.ActorComponent)
                 if one != actor.root_component and not one.get_editor_property("is_editor_only")]
        if not added and not actor.get_attached_actors():
            self._editor.destroy_actor(actor)


def _add_component(actor: Any, asset: reader.Asset, look: Look) -> Any:
    kind = unreal.HierarchicalInstancedStaticMeshComponent
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    before = list(actor.get_components_by_class(kind))
    parent = subobjects.k2_gather_subobject_data_for_instance(actor)[0]
    _, reason = subobjects.add_new_subobject(
        unreal.AddNewSubobjectParams(parent_handle=parent, new_class=kind))
    made = [one for one in actor.get_components_by_class(kind) if one not in before]
    if not made:
        raise StrewError(actor.get_actor_label(), f"Unreal added no component ({reason})",
                         "see the Output Log")
    component = made[0]
    component.set_editor_property("component_tags", [
        _COMPONENT_TAG, f"layer {reader.printable(asset.layer)}"[:200],
        f"asset {reader.printable(asset.name)}"[:200]])
    component.set_static_mesh(look.mesh)
    for slot, material in enumerate(look.materials):
        if material:
            component.set_material(slot, material)
    component.set_mobility(unreal.ComponentMobility.STATIC)
    component.set_cull_distances(*look.cull)
    component.set_cast_shadow(asset.shadows)
    component.set_collision_profile_name("BlockAll" if asset.collision else "NoCollision")
    return component


def _transforms(cluster: reader.Cluster) -> list[Any]:
    """In Unreal's world: (x, z, y), in centimetres."""
    transforms = []
    for i in range(cluster.count):
        x, y, z = (100 * (origin + offset) for origin, offset
                   in zip(cluster.origin, cluster.positions[3 * i:3 * i + 3]))
        qx, qy, qz, qw = cluster.rotations[4 * i:4 * i + 4]
        sx, sy, sz = cluster.scales[3 * i:3 * i + 3]
        transform = unreal.Transform(location=unreal.Vector(x, z, y),
                                     scale=unreal.Vector(sx, sz, sy))
        # The constructor takes a Rotator, which is coarse near a pitch of 90 degrees.
        transform.rotation = unreal.Quat(-qx, -qz, -qy, qw)
        transforms.append(transform)
    return transforms


def _fill(component: Any, clusters: list[reader.Cluster],
          attributes: list[reader.Attribute]) -> None:
    """Every layer gets the same custom data indices, so that layers can share a material."""
    component.set_editor_property("num_custom_data_floats",
                                  sum(one.components for one in attributes))
    component.add_instances([one for cluster in clusters for one in _transforms(cluster)],
                            should_return_indices=False, world_space=True)
    slot = 0
    for attribute in attributes:
        values = [value for cluster in clusters for value in cluster.attributes.get(
            attribute.name, [attribute.fallback] * (cluster.count * attribute.components))]
        for at, value in enumerate(values):
            instance, part = divmod(at, attribute.components)
            component.set_custom_data_value(instance, slot + part, value, at + 1 == len(values))
        slot += attribute.components
