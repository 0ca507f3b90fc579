"""A mock of the few parts of Unreal's editor API that the importer calls, from Epic's reference.

An unknown function, keyword or property is an error, as it is there.
"""
import contextlib
import enum
import uuid
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

level, unloaded, assets, messages = [], [], {}, []
log = log_warning = messages.append
ComponentMobility = enum.Enum("ComponentMobility", "STATIC MOVABLE")
ScriptCollisionShapeType = enum.Enum("ScriptCollisionShapeType", "NDOP26")
CollisionTraceFlag = enum.Enum("CollisionTraceFlag",
                               "CTF_USE_COMPLEX_AS_SIMPLE CTF_USE_SIMPLE_AS_COMPLEX")


@dataclass
class Vector:
    x: float
    y: float
    z: float


@dataclass
class Quat(Vector):
    w: float


class Transform:
    __slots__ = "translation", "rotation", "scale3d"

    def __init__(self, *, location, scale):
        self.translation, self.rotation, self.scale3d = location, Quat(0, 0, 0, 1), scale


class Object:
    def __init__(self, **properties):
        self.properties = properties

    def get_editor_property(self, name):
        return self.properties[name]

    def set_editor_property(self, name, value):
        assert name in self.properties
        self.properties[name] = value

    def set_editor_properties(self, properties):
        for name, value in properties.items():
            self.set_editor_property(name, value)

    def get_path_name(self):
        return next(path for path, asset in assets.items() if asset is self)


class KSphylElem(Object):
    def __init__(self):
        super().__init__(center=None, rotation=None, radius=1.0, length=1.0)


class KAggregateGeom(Object):
    def __init__(self):
        super().__init__(sphyl_elems=[])


class MathLibrary:
    @staticmethod
    def make_rot_from_z(z):
        return SimpleNamespace(up=z)


class StaticMesh(Object):
    def __init__(self, glb=b""):
        super().__init__(complex_collision_mesh=None,
                         body_setup=Object(collision_trace_flag=None, agg_geom=KAggregateGeom()))
        self.nanite = True  # As an import leaves it.
        self.lods, self.screen_sizes, self.shapes = [glb], None, 0


class FoliageType_InstancedStaticMesh(Object):
    pass


class ActorComponent(Object):
    def __init__(self, owner, editor_only=False):
        super().__init__(component_tags=[], is_editor_only=editor_only)
        self.owner, self.mobility = owner, ComponentMobility.MOVABLE
        owner.components.append(self)

    def set_mobility(self, new_mobility):
        assert self.owner.root_component is self or \
            self.owner.root_component.mobility == ComponentMobility.STATIC
        self.mobility = new_mobility

    def destroy_component(self, object):
        object.components.remove(self)


class InstancedStaticMeshComponent(ActorComponent):
    def __init__(self, owner):
        super().__init__(owner)
        self.properties["num_custom_data_floats"] = 0
        self.transforms, self.custom_data, self.materials = [], [], {}

    def set_static_mesh(self, new_mesh):
        assert isinstance(new_mesh, StaticMesh)
        self.mesh = new_mesh

    def set_material(self, element_index, material):
        self.materials[element_index] = material

    def set_cull_distances(self, start_cull_distance, end_cull_distance):
        assert isinstance(start_cull_distance, int) and isinstance(end_cull_distance, int)
        self.cull = start_cull_distance, end_cull_distance

    def set_cast_shadow(self, new_cast_shadow):
        self.shadows = new_cast_shadow

    def set_collision_profile_name(self, collision_profile_name):
        self.collision = collision_profile_name

    def add_instances(self, instance_transforms, should_return_indices, world_space=False):
        assert world_space
        self.transforms += instance_transforms
        self.custom_data += [[0] * self.properties["num_custom_data_floats"]
                             for _ in instance_transforms]

    def set_custom_data_value(self, instance_index, custom_data_index, custom_data_value,
                              mark_render_state_dirty=False):
        self.custom_data[instance_index][custom_data_index] = custom_data_value


class HierarchicalInstancedStaticMeshComponent(InstancedStaticMeshComponent):
    pass


class Actor(Object):
    def __init__(self):
        guid = uuid.uuid4().hex.upper()
        super().__init__(tags=[], actor_guid=SimpleNamespace(to_string=lambda: guid))
        self.label, self.components, self.attached = "Actor", [], []
        self.root_component = ActorComponent(self)
        ActorComponent(self, editor_only=True)  # Its sprite.
        level.append(self)

    def get_actor_label(self):
        return self.label

    def set_actor_label(self, new_actor_label):
        self.label = new_actor_label

    def set_folder_path(self, new_folder_path):
        self.folder = new_folder_path

    def get_attached_actors(self):
        return list(self.attached)

    def get_components_by_class(self, component_class):
        return [one for one in self.components if isinstance(one, component_class)]


class EditorActorSubsystem:
    def get_all_level_actors(self):
        return list(level)

    def spawn_actor_from_class(self, actor_class, location):
        return actor_class()

    def destroy_actor(self, actor_to_destroy):
        level.remove(actor_to_destroy)


class WorldPartitionBlueprintLibrary:
    @staticmethod
    def get_actor_descs():
        return [SimpleNamespace(guid=one.properties["actor_guid"], label=one.label,
                                name=f"{type(one).__name__}_UAID_{id(one)}")
                for one in level + unloaded] or None

    @staticmethod
    def load_actors(actors_to_load):
        for actor in [one for one in unloaded if one.properties["actor_guid"] in actors_to_load]:
            unloaded.remove(actor)
            level.append(actor)

    @staticmethod
    def unload_actors(actors_to_unload):
        for actor in [one for one in level if one.properties["actor_guid"] in actors_to_unload]:
            level.remove(actor)
            unloaded.append(actor)


@dataclass
class AddNewSubobjectParams:
    parent_handle: object
    new_class: type


class SubobjectDataSubsystem:
    def k2_gather_subobject_data_for_instance(self, context):
        return [context, *context.components]

    def add_new_subobject(self, params):
        return params.new_class(params.parent_handle), ""


class EditorAssetSubsystem:
    def does_asset_exist(self, asset_path):
        return asset_path in assets

    def load_asset(self, asset_path):
        return assets[asset_path]

    def rename_loaded_asset(self, source_asset, destination_asset_path):
        assert not set(destination_asset_path) & set("\\:*?\"<>|' ,.&!~\n\r\t@#")
        assets[destination_asset_path] = assets.pop(source_asset.get_path_name())
        return True

    def save_directory(self, directory_path):
        return True


class StaticMeshEditorSubsystem:
    def set_lod_from_static_mesh(self, destination_static_mesh, destination_lod_index,
                                 source_static_mesh, source_lod_index,
                                 reuse_existing_material_slots):
        destination_static_mesh.lods.append(source_static_mesh.lods[source_lod_index])
        return len(destination_static_mesh.lods) - 1

    def get_nanite_settings(self, static_mesh):
        return Object(enabled=static_mesh.nanite)  # A copy.

    def set_nanite_settings(self, static_mesh, nanite_settings, apply_changes=True):
        assert apply_changes
        static_mesh.nanite = nanite_settings.properties["enabled"]

    def set_lod_screen_sizes(self, static_mesh, screen_sizes):
        static_mesh.screen_sizes = screen_sizes

    def get_simple_collision_count(self, static_mesh):
        return 0  # It leaves out convex hulls.

    def get_convex_collision_count(self, static_mesh):
        return static_mesh.shapes

    def add_simple_collisions(self, static_mesh, shape_type):
        static_mesh.shapes += 1


class AssetImportTask(Object):
    def __init__(self):
        super().__init__(filename="", destination_path="", automated=False, replace_existing=False)

    def get_objects(self):
        return [Object(), self.mesh]  # A material too.


class AssetToolsHelpers:
    @staticmethod
    def get_asset_tools():
        def import_asset_tasks(import_tasks):
            for task in import_tasks:
                task.mesh = StaticMesh(Path(task.properties["filename"]).read_bytes())
                assets[task.properties["destination_path"] + "/model"] = task.mesh
        return SimpleNamespace(import_asset_tasks=import_asset_tasks)


def get_editor_subsystem(subsystem):
    assert subsystem is not SubobjectDataSubsystem
    return subsystem()


def get_engine_subsystem(subsystem):
    assert subsystem is SubobjectDataSubsystem
    return subsystem()


def ScopedEditorTransaction(desc):
    return contextlib.nullcontext()


def ScopedSlowTask(work, desc):
    return contextlib.nullcontext(SimpleNamespace(make_dialog=lambda can_cancel: None,
                                                  enter_progress_frame=lambda work: None))
