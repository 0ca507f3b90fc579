@tool
extends RefCounted
## The instances that are gone for good. As text, each is a line with its id and its pattern.

## For each pattern, its ids.
var ids: Dictionary[String, Dictionary]


func add(pattern: String, id: int) -> void:
	var own: Dictionary = ids.get_or_add(pattern, {})
	own[id] = true


func to_text() -> String:
	var lines := PackedStringArray()
	for pattern: String in ids:
		for id: int in ids[pattern]:
			lines.append(_line(pattern, id))
	return "".join(lines)


## It passes over a line that is not ours, such as one that a crash cut short.
func add_text(text: String) -> void:
	for line: String in text.split("\n", false):
		var words: PackedStringArray = line.strip_edges().split(" ", true, 1)
		if words.size() == 2 and words[0].is_valid_int():
			add(words[1], words[0].to_int())


## Writes them all, and leaves the earlier file if that fails.
func save(path: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file := FileAccess.open(path + ".new", FileAccess.WRITE)
	var text: String = to_text()
	if file:
		file.store_string(text)
		file.close()
	if (file == null or FileAccess.get_size(path + ".new") != text.length()
			or DirAccess.rename_absolute(path + ".new", path) != OK):
		push_error("Strew: %s cannot be written, so it keeps the earlier removals" % path)


## Adds a line to a file, and never writes over what it has.
static func append(path: String, pattern: String, id: int) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var mode := FileAccess.READ_WRITE if FileAccess.file_exists(path) else FileAccess.WRITE
	var file := FileAccess.open(path, mode)
	var line: String = _line(pattern, id)
	if file and file.get_length() > 0:
		file.seek_end(-1)
		line = line if file.get_8() == 10 else "\n" + line
		file.seek_end()
	if file == null or not file.store_string(line):
		push_error("Strew: %s cannot be written, so this removal lasts only for this run" % path)


static func _line(pattern: String, id: int) -> String:
	return "%d %s\n" % [id, pattern]
