// The path tracer, a vertex at a time. Texels, probes, reflections and the reference all gather light with it.
// Every bounce is Lambertian, with the base colour.
#ifndef KERNELS_PATH_H
#define KERNELS_PATH_H

#include "kernels/baked.h"
#include "kernels/lights.h"
#include "kernels/painted_sky.h"
#include "kernels/patch.h"

STRUCT(Path) {
    Spot spot;
    vec3 throughput;
    Dice dice;
    uint bounces_left;
    uint rays;
    bool alive;
    bool reads_baked;       // Where it meets baked light, it takes that and ends.
    BakedLight baked;       // At the spot.
    float travelled;        // The length of the latest ray.
    PatchesAddress patches; // On which it may end. Or null.
    vec3 beyond;            // What the patch at the spot holds, or UNKNOWN_LIGHT.
};

FN Path path_from(Spot spot, Dice dice, uint bounces, bool reads_baked) {
    Path path = {spot,         splat3(1.0f),
                 dice,         bounces,
                 0u,           true,
                 reads_baked,  no_baked_light(),
                 0.0f,         NULL_ARRAY(PatchesAddress),
                 UNKNOWN_LIGHT};
    return path;
}

FN bool is_on_patch(Path path) { return path.beyond[0] >= 0.0f; }

// Samples the lights from the path's spot: the lamps if `with_lamps`, and the emitters and the sky unless a patch has
// them.
FN Gathered path_sample_lights(SceneAddress scene, INOUT(Path) path, bool with_lamps) {
    Gathered sum = nothing_gathered();
    Spot spot = DEREF(path).spot;
    uint slots = is_on_patch(DEREF(path)) ? lamp_slots(scene, LAMPS_IN_BOUNCE) : light_slots(scene, LAMPS_IN_BOUNCE);
    for (uint slot = with_lamps ? 0u : lamp_slots(scene, LAMPS_IN_BOUNCE); slot < slots; slot++) {
        LightSample light = sample_light(scene, spot, slot, LAMPS_IN_BOUNCE, DEREF(path).dice);
        vec3 sent = DEREF(path).throughput * light.beam.lux * matt_response(spot, light.beam);
        if (!(largest(sent) > 0.0f) || already_baked(scene, DEREF(path).baked, light.lamp)) continue;
        sent *= unshadowed(scene, spot, 0.0f, light.beam, REF(DEREF(path).rays));
        sum = gathered_with(sum, sent, light.beam.direction);
    }
    return sum;
}

// Moves the path to a surface that it has hit, or ends it there. `chance` decides the Russian roulette.
FN void path_land(SceneAddress scene, INOUT(Path) path, Surface surface, vec3 direction, float chance) {
    // A bounce stands for a wide cone, so a coarse level of the texture is as right, and stays in the cache.
    Lookup lookup = {surface.at, square(0.03f * DEREF(path).travelled) / maxf(surface.area, 1e-20f), false};
    vec3 throughput = DEREF(path).throughput *
                      xyz(base_color_at(scene, surface.at, read_maps(scene, lookup, MAP_BIT(MAP_BASE_COLOR))));
    float survival = minf(8.0f * largest(throughput), 1.0f);
    if (chance >= survival) return;

    DEREF(path).alive = true;
    DEREF(path).bounces_left -= 1u;
    DEREF(path).throughput = throughput * (1.0f / survival);
    DEREF(path).dice = next_dice(DEREF(path).dice);
    DEREF(path).spot = spot_on(surface);
    DEREF(path).spot.origin -= direction * surface.offset; // In a corner, this keeps it on its own side of the wall.
    if (DEREF(path).reads_baked) DEREF(path).baked = baked_light(scene, surface);
}

// Sends the path along a direction that was drawn with `density`. Returns what it finds glowing there.
FN vec3 path_advance(SceneAddress scene, INOUT(Path) path, vec3 direction, float density, uint mask) {
    Spot spot = DEREF(path).spot;
    bool last = DEREF(path).bounces_left == 0u;
    // A frame sees glowing voxels and their reflections. Only a bake and the reference are lit by them.
    bool voxels_glow =
        WITH_VOLUMES && has(THE(scene).flags, SCENE_HAS_GLOWING_VOXELS) && !(last && DEREF(path).reads_baked);
    bool only_sky_matters = last && is_null(THE(scene).emitters) && !voxels_glow;
    vec2 fate = has(THE(scene).flags, SCENE_HAS_VEILS) ? draw(DEREF(path).dice, DRAW_FATE)
                                                       : draw_roughly(DEREF(path).dice, DRAW_FATE);
    Ray ray = {spot.origin, direction, 0.0f, THE(scene).ray_max, mask, only_sky_matters ? RAY_ANY_HIT : 0u};
    Passage passage = follow(scene, ray, only_sky_matters ? NEVER_BY_CHANCE : fate[0]);
    DEREF(path).rays += 1u;
    DEREF(path).alive = false;
    DEREF(path).throughput *= passage.tint;
    DEREF(path).travelled = FAR_AWAY;
    // A reflection shows no painted disc, since the key light has its own highlight.
    if (passage.hit.part == NONE && mask == MASK_SEEN && THE(scene).painting.shown != 0u && is_null(THE(scene).sky.cdf))
        return DEREF(path).throughput * painted_gradient(THE(scene).painting, direction);
    if (passage.hit.part == NONE) return DEREF(path).throughput * sky_found(THE(scene).sky, direction, density);
    if (only_sky_matters) return splat3(0.0f);

    Surface surface = surface_hit(scene, passage.hit, direction);
    vec3 found =
        DEREF(path).throughput * emission_found(scene, passage.hit, surface, spot.origin, spot.normal, density);
    if (voxels_glow && is_volume(scene, passage.hit.part) && !surface.back)
        found = DEREF(path).throughput * unpack3(FINISH_AT(scene, surface.at).emission);
    DEREF(path).travelled = passage.hit.distance;
    if (!last) path_land(scene, path, surface, direction, fate[1]);
    if (DEREF(path).alive && !is_null(DEREF(path).patches))
        DEREF(path).beyond = patch_light(DEREF(path).patches, passage.hit, surface.back, DEREF(path).bounces_left);
    return found;
}

// The direct light at the path's spot; or where light is baked there or a patch has it, all of it, which ends the path.
FN Gathered path_look(SceneAddress scene, INOUT(Path) path, bool with_lamps) {
    Gathered sum = path_sample_lights(scene, path, with_lamps);
    if (DEREF(path).baked.known || is_on_patch(DEREF(path))) {
        sum.light += DEREF(path).throughput * (DEREF(path).baked.known ? DEREF(path).baked.light : DEREF(path).beyond);
        DEREF(path).alive = false;
    }
    return sum;
}

STRUCT(Bounce) {
    vec3 direction;
    float density;
};

FN Bounce matt_bounce(Spot spot, Dice dice) {
    vec3 direction = sample_matt(spot, draw(dice, DRAW_DIRECTION));
    Bounce bounce = {direction, maxf(matt_density(spot, direction), 1e-6f)};
    return bounce;
}

// All the light that comes back along a direction. The first ray meets the parts in `mask`.
FN vec3 path_gather(SceneAddress scene, INOUT(Path) path, Bounce bounce, uint mask) {
    vec3 light = splat3(0.0f);
    WHILE_IN_STEP(DEREF(path).alive) {
        light += path_advance(scene, path, bounce.direction, bounce.density, mask);
        if (DEREF(path).alive) light += path_look(scene, path, true).light;
        if (DEREF(path).alive) bounce = matt_bounce(DEREF(path).spot, DEREF(path).dice);
        mask = MASK_BLOCKS;
    }
    return light;
}

#endif
