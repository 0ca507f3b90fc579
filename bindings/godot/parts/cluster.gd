@tool
extends RefCounted
## Nearby instances of one asset, and the node that draws them.

const Kind := preload("kind.gd")

## The level of a cluster that is not drawn.
const HIDDEN: int = -1
# Metres past a distance at which the coarser level takes over, so that none flickers.
const _SLACK: float = 1.0

var kind: Kind
var origin: Vector3
## Holds the whole meshes, in the world node's space.
var bounds: AABB
var buffer: PackedFloat32Array
var ids: PackedInt64Array
## The level that it should have. Whoever changes it has `draw` called.
var level: int = HIDDEN
## The ids of those that a rig stands in for.
var swapped: Dictionary[int, bool]
## The greatest scale of any instance along any axis.
var largest: float
## The farthest that any instance's collision shape reaches across the map, from its origin.
var girth: float

var _reader: StrewReader
var _node: Node3D
var _next_scene: int = 0


## From one of the reader's lists.
func _init(own: Kind, reader: StrewReader, given: Array) -> void:
	_reader = reader
	kind = own
	origin = given[2]
	bounds = given[3]
	bounds.position += origin
	buffer = given[4]
	ids = given[5]
	largest = given[6]
	if kind.is_solid:
		var squared_lean: float = given[7]
		girth = largest * kind.solid_radius + sqrt(squared_lean) * kind.solid_height


## Chooses the level for an eye, and returns how far that can move before it may change. The cluster
## is shown from `lead` metres beyond its cull distance.
func choose_level(eye: Vector3, lead: float) -> float:
	var away: float = eye.distance_to(eye.clamp(bounds.position, bounds.end))
	var edge: float = kind.cull.y + lead + (0.0 if level == HIDDEN else _SLACK)
	var leeway: float = absf(away - edge)
	if away > edge:
		level = HIDDEN
		return leeway
	var chosen: int = 0
	for i: int in kind.distances.size():
		edge = kind.distances[i] + (_SLACK if level != HIDDEN and level <= i else 0.0)
		chosen += 1 if away >= edge else 0
		leeway = minf(leeway, absf(away - edge))
	level = chosen
	return leeway


func position_of(index: int) -> Vector3:
	var at: int = index * kind.stride
	return origin + Vector3(buffer[at + 3], buffer[at + 7], buffer[at + 11])


func transform_of(index: int) -> Transform3D:
	var at: int = index * kind.stride
	return Transform3D(Vector3(buffer[at], buffer[at + 4], buffer[at + 8]),
			Vector3(buffer[at + 1], buffer[at + 5], buffer[at + 9]),
			Vector3(buffer[at + 2], buffer[at + 6], buffer[at + 10]), position_of(index))


func describe(index: int, to_global: Transform3D) -> StrewInstance:
	var one := StrewInstance.new()
	one.layer = kind.layer
	one.asset = kind.asset
	one.id = ids[index]
	one.transform = to_global * transform_of(index)
	return one


## The tint's red, green and blue, and the wind's phase.
func looks_of(index: int) -> Vector4:
	var at: int = index * kind.stride + 12
	if kind.stride == 12:
		return Vector4(1.0, 1.0, 1.0, 0.0)
	return Vector4(buffer[at], buffer[at + 1], buffer[at + 2], buffer[at + 4])


## The instances whose origins are within `reach` of a point of the map, but for `removed`.
func within(point: Vector3, reach: float, removed: Dictionary) -> PackedInt32Array:
	var at: Vector3 = point - origin
	var rows := PackedInt32Array(_reader.rows_within(buffer, kind.stride, at.x, at.z, reach))
	if removed.is_empty():
		return rows
	var found := PackedInt32Array()
	for index: int in rows:
		if not removed.has(ids[index]):
			found.append(index)
	return found


## On the map, from a point to its bounds.
func distance_from(point: Vector3) -> float:
	var gap: Vector3 = point.clamp(bounds.position, bounds.end) - point
	return Vector2(gap.x, gap.z).length()


## Brings its node up to date. It returns false if it stopped at `deadline` and has more to do.
func draw(parent: Node3D, removed: Dictionary, deadline: int) -> bool:
	if level == HIDDEN:
		if _node:
			_node.free()
		_node = null
		_next_scene = 0
		return true
	var is_new: bool = _node == null
	if is_new:
		_node = Node3D.new() if kind.scene else MultiMeshInstance3D.new()
		_node.position = origin
		_node.set_meta(&"layer", kind.layer)
	if not kind.scene:
		_fill(_node as MultiMeshInstance3D, removed)
	if is_new:
		parent.add_child(_node)
	return not kind.scene or _add_scenes(removed, deadline)


## For its level, or its finest if it is hidden.
func multimesh_of(rows: PackedFloat32Array) -> MultiMesh:
	var many := MultiMesh.new()
	many.transform_format = MultiMesh.TRANSFORM_3D
	if kind.stride > 12:
		many.use_colors = true
		many.use_custom_data = true
	if not kind.is_from_project:  # Its bounds are its stand-in's.
		many.custom_aabb = AABB(bounds.position - origin, bounds.size)
	many.mesh = kind.meshes[maxi(level, 0)]
	@warning_ignore("integer_division")
	many.instance_count = rows.size() / kind.stride
	if rows:
		many.buffer = rows
	return many


# A new MultiMesh each time, since giving one another mesh reads its buffer back from the GPU.
func _fill(node: MultiMeshInstance3D, removed: Dictionary) -> void:
	node.multimesh = multimesh_of(_without(removed) if removed or swapped else buffer)
	if not kind.casts_shadows:
		node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF


func _without(removed: Dictionary) -> PackedFloat32Array:
	var kept := PackedFloat32Array()
	var first: int = 0
	for i: int in _indices_of(removed):
		kept.append_array(buffer.slice(first * kind.stride, i * kind.stride))
		first = i + 1
	kept.append_array(buffer.slice(first * kind.stride))
	return kept


# Of those that are removed or swapped, in order. The engine's search beats a loop for a few.
func _indices_of(removed: Dictionary) -> PackedInt32Array:
	var found := PackedInt32Array()
	if removed.size() < 100:
		for id: int in removed.merged(swapped):
			var index: int = ids.find(id)
			if index >= 0:
				found.append(index)
		found.sort()
	else:
		for i: int in ids.size():
			if removed.has(ids[i]) or swapped.has(ids[i]):
				found.append(i)
	return found


func _add_scenes(removed: Dictionary, deadline: int) -> bool:
	if removed:
		for child: Node in _node.get_children():
			if removed.has(child.get_meta(&"id", -1)):
				child.queue_free()
	while _next_scene < ids.size():
		if not removed.has(ids[_next_scene]):
			var one := kind.scene.instantiate() as Node3D
			one.transform = transform_of(_next_scene).translated(-origin)
			one.set_meta(&"id", ids[_next_scene])
			_node.add_child(one)
		_next_scene += 1
		if Time.get_ticks_usec() > deadline:
			break
	return _next_scene == ids.size()
