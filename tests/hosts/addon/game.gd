extends Node3D
# The root of an exported game. It counts what each world draws.


func _ready() -> void:
	var counts: Dictionary = {"exported": OS.has_feature("template")}
	var scripted := StrewWorld.new()
	scripted.name = "Scripted"
	scripted.recipe = "res://site/other.json"
	add_child(scripted)
	for world: StrewWorld in [$Both, $Recipe, scripted]:
		world.load_now()
		counts[world.name] = 0
		for node: MultiMeshInstance3D in world.find_children("*", "MultiMeshInstance3D", true, false):
			counts[world.name] += node.multimesh.instance_count
	print("RESULT ", JSON.stringify(counts))
	get_tree().quit()
