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


class Usage:
	var ran: float  # Milliseconds.
	var sleeps: int


var _camera := Camera3D.new()
var _schedule := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
var _status := FileAccess.open("/proc/thread-self/status", FileAccess.READ)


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
		if world.has_method(&"height_at"):
			body.position.y = world.call(&"height_at", body.position)
		await physics_frame
		times.append(await _time_until(last.done))
		OS.delay_usec(int(1000.0 * maxf(1000.0 / 60 - times[-1], 0.0)))
	var behind: int = 0
	while world.has_method(&"is_loaded") and not world.call(&"is_loaded"):
		behind += 1
		await process_frame
		OS.delay_usec(16000)
	return {"times": times.slice(5), "behind": behind}


# In milliseconds. A hypervisor can take the core away for several, which only processor time leaves
# out. So that is the limit, unless the thread slept on a lock or on another thread.
func _time_until(done: Signal) -> float:
	var before: Usage = _usage()
	var start: float = _own_clock()
	await done
	# This makes the renderer take in the frame's new nodes, as drawing would.
	RenderingServer.free_rid(RenderingServer.instance_create())
	var time: float = _own_clock() - start
	var after: Usage = _usage()
	return minf(time, after.ran - before.ran) if after.sleeps == before.sleeps + 1 else time


# Of every thread.
func _cpu_seconds() -> float:
	var status := FileAccess.open("/proc/self/stat", FileAccess.READ)
	var fields: PackedStringArray = status.get_line().split(" ")
	return (fields[13].to_int() + fields[14].to_int()) / 100.0


# In milliseconds. It stops while this thread waits for a core, but for nothing else.
func _own_clock() -> float:
	var waited: int = _waited()
	var now: int = Time.get_ticks_usec()
	return now / 1e3 - waited / 1e6 if waited == _waited() else _own_clock()


# In nanoseconds.
func _waited() -> int:
	return _reread(_schedule).get_slice(" ", 1).to_int()


# This thread's so far. It sleeps once, since the kernel then brings its count up to date.
func _usage() -> Usage:
	OS.delay_usec(200)
	var usage := Usage.new()
	var sleeps: String = _reread(_status).get_slice("\nvoluntary_ctxt_switches:", 1)
	usage.sleeps = sleeps.get_slice("\n", 0).to_int()
	usage.ran = _reread(_schedule).get_slice(" ", 0).to_int() / 1e6
	return usage


# Opening it anew would add 0.15 ms to each frame.
func _reread(file: FileAccess) -> String:
	file.seek(0)
	file.flush()
	return file.get_buffer(4096).get_string_from_ascii()
