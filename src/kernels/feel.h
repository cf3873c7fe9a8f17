// Short rays that feel the geometry round a point, for the kernels that prepare a bake.
#ifndef KERNELS_FEEL_H
#define KERNELS_FEEL_H

#include "kernels/baked.h"
#include "kernels/lights.h"

// What lies between a point and `span` from it.
FN Hit feel(SceneAddress scene, vec3 origin, vec3 span) {
    Ray ray = {origin, unit_or(span, vec3(0.0f, 1.0f, 0.0f)), 0.0f, length(span), MASK_BLOCKS, 0u};
    return follow(scene, ray, PAST_CLEAR_THINGS).hit;
}

// The first surface beneath a point, whether it casts shadows or not.
FN Hit drop(SceneAddress scene, vec3 origin, vec3 up, float depth) {
    Ray ray = {origin, -up, 0.0f, depth, MASK_SEEN, 0u};
    return follow(scene, ray, ONTO_ANYTHING).hit;
}

FN bool has_texels(SceneAddress scene, Surface surface) { return page_of(scene, surface) != NONE; }

// Whether nobody is meant to see this side: it is not drawn, or the survey found that no light reaches it.
FN bool is_inner_side(SceneAddress scene, Surface surface) {
    return !shows(scene, surface) || (PART(scene, surface.at.part).bake != NONE && !has_texels(scene, surface));
}

// A walk from surface to surface, as a path would take if all were white.
STRUCT(Walk) {
    Spot spot;
    uint part;
    bool back;
    float stride; // The length of the latest step. FAR_AWAY when that left the scene.
};

FN Walk walk_from(Surface surface) {
    Walk walk = {spot_on(surface), surface.at.part, surface.back, 0.0f};
    return walk;
}

FN Walk walk_on(SceneAddress scene, Walk walk, Dice dice) {
    Ray ray = {walk.spot.origin,
               sample_matt(walk.spot, draw(dice, DRAW_DIRECTION)),
               0.0f,
               THE(scene).ray_max,
               MASK_BLOCKS,
               0u};
    Hit hit = follow(scene, ray, draw(dice, DRAW_FATE)[0]).hit;
    walk.stride = FAR_AWAY;
    if (hit.part == NONE) return walk;
    Surface surface = surface_hit(scene, hit, ray.direction);
    walk = walk_from(surface);
    walk.spot.origin -= ray.direction * surface.offset;
    walk.stride = hit.distance;
    return walk;
}

#endif
