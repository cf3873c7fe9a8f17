#include "world/next_bake.h"

#include "world/internal.h"
#include "world/staleness.h"

void world_begin_next_bake(World *world, bool partial) {
    NextBake *next = &world->next_bake;
    bake_result_free(&next->result);
    next->unswept = 0;
    next->result.partial = partial;
    next->keeps_light = false;
    world_begin_next_level(world);
}

void world_add_to_next_bake(World *world, Entity *entity) {
    baked_entity_free(entity_next_baked(entity));
    world_add_to_next_level(world, entity);
}

bool world_receive_next_bake(Context *cx, World *world, BakeResult *result) {
    NextBake *next = &world->next_bake;
    if (!array_reserve(cx, &next->probes, 1)) return false;
    SWAP(next->result, *result);
    BakedLighting *lighting = next->result.lighting;
    next->probes.count = has_probes(lighting);
    if (next->probes.count) next->probes.at[0] = (PlacedProbes){lighting, NULL, lighting->scene_from_bake};
    world_light_next_level(world, lighting);
    return true;
}

const BakedLighting *world_next_lighting(const World *world) { return world->next_bake.result.lighting; }

// Up to `*most` of the result's bindings, from its end.
static void use_up_bindings(World *world, size_t *most, bool binds) {
    NextBake *next = &world->next_bake;
    BakeResult *result = &next->result;
    for (; *most && result->meshes.count; --*most) {
        LightmapBinding binding = result->meshes.at[--result->meshes.count];
        Entity *entity = binds ? world_find(world, binding.entity) : NULL;
        if (entity) bind_lightmap(entity, &binding, entity_next_baked(entity));
        if (entity && entity->deformer) world_mark_moved(world, entity); // Its box is to hold it at rest too.
        next->keeps_light |= keeps_lightmap(entity, &binding);
        release(binding.mesh);
        release(binding.lightmap);
    }
    for (; *most && result->lights.count; --*most) {
        LightBinding binding = result->lights.at[--result->lights.count];
        Entity *entity = binds ? world_find(world, binding.entity) : NULL;
        if (entity) bind_light(entity, &binding, entity_next_baked(entity));
        release(binding.baked_in);
    }
}

bool world_bind_next_bake(World *world, size_t most) {
    NextBake *next = &world->next_bake;
    const BakeResult *result = &next->result;
    if (!result->meshes.count && !result->lights.count) return true;
    use_up_bindings(world, &most, true);
    if (result->meshes.count || result->lights.count) return false;
    next->level.is_lost |= result->partial && next->keeps_light && world_was_stale(world, result->lighting);
    return true;
}

static void change_bakes(World *world) {
    world->current_bake ^= 1;
    SWAP(world->own_level, world->next_bake.level);
}

// Every level and probe volume that is shown will go, but for the probes that a partial rebake does not replace.
void world_preview_next_bake(World *world, bool previewed) {
    NextBake *next = &world->next_bake;
    next->is_previewed = previewed;
    change_bakes(world);
    SWAP(world->baked_models, next->baked_models);
    if (!next->result.partial || has_probes(next->result.lighting)) SWAP(world->probes, next->probes);
}

void world_show_next_bake(World *world, bool has_previewed) {
    const BakeResult *result = &world->next_bake.result;
    world_bind_next_bake(world, SIZE_MAX);
    change_bakes(world);
    world_forget_levels(world, result->partial);
    world_set_lighting(world, result->lighting);
    world_replace_probes(world, result);
    for (Entity *entity = has_previewed ? NULL : world->oldest; entity; entity = entity->newer)
        world_mark_dirty(world, entity);
    world_drop_next_bake(world);
}

void world_drop_next_bake(World *world) {
    NextBake *next = &world->next_bake;
    level_free(&next->level);
    array_free(&next->probes);
    release(TAKE(next->result.lighting));
    next->unswept = world_index_limit(world);
}

void world_sweep_bakes(World *world, size_t most) {
    NextBake *next = &world->next_bake;
    if (!next->unswept) return;
    use_up_bindings(world, &most, false);
    for (; most && next->unswept; most--) {
        Entity *entity = world_entity_at(world, (uint32_t)--next->unswept);
        if (entity) baked_entity_free(entity_next_baked(entity));
    }
    if (!next->unswept) bake_result_free(&next->result);
}
