// In the Compatibility renderer, a light with a shadow map has a pass of its own, which is encoded and then added to the
// screen. That is far too bright. So light() finds what the screen should hold before and after it, and gives the light
// whose encoding is the step between them.
//
// The steps add up in any order, but a pass cannot see what the others drew. So either the lamps guess the sun's light,
// or the sun theirs. A page's shadowmask makes the first guess good. The probes' is too coarse for that.

vec3 luxel_step(vec3 before, vec3 added) {
	return luxel_from_screen(luxel_to_screen(before + added) - luxel_to_screen(before));
}

#ifdef LUXEL_LIGHTMAP

uniform vec3 luxel_toward_sun; // Of the mixed light in the shadowmask's first channel, if it is directional.
uniform vec3 luxel_sun_light;

// The irradiance / pi of the passes that count as earlier.
vec3 luxel_earlier_light(LuxelPoint point, bool is_directional) {
	if (is_directional) return vec3(0.0);
	return luxel_sun_light * (max(dot(point.normal, luxel_toward_sun), 0.0) * luxel_shadowmask(point, 0));
}

#else

uniform int luxel_lamp_count; // Those nearest to the camera.
uniform vec3 luxel_lamp_positions[8];
uniform vec3 luxel_lamp_lights[8];
uniform vec4 luxel_lamp_cones[8]; // A plane, in front of which lie the directions that it lights.

// The first reflection probe whose box holds a point. Each room has its own.
int luxel_room(vec3 position) {
	int first = int(luxel_texel(luxel_table, 3).w), count = first == 0 ? 0 : int(luxel_texel(luxel_table, first).x);
	vec3 point;
	for (int i = 0; i < 3; i++) point[i] = dot(luxel_texel(luxel_table, first + 1 + i), vec4(position, 1.0));
	for (int i = 0; i < count; i++) {
		int box = first + 4 + 6 * i;
		vec4 back = luxel_texel(luxel_table, box + 1) * vec4(-1.0, -1.0, -1.0, 1.0);
		vec3 at = luxel_rotated(back, point - luxel_texel(luxel_table, box).xyz);
		if (at == clamp(at, luxel_texel(luxel_table, box + 2).xyz, luxel_texel(luxel_table, box + 3).xyz)) return i;
	}
	return count;
}

vec3 luxel_earlier_light(LuxelPoint point, bool is_directional) {
	vec3 light = vec3(0.0);
	if (!is_directional) return light;
	int room = luxel_room(point.position);
	for (int i = 0; i < luxel_lamp_count; i++) {
		vec3 way = luxel_lamp_positions[i] - point.position, toward = normalize(way);
		if (dot(luxel_lamp_cones[i], vec4(-toward, 1.0)) < 0.0 || luxel_room(luxel_lamp_positions[i]) != room) continue;
		light += luxel_lamp_lights[i] * (max(dot(point.normal, toward), 0.0) / dot(way, way));
	}
	return light;
}

#endif
