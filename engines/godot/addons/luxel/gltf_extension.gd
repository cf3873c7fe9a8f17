@tool
class_name LuxelGLTFExtension
extends GLTFDocumentExtension
## Makes a [LuxelScene] of what [code]luxel export --form engine[/code] writes.
##
## What a node or a material needs at run time goes into its metadata, under "luxel".

const NAME := "LUXEL_engine"


func _get_supported_extensions() -> PackedStringArray:
	return [NAME]


func _import_preflight(state: GLTFState, extensions: PackedStringArray) -> Error:
	if "LUXEL_lightmap" in extensions:
		push_warning("%s: Godot does not read a baked file's light; use luxel export --form engine" % state.filename)
	var extras: Variant = state.json.asset.get("extras")
	if extras is Dictionary and str(extras.get("luxel_light")) == NAME and not _extension_of(state.json):
		push_error("%s: its baked light was lost, when %s dropped %s; run such a tool before the bake" % [
			state.filename, state.json.asset.get("generator", "another tool"), NAME,
		])
	if not _extension_of(state.json):
		return ERR_SKIP
	var version: int = _extension_of(state.json).get("version", 0)
	if version != 1:
		push_error("%s: has %s version %d, and this add-on reads 1" % [state.filename, NAME, version])
		return ERR_SKIP
	return OK


func _import_post_parse(state: GLTFState) -> Error:
	var materials := state.get_materials()
	for i in materials.size():
		_complete_material(materials[i], state.json.materials[i])
		_complete_wrapping(materials[i], state.json.materials[i], state.json)
	var meshes := state.get_meshes()
	for i in meshes.size():
		_rebuild_mesh(meshes[i].mesh, state.json.meshes[i].primitives)
	return OK


func _import_node(state: GLTFState, gltf_node: GLTFNode, json: Dictionary, node: Node) -> Error:
	var own := _extension_of(json).duplicate()
	if node is Light3D:
		var manifest := _extension_of(state.json)
		var light: Dictionary = state.json.extensions.KHR_lights_punctual.lights[gltf_node.light]
		own.intensity = light.get("intensity", 1.0) * manifest.lightScale
		own.range = light.get("range", 0.0)
		own.baked = manifest.bakedLights.any(func(baked: Dictionary) -> bool:
			return is_same(state.json.nodes[baked.node], json))
		_complete_light(node, own)
	elif node is ImporterMeshInstance3D:
		own.ignored = _is_ignored(json)
		node.set_meta(&"luxel", own)
	return OK


func _import_post(state: GLTFState, root: Node) -> Error:
	var lighting := LuxelLighting.new()
	lighting.manifest = _extension_of(state.json)
	_keep_images(state, lighting.manifest, lighting)
	root.set_script(LuxelScene)
	root.lighting = lighting
	root.process_priority = 1 << 20 # After whatever moves it or its lights.
	root.exposure = lighting.manifest.exposure
	if lighting.manifest.environment.sunLux > 0.0:
		var sun := _sun_of(lighting)
		root.add_child(sun, true)
		sun.owner = root
	return OK


static func _extension_of(json: Dictionary, name := NAME) -> Dictionary:
	return json.get("extensions", {}).get(name, {})


static func _is_ignored(json: Dictionary) -> bool:
	return json.get("extras") is Dictionary and str(json.extras.get("luxel_role")).to_lower() == "ignore"


static func _color_from(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()


static func _keep_images(state: GLTFState, json: Variant, lighting: LuxelLighting) -> void:
	if json is Dictionary and json.has("bufferView"):
		var index := int(json.bufferView)
		lighting.images[index] = state.buffer_views[index].load_buffer_view_data(state)
	if json is Dictionary or json is Array:
		for member: Variant in json.values() if json is Dictionary else json:
			_keep_images(state, member, lighting)


# Adds what Godot's importer leaves out of a material.
static func _complete_material(material: BaseMaterial3D, json: Dictionary) -> void:
	var own := _extension_of(json).duplicate()
	var ior: float = _extension_of(json, "KHR_materials_ior").get("ior", 1.5)
	var specular: float = _extension_of(json, "KHR_materials_specular").get("specularFactor", 1.0)
	material.metallic_specular = minf(sqrt(specular / 0.16) * absf(ior - 1.0) / (ior + 1.0), 1.0)
	own.transmission = _extension_of(json, "KHR_materials_transmission").get("transmissionFactor", 0.0)
	if json.has("emissiveTexture"):
		material.emission = _color_from(json.get("emissiveFactor", [0, 0, 0]))
		material.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY
	if _is_ignored(json):
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
		material.albedo_color.a = 0.0
	material.set_meta(&"luxel", own)


# A material's textures all wrap alike, and Godot's importer looks only at the base colour's.
static func _complete_wrapping(material: BaseMaterial3D, json: Dictionary, root: Dictionary) -> void:
	const CLAMP_TO_EDGE := 33071
	var pbr: Dictionary = json.get("pbrMetallicRoughness", {})
	var others := [json.get("normalTexture"), json.get("emissiveTexture"), pbr.get("metallicRoughnessTexture")]
	for info: Variant in [] if pbr.has("baseColorTexture") else others:
		if info and root.textures[info.index].has("sampler"):
			var sampler: Dictionary = root.samplers[root.textures[info.index].sampler]
			material.texture_repeat = sampler.get("wrapS") != CLAMP_TO_EDGE or sampler.get("wrapT") != CLAMP_TO_EDGE


# Godot would round the lightmap's UVs to 16 bits, and they would then reach into other charts.
static func _rebuild_mesh(mesh: ImporterMesh, primitives: Array) -> void:
	var given: ImporterMesh = mesh.duplicate()
	mesh.clear()
	for shape in given.get_blend_shape_count():
		mesh.add_blend_shape(given.get_blend_shape_name(shape))
	for i in given.get_surface_count():
		var shapes: Array[Array] = []
		for shape in given.get_blend_shape_count():
			shapes.append(given.get_surface_blend_shape_arrays(i, shape))
		var material := given.get_surface_material(i) if primitives[i].has("material") else _neutral_material()
		mesh.add_surface(given.get_surface_primitive_type(i), given.get_surface_arrays(i), shapes, {}, material,
				given.get_surface_name(i), given.get_surface_format(i) & ~Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)


# What has no material is baked as matt grey.
static func _neutral_material() -> Material:
	var material := StandardMaterial3D.new()
	material.albedo_color = _color_from([0.8, 0.8, 0.8])
	material.metallic_specular = 0.0
	material.vertex_color_use_as_albedo = true
	return material


static func _complete_light(light: Light3D, own: Dictionary) -> void:
	own.color = light.light_color.srgb_to_linear()
	light.set_meta(&"luxel", own)
	light.shadow_enabled = own.get("lightShadows", true)
	if light is not DirectionalLight3D:
		light.set_param(Light3D.PARAM_ATTENUATION, 2.0)


static func _sun_of(lighting: LuxelLighting) -> DirectionalLight3D:
	var environment: Dictionary = lighting.manifest.environment
	var toward := Vector3(environment.towardSun[0], environment.towardSun[1], environment.towardSun[2])
	var sun := DirectionalLight3D.new()
	sun.name = "Sun"
	sun.quaternion = Quaternion(Vector3.BACK, toward.normalized())
	sun.light_color = _color_from(environment.sunColor)
	_complete_light(sun, {
		intensity = environment.sunLux,
		baked = environment.sunMode == "baked",
		shadowmaskChannel = lighting.manifest.get("sunShadowmaskChannel", -1),
		lightGroup = lighting.group_names().find("sun"),
	})
	return sun
