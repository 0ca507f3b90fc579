class_name StrewPlants
extends Node3D
## When the game runs, gives strew_plant.gdshader to every mesh below this node that has wind data.

const SHADER: Shader = preload("strew_plant.gdshader")

var _materials: Array[ShaderMaterial] = []


func _ready() -> void:
	adopt(self)


## Call it for a cell that is loaded later.
func adopt(scene: Node) -> void:
	for node: MultiMeshInstance3D in scene.find_children("*", "MultiMeshInstance3D", true, false):
		if node.multimesh == null or not node.multimesh.mesh is ArrayMesh:
			continue
		var mesh := node.multimesh.mesh as ArrayMesh
		for surface: int in mesh.get_surface_count():
			var plain := mesh.surface_get_material(surface) as StandardMaterial3D
			if plain and mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_CUSTOM2:
				mesh.surface_set_material(surface, _moving(plain))
			# Meshes are shared, so another StrewPlants or an earlier scene may have changed this one.
			var material := mesh.surface_get_material(surface) as ShaderMaterial
			if material and material.shader == SHADER and not _materials.has(material):
				_materials.append(material)


## Sets a uniform, such as "wind_strength" or "bend_field", on every plant adopted so far.
func set_parameter(uniform: StringName, value: Variant) -> void:
	for material: ShaderMaterial in _materials:
		material.set_shader_parameter(uniform, value)


func _moving(plain: StandardMaterial3D) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_parameter("albedo_color", plain.albedo_color)
	material.set_shader_parameter("albedo_texture", plain.albedo_texture)
	material.set_shader_parameter("normal_texture", plain.normal_texture)
	material.set_shader_parameter("roughness", plain.roughness)
	if plain.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		material.set_shader_parameter("alpha_cutoff", plain.alpha_scissor_threshold)
	return material
