// Kernel: traces a ray from an analytic light or an emitter, and makes a hot spot of what it lights. The analytic
// lights have `rays_a_light` each, and the emitters share the rest.
#ifndef SHADERS_BAKE_TRACE_FROM_LIGHTS_H
#define SHADERS_BAKE_TRACE_FROM_LIGHTS_H

#include "shaders/bake/guide_args.h"
#include "shaders/light/light_sampling.h"

#define EMITTER_LUX_SAMPLES 4u

STRUCT(LightRay) {
    Ray ray;
    float steradians; // From an analytic light: what the ray stands for.
    float lumens;     // From an emitter.
};

FN LightRay ray_from_analytic_light(GpuLight light, uint rays, Sampler rng) {
    float height = light.kind != LIGHT_POINT ? 1.0f
                   : light.cone_scale > 0.0f ? clampf(1.0f + light.cone_offset / light.cone_scale, 0.0f, 2.0f)
                                             : 2.0f;
    Ray ray = {unpack3(light.position),
               sample_cone(unpack3(light.forward), height, sample_2d(rng, DIM_DIRECTION)),
               light.bulb_radius,
               FAR_AWAY,
               MASK_SHADOW,
               0u};
    LightRay emitted = {ray, 2.0f * PI * height / to_float(rays), 0.0f};
    return emitted;
}

FN LightRay ray_from_emitter(SceneAddress scene, uint rays, Sampler rng) {
    LightNodes tree = THE(scene).emitter_tree;
    vec2 u = sample_2d(rng, DIM_LIGHT_CHOICE);
    uint emitter = light_tree_sample_power(tree, u[0]);
    SurfaceInteraction surface = emitter_surface(scene, emitter, sample_triangle(sample_2d(rng, DIM_POSITION)));
    bool double_sided = has(EMITTER(scene, emitter).flags, EMITTER_DOUBLE_SIDED);
    if (double_sided && u[1] < 0.5f) surface = turned_over(surface);
    Ray ray = {offset_ray_origin(surface),
               lambert_sample(surface.geometric_normal, sample_2d(rng, DIM_DIRECTION)),
               0.0f,
               FAR_AWAY,
               MASK_SHADOW,
               0u};
    LightRay emitted = {ray, 0.0f, (double_sided ? 2.0f : 1.0f) * PI * light_tree_power(tree) / to_float(rays)};
    return emitted;
}

// Unshadowed, from one analytic light, or from all emitters if that is NONE.
FN float lux_at(SceneAddress scene, ShadingPoint sp, uint light, Sampler rng) {
    uint samples = light == NONE ? EMITTER_LUX_SAMPLES : 1u;
    float sum = 0.0f;
    for (uint i = 0u; i < samples; i++) {
        vec2 u = sample_2d(rng, DIM_LIGHT + i);
        LightSample sampled = light == NONE ? sample_emissive_triangle(scene, sp.origin, sp.normal, u)
                                            : sample_chosen_light(scene, sp, light, 1.0f, u);
        sum += luminance(sampled.lux) * maxf(dot(sampled.direction, sp.geometric_normal), 0.0f);
    }
    return sum / to_float(samples);
}

FN void trace_from_lights(GuideArgs args, uint index) {
    SceneAddress scene = args.scene;
    uint light = THE(scene).directional_count + index / args.rays_a_light;
    if (light >= THE(scene).light_count) light = NONE;
    Sampler rng = sampler_for(hash32(args.seed + light), 0u, 0u, light == NONE ? index : index % args.rays_a_light, 0u);
    LightRay emitted = light == NONE ? ray_from_emitter(scene, args.emitter_rays, rng)
                                     : ray_from_analytic_light(AT(THE(scene).lights, light), args.rays_a_light, rng);
    Hit hit = trace_transparent(scene, emitted.ray, STOP_AT_MOSTLY_OPAQUE).hit;
    count_rays(scene, index, 1u);
    if (hit.instance == NONE) return;

    SurfaceInteraction surface = surface_hit(scene, hit, emitted.ray.direction);
    float lux = lux_at(scene, shading_point_on(surface), light, rng);
    if (!(lux > 0.0f)) return;
    float cosine = maxf(-dot(surface.geometric_normal, emitted.ray.direction), 0.1f);
    float area = emitted.steradians * square(hit.distance) / cosine + emitted.lumens / lux;
    // The material's factors are good enough for a guide.
    bool passes = sample_2d(rng, DIM_ROULETTE)[0] < MATERIAL_AT(scene, surface.at).diffuse_transmission;
    float albedo = luminance(passes ? unpack3(MATERIAL_AT(scene, surface.at).diffuse_transmission_color)
                                    : xyz(unpack4(MATERIAL_AT(scene, surface.at).base_color)));
    if (passes) surface = turned_over(surface);
    HotSpot spot = {pack3(offset_ray_origin(surface)), pack3(surface.geometric_normal), albedo * lux * (1.0f / PI),
                    area};
    AT(args.hot_spots, index) = spot;
}

#endif
