@tool
extends RefCounted
## Collision shapes, which are slow to make, so instances of about the same size share them.

const Kind := preload("kind.gd")

# Sizes that differ by less than this share are taken as one.
const _TOLERANCE: float = 1.0 / 64
const _MOST: int = 256

# By kind and size: the place of each shape.
var _made: Dictionary[Array, Dictionary]


## Godot's shapes take no uneven scale, so `size` goes into their measures, but for an even factor.
func give(body: CollisionObject3D, kind: Kind, size: Vector3) -> void:
	var even: float = absf(size.y)
	# Triangles take any even scale, in either physics engine.
	var step: float = 1.0 if kind.faces else _rounded(even)
	var shared := Vector3(_rounded(size.x / even), signf(size.y), _rounded(size.z / even)) * step
	var key: Array = [kind, shared]
	if not _made.has(key):
		if _made.size() >= _MOST:
			_made.erase(_made.keys()[0])
		_made[key] = _make(kind, shared)
	var shapes: Dictionary[Shape3D, Transform3D] = _made[key]
	for shape: Shape3D in shapes:
		var holder: int = body.create_shape_owner(body)
		body.shape_owner_set_transform(holder, shapes[shape].scaled(Vector3.ONE * (even / step)))
		body.shape_owner_add_shape(holder, shape)


static func _rounded(factor: float) -> float:
	return signf(factor) * exp(snappedf(log(absf(factor)), _TOLERANCE))


static func _make(kind: Kind, size: Vector3) -> Dictionary[Shape3D, Transform3D]:
	var shapes: Dictionary[Shape3D, Transform3D] = {}
	for collider: Dictionary in kind.settings.get("colliders", []):
		if collider.shape == "hull":
			shapes[_hull(collider, size)] = Transform3D.IDENTITY
		else:
			shapes.merge(_rod(collider, size))
	if kind.faces:
		var triangles := ConcavePolygonShape3D.new()
		triangles.backface_collision = true
		triangles.set_faces(Transform3D(Basis.from_scale(size)) * kind.faces)
		shapes[triangles] = Transform3D.IDENTITY
	return shapes


static func _hull(collider: Dictionary, size: Vector3) -> Shape3D:
	var points := PackedVector3Array()
	for point: PackedFloat32Array in collider.points:
		points.append(Vector3(point[0], point[1], point[2]) * size)
	var hull := ConvexPolygonShape3D.new()
	hull.points = points
	return hull


static func _rod(collider: Dictionary, size: Vector3) -> Dictionary[Shape3D, Transform3D]:
	var ends: PackedFloat32Array = collider.from + collider.to
	var from: Vector3 = Vector3(ends[0], ends[1], ends[2]) * size
	var axis: Vector3 = Vector3(ends[3], ends[4], ends[5]) * size - from
	var radius: float = collider.radius * maxf(absf(size.x), absf(size.z))
	var is_capsule: bool = collider.shape == "capsule"
	var rod: Shape3D = CapsuleShape3D.new() as Shape3D if is_capsule else CylinderShape3D.new()
	rod.set(&"radius", radius)
	rod.set(&"height", axis.length() + (2.0 * radius if is_capsule else 0.0))
	var turn := Quaternion(Vector3.UP, axis.normalized()) if axis else Quaternion.IDENTITY
	return {rod: Transform3D(Basis(turn), from + 0.5 * axis)}
