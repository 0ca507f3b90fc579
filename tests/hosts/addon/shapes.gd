extends "probe.gd"
# Rays down on each instance near the origin: against its collision, its drawn mesh and the ground.


func ray(from: Vector3, mask: int) -> Dictionary:
	return root.world_3d.direct_space_state.intersect_ray(
			PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 20, mask))


func run() -> Variant:
	var world: StrewWorld = add_world(given.world)
	camera.add_to_group(StrewWorld.PROBES)
	await settle(world)
	await ticks(3)
	var mesh: Mesh = all_of(world, "MultiMeshInstance3D")[0].multimesh.mesh
	return world.instances_near(Vector3.ZERO, 50.0).map(func(one: StrewInstance) -> Dictionary:
		var from: Vector3 = one.transform.origin + Vector3.UP * 10
		var triangles := TriangleMesh.new()
		triangles.create_from_faces(one.transform * mesh.get_faces())
		var hit: Dictionary = ray(from, 2)
		return {"id": str(one.id), "hit": str(hit.collider.instance.id), "solid": hit.position.y,
				"drawn": triangles.intersect_ray(from, Vector3.DOWN).position.y,
				"ground": ray(from, 1).position.y})
