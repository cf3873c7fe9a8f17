// The weather as cameras and mirrors see it: the shapes of the clouds, and fog.
#ifndef SHADERS_LIGHT_WEATHERED_SKY_H
#define SHADERS_LIGHT_WEATHERED_SKY_H

#include "shaders/geometry/shelter_map.h"
#include "shaders/light/clouds.h"

#define CLOUD_LAYER 0.5f      // Its depth, in cloud heights.
#define CLOUD_EXTINCTION 9.0f // The optical depth of all of that.
#define CLOUD_BILLOWS 0.04f   // How far its finest shapes stand out, as a share of that.
#define FOG_LAYER 20.0f       // In metres: how deep fog lies overhead.

FN bool has_weather_fog(SceneAddress scene) { return has_weather(scene) && WEATHER(scene).fog_density > 0.0f; }

// It goes by the square of the distance, which keeps what is near clear.
FN float weather_fog_opacity(SceneAddress scene, float meters) {
    return 1.0f - expf(-square(minf(WEATHER(scene).fog_density * meters, 9.0f)));
}

// How far a ray goes before it is first in the open air, where fog begins. `far` if it never is.
FN float distance_to_open_air(SceneAddress scene, vec3 origin, vec3 direction, float far) {
    Uints map = WEATHER(scene).shelter_map;
    if (is_in_open_air(map, origin)) return 0.0f;
    float inside = 0.0f, outside = minf(SHELTER_REACH * shelter_grid(map).texel, far);
    for (uint i = 0u; !is_in_open_air(map, origin + direction * outside); i++) {
        if (outside >= far || i == 2u * SHELTER_LEVELS) return far;
        inside = outside;
        outside = minf(1.5f * outside, far);
    }
    for (int i = 0; i < 4; i++) {
        float middle = 0.5f * (inside + outside);
        bool is_open = is_in_open_air(map, origin + direction * middle);
        inside = is_open ? inside : middle;
        outside = is_open ? middle : outside;
    }
    return outside;
}

// Henyey and Greenstein's phase function, over that of even scattering. `g` is its mean cosine.
FN float relative_phase(float g, float cosine) {
    float denominator = 1.0f + square(g) - 2.0f * g * cosine;
    return (1.0f - square(g)) / (denominator * sqrtf(denominator));
}

// They are too fine to show in a shadow.
FN float billows_at(SceneAddress scene, vec2 at, float height) {
    Float4Table noise = WEATHER(scene).noise;
    vec2 detail = at * CLOUD_DETAIL + unpack2(WEATHER(scene).detail_offset);
    return CLOUD_BILLOWS * (2.0f * tiled_noise(noise, detail * 4.0f + height) - 1.0f);
}

// Marches up through the layer, in which each cloud is a heap on a flat base. Returns radiance and transmittance.
FN vec4 march_clouds(SceneAddress scene, vec3 origin, vec3 direction, int steps) {
    vec3 toward_sun = unpack3(WEATHER(scene).toward_sun);
    vec2 way = way_to_clouds(scene, origin[1], direction), base = under_clouds(scene, origin) + way;
    vec2 sunward = vec2(toward_sun[0], toward_sun[2]) * (0.15f / CLOUD_TILE);
    float cloud = WEATHER(scene).cloud, layer = minf(cloud, 0.6f), step = layer / to_float(steps);
    float slant = 1.0f / (direction[1] + 0.15f), transmittance = 1.0f, shade = 0.0f, sunlit = 0.0f;
    for (int i = 0; i < steps && transmittance > 0.01f; i++) {
        float height = step * (to_float(i) + 0.5f);
        vec2 at = base + way * (CLOUD_LAYER * height);
        float above = cloud_depth(scene, at) - height;
        if (above <= -CLOUD_BILLOWS) continue;
        above += billows_at(scene, at, height);
        if (above <= 0.0f) continue;
        float stopped = transmittance * (1.0f - expf(-CLOUD_EXTINCTION * step * slant * minf(8.0f * above, 4.0f)));
        transmittance -= stopped;
        // Light diffuses down through what lies above, and the sun lights the side that faces it.
        shade += stopped * expf(-1.1f * (above - maxf(cloud - 0.5f, 0.15f)));
        sunlit += stopped * expf(-7.0f * maxf(cloud_depth(scene, at + sunward) - height - 0.1f * toward_sun[1], 0.0f));
    }
    float opacity = minf((1.0f - transmittance) / 0.99f, 1.0f),
          phase = relative_phase(0.5f, dot(direction, toward_sun));
    vec3 nits = unpack3(WEATHER(scene).cloud_nits) * (shade * overcast_gradient(direction[1])) +
                unpack3(WEATHER(scene).sun_lux) * (sunlit * (0.13f + 0.04f * phase));
    return with_w(nits, 1.0f - opacity);
}

// What a ray sees of a sky that would give it `clear`, and `disc` from the sun. Both are times `weight`.
FN vec3 weathered_sky(SceneAddress scene, vec3 origin, vec3 direction, vec3 clear, vec3 disc, float weight, int steps) {
    vec3 sky = clouded(scene, direction, clear, weight);
    if (direction[1] > 0.0f && WEATHER(scene).cloud > 0.0f) {
        vec4 clouds = march_clouds(scene, origin, direction, steps);
        vec3 veil = unpack3(WEATHER(scene).cloud_nits) * (weight * overcast_gradient(direction[1]));
        vec3 seen = lerp3(xyz(clouds) * weight + clear * clouds[3], veil, WEATHER(scene).veil);
        sky = lerp3(sky, seen, smooth_step(0.0f, 2.0f * CLOUD_HORIZON, direction[1])); // Far ones blend into haze.
    }
    if (largest(disc) > 0.0f) sky += disc * sunshine_at(scene, origin, direction);
    float fog = weather_fog_opacity(scene, FOG_LAYER / maxf(direction[1], 1e-6f));
    return lerp3(sky, unpack3(WEATHER(scene).fog_nits) * weight, fog);
}

#endif
