extends "probe.gd"
# Assets that name a mesh or a scene of the project. One of the scenes is then removed.


func run() -> Variant:
	RenderingServer.render_loop_enabled = false
	var world: StrewWorld = add_world(given.world)
	await settle(world)
	var result: Dictionary = {"drawn": drawn(world), "box_height": INF}
	result.lamps = all_of(world, "OmniLight3D").map(func(lamp: Node3D) -> Array:
		return [lamp.global_position.x, lamp.global_position.y, lamp.global_position.z])
	for node: MultiMeshInstance3D in all_of(world, "MultiMeshInstance3D"):
		if node.multimesh.mesh is BoxMesh:
			result.box_height = minf(result.box_height, node.get_aabb().size.y)
	world.remove_instance("lamp.tscn", world.instances_near(Vector3.ZERO, 500.0, ["lamp.tscn"])[0].id)
	await ticks(3)
	result.lamps_after = all_of(world, "OmniLight3D").size()
	return result
