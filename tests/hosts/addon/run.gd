extends "probe.gd"
# The ids of the solid instances after each tick of a body's run, and after it has rested.


func solids(world: StrewWorld) -> Array:
	return all_of(world, "StaticBody3D").map(func(body: StrewBody) -> String: return str(body.instance.id))


func run() -> Variant:
	var world: StrewWorld = add_world(given.world)
	var runner := CharacterBody3D.new()
	root.add_child(runner)
	var found: Array = []
	await process_frame
	for at: Array in given.path:
		runner.position = point(at)
		await process_frame
		found.append(solids(world))
	await ticks(30)
	return found + [solids(world)]
