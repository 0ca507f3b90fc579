@tool
extends RefCounted
## One asset of one layer: what its instances share.

var layer: String
var asset: String
## Their places in the source's layout.
var layer_index: int
var asset_index: int
## Names the layer and its pattern, without which an id means nothing.
var pattern: String
## As the layout's JSON has it.
var settings: Dictionary
## Floats of each instance in a MultiMesh's buffer: 12, or 20 with its tint and phase.
var stride: int
## How far its model and its collision shape reach across the map, from its origin.
var radius: float
var solid_radius: float
## How far that shape reaches above or below its origin.
var solid_height: float
## Where its instances start to shrink, and are gone.
var cull: Vector2
var is_solid: bool
var casts_shadows: bool

## Finest first, and the distances at which the others take over.
var meshes: Array[Mesh]
var distances: PackedFloat32Array
## Whether the recipe's "engine" gave the mesh.
var is_from_project: bool
## In place of the meshes, if the recipe names a scene of the project.
var scene: PackedScene
## Its collision shape, if it has no "colliders" in `settings`.
var faces: PackedVector3Array


func _init(layout: Dictionary, in_layer: int, index: int, farthest: float) -> void:
	var own: Dictionary = layout.layers[in_layer]
	settings = own.assets[index]
	layer = own.name
	asset = settings.name
	layer_index = in_layer
	asset_index = index
	pattern = "%s %s" % [own.fingerprint, layer.uri_encode()]
	stride = 12
	for attribute: int in own.attributes:
		if layout.attributes[attribute].name in ["tint", "phase"]:
			stride = 20
	var box: PackedFloat32Array = settings.bounds
	radius = Vector2(box[0], box[2]).abs().max(Vector2(box[3], box[5]).abs()).length()
	_measure_solid(box)
	# A runtime layer is too dense to place to the horizon.
	var never: Array = [80.0, 100.0] if own.get("runtime", false) else [INF, INF]
	var given: PackedFloat32Array = settings.get("cull", never)
	cull = Vector2(given[0], given[1])
	if cull.y > farthest:
		cull = Vector2(minf(cull.x, 0.9 * farthest), farthest)
	is_solid = settings.get("collision", false)
	casts_shadows = settings.get("shadows", true)


func _measure_solid(box: PackedFloat32Array) -> void:
	if not settings.has("colliders"):
		solid_radius = radius
		solid_height = maxf(absf(box[1]), absf(box[4]))
	for collider: Dictionary in settings.get("colliders", []):
		var girth: float = collider.get("radius", 0.0)
		var ends: Array = [collider.get("from"), collider.get("to")]
		for point: PackedFloat32Array in collider.get("points", ends):
			solid_radius = maxf(solid_radius, Vector2(point[0], point[2]).length() + girth)
			solid_height = maxf(solid_height, absf(point[1]) + girth)
