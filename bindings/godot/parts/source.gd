@tool
extends RefCounted
## A recipe or a built world, opened. It touches no node or server, so any thread can make one.

const Files := preload("files.gd")

var reader := StrewReader.new()
var error: String
var warnings: Array
## As docs/formats.md describes it: the layers, their assets, and the attributes.
var layout: Dictionary
## A GLB with every asset and its levels.
var models: PackedByteArray
## The files that it is made from.
var watched: PackedStringArray
var stamp: String
var region: Rect2
## A world's manifest, and its cells by their x and z. Both are empty for a recipe.
var manifest: Dictionary
var cells: Dictionary[Vector2i, Dictionary]

var _files: Files


## `seed_text` is in decimal, or empty for the recipe's own.
func open_recipe(path: String, seed_text: String, is_beside_world: bool) -> void:
	_files = Files.new(path)
	error = _files.unpack()
	watched = [_files.main()]
	if Engine.is_editor_hint():
		var files: PackedStringArray = JSON.parse_string(reader.files_of(_files.main()))
		watched += files
		stamp = Files.stamp(watched)
	if not error:
		var opened: Dictionary = reader.open_recipe(_files.main(), seed_text, is_beside_world)
		region = opened.region
		_take(opened, path)


## `path` is the world's folder, or the manifest in it.
func open_world(path: String) -> void:
	_files = Files.new(manifest_of(path))
	error = _files.unpack("", "cell_")
	watched = [_files.main()]
	stamp = Files.stamp(watched)
	if not error:
		_take(reader.open_world(_files.main()), path)
	if error:
		return
	manifest = JSON.parse_string(FileAccess.get_file_as_string(_files.main()))
	var corners: PackedFloat64Array = layout.region
	region = Rect2(corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1])
	for cell: Dictionary in manifest.cells:
		var x: int = cell.x
		var z: int = cell.z
		cells[Vector2i(x, z)] = cell


static func manifest_of(world: String) -> String:
	return world if world.get_file() == "manifest.json" else world.path_join("manifest.json")


## Stops Godot from importing a world's cells, which it cannot read and would export a second time.
func hide_from_importer() -> void:
	var marker: String = _files.main().get_base_dir().path_join(".gdignore")
	var home: String = Files.on_disk("res://").path_join("")
	var is_inside: bool = marker.begins_with(home) and marker != home.path_join(".gdignore")
	if is_inside and manifest.format != "tscn" and not FileAccess.file_exists(marker):
		FileAccess.open(marker, FileAccess.WRITE)


## The clusters of one square, of the layers that `wanted` marks, as StrewReader gives them.
func read(x: int, z: int, side: int, wanted: PackedByteArray) -> Array:
	var results: Array[Dictionary] = []
	if manifest:
		var failure: String = _files.unpack("cell_%d_%d." % [x, z])
		results.append({"error": failure} if failure else reader.read_cell(x, z, wanted))
	else:
		for i: int in wanted.size():
			if wanted[i]:
				var layer: String = layout.layers[i].name
				results.append(reader.place(x, z, side, layer, wanted))
	var clusters: Array = []
	for result: Dictionary in results:
		if result.error:
			push_error("Strew: ", result.error)
		else:
			clusters += result.clusters
	return clusters


## The GLB that `write` makes at the path that it is given. Empty, with `error` set, if it fails.
func fetch(write: Callable) -> PackedByteArray:
	var path: String = Files.scratch("glb")
	error = write.call(path)
	if error:
		return PackedByteArray()
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(path)
	DirAccess.remove_absolute(path)
	return bytes


func _take(opened: Dictionary, path: String) -> void:
	error = opened.error
	warnings = opened.warnings
	if error and OS.has_feature("template") and not FileAccess.file_exists(_files.main()):
		error = ("%s: it was not exported; turn the Strew plugin on, and if only a script names "
				+ "it, add it to the project setting strew/export/sources") % path
	if not error:
		var json: String = opened.layout
		layout = JSON.parse_string(json)
		models = fetch(reader.write_assets)
