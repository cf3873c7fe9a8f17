// Which lights a point samples. Its light samples are numbered: one for each directional light, then some for the
// other analytic lights, one for the emitters, and one for the environment. Their sum estimates all direct light.
#ifndef SHADERS_LIGHT_LIGHT_SAMPLING_H
#define SHADERS_LIGHT_LIGHT_SAMPLING_H

#include "shaders/geometry/shading_point.h"
#include "shaders/light/analytic_lights.h"
#include "shaders/light/clouds.h"
#include "shaders/light/emissive_triangles.h"
#include "shaders/light/environment.h"

// Budgets for the analytic lights that are not directional. Up to this many are all sampled; of more, this many are
// chosen at random.
#define LIGHT_SAMPLES_PRIMARY 8u  // At a pixel or a texel.
#define LIGHT_SAMPLES_INDIRECT 1u // After a bounce.

FN uint analytic_sample_count(SceneAddress scene, uint budget) {
    return minu(THE(scene).light_count, THE(scene).directional_count + budget);
}

FN uint light_sample_count(SceneAddress scene, uint budget) {
    return analytic_sample_count(scene, budget) + (is_null(THE(scene).emitter_tree) ? 0u : 1u) +
           (is_null(THE(scene).environment.cdf) ? 0u : 1u);
}

FN bool is_hemisphere_light(SceneAddress scene, LightSample light) {
    return light.index != NONE && AT(THE(scene).lights, light.index).kind == LIGHT_HEMISPHERE;
}

// Light linking: whether the light's include or exclude list lets it light an instance.
FN bool is_linked(SceneAddress scene, GpuLight light, uint instance) {
    bool listed = false;
    for (uint low = light.first_listed, high = low + light.listed_count; low < high && instance != NONE;) {
        uint middle = (low + high) >> 1, entity = AT(THE(scene).listed, middle);
        if (entity == INSTANCE(scene, instance).entity) listed = true;
        if (entity < INSTANCE(scene, instance).entity)
            low = middle + 1u;
        else
            high = middle;
    }
    return listed == has(light.flags, LIGHT_INCLUDE_LIST);
}

// Samples the analytic light `index`, which is chosen `expected_count` times on average.
HOT_FN LightSample sample_chosen_light(SceneAddress scene, ShadingPoint sp, uint index, float expected_count, vec2 u) {
    GpuLight light = AT(THE(scene).lights, index);
    LightSample sampled = sample_analytic_light(light, sp.origin, sp.normal, THE(scene).softness, u);
    sampled.lux *= is_linked(scene, light, sp.instance) ? 1.0f / expected_count : 0.0f;
    if (has_weather(scene)) sampled.lux *= weather_weight(scene, index, sp.origin);
    sampled.index = index;
    sampled.bulb_radius = light.bulb_radius;
    sampled.group = light.group;
    return sampled;
}

// `number` is below light_sample_count() for the same budget.
FN LightSample sample_light(SceneAddress scene, ShadingPoint sp, uint number, uint budget, Sampler rng) {
    uint directional = THE(scene).directional_count, analytic = analytic_sample_count(scene, budget);
    bool is_delta = number < analytic && !has(THE(scene).flags, SCENE_HAS_STOCHASTIC_LIGHTS);
    vec2 u = is_delta ? vec2(0.5f, 0.5f) : sample_2d(rng, DIM_LIGHT + number);
    LightSample sampled = no_light_sample();
    if (WITH_EMISSION && number == analytic && !is_null(THE(scene).emitter_tree)) {
        sampled = sample_emissive_triangle(scene, sp.origin, sp.normal, u);
    } else if (number >= analytic) {
        sampled = sample_environment(THE(scene).environment, u);
        sampled.lux = clouded(scene, sampled.direction, sampled.lux, 1.0f / sampled.pdf);
        sampled.group = THE(scene).sky_group;
    } else {
        uint index = number;
        float expected_count = 1.0f;
        if (number >= directional && analytic < THE(scene).light_count) {
            float stratum = (to_float(number - directional) + sample_2d(rng, DIM_LIGHT_CHOICE)[0]) / to_float(budget);
            LightNodes tree = THE(scene).light_tree;
            LightChoice choice = light_tree_sample(tree, sp.origin, sp.normal, minf(stratum, ONE_MINUS_EPSILON));
            index = choice.light;
            expected_count = choice.pmf * to_float(budget);
        }
        if (index != NONE) sampled = sample_chosen_light(scene, sp, index, expected_count, u);
    }
    return sampled;
}

#endif
