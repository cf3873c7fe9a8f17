// What a layer of clouds does to daylight. It shadows the sun, and passes some of what it stops on as light of its own.
// Surfaces take the sky's light from the mean over all clouds, which has no noise and needs no table to sample it by.
#ifndef SHADERS_LIGHT_CLOUDS_H
#define SHADERS_LIGHT_CLOUDS_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/tiled_noise.h"

#define CLOUD_TILE 10.0f    // In cloud heights: how far it is until their pattern repeats.
#define CLOUD_DETAIL 4.7f   // How much finer their second layer of noise is.
#define OPAQUE_CLOUD 0.12f  // The depth of one that hides the sun.
#define CLOUD_HORIZON 0.06f // The Earth's curve keeps the layer within 1 / this heights.

#define WEATHER(scene) THE(scene).weather

FN bool has_weather(SceneAddress scene) { return WITH_WEATHER && !is_null(WEATHER(scene).noise); }

// The way to the layer's base, in tiles. It is always overhead, however high a point lies.
FN vec2 way_to_clouds(SceneAddress scene, float height, vec3 direction) {
    float rise = maxf((WEATHER(scene).cloud_base - height) / WEATHER(scene).cloud_height, 0.25f);
    return vec2(direction[0], direction[2]) * (rise / (CLOUD_TILE * (maxf(direction[1], 0.0f) + CLOUD_HORIZON)));
}

FN vec2 under_clouds(SceneAddress scene, vec3 position) {
    return vec2(position[0], position[2]) * (1.0f / (CLOUD_TILE * WEATHER(scene).cloud_height));
}

// How deep the cloud is over a point of its base, as a share of the layer's depth. Negative in a gap.
FN float cloud_depth(SceneAddress scene, vec2 at) {
    Float4Table noise = WEATHER(scene).noise;
    return WEATHER(scene).cloud - lerp(tiled_noise(noise, at + unpack2(WEATHER(scene).cloud_offset)),
                                       tiled_noise(noise, at * CLOUD_DETAIL + unpack2(WEATHER(scene).detail_offset)),
                                       0.2f);
}

// The share of a directional light that gets to a point.
FN float sunshine_at(SceneAddress scene, vec3 position, vec3 toward_sun) {
    float depth = cloud_depth(scene, under_clouds(scene, position) + way_to_clouds(scene, position[1], toward_sun));
    return (1.0f - WEATHER(scene).veil) * (1.0f - smooth_step(0.0f, OPAQUE_CLOUD, depth));
}

// What the weather multiplies an analytic light by.
FN vec3 weather_weight(SceneAddress scene, uint light, vec3 position) {
    if (!has_weather(scene) || light >= THE(scene).directional_count) return splat3(1.0f);
    if (AT(THE(scene).lights, light).kind == LIGHT_HEMISPHERE) return unpack3(WEATHER(scene).sky_weight);
    return splat3(sunshine_at(scene, position, -unpack3(AT(THE(scene).lights, light).forward)));
}

// And a group of a bake. `source` is a DAYLIGHT_ constant.
FN vec3 daylight_weight(SceneAddress scene, uint source, vec3 position) {
    if (!has_weather(scene) || source == DAYLIGHT_NONE) return splat3(1.0f);
    if (source == DAYLIGHT_SKY) return unpack3(WEATHER(scene).sky_weight);
    return splat3(sunshine_at(scene, position, unpack3(WEATHER(scene).toward_sun)));
}

// Over `cloud_nits`. An overcast sky is brightest overhead, and this leaves its irradiance as it is.
FN float overcast_gradient(float height) { return 0.75f + 0.375f * maxf(height, 0.0f); }

// The sky's light from a direction, in which a clear sky gives `clear`. Both are times `weight`.
FN vec3 clouded(SceneAddress scene, vec3 direction, vec3 clear, float weight) {
    if (!has_weather(scene)) return clear;
    if (direction[1] < 0.0f) return clear * unpack3(WEATHER(scene).ground_weight);
    return lerp3(clear, unpack3(WEATHER(scene).cloud_nits) * (weight * overcast_gradient(direction[1])),
                 WEATHER(scene).overcast);
}

#endif
