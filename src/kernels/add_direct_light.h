// Kernel: adds the light that comes to each viewed point straight from lamps, emitters and the sky.
#ifndef KERNELS_ADD_DIRECT_LIGHT_H
#define KERNELS_ADD_DIRECT_LIGHT_H

#include "kernels/lamp_pool.h"

// Baked light has no direction, so a baked lamp still gives its highlight.
FN vec3 highlight_of(SceneAddress scene, Viewed point, vec3 to_viewer, bool blurred, LightSample light) {
    if (light.lamp != NONE && AT(THE(scene).lamps, light.lamp).kind == LAMP_HEMISPHERE)
        return point.shading.reflected * matt_response(point.spot, light.beam);
    if (point.shading.grazing <= 0.0f || (blurred && light.lamp == NONE)) return splat3(0.0f);
    Reflection reflection = reflection_toward(point.shading, to_viewer, light.beam.direction);
    return reflection.response *
           (light.beam.density > 0.0f ? mis_weight(light.beam.density, reflection.density) : 1.0f);
}

FN void add_lights_at(FrameArgs args, uint index, uint viewed_slot) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    Viewed point = read_viewed(args, viewed_slot);
    Gaze gaze = gaze_of(args, index);
    Spot spot = point.spot;
    bool shadowed = has(PART(scene, spot.part).flags, PART_SHADOWED), blurred = is_blurred(view, point);
    bool pools = pools_lamps(args, viewed_slot);
    uint picks = picks_for(view, point, pools), rays = 0u;
    LampScan scan;
    bool scans = begin_lamp_scan(scene, spot, picks, view.asked_samples, gaze.dice, REF(scan));

    // Of the scan's picks, matt light is tallied in `arrived`, and highlights are summed in `picked`.
    vec3 sum = splat3(0.0f), arrived = splat3(0.0f), picked = splat3(0.0f);
    for (uint slot = 0u, slots = light_slots(scene, LAMPS_IN_VIEW); slot < slots;) {
        // The picks take the place of the lamps' slots.
        bool scanning = scans && slot == THE(scene).sun_count;
        LampPick pick = {NONE, 0.0f};
        if (scanning) pick = next_pick(scene, spot, REF(scan));
        if (scanning && pick.lamp == NONE) {
            slot = lamp_slots(scene, LAMPS_IN_VIEW);
            continue;
        }
        LightSample light = scanning ? sample_picked_lamp(scene, spot, pick, gaze.dice)
                                     : sample_light(scene, spot, slot++, LAMPS_IN_VIEW, gaze.dice);
        float matt = already_baked(scene, point.baked, light.lamp) ? 0.0f : matt_response(spot, light.beam);
        vec3 highlight = highlight_of(scene, point, gaze.to_viewer, blurred, light), lux = light.beam.lux;
        if (!(largest(lux * (highlight + matt)) > 0.0f)) continue;
        if (shadowed || light.lamp == NONE) lux *= unshadowed(scene, spot, point.bulge, light.beam, REF(rays));
        if (scanning) {
            arrived += lux * matt;
            picked += lux * highlight;
        } else {
            sum += lux * (point.shading.diffuse * matt + highlight);
        }
    }

    LampTally tally = {arrived, scan.got, splat3(0.0f)};
    if (pools && scan.least < 1.0f)
        tally.factor = point.shading.diffuse * scan.all;
    else
        picked += point.shading.diffuse * arrived;
    if (pools) write_tally(args, index, tally);
    if (is_hurried(view)) picked *= scan_correction(scan.all, scan.got);
    add_to_plane(args, PLANE_SUM, index, sum + picked);
    count_rays(scene, index, rays);
}

FN void add_direct_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_DIRECT)) != NONE; slot = next_slot(args, slot))
        add_lights_at(args, index, slot);
}

#endif
