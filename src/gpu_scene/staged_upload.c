#include "gpu_scene/staged_upload.h"

#define BUFFER_COST_BYTES ((size_t)16 << 10) // Making one takes about as long as sending this many.

// `present` is its number in the scene as that is now, which counts where it is skinned, and so has no lightmap.
static bool add_instance(Context *cx, StagedUpload *staged, const GpuScene *scene, const InstanceDesc *source,
                         uint32_t present) {
    MaterialTraits traits = material_traits(source->material);
    AccelKind kind = traits.non_opaque ? ACCEL_NON_OPAQUE : ACCEL_OPAQUE;
    bool is_skinned = source->skin_pose != NULL;
    AccelInstance traced = is_skinned ? (AccelInstance){0} : accel_instance_from(staged->origin, source, traits);
    return prebuilt_add(cx, &staged->prebuilt, &traced, kind, &(bool){false}) &&
           (!is_skinned || source->lightmap ||
            prebuilt_want_tree(cx, &staged->prebuilt, present, &scene->store->traced.at[present], kind)) &&
           uploads_add_geometry(cx, &staged->uploads, scene, source->geometry);
}

// `baked` is the bake's entry for an entity of the same index, or null.
static bool add_mesh(Context *cx, StagedUpload *staged, const GpuScene *scene, const SceneDesc *desc,
                     const MeshInstance *mesh, const LightmapBinding *baked) {
    bool lit = baked && baked->entity.generation == mesh->entity.generation && baked->mesh == mesh->mesh;
    const Lightmap *lightmap = lit ? baked->lightmap : NULL;
    if (!staged->lighting && !scene->store->options.no_baked_light) lightmap = mesh->lightmap;
    const Mesh *drawn = lightmap ? lightmap->layout->mesh : mesh->mesh;
    if (!array_push(cx, &staged->meshes, (StagedMesh){(uint32_t)(mesh - desc->meshes.at), retain(drawn)})) return false;
    for (uint32_t i = 0; i < drawn->primitive_count; i++) {
        InstanceDesc source = instance_desc(mesh, lightmap, i);
        uint32_t present = gpu_scene_instances_of(scene, (uint32_t)(mesh - desc->meshes.at)).first + i;
        if (!add_instance(cx, staged, scene, &source, present)) return false;
    }
    return true;
}

static bool add_meshes(Context *cx, StagedUpload *staged, const GpuScene *scene, const SceneDesc *desc,
                       const BakeResult *bake) {
    OWNED Map baked_by_index = {0};
    for (uint32_t i = 0; i < bake->meshes.count; i++)
        if (!map_put(cx, &baked_by_index, bake->meshes.at[i].entity.index, i)) return false;
    OWNED MeshList meshes = {0};
    if (!list_meshes_by_age(cx, desc, &meshes)) return false;
    for (size_t i = 0; i < meshes.count; i++) {
        uint32_t baked = map_get(&baked_by_index, meshes.at[i]->entity.index);
        if (!add_mesh(cx, staged, scene, desc, meshes.at[i], baked == MAP_ABSENT ? NULL : &bake->meshes.at[baked]))
            return false;
    }
    return true;
}

static bool begin_staging(Context *cx, GpuScene *scene, const SceneDesc *desc, const BakeResult *bake,
                          const double origin[3]) {
    gpu_scene_end_staging(scene, false);
    StagedUpload *staged = scene->store->staged = NEW(cx, StagedUpload, 1);
    if (!staged) return false;
    *staged = (StagedUpload){
        .prebuilt = {scene->device, .has_non_opaque = has(scene->root.flags, SCENE_HAS_NON_OPAQUE_MESHES)},
        .lighting = retain(bake->lighting)};
    memcpy(staged->origin, origin, sizeof staged->origin);
    if (!add_meshes(cx, staged, scene, desc, bake) ||
        (bake->lighting && !uploads_add_lighting(cx, &staged->uploads, bake->lighting))) {
        gpu_scene_end_staging(scene, false);
        return false;
    }
    staged->prebuilt.wanted_triangles = 0;
    prebuilt_build(cx, &staged->prebuilt, true);
    return true;
}

bool gpu_scene_begin_staging(Context *cx, GpuScene *scene, const SceneDesc *desc, const BakeResult *bake) {
    return begin_staging(cx, scene, desc, bake, scene->origin);
}

bool scene_begin_moving_origin(Context *cx, GpuScene *scene, const SceneDesc *desc, const double origin[3]) {
    return begin_staging(cx, scene, desc, &(BakeResult){0}, origin);
}

// An update may send the same array meanwhile, so it is looked for at each step.
static bool send_upload(Context *cx, StagedUpload *staged, GpuScene *scene, size_t *budget) {
    Upload upload = staged->uploads.at[staged->next_upload];
    AssetCache *cache = &scene->store->asset_cache;
    Buffer *partial = &staged->partial;
    if (asset_cache_find(cache, upload.asset, pointer_key(upload.data))) {
        buffer_free(partial);
    } else if (!partial->device && upload.size <= *budget) {
        *budget -= smaller_size(upload.size + BUFFER_COST_BYTES, *budget);
        if (!scene_borrow(cx, scene, upload.asset, upload.data, upload.size, &(void *){0})) return false;
    } else {
        if ((!partial->device && !buffer_create(cx, scene->device, upload.size, partial)) ||
            !buffer_write_some(cx, partial, 0, (Span){upload.data, upload.size}, &staged->sent_bytes, budget))
            return false;
        if (staged->sent_bytes < upload.size) return true;
        Buffer whole = *partial;
        *partial = (Buffer){0};
        if (!asset_cache_add(cx, cache, upload.asset, pointer_key(upload.data), whole)) return false;
    }
    staged->sent_bytes = 0;
    staged->next_upload++;
    return true;
}

bool gpu_scene_step_staging(Context *cx, GpuScene *scene, bool *ready) {
    StagedUpload *staged = scene->store->staged;
    *ready = staged->ready;
    if (*ready) return true;
    size_t budget = step_bytes(scene);
    while (budget && staged->next_upload < staged->uploads.count)
        if (!send_upload(cx, staged, scene, &budget)) return false;
    const SceneStore *store = scene->store;
    if (budget)
        return prebuilt_step(cx, &staged->prebuilt, store->traced.at, store->traced.count, &budget, &staged->ready);
    staged->prebuilt.wanted_triangles = 0;
    return true;
}

static void staged_upload_free(StagedUpload *staged) {
    prebuilt_free(&staged->prebuilt);
    for (size_t i = 0; i < staged->meshes.count; i++) release(staged->meshes.at[i].mesh);
    array_free(&staged->meshes);
    array_free(&staged->uploads);
    buffer_free(&staged->partial);
    release(staged->lighting);
    mem_free(staged);
}

void gpu_scene_end_staging(GpuScene *scene, bool applied) {
    StagedUpload *staged = scene->store ? scene->store->staged : NULL;
    if (!staged) return;
    // One that is due already was for the bake before.
    staged->due = applied && staged->lighting && staged->ready && !staged->due;
    if (!staged->due) staged_upload_free(TAKE(scene->store->staged));
}
