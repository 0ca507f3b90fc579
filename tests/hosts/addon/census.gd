extends "probe.gd"
# Where each instance of each world is, and how many are drawn.


func run() -> Variant:
	var found: Array = []
	for settings: Dictionary in given.worlds:
		var world: StrewWorld = add_world(settings)
		await settle(world)
		var places: Dictionary = {}
		for one: StrewInstance in world.instances_near(point(given.get("at", [0, 0, 0])), given.get("radius", 1000.0)):
			var at: Vector3 = one.transform.origin
			places["%s %d" % [one.layer, one.id]] = [at.x, at.y, at.z]
		found.append({"at": places, "drawn": count_drawn(world)})
		world.free()
	return found
