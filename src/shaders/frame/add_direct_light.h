// Kernel: adds the direct light of analytic lights, emitters and the environment to each G-buffer sample.
#ifndef SHADERS_FRAME_ADD_DIRECT_LIGHT_H
#define SHADERS_FRAME_ADD_DIRECT_LIGHT_H

#include "shaders/frame/noisy_light.h"
#include "shaders/frame/spatial_reuse.h"
#include "shaders/integrator/next_event_estimation.h"

// A visibility sample's direct light in nits, by the signals that a denoiser would take it for.
STRUCT(DirectLight) {
    vec3 clean; // Highlights of small lights, and the diffuse light of the few that cast hard shadows.
    vec3 shadowed, unshadowed;
    vec3 diffuse, specular; // Of emitters and the environment.
    uint shadowed_slot;     // That with the most `unshadowed`.
    float most_unshadowed;
};

// Baked light is diffuse only, so an analytic light gives all of its highlight here, baked or not.
HOT_FN vec3 glossy_response(SceneAddress scene, GBufferSample point, vec3 wo, TracedLobes traced, LightSample light) {
    uint lobes = GLOSSY_LOBES & (light.index == NONE ? traced.lobes : bsdf_lobes(point.bsdf));
    if (is_hemisphere_light(scene, light)) return bsdf_albedo(point.bsdf, lobes) * diffuse_response(point.sp, light);
    vec3 sum = splat3(0.0f);
    for (; lobes != 0u; lobes &= lobes - 1u) {
        uint lobe = WITH_LAYERS ? first_lobe(lobes) : LOBE_SPECULAR;
        sum += light_response(point.bsdf, wo, light, lobe) *
               (light.index == NONE ? glossy_share(point, traced, lobe) : 1.0f);
    }
    return sum;
}

// How much of an analytic light's diffuse light the point's bake does not give.
FN float unbaked_share(SceneAddress scene, GBufferSample point, uint light) {
    return already_baked(scene, point.baked, light) ? point.traced_share : 1.0f;
}

FN bool is_area_light(SceneAddress scene, uint light) {
    return AT(THE(scene).lights, light).kind == LIGHT_RECTANGLE || AT(THE(scene).lights, light).kind == LIGHT_DISK;
}

FN bool has_noisy_shadow(SceneAddress scene, uint light) {
    return AT(THE(scene).lights, light).half_size.x > 0.0f || AT(THE(scene).lights, light).kind == LIGHT_HEMISPHERE ||
           (has_many_lights(scene) && light >= THE(scene).directional_count);
}

// The lux that those lights would give with no shadows, roughly. Just 1 where a point may have too many to weigh.
FN float unshadowed_lux(SceneAddress scene, GBufferSample point, LightSelection selection) {
    if (THE(scene).light_count > THE(scene).directional_count + MAX_CANDIDATES_REALTIME) return 1.0f;
    float lux = luminance(selection.unshadowed_all);
    uint count = has_many_lights(scene) ? THE(scene).directional_count : THE(scene).light_count;
    for (uint i = 0u; i < count; i++)
        if (has_noisy_shadow(scene, i))
            lux += estimate_lux(AT(THE(scene).lights, i), point.sp) * unbaked_share(scene, point, i) *
                   (has_weather(scene) ? luminance(weather_weight(scene, i, point.sp.origin)) : 1.0f);
    return lux;
}

FN void add_noisy_shadows(INOUT(DirectLight) sum, uint slot, vec3 shadowed, vec3 unshadowed) {
    DEREF(sum).shadowed += shadowed;
    DEREF(sum).unshadowed += unshadowed;
    if (luminance(unshadowed) <= DEREF(sum).most_unshadowed) return;
    DEREF(sum).most_unshadowed = luminance(unshadowed);
    DEREF(sum).shadowed_slot = slot;
}

FN void add_direct_light_at(FrameArgs args, uint index, uint slot, INOUT(DirectLight) sum) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    GBufferSample point = read_gbuffer(args, slot);
    ViewRay view_ray = view_ray_of(args, index, slot);
    ShadingPoint sp = point.sp;
    bool shadowed = has(INSTANCE(scene, sp.instance).flags, INSTANCE_RECEIVES_SHADOWS);
    TracedLobes traced = traced_lobes(view, point);
    // A large light's highlight is as noisy as an emitter's, and joins it where the point has that signal.
    bool denoises_highlights =
        has(traced.lobes, GLOSSY_LOBES) && !has(traced.baked, GLOSSY_LOBES) && is_denoising(args);
    traced.lobes &= ~lobes_traced_already(args, index);
    bool reuses = reuses_shadows(args, slot), denoises = is_denoised(args, SIGNAL_SHADOWS);
    uint budget = light_budget(view, point, reuses || denoises), rays = 0u;
    LightSelection selection = select_lights(scene, sp, budget, view.asked_samples, view_ray.rng);

    // Diffuse light is summed without its albedo, and the selected lights apart, for the ratio estimator.
    vec3 hard = splat3(0.0f), soft = splat3(0.0f), selected_diffuse = splat3(0.0f), selected = splat3(0.0f);
    uint analytic_count = analytic_sample_count(scene, LIGHT_SAMPLES_PRIMARY);
    uint count = traced.lobes != 0u ? light_sample_count(scene, LIGHT_SAMPLES_PRIMARY) : analytic_count;
    // A foliage card's test takes the first turn. With a call of its own, the shader would hold a second copy of the
    // traversal, and voxel scenes would take nearly twice as long on NVIDIA's GPUs.
    bool tests_card = point.terminator_offset < 0.0f;
    for (uint number = 0u, taken = 0u; number < count;) {
        // They take the place of the light samples for analytic lights that are not directional.
        bool selecting = !tests_card && selection.is_made && number == THE(scene).directional_count;
        if (selecting && taken == selection.count) {
            number = analytic_count;
            continue;
        }
        // A block's pixels aim at one point of an emitter or the sky, so a GPU's lanes keep together.
        Sampler rng = view_ray.rng;
        if (number >= analytic_count) rng = block_sampler(args, view, index);
        LightSample light = tests_card  ? card_test(scene, sp)
                            : selecting ? sample_selected_light(scene, sp, selected_lights[taken++], view_ray.rng)
                                        : sample_light(scene, sp, number++, LIGHT_SAMPLES_PRIMARY, rng);
        float share = light.index != NONE               ? unbaked_share(scene, point, light.index)
                      : has(traced.lobes, LOBE_DIFFUSE) ? 1.0f
                                                        : 0.0f;
        float diffuse = share * diffuse_response(sp, light);
        vec3 specular = glossy_response(scene, point, view_ray.wo, traced, light), lux = light.lux;
        if (!tests_card && !(largest(lux * (specular + diffuse)) > 0.0f)) continue;
        if (shadowed || light.index == NONE) lux *= trace_shadow(scene, sp, point.terminator_offset, light, REF(rays));
        if (tests_card) {
            if (largest(lux) == 0.0f) point.terminator_offset = 0.0f;
            tests_card = false;
        } else if (selecting) {
            selected_diffuse += lux * diffuse;
            selected += lux * specular;
        } else if (light.index == NONE) {
            DEREF(sum).diffuse += lux * never_black(args, traced.diffuse_albedo) * diffuse;
            DEREF(sum).specular += lux * never_black(args, specular);
        } else {
            bool is_soft = denoises && has_noisy_shadow(scene, light.index);
            soft += lux * (is_soft ? diffuse : 0.0f);
            hard += lux * (is_soft ? 0.0f : diffuse);
            if (denoises_highlights && is_area_light(scene, light.index))
                DEREF(sum).specular += lux * never_black(args, specular);
            else
                DEREF(sum).clean += lux * specular;
        }
    }
    count_rays(scene, index, rays);

    vec3 albedo = point.bsdf.diffuse_albedo, correction = splat3(1.0f);
    ShadowRatio ratio = {selected_diffuse, unshadowed_selected(scene, sp, selection), splat3(0.0f)};
    if (is_single_sample(view)) correction = ratio_correction(selection.unshadowed_all, ratio.unshadowed);
    if (reuses && !(selection.is_made && selection.is_complete))
        ratio.scale = albedo * selection.unshadowed_all;
    else
        soft += selected_diffuse * correction;
    if (reuses) write_shadow_ratio(args, index, ratio);
    DEREF(sum).clean += albedo * (denoises ? hard : hard + soft) + selected * correction;
    if (denoises)
        add_noisy_shadows(sum, slot, never_black(args, albedo) * soft,
                          albedo * unshadowed_lux(scene, point, selection));
}

FN void add_direct_light(FrameArgs args, uint index) {
    uint slot = first_needing(args, index, NEEDS_DIRECT);
    if (slot == NONE) return;
    DirectLight sum = {splat3(0.0f), splat3(0.0f), splat3(0.0f), splat3(0.0f), splat3(0.0f), NONE, 0.0f};
    for (; slot != NONE; slot = first_needing(args, next_slot(args, slot), NEEDS_DIRECT))
        add_direct_light_at(args, index, slot, REF(sum));
    if (!is_denoising(args))
        sum.clean += sum.diffuse + sum.specular;
    else
        write_lights(args, CHANNEL_DIRECT, index, sum.diffuse, sum.specular);
    if (is_denoised(args, SIGNAL_SHADOWS)) {
        write_lights(args, CHANNEL_SHADOWS, index, sum.shadowed, sum.unshadowed);
        SHADOWED_SLOT(args, index) = sum.shadowed_slot;
    }
    add_to_channel(args, CHANNEL_RADIANCE, index, sum.clean);
}

#endif
