// The path tracer, a vertex at a time: sample, extend, scatter, next-event estimation. Texels, probes, reflections and
// the reference all gather light with it.
//
// Each vertex takes one lobe of its BSDF, chosen as the path arrives. A diffuse lobe's albedo goes into the throughput
// at once, so from there on the vertex is white, like the texel at which a bake's path starts.
#ifndef SHADERS_INTEGRATOR_PATH_H
#define SHADERS_INTEGRATOR_PATH_H

#include "shaders/integrator/group_sums.h"
#include "shaders/integrator/irradiance_cache.h"
#include "shaders/integrator/next_event_estimation.h"
#include "shaders/integrator/path_guide.h"
#include "shaders/integrator/photon.h"
#include "shaders/integrator/russian_roulette.h"
#include "shaders/light/bake_validity.h"
#include "shaders/light/sky.h"
#include "shaders/light/weathered_ground.h"
#include "shaders/material/layering.h"
#include "shaders/material/transmission.h"

#define MIRROR_BOUNCES 6u // A camera's view is followed so far in real time, with no Russian roulette.

STRUCT(Path) {
    // The current vertex.
    ShadingPoint sp;
    Bsdf bsdf; // This, `wo` and `offset` are set unless its lobe is diffuse.
    vec3 wo;
    BakedLight baked; // This, `cached` and `guide_cell` are set only if it is.
    vec3 cached;      // What the irradiance cache holds there, or NOT_CACHED.
    uint lobe, guide_cell;
    float offset;            // Of `sp` from the surface.
    float terminator_offset; // At the first vertex, if its caller sets it.

    // What has led to it.
    vec3 throughput;
    Sampler rng;
    float u_roulette;
    uint depth;        // Its own number, from 0.
    uint bounces_left; // After it.
    float alpha;       // The widest lobe before it, up to WIDENED_ALPHA.
    uint mask;         // MASK_VISIBLE while it carries a camera's view, through glossy lobes alone.
    // The share of its light samples that the first vertex gets as caustics instead. Its caller sets 1 if it does.
    float caustic_share;
    // Light samples go straight through glass, so MIS takes a refracted ray for a part of the one before it.
    float pdf, refracted_distance;
    uint rays;
    bool alive;

    // In a frame that is not the reference, a vertex is a mirror or else diffuse. The path ends at the first diffuse
    // one, with its direct and its baked light, unless it `traces_bounces` and no baked light is valid there.
    bool real_time, reads_bake, traces_bounces;
    bool has_noise;       // It has gone on from such a vertex, or met a surface that stops rays by chance.
    bool began_buried;    // Its first ray met a posed volume from within.
    float first_distance; // The length of its first ray.

    IrradianceCacheAddress cache; // In which it may end. Either may be null.
    PathGuideAddress guide;

    // With light groups, it also adds all that it finds to group_sums.h. Its caller sets the first two.
    uint groups;
    vec3 first_direction;
    uint cache_entry; // Of `cached`.
};

// From a white diffuse surface.
HOT_FN Path path_from(ShadingPoint sp, Sampler rng, uint bounces) {
    Path path;
    path.sp = sp;
    path.terminator_offset = path.offset = path.u_roulette = path.caustic_share = path.pdf = path.refracted_distance =
        0.0f;
    path.lobe = LOBE_DIFFUSE;
    path.bsdf = white_bsdf(sp);
    path.wo = sp.normal;
    path.baked = no_baked_light();
    path.cached = NOT_CACHED;
    path.guide_cell = NONE;
    path.throughput = splat3(1.0f);
    path.rng = rng;
    path.depth = path.rays = 0u;
    path.bounces_left = bounces;
    path.alpha = WIDENED_ALPHA;
    path.mask = MASK_SHADOW;
    path.alive = true;
    path.real_time = path.reads_bake = path.traces_bounces = path.began_buried = path.has_noise = false;
    path.first_distance = 0.0f;
    path.cache = NULL_ARRAY(IrradianceCacheAddress);
    path.guide = NULL_ARRAY(PathGuideAddress);
    path.groups = 0u;
    path.first_direction = splat3(0.0f);
    path.cache_entry = NONE;
    return path;
}

// From one of the REFLECTION_LOBES of a surface that a camera sees.
HOT_FN Path path_from_camera(ShadingPoint sp, Bsdf bsdf, vec3 wo, uint lobe, Sampler rng, uint bounces) {
    Path path = path_from(sp, rng, bounces);
    path.rng.seed += lobe - LOBE_DIFFUSE;
    path.lobe = lobe;
    path.bsdf = bsdf;
    path.wo = wo;
    path.alpha = 0.0f;
    path.mask = MASK_VISIBLE;
    return path;
}

HOT_FN bool is_cached(Path path) { return path.cached[0] >= 0.0f; }

HOT_FN bool sums_groups(Path path) { return WITH_GROUPS && path.groups != 0u; }

// Whether light samples see the vertex's lobe as a rougher one. See lobe_choice.h.
HOT_FN bool is_widened(Path path) {
    return has(path.lobe, GLOSSY_LOBES) && lobe_alpha(path.bsdf, path.lobe) < path.alpha;
}

// ---- Sampling ----

HOT_FN BsdfSample guided_diffuse_sample(Path path, vec2 u) {
    GuideSample guided = guide_sample(path.guide, path.guide_cell, path.sp.origin, u);
    vec3 wi = guided.guided ? guided.direction : lambert_sample(path.sp.normal, guided.u);
    float cosine_pdf = lambert_pdf(path.sp.normal, wi);
    float pdf = maxf(guided_pdf(path.guide, path.guide_cell, path.sp.origin, wi, cosine_pdf), MIN_BSDF_PDF);
    BsdfSample sampled = {dot(wi, path.sp.geometric_normal) < 0.0f ? mirrored(wi, path.sp.geometric_normal) : wi,
                          splat3(path.guide_cell == NONE ? 1.0f : cosine_pdf / pdf), pdf};
    return sampled;
}

// The path's next direction. Its pdf is the one for MIS weights.
HOT_FN BsdfSample path_sample(Path path) {
    vec2 u = sample_2d(path.rng, DIM_DIRECTION);
    if (path.lobe == LOBE_DIFFUSE) return guided_diffuse_sample(path, u);
    if (WITH_REFRACTION && path.lobe == LOBE_TRANSMISSION) return transmission_sample(path.bsdf, path.wo, u);
    BsdfSample sampled = bsdf_sample(path.bsdf, path.wo, u, path.lobe);
    if (is_widened(path)) sampled.pdf = widened_pdf(path.alpha);
    return sampled;
}

// ---- Extending and scattering ----

// In real time, a vertex is a mirror or clear glass, or else reflects all of its light diffusely. That has no noise.
HOT_FN uint lobes_in_real_time(INOUT(Bsdf) bsdf, uint lobes, uint bounces_left) {
    uint dominant = dominant_lobe(DEREF(bsdf), lobes);
    if (bounces_left > 0u && (dominant == LOBE_TRANSMISSION || lobe_alpha(DEREF(bsdf), dominant) < WIDENED_ALPHA))
        return dominant;
    DEREF(bsdf).diffuse_albedo = bsdf_albedo(DEREF(bsdf), lobes & REFLECTION_LOBES);
    return bsdf_lobes(DEREF(bsdf)) & (LOBE_DIFFUSE | LOBE_DIFFUSE_TRANSMISSION);
}

// Baked light is taken with the probability of its validity.
HOT_FN void find_baked_light(SceneAddress scene, INOUT(Path) path, SurfaceInteraction surface) {
    BakedLight baked = DEREF(path).reads_bake ? lightmap_light(scene, surface, surface.normal) : no_baked_light();
    if (baked.known && DEREF(path).traces_bounces) {
        float validity = bake_validity(scene, DEREF(path).sp, baked);
        if (validity < 1.0f && sample_2d(DEREF(path).rng, DIM_GUIDE)[0] >= validity) baked = no_baked_light();
    }
    if (baked.known && baked.bake == NONE)
        baked.light = probe_irradiance(scene, offset_ray_origin(surface), surface.normal);
    DEREF(path).baked = baked;
    DEREF(path).has_noise = DEREF(path).has_noise || !baked.known;
    if (!DEREF(path).traces_bounces) DEREF(path).bounces_left = 0u;
}

HOT_FN void scatter_diffusely(SceneAddress scene, INOUT(Path) path, SurfaceInteraction surface, Hit hit) {
    DEREF(path).lobe = LOBE_DIFFUSE;
    DEREF(path).caustic_share = 0.0f;
    if (DEREF(path).real_time) find_baked_light(scene, path, surface);
    if (!is_null(DEREF(path).cache)) {
        DEREF(path).cache_entry =
            cache_entry_at(DEREF(path).cache, hit, surface.back, DEREF(path).bounces_left, DEREF(path).depth == 1u);
        DEREF(path).cached = cached_irradiance(DEREF(path).cache, DEREF(path).cache_entry);
    }
    if (!is_cached(DEREF(path)))
        DEREF(path).guide_cell = guide_cell(DEREF(path).guide, surface.position, facing_of(surface.geometric_normal));
}

// Makes a surface that the path has hit its next vertex, unless it is black.
HOT_FN void path_scatter(SceneAddress scene, INOUT(Path) path, SurfaceInteraction surface, Hit hit, Bsdf bsdf, vec3 wo,
                         float u) {
    DEREF(path).bounces_left -= 1u;
    uint lobes = bsdf_lobes(bsdf);
    if (DEREF(path).real_time) lobes = lobes_in_real_time(REF(bsdf), lobes, DEREF(path).bounces_left);
    LobeChoice choice = choose_lobe(bsdf, lobes, u);
    if (choice.lobe == 0u) return;

    vec3 away = wo;
    if (WITH_LAYERS && choice.lobe == LOBE_DIFFUSE_TRANSMISSION) {
        away = mirrored(wo, surface.geometric_normal);
        surface = turned_over(surface);
    }
    DEREF(path).alive = true;
    DEREF(path).rng = sampler_next_vertex(DEREF(path).rng);
    DEREF(path).u_roulette = choice.u_remapped;
    DEREF(path).terminator_offset = 0.0f;
    DEREF(path).sp = shading_point_on(surface);
    DEREF(path).sp.origin += away * surface.offset; // In a corner, this keeps it on its own side of the wall.
    DEREF(path).throughput *= 1.0f / choice.pmf;
    if (has(choice.lobe, LOBE_DIFFUSE | LOBE_DIFFUSE_TRANSMISSION)) {
        DEREF(path).throughput *= lobe_albedo(bsdf, choice.lobe);
        scatter_diffusely(scene, path, surface, hit);
        return;
    }
    DEREF(path).lobe = choice.lobe;
    DEREF(path).bsdf = bsdf;
    DEREF(path).wo = wo;
    DEREF(path).offset = surface.offset;
    bool has_photons = DEREF(path).depth <= PHOTON_BOUNCES && !is_volume(scene, hit.instance);
    DEREF(path).caustic_share *= has_photons ? polish(lobe_alpha(bsdf, choice.lobe)) : 0.0f;
}

// Leaves the vertex, and returns the ray that does so.
HOT_FN Ray path_leave(SceneAddress scene, INOUT(Path) path, BsdfSample bounce) {
    ShadingPoint sp = DEREF(path).sp;
    Ray ray = {sp.origin, bounce.direction, 0.0f, THE(scene).ray_max, MASK_SHADOW, 0u};
    if (DEREF(path).lobe == LOBE_DIFFUSE) {
        DEREF(path).alpha = WIDENED_ALPHA;
        DEREF(path).mask = MASK_SHADOW;
    } else {
        DEREF(path).alpha = clampf(lobe_alpha(DEREF(path).bsdf, DEREF(path).lobe), DEREF(path).alpha, WIDENED_ALPHA);
        if (WITH_REFRACTION && dot(bounce.direction, sp.geometric_normal) < 0.0f)
            ray.origin -= (DEREF(path).wo + sp.geometric_normal * 2.0f) * DEREF(path).offset;
        ray.mask = DEREF(path).mask;
    }
    if (DEREF(path).lobe != LOBE_TRANSMISSION) {
        DEREF(path).pdf = bounce.pdf;
        DEREF(path).refracted_distance = 0.0f;
    }
    DEREF(path).throughput *= bounce.weight;
    DEREF(path).depth += 1u;
    DEREF(path).rays += 1u;
    DEREF(path).alive = false;
    DEREF(path).cached = NOT_CACHED;
    return ray;
}

// These two are times the throughput.
HOT_FN vec3 light_of_miss(SceneAddress scene, Path path, Ray ray) {
    vec3 light = path.throughput * sky_radiance(scene, ray, path.pdf);
    if (sums_groups(path)) add_to_group(THE(scene).sky_group, light, path.first_direction);
    return light;
}

HOT_FN vec3 light_of_hit(SceneAddress scene, Path path, vec3 direction, Hit hit, SurfaceInteraction surface) {
    ShadingPoint sp = path.sp;
    if (WITH_REFRACTION && path.lobe == LOBE_TRANSMISSION) {
        hit.distance += path.refracted_distance;
        sp.origin -= direction * path.refracted_distance;
        sp.normal = direction;
    }
    Emission emission = emission_with_mis(scene, sp, direction, path.pdf, hit, surface);
    vec3 light = path.throughput * emission.radiance;
    if (sums_groups(path)) add_to_group(INSTANCE(scene, emission.instance).group, light, path.first_direction);
    return light;
}

// Traces the path's next ray. Returns the emission or environment light that it finds, times the throughput and the MIS
// weight.
FN vec3 path_extend(SceneAddress scene, INOUT(Path) path, BsdfSample bounce) {
    Ray ray = path_leave(scene, path, bounce);
    bool last = DEREF(path).bounces_left == 0u;
    bool voxels_emit = WITH_VOLUMES && has(THE(scene).flags, SCENE_HAS_EMISSIVE_VOXELS);
    bool only_misses_count = last && is_null(THE(scene).emitters) && !voxels_emit;
    if (only_misses_count) ray.flags = RAY_ANY_HIT;
    vec2 u = has(THE(scene).flags, SCENE_HAS_TRANSPARENCY) ? sample_2d(DEREF(path).rng, DIM_ROULETTE)
                                                           : sample_2d_unstratified(DEREF(path).rng, DIM_ROULETTE);
    bool refracts = ray.mask == MASK_VISIBLE && DEREF(path).alpha < WIDENED_ALPHA && !last;
    TransparentHit traced = trace_to_refraction(scene, ray, only_misses_count ? STOP_AT_OPAQUE : u[0], refracts);
    DEREF(path).throughput *= traced.transmittance;
    DEREF(path).has_noise = DEREF(path).has_noise || traced.by_chance;
    if (DEREF(path).depth == 1u)
        DEREF(path).first_distance = traced.hit.instance == NONE ? FAR_AWAY : traced.hit.distance;
    if (traced.hit.instance == NONE) return light_of_miss(scene, DEREF(path), ray);
    if (only_misses_count) return splat3(0.0f);

    SurfaceInteraction surface = surface_hit(scene, traced.hit, ray.direction);
    if (DEREF(path).depth == 1u) DEREF(path).began_buried = surface.back && is_posed_part(scene, traced.hit.instance);
    vec3 emitted = light_of_hit(scene, DEREF(path), ray.direction, traced.hit, surface);
    if (WITH_REFRACTION) DEREF(path).refracted_distance += traced.hit.distance;
    if (last) return emitted;
    // A ray stands for a wide cone, so a coarse mip level is as right, and stays in the processor's cache.
    TextureLookup lookup = {surface.at, square(0.03f * traced.hit.distance) / maxf(surface.area, 1e-20f), false};
    Bsdf bsdf = bsdf_at(scene, surface, lookup, -ray.direction, traced.refracts);
    // A reflection shows an unlit surface as a camera does.
    if (ray.mask == MASK_VISIBLE && has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT))
        return emitted + DEREF(path).throughput * bsdf.diffuse_albedo;
    if (has_weathered_ground(scene)) bsdf = weathered_roughly(scene, surface, bsdf);
    path_scatter(scene, path, surface, traced.hit, bsdf, -ray.direction, u[1]);
    return emitted;
}

// ---- Next-event estimation ----

// As light_response(), for the vertex's lobe.
HOT_FN vec3 vertex_response(SceneAddress scene, Path path, LightSample light) {
    if (path.lobe == LOBE_DIFFUSE) {
        float value = lambert_pdf(path.sp.normal, light.direction);
        if (light.pdf == 0.0f || value == 0.0f) return splat3(value);
        float pdf = guided_pdf(path.guide, path.guide_cell, path.sp.origin, light.direction, value);
        return splat3(value * mis_weight(light.pdf, pdf));
    }
    if (is_hemisphere_light(scene, light)) return lobe_albedo(path.bsdf, path.lobe) * diffuse_response(path.sp, light);
    bool widened = is_widened(path);
    BsdfEval eval = bsdf_evaluate(widened ? bsdf_widened(THE(scene).dfg, path.bsdf, path.wo, path.alpha) : path.bsdf,
                                  path.wo, light.direction, path.lobe);
    float weight = light.pdf == 0.0f ? 1.0f : mis_weight(light.pdf, widened ? widened_pdf(path.alpha) : eval.pdf);
    return eval.value * (weight * (1.0f - path.caustic_share));
}

HOT_FN bool plays_roulette(Path path) {
    if (!path.real_time) return path.depth > 0u;
    return path.traces_bounces && (path.has_noise || path.mask != MASK_VISIBLE || path.depth > MIRROR_BOUNCES);
}

HOT_FN void path_roulette(INOUT(Path) path) {
    vec3 albedo = DEREF(path).lobe == LOBE_DIFFUSE ? splat3(1.0f) : lobe_albedo(DEREF(path).bsdf, DEREF(path).lobe);
    float survival = survival_probability(DEREF(path).throughput * albedo, DEREF(path).depth);
    DEREF(path).alive = DEREF(path).u_roulette < survival;
    if (DEREF(path).alive) DEREF(path).throughput *= 1.0f / survival;
}

HOT_FN void add_cached_groups(Path path) {
    for (uint group = 0u; group < path.groups; group++)
        add_to_group(group, path.throughput * cached_irradiance(path.cache, path.cache_entry + 1u + group),
                     path.first_direction);
}

// The direct light at the path's vertex. Where baked light or the cache holds the rest, adds that and ends the path.
// The cache holds the light of emitters and the environment, so they are not sampled there. Nor are analytic lights at
// the first vertex, where they have a pass of their own.
FN LightSum path_next_event(SceneAddress scene, INOUT(Path) path) {
    uint analytic = analytic_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    uint end = is_cached(DEREF(path)) ? analytic : light_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    if (DEREF(path).lobe == LOBE_TRANSMISSION) end = 0u;
    LightSum sum = no_light_sum();
    for (uint number = DEREF(path).depth == 0u ? analytic : 0u; number < end; number++) {
        LightSample light = sample_light(scene, DEREF(path).sp, number, LIGHT_SAMPLES_INDIRECT, DEREF(path).rng);
        vec3 reflected = DEREF(path).throughput * light.lux * vertex_response(scene, DEREF(path), light);
        if (!(largest(reflected) > 0.0f) || already_baked(scene, DEREF(path).baked, light.index)) continue;
        reflected *= trace_shadow(scene, DEREF(path).sp, DEREF(path).terminator_offset, light, REF(DEREF(path).rays));
        sum = light_sum_add(sum, reflected, light.direction);
        if (sums_groups(DEREF(path)))
            add_to_group(light.group, reflected,
                         DEREF(path).depth == 0u ? light.direction : DEREF(path).first_direction);
    }
    if (sums_groups(DEREF(path)) && is_cached(DEREF(path))) add_cached_groups(DEREF(path));
    if (DEREF(path).baked.known || is_cached(DEREF(path))) {
        sum.light += DEREF(path).throughput * (DEREF(path).baked.known ? DEREF(path).baked.light : DEREF(path).cached);
        DEREF(path).alive = false;
    } else if (plays_roulette(DEREF(path))) {
        path_roulette(path);
    }
    return sum;
}

// ---- Whole paths ----

// All the light that is found from one vertex to the next.
HOT_FN vec3 path_step(SceneAddress scene, INOUT(Path) path, BsdfSample bounce) {
    vec3 light = path_extend(scene, path, bounce);
    return DEREF(path).alive ? light + path_next_event(scene, path).light : light;
}

// The radiance that arrives along a first sample, without its weight.
FN vec3 path_trace(SceneAddress scene, INOUT(Path) path, BsdfSample bounce) {
    vec3 radiance = splat3(0.0f);
    bounce.weight = splat3(1.0f);
    WHILE_IN_STEP(DEREF(path).alive) {
        radiance += path_step(scene, path, bounce);
        if (DEREF(path).alive) bounce = path_sample(DEREF(path));
    }
    return radiance;
}

#endif
