// A glTF material in baked light. inputs.glsl has the uniforms.

const float PI = 3.1415927;

vec3 from_srgb(vec3 encoded) {
    return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
}

// `normal` is the front's. Where the mesh has no tangents, they follow its UVs.
vec3 mapped_normal(vec3 normal, vec2 uv) {
    vec3 local = (2.0 * texture(normal_map, uv).rgb - 1.0) * vec3(surface.normal_scale, surface.normal_scale, 1.0);
    mat2x3 along_screen = mat2x3(dFdx(position), dFdy(position));
    vec2 du = vec2(dFdx(uv.x), dFdy(uv.x)), dv = vec2(dFdx(uv.y), dFdy(uv.y));
    float area = du.x * dv.y - du.y * dv.x;
    if (surface.normal_scale == 0.0 || (area == 0.0 && !surface.has_tangents)) return normal;
    vec3 tangent = surface.has_tangents ? vertex_tangent.xyz : along_screen * vec2(dv.y, -dv.x) / area;
    tangent = normalize(tangent - normal * dot(normal, tangent));
    vec3 bitangent = cross(normal, tangent);
    float handedness = surface.has_tangents ? (mirrored ? -vertex_tangent.w : vertex_tangent.w)
                                            : dot(bitangent, along_screen * vec2(du.y, -du.x) / area);
    return normalize(mat3(tangent, bitangent * sign(handedness), normal) * local);
}

// Irradiance / pi.
vec3 baked_light(vec3 smooth_normal, vec3 normal) {
    if (has_page) {
        vec3 light = textureLod(page, page_uv, 0.0).rgb * page_scale;
        if (!has_directions) return light;
        mat3 turn = mat3(scene_from_bake);
        vec3 mean = 2.0 * textureLod(directions, page_uv, 0.0).rgb - 1.0;
        return light * luxel_bump(mean, normalize(smooth_normal * turn), normalize(normal * turn));
    }
    vec3 light = vec3(0.0);
    for (int i = 0; has_probes && i < max(group_count, 1); i++)
        light += luxel_probe_group_light(table, position, normal, group_count == 0 ? -1 : i) * group_weights[i];
    return light;
}

// The share of the sun that the shadow map lets through, and how far the map is to be trusted there.
vec2 sun_shadow(vec3 normal) {
    vec3 at = (shadow_from_scene * vec4(position + normal * (2.0 * shadow_texel), 1.0)).xyz;
    if (shadow_texel == 0.0 || max(abs(at.x), max(abs(at.y), at.z)) >= 1.0) return vec2(1.0, 0.0);
    ivec2 size = textureSize(shadow_map, 0);
    vec2 texel = (0.5 * at.xy + 0.5) * vec2(size) - 0.5;
    float lit = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 weights = abs(fract(texel) + vec2(corner) - 1.0);
        float depth = texelFetch(shadow_map, clamp(ivec2(floor(texel)) + corner, ivec2(0), size - 1), 0).r;
        lit += weights.x * weights.y * step(0.5 * at.z + 0.5, depth);
    }
    return vec2(lit, min(10.0 * (1.0 - max(abs(at.x), abs(at.y))), 1.0));
}

float visibility(int light, vec3 normal) {
    int channel = light_kinds[light].z;
    vec2 shadow = light == 0 ? sun_shadow(normal) : vec2(1.0, 0.0);
    if (has_page) {
        float mask = channel >= 0 && channel < 4 ? textureLod(shadowmask, page_uv, 0.0)[channel] : 1.0;
        return min(mask, mix(1.0, shadow.x, shadow.y));
    }
    // A shadow map is far finer than the probes.
    bool reads_probes = channel >= 0 && has_probes && shadow.y < 1.0;
    return mix(reads_probes ? luxel_probe_shadowmask(table, position, normal, channel) : 1.0, shadow.x, shadow.y);
}

vec3 direct_light(int light, LuxelBsdf bsdf, vec3 smooth_normal, vec3 normal, vec3 to_view, vec3 baked) {
    vec3 to_light = light_places[light].xyz, lux = light_intensities[light].rgb;
    if (light_kinds[light].x == 0) {
        float distance = length(to_light - position);
        to_light = (to_light - position) / distance;
        float cone = clamp(dot(light_cones[light], vec4(-to_light, 1.0)), 0.0, 1.0);
        float window = max(1.0 - pow(distance * light_intensities[light].w + 1e-9, 4.0), 0.0);
        lux *= cone * cone * window * window / (distance * distance);
    }
    float cosine = dot(normal, to_light);
    if (cosine <= 0.0 || lux == vec3(0.0)) return vec3(0.0);
    lux *= visibility(light, smooth_normal);
    vec3 highlight = luxel_highlight(bsdf, normal, to_view, to_light);
    // A baked light adds only its highlight, and no more light than the page shows to have arrived.
    if (has_page && light_kinds[light].y != 0) return min(lux, baked * (PI / cosine)) * highlight;
    return lux * (bsdf.diffuse * (cosine / PI) + highlight);
}

void main() {
    vec2 uv = texture_uv * surface.uv_transform.xy + surface.uv_transform.zw;
    vec4 texel = texture(color_map, uv), color = surface.color * vertex_color * vec4(from_srgb(texel.rgb), texel.a);
    if (color.a < surface.alpha_cutoff) discard;
    result = vec4(1.0);
    if (pass == PASS_DEPTH) return;

    float side = gl_FrontFacing != mirrored ? 1.0 : -1.0;
    vec3 smooth_normal = normalize(surface.has_normals ? side * vertex_normal : cross(dFdx(position), dFdy(position)));
    vec3 normal = side * mapped_normal(side * smooth_normal, uv), to_view = normalize(eye - position);
    float roughness = surface.roughness * texture(roughness_map, uv).g, alpha = surface.blended ? color.a : 1.0;
    LuxelBsdf bsdf = luxel_bsdf(color.rgb, surface.metallic * texture(metallic_map, uv).b, roughness,
                                surface.dielectric, surface.transmission, dot(normal, to_view));
    if (pass == PASS_TRANSMITTED) {
        result.rgb = mix(vec3(1.0), bsdf.transmitted, alpha);
        return;
    }

    vec3 radiance = surface.emission * from_srgb(texture(emission_map, uv).rgb);
    float occlusion = texture(occlusion_map, uv).r;
    vec3 baked = baked_light(smooth_normal, normal), reflection = baked;
    if (has_probes) reflection = luxel_reflection(table, position, normal, to_view, roughness, baked);
    radiance += (bsdf.diffuse * baked + bsdf.specular * reflection) * occlusion;
    for (int i = 0; i < light_count; i++) radiance += direct_light(i, bsdf, smooth_normal, normal, to_view, baked);
    result = vec4(min((surface.unlit ? color.rgb : radiance) * (exposure * alpha), 65504.0), pass == PASS_OPAQUE);
}
