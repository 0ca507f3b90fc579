extends "probe.gd"
# Plays the demo: holds W for a while, and then looks back at the way that it came.


func run() -> Variant:
	RenderingServer.render_loop_enabled = false
	var demo: Node = load("res://meadow.tscn").instantiate()
	var world: StrewWorld = demo.get_node("World")
	var walker: CharacterBody3D = demo.get_node("Walker")
	world.wind_strength = 0.0
	# Frames are drawn in software, so they are kept light.
	world.view_distance = given.distance
	root.msaa_3d = Viewport.MSAA_DISABLED
	demo.get_node("Sun").shadow_enabled = false
	demo.get_node("Help").hide()
	root.add_child(demo)
	walker.camera.make_current()
	var start: Vector3 = walker.position
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	for tick: int in 90:
		await physics_frame
		# Frames that draw nothing would outrun the thread that draws the trail.
		var task: int = world._trails._task
		while task >= 0 and not WorkerThreadPool.is_task_completed(task):
			OS.delay_msec(1)
	key = key.duplicate()
	key.pressed = false
	Input.parse_input_event(key)
	await settle(world)
	var result: Dictionary = {"walked": walker.position.distance_to(start), "on_floor": walker.is_on_floor(),
			"above_ground": walker.position.y - world.height_at(walker.position)}
	paused = true
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(given.prefix + "-ahead.png")
	walker.camera.look_at_from_position(walker.position + Vector3(0, 2.6, -1.5), start.lerp(walker.position, 0.6))
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(given.prefix + "-trail.png")
	world.trail_angle = 0.0
	await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(given.prefix + "-no-trail.png")
	return result
