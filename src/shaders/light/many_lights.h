// Many-light sampling at a pixel. A tree of boxes finds the analytic lights whose range holds the point. Each gets a
// probability in proportion to its unshadowed irradiance, and systematic sampling selects from them with one random
// number. So the count of selected lights is fixed, and a light that matters is always among them.
//
// Madow, "On the Theory of Systematic Sampling, II", 1949.
// Heitz, Hill and McGuire, "Combining Analytic Direct Illumination and Stochastic Shadows", 2018, for the ratio.
#ifndef SHADERS_LIGHT_MANY_LIGHTS_H
#define SHADERS_LIGHT_MANY_LIGHTS_H

#include "shaders/light/light_sampling.h"

// With more lights in range than this, weighing them all costs more than it saves, and the light tree chooses.
#define MAX_CANDIDATES_REALTIME 144u
#define MAX_CANDIDATES_OFFLINE 2064u
#define OFFLINE_SAMPLES 16u // A pixel with at least this many samples is not drawn in real time.

// Roughly the unshadowed lux that a light gives a point. Black only where it gives none.
FN vec3 estimate_irradiance(GpuLight light, ShadingPoint sp) {
    vec3 to_light = unpack3(light.position) - sp.origin;
    float size = light.half_size.x + (light.kind == LIGHT_POINT ? 0.0f : light.half_size.y);
    float distance = maxf(length(to_light), 1e-6f), cosine = (dot(to_light, sp.normal) + size) / (distance + size);
    float emitted =
        light.kind == LIGHT_POINT
            ? square(saturate(light.cone_offset - dot(to_light, unpack3(light.forward)) / distance * light.cone_scale))
            : 4.0f * light.half_size.x * light.half_size.y;
    if (!is_null(light.profile) && light.kind == LIGHT_POINT) emitted *= profile_factor(light, to_light / -distance);
    float window = range_window(light, light.kind == LIGHT_POINT ? distance : maxf(distance - size, 0.0f));
    return unpack3(light.strength) * (emitted * window * maxf(cosine, 0.01f) / (square(distance) + square(size)));
}

// The luminance of that, for a light of any kind.
FN float estimate_lux(GpuLight light, ShadingPoint sp) {
    if (light.kind == LIGHT_HEMISPHERE) return luminance(unpack3(light.strength) + unpack3(light.position));
    if (light.kind != LIGHT_DIRECTIONAL) return luminance(estimate_irradiance(light, sp));
    float spread = sine_from(1.0f - light.half_size.x);
    return luminance(unpack3(light.strength)) *
           maxf((spread - dot(unpack3(light.forward), sp.normal)) / (1.0f + spread), 0.01f);
}

#define CANDIDATE_BATCH 48u // Where more lights are in range, they are found and weighed twice: to sum, and to select.

THREAD_LOCAL uint candidate_lights[CANDIDATE_BATCH];
THREAD_LOCAL float candidate_weights[CANDIDATE_BATCH]; // The luminance of their estimates, above 0.

STRUCT(LightSelector) {
    uint count, next; // In the current batch of candidates.
    uint node;        // Of the range tree, at which the next batch starts.
    float probability_per_weight, min_probability;
    float carry;              // A light is selected when its probability takes this past 1.
    vec3 unshadowed_all;      // The sum of estimate_irradiance() over all candidates.
    vec3 unshadowed_selected; // The estimate of that sum from the lights selected so far.
};

FN bool has_many_lights(SceneAddress scene) {
    return THE(scene).light_count > THE(scene).directional_count + LIGHT_SAMPLES_PRIMARY;
}

FN bool has_more_candidates(SceneAddress scene, uint node) { return node < AT(THE(scene).range_tree, 0).after; }

// Loads the next batch of candidates, and returns the sum of their estimates.
FN vec3 weigh_candidates(SceneAddress scene, ShadingPoint sp, INOUT(LightSelector) selector) {
    uint found = 0u, count = 0u, at = DEREF(selector).node;
    while (has_more_candidates(scene, at) && found < CANDIDATE_BATCH) {
        BoxNode node = AT(THE(scene).range_tree, at);
        bool within = box_holds(node, sp.origin);
        at = within ? at + 1u : node.after;
        if (within && node.item != NONE) candidate_lights[found++] = node.item;
    }
    vec3 sum = splat3(0.0f);
    for (uint i = 0u; i < found; i++) {
        uint light = candidate_lights[i];
        vec3 estimate = estimate_irradiance(AT(THE(scene).lights, light), sp);
        candidate_lights[count] = light;
        candidate_weights[count] = luminance(estimate);
        count += luminance(estimate) > 0.0f ? 1u : 0u;
        sum += estimate;
    }
    DEREF(selector).node = at;
    DEREF(selector).count = count;
    DEREF(selector).next = 0u;
    return sum;
}

// Prepares to select `budget` lights. False where there are too few lights to need it, or too many in range. Offline,
// each light is also selected at least once in a pixel's `samples`, which takes up to 64 more lights a sample.
FN bool begin_light_selection(SceneAddress scene, ShadingPoint sp, uint budget, uint samples, Sampler rng,
                              INOUT(LightSelector) selector) {
    DEREF(selector).node = DEREF(selector).count = DEREF(selector).next = 0u;
    DEREF(selector).probability_per_weight = DEREF(selector).min_probability = DEREF(selector).carry = 0.0f;
    DEREF(selector).unshadowed_all = DEREF(selector).unshadowed_selected = splat3(0.0f);
    if (!has_many_lights(scene)) return false;
    bool realtime = samples < OFFLINE_SAMPLES;
    uint candidates = 0u, batches = 0u, limit = realtime ? MAX_CANDIDATES_REALTIME : MAX_CANDIDATES_OFFLINE;
    for (; has_more_candidates(scene, DEREF(selector).node); batches++) {
        if (batches * CANDIDATE_BATCH >= limit) return false;
        vec3 estimates = weigh_candidates(scene, sp, selector);
        DEREF(selector).unshadowed_all += estimates;
        candidates += DEREF(selector).count;
    }
    if (batches > 1u) DEREF(selector).node = DEREF(selector).count = 0u;
    DEREF(selector).probability_per_weight = to_float(budget) / maxf(luminance(DEREF(selector).unshadowed_all), 1e-30f);
    DEREF(selector).min_probability = candidates <= budget ? 1.0f
                                      : realtime           ? 0.0f
                                                 : minf(1.0f / to_float(samples), 64.0f / to_float(candidates));
    DEREF(selector).carry = sample_2d(rng, DIM_LIGHT_CHOICE)[0];
    return true;
}

STRUCT(SelectedLight) {
    uint index; // NONE after the last.
    float probability;
};

FN SelectedLight select_next_light(SceneAddress scene, ShadingPoint sp, INOUT(LightSelector) selector) {
    SelectedLight light = {NONE, 0.0f};
    while (DEREF(selector).carry < 1.0f) {
        if (DEREF(selector).next < DEREF(selector).count) {
            float weight = candidate_weights[DEREF(selector).next++];
            light.probability =
                clampf(weight * DEREF(selector).probability_per_weight, DEREF(selector).min_probability, 1.0f);
            DEREF(selector).carry += light.probability;
        } else if (has_more_candidates(scene, DEREF(selector).node)) {
            weigh_candidates(scene, sp, selector);
        } else {
            return light;
        }
    }
    light.index = candidate_lights[DEREF(selector).next - 1u];
    DEREF(selector).carry = minf(DEREF(selector).carry - 1.0f, ONE_MINUS_EPSILON);
    DEREF(selector).unshadowed_selected +=
        estimate_irradiance(AT(THE(scene).lights, light.index), sp) * (1.0f / light.probability);
    return light;
}

FN LightSample sample_selected_light(SceneAddress scene, ShadingPoint sp, SelectedLight light, Sampler rng) {
    vec2 u = sample_2d(sampler_next_vertex(rng), DIM_LIGHT + light.index);
    return sample_chosen_light(scene, sp, light.index, light.probability, u);
}

// The ratio estimator: scaled by this, the selected lights give all the unshadowed light, and only visibility is
// sampled. It has less noise, and some bias.
FN vec3 ratio_correction(vec3 unshadowed_all, vec3 unshadowed_selected) {
    return min3((unshadowed_all + 1e-20f) / (unshadowed_selected + 1e-20f), splat3(4.0f));
}

#endif
