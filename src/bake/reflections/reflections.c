// Bakes the reflection probes. They are pictures of the scene under its finished lightmaps and light probes, so they
// come last, cost a ray or two a sample, and have no share in a checkpoint or a shard.
#include "bake/reflections/steps.h"
#include "gpu_scene/finished_light.h"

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

bool bake_reflections(Context *cx, Bake *bake) {
    if (!bake->options.reflections || !has_probes(bake->lighting)) return true;
    Reflections *reflections = &bake->lighting->probes.reflections;
    if (!scheduler_announce(cx, &bake->scheduler, "reflections", 0.98f) || !show_swap(cx, bake, 0) ||
        !place_reflection_probes(cx, bake, reflections))
        return false;
    lay_out_image(bake, reflections);
    bake->report.reflection_probes = reflections->probe_count;

    reflections->images = NEW(cx, ReflectionImage, 1);
    if (!reflections->images) return false;
    reflections->image_count = 1;
    return gpu_scene_show_finished_light(cx, &bake->scene, bake->lighting) &&
           capture_reflection_image(cx, bake, reflections, reflections->images) &&
           gpu_scene_count_rays(cx, &bake->scene, &bake->report.rays);
}
