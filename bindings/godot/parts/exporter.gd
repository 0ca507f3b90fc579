@tool
extends EditorExportPlugin
## Puts each recipe and world into the pack with every file that it reads, byte for byte. Godot
## would export only what it has made of the images and the models.

const Files := preload("files.gd")
const Source := preload("source.gd")

## Lists those that no scene names.
const SETTING: String = "strew/export/sources"

var _done: Dictionary[String, bool]


func _get_name() -> String:
	return "Strew"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_done.clear()
	for source: String in ProjectSettings.get_setting(SETTING, PackedStringArray()):
		_add(ResourceUID.ensure_path(source), true)
	_look_through(EditorInterface.get_resource_filesystem().get_filesystem())


func _look_through(folder: EditorFileSystemDirectory) -> void:
	for i: int in folder.get_subdir_count():
		_look_through(folder.get_subdir(i))
	for i: int in folder.get_file_count():
		var path: String = folder.get_file_path(i)
		if path.get_extension() in ["tscn", "scn"] and _may_hold_a_world(path, {}):
			_add_from((load(path) as PackedScene).get_state())


# Without loading it, since scenes can be large.
func _may_hold_a_world(path: String, seen: Dictionary) -> bool:
	seen[path] = true
	for dependency: String in ResourceLoader.get_dependencies(path):
		var used: String = dependency.get_slice("::", dependency.get_slice_count("::") - 1)
		if used.get_extension() == "gd":
			if _is_ours(load(used) as Script):
				return true
		elif used.get_extension() in ["tscn", "scn"] and not seen.has(used):
			if _may_hold_a_world(used, seen):
				return true
	return false


func _is_ours(script: Script) -> bool:
	while script and script.get_global_name() != &"StrewWorld":
		script = script.get_base_script()
	return script != null


# A node of an instanced scene lists only what is changed in it, so it may be ours with no script.
func _add_from(scene: SceneState) -> void:
	for node: int in scene.get_node_count():
		var values: Dictionary[StringName, Variant] = {}
		for i: int in scene.get_node_property_count(node):
			values[scene.get_node_property_name(node, i)] = scene.get_node_property_value(node, i)
		var script: Script = values.get(&"script")
		for value: Variant in [values.get(&"recipe"), values.get(&"world")]:
			if value is String and value and (script == null or _is_ours(script)):
				var path: String = value
				_add(path, script != null)


func _is_world(path: String) -> bool:
	return path != "" and FileAccess.file_exists(Files.on_disk(Source.manifest_of(path)))


func _add(given: String, is_certain: bool) -> void:
	var is_world: bool = _is_world(given)
	var source: String = Source.manifest_of(given) if is_world else given
	if _done.has(source):
		return
	var opened := Source.new()
	if is_world:
		opened.open_world(source)
	else:
		opened.open_recipe(source, "", true)  # Packing needs no levels.
	if opened.error:
		if is_certain:
			_refuse(opened.error)
		return
	_done[source] = true
	var main: String = Files.on_disk(source)
	var text: String = FileAccess.get_file_as_string(main).replace("\\\\", "/")
	var paths: Dictionary[String, bool] = {main: true}
	for path: String in _world_files(main, opened.manifest) if is_world else opened.watched:
		if FileAccess.file_exists(path):
			paths[path.simplify_path()] = true
		if '"%s"' % path.simplify_path() in text:
			_refuse("%s: players will not have %s; write that path relative to the recipe"
					% [source, path])
	_pack(source, main, PackedStringArray(paths.keys()))


func _refuse(message: String) -> void:
	get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Strew", message)


func _world_files(main: String, manifest: Dictionary) -> PackedStringArray:
	var files: Array = [] + manifest.assets
	for cell: Dictionary in manifest.cells:
		var own: Array = cell.files
		files.append_array(own)
	return PackedStringArray(files.map(func(file: Dictionary) -> String:
		var title: String = file.name
		return main.get_base_dir().path_join(title)))


# The files keep their places relative to each other, under the deepest folder that holds them all.
func _pack(source: String, main: String, paths: PackedStringArray) -> void:
	paths.sort()
	var home: String = main.get_base_dir()
	for path: String in paths:
		while home != home.get_base_dir() and not path.begins_with(home.path_join("")):
			home = home.get_base_dir()
	var names := PackedStringArray()
	var version := HashingContext.new()
	version.start(HashingContext.HASH_MD5)
	for path: String in paths:
		add_file(Files.packed_folder(source).path_join(str(names.size())),
				FileAccess.get_file_as_bytes(path), false)
		names.append(path.trim_prefix(home.path_join("")))
		version.update((names[-1] + FileAccess.get_md5(path)).to_utf8_buffer())
	var index: Dictionary = {"main": main.trim_prefix(home.path_join("")), "files": names,
			"version": version.finish().hex_encode()}
	add_file(Files.packed_folder(source).path_join("index"),
			JSON.stringify(index).to_utf8_buffer(), false)
