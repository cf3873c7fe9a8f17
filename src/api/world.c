// Implements include/luxel/world.h.
#include "api/app.h"

#include "asset/voxels.h"
#include "formats/gltf.h"
#include "render/frame.h"
#include "world/emission.h"

typedef struct Totals {
    Map seen;
    lx_world_info info;
    bool failed;
} Totals;

static bool is_new(Context *cx, Totals *totals, const void *object) {
    if (!object || map_get(&totals->seen, pointer_key(object)) != MAP_ABSENT) return false;
    totals->failed |= !map_put(cx, &totals->seen, pointer_key(object), 0);
    return true;
}

static bool is_black(Float3 color) { return color.x <= 0 && color.y <= 0 && color.z <= 0; }

static void count_material(Context *cx, Totals *totals, const Material *material) {
    if (!is_new(cx, totals, material)) return;
    totals->info.materials++;
    for (int role = 0; role < TEXTURE_ROLES; role++) {
        const Image *image = material->textures[role].image;
        if (!is_new(cx, totals, image)) continue;
        totals->info.textures++;
        totals->info.texture_bytes += image_size(image);
    }
}

static void count_mesh(Context *cx, Totals *totals, const MeshInstance *placed) {
    lx_world_info *info = &totals->info;
    bool drawn = false, receives = false;
    for (uint32_t i = 0; i < placed->mesh->primitive_count; i++) {
        const Primitive *primitive = &placed->mesh->primitives[i];
        const Material *material = placed->materials[primitive->slot];
        if (material->role == LX_ROLE_IGNORE) continue;
        drawn = true;
        receives |= placed->role == LX_ROLE_RECEIVER && material->role != LX_ROLE_OCCLUDER;
        info->triangles += primitive->geometry->triangle_count;
        if (!is_black(material->emission_nits)) info->emissive_triangles += primitive->geometry->triangle_count;
        count_material(cx, totals, material);
    }
    *(placed->movable ? &info->movables : receives ? &info->receivers : &info->occluders) += drawn;

    const BakedLighting *lighting = placed->lightmap ? placed->lightmap->lighting : NULL;
    info->lightmapped += lighting != NULL;
    if (is_new(cx, totals, lighting))
        for (uint32_t i = 0; i < lighting->page_count; i++)
            info->lightmap_texels += (uint64_t)lighting->pages[i].width * lighting->pages[i].height;
}

static void count_volume(lx_world_info *info, const Voxels *voxels) {
    uint64_t counts[VOXEL_SLOTS] = {0};
    voxels_count(voxels, counts);
    for (int slot = 1; slot < VOXEL_SLOTS; slot++) {
        info->voxels += counts[slot];
        if (!is_black(voxels->palette[slot].material->emission_nits)) info->emissive_voxels += counts[slot];
    }
}

static bool describe_world(Context *cx, World *world, lx_world_info *result) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    if (!world_describe(cx, world, &desc)) return false;
    OWNED Totals totals = {0};
    for (size_t i = 0; i < desc.meshes.count; i++) count_mesh(cx, &totals, &desc.meshes.at[i]);
    for (size_t i = 0; i < desc.volumes.count; i++) count_volume(&totals.info, desc.volumes.at[i].voxels);
    for (size_t i = scene_desc_has_sun(&desc); i < desc.lights.count; i++) {
        const lx_light *light = &desc.lights.at[i].light;
        totals.info.lights += light->intensity > 0 && !is_black(float3_from(light->color));
    }
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        totals.info.entities++;
        totals.info.cameras += entity->camera && entity->camera->enabled && entity_is_included(entity);
    }
    return !totals.failed && WRITE_RESULT(cx, lx_world_info, &totals.info, result);
}

lx_status lx_get_world_info(lx_app *app, lx_world_info *info) {
    return status_of(app, app && describe_world(&app->cx, app->world, info));
}

lx_status lx_estimate_emitted_lux(lx_app *app, float *lux) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    return status_of(app, app && CHECK_POINTER(&app->cx, lux) && world_describe(&app->cx, app->world, &desc) &&
                              estimate_emitted_lux(&app->cx, &desc, lux));
}

lx_status lx_clear_world(lx_app *app) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    lx_cancel_bake(app);
    second_device_wait(&app->second_device);
    world_clear(app->world);
    if (app->frame) sync_drop_description(app->frame->sync);
    sweep_registries(app, SIZE_MAX);
    return lx_invalidate(app);
}

lx_status lx_save_world(lx_app *app, const char *path) {
    return status_of(app, app && CHECK_POINTER(&app->cx, path) && gltf_save_world(&app->cx, app->world, path));
}
