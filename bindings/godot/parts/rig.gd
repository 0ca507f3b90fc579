@tool
extends Node3D
## One plant as a skinned mesh, whose bones actors push aside and springs bring back.

const Models := preload("models.gd")

## The share of critical damping that rigs are baked with.
const DAMPING_RATIO: float = 0.4
const MOST_BONES: int = 32
# An actor is an upright capsule, which reaches this far above and below its origin.
const _ACTOR_REACH: float = 1.2
# Radians, and radians a second, under which a bone is at rest.
const _STILL: float = 0.002


class Bone:
	var index: int
	var parent: Bone
	var rest: Transform3D
	var length: float
	var radius: float
	var limit: float  # Radians. 0 for one that nothing pushes.
	var rate: float  # Of its spring, in radians a second.
	var turn: Vector3  # From rest: an axis as long as the angle.
	var speed: Vector3
	var pose: Transform3D  # In the skeleton's space.


var _skeleton: Skeleton3D
var _bones: Array[Bone]  # Parents first.
var _materials: Array[ShaderMaterial]
var _is_moving: bool = false


## `scene` is a copy of the rig's scene. The trunk of a solid plant stands firm.
func _init(scene: Node3D, models: Models, uniforms: Dictionary, is_solid: bool,
		casts_shadows: bool) -> void:
	add_child(scene)
	for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		part.extra_cull_margin = 0.5 * part.get_aabb().get_longest_axis_size()
		if not casts_shadows:
			part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		for surface: int in part.mesh.get_surface_count():
			var material: Material = models.material_for(part.mesh as ArrayMesh, surface, uniforms)
			part.set_surface_override_material(surface, material)
			if material is ShaderMaterial:
				_materials.append(material)
	_skeleton = scene.find_children("*", "Skeleton3D", true, false)[0] as Skeleton3D
	var bodies: Dictionary[String, Dictionary] = {}
	for node: Dictionary in models.state.json.nodes:
		var extras: Dictionary = node.get("extras", {})
		if extras.has("strew_bone"):
			bodies[node.name] = extras.strew_bone
	for root: int in _skeleton.get_parentless_bones():
		_add_bones(root, null, bodies, is_solid)


## Makes it one instance, given the tint's red, green and blue, and the wind's phase.
func become(place: Transform3D, looks: Vector4) -> void:
	transform = place
	for material: ShaderMaterial in _materials:
		material.set_shader_parameter(&"plant_tint", Vector3(looks.x, looks.y, looks.z))
		material.set_shader_parameter(&"plant_phase", looks.w)
	for bone: Bone in _bones:
		bone.turn = Vector3.ZERO
		bone.speed = Vector3.ZERO
	_skeleton.reset_bone_poses()
	_is_moving = false


func is_at_rest() -> bool:
	return not _is_moving


## Each of `actors` is a global position and a radius.
func simulate(delta: float, actors: Array[Vector4]) -> void:
	if actors.is_empty() and not _is_moving:
		return
	var to_own: Transform3D = _skeleton.global_transform.affine_inverse()
	var metre: float = to_own.basis.x.length()
	var up: Vector3 = to_own.basis.y * _ACTOR_REACH
	_is_moving = false
	for bone: Bone in _bones:
		var frame: Transform3D = bone.parent.pose * bone.rest if bone.parent else bone.rest
		var was_turned: bool = bone.turn != Vector3.ZERO
		if was_turned:
			_spring(bone, delta)
		bone.pose = frame * Transform3D(_basis_of(bone.turn)) if was_turned else frame
		if bone.limit > 0.0:
			for actor: Vector4 in actors:
				_push(bone, frame, to_own * Vector3(actor.x, actor.y, actor.z), up, actor.w * metre)
		if was_turned or bone.turn:
			_skeleton.set_bone_pose_rotation(bone.index,
					(bone.rest.basis * _basis_of(bone.turn)).get_rotation_quaternion())
		_is_moving = _is_moving or bone.turn != Vector3.ZERO


func _add_bones(index: int, parent: Bone, bodies: Dictionary[String, Dictionary],
		is_solid: bool) -> void:
	var bone := Bone.new()
	bone.index = index
	bone.parent = parent
	bone.rest = _skeleton.get_bone_rest(index)
	var title: String = _skeleton.get_bone_name(index)
	var body: Dictionary = bodies.get(title, {})
	if body.get("damping", 0.0) > 0.0 and not (is_solid and title.begins_with("trunk")):
		var degrees: float = body.swing_limit
		bone.length = body.capsule.length
		bone.radius = body.capsule.radius
		bone.limit = deg_to_rad(degrees) if bone.length > 0.0 else 0.0
		bone.rate = 2.0 * DAMPING_RATIO * body.stiffness / body.damping
	_bones.append(bone)
	for child: int in _skeleton.get_bone_children(index):
		_add_bones(child, bone, bodies, is_solid)


static func _basis_of(turn: Vector3) -> Basis:
	return Basis(turn.normalized(), turn.length()) if turn.length() > 1e-6 else Basis.IDENTITY


# An implicit step, which is stable at any frame rate.
static func _spring(bone: Bone, delta: float) -> void:
	var step: float = bone.rate * delta
	bone.speed = ((bone.speed - bone.turn * bone.rate * step)
			/ (1.0 + 2.0 * DAMPING_RATIO * step + step * step))
	bone.turn += bone.speed * delta
	if bone.turn.length() < _STILL and bone.speed.length() < _STILL * bone.rate:
		bone.turn = Vector3.ZERO
		bone.speed = Vector3.ZERO


# Turns a bone about its joint until it is out of an actor, or at its limit.
static func _push(bone: Bone, frame: Transform3D, actor: Vector3, up: Vector3,
		radius: float) -> void:
	var joint: Vector3 = bone.pose.origin
	var arm: Vector3 = bone.pose.basis.y * bone.length
	var nearest: PackedVector3Array = Geometry3D.get_closest_points_between_segments(
			joint, joint + arm, actor - up, actor + up)
	var gap: Vector3 = nearest[0] - nearest[1]
	var depth: float = radius + bone.radius - gap.length()
	if depth <= 0.0:
		return
	var lever: float = maxf(joint.distance_to(nearest[0]), 0.5 * bone.length)
	var axis: Vector3 = arm.normalized().cross(gap.normalized())
	bone.turn += (axis * frame.basis) * minf(depth / lever, 0.3)
	bone.turn = bone.turn.limit_length(bone.limit)
	bone.speed = Vector3.ZERO
	bone.pose = frame * Transform3D(_basis_of(bone.turn))
