@tool
extends RefCounted
## Where the library finds a recipe or a world. It reads real files, so in an exported game those
## of the pack are first copied to user://, each when it is first needed.

## Holds an index and the files of each exported source.
const PACKED: String = "res://strew_sources"

var _main: String
var _packed: String  # Empty if the files are on disk.
var _unpacked: String
var _names: PackedStringArray
var _lock := Mutex.new()


func _init(source: String) -> void:
	_main = on_disk(source)
	var index_path: String = packed_folder(source).path_join("index")
	if not FileAccess.file_exists(index_path):
		return
	var index: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(index_path))
	var home: String = on_disk("user://strew").path_join(source.md5_text())
	var version: String = index.version
	var main_name: String = index.main
	_packed = packed_folder(source)
	_unpacked = home.path_join(version)
	_names = index.files
	_main = _unpacked.path_join(main_name)
	DirAccess.make_dir_recursive_absolute(_unpacked)
	for other: String in DirAccess.get_directories_at(home):
		if other != version:
			_remove_folder(home.path_join(other))


static func packed_folder(source: String) -> String:
	return PACKED.path_join(source.md5_text())


static func on_disk(path: String) -> String:
	var full: String = path if path.is_absolute_path() else "res://".path_join(path)
	return ProjectSettings.globalize_path(full).simplify_path()


## A path for a file that is soon removed, which no other thread or process has.
static func scratch(extension: String) -> String:
	var unique: String = Crypto.new().generate_random_bytes(8).hex_encode()
	return OS.get_temp_dir().path_join("strew-%s.%s" % [unique, extension])


## Changes when any of these files is saved, made or removed. Times are whole seconds, so a small
## file that was saved just now counts by its content too.
static func stamp(paths: PackedStringArray) -> String:
	var parts := PackedStringArray()
	for path: String in paths:
		if FileAccess.file_exists(path):
			var size: int = FileAccess.get_size(path)
			var content: String = FileAccess.get_md5(path) if size < 1 << 18 else ""
			parts.append("%d %d %s" % [FileAccess.get_modified_time(path), size, content])
		parts.append(path)
	return " ".join(parts)


## The real path of the recipe or the manifest.
func main() -> String:
	return _main


## Makes the files real whose names start with `prefix`, but not with `but`. It returns an error,
## or "". Any thread can call it.
func unpack(prefix: String = "", but: String = "/") -> String:
	var error: String = ""
	_lock.lock()
	for i: int in range(_names.bsearch(prefix), _names.size()):
		if error or not _names[i].begins_with(prefix):
			break
		var path: String = _unpacked.path_join(_names[i])
		if not _names[i].begins_with(but) and not FileAccess.file_exists(path):
			error = _copy(_packed.path_join(str(i)), path)
	_lock.unlock()
	return error


# Whole or not at all, even if two copies of the game start at once.
static func _copy(from: String, to: String) -> String:
	DirAccess.make_dir_recursive_absolute(to.get_base_dir())
	var draft: String = "%s.%d" % [to, OS.get_process_id()]
	var file := FileAccess.open(draft, FileAccess.WRITE)
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(from)
	if file:
		file.store_buffer(bytes)
		file.close()
	if file and FileAccess.get_size(draft) == bytes.size():
		if DirAccess.rename_absolute(draft, to) == OK:
			return ""
	DirAccess.remove_absolute(draft)
	return "%s: it cannot be unpacked; make room on that disk" % to


static func _remove_folder(path: String) -> void:
	var folder := DirAccess.open(path)
	if folder == null:
		return
	folder.include_hidden = true
	for inner: String in folder.get_directories():
		if not folder.is_link(inner):
			_remove_folder(path.path_join(inner))
	for file: String in folder.get_files():
		folder.remove(file)
	DirAccess.remove_absolute(path)
