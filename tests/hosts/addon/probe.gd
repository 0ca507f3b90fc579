extends SceneTree
# What the scripts here share. Each is given a JSON object, and prints what `run` returns.


# A script that fails never returns, so the first such error ends the run.
class Watch:
	extends Logger

	func _log_error(_function: String, _file: String, _line: int, _code: String, _why: String,
			_in_editor: bool, type: int, _traces: Array[ScriptBacktrace]) -> void:
		if type == ERROR_TYPE_SCRIPT:
			Engine.get_main_loop().quit.call_deferred(1)


var given: Dictionary
var camera := Camera3D.new()


func run() -> Variant:
	return null


func _initialize() -> void:
	given = JSON.parse_string(OS.get_cmdline_user_args()[0])
	OS.add_logger(Watch.new())
	root.mesh_lod_threshold = 0.0
	root.add_child(camera)
	await process_frame
	print("RESULT ", JSON.stringify(await run(), "", true, true))
	quit()


func add_world(settings: Dictionary) -> StrewWorld:
	var world := StrewWorld.new()
	for key: String in settings:
		world.set(key, settings[key])
	root.add_child(world)
	return world


func add_actor(at: Vector3) -> Node3D:
	var actor := Node3D.new()
	actor.position = at
	actor.add_to_group(StrewWorld.ACTORS)
	root.add_child(actor)
	return actor


func settle(world: StrewWorld) -> void:
	await process_frame
	while not world.is_loaded():
		if world._shown == null:
			quit(1)  # It has said why.
		await process_frame


func ticks(count: int) -> void:
	for i: int in count:
		await physics_frame


func picture() -> Image:
	for i: int in 2:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


func point(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func rows_of(place: Transform3D) -> Array:
	var turn: Basis = place.basis
	return [0, 1, 2].map(func(i: int) -> Array: return [turn.x[i], turn.y[i], turn.z[i], place.origin[i]])


func all_of(world: Node, type: String) -> Array[Node]:
	return world.find_children("*", type, true, false)


# What the engine has been given to draw.
func drawn(world: Node) -> Array:
	var clusters: Array = []
	for node: MultiMeshInstance3D in all_of(world, "MultiMeshInstance3D"):
		var many: MultiMesh = node.multimesh
		clusters.append({"layer": node.get_meta("layer"), "place": rows_of(node.global_transform),
				"count": many.instance_count, "triangles": many.mesh.get_faces().size() / 3,
				"buffer": Marshalls.raw_to_base64(many.buffer.to_byte_array()) if many.instance_count else ""})
	return clusters


func count_drawn(world: Node) -> int:
	var count: int = 0
	for node: MultiMeshInstance3D in all_of(world, "MultiMeshInstance3D"):
		count += node.multimesh.instance_count
	return count
