#include "asset/lighting.h"

#include "base/color_temperature.h"

vec3 light_color(const lx_light *light) {
    vec3 color = vec3_from(light->color);
    return light->temperature_kelvin > 0 ? color * rgb_from_kelvin(light->temperature_kelvin) : color;
}

static void baked_lighting_clear(void *object) {
    BakedLighting *lighting = object;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        mem_free(lighting->pages[i].light);
        mem_free(lighting->pages[i].direction);
    }
    mem_free(lighting->pages);
    mem_free(lighting->probes.probes);
    mem_free(lighting->probes.cells);
    mem_free(lighting->probes.lobes);
    array_free(&lighting->dark_rects);
    reflections_free(&lighting->probes.reflections);
    release(lighting->environment.sky);
    release(lighting->layout);
}

BakedLighting *baked_lighting_create(Context *cx, const LightmapLayout *layout) {
    HELD BakedLighting *lighting = ref_counted_create(cx, sizeof(BakedLighting), baked_lighting_clear);
    if (!lighting) return NULL;
    lighting->layout = retain(layout);
    lighting->scene_from_bake = AFFINE_IDENTITY;
    lighting->environment.settings = LX_DESC(lx_environment);
    lighting->options = LX_DESC(lx_bake_options);
    uint32_t page_count = layout ? layout->page_count : 0;
    lighting->pages = NEW(cx, LightmapPage, page_count);
    if (!lighting->pages) return NULL;
    lighting->page_count = page_count;
    for (uint32_t i = 0; i < page_count; i++)
        lighting->pages[i] =
            (LightmapPage){.width = layout->pages[i].width, .height = layout->pages[i].height, .scale = 1};
    return TAKE(lighting);
}

bool mark_rect_dark(Context *cx, BakedLighting *lighting, const AtlasRect *rect) {
    while (lighting->dark_rects.count <= rect->index)
        if (!array_push(cx, &lighting->dark_rects, false)) return false;
    lighting->dark_rects.at[rect->index] = true;
    return true;
}

static void lightmap_clear(void *object) {
    Lightmap *lightmap = object;
    release(lightmap->layout);
    release(lightmap->lighting);
}

Lightmap *lightmap_create(Context *cx, const MeshLayout *layout, const BakedLighting *lighting) {
    Lightmap *lightmap = ref_counted_create(cx, sizeof(Lightmap), lightmap_clear);
    if (!lightmap) return NULL;
    lightmap->layout = retain(layout);
    lightmap->lighting = retain(lighting);
    return lightmap;
}
