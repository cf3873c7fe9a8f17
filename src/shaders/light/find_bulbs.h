// Kernel: finds whether an analytic light is inside a bulb: a glowing shell that is there for show, such as an emissive
// sphere, a voxel or the diffuser of a recessed light. The light's shadow rays then pass through that shell's glowing
// surfaces, and through nothing else.
//
// Rays from the light find one shell after another. A shell is a bulb if it shuts the light in, glows outward, has far
// more room outside than inside, and is small beside the scene. So a screen near a light still casts a shadow, and so
// do the walls of a room that glows.
#ifndef SHADERS_LIGHT_FIND_BULBS_H
#define SHADERS_LIGHT_FIND_BULBS_H

#include "shaders/material/transparency.h"
#include "shaders/sampling/warps.h"

#define BULB_RAYS 32u
#define LARGEST_BULB 0.33f        // A `bulb_radius`, over the diagonal of the scene.
#define MAX_BULB_SHELLS 3u        // A filament, and both sides of its glass.
#define BULB_ENCLOSED_SHARE 0.75f // Of the rays.
#define BULB_ROOM_OUTSIDE 4.0f    // In the shell's mean radii.

DEVICE_ARRAY(WritableLights, GpuLight, 16)

STRUCT(FindBulbsArgs) {
    SceneAddress scene;
    WritableLights lights; // The scene's.
    UintTable chosen;      // Those that are to be looked at. None is directional.
    float largest_bulb;
    uint padding;
};

#define SHELL_GLOWS 1u
#define SHELL_GLOWS_OUTWARD 2u
#define SHELL_IS_SOLID 4u // The ray met the back of a single-sided surface, so it was inside a solid.

// For each ray, at its latest hit.
THREAD_LOCAL float shell_distances[BULB_RAYS];
THREAD_LOCAL uint shell_flags[BULB_RAYS];

// Moves the rays that are at a glowing surface on to the next one. Returns the geometric mean of the distances at which
// they meet another that glows, or 0 if none does.
FN float trace_next_shell(SceneAddress scene, vec3 position) {
    float log_sum = 0.0f, glowing = 0.0f;
    for (uint i = 0u; i < BULB_RAYS; i++) {
        if (!has(shell_flags[i], SHELL_GLOWS)) continue;
        Ray ray = {position, fibonacci_sphere(i, BULB_RAYS), shell_distances[i] * 1.001f, FAR_AWAY, MASK_SHADOW, 0u};
        Hit hit = trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit;
        shell_distances[i] = hit.instance == NONE ? FAR_AWAY : hit.distance;
        shell_flags[i] = 0u;
        if (hit.instance == NONE) continue;
        SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
        if (!is_drawn_side(scene, surface)) shell_flags[i] = SHELL_IS_SOLID;
        if (!glows_at(scene, surface.at)) continue;
        shell_flags[i] |= SHELL_GLOWS | (is_drawn_side(scene, turned_over(surface)) ? SHELL_GLOWS_OUTWARD : 0u);
        log_sum += log2f(hit.distance);
        glowing += 1.0f;
    }
    return glowing > 0.0f ? exp2f(log_sum / glowing) : 0.0f;
}

FN float bulb_radius_at(SceneAddress scene, vec3 position, float largest_bulb) {
    for (uint i = 0u; i < BULB_RAYS; i++) {
        shell_distances[i] = 0.0f;
        shell_flags[i] = SHELL_GLOWS;
    }
    float bulb_radius = 0.0f, radius = 0.0f, mean = 0.0f;
    uint outward = 0u; // A bit for each ray that left the latest shell where it glows outward.
    for (uint shell = 0u; shell <= MAX_BULB_SHELLS; shell++) {
        float next_mean = trace_next_shell(scene, position);
        uint leaving = 0u, with_room = 0u;
        for (; outward != 0u; outward &= outward - 1u, leaving++)
            if (shell_distances[lowest_bit(outward)] > BULB_ROOM_OUTSIDE * mean) with_room++;
        if (leaving > 0u && 8u * with_room >= leaving) bulb_radius = radius;

        // What glows much farther off than the rest is no part of the shell. The margin is for gaps between the rays.
        mean = next_mean;
        radius = 0.0f;
        for (uint i = 0u; i < BULB_RAYS; i++) {
            if (shell_distances[i] > BULB_ROOM_OUTSIDE * mean) shell_flags[i] &= SHELL_IS_SOLID;
            if (has(shell_flags[i], SHELL_GLOWS)) radius = maxf(radius, 2.0f * shell_distances[i]);
            if (has(shell_flags[i], SHELL_GLOWS_OUTWARD)) outward |= 1u << i;
        }
        float enclosed = 0.0f;
        for (uint i = 0u; i < BULB_RAYS; i++)
            if (shell_distances[i] <= radius || has(shell_flags[i], SHELL_IS_SOLID)) enclosed += 1.0f;
        if (radius == 0.0f || radius > largest_bulb || enclosed < BULB_ENCLOSED_SHARE * to_float(BULB_RAYS)) break;
    }
    return bulb_radius;
}

FN void find_bulbs(FindBulbsArgs args, uint index) {
    uint light = AT(args.chosen, index);
    if (!has(AT(args.lights, light).flags, LIGHT_CASTS_SHADOWS)) return;
    AT(args.lights, light).bulb_radius =
        bulb_radius_at(args.scene, unpack3(AT(args.lights, light).position), args.largest_bulb);
}

#endif
