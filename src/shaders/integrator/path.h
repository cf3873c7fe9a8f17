// The path tracer, a vertex at a time. Texels, probes, reflections and the reference all gather light with it.
// Every bounce is Lambertian, with the base colour.
#ifndef SHADERS_INTEGRATOR_PATH_H
#define SHADERS_INTEGRATOR_PATH_H

#include "shaders/integrator/irradiance_cache.h"
#include "shaders/light/light_sampling.h"
#include "shaders/light/lightmap.h"
#include "shaders/light/procedural_background.h"
#include "shaders/material/material.h"

STRUCT(Path) {
    ShadingPoint sp;
    vec3 throughput;
    Sampler rng;
    uint bounces_left;
    uint rays;
    bool alive;
    bool reads_baked;             // Where it meets baked light, it takes that and ends.
    BakedLight baked;             // At the spot.
    float travelled;              // The length of the latest ray.
    IrradianceCacheAddress cache; // On which it may end. Or null.
    vec3 beyond;                  // What the patch at the spot holds, or UNKNOWN_LIGHT.
};

FN Path path_from(ShadingPoint sp, Sampler rng, uint bounces, bool reads_baked) {
    Path path = {sp,           splat3(1.0f),
                 rng,          bounces,
                 0u,           true,
                 reads_baked,  no_baked_light(),
                 0.0f,         NULL_ARRAY(IrradianceCacheAddress),
                 UNKNOWN_LIGHT};
    return path;
}

FN bool is_cached(Path path) { return path.beyond[0] >= 0.0f; }

// Samples the lights from the path's spot: the lamps if `with_analytic`, and the emitters and the sky unless a patch
// has them.
FN Gathered path_sample_lights(SceneAddress scene, INOUT(Path) path, bool with_analytic) {
    Gathered sum = nothing_gathered();
    ShadingPoint sp = DEREF(path).sp;
    uint slots = is_cached(DEREF(path)) ? analytic_light_slots(scene, LIGHT_SAMPLES_INDIRECT)
                                        : light_slots(scene, LIGHT_SAMPLES_INDIRECT);
    for (uint slot = with_analytic ? 0u : analytic_light_slots(scene, LIGHT_SAMPLES_INDIRECT); slot < slots; slot++) {
        LightSample light = sample_light(scene, sp, slot, LIGHT_SAMPLES_INDIRECT, DEREF(path).rng);
        vec3 sent = DEREF(path).throughput * light.beam.lux * diffuse_response(sp, light.beam);
        if (!(largest(sent) > 0.0f) || already_baked(scene, DEREF(path).baked, light.lamp)) continue;
        sent *= trace_shadow(scene, sp, 0.0f, light.beam, REF(DEREF(path).rays));
        sum = gathered_with(sum, sent, light.beam.direction);
    }
    return sum;
}

// Moves the path to a surface that it has hit, or ends it there. `chance` decides the Russian roulette.
FN void path_scatter(SceneAddress scene, INOUT(Path) path, SurfaceInteraction surface, vec3 direction, float chance) {
    // A bounce stands for a wide cone, so a coarse level of the texture is as right, and stays in the cache.
    TextureLookup lookup = {surface.at, square(0.03f * DEREF(path).travelled) / maxf(surface.area, 1e-20f), false};
    vec3 throughput =
        DEREF(path).throughput *
        xyz(base_color_at(scene, surface.at, sample_textures(scene, lookup, TEXTURE_BIT(MAP_BASE_COLOR))));
    float survival = minf(8.0f * largest(throughput), 1.0f);
    if (chance >= survival) return;

    DEREF(path).alive = true;
    DEREF(path).bounces_left -= 1u;
    DEREF(path).throughput = throughput * (1.0f / survival);
    DEREF(path).rng = sampler_next_vertex(DEREF(path).rng);
    DEREF(path).sp = shading_point_on(surface);
    DEREF(path).sp.origin -= direction * surface.offset; // In a corner, this keeps it on its own side of the wall.
    if (DEREF(path).reads_baked) DEREF(path).baked = baked_light(scene, surface);
}

// Sends the path along a direction that was drawn with `density`. Returns what it finds glowing there.
FN vec3 path_extend(SceneAddress scene, INOUT(Path) path, vec3 direction, float pdf, uint mask) {
    ShadingPoint sp = DEREF(path).sp;
    bool last = DEREF(path).bounces_left == 0u;
    // A frame sees glowing voxels and their reflections. Only a bake and the reference are lit by them.
    bool voxels_emit =
        WITH_VOLUMES && has(THE(scene).flags, SCENE_HAS_EMISSIVE_VOXELS) && !(last && DEREF(path).reads_baked);
    bool only_sky_matters = last && is_null(THE(scene).emitters) && !voxels_emit;
    vec2 fate = has(THE(scene).flags, SCENE_HAS_TRANSPARENCY) ? sample_2d(DEREF(path).rng, DIM_ROULETTE)
                                                              : sample_2d_unstratified(DEREF(path).rng, DIM_ROULETTE);
    Ray ray = {sp.origin, direction, 0.0f, THE(scene).ray_max, mask, only_sky_matters ? RAY_ANY_HIT : 0u};
    TransparentHit traced = trace_transparent(scene, ray, only_sky_matters ? STOP_AT_OPAQUE : fate[0]);
    DEREF(path).rays += 1u;
    DEREF(path).alive = false;
    DEREF(path).throughput *= traced.tint;
    DEREF(path).travelled = FAR_AWAY;
    // A reflection shows no painted disc, since the key light has its own highlight.
    if (traced.hit.instance == NONE && mask == MASK_VISIBLE && THE(scene).background.shown != 0u &&
        is_null(THE(scene).sky.cdf))
        return DEREF(path).throughput * background_gradient(THE(scene).background, direction);
    if (traced.hit.instance == NONE) return DEREF(path).throughput * sky_found(THE(scene).sky, direction, pdf);
    if (only_sky_matters) return splat3(0.0f);

    SurfaceInteraction surface = surface_hit(scene, traced.hit, direction);
    vec3 found = DEREF(path).throughput * emission_with_mis(scene, traced.hit, surface, sp.origin, sp.normal, pdf);
    if (voxels_emit && is_volume(scene, traced.hit.instance) && !surface.back)
        found = DEREF(path).throughput * unpack3(MATERIAL_AT(scene, surface.at).emission);
    DEREF(path).travelled = traced.hit.distance;
    if (!last) path_scatter(scene, path, surface, direction, fate[1]);
    if (DEREF(path).alive && !is_null(DEREF(path).cache))
        DEREF(path).beyond = cached_irradiance(DEREF(path).cache, traced.hit, surface.back, DEREF(path).bounces_left);
    return found;
}

// The direct light at the path's spot; or where light is baked there or a patch has it, all of it, which ends the path.
FN Gathered path_next_event(SceneAddress scene, INOUT(Path) path, bool with_analytic) {
    Gathered sum = path_sample_lights(scene, path, with_analytic);
    if (DEREF(path).baked.known || is_cached(DEREF(path))) {
        sum.light += DEREF(path).throughput * (DEREF(path).baked.known ? DEREF(path).baked.light : DEREF(path).beyond);
        DEREF(path).alive = false;
    }
    return sum;
}

STRUCT(Bounce) {
    vec3 direction;
    float pdf;
};

FN Bounce diffuse_bounce(ShadingPoint sp, Sampler rng) {
    vec3 direction = sample_diffuse(sp, sample_2d(rng, DIM_DIRECTION));
    Bounce bounce = {direction, maxf(diffuse_pdf(sp, direction), 1e-6f)};
    return bounce;
}

// All the light that comes back along a direction. The first ray meets the parts in `mask`.
FN vec3 path_trace(SceneAddress scene, INOUT(Path) path, Bounce bounce, uint mask) {
    vec3 light = splat3(0.0f);
    WHILE_IN_STEP(DEREF(path).alive) {
        light += path_extend(scene, path, bounce.direction, bounce.pdf, mask);
        if (DEREF(path).alive) light += path_next_event(scene, path, true).light;
        if (DEREF(path).alive) bounce = diffuse_bounce(DEREF(path).sp, DEREF(path).rng);
        mask = MASK_SHADOW;
    }
    return light;
}

#endif
