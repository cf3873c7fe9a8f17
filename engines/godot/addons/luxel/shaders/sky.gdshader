// The sky that was baked: an equirectangular image, tinted and turned.
shader_type sky;

#include "color.gdshaderinc"

uniform sampler2D image : hint_default_white, filter_linear, repeat_disable;
uniform bool is_srgb;
uniform vec3 gain;
uniform float turn;

void sky() {
	vec2 uv = vec2(fract(atan(EYEDIR.z, EYEDIR.x) / TAU + 0.5 + turn), acos(clamp(EYEDIR.y, -1.0, 1.0)) / PI);
	vec3 texel = textureLod(image, uv, 0.0).rgb;
	COLOR = luxel_to_output(min((is_srgb ? luxel_from_srgb(texel) : texel) * gain, 65504.0));
}
