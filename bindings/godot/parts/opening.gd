@tool
extends RefCounted
## Opens what a StrewWorld names: a world, a recipe, or both. `run` suits any thread.

const Files := preload("files.gd")
const Source := preload("source.gd")

## Null where the node names none.
var world: Source
var recipe: Source
## A GLB of the recipe's ground, if it was asked for.
var ground: PackedByteArray
var error: String
var warnings: PackedStringArray


func run(world_path: String, recipe_path: String, with_ground: bool) -> void:
	if world_path:
		world = Source.new()
		world.open_world(world_path)
	if recipe_path:
		recipe = Source.new()
		# Runtime layers must avoid the instances that were built, so they take the world's seed.
		var seed_text: String = world.manifest.get("seed", "") if world else ""
		recipe.open_recipe(recipe_path, seed_text, world != null)
		if with_ground and not recipe.error:
			ground = recipe.fetch(recipe.reader.write_ground)
	for source: Source in sources():
		error = error if error else source.error
		warnings += PackedStringArray(source.warnings)


func sources() -> Array[Source]:
	var both: Array[Source] = [world, recipe]
	return both.filter(func(source: Source) -> bool: return source != null)


## Whether a file has been saved since it was read.
func is_stale() -> bool:
	return sources().any(
			func(source: Source) -> bool: return Files.stamp(source.watched) != source.stamp)


## Whether this source gives a layer: beside a world, a recipe gives only its runtime layers.
func gives(source: Source, layer: Dictionary) -> bool:
	return source == world or world == null or layer.get("runtime", false)
