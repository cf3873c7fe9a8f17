// Kernel: adds the direct light of analytic lights, emitters and the environment to each G-buffer sample.
#ifndef SHADERS_FRAME_ADD_DIRECT_LIGHT_H
#define SHADERS_FRAME_ADD_DIRECT_LIGHT_H

#include "shaders/frame/spatial_reuse.h"
#include "shaders/integrator/next_event_estimation.h"

// Baked light is diffuse only, so a baked light still gives its highlight here.
HOT_FN vec3 glossy_response(SceneAddress scene, GBufferSample point, vec3 wo, uint lobes, LightSample light) {
    if (is_hemisphere_light(scene, light)) return bsdf_albedo(point.bsdf, lobes) * diffuse_response(point.sp, light);
    vec3 sum = splat3(0.0f);
    for (; lobes != 0u; lobes &= lobes - 1u)
        sum += light_response(point.bsdf, wo, light, WITH_LAYERS ? first_lobe(lobes) : LOBE_SPECULAR);
    return sum;
}

FN void add_direct_light_at(FrameArgs args, uint index, uint slot) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    GBufferSample point = read_gbuffer(args, slot);
    ViewRay view_ray = view_ray_of(args, index, slot);
    ShadingPoint sp = point.sp;
    bool shadowed = has(INSTANCE(scene, sp.instance).flags, INSTANCE_RECEIVES_SHADOWS);
    uint glossy = bsdf_lobes(point.bsdf) & GLOSSY_LOBES, traced = traced_lobes(view, point);
    bool reuses = reuses_shadows(args, slot);
    uint budget = light_budget(view, point, reuses), rays = 0u;
    LightSelector selector;
    bool has_selector = begin_light_selection(scene, sp, budget, view.asked_samples, view_ray.rng, REF(selector));

    // The selector's lights are summed apart for the ratio estimator, and their diffuse light without its albedo.
    vec3 sum = splat3(0.0f), selected_diffuse = splat3(0.0f), selected = splat3(0.0f);
    uint analytic_count = analytic_sample_count(scene, LIGHT_SAMPLES_PRIMARY);
    uint count = traced != 0u ? light_sample_count(scene, LIGHT_SAMPLES_PRIMARY) : analytic_count;
    // A foliage card's test takes the first turn. With a call of its own, the shader would hold a second copy of the
    // traversal, and voxel scenes would take nearly twice as long on NVIDIA's GPUs.
    bool tests_card = point.terminator_offset < 0.0f;
    for (uint number = 0u; number < count;) {
        // They take the place of the light samples for analytic lights that are not directional.
        bool selecting = !tests_card && has_selector && number == THE(scene).directional_count;
        SelectedLight next = {NONE, 0.0f};
        if (selecting) next = select_next_light(scene, sp, REF(selector));
        if (selecting && next.index == NONE) {
            number = analytic_count;
            continue;
        }
        LightSample light = tests_card  ? card_test(scene, sp)
                            : selecting ? sample_selected_light(scene, sp, next, view_ray.rng)
                                        : sample_light(scene, sp, number++, LIGHT_SAMPLES_PRIMARY, view_ray.rng);
        float diffuse = already_baked(scene, point.baked, light.index) ? 0.0f : diffuse_response(sp, light);
        uint lobes = light.index == NONE ? glossy & traced : glossy;
        vec3 specular = glossy_response(scene, point, view_ray.wo, lobes, light), lux = light.lux;
        if (!tests_card && !(largest(lux * (specular + diffuse)) > 0.0f)) continue;
        if (shadowed || light.index == NONE) lux *= trace_shadow(scene, sp, point.terminator_offset, light, REF(rays));
        if (tests_card) {
            if (largest(lux) == 0.0f) point.terminator_offset = 0.0f;
            tests_card = false;
        } else if (selecting) {
            selected_diffuse += lux * diffuse;
            selected += lux * specular;
        } else {
            sum += lux * (point.bsdf.diffuse_albedo * diffuse + specular);
        }
    }

    ShadowRatio ratio = {selected_diffuse, selector.unshadowed_selected, splat3(0.0f)};
    if (reuses && selector.min_probability < 1.0f)
        ratio.scale = point.bsdf.diffuse_albedo * selector.unshadowed_all;
    else
        selected += point.bsdf.diffuse_albedo * selected_diffuse;
    if (reuses) write_shadow_ratio(args, index, ratio);
    if (is_single_sample(view)) selected *= ratio_correction(selector.unshadowed_all, selector.unshadowed_selected);
    add_to_channel(args, CHANNEL_RADIANCE, index, sum + selected);
    count_rays(scene, index, rays);
}

FN void add_direct_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_DIRECT)) != NONE; slot = next_slot(args, slot))
        add_direct_light_at(args, index, slot);
}

#endif
