// Kernel: traces a path for each of the traced lobes of a G-buffer sample's BSDF.
//
// In the reference these are whole paths. In other frames they end wherever baked light is valid, or in the radiance
// cache. In a frame that traces no bounces, the diffuse ray finds only the environment and emitters, and a glossy ray
// goes by way of mirrors and glass to a surface whose direct or baked light it takes.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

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

FN uint lobes_left_out(FrameArgs args, uint index) {
    return lobes_traced_already(args, index) | (path_source(args, index, LOBE_DIFFUSE) != index ? LOBE_DIFFUSE : 0u) |
           (path_source(args, index, GLOSSY_LOBES) != index ? GLOSSY_LOBES : 0u);
}

// The index by which the sample votes in the radiance cache, or NONE.
FN uint request_of(FrameArgs args, View view, uint index) {
    if (!reuses_paths(args) || !has(PATH_SOURCE(args, index), FIRST_OF_BLOCK)) return NONE;
    return view.first_block + block_of(args, index);
}

FN void add_path_light(FrameArgs args, uint entry) {
    uint index = listed_for_paths(args, entry), rays = 0u, left_out = lobes_left_out(args, index);
    uint request = request_of(args, AT(args.view, 0), index);
    vec3 diffuse = splat3(0.0f), specular = diffuse, diffuse_albedo = diffuse, specular_albedo = diffuse;
    float strongest = 0.0f;
    uint reflection = 0u; // Of the strongest glossy lobe.
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        ViewRay view_ray = view_ray_of(args, index, slot);
        TracedLobes traced = traced_lobes(AT(args.view, 0), point);
        diffuse_albedo += traced.diffuse_albedo;
        for (uint lobes = traced.lobes & ~left_out; lobes != 0u; lobes &= lobes - 1u) {
            uint lobe = first_lobe(lobes);
            ViewRay lobe_ray = view_ray;
            if (has(shared_lobes(args, index), lobe)) lobe_ray.rng = block_sampler(args, AT(args.view, 0), index);
            Path path = path_of_lobe(AT(args.view, 0), point, lobe_ray, lobe);
            BsdfSample bounce = first_bounce(AT(args.view, 0), path);
            float share = glossy_share(point, traced, lobe);
            vec3 weight = lobe == LOBE_DIFFUSE ? traced.diffuse_albedo : bounce.weight * share;
            if (lobe != LOBE_DIFFUSE) specular_albedo += lobe_albedo(point.bsdf, lobe) * share;
            if (!(largest(weight) > 0.0f)) continue;
            vec3 light = never_black(args, weight) * path_trace_to_cache(args, REF(path), bounce, REF(request));
            rays += path.rays;
            if (lobe == LOBE_DIFFUSE) {
                diffuse += light;
                continue;
            }
            specular += light;
            if (luminance(weight) <= strongest) continue;
            strongest = luminance(weight);
            reflection = float_bits(path.first_distance) | (path.has_noise ? HAS_NOISE : 0u);
        }
    }
    if (!is_null(args.signals))
        write_channel(args, CHANNEL_SPECULAR_INDIRECT, index, demodulated(args, specular, specular_albedo), reflection);
    add_to_channel(args, CHANNEL_INDIRECT, index,
                   is_null(args.signals) ? diffuse + specular : demodulated(args, diffuse, diffuse_albedo));
    count_rays(args.scene, index, rays);
}

#endif
