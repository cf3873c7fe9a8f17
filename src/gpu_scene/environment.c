// The sky, and the distribution by which an image of it is sampled.
//
// Paths find an even sky well enough, so only what is brighter than the mean is sampled as a light.
// Karlik et al., "MIS Compensation: Optimizing Sampling Techniques in Multiple Importance Sampling", 2019.
#include "gpu_scene/environment.h"

#include "gpu_scene/environment_blur.h"

#include "shaders/light/environment.h"

#define MAX_COLUMNS 2048

// The keys of what is made from an image. Those of its mip levels are lower.
enum { KEY_DISTRIBUTION = 2, KEY_LINEAR_PIXELS };

// Turns values[1..count] into a distribution that runs from 0 to 1, and returns their sum.
static double accumulate(float *values, uint32_t count) {
    double total = 0, running = 0;
    for (uint32_t i = 1; i <= count; i++) total += values[i];
    for (uint32_t i = 1; i <= count; i++) {
        running += values[i];
        values[i] = total > 0 ? (float)(running / total) : 0;
    }
    return total;
}

static float row_sine(uint32_t row, uint32_t rows) { return sinf(PI * ((float)row + 0.5f) / (float)rows); }

static void set_sizes(const Image *image, EnvironmentLight *sky) {
    sky->width = image->width;
    sky->height = image->height;
    sky->columns = minu(sky->width, MAX_COLUMNS);
    sky->rows = minu(sky->height, MAX_COLUMNS / 2);
}

static bool distribution_of(Context *cx, const Image *image, const Float4 *pixels, SkyDistribution *distribution) {
    EnvironmentLight *sky = &(EnvironmentLight){0};
    set_sizes(image, sky);
    size_t size = conditional_cdf_start(*sky, sky->rows);
    OWNED float *cdf = NEW(cx, float, size);
    if (!cdf) return false;

    double sum = 0, weight = 0;
    for (uint32_t y = 0; y < sky->height; y++) {
        float sine = row_sine(y, sky->height);
        for (uint32_t x = 0; x < sky->width; x++) sum += sine * luminance(unpack4(pixels[y * sky->width + x]));
        weight += (double)sine * sky->width;
    }
    float mean = (float)(sum / weight);
    for (uint32_t y = 0; y < sky->height; y++) {
        float *row = &cdf[conditional_cdf_start(*sky, y * sky->rows / sky->height) + 1],
              sine = row_sine(y, sky->height);
        for (uint32_t x = 0; x < sky->width; x++)
            row[x * sky->columns / sky->width] += sine * maxf(luminance(unpack4(pixels[y * sky->width + x])) - mean, 0);
    }
    for (uint32_t row = 0; row < sky->rows; row++)
        cdf[row + 1] = (float)accumulate(&cdf[conditional_cdf_start(*sky, row)], sky->columns);
    if (accumulate(cdf, sky->rows) > 0.01 * sum) *distribution = (SkyDistribution){TAKE(cdf), size, size};
    return true;
}

bool sky_distribution(Context *cx, const Image *image, SkyDistribution *cdf) {
    return distribution_of(cx, image, image->pixels, cdf);
}

bool scene_keep_distribution(Context *cx, GpuScene *scene, const Image *image, Buffer *buffer) {
    Buffer taken = *buffer;
    *buffer = (Buffer){0};
    return asset_cache_add(cx, &scene->store->asset_cache, image, KEY_DISTRIBUTION, taken);
}

static bool add_distribution(Context *cx, GpuScene *scene, const Image *image, const Float4 *pixels) {
    SkyDistribution cdf = {0};
    Buffer buffer = {0};
    bool sent = distribution_of(cx, image, pixels, &cdf) &&
                (!cdf.count || buffer_upload(cx, scene->device, cdf.at, cdf.count * sizeof *cdf.at, &buffer));
    array_free(&cdf);
    return sent && scene_keep_distribution(cx, scene, image, &buffer);
}

static bool add_srgb_sky(Context *cx, GpuScene *scene, const Image *image) {
    size_t count = (size_t)image->width * image->height;
    OWNED Float4 *pixels = NEW(cx, Float4, count);
    if (!pixels) return false;
    float linear[256];
    for (int byte = 0; byte < 256; byte++) linear[byte] = linear_from_srgb((float)byte / 255);
    const uint8_t *bytes = image->pixels;
    for (size_t i = 0; i < count; i++, bytes += 4)
        pixels[i] = (Float4){linear[bytes[0]], linear[bytes[1]], linear[bytes[2]], 1};
    AssetCache *cache = &scene->store->asset_cache;
    Buffer buffer;
    return (asset_cache_find(cache, image, KEY_LINEAR_PIXELS) ||
            (buffer_upload(cx, scene->device, pixels, count * sizeof *pixels, &buffer) &&
             asset_cache_add(cx, cache, image, KEY_LINEAR_PIXELS, buffer))) &&
           add_distribution(cx, scene, image, pixels);
}

static bool blur_sky(Context *cx, SceneStore *store, const Image *image, float blur) {
    if (image == store->sharp_sky && blur == store->sky_blur) return true;
    Image *blurred = sky_blurred(cx, image, blur);
    if (!blurred) return false;
    release(store->sharp_sky);
    release(store->blurred_sky);
    store->sharp_sky = retain(image);
    store->blurred_sky = blurred;
    store->sky_blur = blur;
    return true;
}

static ProceduralBackground background_from(const lx_environment *settings) {
    if (!settings->painted) return (ProceduralBackground){0};
    float scale = settings->sky_intensity;
    return (ProceduralBackground){.top = pack3(vec3_from(settings->painted_top) * scale),
                                  .horizon = pack3(vec3_from(settings->painted_horizon) * scale),
                                  .sun = pack3(vec3_from(settings->painted_sun) * scale),
                                  .moon = pack3(vec3_from(settings->painted_moon) * scale),
                                  .toward_sun = pack3(unit_or(vec3_from(settings->toward_painted_sun), vec3(0, 1, 0))),
                                  .toward_moon =
                                      pack3(unit_or(vec3_from(settings->toward_painted_moon), vec3(0, -1, 0))),
                                  .stars = settings->painted_stars * scale,
                                  .shown = true};
}

// The disc's radiance, times its projected solid angle, is the sun's illuminance.
static void add_sun_disc(const lx_environment *settings, EnvironmentLight *sky) {
    float height = cone_height(settings->sun_radius_degrees);
    if (!settings->show_sun || height < 1e-12f) return;
    vec3 nits = vec3_from(settings->sun_color) * (settings->sun_lux / (PI * height * (2 - height)));
    sky->toward_sun = pack3(unit_or(vec3_from(settings->toward_sun), vec3(0, 1, 0)));
    sky->sun_nits = pack3(min3(nits, splat3(FAR_AWAY)));
    sky->sun_height = height;
}

bool scene_set_sky(Context *cx, GpuScene *scene, const Environment *environment) {
    const lx_environment *settings = &environment->settings;
    const Image *image = environment->sky;
    vec3 tint = vec3(settings->sky_nits.x, settings->sky_nits.y, settings->sky_nits.z) * settings->sky_intensity;
    EnvironmentLight *sky = &scene->root.environment;
    *sky = (EnvironmentLight){.tint = pack3(tint), .turns = fmodf(settings->sky_rotation_degrees, 360) / 360};
    sky->ground =
        pack3(settings->has_ground && !image ? vec3_from(settings->ground_nits) * settings->sky_intensity : tint);
    add_sun_disc(settings, sky);
    scene->root.background = background_from(settings);
    if (!image || largest(tint) <= 0) return true;
    if (settings->sky_blur > 0 && !scene->store->options.for_bake) {
        if (!blur_sky(cx, scene->store, image, settings->sky_blur)) return false;
        image = scene->store->blurred_sky;
    }

    set_sizes(image, sky);
    const AssetCache *cache = &scene->store->asset_cache;
    bool srgb = image->format == LX_PIXELS_RGBA8;
    if (!asset_cache_find(cache, image, KEY_DISTRIBUTION) &&
        !(srgb ? add_srgb_sky(cx, scene, image) : add_distribution(cx, scene, image, image->pixels)))
        return false;
    sky->cdf = asset_cache_find(cache, image, KEY_DISTRIBUTION)->address;
    if (srgb) sky->pixels = asset_cache_find(cache, image, KEY_LINEAR_PIXELS)->address;
    return srgb || scene_borrow(cx, scene, image, image->pixels, image_size(image), &sky->pixels);
}
