#include "io/engine/godot_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/engine/parts.hpp"
#include "io/layout/formats.hpp"

namespace strew::godot {
namespace {

constexpr std::string_view kSceneHeader = "[gd_scene format=3]\n";

std::string external_section(std::string_view type, std::string_view path, std::string_view id) {
  return fmt::format("\n[ext_resource type=\"{}\" path={} id=\"{}\"]\n", type,
                     engine::quoted(path, "\\u00"), id);
}

std::string instance_section(std::string_view name, std::string_view id) {
  return fmt::format("\n[node name=\"{}\" parent=\".\" instance=ExtResource(\"{}\")]\n", name, id);
}

}  // namespace

std::string inheriting_text(const std::string& binary,
                            const std::map<std::string, std::string>& needed) {
  std::string out(kSceneHeader);
  out += external_section("PackedScene", binary, "1");
  int id = 1;
  for (const auto& [path, type] : needed) {
    out += external_section(type, path, std::to_string(++id));
  }
  out += "\n[node name=\"Strew\" instance=ExtResource(\"1\")]\n";
  return out;
}

// A cell's name is its id too, so that one that comes or goes changes no other line.
std::string cells_text(const World& world) {
  std::string scenes(kSceneHeader);
  std::string nodes = fmt::format(
      "\n[node name=\"Cells\" type=\"Node3D\"]\neditor_description = \"{}\"\n", kGenerated);
  for (const WorldCell& cell : world.cells) {
    const std::string name = fmt::format("cell_{}_{}", cell.x, cell.z);
    std::string id = name;
    std::replace(id.begin(), id.end(), '-', 'n');
    scenes += external_section("PackedScene", cell.files.front().name, id);
    nodes += instance_section(name, id);
  }
  return scenes + nodes;
}

std::string root_text(const std::string& cells) {
  return fmt::format("{}{}\n[node name=\"World\" type=\"Node3D\"]\n{}", kSceneHeader,
                     external_section("PackedScene", cells, "1"), instance_section("Cells", "1"));
}

std::optional<std::string> with_uid_of(const std::filesystem::path& earlier,
                                       std::string_view scene) {
  constexpr std::string_view kStart = " uid=\"uid://";
  if (extension_of(earlier) != ".tscn" || !is_file(earlier)) {
    return std::nullopt;
  }
  const FileBytes file = read_file(earlier);
  const std::string_view header = text_of(file.bytes).substr(0, text_of(file.bytes).find(']'));
  const std::size_t start = header.find(kStart);
  const std::size_t end = start == header.npos ? start : header.find('"', start + kStart.size());
  if (end == header.npos) {
    return std::nullopt;
  }
  return fmt::format("[gd_scene format=3{}{}", header.substr(start, end + 1 - start),
                     scene.substr(scene.find(']')));
}

std::filesystem::path import_settings_of(const std::filesystem::path& file) {
  std::filesystem::path settings = file;
  settings += ".import";
  return settings;
}

void ask_for_mipmaps(const std::filesystem::path& file) {
  constexpr std::string_view kSettings =
      "[remap]\n\nimporter=\"texture\"\ntype=\"CompressedTexture2D\"\n\n"
      "[params]\n\nmipmaps/generate=true\n";
  const std::string extension = extension_of(file);
  if ((extension == ".png" || extension == ".jpg" || extension == ".webp") &&
      !is_taken(import_settings_of(file))) {
    write_file(import_settings_of(file), bytes_of(kSettings));
  }
}

void ask_to_skip(const std::filesystem::path& file) {
  if (!is_taken(import_settings_of(file))) {
    write_file(import_settings_of(file), bytes_of("[remap]\n\nimporter=\"skip\"\n"));
  }
}

// A scene that uses a missing resource does not load at all, so these are looked up as it does.
// Added nodes belong to their cluster: bakes then find them, and no scene saves them.
std::string_view own_assets_script() {
  return R"(@tool
extends Node3D


func _notification(what: int) -> void:
	if what != NOTIFICATION_SCENE_INSTANTIATED:
		return
	for layer: Node in get_children():
		for cluster: Node in layer.get_children():
			if cluster.has_meta("own") and (cluster is MultiMeshInstance3D or cluster.get_child_count() == 0):
				_fill(cluster, cluster.get_meta("own"), cluster.get_meta("stand_in"))


func _fill(cluster: Node, path: String, stand_in: Mesh) -> void:
	var own: Resource = load(path) if ResourceLoader.exists(path) else null
	var drawn := cluster as MultiMeshInstance3D
	if drawn != null and own is Mesh:
		drawn.multimesh.mesh = own
	elif drawn == null and own is PackedScene:
		_add_scenes(cluster, own)
	else:
		var lacked: Array = stand_in.get_meta("_lacked", [])
		if path not in lacked:
			stand_in.set_meta("_lacked", lacked + [path])
			push_warning('Strew: "%s" is no mesh or scene of this project, so its stand-in shows' % path)
		if drawn == null:
			_add_stand_ins(cluster, stand_in)


func _add_scenes(cluster: Node, scene: PackedScene) -> void:
	var ids: PackedInt64Array = cluster.get_meta("ids")
	var m: PackedFloat32Array = cluster.get_meta("poses")
	for i: int in ids.size():
		var node: Node = scene.instantiate()
		var k: int = 12 * i
		node.set("transform", Transform3D(
				Vector3(m[k], m[k + 4], m[k + 8]), Vector3(m[k + 1], m[k + 5], m[k + 9]),
				Vector3(m[k + 2], m[k + 6], m[k + 10]), Vector3(m[k + 3], m[k + 7], m[k + 11])))
		_add(cluster, node, str(ids[i]))


func _add_stand_ins(cluster: Node, mesh: Mesh) -> void:
	var poses: PackedFloat32Array = cluster.get_meta("poses")
	var ids: PackedInt64Array = cluster.get_meta("ids")
	var node := MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.instance_count = ids.size()
	node.multimesh.mesh = mesh
	node.multimesh.buffer = poses
	_add(cluster, node, "StandIn")


func _add(cluster: Node, node: Node, called: String) -> void:
	node.name = called
	cluster.add_child(node)
	node.owner = cluster
)";
}

}  // namespace strew::godot
