@tool
extends Node3D
# The root of a scene that the editor opens. It saves the recipe as a text editor would.


func count() -> int:
	var sum: int = 0
	for node: MultiMeshInstance3D in $World.find_children("*", "MultiMeshInstance3D", true, false):
		sum += node.multimesh.instance_count
	return sum


func state(was: int, error: String) -> Dictionary:
	for i: int in 3000:
		await get_tree().create_timer(0.02).timeout
		if $World.error != error or ($World.is_loaded() and count() != was):
			break
	while not $World.is_loaded():
		await get_tree().process_frame
	return {"count": count(), "warnings": $World._get_configuration_warnings()}


func _ready() -> void:
	if OS.get_cmdline_user_args().is_empty():
		return
	var given: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
	var states: Array = [await state(0, "")]
	for save: Array in given.saves:
		FileAccess.open(save[0], FileAccess.WRITE).store_buffer(FileAccess.get_file_as_bytes(save[1]))
		states.append(await state(count(), $World.error))
	var node: MultiMeshInstance3D = $World.find_children("*", "MultiMeshInstance3D", true, false)[0]
	$World.wind_strength = 2.5
	var material: ShaderMaterial = node.multimesh.mesh.surface_get_material(0)
	var saved := PackedScene.new()
	saved.pack(self)
	print("RESULT ", JSON.stringify({"states": states, "nodes": saved.get_state().get_node_count(),
			"wind": material.get_shader_parameter("wind_strength"),
			"moves": "#define HAS_WIND\n" in material.shader.code.get_slice("shader_type", 0)}))
	get_tree().quit()
