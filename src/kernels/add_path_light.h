// Kernel: from each viewed point, follows a matt ray, where no bake has done so, and a reflected one. Outside the
// reference the first finds only the sky and emitters, and the second stops at the surface that it meets.
#ifndef KERNELS_ADD_PATH_LIGHT_H
#define KERNELS_ADD_PATH_LIGHT_H

#include "kernels/path.h"
#include "kernels/viewed.h"

FN vec3 path_light(SceneAddress scene, Viewed point, Gaze gaze, uint reference_bounces, INOUT(uint) rays) {
    Spot spot = point.spot;
    vec3 sum = splat3(0.0f);
    bool reference = reference_bounces > 0u;
    for (uint lobe = point.baked.known ? 1u : 0u; lobe < (point.shading.grazing > 0.0f ? 2u : 1u); lobe++) {
        Bounce bounce;
        vec3 weight = point.shading.diffuse;
        if (lobe == 0u) {
            bounce = matt_bounce(spot, gaze.dice);
        } else {
            bounce.direction = sample_reflection(point.shading, gaze.to_viewer, draw(gaze.dice, DRAW_REFLECTION));
            Reflection reflection = reflection_toward(point.shading, gaze.to_viewer, bounce.direction);
            bounce.density = maxf(reflection.density, 1e-6f);
            weight = reflection.response * (1.0f / bounce.density);
            if (dot(bounce.direction, spot.face) < 0.0f) bounce.direction = mirrored(bounce.direction, spot.face);
        }
        if (!(largest(weight) > 0.0f)) continue;
        Path path = path_from(spot, gaze.dice, reference ? reference_bounces : lobe, !reference);
        sum += weight * path_gather(scene, REF(path), bounce, lobe == 0u ? MASK_BLOCKS : MASK_SEEN);
        DEREF(rays) += path.rays;
    }
    return sum * point.shading.occlusion;
}

FN void add_path_light(FrameArgs args, uint entry) {
    uint index = AT(args.links, args.slots + entry);
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        uint rays = 0u;
        vec3 light = path_light(args.scene, read_viewed(args, slot), gaze_of(args, index),
                                AT(args.view, 0).reference_bounces, REF(rays));
        add_to_plane(args, PLANE_PATHS, index, light);
        count_rays(args.scene, index, rays);
    }
}

#endif
