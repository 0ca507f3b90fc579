extends "probe.gd"
# One tree from several distances, through a lens that keeps its size.


func run() -> Variant:
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.MAGENTA
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	root.add_child(sun)
	var viewer := Node3D.new()
	root.add_child(viewer)
	var world: StrewWorld = add_world({"recipe": given.recipe, "wind_strength": 0.0, "viewer": viewer})
	camera.fov = 9.0
	camera.look_at_from_position(Vector3(40, 25, 90), Vector3(2, 5, 2))
	var triangles: Array = []
	for away: float in given.distances:
		viewer.position = Vector3(2, 5, 2 + away)
		await settle(world)
		(await picture()).save_png("%s-%d.png" % [given.prefix, triangles.size()])
		triangles.append(drawn(world)[0].triangles)
	return triangles
