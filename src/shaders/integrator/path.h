// The path tracer, a vertex at a time: extend, scatter, next-event estimation. Texels, probes, reflections and the
// reference all gather light with it.
//
// Past its first ray a path takes the diffuse lobe alone, with the base colour for an albedo. The albedo goes into the
// throughput as the path arrives at a vertex, so the BSDF there is white.
#ifndef SHADERS_INTEGRATOR_PATH_H
#define SHADERS_INTEGRATOR_PATH_H

#include "shaders/integrator/irradiance_cache.h"
#include "shaders/integrator/next_event_estimation.h"
#include "shaders/integrator/russian_roulette.h"
#include "shaders/light/procedural_background.h"
#include "shaders/material/layering.h"

STRUCT(Path) {
    ShadingPoint sp;         // The current vertex.
    float terminator_offset; // At the first vertex, if its caller sets it.
    vec3 throughput;
    Sampler rng;
    uint bounces_left;
    uint rays; // Traced so far.
    bool alive;
    bool reads_baked;             // It ends at the first lightmap or probes that it meets, and takes their light.
    BakedLight baked;             // At the vertex.
    float ray_length;             // Of the latest ray.
    IrradianceCacheAddress cache; // In which it may end. Or null.
    vec3 cached;                  // What the cache holds at the vertex, or NOT_CACHED.
};

FN Path path_from(ShadingPoint sp, Sampler rng, uint bounces, bool reads_baked) {
    Path path = {sp,
                 0.0f,
                 splat3(1.0f),
                 rng,
                 bounces,
                 0u,
                 true,
                 reads_baked,
                 no_baked_light(),
                 0.0f,
                 NULL_ARRAY(IrradianceCacheAddress),
                 NOT_CACHED};
    return path;
}

FN bool is_cached(Path path) { return path.cached[0] >= 0.0f; }

// Makes a surface that the path has hit its next vertex, if it survives Russian roulette.
FN void path_scatter(SceneAddress scene, INOUT(Path) path, SurfaceInteraction surface, vec3 direction,
                     float u_roulette) {
    // A diffuse ray stands for a wide cone, so a coarse mip level is as right, and stays in the processor's cache.
    TextureLookup lookup = {surface.at, square(0.03f * DEREF(path).ray_length) / maxf(surface.area, 1e-20f), false};
    Bsdf bsdf = bsdf_at(scene, surface, lookup, -direction, false);
    vec3 throughput = DEREF(path).throughput * bsdf_albedo(bsdf, bsdf_lobes(bsdf) & REFLECTION_LOBES);
    float survival = survival_probability(throughput);
    if (u_roulette >= survival) return;

    DEREF(path).alive = true;
    DEREF(path).bounces_left -= 1u;
    DEREF(path).throughput = throughput * (1.0f / survival);
    DEREF(path).rng = sampler_next_vertex(DEREF(path).rng);
    DEREF(path).terminator_offset = 0.0f;
    DEREF(path).sp = shading_point_on(surface);
    DEREF(path).sp.origin -= direction * surface.offset; // In a corner, this keeps it on its own side of the wall.
    if (DEREF(path).reads_baked) DEREF(path).baked = baked_light(scene, surface);
}

// Traces the path's next ray, in a direction that was sampled with `pdf`, against the instances in `mask`. Returns the
// emission or environment light that the ray finds, times the throughput and the MIS weight.
FN vec3 path_extend(SceneAddress scene, INOUT(Path) path, vec3 direction, float pdf, uint mask) {
    ShadingPoint sp = DEREF(path).sp;
    bool last = DEREF(path).bounces_left == 0u;
    bool voxels_emit = WITH_VOLUMES && has(THE(scene).flags, SCENE_HAS_EMISSIVE_VOXELS);
    bool only_misses_count = last && is_null(THE(scene).emitters) && !voxels_emit;
    vec2 u = has(THE(scene).flags, SCENE_HAS_TRANSPARENCY) ? sample_2d(DEREF(path).rng, DIM_ROULETTE)
                                                           : sample_2d_unstratified(DEREF(path).rng, DIM_ROULETTE);
    Ray ray = {sp.origin, direction, 0.0f, THE(scene).ray_max, mask, only_misses_count ? RAY_ANY_HIT : 0u};
    TransparentHit traced = trace_transparent(scene, ray, only_misses_count ? STOP_AT_OPAQUE : u[0]);
    DEREF(path).rays += 1u;
    DEREF(path).alive = false;
    DEREF(path).throughput *= traced.transmittance;
    DEREF(path).ray_length = FAR_AWAY;
    // A reflection shows the background without its sun, since the directional light has a highlight of its own.
    if (traced.hit.instance == NONE && mask == MASK_VISIBLE && THE(scene).background.shown != 0u &&
        is_null(THE(scene).environment.cdf))
        return DEREF(path).throughput * background_gradient(THE(scene).background, direction);
    if (traced.hit.instance == NONE)
        return DEREF(path).throughput * environment_with_mis(THE(scene).environment, direction, pdf);
    if (only_misses_count) return splat3(0.0f);

    SurfaceInteraction surface = surface_hit(scene, traced.hit, direction);
    vec3 emitted = DEREF(path).throughput * emission_with_mis(scene, sp, direction, pdf, traced.hit, surface);
    DEREF(path).ray_length = traced.hit.distance;
    if (!last) path_scatter(scene, path, surface, direction, u[1]);
    // A reflection shows an unlit surface as a camera does, in its base colour, which is now in the throughput.
    if (mask == MASK_VISIBLE && DEREF(path).alive && has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT)) {
        emitted += DEREF(path).throughput;
        DEREF(path).alive = false;
    }
    if (DEREF(path).alive && !is_null(DEREF(path).cache))
        DEREF(path).cached = cached_irradiance(DEREF(path).cache, traced.hit, surface.back, DEREF(path).bounces_left);
    return emitted;
}

// The direct light at the path's vertex. Where baked light or the cache holds the rest, adds that and ends the path.
// The cache holds the light of emitters and the environment, so they are not sampled there.
FN LightSum path_next_event(SceneAddress scene, INOUT(Path) path, bool with_analytic) {
    uint analytic = analytic_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    uint end = is_cached(DEREF(path)) ? analytic : light_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    LightSum sum =
        estimate_direct(scene, DEREF(path).sp, DEREF(path).terminator_offset, DEREF(path).throughput, DEREF(path).baked,
                        with_analytic ? 0u : analytic, end, DEREF(path).rng, REF(DEREF(path).rays));
    if (DEREF(path).baked.known || is_cached(DEREF(path))) {
        sum.light += DEREF(path).throughput * (DEREF(path).baked.known ? DEREF(path).baked.light : DEREF(path).cached);
        DEREF(path).alive = false;
    }
    return sum;
}

HOT_FN BsdfSample diffuse_bounce(ShadingPoint sp, Sampler rng) {
    return bsdf_sample(white_bsdf(sp), sp.normal, sample_2d(rng, DIM_DIRECTION), LOBE_DIFFUSE);
}

// The radiance that arrives along a BSDF sample, without its weight. The first ray meets the instances in `mask`.
FN vec3 path_trace(SceneAddress scene, INOUT(Path) path, BsdfSample bounce, uint mask) {
    vec3 radiance = splat3(0.0f);
    WHILE_IN_STEP(DEREF(path).alive) {
        radiance += path_extend(scene, path, bounce.direction, bounce.pdf, mask);
        if (DEREF(path).alive) radiance += path_next_event(scene, path, true).light;
        if (DEREF(path).alive) bounce = diffuse_bounce(DEREF(path).sp, DEREF(path).rng);
        mask = MASK_SHADOW;
    }
    return radiance;
}

#endif
