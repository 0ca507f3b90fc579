extends CharacterBody3D
## Walks through the meadow. Being in the group "strew_actors" is enough to leave a trail.

const SPEED: float = 3.5
const REACH: float = 4.0

@export var world: StrewWorld
@export var camera: Camera3D


func _ready() -> void:
	global_position.y = world.height_at(global_position)


func _physics_process(delta: float) -> void:
	var way := Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S))
	var falling: float = velocity.y + get_gravity().y * delta
	velocity = basis * way.normalized() * SPEED + Vector3.UP * falling
	var before: Vector3 = global_position
	move_and_slide()
	if is_nan(world.height_at(global_position)):
		global_position = before  # The edge of the map.


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var key := event as InputEventKey
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_y(-0.003 * motion.relative.x)
		camera.rotation.x = clampf(camera.rotation.x - 0.003 * motion.relative.y, -1.5, 1.5)
	elif key and key.pressed and key.physical_keycode == KEY_ESCAPE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif key and key.pressed and key.physical_keycode == KEY_F:
		_fell()


func _fell() -> void:
	var from: Vector3 = camera.global_position
	var ray := PhysicsRayQueryParameters3D.create(from, from - REACH * camera.global_basis.z)
	var body: Object = get_world_3d().direct_space_state.intersect_ray(ray).get("collider")
	if body is StrewBody:
		var tree: StrewInstance = (body as StrewBody).instance
		world.remove_instance(tree.layer, tree.id)


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
