# Casts the rays of RAYS.json, each [from, to], and replaces them by their hits: -- SCENE RAYS.json
extends SceneTree


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	root.add_child(load(words[0]).instantiate())
	await physics_frame
	await physics_frame
	var space := root.get_world_3d().direct_space_state
	var hits := []
	for ray: Array in JSON.parse_string(FileAccess.get_file_as_string(words[1])):
		var hit := space.intersect_ray(PhysicsRayQueryParameters3D.create(
				Vector3(ray[0][0], ray[0][1], ray[0][2]), Vector3(ray[1][0], ray[1][1], ray[1][2])))
		if hit.is_empty():
			hits.append(null)
			continue
		var shape: Node = hit.collider.shape_owner_get_owner(hit.collider.shape_find_owner(hit.shape))
		hits.append({"at": [hit.position.x, hit.position.y, hit.position.z], "name": shape.name,
				"kind": shape.shape.get_class()})
	FileAccess.open(words[1], FileAccess.WRITE).store_string(JSON.stringify(hits))
	quit()
