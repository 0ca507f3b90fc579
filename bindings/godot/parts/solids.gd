@tool
extends RefCounted
## Gives a StrewBody to each solid instance that is near a moving body, and to no other.

const Cluster := preload("cluster.gd")
const Kind := preload("kind.gd")
const Shapes := preload("shapes.gd")
const Streamer := preload("streamer.gd")

# Metres that a body strays from the centre of a visit before its surroundings are looked at again.
const _STRIDE: float = 1.0
# With more solids than this left behind, letting go of them no longer waits for time.
const _MOST_LEFT: int = 512


class Solid:
	var cluster: Cluster  # Null once it is released.
	var index: int
	var at: Vector2  # On the map.
	var girth: float
	var node: StrewBody  # Null until it is made.
	var users: int = 0


class Visit:
	var at: Vector3  # Where the body was.
	var centre: Vector3
	var reach: float  # Within which a solid cannot wait.
	var solids: Array[Solid]
	var waiting: Array[Solid]


var collision_layer: int = 1

var _parent: Node3D
var _streamer: Streamer
var _solids: Dictionary[Kind, Dictionary]  # And then by id.
var _visits: Dictionary[int, Visit]  # By the instance id of the body.
var _left: Array[Solid]  # Of earlier visits, which still count among their users.
var _shapes := Shapes.new()


func _init(parent: Node3D, streamer: Streamer) -> void:
	_parent = parent
	_streamer = streamer


## `bodies` has each one's position by its instance id. A fast one reaches farther. Solids are made
## ahead of need and freed until `deadline`, in microseconds. Those within `reach` cannot wait.
func update(bodies: Dictionary[int, Vector3], reach: float, deadline: int) -> void:
	for id: int in bodies:
		var last: Visit = _visits.get(id)
		var moved: float = last.centre.distance_to(bodies[id]) if last else 0.0
		if last == null or moved > _STRIDE:
			# A centre ahead of the body makes a visit last nearly twice as long.
			var way: Vector3 = bodies[id] - last.at if last else Vector3.ZERO
			_visits[id] = _visit(bodies[id], bodies[id] + way.limit_length(0.9 * _STRIDE),
					reach + clampf(moved - _STRIDE, 0.0, reach))
			if moved > reach:
				_leave(last)
			elif last:
				_left.append_array(last.solids)
			deadline = 0  # The search has used this tick's time.
		if _visits[id].waiting:
			_make_waiting(_visits[id], bodies[id], deadline)
	if _visits.size() > bodies.size():
		for id: int in _visits.keys():
			if not bodies.has(id):
				_leave(_visits[id])
				_visits.erase(id)
	while _left and (Time.get_ticks_usec() < deadline or _left.size() > _MOST_LEFT):
		var solid: Solid = _left.pop_front()
		solid.users -= 1
		if solid.users == 0 and solid.cluster:
			var node: StrewBody = _forget(solid)
			if node:
				node.free()  # Now, so that it counts against the deadline.


func remove(layer: String, id: int) -> void:
	for kind: Kind in _solids:
		if kind.layer == layer and _solids[kind].has(id):
			var solid: Solid = _solids[kind][id]
			_release(solid)


func clear() -> void:
	for kind: Kind in _solids:
		for solid: Solid in _solids[kind].values():
			_release(solid)
	_visits.clear()
	_left.clear()


func _visit(at: Vector3, centre: Vector3, reach: float) -> Visit:
	var visit := Visit.new()
	visit.at = at
	visit.centre = centre
	visit.reach = reach
	var ahead: float = reach + 2.0 * _STRIDE
	for cluster: Cluster in _streamer.clusters_near(centre, ahead, [], true):
		var own: Dictionary = _solids.get_or_add(cluster.kind, {})
		var gone: Dictionary = _streamer.removed_from(cluster.kind)
		var ids: PackedInt64Array = cluster.ids
		for index: int in cluster.within(centre, ahead + cluster.girth, gone):
			var solid: Solid = own.get(ids[index])
			if solid == null:
				var foot: Vector3 = cluster.position_of(index)
				solid = Solid.new()
				solid.cluster = cluster
				solid.index = index
				solid.at = Vector2(foot.x, foot.z)
				solid.girth = cluster.girth
				own[ids[index]] = solid
			solid.users += 1
			visit.solids.append(solid)
			if solid.node == null:
				visit.waiting.append(solid)
	return visit


func _make_waiting(visit: Visit, at: Vector3, deadline: int) -> void:
	var later: Array[Solid] = []
	for solid: Solid in visit.waiting:
		if solid.cluster and solid.node == null:
			if solid.at.distance_to(Vector2(at.x, at.z)) <= visit.reach + solid.girth:
				_make(solid)
			else:
				later.append(solid)
	while later and Time.get_ticks_usec() < deadline:
		var next: Solid = later.pop_back()
		_make(next)
	visit.waiting = later


func _leave(visit: Visit) -> void:
	for solid: Solid in visit.solids:
		solid.users -= 1
		if solid.users == 0 and solid.cluster:
			_release(solid)


# Not freed at once, since a script may be in one of its signals.
func _release(solid: Solid) -> void:
	var node: StrewBody = _forget(solid)
	if node:
		node.collision_layer = 0
		node.queue_free()


func _forget(solid: Solid) -> StrewBody:
	var node: StrewBody = solid.node
	_solids[solid.cluster.kind].erase(solid.cluster.ids[solid.index])
	solid.cluster = null
	solid.node = null
	return node


func _make(solid: Solid) -> void:
	var cluster: Cluster = solid.cluster
	var place: Transform3D = cluster.transform_of(solid.index)
	var body := StrewBody.new()
	body.instance = cluster.describe(solid.index, _parent.global_transform)
	body.transform = Transform3D(Basis(place.basis.get_rotation_quaternion()), place.origin)
	body.collision_layer = collision_layer
	body.collision_mask = 0
	_shapes.give(body, cluster.kind, place.basis.get_scale())
	_parent.add_child(body)
	solid.node = body
