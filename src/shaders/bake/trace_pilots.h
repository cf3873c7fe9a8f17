// Kernel: adds some paths to a pilot's sums.
#ifndef SHADERS_BAKE_TRACE_PILOTS_H
#define SHADERS_BAKE_TRACE_PILOTS_H

#include "shaders/bake/guide_args.h"
#include "shaders/integrator/path.h"

FN void trace_pilots(GuideArgs args, uint index) {
    SceneAddress scene = args.scene;
    Pilot pilot = AT(args.pilots, index);
    SurfaceInteraction surface = surface_of(scene, pilot.point, pilot.flags);
    ShadingPoint sp = shading_point_on(surface);
    pilot.origin = pack3(sp.origin);
    pilot.normal = pack3(sp.geometric_normal);
    pilot.area = surface.area * pilot.area_share;
    uint rays = 0u;
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Path path = path_from(sp, sampler_for(args.seed, 0u, 0u, index * PILOT_PATHS + number, 0u), args.bounces);
        path.caustic_share = 1.0f;
        WHILE_IN_STEP(path.alive) {
            BsdfSample bounce = path_sample(path);
            float light = luminance(path_step(scene, REF(path), bounce));
            pilot.light += light;
            if (path.depth == 1u) {
                pilot.sum_of_squares += square(light);
                if (light > pilot.brightest) pilot.toward_brightest = pack3(bounce.direction);
                pilot.brightest = maxf(pilot.brightest, light);
            }
        }
        rays += path.rays;
    }
    AT(args.pilots, index) = pilot;
    count_rays(scene, index, rays);
}

#endif
