@tool
extends RefCounted
## Tells shaders/passes.gdshaderinc of a scene's lights, in the scene's own space.

const _MAX_LAMPS := 8


static func uniforms(lights: Array, scene_from_world: Transform3D, eye: Vector3) -> Dictionary:
	var values := {
		luxel_sun_light = Vector3.ZERO,
		luxel_lamp_positions = PackedVector3Array(),
		luxel_lamp_lights = PackedVector3Array(),
		luxel_lamp_cones = PackedVector4Array(),
	}
	for light: Light3D in lights:
		if light is DirectionalLight3D and light.get_meta(&"luxel").get("shadowmaskChannel", -1) == 0:
			values.luxel_sun_light = _light_of(light)
			values.luxel_toward_sun = (scene_from_world.basis * light.global_basis.z).normalized()

	var lamps := lights.filter(func(light: Light3D) -> bool: return light is not DirectionalLight3D)
	if lamps.size() > _MAX_LAMPS:
		lamps.sort_custom(func(a: Light3D, b: Light3D) -> bool:
			return a.global_position.distance_squared_to(eye) < b.global_position.distance_squared_to(eye))
		lamps.resize(_MAX_LAMPS)
	values.luxel_lamp_count = lamps.size()
	for lamp: Light3D in lamps:
		var axis := -(scene_from_world.basis * lamp.global_basis.z).normalized()
		var cosine := cos(deg_to_rad(lamp.spot_angle)) if lamp is SpotLight3D else -2.0
		values.luxel_lamp_positions.append(scene_from_world * lamp.global_position)
		values.luxel_lamp_lights.append(_light_of(lamp))
		values.luxel_lamp_cones.append(Vector4(axis.x, axis.y, axis.z, -cosine))
	return values


static func _light_of(light: Light3D) -> Vector3:
	var color := light.light_color.srgb_to_linear() * light.light_energy
	return Vector3(color.r, color.g, color.b)
