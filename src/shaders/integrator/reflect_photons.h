// Kernel: traces a photon, and replaces it with its reflection in a polished lobe, if it has one. `distance` is then
// that of the photon that was traced.
#ifndef SHADERS_INTEGRATOR_REFLECT_PHOTONS_H
#define SHADERS_INTEGRATOR_REFLECT_PHOTONS_H

#include "shaders/integrator/photon.h"
#include "shaders/material/layering.h"

#define PHOTON_FOOTPRINT 1e-3f // Of the scene's diagonal, for reading textures.

FN float distance_out_of(Ray ray, vec3 low, vec3 high) {
    vec3 inverse = inverse_direction(ray.direction);
    return maxf(smallest(max3((low - ray.origin) * inverse, (high - ray.origin) * inverse)), 0.0f);
}

FN void reflect_photons(PhotonArgs args, uint index) {
    SceneAddress scene = args.scene;
    Photon photon = AT(args.photons, index);
    if (!(largest(unpack3(photon.flux)) > 0.0f)) return;
    // Photons from one light sample of neighbouring sources are stratified against each other.
    uint number = args.first + index, kinds = args.bounce == 0u ? photons_a_source(scene) : 1u;
    Sampler rng = sampler_for(args.seed + 1u + args.bounce + (number % kinds << 8), 0u, 0u, number / kinds, 0u);
    vec2 u = sample_2d(rng, DIM_ROULETTE);
    Ray ray = {unpack3(photon.origin), unpack3(photon.direction), 0.0f, THE(scene).ray_max, MASK_SHADOW, 0u};
    TransparentHit traced = trace_transparent(scene, ray, u[0]);
    count_rays(scene, index, 1u);
    Hit hit = traced.hit;
    AT(args.photons, index).flux = pack3(splat3(0.0f));
    AT(args.photons, index).distance = hit.instance == NONE
                                           ? minf(distance_out_of(ray, unpack3(args.low), unpack3(args.high)), ray.far)
                                           : hit.distance;
    if (hit.instance == NONE || is_volume(scene, hit.instance) || args.bounce == args.most_bounces) return;
    // Where surfaces coincide, only the sources on the one that rays hit count.
    if (args.bounce == 0u && (hit.instance != AT(args.sources, number / kinds).instance ||
                              hit.element != AT(args.sources, number / kinds).triangle))
        return;

    SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
    float width = PHOTON_FOOTPRINT * length(unpack3(args.high) - unpack3(args.low));
    TextureLookup lookup = {surface.at, square(width) / maxf(surface.area, 1e-20f), false};
    Bsdf bsdf = bsdf_at(scene, surface, lookup, -ray.direction, false);
    uint polished = (lobe_alpha(bsdf, LOBE_SPECULAR) < POLISHED_ALPHA ? LOBE_SPECULAR : 0u) |
                    (lobe_alpha(bsdf, LOBE_CLEARCOAT) < POLISHED_ALPHA ? LOBE_CLEARCOAT : 0u);
    LobeChoice choice = choose_lobe(bsdf, bsdf_lobes(bsdf) & polished, u[1]);
    if (choice.lobe == 0u) return;
    BsdfSample bounce = bsdf_sample(bsdf, -ray.direction, sample_2d(rng, DIM_DIRECTION), choice.lobe);
    vec3 weight = traced.transmittance * bounce.weight * (polish(lobe_alpha(bsdf, choice.lobe)) / choice.pmf);
    float survival = args.bounce == 0u ? 1.0f : args.survival * minf(2.0f * largest(weight), 1.0f);
    if (choice.u_remapped >= survival) return;
    AT(args.photons, index).origin = pack3(offset_ray_origin(surface) - ray.direction * surface.offset);
    AT(args.photons, index).direction = pack3(bounce.direction);
    AT(args.photons, index).flux = pack3(unpack3(photon.flux) * weight * (1.0f / survival));
}

#endif
