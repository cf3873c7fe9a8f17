// A surface point's material, and the values of its textures there.
#ifndef SHADERS_MATERIAL_MATERIAL_H
#define SHADERS_MATERIAL_MATERIAL_H

#include "shaders/geometry/surface.h"
#include "shaders/material/texture.h"

#define NEARLY_BLACK 0.01f // A lossy image leaves this much where its artist painted black.

// `footprint` is the share of the triangle that a lookup covers, which chooses the mip level. 0 reads the finest.
STRUCT(TextureLookup) {
    SurfacePoint at;
    float footprint;
    bool bilinear;
};

FN TextureLookup sharp_lookup(SurfacePoint at) {
    TextureLookup lookup = {at, 0.0f, true};
    return lookup;
}

FN vec4 sample_texture(SceneAddress scene, uint index, TextureLookup lookup) {
    Texture texture = AT(THE(scene).textures, index);
    Float2Table uvs = INSTANCE(scene, lookup.at.instance).uvs[texture.uv_set];
    vec2 uv = vec2(0.0f, 0.0f);
    float uv_area = 0.0f;
    if (!is_null(uvs)) {
        vec2 a = unpack2(AT(uvs, lookup.at.a));
        uv_area = 0.5f * fabsf(cross2(unpack2(AT(uvs, lookup.at.b)) - a, unpack2(AT(uvs, lookup.at.c)) - a));
        uv = INTERPOLATE(unpack2, uvs, lookup.at);
    }
    return read_texture(texture, uv, uv_area * lookup.footprint, lookup.bilinear);
}

FN uint material_index_at(SceneAddress scene, SurfacePoint at) {
    uint material = INSTANCE(scene, at.instance).material;
    return is_volume(scene, at.instance) ? AT(VOLUME(scene, material).palette, slot_of(at.a)).material : material;
}
#define MATERIAL_AT(scene, point) AT(THE(scene).materials, material_index_at(scene, point))

FN bool is_matt(SceneAddress scene, SurfacePoint at) { return has(MATERIAL_AT(scene, at).flags, MATERIAL_MATT); }

// A mask of TEXTURE_BITs.
FN uint texture_roles_at(SceneAddress scene, SurfacePoint at) {
    return MATERIAL_AT(scene, at).flags >> MATERIAL_TEXTURES_SHIFT;
}

// The textures of emission and transparency at a point, by role. White where it has none, or it was not asked for.
STRUCT(TextureValues) { vec4 of[TEXTURE_TRANSMISSION + 1]; };

#define TEXTURE_BIT(role) (1u << (role))

FN TextureValues white_textures(void) {
    TextureValues textures;
    for (int role = 0; role <= TEXTURE_TRANSMISSION; role++) textures.of[role] = vec4(1.0f, 1.0f, 1.0f, 1.0f);
    return textures;
}

// `wanted` is a mask of TEXTURE_BITs. One loop reads them all, since a shader holds a copy of the filter for each call.
HOT_FN TextureValues sample_textures(SceneAddress scene, TextureLookup lookup, uint wanted) {
    TextureValues textures = white_textures();
    for (wanted &= texture_roles_at(scene, lookup.at); wanted != 0u; wanted &= wanted - 1u) {
        int role = lowest_bit(wanted);
        textures.of[role] = sample_texture(scene, MATERIAL_AT(scene, lookup.at).textures[role], lookup);
    }
    return textures;
}

FN vec4 vertex_colored(SceneAddress scene, SurfacePoint at, vec4 color) {
    Float4Table colors = INSTANCE(scene, at.instance).colors;
    return is_null(colors) ? color : color * INTERPOLATE(unpack4, colors, at);
}

FN vec4 base_color_at(SceneAddress scene, SurfacePoint at, TextureValues textures) {
    return vertex_colored(scene, at, unpack4(MATERIAL_AT(scene, at).base_color) * textures.of[TEXTURE_BASE_COLOR]);
}

FN vec3 emission_at(SceneAddress scene, SurfacePoint at, TextureValues textures) {
    return weighted_emission(scene, at.instance,
                             unpack3(MATERIAL_AT(scene, at).emission) * xyz(textures.of[TEXTURE_EMISSION]));
}

// Whether a point is drawn as if it shone: it is emissive or unlit, and not black.
FN bool glows_at(SceneAddress scene, SurfacePoint at) {
    bool unlit = has(MATERIAL_AT(scene, at).flags, MATERIAL_UNLIT);
    vec3 color = unlit ? xyz(unpack4(MATERIAL_AT(scene, at).base_color)) : unpack3(MATERIAL_AT(scene, at).emission);
    uint texture = MATERIAL_AT(scene, at).textures[unlit ? TEXTURE_BASE_COLOR : TEXTURE_EMISSION];
    if (largest(color) <= 0.0f || texture == NONE) return largest(color) > 0.0f;
    TextureLookup nearest = {at, 0.0f, false};
    return largest(xyz(sample_texture(scene, texture, nearest))) > NEARLY_BLACK;
}

// Whether this side is drawn and emits: the front, or either side of a double-sided material.
FN bool is_drawn_side(SceneAddress scene, SurfaceInteraction surface) {
    return !surface.back || has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_DOUBLE_SIDED);
}

#endif
