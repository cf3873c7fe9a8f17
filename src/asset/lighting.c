#include "asset/lighting.h"

#include "base/color_temperature.h"

vec3 light_color(const lx_light *light) {
    vec3 color = vec3_from(light->color);
    return light->temperature_kelvin > 0 ? color * rgb_from_kelvin(light->temperature_kelvin) : color;
}

static void page_free(LightmapPage *page) {
    mem_free(page->light);
    mem_free(page->direction);
    for (int i = 0; i < MAX_SHADOWMASKS; i++) mem_free(page->shadowmasks[i]);
    mem_free(page->occlusion);
    mem_free(page->groups);
}

// All but its cells.
static void probes_free(ProbeVolume *volume) {
    mem_free(volume->probes);
    mem_free(volume->lobes);
    for (int i = 0; i < MAX_SHADOWMASKS; i++) mem_free(volume->shadowmasks[i]);
    mem_free(volume->groups);
}

static void baked_lighting_clear(void *object) {
    BakedLighting *lighting = object;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        LightmapPage *page = &lighting->pages[i];
        for (uint32_t group = 0; page->groups && group < lighting->group_count; group++)
            page_free(&page->groups[group]);
        page_free(page);
    }
    mem_free(lighting->pages);
    ProbeVolume *volume = &lighting->probes;
    for (uint32_t group = 0; volume->groups && group < lighting->group_count; group++)
        probes_free(&volume->groups[group]);
    probes_free(volume);
    mem_free(volume->cells);
    mem_free(lighting->group_names);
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

bool baked_lighting_name_groups(Context *cx, BakedLighting *lighting, const GroupName *names, uint32_t count) {
    if (!count) return true;
    lighting->group_names = mem_copy(cx, names, count, sizeof *names);
    lighting->group_count = lighting->group_names ? count : 0;
    return lighting->group_names;
}

bool page_add_groups(Context *cx, const BakedLighting *lighting, LightmapPage *page) {
    page->groups = NEW(cx, LightmapPage, lighting->group_count);
    for (uint32_t i = 0; page->groups && i < lighting->group_count; i++)
        page->groups[i] = (LightmapPage){.width = page->width, .height = page->height, .scale = 1};
    return page->groups;
}

bool probes_add_groups(Context *cx, BakedLighting *lighting) {
    ProbeVolume *volume = &lighting->probes, black = *volume;
    black.probes = NULL;
    black.lobes = NULL;
    black.reflections = (Reflections){0};
    memset(black.shadowmasks, 0, sizeof black.shadowmasks);
    volume->groups = NEW(cx, ProbeVolume, lighting->group_count);
    for (uint32_t i = 0; volume->groups && i < lighting->group_count; i++) volume->groups[i] = black;
    return volume->groups;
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
