#include "api/restore.h"

#include "asset/cache_key.h"
#include "world/identity.h"
#include "world/snapshot.h"

#define MOST_NAMED 8

// What the world is about to be given: only what world_apply_bake() reads is filled in.
typedef struct Restoring {
    Snapshot result;
    const ModelAsset *container;
    Identities identities;
    MeshHashes hashes;
    Map node_by_identity;
    Map twin_by_meshes; // An earlier one of the result's meshes, that has the same two behind it.
} Restoring;

static void restoring_free(Restoring *restoring) {
    snapshot_free(&restoring->result);
    identities_free(&restoring->identities);
    mesh_hashes_free(&restoring->hashes);
    map_free(&restoring->node_by_identity);
    map_free(&restoring->twin_by_meshes);
}

static bool give_lightmap(Context *cx, Snapshot *result, const Entity *entity, Lightmap *lightmap) {
    PlacedMesh placed = {.entity = entity->id, .mesh = entity->renderer->mesh, .lightmap = lightmap};
    return array_push(cx, &result->meshes, placed) && retain(placed.mesh) && retain(lightmap);
}

static bool mark_baked(Context *cx, Snapshot *result, const Entity *entity, BakedLighting *lighting) {
    return array_push(cx, &result->lights, (PlacedLight){.entity = entity->id, .baked_in = lighting}) &&
           retain(lighting);
}

// All that the world has now, but for the lightmaps of `spared`, and with `descendants` of those too.
static bool keep_the_rest(Context *cx, World *world, const Entity *spared, bool descendants, Snapshot *result) {
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        Lightmap *lightmap = entity->renderer ? entity->renderer->lightmap : NULL;
        bool left_out = entity == spared || (lightmap && descendants && entity_is_within(entity, spared));
        if ((lightmap && !left_out && !give_lightmap(cx, result, entity, lightmap)) ||
            (entity->light && entity->light->baked_in && !mark_baked(cx, result, entity, entity->light->baked_in)))
            return false;
    }
    return true;
}

bool clear_lightmaps(Context *cx, World *world, const Entity *root) {
    const Entity *lit = root;
    while (lit && !(lit->renderer && lit->renderer->lightmap)) lit = entity_next_within(lit, root);
    if (!lit) return true;
    SCOPED(snapshot_free) Snapshot rest = {0};
    if (!keep_the_rest(cx, world, root, true, &rest)) return false;
    if (rest.meshes.count) {
        world_apply_bake(world, &rest, world_lighting(world));
        return true;
    }
    // With no lighting of its own, the world would take the probes of a baked model.
    Affine unused;
    HELD BakedLighting *blank = baked_lighting_create(cx, NULL);
    if (!blank) return false;
    world_apply_bake(world, &(Snapshot){0}, NULL);
    if (world_leading_lighting(world, &unused)) world_apply_bake(world, &(Snapshot){0}, blank);
    return true;
}

static bool restoring_open(Context *cx, Restoring *restoring, World *world, const ModelAsset *container) {
    restoring->container = container;
    if (!container->lighting)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the container has no baked lighting; lx_save_baked() writes one");
    for (uint32_t i = 0; i < container->nodes.count; i++) {
        const Lightmap *entry = container->nodes.at[i].lightmap;
        if (entry && entry->cache_key.known && !map_put(cx, &restoring->node_by_identity, entry->cache_key.key_hash, i))
            return false;
    }
    return identities_find(cx, world, &restoring->identities);
}

static const Lightmap *entry_for(const Restoring *restoring, const Entity *entity) {
    uint32_t node = map_get(&restoring->node_by_identity, identity_of(&restoring->identities, entity));
    return node == MAP_ABSENT || !entity->renderer ? NULL : restoring->container->nodes.at[node].lightmap;
}

// An entity's mesh is the one that was first baked, or else it is the laid-out one, from a baked file.
typedef struct Verdict {
    const char *fault; // Null if the entry still fits.
    bool is_ancestor;
} Verdict;

static bool judge(Context *cx, Restoring *restoring, Entity *entity, const Lightmap *entry, Verdict *verdict) {
    const CacheKey *made = &entry->cache_key;
    const Mesh *mesh = entity->renderer->mesh;
    const Placement *placement = entity_placement(entity);
    MeshHash own, stored;
    if (!hash_mesh(cx, &restoring->hashes, mesh, &own) ||
        !hash_mesh(cx, &restoring->hashes, entry->layout->mesh, &stored))
        return false;
    verdict->is_ancestor = own.whole == made->ancestor_hash;
    bool is_laid_out = own.shape == made->shape_hash && mesh->primitive_count == entry->layout->mesh->primitive_count;
    for (uint32_t i = 0; i < entry->layout->mesh->primitive_count; i++) {
        verdict->is_ancestor &= entry->layout->primitives[i].ancestor < mesh->primitive_count;
        is_laid_out =
            is_laid_out && (!entry->layout->primitives[i].baked || mesh->primitives[i].geometry->lightmap_uvs);
    }
    verdict->fault =
        stored.shape != made->shape_hash        ? "its mesh in the file was edited after the bake"
        : !verdict->is_ancestor && !is_laid_out ? "its geometry has changed since the bake"
        : placement->movable                    ? "it is movable now, and only static entities have one"
        : !same_scale(&made->world_from_local, &placement->world_from_local) ? "its scale has changed since the bake"
        : !same_place(&made->world_from_local, &placement->world_from_local) ? "it has moved since the bake"
                                                                             : NULL;
    return true;
}

static uint32_t source_of(const Lightmap *entry, uint32_t primitive, Verdict verdict) {
    return verdict.is_ancestor ? entry->layout->primitives[primitive].ancestor : primitive;
}

// The file's geometry, with the entity's own materials.
static Mesh *dress(Context *cx, const Lightmap *entry, const Mesh *own, Verdict verdict) {
    Mesh *mesh = mesh_create(cx, own->name, entry->layout->mesh->primitive_count);
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        const Primitive *source = &own->primitives[source_of(entry, i, verdict)];
        mesh->primitives[i] =
            (Primitive){retain(entry->layout->mesh->primitives[i].geometry), retain(source->material), source->slot};
    }
    return mesh;
}

static bool adopt(Context *cx, Restoring *restoring, const Entity *entity, const Lightmap *entry, Verdict verdict) {
    Snapshot *result = &restoring->result;
    const Mesh *own = entity->renderer->mesh;
    uint64_t pair = hash_u64(pointer_key(own)) ^ pointer_key(entry->layout->mesh) ^ verdict.is_ancestor;
    uint32_t twin = map_get(&restoring->twin_by_meshes, pair);
    HELD Mesh *mesh = own == entry->layout->mesh ? retain(own)
                      : twin == MAP_ABSENT       ? dress(cx, entry, own, verdict)
                                                 : retain(result->meshes.at[twin].lightmap->layout->mesh);
    HELD MeshLayout *layout = mesh ? mesh_layout_copy(cx, entry->layout, mesh) : NULL;
    HELD Lightmap *lightmap = layout ? lightmap_create(cx, layout, entry->lighting) : NULL;
    if (!lightmap) return false;
    lightmap->cache_key = entry->cache_key;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) layout->primitives[i].source = source_of(entry, i, verdict);
    return map_put(cx, &restoring->twin_by_meshes, pair, (uint32_t)result->meshes.count) &&
           give_lightmap(cx, result, entity, lightmap);
}

static bool shine_alike(const lx_light *light, const Affine *place, const lx_light *other, const Affine *other_place) {
    bool directional = light->type == LX_LIGHT_DIRECTIONAL, aimed = light->type != LX_LIGHT_POINT;
    Affine a = affine_rigid(place), b = affine_rigid(other_place);
    for (int row = 0; row < 3; row++)
        if ((aimed && !(fabs(a.m[row][2] - b.m[row][2]) < 1e-4)) ||
            (!directional && !(fabs(a.m[row][3] - b.m[row][3]) < 1e-4)))
            return false;
    return light->type == other->type;
}

// A light is in the bake if the file has a baked one of its type in its place. Each of those stands for one.
static bool find_baked_lights(Context *cx, Restoring *restoring, World *world, bool spare_baked) {
    const ModelAsset *container = restoring->container;
    OWNED Affine *places = NEW(cx, Affine, container->nodes.count);
    OWNED Indices unmatched = {0};
    Affine bake_from_scene;
    if (!places) return false;
    if (!affine_invert(&container->lighting->scene_from_bake, &bake_from_scene)) return true;
    for (uint32_t i = 0; i < container->nodes.count; i++) {
        const ModelNode *node = &container->nodes.at[i];
        Affine local = affine_from_pose(&node->pose);
        places[i] = affine_multiply(node->parent == NO_INDEX ? &bake_from_scene : &places[node->parent], &local);
        if (node->light_is_baked && !array_push(cx, &unmatched, i)) return false;
    }
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Light *light = entity->light;
        if (!light || light->settings.mode != LX_LIGHT_MODE_BAKED || entity_placement(entity)->movable ||
            (spare_baked && light->baked_in))
            continue;
        for (size_t i = 0; i < unmatched.count; i++) {
            uint32_t node = unmatched.at[i];
            if (!shine_alike(&light->settings, &entity_placement(entity)->world_from_local,
                             &container->nodes.at[node].light, &places[node]))
                continue;
            if (!mark_baked(cx, &restoring->result, entity, container->lighting)) return false;
            unmatched.at[i] = unmatched.at[--unmatched.count];
            break;
        }
    }
    return true;
}

#define STALE "the lightmap of \"%s\" is stale: %s"

bool restore_lighting(Context *cx, World *world, const ModelAsset *container, lx_restore_report *report) {
    SCOPED(restoring_free) Restoring restoring = {0};
    if (!restoring_open(cx, &restoring, world, container)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Lightmap *entry = entry_for(&restoring, entity);
        Verdict verdict;
        if (!entry) {
            report->missing += entity->renderer && !entity_placement(entity)->movable;
            continue;
        }
        if (!judge(cx, &restoring, entity, entry, &verdict) ||
            (!verdict.fault && !adopt(cx, &restoring, entity, entry, verdict)))
            return false;
        if (verdict.fault && report->stale++ < MOST_NAMED) log_warning(cx, STALE, entity->name, verdict.fault);
    }
    if (report->stale > MOST_NAMED) log_warning(cx, "%u more lightmaps are stale", report->stale - MOST_NAMED);
    if (!find_baked_lights(cx, &restoring, world, false)) return false;
    report->restored = (uint32_t)restoring.result.meshes.count;
    report->lights = (uint32_t)restoring.result.lights.count;
    report->probes = container->lighting->probes.probe_count;
    world_apply_bake(world, &restoring.result, container->lighting);
    return true;
}

bool restore_lightmap(Context *cx, World *world, Entity *entity, const ModelAsset *container) {
    SCOPED(restoring_free) Restoring restoring = {0};
    if (!restoring_open(cx, &restoring, world, container)) return false;
    const Lightmap *entry = entry_for(&restoring, entity);
    Verdict verdict;
    if (!entry) return fail(cx, LX_ERROR_NOT_FOUND, "the container has no lightmap for \"%s\"", entity->name);
    if (!judge(cx, &restoring, entity, entry, &verdict)) return false;
    if (verdict.fault) return fail(cx, LX_ERROR_STALE_LIGHTMAP, STALE, entity->name, verdict.fault);
    if (!keep_the_rest(cx, world, entity, false, &restoring.result) || !adopt(cx, &restoring, entity, entry, verdict) ||
        !find_baked_lights(cx, &restoring, world, true))
        return false;
    const BakedLighting *own = world_lighting(world);
    world_apply_bake(world, &restoring.result, own && own->page_count ? own : container->lighting);
    return true;
}
