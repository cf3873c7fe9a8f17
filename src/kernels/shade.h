// The light that a surface sends to a viewer.
#ifndef KERNELS_SHADE_H
#define KERNELS_SHADE_H

#include "kernels/brdf.h"
#include "kernels/lamp_scan.h"
#include "kernels/path.h"

STRUCT(Viewed) {
    Surface surface;
    Shading shading;
    vec3 view; // Toward the viewer.
    BakedLight baked;
    uint samples; // That its pixel takes in this frame.
    bool hurried; // It is its pixel's only sample, so a steady guess is better than a noisy truth.
};

#define BLURRED_ALPHA 0.25f // From this roughness squared, a hurried point reflects its own baked light.

FN bool is_blurred(Viewed point) { return point.hurried && point.baked.known && point.shading.alpha >= BLURRED_ALPHA; }

// Baked light has no direction, so a baked lamp still gives its highlight.
FN vec3 shade_direct(SceneAddress scene, Viewed point, Spot spot, Dice dice, INOUT(uint) rays) {
    bool shadowed = has(PART(scene, point.surface.at.part).flags, PART_SHADOWED), blurred = is_blurred(point);
    float bulge = bulge_of(scene, point.surface);
    vec3 sum = splat3(0.0f);
    vec3 scanned = splat3(0.0f);
    LampScan scan = begin_lamp_scan(scene, spot, point.samples, dice);
    uint slots = light_slots(scene, LAMPS_IN_VIEW);
    for (uint slot = 0u; slot < slots;) {
        // The scan's picks take the place of the lamps' slots.
        bool scanning = scan.scale > 0.0f && slot == THE(scene).sun_count;
        if (scanning) scan = next_pick(scene, spot, scan);
        if (scanning && scan.lamp == NONE) {
            slot = lamp_slots(scene, LAMPS_IN_VIEW);
            continue;
        }
        LightSample light = scanning ? sample_picked_lamp(scene, spot, scan, dice)
                                     : sample_light(scene, spot, slot++, LAMPS_IN_VIEW, dice);
        Reflection reflection = reflection_toward(point.shading, point.view, light.beam.direction);
        vec3 response = reflection.response;
        if (light.lamp != NONE && AT(THE(scene).lamps, light.lamp).kind == LAMP_HEMISPHERE)
            response = point.shading.reflected * matt_response(spot, light.beam);
        if (blurred && light.lamp == NONE) response = splat3(0.0f);
        if (light.beam.density > 0.0f) response *= mis_weight(light.beam.density, reflection.density);
        if (!already_baked(scene, point.baked, light.lamp))
            response += point.shading.diffuse * matt_response(spot, light.beam);

        vec3 sent = light.beam.lux * response;
        if (!(largest(sent) > 0.0f)) continue;
        if (shadowed || light.lamp == NONE) sent *= unshadowed(scene, spot, bulge, light.beam, rays);
        if (scanning)
            scanned += sent;
        else
            sum += sent;
    }
    return sum + (point.hurried ? scanned * scan_correction(scan) : scanned);
}

// Follows a matt ray, where no bake has done so, and a reflected one. Outside the reference the first finds only the
// sky and emitters, and the second stops at the surface that it meets.
FN vec3 shade_indirect(SceneAddress scene, Viewed point, Spot spot, Dice dice, uint reference_bounces,
                       INOUT(uint) rays) {
    vec3 sum = point.shading.diffuse * point.baked.light;
    if (is_blurred(point)) return sum + point.shading.reflected * point.baked.light;
    bool reference = reference_bounces > 0u;
    for (uint lobe = point.baked.known ? 1u : 0u; lobe < 2u; lobe++) {
        Bounce bounce;
        vec3 weight = point.shading.diffuse;
        if (lobe == 0u) {
            bounce = matt_bounce(spot, dice);
        } else {
            if (point.shading.grazing <= 0.0f) break;
            bounce.direction = sample_reflection(point.shading, point.view, draw(dice, DRAW_REFLECTION));
            Reflection reflection = reflection_toward(point.shading, point.view, bounce.direction);
            bounce.density = maxf(reflection.density, 1e-6f);
            weight = reflection.response * (1.0f / bounce.density);
            if (dot(bounce.direction, spot.face) < 0.0f) bounce.direction = mirrored(bounce.direction, spot.face);
        }
        if (!(largest(weight) > 0.0f)) continue;
        Path path = path_from(spot, dice, reference ? reference_bounces : lobe, !reference);
        sum += weight * path_gather(scene, REF(path), bounce, lobe == 0u ? MASK_BLOCKS : MASK_SEEN);
        DEREF(rays) += path.rays;
    }
    return sum;
}

FN vec3 shade(SceneAddress scene, Viewed point, Dice dice, uint reference_bounces, INOUT(uint) rays) {
    Spot spot = spot_on(point.surface);
    spot.origin += point.view * point.surface.offset;
    spot.normal = point.shading.normal;
    return shade_direct(scene, point, spot, dice, rays) +
           shade_indirect(scene, point, spot, dice, reference_bounces, rays) * point.shading.occlusion;
}

#endif
