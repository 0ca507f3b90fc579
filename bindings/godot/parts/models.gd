@tool
extends RefCounted
## A GLB of Strew's as Godot's importer reads it, with materials that move, fade and take tints.

const Kind := preload("kind.gd")

# GLTFDocument's flags: make tangents, and keep vertices exact.
const _FLAGS: int = 8 | 64

var state := GLTFState.new()
## Why Godot could not read it; empty if it could.
var error: String

var _plants: StrewPlants
var _document := GLTFDocument.new()


func _init(glb: PackedByteArray, plants: StrewPlants) -> void:
	_plants = plants
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_EMBED_AS_UNCOMPRESSED
	if _document.append_from_buffer(glb, "", state, _FLAGS) != OK:
		error = ("Godot cannot read its models, and has said why above; if a texture is AVIF or "
				+ "DDS, save the model with PNG or JPEG")
		return
	var cut_out: Array[Texture2D] = _cut_out_textures()
	for texture: Texture2D in state.get_images():
		var image: Image = texture.get_image() if texture else null
		if image and not image.has_mipmaps() and not image.is_compressed():
			if texture in cut_out and image.get_format() == Image.FORMAT_RGBA8:
				image.fix_alpha_edges()  # As Godot's import does, or the hidden colour rims each leaf.
			image.generate_mipmaps()
			(texture as ImageTexture).set_image(image)


func scene() -> Node3D:
	return _document.generate_scene(state) as Node3D


## A new mesh each time, with the file's own materials.
func mesh(index: int) -> ArrayMesh:
	var given: ImporterMesh = state.get_meshes()[index].mesh
	var made := ArrayMesh.new()
	for i: int in given.get_surface_count():
		made.add_surface_from_arrays(given.get_surface_primitive_type(i),
				given.get_surface_arrays(i), [], {}, given.get_surface_format(i))
		made.surface_set_material(i, given.get_surface_material(i))
	return made


## Gives a kind its meshes, its distances and its collision triangles. It returns an error, or "".
func dress(kind: Kind) -> String:
	var extras: Dictionary = state.json.extras.strew
	var finest: int = extras.meshes[kind.layer_index][kind.asset_index]
	if kind.is_solid and not kind.settings.has("colliders"):
		var own: Array[PackedInt32Array] = _entries(extras, "collision_meshes", kind)
		kind.faces = _solid_faces(own[0][2] if own else finest)
	var engine: Dictionary = kind.settings.get("engine", {})
	var path: String = engine.get("godot", "")
	if path and _dress_from_project(kind, path):
		return ""
	var first: ArrayMesh = mesh(finest)
	var uniforms: Dictionary = _plants._plant_uniforms(first)
	uniforms[&"plant_cull"] = kind.cull
	kind.meshes = [animate(first, uniforms)]
	for entry: PackedInt32Array in _entries(extras, "lod_meshes", kind):
		var distance: float = kind.settings.lods[entry[2]].distance
		if distance < kind.cull.y:
			var quad: ArrayMesh = _impostor(entry[3], _plants._has_wind(first, 0), uniforms)
			kind.meshes.append(quad if quad else animate(mesh(entry[3]), uniforms))
			kind.distances.append(distance)
	if path:
		return ('the asset "%s" names %s, which is no mesh or 3D scene of this project, so '
				+ 'its stand-in is drawn; correct its "engine" in the recipe') % [kind.asset, path]
	return ""


## Gives one of the file's meshes our shader, under which its colours are linear in every renderer.
func animate(plain: ArrayMesh, uniforms: Dictionary) -> ArrayMesh:
	for surface: int in plain.get_surface_count():
		plain.surface_set_material(surface, material_for(plain, surface, uniforms))
	return plain


func material_for(plain: ArrayMesh, surface: int, uniforms: Dictionary) -> Material:
	var given := plain.surface_get_material(surface) as StandardMaterial3D
	if given:
		given.vertex_color_is_srgb = false
	var features: Array[String] = ["LINEAR_COLOR"]
	if _plants._has_wind(plain, surface):
		features.append("WIND")
	var moving: Material = _plants._moving(given, features, uniforms)
	return moving if moving else given


# An impostor's atlas is left out, since the baker has padded it.
func _cut_out_textures() -> Array[Texture2D]:
	var found: Array[Texture2D] = []
	var materials: Array[Material] = state.get_materials()
	for i: int in materials.size():
		var plain := materials[i] as BaseMaterial3D
		var given: Dictionary = state.json.materials[i]
		if plain and plain.transparency and not "STREW_impostor" in given.get("extensions", {}):
			found.append(plain.albedo_texture)
	return found


# The rows of one of the file's tables that start with this layer and asset.
func _entries(extras: Dictionary, table: String, kind: Kind) -> Array[PackedInt32Array]:
	var found: Array[PackedInt32Array] = []
	for entry: PackedInt32Array in extras.get(table, []):
		if entry[0] == kind.layer_index and entry[1] == kind.asset_index:
			found.append(entry)
	return found


# The opaque triangles, so that leaves do not collide, or all if none is opaque.
func _solid_faces(index: int) -> PackedVector3Array:
	var whole: ArrayMesh = mesh(index)
	var opaque := ArrayMesh.new()
	for i: int in whole.get_surface_count():
		var material := whole.surface_get_material(i) as BaseMaterial3D
		if material == null or material.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED:
			var arrays: Array = whole.surface_get_arrays(i)
			arrays.assign(range(Mesh.ARRAY_MAX).map(func(at: int) -> Variant:
				return arrays[at] if at in [Mesh.ARRAY_VERTEX, Mesh.ARRAY_INDEX] else null))
			opaque.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return (opaque if opaque.get_surface_count() > 0 else whole).get_faces()


func _dress_from_project(kind: Kind, path: String) -> bool:
	var given: Resource = load(path) if ResourceLoader.exists(path) else null
	if given is Mesh:
		kind.meshes = [given as Mesh]
		kind.is_from_project = true
		if given is ArrayMesh:
			_plants._adopt_mesh(given as ArrayMesh)
	elif given is PackedScene:
		var sample: Node = (given as PackedScene).instantiate()
		if sample is Node3D:
			kind.scene = given as PackedScene
			kind.is_solid = false
		if sample:
			sample.free()
	return kind.is_from_project or kind.scene != null


# One quad that draws the atlas in a mesh of crossed cards; null for any other mesh.
func _impostor(index: int, sways: bool, uniforms: Dictionary) -> ArrayMesh:
	var primitive: Dictionary = state.json.meshes[index].primitives[0]
	if not primitive.has("material"):
		return null
	var material: Dictionary = state.json.materials[type_convert(primitive.material, TYPE_INT)]
	var extensions: Dictionary = material.get("extensions", {})
	if not extensions.has("STREW_impostor"):
		return null
	var atlas: Dictionary = extensions.STREW_impostor
	var cards: ArrayMesh = mesh(index)
	var box: AABB = cards.get_aabb()
	var cutoffs: PackedFloat32Array = atlas.cutoffs
	var numbers: PackedFloat32Array = [atlas.radius, atlas.frames, atlas.frameSize]
	var own: Dictionary = uniforms.merged({
		&"impostor_colors": _texture(atlas.colorTexture),
		&"impostor_normals": _texture(atlas.normalTexture),
		&"impostor_centre": box.get_center(),
		&"impostor_half_size": 0.5 * box.size,
		&"impostor_numbers": Vector3(numbers[0] * 0.5 * box.size.length(), numbers[1], numbers[2]),
		&"impostor_cutoffs0": Vector4(cutoffs[0], cutoffs[1], cutoffs[2], cutoffs[3]),
		&"impostor_cutoffs4": Vector4(cutoffs[4], cutoffs[5], cutoffs[6], cutoffs[7]),
	})
	var given := cards.surface_get_material(0) as StandardMaterial3D
	var plain := StandardMaterial3D.new()
	plain.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
	plain.cull_mode = BaseMaterial3D.CULL_DISABLED
	plain.metallic = given.metallic
	plain.roughness = given.roughness
	var features: Array[String] = ["LINEAR_COLOR", "IMPOSTOR"]
	if sways:
		features.append("WIND")
	var corners := QuadMesh.new()
	corners.size = Vector2(2.0, 2.0)
	var quad := ArrayMesh.new()
	quad.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, corners.get_mesh_arrays())
	quad.surface_set_material(0, _plants._moving(plain, features, own))
	return quad


func _texture(named: Variant) -> Texture2D:
	var index: int = named.index
	return state.get_images()[state.get_textures()[index].src_image]
