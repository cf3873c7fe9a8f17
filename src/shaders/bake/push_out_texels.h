// Kernel: feels what stands round a texel, and moves its anchor out of other geometry where that is near an edge.
#ifndef SHADERS_BAKE_PUSH_OUT_TEXELS_H
#define SHADERS_BAKE_PUSH_OUT_TEXELS_H

#include "shaders/bake/texel.h"
#include "shaders/material/material.h"

STRUCT(Surroundings) {
    uint flags;
    TrianglePoint way_out; // The nearest point of the texel's own surface that is outside. Its part may be NONE.
};

// Two faces may lie back to back, and then the one that a feeler finds says nothing.
FN bool hides_a_front(SceneAddress scene, SurfaceInteraction met, vec3 origin, vec3 direction, float apart) {
    Ray ray = {origin, direction, 0.0f, 1.001f * apart + met.offset, MASK_SHADOW, RAY_CULL_BACKS | RAY_ANY_HIT};
    return !is_drawn_side(scene, met) && trace_scene(scene, GEOMETRY_OPAQUE, ray).instance != NONE;
}

FN bool goes_on(SceneAddress scene, SurfaceInteraction surface, Hit landed, uint index) {
    if (landed.instance != surface.at.instance) return false;
    SurfaceInteraction there = surface_hit(scene, landed, -surface.geometric_normal);
    vec2 apart = page_position(scene, there.at, there.back) - texel_centre(scene, surface, index);
    return there.back == surface.back && is_slope(surface, there) && maxf(fabsf(apart[0]), fabsf(apart[1])) < 1.0f;
}

FN Surroundings test_surroundings(SceneAddress scene, TexelSample texel, bool find_way_out) {
    SurfaceInteraction surface = surface_of(scene, texel.center, texel.flags);
    TexelAxes axes = texel_axes(scene, surface, texel.size);
    vec3 origin = test_ray_origin(surface, axes.size);
    Surroundings found = {0u, {NONE, 0u, {0.0f, 0.0f}}};
    float nearest_exit = FAR_AWAY;
    bool met_front = false;

    // The last feeler goes straight up.
    for (uint dir = 0u; dir <= DIRECTIONS; dir++) {
        vec3 span =
            dir < DIRECTIONS ? span_to_neighbour(scene, surface, axes, texel, dir) : surface.geometric_normal * 1e15f;
        Hit hit = trace_segment(scene, dir < DIRECTIONS ? origin : offset_ray_origin(surface), span);
        if (hit.instance == NONE) continue;
        vec3 direction = normalize(span);
        SurfaceInteraction met = surface_hit(scene, hit, direction);
        if (dir == DIRECTIONS) {
            if (hit.distance <= TEST_RAY_HEIGHT * axes.size) found.flags |= TEXEL_COVERED;
            if (met.back)
                found.flags |= TEXEL_UNDER_BACK;
            else if (hit.distance > 1.5f)
                found.flags |= TEXEL_HEADROOM;
            break;
        }
        if (is_slope(surface, met)) continue;
        found.flags |= 1u << dir;
        met_front = met_front || !met.back;
        if (!is_inner_side(scene, met) || hides_a_front(scene, met, origin, direction, hit.distance)) continue;

        found.flags |= TEXEL_INSIDE;
        if (!find_way_out || hit.distance >= nearest_exit) continue;
        vec3 outside = origin + direction * (hit.distance + 0.03f * axes.size + 2.0f * met.offset);
        Hit landed = trace_down(scene, outside, surface.geometric_normal,
                                4.0f * TEST_RAY_HEIGHT * axes.size + 2.0f * surface.offset);
        if (!goes_on(scene, surface, landed, texel.index)) continue;
        TrianglePoint way_out = {landed.instance, landed.element, pack2(landed.barycentrics)};
        found.way_out = way_out;
        nearest_exit = hit.distance;
    }
    if (has(found.flags, TEXEL_BLOCKED) && !met_front) found.flags |= TEXEL_BEHIND;
    return found;
}

FN void push_out_texels(TexelArgs args, uint index) {
    TexelSample texel = AT(args.texels, index);
    uint flags = texel.flags | TEXEL_TRACED;
    for (;;) {
        Surroundings found = test_surroundings(args.scene, texel, !has(flags, TEXEL_MOVED));
        count_rays(args.scene, index, DIRECTIONS + 1u);
        if (found.way_out.instance == NONE) {
            AT(args.features, index).flags = flags | found.flags;
            return;
        }
        AT(args.texels, index).first_center = texel.center;
        AT(args.texels, index).flags = flags | found.flags;
        texel.center = found.way_out;
        AT(args.texels, index).center = found.way_out;
        flags |= TEXEL_MOVED;
    }
}

#endif
