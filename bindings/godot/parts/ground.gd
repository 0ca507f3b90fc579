@tool
extends StaticBody3D
## A recipe's terrain and surfaces, drawn and solid, on the triangles that its instances stand on.

const Models := preload("models.gd")


func _init(glb: PackedByteArray, plants: StrewPlants, material: Material) -> void:
	var models := Models.new(glb, plants)
	var nodes: Array[GLTFNode] = models.state.get_nodes()
	for node: GLTFNode in nodes:
		if node.mesh < 0:
			continue
		var place: Transform3D = node.xform
		var parent: int = node.parent
		while parent >= 0:
			place = nodes[parent].xform * place
			parent = nodes[parent].parent
		var piece := MeshInstance3D.new()
		piece.mesh = models.animate(models.mesh(node.mesh), {})
		piece.transform = place
		piece.material_override = material
		add_child(piece)
		if not Engine.is_editor_hint():
			# A shape takes no uneven scale, so only the offset stays out of its triangles.
			var triangles := ConcavePolygonShape3D.new()
			triangles.backface_collision = true
			triangles.set_faces(Transform3D(place.basis) * _faces(piece.mesh))
			var shape := CollisionShape3D.new()
			shape.shape = triangles
			shape.position = place.origin
			add_child(shape)


# Mesh.get_faces would first build a tree of them, which takes seconds.
static func _faces(mesh: Mesh) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for surface: int in mesh.get_surface_count():
		var arrays: Array = mesh.surface_get_arrays(surface)
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
		for index: int in indices:
			faces.append(vertices[index])
	return faces
