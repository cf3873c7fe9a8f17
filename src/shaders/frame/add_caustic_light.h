// Kernel: in the reference, adds the caustics on the diffuse lobe of each G-buffer sample.
#ifndef SHADERS_FRAME_ADD_CAUSTIC_LIGHT_H
#define SHADERS_FRAME_ADD_CAUSTIC_LIGHT_H

#include "shaders/frame/gbuffer.h"
#include "shaders/integrator/caustics.h"

// Gathering beams costs several paths, and has little noise. So only one in this many of a frame's samples does it.
#define CAUSTIC_STRIDE 16u

#define KERNEL_IS_HOT
FN void add_caustic_light(FrameArgs args, uint index) {
    uint samples = AT(args.view, 0).asked_samples, gathers = (samples + CAUSTIC_STRIDE - 1u) / CAUSTIC_STRIDE,
         rays = 0u;
    if (samples > 1u && args.sample_index % CAUSTIC_STRIDE != 0u) return;
    vec3 sum = splat3(0.0f);
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        if (!has(bsdf_lobes(point.bsdf), LOBE_DIFFUSE)) continue;
        float u = sample_2d(view_ray_of(args, index, slot).rng, DIM_LIGHT_CHOICE)[1];
        GatheredBeams gathered = gather_beams(args.caustics, point.sp, 0.0f, u);
        for (uint i = 0u; i < CAUSTIC_SAMPLES && gathered.light > 0.0f; i++)
            sum += sample_caustic(args.scene, args.caustics, point.sp, gathered.light, gathered.chosen[i], REF(rays))
                       .light *
                   point.bsdf.diffuse_albedo * point.occlusion;
    }
    if (rays == 0u) return;
    add_to_channel(args, CHANNEL_RADIANCE, index, sum * (to_float(samples) / to_float(gathers * CAUSTIC_SAMPLES)));
    count_rays(args.scene, index, rays);
}

#endif
