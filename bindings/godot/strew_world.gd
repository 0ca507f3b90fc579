@tool
class_name StrewWorld
extends StrewPlants
## Shows a Strew recipe or a built world, and streams it round the camera.
##
## In the editor it follows each save of their files. In a game it also gives collision to the
## instances near bodies, and lets actors leave trails and bump plants.

## The recipe or the world has been read, for the first time or again.
signal opened

const _Cluster := preload("parts/cluster.gd")
const _Files := preload("parts/files.gd")
const _Kind := preload("parts/kind.gd")
const _Models := preload("parts/models.gd")
const _Opening := preload("parts/opening.gd")
const _Removals := preload("parts/removals.gd")
const _Rigs := preload("parts/no_rigs.gd")
const _Solids := preload("parts/solids.gd")
const _Source := preload("parts/source.gd")
const _Streamer := preload("parts/streamer.gd")
const _Trails := preload("parts/trails.gd")

## Nodes in this group leave trails and bump rigs. Their metadata [code]strew_radius[/code] is their
## radius in metres, 0.5 by default.
const ACTORS: StringName = &"strew_actors"
## Nodes in this group have collision round them, as every moving physics body does.
const PROBES: StringName = &"strew_probes"

## A recipe, whose layers are placed as the camera comes near. Beside a [member world] it gives only
## its [code]runtime[/code] layers.
@export_file_path("*.json") var recipe: String:
	set(value):
		recipe = ResourceUID.ensure_path(value)
		_must_read = true
		_is_outdated = true
## The manifest of a world that [code]strew build[/code] made, or its folder.
@export_file_path("manifest.json") var world: String:
	set(value):
		world = ResourceUID.ensure_path(value)
		_must_read = true
		_is_outdated = true
## Adds the recipe's terrain and surfaces, whole and solid, for a game with no ground of its own.
@export var ground: bool = false:
	set(value):
		ground = value
		_must_read = true
		_is_outdated = true
## Takes the place of the ground's own colours.
@export var ground_material: Material:
	set(value):
		ground_material = value
		_is_outdated = true
## A file such as [code]user://felled.txt[/code], in which removals last from one run to the next.
@export var removals_file: String:
	set(value):
		if removals_file and value != removals_file:
			_removals.ids.clear()
		removals_file = value
		_is_outdated = true

@export_group("Streaming")
## Nothing is drawn beyond this, whatever its layer's [code]cull[/code].
@export_range(16.0, 20000.0, 1.0, "or_greater", "suffix:m") var view_distance: float = 4000.0:
	set(value):
		view_distance = value
		_is_outdated = true
## The time in each frame after which the main thread puts off drawing and collision that can wait.
@export_range(0.1, 16.0, 0.1, "suffix:ms") var frame_budget: float = 1.2
## Loads all that the camera sees before the first frame. Otherwise it streams in, nearest first.
@export var load_at_start: bool = true
## The node to stream round, in place of the viewport's camera.
@export var viewer: Node3D

@export_group("Collision", "collision_")
## Solid instances have collision this near to a body or a probe.
@export_range(1.0, 100.0, 0.1, "or_greater", "suffix:m") var collision_distance: float = 6.0:
	set(value):
		collision_distance = value
		_renew_solids()
@export_flags_3d_physics var collision_layer: int = 1:
	set(value):
		collision_layer = value
		_renew_solids()

@export_group("Actors")
## The side of the square round the nearest actor in which trails show.
@export_range(8.0, 128.0, 1.0, "suffix:m") var trail_window: float = 32.0
## How long plants take to stand up again.
@export_range(0.1, 60.0, 0.1, "suffix:s") var trail_lifetime: float = 5.0
## The layers whose plants swap to rigs near an actor, and spring back when it bumps them.
@export var rig_layers: PackedStringArray:
	set(value):
		rig_layers = value
		_is_outdated = true
## The most rigs at one time.
@export_range(0, 64) var rig_budget: int = 8

## Why the recipe or the world could not be read; empty if it could.
var error: String

var _is_outdated: bool = true
var _must_read: bool = true  # Or else the files that are open will do.
var _has_started: bool = false
var _spent: int = 0  # Microseconds of this frame's budget, on collision.
var _last_eye := Vector3.INF
var _opening: _Opening  # The last that was tried.
var _opening_task: int = -1
var _next_look: int = 0  # At the files, in milliseconds.
var _shown: _Opening  # The last that worked, which all below is made from.
var _content: Node3D
var _streamer: _Streamer
var _solids: _Solids
var _rigs: _Rigs
var _trails := _Trails.new(self)
var _removals := _Removals.new()
var _patterns: Dictionary[String, String]  # By layer.
var _models: Dictionary[PackedByteArray, _Models]  # By their files, which are slow to import.
var _bodies: Dictionary[Node3D, bool]


func _enter_tree() -> void:
	if Engine.is_editor_hint():
		return
	process_physics_priority = -100
	get_tree().node_added.connect(_notice)
	for node: Node in get_tree().root.find_children("*", "PhysicsBody3D", true, false):
		_notice(node)


func _ready() -> void:
	super()
	if not Engine.is_editor_hint():
		_open_if_outdated()


func _exit_tree() -> void:
	super()
	if not Engine.is_editor_hint():
		get_tree().node_added.disconnect(_notice)
	_bodies.clear()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		if _opening_task >= 0:
			WorkerThreadPool.wait_for_task_completion(_opening_task)
		_trails.finish()
		if _streamer:
			_streamer.finish_step()
			_rigs.clear()


func _process(delta: float) -> void:
	var deadline: int = Time.get_ticks_usec() + int(1000.0 * frame_budget) - _spent
	_spent = 0
	if Engine.is_editor_hint():
		_follow_saves()
	else:
		_open_if_outdated()
	if _streamer == null:
		return
	var eye: Vector3 = _eye()
	if not Engine.is_editor_hint():
		if load_at_start and not _has_started and eye.is_finite():
			load_now()
		var actors: Array[Node3D] = _in_group(ACTORS)
		var spheres: Array[Vector4] = []
		for actor: Node3D in actors:
			var at: Vector3 = actor.global_position
			spheres.append(Vector4(at.x, at.y, at.z, _Trails.radius_of(actor)))
		_trails.update(delta, actors, to_global(eye), trail_window, trail_lifetime, deadline)
		_rigs.update(delta, spheres, rig_budget)
	_streamer.update(eye, PackedVector3Array(_body_positions().values()), _body_reach(), deadline)


func _physics_process(_delta: float) -> void:
	if _solids and not Engine.is_editor_hint():
		var start: int = Time.get_ticks_usec()
		var deadline: int = start + int(600.0 * frame_budget) - _spent
		_solids.update(_body_positions(), collision_distance, deadline)
		_spent += Time.get_ticks_usec() - start


func _get_configuration_warnings() -> PackedStringArray:
	if not recipe and not world:
		return ["Give it a recipe, or a world that strew build made."]
	var notes := PackedStringArray([error] if error else [])
	if ground and not recipe:
		notes.append("The ground comes from a recipe, so give it one.")
	var plugins: PackedStringArray = ProjectSettings.get_setting("editor_plugins/enabled", [])
	if not SHADER.resource_path.get_base_dir().path_join("plugin.cfg") in plugins:
		notes.append("Turn Strew on in Project Settings > Plugins, or exports will lack its files.")
	return notes + (_opening.warnings if _opening else PackedStringArray())


## Draws all that the camera sees and gives bodies their collision before it returns, as after a
## teleport.
func load_now() -> void:
	_open_if_outdated()
	if _streamer:
		_has_started = true
		var bodies: Dictionary[int, Vector3] = _body_positions()
		_streamer.load_now(_eye(), PackedVector3Array(bodies.values()), _body_reach())
		_solids.update(bodies, collision_distance, 0)


## Whether all that the camera sees is on show.
func is_loaded() -> bool:
	return (_streamer != null and not _is_outdated
			and _streamer.is_settled(_eye(), PackedVector3Array(_body_positions().values())))


## The instances whose origins are within [param radius] of a global point, measured on the map, and
## nearest first. With no [param layers] it gives those of all. The point can be anywhere: far from
## the camera, the call first loads that part of the map.
func instances_near(point: Vector3, radius: float,
		layers: PackedStringArray = []) -> Array[StrewInstance]:
	_open_if_outdated()
	var found: Array[StrewInstance] = []
	if _streamer == null or not layers.is_empty() and not Array(layers).all(_has_layer):
		return found
	var at: Vector3 = to_local(point)
	for cluster: _Cluster in _streamer.clusters_near(at, radius, layers):
		for index: int in cluster.within(at, radius, _streamer.removed_from(cluster.kind)):
			var one: StrewInstance = cluster.describe(index, global_transform)
			var gap: Vector3 = cluster.position_of(index) - at
			one.distance = Vector2(gap.x, gap.z).length()
			found.append(one)
	found.sort_custom(func(a: StrewInstance, b: StrewInstance) -> bool:
		return a.distance < b.distance or (a.distance == b.distance and a.id < b.id))
	return found


## Takes an instance out of the picture, the collision and the queries. It stays away when its cell
## is loaded again, and with a [member removals_file] in later runs too.
func remove_instance(layer: String, id: int) -> void:
	_open_if_outdated()
	if not _has_layer(layer):
		return
	_removals.add(_patterns[layer], id)
	if removals_file and not Engine.is_editor_hint():
		_Removals.append(removals_file, _patterns[layer], id)
	_solids.remove(layer, id)
	_rigs.remove(layer, id)
	_streamer.hide(layer, id)


## Every removal so far, as text for a saved game.
func get_removals() -> String:
	return _removals.to_text()


## Puts what [method get_removals] gave in the place of the removals so far, in the file too.
func set_removals(text: String) -> void:
	_removals.ids.clear()
	_removals.add_text(text)
	if removals_file and not Engine.is_editor_hint():
		_removals.save(removals_file)
	if _shown and not _is_outdated:
		_show(_shown)


## The global height of the recipe's ground under a global point; NAN where there is none.
func height_at(point: Vector3) -> float:
	_open_if_outdated()
	if _shown == null or _shown.recipe == null:
		return NAN
	var at: Vector3 = to_local(point)
	return to_global(Vector3(at.x, _shown.recipe.reader.height_at(at.x, at.z), at.z)).y


func _has_layer(layer: String) -> bool:
	if not _patterns.has(layer):
		push_error('Strew: there is no layer "%s"; use one of %s' % [layer, _patterns.keys()])
	return _patterns.has(layer)


func _open_if_outdated() -> void:
	if _is_outdated and _opening_task < 0:
		_is_outdated = false
		if _must_read:
			_must_read = false
			_opening = _Opening.new()
			_opening.run(world, recipe, ground)
		_take_opening()


func _follow_saves() -> void:
	if _opening_task >= 0:
		if WorkerThreadPool.is_task_completed(_opening_task):
			WorkerThreadPool.wait_for_task_completion(_opening_task)
			_opening_task = -1
			_take_opening()
	elif Time.get_ticks_msec() >= _next_look:
		_next_look = Time.get_ticks_msec() + 400
		if _is_outdated or _opening.is_stale():
			_is_outdated = false
			_opening = _Opening.new()
			_opening_task = WorkerThreadPool.add_task(_opening.run.bind(world, recipe, ground))


# After a mistake in a file, the last good world stays on show.
func _take_opening() -> void:
	error = _opening.error
	for warning: String in _opening.warnings:
		push_warning("Strew: ", warning)
	if not error:
		if removals_file and FileAccess.file_exists(removals_file) and not Engine.is_editor_hint():
			_removals.add_text(FileAccess.get_file_as_string(removals_file))
		_show(_opening)
	if error:
		push_error("Strew: ", error)
	update_configuration_warnings()
	if _shown == _opening:
		opened.emit()


func _show(opening: _Opening) -> void:
	if _streamer:
		_streamer.finish_step()
		_rigs.clear()
		remove_child(_content)
		_content.queue_free()
	_shown = opening
	_has_started = false
	_patterns.clear()
	_content = Node3D.new()
	_content.name = &"Content"
	_content.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	add_child(_content, false, INTERNAL_MODE_BACK)
	_streamer = _Streamer.new(_content)
	_streamer.removed = _removals.ids
	_solids = _Solids.new(_content, _streamer)
	_rigs = _part("rigs.gd").new(_content, _streamer) if rig_layers else _Rigs.new()
	_renew_solids()
	var earlier: Dictionary[PackedByteArray, _Models] = _models
	_models = {}
	for source: _Source in opening.sources():
		var layers: Array = source.layout.layers
		if not layers.any(func(layer: Dictionary) -> bool: return opening.gives(source, layer)):
			continue
		var models: _Models = earlier.get(source.models)
		models = models if models else _Models.new(source.models, self)
		_models[source.models] = models
		if models.error:
			error = "%s: %s" % [world if source == opening.world else recipe, models.error]
		else:
			_streamer.add(source, _kinds_of(source, models))
	for layer: String in rig_layers:
		_has_layer(layer)
	if opening.ground:
		var terrain: Node = _part("ground.gd").new(opening.ground, self, ground_material)
		_content.add_child(terrain)
	if Engine.is_editor_hint() and opening.world:
		opening.world.hide_from_importer()


# Compiled only by the games that use it.
static func _part(file: String) -> GDScript:
	return load(SHADER.resource_path.get_base_dir().path_join("parts").path_join(file))


func _kinds_of(source: _Source, models: _Models) -> Array[_Kind]:
	var kinds: Array[_Kind] = []
	var layers: Array = source.layout.layers
	for in_layer: int in layers.size():
		var layer: Dictionary = layers[in_layer]
		var assets: Array = layer.assets
		for index: int in assets.size() if _shown.gives(source, layer) else 0:
			var kind := _Kind.new(source.layout, in_layer, index, view_distance)
			var fault: String = models.dress(kind)
			if kind.layer in rig_layers and not Engine.is_editor_hint() and not fault:
				fault = _rigs.add(source, kind, self)
			error = error if error else fault
			kinds.append(kind)
			_patterns[kind.layer] = kind.pattern
	return kinds


func _renew_solids() -> void:
	if _solids:
		_solids.clear()
		_solids.collision_layer = collision_layer


# In this node's space. Between two cameras it stays where it was.
func _eye() -> Vector3:
	var from: Node3D = viewer if is_instance_valid(viewer) else get_viewport().get_camera_3d()
	if Engine.is_editor_hint():
		var editor: Object = Engine.get_singleton(&"EditorInterface")
		var view: SubViewport = editor.call(&"get_editor_viewport_3d", 0)
		from = view.get_camera_3d()
	if from and from.is_inside_tree():
		_last_eye = to_local(from.global_position)
	return _last_eye


func _notice(node: Node) -> void:
	if node is PhysicsBody3D and not node is StaticBody3D and not _bodies.has(node as Node3D):
		_bodies[node as Node3D] = true
		node.tree_exiting.connect(_forget.bind(node), CONNECT_ONE_SHOT | CONNECT_REFERENCE_COUNTED)


func _forget(body: Node3D) -> void:
	_bodies.erase(body)


func _in_group(group: StringName) -> Array[Node3D]:
	var found: Array[Node3D] = []
	for node: Node in get_tree().get_nodes_in_group(group):
		if node is Node3D and (node as Node3D).get_world_3d() == get_world_3d():
			found.append(node)
	return found


# In this node's space, by instance id.
func _body_positions() -> Dictionary[int, Vector3]:
	var positions: Dictionary[int, Vector3] = {}
	if not Engine.is_editor_hint():
		for body: PhysicsBody3D in _bodies:
			if body.collision_mask & collision_layer and body.is_inside_tree():
				positions[body.get_instance_id()] = to_local(body.global_position)
		for probe: Node3D in _in_group(PROBES):
			positions[probe.get_instance_id()] = to_local(probe.global_position)
	return positions


# Far enough ahead that collision seldom has to wait for a cell.
func _body_reach() -> float:
	return 2.0 * collision_distance + 16.0
