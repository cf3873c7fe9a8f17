// Kernel: whether light can reach one side of a triangle, by random walks from it.
#ifndef SHADERS_BAKE_FIND_REACHABLE_SIDES_H
#define SHADERS_BAKE_FIND_REACHABLE_SIDES_H

#include "shaders/bake/test_rays.h"
#include "shaders/sampling/warps.h"

#define VISIBILITY_STEPS 8u

#define SIDE_IS_LIT 1u  // A walk found the sky, a light or an emitter.
#define SIDE_IS_OPEN 2u // A walk got well away, and not inside its own instance; so more walks may yet find light.

STRUCT(SideVisibility) {
    uint instance, triangle, back;
    uint findings;
};
DEVICE_ARRAY(SideVisibilities, SideVisibility, 16)

STRUCT(FindReachableSidesArgs) {
    SceneAddress scene;
    SideVisibilities sides;
    uint earlier_walks;
    uint first_walk, end_walk; // After those.
    uint padding;
};

// The sky and suns are found by leaving the scene, however dark they are; so changing them changes no layout.
FN bool sees_light(SceneAddress scene, ShadingPoint sp, Sampler rng, INOUT(uint) rays) {
    uint slots = light_sample_count(scene, LIGHT_SAMPLES_INDIRECT) - (is_null(THE(scene).environment.cdf) ? 0u : 1u);
    for (uint slot = 0u; slot < slots; slot++) {
        if (slot < THE(scene).directional_count && has(AT(THE(scene).lights, slot).flags, LIGHT_CASTS_SHADOWS))
            continue;
        LightSample light = sample_light(scene, sp, slot, LIGHT_SAMPLES_INDIRECT, rng);
        if (!(largest(light.lux) * diffuse_response(sp, light) > 0.0f)) continue;
        if (largest(trace_shadow(scene, sp, 0.0f, light, rays)) > 0.0f) return true;
    }
    return false;
}

FN void find_reachable_sides(FindReachableSidesArgs args, uint index) {
    SceneAddress scene = args.scene;
    SideVisibility side = AT(args.sides, index);
    uint seed = hash32(hash32(side.instance) + 2u * side.triangle + side.back), rays = 0u;
    for (uint number = args.first_walk; number < args.end_walk && !has(side.findings, SIDE_IS_LIT); number++) {
        Sampler rng = sampler_for(seed, 0u, 0u, args.earlier_walks + number, 0u);
        SurfaceInteraction surface =
            surface_at(scene, side.instance, side.triangle, sample_triangle(sample_2d(rng, DIM_POSITION)));
        if (side.back != 0u) surface = turned_over(surface);
        Walk walk = walk_from(surface);
        for (uint taken = 0u; taken < VISIBILITY_STEPS && !has(side.findings, SIDE_IS_LIT); taken++) {
            if (sees_light(scene, walk.sp, rng, REF(rays))) side.findings |= SIDE_IS_LIT;
            walk = walk_on(scene, walk, rng);
            rng = sampler_next_vertex(rng);
            rays++;
            if (walk.stride == FAR_AWAY) side.findings |= SIDE_IS_LIT;
            bool in_own_solid = walk.instance == side.instance && walk.back && surface.back;
            if (!in_own_solid && length(walk.sp.origin - surface.position) > 0.5f) side.findings |= SIDE_IS_OPEN;
        }
    }
    AT(args.sides, index).findings = side.findings;
    count_rays(scene, index, rays);
}

#endif
