extends "probe.gd"
# Removes all the grass in wider and wider circles, and tells what is drawn in the next frame.


func nearest_grass(world: StrewWorld) -> float:
	var least: float = INF
	for node: MultiMeshInstance3D in all_of(world, "MultiMeshInstance3D"):
		var buffer: PackedFloat32Array = node.multimesh.buffer
		for at: int in range(0, buffer.size() if node.get_meta("layer") == "grass" else 0, 20):
			least = minf(least, Vector2(node.position.x + buffer[at + 3], node.position.z + buffer[at + 11]).length())
	return least


func run() -> Variant:
	camera.position.y = 16
	var world: StrewWorld = add_world(given.world)
	await settle(world)
	var whole: int = count_drawn(world)
	var steps: Array = []
	for radius: float in given.radii:
		for tuft: StrewInstance in world.instances_near(Vector3.ZERO, radius, ["grass"]):
			world.remove_instance(tuft.layer, tuft.id)
		await process_frame
		steps.append({"gone": whole - count_drawn(world), "nearest": nearest_grass(world)})
	return steps
