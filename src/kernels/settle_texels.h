// Kernel: feels what stands round a texel, and moves its anchor out of other geometry where that is near an edge.
#ifndef KERNELS_SETTLE_TEXELS_H
#define KERNELS_SETTLE_TEXELS_H

#include "kernels/texel.h"

STRUCT(Surroundings) {
    uint flags;
    TrianglePoint way_out; // The nearest point of the texel's own surface that is outside. Its part may be NONE.
};

// Two faces may lie back to back, and then the one that a feeler finds says nothing.
FN bool hides_a_front(SceneAddress scene, Surface met, vec3 origin, vec3 direction, float apart) {
    Ray ray = {origin, direction, 0.0f, 1.001f * apart + met.offset, MASK_BLOCKS, RAY_CULL_BACKS | RAY_ANY_HIT};
    return !shows(scene, met) && cast_ray(scene, LAYER_SOLID, ray).part != NONE;
}

FN bool goes_on(SceneAddress scene, Surface surface, Hit landed, uint cell) {
    if (landed.part != surface.at.part) return false;
    Surface there = surface_hit(scene, landed, -surface.face);
    vec2 apart = page_position(scene, there.at, there.back) - cell_centre(scene, surface, cell);
    return there.back == surface.back && is_slope(surface, there) && maxf(fabsf(apart[0]), fabsf(apart[1])) < 1.0f;
}

FN Surroundings feel_round(SceneAddress scene, Seed seed, bool find_way_out) {
    Surface surface = surface_of(scene, seed.anchor, seed.flags);
    Steps steps = steps_on(scene, surface, seed.size);
    vec3 origin = feeler_origin(surface, steps.size);
    Surroundings found = {0u, {NONE, 0u, {0.0f, 0.0f}}};
    float nearest_exit = FAR_AWAY;
    bool met_front = false;

    // The last feeler goes straight up.
    for (uint way = 0u; way <= WAYS; way++) {
        vec3 span = way < WAYS ? span_to_neighbour(scene, surface, steps, seed, way) : surface.face * 1e15f;
        Hit hit = feel(scene, way < WAYS ? origin : just_above(surface), span);
        if (hit.part == NONE) continue;
        vec3 direction = normalize(span);
        Surface met = surface_hit(scene, hit, direction);
        if (way == WAYS) {
            if (hit.distance <= FEELER_HEIGHT * steps.size) found.flags |= TEXEL_COVERED;
            if (met.back)
                found.flags |= TEXEL_UNDER_BACK;
            else if (hit.distance > 1.5f)
                found.flags |= TEXEL_HEADROOM;
            break;
        }
        if (is_slope(surface, met)) continue;
        found.flags |= 1u << way;
        met_front = met_front || !met.back;
        if (!is_inner_side(scene, met) || hides_a_front(scene, met, origin, direction, hit.distance)) continue;

        found.flags |= TEXEL_INSIDE;
        if (!find_way_out || hit.distance >= nearest_exit) continue;
        vec3 outside = origin + direction * (hit.distance + 0.03f * steps.size + 2.0f * met.offset);
        Hit landed = drop(scene, outside, surface.face, 4.0f * FEELER_HEIGHT * steps.size + 2.0f * surface.offset);
        if (!goes_on(scene, surface, landed, seed.cell)) continue;
        TrianglePoint way_out = {landed.part, landed.element, pack2(landed.where)};
        found.way_out = way_out;
        nearest_exit = hit.distance;
    }
    if (has(found.flags, TEXEL_BLOCKED) && !met_front) found.flags |= TEXEL_BEHIND;
    return found;
}

FN void settle_texels(TexelArgs args, uint index) {
    Seed seed = AT(args.seeds, index);
    uint flags = seed.flags | TEXEL_TRACED;
    for (;;) {
        Surroundings found = feel_round(args.scene, seed, !has(flags, TEXEL_MOVED));
        count_rays(args.scene, index, WAYS + 1u);
        if (found.way_out.part == NONE) {
            AT(args.guides, index).flags = flags | found.flags;
            return;
        }
        AT(args.seeds, index).first_anchor = seed.anchor;
        AT(args.seeds, index).flags = flags | found.flags;
        seed.anchor = found.way_out;
        AT(args.seeds, index).anchor = found.way_out;
        flags |= TEXEL_MOVED;
    }
}

#endif
