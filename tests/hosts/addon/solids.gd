extends "probe.gd"
# Rays and a walker against the trees near a point; then one of them is felled.

var world: StrewWorld


# The id of what a level ray meets on its way to a trunk, and how far from the axis.
func ray_at(tree: StrewInstance) -> Array:
	var to: Vector3 = tree.transform.origin + Vector3.UP * 0.7
	var hit: Dictionary = root.world_3d.direct_space_state.intersect_ray(
			PhysicsRayQueryParameters3D.create(to + Vector3.RIGHT * 1.2, to, 1))
	return [str(hit.collider.instance.id), hit.position.distance_to(to)] if hit else []


func bodies() -> Array:
	return all_of(world, "StaticBody3D").map(func(body: StrewBody) -> String: return str(body.instance.id))


func run() -> Variant:
	var here: Vector3 = point(given.here)
	var result: Dictionary = {}
	camera.position = here
	world = add_world(given.world)
	await settle(world)
	var trees: Array[StrewInstance] = world.instances_near(here, 5.0, ["trees"])
	var tree: StrewInstance = trees[0]
	result.without_a_body = bodies()
	var walker := CharacterBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	walker.add_child(shape)
	walker.collision_layer = 2
	walker.position = here + Vector3.UP * 50
	root.add_child(walker)
	await ticks(3)
	result.near = bodies()
	result.rays = trees.map(func(one: StrewInstance) -> Array: return [str(one.id), ray_at(one)])
	walker.position = tree.transform.origin + Vector3(1.4, 0.7, 0.0)
	await ticks(3)
	result.blocked = walker.test_move(walker.transform, Vector3.LEFT * 2)

	result.felled = str(tree.id)
	result.counts = [count_drawn(world)]
	var saved: String = world.get_removals()
	world.remove_instance("trees", tree.id)
	await ticks(3)
	result.blocked_after = walker.test_move(walker.transform, Vector3.LEFT * 2)
	result.counts.append(count_drawn(world))

	# Where no camera is, and then with the camera gone too.
	walker.position = point(given.there) + Vector3.UP * 50
	await ticks(3)
	result.far = bodies()
	camera.position = Vector3(-5000, 0, 0)
	await settle(world)
	result.counts.append(count_drawn(world))
	camera.position = here
	walker.position = here + Vector3.UP * 50
	await settle(world)
	await ticks(3)
	result.back = bodies()
	result.counts.append(count_drawn(world))
	result.found = world.instances_near(here, 5.0, ["trees"]).size() - trees.size()

	# The next run, a saved game in it, and the run after that.
	for step: int in 3:
		if step == 1:
			world.set_removals(saved)
		else:
			world.free()
			world = add_world(given.world)
		await settle(world)
		result.counts.append(count_drawn(world))
	walker.free()
	await ticks(3)
	result.left = bodies()
	return result
