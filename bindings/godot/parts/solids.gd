@tool
extends RefCounted
## Gives a StrewBody to each solid instance that is near a moving body, and to no other.

const Cluster := preload("cluster.gd")
const Kind := preload("kind.gd")
const Streamer := preload("streamer.gd")

# Metres that a body moves before its surroundings are looked at again.
const _STRIDE: float = 1.0


class Solid:
	var cluster: Cluster  # Null once it is released.
	var index: int
	var node: StrewBody  # Null until it is made.
	var users: int = 0


class Visit:
	var at: Vector3
	var reach: float  # Within which a solid cannot wait.
	var solids: Array[Solid]
	var waiting: Array[Solid]


var collision_layer: int = 1

var _parent: Node3D
var _streamer: Streamer
var _solids: Dictionary[Kind, Dictionary]  # And then by id.
var _visits: Dictionary[int, Visit]  # By the instance id of the body.
var _shapes: Dictionary[Array, ConcavePolygonShape3D]  # By kind and proportions.


func _init(parent: Node3D, streamer: Streamer) -> void:
	_parent = parent
	_streamer = streamer


## `bodies` has each one's position by its instance id. A fast one reaches farther. Solids are made
## ahead of need until `deadline`, in microseconds, and those within `reach` whatever the time.
func update(bodies: Dictionary[int, Vector3], reach: float, deadline: int) -> void:
	for id: int in bodies:
		var last: Visit = _visits.get(id)
		var moved: float = last.at.distance_to(bodies[id]) if last else 0.0
		if last == null or moved > _STRIDE:
			_visits[id] = _visit(bodies[id], reach + clampf(moved - _STRIDE, 0.0, reach))
			_leave(last)
		if _visits[id].waiting:
			_make_waiting(_visits[id], bodies[id], deadline)
	if _visits.size() > bodies.size():
		for id: int in _visits.keys():
			if not bodies.has(id):
				_leave(_visits[id])
				_visits.erase(id)


func remove(layer: String, id: int) -> void:
	for kind: Kind in _solids:
		if kind.layer == layer and _solids[kind].has(id):
			var solid: Solid = _solids[kind][id]
			_release(solid)


func clear() -> void:
	for visit: Visit in _visits.values():
		_leave(visit)
	_visits.clear()


func _visit(at: Vector3, reach: float) -> Visit:
	var visit := Visit.new()
	visit.at = at
	visit.reach = reach
	var ahead: float = reach + 2.0 * _STRIDE
	for cluster: Cluster in _streamer.clusters_near(at, ahead, [], true):
		var own: Dictionary = _solids.get_or_add(cluster.kind, {})
		var gone: Dictionary = _streamer.removed_from(cluster.kind)
		for index: int in cluster.within(at, ahead + _girth(cluster), gone):
			var solid: Solid = own.get(cluster.ids[index])
			if solid == null:
				solid = Solid.new()
				solid.cluster = cluster
				solid.index = index
				own[cluster.ids[index]] = solid
			solid.users += 1
			visit.solids.append(solid)
			if solid.node == null:
				visit.waiting.append(solid)
	return visit


func _make_waiting(visit: Visit, at: Vector3, deadline: int) -> void:
	var later: Array[Solid] = []
	for solid: Solid in visit.waiting:
		if solid.cluster and solid.node == null:
			var gap: Vector3 = solid.cluster.position_of(solid.index) - at
			if Vector2(gap.x, gap.z).length() <= visit.reach + _girth(solid.cluster):
				_make(solid)
			else:
				later.append(solid)
	while later and Time.get_ticks_usec() < deadline:
		var next: Solid = later.pop_back()
		_make(next)
	visit.waiting = later


static func _girth(cluster: Cluster) -> float:
	return cluster.largest * cluster.kind.solid_radius


func _leave(visit: Visit) -> void:
	for solid: Solid in visit.solids if visit else []:
		solid.users -= 1
		if solid.users == 0:
			_release(solid)


# Not freed at once, since a script may be in one of its signals.
func _release(solid: Solid) -> void:
	if solid.cluster:
		_solids[solid.cluster.kind].erase(solid.cluster.ids[solid.index])
		solid.cluster = null
	if solid.node:
		solid.node.collision_layer = 0
		solid.node.queue_free()
		solid.node = null


func _make(solid: Solid) -> void:
	var cluster: Cluster = solid.cluster
	var place: Transform3D = cluster.transform_of(solid.index)
	var size: Vector3 = place.basis.get_scale()
	var body := StrewBody.new()
	body.instance = cluster.describe(solid.index, _parent.global_transform)
	body.transform = Transform3D(Basis(place.basis.get_rotation_quaternion()), place.origin)
	body.collision_layer = collision_layer
	body.collision_mask = 0
	for collider: Dictionary in cluster.kind.settings.get("colliders", []):
		if collider.shape == "hull":
			_add_hull(body, collider, size)
		else:
			_add_rod(body, collider, size)
	if cluster.kind.faces:
		_add_triangles(body, cluster.kind, size)
	_parent.add_child(body)
	solid.node = body


# Godot's shapes take no uneven scale, so the instance's goes into their measures.
static func _add(body: StrewBody, shape: Shape3D, place: Transform3D) -> void:
	var holder: int = body.create_shape_owner(body)
	body.shape_owner_set_transform(holder, place)
	body.shape_owner_add_shape(holder, shape)


static func _add_hull(body: StrewBody, collider: Dictionary, size: Vector3) -> void:
	var points := PackedVector3Array()
	for point: PackedFloat32Array in collider.points:
		points.append(Vector3(point[0], point[1], point[2]) * size)
	var hull := ConvexPolygonShape3D.new()
	hull.points = points
	_add(body, hull, Transform3D.IDENTITY)


static func _add_rod(body: StrewBody, collider: Dictionary, size: Vector3) -> void:
	var ends: PackedFloat32Array = collider.from + collider.to
	var from: Vector3 = Vector3(ends[0], ends[1], ends[2]) * size
	var axis: Vector3 = Vector3(ends[3], ends[4], ends[5]) * size - from
	var radius: float = collider.radius * maxf(absf(size.x), absf(size.z))
	var is_capsule: bool = collider.shape == "capsule"
	var rod: Shape3D = CapsuleShape3D.new() as Shape3D if is_capsule else CylinderShape3D.new()
	rod.set(&"radius", radius)
	rod.set(&"height", axis.length() + (2.0 * radius if is_capsule else 0.0))
	var turn := Quaternion(Vector3.UP, axis.normalized()) if axis else Quaternion.IDENTITY
	_add(body, rod, Transform3D(Basis(turn), from + 0.5 * axis))


# Instances of about the same proportions share a shape, which is slow to make.
func _add_triangles(body: StrewBody, kind: Kind, size: Vector3) -> void:
	var even: float = absf(size.y)
	var proportions: Vector3 = (size / even).snappedf(1.0 / 64)
	var key: Array = [kind, proportions]
	if not _shapes.has(key):
		if _shapes.size() >= 256:
			_shapes.clear()
		var made := ConcavePolygonShape3D.new()
		made.backface_collision = true
		made.set_faces(Transform3D(Basis.from_scale(proportions)) * kind.faces)
		_shapes[key] = made
	_add(body, _shapes[key], Transform3D(Basis.from_scale(Vector3.ONE * even)))
