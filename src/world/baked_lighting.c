// The baked light that a world shows.
#include "world/internal.h"
#include "world/staleness.h"

BakedLighting *world_lighting(const World *world) { return world->lighting; }

void world_set_lighting(World *world, const BakedLighting *lighting) {
    REPLACE_HELD(world->lighting, lighting);
    world->changes.environment = true;
}

BakedLighting *world_active_lighting(World *world, Affine *world_from_bake) {
    for (Entity *entity = world->lighting ? NULL : world->oldest; entity; entity = entity->newer) {
        BakedLighting *lighting = entity->model && entity->model->asset ? entity->model->asset->lighting : NULL;
        if (!lighting || !entity->model->enabled || !entity_is_shown(entity)) continue;
        *world_from_bake = affine_multiply(&entity_placement(entity)->world_from_local, &lighting->scene_from_bake);
        if (is_traceable(world_from_bake)) return lighting;
    }
    *world_from_bake = world->lighting ? world->lighting->scene_from_bake : AFFINE_IDENTITY;
    return world->lighting;
}

void entity_drop_lightmap(Entity *entity) {
    for (size_t i = 0; i < COUNT_OF(entity->bakes); i++) release(TAKE(entity->bakes[i].lightmap));
}

void entity_drop_baked_light(Entity *entity) {
    for (size_t i = 0; i < COUNT_OF(entity->bakes); i++) {
        release(TAKE(entity->bakes[i].baked_in));
        entity->bakes[i].shadowmask_channel = 0;
    }
}

void baked_entity_free(BakedEntity *baked) {
    release(baked->lightmap);
    release(baked->baked_in);
    *baked = (BakedEntity){0};
}

void bind_lightmap(const Entity *entity, const LightmapBinding *binding, BakedEntity *baked) {
    if (entity->renderer && entity->renderer->mesh == binding->mesh) baked->lightmap = retain(binding->lightmap);
}

void bind_light(const Entity *entity, const LightBinding *binding, BakedEntity *baked) {
    if (!entity->light) return;
    baked->baked_in = retain(binding->baked_in);
    baked->shadowmask_channel = binding->shadowmask_channel;
}

void world_apply_lightmaps(World *world, const BakeResult *result) {
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        world_capture_entity(world, entity);
        BakedEntity *baked = entity_baked(entity);
        release(TAKE(baked->lightmap));
        release(TAKE(baked->baked_in));
        baked->shadowmask_channel = 0;
        world_mark_dirty(world, entity);
    }
    for (size_t i = 0; i < result->meshes.count; i++) {
        const Entity *entity = world_find(world, result->meshes.at[i].entity);
        if (entity) bind_lightmap(entity, &result->meshes.at[i], entity_baked(entity));
    }
    for (size_t i = 0; i < result->lights.count; i++) {
        const Entity *entity = world_find(world, result->lights.at[i].entity);
        if (entity) bind_light(entity, &result->lights.at[i], entity_baked(entity));
    }
    world_set_lighting(world, result->lighting);
}

// ---- Probe volumes ----

const PlacedProbes *world_probes_at(const World *world, size_t index) {
    return index < world->probes.count ? &world->probes.at[index] : NULL;
}

bool placed_probes_transform(const PlacedProbes *placed, Affine *world_from_bake) {
    *world_from_bake =
        placed->owner ? affine_multiply(&entity_placement(placed->owner)->world_from_local, &placed->owner_from_bake)
                      : placed->owner_from_bake;
    return is_traceable(world_from_bake);
}

bool placed_probes_are_shown(const PlacedProbes *placed) {
    Entity *owner = placed->owner;
    return !owner || (entity_is_shown(owner) && (!owner->model || owner->model->enabled));
}

bool world_reserve_probes(Context *cx, World *world, size_t count) {
    return array_reserve(cx, &world->probes, world->probes.count + count + 1);
}

void world_add_probes(World *world, PlacedProbes placed) {
    retain(placed.lighting);
    world->probes.at[world->probes.count++] = placed;
    world->changes.environment = true;
    if (!placed.owner) return;
    placed.owner->owns_probes = true;
    world_mark_dirty(world, placed.owner);
}

void world_add_model_probes(World *world, const ModelAsset *asset, const lx_entity *spawned, Entity *root) {
    for (size_t i = 0; i < asset->probes.count; i++) {
        const ModelProbes *probes = &asset->probes.at[i];
        Entity *node = probes->node == NO_INDEX ? NULL : world_find(world, spawned[probes->node]);
        world_add_probes(world, node ? (PlacedProbes){probes->lighting, node, probes->node_from_bake}
                                     : (PlacedProbes){probes->lighting, root, probes->model_from_bake});
    }
}

// `goes` gives the same answer for all the volumes of one owner.
static void remove_probes(World *world, bool (*goes)(const PlacedProbes *, const Entity *), const Entity *entity) {
    size_t kept = 0;
    for (size_t i = 0; i < world->probes.count; i++) {
        PlacedProbes placed = world->probes.at[i];
        if (!goes(&placed, entity)) {
            world->probes.at[kept++] = placed;
            continue;
        }
        release(placed.lighting);
        if (placed.owner) placed.owner->owns_probes = false;
        world->changes.environment = true;
    }
    world->probes.count = kept;
}

static bool is_owned_by(const PlacedProbes *placed, const Entity *owner) { return placed->owner == owner; }

static bool is_within(const PlacedProbes *placed, const Entity *root) {
    return !root || (placed->owner && entity_is_within(placed->owner, root));
}

static bool is_shown(const PlacedProbes *placed, const Entity *unused) {
    (void)unused;
    return placed_probes_are_shown(placed);
}

void world_remove_own_probes(World *world, Entity *owner) {
    if (owner->owns_probes) remove_probes(world, is_owned_by, owner);
}

void world_remove_probes(World *world, const Entity *root) { remove_probes(world, is_within, root); }

void world_replace_probes(World *world, const BakeResult *result) {
    if (!result->partial) world_remove_probes(world, NULL);
    if (!has_probes(result->lighting)) return;
    remove_probes(world, is_shown, NULL);
    world_add_probes(world, (PlacedProbes){result->lighting, NULL, result->lighting->scene_from_bake});
}

// ---- Whole bakes ----

bool keeps_lightmap(Entity *entity, const LightmapBinding *binding) {
    return binding->lightmap->held && entity && entity_is_shown(entity);
}

// Whether a partial rebake shows lightmaps that it has kept from a bake of some other world.
static bool keeps_stale_light(World *world, const BakeResult *result) {
    bool keeps = false;
    for (size_t i = 0; i < result->meshes.count; i++)
        keeps |= keeps_lightmap(world_find(world, result->meshes.at[i].entity), &result->meshes.at[i]);
    return keeps && (!world_is_as_baked(world) ||
                     world_update_staleness(world, &(SceneChanges){0}, &result->lighting->environment));
}

void world_apply_bake(World *world, const BakeResult *result) {
    bool is_stale = result->partial && keeps_stale_light(world, result);
    world_apply_lightmaps(world, result);
    world_note_bake(world, result->partial);
    if (is_stale) world_mark_bake_stale(world);
    world_replace_probes(world, result);
}
