#include "gpu_scene/successor.h"

#include "gpu_scene/upload_queue.h"

#define ENTRIES_PER_STEP 4096 // That are only cleared or freed.

struct Successor {
    SceneDesc desc;
    GpuScene scene;
    const BakedLighting *lighting; // Held, or null.
    uint32_t bake_slot;            // It keeps one for that until it is whole, so that lights may come before meshes.

    UploadQueue queue;
    const Mesh *queued_mesh; // Held, or null.
    size_t budget;

    // The largest of its blocks are freed on a thread.
    void *blocks[4];
    OsThread thread;
    atomic_bool is_busy;
};

// The scene has these, but while its successor is updated.
static void swap_assets(SceneStore *a, SceneStore *b) {
    SWAP(a->asset_cache, b->asset_cache);
    SWAP(a->volumes.grids, b->volumes.grids);
    SWAP(a->scatter, b->scatter);
    SWAP(a->ggx_dfg, b->ggx_dfg);
    SWAP(a->sheen_dfg, b->sheen_dfg);
    SWAP(a->anisotropic_dfg, b->anisotropic_dfg);
    SWAP(a->dfg_source, b->dfg_source);
    SWAP(a->sharp_sky, b->sharp_sky);
    SWAP(a->blurred_sky, b->blurred_sky);
    SWAP(a->sky_blur, b->sky_blur);
    SWAP(a->weather, b->weather);
}

Successor *successor_create(Context *cx, const GpuScene *scene, const double origin[3], const BakedLighting *lighting) {
    Successor *successor = NEW(cx, Successor, 1);
    if (!successor) return NULL;
    const SceneOptions *options = &scene->store->options;
    successor->lighting = retain(options->no_baked_light ? NULL : lighting);
    successor->bake_slot = NONE;
    if (!gpu_scene_open(cx, scene->device, options, &successor->scene) ||
        (successor->lighting && !uploads_add_lighting(cx, &successor->queue.uploads, lighting))) {
        successor_free(successor);
        return NULL;
    }
    scene_empty(&successor->scene, origin);
    successor->scene.store->stage = SCENE_FILLING;
    return successor;
}

SceneDesc *successor_desc(Successor *successor) { return &successor->desc; }
const double *successor_origin(const Successor *successor) { return successor->scene.origin; }

// ---- Before its updates ----

void successor_begin_step(Successor *successor) { successor->budget = step_bytes(&successor->scene); }

// So that no table is copied as it fills.
static bool reserve_instances(Context *cx, GpuScene *scene, size_t count) {
    SceneStore *store = scene->store;
    size_t room = count + count / 8;
    return array_reserve(cx, &store->instances, room) && array_reserve(cx, &store->states, room) &&
           array_reserve(cx, &store->traced, room) &&
           buffer_reserve(cx, scene->device, room * sizeof(GpuInstance), 0, &store->instance_table.buffer);
}

// Gives an array up to `left` more vacant entries, toward as many as the scene's has.
#define GROW_LIKE(array, model)                                           \
    ({                                                                    \
        bool has_room = array_reserve(cx, &(array), (model).capacity);    \
        for (; has_room && left && (array).count < (model).count; left--) \
            memset(&(array).at[(array).count++], 0, sizeof *(array).at);  \
        has_room;                                                         \
    })

// The first change may be of the last entity, and some arrays go by the indices of entities.
bool successor_prepare(Context *cx, Successor *successor, GpuScene *scene, const SceneDesc *desc, bool *done) {
    SceneStore *store = successor->scene.store;
    int left = ENTRIES_PER_STEP;
    if (!upload_queue_step(cx, &successor->queue, scene, &successor->budget) ||
        !GROW_LIKE(successor->desc.meshes, desc->meshes) || !GROW_LIKE(successor->desc.volumes, desc->volumes) ||
        !GROW_LIKE(store->volumes.placed, scene->store->volumes.placed))
        return false;
    *done = left && upload_queue_is_done(&successor->queue);
    return !*done || reserve_instances(cx, &successor->scene, scene->instance_count);
}

bool successor_send_mesh(Context *cx, Successor *successor, GpuScene *scene, const Mesh *mesh, bool *sent) {
    UploadQueue *queue = &successor->queue;
    if (upload_queue_is_done(queue) && mesh != successor->queued_mesh) {
        queue->uploads.count = queue->next = 0;
        REPLACE_HELD(successor->queued_mesh, mesh);
        for (uint32_t i = 0; i < mesh->primitive_count; i++)
            if (!uploads_add_geometry(cx, &queue->uploads, scene, mesh->primitives[i].geometry)) return false;
    }
    if (!upload_queue_step(cx, queue, scene, &successor->budget)) return false;
    *sent = upload_queue_is_done(queue) && mesh == successor->queued_mesh;
    return true;
}

size_t gpu_scene_grid_emitters(const GpuScene *scene, const Voxels *voxels) {
    const GridCache *grids = &scene->store->volumes.grids;
    uint32_t index = map_get(&grids->index_by_voxels, pointer_key(voxels));
    return index == MAP_ABSENT ? 0 : 2 * grids->list.at[index]->emissive.faces.count;
}

// ---- Updates ----

// The scene's own update has brought the device's copies up to date.
static bool follow_images(Context *cx, GpuScene *next, const SceneChanges *changes, uint64_t images_moved) {
    bool any_moved = next->store->images_moved != images_moved;
    next->store->images_moved = images_moved;
    for (size_t i = 0; i < changes->edited_images.count; i++) {
        const Image *image = changes->edited_images.at[i];
        if (!scene_note_emission_edit(cx, next->store, image) ||
            (any_moved && !scene_rewrite_materials_with(cx, next, image)))
            return false;
    }
    return true;
}

bool successor_update(Context *cx, Successor *successor, GpuScene *scene, const SceneChanges *changes, bool builds) {
    GpuScene *next = &successor->scene;
    next->frame = scene->frame;
    next->store->options = scene->store->options;
    if (next->store->stage != SCENE_BUILT) next->store->stage = builds ? SCENE_BUILDING : SCENE_FILLING;
    if (builds) release(TAKE(successor->lighting));
    SceneChanges but_images = *changes;
    but_images.edited_images.count = 0;

    swap_assets(scene->store, next->store);
    bool updated = follow_images(cx, next, changes, scene->store->images_moved) &&
                   scene_use_bake(cx, next, successor->lighting, &successor->bake_slot) &&
                   gpu_scene_update(cx, next, &successor->desc, &but_images, NULL);
    swap_assets(scene->store, next->store);
    return updated;
}

bool successor_is_ready(const Successor *successor) { return successor->scene.store->stage == SCENE_BUILT; }

void successor_take_over(Successor *successor, GpuScene *scene, SceneDesc *desc) {
    SceneStore *former = scene->store, *store = successor->scene.store;
    swap_assets(former, store);
    // The running totals go on from where they were.
    store->instances_written = former->instances_written;
    store->accel_builds = former->accel_builds;
    store->accel_updates = former->accel_updates;
    store->background_builds = former->background_builds;
    store->textures_written = former->textures_written;
    store->emitters_written = former->emitters_written;
    store->lights_written = former->lights_written;
    store->volumes.volumes_set = former->volumes.volumes_set;
    successor->scene.frame = scene->frame;
    SWAP(*scene, successor->scene);
    SWAP(*desc, successor->desc);
}

// ---- Freeing ----

static void free_host_memory(void *user) {
    Successor *successor = user;
    scene_desc_free(&successor->desc);
    for (size_t i = 0; i < COUNT_OF(successor->blocks); i++) mem_free(TAKE(successor->blocks[i]));
    successor->is_busy = false;
}

// Returns whether none was left.
static bool drop_some_instances(SceneStore *store) {
    int left = ENTRIES_PER_STEP;
    for (; left > 0 && store->states.count; left--) {
        InstanceState *state = &store->states.at[--store->states.count];
        buffer_free(&state->vertices);
        buffer_free(&state->former_vertices);
    }
    VolumeStore *volumes = &store->volumes;
    for (; left > 0 && volumes->placed.count; left--) placed_grid_free(&volumes->placed.at[--volumes->placed.count]);
    for (; left > 0 && volumes->palettes.list.count; left--) scene_palettes_drop(&volumes->palettes, 0);
    for (; left > 0 && store->used_materials.count; left--)
        release_from_cache(store->used_materials.at[--store->used_materials.count].material);
    return left == ENTRIES_PER_STEP;
}

bool successor_free_some(Context *cx, Successor *successor) {
    SceneStore *store = successor->scene.store;
    if (!store) {
        if (successor->is_busy) return false;
        successor_free(successor);
        return true;
    }
    if (!scene_free_some_accels(cx, &successor->scene) || !drop_some_instances(store)) return false;
    successor->blocks[0] = TAKE(store->instances.at);
    successor->blocks[1] = TAKE(store->states.at);
    successor->blocks[2] = TAKE(store->traced.at);
    successor->blocks[3] = TAKE(store->volumes.placed.at);
    gpu_scene_free(&successor->scene);
    successor->is_busy = true;
    if (!os_thread_start(&successor->thread, free_host_memory, successor)) free_host_memory(successor);
    return false;
}

void successor_free(Successor *successor) {
    if (!successor) return;
    os_thread_join(&successor->thread);
    gpu_scene_free(&successor->scene);
    free_host_memory(successor);
    upload_queue_free(&successor->queue);
    release(successor->queued_mesh);
    release(successor->lighting);
    mem_free(successor);
}
