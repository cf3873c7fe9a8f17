// Kernel: traces a path for each of the traced lobes of a G-buffer sample's BSDF.
//
// In the reference these are whole paths. In other frames they end wherever baked light is valid, or in the radiance
// cache. In a frame that traces no bounces, the diffuse ray finds only the environment and emitters, and a glossy ray
// goes by way of mirrors and glass to a surface whose direct or baked light it takes.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

#include "shaders/frame/fog_in_view.h"
#include "shaders/frame/noisy_light.h"
#include "shaders/frame/radiance_cache.h"

HOT_FN Path path_of_lobe(View view, GBufferSample point, ViewRay view_ray, uint lobe) {
    bool is_reference = view.reference_bounces > 0u, diffuse = lobe == LOBE_DIFFUSE;
    uint bounces = is_reference                ? view.reference_bounces
                   : view.traces_bounces != 0u ? MOST_TRACED_BOUNCES
                   : diffuse                   ? 0u
                                               : MIRROR_BOUNCES;
    Path path = path_from_camera(point.sp, point.bsdf, view_ray.wo, lobe, view_ray.rng, bounces);
    path.real_time = !is_reference;
    path.reads_bake = view.reads_bake != 0u;
    path.traces_bounces = view.traces_bounces != 0u;
    path.caustic_share = is_reference && diffuse ? 1.0f : 0.0f;
    return path;
}

// Even the smoothest lobe has a tail, which would speckle the edge of a bright reflection.
HOT_FN BsdfSample first_bounce(View view, Path path) {
    BsdfSample bounce = path_sample(path);
    vec3 reflected = -mirrored(path.wo, path.bsdf.normal);
    if (is_single_sample(view) && path.lobe == LOBE_SPECULAR &&
        path.bsdf.alpha + (WITH_LAYERS ? path.bsdf.layers.extra_alpha : 0.0f) <= MIN_ALPHA &&
        dot(reflected, path.sp.geometric_normal) > 0.0f)
        bounce.direction = reflected;
    return bounce;
}

// The index by which the path votes in the radiance cache, or NONE. A block has one vote.
FN uint request_of(FrameArgs args, ListedPath listed) {
    bool votes = reuses_paths(args) && has(PATH_SOURCE(args, listed.index), FIRST_OF_BLOCK) &&
                 listed.is_diffuse == has(PATH_KINDS(args, listed.index), PATH_DIFFUSE);
    return votes ? AT(args.view, 0).first_block + block_of(args, listed.index) : NONE;
}

FN void add_path_light(FrameArgs args, uint entry) {
    ListedPath listed = listed_path(args, entry);
    uint index = listed.index, rays = 0u, request = request_of(args, listed);
    vec3 nits = splat3(0.0f), albedo = splat3(0.0f);
    float strongest = 0.0f;
    uint reflection = 0u; // Of the strongest lobe.
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        ViewRay view_ray = view_ray_of(args, index, slot);
        TracedLobes traced = traced_lobes(AT(args.view, 0), point);
        uint lobes = traced.lobes & (listed.is_diffuse ? LOBE_DIFFUSE : GLOSSY_LOBES);
        if (listed.is_diffuse) albedo += traced.diffuse_albedo;
        if (has(shared_lobes(args, index), lobes)) view_ray.rng = block_sampler(args, AT(args.view, 0), index);
        for (; lobes != 0u; lobes &= lobes - 1u) {
            uint lobe = first_lobe(lobes);
            Path path = path_of_lobe(AT(args.view, 0), point, view_ray, lobe);
            BsdfSample bounce = first_bounce(AT(args.view, 0), path);
            float share = glossy_share(point, traced, lobe);
            vec3 weight = listed.is_diffuse ? traced.diffuse_albedo : bounce.weight * share;
            if (!listed.is_diffuse) albedo += lobe_albedo(point.bsdf, lobe) * share;
            if (!(largest(weight) > 0.0f)) continue;
            vec3 light = path_trace_to_cache(args, REF(path), bounce, REF(request));
            if (has_weather_fog(args.scene) && !listed.is_diffuse)
                light =
                    fogged_reflection(args.scene, AT(args.view, 0).eye, point.sp.origin, path.first_distance, light);
            nits += never_black(args, weight) * light;
            rays += path.rays;
            if (luminance(weight) <= strongest) continue;
            strongest = luminance(weight);
            reflection = float_bits(path.first_distance) | (path.has_noise ? HAS_NOISE : 0u);
        }
    }
    if (is_denoising(args)) nits = demodulated(args, nits, albedo);
    if (listed.is_diffuse)
        add_to_channel(args, CHANNEL_INDIRECT, index, nits);
    else
        write_channel(args, CHANNEL_SPECULAR_INDIRECT, index, nits, reflection);
    count_rays(args.scene, index, rays);
}

#endif
