@tool
extends EditorPlugin

var _extension := LuxelGLTFExtension.new()


func _enter_tree() -> void:
	GLTFDocument.register_gltf_document_extension(_extension)


func _exit_tree() -> void:
	GLTFDocument.unregister_gltf_document_extension(_extension)


# Exports that were in the project before the add-on have been imported without their light.
func _enable_plugin() -> void:
	var files := EditorInterface.get_resource_filesystem()
	files.reimport_files(_exports_in(files.get_filesystem()))


static func _exports_in(folder: EditorFileSystemDirectory) -> PackedStringArray:
	var paths := PackedStringArray()
	for i in folder.get_subdir_count():
		paths += _exports_in(folder.get_subdir(i))
	for i in folder.get_file_count():
		if folder.get_file(i).get_extension().to_lower() == "glb" and _is_export(folder.get_file_path(i)):
			paths.append(folder.get_file_path(i))
	return paths


static func _is_export(path: String) -> bool:
	const JSON_SIZE_OFFSET := 12
	var file := FileAccess.open(path, FileAccess.READ)
	if not file:
		return false
	file.seek(JSON_SIZE_OFFSET)
	var size := mini(file.get_32(), file.get_length())
	file.get_32()
	return LuxelGLTFExtension.NAME in file.get_buffer(size).get_string_from_utf8()
