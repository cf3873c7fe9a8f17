// The one route from a scene description to a device. A rebuild empties the scene, and applies the changes "all".
#include "gpu_scene/solids.h"
#include "gpu_scene/store.h"

#include <stdlib.h>

#define FLOATING_METERS 1024 // How far the focus may stray from the scene's zero, where a float's step is 0.1 mm.

#define JUMP_METERS (4 * FLOATING_METERS) // From here on, a new zero cannot wait for a successor.

// ---- Meshes ----

static int compare_serials(const void *a, const void *b) {
    uint64_t left = (*(const MeshInstance *const *)a)->serial, right = (*(const MeshInstance *const *)b)->serial;
    return (left > right) - (left < right);
}

typedef ARRAY(const MeshInstance *) MeshList;

static bool list_meshes_by_age(Context *cx, const SceneDesc *desc, MeshList *list) {
    bool sorted = true;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *mesh = &desc->meshes.at[i];
        if (!mesh->mesh) continue;
        sorted &= !list->count || list->at[list->count - 1]->serial <= mesh->serial;
        if (!array_push(cx, list, mesh)) return false;
    }
    if (!sorted) qsort(list->at, list->count, sizeof(const MeshInstance *), compare_serials);
    return true;
}

// It takes a look at every triangle, so the answer is kept for as long as the mesh has the same thick primitives.
static bool is_solid(const SceneStore *store, InstanceRange range, const Mesh *drawn, const MeshInstance *mesh) {
    bool any_thick = false, changed = false, was_solid = false;
    for (uint32_t i = 0; i < range.count; i++) {
        const InstanceState *former = &store->states.at[range.first + i];
        bool thick = material_is_thick(mesh->materials[drawn->primitives[i].slot]);
        any_thick |= thick;
        changed |= thick != former->thick || drawn->primitives[i].geometry != former->geometry;
        was_solid |= has(store->instances.at[range.first + i].flags, INSTANCE_THICK);
    }
    return any_thick && (changed ? bounds_a_solid(drawn, mesh->materials) : was_solid);
}

static bool update_mesh(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t index) {
    SceneStore *store = scene->store;
    const MeshInstance *mesh = &desc->meshes.at[index];
    const Lightmap *lightmap = store->options.no_baked_light ? NULL : mesh->lightmap;
    const Mesh *drawn = lightmap ? lightmap->layout->mesh : mesh->mesh;
    const InstanceRange *range = scene_resize_range(cx, scene, index, drawn ? drawn->primitive_count : 0);
    bool solid = range && drawn && is_solid(store, *range, drawn, mesh);
    for (uint32_t i = 0; range && drawn && i < range->count; i++) {
        InstanceDesc source = instance_desc(mesh, lightmap, i);
        source.bounds_solid = solid;
        source.group = mesh_group_index(desc, mesh, source.material);
        source.mesh = index;
        if (!scene_set_instance(cx, scene, range->first + i, &source)) return false;
    }
    return range != NULL;
}

static bool update_all_meshes(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    OWNED MeshList meshes = {0};
    if (!list_meshes_by_age(cx, desc, &meshes)) return false;
    for (size_t i = 0; i < meshes.count; i++)
        if (!update_mesh(cx, scene, desc, (uint32_t)(meshes.at[i] - desc->meshes.at))) return false;
    return true;
}

// Images come first, so that a material finds them as they are.
static bool follow_assets(Context *cx, GpuScene *scene, const SceneChanges *changes) {
    for (size_t i = 0; i < changes->edited_images.count; i++)
        if (!scene_follow_image(cx, scene, changes->edited_images.at[i])) return false;
    for (size_t i = 0; i < changes->edited_materials.count; i++)
        if (!scene_follow_material(cx, scene, changes->edited_materials.at[i])) return false;
    return true;
}

static bool update_meshes(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes) {
    Indices *retraced = &scene->store->retraced_meshes;
    for (size_t i = 0; i < changes->meshes.count; i++)
        if (!update_mesh(cx, scene, desc, changes->meshes.at[i])) return false;
    while (retraced->count)
        if (!update_mesh(cx, scene, desc, retraced->at[--retraced->count])) return false;
    return !changes->all || update_all_meshes(cx, scene, desc);
}

static bool update_environment(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    Environment environment = weighted_environment(desc);
    if (!scene_set_sky(cx, scene, &environment)) return false;
    scene_note_image_sent(scene, environment.sky);
    return scene_set_groups(cx, scene, desc) && scene_set_probes(cx, scene, desc);
}

// Lights come after meshes, which bring the bakes that lights refer to.
static bool apply_changes(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes) {
    if (!update_meshes(cx, scene, desc, changes)) return false;
    bool bakes_changed = scene->store->bakes_changed;
    scene->store->bakes_changed = false;
    if (bakes_changed) scene_drop_unused_bakes(scene);
    return scene_set_volumes(cx, scene, desc, changes) &&
           scene_update_lights(cx, scene, desc, changes, bakes_changed) &&
           (!(changes->environment || bakes_changed) || update_environment(cx, scene, desc));
}

// ---- The origin ----

// A camera that is as far from the scene as from its zero gains nothing by a new one.
static bool has_strayed(const double focus[3], const double origin[3], Bounds bounds, float meters) {
    if (!focus || bounds_empty(bounds)) return false;
    vec3 at = vec3((float)(focus[0] - origin[0]), (float)(focus[1] - origin[1]), (float)(focus[2] - origin[2]));
    return length(at) > meters + 2 * length(at - min3(max3(at, bounds.min), bounds.max));
}

bool gpu_scene_wants_origin(const GpuScene *scene, const double focus[3]) {
    return has_strayed(focus, scene->origin, scene->bounds, FLOATING_METERS);
}

// The world's own, unless the scene or the focus is far from that.
static void choose_origin(Bounds bounds, const double focus[3], double origin[3]) {
    vec3 centre = (bounds.min + bounds.max) * 0.5f;
    bool far_off = !bounds_empty(bounds) && length(centre) > length(bounds.max - bounds.min);
    vec3 shift = far_off ? centre : splat3(0);
    for (int axis = 0; axis < 3; axis++) origin[axis] = shift[axis];
    if (has_strayed(focus, origin, (Bounds){bounds.min - shift, bounds.max - shift}, FLOATING_METERS))
        memcpy(origin, focus, 3 * sizeof *origin);
}

// ---- Rebuilds ----

static const SceneChanges ALL_CHANGED = {.all = true, .lights = true, .all_lights = true, .environment = true};

// With `all`, the former update may have failed half way, so assets are followed only once the scene is empty.
static bool rebuild(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes,
                    const double focus[3]) {
    double origin[3];
    choose_origin(scene_desc_bounds(desc), focus, origin);
    scene_empty(scene, origin);
    return (!changes->all || follow_assets(cx, scene, changes)) && apply_changes(cx, scene, desc, &ALL_CHANGED);
}

static bool sweep(Context *cx, GpuScene *scene) {
    double share = asset_cache_sweep_share(&scene->store->asset_cache);
    if (!scene_sweep_materials(cx, scene, share)) return false;
    asset_cache_sweep(&scene->store->asset_cache, share);
    return true;
}

bool gpu_scene_update(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes,
                      const double focus[3]) {
    SceneStore *store = scene->store;
    bool wants_rebuild = changes->all;
    if (!wants_rebuild && !(follow_assets(cx, scene, changes) && apply_changes(cx, scene, desc, changes))) return false;
    // Where meshes are not all of the level, only their acceleration structures are built anew.
    if (scene_is_mostly_new(store) && desc->volumes.count) scene_drop_accels(store);
    wants_rebuild |= (scene_is_mostly_new(store) && !desc->volumes.count) ||
                     has_strayed(focus, scene->origin, scene->bounds, JUMP_METERS);
    return (!wants_rebuild || rebuild(cx, scene, desc, changes, focus)) && scene_set_weather(cx, scene, desc) &&
           scene_commit(cx, scene) && sweep(cx, scene);
}

bool gpu_scene_build(Context *cx, Device *device, const SceneDesc *desc, const SceneOptions *options, GpuScene *scene) {
    return gpu_scene_open(cx, device, options, scene) && gpu_scene_update(cx, scene, desc, &ALL_CHANGED, NULL);
}
