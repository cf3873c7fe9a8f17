// Implements include/luxel/lightmap.h.
#include "api/app.h"

#include "api/restore.h"
#include "bake/bake.h"
#include "world/identity.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define LEAST_RESOLUTION 32

// The texels that fetches read, on the first page.
static void measure_box(const Lightmap *lightmap, lx_lightmap_info *info) {
    const LightmapPage *page = &lightmap->lighting->pages[info->page];
    vec3 size = vec3((float)page->width, (float)page->height, 0);
    Bounds box = BOUNDS_EMPTY;
    FOR_EACH_RECT(lightmap->layout) {
        const Geometry *geometry = lightmap->layout->mesh->primitives[primitive].geometry;
        for (uint32_t i = 0; rect->page == info->page && i < geometry->vertex_count; i++) {
            vec2 uv = unpack2(geometry->lightmap_uvs[i]) * unpack2(rect->scale) + unpack2(rect->offset);
            box = bounds_add(box, vec3(uv[0], uv[1], 0) * size - 0.5f);
        }
    }
    const float slack = 0.01f; // A chart's edge often lies on texel centres.
    info->x = (uint32_t)clampf(floorf(box.min[0] + slack), 0, size[0] - 1);
    info->y = (uint32_t)clampf(floorf(box.min[1] + slack), 0, size[1] - 1);
    info->width = (uint32_t)clampf(ceilf(box.max[0] - slack), (float)info->x, size[0] - 1) + 1 - info->x;
    info->height = (uint32_t)clampf(ceilf(box.max[1] - slack), (float)info->y, size[1] - 1) + 1 - info->y;
}

static bool describe(Context *cx, const Lightmap *lightmap, lx_lightmap_info *result) {
    const CacheKey *made = &lightmap->cache_key;
    lx_lightmap_info info = {.resolution = made->resolution ? made->resolution : (uint32_t)ceil(sqrt(made->texels)),
                             .id = made->key_hash,
                             .texels = made->texels,
                             .valid_texels = made->valid_texels,
                             .seconds = made->seconds,
                             .texels_per_meter = made->texels_per_meter,
                             .charts = made->charts};
    OWNED Map pages = {0};
    FOR_EACH_RECT(lightmap->layout) {
        info.page = pages.count ? minu(info.page, rect->page) : rect->page;
        if (!map_put(cx, &pages, rect->page, 0)) return false;
    }
    info.pages = (uint32_t)pages.count;
    if (info.pages) measure_box(lightmap, &info);
    return WRITE_RESULT(cx, lx_lightmap_info, &info, result);
}

lx_status lx_get_lightmap_info(lx_app *app, lx_entity id, lx_lightmap_info *info) {
    const Entity *entity = find_entity(app, "entity", id);
    return status_of(app, entity && has_component(app, entity, entity_lightmap(entity), "lightmap") &&
                              describe(&app->cx, entity_lightmap(entity), info));
}

lx_status lx_bake_entity(lx_app *app, lx_entity id, const lx_bake_options *given, lx_lightmap_info *info) {
    lx_bake_options options;
    if (!find_entity(app, "entity", id) || !READ_DESCRIPTOR(&app->cx, lx_bake_options, given, &options) ||
        (info && !CHECK_RESULT(&app->cx, lx_lightmap_info, info)))
        return status_of(app, false);
    options.only = &id;
    options.only_count = 1;
    lx_status status = lx_bake_all(app, &options, NULL);
    const Entity *entity = world_find(app->world, id);
    return status == LX_OK && info && entity && entity_lightmap(entity) ? lx_get_lightmap_info(app, id, info) : status;
}

lx_status lx_get_lightmap_name(lx_app *app, lx_entity id, char *name, size_t size) {
    const Entity *entity = find_entity(app, "entity", id);
    SCOPED(identities_free) Identities identities = {0};
    if (!entity || !CHECK_POINTER(&app->cx, name) || !identities_find(&app->cx, app->world, &identities))
        return status_of(app, false);
    int length = entity->key ? snprintf(name, size, "gi_lightmap_%s", entity->key)
                             : snprintf(name, size, "gi_lightmap_%s_%016" PRIx64, entity->name,
                                        identity_of(&identities, entity));
    for (size_t i = 0; i < size && name[i]; i++)
        if (name[i] & 0x80 || !isalnum((unsigned char)name[i])) name[i] = '_';
    return status_of(app, (size_t)length < size || fail(&app->cx, LX_ERROR_LIMIT,
                                                        "size is %zu, and the name takes %d bytes", size, length + 1));
}

lx_status lx_get_baked_options(lx_app *app, lx_bake_options *options) {
    Affine unused;
    const BakedLighting *lighting = app ? world_active_lighting(app->world, &unused) : NULL;
    bool baked = lighting && (lighting->page_count || lighting->probes.probe_count);
    return status_of(app, app && (baked ? WRITE_RESULT(&app->cx, lx_bake_options, &lighting->options, options)
                                        : fail(&app->cx, LX_ERROR_NOT_FOUND, "the world has no baked lighting")));
}

lx_status lx_clear_lightmap(lx_app *app, lx_entity id) {
    const Entity *entity = app ? world_find(app->world, id) : NULL;
    return status_of(app, app && (!entity || clear_lightmaps(&app->cx, app->world, entity)));
}

lx_status lx_derive_resolution(lx_app *app, double square_meters, float texels_per_meter, uint32_t cap,
                               lx_resolution *result) {
    Context *cx = app ? &app->cx : NULL;
    if (!app || !CHECK_POSITIVE(cx, square_meters) || !CHECK_POSITIVE(cx, texels_per_meter) ||
        (cap && !CHECK_RANGE(cx, cap, LEAST_RESOLUTION, UINT32_MAX)) || !CHECK_RESULT(cx, lx_resolution, result))
        return status_of(app, false);
    uint32_t asked_cap = cap ? cap : LX_DESC(lx_bake_options).page_size;
    uint32_t machine_cap = minu((uint32_t)sqrt((double)texel_limit()), MAX_IMAGE_SIDE), side = LEAST_RESOLUTION;
    double wanted = sqrt(square_meters) * texels_per_meter;
    while (side < wanted && 2 * side <= minu(asked_cap, machine_cap)) side *= 2;
    if (side < wanted)
        log_warning(cx, "the resolution is cut from %.0f to %u, to fit the limit of %u: %s", ceil(wanted), side,
                    minu(asked_cap, machine_cap),
                    machine_cap < asked_cap ? "the most that this machine can bake"
                    : cap                   ? "the cap"
                                            : "the page size");
    lx_resolution whole = {
        .resolution = side, .capped = side < wanted, .texels_per_meter = (float)(side / sqrt(square_meters))};
    return status_of(app, WRITE_RESULT(cx, lx_resolution, &whole, result));
}

lx_status lx_restore_lighting(lx_app *app, lx_model_asset container, lx_restore_report *report) {
    const RegistryEntry *entry = app ? FIND(app, models, container) : NULL;
    lx_restore_report whole = {0};
    return status_of(app, entry && (!report || CHECK_RESULT(&app->cx, lx_restore_report, report)) &&
                              restore_lighting(&app->cx, app->world, entry->asset, &whole) &&
                              (!report || WRITE_RESULT(&app->cx, lx_restore_report, &whole, report)));
}

lx_status lx_restore_lightmap(lx_app *app, lx_entity id, lx_model_asset container) {
    Entity *entity = find_entity(app, "entity", id);
    const RegistryEntry *entry = entity ? FIND(app, models, container) : NULL;
    return status_of(app, entry && restore_lightmap(&app->cx, app->world, entity, entry->asset));
}
