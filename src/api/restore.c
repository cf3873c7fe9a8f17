// Gives entities the lightmaps of a baked file, matched by identity and checked against each lightmap's cache key.
#include "api/restore.h"

#include "asset/cache_key.h"
#include "scene/baked_environment.h"
#include "world/identity.h"
#include "world/staleness.h"

#define MOST_NAMED 8

// A restore under way. The world is given `result` only once all has succeeded.
typedef struct Restore {
    BakeResult result;
    const ModelAsset *container;
    Identities identities;
    MeshHashes hashes;
    Map node_by_identity;
    Map twin_by_meshes;         // An earlier mesh of the result that pairs the same own and stored mesh.
    Affine *model_from_node;    // Owned: for each of the container's nodes.
    ARRAY(PlacedProbes) probes; // Their lighting is not held.
    bool is_stale;              // Something that the bake saw has changed or gone.
} Restore;

static void restore_free(Restore *restore) {
    bake_result_free(&restore->result);
    identities_free(&restore->identities);
    mesh_hashes_free(&restore->hashes);
    map_free(&restore->node_by_identity);
    map_free(&restore->twin_by_meshes);
    mem_free(restore->model_from_node);
    array_free(&restore->probes);
}

// All that the world has now, but for the lightmaps of `spared`, and with `descendants` of those too.
static bool keep_the_rest(Context *cx, World *world, const Entity *spared, bool descendants, BakeResult *result) {
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        Lightmap *lightmap = entity_lightmap(entity);
        bool left_out = entity == spared || (lightmap && descendants && entity_is_within(entity, spared));
        if ((lightmap && !left_out &&
             !bake_result_add_mesh(cx, result, entity->id, entity->renderer->mesh, lightmap)) ||
            (entity_baked(entity)->baked_in &&
             !bake_result_add_light(cx, result, entity->id, entity_baked(entity)->baked_in)) ||
            (entity_baked(entity)->shadowmask_channel &&
             !bake_result_add_mixed_light(cx, result, entity->id, entity_baked(entity)->shadowmask_channel)))
            return false;
    }
    return true;
}

bool clear_lightmaps(Context *cx, World *world, const Entity *root) {
    const Entity *lit = root;
    while (lit && !entity_lightmap(lit)) lit = entity_next_within(lit, root);
    if (!lit) return true;
    SCOPED(bake_result_free) BakeResult rest = {0};
    if (!keep_the_rest(cx, world, root, true, &rest)) return false;
    if (rest.meshes.count) {
        rest.lighting = retain(world_lighting(world));
        world_apply_lightmaps(world, &rest);
        world_remove_probes(world, root);
        return true;
    }
    // With no lighting of its own, the world would take the options of a baked model.
    Affine unused;
    HELD BakedLighting *blank = baked_lighting_create(cx, NULL);
    if (!blank) return false;
    world_apply_bake(world, &(BakeResult){0});
    if (world_active_lighting(world, &unused)) world_apply_bake(world, &(BakeResult){.lighting = blank});
    return true;
}

static bool restore_open(Context *cx, Restore *restore, World *world, const ModelAsset *container) {
    restore->container = container;
    if (!container->lighting)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the container has no baked lighting; lx_save_baked() writes one");
    for (uint32_t i = 0; i < container->nodes.count; i++) {
        const Lightmap *entry = container->nodes.at[i].lightmap;
        if (entry && entry->cache_key.known && !map_put(cx, &restore->node_by_identity, entry->cache_key.key_hash, i))
            return false;
    }
    restore->model_from_node = model_node_transforms(cx, container);
    return restore->model_from_node && identities_find(cx, world, &restore->identities);
}

// The container's node that has the entity's lightmap, or NO_INDEX.
static uint32_t node_for(const Restore *restore, const Entity *entity) {
    _Static_assert(MAP_ABSENT == NO_INDEX, "an identity that the container lacks has no node");
    return entity->renderer ? map_get(&restore->node_by_identity, identity_of(&restore->identities, entity)) : NO_INDEX;
}

static const Lightmap *entry_for(const Restore *restore, const Entity *entity) {
    uint32_t node = node_for(restore, entity);
    return node == NO_INDEX ? NULL : restore->container->nodes.at[node].lightmap;
}

// An entity's mesh is the one that was first baked, or else it is the unwrapped one, from a baked file.
typedef struct Match {
    const char *fault; // Null if the entry still fits.
    bool is_ancestor;
} Match;

static bool match_entry(Context *cx, Restore *restore, Entity *entity, const Lightmap *entry, Match *match) {
    const CacheKey *made = &entry->cache_key;
    const Mesh *mesh = entity->renderer->mesh;
    const Placement *placement = entity_placement(entity);
    MeshHash own, stored;
    if (!hash_mesh(cx, &restore->hashes, mesh, &own) || !hash_mesh(cx, &restore->hashes, entry->layout->mesh, &stored))
        return false;
    match->is_ancestor = own.whole == made->ancestor_hash;
    bool is_unwrapped = own.shape == made->shape_hash && mesh->primitive_count == entry->layout->mesh->primitive_count;
    for (uint32_t i = 0; i < entry->layout->mesh->primitive_count; i++) {
        match->is_ancestor &= entry->layout->primitives[i].ancestor < mesh->primitive_count;
        is_unwrapped =
            is_unwrapped && (!entry->layout->primitives[i].baked || mesh->primitives[i].geometry->lightmap_uvs);
    }
    match->fault = stored.shape != made->shape_hash       ? "its mesh in the file was edited after the bake"
                   : !match->is_ancestor && !is_unwrapped ? "its geometry has changed since the bake"
                   : placement->movable                   ? "it is movable now, and only static entities have one"
                   : !same_scale(&made->world_from_local, &placement->world_from_local)
                       ? "its scale has changed since the bake"
                   : !same_place(&made->world_from_local, &placement->world_from_local) ? "it has moved since the bake"
                                                                                        : NULL;
    return true;
}

static uint32_t source_of(const Lightmap *entry, uint32_t primitive, Match match) {
    return match.is_ancestor ? entry->layout->primitives[primitive].ancestor : primitive;
}

// The file's geometry, with the entity's own materials.
static Mesh *with_own_materials(Context *cx, const Lightmap *entry, const Mesh *own, Match match) {
    Mesh *mesh = mesh_create(cx, own->name, entry->layout->mesh->primitive_count);
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        const Primitive *source = &own->primitives[source_of(entry, i, match)];
        mesh->primitives[i] =
            (Primitive){retain(entry->layout->mesh->primitives[i].geometry), retain(source->material), source->slot};
    }
    return mesh;
}

static bool adopt(Context *cx, Restore *restore, const Entity *entity, const Lightmap *entry, Match match) {
    BakeResult *result = &restore->result;
    const Mesh *own = entity->renderer->mesh;
    uint64_t pair = hash_u64(pointer_key(own)) ^ pointer_key(entry->layout->mesh) ^ match.is_ancestor;
    uint32_t twin = map_get(&restore->twin_by_meshes, pair);
    HELD Mesh *mesh = own == entry->layout->mesh ? retain(own)
                      : twin == MAP_ABSENT       ? with_own_materials(cx, entry, own, match)
                                                 : retain(result->meshes.at[twin].lightmap->layout->mesh);
    HELD MeshLayout *layout = mesh ? mesh_layout_copy(cx, entry->layout, mesh) : NULL;
    HELD Lightmap *lightmap = layout ? lightmap_create(cx, layout, entry->lighting) : NULL;
    if (!lightmap) return false;
    lightmap->cache_key = entry->cache_key;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) layout->primitives[i].source = source_of(entry, i, match);
    return map_put(cx, &restore->twin_by_meshes, pair, (uint32_t)result->meshes.count) &&
           bake_result_add_mesh(cx, result, entity->id, entity->renderer->mesh, lightmap);
}

static bool is_same_light(const lx_light *light, const Affine *place, const lx_light *other,
                          const Affine *other_place) {
    bool directional = light->type == LX_LIGHT_DIRECTIONAL, aimed = light->type != LX_LIGHT_POINT;
    Affine a = affine_rigid(place), b = affine_rigid(other_place);
    for (int row = 0; row < 3; row++)
        if ((aimed && !(fabs(a.m[row][2] - b.m[row][2]) < 1e-4)) ||
            (!directional && !(fabs(a.m[row][3] - b.m[row][3]) < 1e-4)))
            return false;
    return light->type == other->type;
}

static bool is_as_bright(const lx_light *light, const lx_light *stored) {
    return light->enabled &&
           is_as_baked(light_color(stored) * stored->intensity, light_color(light) * light->intensity);
}

// A light is in the bake if the file has a baked one of its type in its place. Each stored light matches at most one.
static bool find_baked_lights(Context *cx, Restore *restore, World *world, bool spare_baked) {
    const ModelAsset *container = restore->container;
    OWNED Indices unmatched = {0};
    Affine bake_from_scene;
    if (!affine_invert(&container->lighting->scene_from_bake, &bake_from_scene)) return true;
    for (uint32_t i = 0; i < container->nodes.count; i++)
        if (container->nodes.at[i].light_is_baked && !array_push(cx, &unmatched, i)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Light *light = entity->light;
        if (!light || light->settings.mode != LX_LIGHT_MODE_BAKED || entity_placement(entity)->movable ||
            (spare_baked && entity_baked(entity)->baked_in))
            continue;
        for (size_t i = 0; i < unmatched.count; i++) {
            uint32_t node = unmatched.at[i];
            Affine place = affine_multiply(&bake_from_scene, &restore->model_from_node[node]);
            if (!is_same_light(&light->settings, &entity_placement(entity)->world_from_local,
                               &container->nodes.at[node].light, &place))
                continue;
            if (!bake_result_add_light(cx, &restore->result, entity->id, container->lighting)) return false;
            restore->is_stale |= !is_as_bright(&light->settings, &container->nodes.at[node].light);
            unmatched.at[i] = unmatched.at[--unmatched.count];
            break;
        }
    }
    restore->is_stale |= unmatched.count && !spare_baked;
    return true;
}

// Likewise, a mixed light takes the shadowmask channel of the file's light in its place.
static bool find_mixed_lights(Context *cx, Restore *restore, World *world) {
    const ModelAsset *container = restore->container;
    OWNED Indices masked = {0};
    Affine bake_from_scene;
    if (!affine_invert(&container->lighting->scene_from_bake, &bake_from_scene)) return true;
    for (uint32_t i = 0; i < container->nodes.count; i++)
        if (container->nodes.at[i].shadowmask_channel && !array_push(cx, &masked, i)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        bool is_mixed = entity->light && entity->light->settings.mode == LX_LIGHT_MODE_MIXED;
        for (size_t i = 0; is_mixed && i < masked.count; i++) {
            const ModelNode *node = &container->nodes.at[masked.at[i]];
            Affine place = affine_multiply(&bake_from_scene, &restore->model_from_node[masked.at[i]]);
            if (!is_same_light(&entity->light->settings, &entity_placement(entity)->world_from_local, &node->light,
                               &place))
                continue;
            if (!bake_result_add_mixed_light(cx, &restore->result, entity->id, node->shadowmask_channel)) return false;
            masked.at[i] = masked.at[--masked.count];
            break;
        }
    }
    return true;
}

// Pairs the container's nodes with entities: those that have a lightmap by identity, and then their ancestors in turn.
static Entity **pair_nodes(Context *cx, const Restore *restore, World *world) {
    const ModelAsset *container = restore->container;
    Entity **paired = NEW(cx, Entity *, container->nodes.count);
    for (Entity *entity = world_oldest(world); paired && entity; entity = entity->newer) {
        uint32_t node = node_for(restore, entity);
        for (Entity *at = entity; at && node != NO_INDEX && !paired[node]; at = at->parent) {
            paired[node] = at;
            node = container->nodes.at[node].parent;
        }
    }
    return paired;
}

static bool is_hidden_node(const ModelAsset *model, uint32_t node) {
    while (node != NO_INDEX && !model->nodes.at[node].inactive) node = model->nodes.at[node].parent;
    return node != NO_INDEX;
}

// Each probe volume lies where the container has it. It goes to its node's entity, if that stands in the same place.
static bool find_probes(Context *cx, Restore *restore, World *world) {
    const ModelAsset *container = restore->container;
    OWNED Entity **paired = pair_nodes(cx, restore, world);
    if (!paired) return false;
    for (size_t i = 0; i < container->probes.count; i++) {
        const ModelProbes *probes = &container->probes.at[i];
        Entity *owner = probes->node == NO_INDEX ? NULL : paired[probes->node];
        if (owner && !same_place(&restore->model_from_node[probes->node], &entity_placement(owner)->world_from_local))
            owner = NULL;
        PlacedProbes placed = {probes->lighting, owner, owner ? probes->node_from_bake : probes->model_from_bake};
        if ((owner || !is_hidden_node(container, probes->node)) && !array_push(cx, &restore->probes, placed))
            return false;
    }
    return world_reserve_probes(cx, world, restore->probes.count);
}

static void apply(const Restore *restore, World *world) {
    world_apply_lightmaps(world, &restore->result);
    for (size_t i = 0; i < restore->probes.count; i++) world_add_probes(world, restore->probes.at[i]);
}

// The bake is taken to have seen the world as it is, but for receivers that it has no entry for.
static void note_entities(const Restore *restore, World *world) {
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        bool is_receiver = entity->renderer && entity_placement(entity)->role == LX_ROLE_RECEIVER;
        if (!is_receiver || entry_for(restore, entity)) world_add_to_bake(world, entity);
    }
    if (restore->is_stale || restore->container->bake_is_stale) world_mark_bake_stale(world);
}

static bool lacks_a_receiver(const Restore *restore, World *world) {
    size_t stored = 0, there = 0;
    for (uint32_t i = 0; i < restore->container->nodes.count; i++)
        stored += restore->container->nodes.at[i].lightmap && !is_hidden_node(restore->container, i);
    for (size_t i = 0; i < restore->result.meshes.count; i++) {
        Entity *entity = world_find(world, restore->result.meshes.at[i].entity);
        there += entity->renderer->enabled && (entity_is_shown(entity) || entity_placement(entity)->lod.object);
    }
    return there < stored;
}

#define STALE "the lightmap of \"%s\" is stale: %s"

bool restore_lighting(Context *cx, World *world, const ModelAsset *container, lx_restore_report *report) {
    SCOPED(restore_free) Restore restore = {0};
    if (!restore_open(cx, &restore, world, container)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Lightmap *entry = entry_for(&restore, entity);
        Match match;
        if (!entry) {
            report->missing += entity->renderer && !entity_placement(entity)->movable;
            continue;
        }
        if (!match_entry(cx, &restore, entity, entry, &match) ||
            (!match.fault && !adopt(cx, &restore, entity, entry, match)))
            return false;
        if (match.fault && report->stale++ < MOST_NAMED) log_warning(cx, STALE, entity->name, match.fault);
    }
    if (report->stale > MOST_NAMED) log_warning(cx, "%u more lightmaps are stale", report->stale - MOST_NAMED);
    if (!find_baked_lights(cx, &restore, world, false)) return false;
    report->lights = (uint32_t)restore.result.lights.count;
    if (!find_mixed_lights(cx, &restore, world) || !find_probes(cx, &restore, world)) return false;
    restore.is_stale |= report->stale > 0 || lacks_a_receiver(&restore, world);
    report->restored = (uint32_t)restore.result.meshes.count;
    for (size_t i = 0; i < restore.probes.count; i++)
        report->probes += restore.probes.at[i].lighting->probes.probe_count;
    restore.result.lighting = retain(container->lighting);
    world_remove_probes(world, NULL);
    apply(&restore, world);
    world_forget_levels(world, false);
    world_begin_own_bake(world);
    note_entities(&restore, world);
    return true;
}

bool restore_lightmap(Context *cx, World *world, Entity *entity, const ModelAsset *container) {
    SCOPED(restore_free) Restore restore = {0};
    if (!restore_open(cx, &restore, world, container)) return false;
    const Lightmap *entry = entry_for(&restore, entity);
    Match match;
    if (!entry) return fail(cx, LX_ERROR_NOT_FOUND, "the container has no lightmap for \"%s\"", entity->name);
    if (!match_entry(cx, &restore, entity, entry, &match)) return false;
    if (match.fault) return fail(cx, LX_ERROR_STALE_LIGHTMAP, STALE, entity->name, match.fault);
    if (!keep_the_rest(cx, world, entity, false, &restore.result) || !adopt(cx, &restore, entity, entry, match) ||
        !find_baked_lights(cx, &restore, world, true) || !find_mixed_lights(cx, &restore, world) ||
        (!world_probes_at(world, 0) && !find_probes(cx, &restore, world)))
        return false;
    const BakedLighting *own = world_lighting(world);
    bool has_own = own && own->page_count;
    restore.result.lighting = retain(has_own ? own : container->lighting);
    apply(&restore, world);
    if (has_own) {
        world_add_to_bake(world, entity);
    } else {
        world_begin_own_bake(world);
        note_entities(&restore, world);
    }
    return true;
}
