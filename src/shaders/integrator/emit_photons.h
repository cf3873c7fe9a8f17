// Kernel: makes a photon from a light sample at a source. It is about to hit the source, from just above.
#ifndef SHADERS_INTEGRATOR_EMIT_PHOTONS_H
#define SHADERS_INTEGRATOR_EMIT_PHOTONS_H

#include "shaders/integrator/photon.h"
#include "shaders/light/shadow_rays.h"
#include "shaders/sampling/mis.h"

FN void emit_photons(PhotonArgs args, uint index) {
    SceneAddress scene = args.scene;
    uint number = (args.first + index) / photons_a_source(scene), kind = (args.first + index) % photons_a_source(scene);
    PhotonSource source = AT(args.sources, number);
    SurfaceInteraction surface = surface_at(scene, source.instance, source.triangle, unpack2(source.barycentrics));
    if (has(kind, 1u)) surface = turned_over(surface);
    ShadingPoint sp = shading_point_on(surface);
    Sampler rng = sampler_for(args.seed, 0u, 0u, number, 0u);
    LightSample light = sample_light(scene, sp, kind >> 1, LIGHT_SAMPLES_PRIMARY, rng);

    // Paths find the rest of a light that is not small. The photons that carry little of one are thinned out.
    float share = light.pdf > 0.0f ? mis_weight(light.pdf, widened_pdf(WIDENED_ALPHA)) : 1.0f;
    float survival = is_hemisphere_light(scene, light) ? 0.0f : minf(4.0f * share, 1.0f);
    float cosine = dot(light.direction, surface.geometric_normal);
    vec3 flux = splat3(0.0f);
    uint rays = 0u;
    if (cosine > 1e-3f && largest(light.lux) > 0.0f && sample_2d(rng, DIM_ROULETTE)[0] < survival)
        flux = light.lux * (cosine * surface.area * source.area_share * share / survival) *
               trace_shadow(scene, sp, 0.0f, light, REF(rays));
    float height = 2.0f * surface.offset / maxf(cosine, 1e-3f);
    Photon photon = {pack3(surface.position + light.direction * height), pack3(-light.direction), pack3(flux), 0.0f,
                     light.group};
    AT(args.photons, index) = photon;
    count_rays(scene, index, rays);
}

#endif
