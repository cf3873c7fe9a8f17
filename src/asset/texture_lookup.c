#include "asset/texture_lookup.h"
#include "shaders/material/texture.h"

Texture texture_from(const TextureUse *use) {
    return (Texture){.pixels = use->image->pixels,
                     .width = use->image->width,
                     .height = use->image->height,
                     .levels = 32 - (uint32_t)__builtin_clz(use->image->width | use->image->height),
                     .wrap_u = use->wrap_u,
                     .wrap_v = use->wrap_v,
                     .nearest = use->nearest,
                     .uv_set = use->uv_set,
                     .u_row = {use->transform[0][0], use->transform[0][1], use->transform[0][2]},
                     .v_row = {use->transform[1][0], use->transform[1][1], use->transform[1][2]}};
}

vec4 read_host_texture(const TextureUse *use, const Geometry *geometry, SurfacePoint at, const float decode[256]) {
    Texture map = texture_from(use);
    map.decode = (float *)decode;
    map.levels = 1;
    const Float2 *uvs = geometry->uvs[use->uv_set];
    return read_texture(map, uvs ? INTERPOLATE(unpack2, uvs, at) : vec2(0, 0), 0, true);
}

bool is_cut_away(const Material *material, const Geometry *geometry, uint32_t triangle, vec2 barycentrics) {
    if (material->alpha_mode != LX_ALPHA_MASK) return false;
    const uint32_t *vertices = &geometry->indices[3 * (size_t)triangle];
    SurfacePoint at = {0, vertices[0], vertices[1], vertices[2], barycentrics};
    const TextureUse *use = &material->textures[TEXTURE_BASE_COLOR];
    static const float NO_COLORS[256];
    float alpha = material->alpha * (use->image ? read_host_texture(use, geometry, at, NO_COLORS)[3] : 1);
    if (geometry->colors) alpha *= INTERPOLATE(unpack4, geometry->colors, at)[3];
    return alpha < material->alpha_cutoff;
}
