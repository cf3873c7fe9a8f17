#include "asset/lighting.h"

static void baked_lighting_clear(void *object) {
    BakedLighting *lighting = object;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        mem_free(lighting->pages[i].light);
        mem_free(lighting->pages[i].direction);
    }
    mem_free(lighting->pages);
    mem_free(lighting->probes.probes);
    mem_free(lighting->probes.cells);
    release(lighting->environment.sky);
}

BakedLighting *baked_lighting_create(Context *cx, uint32_t page_count) {
    HELD BakedLighting *lighting = shared_create(cx, sizeof(BakedLighting), baked_lighting_clear);
    if (!lighting) return NULL;
    lighting->scene_from_bake = AFFINE_IDENTITY;
    lighting->environment.settings = LX_DESC(lx_environment);
    lighting->options = LX_DESC(lx_bake_options);
    lighting->pages = NEW(cx, LightmapPage, page_count);
    if (!lighting->pages) return NULL;
    lighting->page_count = page_count;
    return TAKE(lighting);
}

static void lightmap_clear(void *object) {
    Lightmap *lightmap = object;
    release(lightmap->mesh);
    release(lightmap->lighting);
    mem_free(lightmap->primitives);
}

Lightmap *lightmap_create(Context *cx, const Mesh *mesh) {
    HELD Lightmap *lightmap = shared_create(cx, sizeof(Lightmap), lightmap_clear);
    if (!lightmap) return NULL;
    lightmap->mesh = retain(mesh);
    lightmap->primitives = NEW(cx, PrimitiveLightmap, mesh->primitive_count);
    return lightmap->primitives ? TAKE(lightmap) : NULL;
}

Lightmap *lightmap_copy(Context *cx, const Lightmap *source, const Mesh *mesh) {
    Lightmap *lightmap = lightmap_create(cx, mesh);
    if (!lightmap) return NULL;
    memcpy(lightmap->primitives, source->primitives, mesh->primitive_count * sizeof *source->primitives);
    lightmap->cache_key = source->cache_key;
    return lightmap;
}
