extends "probe.gd"
# An actor walks into a plant, waits, and leaves. Each step tells the most that a bone has turned.

var world: StrewWorld


func state() -> Dictionary:
	var most: float = 0.0
	var skeletons: Array[Node] = all_of(world, "Skeleton3D")
	for skeleton: Skeleton3D in skeletons:
		for bone: int in skeleton.get_bone_count():
			most = maxf(most, skeleton.get_bone_pose_rotation(bone).angle_to(
					skeleton.get_bone_rest(bone).basis.get_rotation_quaternion()))
	return {"rigs": skeletons.size(), "drawn": count_drawn(world), "turn": rad_to_deg(most)}


func run() -> Variant:
	world = add_world(given.world)
	var plant: Vector3 = world.instances_near(Vector3.ZERO, 50.0)[0].transform.origin
	camera.position = plant + Vector3(0, 1, 4)
	await settle(world)
	var actor: Node3D = add_actor(plant + Vector3(6, 0, 0))
	var steps: Array = []
	for x: float in given.path:
		actor.position.x = plant.x + x
		await process_frame
		steps.append(state())
	return steps
