# Has Godot save a scene in its own binary form, and times each until it is in the tree: -- SCENE
extends SceneTree

const OWN := "res://own.scn"


func _initialize() -> void:
	var ours := OS.get_cmdline_user_args()[0]
	await process_frame
	save_whole(ours)
	var times := {ours: [], OWN: []}
	var instances := {}
	for turn in 5:
		for path: String in times:
			var start := Time.get_ticks_usec()
			var scene: Node = load(path).instantiate()
			root.add_child(scene)
			times[path].append((Time.get_ticks_usec() - start) / 1e6)
			instances[path] = 0
			for node: Node in scene.find_children("*", "MultiMeshInstance3D", true, false):
				instances[path] += node.multimesh.instance_count if node.has_meta("ids") else 0
			scene.free()
			assert(not ResourceLoader.has_cached(path))
	print("RESULT ", JSON.stringify([times[ours], times[OWN], instances[ours], instances[OWN]]))
	quit()


# As one file that needs no other.
func save_whole(path: String) -> void:
	var scene: Node = load(path).instantiate()
	scene.scene_file_path = ""
	for node: Node in scene.find_children("*", "", true, false):
		node.scene_file_path = ""
		node.owner = scene
		if node is MultiMeshInstance3D:
			node.multimesh.resource_path = ""
			node.multimesh.mesh.resource_path = ""
	var packed := PackedScene.new()
	packed.pack(scene)
	ResourceSaver.save(packed, OWN)
	scene.free()
	assert(ResourceLoader.get_dependencies(OWN).is_empty())
