// Anisotropic texture filtering over a pixel's footprint, which keeps textures sharp at grazing angles.
//
// McCormack et al., "Feline: Fast Elliptical Lines for Anisotropic Texture Mapping", 1999: a row of round taps along
// the long axis of the pixel's ellipse.
#ifndef SHADERS_MATERIAL_ANISOTROPIC_FILTER_H
#define SHADERS_MATERIAL_ANISOTROPIC_FILTER_H

#include "shaders/geometry/surface.h"
#include "shaders/material/material.h"

#define MAX_TAPS 8.0f
#define TAP_SPACING 1.5f // In texels. A bilinear tap is two wide.

// A pixel's ellipse on a surface: two conjugate diameters, as changes of barycentrics.
STRUCT(PixelFootprint) { vec2 across, along; };

FN vec2 barycentric_change(SurfaceInteraction surface, vec3 offset) {
    float doubled_area = dot(cross(surface.ab, surface.ac), surface.geometric_normal);
    return vec2(dot(cross(offset, surface.ac), surface.geometric_normal),
                dot(cross(surface.ab, offset), surface.geometric_normal)) *
           (fabsf(doubled_area) > 1e-30f ? 1.0f / doubled_area : 0.0f);
}

// Of a ray cone that is `width` wide where it hits, and comes from the direction `wo`.
FN PixelFootprint footprint_on(SurfaceInteraction surface, vec3 wo, float width) {
    vec3 across = unit_or(cross(surface.geometric_normal, wo), basis_about(surface.geometric_normal).x);
    vec3 along = cross(across, surface.geometric_normal) * (1.0f / maxf(dot(surface.geometric_normal, wo), 0.01f));
    PixelFootprint footprint = {barycentric_change(surface, across * width),
                                barycentric_change(surface, along * width)};
    return footprint;
}

// `a` and `b` are the ellipse's diameters, and like `at` are in the texture's own coordinates.
FN vec4 filter_texture(Texture texture, vec2 at, vec2 a, vec2 b) {
    vec2 size = vec2(to_float(texture.width), to_float(texture.height)), p = a * size, q = b * size;
    float xx = square(p[0]) + square(q[0]), yy = square(p[1]) + square(q[1]), xy = p[0] * p[1] + q[0] * q[1];
    float largest_root = 0.5f * (xx + yy) + sqrtf(square(0.5f * (xx - yy)) + square(xy));
    float major = sqrtf(largest_root), minor = fabsf(cross2(p, q)) / maxf(major, 1e-10f);
    vec3 axis = unit_or(xx > yy ? vec3(largest_root - yy, xy, 0.0f) : vec3(xy, largest_root - xx, 0.0f), splat3(0.0f));

    float tap_width = maxf(maxf(minor, major * (1.0f / (MAX_TAPS * TAP_SPACING))), 1.0f);
    float row = maxf(major - tap_width, 0.0f), spans = minf(row / (tap_width * TAP_SPACING), MAX_TAPS - 1.0f);
    int taps = to_int(maxf(spans, 0.0f) + 1.7f);
    vec2 stride = vec2(axis[0], axis[1]) / size * (row / maxf(to_float(taps - 1), 1.0f));
    at -= stride * (0.5f * to_float(taps - 1));

    // Brilinear filtering: two mip levels are blended only midway between them.
    float lod = clampf(log2f(tap_width), 0.0f, to_float(texture.levels - 1u));
    float coarser = saturate(2.5f * (lod - floorf(lod)) - 1.0f);
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = coarser < 1.0f ? 0 : taps; i < (coarser > 0.0f ? 2 * taps : taps); i++) {
        bool fine = i < taps;
        vec2 tap = at + stride * to_float(fine ? i : i - taps);
        sum += read_level(texture, to_uint(lod) + (fine ? 0u : 1u), tap, texture.nearest == 0u || major > 1.0f) *
               (fine ? 1.0f - coarser : coarser);
    }
    return sum * (1.0f / to_float(taps));
}

FN vec4 filter_material_texture(SceneAddress scene, uint index, SurfacePoint at, PixelFootprint footprint) {
    Texture texture = AT(THE(scene).textures, index);
    Float2Table uvs = INSTANCE(scene, at.instance).uvs[texture.uv_set];
    vec2 a = vec2(0.0f, 0.0f), ab = a, ac = a;
    if (!is_null(uvs)) {
        a = unpack2(AT(uvs, at.a));
        ab = unpack2(AT(uvs, at.b)) - a;
        ac = unpack2(AT(uvs, at.c)) - a;
    }
    a = into_texture(texture, a, 1.0f);
    ab = into_texture(texture, ab, 0.0f);
    ac = into_texture(texture, ac, 0.0f);
    return filter_texture(texture, a + ab * at.barycentrics[0] + ac * at.barycentrics[1],
                          ab * footprint.across[0] + ac * footprint.across[1],
                          ab * footprint.along[0] + ac * footprint.along[1]);
}

#endif
