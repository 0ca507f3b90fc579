extends Node
# An autoload for the exported demo. It holds W for a while, and tells what stands round the walker.


func _ready() -> void:
	await get_tree().process_frame
	var world: StrewWorld = get_tree().current_scene.get_node("World")
	var walker: CharacterBody3D = get_tree().current_scene.get_node("Walker")
	var start: Vector3 = walker.position
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	for i: int in 90:
		await get_tree().physics_frame
	var near: Array = world.instances_near(walker.position, 3.0).map(
			func(one: StrewInstance) -> String: return "%s %d" % [one.layer, one.id])
	print("RESULT ", JSON.stringify({"exported": OS.has_feature("template"), "near": near,
			"walked": walker.position.distance_to(start), "on_floor": walker.is_on_floor(),
			"at": [walker.position.x, walker.position.z]}, "", true, true))
	get_tree().quit()
