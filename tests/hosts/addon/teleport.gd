extends "probe.gd"
# The ids of the solids at each point, just after a teleport there. It frees one of them itself.


func run() -> Variant:
	camera.position = Vector3(-5000, 0, 0)
	var world: StrewWorld = add_world(given.world)
	var traveller := CharacterBody3D.new()
	root.add_child(traveller)
	var query := PhysicsPointQueryParameters3D.new()
	var found: Array = []
	for at: Array in given.points:
		await physics_frame
		traveller.position = point(at)
		world.load_now()
		query.position = traveller.position
		var hits: Array[Dictionary] = root.world_3d.direct_space_state.intersect_point(query)
		found.append(hits.map(func(hit: Dictionary) -> String: return str(hit.collider.instance.id)))
		if hits:
			hits[0].collider.free()
		traveller.position = camera.position
		await ticks(2)
	return {"hits": found, "left": all_of(world, "StaticBody3D").size()}
