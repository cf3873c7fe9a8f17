@tool
extends RefCounted
## Makes the [ShaderMaterial] that draws a [BaseMaterial3D] in baked light.

const _STANDARD := preload("shaders/standard.gdshaderinc")
const _CULL_MODES: Array[String] = ["cull_back", "cull_front", "cull_disabled"]
const _CHANNELS: Array[Vector4] = [
	Vector4(1, 0, 0, 0), Vector4(0, 1, 0, 0), Vector4(0, 0, 1, 0), Vector4(0, 0, 0, 1), Vector4(1, 1, 1, 0) / 3.0,
]

## As Godot draws a surface that has none.
static var default_material := _grey_material()
static var _shaders: Dictionary[String, Shader]


## Whether the shader has all that places a material and its textures.
static func can_light(source: Material) -> bool:
	return (
			source is BaseMaterial3D
			and source.shading_mode != BaseMaterial3D.SHADING_MODE_UNSHADED
			and source.billboard_mode == BaseMaterial3D.BILLBOARD_DISABLED
			and not source.uv1_triplanar
	)


## Brings `material` up to date with its source, or makes it if it is null.
static func copy(source: BaseMaterial3D, material: ShaderMaterial, lightmapped: bool, receives_shadows: bool) -> ShaderMaterial:
	if not material:
		material = ShaderMaterial.new()
	var own: Dictionary = source.get_meta(&"luxel", {})
	var textures := _textures_of(source)
	material.shader = _shader_for(source, textures.keys(), lightmapped, receives_shadows)
	material.render_priority = source.render_priority
	material.next_pass = source.next_pass
	var packed := source is ORMMaterial3D
	var multiplies := source.emission_operator == BaseMaterial3D.EMISSION_OP_MULTIPLY
	var albedo := source.albedo_color.srgb_to_linear()
	var emission := source.emission.srgb_to_linear()
	var parameters := {
		albedo_factor = Vector4(albedo.r, albedo.g, albedo.b, albedo.a),
		metallic_factor = 1.0 if packed else source.metallic,
		metallic_channel = _CHANNELS[2 if packed else source.metallic_texture_channel],
		roughness_factor = 1.0 if packed else source.roughness,
		roughness_channel = _CHANNELS[1 if packed else source.roughness_texture_channel],
		specular_factor = source.metallic_specular,
		transmission_factor = own.get("transmission", 0.0),
		normal_scale = source.normal_scale,
		occlusion_channel = _CHANNELS[0 if packed else source.ao_texture_channel],
		emission_factor = Vector3(emission.r, emission.g, emission.b),
		emission_energy = source.emission_energy_multiplier if source.emission_enabled else 0.0,
		emission_multiplies = multiplies,
		alpha_cutoff = source.alpha_scissor_threshold,
		uv_transform = Vector4(source.uv1_scale.x, source.uv1_scale.y, source.uv1_offset.x, source.uv1_offset.y),
	}
	for name: String in parameters:
		material.set_shader_parameter(name, parameters[name])
	for name: String in textures:
		material.set_shader_parameter(name + "_texture", textures[name])
	return material


static func _grey_material() -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.6, 0.6, 0.6).linear_to_srgb()
	material.roughness = 0.8
	material.metallic = 0.2
	return material


static func _textures_of(source: BaseMaterial3D) -> Dictionary[String, Texture2D]:
	var packed := source is ORMMaterial3D
	var textures: Dictionary[String, Texture2D] = {
		"albedo": source.albedo_texture,
		"metallic": source.orm_texture if packed else source.metallic_texture,
		"roughness": source.orm_texture if packed else source.roughness_texture,
		"normal": source.normal_texture if source.normal_enabled else null,
		"emission": source.emission_texture if source.emission_enabled else null,
		"occlusion": (source.orm_texture if packed else source.ao_texture) if source.ao_enabled and not source.ao_on_uv2 else null,
	}
	for name: String in textures.keys():
		if not textures[name]:
			textures.erase(name)
	return textures


static func _shader_for(source: BaseMaterial3D, textures: Array, lightmapped: bool, receives_shadows: bool) -> Shader:
	var own: Dictionary = source.get_meta(&"luxel", {})
	var modes: Array[String] = [_CULL_MODES[source.cull_mode]]
	var defines := textures.map(func(name: String) -> String: return name.to_upper() + "_TEXTURE")
	var nearest := source.texture_filter % 2 == BaseMaterial3D.TEXTURE_FILTER_NEAREST
	defines.append("SAMPLING filter_%s_mipmap_anisotropic, repeat_%s" % [
		"nearest" if nearest else "linear", "enable" if source.texture_repeat else "disable",
	])
	if source.cull_mode != BaseMaterial3D.CULL_BACK:
		defines.append("SHOWS_BACK")
	if lightmapped:
		defines.append("LUXEL_LIGHTMAP")
	if source.vertex_color_use_as_albedo:
		defines.append("SRGB_VERTEX_COLOR" if source.vertex_color_is_srgb else "VERTEX_COLOR")
	if not receives_shadows or source.disable_receive_shadows:
		modes.append("shadows_disabled")
	if source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR:
		defines.append("MASK")
	elif own.get("transmission", 0.0) > 0.0:
		defines.append("LUXEL_GLASS")
		modes.append("blend_premul_alpha")
	elif source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		defines.append("BLEND")
		if source.transparency != BaseMaterial3D.TRANSPARENCY_ALPHA:
			modes.append("depth_prepass_alpha")

	var code := "shader_type spatial;\nrender_mode %s;\n" % ", ".join(modes)
	for define: String in defines:
		code += "#define %s\n" % define
	code += '#include "%s"\n' % _STANDARD.resource_path
	if not _shaders.has(code):
		_shaders[code] = Shader.new()
		_shaders[code].code = code
	return _shaders[code]
