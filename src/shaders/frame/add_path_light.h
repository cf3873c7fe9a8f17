// Kernel: from each viewed point, follows a matt ray, where no bake has done so, and a reflected one. Outside the
// reference the first finds only the sky and emitters, and the second stops at the surface that it meets.
#ifndef SHADERS_FRAME_ADD_PATH_LIGHT_H
#define SHADERS_FRAME_ADD_PATH_LIGHT_H

#include "shaders/frame/gbuffer.h"
#include "shaders/integrator/path.h"

FN vec3 path_light(SceneAddress scene, GBufferSample point, ViewRay view_ray, uint reference_bounces,
                   INOUT(uint) rays) {
    ShadingPoint sp = point.sp;
    vec3 sum = splat3(0.0f);
    bool reference = reference_bounces > 0u;
    for (uint lobe = point.baked.known ? 1u : 0u; lobe < (point.bsdf.f90 > 0.0f ? 2u : 1u); lobe++) {
        Bounce bounce;
        vec3 weight = point.bsdf.diffuse;
        if (lobe == 0u) {
            bounce = diffuse_bounce(sp, view_ray.rng);
        } else {
            bounce.direction = sample_reflection(point.bsdf, view_ray.to_viewer, sample_2d(view_ray.rng, DIM_SPECULAR));
            BsdfEval reflection = reflection_toward(point.bsdf, view_ray.to_viewer, bounce.direction);
            bounce.pdf = maxf(reflection.pdf, 1e-6f);
            weight = reflection.response * (1.0f / bounce.pdf);
            if (dot(bounce.direction, sp.geometric_normal) < 0.0f)
                bounce.direction = mirrored(bounce.direction, sp.geometric_normal);
        }
        if (!(largest(weight) > 0.0f)) continue;
        Path path = path_from(sp, view_ray.rng, reference ? reference_bounces : lobe, !reference);
        sum += weight * path_trace(scene, REF(path), bounce, lobe == 0u ? MASK_SHADOW : MASK_VISIBLE);
        DEREF(rays) += path.rays;
    }
    return sum * point.bsdf.occlusion;
}

FN void add_path_light(FrameArgs args, uint entry) {
    uint index = AT(args.links, args.slots + entry);
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        uint rays = 0u;
        vec3 light = path_light(args.scene, read_gbuffer(args, slot), view_ray_of(args, index),
                                AT(args.view, 0).reference_bounces, REF(rays));
        add_to_channel(args, CHANNEL_INDIRECT, index, light);
        count_rays(args.scene, index, rays);
    }
}

#endif
