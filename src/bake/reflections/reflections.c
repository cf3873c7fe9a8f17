// Bakes the reflection probes. They are pictures of the scene under its finished lightmaps and light probes, so they
// come last, cost a ray or two a sample, and have no share in a checkpoint or a shard.
#include "bake/reflections/steps.h"
#include "base/pool.h"
#include "gpu_scene/finished_light.h"
#include "scene/light_groups.h"

#define LARGEST_AUTOMATIC_SIZE 256
#define PAGE_TEXELS_A_TEXEL 4 // An automatic size keeps the image to this share of the lightmaps.

static void lay_out_image(const Bake *bake, Reflections *reflections) {
    uint32_t count = reflections->probe_count, size = bake->options.reflection_size;
    if (!size) {
        // Voxels and occluders have no texels, and light probes tell how much detail they are baked in.
        uint64_t texels =
            (uint64_t)fmax((double)bake->report.page_texels, (double)bake->report.probes * TEXELS_A_PROBE);
        size = LARGEST_AUTOMATIC_SIZE;
        while (size > MIN_REFLECTION_SIZE &&
               (uint64_t)count * size * reflection_tile_width(size) > texels / PAGE_TEXELS_A_TEXEL)
            size /= 2;
    }
    uint32_t rows = minu((uint32_t)ceilf(sqrtf(1.5f * (float)count)), count), columns = (count + rows - 1) / rows;
    reflections->size = size;
    reflections->width = columns * reflection_tile_width(size);
    reflections->height = (count + columns - 1) / columns * size;
}

static size_t texel_count(const Reflections *reflections) { return (size_t)reflections->width * reflections->height; }

typedef struct Encoding {
    const Float3 *texels;
    size_t width;
    ReflectionImage *image;
} Encoding;

static bool encode_row(Context *cx, void *user, size_t row) {
    (void)cx;
    const Encoding *job = user;
    for (size_t i = row * job->width; i < (row + 1) * job->width; i++) {
        vec4 texel = with_w(max3(unpack3(job->texels[i]) / job->image->scale, splat3(0)), 1);
        for (size_t k = 0; k < 4; k++) job->image->radiance[4 * i + k] = (uint16_t)float_to_half(texel[k]);
    }
    return true;
}

static bool encode(Context *cx, const Reflections *reflections, const Float3 *texels, ReflectionImage *image) {
    size_t count = texel_count(reflections);
    vec3 brightest = splat3(0);
    for (size_t i = 0; i < count; i++) brightest = max3(unpack3(texels[i]), brightest);
    image->scale = light_scale_for(largest(brightest));
    image->radiance = NEW(cx, uint16_t, 4 * count);
    return image->radiance &&
           parallel_for(cx, reflections->height, encode_row, &(Encoding){texels, reflections->width, image});
}

// A new image, of the scene with every light group off but `group`, which may be NO_GROUP.
static Float3 *capture_group(Context *cx, Bake *bake, const Reflections *reflections, uint32_t group) {
    for (uint32_t i = 0; i < light_group_count(bake); i++)
        bake->desc.groups.at[i].weight = public_from(splat3(i == group));
    OWNED Float3 *image = NEW(cx, Float3, texel_count(reflections));
    SceneChanges changes = {.lights = light_group_count(bake) > 0, .environment = true};
    return image && gpu_scene_update(cx, &bake->scene, &bake->desc, &changes, NULL) &&
                   capture_radiance(cx, bake, reflections, image)
               ? TAKE(image)
               : NULL;
}

// What is in no group, such as an unlit backdrop, shows in every capture. It is left in one group, the sky's if there
// is one, so that the image of all light is their sum.
static bool capture_images(Context *cx, Bake *bake, Reflections *reflections) {
    size_t count = texel_count(reflections);
    OWNED Float3 *ungrouped = capture_group(cx, bake, reflections, NO_GROUP);
    if (!ungrouped || !light_group_count(bake))
        return ungrouped && encode(cx, reflections, ungrouped, reflections->images);

    uint32_t sky = find_group(&bake->desc.groups, SKY_GROUP), keeper = sky == NO_GROUP ? 0 : sky;
    OWNED Float3 *sum = NEW(cx, Float3, count);
    for (uint32_t group = 0; sum && group < light_group_count(bake); group++) {
        OWNED Float3 *image = capture_group(cx, bake, reflections, group);
        for (size_t i = 0; image && i < count; i++) {
            if (group != keeper) image[i] = pack3(max3(unpack3(image[i]) - unpack3(ungrouped[i]), splat3(0)));
            sum[i] = pack3(unpack3(sum[i]) + unpack3(image[i]));
        }
        if (!image || !encode(cx, reflections, image, &reflections->images[1 + group])) return false;
    }
    return sum && encode(cx, reflections, sum, reflections->images);
}

bool bake_reflections(Context *cx, Bake *bake) {
    if (!bake->options.reflections || !has_probes(bake->lighting)) return true;
    Reflections *reflections = &bake->lighting->probes.reflections;
    if (!scheduler_announce(cx, &bake->scheduler, "reflections", 0.98f) || !show_swap(cx, bake, 0) ||
        !place_reflection_probes(cx, bake, reflections))
        return false;
    lay_out_image(bake, reflections);
    bake->report.reflection_probes = reflections->probe_count;

    reflections->images = NEW(cx, ReflectionImage, 1 + light_group_count(bake));
    if (!reflections->images || !array_reserve(cx, &bake->desc.probes, 1)) return false;
    reflections->image_count = 1 + light_group_count(bake);
    bake->desc.probes.at[bake->desc.probes.count++] = (ProbeInstance){retain(bake->lighting), AFFINE_IDENTITY};
    return gpu_scene_take_finished_pages(cx, &bake->scene, bake->lighting) && capture_images(cx, bake, reflections) &&
           gpu_scene_count_rays(cx, &bake->scene, &bake->report.rays);
}
