// What a viewed point is made of, once its material's maps are applied.
#ifndef KERNELS_SUBSTANCE_H
#define KERNELS_SUBSTANCE_H

#include "kernels/filter.h"

STRUCT(Substance) {
    vec3 normal;
    vec3 base_color, emission;
    vec3 reflectance; // Of the non-metal, head on,
    float specular;   // and at a grazing angle.
    float metallic, roughness, occlusion;
};

// The mesh's own tangents where it has them, and else the triangle's, along the map's UVs.
FN vec3 bumped_normal(SceneAddress scene, Surface surface, vec4 mapped) {
    Corners at = surface.at;
    uint index = FINISH_AT(scene, at).maps[MAP_NORMAL];
    if (index == NONE) return surface.normal;
    vec3 normal = surface.back ? -surface.normal : surface.normal, tangent, bitangent;
    Float4Table tangents = PART(scene, at.part).tangents;
    if (is_null(tangents)) {
        Texture map = AT(THE(scene).textures, index);
        Float2Table uvs = PART(scene, at.part).uvs[map.uv_set];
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

FN Substance substance_at(SceneAddress scene, Surface surface, Footprint footprint) {
    Finish finish = FINISH_AT(scene, surface.at);
    ViewedMaps viewed = filter_maps(scene, surface.at, footprint);
    Substance substance;
    substance.normal = bumped_normal(scene, surface, viewed.maps.of[MAP_NORMAL]);
    substance.base_color = xyz(base_color_at(scene, surface.at, viewed.maps));
    substance.emission = emission_at(scene, surface.at, viewed.maps);
    substance.specular = finish.specular * viewed.specular;
    substance.reflectance =
        min3(unpack3(finish.reflectance) * viewed.specular_color, splat3(1.0f)) * substance.specular;
    substance.metallic = finish.metallic * viewed.maps.of[MAP_METALLIC_ROUGHNESS][2];
    substance.roughness = finish.roughness * viewed.maps.of[MAP_METALLIC_ROUGHNESS][1];
    substance.occlusion = lerp(1.0f, viewed.maps.of[MAP_OCCLUSION][0], finish.occlusion_strength);
    return substance;
}

#endif
