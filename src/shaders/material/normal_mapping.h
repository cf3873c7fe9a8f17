// Normal mapping, in tangent space as glTF defines it.
#ifndef SHADERS_MATERIAL_NORMAL_MAPPING_H
#define SHADERS_MATERIAL_NORMAL_MAPPING_H

#include "shaders/material/material.h"

FN vec3 decode_normal(vec4 value, float scale) { return (xyz(value) * 2.0f - 1.0f) * vec3(scale, scale, 1.0f); }

// A direction, on the side that is looked at. The tangents are the mesh's if it has any. Else they follow the UVs of
// the texture with that role, or with none the first UV set.
FN vec3 from_tangent_space(SceneAddress scene, SurfaceInteraction surface, int role, vec3 local) {
    SurfacePoint at = surface.at;
    vec3 normal = surface.back ? -surface.normal : surface.normal, tangent, bitangent;
    Float4Table tangents = INSTANCE(scene, at.instance).tangents;
    if (is_null(tangents)) {
        uint index = MATERIAL_AT(scene, at).textures[role], uv_set = 0u;
        vec2 u_row = vec2(1.0f, 0.0f), v_row = vec2(0.0f, 1.0f);
        if (index != NONE) {
            Texture texture = AT(THE(scene).textures, index);
            uv_set = texture.uv_set;
            u_row = vec2(texture.u_row.x, texture.u_row.y);
            v_row = vec2(texture.v_row.x, texture.v_row.y);
        }
        Float2Table uvs = INSTANCE(scene, at.instance).uvs[uv_set];
        if (is_null(uvs)) return surface.normal;
        vec2 ab = unpack2(AT(uvs, at.b)) - unpack2(AT(uvs, at.a)), ac = unpack2(AT(uvs, at.c)) - unpack2(AT(uvs, at.a));
        vec2 du = vec2(ab[0], ac[0]) * u_row[0] + vec2(ab[1], ac[1]) * u_row[1];
        vec2 dv = vec2(ab[0], ac[0]) * v_row[0] + vec2(ab[1], ac[1]) * v_row[1];
        float flip = cross2(du, dv) < 0.0f ? -1.0f : 1.0f;
        tangent = (surface.ab * dv[1] - surface.ac * dv[0]) * flip;
        bitangent = (surface.ab * du[1] - surface.ac * du[0]) * flip; // Up the image, which is toward smaller v.
    } else {
        vec4 given = INTERPOLATE(unpack4, tangents, at);
        tangent = from_basis(axes_of(scene, at.instance), xyz(given));
        bitangent = cross(normal, tangent) * (given[3] * handedness(scene, at.instance));
    }
    tangent = unit_or(tangent - normal * dot(normal, tangent), basis_about(normal).x);
    Basis basis = {tangent, cross(normal, tangent), normal};
    if (dot(basis.y, bitangent) < 0.0f) basis.y = -basis.y;

    normal = unit_or(from_basis(basis, local), normal);
    return surface.back ? -normal : normal;
}

#endif
