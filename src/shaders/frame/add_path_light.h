// Kernel: traces a path for each lobe of a G-buffer sample's BSDF, but for the diffuse lobe where that is baked.
//
// In the reference these are whole paths. In other frames the diffuse ray finds only the environment and emitters, and
// a glossy ray goes by way of mirrors and glass to a surface whose direct or baked light it takes.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

#include "shaders/frame/gbuffer.h"
#include "shaders/integrator/path.h"

#define REAL_TIME_BOUNCES 6u

FN vec3 path_light(SceneAddress scene, GBufferSample point, ViewRay view_ray, uint lobes, uint reference_bounces,
                   INOUT(uint) rays) {
    vec3 sum = splat3(0.0f);
    bool reference = reference_bounces > 0u;
    for (; lobes != 0u; lobes &= lobes - 1u) {
        uint lobe = first_lobe(lobes);
        bool diffuse = lobe == LOBE_DIFFUSE;
        uint bounces = reference ? reference_bounces : diffuse ? 0u : REAL_TIME_BOUNCES;
        Path path = path_from_camera(point.sp, point.bsdf, view_ray.wo, lobe, view_ray.rng, bounces);
        path.real_time = !reference;
        path.caustic_share = reference && diffuse ? 1.0f : 0.0f;
        BsdfSample bounce = path_sample(path);
        vec3 weight = diffuse ? point.bsdf.diffuse_albedo : bounce.weight;
        if (!(largest(weight) > 0.0f)) continue;
        sum += weight * path_trace(scene, REF(path), bounce);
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
