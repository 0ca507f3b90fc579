@tool
extends RefCounted
## The trails that actors leave, as a texture for the plants' shader. Another thread draws it.

const _RESOLUTION: int = 256
const _INTERVAL: float = 1.0 / 30
const _COST: int = 250  # Microseconds of the main thread.
# An actor that gets this far between two updates was put there, and leaves no trail on the way.
const _JUMP: float = 5.0

var _plants: StrewPlants
var _field := StrewTrailField.new()
var _texture: ImageTexture
var _actors: Dictionary[int, Vector3]  # Where each was, by instance id.
var _time: float = 0.0
var _next: float = 0.0
var _faded: float = -1.0  # When the last trail is gone.
var _centre: Vector3
var _has_waited: bool = false
var _task: int = -1
var _image: Image
var _window: Vector4


func _init(plants: StrewPlants) -> void:
	_plants = plants


## `eye` is in global space. The window of `size` metres follows the actor that is nearest to it.
## Close to `deadline`, in microseconds, it waits for the next frame, but never twice in a row.
func update(delta: float, actors: Array[Node3D], eye: Vector3, size: float, lifetime: float,
		deadline: int) -> void:
	_time += delta
	_has_waited = not _has_waited and Time.get_ticks_usec() + _COST > deadline
	if _has_waited:
		return
	if _task >= 0:
		if not WorkerThreadPool.is_task_completed(_task):
			return
		finish()
		_show()
	if _time < _next or (actors.is_empty() and _actors.is_empty() and _time > _faded):
		return
	_next = _time + _INTERVAL
	var present: Dictionary[int, Vector3] = {}
	var nearest: float = INF
	for actor: Node3D in actors:
		var at: Vector3 = actor.global_position
		if nearest == INF or at.distance_to(eye) < nearest:
			nearest = at.distance_to(eye)
			_centre = at
		if not (actor is CharacterBody3D and _is_in_the_air(actor as CharacterBody3D)):
			_move(actor, lifetime)
			present[actor.get_instance_id()] = at
	for id: int in _actors:
		if not present.has(id):
			_check(_field.remove(str(id)))
	_actors = present
	_check(_field.set_view(size, _RESOLUTION, _centre.x, _centre.z))
	_task = WorkerThreadPool.add_task(_draw.bind(_time), true, "Strew trails")


## Waits for the other thread. Call it before letting go of this.
func finish() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1


static func radius_of(actor: Node3D) -> float:
	return actor.get_meta(&"strew_radius", 0.5)


# One that a script moves by its position is never on the floor, and never rises or falls.
static func _is_in_the_air(body: CharacterBody3D) -> bool:
	return not body.is_on_floor() and body.velocity.y != 0.0


func _move(actor: Node3D, lifetime: float) -> void:
	var id: int = actor.get_instance_id()
	var at: Vector3 = actor.global_position
	if not _actors.has(id):
		_check(_field.add(str(id), 3.0 * radius_of(actor), lifetime))
	var jumped: bool = _actors.has(id) and _actors[id].distance_to(at) > _JUMP
	_check(_field.move(str(id), _time, at.x, at.z, jumped))
	_faded = maxf(_faded, _time + lifetime + 1.0)


func _draw(time: float) -> void:
	var drawn: Dictionary = _field.update(time)
	var error: String = drawn.error
	_check(error)
	if not error:
		var texels: PackedByteArray = drawn.texels
		_window = drawn.window
		_image = Image.create_from_data(_RESOLUTION, _RESOLUTION, false, Image.FORMAT_RGBAF, texels)
		_image.convert(Image.FORMAT_RG8)


func _show() -> void:
	if _texture:
		_texture.update(_image)
	elif _image:
		_texture = ImageTexture.create_from_image(_image)
		_plants.set_parameter(&"bend_field", _texture)
	_plants.set_parameter(&"bend_window", _window)


static func _check(error: String) -> void:
	if error:
		push_error("Strew trails: ", error)
