// The Compatibility renderer takes colours in sRGB, and blends them in it, by curves that only approach sRGB's. These
// functions let the rest work in linear light in every renderer.

vec3 luxel_from_srgb(vec3 encoded) {
	return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
}

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY

// Of a fetch from a `source_color` texture.
vec3 luxel_from_source(vec3 texel) { return luxel_from_srgb(texel); }

// For ALBEDO, EMISSION and a sky's COLOR. It inverts the cubic that decodes them, by Newton's method.
vec3 luxel_to_output(vec3 light) {
	const vec3 CUBIC = vec3(0.305306011, 0.682171111, 0.012522878);
	vec3 x = min(sqrt(light / CUBIC.y), pow(light / CUBIC.x + 1e-30, vec3(1.0 / 3.0)));
	for (int i = 0; i < 3; i++) {
		x -= (((CUBIC.x * x + CUBIC.y) * x + CUBIC.z) * x - light) / ((3.0 * CUBIC.x * x + 2.0 * CUBIC.y) * x + CUBIC.z);
	}
	return x;
}

// Between light and the values that are blended.
vec3 luxel_to_screen(vec3 light) { return max(1.055 * pow(light + 1e-30, vec3(1.0 / 2.4)) - 0.055, 0.0); }
vec3 luxel_from_screen(vec3 value) { return pow((max(value, 0.0) + 0.055) / 1.055, vec3(2.4)); }

#else

vec3 luxel_from_source(vec3 texel) { return texel; }
vec3 luxel_to_output(vec3 light) { return light; }
vec3 luxel_to_screen(vec3 light) { return light; }
vec3 luxel_from_screen(vec3 value) { return value; }

#endif
