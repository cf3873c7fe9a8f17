// From the weather, and the sun and the sky above it, to the few numbers that kernels need.
#include "gpu_scene/weather.h"

#include "gpu_scene/store.h"
#include "gpu_scene/tiled_noise.h"

#include "shaders/geometry/shelter_map.h"
#include "shaders/light/weathered_ground.h"

// In metres: how far one sees at each one's strongest.
#define FOG_VISIBILITY 25.0f
#define RAIN_VISIBILITY 200.0f
#define SNOW_VISIBILITY 120.0f

// The share of the daylight above them that clouds pass on.
#define THIN_CLOUD 0.5f
#define THICK_CLOUD 0.36f
#define RAIN_CLOUD 0.22f

void weather_store_free(WeatherStore *store) {
    buffer_free(&store->noise);
    buffer_free(&store->shelter_map);
    release(store->measured_sky);
}

uint32_t daylight_of_group(const char *name) {
    return !strcmp(name, SUN_GROUP) ? DAYLIGHT_SUN : !strcmp(name, SKY_GROUP) ? DAYLIGHT_SKY : DAYLIGHT_NONE;
}

static bool make_buffers(Context *cx, GpuScene *scene) {
    WeatherStore *store = &scene->store->weather;
    if (store->noise.address) return true;
    OWNED Float4 *noise = tiled_noise_create(cx);
    return noise && buffer_reserve(cx, scene->device, SHELTER_WORDS * sizeof(uint32_t), 0, &store->shelter_map) &&
           buffer_upload(cx, scene->device, noise, sizeof *noise * NOISE_SIDE * NOISE_SIDE, &store->noise);
}

// ---- Daylight ----

static vec3 mean_of_row(const Image *image, uint32_t row, const float linear[256]) {
    vec3 sum = splat3(0);
    const uint8_t *bytes = image->pixels;
    for (size_t i = (size_t)row * image->width, end = i + image->width; i < end; i++)
        sum += image->format == LX_PIXELS_RGBA8
                   ? vec3(linear[bytes[4 * i]], linear[bytes[4 * i + 1]], linear[bytes[4 * i + 2]])
                   : xyz(unpack4(((const Float4 *)image->pixels)[i]));
    return sum / (float)image->width;
}

static void measure_sky(WeatherStore *store, const Image *image) {
    if (image == store->measured_sky && (!image || image->edits == store->measured_edits)) return;
    REPLACE_HELD(store->measured_sky, image);
    if (!image) return;
    store->measured_edits = image->edits;
    float linear[256];
    for (int byte = 0; byte < 256; byte++) linear[byte] = linear_from_srgb((float)byte / 255);
    vec3 above = splat3(0), mean = above;
    for (uint32_t row = 0; 2 * row < image->height; row++) {
        float top = (float)row / (float)image->height, bottom = minf((float)(row + 1) / (float)image->height, 0.5f);
        mean = mean_of_row(image, row, linear);
        above += mean * (square(sinf(PI * bottom)) - square(sinf(PI * top)));
    }
    store->sky_above = pack3(above);
    store->sky_horizon = pack3(mean);
}

// The irradiance / pi that directional lights give level ground. It notes the strongest.
static vec3 find_sun(const GpuScene *scene, GpuWeather *weather) {
    vec3 sum = splat3(0);
    weather->toward_sun = (Float3){0, 1, 0};
    for (uint32_t i = 0; i < scene->root.directional_count; i++) {
        const GpuLight *light = &scene->store->lights.rows.at[i];
        if (light->kind != LIGHT_DIRECTIONAL) continue;
        sum += unpack3(light->strength) * (maxf(-light->forward.y, 0) / PI);
        if (light_power(light) <= luminance(unpack3(weather->sun_lux))) continue;
        weather->sun_lux = light->strength;
        weather->toward_sun = pack3(-unpack3(light->forward));
    }
    return sum;
}

static Float3 ratio_of(vec3 now, vec3 clear) { return pack3((now + 1e-20f) / (clear + 1e-20f)); }

// Clouds take their light from all that falls on them. Rain darkens them, and they are greyer than that light is.
static void set_daylight(const GpuScene *scene, const lx_weather_desc *now, GpuWeather *weather) {
    const Scene *root = &scene->root;
    const WeatherStore *store = &scene->store->weather;
    vec3 tint = unpack3(root->environment.tint), sun = find_sun(scene, weather);
    vec3 sky = root->environment.pixels ? unpack3(store->sky_above) * tint : tint;
    vec3 horizon = root->background.shown     ? unpack3(root->background.horizon)
                   : root->environment.pixels ? unpack3(store->sky_horizon) * tint
                                              : tint;

    weather->cloud = now->cloud * (1 + 0.65f * now->cloud * square(now->cloud));
    weather->veil = fog_veil(now);
    weather->overcast = lerp(minf(weather->cloud, 1), 1, weather->veil);
    float passed = lerp(lerp(THIN_CLOUD, THICK_CLOUD, smooth_step(0.5f, 1, now->cloud)), RAIN_CLOUD, now->rain);
    passed /= 1 - (1 - passed) * SNOW_ALBEDO * now->snow_cover * weather->overcast; // Snow sends light back up.
    vec3 above = sun + sky, grey = vec3(0.94f, 1.005f, 1.12f) * luminance(above);
    vec3 cloud = lerp3(above, grey, 0.4f + 0.3f * now->cloud) * passed, light = lerp3(sky, cloud, weather->overcast);
    weather->cloud_nits = pack3(cloud);
    weather->sky_nits = pack3(light);
    weather->sky_weight = largest(sky) > 0 ? ratio_of(light, max3(sky, 1e-3f * light))
                                           : pack3(splat3(lerp(1, passed, weather->overcast)));
    weather->ground_weight = ratio_of(light + sun * (1 - weather->overcast), above);
    weather->fog_nits = pack3(lerp3(horizon, cloud * overcast_gradient(0), weather->overcast));
}

// ---- Places ----

static Float2 wrapped(double x, double z) { return (Float2){(float)(x - floor(x)), (float)(z - floor(z))}; }

// The detail drifts faster than the clouds do, so that they change shape.
static void place_clouds(const GpuScene *scene, const Weather *source, GpuWeather *weather) {
    double height = source->now.cloud_height, x = scene->origin[0] / height, z = scene->origin[2] / height;
    const double *drift = source->cloud_drift, detail = CLOUD_DETAIL / CLOUD_TILE;
    weather->cloud_height = source->now.cloud_height;
    weather->cloud_base = (float)(height - scene->origin[1]);
    weather->cloud_offset = wrapped((x - drift[0]) / CLOUD_TILE, (z - drift[1]) / CLOUD_TILE);
    weather->detail_offset = wrapped((x - 1.5 * drift[0]) * detail, (z - 1.5 * drift[1]) * detail);
}

bool scene_set_weather(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    WeatherStore *store = &scene->store->weather;
    GpuWeather *weather = &scene->root.weather;
    const Weather *source = &desc->weather;
    const lx_weather_desc *now = &source->now;
    *weather = (GpuWeather){0};
    measure_sky(store, source->exists ? desc->environment.sky : NULL);
    if (!source->exists) return true;
    device_expect(scene->device, FEATURE_WEATHER);
    if (!make_buffers(cx, scene)) return false;

    // At the distance that one sees, fog has an opacity of 95 %.
    float inverse_visibility =
        square(now->fog) / FOG_VISIBILITY + now->rain / RAIN_VISIBILITY + now->snow / SNOW_VISIBILITY;
    *weather = (GpuWeather){.noise = store->noise.address,
                            .shelter_map = store->shelter_map.address,
                            .fog_density = sqrtf(3) * inverse_visibility,
                            .wetness = now->wetness,
                            .snow_cover = now->snow_cover,
                            .rain = now->rain,
                            .seconds = (float)fmod(source->seconds, 60),
                            .fell_from = pack3(normalize(vec3(-source->fall_slope.x, 1, -source->fall_slope.y))),
                            .ground_offset = wrapped(scene->origin[0] / GROUND_TILE, scene->origin[2] / GROUND_TILE)};
    if (!bounds_empty(scene->bounds)) weather->low = pack3(scene->bounds.min), weather->high = pack3(scene->bounds.max);
    set_daylight(scene, now, weather);
    place_clouds(scene, source, weather);
    return true;
}

bool gpu_scene_begin_shelter_map(Context *cx, GpuScene *scene, Float3 eye) {
    vec3 low = unpack3(scene->root.weather.low), high = unpack3(scene->root.weather.high);
    vec3 centre = min3(max3(unpack3(eye), low), high), reach = max3(high - centre, centre - low);
    float widest = exp2f(ceilf(log2f(maxf(maxf(reach[0], reach[2]), 1e-20f) / SHELTER_REACH)));
    float last_words[SHELTER_WORDS - SHELTER_TEXELS] = {centre[0], centre[2], widest / (1 << (SHELTER_LEVELS - 1))};
    return buffer_write(cx, &scene->store->weather.shelter_map, SHELTER_TEXELS * sizeof(uint32_t), last_words,
                        sizeof last_words);
}
