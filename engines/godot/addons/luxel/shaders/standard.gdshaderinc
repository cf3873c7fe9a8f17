// A BaseMaterial3D in baked light. materials.gd sets these uniforms, and the macros that choose its features.
render_mode specular_occlusion_disabled;

#include "lighting.gdshaderinc"
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#include "passes.gdshaderinc"
#endif

uniform vec4 albedo_factor;
uniform float metallic_factor;
uniform float roughness_factor;
uniform float specular_factor;
uniform float transmission_factor;
uniform float normal_scale;
uniform vec3 emission_factor;
uniform float emission_energy;
uniform bool emission_multiplies;
uniform float alpha_cutoff;
uniform vec4 uv_transform;
uniform vec4 metallic_channel;
uniform vec4 roughness_channel;
uniform vec4 occlusion_channel;

// WebGL may have only 16 texture units, so each is declared only where it is used.
#ifdef ALBEDO_TEXTURE
uniform sampler2D albedo_texture : source_color, SAMPLING;
#endif
#ifdef METALLIC_TEXTURE
uniform sampler2D metallic_texture : SAMPLING;
#endif
#ifdef ROUGHNESS_TEXTURE
uniform sampler2D roughness_texture : SAMPLING;
#endif
#ifdef NORMAL_TEXTURE
uniform sampler2D normal_texture : hint_normal, SAMPLING;
#endif
#ifdef EMISSION_TEXTURE
uniform sampler2D emission_texture : source_color, SAMPLING;
#endif
#ifdef OCCLUSION_TEXTURE
uniform sampler2D occlusion_texture : SAMPLING;
#endif
#ifdef LUXEL_GLASS
uniform sampler2D screen : hint_screen_texture, filter_nearest;
#endif

// From fragment() to light().
varying vec3 scene_position;
varying vec3 scene_normal;
varying vec3 baked_light;
varying vec3 specular_f0;
varying vec3 specular_f90;
varying float diffuse_share; // Of what Godot takes for the diffuse albedo.
varying vec3 drawn; // The radiance that needs no light of Godot's.

void fragment() {
	vec2 uv = UV * uv_transform.xy + uv_transform.zw;
	vec4 color = albedo_factor;
	// On a mirrored node Godot takes the front for the back, and turns a double-sided surface's normal by that.
	bool mirrored = determinant(mat3(MODEL_MATRIX)) < 0.0;
	vec3 normal = normalize(NORMAL);
#ifdef SHOWS_BACK
	if (mirrored) normal = -normal;
#endif
	vec3 emission = emission_factor, smooth_normal = normal;
	float metallic = metallic_factor, roughness = roughness_factor, occlusion = 1.0;
#ifdef VERTEX_COLOR
	color *= COLOR;
#endif
#ifdef SRGB_VERTEX_COLOR
	color *= vec4(luxel_from_srgb(COLOR.rgb), COLOR.a);
#endif
#ifdef ALBEDO_TEXTURE
	vec4 texel = texture(albedo_texture, uv);
	color *= vec4(luxel_from_source(texel.rgb), texel.a);
#endif
#ifdef METALLIC_TEXTURE
	metallic *= dot(texture(metallic_texture, uv), metallic_channel);
#endif
#ifdef ROUGHNESS_TEXTURE
	roughness *= dot(texture(roughness_texture, uv), roughness_channel);
#endif
#ifdef OCCLUSION_TEXTURE
	occlusion = dot(texture(occlusion_texture, uv), occlusion_channel);
#endif
#ifdef EMISSION_TEXTURE
	vec3 glow = luxel_from_source(texture(emission_texture, uv).rgb);
	emission = emission_multiplies ? emission * glow : emission + glow;
#endif
#ifdef NORMAL_TEXTURE
	vec2 lean = 2.0 * texture(normal_texture, uv).xy - 1.0; // Godot may have stored no third channel.
	vec3 across = (TANGENT * lean.x + BINORMAL * lean.y) * (FRONT_FACING != mirrored ? normal_scale : -normal_scale);
	normal = normalize(across + normal * sqrt(max(1.0 - dot(lean, lean), 1e-6)));
#endif
	emission *= emission_energy * luxel_emission_gain;

	mat4 scene_from_view = luxel_scene_from_world * INV_VIEW_MATRIX;
	mat3 turn = mat3(scene_from_view);
	LuxelPoint point = LuxelPoint((scene_from_view * vec4(VERTEX, 1.0)).xyz, normalize(turn * smooth_normal),
			normalize(turn * normal), UV2);
	float f0 = 0.16 * specular_factor * specular_factor; // As Godot has them.
	LuxelBsdf bsdf = luxel_bsdf(color.rgb, metallic, roughness, vec2(f0, min(50.0 * f0, 1.0)), transmission_factor,
			dot(normal, VIEW));
	vec3 light = luxel_baked_light(point);
	vec3 reflection = luxel_reflection(luxel_table, point.position, point.normal, turn * VIEW, roughness, light) * occlusion;

	scene_position = point.position;
	scene_normal = point.normal;
	baked_light = light;
	specular_f0 = bsdf.f0;
	specular_f90 = bsdf.f90;
	diffuse_share = dot(bsdf.diffuse, vec3(1.0)) / max(dot(color.rgb, vec3(1.0 - metallic)), 1e-6);
	drawn = emission + bsdf.diffuse * light * occlusion + bsdf.specular * reflection;

	NORMAL = normal;
	ALBEDO = luxel_to_output(color.rgb);
	METALLIC = metallic;
	ROUGHNESS = roughness;
	SPECULAR = specular_factor;
	IRRADIANCE = vec4(light * (diffuse_share * occlusion), 1.0);
	// Godot multiplies this by an albedo that has Schlick's curve for dielectrics too.
	vec3 dfg = luxel_dfg(roughness, dot(normal, VIEW));
	RADIANCE = vec4(reflection * bsdf.specular / max(bsdf.f0 * (dfg.x - dfg.y) + bsdf.f90 * dfg.y, 1e-4), 1.0);

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Its specular albedo is too dark for metal. The trace that is left marks the base pass for light().
	emission += bsdf.specular * reflection;
	SPECULAR = 0.5;
	RADIANCE = vec4(vec3(1e-6), 1.0);
#endif

#ifdef LUXEL_GLASS
	// Blending has one factor for all channels, so the rest of the tint comes from a copy of the screen. That holds only
	// what is opaque, and other glass behind this shows through by the factor.
	vec3 behind = textureLod(screen, SCREEN_UV, 0.0).rgb;
	vec3 passed = mix(vec3(1.0), bsdf.transmitted, color.a);
	drawn = drawn * color.a + passed * luxel_from_screen(behind);
	vec3 wanted = luxel_to_screen(drawn), shares = wanted / max(behind, 1e-6), limits = luxel_to_screen(passed);
	shares = min(shares, limits);
	float share = min(shares.r, min(shares.g, shares.b));
	emission = luxel_from_screen(wanted - share * behind);
	IRRADIANCE = vec4(0.0, 0.0, 0.0, 1.0);
	RADIANCE = vec4(vec3(1e-6), 1.0);
	ALPHA = 1.0 - share;
#endif
#if defined(MASK) || defined(BLEND)
	ALPHA = color.a;
#endif
#ifdef MASK
	ALPHA_SCISSOR_THRESHOLD = alpha_cutoff;
#endif
	EMISSION = luxel_to_output(emission);
}

void light() {
	int tag = luxel_tag(SPECULAR_AMOUNT);
	LuxelPoint point = LuxelPoint(scene_position, scene_normal, scene_normal, UV2);
	vec3 lux = LIGHT_COLOR * luxel_visibility(point, tag, LIGHT_IS_DIRECTIONAL, ATTENUATION);
	float cosine = max(dot(NORMAL, LIGHT), 0.0);
	vec3 diffuse = lux * (cosine * diffuse_share / PI);
#ifdef LUXEL_LIGHTMAP
	if (tag == LUXEL_TAG_BAKED) { // It adds only its highlight, and no more light than the page shows to have arrived.
		lux = min(lux, baked_light * (PI / max(cosine, 1e-3)));
		diffuse = vec3(0.0);
	}
#endif
	LuxelBsdf bsdf = LuxelBsdf(vec3(0.0), vec3(0.0), vec3(0.0), specular_f0, specular_f90, ROUGHNESS);
	vec3 specular = lux * luxel_highlight(bsdf, NORMAL, VIEW, LIGHT) * (tag == 0 ? SPECULAR_AMOUNT : 1.0);

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	if (SPECULAR_LIGHT == vec3(0.0) && lux != vec3(0.0)) { // The light has a pass of its own.
		vec3 albedo = ALBEDO * (1.0 - METALLIC);
		vec3 before = drawn + albedo * diffuse_share * luxel_earlier_light(point, LIGHT_IS_DIRECTIONAL);
		specular = luxel_step(before, albedo * diffuse + specular);
		diffuse = vec3(0.0);
	}
#endif
	DIFFUSE_LIGHT += diffuse;
	SPECULAR_LIGHT += specular;
}
