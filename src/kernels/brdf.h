// glTF's metallic-roughness shading: Lambert under a GGX reflection with height-correlated Smith shadowing.
#ifndef KERNELS_BRDF_H
#define KERNELS_BRDF_H

#include "kernels/dice.h"
#include "kernels/passage.h"

STRUCT(Shading) {
    vec3 normal;
    vec3 base_color;
    vec3 diffuse;     // The albedo that the reflection and the transmission leave.
    vec3 reflectance; // Head on.
    float grazing;    // The reflectance at 90 degrees. 0 for no reflection at all.
    float alpha;      // Roughness squared.
    float occlusion;
};

// The mesh's own tangents where it has them, and else the triangle's, along the map's UVs.
FN vec3 bumped_normal(SceneAddress scene, Surface surface, vec4 mapped) {
    Corners at = surface.at;
    uint index = FINISH_AT(scene, at).maps[MAP_NORMAL];
    if (index == NONE) return surface.normal;
    vec3 normal = surface.back ? -surface.normal : surface.normal, tangent, bitangent;
    Float4s tangents = PART(scene, at.part).tangents;
    if (is_null(tangents)) {
        Texture map = AT(THE(scene).textures, index);
        Float2s uvs = PART(scene, at.part).uvs[map.uv_set];
        if (is_null(uvs)) return surface.normal;
        vec2 ab = unpack2(AT(uvs, at.b)) - unpack2(AT(uvs, at.a)), ac = unpack2(AT(uvs, at.c)) - unpack2(AT(uvs, at.a));
        vec2 u_row = vec2(map.u_row.x, map.u_row.y), v_row = vec2(map.v_row.x, map.v_row.y);
        vec2 du = vec2(ab[0], ac[0]) * u_row[0] + vec2(ab[1], ac[1]) * u_row[1];
        vec2 dv = vec2(ab[0], ac[0]) * v_row[0] + vec2(ab[1], ac[1]) * v_row[1];
        float flip = cross2(du, dv) < 0.0f ? -1.0f : 1.0f;
        tangent = (surface.ab * dv[1] - surface.ac * dv[0]) * flip;
        bitangent = (surface.ab * du[1] - surface.ac * du[0]) * flip; // Up the image, which is toward smaller v.
    } else {
        vec4 given = INTERPOLATE(unpack4, tangents, at);
        tangent = from_basis(axes_of(scene, at.part), xyz(given));
        bitangent = cross(normal, tangent) * (given[3] * handedness(scene, at.part));
    }
    tangent = unit_or(tangent - normal * dot(normal, tangent), basis_about(normal).x);
    Basis basis = {tangent, cross(normal, tangent), normal};
    if (dot(basis.y, bitangent) < 0.0f) basis.y = -basis.y;

    float scale = FINISH_AT(scene, at).normal_scale;
    vec3 local = (xyz(mapped) * 2.0f - 1.0f) * vec3(scale, scale, 1.0f);
    normal = unit_or(from_basis(basis, local), normal);
    return surface.back ? -normal : normal;
}

FN vec3 fresnel(vec3 head_on, float grazing, float cosine) {
    float x = saturate(1.0f - cosine);
    return lerp3(head_on, splat3(grazing), square(square(x)) * x);
}

// About how much of the light from all round is reflected toward a viewer at that cosine.
FN float reflected_share(vec3 head_on, float grazing, float roughness, float cosine) {
    return largest(fresnel(head_on, maxf(grazing * (1.0f - roughness), largest(head_on)), cosine));
}

// What the reflection sends a viewer of light that is the same from all round.
// Karis, "Physically Based Shading on Mobile", 2014.
FN vec3 reflected_evenly(Shading shading, vec3 view) {
    vec4 r = vec4(-1.0f, -0.0275f, -0.572f, 0.022f) * sqrtf(shading.alpha) + vec4(1.0f, 0.0425f, 1.04f, -0.04f);
    float rim = 1.04f * (minf(square(r[0]), exp2f(-9.28f * saturate(dot(shading.normal, view)))) * r[0] + r[1]);
    return max3(shading.reflectance * (r[2] - rim) + shading.grazing * (r[3] + rim), splat3(0.0f));
}

// `solid` is the share of the surface that is not glass.
FN Shading shading_at(SceneAddress scene, Surface surface, Maps maps, vec3 view, float solid) {
    Finish finish = FINISH_AT(scene, surface.at);
    vec4 packed_maps = maps.of[MAP_METALLIC_ROUGHNESS];
    float metallic = finish.metallic * packed_maps[2], roughness = finish.roughness * packed_maps[1];

    Shading shading;
    shading.normal = bumped_normal(scene, surface, maps.of[MAP_NORMAL]);
    shading.base_color = xyz(base_color_at(scene, surface.at, maps));
    float coat = reflected_share(unpack3(finish.reflectance), finish.specular, roughness, dot(shading.normal, view));
    shading.diffuse = shading.base_color * (maxf(solid - metallic, 0.0f) * (1.0f - coat));
    shading.reflectance = lerp3(unpack3(finish.reflectance), shading.base_color, metallic);
    shading.grazing = lerp(finish.specular, 1.0f, metallic);
    shading.alpha = maxf(square(roughness), 0.002f);
    shading.occlusion = lerp(1.0f, maps.of[MAP_OCCLUSION][0], finish.occlusion_strength);
    return shading;
}

// A normal that faces away from the viewer could reflect nothing, so it is bent until it just does not.
FN vec3 reflecting_normal(Shading shading, vec3 view) {
    return normalize(shading.normal + view * maxf(0.02f - dot(shading.normal, view), 0.0f));
}

STRUCT(Reflection) {
    vec3 response; // The BRDF times the cosine.
    float density; // With which sample_reflection() draws the direction.
};

FN Reflection reflection_toward(Shading shading, vec3 view, vec3 direction) {
    Reflection reflection = {splat3(0.0f), 0.0f};
    vec3 normal = reflecting_normal(shading, view), halfway = unit_or(view + direction, normal);
    float to_light = dot(normal, direction), to_view = dot(normal, view), aa = square(shading.alpha);
    if (shading.grazing <= 0.0f || to_light <= 0.0f) return reflection;

    vec3 off_axis = cross(normal, halfway); // 1 - cos^2 would be lost to rounding near a mirror's peak.
    float facets = aa / (PI * square(dot(off_axis, off_axis) + aa * square(dot(normal, halfway))));
    float view_root = sqrtf(lerp(aa, 1.0f, square(to_view))), light_root = sqrtf(lerp(aa, 1.0f, square(to_light)));
    float visibility = 0.5f / (to_light * view_root + to_view * light_root);
    reflection.response =
        fresnel(shading.reflectance, shading.grazing, dot(view, halfway)) * (facets * visibility * to_light);
    reflection.density = 0.5f * facets / (to_view + view_root);
    return reflection;
}

// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
FN vec3 sample_reflection(Shading shading, vec3 view, vec2 u) {
    Basis basis = basis_about(reflecting_normal(shading, view));
    vec3 stretch = vec3(shading.alpha, shading.alpha, 1.0f);
    vec3 stretched = normalize(into_basis(basis, view) * stretch);
    vec3 on_cap = in_cone(vec3(0.0f, 0.0f, 1.0f), 1.0f + stretched[2], u);
    return mirrored(-view, unit_or(from_basis(basis, (on_cap + stretched) * stretch), basis.z));
}

#endif
