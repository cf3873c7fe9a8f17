// Kernel: adds the light that comes to each viewed point straight from lamps, emitters and the sky.
#ifndef SHADERS_FRAME_ADD_DIRECT_LIGHT_H
#define SHADERS_FRAME_ADD_DIRECT_LIGHT_H

#include "shaders/frame/spatial_reuse.h"
#include "shaders/sampling/mis.h"

// Baked light has no direction, so a baked lamp still gives its highlight.
FN vec3 highlight_of(SceneAddress scene, GBufferSample point, vec3 to_viewer, bool blurred, LightSample light) {
    if (light.lamp != NONE && AT(THE(scene).lights, light.lamp).kind == LIGHT_HEMISPHERE)
        return point.bsdf.reflected * diffuse_response(point.sp, light.beam);
    if (point.bsdf.f90 <= 0.0f || (blurred && light.lamp == NONE)) return splat3(0.0f);
    BsdfEval reflection = reflection_toward(point.bsdf, to_viewer, light.beam.direction);
    return reflection.response * (light.beam.pdf > 0.0f ? mis_weight(light.beam.pdf, reflection.pdf) : 1.0f);
}

FN void add_lights_at(FrameArgs args, uint index, uint gbuffer_slot) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    GBufferSample point = read_gbuffer(args, gbuffer_slot);
    ViewRay view_ray = view_ray_of(args, index);
    ShadingPoint sp = point.sp;
    bool shadowed = has(INSTANCE(scene, sp.instance).flags, INSTANCE_RECEIVES_SHADOWS),
         blurred = is_blurred(view, point);
    bool pools = reuses_shadows(args, gbuffer_slot);
    uint picks = picks_for(view, point, pools), rays = 0u;
    LightSelector scan;
    bool scans = begin_light_selection(scene, sp, picks, view.asked_samples, view_ray.rng, REF(scan));

    // Of the scan's picks, matt light is tallied in `arrived`, and highlights are summed in `picked`.
    vec3 sum = splat3(0.0f), arrived = splat3(0.0f), picked = splat3(0.0f);
    for (uint slot = 0u, slots = light_slots(scene, LIGHT_SAMPLES_PRIMARY); slot < slots;) {
        // The picks take the place of the lamps' slots.
        bool scanning = scans && slot == THE(scene).directional_count;
        LightPick pick = {NONE, 0.0f};
        if (scanning) pick = next_pick(scene, sp, REF(scan));
        if (scanning && pick.lamp == NONE) {
            slot = analytic_light_slots(scene, LIGHT_SAMPLES_PRIMARY);
            continue;
        }
        LightSample light = scanning ? sample_picked_light(scene, sp, pick, view_ray.rng)
                                     : sample_light(scene, sp, slot++, LIGHT_SAMPLES_PRIMARY, view_ray.rng);
        float diffuse = already_baked(scene, point.baked, light.lamp) ? 0.0f : diffuse_response(sp, light.beam);
        vec3 highlight = highlight_of(scene, point, view_ray.to_viewer, blurred, light), lux = light.beam.lux;
        if (!(largest(lux * (highlight + diffuse)) > 0.0f)) continue;
        if (shadowed || light.lamp == NONE)
            lux *= trace_shadow(scene, sp, point.terminator_offset, light.beam, REF(rays));
        if (scanning) {
            arrived += lux * diffuse;
            picked += lux * highlight;
        } else {
            sum += lux * (point.bsdf.diffuse * diffuse + highlight);
        }
    }

    ShadowRatio tally = {arrived, scan.got, splat3(0.0f)};
    if (pools && scan.least < 1.0f)
        tally.factor = point.bsdf.diffuse * scan.all;
    else
        picked += point.bsdf.diffuse * arrived;
    if (pools) write_tally(args, index, tally);
    if (is_single_sample(view)) picked *= ratio_correction(scan.all, scan.got);
    add_to_channel(args, CHANNEL_RADIANCE, index, sum + picked);
    count_rays(scene, index, rays);
}

FN void add_direct_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_DIRECT)) != NONE; slot = next_slot(args, slot))
        add_lights_at(args, index, slot);
}

#endif
