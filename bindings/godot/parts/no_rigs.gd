@tool
extends RefCounted
## What a world with no rig layers has in the place of rigs.gd, which is slow to compile.

const Kind := preload("kind.gd")
const Source := preload("source.gd")


func add(_source: Source, _kind: Kind, _plants: StrewPlants) -> String:
	return ""


func update(_delta: float, _actors: Array[Vector4], _budget: int) -> void:
	pass


func remove(_layer: String, _id: int) -> void:
	pass


func clear() -> void:
	pass
