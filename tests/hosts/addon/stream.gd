extends "probe.gd"
# Takes the camera from stop to stop, and tells what is drawn at each, and what a query finds.


func run() -> Variant:
	var world: StrewWorld = add_world(given.world)
	world.position = point(given.offset)
	var stops: Array = []
	for stop: Array in given.stops:
		camera.position = world.position + point(stop)
		await settle(world)
		var near: Array = world.instances_near(world.position + point(given.query), 9.0).map(
				func(one: StrewInstance) -> Array:
					return [one.layer, one.asset, str(one.id), one.distance, rows_of(one.transform)])
		stops.append({"drawn": drawn(world), "near": near})
	return stops
