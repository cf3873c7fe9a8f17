// Choosing among many lamps for a point that is looked at. A tree finds those whose range holds the point. Each gets a
// chance in proportion to what it would give, and one random number then deals out all the picks, so that their count
// is fixed and a lamp that matters is always among them.
//
// Madow, "On the Theory of Systematic Sampling, II", 1949.
// Heitz, Hill and McGuire, "Combining Analytic Direct Illumination and Stochastic Shadows", 2018, for the ratio.
#ifndef KERNELS_LAMP_SCAN_H
#define KERNELS_LAMP_SCAN_H

#include "kernels/lights.h"

// With more lamps in range than this, weighing them costs more than it saves, and the light tree chooses.
#define MOST_WEIGHED 128u
#define MOST_WEIGHED_FOR_PICTURES 2048u

// About the lux that a lamp gives the spot. Black only where it gives none.
FN vec3 lamp_guess(Lamp lamp, Spot spot) {
    vec3 to_lamp = unpack3(lamp.position) - spot.origin;
    float size = lamp.half_size.x + (lamp.kind == LAMP_POINT ? 0.0f : lamp.half_size.y);
    float apart = maxf(length(to_lamp), 1e-6f), facing = (dot(to_lamp, spot.normal) + size) / (apart + size);
    float sent =
        lamp.kind == LAMP_POINT
            ? square(saturate(lamp.cone_offset - dot(to_lamp, unpack3(lamp.forward)) / apart * lamp.cone_scale))
            : 4.0f * lamp.half_size.x * lamp.half_size.y;
    float fade = range_fade(lamp, lamp.kind == LAMP_POINT ? apart : maxf(apart - size, 0.0f));
    return unpack3(lamp.strength) * (sent * fade * maxf(facing, 0.01f) / (square(apart) + square(size)));
}

STRUCT(LampScan) {
    uint at, end;  // In the tree of ranges.
    uint lamp;     // The latest found, or NONE after the last.
    vec3 guess;    // Its.
    float scale;   // From a guess's luminance to a chance. 0 where the scan is not used.
    float least;   // Of any chance.
    float carry;   // A lamp is picked when its chance takes this past 1.
    float chance;  // Of the latest pick.
    vec3 all, got; // The guesses of all the lamps so far, and what the picks make of that.
};

FN LampScan next_in_range(SceneAddress scene, Spot spot, LampScan scan) {
    for (scan.lamp = NONE; scan.at < scan.end && scan.lamp == NONE;) {
        BoxNode node = AT(THE(scene).range_tree, scan.at);
        bool within = box_holds(node, spot.origin);
        scan.at = within ? scan.at + 1u : node.after;
        if (within) scan.lamp = node.item;
    }
    scan.guess = scan.lamp == NONE ? splat3(0.0f) : lamp_guess(AT(THE(scene).lamps, scan.lamp), spot);
    return scan;
}

// In a picture of `samples` samples from 16 up, every lamp is picked at least once, for up to 64 more picks a sample.
FN LampScan begin_lamp_scan(SceneAddress scene, Spot spot, uint samples, Dice dice) {
    LampScan scan = {0u, 0u, NONE, splat3(0.0f), 0.0f, 0.0f, 0.0f, 1.0f, splat3(0.0f), splat3(0.0f)};
    if (THE(scene).lamp_count <= THE(scene).sun_count + LAMPS_IN_VIEW) return scan;
    uint count = 0u, lit = 0u, most = samples < 16u ? MOST_WEIGHED : MOST_WEIGHED_FOR_PICTURES;
    float total = 0.0f;
    for (scan.end = AT(THE(scene).range_tree, 0).after; scan.at < scan.end; count++) {
        if (count > most) return scan;
        scan = next_in_range(scene, spot, scan);
        total += luminance(scan.guess);
        lit += luminance(scan.guess) > 0.0f ? 1u : 0u;
    }
    scan.at = 0u;
    scan.scale = to_float(LAMPS_IN_VIEW) / maxf(total, 1e-30f);
    scan.least = lit <= LAMPS_IN_VIEW ? 1.0f
                 : samples < 16u      ? 0.0f
                                      : minf(1.0f / to_float(samples), 64.0f / to_float(lit));
    scan.carry = draw(dice, DRAW_LAMP_CHOICE)[0];
    return scan;
}

FN LampScan next_pick(SceneAddress scene, Spot spot, LampScan scan) {
    for (;;) {
        scan = next_in_range(scene, spot, scan);
        if (scan.lamp == NONE) return scan;
        if (!(luminance(scan.guess) > 0.0f)) continue;
        scan.chance = clampf(luminance(scan.guess) * scan.scale, scan.least, 1.0f);
        scan.all += scan.guess;
        scan.carry += scan.chance;
        if (scan.carry < 1.0f) continue;
        scan.carry -= 1.0f;
        scan.got += scan.guess * (1.0f / scan.chance);
        return scan;
    }
}

FN LightSample sample_picked_lamp(SceneAddress scene, Spot spot, LampScan scan, Dice dice) {
    Lamp lamp = AT(THE(scene).lamps, scan.lamp);
    vec2 u = draw(next_dice(dice), DRAW_LIGHT + scan.lamp);
    LightSample light = {sample_lamp(lamp, spot.origin, spot.normal, THE(scene).softness, u), scan.lamp};
    light.beam.lux *= shines_on(scene, lamp, spot.part) ? 1.0f / scan.chance : 0.0f;
    return light;
}

// After the last pick: a factor on their light that leaves only the shadows to chance. It is steadier, but biased.
FN vec3 scan_correction(LampScan scan) { return min3((scan.all + 1e-20f) / (scan.got + 1e-20f), splat3(4.0f)); }

#endif
