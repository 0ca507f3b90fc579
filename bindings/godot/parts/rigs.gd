@tool
extends "no_rigs.gd"
## Swaps the instances nearest to the actors for rigs, and back once they are left and at rest.

const Cluster := preload("cluster.gd")
const Files := preload("files.gd")
const Models := preload("models.gd")
const Rig := preload("rig.gd")
const Streamer := preload("streamer.gd")

# Metres from a plant's edge within which it comes in, and beyond which it may go out.
const _IN: float = 1.0
const _OUT: float = 2.0
# Metres that an actor moves before the next search.
const _STRIDE: float = 0.25


class Swap:
	var cluster: Cluster
	var index: int
	var centre: Vector3
	var radius: float
	var gap: float  # To the nearest actor.
	var rig: Rig


class Pool:
	var models: Models
	var scene: Node3D
	var uniforms: Dictionary
	var idle: Array[Rig]


var _parent: Node3D
var _streamer: Streamer
var _pools: Dictionary[Kind, Pool]
var _layers: PackedStringArray
var _swaps: Array[Swap]
var _waiting: Array[Swap]  # Farthest first.
var _searched_from: Array[Vector4]


func _init(parent: Node3D, streamer: Streamer) -> void:
	_parent = parent
	_streamer = streamer


## Bakes a kind's rig. It returns an error, or "".
func add(source: Source, kind: Kind, plants: StrewPlants) -> String:
	var engine: Dictionary = kind.settings.get("engine", {})
	if engine.has("godot"):
		return 'the asset "%s" is a mesh or a scene of the project, so it has no rig' % kind.asset
	var model: String = Files.scratch("glb")
	var glb: PackedByteArray = source.fetch(func(path: String) -> String:
		return source.reader.write_rig(kind.layer_index, kind.asset_index, model, path,
				Rig.MOST_BONES, Rig.DAMPING_RATIO))
	DirAccess.remove_absolute(model)
	if glb.is_empty():
		return source.error
	var pool := Pool.new()
	pool.models = Models.new(glb, plants)
	pool.scene = pool.models.scene()
	pool.uniforms = plants._plant_uniforms(kind.meshes[0] as ArrayMesh)
	_pools[kind] = pool
	_layers.append(kind.layer)
	pool.idle.append(_make(kind))  # So that its shaders are made now.
	return ""


## Each of `actors` is a global position and a radius. At most one plant comes in at a time.
func update(delta: float, actors: Array[Vector4], budget: int) -> void:
	if _pools.is_empty():
		return
	if _have_moved(actors):
		_search(actors)
	var wanted: bool = not _waiting.is_empty()
	for swap: Swap in _swaps.duplicate():
		var touching: Array[Vector4] = _measure(swap, actors)
		swap.rig.simulate(delta, touching)
		var yields: bool = wanted and _swaps.size() >= budget and swap.gap > _waiting[-1].gap + 0.5
		var is_spare: bool = swap.gap > _OUT or yields or _swaps.size() > budget
		if swap.cluster.level == Cluster.HIDDEN or (is_spare and swap.rig.is_at_rest()):
			_swap_out(swap)
	if wanted and _swaps.size() < budget:
		var next: Swap = _waiting.pop_back()
		_swap_in(next)


func remove(layer: String, id: int) -> void:
	_waiting.clear()
	_searched_from.clear()
	for swap: Swap in _swaps.duplicate():
		if swap.cluster.kind.layer == layer and swap.cluster.ids[swap.index] == id:
			_swap_out(swap)


## Frees the nodes that are out of the tree. Call it before letting go of this.
func clear() -> void:
	for pool: Pool in _pools.values():
		pool.scene.free()
		for rig: Rig in pool.idle:
			rig.free()
	_pools.clear()


func _have_moved(actors: Array[Vector4]) -> bool:
	if actors.size() != _searched_from.size():
		return true
	for i: int in actors.size():
		if actors[i].distance_to(_searched_from[i]) > _STRIDE:
			return true
	return false


func _search(actors: Array[Vector4]) -> void:
	_searched_from = actors
	_waiting.clear()
	for actor: Vector4 in actors:
		var at: Vector3 = _parent.to_local(Vector3(actor.x, actor.y, actor.z))
		for cluster: Cluster in _streamer.drawn_near(at, _IN + actor.w, _layers):
			if not _pools.has(cluster.kind):
				continue
			var radius: float = cluster.kind.radius
			var gone: Dictionary = _streamer.removed_from(cluster.kind)
			for index: int in cluster.within(at, _IN + actor.w + radius * cluster.largest, gone):
				var swap := Swap.new()
				var place: Transform3D = _parent.global_transform * cluster.transform_of(index)
				swap.cluster = cluster
				swap.index = index
				swap.centre = place.origin
				swap.radius = radius * maxf(place.basis.x.length(), place.basis.z.length())
				_measure(swap, actors)
				if swap.gap <= _IN and not cluster.swapped.has(cluster.ids[index]):
					_waiting.append(swap)
	_waiting.sort_custom(func(a: Swap, b: Swap) -> bool: return a.gap > b.gap)


# Sets its gap, and returns the actors that may touch it.
func _measure(swap: Swap, actors: Array[Vector4]) -> Array[Vector4]:
	var touching: Array[Vector4] = []
	swap.gap = INF
	for actor: Vector4 in actors:
		var across := Vector2(actor.x - swap.centre.x, actor.z - swap.centre.z)
		var gap: float = across.length() - swap.radius - actor.w
		swap.gap = minf(swap.gap, gap)
		if gap < 0.1:
			touching.append(actor)
	return touching


func _make(kind: Kind) -> Rig:
	var pool: Pool = _pools[kind]
	return Rig.new(pool.scene.duplicate() as Node3D, pool.models, pool.uniforms, kind.is_solid,
			kind.casts_shadows)


func _swap_in(swap: Swap) -> void:
	var cluster: Cluster = swap.cluster
	if cluster.swapped.has(cluster.ids[swap.index]):
		return  # Two actors found it.
	var idle: Array[Rig] = _pools[cluster.kind].idle
	swap.rig = idle.pop_back() if idle else _make(cluster.kind)
	swap.rig.become(cluster.transform_of(swap.index), cluster.looks_of(swap.index))
	_parent.add_child(swap.rig)
	cluster.swapped[cluster.ids[swap.index]] = true
	_streamer.redraw(cluster)
	_swaps.append(swap)


func _swap_out(swap: Swap) -> void:
	_parent.remove_child(swap.rig)
	_pools[swap.cluster.kind].idle.append(swap.rig)
	swap.cluster.swapped.erase(swap.cluster.ids[swap.index])
	_streamer.redraw(swap.cluster)
	_swaps.erase(swap)
