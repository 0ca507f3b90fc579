# Draws each scene from one place, into its own name with .png after it: -- X Y Z SUN SCENE...
# White light from all round makes up what the sun lacks of 1.
extends SceneTree


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	await process_frame
	var camera := Camera3D.new()
	camera.position = Vector3(float(words[0]), float(words[1]), float(words[2]))
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.BLACK
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	camera.environment.ambient_light_energy = 1.0 - float(words[3])
	root.add_child(camera)
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.light_energy = float(words[3])
	root.add_child(sun)
	root.mesh_lod_threshold = 0  # An import makes levels of its own.
	for path: String in words.slice(4):
		var scene: Node = load(path).instantiate()
		root.add_child(scene)
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(path + ".png")
		scene.free()
	quit()
