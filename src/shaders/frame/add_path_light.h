// Kernel: traces a path for each of the traced lobes of a G-buffer sample's BSDF.
//
// In the reference these are whole paths. In other frames they end wherever baked light is valid. In a frame that
// traces no bounces, the diffuse ray finds only the environment and emitters, and a glossy ray goes by way of mirrors
// and glass to a surface whose direct or baked light it takes.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

#include "shaders/frame/noisy_light.h"
#include "shaders/integrator/path.h"

#define MOST_TRACED_BOUNCES 64u // Russian roulette has ended nearly all paths by then.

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

FN void add_path_light(FrameArgs args, uint entry) {
    uint index = AT(args.links, args.slots + entry), rays = 0u, left_out = lobes_traced_already(args, index);
    vec3 diffuse = splat3(0.0f), specular = splat3(0.0f);
    float strongest = 0.0f;
    uint reflection = 0u; // Of the strongest glossy lobe.
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        ViewRay view_ray = view_ray_of(args, index, slot);
        TracedLobes traced = traced_lobes(AT(args.view, 0), point);
        for (uint lobes = traced.lobes & ~left_out; lobes != 0u; lobes &= lobes - 1u) {
            uint lobe = first_lobe(lobes);
            Path path = path_of_lobe(AT(args.view, 0), point, view_ray, lobe);
            BsdfSample bounce = path_sample(path);
            vec3 weight =
                lobe == LOBE_DIFFUSE ? traced.diffuse_albedo : bounce.weight * glossy_share(point, traced, lobe);
            if (!(largest(weight) > 0.0f)) continue;
            vec3 light = never_black(args, weight) * path_trace(args.scene, REF(path), bounce);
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
    if (is_null(args.signals))
        diffuse += specular;
    else
        write_channel(args, CHANNEL_SPECULAR_INDIRECT, index, specular, reflection);
    add_to_channel(args, CHANNEL_INDIRECT, index, diffuse);
    count_rays(args.scene, index, rays);
}

#endif
