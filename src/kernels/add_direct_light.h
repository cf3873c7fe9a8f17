// Kernel: adds the light that comes to each viewed point straight from lamps, emitters and the sky.
#ifndef KERNELS_ADD_DIRECT_LIGHT_H
#define KERNELS_ADD_DIRECT_LIGHT_H

#include "kernels/lamp_scan.h"
#include "kernels/viewed.h"

// Baked light has no direction, so a baked lamp still gives its highlight.
FN vec3 response_to(SceneAddress scene, Viewed point, vec3 to_viewer, bool blurred, LightSample light) {
    Reflection reflection = reflection_toward(point.shading, to_viewer, light.beam.direction);
    vec3 response = reflection.response;
    if (light.lamp != NONE && AT(THE(scene).lamps, light.lamp).kind == LAMP_HEMISPHERE)
        response = point.shading.reflected * matt_response(point.spot, light.beam);
    if (blurred && light.lamp == NONE) response = splat3(0.0f);
    if (light.beam.density > 0.0f) response *= mis_weight(light.beam.density, reflection.density);
    if (!already_baked(scene, point.baked, light.lamp))
        response += point.shading.diffuse * matt_response(point.spot, light.beam);
    return response;
}

FN vec3 direct_light(SceneAddress scene, View view, Viewed point, Gaze gaze, INOUT(uint) rays) {
    Spot spot = point.spot;
    bool shadowed = has(PART(scene, spot.part).flags, PART_SHADOWED), blurred = is_blurred(view, point);
    vec3 sum = splat3(0.0f), scanned = splat3(0.0f);
    LampScan scan;
    bool scans = begin_lamp_scan(scene, spot, view.asked_samples, gaze.dice, REF(scan));
    for (uint slot = 0u, slots = light_slots(scene, LAMPS_IN_VIEW); slot < slots;) {
        // The scan's picks take the place of the lamps' slots.
        bool scanning = scans && slot == THE(scene).sun_count;
        LampPick pick = {NONE, 0.0f};
        if (scanning) pick = next_pick(scene, spot, REF(scan));
        if (scanning && pick.lamp == NONE) {
            slot = lamp_slots(scene, LAMPS_IN_VIEW);
            continue;
        }
        LightSample light = scanning ? sample_picked_lamp(scene, spot, pick, gaze.dice)
                                     : sample_light(scene, spot, slot++, LAMPS_IN_VIEW, gaze.dice);
        vec3 sent = light.beam.lux * response_to(scene, point, gaze.to_viewer, blurred, light);
        if (!(largest(sent) > 0.0f)) continue;
        if (shadowed || light.lamp == NONE) sent *= unshadowed(scene, spot, point.bulge, light.beam, rays);
        if (scanning)
            scanned += sent;
        else
            sum += sent;
    }
    return sum + (is_hurried(view) ? scanned * scan_correction(scan.all, scan.got) : scanned);
}

FN void add_direct_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_DIRECT)) != NONE; slot = next_slot(args, slot)) {
        uint rays = 0u;
        vec3 light =
            direct_light(args.scene, AT(args.view, 0), read_viewed(args, slot), gaze_of(args, index), REF(rays));
        add_to_plane(args, PLANE_SUM, index, light);
        count_rays(args.scene, index, rays);
    }
}

#endif
