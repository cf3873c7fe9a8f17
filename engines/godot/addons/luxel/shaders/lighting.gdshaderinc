// Baked light, and what Godot's lights add to it. scene.gd sets the uniforms.
//
// With LUXEL_LIGHTMAP a surface reads its page, and otherwise the probes. Light is the sum of `luxel_count` terms, each
// times its gain: the whole bake, or its light groups.

#include "color.gdshaderinc"

uniform mat4 luxel_scene_from_world;
uniform mat3 luxel_bake_from_scene; // For normals.
uniform highp sampler2D luxel_table : hint_default_transparent, filter_nearest;
uniform int luxel_count;
uniform vec3 luxel_gains[16];
uniform vec3 luxel_emission_gain;

uniform sampler2DArray luxel_reflections : filter_linear, repeat_disable;
uniform int luxel_reflection_count;
uniform vec3 luxel_reflection_gains[16];

vec3 luxel_reflection_image(vec2 uv) {
	vec3 sum = vec3(0.0);
	for (int i = 0; i < luxel_reflection_count; i++) {
		sum += textureLod(luxel_reflections, vec3(uv, float(i)), 0.0).rgb * luxel_reflection_gains[i];
	}
	return sum;
}

#include "common.gdshaderinc"

// Where a fragment is, in the space of the baked scene.
struct LuxelPoint {
	vec3 position;
	vec3 smooth_normal;
	vec3 normal;
	vec2 uv;
};

#ifdef LUXEL_LIGHTMAP

uniform sampler2DArray luxel_pages : filter_linear, repeat_disable;
uniform sampler2DArray luxel_shadowmasks : filter_linear, repeat_disable;
uniform int luxel_channel_count;
uniform sampler2DArray luxel_directions : filter_linear, repeat_disable;
uniform bool luxel_has_directions;

// Irradiance / pi.
vec3 luxel_baked_light(LuxelPoint point) {
	const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);
	vec3 light = vec3(0.0), mean = vec3(0.0);
	for (int i = 0; i < luxel_count; i++) {
		vec3 at = vec3(point.uv, float(i)), term = textureLod(luxel_pages, at, 0.0).rgb * luxel_gains[i];
		light += term;
		if (luxel_has_directions) mean += (2.0 * textureLod(luxel_directions, at, 0.0).rgb - 1.0) * dot(term, LUMINANCE);
	}
	if (!luxel_has_directions) return light;
	return light * luxel_bump(mean / max(dot(light, LUMINANCE), 1e-20), normalize(luxel_bake_from_scene * point.smooth_normal),
			normalize(luxel_bake_from_scene * point.normal));
}

float luxel_shadowmask(LuxelPoint point, int channel) {
	if (channel >= luxel_channel_count) return 1.0;
	vec4 mask = textureLod(luxel_shadowmasks, vec3(point.uv, float(channel >> 2)), 0.0);
	return mask[channel & 3];
}

#else

uniform int luxel_first_group; // -1 for the whole bake.

vec3 luxel_baked_light(LuxelPoint point) {
	vec3 light = vec3(0.0);
	for (int i = 0; i < luxel_count; i++) {
		if (luxel_gains[i] == vec3(0.0)) continue;
		light += luxel_probe_group_light(luxel_table, point.position, point.normal, luxel_first_group + i) * luxel_gains[i];
	}
	return light;
}

float luxel_shadowmask(LuxelPoint point, int channel) {
	return luxel_probe_shadowmask(luxel_table, point.position, point.normal, channel);
}

#endif

// light() is told nothing that names its light. So scene.gd adds a tag, in 1,024ths, to a specular amount of 1.
const int LUXEL_TAG_BAKED = 1;
const int LUXEL_TAG_MIXED = 2; // Plus the light's channel in the shadowmasks, as is the next.
const int LUXEL_TAG_MIXED_WITHOUT_SHADOW_MAP = 18;

int luxel_tag(float specular_amount) {
	int tag = int(round((specular_amount - 1.0) * 1024.0));
	return tag > 0 && tag < LUXEL_TAG_MIXED_WITHOUT_SHADOW_MAP + 16 ? tag : 0;
}

// The share of a light that arrives. Godot's `attenuation` has its shadow map and its falloff.
float luxel_visibility(LuxelPoint point, int tag, bool is_directional, float attenuation) {
#ifdef LUXEL_LIGHTMAP
	if (tag < LUXEL_TAG_MIXED) return attenuation;
#else
	if (tag < LUXEL_TAG_MIXED_WITHOUT_SHADOW_MAP) return attenuation; // A shadow map is far finer than the probes.
#endif
	float mask = luxel_shadowmask(point, (tag - LUXEL_TAG_MIXED) % 16);
	return is_directional ? min(mask, attenuation) : mask * attenuation;
}
