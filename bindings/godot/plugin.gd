@tool
extends EditorPlugin

const Exporter := preload("parts/exporter.gd")

var _exporter := Exporter.new()


func _enter_tree() -> void:
	if not ProjectSettings.has_setting(Exporter.SETTING):
		ProjectSettings.set_setting(Exporter.SETTING, PackedStringArray())
	ProjectSettings.set_initial_value(Exporter.SETTING, PackedStringArray())
	ProjectSettings.set_as_basic(Exporter.SETTING, true)
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	remove_export_plugin(_exporter)
