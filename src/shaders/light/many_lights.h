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
    if (WITH_SHAPED_LIGHTS && !is_null(light.profile) && light.kind == LIGHT_POINT)
        emitted *= profile_factor(light, to_light / -distance);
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

// Where more lights are in range than one batch, they are found and weighed twice: to sum, and to select.
#define CANDIDATE_BATCH MAX_CANDIDATES_REALTIME
#define MOST_FURTHER_LIGHTS 64u // Than its budget, that an offline sample selects.
#define MOST_SELECTED (LIGHT_SAMPLES_PRIMARY + MOST_FURTHER_LIGHTS + 1u)

STRUCT(WeightedLight) {
    uint index;
    float weight;
};

THREAD_LOCAL WeightedLight candidate_lights[CANDIDATE_BATCH]; // By the luminance of their estimates, which is above 0.
THREAD_LOCAL WeightedLight selected_lights[MOST_SELECTED];    // By their probabilities.

STRUCT(LightSelection) {
    bool is_made;        // Not where there are too few lights to need one, or too many in range.
    bool is_complete;    // It has all the candidates.
    uint count;          // Of `selected_lights`.
    vec3 unshadowed_all; // The sum of estimate_irradiance() over all candidates.
};

FN bool has_many_lights(SceneAddress scene) {
    return THE(scene).light_count > THE(scene).directional_count + LIGHT_SAMPLES_PRIMARY;
}

STRUCT(CandidateBatch) {
    uint count;
    uint next_node; // Of the range tree.
    vec3 sum;       // Of their estimates.
};

// Fills `candidate_lights`, from a node of the range tree on.
FN CandidateBatch weigh_candidates(SceneAddress scene, ShadingPoint sp, uint first_node) {
    BoxNodes tree = THE(scene).range_tree;
    CandidateBatch batch = {0u, first_node, splat3(0.0f)};
    uint found = 0u;
    while (batch.next_node != NONE && found < CANDIDATE_BATCH) {
        BoxNode node = AT(tree, batch.next_node);
        bool within = box_holds(node, sp.origin);
        batch.next_node = next_box(node, within);
        if (within && is_leaf_box(node)) candidate_lights[found++].index = node.item;
    }
    for (uint i = 0u; i < found; i++) {
        vec3 estimate = estimate_irradiance(AT(THE(scene).lights, candidate_lights[i].index), sp);
        WeightedLight candidate = {candidate_lights[i].index, luminance(estimate)};
        candidate_lights[batch.count] = candidate;
        batch.count += candidate.weight > 0.0f ? 1u : 0u;
        batch.sum += estimate;
    }
    return batch;
}

// Selects `budget` lights. Offline, each is also selected at least once in a pixel's `samples`, as far as
// MOST_FURTHER_LIGHTS allows. All are selected before any is shaded, so that a GPU's lanes go through them together.
FN LightSelection select_lights(SceneAddress scene, ShadingPoint sp, uint budget, uint samples, Sampler rng) {
    LightSelection selection = {false, false, 0u, splat3(0.0f)};
    if (!has_many_lights(scene)) return selection;
    bool realtime = samples < OFFLINE_SAMPLES;
    uint limit = realtime ? MAX_CANDIDATES_REALTIME : MAX_CANDIDATES_OFFLINE;
    uint candidates = 0u, batches = 0u;
    float carry = sample_2d(rng, DIM_LIGHT_CHOICE)[0]; // A light is selected when its probability takes this past 1.
    for (uint node = 0u; node != NONE;) {
        CandidateBatch batch = weigh_candidates(scene, sp, node);
        node = batch.next_node;
        if (!selection.is_made) {
            selection.unshadowed_all += batch.sum;
            candidates += batch.count;
            batches++;
            if (node != NONE && batches * CANDIDATE_BATCH >= limit) return selection;
            selection.is_made = node == NONE;
            selection.is_complete = candidates <= budget;
            if (selection.is_made && batches > 1u) node = 0u;
            if (node != NONE) continue;
        }
        float per_weight = to_float(budget) / maxf(luminance(selection.unshadowed_all), 1e-30f);
        float least = selection.is_complete ? 1.0f
                      : realtime            ? 0.0f
                                 : minf(1.0f / to_float(samples), to_float(MOST_FURTHER_LIGHTS) / to_float(candidates));
        for (uint i = 0u; i < batch.count && selection.count < MOST_SELECTED; i++) {
            WeightedLight light = {candidate_lights[i].index,
                                   clampf(candidate_lights[i].weight * per_weight, least, 1.0f)};
            carry += light.weight;
            if (carry < 1.0f) continue;
            carry = minf(carry - 1.0f, ONE_MINUS_EPSILON);
            selected_lights[selection.count++] = light;
        }
    }
    return selection;
}

FN LightSample sample_selected_light(SceneAddress scene, ShadingPoint sp, WeightedLight light, Sampler rng) {
    vec2 u = sample_2d(sampler_next_vertex(rng), DIM_LIGHT + light.index);
    return sample_chosen_light(scene, sp, light.index, light.weight, u);
}

// The estimate of `unshadowed_all` from the selected lights.
FN vec3 unshadowed_selected(SceneAddress scene, ShadingPoint sp, LightSelection selection) {
    vec3 sum = splat3(0.0f);
    for (uint i = 0u; i < selection.count; i++)
        sum += estimate_irradiance(AT(THE(scene).lights, selected_lights[i].index), sp) *
               (1.0f / selected_lights[i].weight);
    return sum;
}

// The ratio estimator: scaled by this, the selected lights give all the unshadowed light, and only visibility is
// sampled. It has less noise, and some bias.
FN vec3 ratio_correction(vec3 of_all, vec3 of_selected) {
    return min3((of_all + 1e-20f) / (of_selected + 1e-20f), splat3(4.0f));
}

#endif
