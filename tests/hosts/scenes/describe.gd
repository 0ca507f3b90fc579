# Loads a scene, and writes its nodes with all their stored properties as JSON: -- SCENE OUT.json
extends SceneTree

const ARRAYS := {
	"points": Mesh.ARRAY_VERTEX, "normals": Mesh.ARRAY_NORMAL, "tangents": Mesh.ARRAY_TANGENT,
	"colors": Mesh.ARRAY_COLOR, "uv": Mesh.ARRAY_TEX_UV, "custom0": Mesh.ARRAY_CUSTOM0,
	"custom2": Mesh.ARRAY_CUSTOM2, "indices": Mesh.ARRAY_INDEX}

var resources := {}


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	var scene: Node = load(words[0]).instantiate()
	await process_frame
	root.add_child(scene)
	var nodes := {}
	for node: Node3D in scene.find_children("*", "", true, false):
		var one := properties_of(node)
		one["matrix"] = plain(node.global_transform)
		nodes[str(scene.get_path_to(node))] = one
	FileAccess.open(words[1], FileAccess.WRITE).store_string(
			JSON.stringify({"nodes": nodes, "resources": resources}, "", false, true))
	quit()


func properties_of(object: Object) -> Dictionary:
	var out := {"class": object.get_class()}
	for property: Dictionary in object.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and not property.name in ["script", "_surfaces"]:
			out[property.name] = plain(object.get(property.name))
	if object is Node:
		out["file"] = object.scene_file_path
	elif object is Resource:
		out["file"] = object.resource_path
	if object is Mesh:
		out["surfaces"] = range(object.get_surface_count()).map(surface_of.bind(object))
	# Only a real renderer keeps these.
	if object is MultiMesh and DisplayServer.get_name() != "headless":
		out["drawn"] = plain(range(object.instance_count).map(object.get_instance_transform))
	return out


func surface_of(index: int, mesh: Mesh) -> Dictionary:
	var out := {"material": plain(mesh.surface_get_material(index))}
	var arrays := mesh.surface_get_arrays(index)
	for name: String in ARRAYS:
		if arrays[ARRAYS[name]] != null:
			out[name] = plain(arrays[ARRAYS[name]])
	return out


func plain(value: Variant) -> Variant:
	if value is Resource:
		var id := str(value.get_instance_id())
		if not id in resources:
			resources[id] = properties_of(value)
		return {"resource": id}
	if value is Dictionary:
		var out := {}
		for key: Variant in value:
			out[key] = plain(value[key])
		return out
	if typeof(value) >= TYPE_ARRAY:
		return Array(value).map(plain)
	if value is Transform3D:
		return plain([value.basis.x, value.basis.y, value.basis.z, value.origin])
	if value is AABB:
		return plain([value.position, value.end])
	if value is Color:
		return [value.r, value.g, value.b, value.a]
	if value is Vector3:
		return [value.x, value.y, value.z]
	return [value.x, value.y] if value is Vector2 else value
