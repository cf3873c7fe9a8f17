@tool
class_name LuxelScene
extends Node3D
## The root of an imported export. It lights its meshes from their lightmaps, and all else below it from the probes.
##
## Meshes keep their materials. The rendering server draws stand-ins, which are never saved.

const _Materials := preload("materials.gd")
const _Passes := preload("passes.gd")
const _SKY := preload("shaders/sky.gdshader")

# A light tells the shader what it is by a small excess in its specular amount. See shaders/lighting.gdshaderinc.
const _TAG_STEP := 1.0 / 1024.0
const _TAG_BAKED := 1
const _TAG_MIXED := 2
const _TAG_MIXED_WITHOUT_SHADOW_MAP := 18

@export_storage var lighting: LuxelLighting

## Takes the bake's nits and lux to Godot's units, in which 1 is white. It sets the energy of the scene's lights.
@export_range(0.000001, 1000.0, 0.000001, "exp", "or_greater") var exposure := 1.0:
	set(value):
		exposure = value
		_queue_update()

## Draws the sky that was baked, wherever no [WorldEnvironment] or camera has an environment.
@export var use_sky := true:
	set(value):
		use_sky = value
		_queue_update()

## Nodes elsewhere in the tree that the probes light too, with their descendants.
@export var moving_objects: Array[Node3D]

var _weights: Dictionary[String, Color] # Of the groups that are not as they were baked.
var _stand_ins: Dictionary[Array, ShaderMaterial] # By source, page, emission group, and whether shadows fall on it.
var _lights: Array[Light3D]
var _environment: Environment
var _update_queued := false
var _followed := {} # The uniforms that follow nodes, as last set.


## Loads an export that the editor has not imported, such as one that a game has downloaded. Null if that fails.
static func load_file(path: String) -> LuxelScene:
	var extension := LuxelGLTFExtension.new()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	GLTFDocument.register_gltf_document_extension(extension, true)
	var root := document.generate_scene(state) if document.append_from_file(path, state) == OK else null
	GLTFDocument.unregister_gltf_document_extension(extension)
	if root and root is not LuxelScene:
		push_error("%s: has no light; write it with luxel export --form engine" % path)
		root.free()
		return null
	return root


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)
	_queue_update()


func _ready() -> void:
	for light: Light3D in find_children("*", "Light3D", true, false):
		if light.has_meta(&"luxel") and _owns(light):
			_lights.append(light)
	for mesh: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		if mesh.has_meta(&"luxel"):
			_set_visibility(mesh, mesh.get_meta(&"luxel"))
	for node: Node3D in [self] + moving_objects:
		if node:
			light_with_probes(node)
	_update()


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)
	if _environment and get_world_3d().fallback_environment == _environment:
		get_world_3d().fallback_environment = null


func _process(_delta: float) -> void:
	_follow()


# Each light group is a property, so that the inspector shows it and an AnimationPlayer can fade it.
func _get_property_list() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for group: String in lighting.group_names() if lighting else []:
		properties.append({name = "light_groups/" + group, type = TYPE_COLOR, hint = PROPERTY_HINT_COLOR_NO_ALPHA})
	return properties


func _get(property: StringName) -> Variant:
	return _weights.get(property.trim_prefix("light_groups/"), Color.WHITE) if property.begins_with("light_groups/") else null


func _set(property: StringName, value: Variant) -> bool:
	if property.begins_with("light_groups/"):
		set_group_weight(property.trim_prefix("light_groups/"), value)
	return property.begins_with("light_groups/")


## Multiplies a light group's light, lamps and emission by a linear colour. White is as it was baked.
func set_group_weight(group: String, weight: Color) -> void:
	if group not in lighting.group_names():
		push_error("%s has no light group %s; it has %s" % [name, group, lighting.group_names()])
	elif Color(weight, 1.0) == Color.WHITE:
		_weights.erase(group)
	else:
		_weights[group] = weight
	_queue_update()


## Lights the meshes of a node and its descendants, wherever they go. Call it again after changing their materials.
func light_with_probes(node: Node) -> void:
	var made := {}
	for mesh: Node in [node] + node.find_children("*", "MeshInstance3D", true, false):
		if mesh is MeshInstance3D and (_owns(mesh) or not is_ancestor_of(mesh)):
			_light_mesh(mesh, made)


# The importer would reset these.
static func _set_visibility(mesh: MeshInstance3D, own: Dictionary) -> void:
	if own.ignored:
		mesh.layers = 0 # Unlike `visible`, this leaves its children alone.
	if own.ignored or not own.get("castShadows", true):
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	elif mesh.cast_shadow == GeometryInstance3D.SHADOW_CASTING_SETTING_ON: # In a bake, both sides of a wall stop light.
		mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED


# Another export may stand within this one.
func _owns(node: Node) -> bool:
	while node and node is not LuxelScene:
		node = node.get_parent()
	return node == self


func _on_node_added(node: Node) -> void:
	if is_node_ready() and node is MeshInstance3D and _owns(node):
		_light_mesh(node, {})


# `made` has the stand-ins that are already up to date.
func _light_mesh(instance: MeshInstance3D, made: Dictionary) -> void:
	var node: Dictionary = instance.get_meta(&"luxel", {})
	for surface in instance.mesh.get_surface_count() if instance.mesh else 0:
		var source := instance.get_active_material(surface)
		# The page is the mesh's, whatever material has been put over its own.
		var original := instance.mesh.surface_get_material(surface)
		var page: int = original.get_meta(&"luxel", {}).get("page", -1) if original else -1
		if not source:
			source = _Materials.default_material
		if not _Materials.can_light(source) or (page < 0 and not lighting.manifest.has("probes")):
			continue
		var group: int = source.get_meta(&"luxel", {}).get("emissionGroup", node.get("emissionGroup", -1))
		var key := [source, page, group, node.get("receiveShadows", true)]
		if not made.has(key):
			made[key] = true
			_stand_ins[key] = _Materials.copy(source, _stand_ins.get(key), page >= 0, key[3])
			_bind(key)
		var material := _stand_ins[key].get_rid()
		if instance.material_override:
			RenderingServer.instance_geometry_set_material_override(instance.get_instance(), RID())
		RenderingServer.instance_set_surface_override_material(instance.get_instance(), surface, material)


func _queue_update() -> void:
	if is_node_ready() and not _update_queued:
		_update_queued = true
		_update.call_deferred()


func _update() -> void:
	_update_queued = false
	if not is_inside_tree():
		return
	_lights = _lights.filter(is_instance_valid)
	for light in _lights:
		_update_light(light)
	for key in _stand_ins:
		_bind(key)
	_update_sky()
	_follow()


# The exposure, times a group's weight.
func _gain(group: int) -> Vector3:
	var weight: Color = _weights.get(lighting.manifest.lightGroups[group].name, Color.WHITE) if group >= 0 else Color.WHITE
	return Vector3(weight.r, weight.g, weight.b) * exposure


# Those of an item's images that add up to its light: itself, or once any weight has been set, its groups.
func _terms(item: Dictionary) -> Array:
	return item.groups if _weights and item.has("groups") else [item]


func _gains(item: Dictionary) -> PackedVector3Array:
	var gains := PackedVector3Array()
	for term: Variant in _terms(item):
		gains.append(_gain(-1 if is_same(term, item) else gains.size()) * term.scale if term else Vector3.ZERO)
	return gains


func _bind(key: Array) -> void:
	var probes: Dictionary = lighting.manifest.get("probes", {})
	var uniforms := _followed.duplicate()
	uniforms.luxel_emission_gain = _gain(key[2]) if key[0].has_meta(&"luxel") else Vector3.ONE
	uniforms.luxel_bake_from_scene = lighting.scene_from_bake().transposed()
	uniforms.luxel_table = lighting.texture(probes)
	if probes.has("reflections"):
		uniforms.luxel_reflections = lighting.layers(_terms(probes.reflections))
		uniforms.luxel_reflection_gains = _gains(probes.reflections)
		uniforms.luxel_reflection_count = _terms(probes.reflections).size()
	if key[1] >= 0:
		var page: Dictionary = lighting.manifest.pages[key[1]]
		uniforms.luxel_pages = lighting.layers(_terms(page))
		uniforms.luxel_gains = _gains(page)
		uniforms.luxel_count = _terms(page).size()
		uniforms.luxel_shadowmasks = lighting.layers(page.get("shadowmasks", []))
		uniforms.luxel_channel_count = 4 * page.get("shadowmasks", []).size()
		uniforms.luxel_has_directions = page.has("direction") and key[0].normal_enabled
		if uniforms.luxel_has_directions:
			uniforms.luxel_directions = lighting.layers(_terms(page).map(
					func(term: Variant) -> Variant: return term.direction if term else null))
	else:
		var groups := range(lighting.group_names().size()) if _weights else [-1]
		uniforms.luxel_gains = PackedVector3Array(groups.map(_gain))
		uniforms.luxel_count = groups.size()
		uniforms.luxel_first_group = groups[0]
	for uniform: StringName in uniforms:
		_stand_ins[key].set_shader_parameter(uniform, uniforms[uniform])


func _update_light(light: Light3D) -> void:
	var own: Dictionary = light.get_meta(&"luxel")
	var gain := _gain(own.get("lightGroup", -1))
	var peak := gain[gain.max_axis_index()]
	light.light_energy = own.intensity * peak / PI
	if peak > 0.0:
		light.light_color = (own.color * Color(gain.x / peak, gain.y / peak, gain.z / peak)).linear_to_srgb()
	if light is not DirectionalLight3D:
		# Godot needs a range. A light that has none ends where it adds a thousandth of white.
		light.set_param(Light3D.PARAM_RANGE, own.range if own.range > 0.0 else sqrt(1000.0 * light.light_energy))
	if own.baked:
		_tag(light, _TAG_BAKED)


static func _tag(light: Light3D, tag: int) -> void:
	var amount := (1.0 + tag * _TAG_STEP) * (1.0 if light is DirectionalLight3D else 0.5)
	if light.light_specular != amount:
		light.light_specular = amount


func _update_sky() -> void:
	var settings: Dictionary = lighting.manifest.environment
	if not _environment:
		_environment = Environment.new()
		_environment.background_mode = Environment.BG_SKY
		_environment.sky = Sky.new()
		_environment.sky.sky_material = ShaderMaterial.new()
		_environment.sky.sky_material.shader = _SKY
	var nits := Vector3(settings.skyNits[0], settings.skyNits[1], settings.skyNits[2])
	var image := lighting.texture(settings.get("skyImage"))
	var material: ShaderMaterial = _environment.sky.sky_material
	material.set_shader_parameter(&"image", image)
	material.set_shader_parameter(&"is_srgb", image and image.get_format() == Image.FORMAT_RGBA8)
	material.set_shader_parameter(&"gain", nits * settings.skyIntensity * _gain(lighting.group_names().find("sky")))
	material.set_shader_parameter(&"turn", settings.skyRotationDegrees / 360.0)
	if use_sky and not get_world_3d().fallback_environment:
		get_world_3d().fallback_environment = _environment
	elif not use_sky and get_world_3d().fallback_environment == _environment:
		get_world_3d().fallback_environment = null


# Keeps up with what a game may change at any time: this node's place, and its lights.
func _follow() -> void:
	var lights := _lights.filter(func(light: Variant) -> bool: return is_instance_valid(light) and light.is_visible_in_tree())
	for light: Light3D in lights:
		var channel: int = light.get_meta(&"luxel").get("shadowmaskChannel", -1)
		if channel >= 0:
			_tag(light, channel + (_TAG_MIXED if light.shadow_enabled else _TAG_MIXED_WITHOUT_SHADOW_MAP))
	var now := {luxel_scene_from_world = global_transform.affine_inverse()}
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		var camera := get_viewport().get_camera_3d()
		now.merge(_Passes.uniforms(lights, now.luxel_scene_from_world, camera.global_position if camera else global_position))
	if now == _followed:
		return
	_followed = now
	_environment.sky_rotation = global_basis.get_euler()
	for material: ShaderMaterial in _stand_ins.values():
		for uniform: StringName in now:
			material.set_shader_parameter(uniform, now[uniform])
