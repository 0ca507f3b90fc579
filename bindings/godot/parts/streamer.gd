@tool
extends RefCounted
## Keeps the squares of the map round a camera in memory, and their clusters drawn.
##
## A step runs on another thread, and decides what to load, to drop and to draw. The main thread
## then takes the result over and does the drawing, a little each frame. The two take turns, so
## nothing needs a lock: during a step, the main thread only reads `_tiles`.

const Cluster := preload("cluster.gd")
const Kind := preload("kind.gd")
const Source := preload("source.gd")

# How long a step goes on loading, in microseconds, before the main thread gets what it has.
const _STEP_TIME: int = 12000
# The most microseconds that drawing a cluster is expected to take.
const _SLOWEST: int = 500
# After this many frames in a row with no time to draw, each draws one cluster.
const _PATIENCE: int = 12
# Metres that an eye or a body moves before the next step, and that clusters are shown early by.
const _STRIDE: float = 1.0
const _LEAD: float = 6.0
# Milliseconds for which a query keeps a square in memory, however far away that is.
const _LINGER: int = 3000
# The most clusters that memory is taken for ahead of need.
const _ROOM: int = 96
const _NEVER: int = 1 << 62


## The layers of one source that are seen equally far, and so are loaded together.
class Stream:
	var source: Source
	var wanted: PackedByteArray  # As StrewReader takes it.
	var kinds: Dictionary[Vector2i, Kind]  # By layer and asset.
	var layers: PackedStringArray
	var reach: float
	var side: int
	# Allows for solid instances that reach past their square; 0 for none. It starts as a guess, and
	# grows with the largest that has been read.
	var overhang: float

	## Those within `radius` of a point that may have instances.
	func squares_near(point: Vector3, radius: float) -> Array[Vector2i]:
		var found: Array[Vector2i] = []
		var area := Rect2(point.x - radius, point.z - radius, 2.0 * radius, 2.0 * radius)
		# Hand edits and prefabs can put instances off the terrain's edge.
		area = area.grow(0.01).intersection(source.region.grow(side))
		if not area.has_area():
			return found
		for z: int in range(floori(area.position.y / side), floori(area.end.y / side) + 1):
			for x: int in range(floori(area.position.x / side), floori(area.end.x / side) + 1):
				if distance_to(Vector2i(x, z), point) <= radius and _is_listed(Vector2i(x, z)):
					found.append(Vector2i(x, z))
		return found

	func distance_to(square: Vector2i, point: Vector3) -> float:
		var at := Vector2(point.x, point.z)
		return at.distance_to(at.clamp(square * side, (square + Vector2i.ONE) * side))

	func _is_listed(square: Vector2i) -> bool:
		if not source.manifest:
			return true
		if source.cells.has(square):
			var counts: Dictionary = source.cells[square].layers
			for layer: String in layers:
				if counts.has(layer):
					return true
		return false


class Tile:
	var key: Vector3i  # Its x, its z and its stream.
	var clusters: Array[Cluster]
	var girth: float  # The greatest of its clusters'.
	# Its levels hold while the eye is within `leeway` of `seen_from`.
	var seen_from: Vector3
	var leeway: float = -1.0
	var kept_until: int = 0  # In Time.get_ticks_msec.


var streams: Array[Stream]
## For each pattern, the ids that are gone.
var removed: Dictionary[String, Dictionary]

var _parent: Node3D
var _tiles: Dictionary[Vector3i, Tile]
var _task: int = -1
# What a step is given. An eye of infinity sees nothing.
var _eye := Vector3.INF
var _bodies: PackedVector3Array
var _body_reach: float
var _to_free: Array[Tile]  # Since giving memory back can take a millisecond.
# What it gives.
var _loaded: Array[Tile]
var _dropped: Array[Tile]
var _changed: Array[Cluster]
var _has_more: bool = true
var _drawn: int = 0  # Of `_changed`.
var _has_room: bool = false
var _full_frames: int = 0
var _pace: float = 0.0  # The microseconds that the slowest of the last few clusters took.
var _thinned: Dictionary[Cluster, bool]  # By removals in this frame.


func _init(parent: Node3D) -> void:
	_parent = parent


func add(source: Source, kinds: Array[Kind]) -> void:
	var reaches: Dictionary[int, float] = {}
	for kind: Kind in kinds:
		var so_far: float = reaches.get(kind.layer_index, 0.0)
		reaches[kind.layer_index] = maxf(so_far, kind.cull.y)
	var layers: Array = source.layout.layers
	var by_reach: Dictionary[float, Stream] = {}
	for kind: Kind in kinds:
		var reach: float = reaches[kind.layer_index]
		if not by_reach.has(reach):
			var made := Stream.new()
			made.source = source
			made.reach = reach
			var fitting: int = clampi(nearest_po2(ceili(reach / 4)), 16, 256)
			made.side = source.manifest.get("cell_size", fitting)
			made.wanted.resize(layers.size())
			by_reach[reach] = made
			streams.append(made)
		var stream: Stream = by_reach[reach]
		stream.wanted[kind.layer_index] = 1 if kind.stride == 12 else 2
		stream.kinds[Vector2i(kind.layer_index, kind.asset_index)] = kind
		stream.layers.append(kind.layer)
		if kind.is_solid:
			stream.overhang = maxf(stream.overhang, 1.0 + 4.0 * kind.solid_radius)


## Does one frame's work, and stops drawing at `deadline`, in microseconds of Time.get_ticks_usec.
## Solid layers are also kept in memory within `body_reach` of `bodies`.
func update(eye: Vector3, bodies: PackedVector3Array, body_reach: float, deadline: int) -> void:
	_full_frames = 0 if _has_time(deadline) else _full_frames + 1
	if _full_frames > 0 and _full_frames <= _PATIENCE:
		return
	if _task >= 0:
		if not WorkerThreadPool.is_task_completed(_task):
			return
		finish_step()
	if _draw_until(deadline) and (_has_more or _has_moved(eye, bodies)):
		_aim(eye, bodies, body_reach)
		_task = WorkerThreadPool.add_task(_step, false, "Strew streaming")


## Loads and draws all that an eye sees, on every core, before it returns.
func load_now(eye: Vector3, bodies: PackedVector3Array, body_reach: float) -> void:
	finish_step()
	_aim(eye, bodies, body_reach)
	var tasks: Dictionary[int, Tile] = {}
	for need: Vector4 in _missing():
		var tile: Tile = _tile_for(need)
		tasks[WorkerThreadPool.add_task(_read.bind(tile), true, "Strew loading")] = tile
	# Each square is drawn while the later ones are still being read.
	for task: int in tasks:
		WorkerThreadPool.wait_for_task_completion(task)
		_keep(tasks[task])
		_choose_levels(tasks[task])
		_draw_until(_NEVER)
	_has_more = true
	while _has_more:
		_step()
		_take_over()
		_draw_until(_NEVER)
	if not _has_room:
		_make_room()


## Whether all that this eye sees is drawn.
func is_settled(eye: Vector3, bodies: PackedVector3Array) -> bool:
	return _task < 0 and not _has_more and _changed.is_empty() and not _has_moved(eye, bodies)


## Waits for the other thread. Call it before letting go of a streamer.
func finish_step() -> void:
	if _task >= 0:
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1
		_take_over()


## The clusters with bounds within `radius` of a point of the map, of the layers in `layers` or else
## of all, or only the solid ones. Squares that are not in memory are loaded at once.
func clusters_near(point: Vector3, radius: float, layers: PackedStringArray,
		solid: bool = false) -> Array[Cluster]:
	var found: Array[Cluster] = []
	for index: int in streams.size():
		var stream: Stream = streams[index]
		if (solid and stream.overhang == 0.0) or not _has_any(stream, layers):
			continue
		var reach: float = radius + (stream.overhang if solid else 0.0)
		for square: Vector2i in stream.squares_near(point, reach):
			for cluster: Cluster in _tile_now(Vector3i(square.x, square.y, index)).clusters:
				var chosen: bool = layers.is_empty() or cluster.kind.layer in layers
				if chosen and (cluster.kind.is_solid or not solid):
					if cluster.distance_from(point) <= radius:
						found.append(cluster)
	return found


## The drawn clusters near a point, of the streams that have any of `layers`. It loads nothing.
func drawn_near(point: Vector3, radius: float, layers: PackedStringArray) -> Array[Cluster]:
	var found: Array[Cluster] = []
	for index: int in streams.size():
		if not _has_any(streams[index], layers):
			continue
		# A crown can reach over the edge of its square.
		for square: Vector2i in streams[index].squares_near(point, radius + 8.0):
			var tile: Tile = _tiles.get(Vector3i(square.x, square.y, index))
			for cluster: Cluster in tile.clusters if tile else []:
				if cluster.level != Cluster.HIDDEN and cluster.distance_from(point) <= radius:
					found.append(cluster)
	return found


## Stops drawing an instance that is in `removed`, before this frame is drawn. A cluster that loses
## many in one frame is filled once.
func hide(layer: String, id: int) -> void:
	for tile: Tile in _tiles.values():
		if layer in streams[tile.key.z].layers:
			for cluster: Cluster in tile.clusters:
				if cluster.kind.layer == layer and cluster.ids.has(id):
					if _thinned.is_empty():
						_redraw_thinned.call_deferred()
					_thinned[cluster] = true
					return


func removed_from(kind: Kind) -> Dictionary:
	return removed.get_or_add(kind.pattern, {})


## Draws a cluster again now, after some of its instances have come or gone.
func redraw(cluster: Cluster) -> void:
	cluster.draw(_parent, removed_from(cluster.kind), _NEVER)


func _redraw_thinned() -> void:
	for cluster: Cluster in _thinned:
		redraw(cluster)
	_thinned.clear()


func _has_any(stream: Stream, layers: PackedStringArray) -> bool:
	for layer: String in layers:
		if layer in stream.layers:
			return true
	return layers.is_empty()


func _tile_now(key: Vector3i) -> Tile:
	if not _tiles.has(key):
		finish_step()
	if not _tiles.has(key):
		var tile := Tile.new()
		tile.key = key
		_read(tile)
		_keep(tile)
		_has_more = true
	_tiles[key].kept_until = Time.get_ticks_msec() + _LINGER
	return _tiles[key]


func _keep(tile: Tile) -> void:
	_tiles[tile.key] = tile
	streams[tile.key.z].overhang = maxf(streams[tile.key.z].overhang, tile.girth)


func _aim(eye: Vector3, bodies: PackedVector3Array, body_reach: float) -> void:
	_eye = eye
	_bodies = bodies
	_body_reach = body_reach


func _has_moved(eye: Vector3, bodies: PackedVector3Array) -> bool:
	if bodies.size() != _bodies.size() or (eye != _eye and not eye.distance_to(_eye) < _STRIDE):
		return true
	for i: int in bodies.size():
		if bodies[i].distance_to(_bodies[i]) > _STRIDE:
			return true
	return false


func _take_over() -> void:
	for tile: Tile in _dropped:
		_tiles.erase(tile.key)
	for tile: Tile in _loaded:
		_keep(tile)
	_to_free += _dropped
	_dropped.clear()
	_loaded.clear()


# Memory that a process has never touched makes a cluster several times as slow to draw, above all
# in a virtual machine. So the engine now takes and frees what some that are still hidden would.
func _make_room() -> void:
	var spare: Array[MultiMesh] = []
	for tile: Tile in _tiles.values():
		for cluster: Cluster in tile.clusters:
			if cluster.level == Cluster.HIDDEN and cluster.kind.meshes and spare.size() < _ROOM:
				spare.append(cluster.multimesh_of(cluster.buffer))
	_has_room = true


func _has_time(deadline: int) -> bool:
	return Time.get_ticks_usec() + _pace <= deadline


func _draw_until(deadline: int) -> bool:
	while _drawn < _changed.size():
		var start: int = Time.get_ticks_usec()
		var cluster: Cluster = _changed[_drawn]
		if cluster.draw(_parent, removed_from(cluster.kind), deadline):
			_drawn += 1
		_pace = clampf(Time.get_ticks_usec() - start, 0.8 * _pace, _SLOWEST)
		if _drawn < _changed.size() and not _has_time(deadline):
			return false
	_changed.clear()
	_drawn = 0
	return true


func _step() -> void:
	var start: int = Time.get_ticks_usec()
	_to_free.clear()
	var missing: Array[Vector4] = _missing()
	for need: Vector4 in missing:
		_loaded.append(_tile_for(need))
		_read(_loaded[-1])
		if Time.get_ticks_usec() > start + _STEP_TIME:
			break
	for tile: Tile in _loaded:
		_choose_levels(tile)
	for tile: Tile in _tiles.values():
		if not _is_kept(tile):
			_drop(tile)
		elif not tile.seen_from.distance_to(_eye) < tile.leeway:
			_choose_levels(tile)
	_has_more = _loaded.size() < missing.size() or not _dropped.is_empty()


# The distance, x, z and stream of each square that is wanted and not in memory, nearest first.
func _missing() -> Array[Vector4]:
	var distances: Dictionary[Vector3i, float] = {}
	for index: int in streams.size():
		var stream: Stream = streams[index]
		if _eye.is_finite():
			for square: Vector2i in stream.squares_near(_eye, stream.reach + _LEAD):
				distances[Vector3i(square.x, square.y, index)] = stream.distance_to(square, _eye)
		for body: Vector3 in _bodies if stream.overhang > 0.0 else PackedVector3Array():
			for square: Vector2i in stream.squares_near(body, _body_reach + stream.overhang):
				distances[Vector3i(square.x, square.y, index)] = 0.0
	var missing: Array[Vector4] = []
	for key: Vector3i in distances:
		if not _tiles.has(key):
			missing.append(Vector4(distances[key], key.x, key.y, key.z))
	missing.sort()
	return missing


func _tile_for(need: Vector4) -> Tile:
	var tile := Tile.new()
	tile.key = Vector3i(int(need.y), int(need.z), int(need.w))
	return tile


func _is_kept(tile: Tile) -> bool:
	var stream: Stream = streams[tile.key.z]
	var square := Vector2i(tile.key.x, tile.key.y)
	var spare: float = 0.5 * stream.side
	if Time.get_ticks_msec() < tile.kept_until:
		return true
	if _eye.is_finite() and stream.distance_to(square, _eye) <= stream.reach + _LEAD + spare:
		return true
	for body: Vector3 in _bodies:
		if stream.distance_to(square, body) <= _body_reach + stream.overhang + spare:
			return true
	return false


func _read(tile: Tile) -> void:
	var stream: Stream = streams[tile.key.z]
	for given: Array in stream.source.read(tile.key.x, tile.key.y, stream.side, stream.wanted):
		var layer: int = given[0]
		var asset: int = given[1]
		var kind: Kind = stream.kinds[Vector2i(layer, asset)]
		tile.clusters.append(Cluster.new(kind, stream.source.reader, given))
		tile.girth = maxf(tile.girth, tile.clusters[-1].girth)


func _drop(tile: Tile) -> void:
	for cluster: Cluster in tile.clusters:
		if cluster.level != Cluster.HIDDEN:
			cluster.level = Cluster.HIDDEN
			_changed.append(cluster)
	_dropped.append(tile)


func _choose_levels(tile: Tile) -> void:
	if not _eye.is_finite():
		return
	tile.seen_from = _eye
	tile.leeway = INF
	for cluster: Cluster in tile.clusters:
		var before: int = cluster.level
		tile.leeway = minf(tile.leeway, cluster.choose_level(_eye, _LEAD))
		if cluster.level != before:
			_changed.append(cluster)
