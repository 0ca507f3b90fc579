extends "probe.gd"
# A row of plants from the side: as Godot imports them, as a written scene, and as a StrewWorld.


func shoot(title: String) -> void:
	(await picture()).save_png("%s-%s.png" % [given.prefix, title])


func run() -> Variant:
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.keep_aspect = Camera3D.KEEP_WIDTH
	camera.size = 4.0 * given.plants
	camera.position = Vector3(2.0 * given.plants, 2.2, 12)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.MAGENTA
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	root.add_child(sun)

	var scene: Node = load(given.imported).instantiate()
	root.add_child(scene)
	await shoot("imported")
	scene.free()

	scene = load(given.written).instantiate()
	root.add_child(scene)
	await shoot("written")
	var plants := StrewPlants.new()
	root.add_child(plants)
	plants.set_parameter("wind_strength", 0.0)  # Before the scene comes.
	scene.reparent(plants)
	await shoot("adopted")
	plants.wind_strength = 3.0
	await shoot("windy")
	plants.free()

	var world: StrewWorld = add_world({"recipe": given.recipe, "wind_strength": 0.0, "trail_lifetime": 60.0})
	await settle(world)
	await shoot("world")
	var actors: Array = range(given.plants).map(
			func(i: int) -> Node3D: return add_actor(Vector3(4 * i + 1.7, 0, 2)))
	await create_timer(0.3).timeout
	for i: int in 4:
		await process_frame
	await shoot("trodden")

	# Rigs alone: with an actor far above each, and then in it.
	world.trail_angle = 0.0
	world.rig_layers = range(given.plants).map(func(i: int) -> String: return "plant%d" % i)
	RenderingServer.render_loop_enabled = false
	for actor: Node3D in actors:
		actor.position.y = 50.0
	while all_of(world, "Skeleton3D").size() < given.plants:
		await process_frame
	RenderingServer.render_loop_enabled = true
	await shoot("rigged")
	for actor: Node3D in actors:
		actor.position += Vector3(-0.3, -49.5, 0.0)
	await shoot("bumped")
	world.free()
	for actor: Node3D in actors:
		actor.free()

	# A tinted white card under white light alone, and how much of it shows from farther and farther.
	sun.free()
	camera.environment.ambient_light_color = Color.WHITE
	world = add_world({"recipe": given.card, "wind_strength": 0.0})
	for away: float in given.distances:
		camera.position = Vector3(2, 1, 2 + away)
		await settle(world)
		await shoot("card%d" % away)
	world.free()

	# The card as a written scene, half-way through its fade.
	camera.position = Vector3(2, 1, 74)
	scene = load(given.written_card).instantiate()
	root.add_child(scene)
	await shoot("fading")
	plants = StrewPlants.new()
	plants.wind_strength = 0.0
	root.add_child(plants)
	scene.reparent(plants)
	await shoot("fading-adopted")
	return all_of(scene, "MultiMeshInstance3D")[0].multimesh.mesh.surface_get_material(0) is ShaderMaterial
