// Kernel: traces a path for each lobe of a G-buffer sample's BSDF, but for the diffuse lobe where that is baked.
//
// In the reference these are whole paths. In other frames the diffuse ray finds only the environment and emitters, and
// the specular ray takes the direct or baked light of the surface that it hits.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

#include "shaders/frame/gbuffer.h"
#include "shaders/integrator/path.h"

FN vec3 path_light(SceneAddress scene, GBufferSample point, ViewRay view_ray, uint lobes, uint reference_bounces,
                   INOUT(uint) rays) {
    vec3 sum = splat3(0.0f);
    bool reference = reference_bounces > 0u;
    for (; lobes != 0u; lobes &= lobes - 1u) {
        uint lobe = 1u << lowest_bit(lobes);
        bool diffuse = lobe == LOBE_DIFFUSE;
        vec2 u = sample_2d(view_ray.rng, diffuse ? DIM_DIRECTION : DIM_SPECULAR);
        BsdfSample bounce = bsdf_sample(point.bsdf, view_ray.wo, u, lobe);
        if (!(largest(bounce.weight) > 0.0f)) continue;
        Path path = path_from(point.sp, view_ray.rng, reference ? reference_bounces : diffuse ? 0u : 1u, !reference);
        sum += bounce.weight * path_trace(scene, REF(path), bounce, diffuse ? MASK_SHADOW : MASK_VISIBLE);
        DEREF(rays) += path.rays;
    }
    return sum * point.occlusion;
}

FN void add_path_light(FrameArgs args, uint entry) {
    uint index = AT(args.links, args.slots + entry);
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        uint rays = 0u;
        GBufferSample point = read_gbuffer(args, slot);
        vec3 light = path_light(args.scene, point, view_ray_of(args, index, slot),
                                traced_lobes(AT(args.view, 0), point), AT(args.view, 0).reference_bounces, REF(rays));
        add_to_channel(args, CHANNEL_INDIRECT, index, light);
        count_rays(args.scene, index, rays);
    }
}

#endif
