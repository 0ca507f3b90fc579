extends SceneTree
## The part of godot.py that runs in Godot. It names nothing of the add-on, so that the time to
## compile that counts as loading. The renderer is real, and draws no frame.

const FRAMES: int = 900
const SPEED: float = 25.0


## Tells when the other nodes, and the calls that they deferred, are done with a frame.
class Last:
	extends Node

	signal done

	func _process(_delta: float) -> void:
		done.emit.call_deferred()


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
	var cpu: float = _cpu_seconds()
	var start: int = Time.get_ticks_usec()
	var scene: Node = (load(path) as PackedScene).instantiate()
	root.add_child(scene)
	await process_frame
	await process_frame
	var seconds: float = (Time.get_ticks_usec() - start) / 1e6
	cpu = _cpu_seconds() - cpu
	var count: int = 0
	for node: MultiMeshInstance3D in scene.find_children("*", "MultiMeshInstance3D", true, false):
		count += node.multimesh.instance_count
	return {"seconds": seconds, "cpu": cpu, "instances": count}


# The milliseconds that the scene and the physics engine take on the main thread in each frame,
# while a body carries the camera along. Then the frames that it takes to catch up.
func _stream(path: String) -> Dictionary:
	var body := CharacterBody3D.new()
	body.add_to_group(&"strew_actors")
	body.position = Vector3(700, 0, 700)
	root.add_child(body)
	_camera.reparent(body, false)
	_camera.position = Vector3(0, 2, 0)
	var world: Node = (load(path) as PackedScene).instantiate()
	root.add_child(world)
	var last := Last.new()
	last.process_priority = 1000
	root.add_child(last)
	var times: Array[float] = []
	for frame: int in FRAMES + 5:
		body.position += Vector3(0.8, 0.0, 0.6) * SPEED / 60
		body.position.y = world.call(&"height_at", body.position)
		await physics_frame
		var start: float = _own_clock()
		await last.done
		times.append(_own_clock() - start)
		OS.delay_usec(int(1000.0 * maxf(1000.0 / 60 - times[-1], 0.0)))
	var behind: int = 0
	while not world.call(&"is_loaded"):
		behind += 1
		await process_frame
		OS.delay_usec(16000)
	return {"times": times.slice(5), "behind": behind}


# Of every thread.
func _cpu_seconds() -> float:
	var fields: PackedStringArray = _fields("/proc/self/stat")
	return (fields[13].to_int() + fields[14].to_int()) / 100.0


# In milliseconds. It stops while this thread waits for a core, but not for a lock or another thread.
func _own_clock() -> float:
	var waited: String = _fields("/proc/thread-self/schedstat")[1]
	var now: int = Time.get_ticks_usec()
	if waited != _fields("/proc/thread-self/schedstat")[1]:
		return _own_clock()
	return now / 1e3 - waited.to_int() / 1e6


func _fields(path: String) -> PackedStringArray:
	return FileAccess.open(path, FileAccess.READ).get_line().split(" ")
