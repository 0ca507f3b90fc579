@tool
class_name StrewPlants
extends Node3D
## Moves every mesh below this node that has wind data, and changes nothing else in how it looks.
##
## This file, strew_plant.gdshader and its two includes also work without the rest of the add-on.

const SHADER: Shader = preload("strew_plant.gdshader")

# What each value of a StandardMaterial3D's property adds to the shader's render modes.
const _MODES: Dictionary = {
	"blend_mode": ["", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"],
	"cull_mode": ["cull_back", "cull_front", "cull_disabled"],
	"depth_draw_mode": ["", "depth_draw_always", "depth_draw_never"],
	"diffuse_mode": ["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
	"disable_ambient_light": ["", "ambient_light_disabled"],
	"disable_fog": ["", "fog_disabled"],
	"disable_receive_shadows": ["", "shadows_disabled"],
	"shading_mode": ["unshaded", "", "vertex_lighting"],
	"specular_mode": ["specular_schlick_ggx", "specular_toon", "specular_disabled"],
	"transparency": ["", "", "", "", "depth_prepass_alpha"],
}
# And the names that it defines there.
const _FEATURES: Dictionary = {
	"ao_enabled": ["", "AO"],
	"backlight_enabled": ["", "BACKLIGHT"],
	"clearcoat_enabled": ["", "CLEARCOAT"],
	"emission_enabled": ["", "EMISSION"],
	"normal_enabled": ["", "NORMAL"],
	"rim_enabled": ["", "RIM"],
	"transparency": ["", "ALPHA", "ALPHA ALPHA_SCISSOR", "ALPHA ALPHA_HASH", "ALPHA"],
	"vertex_color_is_srgb": ["", "SRGB_COLOR"],
	"vertex_color_use_as_albedo": ["", "VERTEX_COLOR"],
}
const _FILTERS: Array[String] = [
	"nearest", "linear", "nearest_mipmap", "linear_mipmap",
	"nearest_mipmap_anisotropic", "linear_mipmap_anisotropic",
]
# The properties that are none of those, nor uniforms, and are carried over all the same.
const _CARRIED: Array[String] = [
	"alpha_antialiasing_mode", "next_pass", "render_priority", "texture_filter", "texture_repeat",
]

@export_group("Wind", "wind_")
## The way that it blows. Only x and z count.
@export var wind_direction: Vector3 = Vector3.RIGHT:
	set(value):
		wind_direction = value
		set_parameter(&"wind_direction", Vector3(value.x, 0.0, value.z).normalized())
## A factor on all movement.
@export_range(0.0, 4.0, 0.01, "or_greater") var wind_strength: float = 1.0:
	set(value):
		wind_strength = value
		set_parameter(&"wind_strength", value)
## How far a stem's tip turns in a gust.
@export_range(0.0, 60.0, 0.1, "degrees") var wind_bend: float = 12.0:
	set(value):
		wind_bend = value
		set_parameter(&"wind_bend", value)
## A frond's own swing, as a share of its length.
@export_range(0.0, 1.0, 0.01) var wind_sway: float = 0.15:
	set(value):
		wind_sway = value
		set_parameter(&"wind_sway", value)
## A leaf tip's shiver, as a share of the leaf's length.
@export_range(0.0, 1.0, 0.01) var wind_flutter: float = 0.12:
	set(value):
		wind_flutter = value
		set_parameter(&"wind_flutter", value)
## How often a stem swings.
@export_range(0.0, 4.0, 0.01, "suffix:Hz") var wind_frequency: float = 0.4:
	set(value):
		wind_frequency = value
		set_parameter(&"wind_frequency", value)
## The share of the wind that comes in gusts.
@export_range(0.0, 1.0, 0.01) var wind_gustiness: float = 0.6:
	set(value):
		wind_gustiness = value
		set_parameter(&"wind_gustiness", value)
## From one gust to the next.
@export_range(1.0, 200.0, 0.1, "or_greater", "suffix:m") var wind_gust_length: float = 30.0:
	set(value):
		wind_gust_length = value
		set_parameter(&"wind_gust_length", value)
## How fast gusts travel over the field.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:m/s") var wind_gust_speed: float = 6.0:
	set(value):
		wind_gust_speed = value
		set_parameter(&"wind_gust_speed", value)
## The distances from the camera at which plants start to calm, and are still.
@export var wind_fade: Vector2 = Vector2(80.0, 120.0):
	set(value):
		wind_fade = value
		set_parameter(&"wind_fade", value)

@export_group("Trails", "trail_")
## How far a trail lays a plant over.
@export_range(0.0, 90.0, 0.1, "degrees") var trail_angle: float = 72.0:
	set(value):
		trail_angle = value
		set_parameter(&"trail_angle", value)
## The tallest plant with no trunk that bends in full. One half as tall again stands.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m") var trail_soft_height: float = 4.0:
	set(value):
		trail_soft_height = value
		set_parameter(&"trail_soft_height", value)
## The same for a plant that has a trunk.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m") var trail_woody_height: float = 1.0:
	set(value):
		trail_woody_height = value
		set_parameter(&"trail_woody_height", value)

var _parameters: Dictionary = {}
var _materials: Dictionary = {}  # Instance ids, so that a cell that is freed takes its own along.
var _shaders: Dictionary = {}  # By their first lines.
var _shown_in_editor: Dictionary = {}  # Each mesh's moving materials.
var _uniforms: Dictionary = {}  # The names of all that any variant has.
var _defaults: StandardMaterial3D = StandardMaterial3D.new()


func _init() -> void:
	child_entered_tree.connect(adopt)
	var declaration := RegEx.create_from_string("uniform \\w+ (\\w+)")
	for found: RegExMatch in declaration.search_all(SHADER.code):
		_uniforms[found.get_string(1)] = true


func _ready() -> void:
	adopt(self)


func _exit_tree() -> void:
	for mesh: ArrayMesh in _shown_in_editor:
		for surface: int in mesh.get_surface_count():
			var plain: Material = mesh.surface_get_material(surface)
			RenderingServer.mesh_surface_set_material(
					mesh.get_rid(), surface, plain.get_rid() if plain else RID())
	_shown_in_editor.clear()


## Gives the wind to a scene's meshes. Children of this node get it by themselves, so call it for a
## cell that is added further down, or elsewhere.
func adopt(scene: Node) -> void:
	var meshes: Dictionary = {}
	for node: Node in scene.find_children("*", "GeometryInstance3D", true, false) + [scene]:
		var many := node as MultiMeshInstance3D
		if many and many.multimesh:
			meshes[many.multimesh.mesh] = true
		elif node is MeshInstance3D:
			meshes[(node as MeshInstance3D).mesh] = true
	for mesh: Mesh in meshes:
		if mesh is ArrayMesh and not _shown_in_editor.has(mesh):
			_adopt_mesh(mesh as ArrayMesh)


## Sets a uniform, such as "bend_field", on every plant, and on those that are adopted later.
func set_parameter(uniform: StringName, value: Variant) -> void:
	_parameters[uniform] = value
	for id: int in _materials.keys():
		var material := instance_from_id(id) as ShaderMaterial
		if material:
			material.set_shader_parameter(uniform, value)
		else:
			_materials.erase(id)


func _adopt_mesh(mesh: ArrayMesh) -> void:
	var plant: Dictionary = {}
	for surface: int in mesh.get_surface_count():
		if not _has_wind(mesh, surface):
			continue
		var given: Material = mesh.surface_get_material(surface)
		# Meshes are shared, so another StrewPlants or an earlier scene may have changed this one.
		if given is ShaderMaterial and given.has_meta(&"strew_moves"):
			_follow(given as ShaderMaterial)
			continue
		plant = plant if plant else _plant_uniforms(mesh)
		var moving: ShaderMaterial = _moving(given, ["WIND"], plant)
		if moving and Engine.is_editor_hint():
			# Past the resource, so that saving a scene stores none of this.
			RenderingServer.mesh_surface_set_material(mesh.get_rid(), surface, moving.get_rid())
			var kept: Array = _shown_in_editor.get_or_add(mesh, [])
			kept.append(moving)
		elif moving:
			mesh.surface_set_material(surface, moving)


func _has_wind(mesh: ArrayMesh, surface: int) -> bool:
	return mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_CUSTOM2 != 0


# What decides whether a trail bends it. The baker gives a trunk's vertices a lever of -1.
func _plant_uniforms(mesh: ArrayMesh) -> Dictionary:
	var woody: bool = false
	for surface: int in mesh.get_surface_count():
		var anchors: Variant = mesh.surface_get_arrays(surface)[Mesh.ARRAY_CUSTOM2]
		if anchors is PackedFloat32Array:
			var numbers: PackedFloat32Array = anchors
			var at: int = numbers.find(-1.0)
			while at >= 0 and at % 4 != 3:
				at = numbers.find(-1.0, at + 1)
			woody = woody or at >= 0
	return {&"plant_height": mesh.get_aabb().end.y, &"plant_is_woody": woody}


# A material that looks as `given` does, with more of the shader's features and uniforms. Null for
# one that the shader cannot match, which is better left still than changed.
func _moving(given: Material, features: Array[String], uniforms: Dictionary) -> ShaderMaterial:
	if given is ShaderMaterial:
		return null
	var plain: StandardMaterial3D = given as StandardMaterial3D if given else _defaults
	if plain == null:
		push_warning('Strew: the material "%s" stays still: use a StandardMaterial3D'
				% given.resource_name)
		return null
	var material := ShaderMaterial.new()
	for property: Dictionary in plain.get_property_list():
		var key: String = property.name
		var stored: bool = property.usage & PROPERTY_USAGE_STORAGE != 0
		if not stored or key.begins_with("resource_") or key.begins_with("metadata/"):
			continue
		if _uniforms.has(key):
			material.set_shader_parameter(key, plain.get(key))
		elif plain.get(key) != _defaults.get(key) and not (
				key in _MODES or key in _FEATURES or key in _CARRIED):
			push_warning('Strew: the material "%s" stays still, since the wind shader has no "%s"'
					% [plain.resource_name, key])
			return null
	material.shader = _shader_for(plain, features)
	material.resource_name = plain.resource_name
	material.render_priority = plain.render_priority
	material.next_pass = plain.next_pass
	material.set_meta(&"strew_moves", true)
	for uniform: StringName in uniforms:
		material.set_shader_parameter(uniform, uniforms[uniform])
	_follow(material)
	return material


func _follow(material: ShaderMaterial) -> void:
	_materials[material.get_instance_id()] = true
	for uniform: StringName in _parameters:
		material.set_shader_parameter(uniform, _parameters[uniform])


func _shader_for(plain: StandardMaterial3D, more: Array[String]) -> Shader:
	var modes: PackedStringArray = _words(plain, _MODES)
	var features: PackedStringArray = _words(plain, _FEATURES) + PackedStringArray(more)
	if plain.alpha_antialiasing_mode and ("ALPHA_SCISSOR" in features or "ALPHA_HASH" in features):
		features.append("ALPHA_EDGE")
		var and_one: bool = (plain.alpha_antialiasing_mode
				== BaseMaterial3D.ALPHA_ANTIALIASING_ALPHA_TO_COVERAGE_AND_TO_ONE)
		modes.append("alpha_to_coverage_and_one" if and_one else "alpha_to_coverage")
	var head: String = "#define MODES %s\n#define SAMPLING filter_%s, repeat_%s\n" % [
			", ".join(modes), _FILTERS[plain.texture_filter],
			"enable" if plain.texture_repeat else "disable"]
	for feature: String in features:
		head += "#define HAS_%s\n" % feature
	if not _shaders.has(head):
		var shader := Shader.new()
		shader.code = head + SHADER.code.replace(
				'#include "', '#include "' + SHADER.resource_path.get_base_dir().path_join(""))
		_shaders[head] = shader
	return _shaders[head]


func _words(plain: StandardMaterial3D, table: Dictionary) -> PackedStringArray:
	var words := PackedStringArray()
	for property: String in table:
		var chosen: String = table[property][type_convert(plain.get(property), TYPE_INT)]
		words += chosen.split(" ", false)
	return words
