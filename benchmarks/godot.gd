extends SceneTree
## The part of godot.py that runs in Godot. It names nothing of the add-on, so that the time to
## compile that counts as loading. The renderer is real, and draws no frame.

const FRAMES: int = 900
const SPEED: float = 25.0


class Clock:
	extends Node

	var at: int
	var physics_at: int

	func _process(_delta: float) -> void:
		at = Time.get_ticks_usec()

	func _physics_process(_delta: float) -> void:
		physics_at = Time.get_ticks_usec()


var _camera := Camera3D.new()


func _initialize() -> void:
	var words: PackedStringArray = OS.get_cmdline_user_args()
	RenderingServer.render_loop_enabled = false
	_camera.position = Vector3(1024, 120, 1024)
	root.add_child(_camera)
	await process_frame
	if words[0] == "save":
		ResourceSaver.save(load(words[1]), words[2])
	else:
		print("RESULT ", JSON.stringify(await call("_" + words[0], words[1])))
	quit()


func _load(path: String) -> Dictionary:
	var start: int = Time.get_ticks_usec()
	var scene: Node = (load(path) as PackedScene).instantiate()
	root.add_child(scene)
	await process_frame
	await process_frame
	var seconds: float = (Time.get_ticks_usec() - start) / 1e6
	var count: int = 0
	for node: MultiMeshInstance3D in scene.find_children("*", "MultiMeshInstance3D", true, false):
		count += node.multimesh.instance_count
	return {"seconds": seconds, "instances": count}


# The milliseconds that the world's node takes in each frame, while a body carries the camera along.
func _stream(path: String) -> Array[float]:
	var body := CharacterBody3D.new()
	body.add_to_group(&"strew_actors")
	body.position = Vector3(700, 0, 700)
	root.add_child(body)
	_camera.reparent(body, false)
	_camera.position = Vector3(0, 2, 0)
	var world: Node = (load(path) as PackedScene).instantiate()
	var clocks: Array[Clock] = [Clock.new(), Clock.new()]
	for i: int in 2:
		clocks[i].process_priority = 2000 * i - 1000
		clocks[i].process_physics_priority = 2000 * i - 1000
		root.add_child(clocks[i])
	root.add_child(world)
	Engine.max_fps = 60
	var times: Array[float] = []
	for frame: int in FRAMES + 5:
		body.position += Vector3(0.8, 0.0, 0.6) * SPEED / 60
		body.position.y = world.call(&"height_at", body.position)
		await process_frame
		if frame >= 5:
			var physics: int = clocks[1].physics_at - clocks[0].physics_at
			times.append((clocks[1].at - clocks[0].at + physics) / 1e3)
	return times
