// Kernel: finds a texel's neighbours along the surface, in its own chart or past the edge, on any object.
#ifndef SHADERS_BAKE_FIND_TEXEL_NEIGHBORS_H
#define SHADERS_BAKE_FIND_TEXEL_NEIGHBORS_H

#include "shaders/bake/texel.h"

// The texel at a surface that was reached by going along `span`.
FN uint neighbor_at(SceneAddress scene, SurfaceInteraction there, vec3 span, float size) {
    if (!has_texels(scene, there)) return NONE;
    Page page = AT(THE(scene).pages, page_of(scene, there));
    vec2 at = page_position(scene, there.at, there.back);
    uint x = minu(to_uint(maxf(at[0], 0.0f)), page.width - 1u), y = minu(to_uint(maxf(at[1], 0.0f)), page.height - 1u);
    TexelAxes axes = texel_axes(scene, there, size);
    float along_x = dot(span, normalize(axes.x)), along_y = dot(span, normalize(axes.y));
    uint onward = fabsf(along_x) >= fabsf(along_y) ? (along_x < 0.0f ? 1u : 0u) : (along_y < 0.0f ? 3u : 2u);
    return (page.first_texel + y * page.width + x) << 2 | onward;
}

// Two flat-shaded faces at an angle are meant to look it.
FN bool is_crease(SurfaceInteraction a, SurfaceInteraction b) {
    return dot(a.normal, b.normal) < SMOOTH_COSINE &&
           minf(dot(a.normal, a.geometric_normal), dot(b.normal, b.geometric_normal)) > 0.9999f;
}

FN uint neighbor_past_edge(SceneAddress scene, SurfaceInteraction surface, TexelAxes axes, vec3 span) {
    vec3 origin = test_ray_origin(surface, axes.size), direction = span;
    Hit hit = trace_segment(scene, origin, span);
    if (hit.instance == NONE) {
        hit = trace_down(scene, origin + span, surface.geometric_normal, (TEST_RAY_HEIGHT + 0.4f) * axes.size);
        direction = -surface.geometric_normal;
    }
    if (hit.instance == NONE) return NONE;
    SurfaceInteraction there = surface_hit(scene, hit, direction);
    return is_slope(surface, there) && !is_crease(surface, there) ? neighbor_at(scene, there, span, axes.size) : NONE;
}

FN void find_texel_neighbors(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    TexelSample texel = AT(args.texels, index);
    uint flags = AT(args.features, index).flags, rays = 0u;
    SurfaceInteraction surface = surface_of(scene, texel.center, flags);
    TexelAxes axes = texel_axes(scene, surface, texel.size);
    int width = to_int(AT(THE(scene).pages, page_of(scene, surface)).width);
    for (uint dir = 0u; dir < AXIS_DIRECTIONS; dir++) {
        uint neighbor = NONE;
        if (has(texel.neighbours & ~flags, 1u << dir)) {
            neighbor = (texel.index + to_uint(direction_y(dir) * width + direction_x(dir))) << 2 | dir;
        } else if (!has(flags, 1u << dir)) {
            neighbor = neighbor_past_edge(scene, surface, axes, span_to_neighbour(scene, surface, axes, texel, dir));
            rays += 2u;
        }
        AT(args.features, index).neighbors.to[dir] = neighbor;
    }
    AT(args.features, index).normal = pack_direction(surface.normal);
    count_rays(scene, index, rays);
}

#endif
