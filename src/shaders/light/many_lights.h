// Choosing among many lamps for a point that is looked at. A tree finds those whose range holds the point. Each gets a
// chance in proportion to what it would give, and one random number then deals out all the picks, so that their count
// is fixed and a lamp that matters is always among them.
//
// Madow, "On the Theory of Systematic Sampling, II", 1949.
// Heitz, Hill and McGuire, "Combining Analytic Direct Illumination and Stochastic Shadows", 2018, for the ratio.
#ifndef SHADERS_LIGHT_MANY_LIGHTS_H
#define SHADERS_LIGHT_MANY_LIGHTS_H

#include "shaders/light/light_sampling.h"

// With more lamps in range than this, weighing them costs more than it saves, and the light tree chooses.
#define MOST_WEIGHED 144u
#define MOST_WEIGHED_FOR_PICTURES 2064u

// About the lux that a lamp gives the spot. Black only where it gives none.
FN vec3 estimate_irradiance(GpuLight lamp, ShadingPoint sp) {
    vec3 to_light = unpack3(lamp.position) - sp.origin;
    float size = lamp.half_size.x + (lamp.kind == LIGHT_POINT ? 0.0f : lamp.half_size.y);
    float apart = maxf(length(to_light), 1e-6f), facing = (dot(to_light, sp.normal) + size) / (apart + size);
    float sent =
        lamp.kind == LIGHT_POINT
            ? square(saturate(lamp.cone_offset - dot(to_light, unpack3(lamp.forward)) / apart * lamp.cone_scale))
            : 4.0f * lamp.half_size.x * lamp.half_size.y;
    float fade = range_fade(lamp, lamp.kind == LIGHT_POINT ? apart : maxf(apart - size, 0.0f));
    return unpack3(lamp.strength) * (sent * fade * maxf(facing, 0.01f) / (square(apart) + square(size)));
}

#define LIGHT_CANDIDATES 48u // Where more are in range, they are found and weighed twice.

THREAD_LOCAL uint candidate_lights[LIGHT_CANDIDATES];
THREAD_LOCAL float candidate_weights[LIGHT_CANDIDATES]; // The luminance of their guesses, above 0.

STRUCT(LightSelector) {
    uint count, next; // Of the lamps at hand.
    uint at;          // Where the tree of ranges has more.
    float scale;      // From a weight to a chance.
    float least;      // Of any chance.
    float carry;      // A lamp is picked when its chance takes this past 1.
    vec3 all, got;    // The guesses of all the lamps, and what the picks make of that.
};

FN bool has_many_lights(SceneAddress scene) {
    return THE(scene).light_count > THE(scene).directional_count + LIGHT_SAMPLES_PRIMARY;
}

FN bool has_more_candidates(SceneAddress scene, uint at) { return at < AT(THE(scene).range_tree, 0).after; }

// Takes the next lamps in hand, and returns the sum of their guesses.
FN vec3 weigh_candidates(SceneAddress scene, ShadingPoint sp, INOUT(LightSelector) scan) {
    uint found = 0u, count = 0u, at = DEREF(scan).at;
    while (has_more_candidates(scene, at) && found < LIGHT_CANDIDATES) {
        BoxNode node = AT(THE(scene).range_tree, at);
        bool within = box_holds(node, sp.origin);
        at = within ? at + 1u : node.after;
        if (within && node.item != NONE) candidate_lights[found++] = node.item;
    }
    vec3 sum = splat3(0.0f);
    for (uint i = 0u; i < found; i++) {
        uint lamp = candidate_lights[i];
        vec3 guess = estimate_irradiance(AT(THE(scene).lights, lamp), sp);
        candidate_lights[count] = lamp;
        candidate_weights[count] = luminance(guess);
        count += luminance(guess) > 0.0f ? 1u : 0u;
        sum += guess;
    }
    DEREF(scan).at = at;
    DEREF(scan).count = count;
    DEREF(scan).next = 0u;
    return sum;
}

// False where there are too few lamps for a scan, or too many. In a picture of `samples` samples from 16 up, every lamp
// is picked at least once, for up to 64 more picks a sample.
FN bool begin_light_selection(SceneAddress scene, ShadingPoint sp, uint picks, uint samples, Sampler rng,
                              INOUT(LightSelector) scan) {
    DEREF(scan).at = DEREF(scan).count = DEREF(scan).next = 0u;
    DEREF(scan).scale = DEREF(scan).least = DEREF(scan).carry = 0.0f;
    DEREF(scan).all = DEREF(scan).got = splat3(0.0f);
    if (!has_many_lights(scene)) return false;
    uint lit = 0u, handfuls = 0u, most = samples < 16u ? MOST_WEIGHED : MOST_WEIGHED_FOR_PICTURES;
    for (; has_more_candidates(scene, DEREF(scan).at); handfuls++) {
        if (handfuls * LIGHT_CANDIDATES >= most) return false;
        vec3 guesses = weigh_candidates(scene, sp, scan);
        DEREF(scan).all += guesses;
        lit += DEREF(scan).count;
    }
    if (handfuls > 1u) DEREF(scan).at = DEREF(scan).count = 0u;
    DEREF(scan).scale = to_float(picks) / maxf(luminance(DEREF(scan).all), 1e-30f);
    DEREF(scan).least = lit <= picks    ? 1.0f
                        : samples < 16u ? 0.0f
                                        : minf(1.0f / to_float(samples), 64.0f / to_float(lit));
    DEREF(scan).carry = sample_2d(rng, DIM_LIGHT_CHOICE)[0];
    return true;
}

STRUCT(LightPick) {
    uint lamp; // NONE after the last.
    float chance;
};

FN LightPick next_pick(SceneAddress scene, ShadingPoint sp, INOUT(LightSelector) scan) {
    LightPick pick = {NONE, 0.0f};
    while (DEREF(scan).carry < 1.0f) {
        if (DEREF(scan).next < DEREF(scan).count) {
            pick.chance = clampf(candidate_weights[DEREF(scan).next++] * DEREF(scan).scale, DEREF(scan).least, 1.0f);
            DEREF(scan).carry += pick.chance;
        } else if (has_more_candidates(scene, DEREF(scan).at)) {
            weigh_candidates(scene, sp, scan);
        } else {
            return pick;
        }
    }
    pick.lamp = candidate_lights[DEREF(scan).next - 1u];
    DEREF(scan).carry = minf(DEREF(scan).carry - 1.0f, ONE_MINUS_EPSILON);
    DEREF(scan).got += estimate_irradiance(AT(THE(scene).lights, pick.lamp), sp) * (1.0f / pick.chance);
    return pick;
}

FN LightSample sample_picked_light(SceneAddress scene, ShadingPoint sp, LightPick pick, Sampler rng) {
    GpuLight lamp = AT(THE(scene).lights, pick.lamp);
    vec2 u = sample_2d(sampler_next_vertex(rng), DIM_LIGHT + pick.lamp);
    LightSample light = {sample_analytic_light(lamp, sp.origin, sp.normal, THE(scene).softness, u), pick.lamp};
    light.beam.lux *= shines_on(scene, lamp, sp.instance) ? 1.0f / pick.chance : 0.0f;
    return light;
}

// After the last pick: a factor on their light that leaves only the shadows to chance. It is steadier, but biased.
FN vec3 ratio_correction(vec3 guessed, vec3 got) { return min3((guessed + 1e-20f) / (got + 1e-20f), splat3(4.0f)); }

#endif
